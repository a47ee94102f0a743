# A database table is checked by the code that checks a data frame, run on a few
# specimens of each column: every label, and the ends of every range. The first
# rows give most of them, so the pass over the rest has few rows to group.

# What a query says of each value.
value_states <- c(plain = 0, missing = 1, fraction = 2, zero = 3)

#' Find specimens of a table's columns, and count its incomplete rows
#'
#' @param needed The names of the columns that every row must have.
#' @param columns A named list: the column that plays each part.
#' @param also The names of further columns, to be checked for stray text.
#' @param hopeful A flag: may the first rows be taken to show all that the rest
#'   hold? See [hoping_for_plain_rows()].
#' @return A list: a data frame of `specimens` from the complete rows; specimens
#'   of the `counts`; the rows `dropped`; and the SQL `conditions` that leave
#'   them out. A hopeful census has the condition that a row is `usual`.
#' @noRd
sql_census <- function(db, needed, columns, also, hopeful = FALSE) {
  probes <- lapply(
    rlang::set_names(c(needed, columns$counts)),
    new_probe,
    columns,
    db
  )
  checked <- setdiff(
    c(names(probes), also),
    c(columns$cluster, names(db$computed))
  )
  stray <- function(names) stray_text_sql(intersect(checked, names), db)
  census <- function(from) {
    census_groups(probes, stray(checked), from, columns$counts, db)
  }
  first <- census(paste(sql_filter(db, NULL)$from, "LIMIT 1000"))
  unusual <- c(
    unlist(Map(unusual_sql, probes, census_values(first, probes), list(db))),
    paste(stray(also), "IS NOT NULL")
  )
  unusual <- fill("(?)", paste(unusual, collapse = " OR "))
  hopeful <- hopeful && shows_all(first, probes)
  rest <- if (hopeful) {
    lapply(first, vctrs::vec_slice, 0L)
  } else {
    census(sql_filter(db, unusual)$from)
  }
  # An incomplete row is never usual, so the second query has counted them all.
  real <- !has_state(rest, columns$counts, "zero")
  gaps <- lapply(rlang::set_names(needed), function(name) {
    has_state(rest, name, "missing") & real
  })
  rows_with <- function(gap) sum(rest$n[gap])
  dropped <- dropped_rows(
    rows_with(Reduce(`|`, gaps, FALSE)),
    vapply(gaps, rows_with, 0)
  )
  specimens <- Map(c, census_values(first, probes), census_values(rest, probes))
  list(
    specimens = vctrs::new_data_frame(Map(
      restore_specimens,
      specimens,
      probes,
      max(0, lengths(specimens))
    )),
    counts = unlist(lapply(
      c(first$least[columns$counts], rest$least[columns$counts]),
      as.double
    )),
    usual = if (hopeful) paste("NOT", unusual),
    dropped = dropped,
    conditions = c(
      sprintf(
        "NOT (%s)",
        vapply(probes[names(dropped$by)], `[[`, "", "missing")
      ),
      if (!all(real)) paste(probes[[columns$counts]]$sql, "> 0")
    )
  )
}

#' @param groups A list from [census_groups()], of the first rows.
#' @return A flag: are they complete, with two labels or probabilities in each
#'   column but ids? A later row then seldom holds anything new.
#' @noRd
shows_all <- function(groups, probes) {
  settled <- function(values, probe) {
    if (probe$ids || !probe$listed) {
      return(probe$ids && !is.null(values))
    }
    if (is.numeric(values) && has_fractions(values)) {
      are_probabilities(values)
    } else {
      length(values) == 2
    }
  }
  !any(has_state(groups, names(probes), "missing")) &&
    all(mapply(settled, census_values(groups, probes), probes))
}

#' Fold a database's checks into the queries that count
#'
#' The first try counts only the rows that are like the first thousand. Each
#' count is checked against the table's size, so any other row makes it fail.
#' The work is then done again after a full census, which names what is wrong.
#' @param work A function of the holdout.
#' @noRd
hoping_for_plain_rows <- function(holdout, na_rm, work) {
  if (
    is.null(holdout$db) || !isFALSE(na_rm) || !is.null(holdout$sampling$kind)
  ) {
    return(work(holdout))
  }
  warnings <- list()
  found <- tryCatch(
    withCallingHandlers(
      work(c(holdout, hopeful = TRUE)),
      warning = function(w) {
        warnings <<- c(warnings, list(w))
        invokeRestart("muffleWarning")
      }
    ),
    vouch_error = function(cause) NULL
  )
  if (is.null(found)) {
    return(work(holdout))
  }
  lapply(warnings, warning)
  found
}

#' How a census looks at one column
#'
#' @return A list: its `name`, `type` and `sql`; the conditions that it is
#'   `blank` and `missing`; and flags that say whether it is `numeric`, holds
#'   `ids`, holds `counts`, and has its values `listed`.
#' @noRd
new_probe <- function(name, columns, db) {
  type <- get_column(db$frame, name)
  plays <- function(...) name %in% unlist(columns[c(...)])
  labels <- plays("truth", "estimate", "baseline", "models", "proxy")
  ids <- !labels && plays("cluster", "time")
  sql <- if (ids) sql_id(name, db) else sql_column(name, db)
  blank <- if (type_of(type) == "text") {
    paste(sql_without_space(sql, db), "= ''")
  } else if (ids && db$dialect$loose) {
    # Only text sorts after the empty string.
    sprintf("(%s >= '' AND %s = '')", sql, sql_without_space(sql, db))
  }
  list(
    name = name,
    type = type,
    sql = sql,
    blank = blank,
    missing = paste(c(paste(sql, "IS NULL"), blank), collapse = " OR "),
    numeric = is.numeric(type),
    ids = ids,
    counts = plays("counts"),
    listed = labels || !(is.numeric(type) || ids)
  )
}

