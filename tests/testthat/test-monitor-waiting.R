make_payments <- function(n, months = 1, seed = 1) {
  withr::local_seed(seed)
  risk <- rbeta(n * months, 0.6, 4)
  data.frame(
    month = rep(seq_len(months), each = n),
    shop = c("a", "b"),
    risk = risk,
    fraud = runif(n * months) < risk
  )
}
wanted <- requirements(
  flagged <= 0.2,
  ppv >= 0.35,
  net_benefit >= 0.01,
  sensitivity >= 0.3
)
fit <- certify_metrics(
  make_payments(4000),
  fraud,
  risk,
  require = wanted,
  threshold = 0.3
)
later <- make_payments(600, 3, seed = 2)
later$fraud[later$month == 2 & later$risk <= 0.3][1:200] <- TRUE
on_time <- monitor_regions(fit, later, month)
reviewed <- transform(later, fraud = replace(fraud, risk <= 0.3, NA))

test_that("each claim takes only the labels that it needs", {
  skip_if_quick()
  expected <- tidy(on_time)
  for (na_rm in c(FALSE, TRUE)) {
    watch <- monitor_regions(fit, reviewed, month, na_rm = na_rm)
    table <- tidy(watch)
    expect_equal(table[1:9, ], expected[1:9, ])
    expect_equal(
      table$waiting[10:12],
      tabulate(later$month[later$risk <= 0.3])
    )
    expect_true(all(is.na(table[10:12, c("n", "estimate", "evidence")])))
    expect_false(any(table$alarm | table$warning))
    expect_match(
      printed(watch),
      "in 3 periods from 1 to 3: 1,5.. for sensitivity"
    )
    expect_equal(grepl("depended on its flag", printed(watch)), na_rm)
    expect_message(assert_trusted(watch), "Waiting for labels.*sensitivity")
    expect_equal(tidy(update(watch, later)), expected)
    expect_equal(glance(update(watch, later)), glance(on_time))
  }
  expect_equal(expected$alarm[10:12], c(FALSE, TRUE, TRUE))
  expect_match(first_page(watch), "Waiting for labels")
  expect_match(toString(certificate_of(watch)), "Waiting for labels")
  expect_draws(autoplot(watch))
  expect_draws(autoplot(watch, type = "evidence"))
})

test_that("labels that are absent, blank or all missing are waited for", {
  worded <- function(rows) transform(rows, fraud = c("no", "yes")[fraud + 1])
  fit <- certify_metrics(
    worded(make_payments(4000)),
    fraud,
    risk,
    require = wanted,
    threshold = 0.3,
    event = "yes"
  )
  expected <- tidy(monitor_regions(fit, later[-4], month))
  expect_equal(expected[1:3, ], tidy(on_time)[1:3, ])
  expect_true(all(expected$waiting[-(1:3)] > 0))
  for (none in list(NA, "", NA_character_, factor(NA))) {
    rows <- transform(later, fraud = none)
    expect_equal(tidy(monitor_regions(fit, rows, month)), expected)
  }
  blank <- worded(reviewed)
  blank$fraud[is.na(blank$fraud)] <- c(" ", NA)[
    1 + later$month[is.na(blank$fraud)] %% 2
  ]
  expected <- tidy(monitor_regions(fit, worded(reviewed), month))
  for (rows in list(blank, transform(blank, fraud = factor(fraud)))) {
    expect_equal(tidy(monitor_regions(fit, rows, month)), expected)
  }
  blank$fraud[[5]] <- "Yes"
  expect_refusal(monitor_regions(fit, blank, month), "labels", "row 5")
  expect_refusal(
    monitor_regions(fit, transform(later, risk = NA_real_), month),
    "missing"
  )
})

