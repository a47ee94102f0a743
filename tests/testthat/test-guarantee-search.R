skip_on_cran()

# Searches rows whose error is `error` everywhere. Beside the honest result is
# the one that comes of testing on the rows that were searched.
search_twice <- function(error, ...) {
  data <- data.frame(cube_points(500, 8), y = TRUE, guess = runif(500) > error)
  holdout <- holdout_of(
    data,
    rlang::quos(truth = "y", estimate = "guess"),
    NULL
  )
  rows <- read_source(holdout, FALSE, also = letters[1:8])
  choices <- list(
    alpha = 0.1,
    delta = 0.2,
    max_conditions = 2,
    max_rules = 2,
    ...
  )
  metric <- metric_named("error")
  outcome <- read_outcome(rows, list(threshold = 0.5))
  parts <- list(first = 1:250, second = 251:500, ratio = 1)
  proposals <- propose_rules(
    rows,
    outcome,
    letters[1:8],
    parts,
    metric,
    choices
  )
  sapply(parts[2:1], function(part) {
    found <- test_rules(
      tested_rows(rows, part, proposals),
      outcome,
      proposals,
      metric,
      choices
    )$rules
    any(found$upper < 1)
  })
}

test_that("no rule is trusted when the error is just above alpha everywhere", {
  skip_if_quick()
  withr::local_seed(1)
  for (goal in c("clean", "largest")) {
    runs <- replicate(40, search_twice(0.101, goal = goal))
    expect_valid(runs[1, ], 0.2)
    expect_invalid(runs[2, ], 0.2)
  }
})

written_rule <- function(code, frame) {
  list(
    text = code,
    term = freeze_term(rlang::parse_quo(code, baseenv()), frame)
  )
}

errors_at <- function(frame, error) {
  no_outcome(list(wrong = runif(nrow(frame)) < error))
}

test_that("no weak spot is certified when the error is just below alpha", {
  skip_if_quick()
  withr::local_seed(2)
  frame <- data.frame(x = rep(1:4, 100) + 0)
  spots <- lapply(paste("x ==", 1:4), written_rule, frame)
  runs <- replicate(150, {
    outcome <- errors_at(frame, 0.099)
    weak <- function(spots) {
      nrow(certify_weak_spots(
        spots,
        NULL,
        new_source(frame),
        outcome,
        metric_named("error"),
        list(alpha = 0.1, delta = 0.2)
      )) >
        0
    }
    unshared <- pbinom(
      rowsum(outcome$roles$wrong + 0, frame$x) - 1,
      100,
      0.1,
      lower.tail = FALSE
    ) <=
      0.2
    c(weak(spots), any(unshared))
  })
  expect_valid(runs[1, ], 0.2)
  expect_invalid(runs[2, ], 0.2)
})

test_that("no rule is trusted when one of its slices is just above alpha", {
  withr::local_seed(3)
  frame <- data.frame(x = rep(1:5, 200) + 0)
  slices <- lapply(c("x < 2", "x > 4"), written_rule, frame)
  trial <- c(
    written_rule("x > 0", frame),
    list(chain = 1L, share = 1, slices = slices)
  )
  choices <- list(alpha = 0.1, delta = 0.2)
  runs <- replicate(150, {
    outcome <- errors_at(frame, ifelse(frame$x > 4, 0.101, 0.01))
    vapply(
      list(trial, trial[names(trial) != "slices"]),
      function(trial) {
        nrow(
          test_rules(
            new_source(frame),
            outcome,
            list(trials = list(trial)),
            metric_named("error"),
            choices
          )$rules
        ) >
          0
      },
      NA
    )
  })
  expect_valid(runs[1, ], 0.2)
  expect_invalid(runs[2, ], 0.2)
  expect_gt(mean(runs[1, ]), 0.08)
})
