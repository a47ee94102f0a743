example_one <- function(..., u = 2e4) {
  withr::local_seed(1)
  learn_label_sets(
    sim_threshold(100, noise = 0),
    stats::as.formula("y ~ x"),
    class_thresholds("increasing"),
    regions(edge = .data$x <= 0.01),
    unlabelled = data.frame(x = (seq_len(u) - 0.5) / u),
    approx_error = 0.001,
    alpha = 0.15,
    delta = 0.15,
    ...
  )
}

test_that("the sharp bound is its formula, and its parts sum to it", {
  table <- tidy(example_one(method = "decisiveness"))
  expect_equal(
    table$error_upper,
    0.001 / qbeta(0.05, 200, 19801) + qbeta(0.95, 1, 200)
  )
  expect_equal(as.character(table$status), "trusted")
  expect_equal(table$decisiveness, 1)
  expect_equal(table$error_lower, 0)
  expect_equal(
    table$part_error + table$part_labelled + table$part_unlabelled,
    table$error_upper
  )
})

test_that("Theorem 4 as printed is its formula, and never negative", {
  printed_form <- function(u) {
    tidy(example_one(
      method = "decisiveness",
      bound = "thesis",
      constant = 0.5,
      u = u
    ))
  }
  table <- printed_form(1e6)
  expect_equal(
    table$error_upper,
    (0.001 + 0.5 * sqrt((1 + log(4 / 0.15)) / 1e6)) /
      (0.01 - sqrt(log(8 / 0.15) / 2e6))
  )
  expect_equal(table$guarantee, "as printed")
  # Between the printed precondition and the printed denominator.
  expect_equal(printed_form(18000)$error_upper, 1)
})

test_that("Theorem 3 as printed is its formula", {
  withr::local_seed(1)
  rows <- threshold_rows(5000, 0.02)
  table <- tidy(learn_label_sets(
    rows,
    y ~ x,
    class_thresholds("increasing"),
    regions(x < 0.6),
    bound = "thesis",
    unlabelled = threshold_rows(1e4)
  ))
  expect_equal(
    table$error_upper,
    (table$errors / 5000 + sqrt(2 * log(4 / 0.05) / 5000)) /
      (table$mass - sqrt(log(4 / 0.05) / 2e4))
  )
  expect_equal(table$guarantee, "finite-sample")
})

test_that("a finite class pays for its size, and takes many labels", {
  rows <- data.frame(y = rep(c("a", "b", "c"), 100), bad = "a")
  rows$good <- replace(rows$y, 1:3, "c")
  fit <- learn_label_sets(rows, y ~ bad + good, class_finite())
  expect_equal(tidy(fit)$error_upper, qbeta(1 - 0.025, 3, 298))
  answers <- predict(fit, data.frame(good = c("b", NA)))
  expect_equal(as.character(answers$.pred_set), c("{b}", "{a, b, c}"))
  expect_match(printed(fit), "hypothesis is good")
  rows$score <- 0.3
  expect_refusal(learn_label_sets(rows, y ~ score, class_finite()), "labels")
})

test_that("n_needed decides the region", {
  withr::local_seed(1)
  rows <- threshold_rows(40)
  needed <- tidy(learn_label_sets(rows, y ~ x, class_thresholds()))$n_needed
  status <- function(n) {
    fit <- learn_label_sets(threshold_rows(n), y ~ x, class_thresholds())
    as.character(tidy(fit)$status)
  }
  expect_equal(c(status(needed - 1), status(needed)), c("undecided", "trusted"))
})

test_that("labels that refute approx_error give no certificate", {
  withr::local_seed(1)
  for (bound in c("sharp", "thesis")) {
    expect_warning(
      fit <- learn_label_sets(
        threshold_rows(500, 0.05),
        y ~ x,
        class_stumps(),
        method = "decisiveness",
        unlabelled = threshold_rows(500),
        approx_error = 0.001,
        bound = bound
      ),
      class = "vouch_warning_refuted"
    )
    expect_equal(tidy(fit)$error_upper, 1)
    expect_match(printed(fit), "refute")
  }
})

test_that("the hypothesis ignores the unlabelled rows and the rows' order", {
  withr::local_seed(1)
  cube <- function(n) data.frame(a = runif(n), b = runif(n))
  rows <- transform(cube(300), y = a + b > 1)
  learn <- function(rows, pool, ...) {
    learn_label_sets(
      rows,
      y ~ a + b,
      class_halfspaces(),
      regions(a + b < 0.7),
      method = "decisiveness",
      unlabelled = pool,
      approx_error = 0.002,
      ...
    )
  }
  pool <- cube(2000)
  fit <- learn(rows, pool)
  expect_identical(learn(rows, 5 * pool)$hypothesis, fit$hypothesis)
  expect_identical(tidy(learn(rows[300:1, ], pool[2000:1, ])), tidy(fit))
  expect_equal(as.character(tidy(fit)$status), "trusted")
  expect_warning(
    poor <- learn(rows, pool, budget = 1e5),
    class = "vouch_warning_budget"
  )
  expect_gt(tidy(poor)$error_upper, tidy(fit)$error_upper)
  expect_draws(autoplot(fit))
  expect_draws(autoplot(fit, type = "bounds"))
})

