test_that("bounds equal those of binom.test()", {
  table <- tidy(certify_regions(make_people(), died, risk, by_band()))
  for (i in seq_len(nrow(table))) {
    limits <- binom.test(table$errors[i], table$n[i], conf.level = 1 - 0.1 / 6)
    expect_equal(
      c(table$error_lower[i], table$error_upper[i]),
      c(limits$conf.int)
    )
  }
  expect_named(
    table,
    c(
      "region",
      "sex",
      "band",
      "n",
      "errors",
      "error",
      "error_lower",
      "error_upper",
      "status",
      "n_needed",
      "alpha",
      "delta",
      "method",
      "guarantee",
      "metric",
      "events",
      "flagged",
      "rows_needed",
      "units",
      "on_target"
    )
  )
  expect_setequal(table$status, c("trusted", "undecided", "untrusted"))
})

test_that("small and empty regions keep honest bounds", {
  table <- tidy(certify_regions(with_errors(0, 10), y, guess, counts = rows))
  expect_equal(table$error_upper, 0.2589, tolerance = 2e-4)
  expect_equal(table$n_needed, 29)
  empty <- tidy(certify_regions(make_people(), died, risk, regions(age > 200)))
  expect_equal(
    unlist(empty[c("n", "error", "error_lower", "error_upper")], FALSE, FALSE),
    c(0, NA, 0, 1)
  )
})

test_that("n_needed decides a region four times in five", {
  needed <- function(k, n, ...) {
    tidy(certify_regions(
      with_errors(k, n),
      y,
      guess,
      counts = rows,
      ...
    ))$n_needed
  }
  power <- function(n, rate) pbinom(qbinom(0.05, n, 0.1) - 1, n, rate)
  expect_equal(needed(16, 200), plan_labels(0.1, 0.08)$n)
  expect_gte(power(needed(16, 200), 0.08), 0.8)
  expect_lt(power(needed(16, 200) - 1, 0.08), 0.8)
  n <- needed(26, 200)
  expect_gte(1 - pbinom(qbinom(0.95, n, 0.1), n, 0.13), 0.8)
  expect_equal(needed(5, 50), Inf)
  n <- needed(2, 50, method = "anytime")
  passing <- cpp_anytime_limits(0:n + 0, rep(n, n + 1), 0.05)$upper <= 0.1
  expect_gte(sum(dbinom(0:n, n, 0.04)[passing]), 0.8)
  expect_lt(sum(dbinom(0:n, n, 0.04)[passing]), 0.9)
})

test_that("n_needed counts events where the rate is of events", {
  rows <- data.frame(
    y = c(TRUE, TRUE, FALSE),
    guess = c(TRUE, FALSE, FALSE),
    k = c(47, 3, 450)
  )
  fit <- certify_regions(rows, y, guess, counts = k, metric = "false_negative")
  expect_equal(tidy(fit)$n_needed, plan_labels(0.1, 0.06)$n)
  expect_equal(tidy(fit)$rows_needed, 10 * tidy(fit)$n_needed)
  expect_match(printed(fit), "n_needed is the events")
})

test_that("a model with no skill does not pass in silence", {
  loans <- data.frame(bad = rep(c(TRUE, FALSE), c(30, 970)), risk = 0.03)
  fit <- certify_regions(loans, bad, risk)
  expect_equal(
    unlist(tidy(fit)[c("events", "flagged")]),
    c(events = 30, flagged = 0)
  )
  said <- "no better than always giving one label.*false negative"
  expect_match(printed(fit), said)
  for (by_label in c(FALSE, TRUE)) {
    expect_match(
      printed(certify_cutoffs(loans, bad, risk, by_label = by_label)),
      "Every case that is answered gets \"FALSE\", so no event is caught"
    )
  }
  expect_match(
    printed(certify_regions(
      transform(loans, bad = letters[bad + 1], risk = "a"),
      bad,
      risk
    )),
    said
  )
  kinds <- data.frame(y = rep(c("a", "b", "c"), c(970, 20, 10)), guess = "a")
  expect_match(printed(certify_regions(kinds, y, guess)), said)
  expect_no_match(
    printed(certify_regions(transform(loans, risk = 0.9 * bad), bad, risk)),
    said
  )
})

test_that("a grouping variable keeps a name that a later column has", {
  people <- transform(make_people(300), events = sex)
  table <- tidy(certify_regions(people, died, risk, regions_by(events)))
  expect_equal(table$events, c("F", "M"))
  expect_equal(sum(table$.events), sum(people$died))
})

