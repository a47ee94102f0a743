test_that("a new kind of fit needs only its table and its sentences", {
  registerS3method(
    "describe",
    "vouch_madeup_fit",
    function(fit) {
      list(
        title = "Made up",
        finding = count_statuses(fit$table$status, "check"),
        guarantee = promise(fit, "each requirement is met")
      )
    },
    asNamespace("vouch")
  )
  known <- certify_metrics(
    make_people(600),
    died,
    risk,
    regions_by(site),
    require = requirements(auc >= 0.5)
  )
  fit <- structure(known, class = c("vouch_madeup_fit", "vouch_fit"))
  expect_output(
    summary(fit) |> print(),
    "Made up.*Verdict: trusted.*It assumes"
  )
  expect_equal(glance(fit)$n_trusted, nrow(tidy(fit)))
  expect_equal(display(fit), display(known))
  expect_identical(assert_trusted(fit), fit)
  expect_s3_class(autoplot(fit), "ggplot")
  expect_equal(certificate_of(fit)$claims, certificate_of(known)$claims)
  expect_error(predict(fit, make_people(5)), "answers no rows")
  fit$table$region[[1]] <- "elsewhere"
  expect_error(tidy(fit), class = "vouch_error_damaged_fit")
  class(known) <- c("vouch_unknown_fit", "vouch_fit")
  expect_error(tidy(known), class = "vouch_error_damaged_fit")
})
