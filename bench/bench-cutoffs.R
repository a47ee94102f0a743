source("bench/helpers.R")
spam <- get(utils::data("spam", package = "kernlab"))
spam$cell <- interaction(
  cut(spam$capitalTotal, c(0, 53, 183, Inf)),
  spam$charDollar > 0,
  spam$charExclamation > 0
)

bonferroni_share <- function(holdout, fresh) {
  grid <- 5:9 / 10
  level <- 0.05 / (nlevels(holdout$cell) * length(grid))
  cutoffs <- vapply(
    split(holdout, holdout$cell),
    function(rows) {
      answered <- outer(pmax(rows$p, 1 - rows$p), grid, ">=")
      k <- colSums(answered & (rows$p > 0.5) != (rows$type == "spam"))
      min(Inf, grid[stats::pbinom(k, colSums(answered), 0.1) <= level])
    },
    numeric(1)
  )
  mean(pmax(fresh$p, 1 - fresh$p) >= cutoffs[fresh$cell])
}

shares <- rowMeans(sapply(1:10, function(seed) {
  set.seed(seed)
  part <- sample(rep(c("train", "holdout", "fresh"), c(1601, 2000, 1000)))
  forest <- ranger::ranger(
    type ~ . - cell,
    spam[part == "train", ],
    probability = TRUE,
    num.threads = 2
  )
  spam$p <- predict(forest, spam, num.threads = 2)$predictions[, "spam"]
  parts <- split(spam, part)
  fit <- certify_cutoffs(
    parts$holdout,
    "type",
    "p",
    regions_by("cell"),
    event = "spam"
  )
  c(
    mean(predict(fit, parts$fresh)$.status == "trusted"),
    bonferroni_share(parts$holdout, parts$fresh)
  )
}))
report("Cutoffs, share answered", shares[[1]])
report("  Bonferroni's", shares[[2]])
