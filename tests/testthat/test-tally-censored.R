skip_if_not_installed("survival")

estimates <- function(rows, truth, ..., regions = NULL, with = list()) {
  tidy(rlang::exec(
    certify_metrics,
    rows,
    truth,
    "risk",
    regions,
    require = requirements(...),
    adjust = "none",
    !!!with
  ))
}

normal_error <- function(table) (table$upper - table$lower) / 2 / qnorm(0.95)

test_that("a Cox model's validation gives the published figures", {
  table <- estimates(
    german_cohort(),
    event_by(years, status, 5),
    prevalence,
    oe,
    ppv,
    npv,
    auc,
    brier
  )
  expect_equal(
    round(table$estimate[1:4], 5),
    c(0.50836, 1.01739, 0.64815, 0.60222)
  )
  expect_equal(round(table$estimate[5:6], 4), c(0.6807, 0.2239))
  over <- normal_error(table)[5:6] / c(0.0281, 0.0079)
  expect_true(all(over > 1 & over < 1.15))
  expect_equal(unique(table$guarantee), "approximate")
})

test_that("with competing events, the figures are riskRegression's", {
  rows <- with(
    survival::mgus2,
    data.frame(
      time = ifelse(pstat == 1, ptime, futime),
      status = ifelse(pstat == 1, 2, death),
      risk = plogis((age - 70) / 15)
    )
  )
  truth <- event_by(time, status, 120.5, cause = 1, censored = 0)
  table <- estimates(rows, truth, auc, brier)
  # From Score(), at that time and for that cause.
  expect_equal(table$estimate, c(0.7515866736, 0.2056403235))
  over <- normal_error(table) / c(0.01387697, 0.00421392)
  expect_true(all(over > 1 & over < 1.06))
})

test_that("each cell's risk and its error are survfit()'s, with ties", {
  withr::local_seed(1)
  for (run in 1:6) {
    rows <- followed_rows(400, competing = run %% 2 / 3)
    rows <- transform(
      rows,
      time = round(time, 1),
      g = 1:2,
      k = rpois(400, 2) + 1
    )
    truth <- event_by(time, status, 1, cause = 1, censored = 0)
    theirs <- function(rows) {
      curve <- survival::survfit(
        survival::Surv(time, factor(status, 0:2)) ~ 1,
        rows[rep(seq_len(nrow(rows)), rows$k), ]
      )
      found <- summary(curve, times = 1)
      c(found$pstate[[2]], found$std.err[[2]])
    }
    table <- estimates(
      rows,
      truth,
      prevalence,
      ppv,
      regions = regions_by(g),
      with = list(counts = "k")
    )
    first <- rows[rows$g == 1, ]
    expected <- cbind(theirs(first), theirs(first[first$risk > 0.5, ]))
    expect_equal(table$estimate[1:2], expected[1, ])
    expect_equal(normal_error(table)[1:2], expected[2, ], tolerance = 0.1)
    bins <- calibrate_bins(first, !!truth, risk, breaks = 0:2 / 2, counts = k)
    expect_equal(tidy(bins)$estimate[[2]], expected[1, 2])
  }
})

test_that("the limits are honest on 200 rows, where dropping rows is not", {
  withr::local_seed(1)
  expect_lte(max(censored_misses(400)), 0.08)
  expect_gt(censored_misses(100, drop = TRUE)["above", "oe"], 0.3)
})

test_that("a region with nobody left at the horizon has no estimate", {
  rows <- transform(withr::with_seed(1, followed_rows(300)), g = 1:2)
  rows$time[rows$g == 2] <- rows$time[rows$g == 2] / 3
  table <- estimates(
    rows,
    event_by(time, status, 1),
    prevalence <= 0.9,
    auc >= 0.1,
    regions = regions_by(g)
  )
  expect_equal(is.na(table$estimate), c(FALSE, FALSE, TRUE, TRUE))
  expect_equal(as.character(table$status[3:4]), rep("undecided", 2))
})

