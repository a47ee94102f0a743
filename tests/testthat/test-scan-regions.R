planted <- function(n, weak = 0.25, features = 6) {
  rows <- as.data.frame(matrix(runif(n * features), n))
  rows$y <- TRUE
  rows$guess <- runif(n) > ifelse(rows$V3 > 0.8, weak, 0.1)
  rows
}

test_that("a planted slice comes first, and each slice is its printed code", {
  rows <- withr::with_seed(1, planted(3000))
  rows$kind <- rep_len(c("o'neil", "b", NA), 3000)
  rows$day <- as.Date("2024-01-01") + 1:3000 %% 300
  rows$V1[1:300] <- NA
  scan <- scan_regions(rows, y, guess)
  table <- tidy(scan)
  expect_match(table$region[[1]], "^V3 > 0.[78]")
  expect_equal(as.character(table$finding[1:2]), c("worse", NA))
  inside <- vapply(
    table$region,
    function(code) mean(eval(str2lang(code), rows) %in% TRUE),
    0
  )
  expect_equal(table$share, unname(inside), tolerance = 0.03)
  expect_equal(
    as.vector(tapply(table$n, table$feature, sum)),
    rep(scan$n_tested, 8)
  )
  expect_true(all(c("is.na(V1)", "is.na(kind)") %in% table$region))
  expect_output(print(scan), "needs\\s+fresh\\s+rows")
  expect_warning(
    certify_regions(rows, y, guess, scan),
    class = "vouch_warning_reused_rows"
  )
  fresh <- withr::with_seed(2, planted(3000))
  expect_equal(
    as.character(tidy(certify_regions(fresh, y, guess, scan))$status),
    "untrusted"
  )
  higher <- tidy(scan_regions(rows, y, guess, metric = "accuracy"))
  expect_equal(higher[c("region", "finding")], table[c("region", "finding")])
})

test_that("on pure noise it finds nothing, where a test of each slice would", {
  skip_if_quick()
  withr::local_seed(1)
  found <- replicate(30, {
    table <- tidy(scan_regions(planted(600, 0.1, 8), y, guess, delta = 0.2))
    naive <- pbinom(table$estimate * table$n - 1, table$n, table$overall) > 0.95
    c(
      !all(is.na(table$finding)),
      any(table$lower > 0.1 | table$upper < 0.1),
      any(naive)
    )
  })
  expect_valid(found[1, ], 0.2)
  expect_valid(found[2, ], 0.2)
  expect_invalid(found[3, ], 0.2)
})

test_that("one table has one answer, whatever the seed or the order", {
  rows <- withr::with_seed(1, planted(500))
  withr::local_seed(1)
  before <- .Random.seed
  table <- tidy(scan_regions(rows, y, guess))
  expect_identical(.Random.seed, before)
  expect_identical(tidy(scan_regions(rows[500:1, ], y, guess)), table)
})

test_that("columns that are no features are left out, and named", {
  rows <- make_people(400)
  rows <- transform(
    rows,
    row = 401:800,
    customer_id = 1:400 %/% 2 * 977,
    comment = paste("note", 1:400),
    one = 1,
    outcome = ifelse(died, "dead", "alive"),
    .pred_class = risk > 0.5,
    income = round(2e4 + 1e5 * risk)
  )
  rows$extras <- as.list(1:400)
  for (verb in list(scan_regions, discover_regions)) {
    expect_match(
      printed(withr::with_seed(1, verb(rows, died, risk))),
      paste(
        "Not used as features:",
        "row, customer_id, comment \\(ids or free text\\);",
        "one \\(constant\\); outcome \\(like the truth\\); .pred_class",
        "\\(a prediction\\); extras \\(not one value a row\\)"
      )
    )
  }
  expect_setequal(
    tidy(scan_regions(rows, died, risk))$feature,
    c("age", "sex", "site", "income")
  )
  expect_refusal(
    scan_regions(rows[c("died", "risk", "one")], died, risk),
    "column",
    "one"
  )
  expect_refusal(scan_regions(rows, died, risk, metric = "oe"), "argument")
  expect_refusal(scan_regions(rows[1, ], died, risk, age), "empty")
})

