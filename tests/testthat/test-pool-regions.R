skip_if_not_installed("metafor")

cohort <- withr::with_seed(
  1,
  site_rows(rep(c(400, 1500), 6), rnorm(12, 0, 0.25))
)

by_site <- function(rows, ..., wanted = requirements(between("oe", 0.5, 2))) {
  certify_metrics(rows, "y", "risk", regions_by("site"), ..., require = wanted)
}

row_of <- function(fit, region) {
  table <- tidy(fit, conf.int = TRUE)
  table[table$region == region, ]
}

test_that("pooling is metafor's, with each variance taken near the average", {
  sites <- by_site(cohort)
  own <- tidy(sites, conf.int = TRUE)
  trials <- own$estimate / own$std.error^2
  value <- log(own$estimate + 0.5 / trials)
  reach <- 2 * sqrt(exp(-value) / trials)
  analyse <- function(centre) {
    near <- pmin(pmax(centre, value - reach), value + reach)
    metafor::rma(value, exp(-near) / trials)
  }
  model <- analyse(analyse(weighted.mean(value, trials))$b[[1]])
  pooled <- pool_regions(sites)
  table <- tidy(pooled)
  expect_equal(table$region, c(own$region, "average", "new"))
  near <- function(...) expect_equal(..., tolerance = 1e-3)
  average <- model$b[[1]]
  near(table$estimate[13:14], rep(exp(average), 2))
  # A site is shrunken as by blup(), with the variance at its own value.
  shrunken <- table$estimate[1:12]
  kept <- model$tau2 / (model$tau2 + 1 / (shrunken * trials))
  near(shrunken, exp(average + kept * (value - average)))
  expect_equal(shrunken, exp(metafor::blup(model)$pred), tolerance = 0.01)
  near(table$tau, rep(sqrt(model$tau2), 14))
  near(table$tau_upper[[1]], confint(model, level = 90)$random["tau", "ci.ub"])
  ahead <- function(p) {
    exp(model$b[[1]] + qt(p, 10) * sqrt(model$tau2 + model$se^2))
  }
  new <- row_of(pooled, "new")
  near(
    c(new$lower, new$upper, new$conf.low, new$conf.high),
    ahead(c(0.05, 0.95, 0.025, 0.975))
  )
  near(
    row_of(pooled, "average")$upper,
    exp(model$b[[1]] + qt(0.95, 11) * model$se)
  )

  # On sites this large, the plain analysis gives nearly the same.
  plain <- metafor::rma(log(own$estimate), sei = own$std.error / own$estimate)
  expect_equal(new$estimate, exp(plain$b[[1]]), tolerance = 0.01)
  expect_equal(new$tau, sqrt(plain$tau2), tolerance = 0.05)
})

test_that("a new site's limits share delta among the metrics", {
  wanted <- requirements(oe, auc, brier)
  new <- function(...) {
    row_of(pool_regions(by_site(cohort, ...)), "new")$lower[[1]]
  }
  alone <- new(delta = 0.05 / 3)
  expect_equal(new(wanted = wanted), alone)
  expect_equal(new(wanted = wanted, adjust = "regions"), alone)
  expect_equal(new(wanted = wanted, adjust = "none"), new())
  expect_equal(
    pooled_levels(0.06, "all", 10, 3),
    list(site = 0.002, new = 0.02, spread = 0.06)
  )
})

test_that("a new site seldom lies beyond its limits, even among small sites", {
  skip_if_quick()
  withr::local_seed(1)
  found <- pooled_misses(30, 20, c(60, 2000), 0.2)
  expect_lt(max(found[c("below", "above", "site")]), 0.09)
  expect_lt(found[["shrunken"]] / found[["plain"]], 0.7)
  rates <- pooled_misses(
    20,
    40,
    c(5, 30),
    0.3,
    "sensitivity",
    1.7,
    flagged_events
  )
  expect_lt(max(rates[c("below", "above", "site")]), 0.09)
  # Variances that follow the estimates fail that test.
  plain <- replicate(20, {
    n <- round(exp(runif(40, log(5), log(30))))
    hits <- rbinom(40, n, plogis(rnorm(40, 1.7, 0.3)))
    model <- metafor::rma(measure = "PLO", xi = hits, ni = n)
    pnorm(
      model$b + qt(0.95, 38) * sqrt(model$tau2 + model$se^2),
      1.7,
      0.3,
      FALSE
    )
  })
  expect_gt(mean(plain), 0.2)
})

