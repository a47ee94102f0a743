people <- make_people(2000)
certify <- function(..., data = people, threshold = 0.3) {
  tidy(certify_metrics(
    data,
    "died",
    "risk",
    require = requirements(...),
    threshold = threshold
  ))
}

test_that("each estimate is its definition", {
  table <- certify(
    accuracy,
    sensitivity,
    specificity,
    ppv,
    npv,
    f1,
    flagged,
    prevalence,
    brier,
    oe,
    net_benefit,
    auc,
    slope,
    log_loss,
    false_omission,
    cost = mean_of(5 * (died & risk <= 0.3), c(0, 5))
  )
  y <- people$died
  p <- people$risk
  flag <- p > 0.3
  expect_equal(
    table$estimate,
    unname(c(
      mean(y == flag),
      mean(flag[y]),
      mean(!flag[!y]),
      mean(y[flag]),
      mean(!y[!flag]),
      2 * sum(y & flag) / (sum(y) + sum(flag)),
      mean(flag),
      mean(y),
      mean((y - p)^2),
      sum(y) / sum(p),
      mean(y & flag) - mean(!y & flag) * 0.3 / 0.7,
      wilcox.test(p[y], p[!y])$statistic / sum(y) / sum(!y),
      coef(glm(y ~ qlogis(p), binomial))[[2]],
      -mean(dbinom(y, 1, p, log = TRUE)),
      mean(y[!flag]),
      5 * mean(y & !flag)
    )),
    tolerance = 1e-7
  )
  expect_true(all(table$lower < table$estimate & table$estimate < table$upper))
  expect_equal(
    table$guarantee == "approximate",
    table$metric %in% c("slope", "log_loss")
  )
  expect_true(all(is.na(table$status)))
})

test_that("estimates equal pROC's and caret's on their own data", {
  skip_if_not_installed("pROC")
  curve <- pROC::roc(outcome ~ s100b, pROC::aSAH, quiet = TRUE)
  marker <- function(...) {
    tidy(certify_metrics(
      pROC::aSAH,
      outcome,
      s100b,
      event = "Poor",
      probability = FALSE,
      threshold = 0.205,
      require = requirements(auc, sensitivity, specificity),
      ...
    ))
  }
  at <- pROC::coords(curve, 0.205, transpose = FALSE)
  expect_equal(marker()$estimate, c(curve$auc, at$sensitivity, at$specificity))
  delong <- c(pROC::ci.auc(curve, conf.level = 1 - 0.1 / 3))[-2]
  # With 41 events, the lower limit allows for one more that loses every pair.
  found <- marker(method = "approximate")[1, ]
  expect_equal(found$upper, delong[[2]], tolerance = 0.01)
  expect_true(found$lower < delong[[1]] && found$lower > delong[[1]] - 0.07)

  skip_if_not(nzchar(system.file(package = "caret")))
  rows <- data.frame(
    truth = factor(rep(c("abnormal", "normal"), c(258, 86))),
    pred = factor(rep(rep(c("abnormal", "normal"), 2), c(231, 27, 32, 54)))
  )
  theirs <- withr::with_envvar(
    c(TZ = "UTC"),
    caret::confusionMatrix(rows$pred, rows$truth)
  )
  ours <- certify_metrics(
    rows,
    truth,
    pred,
    event = "abnormal",
    require = requirements(
      sensitivity,
      specificity,
      ppv,
      npv,
      f1,
      prevalence,
      flagged
    )
  )
  expect_equal(tidy(ours)$estimate, unname(theirs$byClass[c(1:4, 7, 8, 10)]))
})

test_that("a region is trusted when all its requirements are met", {
  fit <- certify_metrics(
    people,
    died,
    risk,
    regions_by(old = age > 60),
    require = requirements(accuracy >= 0.9, between(flagged, 0, 0.2), brier)
  )
  expect_equal(
    as.character(tidy(fit)$status),
    c("trusted", "trusted", NA, "untrusted", "untrusted", NA)
  )
  expect_equal(tidy(fit)$requirement[1:3], c(">= 0.9", "0 to 0.2", NA))
  expect_equal(predict(fit, people)$.status == "trusted", people$age <= 60)
  expect_equal(glance(fit)$share_trusted, mean(people$age <= 60))
  plot <- ggplot2::ggplot_build(autoplot(fit))
  expect_equal(sort(plot$data[[1]]$xintercept), c(0, 0.2, 0.9))
  expect_equal(sort(plot$data[[2]]$xmax), sort(tidy(fit)$upper))
})

