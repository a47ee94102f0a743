test_that("coverage holds exactly at small n", {
  for (n in c(1, 2, 7, 30)) {
    k <- as.double(0:n)
    limits <- cpp_exact_limits(k, rep(n, n + 1), 0.05)
    rates <- c(limits$lower - 1e-9, limits$upper + 1e-9)
    misses <- vapply(
      rates[rates > 0 & rates < 1],
      function(p) {
        chance <- dbinom(k, n, p)
        c(sum(chance[limits$upper < p]), sum(chance[limits$lower > p]))
      },
      numeric(2)
    )
    expect_lte(max(misses), 0.05)
    expect_gt(max(misses), 0.0499)
  }
})

test_that("anytime limits hold over every path of 400 looks, exactly", {
  ever_missed <- function(limits_of, p) {
    alive <- 1
    for (n in 1:400) {
      alive <- c(alive * (1 - p), 0) + c(0, alive * p)
      limits <- limits_of(as.double(0:n), rep(n + 0, n + 1), 0.05)
      alive[limits$upper < p | limits$lower > p] <- 0
    }
    1 - sum(alive)
  }
  skip_on_cran()
  expect_lte(ever_missed(cpp_anytime_limits, 0.101), 0.05)
  expect_gt(ever_missed(cpp_exact_limits, 0.101), 0.3)
})

# Every rate of every metric is `error`, in each of 8 cells.
draw_cells <- function(n, error) {
  cells <- expand.grid(y = c(TRUE, FALSE), wrong = c(TRUE, FALSE), cell = 1:8)
  cells$guess <- xor(cells$y, cells$wrong)
  cells$rows <- c(rmultinom(1, n, ifelse(cells$wrong, error, 1 - error)))
  cells
}

test_that("overlapping regions and several metrics share delta", {
  skip_if_quick()
  set.seed(1)
  set <- c(regions_by(cell), regions(low = cell <= 4, odd = cell %% 2 == 1))
  runs <- replicate(150, {
    table <- tidy(certify_regions(
      draw_cells(8000, 0.1001),
      y,
      guess,
      set,
      counts = rows,
      delta = 0.1,
      metric = names(error_metrics)
    ))
    unshared <- pbinom(table$errors, table$n, 0.1) <= 0.1
    c(
      any(table$status == "trusted"),
      any(table$error_lower > 0.1001),
      any(unshared)
    )
  })
  expect_valid(runs[1, ], 0.1)
  expect_valid(runs[2, ], 0.1)
  expect_invalid(runs[3, ], 0.1)
})

test_that("repeated looks are safe for anytime fits alone", {
  skip_on_cran()
  set.seed(2)
  sizes <- 25 * 2^(1:8)
  errors <- replicate(2000, cumsum(rbinom(8, sizes, 0.101)))
  n <- array(cumsum(sizes), dim(errors))
  upper <- array(cpp_anytime_limits(errors + 0, n, 0.2)$upper, dim(errors))
  expect_valid(colSums(upper <= 0.1) > 0, 0.2)
  expect_invalid(colSums(pbinom(errors, n, 0.1) <= 0.2) > 0, 0.2)

  # Those are the limits that a fit gives.
  batch <- function(i) with_errors(diff(c(0, errors[, 1]))[[i]], sizes[[i]])
  fit <- certify_regions(
    batch(1),
    y,
    guess,
    counts = rows,
    method = "anytime",
    delta = 0.2
  )
  for (i in 2:8) {
    fit <- update(fit, batch(i))
    expect_equal(tidy(fit)$error_upper, upper[i, 1])
  }
})

test_that("the conformal rule holds on average, and only on average", {
  k <- as.double(0:1000)
  answered <- cpp_conformal_answers(k, rep(1000, 1001), 1000, 0.15)
  chance <- function(error) sum(dbinom(k, 1000, error)[answered])
  for (error in seq(0.1, 0.3, 0.005)) {
    expect_lte(error * chance(error), 0.15)
  }
  expect_gt(chance(0.1501), 0.4)
})
