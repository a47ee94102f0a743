# Supporting fits: subgroups, bins and comparisons that must not be shown to
# miss, but need not be proved. They can fail a verdict, and never pass one.

#' @param supporting `NULL`, a fit, or a list of fits.
#' @return A list of checked fits.
#' @noRd
read_supporting <- function(supporting) {
  given <- if (is.object(supporting)) list(supporting) else as.list(supporting)
  fits <- lapply(given, as_fit)
  if (any(vapply(fits, is.null, NA))) {
    refuse_argument("supporting", "a fit or a list of fits", supporting)
  }
  fits
}

#' What some supporting fits leave open, and how bad that could be
#'
#' @param fits A list from [read_supporting()].
#' @return A character vector: a sentence on them all, and then one on each that
#'   leaves something open. It is `NULL` if there are none.
#' @noRd
supporting_words <- function(fits) {
  if (length(fits) == 0) {
    return(NULL)
  }
  checks <- lapply(unname(fits), list_checks)
  status <- unlist(lapply(checks, function(x) as.integer(x$status)))
  off <- sum(vapply(checks, count_off_target, 0))
  c(
    sentences(
      count_statuses(as.integer(status), "supporting check"),
      if (2 %in% status) "What is undecided is not certified.",
      if (off > 0) {
        say("Of the undecided, {off} ha{?s/ve} an estimate that is off target.")
      }
    ),
    unlist(Map(open_words, unname(fits), checks, fit_titles(fits)))
  )
}

#' @param checks A data frame from [new_checks()], or `NULL`.
#' @noRd
count_off_target <- function(checks) {
  off <- !is_on_target(checks$estimate, checks$least, checks$most)
  sum(off & checks$status == "undecided", na.rm = TRUE) + 0
}

#' @inheritParams count_off_target
#' @return A string on one supporting fit, or `NULL` if it leaves nothing open.
#' @noRd
open_words <- function(fit, checks, title) {
  verdict <- verdict_of(fit)
  if (is.na(verdict)) {
    return(
      if (!is_void(fit)) say("{title} has no target, so it could not fail.")
    )
  }
  # A void fit's limits bound nothing.
  open <- checks[checks$status %in% "undecided" & !is_void(fit), ]
  missed <- if (verdict != "untrusted") missed_places(fit)
  text <- c(
    if (nrow(open) > 0) {
      say("at worst, {name_some(worst_cases(open, fit), 4)}.")
    },
    if (length(missed) > 0) {
      say(
        "untrusted on its own, though that does not fail the fit: {cases}.",
        cases = name_some(missed, 3)
      )
    },
    if (inherits(fit, "vouch_monitor") && verdict == "trusted") {
      "no alarm has been raised, which is no proof that all is well."
    }
  )
  if (length(text) > 0) sentences(paste0(title, ": ", text))
}

#' @return A character vector: what is untrusted in a fit, and where. The
#'   verdict of pooled sites is of a new one, so those that miss are added.
#' @noRd
missed_places <- function(fit) {
  checks <- list_checks(fit)
  missed <- checks[checks$status %in% "untrusted", ]
  shown <- fit$table[["region"]][fit$table[["status"]] %in% "untrusted"]
  sites <- if (!is.null(fit[["missed_at"]])) union(fit$missed_at, shown)
  c(
    if (NROW(missed) > 0) paste0(missed$metric, place_words(missed, fit)),
    if (length(sites) > 0) region_words(sites, fit)
  )
}

#' @param open A data frame of some checks that are undecided.
#' @return A character vector: for each metric and each end of its target, the
#'   limit that lies furthest beyond it.
#' @noRd
worst_cases <- function(open, fit) {
  decimals <- decimals_of_limits(open, 2, open)
  cases <- stack_frames(Map(
    function(limit, target, side, word) {
      gap <- side * (limit - target)
      value <- format_rate(limit, side, decimals)
      vctrs::data_frame(
        metric = open$metric,
        side = side,
        gap = ifelse(is.finite(target), gap, -Inf) %|% 0,
        text = sprintf(
          "%s%s could be %s, against a target of %s",
          open$metric,
          place_words(open, fit),
          ifelse(
            is.finite(limit),
            paste("as", word, "as", value),
            paste("any amount too", word)
          ),
          format_number(shown_target(target), 7)
        )
      )
    },
    open[c("lower", "upper")],
    open[c("least", "most")],
    c(-1, 1),
    c("low", "high")
  ))
  cases <- cases[order(-cases$gap), ]
  worst <- !duplicated(cases[c("metric", "side")]) & cases$gap > 0
  # A check may be undecided for a reason that its limits do not show.
  unbounded <- open[!open$metric %in% cases$metric[worst], ]
  unbounded <- unbounded[!duplicated(unbounded$metric), ]
  c(
    cases$text[worst],
    paste0(
      unbounded$metric,
      place_words(unbounded, fit),
      " may miss its target",
      recycle0 = TRUE
    )
  )
}

#' @inheritParams supporting_words
#' @return A sentence for a verdict that none of them failed, or `NULL`.
#' @noRd
unopposed_words <- function(fits) {
  status <- unlist(lapply(fits, function(x) as.integer(list_checks(x)$status)))
  counts <- tabulate(as.integer(status), 3)
  warned <- has_warned(fits)
  if (sum(counts) > 0) {
    sentences(
      if (length(unlist(lapply(fits, missed_places))) == 0 && !warned) {
        "No supporting result is shown to miss its target."
      },
      if (counts[[1]] < sum(counts)) {
        say(
          "Not certified: {format_count(sum(counts[-1]))} of the
           {count_of(sum(counts), 'supporting check')}."
        )
      }
    )
  }
}

#' @return A flag: is any of some fits a monitor whose last period is off
#'   target?
#' @noRd
has_warned <- function(fits) {
  monitors <- fits[are_of_class(fits, "vouch_monitor")]
  length(unlist(lapply(monitors, warning_words))) > 0
}

are_of_class <- function(fits, class) {
  vapply(fits, inherits, NA, class)
}
