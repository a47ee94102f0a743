study <- withr::with_seed(1, case_control_rows(150, 450))
study$old <- plogis(qlogis(study$risk) / 2 + sin(1:600))
# With these, 150 cases and 450 controls are 2% and 98%.
study$w <- ifelse(study$y, 0.02 / 150, 0.98 / 450)

study_fit <- function(verb, ..., data = study, prevalence = 0.02) {
  verb(data, "y", "risk", ..., prevalence = prevalence)
}

test_that("every estimate is that of the weighted rows", {
  wanted <- requirements(
    accuracy,
    ppv,
    npv,
    f1,
    flagged,
    prevalence,
    brier,
    oe,
    net_benefit,
    log_loss,
    cost = mean_of(y * (1 - risk), range = c(0, 1))
  )
  fit <- function(...) {
    tidy(study_fit(
      certify_metrics,
      regions(g == "a", x > 0),
      require = wanted,
      threshold = 0.05,
      ...
    ))
  }
  found <- fit()
  weighted <- fit(prevalence = NULL, weights = w, method = "approximate")
  expect_equal(found[c("n", "estimate")], weighted[c("n", "estimate")])
  expect_true(all(found$lower < found$estimate & found$estimate < found$upper))
  expect_equal(
    found$guarantee == "approximate",
    found$metric == "log_loss"
  )
})

test_that("standard errors are those of a design with two strata", {
  skip_if_not_installed("survey")
  design <- survey::svydesign(~1, strata = ~y, weights = ~w, data = study)
  errors <- function(...) {
    wanted <- requirements(ppv, brier, oe, log_loss)
    fit <- study_fit(
      certify_metrics,
      regions_by(g),
      require = wanted,
      threshold = 0.05,
      ...
    )
    tidy(fit, conf.int = TRUE)$std.error
  }
  expect_equal(errors(), errors(data = design, prevalence = NULL))
})

test_that("a metric of one class, and the AUC, keep their plain limits", {
  wanted <- requirements(sensitivity >= 0.8, specificity)
  calls <- list(
    list(
      certify_metrics,
      regions_by(g),
      require = requirements(auc, sensitivity)
    ),
    list(certify_regions, metric = "false_negative"),
    list(certify_curve),
    list(compare_models, "old", metric = c("auc", "specificity")),
    list(compare_groups, regions_by(g), metric = "sensitivity", ratio = 0.5),
    list(certify_sets, by_label = TRUE)
  )
  for (call in calls) {
    expect_equal(
      tidy(do.call(study_fit, call)),
      tidy(do.call(study_fit, c(call, list(prevalence = NULL))))
    )
  }
  each <- lapply(list(0.02, NULL), function(prevalence) {
    tidy(study_fit(
      certify_threshold,
      require = wanted,
      prevalence = prevalence
    ))
  })
  expect_equal(each[[1]][1:2, ], each[[2]][1:2, ])
  expect_lt(each[[1]]$upper[[3]], each[[2]]$lower[[3]])
})

test_that("shares of the rows are shares of the population", {
  share <- function(kept) sum(study$w[kept])
  fit <- study_fit(certify_cutoffs, alpha = 0.02)
  answered <- predict(fit, study)$.status == "trusted"
  expect_true(any(answered) && !all(answered))
  expect_equal(glance(fit)$share_trusted, share(answered))
  expect_equal(tidy(fit)$share_answered, share(answered))
  expect_equal(tidy(fit)$n_answered, sum(answered))
  expect_match(printed(fit), "may answer [0-9.]+% of the population")
  drawn <- autoplot(fit)$data$share_answered
  expect_lt(min(abs(drawn - share(answered))), 1e-12)

  for (where in list(regions_by(x < 1), regions(x < 1, x > 3))) {
    fit <- study_fit(certify_regions, where, alpha = 0.02)
    expect_equal(glance(fit)$share_trusted, share(study$x < 1))
  }
  sets <- study_fit(certify_sets, alpha = 0.015)
  single <- predict(sets, study)$.pred_size == 1
  expect_equal(glance(sets)$share_single, share(single))
})

test_that("a model that is no better than a rare event's absence is named", {
  counts <- flagged_counts(c(180, 20), c(200, 200))
  fit <- function(prevalence) {
    certify_regions(
      counts,
      y,
      test,
      counts = n,
      alpha = 0.2,
      prevalence = prevalence
    )
  }
  expect_match(printed(fit(0.01)), "no better than always giving one label")
  expect_no_match(printed(fit(0.3)), "no better")
})

