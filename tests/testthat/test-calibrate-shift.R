test_that("the estimate is the weighted rate, tighter than Hoeffding's bound", {
  rows <- transform(slope_rows(3000, 2), w = 0.2 + 4.8 * b^4)
  fit <- calibrate_shift(
    rows,
    y,
    a,
    weights = w,
    max_weight = 5,
    breaks = c(0, 0.5, 1)
  )
  low <- subset(rows, a <= 0.5)
  table <- tidy(fit)[1, ]
  expect_equal(table$estimate, weighted.mean(low$y, low$w))
  expect_equal(table$n_effective, sum(low$w)^2 / sum(low$w^2))
  hoeffding <- 5 * sqrt(nrow(low) * log(4 / 0.05) / 2) / sum(low$w)
  expect_lt(table$upper - table$lower, hoeffding)
  expect_equal(table$guarantee, "finite-sample")
  by_code <- calibrate_shift(
    rows,
    y,
    a,
    weights = 0.2 + 4.8 * b^4,
    max_weight = 5,
    breaks = c(0, 0.5, 1)
  )
  expect_equal(tidy(by_code), tidy(fit))
  expect_draws(autoplot(fit))
})

test_that("the betting limit is just outside that of the exact product", {
  withr::local_seed(1)
  u <- runif(400)^2
  y <- runif(400) < 0.3
  wealth <- function(p) {
    stakes <- sqrt(-8 * log(0.01) / 400) * 2^(0:47 / 2)
    each <- sapply(stakes[stakes * p < 1], function(s) {
      prod(1 + s * u * (y - p))
    })
    sum(each * 2 / ((seq_along(each) + 1) * (seq_along(each) + 2)))
  }
  lower <- cpp_weighted_rates(rep(1L, 400), 1L, y, u, 1, 0.01)$limits$lower
  expect_gte(wealth(lower), 100)
  expect_lt(wealth(lower + 0.002), 100)
})

test_that("weights need a true bound", {
  rows <- transform(slope_rows(100), w = 2 * a)
  shift <- function(...) calibrate_shift(rows, y, a, ...)
  expect_refusal(shift(weights = w), "weights", "max_weight")
  expect_refusal(shift(weights = w, max_weight = 1), "weights", "above")
  expect_refusal(shift(weights = -w, max_weight = 2), "weights", "negative")
  expect_refusal(shift(weights = 1:3, max_weight = 3), "weights", "each row")
  expect_refusal(shift(), "argument", "either")
  expect_refusal(shift(unlabelled = rows), "argument", "either")
})

test_that("estimated weights recover a shift, and are marked approximate", {
  withr::local_seed(1)
  draw <- function(n, urban, mean) {
    rows <- data.frame(
      p = runif(n),
      place = ifelse(runif(n) < urban, "town", "farm"),
      z = rnorm(n, mean)
    )
    rows$y <- runif(n) < plogis(rows$z + 2 * (rows$place == "town") - 1)
    rows
  }
  source <- draw(2e4, 0.2, 0)
  target <- draw(2e4, 0.6, 0.5)
  shift <- function(target) {
    calibrate_shift(
      source,
      y,
      p,
      unlabelled = target,
      features = c(place, z),
      bins = 1
    )
  }
  fit <- shift(target[c("place", "z")])
  expect_equal(tidy(fit)$estimate, mean(target$y), tolerance = 0.03)
  expect_equal(tidy(fit)$guarantee, "approximate")
  expect_match(printed(fit), "No proved guarantee.*effective sample size")
  expect_warning(shift(draw(2000, 0.2, 4)), class = "vouch_warning_overlap")
  expect_warning(shift(transform(target, place = "sea")), "unlike")
})
