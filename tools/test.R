# Runs the tests against the installed package, and ends with their count.
# Usage: Rscript tools/test.R [filter]

# Workers with a larger heap spend far less time collecting garbage.
Sys.setenv(NOT_CRAN = "true", R_NSIZE = "6M", R_VSIZE = "256M")
filter <- get0(
  "only",
  inherits = FALSE,
  ifnotfound = commandArgs(trailingOnly = TRUE)
)
results <- as.data.frame(testthat::test_dir(
  "tests/testthat",
  filter = if (length(filter) > 0) filter,
  package = "vouch",
  load_package = "installed",
  reporter = "summary",
  stop_on_failure = FALSE
))
failed <- results$failed > 0 | results$error | results$warning > 0
skipped <- results$skipped & !failed
cat(sprintf(
  "%d passed, %d failed%s\n",
  sum(!failed & !skipped),
  sum(failed),
  if (any(skipped)) sprintf(", %d skipped", sum(skipped)) else ""
))
quit(status = any(failed))
