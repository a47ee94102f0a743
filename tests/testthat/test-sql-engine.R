test_that("regions count the same in the database as in memory", {
  skip_if_quick()
  rows <- warehouse_rows()
  table <- upload(local_database(), rows)
  sets <- list(
    NULL,
    regions_by(`the name`, old = age > 60),
    regions_by(band = cut(age, c(30, 50, 70), include.lowest = TRUE), site),
    regions_by(
      cut(age, c(-Inf, 50, 70, 90), right = FALSE, labels = c("a'", "b", "c")),
      .drop = FALSE
    ),
    regions_by(
      f = factor(site, levels = c(3, 1, 9)),
      kind = ifelse(age < 40, "y", "o")
    ),
    c(
      regions(
        `the name` %in% c("o'neil", "back\\slash", NA),
        !`the name` %in% "a|b",
        site / 2L > 1,
        site / visits > 2,
        -abs(age - 50) >= -10,
        is.na(age) | age != 30,
        risk > 0.3,
        1 / visits - 1 / visits > 1,
        `the name` == "Zebra",
        dplyr::between(age, 30, 40),
        (age > 50) + (site == 1) >= 1,
        dplyr::coalesce(age, 0) < 25
      ),
      regions_by(site)
    )
  )
  for (set in sets) {
    fit <- same_fit(
      certify_regions,
      rows,
      table,
      risk,
      set,
      metric = c("error", "false_positive")
    )
    same_predictions(fit, rows, table)
  }
  for (threshold in c(0, 0.3, 1)) {
    same_fit(certify_regions, rows, table, risk, threshold = threshold)
  }
  classes <- function(data) {
    tidy(suppressWarnings(
      certify_regions(data, site, visits),
      classes = "vouch_warning_unknown_label"
    ))
  }
  expect_equal(classes(table), classes(rows))
  same_fit(certify_regions, rows, table, risk, counts = visits)
  same_fit(
    certify_regions,
    dplyr::group_by(rows, site),
    dplyr::group_by(table, site),
    risk
  )
  halved <- function(data) {
    dplyr::rename(dplyr::mutate(data, half = risk * 0.5), x = age)
  }
  same_fit(certify_regions, halved(rows), halved(table), half, regions(x > 50))
  same_predictions(
    same_fit(certify_regions, rows, table, guess, regions(age < 60)),
    rows,
    table
  )
})

test_that("bins are the same in the database as in memory", {
  rows <- warehouse_rows()
  table <- upload(local_database(), rows)
  fit <- same_fit(calibrate_bins, rows, table, risk, regions_by(site))
  same_predictions(fit, rows, table)
  same_predictions(fit, rows, table, type = "set", alpha = 0.2)
  same_predictions(
    same_fit(calibrate_bins, rows, table, tied, bins = 12),
    rows,
    table
  )
  same_fit(calibrate_bins, rows, table, age, regions_by(`the name`), bins = 400)
  same_fit(
    calibrate_bins,
    rows,
    table,
    risk,
    regions(age < 40, age > 60 & site == 1),
    counts = visits
  )
  same_fit(calibrate_bins, rows, table, tied, breaks = 0:10 / 10)
  online <- same_fit(calibrate_online, rows, table, risk, breaks = c(0, 0.3, 1))
  expect_equal(
    tidy(update(online, dplyr::filter(table, id > 700))),
    tidy(suppressWarnings(update(online, rows[rows$id > 700, ])))
  )
})

test_that("cutoffs and rules score in the database", {
  rows <- warehouse_rows()
  table <- upload(local_database(), rows)
  same_predictions(
    certify_cutoffs(
      rows,
      died,
      risk,
      regions_by(site),
      alpha = 0.12,
      event = "s\u00ed",
      na_rm = TRUE
    ),
    rows,
    table
  )
  same_predictions(
    withr::with_seed(
      1,
      discover_regions(
        rows,
        died,
        risk,
        c(age, `the name`),
        event = "s\u00ed",
        na_rm = TRUE
      )
    ),
    rows,
    table
  )
})

test_that("the model's own classes survive scoring in the database", {
  rows <- transform(
    warehouse_rows()[-(1:30), c("id", "died", "age", "guess")],
    .pred_class = guess
  )
  fit <- certify_regions(rows, died, .pred_class, regions(age < 60))
  twice <- dplyr::collect(augment(
    fit,
    augment(fit, upload(local_database(), rows))
  ))
  twice <- twice[order(twice$id), ]
  expect_equal(twice$.pred_class_model, rows$guess)
  expect_equal(twice$.status, as.character(predict(fit, rows)$.status))
})

test_that("logicals, dates and counts past 32 bits keep their meaning", {
  rows <- data.frame(
    y = c(TRUE, FALSE, TRUE, TRUE),
    guess = c(TRUE, TRUE, TRUE, NA),
    flag = c(TRUE, NA, FALSE, TRUE),
    day = as.Date("2020-01-01") + 0:3,
    k = c(2e9L, 2e9L, 2e9L, 1L)
  )
  table <- upload(local_database(), rows)
  set <- regions(
    flag,
    !flag,
    flag == TRUE,
    day > as.Date("2020-01-01"),
    k / 1L + k > 10
  )
  certify <- function(data) {
    tidy(certify_regions(data, y, guess, set, counts = k, na_rm = TRUE))
  }
  expect_equal(certify(table), certify(rows))
  expect_equal(certify(table)$n[[5]], 6e9)
})

