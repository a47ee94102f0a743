test_that("with no errors, the plan is the textbook size", {
  expect_equal(plan_labels(c(0.05, 0.01))$n, c(59, 299))
  expect_equal(
    plan_labels(0.1, n_regions = 12, share = 0.1)[c("n", "total")],
    tibble::tibble(n = 53, total = 530)
  )
  expect_equal(plan_labels(0.1, c(0.1, 0.2))$total, c(Inf, Inf))
  expect_refusal(
    plan_labels(c(0.1, 0.2), c(0, 0.01, 0.02)),
    "argument",
    "length"
  )
})

test_that("the plan is the last tooth of the power's sawtooth", {
  n <- 1:6000
  plans <- plan_labels(
    c(0.1, 0.1, 0.3, 0.02),
    c(0.05, 0.08, 0.01, 0.005),
    n_regions = c(1, 3, 1, 2),
    power = c(0.8, 0.9, 0.5, 0.95)
  )
  for (i in 1:4) {
    plan <- plans[i, ]
    allowed <- qbinom(0.05 / plan$n_regions, n, plan$alpha) - 1
    expect_equal(
      plan$n,
      max(n[pbinom(allowed, n, plan$error) < plan$power]) + 1
    )
  }
})

test_that("a planned sample is certified as often as planned", {
  withr::local_seed(1)
  n <- plan_labels(0.1, 0.05)$n
  failed <- function(n) {
    errors <- rbinom(3000, n, 0.05)
    vapply(
      0:max(errors),
      function(k) {
        glance(certify_regions(
          with_errors(k, n),
          y,
          guess,
          counts = rows
        ))$n_trusted ==
          0
      },
      logical(1)
    )[errors + 1]
  }
  expect_valid(failed(n), 0.2)
  expect_invalid(failed(round(0.7 * n)), 0.2)
})

test_that("planned bins are just as narrow as asked", {
  plan <- plan_bins(0.2, bins = 5)
  widest <- function(n) {
    table <- tidy(calibrate_bins(
      data.frame(p = 1:n, y = 1:n %% 2),
      y,
      p,
      bins = 5
    ))
    max(table$upper - table$lower)
  }
  expect_lte(widest(plan$total), 0.2)
  expect_gt(widest(plan$total - 10), 0.2)
})
