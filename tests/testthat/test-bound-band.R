# Bolshev's recursion: the chance that n sorted uniform values are each above
# their own edge.
band_holds <- function(n, local) {
  edges <- qbeta(local, 1:n, n:1)
  holds <- 1
  for (k in 1:n) {
    i <- 0:(k - 1)
    holds[[k + 1]] <- 1 - sum(choose(k, i) * holds * edges[n - i]^(k - i))
  }
  holds[[n + 1]]
}

test_that("a band spends nearly all of its level, and no more", {
  for (n in c(1, 2, 7, 40)) {
    for (level in c(0.25, 0.025, 1e-4)) {
      spent <- (1 - band_holds(n, cpp_band_level(n, level))) / level
      expect_lte(spent, 1 + 1e-9)
      expect_gt(spent, 0.97)
    }
  }
  expect_gte(cpp_band_level(500, 1e-12), 1e-12 / 500)
})

test_that("a long band fails as often as its level says", {
  withr::local_seed(1)
  edges <- function(local) qbeta(local, 1:600, 600:1)
  own <- edges(cpp_band_level(600, 0.1))
  loose <- edges(cpp_band_level(600, 0.15))
  failed <- replicate(4000, {
    values <- sort(runif(600))
    c(any(values < own), any(values < loose))
  })
  expect_valid(failed[1, ], 0.1)
  expect_invalid(failed[1, ], 0.07)
  expect_invalid(failed[2, ], 0.1)
})

test_that("each curve of plain rates has a band at its share of delta", {
  people <- make_people(900)
  local_levels <- function(...) {
    table <- tidy(certify_curve(people, died, ..., regions = regions_by(sex)))
    k <- round(table$estimate * table$n)
    table$local <- pbinom(k, table$n, table$upper)
    table[k < table$n, ]
  }
  band <- function(table, level) vapply(table$n, cpp_band_level, 0, level)
  table <- local_levels(risk, metric = c("sensitivity", "ppv"))
  table <- split(table, table$metric)
  expect_equal(table$sensitivity$local, band(table$sensitivity, 0.05 / 4))
  expect_equal(range(table$ppv$local), rep(0.05 / 4 / 99, 2))
  # Two ages are few thresholds, but the rows chose them.
  people$old <- round(people$age / 60)
  table <- local_levels(old, probability = FALSE, adjust = "regions")
  expect_equal(table$local, band(table, 0.05 / 2))
  expect_equal(sum(unique(table[c("region", "n")])$n), 900)
})

test_that("a band holds at thresholds that its own rows chose", {
  withr::local_seed(1)
  failed <- replicate(6, {
    rows <- data.frame(x = round(runif(300), 2), y = TRUE, run = 1:10)
    rows$y[1] <- FALSE
    fit <- certify_curve(
      rows,
      y,
      x,
      regions_by(run),
      metric = "sensitivity",
      probability = FALSE,
      adjust = "regions",
      delta = 0.1
    )
    expect_null(fit$grid_note)
    table <- tidy(fit)
    truth <- pmax(0.995 - table$threshold, 0)
    alone <- cpp_exact_limits(round(table$estimate * table$n), table$n, 0.1)
    cbind(
      tapply(table$lower > truth, table$run, any),
      tapply(alone$lower > truth, table$run, any)
    )
  })
  expect_valid(failed[, 1, ], 0.1)
  expect_invalid(failed[, 2, ], 0.1)
})
