test_that("the limits are the published values", {
  losses <- data.frame(x = c(0, 0, 0.25, 0.5, 0, 0.1, 0, 0, 1, 0))
  table <- tidy(certify_metrics(
    losses,
    require = requirements(mean_of(x, c(0, 1)))
  ))
  expect_equal(
    c(table$lower, table$upper),
    c(0.0548519, 0.4606105),
    tolerance = 1e-6
  )
  sizes <- c(2, 4, 1, 5, 3, 5)
  visits <- data.frame(
    id = rep(1:6, sizes),
    y = TRUE,
    guess = sequence(sizes) > rep(c(0, 1, 0, 3, 0, 0), sizes)
  )
  table <- tidy(certify_regions(
    visits,
    y,
    guess,
    cluster = id,
    cluster_cap = 5
  ))
  expect_equal(
    c(table$error_lower, table$error_upper),
    c(0.0333679, 0.6146010),
    tolerance = 1e-6
  )
  expect_equal(c(table$n, table$errors, table$units), c(20, 4, 6))
})

test_that("on 0/1 units they are the exact limits, and never inside them", {
  for (n in 10^c(0, 1, 2, 4, 6)) {
    k <- unique(round(c(0, 1, min(n, 3), n / 10, n / 2, n - 1, n)))
    counts <- new_tally(rep(n, length(k)), k, metric_named("error"))
    for (level in c(0.9, 0.05, 1e-4, 1e-12)) {
      exact <- limits_of(counts, level)
      found <- limits_of(as_histogram(counts), level)
      expect_equal(found, exact, tolerance = 1e-7)
      expect_true(all(
        found$lower <= exact$lower * (1 + 1e-12) &
          found$upper >= exact$upper * (1 - 1e-12)
      ))
    }
  }
})

test_that("the inversion equals the recursion, and is never below it", {
  withr::local_seed(1)
  draws <- list(
    runif,
    function(n) rbeta(n, 0.2, 5),
    function(n) rlnorm(n, 0, 3) / 1e4,
    function(n) rbinom(n, 4, 0.1) / 4
  )
  check <- function(x, out) {
    size <- length(x)
    z <- x - min(0.99, max(1e-4, mean(x) + out * sd(x) / sqrt(size)))
    both <- sapply(
      c(FALSE, TRUE),
      cpp_exponential_tail,
      value = z,
      count = rep(1, size)
    )
    expect_gte(both[[1]] / both[[2]], 1)
    expect_lt(
      both[[1]] / both[[2]],
      if (size <= 40 || both[[2]] > 0.9) 1.01 else 1 + 1e-4
    )
  }
  for (n in c(1, 3, 10, 40, 300, 2000)) {
    for (draw in draws) {
      Map(check, list(c(pmin(draw(n), 1), 1)), c(-1, 0.5, 2, 8, 25))
    }
  }
  # A million units, of which few enough are positive for the recursion to end.
  for (shift in c(3e-6, 2e-5, 1e-4)) {
    z <- c(1, 0.3, 0.01, -shift, -3 * shift)
    both <- sapply(
      c(FALSE, TRUE),
      cpp_exponential_tail,
      value = z,
      count = c(1, 9, 20, 5e5, 5e5)
    )
    expect_equal(both[[1]] / both[[2]], 1 + 5e-8, tolerance = 5e-8)
  }
})

# The chance that the upper limit is below the mean, over every possible sample.
chance_of_missing <- function(points, chances, n, level, limit) {
  samples <- expand.grid(rep(list(0:n), length(points)))
  samples <- as.matrix(samples[rowSums(samples) == n, ])
  upper <- limit(tally_of(matrix(apply(samples, 1, rep, x = points), n)), level)
  apply(chances, 1, function(p) {
    mass <- exp(
      lfactorial(n) - rowSums(lfactorial(samples)) + samples %*% log(p)
    )
    sum(mass[upper < sum(p * points)])
  })
}

test_that("coverage holds exactly on two- and three-point distributions", {
  two <- cbind(1:99, 99:1) / 100
  three <- as.matrix(expand.grid(1:18, 1:18)) / 20
  three <- cbind(three, 1 - rowSums(three))[rowSums(three) < 0.99, ]
  worst <- function(bound) {
    limit <- function(tally, level) limits_of(tally, level, bound)$upper
    max(sapply(c(1, 2, 5, 12), function(n) {
      cases <- list(
        list(c(0, 1), two),
        list(c(0.3, 1), two),
        list(c(0, 0.6), two),
        list(c(0, 0.5, 1), three),
        list(c(0, 0.05, 1), three)
      )
      max(unlist(lapply(cases, function(case) {
        chance_of_missing(case[[1]], case[[2]], n, 0.1, limit)
      })))
    }))
  }
  expect_lte(worst("exact"), 0.1 + 1e-9)
  expect_gt(worst("exact"), 0.095)
  expect_lte(worst("anytime"), 0.1)
  # The same check sees a bound that has no guarantee.
  expect_gt(worst("approximate"), 0.11)
})

test_that("identical rows in clusters fool row counts and normal limits only", {
  withr::local_seed(1)
  size <- matrix(sample(c(1, 10), 150 * 2000, TRUE), 150)
  errors <- size * (runif(length(size)) < 0.101)
  rate <- colSums(errors) / colSums(size)
  error <- sqrt(colSums((errors - rep(rate, each = 150) * size)^2)) /
    colSums(size)
  expect_valid(
    bound_p_values(
      bound_named("exact"),
      tally_of(errors, size, scale = 10),
      0.1
    ) <=
      0.05,
    0.05
  )
  expect_invalid(pbinom(colSums(errors), colSums(size), 0.1) <= 0.05, 0.05)
  expect_invalid(rate + qnorm(0.95) * error <= 0.1, 0.05)
})

test_that("a rare heavy weight fools a bound that uses the sample's maximum", {
  withr::local_seed(2)
  heavy <- matrix(runif(300 * 400) < 0.002, 300)
  weight <- ifelse(heavy, 60, 1)
  truth <- 0.12 / (0.12 + 0.998)
  passes <- function(scale) {
    bound_p_values(
      bound_named("exact"),
      tally_of(weight * heavy, weight, scale = scale),
      truth
    ) <=
      0.05
  }
  expect_valid(passes(60), 0.05)
  expect_invalid(passes(1), 0.05)
})

test_that("betting limits hold under repeated looks, and fixed ones do not", {
  withr::local_seed(3)
  x <- matrix(rbinom(400 * 300, 2, 0.1) / 2, 400)
  ever <- function(bound) {
    Reduce(
      `|`,
      lapply(c(20, 30, 45, 70, 100, 150, 250, 400), function(n) {
        tally <- tally_of(x[seq_len(n), ])
        tally$histogram <- merge_entries(tally$histogram)
        limits_of(tally, 0.2, bound)$upper < 0.1
      })
    )
  }
  expect_valid(ever("anytime"), 0.2)
  expect_invalid(ever("exact"), 0.2)
})

test_that("the units needed have about the stated power", {
  withr::local_seed(4)
  draw <- function(n) rbinom(n, 4, 0.07) / 4
  for (bound in c("exact", "anytime")) {
    n <- bound_needed(
      bound_named(bound),
      tally_of(rep(0:4 / 4, round(1e4 * dbinom(0:4, 4, 0.07)))),
      0.1,
      0.05
    )
    tally <- tally_of(matrix(draw(n * 300), n))
    tally$histogram <- merge_entries(tally$histogram)
    expect_equal(
      mean(limits_of(tally, 0.05, bound)$upper <= 0.1),
      0.82,
      tolerance = 0.12
    )
  }
})
