source("bench/helpers.R")
set.seed(1)

file <- tempfile(fileext = ".sqlite")
con <- DBI::dbConnect(RSQLite::SQLite(), file)
for (part in 1:10) {
  DBI::dbWriteTable(con, "scored", scored_rows(1e6), append = TRUE)
}
table <- dplyr::tbl(con, "scored")

certify <- function(table) certify_regions(table, "y", "p", regions_by("group"))
by_hand <- function() {
  DBI::dbGetQuery(
    con,
    "SELECT `group`, COUNT(*) AS n, SUM((p > 0.5) <> y) AS k
     FROM scored GROUP BY `group`"
  )
}
stopifnot(tidy(certify(table))$errors == by_hand()$k)
race(
  "certify_regions(), SQLite, 1e7 rows",
  function() certify(table),
  by_hand,
  1.2,
  11
)

for (n in c(1e6, 1e7)) {
  before <- sum(gc(reset = TRUE)[, 2])
  certify(utils::head(table, n))
  report(
    paste("R's extra memory in MB at", n, "rows"),
    sum(gc()[, 6]) - before,
    "flat"
  )
}
DBI::dbDisconnect(con)
unlink(file)
