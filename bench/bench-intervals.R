source("bench/helpers.R")
set.seed(1)

surface <- function(n, d) {
  rows <- as.data.frame(matrix(stats::runif(n * d), n))
  rows$y <- stats::runif(n) <
    stats::plogis(6 * sqrt(d) * (rowMeans(rows) - 0.5))
  rows
}
mean_width <- function(fit, fresh) {
  limits <- predict(fit, fresh)
  mean(limits$.pred_upper - limits$.pred_lower)
}

for (n in c("1e4", "1e5")) {
  for (d in 1:3) {
    widths <- replicate(10, {
      fit <- learn_lipschitz(surface(as.numeric(n), d), y ~ ., 1.5)
      mean_width(fit, surface(1e4, d))
    })
    report(
      sprintf("Lipschitz width, %s rows, d = %d", n, d),
      mean(widths)
    )
  }
}

ramp <- function(n) {
  x <- stats::runif(n)
  data.frame(x, y = as.integer(stats::runif(n) < x))
}
peer_band <- function(rows, digits = 3, nc = FALSE) {
  calibrationband::calibration_bands(
    rows$x,
    rows$y,
    alpha = 0.05,
    method = "round",
    digits = digits,
    nc = nc
  )$bands
}
peer_limits <- function(band, x) {
  step <- function(y, ...) {
    stats::approx(band$x, y, x, "constant", ties = "ordered", ...)$y
  }
  list(
    lower = step(band$lwr, yleft = 0, rule = 2),
    upper = step(band$upr, f = 1, yright = 1, rule = 2)
  )
}
peer_width <- function(digits, rows, x) {
  limits <- peer_limits(peer_band(rows, digits), x)
  mean(limits$upper - limits$lower)
}

for (n in c("1e3", "1e4", "1e5")) {
  widths <- rowMeans(replicate(5, {
    rows <- ramp(as.numeric(n))
    fresh <- ramp(1e4)
    c(
      mean_width(learn_monotone(rows, y ~ x), fresh),
      vapply(2:3, peer_width, numeric(1), rows, fresh$x)
    )
  }))
  report(paste("Monotone width,", n, "rows"), widths[[1]])
  report(
    "  calibrationband, the better of 2 and 3 digits",
    min(widths[-1])
  )
}

rows <- ramp(1e6)
fresh <- ramp(1e6)
race(
  "learn_monotone(), 1e6 and 1e6",
  function() predict(learn_monotone(rows, y ~ x), fresh),
  function() peer_limits(peer_band(rows), fresh$x),
  3
)

rows <- surface(1e6, 2)
fresh <- surface(1e6, 2)
race(
  "learn_lipschitz(), d = 2, 1e6 and 1e6",
  function() predict(learn_lipschitz(rows, y ~ ., 1.5), fresh),
  function() FNN::get.knnx(as.matrix(rows[1:2]), as.matrix(fresh[1:2]), k = 10),
  3
)
