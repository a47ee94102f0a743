test_that("each metric's range is that of its worst rows", {
  rows <- expand.grid(event = 0:1, flag = 0:1, score = c(0, 0.4, 1))
  rows$wrong <- abs(rows$event - rows$flag)
  for (name in names(Filter(is_summed, known_metrics))) {
    metric <- metric_named(name, 0.75)
    counted <- rows[rep_len(eval(metric$among, rows) == 1, nrow(rows)), ]
    parts <- lapply(metric[c("num", "den")], eval, counted)
    for (ratio in c(0.1, 0.6)) {
      expect_equal(
        range(parts$num - ratio * parts$den),
        c(sum(metric$low * c(1, -ratio)), sum(metric$high * c(1, -ratio))),
        label = name
      )
    }
  }
  ranges <- lapply(names(known_metrics), function(x) {
    metric_range(metric_named(x, 0.75))
  })
  names(ranges) <- names(known_metrics)
  expect_equal(
    Filter(function(x) !identical(x, c(0, 1)), ranges),
    list(
      oe = c(0, Inf),
      net_benefit = c(-3, 1),
      log_loss = c(0, Inf),
      slope = c(-Inf, Inf),
      mae = c(0, Inf),
      rmse = c(0, Inf),
      bias = c(-Inf, Inf),
      mape = c(0, Inf),
      gini = c(-1, 1),
      intercept = c(-Inf, Inf),
      scaled_brier = c(-Inf, 1)
    )
  )
})

test_that("net benefit allows for one unseen false flag at its full price", {
  rows <- data.frame(y = TRUE, p = rep(0.9, 50))
  table <- tidy(certify_metrics(
    rows,
    y,
    p,
    threshold = 0.75,
    require = requirements(net_benefit)
  ))
  expect_equal(table$lower, -3 + 4 * 0.05^(1 / 50))
})

test_that("each metric has its direction", {
  better <- split(
    names(known_metrics),
    vapply(known_metrics, `[[`, "", "better")
  )
  expect_setequal(
    better$lower,
    c(names(error_metrics), "brier", "log_loss", "mae", "rmse", "mape")
  )
  expect_setequal(better$`near 1`, c("oe", "slope"))
  expect_setequal(
    better$higher,
    c(
      "accuracy",
      "sensitivity",
      "specificity",
      "ppv",
      "npv",
      "f1",
      "net_benefit",
      "auc",
      "gini",
      "ks",
      "concordance",
      "scaled_brier"
    )
  )
})

test_that("an amount's range gives each metric that of its worst rows", {
  corners <- expand.grid(actual = c(2, 5), score = c(2, 5))
  for (name in c("mae", "rmse", "bias", "oe")) {
    metric <- known_metrics[[name]]
    metric <- utils::modifyList(metric, metric$of_amount(c(2, 5)))
    values <- eval(metric$num, corners) / eval(metric$den, corners)
    expect_equal(metric_range(metric), range(values), label = name)
  }
})
