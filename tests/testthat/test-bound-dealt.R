binormal <- function(events, others, auc = 0.8) {
  y <- rep(c(TRUE, FALSE), c(events, others))
  data.frame(y, p = plogis(rnorm(length(y), y * sqrt(2) * qnorm(auc))))
}
auc_table <- function(rows, ..., require = requirements("auc")) {
  tidy(certify_metrics(rows, "y", "p", ..., require = require))
}

test_that("one sample has one AUC, and leaves R's stream alone", {
  rows <- withr::with_seed(1, binormal(150, 350))
  withr::local_seed(2)
  before <- .Random.seed
  table <- auc_table(rows)
  expect_identical(.Random.seed, before)
  expect_identical(withr::with_seed(10, auc_table(rows)), table)
  expect_equal(auc_table(rows[sample(500), ]), table)
  expect_equal(auc_table(transform(rows, p = p^3)), table)
  rows$old <- round(rows$p, 1)
  compare <- function(seed) {
    withr::with_seed(
      seed,
      tidy(compare_models(rows, y, p, old, metric = "auc"))
    )
  }
  expect_identical(compare(1), compare(2))
})

test_that("a false target is seldom met, even if R's seed never changes", {
  skip_if_quick()
  withr::local_seed(3)
  samples <- replicate(100, binormal(200, 200), simplify = FALSE)
  met <- sapply(samples, function(rows) {
    table <- withr::with_seed(58, auc_table(rows))
    c(table$lower > 0.8, table$upper < 0.8)
  })
  expect_valid(met[1, ], 0.05)
  expect_valid(met[2, ], 0.05)
})

test_that("a little jitter moves the limit little", {
  withr::local_seed(4)
  rows <- binormal(500, 500)
  lower <- replicate(
    20,
    auc_table(transform(
      rows,
      p = plogis(qlogis(p) + rnorm(1000, 0, 1e-3))
    ))$lower
  )
  expect_lt(sd(lower), 0.003)
})

test_that("two models' dealings follow the second's ranks too", {
  # The first parts the classes, so its ranks are the same in every sample. The
  # second differs only in the last event, which is dealt a hand of its own.
  event <- rep(c(FALSE, TRUE), c(60, 20))
  first_hands <- function(last) {
    rival <- c(1:60, 3 * 1:19 + 0.5, last)
    dealt <- cpp_deal(rep(1L, 80), 1L, event, as.double(1:80), rival, NULL, 1L)
    tapply(dealt$num * dealt$count, dealt$dealing, sum)
  }
  # Under one stream, each dealing would move by just that row's whole share.
  expect_gt(sd(first_hands(0) - first_hands(61)), 0.1)
})
