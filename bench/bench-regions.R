source("bench/helpers.R")
library(data.table)
setDTthreads(1)
set.seed(1)

holdout <- as.data.table(scored_rows(1e6))
fresh <- as.data.table(scored_rows(1e6))
alpha <- 0.085

certify <- function() {
  certify_regions(holdout, y, p, regions_by(group), alpha = alpha) # nolint
}
# nolint start: object_usage_linter. data.table looks names up in its columns.
certify_by_hand <- function() {
  table <- holdout[, list(n = .N, k = sum((p > 0.5) != y)), keyby = group]
  table[, upper := qbeta(1 - 0.05 / .N, k + 1, n - k)]
  table[, lower := qbeta(0.05 / .N, k, n - k + 1)]
  table[, trusted := upper <= alpha]
}
predict_by_hand <- function(table) {
  trusted <- table[fresh, trusted, on = "group"]
  data.table(class = fifelse(trusted, fresh$p > 0.5, NA), trusted)
}
# nolint end

fit <- certify()
table <- certify_by_hand()
stopifnot(all.equal(tidy(fit)$error_upper, table$upper))

race(
  "predict(), 1e6 rows",
  function() predict(fit, fresh),
  function() predict_by_hand(table),
  21
)

holdout$id <- sample.int(2e5, 1e6, replace = TRUE)
holdout$group <- holdout$id %% 100L
# nolint start: object_usage_linter. data.table looks names up in its columns.
clusters_by_hand <- function() {
  holdout[, wrong := (p > 0.5) != y]
  means <- holdout[, list(rate = mean(wrong)), by = list(group, id)]
  table <- means[,
    list(rate = mean(rate), error = sd(rate) / sqrt(.N)),
    keyby = group
  ]
  table[, upper := rate + qnorm(1 - 0.05 / .N) * error]
}
race(
  "certify_regions(), 2e5 clusters",
  function() certify_regions(holdout, y, p, regions_by(group), cluster = id),
  clusters_by_hand,
  11
)
# nolint end
