test_that("simulated scores have the prevalence, AUC and calibration asked", {
  withr::local_seed(1)
  cases <- list(
    c(0.15, 0.8, 1.2, 0.8),
    c(0.7, 0.6, 0.9, 1.5),
    c(0.02, 0.97, 1, 1)
  )
  for (case in cases) {
    rows <- sim_scores(
      1e5,
      case[[1]],
      case[[2]],
      oe = case[[3]],
      slope = case[[4]]
    )
    expect_named(rows, c("y", "risk"))
    wanted <- requirements(auc, oe, slope)
    found <- tidy(
      certify_metrics(rows, y, risk, require = wanted),
      conf.int = TRUE
    )
    expect_lt(max(abs(found$estimate - case[-1]) / found$std.error), 3.5)
    expect_gt(binom.test(sum(rows$y), 1e5, case[[1]])$p.value, 0.001)
  }
})

test_that("the log-odds solve their equations, even at the extremes", {
  for (prevalence in c(1e-4, 0.3, 0.99)) {
    for (auc in c(0.501, 0.9, 0.999)) {
      spread <- spread_for(auc, prevalence)
      z <- seq(-9, 9, by = 0.001)
      risk <- plogis(centre_for(prevalence, spread) + spread * z)
      expect_equal(weighted.mean(risk, dnorm(z)), prevalence, tolerance = 1e-3)
      below <- cumsum(proportions((1 - risk) * dnorm(z)))
      expect_equal(weighted.mean(below, risk * dnorm(z)), auc, tolerance = 1e-3)
    }
  }
})

test_that("assumptions that no model could meet are refused", {
  expect_refusal(sim_scores(5, 15, 0.8), "argument", "10% as 0.1")
  expect_refusal(sim_scores(5, 0.1, 0.5), "argument", "above 0.5")
  expect_refusal(sim_scores(5, 0.6, 0.8, oe = 0.5), "argument", "mean risk")
  expect_refusal(sim_scores(5, 0.1, 0.8, slope = 0), "argument")
  expect_equal(nrow(sim_scores(0, 0.1, 0.8)), 0)
})
