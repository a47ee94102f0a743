# One small fit of every kind, all from the columns of make_people().
fit_makers <- list(
  regions = function(data, ...) {
    certify_regions(data, "died", "risk", regions_by("sex"), ...)
  },
  anytime = function(data, ...) {
    certify_regions(
      data,
      "died",
      "risk",
      c(regions(.data$age < 60), regions_by("sex")),
      method = "anytime",
      metric = c("error", "false_positive"),
      ...
    )
  },
  cutoffs = function(data, ...) {
    certify_cutoffs(data, "died", "risk", regions_by("sex"), ...)
  },
  rules = function(data, ...) {
    discover_regions(data, "died", "risk", c("age", "sex"), ...)
  },
  stumps = function(data, ...) {
    learn_label_sets(
      data,
      died ~ age + risk,
      class_stumps(),
      regions(.data$age < 60),
      ...
    )
  },
  halfspaces = function(data, ...) {
    learn_label_sets(
      data,
      died ~ age + risk,
      class_halfspaces(),
      regions_by("sex"),
      method = "decisiveness",
      unlabelled = make_people(60, 2),
      approx_error = 0.3,
      budget = 5e8,
      ...
    )
  },
  multiscale = function(data, ...) {
    learn_lipschitz(data, died ~ age + risk, c(0.01, 1), ...)
  },
  grid = function(data, ...) {
    learn_lipschitz(data, died ~ risk, 1, method = "grid", ...)
  },
  monotone = function(data, ...) learn_monotone(data, died ~ risk, ...),
  bins = function(data, ...) {
    calibrate_bins(data, "died", "risk", regions_by("sex"), ...)
  },
  online = function(data, ...) {
    calibrate_online(data, "died", "risk", breaks = 0:4 / 4, ...)
  },
  shift = function(data, ...) {
    calibrate_shift(data, "died", "risk", weights = "age", max_weight = 90, ...)
  }
)

make_fit <- function(kind, data = make_people(600), ...) {
  force(data)
  withr::with_seed(
    1,
    c(fit_makers, later_makers, newer_makers)[[kind]](data, ...)
  )
}

every_fit <- function(...) {
  lapply(stats::setNames(nm = names(fit_makers)), make_fit, ...)
}

answers_rows <- function(fit) {
  !inherits(
    fit,
    c(
      "vouch_comparison",
      "vouch_threshold_curve",
      "vouch_scan",
      "vouch_pooled_fit",
      "vouch_plan_fit",
      "vouch_ranking",
      "vouch_sample_comparison"
    )
  )
}

label_answers <- function(fit, rows) {
  if (inherits(fit, "vouch_region_fit")) {
    predict(fit, rows)
  } else {
    predict(fit, rows, type = "set", alpha = 0.4)
  }
}

# The kinds that format 1 did not have.
later_makers <- list(
  metrics = function(data, ...) {
    wanted <- requirements(
      accuracy >= 0.7,
      between(oe, 0.3, 3),
      auc,
      cost = mean_of(.data$age / 100, c(0, 1)) <= 0.9
    )
    certify_metrics(
      data,
      "died",
      "risk",
      regions_by("sex"),
      require = wanted,
      ...
    )
  },
  clustered = function(data, ...) {
    certify_regions(
      data,
      "died",
      "risk",
      regions_by("sex"),
      cluster = "age",
      method = "anytime",
      ...
    )
  },
  models = function(data, ...) {
    compare_models(
      data,
      "died",
      "risk",
      0.2,
      regions_by("sex"),
      metric = c("error", "brier"),
      ...
    )
  },
  groups = function(data, ...) {
    compare_groups(
      data,
      "died",
      "risk",
      regions_by("sex"),
      metric = "sensitivity",
      ratio = 0.8,
      ...
    )
  },
  sets = function(data, ...) {
    certify_sets(data, "died", "risk", regions_by("sex"), ...)
  },
  venn = function(data, ...) {
    calibrate_venn(data, "died", "risk", regions_by("sex"), ...)
  },
  monitor = function(data, ...) {
    fit <- certify_regions(
      data,
      "died",
      "risk",
      regions_by("sex"),
      alpha = 0.3,
      ...
    )
    monitor_regions(fit, data, "site", na_rm = TRUE)
  }
)

later_fits <- function(...) {
  kinds <- names(c(later_makers, newer_makers))
  lapply(stats::setNames(nm = kinds), make_fit, ...)
}

# The kinds that format 2 did not have.
newer_makers <- list(
  threshold = function(data, ...) {
    wanted <- requirements("sensitivity" >= 0.7, "ppv" >= 0.2)
    certify_threshold(
      data,
      "died",
      "risk",
      regions_by("sex"),
      require = wanted,
      ...
    )
  },
  scan = function(data, ...) {
    scan_regions(data, "died", "risk", c("age", "sex"), ...)
  },
  curve = function(data, ...) {
    certify_curve(
      data,
      "died",
      "risk",
      regions_by("sex"),
      thresholds = 1:4 / 5,
      ...
    )
  }
)

# The kinds whose truth is not a column of labels.
outcome_fits <- function(people = make_people(600)) {
  people$aged <- people$age + 10 * people$risk
  censored <- withr::with_seed(1, followed_rows(300))
  list(
    intervals = certify_intervals(people, "age", "aged", regions_by("sex")),
    amounts = certify_metrics(
      people,
      amount("age", within = 3, range = c(0, 120)),
      "aged",
      require = requirements("accuracy" >= 0.6, "rmse" <= 20)
    ),
    censored = certify_metrics(
      censored,
      event_by("time", "status", 1),
      "risk",
      require = requirements("brier" <= 0.3, "auc")
    )
  )
}

first_page <- function(...) {
  withr::local_options(knitr.in.progress = TRUE)
  paste(front_page(worded_report(trust_report(...))), collapse = " ")
}
