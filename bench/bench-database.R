# Usage: Rscript bench/bench-database.R [duckdb]

source("bench/helpers.R")
set.seed(1)

file <- tempfile()
engine <- if (length(commandArgs(TRUE)) > 0) "DuckDB" else "SQLite"
con <- if (engine == "DuckDB") {
  DBI::dbConnect(duckdb::duckdb(file, config = list(threads = "2")))
} else {
  DBI::dbConnect(RSQLite::SQLite(), file)
}
for (part in 1:10) {
  rows <- scored_rows(1e6)
  DBI::dbWriteTable(con, "scored", rows, append = TRUE)
  rows$id <- sample.int(2e6, 1e6, replace = TRUE)
  rows$group <- rows$id %% 100L
  DBI::dbWriteTable(con, "visits", rows, append = TRUE)
}
wrong <- "CAST(CAST(p > 0.5 AS INTEGER) <> y AS INTEGER)"
ask <- function(query) DBI::dbGetQuery(con, sprintf(query, wrong))

table <- dplyr::tbl(con, "scored")
certify <- function(table) certify_regions(table, "y", "p", regions_by("group"))
by_hand <- function() {
  ask(
    'SELECT "group", COUNT(*) AS n, SUM(%s) AS k FROM scored
     GROUP BY 1 ORDER BY 1'
  )
}
stopifnot(tidy(certify(table))$errors == by_hand()$k)

visits <- dplyr::tbl(con, "visits")
by_cluster <- function(table) {
  certify_regions(table, "y", "p", regions_by("group"), cluster = "id")
}
race(
  paste(engine, "1e7 rows in 2e6 clusters"),
  function() by_cluster(visits),
  function() {
    ask(
      'SELECT "group", COUNT(*), AVG(rate), AVG(rate * rate)
       FROM (SELECT "group", AVG(%s) AS rate FROM visits GROUP BY "group", id) q
       GROUP BY "group"'
    )
  },
  if (engine == "DuckDB") 7 else 3
)

extra_memory <- function(code) {
  before <- sum(gc(reset = TRUE)[, 2])
  force(code)
  sum(gc()[, 6]) - before
}
for (n in c(1e6, 1e7)) {
  report(
    paste("R's extra memory in MB at", n, "rows"),
    extra_memory(certify(utils::head(table, n)))
  )
  report("  with clusters", extra_memory(by_cluster(utils::head(visits, n))))
}
DBI::dbDisconnect(con)
unlink(file)
