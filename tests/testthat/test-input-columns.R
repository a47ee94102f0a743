test_that("ids that a double has merged are refused", {
  rows <- utils::read.csv(
    text = c("id,y,k", sprintf("1234567890123456%03d,TRUE,TRUE", 0:999))
  )
  expect_refusal(certify_regions(rows, y, k, cluster = id), "column", "as text")
  expect_refusal(certify_regions(rows, y, k, regions_by(id)), "column", "text")
})

test_that("importance weights are not rows", {
  skip_if_not_installed("hardhat")
  rows <- data.frame(y = TRUE, k = 1:20 > 1)
  rows$w <- hardhat::importance_weights(rep(50, 20))
  expect_refusal(certify_regions(rows, y, k, counts = w), "counts", "not rows")
})

test_that("no message advises dropping censored rows", {
  skip_if_not_installed("survival")
  rows <- data.frame(k = c(TRUE, FALSE))
  rows$y <- survival::Surv(1:2, c(1, 0))
  expect_refusal(certify_regions(rows, y, k), "column", "Do not drop")
})

test_that("a fit warns where over 5% of the labels are missing", {
  lacking <- function(n) {
    rows <- data.frame(y = rep(c(NA, TRUE), c(n, 100 - n)), k = TRUE)
    certify_regions(rows, y, k, na_rm = TRUE)
  }
  expect_length(lacking(5)$cautions, 0)
  expect_warning(fit <- lacking(6), class = "vouch_warning_missing_labels")
  expect_match(printed(fit), "6% of the rows have no label")
})

test_that("a level that is NA is a plain missing value", {
  withr::local_seed(1)
  rows <- data.frame(
    site = factor(sample(c("a", "b", NA), 2000, TRUE)),
    y = TRUE
  )
  rows$k <- !is.na(rows$site) & runif(2000) > 0.1
  level <- transform(rows, site = addNA(site))
  found <- tidy(scan_regions(level, y, k, site))
  expect_equal(found$region[found$finding %in% "worse"], "is.na(site)")
  expect_equal(found, tidy(scan_regions(rows, y, k, site)))
  fit <- certify_regions(level, y, k, regions(is.na(site)))
  expect_equal(tidy(fit)$n, sum(is.na(rows$site)))
  expect_equal(predict(fit, level), predict(fit, rows))
})

test_that("numbers with a class are read rightly, or refused by that class", {
  withr::local_seed(1)
  rows <- data.frame(x = runif(300, 0, 3000), guess = runif(300))
  rows$y <- rows$guess + rnorm(300)
  certify <- function(rows) certify_intervals(rows, y, guess, regions(x > 1000))
  fit <- certify(rows)
  series <- rows
  series[] <- Map(ts, rows, start = 1:3)
  expect_equal(tidy(certify(series)), tidy(fit))
  expect_equal(predict(fit, series), predict(fit, rows))
  waits <- transform(rows, y = as.difftime(y, units = "mins"))
  expect_refusal(certify(waits), "scores", "difftime.*one fixed unit")
  expect_refusal(
    certify_metrics(waits, y, guess, require = requirements(mae)),
    "scores",
    "difftime"
  )
  expect_refusal(
    amount(y, within = as.difftime(1, units = "mins")),
    "argument",
    "difftime"
  )
  expect_refusal(
    certify_regions(rows, amount(y, within = x), guess),
    "argument",
    "cannot be a column"
  )
  expect_refusal(
    risk_by(enrolled_rows(), quote(event_by(time, st, could))),
    "argument",
    "cannot be a column"
  )

  skip_if_not_installed("bit64")
  expect_refusal(
    event_by(time, st, bit64::as.integer64(1)),
    "argument",
    "integer64"
  )

  withr::local_envvar(TZ = "UTC")
  skip_if_not_installed("lubridate")
  expect_refusal(event_by(time, st, lubridate::years(5)), "argument", "Period")
  expect_refusal(
    event_by(time, st, lubridate::dyears(5)),
    "argument",
    "Duration"
  )

  skip_if_not_installed("units")
  metres <- rows
  metres$x <- units::as_units(rows$x, "m")
  expect_refusal(certify(metres), "column", "x is of class <units>")
  expect_refusal(predict(fit, metres), "column", "<units>")
  expect_no_error(scan_regions(
    cbind(metres, g = 1:2),
    amount(y, within = 1),
    guess
  ))
})
