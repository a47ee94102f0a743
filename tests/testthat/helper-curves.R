# Rows with a known probability `p`, from a matrix of features.
label_points <- function(x, probability) {
  rows <- as.data.frame(x)
  rows$y <- runif(nrow(rows)) < probability(as.matrix(x))
  rows
}

cube_points <- function(n, d) {
  matrix(runif(n * d), n, dimnames = list(NULL, letters[seq_len(d)]))
}

slope_rows <- function(n, d = 1, seed = 1) {
  withr::local_seed(seed)
  label_points(cube_points(n, d), rowMeans)
}

misses <- function(fit, x, probability) {
  limits <- predict(fit, as.data.frame(x))
  p <- probability(x)
  fit$refuted || any(p < limits$.pred_lower | p > limits$.pred_upper)
}
