# Each share of delta, against its formula. tools/mutate.R drops each in
# turn.

upper_at <- function(k, n, level) qbeta(level, k + 1, n - k, lower.tail = FALSE)
lower_at <- function(k, n, level) qbeta(level, k, n - k + 1)
people <- make_people(900)

test_that("a table of regions and metrics shares delta among its rows", {
  table <- tidy(certify_regions(
    people,
    died,
    risk,
    regions_by(site),
    metric = c("error", "false_negative")
  ))
  expect_equal(table$error_upper, upper_at(table$errors, table$n, 0.05 / 6))
  table <- tidy(certify_metrics(
    people,
    died,
    risk,
    regions_by(site),
    require = requirements(accuracy, ppv >= 0.5)
  ))
  expect_equal(
    table$lower,
    lower_at(table$estimate * table$n, table$n, 0.05 / 6)
  )
  expect_equal(plan_labels(n_regions = 5)$n, ceiling(log(0.01) / log(0.9)))
})

test_that("bins share delta among their sides too", {
  bins <- function(verb, ...) {
    tidy(verb(transform(people, w = 1), died, risk, breaks = 0:3 / 3, ...))
  }
  table <- bins(calibrate_bins)
  expect_equal(table$upper, upper_at(table$events, table$n, 0.05 / 6))
  expect_equal(
    bins(calibrate_shift, weights = w, max_weight = 1)$upper,
    table$upper
  )
  expect_equal(
    bins(calibrate_online)$upper,
    cpp_anytime_limits(table$events, table$n, 0.05 / 3)$upper
  )
  n <- plan_bins(0.2, 5, n_regions = 2)$n
  width <- function(n) {
    upper_at(n / 2, n, 0.05 / 20) - lower_at(n / 2, n, 0.05 / 20)
  }
  expect_true(width(n) <= 0.2 && width(n - 1) > 0.2)
})

test_that("betting limits give each side half of the level", {
  x <- rep(c(0, 0.5, 1), c(80, 15, 5))
  wealth <- function(r) {
    mean(sapply(2^(-0.25 - 0:27 / 2), function(s) {
      prod(1 - s * (x - r) / (1 - r))
    }))
  }
  expect_equal(
    wealth(limits_of(tally_of(x), 0.05, "anytime")$upper),
    40,
    tolerance = 1e-6
  )
  expect_equal(
    bound_needed(bound_named("anytime"), tally_of(x), 0.2, 0.05),
    cpp_units_to_decide(tally_of(x), 0.2, 0.025, TRUE)
  )
})

test_that("weak spots share their delta", {
  withr::local_seed(1)
  rows <- data.frame(x = runif(3000), y = TRUE)
  rows$guess <- runif(3000) > ifelse(abs(rows$x - 0.5) > 0.35, 0.6, 0)
  table <- tidy(discover_regions(rows, y, guess, x, max_rules = 2))
  weak <- table[table$status == "untrusted", ]
  expect_equal(nrow(weak), 2)
  expect_equal(weak$error_lower, lower_at(weak$errors, weak$n, 0.05 / 2))
})

test_that("a region of cutoffs has a share only if it could pass", {
  # 0.9^30 is between 0.05 / 2 and 0.05.
  expect_equal(
    hopeful_regions(c(30, 40), list(alpha = 0.1, delta = 0.05), TRUE),
    c(FALSE, TRUE)
  )
})

test_that("comparisons of models share delta, and split it for two intervals", {
  people$old <- people$risk > 0.3
  compare <- function(metric, old = "old") {
    tidy(compare_models(
      people,
      died,
      risk,
      tidyselect::all_of(old),
      regions_by(sex),
      metric = metric
    ))[1, ]
  }
  women <- people[people$sex == "F", ]
  paired <- with(women, ((risk > 0.5) != died) - (old != died))
  expect_equal(
    compare("error")$upper,
    2 * limits_of(tally_of((paired + 1) / 2), 0.05 / 2)$upper - 1
  )
  expect_equal(
    compare("ppv")$upper,
    with(
      women,
      upper_at(sum(died[risk > 0.5]), sum(risk > 0.5), 0.05 / 4) -
        lower_at(sum(died[old]), sum(old), 0.05 / 4)
    )
  )
  oe <- limits_of(
    tally_of(women$died + 0, women$risk, metric_named("oe")),
    0.05 / 8
  )
  expect_equal(compare("oe", "risk")$upper, oe$upper - oe$lower)
})