test_that("amounts and losses are scanned, and searched", {
  rows <- withr::with_seed(1, {
    rows <- data.frame(
      x = runif(4000),
      z = runif(4000),
      guess = runif(4000, 5, 9)
    )
    transform(rows, y = guess + rnorm(4000, 0, ifelse(x > 0.8, 1, 0.2)))
  })
  rows$logged <- log(rows$y)
  scan <- scan_regions(rows, y, guess)
  expect_equal(tidy(scan)$metric[[1]], "mae")
  expect_match(tidy(scan)$region[[1]], "^x > 0.[78]")
  expect_match(printed(scan), "logged \\(like the truth\\)")
  loss <- mean_of(10 * pmin(abs(y - guess), 1), c(0, 10))
  expect_equal(
    glance(scan_regions(rows, y, guess, metric = loss))$guarantee,
    "finite-sample"
  )
  rules <- withr::with_seed(
    1,
    discover_regions(rows, y, guess, metric = loss, alpha = 2.5)
  )
  expect_match(tidy(rules)$rule, "^x (<=|>) 0.(79|8)")
  expect_equal(tidy(rules)$error_upper, c(2.5, 10))
  expect_match(printed(rules), "is at most 2.5 in every trusted region")
  expect_draws(autoplot(rules))
  people <- make_people()
  brier <- withr::with_seed(
    1,
    discover_regions(people, died, risk, metric = "brier", alpha = 0.05)
  )
  trusted <- augment(brier, people)$.status == "trusted"
  expect_gt(mean(trusted), 0.3)
  expect_lt(mean((people$risk * (1 - people$risk))[trusted]), 0.05)
  expect_equal(tidy(monitor_regions(brier, people, site))$metric[[1]], "brier")
})

test_that("augment()'s residuals and a few rows' ids are no features", {
  cars <- with(
    mtcars[1:16, ],
    data.frame(mpg, wt, row_ids = 1:16, .pred = 37 - 5 * wt)
  )
  cars$.resid <- cars$mpg - cars$.pred
  expect_equal(unique(tidy(scan_regions(cars, mpg, .pred))$feature), "wt")
})

test_that("a finding that may come from the clusters' sizes is marked", {
  rows <- data.frame(id = c(rep(1:1000, each = 2), 1001:2000), u = c("a", "b"))
  rows$u[rows$id > 1000] <- "a"
  rows <- transform(
    rows,
    y = TRUE,
    guess = id > 1000,
    half = id %% 2 == 0 & id > 500
  )
  expect_warning(
    scan_regions(rows, y, guess, u, cluster = id),
    class = "vouch_warning_split_clusters"
  )
  expect_equal(
    glance(scan_regions(rows, y, guess, half, cluster = id))$n_better,
    1
  )
})

test_that("a labelled feature gives the scan that its factor does", {
  skip_if_not_installed("haven")
  people <- make_people(600)
  people$site <- haven::labelled(people$site, c(a = 1L, b = 2L, c = 3L))
  scan <- function(rows) tidy(scan_regions(rows, died, risk))[-1]
  expect_equal(scan(people), scan(haven::as_factor(people)))
})

test_that("accents give one scan, however they are composed", {
  people <- make_people(600)
  scan <- function(word) {
    people$sex <- ifelse(people$sex == "F", word, "M")
    tidy(scan_regions(people, died, risk))
  }
  expect_equal(scan("e\u0301lle"), scan("\u00e9lle"))
})

test_that("censored rows give one scan, in any order", {
  rows <- transform(withr::with_seed(1, followed_rows(600)), g = 1:2)
  scan <- function(rows) {
    tidy(scan_regions(rows, event_by(time, status, 1), risk, g))
  }
  expect_equal(scan(rows[order(rows$time), ]), scan(rows))
  copies <- transform(
    rows,
    days = 365 * time,
    ended = status == 1,
    chance = NULL
  )
  expect_match(
    printed(scan_regions(copies, event_by(time, status, 1), risk)),
    "days, ended \\(like the truth"
  )
})

test_that("rules and slices print a labelled feature's labels", {
  withr::local_seed(1)
  codes <- c(North = 1, "South, \"deep\"" = 2, East = 3)
  draw <- function(n) {
    rows <- data.frame(site = sample(3, n, TRUE) + 0, y = TRUE)
    rows$guess <- runif(n) > c(0.02, 0.4, 0.02)[rows$site]
    attr(rows$site, "labels") <- codes
    rows
  }
  rows <- draw(3000)
  south <- 'site == "South, \\"deep\\""'
  scan <- scan_regions(rows, y, guess, site)
  rules <- discover_regions(rows, y, guess, site)
  later <- certify_regions(draw(3000), y, guess, rules)
  for (fit in list(scan, rules, later)) {
    printed <- paste(capture.output(summary(fit)), collapse = " ")
    expect_match(printed, south, fixed = TRUE)
    expect_no_match(printed, "site (==|%in%) (c[(])?[0-9]")
    expect_true("site == 2" %in% tidy(fit)$region)
  }
  expect_error(assert_trusted(later), "South")
  axis <- ggplot2::layer_scales(autoplot(scan))$y
  expect_true(south %in% axis$get_labels())
  expect_setequal(as.character(rules$map$axes$site), names(codes))
})