test_that("bins have the population's rates, from rows that placed no edge", {
  fixed <- study_fit(calibrate_bins, breaks = c(0, 0.05, 1))
  high <- study[study$risk > 0.05, ]
  expect_equal(tidy(fixed)$estimate[[2]], weighted.mean(high$y, high$w))
  expect_equal(tidy(fixed)$mean_score[[2]], weighted.mean(high$risk, high$w))
  expect_equal(predict(fixed, high[1, ])$.pred, tidy(fixed)$estimate[[2]])

  withr::local_seed(1)
  for (split in list(NULL, 0.3)) {
    fit <- study_fit(calibrate_bins, split = split)
    table <- tidy(fit)
    expect_equal(sum(table$n) + fit$n_split, 600)
    expect_equal(fit$n_split / 600, split %||% 0.1, tolerance = 0.2)
    caught <- 0.02 * table$events / sum(table$events)
    others <- 0.98 * (table$n - table$events) / sum(table$n - table$events)
    expect_equal(table$estimate, caught / (caught + others))
    expect_equal(fit$n_events, 150)
  }
  expect_equal(
    tidy(study_fit(calibrate_bins, data = study[600:1, ])),
    tidy(study_fit(calibrate_bins))
  )
})

test_that("a bin's verdict allows for the noise in its mean score", {
  skip_if_quick()
  withr::local_seed(1)
  bins <- function(rows, ...) {
    calibrate_bins(rows, y, risk, breaks = c(0, 0.2, 1), prevalence = 1e-3, ...)
  }
  missed <- replicate(30, {
    table <- tidy(bins(case_control_rows(100, 100, 1e-3)))
    known <- with(table, c(lower[[1]], upper[[1]]) / mean_score[[1]])
    c(table$oe_lower[[1]] > 1 | table$oe_upper[[1]] < 1, prod(known - 1) > 0)
  })
  expect_valid(missed[1, ], 0.05)
  expect_invalid(missed[2, ], 0.05)

  # Wide limits do not let risks that seem far too low pass as calibrated.
  low <- transform(case_control_rows(100, 400, 1e-3), risk = risk / 4)
  fit <- calibrate_bins(low, y, risk, breaks = 0:1, prevalence = 1e-3)
  expect_equal(as.character(tidy(fit)$verdict), "undecided")

  # Two bins have a rate and a mean score each.
  rows <- case_control_rows(100, 100, 1e-3)
  rates <- certify_metrics(
    rows,
    y,
    risk,
    regions(risk <= 0.2),
    require = requirements(prevalence),
    delta = 0.05 / 8,
    prevalence = 1e-3
  )
  ends <- c("lower", "upper")
  expect_equal(tidy(bins(rows))[1, ends], tidy(rates)[ends])
  expect_match(
    printed(summary(bins(rows, ratio = 0.25))),
    "mean score there is not known well enough"
  )
})

test_that("approximate limits take scores to be near those that were seen", {
  low <- transform(study, risk = risk / 20)
  lower <- vapply(
    c("exact", "approximate"),
    function(method) {
      fit <- study_fit(
        certify_metrics,
        data = low,
        require = requirements(oe),
        method = method
      )
      expect_equal(fit$guarantee == "approximate", method == "approximate")
      tidy(fit)$lower / tidy(fit)$estimate
    },
    0
  )
  expect_lt(lower[["exact"]], 0.2)
  expect_gt(lower[["approximate"]], 0.45)
  change <- tidy(study_fit(
    compare_models,
    old,
    metric = c("ppv", "brier", "oe"),
    threshold = 0.05,
    method = "approximate"
  ))
  expect_true(all(change$lower < change$difference))
  expect_true(all(change$difference < change$upper))
})

test_that("a guide is weighted alike, whatever its own share of events", {
  skip_if_quick()
  guide <- withr::with_seed(2, case_control_rows(300, 300))
  cutoff <- function(guide) {
    tidy(study_fit(certify_cutoffs, alpha = 0.02, guide = guide))$cutoff
  }
  expect_lt(cutoff(guide), 1)
  expect_equal(cutoff(rbind(guide, guide[!guide$y, ])), cutoff(guide))
  expect_lt(cutoff(guide[!guide$y, ]), Inf)
})

test_that("the condition and the prevalence are at every door", {
  fit <- study_fit(certify_regions, regions_by(g), alpha = 0.1)
  condition <- "independent draws from a population whose prevalence is 2%"
  expect_match(printed(fit), condition)
  expect_match(printed(fit), "counts are of the 150 cases and 450 controls")
  said <- printed(summary(fit))
  expect_match(said, "were not matched")
  expect_match(said, "take it to be known")
  expect_match(said, "list of groups as fixed")
  expect_match(
    augment(fit, study[1, ], reason = TRUE)$.reason,
    "at a prevalence of 2%"
  )
  expect_equal(certificate_of(fit)$settings$prevalence, 0.02)
  expect_match(first_page(fit), "Rates are at a prevalence of 2%")
  expect_draws(autoplot(fit))
  expect_false(holds_code(fit))
  # Later rows come from the population itself.
  later <- cbind(study[c(1:9, 151:591), ], month = 1)
  monitor <- monitor_regions(fit, later, month)
  expect_no_match(printed(summary(monitor)), "prevalence of|controls were")
  watched <- tidy(monitor)
  wrong <- (later$risk > 0.5) != later$y
  expect_equal(
    watched$estimate,
    c(tapply(wrong, later$g, mean)),
    ignore_attr = TRUE
  )
})