test_that("the event decides which label is inside an interval", {
  rows <- data.frame(x = 1:300, y = rep(c("out", "in", "out"), each = 100))
  expect_refusal(learn_label_sets(rows, y ~ x, class_intervals()), "event")
  fit <- learn_label_sets(rows, y ~ log(x), class_intervals(), event = "in")
  expect_equal(as.character(predict(fit, rows)$.pred_class), rows$y)
  expect_draws(autoplot(fit))
})

test_that("conformal counts only the rows that it did not fit on", {
  fit <- example_one(method = "conformal", split = 0.3)
  expect_equal(fit$n_fitted, 30)
  expect_equal(tidy(fit)$guarantee, "on average")
  withr::local_seed(1)
  whole <- learn_label_sets(
    threshold_rows(400),
    y ~ x,
    class_stumps(),
    method = "conformal"
  )
  expect_equal(tidy(whole)$n, 200)
  expect_equal(tidy(whole)$error_upper, NA_real_)
})

test_that("a factor's level is certified with no labelled row", {
  withr::local_seed(1)
  band <- regions_by(band = cut(x, c(0, 0.1, 1)))
  rows <- subset(threshold_rows(200), x > 0.1)
  learn <- function(regions) {
    learn_label_sets(
      rows,
      y ~ x,
      class_thresholds(),
      regions,
      method = "decisiveness",
      unlabelled = threshold_rows(5000),
      approx_error = 0
    )
  }
  expect_equal(tidy(learn(band))$n[[1]], 0)
  expect_equal(as.character(tidy(learn(band))$status[[1]]), "trusted")
  expect_warning(
    learn(regions_by(tenth = floor(10 * x))),
    class = "vouch_warning_unlisted_groups"
  )
})

test_that("what a method lacks, or cannot use, is named", {
  rows <- data.frame(x = 1:20, z = 2 * (1:20), g = c("a", "b"), y = 1:20 > 10)
  learn <- function(formula = y ~ x, class = class_stumps(), ...) {
    learn_label_sets(rows, formula, class, ...)
  }
  expect_refusal(learn(method = "decisiveness"), "argument", "unlabelled")
  expect_refusal(learn(bound = "thesis"), "argument", "unlabelled")
  expect_refusal(
    learn(method = "decisiveness", unlabelled = rows),
    "argument",
    "approx_error"
  )
  expect_refusal(learn(constant = 1), "argument", "thesis")
  expect_refusal(learn(class = class_stumps), "argument", "hypotheses")
  expect_refusal(
    learn(y ~ x + z, class_thresholds()),
    "features",
    "one feature"
  )
  expect_refusal(learn(y ~ g), "features", "categories")
  expect_refusal(learn(y ~ x * z), "formula")
  expect_refusal(learn(y ~ I(y + x)), "formula", "truth")
  expect_refusal(learn(y ~ scale(x)), "moving_region")
  expect_refusal(learn(y ~ w), "column")
  expect_refusal(learn(unlabelled = rows["z"]), "column", "unlabelled")
  expect_refusal(
    learn(
      y ~ x + z,
      class_halfspaces(),
      method = "decisiveness",
      unlabelled = rows,
      approx_error = 0
    ),
    "features",
    "linear combination"
  )
})

test_that("the labelled rows may not come again as unlabelled ones", {
  withr::local_seed(1)
  rows <- threshold_rows(300)
  learn <- function(pool) {
    learn_label_sets(
      rows[1:50, ],
      y ~ x,
      class_thresholds(),
      method = "decisiveness",
      unlabelled = pool,
      approx_error = 0
    )
  }
  expect_refusal(learn(rows[50:1, ]), "unlabelled", "separate rows")
  expect_warning(learn(rows), class = "vouch_warning_unlabelled")
  expect_no_warning(learn(rows[51:100, ]))
})

test_that("a halfspace that errs too much refutes nothing", {
  withr::local_seed(1)
  rows <- data.frame(cube_points(200, 2), y = runif(200) < 0.5)
  expect_warning(
    fit <- learn_label_sets(
      rows,
      y ~ a + b,
      class_halfspaces(),
      method = "decisiveness",
      unlabelled = data.frame(cube_points(50, 2)),
      approx_error = 0.01
    ),
    "A better halfspace may exist"
  )
  expect_no_match(printed(fit), "refute")
  wide <- data.frame(matrix(1:1002, 2), y = c(TRUE, FALSE))
  expect_refusal(
    learn_label_sets(wide, y ~ ., class_halfspaces()),
    "limit",
    "500"
  )
})