test_that("groups share delta, and pay for choosing the highest", {
  rows <- data.frame(
    g = rep(1:3, each = 2),
    flag = c(TRUE, FALSE),
    k = c(50, 50, 60, 40, 70, 30)
  )
  compare <- function(set) {
    tidy(compare_groups(
      rows,
      estimate = flag,
      regions = set,
      counts = k,
      ratio = 0.8
    ))[1, ]
  }
  apart <- compare(regions(g == 1, g == 2, g == 3))
  expect_equal(
    apart$lower,
    lower_at(50, 100, 0.05 / 6) / upper_at(70, 100, 0.05 / 6)
  )
  expect_equal(
    apart$upper,
    upper_at(50, 100, 0.05 / 12) / lower_at(70, 100, 0.05 / 12)
  )
  steps <- cpp_staircase(0.05 / 3, 1 / 2)
  expect_equal(
    compare(regions_by(g))$lower,
    min(lower_at(50, 100, steps$first) / upper_at(70, 100, steps$second))
  )
})

test_that("a staircase's area is its level", {
  for (level in c(0.4, 0.05, 1e-9)) {
    for (lean in c(0.02, 0.5, 1, 8)) {
      steps <- as.data.frame(cpp_staircase(level, lean))
      steps <- steps[order(steps$second), ]
      expect_false(is.unsorted(-steps$first))
      area <- steps$second[[1]] + sum(diff(c(steps$second, 1)) * steps$first)
      expect_equal(area / level, 1, tolerance = 1e-6)
    }
  }
})

test_that("a judge takes two fifths of the level from the labels", {
  withr::local_seed(1)
  rows <- data.frame(
    y = runif(20500) < 0.2,
    guess = FALSE,
    coin = runif(20500) < 0.5
  )
  rows$same <- rows$y
  judged <- function(judge, ...) {
    certify_regions(
      rows[1:500, ],
      y,
      guess,
      proxy = tidyselect::all_of(judge),
      unlabelled = rows[-(1:500), -1],
      ...
    )
  }
  k <- sum(rows$y[1:500])
  table <- tidy(judged("coin", alpha = 0.21))
  expect_equal(table$error_upper, upper_at(k, 500, 0.03))
  expect_equal(
    table$n_needed,
    cpp_rows_to_decide(k + 0, 500, 0.21, 0.03, FALSE)
  )
  # With a faultless judge, y - 0.8 judge is 0.2 y. Given the rate r it lies 0.2
  # r lower, and could be as much as 1 - 0.2 r.
  steps <- cpp_staircase(0.02, 2 * sqrt(500 / 20000))
  rejects <- function(r) {
    shifts <- 0.8 *
      (upper_at(sum(rows$y[-(1:500)]), 20000, steps$second) - r) -
      0.2 * r
    tails <- sapply(shifts, function(shift) {
      cpp_exponential_tail(c(0, 0.2, 1) + shift, c(500 - k, k, 1), TRUE)
    })
    all(tails <= steps$first)
  }
  upper <- tidy(judged("same"))$error_upper
  expect_true(rejects(upper) && !rejects(upper - 1 / (80 * sqrt(500))))
})

test_that("sets share delta among regions and labels", {
  table <- tidy(certify_sets(
    people,
    died,
    risk,
    regions_by(sex),
    by_label = TRUE
  ))
  expect_equal(round(table$error * table$n), qbinom(0.05 / 4, table$n, 0.1) - 1)
})

test_that("a monitor shares delta among its claims", {
  fit <- certify_metrics(
    people,
    died,
    risk,
    regions_by(site),
    require = requirements(between(flagged, 0.01, 0.9))
  )
  expect_equal(
    glance(monitor_regions(fit, people, site, delta = 0.1))$alarm_at,
    6 / 0.1
  )
})

test_that("measures of coverage and success share delta between their sides", {
  table <- assess_coverage(
    data.frame(y = "a", g = 1:2, .pred_set = "{a}"),
    y,
    regions_by(g)
  )
  expect_equal(table$validity_lower, lower_at(table$n, table$n, 0.05 / 6))
  sure <- function(rows) function(new) data.frame(.pred_set = "{1}")
  result <- measure_success(
    sure,
    function(n) sim_point(n, 1),
    5,
    runs = 4,
    n_test = 5
  )
  expect_equal(result$success_lower, lower_at(4, 4, 0.025))
})

