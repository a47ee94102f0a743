# A margin is the distance from the estimate to the upper limit, at 0.05 a side.

source("bench/helpers.R")
set.seed(1)

normal <- function(x) stats::qnorm(0.95) * stats::sd(x) / sqrt(length(x))
margins <- function(name, runs, one) {
  found <- rowMeans(replicate(runs, one()))
  cat(sprintf(
    "%s: %.4f against %.4f, ratio %.3f\n",
    name,
    found[[1]],
    found[[2]],
    found[[1]] / found[[2]]
  ))
}
metric_margin <- function(rows, metric, ...) {
  table <- tidy(certify_metrics(
    rows,
    "y",
    "p",
    require = requirements(!!metric),
    ...
  ))
  table$upper - table$estimate
}

margins("500 clusters; normal", 200, function() {
  id <- rep(1:500, sample.int(10, 500, replace = TRUE))
  rows <- data.frame(
    id,
    y = TRUE,
    guess = stats::runif(length(id)) > stats::rbeta(500, 0.5, 5.75)[id]
  )
  table <- tidy(certify_regions(rows, "y", "guess", cluster = "id"))
  c(table$error_upper - table$error, normal(tapply(rows$guess, id, mean)))
})

margins("Brier score; normal", 200, function() {
  rows <- data.frame(p = stats::rbeta(1000, 1, 6))
  rows$y <- stats::runif(1000) < rows$p
  c(metric_margin(rows, "brier"), normal((rows$y - rows$p)^2))
})

margins("Two models; normal", 200, function() {
  u <- stats::runif(1000)
  rows <- data.frame(y = TRUE, new = u > 0.03, old = u < 0.97)
  table <- tidy(compare_models(rows, "y", "new", "old"))
  c(table$upper - table$difference, normal(rows$new - rows$old))
})

margins("Ratio of two groups, mean of both sides; normal", 200, function() {
  rows <- data.frame(
    g = rep(1:2, each = 500),
    flag = stats::runif(1000) < rep(c(0.6, 0.7), each = 500)
  )
  table <- tidy(compare_groups(
    rows,
    estimate = "flag",
    regions = regions_by("g"),
    reference = 2
  ))
  rates <- tapply(rows$flag, rows$g, mean)
  c(
    (table$upper - table$lower) / 2,
    stats::qnorm(0.95) * table$ratio * sqrt(sum((1 - rates) / rates / 500))
  )
})

auc_of <- function(y, score) {
  rows <- data.frame(y, p = stats::plogis(score))
  tidy(certify_metrics(rows, "y", "p", require = requirements("auc")))
}
for (sizes in list(c(200, 1800), c(500, 500))) {
  y <- rep(c(TRUE, FALSE), sizes)
  draw <- function() stats::rnorm(length(y), y * sqrt(2) * stats::qnorm(0.8))
  margins(
    paste("AUC, lower side,", sizes[[1]], "events; DeLong"),
    200,
    function() {
      score <- draw()
      table <- auc_of(y, score)
      delong <- pROC::ci.auc(y, score, conf.level = 0.9, quiet = TRUE)
      c(table$estimate - table$lower, delong[[2]] - delong[[1]])
    }
  )
  score <- draw()
  jittered <- replicate(
    100,
    auc_of(y, score + stats::rnorm(length(y), 0, 1e-3))$lower
  )
  report("  its standard deviation under jitter", stats::sd(jittered))
}

for (wrong in c(0.02, 0.5)) {
  margins(paste("A judge wrong on", wrong, "; no judge"), 60, function() {
    rows <- data.frame(y = stats::runif(101000) < 0.1, p = 0.5)
    rows$judge <- xor(rows$y, stats::runif(101000) < wrong)
    few <- rows[1:1000, ]
    c(
      metric_margin(
        few,
        "prevalence",
        proxy = "judge",
        unlabelled = rows[-(1:1000), -1]
      ),
      metric_margin(few, "prevalence")
    )
  })
}

report(
  "calibrate_shift(), mean width",
  mean(replicate(50, {
    rows <- data.frame(
      p = stats::runif(4000),
      w = ifelse(stats::runif(4000) < 0.3, 5, 1)
    )
    rows$y <- stats::runif(4000) < rows$p
    glance(calibrate_shift(
      rows,
      "y",
      "p",
      weights = "w",
      max_weight = 5,
      bins = 5
    ))$mean_width
  }))
)

hpc <- dataset("hpc_cv", "modeldata")
for (by_label in c(FALSE, TRUE)) {
  report(
    paste("Sets, mean size, by_label =", by_label),
    mean(replicate(50, {
      held <- sample(nrow(hpc), 2000)
      fit <- certify_sets(
        hpc[held, ],
        "obs",
        c("VF", "F", "M", "L"),
        by_label = by_label
      )
      mean(predict(fit, hpc[-held, ])$.pred_size)
    }))
  )
}

fit <- certify_regions(data.frame(y = TRUE, guess = 1:1000 > 50), "y", "guess")
for (error in c(0.15, 0.12)) {
  delays <- replicate(100, {
    wrong <- stats::rbinom(60, 500, rep(c(0.05, error), c(24, 36)))
    rows <- data.frame(
      t = 1:60,
      y = TRUE,
      guess = rep(c(FALSE, TRUE), each = 60),
      k = c(wrong, 500 - wrong)
    )
    match(TRUE, tidy(monitor_regions(fit, rows, "t", counts = "k"))$alarm, 99) -
      24
  })
  report(
    paste("Monitor, median periods to the alarm at", error),
    stats::median(delays)
  )
}

margins("Band of sensitivity, 100 events; Bonferroni's", 200, function() {
  rows <- data.frame(y = rep(c(TRUE, FALSE), c(100, 400)))
  rows$p <- stats::plogis(stats::rnorm(500, 2 * rows$y - 1))
  table <- tidy(certify_curve(rows, "y", "p", metric = "sensitivity"))
  k <- round(100 * table$estimate)
  shared <- stats::qbeta(0.05 / 99, k, 100 - k + 1)
  c(mean(table$estimate - table$lower), mean(table$estimate - shared))
})

rates <- data.frame(
  g = rep(1:2, each = 2),
  flag = c(TRUE, FALSE),
  k = c(180, 20, 20, 180)
)
table <- tidy(compare_groups(
  rates,
  estimate = "flag",
  regions = regions_by("g"),
  reference = 2,
  counts = "k"
))
report("Ratio of 0.9 to 0.1 in 200 rows each: lower", table$lower)
report("  upper", table$upper)
