# A monitor's rows may lack their labels, or the values of the user's own
# metrics. Each gap is marked and then filled with a placeholder, so that every
# row can be counted. No claim reads a period in which a placeholder counts.

#' Read a monitor's rows, with or without their labels
#'
#' @param holdout A list from [later_holdout()].
#' @return What [reread()] gives, and the same of just the `complete` rows; and
#'   of `every` row, if a follow-up leaves some out. If there are gaps, the
#'   outcome has roles that mark them: `late_truth`, `late_value_1_` and so on,
#'   and `late_any`. The function `without` then reads the rows that lack one of
#'   those marks.
#' @noRd
read_late_rows <- function(fit, holdout, na_rm) {
  own <- which(lengths(lapply(fit[["specs"]], `[[`, "term")) > 0)
  truth <- if (reads_a_model(fit) && !is.null(holdout$columns$truth)) {
    list(truth = truth_gaps(fit, holdout))
  }
  values <- lapply(fit[["specs"]][own], value_gaps, holdout, truth$truth$late)
  gaps <- c(truth, rlang::set_names(values, names(spec_terms(fit[["specs"]]))))
  late <- lapply(gaps, `[[`, "late")
  late <- Filter(function(x) is_true_somewhere(x, holdout), late)
  if (length(late) == 0) {
    read <- reread(fit, holdout, na_rm)
    return(c(
      read,
      list(complete = read, every = read_left_out_too(fit, holdout))
    ))
  }
  for (i in own) {
    filled <- gaps[[fit$specs[[i]]$role]]$filled
    fit$specs[[i]]$term <- list(
      expr = as.symbol(names(filled)),
      types = lapply(filled, function(x) double())
    )
  }
  late$any <- Reduce(function(a, b) call("|", a, b), late)
  marks <- paste0(".vouch_late_", names(late))
  filled <- unlist(unname(lapply(gaps, `[[`, "filled")), recursive = FALSE)
  holdout <- with_columns(
    holdout,
    more = c(filled, rlang::set_names(late, marks))
  )
  marked <- holdout
  marked$columns$late <- marks
  read <- rlang::try_fetch(
    reread(fit, marked, na_rm),
    vouch_error_missing = refuse_gaps_beside_late
  )
  roles <- rlang::set_names(rlang::syms(marks), paste0("late_", names(late)))
  read$outcome <- rlang::exec(with_roles, read$outcome, !!!roles)
  read$without <- function(mark) read_unmarked_rows(fit, holdout, roles[[mark]])
  read$complete <- read$without("late_any")
  read$complete$source$cautions <- read$source$cautions
  read$every <- read_left_out_too(fit, holdout)
  read
}

# The usual advice would here close periods that are still waiting.
refuse_gaps_beside_late <- function(cause) {
  refuse(
    "missing",
    c(
      "{problem}",
      i = "Leave those rows out yourself. With {.code na_rm = TRUE} the monitor
           would also stop waiting for the missing labels, and read the early
           ones as if they were a random sample."
    ),
    problem = cli::ansi_strip(rlang::cnd_header(cause))
  )
}

# The reading of all the rows has given every warning and refusal.
read_unmarked_rows <- function(fit, holdout, mark) {
  left_out <- call("|", mark, holdout$excluded %||% FALSE)
  complete <- filter_table(holdout, call("!", left_out))
  holdout[c("frame", "db")] <- complete[c("frame", "db")]
  holdout$excluded <- NULL
  suppressWarnings(reread(fit, holdout, TRUE), "vouch_warning")
}

read_left_out_too <- function(fit, holdout) {
  if (!is.null(holdout$excluded)) {
    holdout$excluded <- NULL
    suppressWarnings(reread(fit, holdout, TRUE), "vouch_warning")
  }
}

#' @param condition A logical vector, or an expression in a table's columns.
#' @noRd
is_true_somewhere <- function(condition, table) {
  if (is.language(condition) && !is.null(table$db)) {
    sum_rows(table_source(table), list(condition)) > 0
  } else {
    any(eval(condition, table$frame))
  }
}

