good <- certify_regions(data.frame(y = TRUE, k = rep(TRUE, 500)), y, k)
rows_at <- function(time) data.frame(m = time, y = TRUE, k = TRUE)
watch <- function(time) monitor_regions(good, rows_at(time), "m")

test_that("periods whose numbers do not give their order are refused", {
  for (time in list(
    c("112023", "122023", "012024"),
    c(112023, 122023, 12024),
    c("20012024", "01022024"),
    c("202412", "20251"),
    c(202412L, 20251L),
    c("T-3", "T-2"),
    c("day -3", "day -2"),
    factor(c("w52", "w1", "w2"), c("w52", "w1", "w2"))
  )) {
    expect_refusal(watch(time), "period", "not plain")
  }
  for (time in list(
    c("202412", "202501"),
    c(20241231, 20250101),
    c("batch-9", "batch-10"),
    factor(c("w9", "w10"))
  )) {
    expect_equal(
      as.character(tidy(watch(rev(time)))$period),
      as.character(time)
    )
  }
})

test_that("an ordered factor cannot add a period of the past", {
  monitor <- watch(ordered("Mar", c("Mar", "Apr")))
  earlier <- rows_at(ordered("Feb", c("Feb", "Mar")))
  expect_refusal(update(monitor, earlier), "period", "not after")
  expect_refusal(
    update(watch(ordered("2024-03")), rows_at(ordered("2024-01"))),
    "period",
    "not after"
  )
})

test_that("any kind of date may follow another, and a header adds nothing", {
  skip_if_not_installed("data.table")
  monitor <- watch(as.Date("2024-01-01"))
  later <- update(monitor, rows_at(data.table::as.IDate("2024-02-01")))
  expect_equal(tidy(later)$period, as.Date(c("2024-01-01", "2024-02-01")))
  empty <- utils::read.csv(text = "m,y,k")
  expect_equal(tidy(update(monitor, empty)), tidy(monitor))
})

test_that("a monitor takes frequency weights for counts", {
  skip_if_not_installed("hardhat")
  rows <- rows_at(1:2)
  rows$w <- hardhat::frequency_weights(c(30, 40))
  expect_equal(tidy(monitor_regions(good, rows, m, weights = w))$n, c(30, 40))
})
