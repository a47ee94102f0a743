test_that("a limit on its target meets it, and one a rounding past does not", {
  rows <- data.frame(y = TRUE, guess = 1:200 > 12)
  status <- function(...) {
    as.character(
      tidy(certify_metrics(rows, y, guess, require = requirements(...)))$status
    )
  }
  limits <- tidy(certify_metrics(
    rows,
    y,
    guess,
    require = requirements(accuracy)
  ))
  past <- 1 + c(-1, 1) * 2^-52
  expect_equal(status(accuracy >= limits$lower), "trusted")
  expect_equal(status(accuracy >= limits$lower * past[[2]]), "undecided")
  expect_equal(status(accuracy >= limits$upper), "undecided")
  expect_equal(status(accuracy >= limits$upper * past[[2]]), "untrusted")
  expect_equal(status(accuracy <= limits$upper), "trusted")
  expect_equal(status(accuracy <= limits$upper * past[[1]]), "undecided")
  expect_equal(status(accuracy <= limits$lower), "undecided")
  expect_equal(status(accuracy <= limits$lower * past[[1]]), "untrusted")
  expect_equal(status(0.5 <= accuracy), "trusted")
})