test_that("a grid's cells share delta, and are chosen at that level", {
  rows <- slope_rows(2000)
  table <- tidy(learn_lipschitz(rows, y ~ a, 1, method = "grid", limits = 0:1))
  expect_equal(
    table$mean_upper,
    upper_at(table$events, table$n, 0.05 / (2 * nrow(table)))
  )
  cells <- unique(ceiling(1 / 2^seq(1, -6, by = -0.125)))
  each <- 2000 / cells
  widths <- 2 * upper_at(each / 2, each, 0.05 / (2 * cells)) - 1 + 2 / cells
  expect_equal(nrow(table), cells[[which.min(widths)]])
})

test_that("a hypothesis class's steps have the shares of their proofs", {
  withr::local_seed(1)
  rows <- threshold_rows(3000)
  pool <- data.frame(x = runif(4000))
  learn <- function(...) {
    learn_label_sets(
      rows,
      y ~ x,
      class_thresholds(),
      regions(x < 0.3, x > 0.7),
      unlabelled = pool,
      ...
    )
  }
  share <- 0.05 / 2
  deviation <- function(n, level) sqrt(2 * log(4 / level) / n)
  inside <- c(sum(pool$x < 0.3), sum(pool$x > 0.7))
  mass <- function(level) inside / 4000 - sqrt(log(1 / level) / 8000)
  expect_equal(
    tidy(learn(bound = "thesis"))$error_upper,
    deviation(3000, share / 2) / mass(share / 4)
  )
  loose <- learn(bound = "thesis", method = "decisiveness", approx_error = 0.01)
  expect_equal(loose$allowance, floor(2 * 3000 * deviation(3000, share / 4)))
  expect_equal(
    tidy(loose)$error_upper,
    (0.01 + deviation(4000, share / 4)) / mass(share / 8)
  )
  sharp <- learn(method = "decisiveness", approx_error = 0.01)
  expect_equal(sharp$allowance, qbinom(1 - 0.05 / 3, 3000, 0.01))
  expect_equal(
    tidy(sharp)$error_upper,
    0.01 / lower_at(inside, 4000, share / 3) + upper_at(0, inside, share / 3)
  )
})

test_that("the median of the AUC's dealings takes about half the level", {
  # With every pair won, all the dealings agree.
  lower <- function(others) {
    rows <- data.frame(y = c(TRUE, FALSE), p = c(0.9, 0.1), k = c(20, others))
    tidy(certify_metrics(
      rows,
      y,
      p,
      counts = k,
      require = requirements(auc >= 0.9)
    ))
  }
  expect_equal(lower(99)$lower, (0.05 * 26 / 51)^(1 / 20))
  expect_equal(lower(100)$lower, 0.05^(1 / 20))
  expect_gt(lower(99)$n_needed, lower(100)$n_needed)
})

test_that("adjust shares delta among the regions, or not at all", {
  upper <- function(adjust) {
    tidy(certify_regions(
      people,
      died,
      risk,
      regions_by(site),
      metric = c("error", "false_negative"),
      adjust = adjust
    ))
  }
  table <- upper("regions")
  expect_equal(table$error_upper, upper_at(table$errors, table$n, 0.05 / 3))
  expect_equal(upper("none")$error_upper, upper_at(table$errors, table$n, 0.05))
})

test_that("a threshold shares delta among its sides, and its own regions", {
  rows <- data.frame(p = 1:2000 / 2001, g = rep(1:2, each = 2), y = 0:1)
  rows$p <- (rows$p + rows$y) / 2
  missed <- function(..., per_region = FALSE) {
    fit <- certify_threshold(
      rows,
      y,
      p,
      regions_by(g),
      require = requirements(sensitivity >= 0.8, ...),
      per_region = per_region
    )
    table <- tidy(fit)
    round(500 * (1 - min(table$estimate[table$metric == "sensitivity"])))
  }
  allowed <- function(level) qbinom(level, 500, 0.2) - 1
  expect_equal(missed(), allowed(0.05))
  expect_equal(missed(specificity >= 0.5), allowed(0.05 / 2))
  expect_equal(missed(per_region = TRUE), allowed(0.05 / 2))
  expect_lte(missed(specificity >= 0.5, ppv >= 0.5), allowed(0.05 / 3))
})

