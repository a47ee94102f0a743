source("bench/helpers.R")

task <- function(rows, label, drop, alpha) {
  list(rows = labelled(rows, label, drop), alpha = alpha)
}

spam <- dataset("spam", "kernlab")
diamonds <- dataset("diamonds", "ggplot2")
tasks <- list(
  spam = task(spam, spam$type == "spam", "type", 0.05),
  diamonds = task(diamonds, diamonds$cut == "Ideal", "cut", 0.1)
)

tree_share <- function(cp, holdout, fresh, features, alpha) {
  holdout$wrong <- as.numeric((holdout$p > 0.5) != holdout$label)
  search <- sample(nrow(holdout), 0.4 * nrow(holdout))
  tree <- rpart::rpart(
    wrong ~ .,
    holdout[search, c(features, "wrong")],
    maxdepth = 3,
    cp = cp,
    xval = 0
  )
  tree$frame$yval <- seq_len(nrow(tree$frame))
  leaf <- predict(tree, holdout[-search, ])
  k <- tapply(holdout$wrong[-search], leaf, sum)
  n <- table(leaf)
  upper <- stats::qbeta(1 - 0.05 / length(n), k + 1, n - k)
  mean(predict(tree, fresh) %in% names(n)[upper <= alpha])
}

shares <- function(seed, task) {
  parts <- scored_parts(task$rows, seed)
  features <- setdiff(names(task$rows), "label")
  fit <- discover_regions(
    parts$holdout,
    "label",
    "p",
    tidyselect::all_of(features),
    alpha = task$alpha,
    goal = "largest"
  )
  status <- predict(fit, parts$fresh)$.status
  c(
    mean(status == "trusted"),
    sapply(
      c(0.01, 0.003, 0),
      tree_share,
      parts$holdout,
      parts$fresh,
      features,
      task$alpha
    )
  )
}

means <- sapply(tasks, function(task) rowMeans(sapply(1:10, shares, task)))
hindsight <- apply(means[-1, ], 2, max)
for (name in names(tasks)) {
  report(paste("Discovery, share,", name), means[1, name])
  report("  the tree, as rpart prunes it", means[2, name])
  report("  the tree, at the best of three prunings", hindsight[[name]])
}
ours <- mean(means[1, ])
report("Discovery, mean share over the tree's", ours / mean(means[2, ]))
report("  over the best-pruned trees'", ours / mean(hindsight))

set.seed(1)
rows <- wide_rows(1e6)
errors <- data.frame(rows[1:20], wrong = as.numeric((rows$p > 0.5) != rows$y))
race(
  "discover_regions(), 1e6 rows, 20 features",
  function() discover_regions(rows, "y", "p", 1:20),
  function() rpart::rpart(wrong ~ ., errors, maxdepth = 3, xval = 0),
  5
)
