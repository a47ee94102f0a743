# A model with many labels gives one column of probabilities for each. Every
# verb finds them with find_probabilities(), and reads them with
# chance_values().

#' @param quo A quosure of a tidyselect expression.
#' @return The names of the chosen columns, if they are several or a matrix;
#'   else `NULL`.
#' @noRd
pick_probabilities <- function(quo, frame) {
  names <- pick_columns(quo, frame, "estimate")
  if (length(names) == 1 && NCOL(frame[[names]]) == 1) {
    return(NULL)
  }
  # starts_with(".pred_") finds tidymodels' predicted class too.
  setdiff(names, c(".pred_class", ".pred_class_model"))
}

#' @param quo A quosure, or `NULL`.
#' @return A flag: does it select a probability for each label?
#' @noRd
has_chances <- function(quo, frame) {
  !is.null(quo) &&
    !rlang::quo_is_missing(quo) &&
    !rlang::quo_is_null(quo) &&
    !is.null(pick_probabilities(quo, frame))
}

#' @param columns A character vector from [pick_probabilities()].
#' @param labels The labels that are wanted, in order; by default all.
#' @return A list of double vectors, named by the labels.
#' @noRd
read_probability_columns <- function(source, columns, labels = NULL) {
  frame <- rows_of(source)
  parts <- unlist(
    lapply(columns, function(name) {
      if (!name %in% names(frame)) {
        refuse_absent_column(name, frame)
      }
      x <- frame[[name]]
      if (NCOL(x) == 1) {
        return(rlang::set_names(list(x), name))
      }
      if (is.null(colnames(x))) {
        refuse(
          "column",
          "The columns of {.field {name}} need the labels as their names.",
          name = name
        )
      }
      lapply(rlang::set_names(colnames(x)), function(label) {
        x[, label, drop = TRUE]
      })
    }),
    recursive = FALSE
  )
  found <- names_in(names(parts))
  check_probability_names(found, labels)
  source$rows <- vctrs::new_data_frame(parts, n = nrow(frame))
  check_not_logits(parts)
  values <- lapply(names(parts), read_probabilities, source = source)
  check_totals(Reduce(`+`, values), length(values), source)
  rlang::set_names(values, found)[labels %||% found]
}

check_probability_names <- function(found, labels) {
  if (anyDuplicated(found) || length(found) < 2) {
    refuse(
      "column",
      "{.arg estimate} must select one column of probabilities for each label,
       not {.val {found}}.",
      found = found
    )
  }
  if (!is.null(labels) && !setequal(found, labels)) {
    refuse(
      "column",
      "The probabilities are of {.val {found}}, and were of {.val {labels}} in
       fitting.",
      found = found,
      labels = labels
    )
  }
}

check_not_logits <- function(parts) {
  negative <- function(x) {
    is.numeric(x) && any(x < -rounding_slack, na.rm = TRUE)
  }
  if (any(vapply(parts, negative, NA))) {
    refuse(
      "scores",
      c(
        "{.arg estimate} must hold probabilities, and some are negative.",
        i = "For a matrix of logits, take the softmax:
             {.code exp(x) / rowSums(exp(x))}."
      )
    )
  }
}

check_totals <- function(total, labels, source) {
  off <- abs(total - 1) > total_slack(labels)
  if (any(off, na.rm = TRUE)) {
    refuse(
      "scores",
      c(
        "The probabilities do not sum to 1 {where}.",
        i = "Check that every label's column is selected. If they are scores of
             one label against the rest, divide each row by its sum."
      ),
      where = where_bad(off %in% TRUE, source)
    )
  }
}

#' @param truth The column of true labels, as the user holds it.
#' @param labels The labels that have a probability.
#' @return An integer vector: each row's place in `labels`, `NA` where missing.
#' @noRd
truth_among <- function(truth, name, labels) {
  found <- encode_text(as_plain(truth, name), name, with_codes = TRUE)
  known <- list(levels = labels, zero_one = all(labels %in% names(zero_one)))
  codes <- value_labels(truth)
  meant <- as.character(names(codes))[match(found$text, as_text(codes))]
  at <- match(meant, labels)
  if (anyNA(at[!is.na(meant)])) {
    at[] <- NA
  }
  at[is.na(at)] <- match_labels(found$text, known)[is.na(at)]
  # caret and data.frame() make names of the labels.
  open <- is.na(at) & !is.na(found$text)
  spelt <- ifelse(is.na(meant), found$text, meant)
  at[open] <- match(make.names(spelt), labels)[open]
  merged <- !is.na(spelt) & vctrs::vec_duplicate_detect(make.names(spelt))
  if (any(merged & open)) {
    refuse(
      "labels",
      c(
        "{.fn make.names} gives {.val {merged}} one name, so their columns
         cannot be told apart.",
        i = "Name each column by its label, with {.code check.names = FALSE}."
      ),
      merged = spelt[merged]
    )
  }
  absent <- is.na(at) & !is.na(found$text)
  if (any(absent)) {
    refuse(
      c("labels", "column"),
      c(
        "{.field {name}} holds {.val {absent}}, for which there is no column of
         probabilities.",
        i = "The columns are for {.val {labels}}. Name each {.code <label>}
             or {.code .pred_<label>}. For a label that the model does not
             know, add a column of zeros."
      ),
      name = name,
      absent = utils::head(found$text[absent], 5),
      labels = utils::head(labels, 10)
    )
  }
  at[found$codes]
}

