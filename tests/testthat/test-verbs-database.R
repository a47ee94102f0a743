# Get started shows inst/manual/verbs.csv as its table of what goes with what.
# These tests hold it true, on each engine.

offered <- utils::read.csv(
  system.file("manual", "verbs.csv", package = "vouch"),
  row.names = 1,
  check.names = FALSE
)

mixed_rows <- function(n) {
  rows <- cbind(
    followed_rows(n),
    g = 1:2,
    id = seq_len(n / 2),
    w = c(1, 1, 2, 2)
  ) # nolint
  rows$risk <- plogis(2 * qlogis(rows$risk) + rnorm(n))
  rows$y <- as.integer(runif(n) < rows$risk)
  rows$older <- plogis(qlogis(rows$risk) + rnorm(n))
  rows$sure <- runif(n)
  rows$guess <- 10 * rows$risk + runif(n)
  rows$price <- rows$guess + rnorm(n, 0, 1.1 - rows$sure)
  odds <- matrix(rexp(3 * n)^3, n)
  rows$kind <- c("b", "a", "c")[max.col(odds / rexp(3 * n))]
  rows[c("b", "a", "c")] <- odds / rowSums(odds)
  rows[c("old_b", "old_a", "old_c")] <- (odds + 1) / rowSums(odds + 1)
  rows
}

by_g <- list(regions = regions_by("g"))
own_arguments <- list(
  scan_regions = list(features = "g"),
  discover_regions = list(features = "g", alpha = 0.45),
  certify_metrics = list(require = requirements("error" <= 0.9)),
  certify_threshold = list(require = requirements("sensitivity" >= 0.5)),
  certify_curve = list(thresholds = 0.3),
  certify_cutoffs = list(alpha = 0.45),
  compare_groups = c(by_g, metric = "error"),
  calibrate_bins = list(breaks = 0:2 / 2),
  calibrate_online = list(breaks = 0:2 / 2)
)

outcomes <- list(
  Censored = list(truth = quote(event_by("time", "status", 1))),
  Amounts = list(
    truth = quote(amount("price", within = 1)),
    estimate = "guess"
  ),
  `Label probabilities` = list(truth = "kind", estimate = c("b", "a", "c"))
)
samples <- list(
  Clusters = list(cluster = "id", cluster_cap = 2),
  Weights = list(weights = "w", max_weight = 2),
  Counts = list(counts = "w"),
  Population = list(population = 1000),
  `Case-control` = list(prevalence = 0.3)
)

fit_with <- function(verb, data, kinds) {
  arguments <- list(data = data, truth = "y", estimate = "risk")
  if (verb == "certify_intervals") {
    arguments[2:3] <- list("price", "guess")
  }
  for (change in c(outcomes, samples)[kinds]) {
    arguments[names(change)] <- change
  }
  if ("Survey" %in% kinds) {
    arguments$data <- survey::svydesign(~id, weights = ~w, data = data)
  }
  if (verb == "compare_models") {
    arguments$baseline <- switch(
      arguments$estimate[[1]],
      guess = "time",
      b = c("old_a", "old_b", "old_c"),
      "older"
    )
  }
  if (verb == "rank_models") {
    rival <- switch(arguments$estimate[[1]], guess = "time", risk = "older")
    arguments$models <- c(arguments$estimate, rival)
    arguments$estimate <- NULL
  }
  if (verb == "certify_cutoffs" && "Amounts" %in% kinds) {
    arguments$confidence <- "sure"
  }
  withr::local_seed(1)
  suppressMessages(suppressWarnings(
    do.call(verb, c(arguments, own_arguments[[verb]]))
  ))
}

right_guarantee <- function(verb, kinds) {
  if (any(c("Censored", "Survey") %in% kinds)) {
    return("approximate")
  }
  switch(
    verb,
    calibrate_online = "anytime",
    calibrate_venn = "on average",
    "finite-sample"
  )
}

expect_guarantee <- function(fit, guarantee, label) {
  table <- tidy(fit)
  # The price of a threshold has limits of its own.
  own <- table$guarantee[!is.na(table[["requirement"]] %||% TRUE)]
  testthat::expect_equal(
    unique(c(glance(fit)$guarantee, own, certificate_of(fit)$guarantee$kind)),
    guarantee,
    label = label
  )
  if (
    !identical(
      describe(fit)$guarantee,
      "Without a threshold there is no guarantee."
    )
  ) {
    testthat::expect_match(describe(fit)$guarantee, guarantee, label = label)
  }
}