test_that("a curve shares delta among its points", {
  for (case in list(list("all", 18), list("regions", 6), list("none", 1))) {
    table <- tidy(certify_curve(
      people,
      died,
      risk,
      regions_by(site),
      thresholds = 1:3 / 4,
      adjust = case[[1]]
    ))
    expect_equal(
      table$upper,
      upper_at(round(table$estimate * table$n), table$n, 0.05 / case[[2]])
    )
  }
})

test_that("intervals share delta among the regions", {
  rows <- data.frame(y = rep(1:200, each = 3) + 0, guess = 0, g = 1:3)
  table <- tidy(certify_intervals(rows, y, guess, regions_by(g)))
  expect_equal(table$cutoff, rep(201 - qbinom(0.05 / 3, 200, 0.1), 3))
  few <- certify_intervals(rows[1:60, ], y, guess, regions_by(g))
  expect_match(
    printed(summary(few)),
    paste("needs at least", ceiling(log(0.05 / 3) / log(0.9)), "rows")
  )
})

test_that("a scan shares delta among its slices' limits and the overall ones", {
  scan <- scan_regions(people, died, risk, c(age, sex))
  table <- tidy(scan)
  errors <- round(table$estimate * table$n)
  expect_equal(table$upper, upper_at(errors, table$n, 0.02 / 7))
  expect_equal(
    table$overall_upper[[1]],
    upper_at(sum(errors) / 2, scan$n_tested, 0.005)
  )
})

test_that("the checks of a sample share one chance in 1,000", {
  expect_equal(level_of_a_sign(4), 0.001 / 4)
  expect_equal(2000 * sum(level_of_a_sign(2, 1:1e5)), 1, tolerance = 1e-4)
  rows <- new_source(data.frame(x = 1:2))
  layers <- freeze_regions(regions(x > 0, x > 1), NULL, rows_of(rows), NULL)
  evident <- function(most) {
    is_evident(function(codes) most * anyNA(codes), layers, rows)
  }
  expect_equal(c(evident(1990), evident(2010)), c(FALSE, TRUE))

  # Two tests of days, at a second look.
  warns <- function(p) {
    freedom <- 30 / contrast_overlap(1)
    sums <- data.frame(
      name = "day",
      loss = c("a", "b"),
      run = 3,
      contrasts = 30,
      short = TRUE,
      total = 30 * c(qchisq(p, freedom, lower.tail = FALSE) / freedom, 1)
    )
    !is.null(suppressWarnings(judge_days(sums, 2)))
  }
  expect_equal(vapply(c(0.99, 1.01) * 0.001 / 2 / 6, warns, NA), c(TRUE, FALSE))

  # All of k rows have a value that half of the population has. There are two
  # sides, two values and two kinds of test, for each column.
  refuses <- function(k, columns) {
    counts <- list(x = list(rows = rbind(c(1e9, 1e9)), drawn = rbind(c(k, 0))))
    inherits(try(check_simple_draw(rep(counts, columns), 1), TRUE), "try-error")
  }
  for (columns in c(1, 4)) {
    expect_equal(
      vapply(11:16, refuses, NA, columns),
      2^-(11:16) < 0.001 / 8 / columns
    )
  }
  # One cell has one row of each of some pairs, and the other is not even.
  pooled <- function(pairs) {
    drawn <- rbind(rep(1, pairs), c(2, numeric(pairs - 1)))
    is_too_even(
      list(x = list(rows = matrix(2, 2, pairs), drawn = drawn)),
      c(1, 1)
    )[[1]]
  }
  expect_equal(
    vapply(12:17, pooled, NA),
    2^(12:17) / choose(2 * 12:17, 12:17) < 0.001 / 4
  )
})