test_that("sites that look alike leave a new one in doubt", {
  rows <- data.frame(site = rep(1:8, each = 50), y = TRUE, risk = 1:50 > 10)
  pooled <- pool_regions(certify_regions(
    rows,
    y,
    risk,
    regions_by(site),
    alpha = 0.26
  ))
  new <- row_of(pooled, "new")
  expect_equal(new$tau, 0)
  variance <- 1 / (50 * new$estimate * (1 - new$estimate))
  expect_equal(
    qlogis(new$upper) - qlogis(new$estimate),
    qt(0.95, 6) * sqrt(variance * (sqrt(2 / 8) + 1 / 8))
  )
  expect_equal(as.character(row_of(pooled, "average")$status), "trusted")
  expect_equal(glance(pooled)$status, "undecided")
})

test_that("the verdict is of a new site, at every door", {
  verdicts <- list(
    trusted = requirements(between(oe, 0.5, 2)),
    undecided = requirements(between(oe, 0.8, 1.25)),
    untrusted = requirements(oe >= 3)
  )
  for (verdict in names(verdicts)) {
    pooled <- pool_regions(by_site(cohort, wanted = verdicts[[verdict]]))
    expect_equal(glance(pooled)$status, verdict)
    expect_equal(certificate_of(pooled)$claims$region, "new")
    expect_equal(certificate_of(pooled)$guarantee$kind, "approximate")
    expect_match(
      printed(pooled),
      "a new site is drawn as these were.*no proved guarantee"
    )
    expect_equal(
      is.null(rlang::catch_cnd(assert_trusted(pooled))),
      verdict == "trusted"
    )
  }
  expect_match(
    printed(pooled),
    "On its own rows, a target is missed at: site = 1;"
  )
  expect_draws(autoplot(pooled))
  expect_draws(autoplot(pooled, regions = "site = 2"))
  expect_identical(tidy(unserialize(serialize(pooled, NULL))), tidy(pooled))
  expect_error(predict(pooled, cohort), class = "vouch_error")
  expect_error(monitor_regions(pooled, cohort), class = "vouch_error")

  void <- suppressWarnings(by_site(cbind(cohort, .row = 1)))
  expect_false("trusted" %in% tidy(pool_regions(void))$status)
  expect_error(
    assert_trusted(pool_regions(void)),
    class = "vouch_error_not_trusted"
  )
})

test_that("a trusted verdict says if a plausible spread would undo it", {
  pooled <- function(most) {
    printed(pool_regions(by_site(cohort, wanted = requirements(oe <= !!most))))
  }
  upper <- row_of(pool_regions(by_site(cohort)), "new")$upper
  expect_match(
    pooled(upper + 0.01),
    "Verdict: trusted.*a new site would not be trusted"
  )
  expect_no_match(pooled(5), "would not be trusted")
})

test_that("borrowing never trusts a site whose own rows miss the target", {
  rows <- data.frame(site = rep(1:21, c(rep(2000, 20), 4)), y = TRUE)
  rows$risk <- c(1:40000 %% 20 > 0, TRUE, TRUE, TRUE, FALSE)
  small <- row_of(
    pool_regions(certify_regions(rows, y, risk, regions_by(site))),
    "site = 21"
  )
  expect_lt(small$upper, 0.1)
  expect_equal(as.character(small$status), "undecided")
})

test_that("a small site with no errors is not taken for a good one", {
  sizes <- c(rep(1000, 12), 40)
  wrong <- c(rep(c(10, 40, 120, 300), 3), 0)
  rows <- data.frame(site = rep(1:13, sizes), y = TRUE)
  rows$risk <- sequence(sizes) > rep(wrong, sizes)
  pooled <- pool_regions(
    certify_regions(rows, y, risk, regions_by(site), alpha = 0.05)
  )
  small <- row_of(pooled, "site = 13")
  expect_equal(as.character(small$status), "undecided")
  expect_gt(small$conf.high, 0.05)
})

test_that("one small site with many errors shows that sites differ", {
  rows <- data.frame(site = rep(1:20, c(20, rep(300, 19))), y = TRUE)
  rows$risk <- c(1:20 > 12, 1:5700 %% 200 > 0)
  pooled <- pool_regions(
    certify_regions(rows, y, risk, regions_by(site), alpha = 0.05)
  )
  worst <- row_of(pooled, "site = 1")
  expect_gt(worst$tau, 0.5)
  expect_gt(worst$estimate, 0.2)
})

