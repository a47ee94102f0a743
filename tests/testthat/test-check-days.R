expect_dependent <- function(code) {
  testthat::expect_warning(fit <- code, class = "vouch_warning_dependent_days")
  fit
}

test_that("a daily series voids each verb, and clusters of months mend it", {
  withr::local_seed(1)
  rows <- daily_rows(730)
  fit <- expect_dependent(certify_intervals(rows, y, guess))
  expect_match(printed(fit), "close in day depend on each other.*cluster")
  expect_error(
    assert_trusted(fit, allow_undecided = TRUE),
    class = "vouch_error"
  )
  expect_no_warning(certify_intervals(rows, y, guess, cluster = month))
  expect_no_warning(certify_intervals(
    transform(rows, day = sample(day)),
    y,
    guess
  ))
  expect_dependent(certify_metrics(
    rows,
    y,
    guess,
    require = requirements(mae <= 2)
  ))

  rows <- transform(
    daily_rows(200, each = 20),
    g = 1:2,
    risk = runif(4000, 0.2, 0.4),
    old = 0.3
  )
  rows <- transform(rows, y = y - guess > 0.5, guess = NULL)
  rows$cost <- rows$y * 5
  expect_dependent(certify_regions(rows, y, risk, regions_by(g)))
  expect_dependent(certify_metrics(
    rows,
    require = requirements(mean_of(cost, range = c(0, 5)) <= 3)
  ))
  expect_dependent(certify_threshold(
    rows,
    y,
    risk,
    require = requirements(sensitivity >= 0.5)
  ))
  expect_dependent(certify_curve(rows, y, risk, thresholds = 0.3))
  expect_dependent(certify_cutoffs(rows, y, risk))
  expect_dependent(certify_sets(rows, y, risk))
  expect_dependent(compare_models(rows, y, risk, old))
  expect_dependent(compare_groups(
    rows,
    y,
    risk,
    regions_by(g),
    metric = "error"
  ))
  expect_dependent(calibrate_bins(rows, y, risk))
  expect_dependent(calibrate_venn(rows, y, risk))
  expect_dependent(scan_regions(rows, y, risk, g))
  expect_dependent(discover_regions(rows, y, risk, g))
  expect_dependent(learn_monotone(rows, y ~ risk))
  expect_no_warning(certify_regions(rows, y, risk, regions_by(day)))
})

test_that("dates give one result however they are kept", {
  withr::local_seed(1)
  rows <- transform(
    daily_rows(150, each = 6),
    pair = rep(1:450, each = 2),
    g = sample(3, 900, TRUE)
  )
  rows$day[1:2] <- NA
  sums <- function(data, ...) {
    suppressWarnings(certify_regions(
      data,
      amount(y, within = 1),
      guess,
      ...,
      method = "anytime"
    ))$recent_days
  }
  plain <- sums(rows)
  expect_equal(nrow(plain$recent$day), 150)
  text <- transform(rows, day = format(day, "%Y/%m/%d 09:30"))
  midnight <- as.POSIXct(format(rows$day), tz = "Europe/London")
  expect_equal(sums(text), plain)
  expect_equal(sums(transform(text, day = factor(day))), plain)
  expect_equal(sums(transform(rows, day = midnight)), plain)
  expect_equal(sums(rows[sample(900), ]), plain)
  table <- local_table(transform(rows, day = format(day)))
  expect_equal(sums(table), plain)
  expect_equal(sums(table, regions_by(g)), sums(rows, regions_by(g)))
  notes <- paste(text$day, c(strrep("log ", 300), "caf\xe9"))
  expect_equal(sums(transform(rows, day = notes)), plain)
  expect_equal(sums(table, cluster = pair), sums(rows, cluster = pair))
  rows$k <- 1:3
  expect_equal(sums(rows, counts = k), sums(rows[rep(1:900, rows$k), ]))

  con <- getOption("vouch.test_connection") %||%
    withr::local_db_connection(DBI::dbConnect(
      RSQLite::SQLite(),
      extended_types = TRUE
    ))
  expect_equal(sums(upload(con, rows)), plain)
})

test_that("a trend, a season, a weekday or a date of birth is no dependence", {
  withr::local_seed(1)
  rows <- daily_rows(1095, rho = 0)[rep(1:1095, 20), ]
  day <- as.double(rows$day)
  noisy <- function(mean, noise = rnorm(nrow(rows))) {
    certify_intervals(transform(rows, y = guess + mean + noise), y, guess)
  }
  expect_no_warning(noisy((day - mean(day)) / 200))
  expect_no_warning(noisy(sin(day / 58) + (day %% 7 < 2)))
  expect_no_warning(noisy(2 * (day > mean(day))))
  expect_no_warning(noisy(0, exp(2 * rnorm(nrow(rows)))))
  people <- make_people(20000)
  people$born <- as.Date("2026-01-01") -
    365 * people$age +
    sample(365, 20000, TRUE)
  expect_no_warning(certify_regions(people, died, risk))
})