test_that("an open requirement says how many labels would settle it", {
  table <- certify(sensitivity >= 0.7, data = people[1:300, ])
  expect_equal(as.character(table$status), "undecided")
  expect_equal(table$n_needed, plan_labels(0.3, 1 - table$estimate)$n)
  expect_equal(table$rows_needed, ceiling(table$n_needed * 300 / table$n))
  none <- certify(
    sensitivity >= 0.8,
    auc >= 0.7,
    data = transform(people, died = FALSE)
  )
  expect_equal(none$n_needed, c(17, NA))
  expect_equal(c(none$lower, none$upper), c(0, 0, 1, 1))
})

test_that("risks that are three times too low fail observed over expected", {
  withr::local_seed(1)
  rare <- data.frame(risk = runif(5000, 0, 0.02))
  rare$died <- runif(5000) < 3 * rare$risk
  expect_equal(
    as.character(certify(between(oe, 0.8, 1.25), data = rare)$status),
    "untrusted"
  )
  bins <- calibrate_bins(rare, died, risk, bins = 2)
  expect_match(printed(bins), "mean score is too low in 2 bins")
  expect_equal(
    sum(tidy(bins)$mean_score * tidy(bins)$n),
    sum(rare$risk) - median(rare$risk),
    tolerance = 1e-3
  )
  expect_equal(autoplot(bins)$data$middle, tidy(bins)$mean_score)
})

test_that("a loss needs no labels, and must keep to its range", {
  houses <- data.frame(price = 1:100 * 1000.5, guess = 1:100 * 1055)
  limit <- 5000
  fit <- certify_metrics(
    houses,
    price,
    guess,
    require = requirements(
      far = mean_of(abs(price - guess) > limit, c(0, 1)) <= 0.2
    )
  )
  expect_equal(tidy(fit)$upper, qbeta(0.95, 10, 91))
  expect_equal(as.character(predict(fit, houses[1, ])$.status), "trusted")
  expect_refusal(
    certify_metrics(houses, require = requirements(mean_of(guess, c(0, 1e5)))),
    "range",
    "rows 95"
  )
  expect_refusal(
    certify_metrics(
      houses,
      require = requirements(mean_of(price - mean(price), c(0, 1)))
    ),
    "moving_region"
  )
})

test_that("slips in the requirements are named", {
  expect_refusal(requirements(sensitivty >= 0.8), "requirement", "sensitivity")
  expect_refusal(requirements(sensitivity >= 80), "requirement", "0.8")
  expect_refusal(requirements(between(oe, 1.25, 0.8)), "requirement", "rise")
  expect_refusal(
    certify(
      brier,
      data = transform(people, risk = risk > 0.5),
      threshold = 0.5
    ),
    "scores",
    "classes"
  )
  expect_refusal(
    certify_metrics(people, estimate = risk, require = requirements(ppv)),
    "argument",
    "truth"
  )
  expect_refusal(
    certify_metrics(
      people,
      died,
      risk,
      require = requirements(auc),
      method = "anytime"
    ),
    "combination"
  )
  expect_equal(
    tidy(certify_metrics(people, died, risk))$metric,
    c(
      "accuracy",
      "sensitivity",
      "specificity",
      "ppv",
      "npv",
      "brier",
      "oe",
      "auc"
    )
  )
})

test_that("the AUC is the same for any order of rows, and for counts", {
  rows <- transform(people[1:300, ], risk = round(risk, 1), k = site)
  auc <- function(rows, ...) {
    withr::with_seed(
      1,
      tidy(certify_metrics(rows, died, risk, require = requirements(auc), ...))
    )
  }
  expect_equal(auc(rows, counts = k), auc(rows[rev(rep(1:300, rows$k)), ]))
  expect_equal(
    auc(rows, weights = k, max_weight = 3)$estimate,
    auc(rows, counts = k)$estimate
  )
  expect_equal(auc(rows, cluster = age)$guarantee, "approximate")
})

