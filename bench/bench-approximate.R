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

ratios <- replicate(40, {
  x <- rows(300)
  table <- tidy(certify_metrics(x, "y", "p", require = requirements("slope")))
  slopes <- replicate(400, {
    again <- x[sample.int(300, replace = TRUE), ]
    stats::glm.fit(
      cbind(1, stats::qlogis(again$p)),
      again$y,
      family = stats::binomial()
    )$coefficients[[2]]
  })
  c(table$lower, table$upper, stats::quantile(slopes, c(0.05, 0.95)))
})
cat("The slope on 300 rows: mean limits, and then the bootstrap's\n")
print(unname(rowMeans(ratios)))

cat("95% intervals on gbsg: vouch's, and then riskRegression's\n")
german <- transform(survival::gbsg, risk = stats::plogis(log(nodes) / 2 - 0.5))
fit <- certify_metrics(
  german,
  event_by("rfstime", "status", 1800.5),
  "risk",
  require = requirements("auc", "brier")
)
print(as.data.frame(tidy(fit, conf.int = TRUE)[c("conf.low", "conf.high")]))
library(survival)
theirs <- riskRegression::Score(
  list(german$risk),
  Surv(rfstime, status) ~ 1,
  german,
  times = 1800.5,
  cens.model = "km",
  null.model = FALSE
)
for (part in theirs[c("AUC", "Brier")]) {
  print(c(part$score$lower, part$score$upper))
}
