# The model of McLernon and others (2023): recurrence or death within five
# years, fitted in Rotterdam. Returns the German cohort, with its `risk`.
german_cohort <- function() {
  testthat::skip_if_not_installed("survival")
  dutch <- survival::rotterdam
  # A death after the end of follow-up for recurrence still counts.
  days <- ifelse(dutch$recur == 1, dutch$rtime, dutch$dtime)
  dutch$status <- pmax(dutch$recur, dutch$death) * (days / 365.25 <= 5)
  dutch$years <- pmin(days / 365.25, 5)
  german <- survival::gbsg
  german$years <- german$rfstime / 365.25
  german$size <- cut(german$size, c(0, 20, 50, Inf), levels(dutch$size))
  model <- survival::coxph(
    survival::Surv(years, status) ~ size +
      I(grade == 3) +
      splines::ns(pmin(nodes, 19), knots = 1, Boundary.knots = c(0, 9)),
    dutch
  )
  curves <- survival::survfit(model, german, se.fit = FALSE)
  german$risk <- 1 - as.vector(summary(curves, times = 5)$surv)
  german
}

# Rows whose `risk` of the event by time 1 is right. At the default `loss`, 40%
# are censored before then.
followed_rows <- function(n, loss = 0.65, competing = 0) {
  hazard <- rep_len(c(0.15, 0.4, 0.9), n)[sample.int(n)]
  ends <- cbind(rexp(n, loss), rexp(n, hazard), rexp(n) / competing)
  total <- hazard + competing
  data.frame(
    time = pmin(do.call(pmin, asplit(ends, 2)), 2),
    status = (max.col(-ends, "first") - 1) *
      (do.call(pmin, asplit(ends, 2)) < 2),
    risk = hazard / total * (1 - exp(-total)),
    chance = ends[, 1]
  )
}

# Rows whose `p` is the true risk by day 100, and that `could` be followed for
# so many days.
enrolled_rows <- function(n = 2000, seed = 1) {
  withr::local_seed(seed)
  p <- rbeta(n, 1, 2)
  could <- round(runif(n, 20, 400))
  event <- rexp(n, -log(1 - p) / 100)
  data.frame(
    id = seq_len(n),
    p,
    could,
    time = ceiling(pmin(event, could)),
    st = as.integer(event <= could),
    x = runif(n, 20, 90)
  )
}

risk_by <- function(rows, truth, ...) {
  wanted <- requirements("prevalence")
  tidy(certify_metrics(rows, !!truth, "p", require = wanted, ...))$estimate
}

# Rows whose O/E by time 1 is 1.35. The riskiest leave soonest, as much more so
# as `pull` says.
leaving_rows <- function(n, pull = 1) {
  p <- 0.9 * rbeta(n, 1.2, 4) + 0.001
  event <- rexp(n, -log(1 - p))
  left <- rexp(n, (p / mean(p))^pull)
  data.frame(
    time = pmin(event, left, 9),
    st = event <= pmin(left, 9),
    risk = p / 1.35
  )
}
