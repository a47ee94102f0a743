# Sums of losses by date, from whichever columns of a table hold dates.

iso_day <- "^[0-9]{4}[-/][0-9]{2}[-/][0-9]{2}($|[ T])"

#' @return The names of the user's columns that hold dates or times, or text
#'   that begins with one, year first.
#' @noRd
date_columns <- function(source) {
  db <- source$db
  frame <- source$given
  frame <- frame[
    nzchar(names(frame)) &
      !vctrs::vec_duplicate_detect(names(frame)) &
      lengths(lapply(frame, dim)) == 0
  ]
  text <- vapply(frame, function(x) is.character(x) || is.factor(x), NA)
  if (!is.null(db) && is.null(db$dialect$classes)) {
    return(NULL)
  }
  first <- if (is.null(db)) {
    lapply(frame[text], `[`, some_rows(nrow(frame), 100))
  } else if (any(text)) {
    columns <- numbered(sql_name(names(frame)[text], db), "v")
    sql_fetch(sql_select(columns, db$from), db, 99)
  }
  dated <- vapply(frame, inherits, NA, c("Date", "POSIXt"))
  dated[text] <- vapply(
    first,
    function(x) any(grepl(iso_day, x, useBytes = TRUE)),
    NA
  )
  names(frame)[dated]
}

#' @param x A column that [date_columns()] found, or a database's days.
#' @return A double vector: each value's day, or `NA`.
#' @noRd
day_numbers <- function(x) {
  if (inherits(x, "POSIXt")) {
    x <- as.POSIXct(x)
    zone <- if (has_zone(x)) attr(x, "tzone")[[1]] else "UTC"
    # Every zone's day begins on a quarter of an hour.
    x <- floor(as.double(x) / 900) * 900
    read <- function(x) as.Date(.POSIXct(x), tz = zone)
  } else if (is.character(x) || is.factor(x)) {
    read <- function(x) {
      x <- replace(as.character(x), !grepl(iso_day, x, useBytes = TRUE), NA)
      as.Date(
        sub("^(.{4}).(..).(..).*", "\\1-\\2-\\3", x, useBytes = TRUE),
        "%Y-%m-%d"
      )
    }
  } else {
    return(floor(as.double(x)))
  }
  found <- cpp_encode(x)
  as.double(read(x[found$first]))[found$codes]
}

#' Sum some losses over the units of each date and region
#'
#' A cluster is one unit, with its mean loss, on its first date and in no
#' region.
#' @param name A string: the column of dates.
#' @param losses A list of expressions in roles.
#' @inheritParams check_days
#' @return A data frame from [pool_days()].
#' @noRd
sum_days <- function(source, outcome, layers, name, losses, period_of) {
  grouped <- length(region_names(layers)) > 1 && is.null(source$columns$cluster)
  find <- if (is.null(source$db)) units_by_day else query_days
  found <- find(source, outcome, if (grouped) layers, name, losses)
  period <- if (is.null(period_of)) 1L else period_of(found$period)
  pool_days(found, period, found$day, found[["region"]] %||% NA_integer_)
}

#' Regions need not be alike, and may have dates of their own
#'
#' @param days A data frame from [sum_days()].
#' @return The same. Where there are regions, each loss has a second version,
#'   less its region's difference from the whole.
#' @noRd
with_centred_losses <- function(days) {
  region <- vctrs::vec_group_id(days$region)
  if (max(region, 0) < 2) {
    return(days)
  }
  mean_of <- function(by) {
    (rowsum(days$sums, by) / c(rowsum(days$n, by)))[by, , drop = FALSE]
  }
  gap <- mean_of(region) - mean_of(rep(1L, nrow(days)))
  squares <- days$squares - 2 * gap * days$sums + days$n * gap^2
  days$squares <- cbind(days$squares, squares)
  days$sums <- cbind(days$sums, days$sums - days$n * gap)
  days
}

#' @param found A data frame from [units_by_day()].
#' @param period,day,region Vectors: the keys to pool its rows by.
#' @return The same, with one row for each of those, in their order.
#' @noRd
pool_days <- function(found, period, day, region = NA_integer_) {
  keys <- vctrs::data_frame(period = period, day = day, region = region)
  date <- vctrs::vec_rank(keys, ties = "dense")
  date[!is.finite(day) | is.na(keys$period) | found$n == 0] <- NA
  held <- sort(unique(date))
  total <- function(x) cpp_tally_codes(date, max(held, 0L), x)[held]
  totals <- function(x) {
    each <- lapply(seq_len(ncol(x)), function(i) total(x[, i]))
    matrix(
      unlist(each),
      length(held),
      ncol(x)
    )
  }
  vctrs::data_frame(
    vctrs::vec_slice(keys, match(held, date)),
    n = total(found$n),
    !!!lapply(found[c("sums", "squares")], totals)
  )
}