test_that("a good judge is worth labels, and is checked like the truth", {
  skip_if_quick()
  withr::local_seed(1)
  rows <- transform(make_people(21000), judge = xor(died, runif(21000) < 0.01))
  rows$chance <- 0.02 + 0.96 * rows$judge
  wanted <- requirements(
    prevalence,
    sensitivity,
    oe,
    flagged,
    accuracy,
    cost = mean_of(died * 2, c(0, 2))
  )
  job <- function(...) {
    certify_metrics(rows[1:1000, ], died, risk, require = wanted, ...)
  }
  pool <- rows[-(1:1000), names(rows) != "died"]
  alone <- tidy(job())
  for (fit in list(
    job(proxy = judge, unlabelled = pool),
    job(proxy = chance, unlabelled = pool)
  )) {
    ratio <- with(tidy(fit), upper - lower) / with(alone, upper - lower)
    expect_true(all(ratio[-4] < 0.85))
    expect_equal(
      tidy(fit)$labels_worth,
      replace(round(1000 * (1 / ratio^2 - 1)), 4, NA)
    )
    expect_match(printed(fit), "was worth about")
  }
  rows$died[[1]] <- NA
  expect_refusal(
    job(proxy = judge, unlabelled = pool, na_rm = TRUE),
    "missing",
    "not like the unlabelled"
  )
  rows$died[[1]] <- TRUE
  expect_refusal(job(proxy = judge), "argument", "together")
  expect_refusal(
    job(proxy = judge, unlabelled = rows),
    "unlabelled",
    "separate"
  )
  expect_refusal(
    job(proxy = judge, unlabelled = pool["risk"]),
    "column",
    "unlabelled"
  )
  expect_refusal(
    job(proxy = judge, unlabelled = pool, weights = site, max_weight = 3),
    "combination"
  )
})

test_that("a yes or no has a net benefit at a threshold that is given", {
  rows <- data.frame(y = rep(c(TRUE, FALSE), c(30, 70)), test = 1:100 <= 50)
  benefit <- function(...) {
    certify_metrics(rows, y, test, require = requirements(net_benefit), ...)
  }
  fit <- benefit(threshold = 0.2)
  expect_equal(tidy(fit)$estimate, 0.3 - 0.2 / 4)
  expect_match(printed(fit), "at a threshold of 0.2")
  expect_refusal(benefit(), "scores", "prices a false flag")
})

test_that("a backward score, and one with no log-odds, get a note", {
  rows <- make_people(600)
  noted <- function(p) {
    wanted <- requirements(auc, slope)
    printed(certify_metrics(cbind(rows, p = p), died, p, require = wanted))
  }
  expect_no_match(noted(rows$risk), "backwards|log-odds")
  expect_match(noted(1 - rows$risk), "runs backwards")
  expect_match(noted(replace(rows$risk, 1:3, 0)), "no log-odds.* in 3 rows")
})

test_that("the metrics of many labels are yardstick's", {
  skip_if_not_installed("modeldata")
  jobs <- modeldata::hpc_cv
  wanted <- requirements(brier, auc, log_loss, accuracy)
  fit <- certify_metrics(jobs, obs, c(L, M, VF, "F"), require = wanted)
  # From brier_class(), roc_auc(), mn_log_loss() and accuracy().
  expect_equal(
    tidy(fit)$estimate,
    c(0.210839464, 0.8288674724, 0.8021367509, 0.7086818575)
  )
  each <- tidy(certify_metrics(
    jobs,
    obs,
    VF:L,
    require = requirements(sensitivity >= 0.5, ppv, auc),
    by_label = TRUE
  ))
  # From recall(), precision() and roc_auc(), with estimator = "macro".
  expect_equal(
    rowMeans(matrix(each$estimate, 3)),
    c(0.5603396425, 0.6314220025, 0.8692636277)
  )
  expect_equal(each$label, rep(levels(jobs$obs), each = 3))
  expect_equal(each$lower[[1]], qbeta(0.05 / 12, 1620, 150))
  trusting <- certify_regions(jobs, obs, VF:L, alpha = 0.4)
  expect_equal(predict(trusting, jobs)$.pred_class, jobs$pred)
  lacking <- certify_metrics(
    jobs[jobs$obs != "L", ],
    obs,
    VF:L,
    require = wanted
  )
  expect_true(is.na(tidy(lacking)$estimate[[2]]))
})

