people <- transform(make_people(800), id = 1:800 %/% 2)

test_that("each point of a curve is what certify_metrics() gives there", {
  metrics <- c("sensitivity", "ppv", "f1", "net_benefit")
  for (cluster in list(NULL, "id")) {
    curve <- tidy(certify_curve(
      people,
      died,
      risk,
      regions_by(sex),
      metric = metrics,
      thresholds = c(0.6, 0.2),
      adjust = "none",
      cluster = !!cluster
    ))
    point <- tidy(certify_metrics(
      people,
      died,
      risk,
      regions_by(sex),
      require = requirements(!!!metrics),
      threshold = 0.6,
      adjust = "none",
      cluster = !!cluster
    ))
    shared <- c("region", "metric", "n", "estimate", "lower", "upper")
    expect_equal(curve[curve$threshold == 0.6, shared], point[shared])
  }
  rate <- mean(people$died[people$sex == "F"])
  expect_equal(
    tidy(certify_curve(
      people[people$sex == "F", ],
      died,
      risk,
      metric = "net_benefit",
      thresholds = 0.2
    ))$treat_all,
    rate - (1 - rate) / 4
  )
})

test_that("the band holds along the whole curve, and pointwise limits do not", {
  withr::local_seed(1)
  missed <- replicate(8, {
    rows <- data.frame(p = runif(4000), run = 1:10)
    rows$y <- runif(4000) < rows$p
    vapply(
      c("regions", "none"),
      function(adjust) {
        table <- tidy(certify_curve(
          rows,
          y,
          p,
          regions_by(run),
          adjust = adjust
        ))
        t <- table$threshold
        truth <- ifelse(table$metric == "sensitivity", 1 - t^2, 2 * t - t^2)
        as.vector(tapply(table$lower > truth, table$run, any))
      },
      logical(10)
    )
  })
  expect_valid(missed[, 1, ], 0.05)
  expect_invalid(missed[, 2, ], 0.05)
})

test_that("a marker's curve has the estimates of all the rows", {
  curve <- function(...) {
    certify_curve(
      people,
      died,
      age,
      probability = FALSE,
      metric = c("sensitivity", "ppv"),
      ...
    )
  }
  table <- tidy(curve())
  table <- table[table$metric == "sensitivity", ]
  ages <- people$age[people$died]
  expect_equal(table$estimate, 1 - ecdf(ages)(table$threshold))
  fixed <- curve(thresholds = table$threshold)
  expect_gt(mean(tidy(fixed)$lower[seq_len(nrow(table))] - table$lower), 0)
})

test_that("each kind of curve draws, and none predicts", {
  kinds <- list(c("ppv", "sensitivity"), "net_benefit", c("flagged", "npv"))
  for (metric in kinds) {
    fit <- certify_curve(people, died, risk, regions_by(sex), metric = metric)
    expect_draws(autoplot(fit))
  }
  expect_refusal(predict(fit, people), "argument", "certify_threshold")
  expect_refusal(
    certify_curve(people, died, risk, metric = "auc"),
    "requirement"
  )
})

test_that("the thresholds lie among the scores, however small those are", {
  withr::local_seed(1)
  rows <- data.frame(p = runif(3000, 0, 0.004))
  rows$y <- runif(3000) < 50 * rows$p
  fit <- certify_curve(rows, y, p)
  expect_true(all(tidy(fit)$threshold < 0.004))
  expect_gt(length(unique(tidy(fit)$estimate)), 100)
  expect_equal(unique(tidy(fit)$guarantee), "approximate")
  expect_match(printed(fit), "For a guarantee, give `thresholds`")
  expect_equal(
    tidy(certify_curve(local_table(rows), y, p))$threshold < 0.004,
    tidy(fit)$threshold < 0.004
  )
  given <- certify_curve(rows, y, p, thresholds = 1:3 / 1000)
  expect_equal(glance(given)$guarantee, "finite-sample")
})

