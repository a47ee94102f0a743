# Inputs that could give a wrong certificate without a word, each with its right
# result.

status_of <- function(fit, rows) as.character(predict(fit, rows)$.status)
size_of <- function(rows, set) tidy(certify_regions(rows, "y", "k", set))$n

halves <- function(...) {
  vctrs::data_frame(
    y = TRUE,
    k = rep(c(TRUE, FALSE), each = 200),
    !!!lapply(list(...), rep, each = 200)
  )
}
midnight <- as.POSIXct("2024-05-01", tz = "UTC")

test_that("a time difference keeps its units in any batch", {
  d <- halves(start = midnight + c(0, 0), end = midnight + 3600 * c(2, 72))
  fit <- certify_regions(d, y, k, regions(quick = end - start < 5))
  expect_equal(status_of(fit, d[400, ]), "outside")
  expect_match(printed(fit), "end - start is read in hours")
  expect_equal(
    size_of(d, regions(difftime(end, start, units = "hours") < 5)),
    200
  )
  d$stay <- d$end - d$start
  rules <- withr::with_seed(1, discover_regions(d, y, k, stay))
  expect_equal(
    status_of(rules, transform(d[400, ], stay = end - start)),
    "untrusted"
  )
})

test_that("an instant has one region in any zone", {
  d <- halves(at = midnight + 3600 * c(2, 16))
  fit <- certify_regions(
    d,
    y,
    k,
    regions(night = as.integer(format(at, "%H")) < 8)
  )
  expect_equal(
    status_of(
      fit,
      transform(d[400, ], at = structure(at, tzone = "Asia/Tokyo"))
    ),
    "outside"
  )
})

test_that("a constant first argument decides nothing for the rows", {
  by_age <- TRUE
  d <- halves(age = c(30, 70))
  expect_equal(size_of(d, regions(ifelse(by_age, age < 50, age < 0))), 200)
  expect_equal(size_of(d, regions(substr("ab", 1, 1 + (age > 50)) == "a")), 200)
  expect_refusal(
    size_of(d, regions_by(paste(age, 1, sep = k))),
    "moving_region"
  )
})

test_that("a date's format is never guessed from another row", {
  d <- halves(day = c("2024-08-01", "2024/08/02"))
  fit <- certify_regions(
    d[1:200, ],
    y,
    k,
    regions(late = as.Date(day) >= "2024-07-01")
  )
  expect_equal(
    c(status_of(fit, d)[400], status_of(fit, d[400, ])),
    c("trusted", "trusted")
  )
  d <- halves(day = c("01/08/2024", "01/06/2024"))
  expect_refusal(predict(fit, d), "types", "%d/%m/%Y")
  expect_equal(
    size_of(d, regions(as.Date(day, "%d/%m/%Y") >= "2024-07-01")),
    200
  )
  expect_refusal(
    size_of(d, regions(as.POSIXct(day) > midnight)),
    "types",
    "format"
  )
})

test_that("unlike types are compared cleanly, or refused by name", {
  d <- halves(
    dose = c(".", "100"),
    code = c("9", "100"),
    day = as.Date("2024-01-01") + 0:1,
    at = midnight + 0:1,
    big = c(1L, 60000L)
  )
  expect_refusal(
    size_of(d, regions(trimws(dose) > 65)),
    "scores",
    "numbers.*character"
  )
  expect_equal(
    size_of(d, regions(code > 65, code > big, code == 100, big * big > 3e9)),
    rep(200, 4)
  )
  expect_refusal(size_of(d, regions(day > 45000)), "types", "date and number")
  expect_refusal(size_of(d, regions(day > at)), "types", "date and date-time")
  expect_refusal(size_of(d, regions(day > "01/01/2024")), "types")
  expect_equal(
    size_of(d, regions(day > factor("2024-01-01"), day %in% "2024-01-02")),
    c(200, 200)
  )
  expect_refusal(
    size_of(halves(code = c("01", "2")), regions(code == 1)),
    "types",
    "text and number"
  )
})

test_that("a group that arrives as another type is matched, or refused", {
  by_g <- function(g) certify_regions(halves(g = g), y, k, regions_by(g))
  arrive <- function(fit, g) status_of(fit, data.frame(k = TRUE, g = g))
  dated <- by_g(as.Date("2024-01-01") + 0:1)
  expect_equal(arrive(dated, "2024/01/02"), "untrusted")
  expect_refusal(arrive(dated, 45292), "column", "date.*number")
  expect_refusal(arrive(dated, midnight), "column", "date.*date-time")
  expect_equal(arrive(by_g(1:2), c("01", "7")), c("trusted", "outside"))
  expect_refusal(arrive(by_g(c("01", "02")), 1), "column", "text.*number")
  expect_refusal(arrive(by_g(c(TRUE, FALSE)), "yes"), "column", "logical.*text")
})