#' @param quo A quosure: the user's `estimate`.
#' @param table A list from [open_table()], or a holdout.
#' @param truth The name of the column of true labels, or `NULL`.
#' @param sorted A flag: are the labels to be in the truth's order and spelling,
#'   and not the columns'?
#' @return A list: the `columns` of probabilities; the `labels`, in order, and
#'   their `names` and `places` in those columns; and where one column serves
#'   two labels, the `event` that it is for.
#' @noRd
find_probabilities <- function(quo, table, truth, event = NULL, sorted = TRUE) {
  frame <- table$frame
  known <- if (!is.null(truth)) known_truths(table, truth)
  columns <- pick_probabilities(quo, frame)
  if (is.null(columns)) {
    column <- pick_column(quo, frame, "estimate")
    known <- read_frame(known, truth, na_rm = TRUE)
    labels <- two_labels(known, truth, event, column)
    return(list(columns = column, labels = labels$levels, event = labels$event))
  }
  found <- names(read_probability_columns(
    new_source(vctrs::vec_slice(frame, 0)),
    columns
  ))
  if (!sorted) {
    return(list(columns = columns, labels = found, names = found))
  }
  values <- if (!is.null(truth)) get_column(known, truth)
  spelt <- as_text(levels(values) %||% unique(values))
  own <- found
  if (
    !any(
      found %in%
        c(spelt, make.names(spelt), names(value_labels(known[[truth %||% ""]])))
    )
  ) {
    bare <- without_shared_ends(found)
    own <- if (any(bare %in% c(spelt, make.names(spelt)))) bare else found
  }
  # The truth's own spelling comes back, though a column's name may have changed
  # it.
  named <- spelt[match(own, make.names(spelt))]
  labels <- ifelse(own %in% spelt | is.na(named), own, named)
  sorted <- order(
    match(labels, if (is.factor(values)) spelt),
    labels,
    method = "radix"
  )
  list(
    columns = columns,
    labels = labels[sorted],
    names = found[sorted],
    places = sorted
  )
}

#' Two models' columns cannot both be named by the labels alone
#'
#' @return The names, less the words that all begin or end with, as `old_` or
#'   `.y`.
#' @noRd
without_shared_ends <- function(names) {
  for (end in c("^[^._ ]*[._ ]", "[._ ][^._ ]*$")) {
    repeat {
      shared <- regmatches(names, regexpr(end, names))
      if (length(shared) < length(names) || length(unique(shared)) > 1) {
        break
      }
      names <- sub(end, "", names)
    }
  }
  names
}

#' @inheritParams find_probabilities
#' @return A data frame whose column of that name has every true label.
#' @noRd
known_truths <- function(table, truth) {
  if (is.null(table$db)) {
    return(table$frame)
  }
  known <- distinct_values(table_source(table), truth)
  known[[1]] <- conform_logical(known[[1]], table$frame[[truth]])
  known
}

#' @inheritParams find_probabilities
#' @inheritParams truth_among
#' @return What [with_table_columns()] takes for each row's place in `labels`.
#' @noRd
truth_codes <- function(table, truth, labels) {
  values <- known_truths(table, truth)[[truth]]
  codes <- truth_among(values, truth, labels)
  if (is.null(table$db)) {
    return(codes)
  }
  known <- !is.na(codes)
  code <- call("code_of", as.symbol(truth), values[known], codes[known])
  bquote(ifelse(.(code) > 0, .(code), NA))
}

#' @param chances A list from [find_probabilities()].
#' @return A list for [with_table_columns()], with each label's probability.
#' @noRd
chance_values <- function(chances, table) {
  each <- if (is.null(table$db)) {
    checked_chances(chances, new_source(table$frame))
  } else {
    chance_expressions(chances, table)
  }
  if (is.null(chances$event)) {
    return(each)
  }
  p <- each[[1]]
  other <- if (is.null(table$db)) 1 - p else call("-", 1, p)
  list(p, other)[c(chances$event, 3 - chances$event)]
}

#' @return A list of double vectors: the columns, in the order of their labels.
#' @noRd
checked_chances <- function(chances, source) {
  if (is.null(chances$event)) {
    unname(read_probability_columns(source, chances$columns, chances$names))
  } else {
    list(read_probabilities(source, chances$columns))
  }
}

#' @return The same columns of a database, as expressions. Unless the table is
#'   only `scored`, a row that breaks a rule is fetched, and refused as in
#'   memory.
#' @noRd
chance_expressions <- function(chances, table) {
  db <- table$db
  columns <- chances$columns
  for (column in columns) {
    check_number_column(column, db)
  }
  if (!isTRUE(table$scored)) {
    sql <- sql_double(vapply(columns, sql_column, "", db), db)
    broken <- sql_filter(db, paste("NOT", sql_are_chances(sql, db)))
    found <- sql_fetch(sql_select(numbered(sql, "v"), broken$from), db, 0)
    names(found) <- columns
    checked_chances(chances, new_source(found, db = db))
  }
  if (is.null(chances$event)) {
    columns <- columns[match(chances$names, names_in(columns))]
  }
  lapply(columns, function(name) call("chance_of", as.symbol(name)))
}

names_in <- function(columns) {
  as_text(sub(label_prefix, "", columns))
}

#' @param each A list from [chance_values()].
#' @return A list of two expressions: each row's `likeliest` label, and that
#'   label's probability, the `highest`.
#' @noRd
top_values <- function(chances, each) {
  list(
    likeliest = as.call(c(quote(likeliest_of), list(chances$labels), each)),
    highest = as.call(c(quote(highest_of), each))
  )
}