test_that("the other verbs allow for censoring as the metrics do", {
  rows <- transform(
    withr::with_seed(1, followed_rows(900)),
    g = 1:2,
    id = 1:300
  )
  truth <- event_by(time, status, 1)
  rows$old <- rev(rows$risk)
  table <- estimates(rows, truth, error, sensitivity, brier)
  expect_equal(
    tidy(certify_regions(rows, truth, risk))$error,
    table$estimate[[1]]
  )
  curve <- tidy(certify_curve(
    rows,
    truth,
    risk,
    thresholds = 0.5,
    adjust = "none"
  ))
  expect_equal(curve$lower[[1]], table$lower[[2]])
  models <- tidy(compare_models(
    rows,
    truth,
    risk,
    old,
    metric = c("error", "brier")
  ))
  expect_equal(models$estimate, table$estimate[c(1, 3)])
  expect_equal(
    (models$lower + models$upper) / 2,
    models$difference,
    tolerance = 0.1
  )
  groups <- compare_groups(rows, truth, risk, regions_by(g), metric = "ppv")
  expect_equal(
    tidy(groups)$estimate,
    estimates(rows, truth, ppv, regions = regions_by(g))$estimate
  )
  cut <- certify_threshold(
    rows,
    truth,
    risk,
    require = requirements(sensitivity >= 0.7)
  )
  expect_equal(cut$threshold, 1 - exp(-0.4), tolerance = 0.01)
  for (fit in list(groups, cut, calibrate_bins(rows, truth, risk))) {
    expect_equal(glance(fit)$guarantee, "approximate")
    expect_draws(autoplot(fit))
  }
  # Copies within a cluster add nothing.
  copies <- transform(rows[rep(1:900, 2), ], id = 1:900)
  clustered <- estimates(copies, truth, error, with = list(cluster = "id"))
  expect_equal(clustered$upper, table$upper[[1]], tolerance = 0.002)
})

test_that("one censored row does not change what a clustered rate means", {
  rows <- data.frame(id = rep(1:600, each = 10), visit = 1:10)
  rows$status <- rows$id %% 2 == 1 | rows$visit == 1
  rows$time <- ifelse(rows$status, 0.5, 2)
  rows$risk <- ifelse(rows$status & rows$id %% 4 != 0, 0.9, 0.1)
  sensitivity <- function(rows, cap) {
    with <- list(cluster = "id", cluster_cap = cap)
    estimates(
      rows,
      event_by(time, status, 1),
      "sensitivity",
      with = with
    )$estimate
  }
  censored <- transform(rows, time = replace(time, 12, 0.9))
  expect_equal(sensitivity(rows, 1), 0.75)
  expect_refusal(sensitivity(censored, 1), "combination", "cluster_cap = Inf")
  expect_equal(
    sensitivity(censored, Inf),
    sensitivity(rows, 10),
    tolerance = 0.001
  )
})

test_that("an estimate exists unless its cell's last row is censored", {
  rows <- data.frame(
    time = c(1:20 / 5, rep(c(2, 6), c(10, 90))),
    st = rep(c(0, 1, 0), c(1, 29, 90)),
    risk = rep(c(0.9, 0.1), c(20, 100))
  )
  truth <- event_by(time, st, 5)
  table <- estimates(rows, truth, ppv, sensitivity, specificity)
  expect_equal(table$estimate, c(1, 2 / 3, 1))
  cut <- certify_threshold(
    rows,
    truth,
    risk,
    require = requirements(specificity >= 0.8)
  )
  expect_equal(tidy(cut)$estimate[1:2], c(1, 2 / 3))
  rows$st[[20]] <- 0
  expect_equal(estimates(rows, truth, ppv)$estimate, NA_real_)
})

