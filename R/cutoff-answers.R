# A cutoff bounds the error of all the answers together. A rare answer may be
# wrong far more often, so each one's own error is always worked out.

#' @param labels A list from [find_labels()].
#' @return An expression in roles: the code of the label that the model gives.
#' @noRd
answer_code <- function(labels) {
  if (length(labels$levels) > 2) {
    quote(as.integer(predicted))
  } else if ((labels$event %|% 2L) == 2) {
    quote(1L + flag)
  } else {
    quote(2L - flag)
  }
}

#' The error of each answer that is given
#'
#' @param region An integer vector: each answered row's region, and else `NA`.
#' @param cutoffs The number of cutoffs that each region could have had.
#' @return `NULL` if no label is answered. Else a list of two data frames, each
#'   with a `label`, its `n` and its `error`: one `overall`, and one
#'   `by_region`, which also flags the errors proved to be `over` alpha.
#' @noRd
answer_errors <- function(sweep, region, cutoffs, choices) {
  labels <- sweep$outcome$labels
  size <- length(labels$levels)
  if (size < 2 || all(is.na(region))) {
    return(NULL)
  }
  metric <- metric_named("error")
  label <- eval(answer_code(labels), sweep$values)
  count <- function(cell) {
    found <- cpp_encode(cell)
    cell <- cell[found$first]
    at <- order(cell, na.last = NA)
    codes <- cpp_recode(found$codes, match(seq_along(cell), at))
    counted <- tally_cells(
      sweep$source,
      sweep$outcome,
      sweep$values,
      codes,
      length(at),
      list(metric)
    )
    tally <- counted$tallies[[1]]
    list(
      tally = tally,
      table = vctrs::data_frame(
        region = (cell[at] - 1L) %/% size + 1L,
        label = labels$levels[(cell[at] - 1L) %% size + 1L],
        n = counted$totals$rows,
        error = describe_tally(tally)$estimate
      )
    )
  }
  each <- count((region - 1L) * size + label)
  each$table$over <- FALSE
  if (is_error_of_answers(choices)) {
    regions <- length(region_names(sweep$layers))
    level <- level_of_an_answer(choices$delta, regions, size, cutoffs)
    bound <- bound_of(sweep$source, metric)
    each$table$over <-
      bound_p_values(bound, each$tally, choices$alpha, FALSE) <= level
  }
  list(overall = count(0L * region + label)$table[-1], by_region = each$table)
}

#' @param choices A fit, or a list of its settings.
#' @return A flag: is `alpha` the most that an answer may be wrong?
#' @noRd
is_error_of_answers <- function(choices) {
  choices$metric == "error" && choices$target == "answered"
}

#' @param answers A list from [answer_errors()].
#' @param regions The number of regions.
#' @return A list of each one's `worst_answer` and its `worst_error`.
#' @noRd
worst_answers <- function(answers, regions) {
  each <- answers$by_region
  sorted <- order(-as.double(each$error))
  at <- sorted[match(seq_len(regions), each$region[sorted])]
  list(
    worst_answer = as.character(each$label)[at],
    worst_error = as.double(each$error)[at]
  )
}

#' @inheritParams worst_answers
#' @return A string from [caution()], or `NULL`.
#' @noRd
check_answers <- function(answers, layers, choices) {
  over <- which(as.logical(answers$by_region$over))
  if (length(over) == 0) {
    return(NULL)
  }
  worst <- answers$by_region[over[[which.max(answers$by_region$error[over])]], ]
  caution(
    "answer_error",
    c(
      "The answer {.val {label}} is {proved} to be wrong more than {alpha} of
       the time{where}: its error is {error}, on {rows}{more}.",
      i = "Only the error of all the answers together is certified. Set
           {.code by_label = TRUE} to certify each."
    ),
    label = worst$label,
    proved = if (choices$guarantee == "approximate") "found" else "proved",
    alpha = format_alpha(choices$alpha, -1),
    where = if (is_everywhere(layers)) {
      ""
    } else {
      paste(" in", region_names(layers)[[worst$region]])
    },
    error = format_percent(worst$error),
    rows = count_of(worst$n, "row"),
    more = if (length(over) > 1) {
      say(", and so {cli::qty(n)}{?is/are} {n} more", n = length(over) - 1)
    } else {
      ""
    }
  )
}

#' @return A sentence that gives the error of each answer, or of the worst few.
#' @noRd
answers_note <- function(fit) {
  all <- fit[["answers"]]$overall
  if (is.null(all)) {
    return(NULL)
  }
  shown <- utils::head(all[order(-all$error), ], 4)
  above <- any(fit$answers$by_region$error > fit$alpha, na.rm = TRUE)
  sentences(
    say(
      "Of the {if (nrow(all) > 4) 'worst '}answers, {join_words(each)}.",
      each = sprintf(
        "\"%s\" had an error of %s on %s",
        shown$label,
        format_percent(shown$error),
        vapply(shown$n, count_of, "", "row")
      )
    ),
    if (above && is_error_of_answers(fit) && !any(fit$answers$by_region$over)) {
      "An answer's own error is not certified; `by_label = TRUE` certifies it."
    }
  )
}