#' Group some rows by the state of each value, and by each label
#'
#' @param stray SQL from [stray_text_sql()].
#' @return A list: the groups' sizes `n`; and data frames of each column's
#'   `state`, and its `least` and `most` value.
#' @noRd
census_groups <- function(probes, stray, from, counts, db) {
  values <- numbered(vapply(probes, `[[`, "", "sql"), "v")
  states <- numbered(vapply(probes, state_sql, ""), "s")
  flag <- function(name) vapply(probes, `[[`, NA, name)
  v <- names(values)
  labels <- ifelse(
    flag("numeric"),
    fill("CASE WHEN ? = ROUND(?) THEN ? END", v),
    v
  )
  end <- function(which) {
    ends <- sql_double(sprintf("%s(%s)", which, v), db)
    numbered(
      ifelse(flag("numeric"), ends, ifelse(flag("listed"), v, "0")),
      tolower(which)
    )
  }
  found <- sql_fetch_groups(
    sql_group(
      c(
        sql_keep(c(names(states), "stray")),
        end("MIN"),
        end("MAX"),
        n = sql_double("SUM(w)", db)
      ),
      sql_select(
        c(values, states, stray = stray, w = sql_size(counts, db)),
        from
      ),
      c(names(states), "stray", labels[flag("listed")])
    ),
    db
  )
  if (!all(is.na(found$stray))) {
    refuse_stray_text(stats::na.omit(found$stray)[[1]])
  }
  part <- function(names) rlang::set_names(found[names], names(probes))
  list(
    n = as.double(found$n),
    state = part(names(states)),
    least = part(names(end("MIN"))),
    most = part(names(end("MAX")))
  )
}

state_sql <- function(probe) {
  tests <- c(
    missing = probe$missing,
    fraction = if (probe$numeric && !probe$ids) {
      fill("? <> ROUND(?)", probe$sql)
    },
    zero = if (probe$counts) paste(probe$sql, "= 0")
  )
  sql_case(tests, value_states[names(tests)], value_states[["plain"]])
}

#' @param groups A list from [census_groups()].
#' @param names A character vector of columns.
#' @return For each group, a flag: is one of those columns in that state?
#' @noRd
has_state <- function(groups, names, state) {
  Reduce(
    `|`,
    lapply(groups$state[names], `==`, value_states[[state]]),
    logical(length(groups$n))
  )
}

#' @return A list with the specimens of each column, from the complete rows.
#' @noRd
census_values <- function(groups, probes) {
  all <- names(probes)
  complete <- !has_state(groups, all, "missing") &
    !has_state(groups, all, "zero")
  Map(
    function(least, most, name) {
      if (any(complete)) {
        as_plain(unique(c(least[complete], most[complete])), name)
      }
    },
    groups$least,
    groups$most,
    all
  )
}

#' @return SQL conditions, one of which holds if a value is missing or tells
#'   something that these specimens do not.
#' @noRd
unusual_sql <- function(probe, specimens, db) {
  fractions <- is.numeric(specimens) && has_fractions(specimens)
  if (is.null(specimens) || (probe$listed && !fractions)) {
    return(c(probe$missing, unlisted_sql(probe, specimens, db)))
  }
  if (!probe$numeric || (probe$ids && is.integer(probe$type))) {
    return(probe$missing)
  }
  unusual_number_sql(probe, specimens, db)
}

unlisted_sql <- function(probe, specimens, db) {
  # An engine may answer a range from what it keeps of a column.
  run <- is.integer(probe$type) &&
    !db$dialect$loose &&
    length(specimens) > 0 &&
    diff(range(as.double(specimens))) < length(specimens)
  if (run) {
    paste(probe$sql, c("<", ">"), sql_values(range(specimens), db))
  } else {
    paste("NOT", sql_is_in(probe$sql, specimens, db))
  }
}

unusual_number_sql <- function(probe, specimens, db) {
  ends <- range(
    specimens,
    if (probe$ids) c(-1, 1) * (2^53 - 1),
    if (probe$listed && are_probabilities(specimens)) c(0, 1)
  )
  # NaN is above any finite end. An engine may answer these from what it keeps
  # of a column's range, if the column is named plainly.
  x <- if (all(is.finite(ends))) {
    sql_column(probe$name, sql_filter(db, NULL, probe$name))
  } else {
    probe$sql
  }
  c(
    paste(x, "IS NULL"),
    probe$blank,
    paste(x, c("<", ">"), sql_values(ends, db)),
    if (probe$counts) fill("? <> ROUND(?)", x)
  )
}

#' @return `size` specimens, in the type that R would have given the column.
#' @noRd
restore_specimens <- function(x, probe, size) {
  type <- probe$type
  x <- conform_logical(x %||% type, type)
  # SQLite types each value apart, so a column of integers may hold fractions.
  if (is.integer(type) && all(x == floor(x) & abs(x) < 2^31)) {
    x <- as.integer(x)
  }
  x[rep_len(seq_along(x), size)]
}

refuse_stray_text <- function(column) {
  refuse(
    "scores",
    c(
      "{.field {column}} is a column of numbers that also holds text.",
      i = "Store a missing value as NULL, not as empty text, and use decimal
           points."
    ),
    column = column
  )
}