test_that("a ratio far from 1 has a staircase of its own, at the whole level", {
  limits <- function(k, n = 200) {
    tally <- new_tally(c(n, n), k + 0, metric_named("flagged"))
    bound <- bound_named(
      "groups",
      inner = bound_named("exact"),
      scale = "ratio",
      reference = 2L,
      apart = TRUE,
      best = "highest",
      binary = TRUE
    )
    unlist(bound_summary(bound, tally, 0.05)[1, c("lower", "upper")])
  }
  steps <- cpp_staircase(0.05, 2^2.5)
  found <- limits(c(180, 20))
  expect_equal(
    found[["upper"]],
    max(upper_at(180, 200, steps$first) / lower_at(20, 200, steps$second))
  )
  expect_true(found[["lower"]] > 5.7 && found[["upper"]] < 15.1)
  expect_equal(unname(rev(limits(c(20, 180)))), unname(1 / found))

  counts <- expand.grid(0:9, 0:9)
  each <- apply(counts, 1, limits, 9)
  rates <- expand.grid(1:39 / 40, 1:39 / 40)
  failures <- apply(rates, 1, function(rate) {
    chance <- dbinom(counts[[1]], 9, rate[[1]]) *
      dbinom(counts[[2]], 9, rate[[2]])
    ratio <- rate[[1]] / rate[[2]]
    max(sum(chance[each[1, ] > ratio]), sum(chance[each[2, ] < ratio]))
  })
  expect_lte(max(failures), 0.05)
  expect_gt(max(failures), 0.02)
})

test_that("the checks of a guide share one chance in 1,000", {
  # Ten pairs, all across the tables, have a chance of 1 in 1,024.
  paired <- function(k) {
    are_paired(c(1:k, 1:k), c(1:k, 1:k), rep(c(TRUE, FALSE), each = k))
  }
  sizes <- 9:13
  expect_equal(vapply(sizes, paired, NA), 2^-sizes <= 0.001 / 4)
  expect_equal(
    vapply(sizes, function(k) is_same_sample(1:k, k:1), NA),
    factorial(sizes) / sizes^sizes <= 0.001 / 4
  )

  tally <- function(k) new_tally(1000, k + 0, metric_named("error"))
  limits <- function(k) {
    bound_summary(bound_named("approximate"), tally(k), 0.001 / 2)
  }
  errors <- 105:135
  noted <- vapply(
    errors,
    function(k) !is.null(weigh_guide(tally(k), tally(200))$note),
    NA
  )
  expect_setequal(noted, c(TRUE, FALSE))
  expect_equal(
    noted,
    vapply(errors, function(k) limits(k)$upper, 0) < limits(200)$lower
  )
})

test_that("a monitor's test of which rows have labels allows for its horizon", {
  fit <- certify_regions(people, died, risk, alpha = 0.4)
  # Just the flagged half of the rows have their labels.
  is_held <- function(k) {
    rows <- data.frame(
      month = 1,
      risk = rep(c(0.9, 0.1), each = k),
      died = rep(c(TRUE, NA), each = k)
    )
    watch <- suppressWarnings(
      monitor_regions(fit, rows, month, horizon = 10, na_rm = TRUE)
    )
    tidy(watch)$waiting > 0
  }
  sizes <- 6:10
  expect_equal(
    vapply(sizes, is_held, NA),
    1 / choose(2 * sizes, sizes) <= 0.001 / 2 / 10
  )
})

test_that("a finding about one answer allows for every choice before it", {
  expect_equal(level_of_an_answer(0.05, 2, 3, 7), 0.05 / 42)
})

test_that("what approximate limits would decide is counted at each share", {
  withr::local_seed(1)
  rows <- data.frame(g = rep(1:20, each = 400), id = rep(1:1000, each = 8))
  rows$y <- TRUE
  rows$guess <- runif(8000) > 0.03 + rows$g / 300
  fit_by <- function(...) {
    certify_regions(rows, y, guess, regions_by(g), cluster = id, ...)
  }
  exact <- fit_by()
  decided <- function(...) {
    sum(
      tidy(exact)$status == "undecided" &
        tidy(fit_by(method = "approximate", ...))$status != "undecided"
    )
  }
  expect_equal(exact$n_decided_roughly, decided())
  expect_gt(decided(adjust = "none"), decided())
})

test_that("the first page's interval leaves 2.5% on each side", {
  fit <- certify_regions(people, died, risk)
  expect_equal(
    unlist(front_checks(fit)[c("low", "high")], use.names = FALSE),
    c(binom.test(tidy(fit)$errors, 900)$conf.int)
  )
})