test_that("infinite scores are only the highest and the lowest", {
  rows <- transform(make_people(900), odds = qlogis(round(risk, 1)))
  rows$odds[rows$risk > 0.7] <- Inf
  finite <- transform(rows, odds = pmin(pmax(odds, -50), 50))
  flags <- function(rows, ...) {
    fit <- certify_threshold(
      rows,
      died,
      odds,
      probability = FALSE,
      require = requirements(...)
    )
    expect_equal(glance(fit)$status, "trusted")
    expect_match(printed(fit), "Flag where")
    predict(fit, rows)$.pred_class
  }
  expect_equal(
    flags(rows, sensitivity >= 0.8),
    flags(finite, sensitivity >= 0.8)
  )
  expect_equal(
    flags(rows, specificity >= 0.4),
    flags(finite, specificity >= 0.4)
  )
  expect_equal(flags(rows, ppv >= 0.3), flags(finite, ppv >= 0.3))
  curve <- function(rows) {
    tidy(certify_curve(
      rows,
      died,
      odds,
      probability = FALSE,
      thresholds = -1:1
    ))
  }
  expect_equal(curve(rows), curve(finite))
  expect_draws(autoplot(certify_curve(rows, died, odds, probability = FALSE)))
})

test_that("a sweep counts each side of any threshold as a comparison would", {
  withr::local_seed(1)
  for (n in c(20, 3000)) {
    score <- sample(
      c(rnorm(n) * 10^sample(-200:200, n, TRUE), 1 + 1:n * 1e-15, 0, -0, Inf),
      2 * n,
      TRUE
    )
    cell <- sample(c(1:2, NA), 2 * n, TRUE)
    flag <- runif(2 * n) < 0.4
    grid <- sort(unique(sample(score[is.finite(score)], 9)))
    for (mass in list(NULL, runif(2 * n))) {
      expected <- sapply(grid, function(at) {
        xtabs(
          mass %||% rep(1, 2 * n) ~ factor(flag, c(FALSE, TRUE)) +
            factor(score > at, c(FALSE, TRUE)) +
            cell
        )
      })
      for (bins in list(NULL, grid)) {
        sweep <- cpp_sweep(cell, 2L, list(flag), score, mass, bins, 2L)
        expect_equal(
          cpp_count_sides(sweep, 2L, rep(grid, each = 2)),
          c(expected)
        )
      }
    }
    sweep <- cpp_sweep(cell, 2L, list(flag), score, NULL, NULL, 2L)
    distinct <- lapply(split(score, cell), function(x) sort(unique(x)))
    expect_equal(cpp_distinct_scores(sweep, 2L)$score, unname(unlist(distinct)))
  }
})

test_that("a baseline has the curve that it would have at half of delta", {
  rows <- make_people(400)
  rows$old <- plogis(qlogis(rows$risk) + sin(1:400))
  rows$old[[1]] <- NA
  curve <- function(data, estimate, ...) {
    certify_curve(data, "died", !!estimate, regions_by("sex"), ...)
  }
  settings <- list(
    list(),
    list(metric = "net_benefit", thresholds = 1:3 / 10),
    list(metric = c("ppv", "npv"), probability = FALSE),
    list(thresholds = 0.3, cluster = "age")
  )
  for (setting in settings) {
    both <- rlang::exec(
      curve,
      rows,
      "risk",
      !!!setting,
      baseline = "old",
      na_rm = TRUE
    )
    alone <- lapply(c("risk", "old"), function(name) {
      fit <- rlang::exec(curve, rows[-1, ], name, !!!setting, delta = 0.025)
      cbind(tidy(fit), model = name)
    })
    same <- c("region", "threshold", "estimate", "lower", "upper", "model")
    expect_equal(
      as.data.frame(tidy(both)[same]),
      do.call(rbind, alone)[same]
    )
    expect_match(printed(both), "for the baseline, old.* old ")
    expect_draws(autoplot(both))
  }
  rows <- rows[-1, ]
  expect_equal(
    tidy(curve(local_table(rows), "risk", baseline = old)),
    tidy(curve(rows, "risk", baseline = old))
  )
  rows$.pred_FALSE <- 1 - rows$old
  expect_refusal(curve(rows, "risk", baseline = .pred_FALSE), "event")
})
