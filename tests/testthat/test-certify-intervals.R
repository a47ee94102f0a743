noisy <- function(n) {
  rows <- data.frame(guess = runif(n, 1, 3), g = 1:2, id = seq_len(n))
  cbind(rows, y = rows$guess + rnorm(n, 0, 0.1 * rows$g * rows$guess))
}
rows <- withr::with_seed(1, noisy(1000))

test_that("at small n, the exact chance of poor coverage is under delta", {
  for (n in c(28, 29, 45, 46, 100)) {
    table <- tidy(certify_intervals(
      data.frame(y = 1:n + 0, guess = 0),
      y,
      guess
    ))
    # The coverage of the k-th smallest error is Beta(k, n + 1 - k).
    short <- function(k) if (k > n) 0 else pbeta(0.9, k, n + 1 - k)
    k <- min(table$cutoff, n + 1)
    expect_lte(short(k), 0.05)
    expect_gt(short(k - 1), 0.05)
    conformal <- certify_intervals(
      data.frame(y = 1:n + 0, guess = 0),
      y,
      guess,
      method = "conformal"
    )
    expect_equal(tidy(conformal)$cutoff, ceiling(0.9 * (n + 1)))
  }
  expect_gt(pbeta(0.9, 91, 10), 0.4)
})

test_that("each kind of interval misses the rows that its table says", {
  rows <- transform(rows, low = guess - 1, high = guess + 1, y = round(y, 1))
  by_g <- regions_by(g)
  fits <- list(
    certify_intervals(transform(rows, guess = round(guess, 1)), y, guess, by_g),
    certify_intervals(rows, y, guess, by_g, relative = TRUE),
    certify_intervals(rows, y, regions = by_g, lower = low, upper = high)
  )
  for (i in 1:3) {
    data <- transform(rows, guess = if (i == 1) round(guess, 1) else guess)
    found <- augment(fits[[i]], data)
    missed <- found$y < found$.pred_lower | found$y > found$.pred_upper
    table <- tidy(fits[[i]])
    expect_true(all(tapply(missed, found$g, mean) <= table$error + 1e-12))
    expect_true(all(table$error < 0.1))
    width <- as.vector(tapply(
      found$.pred_upper - found$.pred_lower,
      found$g,
      mean
    ))
    expect_equal(table$mean_width, width)
    assessed <- assess_coverage(found, y, by_g)
    expect_equal(
      assessed$validity[-1],
      1 - as.vector(tapply(missed, found$g, mean))
    )
    expect_equal(assessed$mean_width[-1], width)
    expect_draws(autoplot(fits[[i]]))
  }
  expect_true(all(table$cutoff < 0))
})

test_that("an interval is never reversed, and is infinite if unknown", {
  rows <- transform(rows, low = guess - 1, high = guess + 1)
  fit <- certify_intervals(
    rows,
    y,
    regions = regions_by(g),
    lower = low,
    upper = high
  )
  found <- predict(fit, data.frame(low = c(3, 1, NA), high = 2, g = c(1, 9, 1)))
  expect_equal(found$.pred_lower, c(2.5, -Inf, NA))
  expect_equal(found$.pred_upper, c(2.5, Inf, NA))
  expect_equal(as.character(found$.status), c("trusted", "outside", "missing"))
  few <- certify_intervals(rows[1:20, ], y, guess, relative = TRUE)
  expect_equal(predict(few, data.frame(guess = 0))$.pred_upper, Inf)
  expect_match(printed(few), "interval is infinite")
  expect_equal(glance(few)$status, "undecided")
  expect_draws(autoplot(few))
  expect_refusal(certify_intervals(rows, y, guess, lower = low), "argument")
})

test_that("under overlap the widest is taken; a model's own ends survive", {
  fit <- certify_intervals(rows, y, guess, regions(g == 2, g > 0))
  expect_equal(
    predict(fit, rows[1:2, ])$.pred_upper - rows$guess[1:2],
    rev(tidy(fit)$cutoff)
  )
  rows <- transform(rows, .pred_lower = guess - 0.1, .pred_upper = guess + 0.1)
  own <- certify_intervals(rows, y, lower = .pred_lower, upper = .pred_upper)
  once <- augment(own, rows)
  expect_equal(once$.pred_lower_model, rows$.pred_lower)
  expect_identical(augment(own, once), once)
})

test_that("counts, clusters and weights give the cutoffs of the same units", {
  cutoff <- function(data, ...) {
    tidy(certify_intervals(data, y, guess, ...))$cutoff
  }
  twice <- rows[rep(1:1000, 2), ]
  expect_equal(cutoff(transform(rows, k = 2), counts = k), cutoff(twice))
  expect_equal(cutoff(twice, cluster = id), cutoff(rows))
  expect_equal(
    cutoff(transform(rows, w = 1), weights = w, max_weight = 1),
    cutoff(rows)
  )
})

test_that("a monitor notices when the intervals stop holding", {
  fit <- certify_intervals(rows, y, guess, regions_by(g), relative = TRUE)
  later <- transform(rows, month = 1, y = y + (g == 1) / 3)
  watch <- monitor_regions(fit, later, month)
  expect_equal(tidy(watch)$alarm, c(TRUE, FALSE))
  expect_equal(
    is.finite(predict(watch, rows[1:2, ])$.pred_upper),
    c(FALSE, TRUE)
  )
})

test_that("parsnip's quantiles are an interval, and swapped ends get a note", {
  rows <- withr::with_seed(1, data.frame(mid = rnorm(400), noise = rnorm(400)))
  rows <- transform(rows, y = mid + noise, low = mid - 1, high = mid + 2)
  expected <- certify_intervals(rows, y, lower = low, upper = high)
  values <- cbind(rows$low, rows$mid, rows$high)
  rows$.pred_quantile <- if (
    rlang::is_installed("hardhat", version = "1.4.1")
  ) {
    hardhat::quantile_pred(values, c(0.05, 0.5, 0.95))
  } else {
    vctrs::new_vctr(
      asplit(values, 1),
      quantile_levels = c(0.05, 0.5, 0.95),
      class = "quantile_pred"
    )
  }
  fit <- certify_intervals(rows, y, .pred_quantile)
  expect_equal(tidy(fit), tidy(expected))
  expect_equal(predict(fit, rows[".pred_quantile"]), predict(expected, rows))
  attr(rows$.pred_quantile, "quantile_levels") <- c(0.1, 0.5, 0.9)
  expect_refusal(predict(fit, rows), "column", "quantile 0.05")
  expect_no_match(printed(expected), "swapped")
  expect_match(
    printed(certify_intervals(rows, y, lower = high, upper = low)),
    "high is above low in every row"
  )
  expect_output(
    print(assess_coverage(rows, y, lower = high, upper = low)),
    "swapped"
  )
})
