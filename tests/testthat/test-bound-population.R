audit <- function(k, n, size, ...) {
  rows <- with_errors(k, n)
  certify_regions(rows, "y", "guess", counts = "rows", population = size, ...)
}

test_that("with no errors in 600 of 3,000 rows, at most 13 are wrong", {
  fit <- audit(0, 600, 3000)
  expect_equal(tidy(fit)$error_upper, 13 / 3000)
  expect_equal(glance(fit)$guarantee, "finite-sample")
  short <- paste(capture.output(print(fit)), collapse = " ")
  expect_match(short, "about the 3,000 rows that were drawn from, not future")
  expect_refusal(audit(0, 600, 599), "population", "only 599")
  expect_refusal(audit(0, 6, 9, method = "anytime"), "combination")
  expect_refusal(monitor_regions(fit, with_errors(0, 5), rows), "combination")
  expect_lte(tidy(audit(59, 600, 700))$rows_needed, 700)
})

test_that("the hypergeometric limits hold exactly, and are the tightest", {
  limits <- lapply(0:12, cpp_population_limits, 12, 40, 0.1)
  upper <- vapply(limits, `[[`, 0, "upper")
  lower <- vapply(limits, `[[`, 0, "lower")
  missed <- function(off) {
    max(sapply(0:40, function(k) sum(dhyper(0:12, k, 40 - k, 12)[off(k)])))
  }
  expect_lte(missed(function(k) upper < k), 0.1)
  expect_lte(missed(function(k) lower > k), 0.1)
  expect_gt(missed(function(k) upper - 1 < k), 0.1)
  # Out of an unknown number of rows.
  unequal <- cpp_unequal_limits(0:12 + 0, rep(12, 13), 0.1)
  expect_lte(missed(function(k) unequal$upper < k / 40), 0.1)
  table <- tidy(audit(3, 12, 40, metric = "false_negative", delta = 0.1))
  expect_equal(table$error_upper, unequal$upper[[4]])
})

test_that("joined by the staircase, two sides' limits hold exactly", {
  rows <- c(40, 16)
  drawn <- c(9, 6)
  seen <- expand.grid(0:9, 0:6)
  seen$g <- seq_len(nrow(seen))
  sample <- data.frame(
    g = rep(seen$g, each = 4),
    p = c(0.2, 0.2, 0.7, 0.7),
    y = c(FALSE, TRUE),
    k = c(rbind(9 - seen[[1]], seen[[1]], 6 - seen[[2]], seen[[2]]))
  )
  table <- tidy(certify_metrics(
    sample,
    y,
    p,
    regions_by(g),
    counts = k,
    population = data.frame(
      g = rep(seen$g, each = 2),
      p = c(0.2, 0.7),
      k = rows
    ),
    require = requirements(sensitivity, error, f1, oe, ppv, flagged),
    adjust = "none",
    delta = 0.2
  ))
  expect_equal(unique(table$guarantee), "finite-sample")
  worst <- apply(expand.grid(0:40, 1:16), 1, function(k) {
    chance <- dhyper(seen[[1]], k[[1]], 40 - k[[1]], 9) *
      dhyper(seen[[2]], k[[2]], 16 - k[[2]], 6)
    truth <- c(
      k[[2]] / sum(k),
      (k[[1]] + 16 - k[[2]]) / 56,
      2 * k[[2]] / (sum(k) + 16),
      sum(k) / (8 + 11.2),
      k[[2]] / 16,
      16 / 56
    )
    c(
      matrix(table$lower > truth + 1e-12, 6) %*% chance,
      matrix(table$upper < truth - 1e-12, 6) %*% chance
    )
  })
  expect_lte(max(worst), 0.2)
  # They are not needlessly wide, and the share flagged is known.
  expect_gt(min(apply(worst, 1, max)[-c(6, 12)]), 0.05)
  expect_equal(table$lower[[6]], table$upper[[6]])
})

test_that("a census has no margin", {
  people <- transform(make_people(300), id = 1:300)
  for (population in list(300, people[c("id", "risk", "sex")])) {
    table <- tidy(certify_metrics(
      people,
      died,
      risk,
      regions_by(sex),
      population = population
    ))
    expect_equal(table$lower, table$estimate)
    expect_equal(table$upper, table$estimate)
    expect_equal(unique(table$guarantee), "finite-sample")
    expect_equal(
      table$estimate,
      tidy(certify_metrics(people, died, risk, regions_by(sex)))$estimate
    )
  }
})

test_that("a logical mean is a share, and any other is approximate", {
  rows <- data.frame(ok = 1:600 > 0, score = 1:600 / 600)
  table <- tidy(certify_metrics(
    rows,
    population = 3000,
    adjust = "none",
    require = requirements(a = mean_of(ok, 0:1), b = mean_of(score, 0:1))
  ))
  expect_equal(table$lower[[1]], 1 - 13 / 3000)
  expect_equal(table$guarantee, c("finite-sample", "approximate"))
})

test_that("a plan for a population has its power from there on", {
  plan <- plan_labels(0.1, 0.05, population = c(400, 1e9))
  power <- function(n) {
    passing <- vapply(
      0:n,
      function(k) cpp_population_limits(k, n, 400, 0.05)$upper,
      0
    ) <=
      40
    sum(dhyper(0:n, 20, 380, n)[passing])
  }
  expect_lt(power(plan$n[[1]] - 1), 0.8)
  expect_gte(min(vapply(plan$n[[1]] + 0:30, power, 0)), 0.8)
  expect_equal(plan$n[[2]], plan_labels(0.1, 0.05)$n)
  expect_equal(plan_labels(0.1, 0.2, population = 50)$total, Inf)
})

test_that("approximate margins shrink by the root of the share not drawn", {
  people <- make_people(400)
  margins <- function(...) {
    found <- tidy(certify_metrics(
      people,
      died,
      risk,
      require = requirements(brier),
      method = "approximate",
      ...
    ))
    c(found$lower, found$upper) - found$estimate
  }
  expect_equal(margins(population = 625), margins() * 0.6)
})
