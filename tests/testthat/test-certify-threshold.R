cut_for <- function(rows, ..., regions = NULL, with = list()) {
  rlang::exec(
    certify_threshold,
    rows,
    "y",
    "p",
    regions,
    require = requirements(...),
    !!!with
  )
}

calibrated <- function(n) {
  p <- runif(n)
  data.frame(p, y = runif(n) < p, g = 1:2, id = seq_len(n) %/% 3, w = runif(n))
}

test_that("a specificity's threshold is the order statistic", {
  withr::local_seed(1)
  for (case in list(c(100, 96), c(1000, 916))) {
    rows <- data.frame(p = runif(case[[1]] + 50))
    rows$y <- seq_len(nrow(rows)) <= 50
    expect_identical(
      cut_for(rows, specificity >= 0.9)$threshold,
      sort(rows$p[!rows$y])[[case[[2]]]]
    )
  }
  skip_if_not_installed("MASS")
  pima <- with(MASS::Pima.te, data.frame(y = type == "Yes", p = glu))
  fit <- cut_for(pima, specificity >= 0.9, with = list(probability = FALSE))
  expect_equal(glance(fit)$threshold, 147)
  expect_equal(tidy(fit)$estimate[1:2], c(210 / 223, 49 / 109))
  expect_equal(sum(predict(fit, pima)$.pred_class == "TRUE"), 13 + 49)
})

test_that("the order statistic's exact failure rate is at most delta", {
  for (n in c(29, 30, 46, 100, 257)) {
    rows <- data.frame(p = c(1:n, 0.5) / (n + 1), y = c(rep(TRUE, n), FALSE))
    missed <- sum(rows$p[rows$y] <= cut_for(rows, sensitivity >= 0.9)$threshold)
    # The share of events below the next score is Beta(missed + 1, n - missed).
    failing <- pbeta(0.1, missed + 1:2, n - missed - 0:1, lower.tail = FALSE)
    expect_lte(failing[[1]], 0.05)
    expect_gt(failing[[2]], 0.05)
  }
})

test_that("ties stay together, on the safe side", {
  rows <- data.frame(
    p = rep(c(0.1, 0.3, 0.7), 2),
    y = rep(c(TRUE, FALSE), each = 3),
    k = c(20, 200, 780, 7000, 1800, 200)
  )
  counted <- list(counts = "k")
  fit <- cut_for(rows, sensitivity >= 0.9, with = counted)
  expect_true(fit$threshold > 0.29 && fit$threshold < 0.3)
  expect_equal(tidy(fit)$estimate[[1]], 0.98)
  budget <- cut_for(rows, flagged <= 0.2, with = counted)
  expect_equal(budget$threshold, 0.3)
  expect_equal(tidy(budget)$estimate[[1]], 0.098)
})

test_that("the printed number flags the rows that were tested", {
  rows <- withr::with_seed(1, calibrated(700))
  for (fit in list(cut_for(rows, flagged <= 0.2), cut_for(rows, npv >= 0.7))) {
    shown <- sub(".*p > ([0-9.]*[0-9]).*", "\\1", describe(fit)$finding)
    expect_identical(as.double(shown), fit$threshold)
    table <- tidy(fit)
    expect_equal(
      table$estimate[table$metric == "flagged"],
      mean(rows$p > fit$threshold)
    )
  }
})

# Scores are uniform and calibrated, so at t the sensitivity is 1 - t^2, the
# specificity 2t - t^2 and the PPV (1 + t) / 2.
test_that("with ties, it fails at most delta of the time, unlike the naive", {
  skip_if_quick()
  withr::local_seed(1)
  runs <- replicate(25, {
    rows <- transform(calibrated(3000), g = 1:10, p = ceiling(p * 20) / 20)
    cuts <- function(...) {
      settings <- list(per_region = TRUE, delta = 0.5)
      cut_for(rows, ..., regions = regions_by(g), with = settings)$cuts
    }
    naive <- tapply(rows$p[rows$y], rows$g[rows$y], quantile, 0.159, type = 1)
    # Each target is just beyond what a threshold of 0.4 gives.
    cbind(
      cuts(sensitivity >= 0.841) >= 0.4,
      cuts(ppv >= 0.701) < 0.45,
      naive > 0.4
    )
  })
  expect_valid(runs[, 1, ] %in% TRUE, 0.05)
  expect_valid(runs[, 2, ] %in% TRUE, 0.05)
  expect_invalid(runs[, 3, ], 0.05)
})

