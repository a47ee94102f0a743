clustered_rows <- function() {
  rows <- warehouse_rows(900)
  rows$patient <- paste0("p'", rows$id %% 230)
  rows$w <- c(0, 0.5, 1.25, 3)[1 + rows$id %% 4]
  rows$old <- round(rows$tied * 0.9 + 0.04, 2)
  rows$month <- sprintf("2026-%02d", 1 + rows$id %% 230 %% 3)
  rows$patient[40] <- NA
  rows
}

test_that("clusters and weights are summed in the database as in memory", {
  rows <- clustered_rows()
  table <- upload(local_database(), rows)
  both <- c("error", "false_negative")
  same_fit(
    certify_regions,
    rows,
    table,
    risk,
    regions_by(site),
    cluster = patient,
    metric = both
  )
  same_fit(
    certify_regions,
    rows,
    table,
    guess,
    c(regions_by(site), regions(age > 50)),
    cluster = patient,
    cluster_cap = 2.5,
    weights = w,
    max_weight = 3,
    counts = visits,
    method = "anytime"
  )
  same_fit(
    certify_regions,
    rows,
    table,
    risk,
    cluster = patient,
    cluster_cap = Inf,
    weights = w,
    method = "approximate"
  )
  same_fit(
    certify_regions,
    rows,
    table,
    age,
    threshold = 70,
    probability = FALSE
  )
  same_fit(
    calibrate_bins,
    rows,
    table,
    risk,
    regions_by(site),
    breaks = c(0, 0.1, 1),
    cluster = patient
  )
  certify <- function(...) {
    certify_regions(table, died, guess, event = "s\u00ed", ...)
  }
  expect_refusal(certify(cluster = patient), "missing", "patient")
  expect_refusal(
    certify(weights = w, max_weight = 2, na_rm = TRUE),
    "weights",
    "above"
  )
  first <- certify(cluster = patient, method = "anytime", na_rm = TRUE)
  expect_refusal(update(first, dplyr::filter(table, id < 99)), "cluster")
})

test_that("metrics, comparisons and monitors are the same in the database", {
  rows <- clustered_rows()
  table <- upload(local_database(), rows)
  wanted <- requirements(
    accuracy >= 0.7,
    f1,
    brier,
    oe,
    net_benefit,
    slope,
    auc,
    far = mean_of(abs(old - tied), c(0, 1))
  )
  same_predictions(
    same_fit(
      certify_metrics,
      rows,
      table,
      risk,
      regions_by(site),
      require = wanted
    ),
    rows,
    table
  )
  same_fit(
    certify_metrics,
    rows,
    table,
    risk,
    require = requirements(auc, ppv),
    cluster = patient
  )
  same_fit(
    compare_models,
    rows,
    table,
    risk,
    old,
    regions_by(site),
    metric = c("error", "npv", "auc"),
    threshold = c(0.5, 0.3)
  )
  same_fit(compare_models, rows, table, guess, "not ok", cluster = patient)
  same_fit(
    compare_groups,
    rows,
    table,
    risk,
    regions_by(site),
    metric = c("flagged", "brier"),
    ratio = 0.8
  )
  narrow <- requirements(mean_of(site, c(1, 2)))
  expect_refusal(certify_metrics(table, require = narrow), "range", "1 to 2")

  fit <- certify_regions(
    rows,
    died,
    risk,
    regions(age < 60),
    alpha = 0.2,
    cluster = patient,
    event = "s\u00ed",
    na_rm = TRUE
  )
  watch <- monitor_regions(fit, rows, month, na_rm = TRUE)
  expect_equal(
    tidy(monitor_regions(fit, table, month, na_rm = TRUE)),
    tidy(watch)
  )
  same_predictions(watch, rows, table)
})

test_that("a judge's unlabelled rows may be in the database", {
  rows <- clustered_rows()[-(1:30), ]
  pool <- rows[301:870, names(rows) != "died"]
  table <- upload(local_database(), pool)
  for (judge in c("guess", "old")) {
    certify <- function(pool) {
      tidy(certify_metrics(
        rows[1:300, ],
        died,
        risk,
        event = "s\u00ed",
        proxy = tidyselect::all_of(judge),
        unlabelled = pool,
        require = requirements(specificity, brier)
      ))
    }
    expect_equal(certify(table), certify(pool))
  }
})

test_that("units rounded onto a grid get limits that are no narrower", {
  rows <- transform(make_people(3000), died = died + 0)
  table <- upload(local_database(), rows)
  certify <- function(data) {
    tidy(certify_metrics(data, died, risk, require = requirements(brier, oe)))
  }
  local_internal("most_exact_entries", 100)
  rounded <- certify(table)
  exact <- certify(rows)
  expect_equal(rounded$estimate, exact$estimate)
  expect_true(all(rounded$lower < exact$lower & rounded$upper > exact$upper))
  expect_equal(rounded$upper, exact$upper, tolerance = 1e-3)
})

test_that("an answered cutoff puts a row in its first region in SQL too", {
  people <- make_people()
  set <- regions(young = age < 50, third = site == 3 & age >= 50 | site == 9)
  fit <- certify_cutoffs(people, died, risk, set)
  rows <- data.frame(id = 1:3, age = 30, site = 9, risk = c(0.01, 0.3, 0.49))
  same_predictions(fit, rows, upload(local_database(), rows))
})

test_that("a query keeps no ordering, and has a limit on its conditions", {
  table <- upload(local_database(), data.frame(y = 1, p = 1, x = 1:3))
  sorted <- dplyr::arrange(table, x)
  expect_no_match(
    open_database(sorted, check_data(sorted, TRUE))$from,
    "ORDER BY"
  )
  expect_equal(
    tidy(certify_regions(utils::head(sorted, 2), y, p, regions(x < 3)))$n,
    2
  )
  local_internal("most_sql_terms", 2)
  expect_refusal(
    certify_regions(table, y, p, regions(x > 1, x > 2, x > 3)),
    "limit",
    "regions_by"
  )
})

test_that("64-bit ids stay apart in SQLite", {
  con <- local_database()
  skip_if_not(inherits(con, "SQLiteConnection"))
  skip_if_not_installed("bit64")
  ids <- bit64::as.integer64("9007199254740992") + rep(0:1, each = 40)
  rows <- data.frame(id = 1:80, key = ids, y = 1L, guess = rep(1:0, each = 40))
  table <- upload(con, rows)
  for (set in list(regions_by(key), regions(first = key == !!ids[1]))) {
    fit <- certify_regions(rows, y, guess, set)
    expect_equal(
      bounds_of(certify_regions(table, y, guess, set)),
      bounds_of(fit)
    )
    same_predictions(fit, rows, table)
  }
  expect_equal(tidy(certify_regions(table, y, guess, cluster = key))$units, 2)
})