test_that("a label that is not one is shown, and stays in the fit", {
  e <- data.frame(
    obs = rep(c("yes", "no"), c(100, 300)),
    pred = rep(c("Y", "no"), each = 200)
  )
  expect_refusal(
    certify_regions(e, obs, pred, metric = "false_positive", event = "yes"),
    "labels",
    "Y.*never predicts the event"
  )
  e$pred[1] <- "yes"
  expect_warning(
    fit <- certify_regions(e, obs, pred, event = "yes"),
    class = "vouch_warning_unknown_label"
  )
  expect_match(printed(fit), "Warning: pred predicts .Y.")
  expect_warning(
    certify_regions(data.frame(y = 0:1, k = factor(1:2)), y, k),
    "2",
    class = "vouch_warning_unknown_label"
  )
  for (third in c("NULL", ".")) {
    rows <- data.frame(y = c("0", "1", third), k = c(0L, 1L, 1L))
    expect_warning(certify_regions(rows, y, k), third, fixed = TRUE)
  }
  rows <- transform(make_people(300), age = replace(age, 1:150, "."))
  expect_warning(discover_regions(rows, died, risk, age), "read as categories")
})

test_that("a column that is named for a label is that label's probability", {
  e <- data.frame(obs = rep(c("yes", "no"), c(100, 300)), no = 0.9)
  expect_refusal(
    certify_regions(e, obs, no, metric = "false_negative", event = "yes"),
    "event",
    "probability of .no."
  )
  expect_equal(glance(certify_regions(e, obs, no))$event, "no")
})

test_that("SPSS and Stata columns need no haven", {
  spss <- function(x, ...) {
    structure(
      x,
      ...,
      class = c("haven_labelled_spss", "haven_labelled", "vctrs_vctr", "double")
    )
  }
  d <- halves(score = c(70, 999))
  for (declared in list(
    spss(d$score, na_values = 999),
    spss(d$score, na_range = c(900, Inf))
  )) {
    d$score <- declared
    expect_equal(size_of(d, regions(score > 65)), 200)
  }
  d$sex <- spss(rep(1:2 + 0, each = 200), labels = c(female = 1, male = 2))
  expect_equal(size_of(d, regions(sex == "female", sex == 1)), c(200, 200))
  fit <- certify_regions(d, y, k, regions_by(sex))
  expect_equal(tidy(fit)$region, c("sex = female", "sex = male"))
  for (sex in list(2, "male", factor("male"))) {
    expect_equal(status_of(fit, data.frame(k = TRUE, sex = sex)), "untrusted")
  }
  d$p <- 0.9
  for (event in list("male", 2)) {
    expect_match(
      printed(certify_regions(d, sex, p, event = event)),
      "event is sex = 2 \\(male\\)"
    )
  }
})

test_that("invalid text is refused, and valid text has one spelling", {
  latin1 <- rawToChar(as.raw(c(0x4b, 0xf6, 0x6c, 0x6e)))
  expect_refusal(
    size_of(halves(city = c(latin1, "a")), regions_by(city)),
    "encoding",
    "latin1"
  )
  expect_refusal(
    size_of(halves(city = c(latin1, "a")), regions(city == "a")),
    "encoding"
  )
  d <- halves(city = c("K\u00f6ln", "Ko\u0308ln"))
  d$city[1] <- rawToChar(charToRaw("K\u00f6ln"))
  d$city[2] <- iconv("K\u00f6ln", "UTF-8", "latin1")
  expect_equal(
    size_of(d, c(regions_by(city), regions(city == "Ko\u0308ln"))),
    c(400, 400)
  )
  withr::local_locale(c(LC_CTYPE = "C"))
  expect_equal(size_of(d, regions_by(toupper(city))), 400)
})

test_that("sets as text are read rightly, or refused", {
  rows <- data.frame(
    y = c("a", "b, c", "d"),
    s = c("{b, c, a}", "{d, b, c}", "{b, c}")
  )
  expect_equal(assess_coverage(rows, y, set = s)$validity, 2 / 3)
  expect_refusal(
    assess_coverage(transform(rows, s = c("a", "a|d", "d")), y, set = s),
    "labels",
    "one label or several"
  )
  rows <- data.frame(y = c("a", "b", "a, b"), s = "{a, b}")
  expect_refusal(assess_coverage(rows, y, set = s), "labels", "list column")
})

