test_that("coverage takes the lowest cutoff that passes", {
  rows <- slope_rows(3000)
  table <- tidy(certify_cutoffs(rows, y, a, target = "coverage"))
  wrong_at <- function(cutoff) {
    sum((rows$a > 0.5) != rows$y & pmax(rows$a, 1 - rows$a) >= cutoff)
  }
  expect_equal(table$errors, wrong_at(table$cutoff))
  expect_lte(pbinom(table$errors, 3000, 0.1), 0.05)
  expect_gt(pbinom(wrong_at(table$cutoff - 0.005), 3000, 0.1), 0.05)
  expect_equal(c(table$error, table$error_upper), c(table$errors / 3000, 0.1))
})

test_that("a row is answered from its cutoff on, and no set is empty", {
  people <- make_people()
  fit <- certify_cutoffs(
    people,
    died,
    risk,
    regions_by(old = age > 70),
    alpha = 0.05
  )
  table <- tidy(fit)
  expect_equal(table$cutoff[[2]], Inf)
  expect_match(printed(fit), "No cutoff could be certified at 5%")
  answers <- augment(fit, people)
  sure <- pmax(people$risk, 1 - people$risk) >= table$cutoff[[1]]
  expect_equal(
    as.character(answers$.status),
    ifelse(
      people$age > 70,
      "undecided",
      ifelse(sure, "trusted", "below cutoff")
    )
  )
  expect_false(anyNA(answers$.pred_set))
  expect_equal(glance(fit)$share_trusted, sum(table$n_answered) / 3000)
  expect_draws(autoplot(fit))
  expect_draws(autoplot(certify_cutoffs(people[1:5, ], died, risk)))
})

test_that("overlapping regions take the highest cutoff, for coverage alone", {
  rows <- slope_rows(4000)
  both <- regions(all = TRUE, unsure = abs(a - 0.5) < 0.45)
  fit <- certify_cutoffs(rows, y, a, both, target = "coverage")
  cutoff <- tidy(fit)$cutoff
  expect_gt(cutoff[[2]], cutoff[[1]])
  answers <- predict(fit, data.frame(a = c(mean(cutoff), cutoff[[2]])))
  expect_equal(as.character(answers$.status), c("below cutoff", "trusted"))
  expect_refusal(certify_cutoffs(rows, y, a, both), "overlap")
})

test_that("classes need a confidence, and may then be many", {
  withr::local_seed(1)
  rows <- data.frame(
    y = sample(c("a", "b", "c"), 3000, TRUE),
    sure = runif(3000)
  )
  rows$guess <- ifelse(runif(3000) < rows$sure, rows$y, "a")
  expect_refusal(certify_cutoffs(rows, y, guess), "scores", "confidence")
  table <- tidy(certify_cutoffs(rows, y, guess, confidence = sure))
  expect_equal(table$n_answered, sum(rows$sure >= table$cutoff))
  expect_gt(table$share_answered, 0.1)
})

test_that("a chain stops at a failure, and passes on what it has left", {
  passes <- function(k, chain, share) {
    test_in_chains(pbinom(k, 100, 0.1), as.integer(chain), share, 0.03)
  }
  # In 100 rows, 4 errors pass at 0.03 and 3 at 0.01.
  expect_equal(
    passes(c(0, 9, 0), c(1, 1, 1), c(1, 0, 0)),
    c(TRUE, FALSE, FALSE)
  )
  expect_equal(passes(c(4, 3), 1:2, c(1, 1)), c(TRUE, TRUE))
  expect_equal(passes(c(4, 4), 1:2, c(1, 1)), c(FALSE, FALSE))
  expect_equal(
    passes(c(4, 3, 9), c(1, 2, 2), c(1, 1, 0)),
    c(FALSE, TRUE, FALSE)
  )
})

test_that("only disjoint regions are spared a share for being small", {
  # Three errors in 100 rows pass at 0.01, and not at 0.005.
  rows <- data.frame(y = 1:100 > 3, p = 0.99999, g = factor("a", c("a", "b")))
  trusted <- function(set) {
    glance(certify_cutoffs(
      rows,
      y,
      p,
      set,
      target = "coverage",
      delta = 0.01
    ))$n_trusted
  }
  expect_equal(trusted(regions_by(g, .drop = FALSE)), 1)
  expect_equal(trusted(regions(g == "a", g == "b")), 0)
})

