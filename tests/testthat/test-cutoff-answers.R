# "yes" is rare and wrong a third of the time; "no" is seldom wrong.
churners <- function(n = 3000, seed = 1) {
  withr::local_seed(seed)
  rows <- data.frame(id = 1:n, site = c("a", "b"), p = rbeta(n, 0.6, 2))
  wrong <- runif(n) < ifelse(rows$p > 0.5, 0.9 * (1 - rows$p), 0.2 * rows$p)
  rows$y <- factor(xor(rows$p > 0.5, wrong), c(FALSE, TRUE), c("no", "yes"))
  rows
}

errors_by_answer <- function(fit, rows) {
  answered <- augment(fit, rows)
  answered <- answered[answered$.status == "trusted", ]
  tapply(
    answered$.pred_class != answered$y,
    answered[c(".pred_class", ".region")],
    mean
  )
}

test_that("each answer's error is shown, with a warning if it is too high", {
  rows <- churners()
  expect_warning(
    fit <- certify_cutoffs(rows, y, p, regions_by(site), event = "yes"),
    "\"yes\" is proved to be wrong",
    class = "vouch_warning_answer_error"
  )
  expect_equal(glance(fit)$status, "trusted")
  expect_equal(tidy(fit)$worst_answer, c("yes", "yes"))
  expect_equal(
    tidy(fit)$worst_error,
    unname(errors_by_answer(fit, rows)["yes", ])
  )
  given <- predict(fit, rows)$.pred_class
  for (label in levels(given)) {
    wrong <- rows$y[given %in% label] != label
    expect_match(
      printed(fit),
      sprintf(
        "\"%s\" had an error of %s on %s",
        label,
        format_percent(mean(wrong)),
        count_of(length(wrong), "row")
      ),
      fixed = TRUE
    )
  }
  few <- expect_no_warning(certify_cutoffs(
    rows[1:150, ],
    y,
    p,
    event = "yes",
    alpha = 0.15
  ))
  expect_match(printed(few), "not certified; `by_label = TRUE` certifies")
  other <- expect_no_warning(certify_cutoffs(
    rows,
    y,
    p,
    event = "yes",
    target = "coverage"
  ))
  expect_match(printed(other), "Of the answers, \"yes\" had an error")
})

test_that("the warning allows for every cutoff that could have been chosen", {
  warns <- function(k) {
    rows <- data.frame(
      p = c(0.3, 0.7, 0.7),
      y = c(FALSE, FALSE, TRUE),
      k = c(1e5, k, 100 - k)
    )
    length(suppressWarnings(certify_cutoffs(rows, y, p, counts = k))$cautions) >
      0
  }
  expect_equal(
    vapply(20:28, warns, NA),
    pbinom(20:28 - 1, 100, 0.1, lower.tail = FALSE) <= 0.05 / (2 * 110)
  )
})

test_that("by_label gives each answer its own cutoff, at every door", {
  rows <- churners(9000)
  fit <- expect_no_warning(certify_cutoffs(
    rows,
    y,
    p,
    regions_by(site),
    event = "yes",
    alpha = 0.28,
    by_label = TRUE
  ))
  table <- tidy(fit)
  rows$side <- rows$p > 0.5
  apart <- tidy(certify_cutoffs(
    rows,
    y,
    p,
    regions_by(site, side),
    event = "yes",
    alpha = 0.28
  ))
  shared <- c("n", "cutoff", "n_answered", "error", "status")
  expect_equal(table[shared], apart[shared])
  expect_equal(table$label, rep(c("no", "yes"), 2))
  expect_equal(table$error, c(errors_by_answer(fit, rows)))
  expect_gt(min(table$cutoff[c(2, 4)]), max(table$cutoff[c(1, 3)]))
  expect_equal(glance(fit)$share_trusted, sum(table$n_answered) / 9000)
  expect_match(
    printed(fit),
    "error rate of each answer that is given is at most 28%"
  )
  expect_draws(autoplot(fit))
  lazy <- local_table(transform(rows, y = as.character(y)))
  expect_equal(
    tidy(certify_cutoffs(
      lazy,
      y,
      p,
      regions_by(site),
      event = "yes",
      alpha = 0.28,
      by_label = TRUE
    )),
    table
  )

  later <- transform(churners(6000, 2), month = rep(1:3, each = 2000))
  alarms <- function(rows) {
    found <- tidy(monitor_regions(fit, rows, month))
    unique(found$metric[found$alarm])
  }
  expect_length(alarms(later), 0)
  later$y[later$p > 0.5] <- "no"
  expect_equal(alarms(later), "error of yes")
})

test_that("an answer with no cutoff is never given, and fails the gate", {
  rows <- churners(1500)
  rows$guess <- ifelse(rows$p > 0.5, "yes", "no")
  rows$sure <- pmax(rows$p, 1 - rows$p)
  rows$y <- as.character(rows$y)
  fits <- list(
    certify_cutoffs(rows, y, p, event = "yes", by_label = TRUE),
    certify_cutoffs(
      rows,
      y,
      guess,
      regions_by(site),
      confidence = sure,
      by_label = TRUE
    )
  )
  for (fit in fits) {
    expect_equal(
      unique(as.character(predict(fit, rows)$.status[rows$p > 0.5])),
      "undecided"
    )
    expect_true(all(predict(fit, rows)$.pred_class[rows$p < 0.1] == "no"))
    expect_match(printed(fit), "No cutoff could be certified for \"yes\"")
    expect_error(assert_trusted(fit), "error of \"yes\"")
    same_predictions(fit, rows, local_table(rows))
    expect_draws(autoplot(fit))
  }
  by_label <- function(...) {
    certify_cutoffs(rows, y, p, event = "yes", by_label = TRUE, ...)
  }
  expect_refusal(by_label(target = "coverage"), "combination", "coverage")
  expect_refusal(by_label(metric = "false_negative"), "combination", "metric")
})

test_that("each of many labels has its own error, and its own cutoff", {
  withr::local_seed(1)
  odds <- matrix(rexp(9000)^4, 3000, dimnames = list(NULL, c("a", "b", "c")))
  rows <- data.frame(
    id = 1:3000,
    odds / rowSums(odds),
    y = letters[max.col(odds / rexp(9000))]
  )
  fit <- certify_cutoffs(rows, y, a:c)
  expect_equal(fit$answers$overall$error, c(errors_by_answer(fit, rows)))
  fit <- certify_cutoffs(rows, y, a:c, by_label = TRUE)
  expect_equal(tidy(fit)$error, c(errors_by_answer(fit, rows)))
  table <- local_table(rows)
  same_predictions(fit, rows, table)
  expect_equal(tidy(certify_cutoffs(table, y, a:c, by_label = TRUE)), tidy(fit))
})

test_that("a rare answer that just fails is seldom certified by label", {
  skip_if_quick()
  withr::local_seed(2)
  runs <- replicate(60, {
    rows <- data.frame(p = runif(1200)^2)
    rows$y <- xor(rows$p > 0.5, runif(1200) < ifelse(rows$p > 0.5, 0.101, 0.02))
    gives_yes <- function(by_label) {
      fit <- certify_cutoffs(rows, y, p, delta = 0.1, by_label = by_label)
      any(predict(fit, rows)$.pred_class %in% "TRUE")
    }
    c(gives_yes(TRUE), gives_yes(FALSE))
  })
  expect_valid(runs[1, ], 0.1)
  expect_invalid(runs[2, ], 0.1)
})