test_that("one group's weights are no part of another's limits", {
  heavy <- transform(
    enrolled_rows(seed = 2),
    st = st * (time <= could %% 102),
    time = pmin(time, could %% 102)
  )
  rows <- rbind(cbind(enrolled_rows(), g = "a"), cbind(heavy, g = "b"))
  rows$risk <- rows$p
  rows$old <- rows$p / 2
  limits <- function(rows, by = NULL) {
    truth <- event_by("time", "st", 100)
    change <- compare_models(
      rows,
      truth,
      "risk",
      "old",
      by,
      metric = "brier",
      adjust = "none"
    )
    cbind(estimates(rows, truth, "oe", regions = by)$upper, tidy(change)$upper)
  }
  alone <- rbind(limits(rows[rows$g == "a", ]), limits(rows[rows$g == "b", ]))
  expect_equal(limits(rows, regions_by(g)), alone)
  expect_equal(limits(rows, regions(g == "a", g == "b")), alone)
})

test_that("the unseen row of an O/E is as heavy as its region's heaviest", {
  # Nine in ten are censored at once, so each of the rest stands for ten.
  rows <- data.frame(time = rep(c(0.1, 2), c(900, 100)), st = 0, risk = 0.02)
  upper <- estimates(rows, event_by(time, st, 1), oe)$upper
  followed <- estimates(rows[901:1000, ], event_by(time, st, 2), oe)$upper
  expect_equal(upper, followed, tolerance = 0.05)
})

test_that("times that differ only by rounding are tied, as in survfit()", {
  withr::local_seed(1)
  entry <- round(runif(2000, 20, 80), 1)
  event <- ceiling(rexp(2000, 0.05) * 10) / 10
  since_entry <- function(time) round(entry + time, 1) - entry
  rows <- data.frame(
    years = since_entry(pmin(event, 5)),
    st = event <= 5,
    risk = 0.2
  )
  table <- estimates(rows, event_by(years, st, 5), prevalence)
  expect_equal(table$estimate, mean(event <= 5))
  expect_equal(table$guarantee, "finite-sample")
  rows$could <- since_entry(5)
  expect_equal(
    estimates(rows, event_by(years, st, 5, follow_up = could), prevalence),
    table
  )
  lost <- ceiling(rexp(2000, 0.3) * 10) / 10
  rows <- data.frame(
    years = since_entry(pmin(event, lost)),
    st = event <= lost,
    risk = 0.2
  )
  curve <- survival::survfit(survival::Surv(years, st) ~ 1, rows)
  expect_equal(
    estimates(rows, event_by(years, st, 5), prevalence)$estimate,
    1 - summary(curve, times = 5.01)$surv
  )
})

test_that("a table's counts are of what was seen", {
  withr::local_seed(1)
  rows <- followed_rows(400)
  fit <- certify_regions(
    rows,
    event_by(time, status, 1),
    risk,
    metric = "false_discovery"
  )
  flagged <- rows[rows$risk > 0.5, ]
  expect_equal(tidy(fit)$n, nrow(flagged))
  expect_equal(tidy(fit)$errors, sum(flagged$time > 1))
})

test_that("tallies that are made in turn give what those held together do", {
  skip_if_quick()
  rows <- withr::with_seed(1, cbind(followed_rows(600), g = 1:2))
  certify <- function() {
    certify_metrics(
      rows,
      event_by(time, status, 1),
      risk,
      regions_by(g),
      adjust = "regions",
      require = requirements(auc >= 0.5, oe <= 1.5, ppv)
    )
  }
  held <- certify()
  local_internal("most_held_rows", 10)
  expect_equal(certify(), held)
})

test_that("pooling nearly equal values leaves a censored curve as it was", {
  rows <- withr::with_seed(1, cbind(followed_rows(6000), g = 1:2, k = 1:3))
  curve <- function() {
    tidy(certify_curve(
      rows,
      event_by(time, status, 1),
      risk,
      regions_by(g),
      counts = k,
      thresholds = c(0.1, 0.4),
      metric = c("sensitivity", "ppv", "f1", "net_benefit")
    ))
  }
  apart <- curve()
  local_internal("most_unpooled_rows", 10)
  pooled <- curve()
  expect_equal(pooled$estimate, apart$estimate, tolerance = 1e-12)
  expect_equal(pooled, apart, tolerance = 1e-6)
  expect_false(identical(pooled$lower, apart$lower))
})
