mixed_rows <- function(n = 6000, seed = 1) {
  withr::local_seed(seed)
  data.frame(
    `dose mg` = ifelse(runif(n) < 0.1, NA, rlnorm(n)),
    name = sample(c(awkward_names, NA), n, replace = TRUE), # nolint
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
  expect_no_warning(certify_regions(scored[1:99, ], y, guess, fit))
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
  expect_equal(
    tidy(discover_regions(with_error(rows, 0.01), y, guess, a:c))$rule,
    "TRUE"
  )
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
  expect_refusal(discover_regions(people, died, risk), "argument", "features")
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
