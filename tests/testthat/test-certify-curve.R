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
  table <- tidy(certify_curve(people, died, age, probability = FALSE))
  table <- table[table$metric == "sensitivity", ]
  ages <- people$age[people$died]
  expect_equal(table$estimate, 1 - ecdf(ages)(table$threshold))
  fixed <- certify_curve(
    people,
    died,
    age,
    probability = FALSE,
    thresholds = table$threshold
  )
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