test_that("a one-sided metric abstains only where its mistake can be made", {
  people <- make_people(6000)
  fit <- certify_cutoffs(
    people,
    died,
    risk,
    metric = "false_negative",
    threshold = 0.4
  )
  answered <- predict(fit, people)$.status == "trusted"
  expect_true(all(answered[people$risk > 0.4]))
  expect_gt(sum(!answered), 0)
  expect_equal(
    tidy(fit)$error,
    with(people[answered & people$died, ], mean(risk <= 0.4))
  )
  expect_equal(glance(fit)$share_trusted, mean(answered))
})

test_that("too few rows, and a poor model, are each named for what they are", {
  few <- certify_cutoffs(make_people(20), died, risk)
  expect_match(printed(few), "too few rows.*needs 29")
  poor <- data.frame(y = c(TRUE, FALSE), p = 0.99, k = c(1e4, 9e4))
  for (fit in list(
    certify_cutoffs(poor, y, p, counts = k),
    certify_regions(poor, y, p, counts = k, method = "conformal")
  )) {
    expect_match(toString(describe(fit)$caveats), "the model may be poor there")
    expect_no_match(toString(describe(fit)), "too thin|too few")
  }
})

test_that("the two scores are those between which it abstains", {
  people <- make_people()
  for (metric in c("error", "false_omission", "false_discovery")) {
    alpha <- if (metric == "false_discovery") 0.33 else 0.05
    fit <- certify_cutoffs(people, died, risk, metric = metric, alpha = alpha)
    table <- tidy(fit)
    expect_lt(table$abstain_from, table$abstain_to)
    expect_equal(
      is.na(predict(fit, people)$.pred_class),
      people$risk > table$abstain_from & people$risk < table$abstain_to
    )
  }
})

test_that("a censored cutoff's error is Kaplan-Meier's among the answered", {
  skip_if_not_installed("survival")
  rows <- withr::with_seed(1, followed_rows(3000))
  fit <- certify_cutoffs(rows, event_by(time, status, 1), risk, alpha = 0.25)
  table <- tidy(fit)
  answered <- rows[pmax(rows$risk, 1 - rows$risk) >= table$cutoff, ]
  expect_true(nrow(answered) %in% 100:2900)
  wrong <- by(answered, answered$risk > 0.5, function(side) {
    curve <- survival::survfit(survival::Surv(time, status) ~ 1, side)
    free <- summary(curve, times = 1, extend = TRUE)$surv
    nrow(side) * if (side$risk[[1]] > 0.5) free else 1 - free
  })
  expect_equal(table$error, sum(wrong) / nrow(answered))
  expect_equal(table$guarantee, "approximate")
})

test_that("censoring that follows the confidence certifies nothing", {
  withr::local_seed(1)
  rows <- data.frame(p = runif(6000, 0, 0.4), sure = runif(6000))
  event <- rexp(6000, -log(0.75))
  lost <- rexp(6000, ifelse(rows$sure > 0.5, 3, 0.01))
  rows[c("time", "status")] <- list(pmin(event, lost), event <= lost)
  expect_warning(
    fit <- certify_cutoffs(
      rows,
      event_by(time, status, 1),
      p,
      confidence = sure,
      target = "coverage"
    ),
    "their confidence",
    class = "vouch_warning_informative_censoring"
  )
  expect_equal(glance(fit)$status, "undecided")
  # The answered rows have a curve of their own.
  expect_equal(fit$curve$error[fit$curve$cutoff == 0.5], 0.125, tolerance = 0.2)
})

test_that("censoring that peaks at a middling confidence certifies nothing", {
  withr::local_seed(1)
  rows <- data.frame(p = runif(3000, 0, 0.4), sure = runif(3000))
  event <- rexp(3000, -log(0.48 + 0.5 * rows$sure))
  lost <- rexp(3000, ifelse(abs(rows$sure - 0.5) < 0.3, 1.5, 0.2))
  rows <- transform(rows, time = pmin(event, lost), status = event <= lost)
  expect_warning(
    fit <- certify_cutoffs(
      rows,
      event_by(time, status, 1),
      p,
      alpha = 0.15,
      confidence = sure
    ),
    class = "vouch_warning_informative_censoring"
  )
  expect_equal(glance(fit)$status, "undecided")
})

test_that("a censored row at the top does not stop the chain for coverage", {
  rows <- withr::with_seed(1, followed_rows(1500))
  rows[1, c("risk", "time", "status")] <- list(0.01, 0.5, 0)
  fit <- certify_cutoffs(
    rows,
    event_by(time, status, 1),
    risk,
    alpha = 0.2,
    target = "coverage"
  )
  expect_true(anyNA(fit$curve$error))
  expect_equal(tidy(fit)$n_answered, 1000, tolerance = 0.01)
})
