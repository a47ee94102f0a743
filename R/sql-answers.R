# The pieces of a query that answers as predict() does. An inner query names
# each row's region, and the answers choose by that name.

most_sql_cases <- 2e4

check_case_count <- function(count) {
  if (count > most_sql_cases) {
    refuse_size(count, most_sql_cases, "cases in one query")
  }
}

# A table may have a `.region` of its own.
region_sql <- function(db) {
  taken <- ".region" %in% tolower(names(db$frame))
  if (taken) "vouch_region" else sql_name(".region", db)
}

#' A CASE with a line for each branch
#' @noRd
sql_case_lines <- function(when, then, otherwise) {
  if (length(when) == 0) {
    return(otherwise)
  }
  lines <- c(paste("WHEN", when, "THEN", then), paste("ELSE", otherwise))
  paste0("CASE", paste0("\n    ", lines, collapse = ""), "\n  END")
}

#' Choose a value by a row's region
#'
#' @param values A character vector with SQL for each region.
#' @param outside SQL for a row in no region.
#' @param missing A condition: the rows that get `if_missing`, wherever they
#'   are.
#' @noRd
sql_by_region <- function(
  values,
  layers,
  db,
  outside,
  missing = NULL,
  if_missing = outside
) {
  if (is_everywhere(layers)) {
    return(sql_case_lines(missing, if_missing, values))
  }
  names <- region_names(layers)
  shared <- setdiff(unique(values), outside)
  tests <- vapply(
    split(names, factor(values, shared)),
    sql_is_in,
    "",
    sql = region_sql(db),
    db = db
  )
  sql_case_lines(
    c(missing, tests),
    c(if_missing[!is.null(missing)], shared),
    outside
  )
}

#' @param ranked A list from [rank_regions()].
#' @param if_sure A function from [sql_if_sure()], if the fit may have cutoffs.
#' @inheritParams sql_by_region
#' @noRd
sql_status <- function(ranked, layers, db, missing = NULL, if_sure = NULL) {
  text <- sql_values(c(ranked$levels[ranked$status], "outside", "missing"), db)
  size <- length(ranked$status)
  values <- text[seq_len(size)]
  if (!is.null(if_sure)) {
    words <- sql_values(c("trusted", "below cutoff", "undecided"), db)
    trusted <- rep_len(if_sure(words[[1]], words[[2]], words[[3]]), size)
    values[ranked$status == 1] <- trusted[ranked$status == 1]
  }
  sql_by_region(values, layers, db, text[[size + 1]], missing, text[[size + 2]])
}

#' @param confidence The SQL of a row's.
#' @param choose A function from [sql_model()], if each label has a cutoff.
#' @param answered A condition that a row has reached its cutoff, if an earlier
#'   step has worked that out.
#' @inheritParams sql_status
#' @return A function of the SQL for a row that reaches its cutoff, for one that
#'   does not, and for one whose label has none. It gives that of each region.
#' @noRd
sql_if_sure <- function(
  confidence,
  ranked,
  db,
  choose = NULL,
  answered = NULL
) {
  function(yes, no, never = no) {
    if (is.null(ranked$cutoff)) {
      return(yes)
    }
    case <- function(...) mapply(sql_case, ..., USE.NAMES = FALSE)
    cutoff <- sql_cutoffs(ranked, db, choose)
    if (length(ranked$cutoff) > length(ranked$status) && never != no) {
      no <- case(paste(cutoff, "> 1"), never, no)
    }
    case(answered %||% paste(confidence, ">=", cutoff), yes, no)
  }
}

#' @inheritParams sql_if_sure
#' @return The SQL of each region's cutoff. No confidence reaches one of 2.
#' @noRd
sql_cutoffs <- function(ranked, db, choose) {
  cutoff <- sql_values(pmin(ranked$cutoff, 2), db)
  if (length(cutoff) == length(ranked$status)) {
    return(cutoff)
  }
  apply(matrix(cutoff, ncol = length(ranked$status)), 2, choose)
}

# The predicted class is worked out in a step of its own, under this name.
class_sql <- function(db) {
  taken <- ".pred_class" %in% tolower(names(db$frame))
  if (taken) "vouch_class" else sql_name(".pred_class", db)
}

#' @param probability A flag: must it lie from 0 to 1?
#' @return A list of SQL: a column's `value`, and the condition that it is
#'   `missing` or of no use.
#' @noRd
sql_score <- function(column, db, probability = FALSE) {
  check_number_column(column, db)
  if (probability) {
    # NaN and text are out of this range too, so the column needs no guard.
    value <- db$computed[column] %|% sql_name(column, db)
    wrong <- "? IS NULL OR ? NOT BETWEEN -1e-14 AND 1.00000000000001"
  } else {
    value <- sql_column(column, db)
    wrong <- if (db$dialect$loose) "? IS NULL OR ? >= ''" else "? IS NULL"
  }
  list(value = unname(value), missing = fill(wrong, value))
}

