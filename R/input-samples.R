# Two samples whose features are compared. A missing value is one of a feature's
# values, so no row is left out for it.

#' @param features A quosure.
#' @param roles A named list of quosures: `time` and `counts`.
#' @return A list: the new rows' `source`; their `time`, from [find_periods()];
#'   and the `reference`, as a source in memory of just the features.
#' @noRd
read_samples <- function(data, reference, features, roles, na_rm) {
  table <- open_table(data, "data")
  old <- open_table(reference, "reference")
  check_ungrouped(data, "this function takes its periods from `time`")
  check_ungrouped(reference, "`reference` must be one sample")
  columns <- pick_roles(roles, table$frame, NULL)
  names <- setdiff(pick_columns(features, table$frame, "features"), columns)
  check_features_shared(names, old$frame)
  read <- function(table, columns) {
    holdout <- new_holdout(table, columns, everywhere(), plain_sampling)
    holdout$id_remedy <- "keep one row for each in a sample or period"
    read_source(holdout, na_rm, also = names)
  }
  source <- read(table, columns)
  counted <- isTRUE(columns$counts %in% names(old$frame))
  reference <- withCallingHandlers(
    read(old, columns[names(columns) == "counts" & counted]),
    vouch_error = function(cause) {
      cause$message <- paste("In `reference`:", cause$message)
      stop(cause)
    }
  )
  list(
    source = source,
    time = if (is.null(columns$time)) {
      list(periods = NA)
    } else {
      with_row_periods(find_periods(source, NULL, most_regions), source)
    },
    reference = reference_rows(reference, names, table$frame)
  )
}

check_features_shared <- function(names, frame) {
  if (length(names) == 0) {
    refuse(
      "column",
      "{.arg features} must name a column, other than {.arg time} and
       {.arg counts}."
    )
  }
  absent <- setdiff(names, names(frame))
  if (length(absent) > 0) {
    refuse(
      "column",
      c(
        "{.arg reference} has no column {.field {absent}}.",
        i = "Give each feature one name in both tables."
      ),
      absent = absent
    )
  }
}

#' @param time A list from [find_periods()].
#' @return The same, with the `codes` of any rows in memory.
#' @noRd
with_row_periods <- function(time, source) {
  if (is.null(source$db)) {
    x <- rows_of(source)[[source$columns$time]]
    found <- cpp_encode(x)
    time$codes <- cpp_recode(found$codes, time$within$place(x[found$first]))
  }
  time
}

#' @param names A character vector of features.
#' @param frame A data frame of the new rows' columns.
#' @return A source in memory, whose rows hold just those.
#' @noRd
reference_rows <- function(source, names, frame) {
  rows <- if (is.null(source$db)) {
    list(values = rows_of(source)[names], counts = source$counts)
  } else {
    fetch_counts(source, vapply(names, sql_column, "", source$db))
  }
  values <- Map(
    function(x, name) {
      own <- source$given[[name]]
      x <- as_stored(as_plain(x, name), own, frame[[name]], source)
      codes <- shared_labels(own, frame[[name]])
      # An amount may have labels for just a few of its values.
      labelled <- !is.null(codes) &&
        !is.logical(x) &&
        (type_of(x) == "text" || sum(x %in% codes) > sum(!is.na(x)) / 2)
      if (labelled) labels_for_codes(x, codes) else x
    },
    rlang::set_names(rows$values, names),
    names
  )
  new_source(
    vctrs::new_data_frame(values),
    rows$counts,
    given = source$given,
    original = if (is.null(source$db)) {
      source$original
    } else {
      c(values, list(rows$counts))
    },
    notes = source$notes,
    cautions = source$cautions
  )
}

#' @param own,other A feature's columns in the two tables.
#' @return The value labels of the first, with the other's for any codes and
#'   names that those leave out; or `NULL`.
#' @noRd
shared_labels <- function(own, other) {
  own <- value_labels(own)
  other <- value_labels(other)
  c(own, other[!other %in% own & !names(other) %in% names(own)])
}

#' @param codes A vector from [value_labels()].
#' @return A character vector: each value's label, or else the value.
#' @noRd
labels_for_codes <- function(x, codes) {
  found <- cpp_encode(x)
  text <- as_text(x[found$first])
  (names(codes)[match(text, as_text(codes))] %|% text)[found$codes]
}