test_that("one site with most of a rare event's cases is pooled", {
  rows <- data.frame(site = rep(1:30, each = 50), y = TRUE)
  rows$risk <- 1:50 > rep(c(5, 1, 1, 1, 1, rep(0, 25)), each = 50)
  pooled <- pool_regions(by_site(rows, wanted = requirements(sensitivity)))
  expect_lt(row_of(pooled, "new")$lower, 1 - 9 / 1500)
})

test_that("small sites' own standard errors do not flatter the average", {
  skip_if_quick()
  withr::local_seed(1)
  average <- replicate(15, {
    rows <- data.frame(site = rep(1:40, each = 30), y = runif(1200) < 0.2)
    rows$risk <- plogis(rnorm(1200, rows$y * sqrt(2) * qnorm(0.8)))
    row_of(
      pool_regions(by_site(rows, wanted = requirements(auc))),
      "average"
    )$lower
  })
  expect_lte(sum(average > 0.8), 2)
})

test_that("a site whose estimate has no log is not left out", {
  rows <- transform(cohort, y = y + 1, risk = ifelse(site == 1, y + 1, risk))
  pooled <- pool_regions(by_site(rows, wanted = requirements(mae)))
  expect_false(anyNA(tidy(pooled)$estimate))
  expect_match(printed(pooled), "plain scale")
})

test_that("as a supporting fit, it names the sites that miss", {
  rows <- rbind(cohort, data.frame(site = 13, risk = 0.15, y = 1:400 <= 190))
  pooled <- pool_regions(by_site(rows))
  page <- first_page(
    certify_metrics(rows, y, risk, require = requirements(oe <= 2)),
    supporting = pooled
  )
  expect_match(page, "untrusted on its own.*site = 13")
  expect_no_match(page, "No supporting result is shown")
})

test_that("a site with no events or one row counts, or is named", {
  rows <- rbind(
    cohort,
    data.frame(site = c(13, rep(14, 80)), risk = 0.15, y = FALSE)
  )
  pooled <- pool_regions(by_site(rows, wanted = requirements(oe, auc, brier)))
  last <- tidy(pooled)[37:42, ]
  expect_equal(is.na(last$estimate), last$metric == "auc")
  expect_lt(
    row_of(pooled, "average")$estimate[[1]],
    row_of(pool_regions(by_site(cohort)), "average")$estimate
  )
  expect_match(
    printed(pooled),
    "Left out, for want of an estimate: auc in site = 13; auc in site = 14"
  )
  faultless <- pool_regions(certify_regions(
    transform(cohort, risk = y),
    y,
    risk,
    regions_by(site)
  ))
  expect_gt(row_of(faultless, "new")$upper, 3 / nrow(cohort))
})

test_that("no result depends on the amounts' unit, or on where rows are", {
  rows <- transform(cohort, y = y + site / 10)
  wanted <- requirements(bias, mae, rmse)
  ends <- function(unit) {
    rows[c("y", "risk")] <- unit * rows[c("y", "risk")]
    tidy(pool_regions(by_site(rows, wanted = wanted)))[c("lower", "upper")] /
      unit
  }
  expect_equal(ends(1e-7), ends(1), tolerance = 1e-5)
  expect_equal(ends(1e7), ends(1), tolerance = 1e-5)
  wanted <- requirements(oe, auc, accuracy)
  expect_equal(
    tidy(pool_regions(by_site(local_table(cohort), wanted = wanted))),
    tidy(pool_regions(by_site(cohort, wanted = wanted))),
    tolerance = 1e-6
  )
})

test_that("what cannot be sites is refused", {
  refused <- function(fit, kind, ...) {
    expect_refusal(pool_regions(fit), kind, ...)
  }
  refused(by_site(cohort[cohort$site <= 4, ]), "few_sites")
  refused(by_site(cohort, cluster = site), "few_sites", "not as the `cluster`")
  refused(
    certify_metrics(cohort, y, risk, c(regions_by(site), regions(risk > 0.2))),
    "overlap"
  )
  refused(
    by_site(transform(cohort, id = 1:100), cluster = id),
    "overlap",
    "ids start again"
  )
  refused(make_fit("threshold"), "argument")
  refused(cohort, "argument")
})
