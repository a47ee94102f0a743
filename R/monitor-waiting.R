# Which labels a claim needs, and what it does without them.

#' @return The names of an outcome's roles that need nothing but the model.
#' @noRd
model_roles <- function(outcome) {
  own <- "^(score|flag|predicted|stated|low|high|squares|chance_[0-9]+_)$"
  grep(own, names(outcome$roles), value = TRUE)
}

#' @param expr An expression in roles, or a metric.
#' @return The names of the roles that mark its gaps, in any outcome.
#' @noRd
marks_of <- function(expr, outcome) {
  exprs <- if (is.list(expr)) metric_parts(list(expr)) else list(expr)
  roles <- setdiff(
    base_roles(exprs, outcome$derived),
    model_roles(outcome)
  )
  unique(sprintf(
    "late_%s",
    ifelse(startsWith(roles, "value_"), roles, "truth")
  ))
}

#' @inheritParams marks_of
#' @return A list of the factors of a product that need no label.
#' @noRd
known_factors <- function(expr, outcome) {
  if (length(marks_of(expr, outcome)) == 0) {
    Filter(is.language, list(expr))
  } else if (rlang::is_call(expr, c("*", "("))) {
    unlist(lapply(as.list(expr)[-1], known_factors, outcome))
  }
}

#' @return The name of the role that marks a metric's gaps in these rows, or
#'   `NA`. A metric is either of the truth or of one value of the user's own.
#' @noRd
mark_of <- function(metric, outcome) {
  intersect(marks_of(metric, outcome), names(outcome$roles))[1]
}

#' The rows whose missing label could change a metric
#'
#' A row that is not flagged adds nothing to the PPV, whatever its label. It
#' counts toward net benefit, but always as 0.
#' @return An expression in roles, which is 0 or 1.
#' @noRd
lacking_rows <- function(metric, outcome) {
  late <- mark_of(metric, outcome)
  if (is.na(late)) {
    return(0)
  }
  others <- lapply(metric[c("den", "among")], marks_of, outcome)
  only_num <- length(unlist(others)) == 0 && is.null(metric$statistic)
  product_of(
    as.symbol(late),
    known_factors(metric$among, outcome),
    if (only_num) {
      lapply(known_factors(metric$num, outcome), function(x) call("!=", x, 0))
    }
  )
}

#' @param exprs A list with an expression in roles for each watch.
#' @inheritParams weigh_periods
#' @return A double vector: the sum of its own in each claim and period in turn.
#' @noRd
sum_for_claims <- function(exprs, read, layers, watches, within) {
  distinct <- unique(exprs)
  sums <- sum_cells(read$source, read$outcome, layers, distinct, within)
  unlist(Map(
    function(sum, watch) sum[watched_cells(watch, within)],
    sums[vctrs::vec_match(exprs, distinct)],
    watches
  ))
}

#' Weigh the periods, as far as their labels allow
#'
#' @param read A list from [read_late_rows()].
#' @param choices A list of `delta`, `horizon` and `na_rm`.
#' @return What [weigh_periods()] gives. Each claim in each period has the
#'   number of labels that it is `waiting` for, and then has no figures; the
#'   mark of any rows that were `left_out`; and whether it is `of_labels` at
#'   all. There may be `notes`.
#' @noRd
weigh_known <- function(read, layers, watches, within, choices) {
  weigh <- function(read, watches) {
    weigh_periods(read, layers, watches, within, choices$delta)
  }
  seen <- weigh(read, watches)
  claims <- seen$claims
  waiting <- numeric(nrow(claims))
  if (!is.null(read$outcome$roles$late_any)) {
    lacking <- lapply(watches, function(x) lacking_rows(x$metric, read$outcome))
    waiting <- sum_for_claims(lacking, read, layers, watches, within)
  }
  marks <- vapply(watches, function(x) mark_of(x$metric, read$outcome), "")
  marked <- marks[watch_numbers(watches, within)]
  left_out <- logical(nrow(claims))
  if (choices$na_rm && any(waiting > 0)) {
    labelled <- judge_labelled(read, layers, watches, within, choices$horizon)
    left_out <- waiting > 0 & labelled$some & !labelled$chosen
    for (mark in unique(marked[left_out])) {
      own <- marked %in% mark
      found <- weigh(read$without(mark), watches[marks %in% mark])$claims
      claims[own & left_out, ] <- found[left_out[own], ]
    }
    seen$notes <- chosen_note(watches, within, waiting > 0 & labelled$chosen)
    waiting[left_out] <- 0
  }
  claims[waiting > 0, c("n", "estimate", "lower", "upper")] <- NA
  claims$log_wealth[waiting > 0, ] <- 0
  of_labels <- vapply(
    watches,
    function(x) length(marks_of(x$metric, read$outcome)) > 0,
    NA
  )
  seen$claims <- vctrs::data_frame(
    claims,
    waiting = waiting,
    left_out = replace(marked, !left_out, NA),
    of_labels = of_labels[watch_numbers(watches, within)]
  )
  seen
}

#' Can the complete rows stand for those that lack a label?
#'
#' Not if they were plainly chosen by their flag. That is tested among the rows
#' that may count, and a sign in one cell speaks for all of a watch's.
#' @return A list of logical vectors, for each claim and period in turn: are
#'   `some` rows complete, and were they `chosen`?
#' @noRd
judge_labelled <- function(read, layers, watches, within, horizon) {
  count <- function(complete, flagged) {
    exprs <- lapply(watches, function(watch) {
      flag <- if ("flag" %in% names(read$outcome$roles)) watch$flag else 0
      mark <- mark_of(watch$metric, read$outcome)
      product_of(
        known_factors(watch$metric$among, read$outcome),
        if (complete && !is.na(mark)) call("-", 1, as.symbol(mark)),
        if (flagged) flag
      )
    })
    sum_for_claims(exprs, read, layers, watches, within)
  }
  complete <- count(TRUE, FALSE)
  both <- count(TRUE, TRUE)
  flagged <- count(FALSE, TRUE)
  clear <- count(FALSE, FALSE) - flagged
  p <- pmin(
    stats::phyper(both, flagged, clear, complete),
    stats::phyper(both - 1, flagged, clear, complete, lower.tail = FALSE)
  )
  watch <- watch_numbers(watches, within)
  level <- level_of_a_sign(2 * horizon * length(watch) / within$size)
  list(some = complete > 0, chosen = watch %in% watch[p <= level])
}

#' @return An integer vector: the watch of each claim and period in turn.
#' @noRd
watch_numbers <- function(watches, within) {
  regions <- lengths(lapply(watches, `[[`, "regions"))
  rep(seq_along(watches), regions * within$size)
}

#' @param held A logical vector, for each claim and period in turn.
#' @noRd
chosen_note <- function(watches, within, held) {
  names <- vapply(watches, `[[`, "", "name")[watch_numbers(watches, within)]
  if (any(held)) {
    say(
      "Whether a row had its label depended on its flag, so the labelled
       rows were not used for {names}.",
      names = join_words(plain_words(unique(names[held])))
    )
  }
}
