test_that("the estimate is the isotonic regression, inside the band", {
  rows <- slope_rows(700)
  rows <- rows[order(rows$a), ]
  limits <- predict(learn_monotone(rows, y ~ a), rows)
  expect_equal(limits$.pred, isoreg(rows$a, rows$y)$yf)
  expect_true(all(
    limits$.pred_lower <= limits$.pred & limits$.pred <= limits$.pred_upper
  ))
})

test_that("the band equals a search of every run, with and without ties", {
  for (digits in c(1, 8)) {
    rows <- round(slope_rows(200), digits)
    rows <- rows[order(rows$a), ]
    places <- c(0, cumsum(rle(rows$a)$lengths))
    snap <- function(rank) {
      sapply(pmin(rank, 200), function(r) min(places[places >= r]))
    }
    runs <- do.call(
      rbind,
      lapply(2^(3:8), function(size) {
        end <- seq(size / 8, 199 + size, by = size / 8)
        data.frame(begin = snap(end - size), end = snap(end))
      })
    )
    runs <- unique(subset(runs, end > begin))
    n <- runs$end - runs$begin
    k <- diff(rbind(
      c(0, cumsum(rows$y))[runs$begin + 1],
      cumsum(rows$y)[runs$end]
    ))[1, ]
    each <- mapply(
      function(...) unlist(cpp_unequal_limits(...)),
      k,
      n,
      0.025 * n / sum(n)
    )
    x <- c(unique(rows$a), -5:105 / 100 + 0.001)
    limits <- predict(learn_monotone(rows, y ~ a), data.frame(a = x))
    lower <- sapply(x, function(x) max(0, each[1, rows$a[runs$end] <= x]))
    upper <- sapply(x, function(x) min(1, each[2, rows$a[runs$begin + 1] >= x]))
    expect_equal(limits$.pred_lower, lower)
    expect_equal(limits$.pred_upper, upper)
  }
})

test_that("a falling band mirrors a rising one", {
  rows <- round(slope_rows(800), 2)
  points <- data.frame(a = -5:205 / 200)
  expect_equal(
    predict(learn_monotone(rows, y ~ I(-a), increasing = FALSE), points),
    predict(learn_monotone(rows, y ~ a), points)
  )
})

test_that("labels that refute monotonicity leave no interval", {
  expect_warning(
    fit <- learn_monotone(slope_rows(800), y ~ a, increasing = FALSE),
    "never rises",
    class = "vouch_warning_refuted"
  )
  expect_equal(
    unlist(predict(fit, data.frame(a = 0.5))[2:3], use.names = FALSE),
    c(0, 1)
  )
})

test_that("grades and dates work as their order", {
  rows <- transform(slope_rows(800), a = ceiling(3 * a))
  expected <- predict(learn_monotone(rows, y ~ a), rows)
  graded <- transform(rows, a = ordered(a, labels = c("low", "mid", "high")))
  fit <- learn_monotone(graded, y ~ a)
  expect_equal(predict(fit, transform(graded, a = as.character(a))), expected)
  expect_match(printed(fit), "mid")
  dated <- transform(rows, a = as.Date("2020-01-01") + a)
  fit <- learn_monotone(dated, y ~ a)
  expect_equal(predict(fit, dated), expected)
  expect_match(printed(fit), "2020-01-03")
  expect_draws(autoplot(fit))
  expect_refusal(learn_monotone(slope_rows(50, 2), y ~ a + b), "features")
})
