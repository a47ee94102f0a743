make_year <- function(errors, n = 400, seed = 1) {
  withr::local_seed(seed)
  rows <- data.frame(
    month = rep(seq_along(errors), each = n),
    site = c("a", "b"),
    y = TRUE
  )
  rows$guess <- runif(nrow(rows)) >
    ifelse(rows$site == "b", errors[rows$month], 0.03)
  rows
}
fit <- certify_regions(make_year(0.03, 2000), y, guess, regions_by(site))
year <- make_year(rep(c(0.03, 0.25), c(8, 4)), seed = 2)

test_that("the evidence is the recursion on likelihood ratios", {
  table <- tidy(monitor_regions(fit, year, month, horizon = 20))
  table <- table[table$site == "b", ]
  odds <- bet_odds / 9
  bets <- 0
  for (t in 1:12) {
    k <- round(table$estimate[[t]] * 200)
    bets <- (bets + 1 / 20) *
      dbinom(k, 200, odds / (1 + odds)) /
      dbinom(k, 200, 0.1)
    expect_equal(table$evidence[[t]], mean(bets) + (20 - t) / 20)
  }
  expect_equal(table$alarm, 1:12 >= 9)
  expect_equal(table$began[[12]], 9)
})

test_that("an alarm revokes its region, for good", {
  watch <- update(
    monitor_regions(fit, year, month),
    transform(make_year(0, 9000), month = 13)
  )
  answers <- predict(watch, data.frame(site = c("a", "b", "c"), guess = TRUE))
  expect_equal(
    as.character(answers$.status),
    c("trusted", "revoked", "outside")
  )
  expect_equal(as.character(answers$.pred_class), c("TRUE", NA, NA))
  expect_equal(autoplot(watch)$data$value, watch$history$estimate)
})

test_that("periods may come at once or singly, of any kind, in any order", {
  expected <- tidy(monitor_regions(fit, year, month))
  times <- list(
    year$month,
    as.Date("2026-01-01") + 31 * year$month,
    paste0("2026-", year$month),
    ordered(month.abb[year$month], month.abb),
    paste("week", year$month)
  )
  for (time in times) {
    rows <- transform(year, month = time)
    batches <- split(rows, year$month)
    stepwise <- Reduce(
      update,
      c(batches[-1], list(rows[0, ])),
      monitor_regions(fit, batches[[1]], month)
    )
    expect_equal(
      tidy(stepwise),
      tidy(monitor_regions(fit, rows[4800:1, ], month))
    )
    expect_equal(tidy(stepwise)$evidence, expected$evidence)
  }
  gap <- tidy(monitor_regions(
    fit,
    year[year$month != 2 | year$site == "b", ],
    month
  ))
  expect_equal(gap$n[1:3], c(200, 0, 200))
})

test_that("a period that is seen, early, late or unclear is refused", {
  watch <- monitor_regions(
    fit,
    year[year$month %in% c(2, 4), ],
    month,
    horizon = 3
  )
  expect_refusal(
    update(watch, year[year$month %in% 4:5, ]),
    "period",
    "seen before"
  )
  expect_refusal(update(watch, year[year$month == 3, ]), "period", "not after")
  expect_refusal(
    update(watch, year[year$month %in% 5:6, ]),
    "period",
    "horizon of 3"
  )
  expect_refusal(
    monitor_regions(fit, transform(year, month = month.abb[month]), month),
    "period",
    "year first"
  )
  expect_refusal(
    monitor_regions(fit, transform(year, id = 1:100), month, cluster = id),
    "cluster"
  )
  expect_refusal(
    monitor_regions(certify_regions(year, y, guess, alpha = 0.01), year, month),
    "nothing_trusted"
  )
  expect_refusal(
    monitor_regions(make_fit("bins"), year, month),
    "argument",
    "certify_"
  )
})