test_that("opposed requirements, and six regions, keep the promise", {
  skip_if_quick()
  withr::local_seed(1)
  runs <- replicate(60, {
    rows <- transform(calibrated(1200), g = 1:6)
    opposed <- cut_for(
      rows,
      sensitivity >= 0.7,
      specificity >= 0.7,
      with = list(delta = 0.1, maximise = "ppv")
    )$threshold
    # One region binds, and the rest are easy.
    rows$p[rows$g > 1] <- (rows$p[rows$g > 1] + 9) / 10
    six <- cut_for(
      rows,
      sensitivity >= 0.75,
      regions = regions_by(g),
      with = list(delta = 0.1)
    )$threshold
    c(
      opposed^2 > 0.3 | 2 * opposed - opposed^2 < 0.7,
      six > 0.5,
      quantile(rows$p[rows$y & rows$g == 1], 0.25) > 0.5,
      !is.na(opposed + six)
    )
  })
  expect_valid(runs[1, ] %in% TRUE, 0.1)
  expect_valid(runs[2, ], 0.1)
  expect_invalid(runs[3, ], 0.1)
  expect_gt(mean(runs[4, ]), 0.7)
})

test_that("only the limits that the choice left alone are called proved", {
  rows <- withr::with_seed(1, calibrated(900))
  proved <- function(...) {
    table <- tidy(cut_for(rows, ...))
    table$metric[table$guarantee == "finite-sample"]
  }
  expect_equal(proved(sensitivity >= 0.8), c("sensitivity", "specificity"))
  expect_equal(proved(flagged <= 0.2, ppv), c("flagged", "ppv"))
  expect_equal(proved(ppv >= 0.7), "ppv")
  expect_equal(proved(flagged <= 0.2, with = list(maximise = "ppv")), "flagged")
  expect_equal(
    proved(specificity >= 0.8, with = list(cluster = "id")),
    "specificity"
  )
  # The other class has no say, even in the last digits.
  moved <- transform(rows, p = ifelse(y, p, p^2))
  expect_identical(
    cut_for(moved, sensitivity >= 0.8)$threshold,
    cut_for(rows, sensitivity >= 0.8)$threshold
  )
})

test_that("maximise takes the best of all that is certified", {
  rows <- withr::with_seed(1, calibrated(900))
  ends <- c(
    cut_for(rows, specificity >= 0.5, with = list(delta = 0.025))$threshold,
    cut_for(rows, sensitivity >= 0.5, with = list(delta = 0.025))$threshold
  )
  wrong <- function(at) mean((rows$p > at) != rows$y)
  best <- min(vapply(rows$p[rows$p >= ends[1] & rows$p <= ends[2]], wrong, 0))
  for (metric in c("accuracy", "error")) {
    fit <- cut_for(
      rows,
      sensitivity >= 0.5,
      specificity >= 0.5,
      regions = regions(g > 0, g < 9),
      with = list(maximise = metric)
    )
    expect_equal(wrong(fit$threshold), best)
  }
  grid <- list(thresholds = 1:9 / 10)
  expect_equal(cut_for(rows, sensitivity >= 0.8, with = grid)$threshold, 0.3)
})

test_that("where there is no threshold, it says why, and abstains", {
  rows <- withr::with_seed(1, calibrated(900))
  fit <- cut_for(rows, sensitivity >= 0.9, specificity >= 0.9)
  expect_match(
    printed(fit),
    "0.9 collide. sensitivity >= 0.9 needs a threshold below 0.2.*be shown"
  )
  expect_equal(glance(fit)$status, "undecided")
  expect_true(all(is.na(c(
    tidy(fit)$threshold,
    predict(fit, rows)$.pred_class
  ))))
  expect_refusal(assert_trusted(fit), "not_trusted", "no threshold")
  expect_draws(autoplot(fit))
  expect_match(printed(cut_for(rows, sensitivity >= 0.999)), "too few events")
  expect_match(printed(cut_for(rows, ppv >= 0.99)), "ppv >= 0.99 cannot be")
  flat <- transform(rows, p = 0.4)
  expect_match(printed(cut_for(flat, sensitivity >= 0.9)), "flagging every row")
  expect_match(printed(cut_for(flat, flagged <= 0.1)), "flagging no row")
  expect_match(printed(cut_for(flat, ppv >= 0.3)), "flagging every row")
})

