test_that("ids that a double has merged are refused", {
  rows <- utils::read.csv(
    text = c("id,y,k", sprintf("1234567890123456%03d,TRUE,TRUE", 0:999))
  )
  expect_refusal(certify_regions(rows, y, k, cluster = id), "column", "as text")
  expect_refusal(certify_regions(rows, y, k, regions_by(id)), "column", "text")
})

test_that("importance weights are not rows", {
  skip_if_not_installed("hardhat")
  rows <- data.frame(y = TRUE, k = 1:20 > 1)
  rows$w <- hardhat::importance_weights(rep(50, 20))
  expect_refusal(certify_regions(rows, y, k, counts = w), "counts", "not rows")
})

test_that("no message advises dropping censored rows", {
  skip_if_not_installed("survival")
  rows <- data.frame(k = c(TRUE, FALSE))
  rows$y <- survival::Surv(1:2, c(1, 0))
  expect_refusal(certify_regions(rows, y, k), "column", "Do not drop")
})

test_that("a fit warns where over 5% of the labels are missing", {
  lacking <- function(n) {
    rows <- data.frame(y = rep(c(NA, TRUE), c(n, 100 - n)), k = TRUE)
    certify_regions(rows, y, k, na_rm = TRUE)
  }
  expect_length(lacking(5)$cautions, 0)
  expect_warning(fit <- lacking(6), class = "vouch_warning_missing_labels")
  expect_match(printed(fit), "6% of the rows have no label")
})
