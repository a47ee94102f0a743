strata_fit <- function(flagged, sizes, prevalence, ...) {
  certify_metrics(
    flagged_counts(flagged, sizes), # nolint
    "y",
    "test",
    counts = "n",
    prevalence = prevalence,
    adjust = "none",
    ...
  )
}

strata_tally_of <- function(rows, metric, prevalence) {
  outcome <- no_outcome(list(event = quote(y), flag = quote(test)))
  source <- new_source(rows, rows$n)
  source$sampling$held$strata <- list(
    expr = quote(y),
    shares = c(1 - prevalence, prevalence)
  )
  tally_whole(list(source = source, outcome = outcome), metric_named(metric))
}

test_that("the predictive values are the population's, with narrow limits", {
  fit <- strata_fit(c(180, 20), c(200, 200), 0.01)
  table <- tidy(fit, conf.int = TRUE)
  ppv <- table[table$metric == "ppv", ]
  expect_equal(ppv$estimate, 0.083333, tolerance = 1e-5)
  expect_equal(
    table$estimate[table$metric == "npv"],
    0.998879,
    tolerance = 1e-6
  )
  # Between two limits at half the level, and the large-sample ones.
  expect_true(ppv$lower > 0.0540 && ppv$lower < 0.060)
  expect_true(ppv$upper > 0.114 && ppv$upper < 0.1323)
  # Mercaldo's interval, with each class's variance over n - 1.
  error <- sqrt((0.1 / 0.9 + 0.9 / 0.1) / 199)
  expect_equal(
    c(ppv$conf.low, ppv$conf.high),
    plogis(qlogis(1 / 12) + qnorm(c(0.025, 0.975)) * error)
  )
})

test_that("where one class is all that counts, it gets most of the level", {
  for (prevalence in c(1e-7, 1 - 1e-7)) {
    wrong <- if (prevalence < 0.5) 20 else 30
    found <- tidy(strata_fit(
      c(170, 20),
      c(200, 200),
      prevalence,
      require = requirements(error)
    ))
    levels <- c(
      pbinom(wrong, 200, found$upper),
      pbinom(wrong - 1, 200, found$lower, lower.tail = FALSE)
    )
    expect_true(all(levels <= 0.05 & levels > 0.04))
  }
})

test_that("the limits hold at every sensitivity and specificity", {
  sizes <- c(5, 7)
  samples <- expand.grid(a = 0:sizes[[1]], b = 0:sizes[[2]])
  rates <- plogis(seq(-5, 5, 0.125))
  truths <- expand.grid(hit = rates, alarm = rates)
  chance <- outer(truths$hit, samples$a, function(p, k) dbinom(k, 5, p)) *
    outer(truths$alarm, samples$b, function(p, k) dbinom(k, 7, p))
  worst <- function(truth, lower, upper) {
    max(
      rowSums(chance * outer(truth, lower %|% 0, "<")),
      rowSums(chance * outer(truth, upper %|% 1, ">"))
    )
  }
  for (prevalence in c(0.01, 0.4)) {
    found <- do.call(
      rbind,
      Map(
        function(a, b) {
          wanted <- requirements(ppv, npv, error, f1)
          fit <- strata_fit(c(a, b), sizes, prevalence, require = wanted)
          tidy(fit, conf.int = TRUE, conf.level = 0.9)
        },
        samples$a,
        samples$b
      )
    )
    caught <- prevalence * truths$hit
    missed <- prevalence - caught
    alarms <- (1 - prevalence) * truths$alarm
    true <- list(
      ppv = caught / (caught + alarms),
      npv = 1 - missed / (1 - caught - alarms),
      error = missed + alarms,
      f1 = 2 * caught / (2 * caught + missed + alarms)
    )
    for (name in names(true)) {
      own <- found[found$metric == name, ]
      expect_lte(worst(true[[name]], own$lower, own$upper), 0.05)
    }
    own <- found[found$metric == "error", ]
    expect_gt(worst(true$error, own$conf.low, own$conf.high), 0.05)
  }
})

