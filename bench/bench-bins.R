source("bench/helpers.R")
set.seed(1)

calibrated <- function(n) {
  p <- stats::runif(n)
  data.frame(p, y = as.integer(stats::runif(n) < p))
}

width <- function(rows, bound) {
  table <- tidy(calibrate_bins(rows, "y", "p", bins = 10, bound = bound))
  mean(table$upper - table$lower)
}
widths <- rowMeans(replicate(200, {
  rows <- calibrated(1000)
  c(width(rows, "exact"), width(rows, "bernstein"))
}))
report("Bins, mean width", widths[[1]])
report("Bins, mean width over Bernstein's", widths[[1]] / widths[[2]])

rows <- calibrated(1e6)
fresh <- calibrated(1e6)
by_hand <- function() {
  edges <- stats::quantile(rows$p, 1:14 / 15, names = FALSE)
  bin <- findInterval(rows$p, edges) + 1L
  n <- tabulate(bin, 15)
  k <- tabulate(bin[rows$y == 1L], 15)
  at <- findInterval(fresh$p, edges) + 1L
  list(
    (k / n)[at],
    stats::qbeta(0.05 / 30, k, n - k + 1)[at],
    stats::qbeta(1 - 0.05 / 30, k + 1, n - k)[at]
  )
}
race(
  "calibrate_bins(), 1e6 and 1e6",
  function() predict(calibrate_bins(rows, "y", "p", bins = 15), fresh),
  by_hand,
  21
)
