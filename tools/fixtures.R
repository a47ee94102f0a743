# Saves a fit of every kind in the current format, with what it predicts. A
# released format's file is a promise to users, so this never replaces one.

library(vouch)
for (file in list.files("tests/testthat", "^helper", full.names = TRUE)) {
  source(file)
}

people <- make_people(600)
people$guess <- people$risk > 0.4
people$aged <- people$age + 10 * people$risk
people$sure <- pmax(people$risk, 1 - people$risk)
people$day <- as.Date("2020-01-01") + people$age
people$grade <- cut(people$age, c(0, 40, 70, Inf), ordered_result = TRUE)
people[c("TRUE", "FALSE")] <- list(people$risk, 1 - people$risk)

set.seed(1)
fits <- c(
  every_fit(),
  later_fits(),
  outcome_fits(),
  list(
    banded = certify_metrics(
      leaving_rows(600),
      event_by(time, st, 1, censoring = "score"),
      risk,
      require = requirements(between(oe, 0.8, 1.25))
    ),
    pooled = pool_regions(certify_metrics(
      people,
      died,
      risk,
      regions_by(decade = age %/% 10),
      require = requirements(between(oe, 0.5, 2), auc)
    )),
    case_control = certify_cutoffs(people, died, risk, prevalence = 0.1),
    ranking = rank_models(
      people,
      died,
      c(risk, guess),
      regions_by(sex),
      require = requirements(accuracy >= 0.7)
    ),
    samples = compare_samples(
      people,
      make_people(600, 2),
      c(risk, sex),
      time = site
    ),
    waiting = monitor_regions(
      certify_metrics(
        people,
        died,
        risk,
        require = requirements(ppv >= 0.3, npv >= 0.5, auc >= 0.6)
      ),
      transform(people, died = replace(died, risk < 0.1 & site == 2, NA)),
      site
    ),
    two_curves = certify_curve(
      people,
      died,
      risk,
      thresholds = 0.3,
      baseline = sure
    ),
    plan = plan_study(
      function(rows) certify_regions(rows, "died", "risk", alpha = 0.2),
      people,
      n = c(200, 2000),
      runs = 20
    ),
    void = suppressWarnings(certify_regions(
      cbind(people, .row = 1),
      died,
      risk,
      alpha = 0.2
    )),
    each = certify_threshold(
      people,
      died,
      risk,
      regions_by(sex),
      require = requirements(specificity >= 0.8),
      per_region = TRUE
    ),
    holm = certify_regions(
      people,
      died,
      risk,
      regions_by(sex),
      alpha = 0.2,
      adjust = "regions"
    ),
    drawn = certify_metrics(
      draw_labels(people, 200, risk),
      died,
      risk,
      population = people,
      require = requirements(ppv >= 0.5, npv)
    ),
    audit = certify_regions(people, died, risk, population = 3000, alpha = 0.2),
    tuned = certify_regions(
      people[1:200, ],
      died,
      risk,
      proxy = guess,
      unlabelled = people[201:600, ],
      method = "approximate"
    ),
    labelwise = certify_metrics(
      people,
      died,
      c(`TRUE`, `FALSE`),
      require = requirements(sensitivity >= 0.3),
      by_label = TRUE
    ),
    sliced = discover_regions(
      people,
      died,
      risk,
      c(age, sex),
      min_slice = 0.3,
      alpha = 0.2
    ),
    weighted = calibrate_online(
      people,
      died,
      risk,
      breaks = 0:2 / 2,
      weights = age,
      max_weight = 90
    ),
    running = certify_metrics(
      people,
      died,
      risk,
      method = "anytime",
      require = requirements(brier <= 0.2, f1)
    ),
    missed = certify_cutoffs(
      people,
      died,
      risk,
      metric = "false_negative",
      alpha = 0.3
    ),
    guided = certify_cutoffs(
      people,
      died,
      risk,
      regions_by(sex),
      by_label = TRUE,
      guide = make_people(600, 2)
    ),
    judged = certify_regions(
      people[1:200, ],
      died,
      risk,
      proxy = guess,
      unlabelled = people[201:600, ]
    ),
    top = calibrate_bins(people, died, c(`TRUE`, `FALSE`), bins = 2),
    conformal = certify_regions(
      people,
      died,
      guess,
      by_band(),
      method = "conformal"
    ),
    dated = certify_regions(
      people,
      died,
      risk,
      regions(day < as.Date("2020-03-01"), grade > "(0,40]")
    ),
    coverage = certify_cutoffs(
      people,
      died,
      guess,
      regions(age > 50, sex == "F"),
      target = "coverage",
      confidence = sure
    ),
    no_rule = discover_regions(people[1:20, ], died, risk, age),
    thresholds = learn_label_sets(
      people,
      died ~ log(age),
      class_thresholds("increasing"),
      bound = "thesis",
      constant = 0.5,
      unlabelled = make_people(300, 2),
      alpha = 0.3
    ),
    intervals = learn_label_sets(
      people,
      died ~ age,
      class_intervals(),
      method = "conformal",
      alpha = 0.3
    ),
    finite = learn_label_sets(
      people,
      died ~ guess + I(age > 80),
      class_finite(),
      alpha = 0.3
    ),
    thesis = learn_lipschitz(people, died ~ risk, 1, method = "thesis"),
    graded = learn_monotone(people, died ~ grade),
    falling = learn_monotone(people, died ~ I(-age), increasing = FALSE),
    refuted = suppressWarnings(learn_lipschitz(people, died ~ risk, 0.01)),
    split = calibrate_bins(people, died, age, split = 0.3, bound = "bernstein"),
    estimated = calibrate_shift(
      people,
      died,
      risk,
      unlabelled = people[people$age < 80, ],
      features = c(age, sex)
    )
  )
)

rows <- people[1:30, ]
rows[1, c("age", "risk")] <- NA
rows$sex[[2]] <- "X"
later <- transform(make_people(40, 4), age = age / 2 + 0.25, site = site + 3L)
cases <- lapply(fits, function(fit) {
  list(
    fit = fit,
    predicted = if (answers_rows(fit)) predict(fit, rows),
    tidy = tidy(fit),
    glance = glance(fit),
    updated = if (fit$guarantee == "anytime") {
      tidy(update(fit, later, na_rm = TRUE))
    }
  )
})

file <- sprintf(
  "tests/testthat/fixtures/format-%d.rds",
  fits[[1]]$format_version
)
stopifnot("This format already has its fixtures" = !file.exists(file))
saveRDS(list(rows = rows, later = later, cases = cases), file, compress = "xz")