test_that("a row is waited for just where its label could change a metric", {
  rows <- data.frame(risk = c(0.9, 0.1), y = NA, month = 1:2)
  first <- make_people()
  first$y <- first$died
  for (name in setdiff(
    names(known_metrics),
    c("mae", "rmse", "bias", "mape", "concordance")
  )) {
    metric <- metric_named(name, 0.5)
    required <- rlang::inject(requirements(!!as.symbol(name) <= 0.9))
    fit <- certify_metrics(first, y, risk, require = required)
    parts <- function(event) {
      roles <- list(event = event, flag = 1:0, score = rows$risk)
      roles$wrong <- abs(event - 1:0)
      each <- lapply(metric[c("num", "den", "among")], eval, roles)
      cbind(numeric(2), each$num, each$den) * each$among
    }
    expect_equal(
      tidy(monitor_regions(fit, rows, month))$waiting,
      as.double(rowSums(parts(0) != parts(1)) > 0),
      label = name
    )
  }
})

test_that("a claim reads its periods in order, whenever their labels come", {
  early <- later
  early$fraud[[which(later$risk <= 0.3)[[1]]]] <- NA
  watch <- monitor_regions(fit, early, month)
  table <- tidy(watch)[10:12, ]
  expect_equal(table$waiting, c(1, 0, 0))
  expect_equal(table$warning, c(FALSE, TRUE, FALSE))
  expect_equal(table$evidence, rep(NA_real_, 3))
  expect_match(printed(watch), "in period 1: 1 for sensitivity")
  expect_equal(tidy(update(watch, early)), tidy(watch))
  watch <- update(watch, later[later$month == 1, ])
  expect_equal(tidy(watch), tidy(on_time))
  expect_refusal(update(watch, later), "period", "seen before")
})

test_that("a period that is given again must have the same rows and scores", {
  watch <- monitor_regions(fit, reviewed, month)
  expect_refusal(update(watch, later[-1, ]), "period", "600 rows.*599 rows")
  rescored <- later
  rescored$risk[[700]] <- rescored$risk[[700]] + 0.001
  expect_refusal(update(watch, rescored), "period", "\"2\".*other scores")
  by_shop <- certify_regions(later, fraud, risk, regions_by(shop), alpha = 0.4)
  expect_refusal(
    update(
      monitor_regions(by_shop, reviewed, month),
      transform(later, shop = "a")
    ),
    "period",
    "other regions"
  )
  saved <- read.csv(text = capture.output(write.csv(later[1800:1, ])))
  expect_equal(tidy(update(watch, saved)), tidy(on_time))
  relabelled <- transform(later, fraud = fraud & risk <= 0.3)
  expect_warning(
    watch <- update(watch, relabelled),
    class = "vouch_warning_changed_labels"
  )
  expect_equal(tidy(watch)[1:9, ], tidy(on_time)[1:9, ])
})

test_that("na_rm leaves out labels that are lost, and counts each row once", {
  lost <- later
  lost$fraud[seq(5, 1800, 50)] <- NA
  watch <- monitor_regions(fit, lost, month, na_rm = TRUE)
  complete <- monitor_regions(fit, na.omit(lost), month)
  expect_equal(tidy(watch)[1:3, ], tidy(on_time)[1:3, ])
  expect_equal(tidy(watch)[10:12, ], tidy(complete)[10:12, ])
  expect_equal(unlist(glance(watch)[1:2]), c(n = 1764, n_dropped = 36))
  expect_equal(watch$n_events, complete$n_events)
  closed <- update(monitor_regions(fit, lost, month), lost, na_rm = TRUE)
  expect_equal(tidy(closed), tidy(watch))

  unscored <- transform(later, risk = replace(risk, c(1, 2, 1800), NA))
  unscored$month[[3]] <- NA
  first <- transform(unscored[1:1200, ], fraud = NA)
  watch <- monitor_regions(fit, first, month, na_rm = TRUE)
  expect_equal(
    glance(update(watch, unscored)),
    glance(monitor_regions(fit, unscored, month, na_rm = TRUE))
  )
})

