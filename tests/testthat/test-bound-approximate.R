test_that("approximate limits miss little more often than they aim to", {
  skip_if_quick()
  skip_if_not_installed("survey")
  withr::local_seed(1)
  for (name in names(approximate_cases)) {
    case <- approximate_cases[[name]]
    found <- approximate_misses(case, runs = 150)
    expect_lte(150 * max(found[1:2]), qbinom(0.9, 150, case$most), label = name)
    if (!is.null(case$exact) && case$metric != "auc") {
      expect_lte(found[["width"]], 1, label = name)
    }
  }
})

test_that("a rate's approximate limits miss at most 8%, by enumeration", {
  for (n in c(20, 100, 400)) {
    tally <- new_tally(rep(n, n + 1), 0:n + 0, metric_named("error"))
    upper <- limits_of(tally, 0.05, "approximate")$upper
    # The chance of a miss is highest just above each limit.
    expect_lte(max(pbinom(0:n, n, upper)[-(n + 1)]), 0.08)
    expect_true(all(upper <= limits_of(tally)$upper + 1e-8))
  }
})

test_that("on many plain rows they are near the normal limits", {
  withr::local_seed(1)
  x <- rbeta(5000, 1, 6)
  margin <- limits_of(tally_of(x), 0.05, "approximate")$upper - mean(x)
  expect_equal(
    margin / (qnorm(0.95) * sd(x) / sqrt(5000)),
    1.05,
    tolerance = 0.05
  )
})

test_that("clusters get the limits that a design of those clusters gets", {
  skip_if_not_installed("survey")
  withr::local_seed(1)
  rows <- site_rows(round(rlnorm(12, 5)) + 60, rnorm(12, 0, 0.3))
  rows$w <- runif(nrow(rows), 1, 3)
  wanted <- requirements(
    error,
    sensitivity,
    f1,
    brier,
    oe,
    auc,
    slope,
    log_loss
  )
  limits <- function(data, ...) {
    fit <- certify_metrics(
      data,
      y,
      risk,
      require = wanted,
      threshold = 0.2,
      ...
    )
    tidy(fit)[c("estimate", "lower", "upper")]
  }
  expect_equal(
    limits(
      rows,
      cluster = site,
      cluster_cap = Inf,
      weights = w,
      method = "approximate"
    ),
    limits(survey::svydesign(~site, weights = ~w, data = rows))
  )
})

test_that("with 20 like sites the limits are about as wide as Student's", {
  withr::local_seed(1)
  rows <- site_rows(rep(500, 20))
  rows$wrong <- (rows$risk > 0.2) != rows$y
  table <- tidy(certify_metrics(
    rows,
    y,
    risk,
    require = requirements(oe, error, brier),
    threshold = 0.2,
    cluster = site,
    cluster_cap = Inf,
    method = "approximate",
    adjust = "none"
  ))
  values <- with(
    rows,
    cbind(
      (y - table$estimate[[1]] * risk) / mean(risk),
      wrong,
      (y - risk)^2
    )
  )
  usual <- apply(rowsum(values, rows$site) / 500, 2, function(x) {
    diff(t.test(x, conf.level = 0.9)$conf.int)
  })
  expect_true(all(abs((table$upper - table$lower) / usual - 1.05) < 0.07))
})

test_that("a few clusters are never surer than Student's t allows", {
  withr::local_seed(1)
  for (clusters in 2:6) {
    rows <- data.frame(id = seq_len(clusters), p = 0, y = rnorm(50 * clusters))
    table <- tidy(certify_metrics(
      rows,
      amount(y),
      p,
      require = requirements(bias),
      cluster = id,
      delta = 0.01
    ))
    usual <- t.test(tapply(rows$y, rows$id, mean), conf.level = 0.98)$conf.int
    expect_gt((table$upper - table$lower) / diff(usual), 0.95)
  }
})

test_that("where few clusters show a difference, a whole one is allowed for", {
  rows <- data.frame(id = rep(1:20, each = 100), y = TRUE, old = TRUE)
  rows$new <- seq_len(2000) > 1
  table <- tidy(compare_models(
    rows,
    y,
    new,
    old,
    cluster = id,
    method = "approximate"
  ))
  expect_equal(table$upper, 5e-4 + (1 - 5e-4) * (1 - 0.05^(1 / 20)) / 2)
})

test_that("a slope's limits are near the likelihood's own", {
  withr::local_seed(1)
  rows <- site_rows(300)
  table <- tidy(certify_metrics(rows, y, risk, require = requirements(slope)))
  model <- glm(y ~ qlogis(risk), binomial, rows)
  expect_equal(
    c(table$lower, table$upper),
    unname(confint.default(model, level = 0.9)[2, ]),
    tolerance = 0.05
  )
})

test_that("one cluster that holds most rows does not pass for the average", {
  withr::local_seed(1)
  id <- rep(1:20, c(2000, rep(30, 19)))
  certify <- function(rows, metric) {
    fit <- certify_metrics(
      rows,
      "y",
      "risk",
      cluster = "site",
      cluster_cap = Inf,
      method = "approximate",
      require = requirements(!!metric)
    )
    tidy(fit, conf.int = TRUE)
  }
  # Student's limits on 19 degrees of freedom miss over half the time.
  missed <- replicate(40, {
    found <- certify(site_rows(tabulate(id), rnorm(20, -0.08, 0.4)), "oe")
    with(found, c(lower > 1 | upper < 1, conf.low > 1 | conf.high < 1))
  })
  expect_lte(max(rowSums(missed)), 6)

  # An AUC rests as much on a cluster that holds most of the events.
  rows <- site_rows(rep(100, 20))
  rows$y <- rows$y & rows$site <= 3 | (rows$site == 1 & rows$risk > 0.1)
  found <- certify(rows, "auc")
  expect_gt((found$estimate - found$conf.low) / found$std.error, qt(0.975, 3))
})

test_that("a cluster's share beyond a third widens the standard error", {
  rows <- data.frame(id = rep(1:5, c(60, 10, 10, 10, 10)), y = TRUE)
  rows$guess <- 1:100 %% 7 > 0
  fit <- suppressWarnings(certify_regions(
    rows,
    y,
    guess,
    cluster = id,
    cluster_cap = Inf,
    method = "approximate"
  ))
  wrong <- !rows$guess
  gaps <- tapply(wrong - mean(wrong), rows$id, sum)
  expect_equal(
    tidy(fit, conf.int = TRUE)$std.error,
    sqrt(sum(gaps^2) * 5 / 4) / 100 * (1 - 1 / 3) / (1 - 0.6)
  )
})
