test_that("a resample is told from an ordinary holdout", {
  rows <- data.frame(row_ids = rep(1:100, 10), y = TRUE, k = 1:100 <= 94)
  expect_warning(
    certify_regions(rows, y, k),
    class = "vouch_warning_repeated_rows"
  )
  plain <- data.frame(id = 1:100, rowIndex = 1:100, y = TRUE, k = TRUE)
  expect_equal(tidy(certify_regions(plain, y, k))$guarantee, "finite-sample")
  last_fit <- tibble::tibble(id = "split", .predictions = list(plain))
  expect_refusal(
    certify_regions(last_fit, y, k),
    "column",
    "collect_predictions"
  )
})
