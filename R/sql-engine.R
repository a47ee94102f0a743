#' What a query needs to know of a database table
#'
#' @param data A lazy table.
#' @param frame Its columns without rows, from [check_data()].
#' @return A list: `con`, `frame`, the `engine`'s name, its type for `double`,
#'   and the query that the table comes `from`, and whether it may be
#'   `collated`.
#' @noRd
sql_source <- function(data, frame) {
  con <- dbplyr::remote_con(data)
  engine <- sql_engine(con)
  from <- as.character(dbplyr::sql_render(dplyr::arrange(dplyr::ungroup(data))))
  list(
    con = con,
    frame = frame,
    engine = engine,
    from = from,
    double = switch(
      engine,
      sqlite = "REAL",
      spark = "DOUBLE",
      "DOUBLE PRECISION"
    ),
    collated = engine == "sqlite" && mentions_collation(con, from)
  )
}

# Naming a collation slows SQLite's sort by a fifth, so it is named only where
# another may be in force.
mentions_collation <- function(con, query) {
  schemas <- DBI::dbGetQuery(con, "PRAGMA database_list")$name
  definitions <- lapply(DBI::dbQuoteIdentifier(con, schemas), function(schema) {
    DBI::dbGetQuery(
      con,
      paste0("SELECT sql FROM ", schema, ".sqlite_master")
    )$sql
  })
  any(grepl(
    "collate",
    c(query, unlist(definitions)),
    ignore.case = TRUE,
    useBytes = TRUE
  ))
}

sql_engine <- function(con) {
  if (inherits(con, "SQLiteConnection")) {
    "sqlite"
  } else if (inherits(con, c("PqConnection", "PostgreSQLConnection"))) {
    "postgres"
  } else if (inherits(con, "spark_connection")) {
    "spark"
  } else {
    "other"
  }
}

#' @return The table's columns, without rows.
#' @noRd
lazy_frame <- function(data) {
  data <- dplyr::ungroup(data)
  con <- dbplyr::remote_con(data)
  # RPostgreSQL tells a date from text only by a value.
  peek <- as.integer(inherits(con, "PostgreSQLConnection"))
  frame <- asking_database(dplyr::collect(utils::head(data, peek)))[0, ]
  if (sql_engine(con) != "sqlite") {
    return(frame)
  }
  # SQLite knows the type of a computed column only from a value.
  for (name in names(Filter(is.logical, frame))) {
    known <- dplyr::filter(
      dplyr::select(data, dplyr::all_of(name)),
      !is.na(!!as.symbol(name))
    )
    frame[[name]] <- dplyr::collect(utils::head(known, 1))[[1]][0]
  }
  frame
}

asking_database <- function(code) {
  tryCatch(code, error = function(cause) {
    refuse("database", "The database could not run the query.", .parent = cause)
  })
}

sql_name <- function(name, db) {
  as.character(dbplyr::escape(
    dbplyr::ident(name),
    con = db$con,
    parens = FALSE
  ))
}

#' @param x An atomic vector.
#' @return A character vector of SQL, one for each value.
#' @noRd
sql_values <- function(x, db) {
  if (is.factor(x)) {
    x <- as.character(x)
  }
  if (inherits(x, "Date") && db$engine == "sqlite") {
    x <- as.double(x)
  }
  # Spark reads a backslash as an escape, which dbplyr does not know.
  if (is.character(x) && db$engine == "spark") {
    return(spark_text(x, db))
  }
  vapply(
    seq_along(x),
    function(i) {
      if (is.na(x[[i]])) {
        return("NULL")
      }
      if (is.numeric(x)) sql_number(x[[i]], db) else sql_quote(x[i], db)
    },
    character(1)
  )
}

sql_quote <- function(value, db) {
  as.character(dbplyr::escape(unname(value), con = db$con, parens = FALSE))
}

spark_text <- function(x, db) {
  vapply(
    x,
    function(text) {
      if (is.na(text)) {
        return("NULL")
      }
      hex <- paste(charToRaw(enc2utf8(text)), collapse = "")
      paste0("CAST(UNHEX(", sql_quote(hex, db), ") AS STRING)")
    },
    character(1),
    USE.NAMES = FALSE
  )
}

