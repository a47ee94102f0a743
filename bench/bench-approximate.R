# How often approximate limits miss, at a nominal 5% a side, and how wide they
# are. The cases are those of the tests.

source("bench/helpers.R")
source("tests/testthat/helper-approximate.R")
source("tests/testthat/helper-survival.R")
set.seed(1)

for (name in names(approximate_cases)) {
  found <- approximate_misses(approximate_cases[[name]], runs = 2000)
  cat(sprintf(
    "%s: misses %.3f below and %.3f above; width over the exact %.2f\n",
    name,
    found[["below"]],
    found[["above"]],
    found[["width"]]
  ))
}

cat("On 200 rows, 40% censored; then with the censored rows dropped\n")
print(censored_misses(2000))
print(censored_misses(2000, drop = TRUE))

rows <- function(n = 5000) {
  p <- stats::rbeta(n, 1, 6)
  data.frame(p, y = stats::runif(n) < p)
}
values <- list(
  error = function(x) (x$p > 0.3) != x$y,
  brier = function(x) (x$y - x$p)^2,
  oe = function(x) (x$y - mean(x$y) / mean(x$p) * x$p) / mean(x$p),
  log_loss = function(x) -log(ifelse(x$y, x$p, 1 - x$p))
)
for (metric in c(names(values), "auc")) {
  ratios <- replicate(40, {
    x <- rows()
    table <- tidy(certify_metrics(
      x,
      "y",
      "p",
      require = requirements(!!metric),
      threshold = 0.3,
      method = "approximate"
    ))
    error <- if (metric == "auc") {
      sqrt(pROC::var(pROC::roc(x$y, x$p, quiet = TRUE)))
    } else {
      stats::sd(values[[metric]](x)) / sqrt(nrow(x))
    }
    max(table$upper - table$estimate, table$estimate - table$lower) /
      (stats::qnorm(0.95) * error)
  })
  report(
    paste(metric, "on 5,000 rows, wider margin over the normal"),
    mean(ratios)
  )
}
