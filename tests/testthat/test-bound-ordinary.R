interval_of <- function(fit, ...) {
  table <- tidy(fit, conf.int = TRUE, ...)
  drop(unname(as.matrix(table[c("conf.low", "conf.high")])))
}

error_of <- function(fit) tidy(fit, conf.int = TRUE)$std.error

measure <- function(data, metric, ...) {
  certify_metrics(data, "died", "risk", ..., require = requirements(!!!metric))
}

rows <- withr::with_seed(1, {
  rows <- transform(make_people(300), id = 1:60, w = 1:4)
  rows$old <- plogis(qlogis(rows$risk) + rnorm(300))
  rows$wrong <- as.double((rows$risk > 0.5) != rows$died)
  rows
})

test_that("a share's interval is binom.test()'s, whatever the fit's level", {
  for (method in c("exact", "anytime", "conformal", "approximate")) {
    fit <- certify_regions(
      rows,
      died,
      risk,
      regions_by(sex),
      method = method,
      delta = 0.01
    )
    table <- tidy(fit, conf.int = TRUE, conf.level = 0.8)
    expect_named(
      table,
      c(names(tidy(fit)), "std.error", "conf.low", "conf.high")
    )
    expect_equal(
      c(table$conf.low[[2]], table$conf.high[[2]]),
      c(binom.test(table$errors[[2]], table$n[[2]], conf.level = 0.8)$conf.int)
    )
  }
  for (n in c(1, 2, 7)) {
    for (k in 0:n) {
      few <- data.frame(y = TRUE, guess = seq_len(n) > k)
      expect_equal(
        interval_of(certify_regions(few, y, guess)),
        c(binom.test(k, n)$conf.int)
      )
    }
  }
  empty <- measure(rows, "ppv", threshold = 1)
  expect_equal(c(interval_of(empty), error_of(empty)), rep(NA_real_, 3))
})

test_that("an AUC's interval, and that of a change in it, are pROC's", {
  skip_if_not_installed("pROC")
  rows$risk <- round(rows$risk, 1)
  curves <- lapply(rows[c("risk", "old")], function(x) {
    pROC::roc(rows$died, x, quiet = TRUE)
  })
  counted <- aggregate(list(n = rep(1, 300)), rows[c("died", "risk")], sum)
  for (fit in list(
    measure(rows, "auc"),
    measure(rows, "auc", method = "approximate"),
    measure(counted, "auc", counts = "n")
  )) {
    expect_equal(interval_of(fit), c(pROC::ci.auc(curves$risk))[-2])
  }
  test <- pROC::roc.test(curves$risk, curves$old)
  change <- tidy(
    compare_models(rows, died, risk, old, metric = "auc"),
    conf.int = TRUE
  )
  expect_equal(change$difference / change$std.error, test$statistic[[1]])
})

test_that("an AUC's standard error is of its own region's rows", {
  rows$no_event <- !rows$died
  rows$one_event <- rows$no_event | seq_len(300) == which.max(rows$died)
  some <- measure(rows, "auc", regions(age > 50, one_event, no_event))
  expect_equal(
    error_of(some),
    c(error_of(measure(rows[rows$age > 50, ], "auc")), NA, NA)
  )
})

test_that("a mean's interval is t.test()'s, and a ratio's is of its log", {
  expect_equal(
    interval_of(measure(rows, "brier")),
    c(t.test((rows$died - rows$risk)^2)$conf.int)
  )
  ratio <- sum(rows$died) / sum(rows$risk)
  error <- sd(rows$died - ratio * rows$risk) / mean(rows$risk) / sqrt(300)
  expect_equal(
    interval_of(measure(rows, "oe")),
    ratio * exp(qt(c(0.025, 0.975), 299) * error / ratio)
  )
  squares <- (rows$age - 100 * rows$risk)^2
  amounts <- transform(rows, guess = 100 * risk)
  fit <- certify_metrics(amounts, age, guess, require = requirements(rmse))
  expect_equal(error_of(fit), sd(squares) / sqrt(300 * mean(squares)) / 2)
})

