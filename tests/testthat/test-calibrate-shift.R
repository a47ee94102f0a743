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

test_that("weights that look at the other rows are not called known", {
  rows <- transform(slope_rows(200, 2), w = 1 + b)
  table <- c(2, 1)
  promised <- function(fit) tidy(fit)$guarantee[[1]]
  expect_equal(
    promised(calibrate_shift(
      rows,
      y,
      a,
      weights = w / mean(w),
      max_weight = 2
    )),
    "approximate"
  )
  expect_equal(
    promised(calibrate_shift(rows, y, a, weights = rank(b), max_weight = 200)),
    "approximate"
  )
  expect_equal(
    promised(calibrate_shift(
      rows,
      y,
      a,
      weights = table[1 + (b > 0.5)],
      max_weight = 2
    )),
    "finite-sample"
  )
})

test_that("each region has its own weighted bins", {
  rows <- transform(slope_rows(600, 2), w = 1 + b)
  fit <- calibrate_shift(
    rows,
    y,
    a,
    weights = w,
    max_weight = 2,
    bins = 1,
    regions = regions_by(b > 0.5)
  )
  expect_equal(
    tidy(fit)$estimate,
    as.vector(by(rows, rows$b > 0.5, with, weighted.mean(y, w)))
  )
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
  expect_match(printed(fit), "no proved guarantee.*effective sample size")
  expect_warning(shift(draw(2000, 0.2, 4)), class = "vouch_warning_overlap")
  expect_warning(shift(transform(target, place = "sea")), "unlike")
})