#' @return A list of what [with_table_columns()] takes: the rows that are
#'   `late`, and the columns that are `filled`.
#' @noRd
truth_gaps <- function(fit, holdout) {
  name <- holdout$columns$truth
  placeholder <- if (is_amount(fit)) {
    nearest_to_one(fit$recipe$truth$range)
  } else {
    fit$labels$levels[[fit$labels$event %|% 1L]]
  }
  gaps <- if (!has_values(holdout, name)) {
    NULL
  } else if (is.null(holdout$db)) {
    gaps_in_memory(fit, holdout$frame, name)
  } else if (is_amount(fit)) {
    check_number_column(name, holdout$db)
    gaps_in_numbers(as.symbol(name), placeholder)
  } else {
    gaps_in_labels(holdout, name)
  }
  filled <- rlang::set_names(list(gaps$filled %||% placeholder), name)
  ending <- holdout$columns$ending
  if (isTRUE(ending %in% names(holdout$frame))) {
    filled[[ending]] <- gaps_in_numbers(
      as.symbol(ending),
      endings[["followed"]]
    )$filled
  } else if (!is.null(ending)) {
    filled[c(ending, ".vouch_time")] <- list(endings[["followed"]], 0)
  }
  list(late = gaps$late %||% TRUE, filled = filled)
}

#' @param spec A spec of the user's own.
#' @param no_truth The rows whose truth is `late`, or `NULL`.
#' @inherit truth_gaps return
#' @noRd
value_gaps <- function(spec, holdout, no_truth) {
  placeholder <- nearest_to_one(spec$range)
  inputs <- names(spec$term$types)
  # An expression such as `y %in% "yes"` has a value where the truth has none.
  of_truth <- !is.null(no_truth) &&
    any(c(holdout$columns$truth, holdout$recipe$truth$inputs) %in% inputs)
  absent <- !all(inputs %in% names(holdout$frame)) ||
    (of_truth && isTRUE(no_truth))
  gaps <- if (absent) {
    list(late = TRUE, filled = placeholder)
  } else if (is.null(holdout$db)) {
    x <- term_column(spec$term, holdout)
    list(late = is.na(x), filled = replace(x, is.na(x), placeholder))
  } else {
    # This refuses a term that would mean something else in SQL.
    term_sql(spec$term, holdout$db)
    gaps_in_numbers(spec$term$expr, placeholder)
  }
  if (of_truth) {
    gaps$late <- call("|", gaps$late, no_truth)
  }
  name <- paste("the value of", spec$name)
  list(late = gaps$late, filled = rlang::set_names(list(gaps$filled), name))
}

# A relative error divides by the truth, so 0 would not do.
nearest_to_one <- function(range) {
  min(max(1, range[[1]]), range[[2]])
}

# Each of these gives the rows that are `late` and the `filled` column, or
# `NULL` if no row has a value. A value of the column's own keeps its type and
# labels.

gaps_in_memory <- function(fit, frame, name) {
  plain <- get_column(frame, name)
  late <- find_missing(plain)
  x <- frame[[name]]
  if (!any(late)) {
    return(list(late = FALSE, filled = x))
  }
  # A value that will be refused is not copied, so the right rows are named.
  sound <- if (is_amount(fit)) {
    range <- fit$recipe$truth$range
    if (is.numeric(plain)) {
      is.finite(plain) & plain >= range[[1]] & plain <= range[[2]]
    }
  } else {
    values <- unique(plain)
    plain %in% values[!is.na(match_labels(as_text(values), fit$labels))]
  }
  copied <- which.max((!late) * (1 + (sound %||% 0)))
  if (!all(late)) {
    list(late = late, filled = x[replace(seq_along(x), late, copied)])
  }
}

gaps_in_numbers <- function(x, placeholder) {
  late <- call("is.na", x)
  list(late = late, filled = call("ifelse", late, placeholder, call("+", x, 0)))
}

gaps_in_labels <- function(table, name) {
  x <- as.symbol(name)
  values <- as.vector(known_truths(table, name)[[1]])
  blank <- is_blank(as_text(values))
  if (!any(blank)) {
    list(late = FALSE, filled = x)
  } else if (!all(blank)) {
    late <- call("is.na", x)
    if (is.character(values)) {
      late <- call("%in%", x, values[blank])
    }
    list(late = late, filled = call("ifelse", late, values[!blank][[1]], x))
  }
}
