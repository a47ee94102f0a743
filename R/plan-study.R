#' The size of a study that has to pass a whole checklist
#'
#' Simulates the study many times, analyses each one as the real one will be,
#' and counts how often the verdict is `trusted`. That share is the power. It
#' gives the size that reaches the power you want, the events to expect, and the
#' check that stands in the way.
#'
#' @details Every check must pass, so a list needs more rows than its hardest
#'   check does alone. For one rate, [plan_labels()] is exact and needs no
#'   simulation.
#'
#' Without `n`, the size is doubled until it reaches `power`, and then narrowed
#' down until it is known to within 6%, or to two figures. A size that clearly
#' falls short is left after a tenth of the runs. The search gives up where too
#' many studies show a target to be missed, or at about 200,000 rows.
#'
#' The power is itself an estimate: with 200 runs, the true power at the size
#' that is found is mostly within 6 points of a goal of 80%. Set a seed, and
#' raise `runs` for a protocol. A study that vouch refuses or voids, as it may
#' one with no events, counts as not trusted. So does one that has no row of a
#' group which others of its size have.
#'
#' @section Planning from a pilot:
#' Each run draws its rows from the pilot's, with fresh Dirichlet weights
#' (Rubin's Bayesian bootstrap). So the power allows for how little the pilot
#' tells, and may level off below the goal: then no size is safe on this
#' evidence. What the pilot never shows, such as an error in a small group, is
#' taken not to occur. Certify on fresh rows, and leave the pilot's out.
#'
#' @param certify A function from a data frame of rows to a fit that has a
#'   verdict, such as a call of [certify_metrics()] with its requirements.
#' @param rows A function of a size that draws a data frame of so many rows,
#'   such as a call of [sim_scores()]; or a pilot sample, as a data frame in
#'   memory with a row for each case.
#' @param n A vector of whole numbers: the sizes to try. `NULL` searches.
#' @param ... Not used; the arguments after it must be named.
#' @param power A number: the chance of a trusted verdict that you want.
#' @param runs A whole number: the studies to simulate at each size.
#' @param cluster The column of cluster ids, or `NULL`. With it, every size
#'   counts clusters, and a pilot's are drawn whole and given new ids. Give it
#'   to the verb in `certify` as well.
#' @return A fit of class `vouch_plan_fit`; see [vouch_fit]. It has no verdict.
#'   `autoplot()` draws the power by size, and [trust_report()] writes it up for
#'   a protocol. `glance()$n` is the least size tried from which on the power
#'   reaches the goal, or `NA`. `tidy()` has a row for each size:
#'
#'   * `n`, and the mean number of `events`.
#'   * `power`, with `lower` and `upper`: a 95% interval for the simulation's
#'     own error at that size.
#'   * `hardest`, the check that most often kept a study from being trusted.
#'   * `runs`; the mean number of `rows`; and the share of studies that were
#'     `untrusted`.
#' @references
#' Rubin, D. B. (1981). The Bayesian bootstrap. *Annals of Statistics* 9,
#' 130-134.
#' @examples
#' set.seed(1)
#' wanted <- requirements(brier <= 0.13, between(oe, 0.8, 1.25))
#' plan_study(
#'   function(rows) certify_metrics(rows, y, risk, require = wanted),
#'   function(n) sim_scores(n, prevalence = 0.15, auc = 0.8),
#'   n = c(500, 2000), runs = 20
#' )
#' @export
plan_study <- function(
  certify,
  rows,
  n = NULL,
  ...,
  power = 0.8,
  runs = 200,
  cluster = NULL
) {
  local_call()
  check_no_dots(...)
  if (missing(certify) || !is.function(certify)) {
    refuse_argument(
      "certify",
      "a function from rows to a fit",
      if (!missing(certify)) certify,
      "Write it as function(rows) certify_metrics(rows, y, risk, ...)."
    )
  }
  if (!is.null(n)) {
    check_whole(n, several = TRUE)
  }
  check_rate(power)
  check_whole(runs, least = 10)
  studies <- study_source(rows, rlang::enquo(cluster), certify)
  try_size <- function(n, first = runs) {
    simulate_size(studies, certify, n, c(first, runs), power)
  }
  tried <- if (is.null(n)) {
    search_size(
      function(n) try_size(n, min(runs, max(20, ceiling(runs / 10)))),
      start = if (is.null(studies$cluster)) 100 else 10
    )
  } else {
    lapply(unique(as.double(n)), try_size)
  }
  plan_fit(tried, studies, certify, power, searched = is.null(n))
}

