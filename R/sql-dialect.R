#' What one SQL engine spells its own way
#'
#' The defaults are standard SQL. In a template, `?` stands for the value.
#' @param classes A character vector: the classes of the engine's connections.
#' @param double,text Strings: the names of two types.
#' @param real A template: a column of real numbers as R would read it.
#' @param as_read A function of the connection, a query and the names of its
#'   columns. It gives a query whose values are those that the driver would.
#' @param not_nan A template: a double, with NaN missing.
#' @param bytewise A function of the connection and the query, which gives the
#'   template of a column of text that is compared byte by byte.
#' @param number A template: a logical value as 0 or 1.
#' @param floor A template: a number of at least 0, rounded down.
#' @param log A template: the natural logarithm.
#' @param infinity A string: positive infinity.
#' @param fence A string that ends a subquery and keeps the engine from writing
#'   it out again in every use, or `NULL`.
#' @param fraction A function of a finite double and the name of its type, which
#'   gives SQL for just that number.
#' @param quote_name A function of a string and the connection, which gives an
#'   identifier.
#' @param quote_text A function of a character vector and the connection, which
#'   gives SQL literals.
#' @param without A function of a query and some quoted names, which gives a
#'   query of all its columns, of which none has one of those names.
#' @param pitfall A string to add where a query fails, or `NULL`.
#' @param loose A flag: may a column hold values of any type, with dates as
#'   numbers?
#' @param peek A function of the connection: the rows that its driver must see
#'   to know the types of the columns.
#' @noRd
new_dialect <- function(
  classes,
  double = "DOUBLE PRECISION",
  text = "TEXT",
  real = sprintf("CAST(? AS %s)", double),
  as_read = function(con, query, names) query,
  not_nan = sprintf("NULLIF(?, CAST('NaN' AS %s))", double),
  bytewise = function(con, query) "?",
  number = "CAST(? AS INTEGER)",
  floor = "FLOOR(?)",
  log = "LN(?)",
  infinity = sprintf("CAST('Infinity' AS %s)", double),
  fence = NULL,
  fraction = fraction_as_text,
  quote_name = function(name, con) sql_quote(dbplyr::ident(name), con),
  quote_text = sql_quote,
  without = refusing_names,
  pitfall = NULL,
  loose = FALSE,
  peek = function(con) 0
) {
  mget(names(formals()))
}

#' @param template A string.
#' @param sql A character vector, each to be put in place of every `?`.
#' @noRd
fill <- function(template, sql) {
  sprintf(gsub("?", "%1$s", template, fixed = TRUE), sql)
}

dialects <- function() {
  list(
    sqlite = new_dialect(
      "SQLiteConnection",
      double = "REAL",
      real = "?",
      not_nan = "?",
      bytewise = sqlite_bytewise,
      number = "?",
      floor = "CAST(? AS INTEGER)",
      # RSQLite brings its own, whose name SQLite's later one shares.
      log = "(LOG(?) / LOG(2.718281828459045))",
      infinity = "9e999",
      fraction = fraction_by_division,
      quote_name = backticked,
      without = sqlite_without,
      fence = "LIMIT -1 OFFSET 0",
      loose = TRUE
    ),
    postgres = new_dialect(
      c("PqConnection", "PostgreSQLConnection"),
      as_read = postgres_as_read,
      bytewise = function(con, query) "(CAST(? AS TEXT) COLLATE \"C\")",
      fence = "OFFSET 0",
      pitfall = "If it reports an underflow, the square of a DOUBLE PRECISION
        below 1e-160 is too small for it: set such scores to 0.",
      # RPostgreSQL tells a date from text only by a value.
      peek = function(con) as.integer(inherits(con, "PostgreSQLConnection"))
    ),
    duckdb = new_dialect(
      "duckdb_connection",
      double = "DOUBLE",
      bytewise = function(con, query) "(CAST(? AS TEXT) COLLATE \"C\")",
      without = duckdb_without,
      # It would sum integers in 128 bits, which is slow.
      number = "CAST(? AS DOUBLE)"
    ),
    spark = new_dialect(
      "spark_connection",
      double = "DOUBLE",
      text = "STRING",
      quote_name = backticked,
      quote_text = spark_text,
      pitfall = "sparklyr misreads a quotation mark or a question mark in the
        name of a column, or of a label that has a column of probabilities. If
        there is one, rename it."
    )
  )
}

#' @param con A connection.
#' @return Its engine's dialect, or else standard SQL.
#' @noRd
dialect_of <- function(con) {
  Find(function(dialect) inherits(con, dialect$classes), dialects()) %||%
    new_dialect(NULL, real = "?", not_nan = "?")
}

sql_quote <- function(value, con) {
  as.character(
    dbplyr::escape(unname(value), parens = FALSE, collapse = NULL, con = con)
  )
}