test_that("the AUC of many labels has honest limits", {
  withr::local_seed(1)
  draw <- function(n) {
    y <- sample(3, n, replace = TRUE, prob = c(0.6, 0.3, 0.1))
    odds <- exp(matrix(rnorm(3 * n), n) + outer(y, 1:3, "=="))
    data.frame(y = c("X1", "X2", "X3")[y], odds / rowSums(odds), run = 1:200)
  }
  auc <- function(...) {
    tidy(certify_metrics(..., require = requirements(auc), adjust = "none"))
  }
  rows <- draw(40000)
  truth <- auc(rows, y, X1:X3)$estimate
  table <- auc(rows, y, X1:X3, regions_by(run))
  expect_valid(table$lower > truth, 0.05)
  expect_valid(table$upper < truth, 0.05)
  expect_lt(mean(table$upper - table$lower), 3.6 * 1.645 * sd(table$estimate))
})

test_that("each of two labels is set against the other, and is watched", {
  people <- make_people()
  fit <- certify_metrics(
    people,
    died,
    risk,
    require = requirements(sensitivity >= 0.4, oe),
    by_label = TRUE
  )
  plain <- tidy(certify_metrics(people, died, risk))
  expect_equal(tidy(fit)$estimate[c(1, 3, 4)], plain$estimate[c(3, 2, 7)])
  expect_equal(
    tidy(fit)$estimate[[2]],
    sum(!people$died) / sum(1 - people$risk)
  )
  expect_draws(autoplot(fit))
  watch <- tidy(monitor_regions(fit, transform(people, risk = 0, t = 1), t))
  expect_equal(watch$metric[watch$alarm], "sensitivity of TRUE")
})

test_that("each of two labels has the net benefit of its own odds", {
  people <- make_people()
  found <- tidy(certify_metrics(
    people,
    died,
    risk,
    threshold = 0.2,
    by_label = TRUE,
    require = requirements(net_benefit)
  ))
  worth <- function(own, flag, at) mean(flag * ifelse(own, 1, -at / (1 - at)))
  flag <- people$risk > 0.2
  expect_equal(
    found$estimate[match(c("TRUE", "FALSE"), found$label)],
    c(worth(people$died, flag, 0.2), worth(!people$died, !flag, 0.8))
  )
})

test_that("a back-test shows the events that were observed and expected", {
  people <- make_people(600)
  wanted <- requirements(oe <= 1.5, brier)
  fit <- certify_metrics(people, died, risk, regions_by(sex), require = wanted)
  table <- tidy(fit)
  sums <- rowsum(people[c("died", "risk")] + 0, people$sex)
  expect_identical(table$observed, c(rbind(sums$died, NA)))
  expect_equal(table$expected, c(rbind(sums$risk, NA)))
  expect_equal(display(fit)$observed, c(rbind(sums$died, "")))
  lazy <- certify_metrics(
    local_table(people),
    died,
    risk,
    regions_by(sex),
    require = wanted
  )
  expect_equal(tidy(lazy), table)
  amounts <- certify_metrics(
    people,
    amount(age),
    site,
    require = requirements(oe)
  )
  expect_equal(
    unlist(tidy(amounts)[c("observed", "expected")], use.names = FALSE),
    unname(colSums(people[c("age", "site")]))
  )
  people$expected <- people$sex
  clash <- certify_metrics(
    people,
    died,
    risk,
    regions_by(expected),
    require = wanted
  )
  expect_equal(tidy(clash)$.expected, table$expected)
  expect_equal(display(clash)$expected, display(fit)$expected)
})

test_that("clusters have totals of events only where every row counts", {
  people <- make_people(600)
  people$ward <- rep(1:20, 30)
  totals <- function(...) {
    fit <- certify_metrics(
      people,
      "died",
      "risk",
      require = requirements("oe"),
      cluster = "ward",
      method = "approximate",
      ...
    )
    c(tidy(fit)$observed, tidy(fit)$expected)
  }
  expect_equal(totals(cluster_cap = Inf), c(sum(people$died), sum(people$risk)))
  expect_equal(totals(), c(NA_real_, NA_real_))
})