most_planned_rows <- 2e5

#' @param found A list from [simulate_size()].
#' @return A flag: should no larger size be tried?
#' @noRd
is_futile <- function(found) {
  found$hopeless || found$row$rows >= most_planned_rows
}

#' @param try_size A function of a size that gives a list from
#'   [simulate_size()].
#' @param start The first size.
#' @return A list of such lists. No size in it falls short above one that
#'   reaches the goal.
#' @noRd
search_size <- function(try_size, start) {
  tried <- list()
  short <- 0
  enough <- Inf
  n <- start
  while (n > short && n < enough && enough > 1.06 * short) {
    found <- try_size(n)
    tried <- c(tried, list(found))
    if (found$reached) {
      enough <- n
    } else if (enough == Inf && is_futile(found)) {
      break
    } else {
      short <- n
    }
    n <- if (enough == Inf) 2 * n else max(sqrt(short * enough), enough / 2)
    n <- round(signif(n, 2))
  }
  tried
}

#' @param tried A list of lists from [simulate_size()].
#' @inheritParams simulate_size
#' @param searched A flag: were the sizes searched for?
#' @noRd
plan_fit <- function(tried, studies, certify, goal, searched) {
  tried <- tried[order(vapply(tried, function(x) x$row$n, 0))]
  table <- tibble::as_tibble(stack_frames(lapply(tried, `[[`, "row")))
  reached <- rev(cumprod(rev(vapply(tried, `[[`, NA, "reached")))) == 1
  # The plan speaks of the size that it finds, or else of the largest.
  at <- tried[[match(TRUE, reached, length(tried))]]
  part <- function(name) {
    Filter(Negate(is.null), lapply(at$outcomes, `[[`, name))
  }
  if (is.null(at$fit)) {
    refuse(
      "plan",
      "Every simulated study was refused, even at a size of {n}.",
      n = format_count(at$row$n),
      .parent = part("refusal")[[1]]
    )
  }
  estimates <- unlist(part("estimates"))
  checks <- commonest(names(estimates))
  typical <- split(unname(estimates), factor(names(estimates), checks))
  troubles <- c(lapply(part("refusal"), conditionMessage), part("warning"))
  structure(
    list(
      format_version = format_version,
      package_version = at$fit$package_version,
      n = if (at$reached) at$row$n else NA_real_,
      n_dropped = 0,
      n_events = if (at$reached) at$row$events else NA_real_,
      fingerprint = studies$pilot$fingerprint %||% NA_character_,
      columns = list(),
      labels = at$fit$labels,
      sampling = plain_sampling,
      cautions = sub(
        "^",
        "In the pilot: ",
        c(character(), studies$pilot$cautions)
      ),
      table = table,
      delta = at$fit$delta,
      method = "simulation",
      guarantee = "none",
      goal = goal,
      searched = searched,
      hopeless = at$hopeless,
      cluster = studies$cluster,
      n_pilot = studies$size,
      code = c(certify = code_of_function(certify), rows = studies$code),
      analysis = c(
        list(analysis = describe(at$fit)$title),
        given_settings(at$fit)
      ),
      typical = vapply(typical, stats::median, 0, na.rm = TRUE),
      n_troubled = length(troubles),
      trouble = cli::ansi_strip(unlist(utils::head(troubles, 1)))
    ),
    class = c("vouch_plan_fit", "vouch_fit")
  )
}
