# The simulated studies of one size.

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
