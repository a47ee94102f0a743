# A series whose errors have a variance of 1, and are AR(`rho`).
daily_rows <- function(days, rho = 0.8, each = 1) {
  shocks <- rnorm(days + 50, sd = sqrt(1 - rho^2))
  error <- utils::tail(c(stats::filter(shocks, rho, "recursive")), days)
  day <- rep(as.Date("2021-01-01") + seq_len(days) - 1, each = each)
  error <- rep(error, each = each)
  if (each > 1) {
    error <- (error + rnorm(days * each)) / sqrt(2)
  }
  guess <- runif(days * each, 90, 110)
  data.frame(day, month = format(day, "%Y-%m"), guess, y = guess + error)
}