test_that("rows with no spread get no interval of no width", {
  spared <- rows[!rows$died, ]
  expect_equal(
    interval_of(measure(spared, "oe")),
    c(poisson.test(0, sum(spared$risk))$conf.int)
  )
  sure <- transform(rows, risk = died / 2 + 0.25)
  expect_true(all(is.na(interval_of(measure(sure, c("auc", "brier"))))))
  expect_equal(
    interval_of(measure(sure, "error", cluster = "id")),
    c(binom.test(0, 60)$conf.int)
  )
})

test_that("clusters, weights, designs and populations agree with survey", {
  skip_if_not_installed("survey")
  design <- function(...) survey::svydesign(data = rows, ...)
  layered <- design(~id, strata = ~ I(id %% 3), weights = ~w)
  cases <- list(
    list(design(~1, weights = ~w), rows, weights = "w", max_weight = 5),
    list(design(~id, weights = ~1), rows, cluster = "id", cluster_cap = 5),
    list(design(~1, fpc = rep(400, 300)), rows, population = 400),
    list(layered, layered)
  )
  for (case in cases) {
    theirs <- case[[1]]
    fit <- rlang::exec(
      measure,
      case[[2]],
      c("error", "brier", "oe", "slope"),
      !!!case[-(1:2)]
    )
    brier <- survey::svymean(~ I((died - risk)^2), theirs)
    line <- survey::svyglm(died ~ qlogis(risk), theirs, family = quasibinomial)
    expect_equal(
      error_of(fit),
      unname(c(
        survey::SE(survey::svymean(~wrong, theirs)),
        survey::SE(brier),
        survey::SE(survey::svyratio(~ I(died + 0), ~risk, theirs)),
        survey::SE(line)[[2]]
      )),
      tolerance = 1e-5
    )
    expect_equal(
      interval_of(fit)[1:2, ],
      rbind(
        c(confint(survey::svyciprop(~wrong, theirs, "beta"))),
        c(confint(brier, df = survey::degf(theirs)))
      )
    )
  }
})

test_that("a draw by sides has a stratified error, and a census has none", {
  skip_if_not_installed("survey")
  everyone <- make_people(2000)
  drawn <- withr::with_seed(1, draw_labels(everyone, 300, risk))
  drawn$flag <- drawn$risk > 0.5
  drawn$size <- table(everyone$risk > 0.5)[drawn$flag + 1]
  design <- survey::svydesign(~1, strata = ~flag, fpc = ~ c(size), data = drawn)
  expect_equal(
    error_of(measure(drawn, "sensitivity", population = everyone)),
    c(survey::SE(survey::svyratio(~ I(died * flag), ~ I(died + 0), design)))[[
      1
    ]],
    tolerance = 1e-5
  )
  census <- measure(rows, c("error", "brier"), population = 300)
  expect_equal(
    interval_of(census),
    cbind(tidy(census)$estimate, tidy(census)$estimate)
  )
})

test_that("a judge's standard error is that of prediction-powered inference", {
  people <- withr::with_seed(1, {
    transform(make_people(3000), judge = xor(died, runif(3000) < 0.03))
  })
  given <- 1:300
  fit <- function(...) {
    measure(
      people[given, ],
      "prevalence",
      proxy = "judge",
      unlabelled = people[-given, ],
      ...
    )
  }
  spread <- function(x) mean((x - mean(x))^2) / length(x)
  by_hand <- vapply(
    0:10 / 10,
    function(weight) {
      with(
        people,
        sqrt(
          spread((died - weight * judge)[given]) +
            spread(weight * judge[-given])
        )
      )
    },
    0
  )
  expect_equal(error_of(fit()), by_hand[[9]])
  expect_equal(error_of(fit(method = "approximate")), min(by_hand))
})

test_that("censored intervals are riskRegression's", {
  skip_if_not_installed("survival")
  german <- transform(survival::gbsg, risk = plogis(log(nodes) / 2 - 0.5))
  fit <- certify_metrics(
    german,
    event_by(rfstime, status, 1800.5),
    risk,
    require = requirements(auc, brier)
  )
  # From Score() of riskRegression 2022.11.28, with cens.model = "km".
  expect_equal(
    interval_of(fit),
    rbind(c(0.5891835, 0.6974122), c(0.2238604, 0.2450897)),
    tolerance = 1e-4
  )
})

