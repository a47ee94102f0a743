people <- make_people(600)
clean <- bounds_of(certify_regions(
  people,
  died,
  risk,
  metric = "false_negative"
))

relabel <- function(x, no, yes) c(no, yes)[x + 1]

test_that("every spelling of the truth gives one result", {
  check <- function(truth, labels, ...) {
    people$died <- truth
    fit <- certify_regions(people, died, risk, metric = "false_negative", ...)
    expect_equal(bounds_of(fit), clean)
    expect_equal(levels(predict(fit, people)$.pred_class), labels)
  }
  died <- people$died
  check(died + 0, c("0", "1"))
  check(factor(died + 0L, 1:0), c("1", "0"))
  check(as.character(died), c("FALSE", "TRUE"))
  check(relabel(died, "ok", "not ok"), c("not ok", "ok"), event = "not ok")
  check(relabel(died, "no", "s\u00ed"), c("no", "s\u00ed"), event = "s\u00ed")
  check(died + 1, c("1", "2"), event = 2)
  check(!died, c("FALSE", "TRUE"), event = FALSE)
  check(factor(relabel(died, "a", "c"), letters), c("a", "c"), event = "c")
})

test_that("the event is named and never guessed", {
  people$died <- factor(relabel(people$died, "no", "yes"))
  people$.pred_yes <- people$risk
  expect_refusal(
    certify_regions(people, died, risk),
    "event",
    "\"no\" and \"yes\""
  )
  expect_refusal(certify_regions(people, died, risk, event = "Yes"), "event")
  expect_refusal(
    certify_regions(people, died, .pred_yes, event = "no"),
    "event"
  )
  fit <- certify_regions(people, died, .pred_yes, metric = "false_negative")
  expect_equal(bounds_of(fit), clean)
  expect_match(printed(fit), "The event is died = yes")
})

test_that("a column named for level 0 is the probability of 0", {
  scored <- data.frame(y = people$died + 0, .pred_0 = 1 - people$risk)
  fit <- certify_regions(scored, y, .pred_0, metric = "false_positive")
  expect_equal(bounds_of(fit), clean)
})

test_that("predicted classes of any type give one result", {
  flag <- people$risk > 0.5
  for (guess in list(
    flag,
    flag + 0L,
    flag + 0,
    factor(flag + 0),
    as.character(flag)
  )) {
    people$guess <- guess
    fit <- certify_regions(people, died, guess, metric = "false_negative")
    expect_equal(bounds_of(fit), clean)
  }
  people$guess <- flag + 0
  expect_refusal(
    certify_regions(people, died, guess, event = 0),
    "event",
    "factor"
  )
})

test_that("labels that do not line up are shown", {
  data <- data.frame(y = c("Yes", "yes ", "no"), guess = "no")
  expect_refusal(
    certify_regions(data, y, guess),
    "labels",
    "\"Yes\" and \"yes \""
  )
  data <- data.frame(
    y = c("yes", "no"),
    guess = c("Y", "N"),
    shout = c("YES", "no")
  )
  expect_refusal(certify_regions(data, y, guess), "labels", "Predicted: \"Y\"")
  expect_refusal(certify_regions(data, y, shout), "labels", "YES")
  expect_refusal(certify_regions(people, risk, died), "labels", "swapped")
})

test_that("one class alone gives bounds, and undefined rates are NA", {
  data <- data.frame(y = rep("no", 40), p = 0.1)
  metric <- c("error", "false_negative")
  table <- tidy(certify_regions(data, y, p, event = "yes", metric = metric))
  expect_equal(table$error, c(0, NA))
  expect_equal(table$error_upper, c(1 - 0.025^(1 / 40), 1))
  fit <- certify_regions(data, y, p, event = "no", method = "anytime")
  expect_equal(tidy(fit)$errors, 40)
  fit <- update(fit, data.frame(y = "yes", p = 0.1))
  expect_equal(levels(predict(fit, data)$.pred_class), c("no", "yes"))
  expect_equal(tidy(fit)$errors, 40)
})

test_that("value labels decide before their codes", {
  skip_if_not_installed("haven")
  coded <- function(...) haven::labelled(rep(1:2, 200), c(...))
  rows <- data.frame(
    y = coded(yes = 1L, no = 2L),
    k = coded(no = 1L, yes = 2L),
    same = haven::labelled(rep(3:4, 200), c(yes = 3L, no = 4L)),
    digits = coded("0" = 1L, "1" = 2L),
    plain = 0:1
  )
  expect_equal(tidy(certify_regions(rows, y, k))$error, 1)
  expect_equal(tidy(certify_regions(rows, y, same))$error, 0)
  expect_equal(tidy(certify_regions(rows, digits, plain))$error, 0)
  expect_equal(tidy(compare_models(rows, y, same, k))$difference, -1)
  rows$p <- c(0.1, 0.9)
  expect_equal(tidy(certify_regions(rows, digits, p, event = "1"))$error, 0)
  judged <- certify_regions(rows, y, same, proxy = k, unlabelled = rows[1:9, ])
  factors <- haven::as_factor(rows)
  expect_equal(
    tidy(judged),
    tidy(
      certify_regions(factors, y, same, proxy = k, unlabelled = factors[1:9, ])
    )
  )
})

test_that("a labelled category is no number to the search", {
  skip_if_not_installed("haven")
  withr::local_seed(1)
  site <- haven::labelled(rep(1:3, 600), c(north = 1L, east = 2L, west = 3L))
  rows <- data.frame(site = site, y = TRUE, k = rep(1:3, 600) != 2)
  fit <- discover_regions(rows, y, k, site)
  expect_true("site %in% c(1, 3)" %in% tidy(fit)$region)
})

test_that("columns that are named for labels are read as such, or refused", {
  rows <- data.frame(truth = factor(rep(0:1, 50)), prob.0 = c(0.9, 0.1))
  fit <- certify_metrics(rows, truth, prob.0, require = requirements(auc))
  expect_equal(tidy(fit)$estimate, 1)
  blood <- data.frame(y = c("A+", "A-", "B"), `A+` = 0.3, `A-` = 0.3, B = 0.4)
  expect_refusal(certify_sets(blood, y, -y), "labels", "check.names")
  logits <- data.frame(y = c("a", "b", "c"), a = -1, b = 0.5, c = 2)
  expect_refusal(certify_sets(logits, y, -y), "scores", "softmax")
  caret <- data.frame(y = c("no", "yes"), no = c(0.8, 0.3), yes = c(0.2, 0.7))
  expect_refusal(compare_models(caret, y, yes, "no"), "column", "both a label")
})
