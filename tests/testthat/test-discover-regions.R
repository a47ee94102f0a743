mixed_rows <- function(n = 6000, seed = 1) {
  withr::local_seed(seed)
  data.frame(
    `dose mg` = ifelse(runif(n) < 0.1, NA, rlnorm(n)),
    name = sample(c(awkward_names, NA), n, replace = TRUE),
    grade = ordered(
      sample(c("lo", "mid", "hi"), n, TRUE),
      c("lo", "mid", "hi")
    ),
    flag = runif(n) < 0.5,
    day = as.Date("2020-01-01") + sample(700, n, TRUE),
    time = as.POSIXct("2020-01-01", tz = "UTC") + runif(n, 0, 1e5),
    y = TRUE,
    check.names = FALSE
  )
}

with_error <- function(rows, rate) {
  rows$guess <- runif(nrow(rows)) >= rate
  rows
}

test_that("each kind of feature gives rules that select exactly their rows", {
  # Elsewhere R cannot write an accent in a rule's code.
  skip_if_not(l10n_info()[["UTF-8"]])
  withr::local_seed(1)
  rows <- mixed_rows()
  good <- list(
    rows$`dose mg` <= 1,
    is.na(rows$`dose mg`) | rows$`dose mg` > 2,
    rows$name %in% c("o'neil", "`r 1`", "{x}", NA),
    rows$grade >= "mid",
    !rows$flag,
    rows$day > "2020-10-01",
    rows$time <= as.POSIXct("2020-01-01 12:00", tz = "UTC")
  )
  for (planted in good) {
    planted <- planted %in% TRUE
    scored <- with_error(rows, ifelse(planted, 0.02, 0.5))
    fit <- discover_regions(scored, y, guess, 1:6)
    answers <- predict(fit, scored)
    expect_gt(mean(answers$.status[planted] == "trusted"), 0.9)
    expect_gt(mean(answers$.status[!planted] == "untrusted"), 0.3)
    for (rule in tidy(fit)$rule) {
      expect_identical(
        rep_len(eval(str2lang(rule), scored, baseenv()), nrow(rows)),
        answers$.region %in% rule,
        label = rule
      )
    }
  }
})

test_that("a planted good region and a planted weak spot are found", {
  withr::local_seed(2)
  rows <- data.frame(cube_points(2e4, 10), y = TRUE)
  good <- rows$a < 0.5 & rows$b > 0.3
  weak <- rows$a > 0.8 & rows$c < 0.4
  scored <- with_error(rows, ifelse(good, 0.03, ifelse(weak, 0.6, 0.25)))
  fit <- discover_regions(scored, y, guess, a:j)
  status <- predict(fit, scored)$.status
  expect_gt(mean(status[good] == "trusted"), 0.95)
  expect_gt(mean(status[weak] == "untrusted"), 0.9)
  table <- tidy(fit)
  expect_equal(unique(table$error_upper[table$status == "trusted"]), 0.1)
  expect_gt(max(table$error_lower), 0.45)
  expect_false(any(grepl("[0-9]{4}", table$rule)))
  expect_lte(max(lengths(strsplit(table$rule, "&"))), 3)
  expect_draws(autoplot(fit))

  expect_warning(
    later <- certify_regions(scored, y, guess, fit),
    class = "vouch_warning_reused_rows"
  )
  expect_no_warning(certify_regions(
    transform(scored[1:99, ], a = a / 2),
    y,
    guess,
    fit
  ))
  expect_equal(tidy(later)$region, table$rule)
  expect_equal(sum(tidy(later)$n), sum(status != "outside"))
})

test_that("the seed repeats a search, on any number of threads", {
  people <- make_people()
  search <- function(threads) {
    withr::local_options(vouch.threads = threads)
    withr::with_seed(1, discover_regions(people, died, risk, c(age, sex, site)))
  }
  expect_identical(search(1), search(2))
})