test_that("a comparison's interval is of its difference or its ratio", {
  skip_if_not_installed("survey")
  fit <- compare_models(rows, died, risk, old, metric = c("brier", "ppv", "oe"))
  expect_equal(
    interval_of(fit)[1, ],
    c(t.test((rows$died - rows$risk)^2 - (rows$died - rows$old)^2)$conf.int)
  )
  sums <- with(
    rows,
    data.frame(
      a = died * (risk > 0.5),
      b = (risk > 0.5) + 0,
      h = died * (old > 0.5),
      d = (old > 0.5) + 0,
      e = died + 0,
      f = risk,
      g = old
    )
  )
  means <- survey::svymean(
    ~ a + b + h + d + e + f + g,
    survey::svydesign(~1, weights = ~1, data = sums)
  )
  theirs <- survey::svycontrast(
    means,
    list(quote(a / b - h / d), quote(e / f - e / g))
  )
  expect_equal(error_of(fit)[2:3], unname(survey::SE(theirs)))

  against <- function(...) {
    compare_groups(
      rows,
      died,
      risk,
      regions_by(sex),
      metric = "flagged",
      reference = sort(rows$sex)[[1]],
      ...
    )
  }
  counts <- table(rows$sex, rows$risk <= 0.5)[2:1, ]
  expect_equal(
    interval_of(against(difference = 0.1)),
    c(prop.test(counts, correct = FALSE)$conf.int)
  )
  rates <- counts[, 1] / rowSums(counts)
  expect_equal(
    interval_of(against(ratio = 0.8)),
    rates[[1]] /
      rates[[2]] *
      exp(qnorm(c(0.025, 0.975)) * sqrt(sum((1 - rates) / counts[, 1])))
  )
})

test_that("bins, curves and thresholds have the interval of each row", {
  hits <- function(at) {
    c(binom.test(sum(rows$risk[rows$died] > at), sum(rows$died))$conf.int)
  }
  curve <- certify_curve(
    rows,
    died,
    risk,
    metric = c("ppv", "sensitivity"),
    thresholds = c(0.2, 0.4)
  )
  expect_equal(interval_of(curve)[4, ], hits(0.4))
  wanted <- function(least) requirements(sensitivity >= !!least)
  cut <- certify_threshold(rows, died, risk, require = wanted(0.7))
  expect_equal(interval_of(cut)[1, ], hits(cut$threshold))
  none <- certify_threshold(rows, died, risk, require = wanted(0.9999))
  expect_true(all(is.na(interval_of(none))))
  bins <- tidy(
    calibrate_bins(rows, died, risk, breaks = c(0, 0.3, 1)),
    conf.int = TRUE
  )
  expect_equal(
    bins$conf.high[[2]],
    binom.test(bins$events[[2]], bins$n[[2]])$conf.int[[2]]
  )
})

test_that("a fit with no ordinary interval says so", {
  expect_error(
    tidy(make_fit("cutoffs"), conf.int = TRUE),
    class = "vouch_error_no_std_errors"
  )
  expect_error(
    tidy(make_fit("regions"), conf.int = TRUE, conf.level = 95),
    class = "vouch_error_argument"
  )
})

test_that("a group with a rate of 0 still widens a difference's interval", {
  rows <- data.frame(g = rep(1:2, c(2000, 10)), y = TRUE)
  rows$p <- c(1:2000 %% 10 > 0, rep(TRUE, 10))
  fit <- compare_groups(
    rows,
    y,
    p,
    regions_by(g),
    metric = "error",
    difference = 0.05,
    reference = 1
  )
  expect_gt(interval_of(fit)[[2]], binom.test(0, 10)$conf.int[[2]] - 0.1)
})

test_that("a difference of means has the smaller group's degrees of freedom", {
  few <- transform(rows[1:42, ], g = rep(1:2, c(40, 2)))
  loss <- split((few$died - few$risk)^2, few$g)
  fit <- compare_groups(
    few,
    died,
    risk,
    regions_by(g),
    metric = "brier",
    difference = 0.1,
    reference = 1
  )
  test <- t.test(loss[[2]], loss[[1]])
  limits <- -diff(unname(test$estimate)) + qt(c(0.025, 0.975), 1) * test$stderr
  expect_equal(interval_of(fit), pmin(pmax(limits, -1), 1))
})
