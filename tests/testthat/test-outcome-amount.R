sales <- withr::with_seed(1, {
  rows <- data.frame(guess = runif(3000, 100, 500), x = runif(3000), g = 1:2)
  rows$price <- rows$guess + rnorm(3000, 0, ifelse(rows$x > 0.8, 30, 5))
  transform(rows, old = guess + 8, month = rep(1:3, 1000))
})

test_that("the estimates are yardstick's", {
  skip_if_not_installed("modeldata")
  wanted <- requirements(mae, rmse, bias, oe)
  rows <- modeldata::solubility_test
  table <- tidy(certify_metrics(rows, solubility, prediction, require = wanted))
  # From mae(), rmse() and msd(), which is the truth less the estimate.
  expect_equal(
    table$estimate,
    c(
      0.5450709063,
      0.7221106504,
      0.01431955354,
      sum(rows[[1]]) / sum(rows[[2]])
    )
  )
  expect_equal(unique(table$guarantee), "approximate")
  expect_true(all(table$lower < table$estimate & table$estimate < table$upper))
})

test_that("with a range, the limits are those of the same bounded means", {
  table <- tidy(certify_metrics(
    sales,
    amount(price, range = c(0, 700)),
    guess,
    require = requirements(
      mae,
      rmse <= 60,
      bias,
      a = mean_of(abs(guess - price), c(0, 700)),
      b = mean_of((guess - price)^2, c(0, 700^2)),
      c = mean_of(guess - price, c(-700, 700)),
      oe
    )
  ))
  expect_equal(table$upper[1:3], table$upper[4:6]^c(1, 0.5, 1))
  expect_equal(table$lower[1:3], table$lower[4:6]^c(1, 0.5, 1))
  expect_equal(unique(table$guarantee), "finite-sample")
  expect_refusal(
    certify_metrics(sales, amount(price, range = c(0, 400)), guess),
    "range"
  )
})

test_that("a known range guards against the rare, huge error", {
  withr::local_seed(1)
  rows <- data.frame(run = 1:200, guess = 1, y = 1 + 9 * (runif(4000) < 0.04))
  rows$y <- rows$y + (rows$y == 1) * c(-0.01, 0.01)[sample(2, 4000, TRUE)]
  limits <- function(...) {
    wanted <- requirements(mae, rmse, oe)
    table <- certify_metrics(
      rows,
      amount(y, ...),
      guess,
      regions_by(run),
      require = wanted,
      adjust = "none"
    )
    tidy(table)$upper < c(0.36, 1.8, 1.36)
  }
  expect_valid(limits(range = c(0.5, 10)), 0.05)
  expect_invalid(limits(), 0.05)
})

test_that("with `within`, an amount is right or wrong for every verb", {
  truth <- amount(price, within = 12)
  sales$ok <- abs(sales$price - sales$guess) <= 12
  sales$yes <- TRUE
  bands <- regions_by(x > 0.8)
  fit <- certify_regions(sales, truth, guess, bands)
  expect_equal(
    bounds_of(fit),
    bounds_of(certify_regions(sales, yes, ok, bands))
  )
  expect_match(printed(fit), "wrong if it is off by more than 12")
  expect_equal(
    predict(fit, sales)$.pred,
    ifelse(sales$x > 0.8, NA, sales$guess)
  )
  rules <- tidy(withr::with_seed(
    1,
    discover_regions(sales, truth, guess, c(x, g))
  ))
  expect_match(rules$rule[rules$status == "untrusted"], "^x > 0.(79|8)")
  expect_match(rules$rule[rules$status == "trusted"], "^x <= 0.(79|8)")
  expect_true(tidy(compare_models(sales, truth, guess, old))$better)
  groups <- compare_groups(
    sales,
    truth,
    guess,
    bands,
    metric = "error",
    ratio = 0.8
  )
  expect_equal(as.character(tidy(groups)$status), c("trusted", "untrusted"))
  drifted <- transform(sales, guess = guess + 10 * (month == 3))
  expect_equal(tidy(monitor_regions(fit, drifted, month))$alarm, 1:3 == 3)
  expect_refusal(
    certify_regions(sales, amount(price), guess),
    "requirement",
    "within"
  )
  expect_refusal(
    certify_regions(sales, price, guess),
    "labels",
    "amount\\(price\\)"
  )
  expect_refusal(certify_sets(sales, truth, guess), "combination", "an amount")
  expect_refusal(
    certify_metrics(sales, truth, guess, require = requirements(auc)),
    "requirement"
  )
})

test_that("a root is compared and monitored on its own scale", {
  table <- tidy(compare_models(
    sales,
    price,
    guess,
    old,
    metric = c("rmse", "mae")
  ))
  expect_true(all(table$lower < table$difference & table$upper < 0))
  expect_lt(table$upper[[1]] - table$lower[[1]], 1.2)
  rows <- data.frame(y = 0.5, guess = 0.6, month = 1:2, k = 1000)
  fit <- certify_metrics(
    rows,
    amount(y, range = 0:1),
    guess,
    counts = k,
    require = requirements(rmse <= 0.2)
  )
  watch <- tidy(monitor_regions(
    fit,
    transform(rows, guess = c(0.69, 0.8)),
    month
  ))
  expect_equal(watch$estimate, c(0.19, 0.3))
  expect_equal(watch$alarm, c(FALSE, TRUE))
})

