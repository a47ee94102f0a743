test_that("a rate's finding is Fisher's, at its share of delta", {
  findings <- function(k) {
    rows <- data.frame(
      g = rep(c("a", "b", "c"), each = 2),
      y = TRUE,
      guess = c(FALSE, TRUE),
      w = c(k, 400 - k, 40, 360, 45, 355)
    )
    table <- tidy(scan_regions(rows, y, guess, g, counts = w))
    errors <- round(table$estimate * table$n)
    p_value <- function(i, side) {
      counts <- cbind(errors, table$n - errors)
      fisher.test(
        rbind(counts[i, ], colSums(counts[-i, ])),
        alternative = side
      )$p.value
    }
    passes <- function(side) vapply(1:3, p_value, 0, side) <= 0.05 / 6
    expect_equal(table$finding %in% "worse", passes("greater"))
    expect_equal(table$finding %in% "better", passes("less"))
    table$finding[table$region == 'g == "a"']
  }
  found <- unlist(lapply(c(20:28, 58:68), findings))
  expect_setequal(as.character(found), c("better", NA, "worse"))
})

test_that("a bounded loss is above the rest only at every step", {
  withr::local_seed(1)
  steps <- cpp_staircase(0.01, 1)
  found <- replicate(12, {
    pair <- list(tally_of(runif(60)^1.2), tally_of(runif(60)^3))
    limit <- function(levels, i, side) {
      vapply(levels, function(level) limits_of(pair[[i]], level)[[side]], 0)
    }
    c(
      is_above(bound_named("exact"), pair[[1]], pair[[2]], steps),
      all(limit(steps$first, 1, "lower") > limit(steps$second, 2, "upper"))
    )
  })
  expect_equal(found[1, ], found[2, ])
  expect_setequal(found[1, ], c(TRUE, FALSE))
})

test_that("a part with the rest's mean is seldom found, however it varies", {
  withr::local_seed(2)
  # Both means are 0.1. The part varies as much as it can, and the rest not.
  found <- replicate(150, {
    values <- list(rbinom(40, 1, 0.1) + 0, rep(0.1, 400))
    parts <- lapply(values, tally_of)
    side <- against_rest(
      bound_named("exact"),
      parts[[1]],
      merge_tallies(parts[[1]], parts[[2]]),
      function(i) stack_tallies(parts),
      TRUE,
      0.05
    )
    pooled <- t.test(
      values[[1]],
      values[[2]] + 1:2 * 1e-9,
      "greater",
      var.equal = TRUE
    )
    c(side == 1, pooled$p.value <= 0.05)
  })
  expect_valid(found[1, ], 0.05)
  expect_invalid(found[2, ], 0.05)
})

test_that("clusters that meet both sides halve the level", {
  # With no spread, the limits are those of no errors, and of all.
  pair <- stack_tallies(list(tally_of(rep(1, 6)), tally_of(rep(0, 6))))
  whole <- tally_of(rep(c(0, 1), 6))
  finds <- function(level, apart) {
    part <- slice_tally(pair, 1L)
    against_rest(
      bound_named("exact"),
      part,
      whole,
      function(i) pair,
      apart,
      level
    )
  }
  expect_equal(vapply(c(0.99, 1.01) * 2 / 2^6, finds, 0, FALSE), 0:1)
  expect_equal(finds(0.99 * 2 / 2^6, TRUE), 1)
})

test_that("a mild weakness in half of the rows is found, for any loss", {
  withr::local_seed(3)
  rows <- data.frame(half = c("a", "b"), x = runif(5000), p = 0.1)
  rows$y <- runif(5000) < ifelse(rows$half == "a", 0.155, 0.1)
  for (metric in c("error", "brier")) {
    scan <- scan_regions(rows, y, p, metric = metric)
    expect_equal(region_names(scan$layers), 'half == "a"')
    expect_match(printed(scan), "1 is proved worse than the other rows")
  }
  rows$p <- runif(5000)
  expect_match(
    printed(scan_regions(rows, y, p, metric = "auc")),
    "An AUC is lower within any slice of a strong predictor"
  )
})
