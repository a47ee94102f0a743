advice <- function(fit) printed(summary(fit))

test_that("approximate limits are advised just where they would decide more", {
  withr::local_seed(1)
  rows <- site_rows(rep(300, 18))
  certify <- function(most, ...) {
    wanted <- requirements(
      between(oe, 1 / !!most, !!most),
      brier <= 0.14,
      brier <= 0.9
    )
    certify_metrics(rows, y, risk, require = wanted, cluster = site, ...)
  }
  undecided <- function(fit) sum(tidy(fit)$status == "undecided")
  for (most in c(1.02, 1.3)) {
    gained <- undecided(certify(most)) -
      undecided(certify(most, method = "approximate"))
    expect_match(
      advice(certify(most)),
      paste("would decide", gained, "more, but with no proof")
    )
  }
  tight <- requirements(between(oe, 0.99, 1.05))
  expect_no_match(
    advice(certify_metrics(rows, y, risk, require = tight, cluster = site)),
    "would decide"
  )
})

test_that("a fit of large clusters says that it bounds their average", {
  withr::local_seed(1)
  rows <- transform(site_rows(rep(40, 10)), pair = 1:200)
  for (data in list(rows, local_table(rows))) {
    expect_match(
      printed(certify_regions(data, y, risk, cluster = site)),
      "average over clusters.*One site may fare much worse.*pool_regions"
    )
  }
  expect_no_match(
    advice(certify_regions(rows, y, risk, cluster = pair)),
    "pool_regions"
  )
})

test_that("a design of clusters is told how many clusters would settle it", {
  skip_if_not_installed("survey")
  withr::local_seed(1)
  rows <- transform(site_rows(rep(50, 20)), w = 1)
  fit <- certify_regions(
    survey::svydesign(~site, weights = ~w, data = rows),
    y,
    risk,
    alpha = mean(rows$y) + 0.015
  )
  needed <- 20 * tidy(fit)$rows_needed / 1000
  expect_match(
    printed(summary(fit)),
    paste(format_needed(ceiling(needed), fit), "clusters in the design")
  )
})

test_that("a closed sample is told only of what would work on it", {
  withr::local_seed(1)
  rows <- site_rows(rep(100, 6))
  certify <- function(rows, alpha = 0.2) {
    certify_regions(rows, y, risk, regions_by(site), alpha = alpha)
  }
  expect_match(
    advice(certify(rows)),
    "would pass as `supporting`.*pool_regions"
  )
  expect_no_match(advice(certify(rows[rows$site < 5, ])), "pool_regions")
  rows$y[rows$site == 1] <- TRUE
  expect_no_match(advice(certify(rows)), "supporting")
})

test_that("a region too small for an interval is told the rows that would do", {
  withr::local_seed(1)
  sales <- function(n) {
    data.frame(
      area = rep(c("big", "small"), c(600, n)),
      guess = 0,
      price = rnorm(600 + n),
      lot = (seq_len(600 + n) + 1) %/% 2
    )
  }
  fit <- function(rows, ...) {
    certify_intervals(rows, price, guess, regions_by(area), ...)
  }
  cases <- list(
    list(each = 1, arguments = list()),
    list(each = 1, arguments = list(method = "conformal", alpha = 0.04)),
    list(each = 2, arguments = list(cluster = "lot", cluster_cap = 3))
  )
  for (case in cases) {
    sized <- function(n) {
      rlang::exec(
        fit,
        sales(n * case$each)[, c(1:3, if (case$each == 2) 4)],
        !!!case$arguments
      )
    }
    text <- printed(sized(12))
    needed <- as.double(sub(
      ".*needs at least ([0-9]+) (rows|clusters).*",
      "\\1",
      text
    ))
    expect_equal(glance(sized(needed))$status, "trusted")
    expect_equal(glance(sized(needed - 1))$status, "undecided")
  }
  rows <- sales(12)[1:3]
  cutoff <- ceiling(1000 * tidy(fit(rows, method = "conformal"))$cutoff[[2]]) /
    1000
  expect_match(
    printed(fit(rows)),
    sprintf(
      "would give a cutoff of %.3f in area = small; it holds only on average",
      cutoff
    )
  )
  expect_no_match(printed(fit(sales(5)[1:3])), "conformal")
})