#' Give a column back the type that its database does not keep
#'
#' @param own,other The column as its own table and the other one hold it.
#' @noRd
as_stored <- function(x, own, other, source) {
  x <- conform_logical(
    conform_logical(x, own),
    if (is.logical(other) && !all(is.na(other))) other else x
  )
  timed <- Find(
    function(type) inherits(type, c("Date", "POSIXct")),
    list(own, other)
  )
  if (isTRUE(source$db$dialect$loose) && is.numeric(x) && !is.null(timed)) {
    x <- if (inherits(timed, "Date")) {
      .Date(as.double(x))
    } else {
      .POSIXct(as.double(x), attr(timed, "tzone"))
    }
  }
  x
}

#' Count a database's rows in groups
#'
#' @param values A character vector of SQL.
#' @param keys The SQL by which each is grouped. A group gives its least value.
#' @return A list of the groups' `values`, as a data frame, and their `counts`.
#' @noRd
fetch_counts <- function(source, values, keys = values) {
  db <- source$db
  keys <- numbered(keys, "k")
  values <- numbered(values, "v")
  least <- ifelse(keys == values, names(keys), fill("MIN(?)", names(values)))
  found <- sql_fetch_groups(
    sql_group(
      c(numbered(least, "x"), n = sql_double("SUM(w)", db)),
      sql_select(
        c(keys, values, w = sql_size(source$columns$counts, db)),
        db$from
      ),
      names(keys)
    ),
    db
  )
  check_all_counted(sum(found$n), source)
  list(values = found[seq_along(values)], counts = as.double(found$n))
}

#' One feature of the new rows, as the reference holds it
#'
#' @inheritParams count_shift
#' @param cuts A rising double vector. A database sends one value for all those
#'   on the same side of each.
#' @return A list of vectors: the values `x`, and any `counts` and `period`.
#' @noRd
feature_rows <- function(source, reference, name, time, cuts = NULL) {
  old <- rows_of(reference)[[name]]
  db <- source$db
  rows <- if (is.null(db)) {
    list(
      x = rows_of(source)[[name]],
      counts = source$counts,
      period = time$codes
    )
  } else {
    column <- sql_column(name, db)
    dated <- source$columns$time
    when <- if (!is.null(dated)) sql_id(dated, db)
    plain <- !is.null(cuts) && is.numeric(get_column(db$frame, name))
    key <- if (plain) slot_sql(column, cuts, db) else column
    found <- fetch_counts(source, c(column, when), c(key, when))
    list(
      x = as_plain(found$values[[1]], name),
      counts = found$counts,
      period = if (!is.null(dated)) time$within$place(found$values[[2]])
    )
  }
  x <- as_stored(rows$x, source$given[[name]], old, source)
  codes <- shared_labels(source$given[[name]], reference$given[[name]])
  rows$x <- if (is.null(codes)) {
    conform_lightly("x", old[0], list(x = x))
  } else if (type_of(old) == "text") {
    labels_for_codes(x, codes)
  } else {
    codes_for_labels(x, codes)
  }
  if (type_of(rows$x) != type_of(old) && has_value(rows$x) && has_value(old)) {
    refuse_two_types(name, rows$x, old)
  }
  rows
}

has_value <- function(x) {
  !all(find_missing(x))
}

slot_sql <- function(column, cuts, db) {
  tests <- paste(
    column,
    c("<", "<="),
    rep(sql_values(cuts, db), each = 2),
    recycle0 = TRUE
  )
  sql_case(
    paste(column, "IS NOT NULL"),
    sql_search(tests, seq_len(length(tests) + 1))
  )
}

refuse_two_types <- function(name, new, old) {
  text <- Find(function(x) type_of(x) == "text", list(new, old))
  refuse(
    "column",
    c(
      "{.field {name}} is {.cls {new}} in {.arg data} and {.cls {old}} in
       {.arg reference}.",
      i = "{cause}"
    ),
    name = name,
    new = type_of(new),
    old = type_of(old),
    cause = number_text_cause(unique(text)) %||%
      "Convert one to match the other."
  )
}

#' @param rows A data frame.
#' @return Its columns as they are hashed, whatever their order and storage.
#' @noRd
hashable <- function(rows) {
  lapply(rows[stable_order(list(names(rows)))], function(x) {
    if (type_of(x) == "text") x else as.double(x)
  })
}