test_that("each contrast has a mean of 1 over the shuffles of its units", {
  values <- c(0, 0, 1, 4, 2)
  orders <- as.matrix(expand.grid(rep(list(1:5), 5)))
  orders <- orders[apply(orders, 1, anyDuplicated) == 0, ]
  squares <- apply(orders, 1, function(order) {
    x <- values[order]
    units <- list(n = rep(1, 5), sums = cbind(x), squares = cbind(x^2))
    squared_contrasts(pool_days(units, 1, c(1, 1, 2, 3, 3)), 1, 1)
  })
  expect_equal(mean(squares), 1)
  expect_equal(contrast_overlap(1), 1 + 2 * (4 / 6)^2 + 2 * (1 / 6)^2)
})

test_that("a monitor gathers the sign over its periods, and not between them", {
  withr::local_seed(1)
  fit <- certify_intervals(daily_rows(500, rho = 0), y, guess)
  later <- daily_rows(300, each = 30)
  months <- split(later, later$month)
  whole <- expect_dependent(monitor_regions(fit, later, month))
  expect_error(assert_trusted(whole), class = "vouch_error")
  first <- monitor_regions(fit, months[[1]], month)
  expect_false(is_void(first))
  expect_true(is_void(suppressWarnings(Reduce(update, months[-1], first))))

  alike <- function(days, each) {
    rows <- daily_rows(days)[rep(seq_len(days), each = each), ]
    transform(rows, y = guess + rnorm(days * each))
  }
  steps <- alike(360, 20)
  steps$y <- steps$y + as.POSIXlt(steps$day)$mon %% 2
  expect_no_warning(monitor_regions(fit, steps, month))

  # Weeks are too brief to test within. One lasting change is no dependence.
  later <- daily_rows(400)
  later$week <- (as.double(later$day) + 3) %/% 7
  expect_dependent(monitor_regions(fit, later, week))
  expect_dependent(monitor_regions(fit, later, day, horizon = 400))
  steps <- transform(
    alike(60, 50),
    y = y + 3 * (day > day[1500])
  )
  expect_equal(
    glance(expect_no_warning(monitor_regions(fit, steps, day)))$status,
    "untrusted"
  )
})

test_that("dates may follow a group, an outcome or a season", {
  withr::local_seed(1)
  first <- as.Date("2021-01-01")
  day <- sample(365, 1e4, TRUE)
  rows <- data.frame(
    day = first + day,
    site = sample(2, 365, TRUE)[day],
    y = TRUE
  )
  rows$guess <- runif(1e4) > c(0.02, 0.1)[rows$site]
  expect_no_warning(certify_regions(rows, y, guess, regions_by(site)))
  expect_dependent(certify_regions(rows, y, guess))
  batches <- split(rows, rows$day)[1:60]
  anytime <- certify_regions(
    stack_frames(batches[1:10]),
    y,
    guess,
    regions_by(site),
    method = "anytime"
  )
  expect_no_warning(Reduce(update, batches[-(1:10)], anytime))

  people <- make_people(8000)
  ends <- seq(first, by = "month", length.out = 48) - 1
  people$closed <- sample(ends, 8000, TRUE) -
    people$died * sample(30, 8000, TRUE)
  expect_no_warning(certify_regions(people, died, risk))

  month <- sample(48, 20000, TRUE)
  rows <- data.frame(
    month = ends[month],
    guess = 0,
    y = sin(month * pi / 6) + rnorm(20000)
  )
  expect_no_warning(certify_intervals(rows, y, guess))
})

test_that("spells are seen where no model is given, or only its sets", {
  withr::local_seed(1)
  rows <- transform(
    daily_rows(700, each = 5),
    x = runif(3500),
    low = guess - 1,
    high = guess + 1
  )
  rows$label <- xor(rows$x > 0.5, rows$y > rows$high)
  expect_dependent(learn_label_sets(
    rows,
    label ~ x,
    class_thresholds(),
    alpha = 0.3
  ))
  expect_dependent(learn_monotone(rows, label ~ x))
  coverage <- function(...) {
    assess_coverage(rows, y, lower = low, upper = high, alpha = 0.5, ...)
  }
  expect_error(
    assert_trusted(expect_dependent(coverage())),
    class = "vouch_error"
  )
  expect_no_warning(coverage(cluster = month))
  rows <- transform(rows, low = 0.2, high = 0.6)
  expect_no_error(assess_coverage(rows, label, lower = low, upper = high))
})