test_that("every kind of certificate is watched, and a change revokes it", {
  people <- make_people(3000)
  later <- transform(
    make_people(2000, 2),
    month = rep(1:2, each = 1000),
    id = 1:2000
  )
  later$died <- later$died | (later$month == 2 & later$site < 3)
  fits <- list(
    certify_cutoffs(people, died, risk, regions_by(sex), alpha = 0.05),
    withr::with_seed(1, discover_regions(people, died, risk, age)),
    certify_sets(people, died, risk, by_label = TRUE),
    certify_regions(
      cbind(people, id = 1:3000),
      died,
      risk,
      alpha = 0.3,
      cluster = id,
      weights = site,
      max_weight = 3
    ),
    certify_metrics(
      people,
      died,
      risk,
      require = requirements(between(oe, 0.7, 1.3), accuracy >= 0.8, auc >= 0.6)
    )
  )
  for (fit in fits) {
    watch <- monitor_regions(fit, later, month)
    table <- tidy(watch)
    expect_equal(unique(table$period[table$alarm]), 2)
    expect_false("trusted" %in% predict(watch, later)$.status)
  }
  expect_match(printed(watch), "a warning but no alarm for auc")
})

test_that("a saved monitor goes on in a new process", {
  skip_on_cran()
  skip_if_not_installed("callr")
  file <- withr::local_tempfile(fileext = ".rds")
  saveRDS(monitor_regions(fit, year[year$month < 9, ], month), file)
  expect_lt(file.size(file), 5000)
  table <- callr::r(
    function(file, rows) {
      library(vouch)
      tidy(update(readRDS(file), rows))
    },
    list(file, year[year$month >= 9, ])
  )
  expect_equal(table, tidy(monitor_regions(fit, year, month)))
})

test_that("rows that nothing watches are counted and said", {
  rows <- data.frame(month = 1, site = rep(c("a", "b"), 200), y = TRUE)
  rows$guess <- TRUE
  fit <- certify_regions(rows, y, guess, regions_by(site))
  watch <- expect_no_warning(monitor_regions(fit, rows, month))
  rows$month <- 2
  rows$site[rows$site == "b"] <- "B"
  expect_warning(
    watch <- update(watch, rows),
    class = "vouch_warning_unseen_groups"
  )
  expect_match(printed(watch), "no rows for 1 claim.*the 200 rows")
  expect_no_message(ggplot2::ggplot_gtable(ggplot2::ggplot_build(autoplot(
    watch
  ))))

  counted <- data.frame(
    month = 3,
    site = "a",
    y = TRUE,
    guess = 1:0 > 0,
    k = 50
  )
  last <- tidy(update(watch, counted, counts = k))[3, ]
  expect_equal(list(last$n, last$estimate, last$alarm), list(100, 0.5, TRUE))
})

test_that("a period warns before the alarm, by limits of its own", {
  good <- certify_regions(with_errors(10, 1000), y, guess, counts = rows)
  months <- rbind(with_errors(25, 500), with_errors(65, 500))
  months$month <- c(1, 1, 2, 2)
  watch <- monitor_regions(good, months, month)
  table <- tidy(watch)
  expect_equal(table$lower, qbeta(0.05, c(25, 65), 501 - c(25, 65)))
  expect_equal(table$warning, c(FALSE, TRUE))
  expect_equal(table$on_target, c(TRUE, FALSE))
  expect_false(any(table$alarm))
  expect_output(print(watch), "Warning: the last period .2. is off target")
  expect_no_error(assert_trusted(watch))
  watch <- update(watch, transform(with_errors(120, 500), month = 3))
  expect_equal(glance(watch)$status, "untrusted")
  expect_refusal(assert_trusted(watch), "not_trusted", "raised an alarm in 3")
})

test_that("a requirement is watched even where another was not met", {
  people <- make_people()
  half <- certify_metrics(
    people,
    died,
    risk,
    require = requirements(specificity >= 0.9, sensitivity >= 0.99)
  )
  table <- tidy(monitor_regions(half, transform(people, risk = 0.9), site))
  expect_true(all(table$alarm[table$metric == "specificity"]))
  # One that was saved earlier goes on with the claims that it had.
  half$only_trusted <- TRUE
  expect_equal(claims_of(watch_list(half)$watches)$metric, "specificity")
  half$whole_regions <- TRUE
  expect_equal(nrow(claims_of(watch_list(half)$watches)), 0)
  saved <- readRDS(test_path("fixtures", "format-2.rds"))$cases$monitor$fit
  expect_true(check_fit(saved)$fit$whole_regions)
})

