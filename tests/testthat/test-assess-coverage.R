test_that("sets are judged alike as text, as a list, and from a fit", {
  rows <- data.frame(
    y = c("a", "a", "b, c", "b, c"),
    g = c(1, 1, 1, 2),
    text = c("{a}", "{b, c}", "{a, b, c}", "{}")
  )
  rows$listed <- list("a", "b, c", c("b, c", "a"), character())
  result <- assess_coverage(rows, y, regions_by(g), set = text)
  expect_equal(result$region, c("all", "g = 1", "g = 2"))
  expect_equal(result$validity, c(2 / 4, 2 / 3, 0))
  expect_equal(result$nontriviality, c(2 / 4, 2 / 3, 0))
  expect_equal(
    c(result$validity_lower[[1]], result$validity_upper[[1]]),
    c(binom.test(2, 4, conf.level = 1 - 0.05 / 3)$conf.int)
  )
  expect_equal(assess_coverage(rows, y, regions_by(g), set = listed), result)

  people <- make_people()
  fit <- certify_regions(people, died, risk, by_band())
  expect_equal(
    assess_coverage(augment(fit, people), died)$nontriviality,
    glance(fit)$share_trusted
  )
})

test_that("the true probability gives the point-wise measures", {
  rows <- data.frame(
    y = c(0, 1, 1),
    p = c(0.1, 0.4, 0.8),
    .pred_set = c("{0}", "{1}", "{0, 1}"),
    .pred_lower = c(0.1, 0.5, 0),
    .pred_upper = c(0.3, 0.7, 1),
    .pred = c(0.1, 0.7, NA)
  )
  result <- assess_coverage(rows, y, true_prob = p, gamma = 0.2)
  expect_equal(result$kind, c("sets", "intervals"))
  expect_equal(result$true_validity, c(2.3 / 3, 2 / 3))
  expect_equal(result$pointwise_validity, c(0.4, 0))
  expect_equal(result$nontriviality, c(2 / 3, 2 / 3))
  expect_equal(result$p_concepts_error, c(NA, 0.2))
  expect_equal(result$excess_error, c(0.1, 0.8 / 3))
  expect_message(blind <- assess_coverage(rows[-3], y), "true_prob")
  expect_equal(
    c(blind$validity, blind$validity_lower, blind$validity_upper),
    c(NA, 0, 1)
  )
  expect_refusal(assess_coverage(rows[1:2], y), "column", "augment")
  expect_refusal(
    assess_coverage(rows, y, lower = .pred_upper, upper = .pred_lower),
    "scores"
  )
  expect_refusal(
    assess_coverage(transform(rows, .pred_set = "{no}"), y),
    "labels"
  )
})

test_that("the best share is that of the best choice of points", {
  expect_equal(best_nontriviality(0.5, c(0.1, 0.6))$nontriviality, c(0.2, 1))
  p <- c(0.02, 0.9, 0.3, 0.5)
  expect_equal(best_nontriviality(p, 0.105)$nontriviality, 0.75)
  expect_equal(best_nontriviality(p, 0.1, pointwise = TRUE)$nontriviality, 0.5)
  split <- best_nontriviality(p, 0.1, regions = c(1, 1, 2, 2))
  expect_equal(split$nontriviality, c(1, 1 / 3))
  expect_equal(split$baseline, c(1, 1) / 3)
  expect_equal(
    best_nontriviality(p, weights = 1:4),
    best_nontriviality(rep(p, 1:4))
  )
  withr::local_seed(1)
  choices <- as.matrix(expand.grid(rep(list(0:1), 8)))
  for (run in 1:20) {
    p <- runif(8)
    best <- max(rowMeans(choices)[choices %*% pmin(p, 1 - p) / 8 <= 0.1])
    expect_equal(floor(8 * best_nontriviality(p)$nontriviality) / 8, best)
  }
})

test_that("success needs validity and non-triviality together", {
  withr::local_seed(1)
  always <- function(set) {
    function(rows) function(points) data.frame(.pred_set = set)
  }
  outcome <- function(set, p) {
    result <- measure_success(
      always(set),
      function(n) sim_point(n, p),
      0,
      runs = 2,
      pointwise = TRUE
    )
    c(result$valid, result$nontrivial, result$success)
  }
  expect_equal(outcome("{1}", 0.9), c(1, 1, 1))
  expect_equal(outcome("{1}", 0.85), c(0, 1, 0))
  expect_equal(outcome("{0, 1}", 0.9), c(1, 0, 0))
  expect_equal(outcome("{0, 1}", 0.85), c(1, 1, 1))
})

test_that("each generator's labels follow its stated probability", {
  withr::local_seed(1)
  for (rows in list(
    sim_threshold(2e4, noise = 0.2),
    sim_lipschitz(2e4, 3),
    sim_point(2e4, 0.3),
    sim_gaussians(2e4)
  )) {
    expect_lt(abs(mean((rows$y - rows$p) * rows$p)), 0.01)
  }
  rows <- sim_gaussians(2e4, 2)
  expect_equal(
    c(mean(rows$x[rows$y == 1]), sd(rows$x[rows$y == 0])),
    2:1,
    tolerance = 0.02
  )
  rows <- sim_lipschitz(1000, 2, lambda = 3)
  expect_equal(max(dist(rows$p) / dist(rows[1:2])), 3, tolerance = 0.01)
})

test_that("the reductions keep the bounds of their lemmas", {
  withr::local_seed(1)
  fresh <- estimate_from_densities(
    sim_gaussians(60),
    y ~ x,
    sim_gaussians(5000)
  )
  error <- mean(abs(fresh$.pred - fresh$p))
  intervals <- intervals_from_estimate(fresh, error = error, alpha = 0.3)
  result <- assess_coverage(
    estimate_from_intervals(intervals),
    y,
    true_prob = p,
    gamma = 2 * error / 0.3 + 1e-9
  )
  expect_gte(result$validity, 0.7)
  expect_equal(result$nontriviality, 1)
  expect_lte(result$p_concepts_error, 1 - result$validity + result$gamma / 2)
  expect_equal(
    max(intervals$.pred_upper - intervals$.pred_lower),
    2 * error / 0.3
  )
  large <- estimate_from_densities(sim_gaussians(2e4), y ~ x)
  expect_lt(mean(abs(large$.pred - large$p)), 0.01)
})

test_that("with alpha, coverage has a verdict, and says what is unbounded", {
  rows <- data.frame(y = 1:400 + 0.5, g = 1:2, low = 0, high = c(Inf, 100))
  cover <- function(...) {
    assess_coverage(rows, y, regions_by(g), lower = low, upper = high, ...)
  }
  found <- cover(alpha = 0.1)
  expect_equal(
    as.character(found$status),
    c("untrusted", "trusted", "untrusted")
  )
  expect_equal(found$unbounded, c(0.5, 1, 0))
  expect_equal(glance(found)$status, "untrusted")
  expect_refusal(
    assert_trusted(found),
    "not_trusted",
    "validity >= 0.9 in g = 2"
  )
  expect_match(
    printed(found),
    "Verdict: untrusted.*50% of the intervals are infinite"
  )
  expect_match(printed(found[2, ]), "A tibble")
  expect_identical(class(tidy(found)), class(tibble::tibble()))
  expect_draws(autoplot(found))
  expect_refusal(assert_trusted(cover()), "no_target", "alpha")
  expect_refusal(cover(alpha = 10), "argument", "alpha")
})
