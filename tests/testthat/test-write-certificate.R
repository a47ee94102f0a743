skip_if_not_installed("jsonlite")

written <- function(fit, ...) {
  file <- withr::local_tempfile(fileext = ".json")
  testthat::expect_identical(write_certificate(fit, file), file)
  jsonlite::fromJSON(file, ...)
}

test_that("every kind of fit has the same layout", {
  for (fit in c(every_fit(), later_fits(), outcome_fits())) {
    found <- written(fit, simplifyVector = FALSE)
    expect_named(
      found,
      c(
        "layout",
        "layout_version",
        "fitted_by",
        "kind",
        "title",
        "status",
        "guarantee",
        "data",
        "settings",
        "rules",
        "claims",
        "limits",
        "assumptions",
        "caveats",
        "warnings",
        "notes"
      )
    )
    expect_length(found$limits, nrow(tidy(fit)))
    expect_equal(found$status %||% NA_character_, glance(fit)$status)
    expect_equal(found$data$fingerprint, fit$fingerprint)
    # A list stays a list, however short.
    expect_true(all(vapply(found[10:16], is.list, NA)))
  }
})

test_that("numbers keep every digit, and text stays text", {
  people <- transform(
    make_people(900),
    site = c("\"a\"\\", "s\u00ed", NA)[site]
  )
  fit <- certify_threshold(
    people,
    died,
    risk,
    regions_by(site, old = age > 0),
    require = requirements(specificity >= 0.8)
  )
  found <- written(fit)
  expect_identical(found$settings$threshold, fit$threshold)
  expect_identical(found$limits$lower, tidy(fit)$lower)
  expect_equal(found$claims$least, rep(0.8, 3))
  expect_equal(found$claims$metric, rep("specificity", 3))
  expect_equal(
    found$rules$conditions[[1]],
    data.frame(expression = c("site", "age > 0"), equals = c("\"a\"\\", "TRUE"))
  )
  expect_equal(found$limits$site, tidy(fit)$site)
  expect_refusal(
    write_certificate(fit, file.path(tempfile(), "a.json")),
    "report"
  )
  expect_refusal(write_certificate(tidy(fit), tempfile()), "argument")
})

test_that("a claim says what is held to its target", {
  claims <- written(make_fit("models"))$claims
  expect_equal(claims$metric[1:2], c("error", "brier"))
  expect_equal(claims$measure[[2]], "change in brier")
  expect_equal(written(make_fit("regions"))$claims$metric, rep("error", 2))
})
