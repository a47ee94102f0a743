test_that("approximate limits miss at most 8% of the time a side", {
  skip_if_not_installed("survey")
  withr::local_seed(1)
  for (name in names(approximate_cases)) {
    case <- approximate_cases[[name]]
    found <- approximate_misses(case, runs = 150)
    expect_lte(150 * max(found[1:2]), qbinom(0.9, 150, 0.08), label = name)
    if (!is.null(case$exact) && case$metric != "auc") {
      expect_lte(found[["width"]], 1, label = name)
    }
  }
})

test_that("a rate's approximate limits miss at most 8%, by enumeration", {
  for (n in c(20, 100, 400)) {
    tally <- new_tally(rep(n, n + 1), 0:n + 0, metric_named("error"))
    upper <- limits_of(tally, 0.05, "approximate")$upper
    # The chance of a miss is highest just above each limit.
    expect_lte(max(pbinom(0:n, n, upper)[-(n + 1)]), 0.08)
    expect_true(all(upper <= limits_of(tally)$upper + 1e-8))
  }
})

test_that("on many plain rows they are near the normal limits", {
  withr::local_seed(1)
  x <- rbeta(5000, 1, 6)
  margin <- limits_of(tally_of(x), 0.05, "approximate")$upper - mean(x)
  expect_equal(
    margin / (qnorm(0.95) * sd(x) / sqrt(5000)),
    1.05,
    tolerance = 0.05
  )
})
