skip_on_cran()

# Each rises and falls at its full slope everywhere.
zigzag <- function(t) 0.1 + abs(t %% 1.6 - 0.8)

designs <- list(
  even = cube_points,
  clustered = function(n, d) {
    cube_points(n, d) * 0.04 + sample(c(0.1, 0.3, 0.9), n, replace = TRUE)
  },
  duplicated = function(n, d) round(cube_points(n, d) * 4) / 4
)

miss_rate <- function(runs, design, d, probability, ...) {
  probes <- rbind(cube_points(300, d) * 1.4 - 0.2, design(100, d))
  settings <- list(...)
  replicate(runs, {
    rows <- label_points(design(3000, d), probability)
    fit <- suppressWarnings(rlang::inject(
      learn_lipschitz(rows, y ~ ., delta = 0.2, !!!settings)
    ))
    misses(fit, probes, probability)
  })
}

test_that("one constant covers every point at once, at full slope", {
  skip_if_quick()
  withr::local_seed(1)
  cone <- function(x) zigzag(2 * sqrt(rowSums((x - 0.3)^2)))
  for (design in designs) {
    for (d in 1:2) {
      expect_valid(miss_rate(25, design, d, cone, lambda = 2), 0.2)
    }
    expect_valid(
      miss_rate(15, design, 1, cone, lambda = 2, method = "grid"),
      0.2
    )
    expect_invalid(miss_rate(10, design, 1, cone, lambda = 1), 0.2)
  }
})

test_that("a constant for each feature means the L1 distance", {
  skip_if_quick()
  withr::local_seed(2)
  diamond <- function(x) zigzag(1.5 * abs(x[, 1] - 0.5) + 0.5 * abs(x[, 2]))
  for (design in designs) {
    expect_valid(miss_rate(25, design, 2, diamond, lambda = c(1.5, 0.5)), 0.2)
  }
  ramp <- function(x) pmax(0, pmin(1, rowSums(x)))
  tight <- function(n, d) 0.1 + 0 * cube_points(n, d)
  expect_valid(miss_rate(15, tight, 2, ramp, lambda = c(1, 1)), 0.2)
  expect_invalid(miss_rate(15, tight, 2, ramp, lambda = 1), 0.2)
})

test_that("with no slack to hide in, the boxes' limits hold together", {
  skip_if_quick()
  withr::local_seed(3)
  flat <- function(x) rep(0.3, nrow(x))
  expect_valid(miss_rate(100, cube_points, 1, flat, lambda = 1e-9), 0.2)
  for (method in c("grid", "thesis")) {
    expect_valid(
      miss_rate(
        40,
        cube_points,
        1,
        flat,
        lambda = 1e-9,
        cells = 8,
        method = method,
        limits = c(0, 1)
      ),
      0.2
    )
  }
  unshared <- replicate(40, {
    limits <- cpp_exact_limits(rbinom(8, 375, 0.3) + 0, rep(375, 8), 0.1)
    any(limits$lower > 0.3 | limits$upper < 0.3)
  })
  expect_invalid(unshared, 0.2)
})

test_that("the monotone band covers flat and jumping probabilities", {
  skip_if_quick()
  withr::local_seed(4)
  shapes <- list(
    function(x) rep(0.4, nrow(x)),
    function(x) 0.1 + 0.8 * (x[, 1] >= 0.5),
    function(x) 0.1 + 0.8 * (x[, 1] > 0.5)
  )
  probes <- cbind(a = -10:110 / 100)
  for (design in designs[c("even", "duplicated")]) {
    for (shape in shapes) {
      failed <- replicate(60, {
        rows <- label_points(design(600, 1), shape)
        fit <- suppressWarnings(learn_monotone(
          rows[order(rows$y), ],
          y ~ a,
          delta = 0.2
        ))
        misses(fit, probes, shape)
      })
      expect_valid(failed, 0.2)
    }
  }
  dip <- function(x) 0.5 - 0.3 * (abs(x[, 1] - 0.5) < 0.02)
  failed <- replicate(30, {
    rows <- label_points(cube_points(600, 1), dip)
    misses(suppressWarnings(learn_monotone(rows, y ~ a)), probes, dip)
  })
  expect_invalid(failed, 0.2)
})

test_that("unequal limits hold where the binomial ones fail", {
  # One row has all the probability, so there is one event or none.
  mean_p <- 0.101 / 50
  expect_gt(cpp_exact_limits(1, 50, 0.1)$lower, mean_p)
  expect_lte(cpp_unequal_limits(1, 50, 0.1)$lower, mean_p)
  withr::local_seed(5)
  missed <- replicate(200, {
    p <- rbeta(6, 0.2, runif(1, 0.2, 3))
    chance <- Reduce(function(f, q) c(f * (1 - q), 0) + c(0, f * q), p, 1)
    limits <- cpp_unequal_limits(0:6 + 0, rep(6, 7), 0.2)
    c(sum(chance[limits$lower > mean(p)]), sum(chance[limits$upper < mean(p)]))
  })
  expect_lte(max(missed), 0.2)
})

test_that("Lipschitz intervals succeed point by point, with rows enough", {
  withr::local_seed(1)
  result <- measure_success(
    function(rows) learn_lipschitz(rows, y ~ x, 1.5),
    sim_lipschitz,
    c(100, 4000),
    runs = 20,
    n_test = 300,
    gamma = 0.3,
    pointwise = TRUE
  )
  expect_equal(result$success, c(0, 1))
  expect_equal(result$valid, c(1, 1))
  expect_draws(autoplot(result))
})
