test_that("each kind of fit prints in the words that were reviewed", {
  fits <- c(
    every_fit()[c(
      "regions",
      "anytime",
      "cutoffs",
      "rules",
      "stumps",
      "monotone",
      "bins",
      "shift"
    )],
    later_fits()
  )
  for (kind in names(fits)) {
    expect_snapshot(cat(
      format(kind),
      capture.output(print(fits[[kind]], n = 4)),
      sep = "\n"
    ))
  }
})

test_that("the plot of regions has the table's limits, and alpha", {
  fit <- make_fit("regions")
  layers <- ggplot2::ggplot_build(autoplot(fit))$data
  expect_equal(layers[[1]]$xintercept, 0.1)
  expect_equal(layers[[2]]$xmin, tidy(fit)$error_lower)
  expect_equal(layers[[3]]$x, tidy(fit)$error)
})

test_that("the plots of cutoffs, bins and bands have the fits' values", {
  cutoffs <- make_fit("cutoffs")
  expect_equal(ggplot2::layer_data(autoplot(cutoffs), 3)$y, tidy(cutoffs)$error)
  bins <- make_fit("bins")
  expect_equal(
    sort(ggplot2::layer_data(autoplot(bins), 5)$ymax),
    sort(tidy(bins)$upper)
  )
  band <- make_fit("monotone")
  drawn <- autoplot(band)$data
  expect_equal(
    drawn$upper,
    predict(band, data.frame(risk = drawn$value))$.pred_upper
  )
})

test_that("every guarantee begins with what it rests on", {
  for (fit in c(every_fit(), later_fits(), outcome_fits())) {
    line <- describe(fit)$guarantee
    if (!is.null(line)) {
      expect_match(line, "^If these [a-z -]+ (are|were) .*, then ")
    }
  }
  rows <- make_people(600)
  rows$ward <- 1:600 %/% 3
  line <- function(...) {
    describe(certify_regions(rows, died, risk, ...))$guarantee
  }
  expect_match(
    line(),
    paste(
      "^If these rows are independent draws that the model never saw,",
      "then with 95% confidence"
    )
  )
  expect_match(line(cluster = ward), "^If these clusters are independent")
})
