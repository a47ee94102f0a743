# Lints all the R code, and fails on any finding.

# The tests and the benchmarks call their helpers.
helpers <- attach(NULL, name = "helpers")
for (file in Sys.glob(c("tests/testthat/helper-*.R", "bench/helpers.R"))) {
  sys.source(file, helpers)
}

lints <- lintr::lint_dir(".", pattern = "[.](R|Rmd)$")
print(lints)
quit(status = length(lints) > 0)