test_that("the event may be any label, or be needed for nothing else", {
  named <- transform(study, y = ifelse(y, "a case", "healthy"), cost = x > 1)
  expected <- tidy(study_fit(certify_metrics))
  expect_equal(
    tidy(study_fit(certify_metrics, data = named, event = "a case")),
    expected
  )
  cost <- function(...) {
    certify_metrics(
      named,
      y,
      require = requirements(mean_of(cost, range = 0:1)),
      prevalence = 0.02,
      ...
    )
  }
  expect_equal(tidy(cost(event = "a case"))$estimate, sum(study$w * named$cost))
  expect_refusal(cost(), "event", "whose `prevalence` is given")
  named$guess <- ifelse(named$x > 1, "a case", "healthy")
  expect_refusal(certify_regions(named, y, guess, prevalence = 0.02), "event")
  expect_match(printed(cost(event = "a case")), "2% for y = a case;")

  # The score's name alone does not make the common label the rare event.
  both <- transform(study, y = ifelse(y, "yes", "no"), .pred_no = 1 - risk)
  regions <- function(...) certify_regions(both, y, .pred_no, ...)
  expect_refusal(regions(prevalence = 0.02), "event", "whose `prevalence`")
  expect_equal(
    tidy(regions(prevalence = 0.98, event = "no"))$error_upper,
    tidy(study_fit(certify_regions))$error_upper,
    tolerance = 1e-5
  )
})

test_that("what cannot be a case-control sample is refused by its cause", {
  refuses <- function(kind, words, ..., verb = certify_metrics) {
    expect_refusal(study_fit(verb, ...), kind, words)
  }
  for (prevalence in list(2, 1, 0, "2%", NA, c(0.1, 0.2))) {
    refuses("argument", "`prevalence` must be", prevalence = prevalence)
  }
  refuses("argument", "Write 10% as 0.1", prevalence = 10)
  refuses("combination", "with `weights`", weights = w, max_weight = 1)
  refuses("combination", "with `cluster`", cluster = g)
  refuses("combination", "anytime", method = "anytime")
  refuses("combination", "known `population`", population = 1e4)
  refuses("combination", "conformal", method = "conformal", verb = certify_sets)
  refuses(
    "combination",
    "bernstein",
    bound = "bernstein",
    verb = calibrate_bins
  )
  refuses("combination", "straight line", require = requirements(slope))
  gap <- transform(study, risk = replace(risk, 1, NA))
  refuses("combination", "among complete rows", data = gap, na_rm = TRUE)
  expect_refusal(
    pool_regions(study_fit(certify_metrics, regions_by(g))),
    "combination",
    "share their cases"
  )
  refuses("labels", "has no cases", data = study[!study$y, ])
  refuses("labels", "has no controls", data = study[study$y, ])
  three <- transform(study, kind = letters[1:3], guess = letters[1:3])
  expect_refusal(
    certify_regions(three, kind, guess, event = "a", prevalence = 0.1),
    "labels",
    "needs two"
  )
  expect_refusal(
    certify_metrics(study, amount(x), risk, prevalence = 0.1),
    "combination",
    "no events"
  )
  expect_refusal(
    compare_groups(study, NULL, risk, regions_by(g), prevalence = 0.1),
    "argument",
    "which rows are cases"
  )
  expect_refusal(
    certify_metrics(
      withr::with_seed(1, followed_rows(200)),
      event_by(time, status, 1),
      risk,
      prevalence = 0.1
    ),
    "censored"
  )
  both <- transform(
    study,
    y = ifelse(y, "yes", "no"),
    yes = risk,
    no = 1 - risk
  )
  bins <- function(...) {
    calibrate_bins(both, y, c(yes, no), prevalence = 0.02, ...)
  }
  expect_refusal(bins(), "combination", "top label")
  expect_equal(
    tidy(bins(event = "yes"))$estimate,
    tidy(study_fit(calibrate_bins))$estimate
  )
  skip_if_not_installed("survey")
  design <- survey::svydesign(~1, weights = ~w, data = study)
  refuses("combination", "survey design", data = design)
})

test_that("weights that follow the label alone point to the prevalence", {
  weighted <- function(rows) {
    printed(certify_metrics(rows, y, risk, weights = w, max_weight = 0.1))
  }
  expect_match(weighted(study), "give `prevalence = 0.02` in their place")
  others <- list(0.01, ifelse(study$g == "a", 0.01, 0.02), study$risk / 10)
  for (other in others) {
    expect_no_match(weighted(replace(study, "w", other)), "`prevalence")
  }
})

test_that("where no threshold is found, it says what the population allows", {
  withr::local_seed(1)
  rows <- data.frame(y = rep(c(TRUE, FALSE), 200))
  rows$p <- plogis(rnorm(400, 2 * rows$y))
  fit <- certify_threshold(
    rows,
    y,
    p,
    require = requirements(sensitivity >= 0.8, ppv >= 0.5),
    prevalence = 0.01
  )
  expect_true(is.na(fit$threshold))
  expect_match(printed(fit), "ppv is .*about 0[.]0\\d could be shown")
})
