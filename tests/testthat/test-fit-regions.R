test_that("print() states the guarantee that the fit has", {
  people <- make_people()
  words <- function(...) {
    printed(certify_regions(people, died, risk, by_band(), ...))
  }
  share <- sprintf("%.1f%%", 100 * mean(people$age <= 50))
  expect_match(words(), paste("2 of 6 regions are trusted, covering", share))
  expect_match(words(), "with 95% confidence, the error rate is at most 10%")
  expect_match(words(metric = "false_negative"), "the false negative rate")
  expect_no_match(words(metric = "false_negative"), "error rate")
  expect_no_match(words(method = "conformal"), "confidence")
})

test_that("autoplot() draws every region, however many", {
  people <- make_people()
  people$cell <- rep_len(c(1:92, awkward_names), 3000)
  plot <- autoplot(certify_regions(people, died, risk, regions_by(cell)))
  expect_equal(nlevels(plot$data$region), 100)
  expect_draws(plot)
  expect_draws(autoplot(certify_regions(
    people,
    died,
    risk,
    method = "conformal"
  )))
  expect_draws(autoplot(certify_regions(
    people,
    died,
    risk,
    by_band(),
    metric = names(metric_words)
  )))
})
