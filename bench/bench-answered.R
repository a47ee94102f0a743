# Usage: Rscript bench/bench-answered.R [splits]
# The share of the cases that a model may answer, on six real tasks: for the
# last release and for the installed package, on the same draws.

source("bench/helpers.R")

# Six real tasks. A forest is fitted on a third of the complete rows, at most
# 1,500. Its out-of-bag predictions are the guide, and the other rows stand for
# the population.
real_tasks <- function() {
  task <- function(rows, truth, event, alpha, rule_alpha = alpha, drop = NULL) {
    rows <- stats::na.omit(rows)
    label <- rows[[truth]] == event
    list(
      rows = labelled(rows, label, c(truth, drop)),
      alpha = alpha,
      rule_alpha = rule_alpha
    )
  }
  modeldata <- function(name) dataset(name, "modeldata")
  diamonds <- dataset("diamonds", "ggplot2")
  list(
    spam = task(dataset("spam", "kernlab"), "type", "spam", 0.03, 0.05),
    mlc_churn = task(
      modeldata("mlc_churn"),
      "churn",
      "yes",
      0.03,
      drop = "state"
    ),
    credit_data = task(modeldata("credit_data"), "Status", "bad", 0.1),
    wa_churn = task(modeldata("wa_churn"), "churn", "Yes", 0.1),
    cells = task(modeldata("cells"), "class", "WS", 0.1, drop = "case"),
    diamonds = task(diamonds[c(TRUE, FALSE, FALSE), ], "cut", "Ideal", 0.05)
  )
}

guide_and_population <- function(rows) {
  train <- sample(nrow(rows), min(nrow(rows) %/% 3, 1500))
  forest <- ranger::ranger(
    x = rows[train, names(rows) != "label"],
    y = factor(rows$label[train]),
    probability = TRUE,
    num.threads = 2
  )
  rows$p <- predict(forest, rows, num.threads = 2)$predictions[, "TRUE"]
  rows$p[train] <- forest$predictions[, "TRUE"]
  list(guide = rows[train, ], population = rows[-train, ])
}

shares_answered <- function(task, parts, n, guided) {
  population <- parts$population
  holdout <- population[sample(nrow(population), n, replace = TRUE), ]
  share <- function(verb, ...) {
    fit <- withr::with_preserve_seed(
      suppressWarnings(verb(holdout, "label", "p", ...))
    )
    mean(predict(fit, population)$.status == "trusted")
  }
  cutoffs <- function(...) share(certify_cutoffs, alpha = task$alpha, ...)
  rules <- function(...) {
    share(discover_regions, alpha = task$rule_alpha, goal = "largest", ...)
  }
  c(
    cutoffs = cutoffs(),
    cutoffs_guided = if (guided) cutoffs(guide = parts$guide),
    rules = if (!guided) rules(),
    rules_guided = if (guided) rules(guide = parts$guide)
  )
}

if (in_each_version("bench/bench-answered.R")) {
  guided <- "guide" %in% names(formals(certify_cutoffs))
  splits <- as.integer(c(setdiff(commandArgs(TRUE), "child"), 10)[[1]])
  set.seed(1)
  shares <- sapply(real_tasks(), simplify = "array", function(task) {
    each <- replicate(splits, {
      parts <- guide_and_population(task$rows)
      vapply(
        c("500" = 500, "2000" = 2000),
        function(n) {
          rowMeans(replicate(4, shares_answered(task, parts, n, guided)))
        },
        numeric(2 + guided)
      )
    })
    apply(each, 1:2, mean)
  })
  print(round(apply(shares, 1:2, mean), 3))
  print(round(stats::ftable(shares), 2))
}