test_that("na_rm skips a period with no label, once a later one has some", {
  lost <- transform(later, fraud = replace(fraud, month == 1, NA))
  watch <- monitor_regions(fit, lost[1:600, ], month, na_rm = TRUE)
  expect_equal(tidy(watch)$waiting > 0, c(FALSE, TRUE, TRUE, TRUE))
  watch <- update(watch, lost[-(1:600), ])
  expect_equal(tidy(watch)$n[10:11] > 0, c(FALSE, TRUE))
  expect_equal(tidy(watch)$alarm, tidy(on_time)$alarm)
  expect_match(printed(watch), "some claims have passed over 1")
  expect_warning(update(watch, later), class = "vouch_warning_changed_labels")
  # A period that is only late is not given up with another.
  watch <- monitor_regions(fit, lost[1:600, ], month)
  watch <- update(watch, lost[-(1:600), ], na_rm = TRUE)
  expect_equal(tidy(update(watch, later)), tidy(on_time))
})

test_that("na_rm leaves a row out of just the claims that need its gap", {
  rows <- transform(later, cost = ifelse(fraud, 1, NA), k = 2)
  fit <- certify_metrics(
    transform(rows, cost = 1),
    fraud,
    risk,
    counts = k,
    require = requirements(prevalence <= 0.6, mean_of(cost, c(0, 1)) <= 1)
  )
  rows$fraud[[1]] <- NA
  watch <- suppressWarnings(
    monitor_regions(fit, rows[1:600, ], month, na_rm = TRUE),
    "vouch_warning_missing_labels"
  )
  expect_equal(tidy(watch)$estimate[[1]], mean(later$fraud[2:600]))
  costless <- monitor_regions(
    fit,
    rows[1:600, names(rows) != "cost"],
    month,
    na_rm = TRUE
  )
  expect_equal(
    c(costless$n_dropped, costless$n_events),
    c(2, 2 * sum(later$fraud[2:600]))
  )
  # Nothing has been read, so silence says nothing.
  watch <- monitor_regions(fit, rows[c("month", "risk", "k")], month)
  expect_refusal(assert_trusted(watch), "not_trusted", "waiting for the labels")
  expect_equal(tidy(update(watch, rows[0, ])), tidy(watch))
})

test_that("a period may gain rows as its follow-up grows", {
  rows <- transform(later, years = 3 - 2 * fraud, could = c(1, 5))
  rows$years <- pmin(rows$years, rows$could)
  fit <- certify_metrics(
    rows,
    event_by(years, fraud, 2, follow_up = could),
    risk,
    require = requirements(brier <= 0.2, flagged <= 0.5)
  )
  watch <- monitor_regions(fit, transform(rows, fraud = NA), month)
  expect_refusal(
    update(watch, transform(rows, risk = 1 - risk)),
    "period",
    "other scores"
  )
  expect_refusal(update(watch, rows[-1, ]), "period", "599 rows")
  expected <- monitor_regions(fit, rows, month)
  expect_equal(tidy(update(watch, rows))[1:3, ], tidy(expected)[1:3, ])
  expect_equal(glance(update(watch, local_table(rows))), glance(expected))
})

test_that("labels that come by the week are not taken for dependent days", {
  rows <- make_payments(3000, 4)
  rows$day <- as.Date("2026-01-01") + (seq_len(12000) - 1) %/% 100
  rows$fraud[
    !rows$fraud & rows$risk <= 0.3 & as.integer(rows$day) %% 14 < 7
  ] <- NA
  fit <- certify_metrics(later, fraud, risk, require = requirements(ppv >= 0.3))
  expect_no_warning(monitor_regions(fit, rows, month))
})

