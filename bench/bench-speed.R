# Usage: Rscript bench/bench-speed.R [duckdb]
# The main workloads, for the last release and for the installed package.

source("bench/helpers.R")
arguments <- commandArgs(TRUE)
on_duckdb <- "duckdb" %in% arguments
if (!in_each_version("bench/bench-speed.R", tempfile())) {
  quit()
}

set.seed(1)
certify <- function(rows) {
  certify_regions(rows, "y", "p", regions_by("group"), alpha = 0.085)
}

con <- if (on_duckdb) {
  DBI::dbConnect(duckdb::duckdb(arguments[[1]], config = list(threads = "2")))
} else {
  DBI::dbConnect(RSQLite::SQLite(), arguments[[1]])
}
for (part in seq_len(10 * !DBI::dbExistsTable(con, "scored"))) {
  DBI::dbWriteTable(con, "scored", scored_rows(1e6), append = TRUE)
}
table <- dplyr::tbl(con, "scored")
race(
  paste("1e7 rows in", if (on_duckdb) "DuckDB" else "SQLite"),
  function() certify(table),
  function() {
    DBI::dbGetQuery(
      con,
      'SELECT "group", COUNT(*),
         SUM(CAST(CAST(p > 0.5 AS INTEGER) <> y AS INTEGER))
       FROM scored GROUP BY 1 ORDER BY 1'
    )
  },
  if (on_duckdb) 31 else 5
)
DBI::dbDisconnect(con)
if (on_duckdb) {
  quit()
}

set.seed(1)
library(data.table)
setDTthreads(1)
holdout <- as.data.table(scored_rows(1e6))
fresh <- as.data.table(scored_rows(1e6))
# nolint start: object_usage_linter. data.table looks names up in its columns.
certify_by_hand <- function() {
  table <- holdout[, list(n = .N, k = sum((p > 0.5) != y)), keyby = group]
  table[, upper := qbeta(1 - 0.05 / .N, k + 1, n - k)]
  table[, lower := qbeta(0.05 / .N, k, n - k + 1)]
  table[, trusted := upper <= 0.085]
}
# nolint end
stopifnot(all.equal(
  tidy(certify(holdout))$error_upper,
  certify_by_hand()$upper
))
race(
  "certify_regions(), groups as text",
  function() certify(holdout),
  certify_by_hand,
  21
)

wanted <- requirements("sensitivity", "specificity", "brier", "oe", "auc")
rows <- as.data.frame(holdout)
race(
  "certify_metrics(), five metrics",
  function() {
    certify_metrics(rows, "y", "p", regions_by("group"), require = wanted)
  },
  function() {
    by(rows, rows$group, function(x) pROC::ci.auc(x$y, x$p, quiet = TRUE))
  }
)

holdout$group <- match(holdout$group, sort(unique(holdout$group)))
fresh$group <- match(fresh$group, sort(unique(fresh$group)))
race(
  "certify_regions() and predict(), integer groups",
  function() predict(certify(holdout), fresh),
  function() {
    table <- certify_by_hand()
    trusted <- table$trusted[match(fresh$group, table$group)]
    data.table(class = fifelse(trusted, fresh$p > 0.5, NA), trusted)
  },
  21
)

few <- scored_rows(5000)
report(
  "certify_regions(), 5,000 rows: seconds",
  stats::median(replicate(
    15,
    seconds(function() replicate(20, certify(few)))
  )) /
    20
)

source("tests/testthat/helper-survival.R")
followed <- followed_rows(1e5)
followed$risk <- plogis(qlogis(followed$risk) + rnorm(1e5, 0, 0.1))
report(
  "A censored curve, 1e5 rows: seconds",
  seconds(function() {
    certify_curve(followed, event_by("time", "status", 1), "risk")
  })
)

rows$group <- seq_len(50000)
fit <- certify(rows)
race(
  "write_certificate(), 50,000 rows of limits",
  function() write_certificate(fit, tempfile()),
  function() jsonlite::toJSON(tidy(fit)),
  1
)

for (job in c("censored", "certify_threshold", "certify_curve")) {
  system2(file.path(R.home("bin"), "Rscript"), c("bench/bench-scaling.R", job))
}