test_that("finding nothing is a result that says why", {
  withr::local_seed(3)
  rows <- data.frame(cube_points(2000, 3), y = TRUE)
  few <- discover_regions(with_error(rows[1:20, ], 0), y, guess, a:c)
  expect_equal(nrow(tidy(few)), 0)
  expect_match(printed(few), "too few rows.*needs 29")
  expect_equal(
    as.character(predict(few, with_error(rows[1:2, ], 0))$.status),
    rep("outside", 2)
  )
  expect_draws(autoplot(few))
  expect_refusal(
    certify_regions(with_error(rows, 0), y, guess, few),
    "regions",
    "no rule"
  )
  poor <- discover_regions(with_error(rows, 0.4), y, guess, a:c)
  expect_match(printed(poor), "No rule is trusted.*not below 10%")
  everything <- discover_regions(with_error(rows, 0.01), y, guess, a:c)
  expect_equal(tidy(everything)$rule, "TRUE")
  expect_match(printed(everything), "status all rows 100%")
})

test_that("features that cannot be used are named", {
  people <- transform(make_people(300), text = chartr(".", ",", format(risk)))
  expect_refusal(
    discover_regions(people, died, risk, c(age, died)),
    "region_on_truth"
  )
  expect_refusal(
    discover_regions(people, died, risk, text),
    "scores",
    "decimal commas"
  )

  odd <- transform(
    people,
    none = NA_real_,
    same = 1,
    id = paste0("p", 1:300),
    far = Inf
  )
  expect_s3_class(
    discover_regions(odd, died, risk, c(none, same, id, far)),
    "vouch_rule_fit"
  )
})

test_that("bad rows are never answered for the sake of a good average", {
  withr::local_seed(4)
  rows <- data.frame(cube_points(1e4, 4), y = TRUE)
  shapes <- with(rows, list(a > 0.8, a > 0.6 & b > 0.6, abs(c - 0.5) < 0.04))
  for (bad in shapes) {
    scored <- with_error(rows, ifelse(bad, 0.4, 0.02))
    for (goal in c("clean", "largest")) {
      fit <- discover_regions(scored, y, guess, a:d, goal = goal)
      answers <- predict(fit, scored)
      expect_gt(mean(answers$.status[!bad] == "trusted"), 0.9)
      expect_gt(mean(answers$.status[bad] == "untrusted"), 0.9)
      holds <- sapply(tidy(fit)$rule, function(rule) {
        eval(str2lang(rule), scored)
      })
      expect_equal(max(rowSums(holds)), 1)
    }
  }
})

test_that("a small part that errs often is cut out of a trusted rule", {
  withr::local_seed(5)
  rows <- data.frame(cube_points(1e4, 4), y = TRUE)
  shapes <- with(
    rows,
    list(
      abs(c - 0.3) < 0.015,
      abs(a - 0.4) < 0.08 & abs(b - 0.6) < 0.08
    )
  )
  for (bad in shapes) {
    scored <- with_error(rows, ifelse(bad, 0.55, 0.02))
    status <- predict(discover_regions(scored, y, guess, a:d), scored)$.status
    expect_gt(mean(status[!bad] == "trusted"), 0.9)
    expect_lt(mean(status[bad] == "trusted"), 0.2)
  }
})

test_that("a printed cut selects the rows that were tested", {
  withr::local_seed(5)
  rows <- data.frame(x = c(rep(1 / 3, 3980), runif(20, 0.4, 1)), y = TRUE)
  rows <- with_error(rbind(rows, transform(rows[1:20, ], x = 0.9)), 0)
  rows$guess <- rows$x < 0.35
  fit <- discover_regions(rows, y, guess, x, alpha = 0.005)
  rule <- tidy(fit)$rule[[1]]
  expect_equal(eval(str2lang(rule), rows), predict(fit, rows)$.region %in% rule)
  expect_equal(sum(eval(str2lang(rule), rows)), 3980)
})

test_that("slices are shown, and a metric counts only its own rows", {
  people <- make_people(8000)
  withr::local_seed(6)
  fit <- discover_regions(people, died, risk, c(age, sex), min_slice = 0.2)
  best <- tidy(fit)[1, ]
  expect_match(best$worst_slice, "^age >")
  expect_true(best$worst_error > best$error && best$worst_error < 0.1)
  expect_match(
    printed(fit),
    "lists .* slices: the lowest and the highest 20%"
  )
  missed <- discover_regions(people, died, risk, age, metric = "false_negative")
  expect_equal(tidy(missed)$n, tidy(missed)$events)
  expect_match(tidy(missed)$rule[[1]], "^age > 8")
})