test_that("every open cell has its guarantee, in memory and in a database", {
  skip_if_quick()
  skip_if_not_installed("survey")
  withr::local_seed(35)
  rows <- mixed_rows(240)
  table <- local_table(rows)
  expect_setequal(
    names(offered),
    c(names(c(outcomes, samples)), "Survey", "Database")
  )
  for (verb in rownames(offered)) {
    open <- names(offered)[offered[verb, ] == "yes"]
    # Each kind alone, and one outcome drawn with one way of sampling.
    pair <- lapply(list(names(outcomes), names(samples)[1:3]), function(kinds) {
      utils::head(sample(intersect(open, kinds)), 1)
    })
    for (kinds in unique(c(
      list(NULL, unlist(pair)),
      as.list(setdiff(open, "Database"))
    ))) {
      label <- paste(verb, toString(kinds))
      fit <- fit_with(verb, rows, kinds)
      expect_guarantee(fit, right_guarantee(verb, kinds), label)
      if ("Database" %in% open && !any(c("Survey", "Population") %in% kinds)) {
        lazy <- fit_with(verb, table, kinds)
        expect_equal(tidy(lazy), tidy(fit), tolerance = 1e-7, label = label)
        expect_equal(glance(lazy), glance(fit), tolerance = 1e-7, label = label)
      }
    }
  }
})

test_that("every closed cell is refused, with its reason", {
  skip_if_not_installed("survey")
  rows <- withr::with_seed(1, mixed_rows(240))
  table <- local_table(rows)
  reasons <- c(
    Censored = "censor|known label|own loss",
    Amounts = "amount (has|needs)",
    `Label probabilities` = "one score|one event|for a number",
    Clusters = "change places",
    Weights = "change places",
    Survey = "must be independent|change places",
    Population = "were drawn by",
    `Case-control` = "takes no case-control sample",
    Database = "each feature|every feature"
  )
  for (verb in rownames(offered)) {
    for (kind in names(offered)[offered[verb, ] == "no"]) {
      refusal <- expect_error(
        fit_with(verb, if (kind == "Database") table else rows, kind),
        class = "vouch_error"
      )
      said <- squish(conditionMessage(refusal))
      expect_match(said, reasons[[kind]], label = paste(verb, kind))
    }
  }
})

test_that("cutoffs on amounts and on many labels answer alike at every door", {
  rows <- withr::with_seed(2, mixed_rows(1200))
  rows$id <- seq_len(1200)
  fits <- list(
    certify_cutoffs(
      rows,
      amount(price, within = 1),
      guess,
      regions_by(g),
      confidence = sure
    ),
    certify_cutoffs(rows, kind, c(b, a, c), regions_by(g), alpha = 0.15),
    certify_cutoffs(
      rows,
      kind,
      c(b, a, c),
      event = "c",
      metric = "false_negative"
    )
  )
  wrong <- list(
    abs(rows$price - rows$guess) > 1,
    c("b", "a", "c")[max.col(rows[c("b", "a", "c")], "first")] != rows$kind
  )
  confidence <- list(rows$sure, pmax(rows$a, rows$b, rows$c))
  for (i in 1:2) {
    table <- tidy(fits[[i]])
    sure <- confidence[[i]] >= table$cutoff[rows$g]
    expect_equal(table$n_answered, c(rowsum(sure + 0, rows$g)))
    expect_equal(table$errors, c(rowsum(sure * wrong[[i]], rows$g)))
    expect_equal(predict(fits[[i]], rows)$.status == "trusted", sure)
  }
  new <- rows[1:300, ]
  new$sure[1] <- new$a[2] <- new$guess[3] <- NA
  new[4, c("a", "b", "c")] <- c(0.5, 0, 0.5)
  new[5, c("a", "b", "c")] <- c(0.5, 0.5, 0)
  table <- local_table(new)
  for (fit in fits) {
    answers <- predict(fit, new)
    expect_setequal(
      as.character(answers$.status),
      c("trusted", "below cutoff", "missing")
    )
    same_predictions(fit, new, table)
    rule <- jsonlite::read_json(write_certificate(
      fit,
      withr::local_tempfile()
    ))$rules[[1]]
    own <- which(answers$.region == rule$name & answers$.status != "missing")
    expect_equal(
      unname(eval(str2lang(rule$answer$sure), new, baseenv()))[own],
      answers$.status[own] == "trusted"
    )
    watched <- tidy(monitor_regions(fit, cbind(rows, month = 1), month))
    expect_equal(watched$estimate, tidy(fit)$error)
  }
})

test_that("a database's probabilities are checked as those in memory are", {
  rows <- withr::with_seed(3, mixed_rows(240))
  certify <- function(rows, ...) certify_sets(rows, kind, c(b, a, c), ...)
  faults <- list("sum to 1" = c(0.5, 0.5, 0.5), negative = c(-1, 1, 1))
  for (fault in names(faults)) {
    rows[200, c("a", "b", "c")] <- faults[[fault]]
    expect_error(
      certify(local_table(rows)),
      fault,
      class = "vouch_error_scores"
    )
  }
  rows[200, "a"] <- NA
  rows[200, c("b", "c")] <- 0.5
  rows$kind[7] <- ""
  table <- local_table(rows)
  expect_error(certify(table), "2 rows", class = "vouch_error_missing")
  for (score in c("probability", "cumulative")) {
    expect_equal(
      tidy(certify(table, na_rm = TRUE, by_label = TRUE, score = score)),
      tidy(certify(rows, na_rm = TRUE, by_label = TRUE, score = score))
    )
  }
  measure <- function(rows) {
    tidy(certify_metrics(rows, kind, c(b, a, c), na_rm = TRUE))
  }
  expect_equal(measure(table), measure(rows))
})