test_that("every kind of monitor has the same alarms, late or on time", {
  rows <- function(n, seed) {
    people <- make_people(n, seed)
    withr::local_seed(seed)
    transform(
      people,
      month = rep(1:4, each = n / 4),
      id = (seq_len(n) + 1) %/% 2,
      cost = age + rnorm(n),
      years = ifelse(died, 1, 3),
      status = as.integer(died)
    )
  }
  first <- rows(2000, 1)
  later <- rows(1200, 2)
  worse <- later$month > 2 & later$site < 3
  later[worse, c("died", "status", "years", "cost")] <- list(TRUE, 1L, 1, 99)
  fits <- list(
    certify_cutoffs(first, died, risk, regions_by(sex), alpha = 0.05),
    certify_sets(first, died, risk, by_label = TRUE),
    certify_intervals(first, cost, age),
    certify_threshold(first, died, risk, require = requirements(npv >= 0.9)),
    certify_regions(first, amount(cost + 0, within = 3), age),
    certify_regions(first, event_by(years, status, 2), risk, alpha = 0.3),
    certify_metrics(
      first,
      died,
      risk,
      cluster = id,
      weights = site,
      max_weight = 3,
      require = requirements(
        brier <= 0.2,
        auc >= 0.6,
        mean_of(cost > 95, c(0, 1)) <= 0.1,
        mean_of(died %in% FALSE, c(0, 1)) >= 0.7
      )
    )
  )
  withr::local_seed(1)
  due <- later$month + sample(0:2, 1200, TRUE) * !later$died
  for (fit in fits) {
    expected <- monitor_regions(fit, later, month)
    expect_true(any(tidy(expected)$alarm))
    watch <- monitor_regions(
      fit,
      later[1:300, c("month", "risk", "age", "sex", "id", "site")],
      month
    )
    for (now in 2:6) {
      known <- later[later$month <= now & later$month >= now - 2, ]
      unknown <- due[later$month <= now & later$month >= now - 2] > now
      known[unknown, c("died", "status", "cost")] <- NA
      watch <- update(watch, known)
    }
    expect_equal(tidy(watch), tidy(expected))
    expect_equal(glance(watch), glance(expected))
    expect_equal(predict(watch, later), predict(expected, later))
  }
})

test_that("a monitor that waits goes on in a new process", {
  skip_on_cran()
  skip_if_not_installed("callr")
  file <- withr::local_tempfile(fileext = ".rds")
  saveRDS(monitor_regions(fit, reviewed, month), file)
  table <- callr::r(
    function(file, rows) {
      library(vouch)
      tidy(update(readRDS(file), rows))
    },
    list(file, later)
  )
  expect_equal(table, tidy(on_time))
})

test_that("late labels raise no more false alarms, though early ones would", {
  # Each region is a run, with an error rate just at the target. The labels of
  # its errors come at once, and so do all those of a period that looks bad.
  withr::local_seed(1)
  runs <- 300
  cells <- expand.grid(run = seq_len(runs), month = 1:30)
  errors <- rbinom(nrow(cells), 200, 0.1)
  rows <- rbind(
    cbind(cells, y = FALSE, k = errors, late = FALSE),
    cbind(cells, y = TRUE, k = 150 - errors, late = FALSE),
    cbind(cells, y = TRUE, k = 50, late = errors <= 20)
  )
  rows$guess <- TRUE
  fit <- certify_metrics(
    rows,
    y,
    guess,
    regions_by(run),
    counts = k,
    require = requirements(error <= 0.1)
  )
  watch_of <- function(rows) monitor_regions(fit, rows, month, horizon = 30)
  alarms <- function(watch) {
    table <- tidy(watch)
    tapply(table$evidence >= 1 / 0.1, table$run, any, na.rm = TRUE)
  }
  watch <- watch_of(transform(rows, y = replace(y, late, NA)))
  expect_valid(alarms(watch), 0.1)
  expect_valid(alarms(watch) | alarms(update(watch, rows)), 0.1)
  expect_invalid(alarms(watch_of(rows[!rows$late, ])), 0.1)
  # So would reading just the periods that are complete.
  expect_invalid(alarms(watch_of(rows[rep(errors > 20, 3), ])), 0.1)
})

test_that("a missing score is not met with advice to give up on the labels", {
  rows <- data.frame(y = rep(c(TRUE, FALSE), 500), month = 1)
  rows$guess <- rows$y
  fit <- certify_regions(rows, y, guess)
  rows$y[501:1000] <- NA
  rows$guess[[3]] <- NA
  expect_refusal(
    monitor_regions(fit, rows, month),
    "missing",
    "in row 3.*Leave those rows out yourself.*stop waiting"
  )
})