test_that("what no threshold could serve is refused", {
  rows <- calibrated(50)
  expect_refusal(certify_threshold(rows, y, p), "requirement", "target")
  expect_refusal(cut_for(rows, ppv), "requirement", "target")
  expect_refusal(cut_for(rows, auc >= 0.7), "requirement", "metric of flags")
  expect_refusal(cut_for(rows, mean_of(w, 0:1) <= 0.5), "requirement", "flags")
  expect_refusal(
    cut_for(rows, net_benefit >= 0, with = list(probability = FALSE)),
    "combination"
  )
  expect_refusal(
    cut_for(
      rows,
      ppv >= 0.5,
      regions = regions(g > 0, g > 1),
      with = list(per_region = TRUE)
    ),
    "overlap"
  )
})

test_that("a score on any scale has one answer, from a part set aside", {
  rows <- transform(withr::with_seed(1, calibrated(3000)), p = round(100 * p))
  fits <- lapply(list(rows, rows[3000:1, ]), function(rows) {
    cut_for(rows, ppv >= 0.75, with = list(probability = FALSE))
  })
  expect_identical(fits[[1]], fits[[2]])
  expect_true(fits[[1]]$threshold >= 50 && fits[[1]]$threshold < 65)
  expect_match(printed(fits[[1]]), "placed by 2[0-9]{2} rows")
  # Rows that are all alike are still set aside one by one.
  same <- new_source(data.frame(x = rep(1, 1000)))
  expect_equal(set_aside(same, rows_of(same))$aside$n, 95, tolerance = 0.06)
})

test_that("a monitor watches each region at its own threshold", {
  withr::local_seed(1)
  rows <- transform(calibrated(3000), p = p^g)
  fit <- cut_for(
    rows,
    sensitivity >= 0.8,
    accuracy >= 0.6,
    regions = regions_by(g),
    with = list(per_region = TRUE)
  )
  expect_gt(fit$cuts[[1]], 1.5 * fit$cuts[[2]])
  later <- transform(rows, month = 1, p = ifelse(g == 2, p / 4, p))
  watch <- monitor_regions(fit, later, month)
  expect_equal(tidy(watch)$estimate[1:2], tidy(fit)$estimate[1:2])
  expect_equal(tidy(watch)$alarm[c(1, 3)], c(FALSE, TRUE))
  expect_equal(
    as.character(predict(watch, later[1:2, ])$.status),
    c("trusted", "revoked")
  )
})

test_that("clusters and weights reach the tests", {
  rows <- withr::with_seed(1, calibrated(900))
  plain <- cut_for(rows, specificity >= 0.8)$threshold
  copies <- transform(rows[rep(1:900, 3), ], id = 1:900, w = 1)
  with_copies <- function(...) {
    cut_for(copies, specificity >= 0.8, with = list(...))$threshold
  }
  expect_equal(with_copies(cluster = "id"), plain)
  expect_equal(with_copies(weights = "w", max_weight = 1), with_copies())
  expect_lt(with_copies(cluster = "id", method = "approximate"), plain + 1e-9)
  expect_lt(with_copies(), plain)
})

test_that("a threshold warns where large clusters miss its target", {
  withr::local_seed(1)
  rows <- data.frame(
    id = c(1:500, rep(501:510, each = 200)),
    y = runif(2500) < 0.5
  )
  rows$p <- (runif(2500) + (rows$y & rows$id <= 500)) / 2
  expect_warning(
    certify_threshold(
      rows,
      y,
      p,
      cluster = id,
      require = requirements(sensitivity >= 0.9)
    ),
    class = "vouch_warning_plain_rate"
  )
})