test_that("every requirement is watched, and a monitor names what is not", {
  grade <- function(g, n, k) {
    data.frame(g, p = 0.05, y = seq_len(n) <= k, year = 1)
  }
  first <- rbind(grade("A", 5000, 200), grade("B", 300, 15))
  later <- rbind(grade("A", 5000, 200), grade("B", 5000, 2500))
  fit <- certify_metrics(
    first,
    y,
    p,
    regions_by(g),
    require = requirements(oe <= 1.25)
  )
  expect_equal(as.character(tidy(fit)$status), c("trusted", "undecided"))
  watch <- monitor_regions(fit, later, year)
  expect_equal(tidy(watch)$alarm, c(FALSE, TRUE))
  expect_equal(tidy(watch)$alarm_at, rep(2 / 0.05, 2))
  expect_refusal(assert_trusted(watch), "not_trusted", "g = B")
  quiet <- monitor_regions(fit, first, year)
  expect_match(printed(quiet), "did not trust every requirement in g = B")
  expect_equal(predict(quiet, first), predict(fit, first), ignore_attr = TRUE)
  abstains <- certify_regions(first, y, p, regions_by(g), alpha = 0.06)
  watch <- monitor_regions(abstains, later, year)
  expect_equal(tidy(watch)$region, "g = A")
  expect_match(printed(watch), "Unwatched: g = B")
})

test_that("a metric that cannot raise an alarm has its limits and warning", {
  wanted <- requirements(auc >= 0.7, slope >= 0.8, accuracy >= 0.5)
  fit <- certify_metrics(make_people(3000), died, risk, require = wanted)
  later <- transform(make_people(2000, 2), month = rep(1:2, each = 1000))
  later$risk[1001:2000] <- rev(later$risk[1001:2000])
  watch <- monitor_regions(fit, later, month)
  table <- tidy(watch)
  each <- tidy(certify_metrics(
    later,
    died,
    risk,
    regions_by(month),
    require = wanted,
    adjust = "none"
  ))
  shown <- c("metric", "n", "estimate", "lower", "upper")
  expect_equal(table[order(table$period), shown], each[shown])
  expect_equal(table$warning, c(FALSE, TRUE, FALSE, TRUE, FALSE, FALSE))
  expect_false(any(table$alarm))
  # They take no share of delta.
  expect_equal(table$alarm_at, rep(c(NA, 20), c(4, 2)))
  expect_equal(is.na(table$evidence), is.na(table$alarm_at))
  expect_match(printed(watch), "no alarm for auc and slope.*slope are approx")
  expect_equal(tidy(monitor_regions(fit, local_table(later), month)), table)
  expect_equal(tidy(update(watch, later[0, ])), table)
  expect_draws(autoplot(watch, type = "evidence"))

  sales <- data.frame(price = 1:400, guess = 1:400 + c(-1, 2), month = 1)
  fit <- certify_metrics(sales, price, guess, require = requirements(mae <= 2))
  watch <- monitor_regions(fit, transform(sales, guess = guess + 9), month)
  expect_equal(tidy(watch)$estimate, 9.5)
  expect_true(tidy(watch)$warning)
  expect_refusal(assert_trusted(watch), "not_trusted", "cannot raise an alarm")
})

test_that("too many rows for an AUC leave the other claims watched", {
  wanted <- requirements(auc >= 0.7, accuracy >= 0.8)
  fit <- certify_metrics(make_people(), died, risk, require = wanted)
  later <- data.frame(died = 1:0 > 0, risk = c(0.1, 0.2), k = 4e7, month = 1)
  expect_warning(
    watch <- monitor_regions(fit, later, month, counts = k),
    class = "vouch_warning_unranked"
  )
  expect_equal(tidy(watch)$estimate, c(NA, 0.5))
  expect_equal(tidy(watch)$alarm, c(FALSE, TRUE))
})
