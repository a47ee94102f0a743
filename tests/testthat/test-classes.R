# Fits a class to a small sample with ties, by the core and by enumeration.
both_ways <- function(name, d, m = 14, u = 16, budget = 1e12) {
  values <- if (name == "finite") 1:2 else 1:6
  x <- matrix(sample(values, (m + u) * d, replace = TRUE), ncol = d)
  every <- all_labellings(name, x)
  labelled <- seq_len(m)
  y <- xor(every[labelled, sample(ncol(every), 1)], runif(m) < 0.1)
  errors <- colSums(every[labelled, , drop = FALSE] != y)
  train <- as_columns(x[labelled, , drop = FALSE])
  pool <- as_columns(x[-labelled, , drop = FALSE])
  h <- cpp_class_fit(name, train, y + 1L, NULL)
  made <- sum(cpp_class_predict(name, h, train) != y + 1L)
  allowance <- made + sample(0:2, 1)
  near <- every[-labelled, errors <= allowance, drop = FALSE]
  differs <- near != (cpp_class_predict(name, h, pool) == 2)
  count <- function(pairwise) {
    cpp_class_disagreement(
      name,
      h,
      train,
      y + 1L,
      allowance,
      pool,
      rep(1L, u),
      1L,
      pairwise,
      budget,
      NULL
    )$differing
  }
  list(
    core = c(
      made,
      count(FALSE),
      count(TRUE),
      cpp_class_contested(name, h, train, y + 1L, allowance, pool, budget)
    ),
    brute = c(
      min(errors),
      max(colSums(differs)),
      max(0, dist(t(near + 0), "manhattan")),
      rowSums(differs) > 0
    )
  )
}


test_that("errors, disagreement and its zone equal brute force", {
  withr::local_seed(1)
  sizes <- c(
    increasing = 1,
    decreasing = 1,
    stumps = 1,
    stumps = 3,
    intervals = 1,
    finite = 6
  )
  for (i in seq_along(sizes)) {
    gaps <- replicate(
      150,
      Reduce(`-`, both_ways(names(sizes)[[i]], sizes[[i]]))
    )
    expect_equal(range(gaps), c(0, 0), label = names(sizes)[[i]])
  }
})

test_that("halfspaces never count less than brute force, and are not vacuous", {
  skip_if_quick()
  withr::local_seed(2)
  runs <- replicate(100, both_ways("halfspaces", 2, m = 40), simplify = FALSE)
  core <- sapply(runs, `[[`, "core")
  brute <- sapply(runs, `[[`, "brute")
  expect_true(all(core >= brute))
  expect_lt(mean(core[1, ] - brute[1, ]), 0.6)
  settled <- function(runs) sum(runs[-(1:3), ] == 0)
  expect_gt(settled(core), 0.6 * settled(brute))
})

test_that("a spent budget loosens a count and never lowers it", {
  skip_if_quick()
  withr::local_seed(3)
  for (name in c("stumps", "finite", "halfspaces")) {
    gaps <- replicate(40, Reduce(`-`, both_ways(name, 2, budget = 20)))
    expect_equal(min(gaps), 0)
    if (name != "finite") expect_gt(max(gaps[2:3, ]), 0)
  }
})

test_that("growth functions bound the labellings that can be counted", {
  withr::local_seed(4)
  x <- cbind(sample(9), sample(9))
  for (name in c("intervals", "stumps", "halfspaces")) {
    d <- if (name == "intervals") 1 else 2
    counted <- ncol(unique(
      all_labellings(name, x[, 1:d, drop = FALSE]),
      MARGIN = 2
    ))
    deviation <- cpp_uniform_deviation(name, d, 9, 2 / exp(18), NA)
    growth <- exp((deviation - 1)^2 * 9 / 2)
    expect_equal(
      growth,
      c(intervals = 46, stumps = 34, halfspaces = 74)[[name]]
    )
    expect_lte(counted, growth + 1e-9)
  }
})

test_that("a threshold falls between neighbouring doubles", {
  x <- list(c(0.3, 0.1 + 0.2))
  h <- cpp_class_fit("stumps", x, 1:2, NULL)
  expect_identical(cpp_class_predict("stumps", h, x), 1:2)
})