test_that("the map has the tested rows' error and status", {
  withr::local_seed(7)
  rows <- data.frame(cube_points(5000, 2), y = TRUE)
  fit <- discover_regions(
    with_error(rows, ifelse(rows$a > 0.5, 0.5, 0)),
    y,
    guess,
    a:b
  )
  tiles <- autoplot(fit)$data
  expect_equal(sum(tiles$rows), 3000)
  expect_equal(tiles$status == "trusted", tiles$error == 0)
  expect_equal(autoplot(fit, type = "bounds")$data$error, tidy(fit)$error)
})

test_that("searched rows are noticed in any order, and in a joined set", {
  people <- make_people()
  fit <- withr::with_seed(1, discover_regions(people, died, risk, c(age, sex)))
  recheck <- function(rows, set) certify_regions(rows, died, risk, set)
  expect_warning(
    again <- recheck(people[3000:1, ], fit),
    class = "vouch_warning_reused_rows"
  )
  expect_match(printed(again), "Warning: These seem to be the rows")
  expect_warning(
    recheck(people, c(regions(all = TRUE), fit)),
    class = "vouch_warning_reused_rows"
  )
  expect_no_warning(recheck(make_people(seed = 2), fit))
})

test_that("every level that may hold the share is a slice, and is listed", {
  skip_if_quick()
  withr::local_seed(1)
  trusts_weak_level <- function(grade) {
    rows <- data.frame(
      grade,
      y = TRUE,
      guess = runif(length(grade)) > ifelse(grade == "b", 0.11, 0.01)
    )
    fit <- discover_regions(
      rows,
      y,
      guess,
      grade,
      min_slice = 0.2,
      goal = "largest"
    )
    table <- tidy(fit)[tidy(fit)$status == "trusted", ]
    holds <- function(code) rep_len(eval(str2lang(code), rows), nrow(rows))
    wider <- vapply(
      table$rule,
      function(rule) any(grade[holds(rule)] == "b"),
      NA
    )
    for (slices in table$slices[wider]) {
      expect_true('grade == "b"' %in% slices)
    }
    any(wider)
  }
  draw <- function(shares) sample(letters[1:3], 1500, TRUE, shares)
  expect_valid(
    replicate(25, trusts_weak_level(ordered(draw(c(0.35, 0.3, 0.35))))),
    0.05
  )
  expect_valid(
    replicate(25, trusts_weak_level(draw(c(0.4, 0.202, 0.398)))),
    0.05
  )
})

test_that("blank categories and time zones bring no warning", {
  withr::local_seed(1)
  rows <- data.frame(
    site = sample(c("", " ", "a", "b"), 3000, TRUE),
    at = as.POSIXct("2024-01-01", tz = "Asia/Tokyo") + 9000 * 1:3000,
    y = TRUE
  )
  rows$k <- rows$site != "" & rows$at < rows$at[[2000]]
  expect_no_warning(fit <- discover_regions(rows, y, k, c(site, at)))
  expect_no_warning(answers <- predict(fit, rows))
  expect_gt(mean(answers$.status[rows$k] == "trusted"), 0.8)
})

test_that("counts are searched and tested as the rows that they stand for", {
  cells <- expand.grid(
    a = 1:6,
    b = c("u", "v"),
    guess = c(TRUE, FALSE),
    y = TRUE
  )
  cells$k <- ifelse(cells$guess, 400, ifelse(cells$a > 4, 200, 8))
  rows <- cells[rep(seq_len(nrow(cells)), cells$k), ]
  search <- function(...) {
    withr::local_seed(1)
    discover_regions(..., y, guess, c(a, b), min_slice = 0.2)
  }
  counted <- search(cells, counts = k)
  expect_true(all(c("trusted", "untrusted") %in% tidy(counted)$status))
  expect_equal(tidy(counted), tidy(search(rows)))
  expect_equal(glance(counted), glance(search(rows)))
  cells$k <- cells$k * 1e9
  expect_equal(glance(search(cells, counts = k))$n_tested, sum(cells$k) - 1e5)
})