test_that("a threshold says where its score runs backwards", {
  people <- make_people(600)
  words <- function(rows) {
    printed(certify_threshold(
      rows,
      died,
      risk,
      require = requirements(sensitivity >= 0.7)
    ))
  }
  expect_match(words(transform(people, risk = 1 - risk)), "runs backwards")
  expect_no_match(words(people), "runs backwards")
})

test_that("a search cannot game its own metric", {
  withr::local_seed(1)
  noise <- data.frame(p = runif(2000), y = runif(2000) < 0.3)
  expect_refusal(
    cut_for(noise, net_benefit >= 0.2),
    "requirement",
    "its own price"
  )
  expect_refusal(
    cut_for(noise, sensitivity >= 0.5, with = list(maximise = "net_benefit")),
    "requirement"
  )
  priced <- cut_for(noise, net_benefit >= 0.2, with = list(thresholds = 0.3))
  expect_equal(glance(priced)$status, "undecided")

  lucky <- cut_for(noise, flagged <= 0.2, with = list(maximise = "ppv"))
  table <- tidy(lucky)
  expect_gt(table$estimate[table$metric == "ppv"], 0.33)
  expect_equal(is.na(table$lower), table$metric != "flagged")
  expect_match(printed(lucky), "where ppv looked best")
  expect_draws(autoplot(lucky))
  furthest <- cut_for(
    noise,
    flagged <= 0.2,
    with = list(maximise = "sensitivity")
  )
  expect_false(anyNA(tidy(furthest)$lower))
})

test_that("a threshold along the grid must pass in its worst region", {
  rows <- withr::with_seed(1, transform(calibrated(4000), g = 1:2))
  rows$y[rows$g == 2] <- rows$y[rows$g == 2] & 1:2000 %% 2 == 0
  expect_true(is.na(
    cut_for(rows, ppv >= 0.7, regions = regions_by(g))$threshold
  ))
  expect_false(is.na(cut_for(rows[rows$g == 1, ], ppv >= 0.7)$threshold))
})

test_that("each region's own threshold is the one that it would get alone", {
  rows <- withr::with_seed(1, transform(calibrated(600), g = 1:3))
  rows$p <- rows$p^rows$g
  apart <- regions(g == 1, g == 2, g == 3)
  for (maximise in list(NULL, "accuracy", "flagged")) {
    cuts <- function(rows, regions, ...) {
      cut_for(
        rows,
        sensitivity >= 0.5,
        regions = regions,
        with = list(maximise = maximise, ...)
      )$cuts
    }
    alone <- vapply(split(rows, rows$g), cuts, 0, NULL, delta = 0.05 / 3)
    together <- cuts(rows, apart, per_region = TRUE)
    expect_equal(rows$p > together[rows$g], rows$p > unname(alone)[rows$g])
  }
})

test_that("one threshold for all regions is that of the hardest", {
  rows <- withr::with_seed(1, calibrated(4000))
  rows$p[rows$g == 2] <- rows$p[rows$g == 2] / 2
  alone <- function(wanted) {
    vapply(split(rows, rows$g), function(x) cut_for(x, !!wanted)$threshold, 0)
  }
  shared <- function(wanted) {
    cut_for(rows, !!wanted, regions = regions_by(g))$threshold
  }
  specific <- quote(specificity >= 0.9)
  expect_equal(shared(specific), max(alone(specific)))
  sensitive <- quote(sensitivity >= 0.9)
  expect_equal(shared(sensitive), min(alone(sensitive)), tolerance = 1e-3)
})

test_that("a guide starts the chain at a pass that the usual starts miss", {
  # A chain that starts at 0.4 flags too many rows, and one at 0.5 flags none.
  stepped <- function(n) {
    p <- runif(n, 0, 0.48)
    data.frame(p, y = runif(n) < ifelse(p > 0.44, 0.95, 0.05))
  }
  withr::local_seed(1)
  rows <- stepped(3000)
  expect_true(is.na(cut_for(rows, ppv >= 0.8)$threshold))
  guided <- cut_for(rows, ppv >= 0.8, with = list(guide = stepped(3000)))
  expect_equal(guided$threshold, 0.44, tolerance = 0.03)
})
