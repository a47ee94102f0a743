labelled <- data.frame(y = rep(c(TRUE, FALSE), c(210, 90)))
labelled$j <- labelled$y
pool_of <- function(yes, no, failed = 0) {
  data.frame(j = rep(c(TRUE, FALSE, NA), c(yes, no, failed)))
}
judged <- function(pool, least, ..., data = labelled) {
  certify_metrics(
    data,
    "y",
    proxy = "j",
    unlabelled = pool,
    require = rlang::inject(requirements(prevalence >= !!least)), # nolint
    ...
  )
}

test_that("a judge is not used if rows leave one table alone", {
  expect_warning(
    fit <- judged(pool_of(7000, 2400, 600), 0.71, na_rm = TRUE),
    class = "vouch_warning_unlike_samples"
  )
  expect_equal(as.character(tidy(fit)$status), "undecided")
  expect_equal(tidy(fit)$estimate, 0.7)
  expect_match(printed(fit), "left out 600 of the unlabelled rows")
  both <- rbind(labelled, data.frame(y = FALSE, j = rep(NA, 19)))
  fit <- judged(pool_of(6580, 2820, 600), 0.66, na_rm = TRUE, data = both)
  expect_equal(as.character(tidy(fit)$status), "trusted")
})

test_that("samples that plainly differ decide nothing", {
  expect_warning(
    fit <- judged(pool_of(1000, 9000), 0.5),
    class = "vouch_warning_unlike_samples"
  )
  expect_equal(c(tidy(fit)$lower, tidy(fit)$upper), c(0, 1))
  expect_match(printed(fit), "differ plainly")
  alike <- judged(pool_of(7000, 3000), 0.5)
  expect_equal(as.character(tidy(alike)$status), "trusted")
})

test_that("a pool's counts and groups must be named alike", {
  pool <- cbind(pool_of(700, 300), site = c("a", "A "))
  rows <- cbind(labelled, site = "a", n = 1)
  expect_warning(
    judged(pool, 0.5, counts = n, data = rows),
    class = "vouch_warning_pool_counts"
  )
  expect_warning(
    judged(pool, 0.5, regions = regions_by(site), data = rows),
    class = "vouch_warning_unseen_groups"
  )
})
