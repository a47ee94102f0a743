source("bench/helpers.R")
set.seed(1)

rows <- scored_rows(1e6)
rows$old <- stats::plogis(stats::qlogis(rows$p) + stats::rnorm(1e6))
by_group <- regions_by("group")
metrics <- function(...) {
  certify_metrics(rows, "y", "p", by_group, require = requirements(...))
}

for (metric in c("error", "brier")) {
  race(
    paste("compare_models(),", metric),
    function() compare_models(rows, "y", "p", "old", by_group, metric = metric),
    function() metrics(!!metric),
    7
  )
  race(
    paste("compare_groups(),", metric),
    function() {
      compare_groups(rows, "y", "p", by_group, metric = metric, ratio = 0.8)
    },
    function() metrics(!!metric),
    7
  )
}

race(
  "calibrate_venn() and predict()",
  function() predict(calibrate_venn(rows, "y", "p"), rows),
  function() order(rows$p)
)

wide <- many_labels(1e5, 100)
race(
  "certify_sets() and predict(), 100 labels",
  function() predict(certify_sets(wide, "y", 1:100), wide),
  function() apply(as.matrix(wide[1:100]), 1, sort),
  3
)

wide <- cbind(many_labels(2e4, 1000), g = 1:50)
report(
  "certify_sets(), 2e4 rows, 1,000 labels, 50 regions: seconds",
  seconds(function() {
    certify_sets(wide, "y", 1:1000, regions_by("g"))
  })
)

rows <- data.frame(
  g = 1:1000,
  y = TRUE,
  guess = stats::runif(1.2e6) > 0.02,
  t = rep(1:60, each = 2e4)
)
fit <- certify_regions(rows, "y", "guess", regions_by("g"))
report(
  "monitor_regions(), 1,000 regions, 60 periods: seconds",
  seconds(function() monitor_regions(fit, rows, "t"))
)