test_that("logs, zeros and infinities are not misread", {
  logged <- transform(sales, guess = log(guess))
  expect_match(
    printed(certify_metrics(logged, amount(price), guess)),
    "scales differ"
  )
  expect_no_match(
    printed(certify_metrics(logged, amount(log(price)), guess)),
    "scales differ"
  )
  zeros <- data.frame(y = 0, guess = c(0, 1e-9))
  truth <- amount(y, within = 0.5, relative = TRUE)
  expect_equal(tidy(certify_regions(zeros, truth, guess))$errors, 1)
  zeros$guess[[1]] <- Inf
  expect_refusal(certify_regions(zeros, truth, guess), "scores", "infinite")
  expect_refusal(amount(y, relative = TRUE), "argument", "within")
})

test_that("a prediction that is off by just `within`, in decimals, is right", {
  rows <- data.frame(
    y = c(1.1, 2.2, 0.3, 5.1, 1),
    guess = c(1, 2.1, 0.4, 5, 1.1000001)
  )
  errors <- function(...) {
    tidy(certify_regions(rows, amount(y, within = 0.1, ...), guess))$errors
  }
  expect_equal(errors(), 1)
  rows$guess[1:4] <- c(1.21, 1.98, 0.33, 4.59)
  expect_equal(errors(relative = TRUE), 1)
})

test_that("integers give what doubles do, where their products overflow", {
  rows <- data.frame(y = 1:100 * 20000000L, guess = 1:100 * -20000000L)
  job <- function(rows) {
    list(
      tidy(certify_metrics(rows, amount(y, within = 1e9), guess)),
      tidy(compare_models(rows, y, guess, 0L, metric = "rmse")),
      tidy(certify_intervals(rows, y, guess)),
      assess_coverage(rows, y, lower = guess, upper = y)$mean_width
    )
  }
  expect_equal(job(rows), job(rows + 0))
  expect_equal(job(rows)[[1]]$estimate[[3]], 4e7 * sqrt(mean((1:100)^2)))
})

test_that("each verb takes an amount in its own way, or says why not", {
  rows <- data.frame(y = 1:200 + 0.5, guess = 1:200 + c(1, 30), g = 1:2)
  models <- compare_models(rows, amount(y), guess, 100)
  expect_equal(tidy(models)$metric, "mae")
  expect_match(printed(models), "always 100 \\(approximate\\)")
  bias <- function(...) {
    compare_groups(
      rows,
      y,
      guess,
      regions_by(g),
      metric = "bias",
      difference = 5,
      ...
    )
  }
  expect_refusal(bias(), "reference", "No group's bias is the best")
  expect_equal(tidy(bias(reference = 1))$difference, 29)
  expect_equal(
    printed(certify_intervals(rows, amount(y, within = 1), guess)),
    printed(certify_intervals(rows, y, guess))
  )
  expect_refusal(
    certify_metrics(rows, y, guess, metric = "mae"),
    "argument",
    "requirements"
  )
  expect_refusal(certify_metrics(rows, Surv(y, g), guess), "column", "event_by")
})

test_that("thousands are not taken for decimal commas", {
  rows <- data.frame(y = c("250,000", "1,250,000.50", "900"), guess = 1)
  expect_refusal(certify_intervals(rows, y, guess), "scores", "thousands")
})

test_that("very small amounts can be read beside their targets", {
  withr::local_seed(1)
  rows <- data.frame(guess = rnorm(600, 1e-4, 3e-5), g = 1:2)
  rows$y <- rows$guess + rnorm(600, 0, 1e-5)
  fit <- certify_metrics(
    rows,
    y,
    guess,
    require = requirements(mae <= 1e-5, rmse <= 1e-5)
  )
  shown <- display(fit)
  expect_equal(
    as.double(shown$upper) / tidy(fit)$upper,
    c(1, 1),
    tolerance = 0.01
  )
  expect_match(printed(fit), "is [a-z ]*at most 0[.]00001[0-9]{2}[.]")
  intervals <- certify_intervals(rows, y, guess)
  expect_equal(
    as.double(display(intervals)$cutoff) / tidy(intervals)$cutoff,
    1,
    tolerance = 0.01
  )
  # A limit that meets its target is never rounded past it.
  close <- certify_metrics(
    with_errors(1180, 1e5),
    y,
    guess,
    counts = rows,
    require = requirements(error <= 0.0125)
  )
  expect_equal(display(close)$upper, "0.0124")
})

test_that("groups are compared on an amount with no metric named", {
  rows <- transform(make_people(600), guess = age + 10 * risk)
  compare <- function(...) {
    tidy(compare_groups(rows, ..., guess, regions_by(sex), ratio = 0.8))
  }
  expect_equal(compare(amount(age)), compare(age, metric = "mae"))
  expect_equal(compare(amount(age, within = 2))$metric, c("error", "error"))
})
