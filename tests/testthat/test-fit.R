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