# Decimal text loses a double's last bits, and a row on an edge would change
# sides. A whole number over a power of two is exact.
sql_number <- function(x, db) {
  if (is.infinite(x)) {
    return(sql_infinity(x, db))
  }
  if (x == floor(x) && abs(x) < 2^31) {
    return(paste0("(", sql_quote(as.integer(x), db), ")"))
  }
  steps <- ""
  while (x != floor(x) || abs(x) > 2^60) {
    large <- abs(x) > 2^60
    steps <- paste(steps, c("/ 256", "* 256")[[large + 1]])
    x <- x * c(256, 1 / 256)[[large + 1]]
  }
  high <- trunc(x / 2^30)
  paste0(
    "((",
    sql_double(sql_quote(high, db), db),
    " * 1073741824 + ",
    sql_number(x - high * 2^30, db),
    ")",
    steps,
    ")"
  )
}

sql_infinity <- function(x, db) {
  sign <- if (x < 0) "-" else ""
  if (db$engine == "sqlite") {
    return(paste0("(", sign, "9e999)"))
  }
  sql_double(sql_quote(paste0(sign, "Infinity"), db), db)
}

# These engines hold NaN to be above every number; in R it is missing.
sql_without_nan <- function(sql, db) {
  if (!db$engine %in% c("postgres", "spark")) {
    return(sql)
  }
  paste0(
    "NULLIF(",
    sql_double(sql, db),
    ", ",
    sql_double(sql_quote("NaN", db), db),
    ")"
  )
}

sql_double <- function(sql, db) {
  paste0("CAST(", sql, " AS ", db$double, ")")
}

#' A column as R would see it: NaN is missing, and text is compared byte by byte
#' @noRd
sql_column <- function(name, db) {
  type <- get_column(db$frame, name)
  sql <- sql_name(name, db)
  if (is.character(type) || is.factor(type)) {
    return(sql_bytewise(sql, db))
  }
  if (inherits(type, "Date") && db$engine == "sqlite") {
    # It may hold days or text.
    return(sql_case(
      paste0("TYPEOF(", sql, ") = 'text'"),
      paste0("JULIANDAY(", sql, ") - 2440587.5"),
      sql
    ))
  }
  if (rlang::is_bare_double(db$frame[[name]])) sql_without_nan(sql, db) else sql
}

sql_bytewise <- function(sql, db) {
  if (db$engine == "postgres") {
    return(paste0("(", sql_text(sql, db), " COLLATE \"C\")"))
  }
  if (db$collated) paste0("(", sql, " COLLATE BINARY)") else sql
}

sql_case <- function(when, then, otherwise = "NULL") {
  if (length(when) == 0) {
    return(otherwise)
  }
  paste(
    "CASE",
    paste("WHEN", when, "THEN", then, collapse = " "),
    "ELSE",
    otherwise,
    "END"
  )
}

sql_flag <- function(condition) {
  sql_case(condition, 1, 0)
}

#' A binary search, so that a row meets few of the comparisons
#'
#' @param tests SQL conditions, each true for all the rows that the last is.
#' @param results One more than `tests`: the result for the first that is true.
#' @noRd
sql_search <- function(tests, results) {
  if (length(tests) == 0) {
    return(results)
  }
  half <- seq_len((length(tests) + 1) %/% 2)
  sql_case(
    tests[[length(half)]],
    sql_search(tests[half[-1] - 1], results[half]),
    sql_search(tests[-half], results[-half])
  )
}

#' @param columns A character vector of SQL, named by SQL identifiers.
#' @param from A query.
#' @noRd
sql_select <- function(columns, from) {
  paste0(
    "SELECT ",
    toString(paste(columns, "AS", names(columns))),
    " FROM (\n",
    from,
    "\n) AS q"
  )
}

sql_keep <- function(names) {
  rlang::set_names(names)
}

check_number_column <- function(column, db) {
  if (!is.numeric(get_column(db$frame, column))) {
    refuse(
      "scores",
      c(
        "{.field {column}} must be a column of numbers.",
        i = "Cast it with {.fn dplyr::mutate}."
      ),
      column = column
    )
  }
}

sql_text <- function(sql, db) {
  paste0(
    "CAST(",
    sql,
    " AS ",
    if (db$engine == "spark") "STRING" else "TEXT",
    ")"
  )
}
