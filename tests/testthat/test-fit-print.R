test_that("a print is short, and its table is one block of tidy()'s columns", {
  withr::local_options(width = 80)
  fits <- c(
    every_fit(),
    later_fits(),
    outcome_fits(),
    list(
      certify_regions(make_people(), died, risk, by_band()),
      certify_metrics(
        make_people(),
        died,
        risk,
        by_band(),
        require = requirements(specificity >= 0.9, between(oe, 0.8, 1.25))
      )
    )
  )
  for (fit in fits) {
    lines <- capture.output(print(fit))
    table <- lines[startsWith(lines, " ")]
    expect_lte(length(lines) - length(table), 8)
    expect_lte(max(nchar(lines)), 80)
    expect_length(table, min(nrow(display(fit)), 30) + 1)
    if (!inherits(fit, "vouch_curve_fit")) {
      header <- strsplit(trimws(table[[1]]), " +")[[1]]
      expect_true(all(header %in% names(tidy(fit))), label = table[[1]])
    }
    expect_no_match(table, " (met|open|failed|within|no worse)( |$)")
  }
})

test_that("what would mislead by its absence always prints", {
  people <- make_people(600)
  people$patient_id <- 1:600 %/% 2
  people$died[1:60] <- NA
  fit <- suppressWarnings(
    certify_regions(people, died, risk, by_band(), na_rm = TRUE)
  )
  short <- paste(capture.output(print(fit)), collapse = " ")
  expect_match(short, "Warning: 10% of the rows have no label")
  expect_match(short, "Dropped for missing values: 60 rows")
  expect_match(short, "patient_id repeat")
})

test_that("a summary is glance()'s row, and says what would help", {
  fit <- make_fit("metrics", make_people(150))
  expect_identical(c(summary(fit)), c(glance(fit)))
  expect_s3_class(summary(fit), "tbl_df")
  expect_output(print(summary(fit)["n"]), "tibble")
  expect_match(
    printed(fit),
    "0.833, is on target. It is proved to be at least 0.696. About 130 rows"
  )
  expect_match(printed(fit), "With adjust = \"none\", every check would")
  expect_equal(
    glance(make_fit("metrics", make_people(150), adjust = "none"))$status,
    "trusted"
  )
  # No mode would help an estimate that is off target.
  expect_no_match(printed(make_fit("regions")), "adjust|approximate|Fewer")
  expect_match(
    printed(make_fit("regions")),
    "likelier to make the check untrusted"
  )
})

test_that("advice is given only where it would help this sample", {
  # One region would pass at the whole of delta, but the other would not.
  rows <- cbind(
    g = rep(1:2, each = 2),
    rbind(with_errors(84, 1000), with_errors(99, 1000))
  )
  fit <- certify_regions(rows, y, guess, regions_by(g), counts = rows)
  unadjusted <- certify_regions(
    rows,
    y,
    guess,
    regions_by(g),
    counts = rows,
    adjust = "none"
  )
  expect_equal(as.character(tidy(unadjusted)$status), c("trusted", "undecided"))
  expect_no_match(printed(fit), "adjust =")

  people <- make_people(400)
  people$ward <- 1:400 %/% 4
  fit <- certify_regions(people, died, risk, alpha = 0.16, cluster = ward)
  expect_match(printed(fit), "About [0-9,]+0 clusters would settle it")
  expect_no_match(printed(fit), "rows would settle")
})

test_that("a judge that widened the limits is said to have cost labels", {
  fit <- list(
    sampling = list(size = 900),
    table = data.frame(labels_worth = c(-155, 958))
  )
  expect_match(judge_note(fit), "960 more labelled rows at best.*160 at worst")
  fit$table <- fit$table[1, , drop = FALSE]
  expect_match(judge_alert(fit), "widened the limits, at a cost of about 160")
})
