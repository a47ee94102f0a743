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