#' @return A list of SQL: the conditions that a column `is` each label, and that
#'   it is `missing` or none of them.
#' @noRd
sql_classes <- function(column, labels, db) {
  text <- c(labels$levels, if (labels$zero_one) names(zero_one))
  text <- union(text, names(labels$aliases)[labels$aliases %in% text])
  code <- match_labels(text, labels)
  blind <- db$blind && !column %in% names(db$computed)
  x <- if (blind) sql_name(column, db) else sql_column(column, db)
  if (blind) {
    # Engines spell a logical or a whole number in several ways, as text.
    x <- sql_text(x, db)
    values <- c(text, sub("^(TRUE|FALSE)$", "\\L\\1", text, perl = TRUE))
    values <- c(values, sub("^(-?[0-9]+)$", "\\1.0", text))
  } else {
    values <- switch(
      value_kind(as.symbol(column), db),
      character = text,
      logical = as.logical(text),
      parse_numbers(text)
    )
  }
  known <- !is.na(values) & !duplicated(values)
  code <- factor(rep_len(code, length(values)), seq_along(labels$levels))
  list(
    is = vapply(
      split(values[known], code[known]),
      sql_is_in,
      "",
      sql = x,
      db = db
    ),
    missing = sprintf(
      "%s IS NULL OR NOT %s",
      x,
      sql_is_in(x, values[known], db)
    )
  )
}

#' The columns of [label_sets()]
#'
#' The set and the status are read from the class, as [class_sql()] names it.
#' @param ranked A list from [rank_regions()].
#' @param threshold Each region's, or `NA` if the predictions are classes.
#' @noRd
sql_label_sets <- function(fit, db, ranked, threshold = fit$threshold) {
  labels <- fit$labels
  size <- length(ranked$status)
  check_case_count(2 * (length(labels$levels) + 1) * size)
  model <- sql_model(fit, db, rep_len(threshold, size))
  choose <- sql_model(fit, db, threshold[1])$choose
  none <- sql_text("NULL", db)
  trusted <- ranked$status == 1
  answer <- model$choose(sql_values(labels$levels, db))
  class <- if (is.null(ranked$cutoff)) {
    sql_by_region(
      replace(answer, !trusted, none),
      fit$layers,
      db,
      none,
      model$missing
    )
  } else {
    cutoffs <- replace(sql_cutoffs(ranked, db, choose), !trusted, "(2)")
    cutoff <- sql_by_region(cutoffs, fit$layers, db, "(2)")
    sql_case_lines(
      c(model$missing, paste(model$confidence, ">=", cutoff)),
      c(none, answer[1] %|% none),
      none
    )
  }
  name <- class_sql(db)
  sets <- sql_values(set_levels(labels), db)
  if_sure <- sql_if_sure(NULL, ranked, db, choose, paste(name, "IS NOT NULL"))
  c(
    .pred_class = class,
    .pred_set = sql_case_lines(
      paste(name, "=", sql_values(labels$levels, db)),
      utils::head(sets, -1),
      utils::tail(sets, 1)
    ),
    .status = sql_status(ranked, fit$layers, db, model$missing, if_sure)
  )
}

#' @param threshold A double vector with a value for each region.
#' @return A list: the condition that the model's answer is `missing`; a
#'   function to `choose` in each region among the SQL of a result for each
#'   label; and the SQL of its `confidence`.
#' @noRd
sql_model <- function(fit, db, threshold) {
  columns <- fit$columns
  event <- fit$labels$event
  if (anyNA(threshold)) {
    model <- sql_classes(columns$estimate, fit$labels, db)
    flag <- model$is[event] %|% "1 = 0"
    choose <- function(results) {
      rep(sql_case(model$is, results), length(threshold))
    }
  } else {
    model <- sql_score(columns$estimate, db, fit$probability)
    # A probability that is a rounding above 1 is 1.
    above <- replace(threshold, fit$probability & threshold == 1, 2)
    flag <- paste(model$value, ">", sql_values(above, db))
    choose <- function(results) {
      vapply(
        flag,
        sql_case,
        "",
        results[[event]],
        results[[3 - event]],
        USE.NAMES = FALSE
      )
    }
  }
  stated <- if (!is.null(columns$confidence)) {
    sql_score(columns$confidence, db, TRUE)
  }
  numbers <- vapply(
    c(score = model$value, stated = stated$value),
    sql_double,
    "",
    db
  )
  roles <- table_of_numbers(db, c(numbers, flag = sql_flag(flag[1])))
  list(
    missing = paste(c(model$missing, stated$missing), collapse = " OR "),
    choose = choose,
    confidence = if (length(numbers) > 0) {
      to_sql(confidence_role(columns, fit[["sure_of"]]), roles)
    }
  )
}
