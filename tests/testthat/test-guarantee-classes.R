skip_on_cran()

test_that("decisiveness holds with all the permitted noise in the region", {
  skip_if_quick()
  withr::local_seed(1)
  # The best threshold errs on 2% of all rows: 10.1% of a region of mass 0.198.
  draw <- function(n) {
    x <- runif(n)
    data.frame(x, y = x > 0.5 | (x < 0.198 & runif(n) < 0.02 / 0.198))
  }
  runs <- replicate(200, {
    table <- suppressWarnings(tidy(learn_label_sets(
      draw(200),
      y ~ x,
      class_thresholds(),
      regions(x < 0.198),
      method = "decisiveness",
      unlabelled = draw(5000),
      approx_error = 0.02,
      delta = 0.2
    )))
    c(table$error_upper, table$part_error + table$part_labelled)
  })
  expect_valid(runs[1, ] < 0.02 / 0.198, 0.2)
  expect_lt(median(runs[1, ]), 0.12)
  expect_invalid(!is.na(runs[2, ]) & runs[2, ] < 0.02 / 0.198, 0.2)
})

test_that("decisiveness holds beside the boundary, where the fit may be off", {
  skip_if_quick()
  withr::local_seed(2)
  runs <- replicate(200, {
    fit <- learn_label_sets(
      threshold_rows(30),
      y ~ x,
      class_thresholds(),
      regions(abs(x - 0.5) < 0.1),
      method = "decisiveness",
      unlabelled = threshold_rows(2000),
      approx_error = 0,
      delta = 0.1
    )
    truth <- min(0.1, abs(fit$hypothesis[[2]] - 0.5)) / 0.2
    no_rivals <- qbeta(1 - 0.1 / 3, 1, tidy(fit)$n_unlabelled)
    c(tidy(fit)$error_upper, no_rivals) < truth
  })
  expect_valid(runs[1, ], 0.1)
  expect_invalid(runs[2, ], 0.1)
})

test_that("the baseline holds where the class overfits pure noise", {
  skip_if_quick()
  withr::local_seed(3)
  cases <- list(
    list(class_stumps(), 20),
    list(class_halfspaces(), 8),
    list(class_intervals(), 1),
    list(class_finite(), 40)
  )
  for (case in cases) {
    runs <- replicate(60, {
      x <- matrix(runif(60 * case[[2]]), 60)
      if (case[[1]]$name == "finite") {
        x <- x > 0.5
      }
      rows <- data.frame(x, y = runif(60) < 0.5)
      table <- tidy(learn_label_sets(rows, y ~ ., case[[1]], delta = 0.1))
      c(table$error_upper, qbeta(0.9, table$errors + 1, 60 - table$errors)) <
        0.5
    })
    expect_valid(runs[1, ], 0.1)
    expect_invalid(runs[2, ], 0.1)
  }
})

test_that("the ghost-sample limits are the least that the tail excludes", {
  k <- c(0, 3, 20)
  upper <- cpp_uniform_limits("intervals", 1, k, rep(100, 3), 0.05)$upper
  tail <- function(ghost) phyper(k, k + ghost, 900 - k - ghost, 100)
  level <- 0.05 / (2 * (1 + 900 * 901 / 2))
  expect_true(all(tail(round(800 * upper)) <= level))
  expect_true(all(tail(round(800 * upper) - 1) > level))
})
