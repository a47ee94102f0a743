# Many sites: the width of approximate limits, and what pooling promises.

source("bench/helpers.R")
source("tests/testthat/helper-approximate.R")
set.seed(1)

widths <- replicate(200, {
  rows <- site_rows(rep(500, 20))
  width <- function(...) {
    table <- tidy(certify_metrics(
      rows,
      "y",
      "risk",
      require = requirements("oe"),
      cluster = "site",
      ...
    ))
    table$upper - table$lower
  }
  ratio <- sum(rows$y) / sum(rows$risk)
  excess <- rowsum(rows$y - ratio * rows$risk, rows$site) /
    (sum(rows$risk) / 20)
  c(
    approximate = width(method = "approximate", cluster_cap = Inf),
    exact = width(cluster_cap = 500)
  ) /
    diff(stats::t.test(excess, conf.level = 0.9)$conf.int)
})
cat("Observed over expected at 20 like sites: width over Student's\n")
print(rowMeans(widths))

missed <- replicate(1000, {
  found <- tidy(
    certify_metrics(
      site_rows(c(2000, rep(30, 19)), stats::rnorm(20, -0.08, 0.4)),
      "y",
      "risk",
      require = requirements("oe"),
      cluster = "site",
      cluster_cap = Inf,
      method = "approximate"
    ),
    conf.int = TRUE
  )
  with(found, c(lower > 1, upper < 1, conf.low > 1 | conf.high < 1))
})
cat("One site of 2,000 rows and 19 of 30: misses below, above, of conf.int\n")
print(rowMeans(missed))

studies <- list(
  "20 sites of 60 to 2,000, O/E, spread 0.2" = list(20, c(60, 2000), 0.2),
  "The same, spread 0.1" = list(20, c(60, 2000), 0.1),
  "5 sites of 60 to 2,000, O/E, spread 0.2" = list(5, c(60, 2000), 0.2),
  "20 sites of 30 to 200, O/E, spread 0.2" = list(20, c(30, 200), 0.2),
  "60 sites of 5 to 30 events, sensitivity, spread 0.3" = list(
    60,
    c(5, 30),
    0.3,
    "sensitivity",
    1.7,
    flagged_events
  ),
  "The same, spread 0.6" = list(
    60,
    c(5, 30),
    0.6,
    "sensitivity",
    1.7,
    flagged_events
  ),
  "30 sites of 50 events, sensitivity of 0.99, spread 1.2" = list(
    30,
    c(50, 50),
    1.2,
    "sensitivity",
    4.6,
    flagged_events
  )
)
for (name in names(studies)) {
  found <- do.call(pooled_misses, c(500, studies[[name]]))
  cat(sprintf(
    "%s: a new site %.3f below, %.3f above; a site %.3f; squared error %.2f\n",
    name,
    found[["below"]],
    found[["above"]],
    found[["site"]],
    found[["shrunken"]] / found[["plain"]]
  ))
}

rows <- site_rows(rep(500, 100))
fit <- function() {
  certify_metrics(
    rows,
    "y",
    "risk",
    regions_by("site"),
    require = requirements("oe", "auc")
  )
}
sites <- fit()
race(
  "Pooling 100 sites, against fitting them",
  function() pool_regions(sites),
  fit
)