test_that("each metric counts its own rate, under one delta", {
  people <- make_people()
  metric <- names(error_metrics)
  table <- tidy(certify_regions(people, died, risk, metric = metric))
  flag <- people$risk > 0.5
  y <- people$died
  expect_equal(table$metric, metric)
  expect_equal(
    table$error,
    c(
      mean(flag != y),
      mean(!flag[y]),
      mean(flag[!y]),
      mean(!y[flag]),
      mean(y[!flag])
    )
  )
  expect_equal(
    table$error_upper,
    qbeta(0.01, table$errors + 1, table$n - table$errors, lower.tail = FALSE)
  )
})

test_that("a row needs every metric and every region to be trusted", {
  people <- make_people()
  young <- regions(young = age < 50)
  row <- data.frame(age = 30, risk = 0.01)
  status <- function(...) {
    as.character(predict(certify_regions(people, died, risk, ...), row)$.status)
  }
  expect_equal(status(young), "trusted")
  expect_false(
    status(young, metric = c("error", "false_negative")) == "trusted"
  )
  fit <- certify_regions(
    people,
    died,
    risk,
    c(young, regions(ends = age < 35 | age > 75))
  )
  answers <- predict(
    fit,
    data.frame(age = c(30, 40, 60, 40), risk = c(0, 0, 0, NA))
  )
  expect_equal(
    as.character(answers$.status),
    c("untrusted", "trusted", "outside", "missing")
  )
  expect_equal(as.character(answers$.region), c("ends", "young", NA, "young"))
  expect_equal(as.character(answers$.pred_class), c(NA, "FALSE", NA, NA))
  expect_equal(
    as.character(answers$.pred_set[1:2]),
    c("{FALSE, TRUE}", "{FALSE}")
  )
  expect_equal(glance(fit)$share_trusted, mean(people$age %in% 35:49))
})

test_that("classes may have more than two labels", {
  flowers <- data.frame(
    truth = iris$Species,
    guess = as.character(iris$Species)
  )
  flowers$guess[c(1, 51, 52)] <- c("versicolor", "virginica", "setosa")
  fit <- certify_regions(flowers, truth, guess)
  expect_equal(tidy(fit)$errors, 3)
  expect_equal(nlevels(predict(fit, flowers)$.pred_set), 4)
  missed <- certify_regions(
    flowers,
    truth,
    guess,
    metric = c("false_negative", "false_positive"),
    event = "versicolor"
  )
  expect_equal(tidy(missed)$errors, c(2, 1))
})

test_that("counts may pass the integer range", {
  table <- tidy(certify_regions(
    with_errors(1e8, 5e4^2),
    y,
    guess,
    counts = rows
  ))
  expect_equal(table$n, 2.5e9)
  expect_equal(table$error_upper, 0.04, tolerance = 1e-3)
})

test_that("the conformal rule is Algorithm 2, guarded against rounding", {
  answered <- function(k, n, total, alpha) {
    cpp_conformal_answers(k, n, total, alpha)
  }
  # (1 - 0.19 + 1 / 100) * 150 is 123 on paper, and a little more in doubles.
  expect_equal(answered(c(26, 27), c(149, 149), 100, 0.19), c(TRUE, FALSE))
  fit <- certify_regions(
    with_errors(98, 1000),
    y,
    guess,
    counts = rows,
    method = "conformal"
  )
  expect_true(tidy(fit)$status == "trusted")
  expect_equal(tidy(fit)$error_upper, NA_real_)
  expect_equal(tidy(fit)$guarantee, "on average")
  expect_false(answered(99, 1000, 1000, 0.1))
})

test_that("update() equals one anytime fit, and keeps its regions", {
  people <- make_people()
  set <- c(by_band(), regions(early = site == 1))
  fit <- function(data) {
    certify_regions(data, died, risk, set, method = "anytime")
  }
  topped <- update(
    update(fit(people[1:500, ]), people[501:3000, ]),
    people[0, ]
  )
  expect_equal(tidy(topped), tidy(fit(people)))
  expect_equal(
    glance(topped)$share_trusted,
    mean(predict(topped, people)$.status == "trusted")
  )
  later <- transform(people[1:9, ], sex = "X", site = 2)
  expect_equal(tidy(update(topped, later)), tidy(topped))
  expect_refusal(
    update(certify_regions(people, died, risk), people),
    "not_anytime"
  )
})
