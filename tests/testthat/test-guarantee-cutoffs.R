skip_on_cran()

test_that("cutoffs hold where the error is not monotone in the confidence", {
  skip_if_quick()
  withr::local_seed(3)
  # The error among the answered is 0.101, but for a dip about a cutoff of 0.8.

  error_at <- function(p) {
    0.101 +
      0.1 * ((abs(p - 0.79) < 0.01) - (abs(p - 0.81) < 0.01))
  }
  runs <- replicate(200, {
    rows <- data.frame(p = runif(3000, 0.5, 1), site = 1:3)
    rows$y <- runif(3000) > error_at(rows$p)
    fit <- certify_cutoffs(rows, y, p, regions_by(site), delta = 0.2)
    too_high <- function(c) {
      0.101 - 0.1 * pmax(0, 0.02 - abs(c - 0.8)) / (1 - c) > 0.1
    }
    scanned <- pbinom(fit$curve$errors, fit$curve$n, 0.1) <= 0.2 / 3
    c(
      any(too_high(setdiff(tidy(fit)$cutoff, Inf))),
      any(scanned & too_high(fit$curve$cutoff))
    )
  })
  expect_valid(runs[1, ], 0.2)
  expect_invalid(runs[2, ], 0.2)
})

test_that("coverage cutoffs hold in overlapping regions", {
  skip_if_quick()
  withr::local_seed(4)
  # The share answered wrongly at a cutoff c is 0.808 (1 - c).
  runs <- replicate(200, {
    rows <- data.frame(
      p = runif(2000, 0.5, 1),
      cube_points(2000, 3),
      y = runif(2000) > 0.404
    )
    fit <- certify_cutoffs(
      rows,
      y,
      p,
      regions(a > 0.5, b > 0.5, c > 0.5),
      target = "coverage",
      delta = 0.2
    )
    by_rate <- apply(fit$curve$errors, 2, function(k) {
      min(fit$curve$cutoff[k <= 100])
    })
    c(
      any(0.808 * (1 - tidy(fit)$cutoff) > 0.1),
      any(0.808 * (1 - by_rate) > 0.1)
    )
  })
  expect_valid(runs[1, ], 0.2)
  expect_invalid(runs[2, ], 0.2)
})