backticked <- function(name, con) {
  sprintf("`%s`", gsub("`", "``", name, fixed = TRUE))
}

placeholders <- function(names) {
  toString(fill("1 AS ?", names))
}

# SQLite renames the later of two like columns in a nested join, as `.status:1`.
sqlite_without <- function(query, names) {
  sprintf(
    "SELECT t.* FROM (SELECT 1), ((SELECT %s),\n(%s) AS t)",
    placeholders(names),
    query
  )
}

# DuckDB does so in a subquery, as `.status_1`.
duckdb_without <- function(query, names) {
  sprintf(
    "SELECT * EXCLUDE (%s)\nFROM (SELECT %s, * FROM (%s))",
    toString(names),
    placeholders(names),
    query
  )
}

# Standard SQL cannot leave a column out of `*`. Here a name that the table has
# too is ambiguous, so the engine stops.
refusing_names <- function(query, names) {
  sprintf(
    "/* If this is ambiguous, give `keep`. */
SELECT t.* FROM (%s) AS t\nCROSS JOIN (SELECT %s) AS a\nWHERE %s > 0",
    query,
    placeholders(names),
    paste(names, collapse = " + ")
  )
}

#' @return The least power of ten over which a whole number is just `x`, or
#'   `NA`.
#' @noRd
decimal_power <- function(x) {
  powers <- 10^(1:9)
  powers[match(TRUE, round(x * powers) / powers == x & abs(x) * powers < 2^31)]
}

# Seventeen digits always name one double.
fraction_as_text <- function(x, type) {
  digits <- if (is.na(decimal_power(x))) 17 else 15
  sprintf("CAST('%.*g' AS %s)", digits, x, type)
}

# SQLite's reading of decimal text can lose a double's last bit, and a row on an
# edge would change sides. A division is rounded as R's is, and one by a power
# of two is exact.
fraction_by_division <- function(x, type) {
  power <- decimal_power(x)
  if (!is.na(power)) {
    return(sprintf("(%.0f / %.1f)", round(x * power), power))
  }
  whole <- x
  steps <- ""
  while (whole != floor(whole) || abs(whole) > 2^62) {
    large <- abs(whole) > 2^62
    step <- if (large || abs(whole) > 2^32) 2^8 else 2^30
    steps <- sprintf("%s %s %.0f", steps, if (large) "*" else "/", step)
    whole <- if (large) whole / step else whole * step
  }
  sprintf("(CAST(%.0f AS %s)%s /* %.7g */)", whole, type, steps, x)
}

# Spark reads a backslash as an escape, which dbplyr does not know.
spark_text <- function(text, con) {
  bytes <- lapply(enc2utf8(text), charToRaw)
  hex <- vapply(bytes, paste, "", collapse = "", USE.NAMES = FALSE)
  plain <- !grepl("[^ -~]|['\\\\$]", text, useBytes = TRUE)
  ifelse(plain, fill("'?'", text), fill("CAST(UNHEX('?') AS STRING)", hex))
}

# Naming a collation slows SQLite's sort by a fifth, so it is named only where
# another may be in force.
sqlite_bytewise <- function(con, query) {
  schemas <- DBI::dbGetQuery(con, "PRAGMA database_list")$name
  definitions <- lapply(DBI::dbQuoteIdentifier(con, schemas), function(schema) {
    DBI::dbGetQuery(con, fill("SELECT sql FROM ?.sqlite_master", schema))$sql
  })
  text <- c(query, unlist(definitions))
  collated <- grepl("collate", text, ignore.case = TRUE, useBytes = TRUE)
  if (any(collated)) "(? COLLATE BINARY)" else "?"
}

# PostgreSQL sends its values as text. So a REAL arrives as its shortest decimal
# and a CHAR(n) with its padding, while a cast would give neither.
postgres_as_read <- function(con, query, names) {
  columns <- as.character(DBI::dbQuoteIdentifier(con, names))
  types <- DBI::dbGetQuery(
    con,
    sprintf(
      "SELECT UNNEST(ARRAY[%s]) AS type FROM (SELECT 1) AS one
       LEFT JOIN (SELECT * FROM (\n%s\n) AS q LIMIT 0) AS q ON TRUE",
      toString(fill("CAST(PG_TYPEOF(q.?) AS TEXT)", columns)),
      query
    )
  )$type
  casts <- c(
    real = "CAST(CAST(? AS TEXT) AS DOUBLE PRECISION) AS ?",
    character = "CASE WHEN ? IS NOT NULL THEN CONCAT(?) END AS ?"
  )[types]
  cast <- !is.na(casts)
  if (!any(cast)) {
    return(query)
  }
  columns[cast] <- fill(casts[cast], columns[cast])
  sprintf("SELECT %s FROM (\n%s\n) AS q", toString(columns), query)
}