test_that("code that needs rows is never handed a database's specimens", {
  given <- list(
    data = local_table(data.frame(y = 0:1)),
    roles = rlang::quos(truth = y),
    cluster_cap = 1,
    estimated = FALSE
  )
  source <- read_source(open_holdout(given, needed = "truth"), FALSE)
  expect_error(read_numbers(source, "y"), class = "vouch_error_needs_rows")
  expect_setequal(seen_values(source, "y"), 0:1)
})

test_that("a case-control sample in a database gives the same fits", {
  skip_if_quick()
  rows <- withr::with_seed(1, case_control_rows(150, 450))
  rows <- transform(rows, y = y + 0L, n = 1:2, old = risk / 2, w = 17 - 16 * y)
  table <- local_table(rows)
  calls <- list(
    list(certify_metrics, regions(g == "a", x > 0), counts = "n"),
    list(certify_threshold, require = requirements(ppv >= 0.08)),
    list(certify_cutoffs, regions_by(g), alpha = 0.03),
    list(calibrate_bins, regions_by(g)),
    list(compare_models, "old", metric = c("ppv", "brier"))
  )
  for (call in calls) {
    each <- lapply(list(rows, table), function(data) {
      rlang::exec(call[[1]], data, "y", "risk", !!!call[-1], prevalence = 0.02)
    })
    expect_equal(tidy(each[[2]]), tidy(each[[1]]), tolerance = 1e-6)
    expect_equal(glance(each[[2]]), glance(each[[1]]), tolerance = 1e-6)
  }
  expect_match(
    printed(certify_regions(table, y, risk, weights = w, max_weight = 17)),
    "`prevalence = 0.0192`"
  )
})

test_that("a monitor waits for the same labels in a database", {
  skip_if_quick()
  rows <- make_people(900)
  rows$month <- rep(c("2026-01", "2026-02", "2026-03"), each = 300)
  rows$fate <- ifelse(rows$died, "dead", "alive")
  rows$cost <- rows$age + rows$risk
  rows$years <- ifelse(rows$died, 1, 3)
  wanted <- requirements(
    flagged <= 0.5,
    ppv >= 0.3,
    net_benefit >= 0,
    auc >= 0.6,
    mean_of(cost > 50, c(0, 1)) <= 0.9
  )
  fits <- list(
    certify_metrics(rows, died, risk, regions_by(sex), require = wanted),
    certify_metrics(rows, fate, risk, require = wanted, event = "dead"),
    certify_metrics(rows, event_by(years, died, 2), risk, require = wanted),
    certify_intervals(rows, cost, age)
  )
  reviewed <- rows
  unknown <- rows$risk <= 0.5 & rows$month > "2026-01"
  reviewed[unknown, c("died", "fate", "cost")] <- list(NA, "", NA)
  lost <- rows
  lost[seq(1, 900, 30), c("died", "fate", "cost")] <- NA
  lost$risk[[2]] <- NA
  none <- rows[c("month", "sex", "risk", "age")]
  whole <- local_table(rows)
  for (early in list(none, reviewed)) {
    table <- local_table(early)
    for (fit in fits) {
      watch <- monitor_regions(fit, table, month)
      expect_equal(tidy(watch), tidy(monitor_regions(fit, early, month)))
      expected <- monitor_regions(fit, rows, month)
      watch <- update(watch, whole)
      expect_equal(tidy(watch), tidy(expected))
      expect_equal(glance(watch), glance(expected))
    }
  }
  table <- local_table(lost)
  watch <- monitor_regions(fits[[2]], table, month, na_rm = TRUE)
  expected <- monitor_regions(fits[[2]], lost, month, na_rm = TRUE)
  expect_equal(tidy(watch), tidy(expected))
  expect_equal(glance(update(watch, table)), glance(expected))
})

test_that("two samples compare in a database as they do in memory", {
  people <- function(n, seed) {
    rows <- make_people(n, seed)
    rows$risk[seq(1, n, 7)] <- NA
    rows$place <- c("n\u00f6rd", "it's", "", NA)[rows$age %% 4 + 1]
    rows$day <- as.Date("2026-01-01") + 31 * rows$site
    rows$k <- rows$site
    rows
  }
  old <- people(1500, 1)
  new <- transform(people(2000, 2), age = age + 5 * site, risk = risk / 3)
  tables <- list(local_table(new), local_table(old))
  compare <- function(new, old, ...) {
    tidy(compare_samples(new, old, c(risk, age, place), ...))
  }
  expected <- compare(new, old, time = site, counts = k)
  expect_equal(compare(tables[[1]], old, time = site, counts = k), expected)
  expect_equal(
    compare(tables[[1]], tables[[2]], time = site, counts = k),
    expected
  )
  expect_equal(compare(new, tables[[2]]), compare(new, old))
  typed <- function(new, old) tidy(compare_samples(new, old, c(died, day)))
  expect_equal(typed(tables[[1]], old), typed(new, old))
  expect_equal(typed(new, tables[[2]]), typed(new, old))
})
