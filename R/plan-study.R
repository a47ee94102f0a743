#' The size of a study that has to pass a whole checklist
#'
#' Simulates the study many times, analyses each one as the real one will be,
#' and counts how often the verdict is `trusted`. That share is the power. It
#' gives the size that reaches the power you want, the events to expect, and the
#' check that stands in the way.
#'
#' @details Every check must pass, so a list needs more rows than its hardest
#'   check does alone. For one rate, [plan_labels()] is exact and at once.
#'
#' Without `n`, the size is doubled until it reaches `power`, and then narrowed
#' down to 6%, or to two figures. A size that clearly falls short is left after
#' a tenth of the runs. The search gives up where too many studies show a target
#' to be missed, or at about 200,000 rows.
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
#'   n = c(500, 1000, 2000), runs = 30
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
    } else if (
      enough == Inf && (found$hopeless || found$row$rows >= most_planned_rows)
    ) {
      break
    } else {
      short <- n
    }
    n <- if (enough == Inf) 2 * n else max(sqrt(short * enough), enough / 2)
    n <- round(signif(n, 2))
  }
  tried
}

#' @param studies A list from [study_source()].
#' @param runs Two whole numbers: the runs after which a size that clearly falls
#'   short is left, and those in all.
#' @param goal A number: the power that is wanted.
#' @return A list of the table's `row`; whether the goal is `reached`, or
#'   `hopeless` since the targets are missed; and the `outcomes` of the runs,
#'   from [study_outcome()], of which only `fit` is kept whole.
#' @noRd
simulate_size <- function(studies, certify, n, runs, goal) {
  runs <- unique(runs)
  level <- level_of_an_interval(0.05, length(runs))
  outcomes <- list()
  fit <- NULL
  share <- function(name) {
    count <- sum(vapply(with_absent_groups(outcomes), `[[`, NA, name))
    tally <- new_tally(length(outcomes) + 0, count + 0, metric_named("error"))
    rate_columns(name, tally, bound_named("exact"), level)
  }
  with_progress(say("Simulating a size of {format_count(n)}"), function(tick) {
    for (run in seq_len(max(runs))) {
      tick((run - 1) / max(runs))
      found <- study_outcome(studies, certify, n)
      fit <<- found$fit %||% fit
      outcomes[[run]] <<- found[names(found) != "fit"]
      if (run == runs[[1]] && share("power")$power_upper < goal) break
    }
  })
  outcomes <- with_absent_groups(outcomes)
  power <- share("power")
  untrusted <- share("untrusted")
  mean_of_runs <- function(name) {
    mean(vapply(outcomes, `[[`, 0, name), na.rm = TRUE) %|% NA_real_
  }
  list(
    row = vctrs::data_frame(
      n = n,
      events = mean_of_runs("events"),
      power = power[[1]],
      lower = power[[2]],
      upper = power[[3]],
      hardest = commonest(lapply(outcomes, `[[`, "obstacles"))[1],
      runs = length(outcomes),
      rows = mean_of_runs("rows"),
      untrusted = untrusted[[1]]
    ),
    reached = power[[1]] >= goal,
    # A model that meets its targets is untrusted in at most two deltas.
    hopeless = untrusted[[2]] > max(1 - goal, 2 * fit$delta),
    outcomes = outcomes,
    fit = fit
  )
}

#' @param outcomes A list of lists from [study_outcome()].
#' @return The same. A study does not pass by having no row of a group that
#'   another of its size has.
#' @noRd
with_absent_groups <- function(outcomes) {
  most <- max(0, unlist(lapply(outcomes, `[[`, "groups")))
  lapply(outcomes, function(outcome) {
    if (outcome$power && isTRUE(outcome$groups < most)) {
      outcome[c("power", "obstacles")] <- list(FALSE, "a group with no rows")
    }
    outcome
  })
}

#' @param each A list of character vectors.
#' @return Their distinct strings, from the most frequent.
#' @noRd
commonest <- function(each) {
  all <- as.character(unlist(each))
  distinct <- unique(all)
  distinct[order(-tabulate(match(all, distinct), length(distinct)))]
}

#' Draw one study and analyse it
#'
#' @inheritParams simulate_size
#' @return A list: whether it counts toward the `power` or is `untrusted`; its
#'   `rows` and `events`; and the `obstacles` in its way. Unless it met with a
#'   `refusal`, it has its `fit`, the `estimates` by check, and how many
#'   `groups` they cover. A void one has its `warning`.
#' @noRd
study_outcome <- function(studies, certify, n) {
  rows <- studies$draw(n)
  # Resampled rows repeat and bunch on purpose. The pilot's own were checked.
  rlang::local_bindings(resampled = !is.null(studies$pilot), .env = running)
  fit <- tryCatch(
    suppressWarnings(certify(rows), classes = "vouch_warning"),
    vouch_error = identity
  )
  failed <- list(
    power = FALSE,
    untrusted = FALSE,
    rows = nrow(rows) + 0,
    events = NA_real_
  )
  if (inherits(fit, "vouch_error")) {
    return(c(failed, obstacles = "a refused analysis", refusal = list(fit)))
  }
  fit <- planned_fit(fit)
  if (fit$n > nrow(rows) && is.null(fit$columns$counts)) {
    refuse(
      "plan",
      "{.arg certify} must analyse the rows that it is given, and it used more."
    )
  }
  verdict <- verdict_of(fit)
  checks <- list_checks(fit)
  checks <- vctrs::vec_slice(checks, !is.na(checks$status))
  words <- check_words(checks, fit)
  list(
    power = verdict == "trusted" && is.null(barred_by(fit)),
    untrusted = verdict == "untrusted",
    rows = failed$rows,
    events = fit$n_events,
    obstacles = if (is_void(fit)) {
      "a void guarantee"
    } else if (!is.null(barred_by(fit))) {
      "meeting every target at once"
    } else if (verdict != "trusted") {
      words[checks$status == "untrusted" | checks$status == verdict]
    },
    fit = fit,
    estimates = rlang::set_names(checks$estimate, words),
    groups = if (has_groups(fit[["layers"]])) length(unique(checks$region)),
    warning = if (is_void(fit)) fit$cautions[[1]]
  )
}

#' @param x What `certify` returned.
#' @return A fit that has a verdict.
#' @noRd
planned_fit <- function(x) {
  fit <- as_fit(x)
  if (is.null(fit) || is.na(verdict_of(fit))) {
    refuse(
      "no_target",
      c(
        "{.arg certify} must return a fit that has a verdict.",
        i = "Give its verb a target: a {.arg require}, an {.arg alpha}, or a
             tolerance."
      )
    )
  }
  fit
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
      cautions = c(character(), studies$pilot$cautions),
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