test_that("numbers reach the engine to the last bit", {
  con <- local_database()
  x <- c(
    0.3,
    0.1 + 0.2,
    1 / 3,
    -2^-40 / 3,
    1e18 + 256,
    123456789012.5,
    1e-40,
    1e40
  )
  table <- upload(con, data.frame(x, y = 1, guess = 1))
  each <- lapply(x, function(value) rlang::expr(x == !!value))
  fit <- certify_regions(
    table,
    y,
    guess,
    regions(!!!stats::setNames(each, seq_along(x)))
  )
  expect_equal(tidy(fit)$n, rep(1, length(x)))
})

test_that("what cannot be done in the engine is refused, not collected", {
  table <- upload(local_database(), warehouse_rows())
  certify <- function(...) {
    certify_regions(table, died, ..., event = "s\u00ed", na_rm = TRUE)
  }
  expect_refusal(
    certify(risk, regions(grepl("a", `the name`))),
    "untranslatable",
    "mutate"
  )
  expect_refusal(certify(risk, regions(`the name` > "a")), "untranslatable")
  expect_refusal(
    certify(risk, regions(ifelse(site == 1, age, "1") == 1)),
    "untranslatable"
  )
  expect_refusal(certify(risk, regions(age %in% NaN)), "untranslatable")
  expect_refusal(
    certify(risk, regions((age / visits) %in% NA)),
    "untranslatable"
  )
  expect_refusal(certify(risk, regions(visits)), "regions", "TRUE or FALSE")
  expect_refusal(certify(age), "scores", "outside 0 to 1")
  expect_refusal(certify(risk, counts = tied), "counts")
  expect_refusal(
    certify_regions(table, died, risk, event = "s\u00ed"),
    "missing",
    "5 rows"
  )
  expect_refusal(
    certify_regions(dplyr::filter(table, id < 0), died, guess),
    "empty"
  )
  expect_refusal(calibrate_bins(table, died, risk, split = 0.5), "needs_rows")
  expect_refusal(learn_monotone(table, died ~ risk), "needs_rows", "collect")
  expect_refusal(predict(certify(risk), table), "needs_rows")
  expect_refusal(
    augment(learn_monotone(slope_rows(50), y ~ a), table),
    "needs_rows"
  )
})

test_that("SQLite's integers may be fractions, and its dates text", {
  skip_if_not(inherits(local_database(), "SQLiteConnection"))
  con <- withr::local_db_connection(DBI::dbConnect(
    RSQLite::SQLite(),
    extended_types = TRUE
  ))
  DBI::dbExecute(con, "CREATE TABLE t (day DATE, y INT, p INT)")
  DBI::dbExecute(
    con,
    "INSERT INTO t VALUES (18262, 0, 0), ('2020-01-01', 0, 0.9),
     (18270, 0, 0.8)"
  )
  table <- dplyr::tbl(con, "t")
  fit <- certify_regions(
    table,
    y,
    p,
    c(regions(day < as.Date("2020-01-05")), regions_by(day))
  )
  expect_equal(tidy(fit)$n, c(2, 2, 1))
  expect_equal(tidy(fit)$errors, c(1, 1, 1))
  expect_equal(tidy(fit)$day, as.Date(c(NA, "2020-01-01", "2020-01-09")))
  expect_equal(
    dplyr::pull(augment(fit, table), .region)[[3]],
    "day = 2020-01-09"
  )
})

test_that("SQLite's loose types and collations change nothing silently", {
  con <- local_database()
  skip_if_not(inherits(con, "SQLiteConnection"))
  DBI::dbExecute(
    con,
    "CREATE TABLE t (g TEXT COLLATE NOCASE, age REAL, y INT, p REAL)"
  )
  DBI::dbExecute(
    con,
    "INSERT INTO t VALUES ('a', 1, 1, 0.7), ('A', '', 1, 0.2)"
  )
  table <- dplyr::tbl(con, "t")
  expect_warning(
    fit <- certify_regions(table, y, p, regions_by(g)),
    class = "vouch_warning_lookalike_groups"
  )
  expect_equal(tidy(fit)$errors, c(1, 0))
  expect_refusal(
    certify_regions(table, y, p, regions(age > 60)),
    "scores",
    "age.*text"
  )
  expect_refusal(certify_regions(table, y, age), "scores", "age.*text")
  old <- certify_regions(
    data.frame(age = 1:999, y = 1, p = 0.9),
    y,
    p,
    regions(age > 60)
  )
  expect_equal(dplyr::pull(augment(old, table), .status), rep("outside", 2))
})

test_that("thresholds and curves are the same in the database as in memory", {
  rows <- transform(warehouse_rows(), unit = id %/% 2L)
  table <- upload(local_database(), rows)
  cut <- function(...) same_fit(certify_threshold, rows, table, ...)
  wanted <- requirements(sensitivity >= 0.8, ppv >= 0.3)
  same_predictions(cut(risk, require = wanted), rows, table)
  each <- cut(
    risk,
    regions_by(site),
    require = requirements(specificity >= 0.8),
    per_region = TRUE,
    counts = visits
  )
  same_predictions(each, rows, table)
  cut(risk, require = wanted, thresholds = 1:9 / 10, cluster = unit)
  cut(age, require = wanted, probability = FALSE)
  same_fit(certify_curve, rows, table, tied, regions_by(site))
  later <- lapply(
    list(rows[-(1:30), ], dplyr::filter(table, id > 30)),
    function(x) {
      tidy(monitor_regions(each, x, site))
    }
  )
  expect_equal(later[[2]], later[[1]])
})
