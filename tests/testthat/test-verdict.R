fit_with <- function(k, n = 1000) {
  certify_regions(with_errors(k, n), "y", "guess", counts = "rows")
}

test_that("the verdict is the worst status, in the table's own words", {
  expect_equal(
    vapply(c(20, 95, 200), function(k) glance(fit_with(k))$status, ""),
    c("trusted", "undecided", "untrusted")
  )
  for (fit in c(every_fit(), later_fits())) {
    status <- tidy(fit)[["status"]]
    if (!all(is.na(status)) && !inherits(fit, "vouch_rule_fit")) {
      expect_equal(
        glance(fit)$status,
        levels(status)[[max(as.integer(status), na.rm = TRUE)]]
      )
      expect_type(tidy(fit)$on_target, "logical")
    }
  }
  expect_identical(glance(make_fit("venn"))$status, NA_character_)
})

test_that("the gate passes only what is trusted, and lists the rest", {
  good <- fit_with(20)
  expect_identical(expect_invisible(assert_trusted(good, good)), good)
  expect_refusal(
    assert_trusted(good, `{odd}` = fit_with(95)),
    "not_trusted",
    "\\{odd\\} is undecided.*0.095, is on target.*at most 0.112.*rows would"
  )
  expect_no_error(assert_trusted(fit_with(95), allow_undecided = TRUE))
  expect_refusal(
    assert_trusted(fit_with(200), allow_undecided = TRUE),
    "not_trusted",
    "off target by 0.100. It is proved to be at least 0.179"
  )
  bare <- certify_metrics(make_people(100), died, risk)
  expect_refusal(assert_trusted(bare), "no_target")
  expect_refusal(assert_trusted(make_fit("monotone")), "no_target")
  expect_refusal(assert_trusted(tidy(good)), "argument")
  no_rule <- discover_regions(make_people(20), died, risk, age)
  expect_refusal(assert_trusted(no_rule), "not_trusted", "too few rows")
})

test_that("a script's exit status follows the gate", {
  skip_on_cran()
  status <- function(fit) {
    file <- withr::local_tempfile()
    saveRDS(fit, file)
    script <- withr::local_tempfile(
      lines = "vouch::assert_trusted(readRDS(commandArgs(TRUE)))"
    )
    system2(file.path(R.home("bin"), "Rscript"), c(script, file), FALSE, FALSE)
  }
  expect_equal(status(fit_with(20)), 0)
  expect_equal(status(fit_with(95)), 1)
})

test_that("a warning that voids the guarantee keeps a fit from the gate", {
  rows <- data.frame(
    y = TRUE,
    guess = rep(TRUE, 200),
    row_ids = 1:100,
    iteration = rep(1:2, each = 100)
  )
  drawn <- data.frame(rows[1:2], .weight = 1:2)
  for (table in list(rows, drawn)) {
    expect_warning(
      fit <- certify_regions(table, y, guess),
      class = "vouch_warning"
    )
    expect_equal(as.character(tidy(fit)$status), "undecided")
    expect_equal(glance(fit)$status, "undecided")
    expect_match(
      printed(fit),
      "undecided, given the warning.*no guarantee, for the reason"
    )
    expect_refusal(assert_trusted(fit), "not_trusted", "too narrow|biased")
  }
  mended <- certify_regions(drawn, y, guess, weights = .weight, max_weight = 2)
  expect_equal(glance(mended)$status, "trusted")
})

test_that("the space between tied scores has no say in a verdict", {
  rows <- data.frame(p = rep(c(0.2, 0.8), each = 1000), y = rep(1:5, 400))
  rows$y <- rows$y <= 5 * rows$p
  fit <- calibrate_bins(rows, y, p)
  expect_equal(glance(fit)$status, "trusted")
  expect_match(printed(fit), "leaves out 3 empty bins")
  expect_equal(
    glance(calibrate_bins(rows, y, p, breaks = 0:4 / 4))$status,
    "undecided"
  )
})

test_that("a verdict of untrusted has delta shared out, under every adjust", {
  fit_at <- function(k, adjust) {
    errors <- c(k, rep(99, 39))
    rows <- data.frame(
      g = 1:40,
      y = TRUE,
      guess = rep(c(FALSE, TRUE), each = 40),
      n = c(errors, 1000 - errors)
    )
    certify_regions(rows, y, guess, regions_by(g), counts = n, adjust = adjust)
  }
  # The fewest errors whose lower limit is above alpha at delta / 40.
  fewest <- qbinom(0.05 / 40, 1000, 0.1, lower.tail = FALSE) + 1
  for (adjust in c("all", "regions", "none")) {
    expect_equal(glance(fit_at(fewest, adjust))$status, "untrusted")
    expect_equal(glance(fit_at(fewest - 1, adjust))$status, "undecided")
  }
  lone <- fit_at(120, "none")
  expect_equal(as.character(tidy(lone)$status[[1]]), "untrusted")
  expect_match(printed(lone), "by chance among 40 checks")
  expect_no_error(assert_trusted(lone, allow_undecided = TRUE))
})

test_that("the verdict of rules is of the rows that they answer", {
  fit <- make_fit("rules", make_people(4000))
  expect_true(all(c("trusted", "untrusted") %in% tidy(fit)$status))
  expect_no_error(assert_trusted(fit))
  expect_match(
    overall_words(list(fit), "", TRUE, NULL)$text,
    "in the rows that the model answers"
  )
})

test_that("a report calls a verdict unproved only if a target's check is", {
  opening <- function(...) {
    fit <- certify_metrics(
      make_people(),
      died,
      risk,
      require = requirements(...)
    )
    overall_words(list(fit), "", TRUE, NULL)$text
  }
  expect_no_match(opening(accuracy >= 0.7, slope), "no proved")
  expect_match(opening(accuracy, slope >= 0.5), "no proved")
})
