test_that("print() states the guarantee that the fit has", {
  people <- make_people()
  words <- function(...) {
    printed(certify_regions(people, died, risk, by_band(), ...))
  }
  share <- sprintf("%.1f%%", 100 * mean(people$age <= 50))
  expect_match(
    words(),
    paste("Of 6 regions: 2 trusted.*would answer", share)
  )
  expect_match(words(), "with 95% confidence, the error rate is at most 10%")
  expect_match(words(), "the two together 90%")
  expect_match(words(metric = "false_negative"), "the false negative rate")
  expect_no_match(words(metric = "false_negative"), "error rate")
  expect_no_match(words(method = "conformal"), "confidence")
  expect_match(words(method = "anytime"), "each rate stays constant")
  expect_no_match(words(), "list of groups")
  joined <- certify_regions(
    people,
    died,
    risk,
    c(by_band(), regions(all = TRUE))
  )
  expect_match(printed(joined), "list of groups as fixed")
})

test_that("a status stays on the line of its region at 80 columns", {
  people <- make_people()
  set <- regions_by(sex, a_long_name_for_the_band = cut(age, c(0, 50, 70, Inf)))
  fit <- certify_regions(
    people,
    died,
    risk,
    set,
    metric = c("error", "false_omission")
  )
  lines <- withr::with_options(list(width = 80), capture.output(print(fit)))
  expect_lte(max(nchar(lines)), 80)
  rows <- lines[startsWith(lines, " sex = ")]
  expect_true(all(mapply(grepl, paste0(" ", tidy(fit)$status), rows)))
  expect_length(rows, 12)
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
    metric = names(error_metrics)
  )))
})
