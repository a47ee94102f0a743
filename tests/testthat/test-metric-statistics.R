# The Gini, the Kolmogorov-Smirnov distance, the concordance, the intercept, the
# scaled Brier score and the MAPE, beside the packages that define them.

people <- make_people(800)
people$risk <- round(people$risk, 2) * 0.9 + 0.01
measured <- function(rows, truth, metric, ...) {
  required <- rlang::inject(requirements(!!as.symbol(metric)))
  fit <- certify_metrics(rows, {{ truth }}, "risk", require = required, ...)
  tidy(fit, conf.int = TRUE)
}

test_that("the Gini and its limits are twice the AUC's, less 1", {
  shown <- c("estimate", "lower", "upper", "conf.low", "conf.high")
  rows <- cbind(people, id = 1:400, older = people$age / 100)
  for (how in list(NULL, list(cluster = "id"), list(prevalence = 0.02))) {
    each <- lapply(c("auc", "gini"), function(metric) {
      rlang::inject(measured(rows, died, metric, !!!how))[shown]
    })
    expect_equal(c(each[[2]]), c(2 * each[[1]] - 1), tolerance = 1e-6)
  }
  change <- tidy(compare_models(
    rows,
    died,
    risk,
    older,
    metric = c("auc", "gini")
  ))
  expect_equal(
    c(change[2, c("lower", "upper")]),
    c(2 * change[1, c("lower", "upper")]),
    tolerance = 1e-6
  )
  skip_if_not_installed("pROC")
  curve <- pROC::roc(people$died, people$risk, quiet = TRUE)
  expect_equal(
    unlist(
      measured(people, died, "gini")[c("conf.low", "estimate", "conf.high")],
      use.names = FALSE
    ),
    2 * c(pROC::ci.auc(curve)) - 1
  )
})

test_that("the KS distance is that of ks.test(), whichever way scores run", {
  both <- split(people$risk, people$died)
  expected <- unname(suppressWarnings(ks.test(both[[1]], both[[2]]))$statistic)
  found <- measured(people, died, "ks")
  expect_equal(found$estimate, expected)
  expect_equal(found$guarantee, "finite-sample")
  n <- sort(lengths(both))
  steps <- cpp_staircase(0.05 / 2, sqrt(n[[1]] / n[[2]]))
  stray <- function(n, level) sqrt(log(1 / pmin(level, 0.5)) / (2 * n))
  expect_equal(
    c(expected - found$lower, found$upper - expected),
    c(
      max(stray(n[[1]], steps$first) + stray(n[[2]], steps$second)),
      sqrt(log(20) * sum(1 / n) / 2)
    )
  )
  limits <- c("estimate", "lower", "upper")
  counted <- aggregate(list(k = rep(1, 800)), people[c("died", "risk")], sum)
  for (same in list(
    measured(transform(people, risk = 1 - risk), died, "ks"),
    measured(counted, died, "ks", counts = "k"),
    measured(people, died, "ks", prevalence = 0.01),
    measured(local_table(people), died, "ks")
  )) {
    expect_equal(same[limits], found[limits])
  }
  expect_refusal(
    measured(people, died, "ks", cluster = "age"),
    "combination",
    "gini"
  )
  none <- measured(transform(people, died = FALSE), died, "ks")
  expect_equal(unlist(none[limits], use.names = FALSE), c(NA, 0, 1))
})

test_that("the KS distance's limits hold where every gap is near the largest", {
  withr::local_seed(1)
  # The gap is 0.3 at every score from 0.3 to 1. Each region is a run.
  rows <- data.frame(run = rep(1:400, each = 200), y = rep(0:1, c(140, 60)))
  rows$risk <- (runif(nrow(rows)) + 0.3 * rows$y) / 1.3
  found <- measured(
    rows,
    y,
    "ks",
    regions = regions_by("run"),
    adjust = "none",
    delta = 0.1
  )
  expect_valid(found$lower > 0.3, 0.1)
  expect_valid(found$upper < 0.3, 0.1)
  expect_invalid(found$estimate - qnorm(0.9) * found$std.error > 0.3, 0.1)
})

test_that("the intercept and the scaled Brier score are those of base R", {
  model <- glm(died ~ offset(qlogis(risk)), binomial, people)
  found <- measured(people, died, "intercept")
  expect_equal(found$estimate, unname(coef(model)))
  spread <- sd(residuals(model, "response")) * sqrt(800) * c(vcov(model))
  expect_equal(found$std.error, spread, tolerance = 1e-3)
  expect_equal(found$guarantee, "approximate")
  far <- data.frame(died = 1:10 > 1, risk = 1e-9)
  expect_equal(
    measured(far, died, "intercept")$estimate,
    qlogis(0.9) - qlogis(1e-9)
  )
  scaled <- function(rows) {
    1 - mean((rows$died - rows$risk)^2) / mean((rows$died - mean(rows$died))^2)
  }
  found <- measured(people, died, "scaled_brier")
  expect_equal(found$estimate, scaled(people))
  without <- vapply(1:800, function(i) scaled(people[-i, ]), 0)
  expect_equal(found$std.error, sd(without) * 799 / sqrt(800), tolerance = 0.03)
  for (metric in c("intercept", "scaled_brier")) {
    expect_true(is.na(
      measured(transform(people, died = FALSE), died, metric)$estimate
    ))
  }
})

