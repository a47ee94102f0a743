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
    "0.833, is on target. It is proved to be at least 0.696. About 123 rows"
  )
  expect_match(printed(fit), "With adjust = \"none\", about 1 more")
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
