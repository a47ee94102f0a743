# Every labelling that a class gives to the rows of a matrix, one a column.
all_labellings <- function(name, x) {
  cuts <- function(j) c(-Inf, unique(x[, j]))
  rising <- function(j) outer(x[, j], cuts(j), ">")
  every <- do.call(cbind, lapply(seq_len(ncol(x)), rising))
  switch(
    name,
    increasing = every,
    decreasing = !every,
    stumps = cbind(every, !every),
    finite = x == 2,
    intervals = do.call(
      cbind,
      lapply(cuts(1), function(to) every & x[, 1] <= to)
    ),
    halfspaces = planar_labellings(x)
  )
}

# Points on a small lattice change order only at a few slopes, and these
# directions fall between each two of them.
planar_labellings <- function(x) {
  angles <- seq(0, 2 * pi, length.out = 361)[-1] + 0.001
  scores <- x %*% rbind(cos(angles), sin(angles))
  unique(all_labellings("increasing", scores), MARGIN = 2)
}

as_columns <- function(x) {
  lapply(seq_len(ncol(x)), function(j) as.double(x[, j]))
}

threshold_rows <- function(n, noise = 0) {
  x <- runif(n)
  data.frame(x, y = xor(x > 0.5, runif(n) < noise))
}