#' @param layers A list of layers, or `NULL`.
#' @return A data frame of the `day`, any `period` and `region`, and the count
#'   `n` of some units; with matrices of their `sums` and `squares` of each
#'   loss.
#' @noRd
units_by_day <- function(source, outcome, layers, name, losses) {
  day <- day_numbers(source$given[[name]])[source$kept %||% TRUE]
  period <- if (!is.null(source$columns$time)) {
    rows_of(source)[[source$columns$time]]
  }
  each <- lapply(losses, eval, role_values(outcome, rows_of(source)))
  n <- source$counts %||% rep(1, length(day))
  unit <- source$unit
  if (!is.null(unit)) {
    sum_of <- function(x) cpp_tally_codes(unit, max(unit), x * n)
    each <- lapply(each, function(x) sum_of(x) / sum_of(1))
    sorted <- order(unit, day)
    first <- sorted[!duplicated(unit[sorted])]
    day <- day[first]
    period <- period[first]
    n <- rep(1, length(first))
  }
  each <- do.call(cbind, unname(each))
  vctrs::data_frame(
    day = day,
    period = period,
    region = if (!is.null(layers)) first_region(layers, source),
    n = n,
    sums = n * each,
    squares = n * each^2
  )
}

#' @inherit units_by_day
#' @noRd
query_days <- function(source, outcome, layers, name, losses) {
  db <- source$db
  time <- source$columns$time
  groups <- if (!is.null(layers)) layer_sql(layers, db)
  keys <- c(
    k1 = day_sql(name, db),
    k2 = if (!is.null(time)) sql_id(time, db),
    groups
  )
  table <- role_table(
    source,
    outcome,
    keys,
    base_roles(losses, outcome$derived)
  )
  each <- vapply(
    losses,
    function(x) number_sql(expand_roles(x, outcome$derived), table),
    ""
  )
  each <- numbered(sql_double(each, db), "x")
  units <- if (is.null(source$columns$cluster)) {
    sql_select(c(sql_keep(c(names(keys), "w")), each), table$from)
  } else {
    means <- rlang::set_names(fill("SUM(w * ?) / SUM(w)", each), names(each))
    kept <- names(keys)[-1]
    sql_group(
      c(k1 = "MIN(k1)", sql_keep(kept), w = "1", means),
      table$from,
      c("id", kept)
    )
  }
  sums <- numbered(fill("SUM(w * ?)", names(each)), "s")
  squares <- numbered(fill("SUM(w * ? * ?)", names(each)), "q")
  totals <- c(
    sql_keep(names(keys)),
    n = sql_double("SUM(w)", db),
    sums,
    squares
  )
  most <- if (is.null(layers)) most_groups else most_exact_entries
  found <- sql_fetch(sql_group(totals, units, names(keys)), db, most)
  if (nrow(found) > most && !is.null(layers)) {
    return(query_days(source, outcome, NULL, name, losses))
  }
  as_matrix <- function(sql) {
    do.call(cbind, lapply(unname(found[names(sql)]), as.double))
  }
  vctrs::data_frame(
    day = day_numbers(found$k1),
    period = found[["k2"]],
    region = if (!is.null(layers)) {
      placed <- placed_terms(found[names(groups)], layers, db, summed = FALSE)
      first_region(layers, new_source(found, placed = placed))
    },
    n = as.double(found$n),
    sums = as_matrix(sums),
    squares = as_matrix(squares)
  )
}

#' @return SQL for the day of a column, as text.
#' @noRd
day_sql <- function(name, db) {
  column <- sql_name(name, db)
  text <- sprintf("SUBSTR(CAST(%s AS %s), 1, 10)", column, db$dialect$text)
  type <- db$frame[[name]]
  if (!db$dialect$loose || !inherits(type, c("Date", "POSIXt"))) {
    return(text)
  }
  # SQLite may hold a date as text or as days, and a time as seconds.
  seconds <- paste(column, if (inherits(type, "Date")) "* 86400")
  sql_case(
    fill("TYPEOF(?) = 'text'", column),
    text,
    fill("DATE(?, 'unixepoch')", seconds)
  )
}
