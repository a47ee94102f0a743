# Models `m1`, `m2` and so on, which are right or wrong at some rates of
# `error`. The rows' latent difficulties have a correlation of 0.8.
rival_rows <- function(n, error) {
  shared <- sqrt(0.8) * rnorm(n)
  right <- lapply(error, function(x) shared + sqrt(0.2) * rnorm(n) > qnorm(x))
  data.frame(y = TRUE, setNames(right, paste0("m", seq_along(error))))
}

# Three answers to each question from two systems, which are right 80% and 75%
# of the time, and the verdicts of a judge that is `wrong` at random.
judged_questions <- function(n, wrong = 0.07, first = 0) {
  id <- rep(seq_len(n), each = 3)
  shared <- sqrt(0.5) * rnorm(n)[id]
  right <- function(rate) {
    shared + sqrt(0.2) * rnorm(n)[id] + sqrt(0.3) * rnorm(3 * n) < qnorm(rate)
  }
  rows <- data.frame(id = id + first, a = right(0.8), b = right(0.75))
  rows[c("ja", "jb")] <- lapply(rows[c("a", "b")], function(x) {
    xor(x, runif(3 * n) < wrong)
  })
  rows
}

# The width of PPI++'s 90% interval for the difference of those two systems.
ppi_width <- function(labelled, pool) {
  by_id <- function(rows, a, b) tapply(rows[[a]] - rows[[b]], rows$id, mean)
  truth <- by_id(labelled, "a", "b")
  judged <- by_id(labelled, "ja", "jb")
  more <- by_id(pool, "ja", "jb")
  ratio <- length(truth) / length(more)
  lambda <- cov(truth, judged) / ((1 + ratio) * var(c(judged, more)))
  variance <- var(truth - lambda * judged) + lambda^2 * ratio * var(more)
  2 * qnorm(0.95) * sqrt(variance / length(truth))
}
