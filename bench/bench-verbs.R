# The time of thresholds, curves, censored outcomes, intervals and scans.

source("bench/helpers.R")
source("tests/testthat/helper-survival.R")
library(data.table)
set.seed(1)

rows <- scored_rows(1e6)
roc <- function() pROC::roc(rows$y, rows$p, quiet = TRUE)
wanted <- requirements(sensitivity >= 0.9)
race(
  "certify_threshold()",
  function() certify_threshold(rows, "y", "p", require = wanted),
  roc
)
race("certify_curve()", function() certify_curve(rows, "y", "p"), roc)

followed <- followed_rows(1e6)
followed$risk <- plogis(qlogis(followed$risk) + rnorm(1e6, 0, 0.1))
race(
  "Censored O/E, Brier score and AUC",
  function() {
    certify_metrics(
      followed,
      event_by("time", "status", 1),
      "risk",
      require = requirements("oe", "brier", "auc")
    )
  },
  function() {
    survival::survfit(survival::Surv(time, status) ~ 1, followed)
    survival::concordance(survival::Surv(time, status) ~ risk, followed)
  },
  3
)

rows$guess <- rlnorm(1e6, 12, 0.4)
rows$price <- rows$guess * rlnorm(1e6, 0, 0.1)
sales <- as.data.table(rows)
race(
  "certify_intervals() and predict()",
  function() {
    fit <- certify_intervals(rows, "price", "guess", regions_by("group"))
    predict(fit, rows)
  },
  function() {
    # nolint start: object_usage_linter.
    cuts <- sales[, list(cut = quantile(abs(price - guess), 0.9)), by = group]
    cuts[sales, list(guess - cut, guess + cut), on = "group"]
    # nolint end
  }
)

rows <- wide_rows(1e6)
wide <- as.data.table(rows)
race(
  "scan_regions(), 20 features",
  function() scan_regions(rows, "y", "p", 1:20),
  function() {
    wrong <- (wide$p > 0.5) != wide$y
    lapply(wide[, 1:20], function(x) {
      slice <- cut(x, quantile(x, 0:5 / 5), include.lowest = TRUE)
      data.table(slice, wrong)[, mean(wrong), by = slice]
    })
  },
  3
)
