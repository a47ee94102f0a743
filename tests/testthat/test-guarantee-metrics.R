skip_on_cran()

# Each run of a simulation is a cell of one tally.
tally_runs <- function(rows, metric, runs, threshold = 0.3) {
  rows$run <- rep_len(seq_len(runs), nrow(rows))
  holdout <- holdout_of(
    rows,
    rlang::quos(truth = "y", estimate = "p"),
    regions_by("run")
  )
  source <- read_source(holdout, FALSE)
  tally_regions(
    source,
    read_outcome(source, list(threshold = threshold)),
    holdout$layers,
    list(c(
      metric_named(metric, threshold),
      bound = if (metric == "auc") "dealt" else "exact"
    ))
  )$tallies[[1]]
}

normal_limits <- function(tally, level) {
  entries <- utils::modifyList(
    list(den = 1, count = 1),
    as_histogram(tally)$histogram
  )
  sums <- function(x) {
    cpp_tally_codes(
      entries$cell,
      length(tally$n),
      x * entries$count + 0 * entries$num
    )
  }
  estimate <- sums(entries$num) / sums(entries$den)
  error <- sqrt(sums((entries$num - estimate[entries$cell] * entries$den)^2)) /
    sums(entries$den)
  list(
    lower = estimate + qnorm(level) * error,
    upper = estimate - qnorm(level) * error
  )
}

test_that("limits hold in a small, skewed sample, and normal ones do not", {
  withr::local_seed(1)
  kinds <- expand.grid(y = c(FALSE, TRUE), p = c(0.02, 0.9))
  chance <- c(0.93, 0.02, 0.01, 0.04)
  rows <- kinds[sample(4, 25 * 1000, TRUE, chance), ]
  means <- Filter(function(x) is.null(x$statistic), known_metrics)
  for (metric in intersect(label_metrics(), names(means))) {
    everyone <- tally_runs(kinds[rep(1:4, 100 * chance), ], metric, 1)
    truth <- describe_tally(everyone)$estimate
    tally <- tally_runs(rows, metric, 1000)
    exact <- limits_of(tally, 0.1)
    expect_valid(exact$lower > truth, 0.1)
    expect_valid(exact$upper < truth, 0.1)
    normal <- normal_limits(tally, 0.1)
    missed <- list(normal$lower > truth, normal$upper < truth)
    expect_invalid(
      missed[[which.max(sapply(missed, sum, na.rm = TRUE))]] %in% TRUE,
      0.1
    )
  }
})

test_that("observed over expected holds where a few large scores matter", {
  withr::local_seed(2)
  p <- ifelse(runif(50 * 1000) < 0.015, 1, 0.1)
  tally <- tally_runs(
    data.frame(p, y = runif(length(p)) < 0.02 * (p < 1)),
    "oe",
    1000
  )
  truth <- 0.02 * 0.985 / (0.015 + 0.0985)
  expect_valid(limits_of(tally, 0.1)$upper < truth, 0.1)
  expect_invalid(normal_limits(tally, 0.1)$upper < truth, 0.1)
})

test_that("the AUC holds where a few events score lowest, and DeLong fails", {
  withr::local_seed(3)
  y <- rep(c(TRUE, FALSE), c(15, 45) * 400)
  p <- ifelse(
    y,
    ifelse(runif(length(y)) < 0.08, 0, 0.9),
    runif(length(y), 0.1, 0.5)
  )
  tally <- tally_runs(data.frame(y, p), "auc", 400)
  expect_valid(limits_of(tally, 0.1, "dealt")$lower > 0.92, 0.1)
  expect_invalid(normal_limits(tally, 0.1)$lower > 0.92, 0.1)
})

test_that("limits hold with a judge that hides errors, and its count fails", {
  skip_if_quick()
  withr::local_seed(4)
  draw <- function(n) {
    rows <- data.frame(
      run = 1:100,
      y = runif(100 * n) < 0.3,
      guess = runif(100 * n) < 0.5
    )
    rows$guess <- ifelse(runif(100 * n) < 0.6, rows$y, rows$guess)
    rows$judge <- ifelse(runif(100 * n) < 0.15, rows$guess, rows$y)
    rows
  }
  pool <- draw(1500)
  holdout <- holdout_of(
    draw(200),
    rlang::quos(truth = y, estimate = guess, proxy = judge),
    regions_by(run)
  )
  source <- read_source(holdout, FALSE)
  outcome <- read_outcome(source, list(threshold = 0.5))
  judge <- read_judge(
    list(source = source, outcome = outcome),
    holdout$layers,
    pool[-2],
    FALSE
  )
  for (metric in metrics_named(c("error", "false_negative"))) {
    found <- tally_regions(source, outcome, holdout$layers, list(metric))
    limits <- bound_limits(
      bound_with_judge(
        judge,
        outcome,
        found$layers,
        c(metric, bound = "exact")
      ),
      found$tallies[[1]],
      0.2
    )
    expect_valid(limits$upper < 0.2, 0.2)
    expect_valid(limits$lower > 0.2, 0.2)
    # The judge must set enough of the limits for its part to be tested.
    expect_gt(
      mean(limits$upper < limits_of(found$tallies[[1]], 0.12)$upper),
      0.2
    )
  }
  expect_invalid(
    pbinom(rowsum(with(pool, 0 + (judge != guess)), pool$run), 1500, 0.2) <=
      0.2,
    0.2
  )
})

test_that("sets hold with ties, overlap and a rare label, and ranks fail", {
  skip_if_quick()
  withr::local_seed(5)
  runs <- replicate(100, {
    rows <- data.frame(
      y = ifelse(runif(1500) < 0.1, "rare", "usual"),
      a = runif(1500) < 0.7,
      b = runif(1500) < 0.7
    )
    # The true label's probability is below 0.11 with chance 0.11, and 0.1 with
    # 0.1.
    own <- floor(100 * runif(1500)) / 100
    rows$rare <- ifelse(rows$y == "rare", own, 1 - own)
    sapply(c("exact", "conformal"), function(method) {
      fit <- certify_sets(
        rows,
        y,
        rare,
        regions(a, b),
        by_label = TRUE,
        method = method,
        delta = 0.2
      )
      any(tidy(fit)$cutoff > 0.105)
    })
  })
  expect_valid(runs[1, ], 0.2)
  expect_invalid(runs[2, ], 0.2)
})

test_that("false alarms are within delta, and a repeated test's are not", {
  withr::local_seed(6)
  watch <- new_watch(metric_named("error"), 0.1, 1:2000)
  state <- new_bets(2000)
  repeated <- FALSE
  for (period in 1:30) {
    k <- rbinom(2000, 200, 0.1) + 0
    tally <- as_histogram(new_tally(rep(200, 2000), k, watch$metric))
    wealth <- sapply(
      stakes_for(watch),
      cpp_log_wealth,
      tally = tally,
      target = 0.1,
      above = TRUE
    )
    state <- place_bets(state, wealth, 30, 4 / 0.2)
    repeated <- repeated |
      pbinom(k - 1, 200, 0.1, lower.tail = FALSE) <= 0.2 / 4
  }
  any_of_four <- function(x) colSums(matrix(x, 4)) > 0
  expect_valid(any_of_four(!is.na(state$began)), 0.2)
  expect_invalid(any_of_four(repeated), 0.2)
})
