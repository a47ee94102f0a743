skip_on_cran()

# P(event) is a^2, so a bin's true rate is known from its edges.
square_rows <- function(n) {
  a <- runif(n)
  data.frame(a, y = runif(n) < a^2)
}

square_missed <- function(table) {
  rate <- (table$to^2 + table$to * table$from + table$from^2) / 3
  any(rate < table$lower | rate > table$upper)
}

test_that("bins cover together with continuous scores", {
  skip_if_quick()
  withr::local_seed(1)
  settings <- list(
    list(),
    list(split = 0.5),
    list(breaks = 0:8 / 8),
    list(bound = "bernstein")
  )
  for (setting in settings) {
    failed <- replicate(
      100,
      square_missed(tidy(rlang::inject(
        calibrate_bins(square_rows(600), y, a, delta = 0.1, !!!setting)
      )))
    )
    expect_valid(failed, 0.1)
  }
  unshared <- replicate(100, {
    square_missed(tidy(calibrate_bins(square_rows(600), y, a, delta = 0.5)))
  })
  expect_invalid(unshared, 0.1)
})

test_that("bins cover with heavy ties and rows sorted by label", {
  skip_if_quick()
  withr::local_seed(2)
  values <- 0:10 / 10
  mass <- c(30, 1, 1, 1, 1, 20, 1, 1, 1, 1, 10)
  rate <- c(0.2, 0.9, 0.1, 0.9, 0.1, 0.5, 0.9, 0.1, 0.9, 0.1, 0.7)
  runs <- replicate(200, {
    at <- sample(11, 400, replace = TRUE, prob = mass)
    rows <- data.frame(a = values[at], y = runif(400) < rate[at], at)
    rows <- rows[order(rows$y), ]
    limits <- predict(
      calibrate_bins(rows, y, a, bins = 8, delta = 0.1),
      data.frame(a = values)
    )
    bin <- cumsum(c(
      TRUE,
      diff(limits$.pred_upper) != 0 | diff(limits$.pred_lower) != 0
    ))
    truth <- ave(mass * rate, bin) / ave(mass, bin)
    first <- rows$y[order(rows$a)][1:50]
    c(
      any(truth < limits$.pred_lower | truth > limits$.pred_upper),
      qbeta(1 - 0.1 / 16, sum(first) + 1, 50 - sum(first)) < 0.2
    )
  })
  expect_valid(runs[1, ], 0.1)
  expect_invalid(runs[2, ], 0.1)
})

test_that("online bins survive repeated looks, and fixed-size ones do not", {
  withr::local_seed(3)
  looks <- round(10 * 1.5^(0:13))
  # Counts and limits have a row for each look, and a column for each bin.
  counts <- function(rows) {
    bins <- cbind(rows$a <= 0.5, rows$a > 0.5) + 0
    so_far <- function(x) apply(x, 2, cumsum)[looks, ]
    list(so_far(bins * rows$y), so_far(bins))
  }
  missed <- function(limits) {
    from <- rep(c(0, 0.5), each = length(looks))
    square_missed(c(list(from = from, to = from + 0.5), limits))
  }
  online <- function(seen) cpp_anytime_limits(seen[[1]], seen[[2]], 0.1 / 2)

  rows <- square_rows(max(looks))
  fit <- calibrate_online(rows[1:10, ], y, a, breaks = 0:2 / 2, delta = 0.1)
  expect_equal(
    tidy(update(fit, rows[-(1:10), ]))$upper,
    online(counts(rows))$upper[1:2 * length(looks)]
  )
  runs <- replicate(300, {
    seen <- counts(square_rows(max(looks)))
    c(
      missed(online(seen)),
      missed(cpp_exact_limits(seen[[1]], seen[[2]], 0.1 / 4))
    )
  })
  expect_valid(runs[1, ], 0.1)
  expect_invalid(runs[2, ], 0.1)
})

test_that("weighted bins cover a shift with a rare, heavy stratum", {
  skip_if_quick()
  withr::local_seed(4)
  for (rare in c(0.2, 0.002)) {
    # The stratum is half of the target, and there every row is an event.
    runs <- replicate(80, {
      rows <- square_rows(500)
      heavy <- runif(500) < rare
      rows$y <- rows$y | heavy
      rows$w <- ifelse(heavy, 0.5 / rare, 0.5 / (1 - rare))
      missed <- function(fit) {
        table <- tidy(fit)
        table[c("lower", "upper")] <- 2 * table[c("lower", "upper")] - 1
        square_missed(table)
      }
      shift <- function(most) {
        suppressWarnings(calibrate_shift(
          rows,
          y,
          a,
          weights = w,
          max_weight = most,
          bins = 2,
          delta = 0.1
        ))
      }
      c(
        missed(shift(0.5 / rare)),
        missed(calibrate_bins(rows, y, a, bins = 2)),
        rare < 0.01 && missed(shift(max(rows$w)))
      )
    })
    expect_valid(runs[1, ], 0.1)
    expect_invalid(runs[2, ], 0.1)
  }
  expect_invalid(runs[3, ], 0.1)
})
