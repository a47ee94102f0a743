test_that("a saved fit is small, and predicts the same in a new process", {
  skip_if_not_installed("callr")
  skip_on_cran()
  people <- make_people()
  fit <- local({
    ballast <- runif(1e6)
    limit <- 60
    certify_regions(people, died, risk, regions(old = age > limit, age < 50))
  })
  file <- withr::local_tempfile()
  saveRDS(fit, file)
  expect_lt(file.size(file), 4000)
  expect_false(holds_code(fit))
  elsewhere <- callr::r(
    function(file, rows) {
      loadNamespace("vouch")
      predict(readRDS(file), rows)
    },
    list(file, people)
  )
  expect_identical(elsewhere, predict(fit, people))
})

test_that("augment() keeps the model's own classes, and can be repeated", {
  people <- transform(make_people(), .pred_class = risk > 0.5)
  fit <- certify_regions(people, died, .pred_class, by_band())
  once <- augment(fit, people)
  expect_identical(once$.pred_class_model, people$.pred_class)
  expect_true(anyNA(once$.pred_class))
  expect_identical(augment(fit, once), once)
  withr::local_pdf(NULL)
  expect_no_warning(plot(fit))
})
