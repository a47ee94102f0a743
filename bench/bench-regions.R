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

race("certify_regions(), 1e6 rows", certify, certify_by_hand, 1, 21)
race(
  "predict(), 1e6 rows",
  function() predict(fit, fresh),
  function() predict_by_hand(table),
  1,
  21
)