test_that("the concordance is survival's, up to the horizon", {
  skip_if_not_installed("survival")
  withr::local_seed(1)
  rows <- data.frame(risk = round(runif(600), 1), k = 1:2, g = 1:3)
  ends <- round(cbind(rexp(600, 0.2 + rows$risk), rexp(600, 0.3)), 1)
  rows$time <- pmin(ends[, 1], ends[, 2])
  rows$status <- as.integer(ends[, 1] <= ends[, 2])
  harrell <- function(rows) {
    survival::concordance(
      survival::Surv(time, status == 1) ~ risk,
      rows,
      reverse = TRUE,
      ymax = 2
    )
  }
  found <- measured(rows, event_by(time, status, 2), "concordance")
  expect_equal(found$estimate, harrell(rows)$concordance)
  expect_equal(found$std.error, sqrt(harrell(rows)$var), tolerance = 0.002)
  expect_equal(
    measured(local_table(rows), event_by(time, status, 2), "concordance"),
    found
  )
  expect_equal(
    measured(
      rows,
      event_by(time, status, 2),
      "concordance",
      counts = "k",
      regions = regions_by("g")
    )$estimate,
    vapply(
      1:3,
      function(g) {
        harrell(rows[rep(1:600, rows$k * (rows$g == g)), ])$concordance
      },
      0
    )
  )
  # With nobody censored the times still count, and a competing event outlasts
  # every event.
  rows$status[rows$status == 0] <- 2
  expect_equal(
    measured(
      rows,
      event_by(time, status, 2, cause = 1, censored = character()),
      "concordance"
    )$estimate,
    harrell(transform(rows, time = ifelse(status == 2, 9, time)))$concordance
  )
  rows$older <- rev(rows$risk)
  truth <- event_by(time, status, 2, cause = 1, censored = character())
  change <- tidy(compare_models(
    rows,
    truth,
    risk,
    older,
    metric = "concordance"
  ))
  expect_true(change$better)
  expect_refusal(
    measured(people, died, "concordance"),
    "combination",
    "event_by"
  )
})

test_that("the MAPE is a share, and is proved where the amounts have a range", {
  rows <- data.frame(price = 100 + 1:200, risk = 100 + 1:200 + c(-20, 10))
  found <- measured(rows, price, "mape")
  expect_equal(found$estimate, mean(abs(rows$risk / rows$price - 1)))
  expect_equal(found$guarantee, "approximate")
  expect_equal(measured(local_table(rows), price, "mape"), found)
  ranged <- measured(rows, amount(price, range = c(50, 400)), "mape")
  expect_equal(ranged$guarantee, "finite-sample")
  same <- certify_metrics(
    rows,
    require = requirements(mean_of(abs(risk / price - 1), c(0, 7)))
  )
  expect_equal(ranged$upper, tidy(same)$upper)
  expect_refusal(
    measured(transform(rows, price = price - 101), price, "mape"),
    "range",
    "0 in 1 row"
  )
  skip_if_not_installed("modeldata")
  rows <- subset(modeldata::solubility_test, solubility != 0)
  found <- measured(transform(rows, risk = prediction), solubility, "mape")
  # From yardstick's mape(), which is in percent.
  expect_equal(100 * found$estimate, 73.0766324707)
})

test_that("a program's own metric keeps a name that vouch took later", {
  ks <- mean_of(age, c(0, 200))
  fit <- certify_metrics(people, require = requirements(ks <= 100))
  expect_equal(tidy(fit)$estimate, mean(people$age))
})

test_that("each goes wherever the AUC or the slope does", {
  rows <- cbind(
    people,
    id = 1:400,
    older = people$age / 100,
    part = rep(1:5, 160)
  )
  for (metric in c("gini", "ks", "intercept", "scaled_brier")) {
    required <- rlang::inject(requirements(!!as.symbol(metric) >= 0))
    fit <- certify_metrics(
      rows,
      died,
      risk,
      regions_by(part),
      require = required
    )
    fits <- list(
      fit,
      monitor_regions(fit, rows, site),
      compare_models(rows, died, risk, older, metric = metric),
      compare_groups(
        rows,
        died,
        risk,
        regions_by(sex),
        metric = metric,
        reference = "F",
        difference = 0.3
      ),
      if (metric != "intercept") {
        rank_models(rows, died, c(risk, older), metric = metric)
      },
      if (rlang::is_installed("metafor") && metric != "ks") pool_regions(fit)
    )
    for (fit in Filter(Negate(is.null), fits)) {
      table <- tidy(fit)
      expect_true(all(table$lower < table$upper), label = metric)
      expect_match(printed(fit), "uarantee")
    }
  }
})