test_that("near misses work, or name their cause", {
  rows <- data.frame(y = c(TRUE, FALSE), p = c(1 + 2e-16, -1e-17))
  expect_equal(tidy(certify_regions(rows, y, p))$errors, 0)
  expect_equal(tidy(certify_regions(rows, y, p, threshold = 1))$errors, 1)
  expect_equal(tidy(calibrate_bins(rows, y, p, breaks = 0:1))$n, 2)
  expect_refusal(
    certify_regions(rows, y, p, case_weights = p),
    "argument",
    "go in `weights`"
  )
  expect_refusal(
    certify_regions(transform(rows, p = 3:4 + 0.5), y, p),
    "scores",
    "probability = FALSE"
  )
  expect_refusal(
    learn_lipschitz(transform(rows, p = c(1e308, -1e308)), y ~ p, 1),
    "scores",
    "too large"
  )
  skip_if_not_installed("survival")
  rows$y <- survival::Surv(1:2, 0:1)
  expect_refusal(certify_regions(rows, y, p), "column", "survival times")
})

test_that("groups are kept, a tie has its bin, and coverage goes by class", {
  e <- withr::with_seed(
    1,
    transform(
      data.frame(s = rep(c(0, 1), c(600, 400))),
      y = runif(1000) < 0.1 + 0.8 * s
    )
  )
  fit <- withr::with_seed(1, calibrate_bins(e, y, s, split = 0.3))
  expect_equal(
    predict(fit, data.frame(s = c(0, 1)))$.pred,
    c(0.1, 0.9),
    tolerance = 0.06
  )
  by_class <- assess_coverage(
    data.frame(y = c("a", "b"), .pred_set = "{a}"),
    y,
    regions_by(y)
  )
  expect_equal(by_class$validity, c(0.5, 1, 0))
  expect_refusal(
    measure_success(identity, function(n) sim_point(3), 10),
    "argument",
    "asked for"
  )
  skip_if_not_installed("dplyr")
  expect_equal(dplyr::group_vars(augment(fit, dplyr::group_by(e, y))), "y")
})

test_that("a batch that comes twice leaves a warning in the fit", {
  batch <- data.frame(y = rep(c(TRUE, FALSE), c(8, 142)), k = FALSE)
  fit <- certify_regions(batch, y, k, method = "anytime")
  expect_warning(
    twice <- update(fit, batch),
    class = "vouch_warning_reused_rows"
  )
  expect_match(
    printed(update(twice, batch[1:9, ])),
    "Warning: A batch seems to repeat"
  )
  people <- make_people(400)
  online <- calibrate_online(people[1:200, ], died, risk, breaks = 0:1)
  expect_warning(
    update(online, people[400:1, ]),
    class = "vouch_warning_reused_rows"
  )
  expect_no_warning(update(online, people[201:400, ]))
})

test_that("a refusal names the function that was given the bad argument", {
  learner <- function(rows) learn_monotone(rows, y ~ x, delta = 7)
  error <- expect_error(
    measure_success(learner, sim_threshold, 10),
    class = "vouch_error"
  )
  expect_equal(rlang::call_name(error$call), "learn_monotone")
  error <- expect_error(
    certify_regions(halves(), y, absent),
    class = "vouch_error"
  )
  expect_equal(rlang::call_name(error$call), "certify_regions")
})

test_that("batches that agree by chance are not called repeats", {
  withr::local_seed(1)
  batch <- function() data.frame(id = 1:300, y = TRUE, ok = runif(300) > 0.05)
  first <- batch()
  fit <- certify_regions(first, y, ok, method = "anytime")
  expect_no_warning(update(fit, batch()))
  expect_warning(fit <- update(fit, first), class = "vouch_warning_reused_rows")
  expect_match(describe(update(fit, batch()))$guarantee, "no guarantee")
})

test_that("SQLite's days, seconds and serial numbers are told apart", {
  rows <- data.frame(y = TRUE, ok = TRUE, day = as.Date("2026-03-01") + 0:29)
  rows$time <- .POSIXct(86400 * as.double(rows$day), "UTC")
  rows$serial <- as.double(rows$day) + 25569
  table <- dplyr::copy_to(local_database(), rows)
  count <- function(set) tidy(certify_regions(table, y, ok, set))$n
  expect_equal(count(regions(day >= !!rows$day[[21]])), 10)
  expect_equal(count(regions(time >= !!rows$time[[21]])), 10)
  for (set in list(
    regions(time >= !!rows$day[[21]]),
    regions(serial >= !!rows$day[[21]]),
    regions(day >= !!rows$time[[21]])
  )) {
    expect_error(count(set), class = "vouch_error_types")
  }
})

test_that("a near miss of an argument gets the spelling that was meant", {
  rows <- data.frame(y = c(TRUE, FALSE), ok = TRUE)
  expect_error(
    certify_metrics(rows, y, ok, require = sensitivity >= 0.8),
    "made by `requirements",
    class = "vouch_error_argument"
  )
  expect_error(
    certify_regions(rows, y, ok, metric = "sensitivity"),
    "false_negative",
    class = "vouch_error_argument"
  )
})
