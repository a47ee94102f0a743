test_that("bounds are rounded outward", {
  set.seed(1)
  x <- c(runif(500), 0, 1, 0.07, 0.1 + 0.2)
  expect_true(all(as.numeric(format_rate(x, 1)) >= x))
  expect_true(all(as.numeric(format_rate(x, -1)) <= x))
  expect_equal(format_rate(c(0.07, 0.25881, NA), 1), c("0.0700", "0.2589", ""))
  expect_equal(format_confidence(0.05), "95% confidence")
  expect_equal(format_confidence(0.05 / 3), "98.33% confidence")
  expect_equal(format_confidence(1e-9), "99.9999999% confidence")
  expect_equal(
    vapply(c(0.07, 0.1, 1 / 30), format_alpha, ""),
    c("7%", "10%", "3.34%")
  )
})

test_that("a percentage loses only the zeros after its point", {
  expect_equal(format_percent(c(1, 0.8, 0), 0, 0), c("100%", "80%", "0%"))
  expect_equal(format_percent(c(1, 0.105, 0), 0, 3), c("100%", "10.5%", "0%"))
})