test_that("a p-value is the level at which the limit meets the target", {
  bound <- bound_named("strata")
  withr::local_seed(1)
  for (i in 1:20) {
    sizes <- sample(c(15, 60, 400), 2, TRUE)
    rows <- flagged_counts(rbinom(2, sizes - 2, c(0.8, 0.2)) + 1, sizes)
    metric <- sample(c("ppv", "npv", "flagged", "f1"), 1)
    tally <- strata_tally_of(rows, metric, 10^runif(1, -3, -0.3))
    level <- 10^runif(1, -4, -1)
    limits <- bound_limits(bound, tally, level)
    p_at <- function(nudge) {
      c(
        bound_p_values(bound, tally, limits$upper + nudge),
        bound_p_values(bound, tally, limits$lower - nudge, FALSE)
      )
    }
    nudge <- 1e-4 * (limits$upper - limits$lower)
    expect_true(all(p_at(nudge) <= level & p_at(-nudge) > level))
    wider <- bound_limits(bound, tally, level / 2)
    expect_true(wider$lower < limits$lower && wider$upper > limits$upper)
  }
})

test_that("a class's corners hold every row that it could have", {
  withr::local_seed(1)
  rows <- data.frame(score = c(0, 1, runif(98)), score2 = runif(100))
  rows[c("flag", "flag2", "wrong", "wrong2")] <- rbinom(400, 1, 0.5)
  summed <- Filter(is_summed, lapply(names(known_metrics), priced_metric, 0.2))
  paired <- lapply(summed, function(metric) {
    paired_metric(c(metric, bound = "exact"), second_metric(metric), FALSE)
  })
  for (metric in c(summed, Filter(is_summed, paired))) {
    for (event in 0:1) {
      parts <- metric_values(metric, c(rows, event = event))
      corners <- stratum_corners(metric, event)
      for (ratio in c(0, 0.3, 1, 2)) {
        z <- parts$among * (parts$num - ratio * parts$den)
        ends <- range(0, corners$num - ratio * corners$den)
        expect_true(all(z >= ends[[1]] - 1e-12 & z <= ends[[2]] + 1e-12))
      }
    }
  }
})

test_that("with no false alarm, the ordinary interval still allows for some", {
  table <- tidy(strata_fit(c(180, 0), c(200, 200), 0.01), conf.int = TRUE)
  ppv <- table[table$metric == "ppv", ]
  expect_equal(ppv$estimate, 1)
  expect_lt(max(ppv$lower, ppv$conf.low), 0.4)
})

test_that("limits in regions hold together, where plain ones do not", {
  skip_if_quick()
  # Group a has 70% of the events and 40% of the rest.
  mass <- 0.02 * c(0.7, 0.3) + 0.98 * c(0.4, 0.6)
  caught <- 0.02 * c(0.7, 0.3) * pnorm(1)
  ppv <- caught / (caught + 0.98 * c(0.4, 0.6) * pnorm(-1))
  true <- c(rbind(ppv, 0.02 * c(0.7, 0.3) / mass))
  withr::local_seed(1)
  failed <- replicate(100, {
    rows <- transform(case_control_rows(40, 80), test = x > 1)
    vapply(
      list(0.02, NULL),
      function(prevalence) {
        found <- tidy(certify_metrics(
          rows,
          y,
          test,
          regions_by(g),
          require = requirements(ppv, prevalence),
          delta = 0.2,
          prevalence = prevalence
        ))
        c(any(found$lower > true), any(found$upper < true))
      },
      logical(2)
    )
  })
  expect_valid(failed[1, 1, ], 0.2)
  expect_valid(failed[2, 1, ], 0.2)
  expect_invalid(failed[1, 2, ], 0.2)
})

test_that("a chosen threshold meets its target in the population", {
  skip_if_quick()
  flagged <- function(x) 0.02 * pnorm(2 - x) + 0.98 * pnorm(-x)
  withr::local_seed(2)
  chosen <- replicate(30, {
    rows <- case_control_rows(60, 150)
    choose <- function(...) {
      certify_threshold(
        rows,
        y,
        x,
        probability = FALSE,
        delta = 0.2,
        prevalence = 0.02,
        ...
      )$threshold
    }
    c(
      choose(require = requirements(flagged <= 0.1)),
      choose(require = requirements(ppv >= 0.08), thresholds = 2:10 / 5)
    )
  })
  expect_gt(mean(!is.na(chosen)), 0.7)
  expect_valid((flagged(chosen[1, ]) > 0.1) %in% TRUE, 0.2)
  ppv <- 0.02 * pnorm(2 - chosen[2, ]) / flagged(chosen[2, ])
  expect_valid((ppv < 0.08) %in% TRUE, 0.2)
})
