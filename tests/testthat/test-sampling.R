test_that("a new kind of sampling reaches every verb, or is refused", {
  # All that such a kind must write: its traits, how it is declared, its bound
  # and its words.
  methods <- list(
    sampling_traits = function(sampling) {
      new_sampling_traits(
        "A made-up sample",
        independent = FALSE,
        proved = FALSE,
        instead = ""
      )
    },
    open_sampling = function(sampling, given, value) given,
    own_bound = function(sampling, ...) bound_named("approximate"),
    describe_sampling = function(sampling, fit) {
      list(condition = "these rows are made up")
    }
  )
  for (name in names(methods)) {
    registerS3method(
      name,
      "vouch_madeup_sampling",
      methods[[name]],
      asNamespace("vouch")
    )
  }
  local_internal("sampling_kinds", "madeup")
  rows <- transform(make_people(400), guess = age + 20 * risk, old = risk / 2)
  sites <- regions_by(site)
  fits <- list(
    certify_regions(rows, died, risk),
    certify_metrics(rows, died, risk),
    certify_threshold(
      rows,
      died,
      risk,
      require = requirements(sensitivity >= 0.5)
    ),
    certify_curve(rows, died, risk, thresholds = 0.3),
    certify_cutoffs(rows, died, risk),
    certify_sets(rows, died, risk),
    certify_intervals(rows, age, guess),
    compare_models(rows, died, risk, old),
    compare_groups(rows, died, risk, sites),
    calibrate_bins(rows, died, risk)
  )
  for (fit in fits) {
    expect_equal(unique(tidy(fit)$guarantee), "approximate")
    expect_match(
      describe(fit)$guarantee,
      "^If these rows are made up.*no proved guarantee"
    )
  }
  for (verb in c(scan_regions, discover_regions, calibrate_venn)) {
    expect_error(verb(rows, died, risk), "A made-up sample cannot")
  }
  expect_error(
    monitor_regions(fits[[1]], rows, site),
    "A made-up sample cannot"
  )
})

test_that("a bound's standard error is the usual one for its sampling", {
  skip_if_not_installed("survey")
  rows <- transform(make_people(300), id = 1:60, w = 1:3)
  rows$wrong <- as.double((rows$risk > 0.5) != rows$died)
  error_of <- function(
    data,
    population = NULL,
    cluster = NULL,
    cluster_cap = 1
  ) {
    truth <- "died"
    estimate <- "risk"
    verb <- function(
      data,
      truth,
      estimate,
      population,
      cluster,
      cluster_cap,
      weights = NULL,
      threshold = 0.5,
      probability = TRUE
    ) {
      given <- shared_arguments()
      read <- read_for_metrics(
        open_holdout(given),
        as_specs("error"),
        given$use,
        FALSE
      )
      metric <- metric_named("error")
      found <- tally_regions(
        read$source,
        read$outcome,
        read$layers,
        list(metric)
      )
      bound <- bound_of(
        read$source,
        metric,
        outcome = read$outcome,
        layers = found$layers
      )
      bound_std_errors(bound, found$tallies[[1]])
    }
    verb(data, !!truth, !!estimate, population, !!cluster, cluster_cap)
  }
  rate <- mean(rows$wrong)
  plain <- sqrt(rate * (1 - rate) / 299)
  expect_equal(error_of(rows), plain)
  expect_equal(error_of(rows, population = 400), plain / 2)
  means <- tapply(rows$wrong, rows$id, mean)
  expect_equal(error_of(rows, cluster = "id"), sd(means) / sqrt(60))
  design <- survey::svydesign(~id, weights = ~w, data = rows)
  expect_equal(error_of(design), c(survey::SE(survey::svymean(~wrong, design))))
})

test_that("rows that weakened a guarantee still do when more are added", {
  rows <- transform(make_people(900), w = 1:3, month = rep(1:3, each = 300))
  fit <- certify_regions(
    rows[1:300, ],
    died,
    risk,
    alpha = 0.5,
    weights = estimated(w),
    max_weight = 3
  )
  monitor <- update(
    monitor_regions(fit, rows[301:600, ], month),
    rows[601:900, ]
  )
  expect_equal(glance(monitor)$guarantee, "approximate")
})
