rows <- enrolled_rows()
rows$age <- ifelse(rows$x > 50, "old", "new")

test_that("a user's column is never read as one that vouch works out", {
  truth <- event_by(time, st, 100, follow_up = could)
  expected <- risk_by(rows, truth, regions_by(age))
  for (name in c(".status", ".time", ".follow_up", ".region")) {
    rows[[name]] <- rows$age
    expect_equal(risk_by(rows, truth, regions_by(!!name)), expected)
  }
  rows <- transform(rows, q = 1 - p, y = c("p", "q")[st + 1], .top = age)
  expect_refusal(
    calibrate_bins(rows, y, c(p, q), regions_by(.top)),
    "column",
    "rename"
  )
})

test_that("a fit reads its own inputs in a table that it has scored", {
  rows <- transform(
    rows,
    .status = age,
    y = p > 0.5,
    .pred_class = p > 0.45,
    month = 1
  )
  fit <- certify_regions(
    rows,
    y,
    .pred_class,
    regions_by(.status),
    alpha = 0.15
  )
  once <- augment(fit, rows)
  expect_equal(once$.status_model, rows$age)
  expect_setequal(once$.status, "trusted")
  expect_equal(augment(fit, once)[names(once)], once)
  expect_equal(predict(fit, once), predict(fit, rows))
  expect_equal(
    tidy(monitor_regions(fit, once, month)),
    tidy(monitor_regions(fit, rows, month))
  )
})

test_that("a fit of vouch's own answers reads those, not what they replaced", {
  rows <- transform(rows, .pred = p / 3, y = p > 0.5)
  calibrated <- augment(calibrate_bins(rows, y, .pred, breaks = 0:6 / 6), rows)
  fit <- certify_regions(calibrated, y, .pred)
  again <- augment(fit, calibrated)
  expect_equal(again$.pred_class == "TRUE", calibrated$.pred > 0.5)
  expect_equal(predict(fit, calibrated)$.pred_class, again$.pred_class)
  expect_equal(again$.pred_model, rows$.pred)
})
