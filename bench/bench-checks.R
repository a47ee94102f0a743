# The checks of a sample's assumptions: how often each fires on sound rows, and
# on the fault that it looks for.

source("bench/helpers.R")
for (file in c("survival", "days")) {
  source(sprintf("tests/testthat/helper-%s.R", file))
}
RNGkind("L'Ecuyer-CMRG")

# A check fires by a refusal or by a warning of one of these kinds.
fires <- function(code) {
  fired <- function(sign) TRUE
  tryCatch(
    is.null(code),
    vouch_error_population = fired,
    vouch_warning_dependent_days = fired,
    vouch_warning_informative_censoring = fired,
    vouch_error_event_by = function(sign) {
      grepl("tells of the outcome", conditionMessage(sign)) || stop(sign)
    }
  )
}

repeated <- function(runs, work) {
  set.seed(1)
  simplify2array(parallel::mclapply(seq_len(runs), function(run) work()))
}

count <- function(name, runs, work) {
  fired <- repeated(runs, function() fires(work()))
  cat(sprintf("%s: %d of %d\n", name, sum(fired), runs))
}

runs <- as.integer(c(commandArgs(trailingOnly = TRUE), 2000)[[1]])
risk <- requirements("prevalence")

entered <- function(n) {
  rows <- enrolled_rows(n, sample.int(1e9, 1))
  certify_metrics(
    rows,
    event_by("time", "st", 100, follow_up = "could"),
    "p",
    require = risk
  )
}
count("Follow-up, sound, 2,000 rows in whole days", runs, function() {
  entered(2000)
})
count("Follow-up, sound, 100 rows", runs, function() entered(100))
colon <- survival::colon
colon <- transform(
  colon[colon$etype == 1, ],
  last = colon$time[colon$etype == 2],
  p = 0.2
)
count(
  "Follow-up to death or last contact, 200 of colon's rows",
  200,
  function() {
    recurred <- event_by(time, status, 1826, follow_up = last)
    certify_metrics(
      colon[sample(nrow(colon), 200), ],
      recurred,
      p,
      require = risk
    )
  }
)

ratio <- function(rows, censoring = "pooled", ...) {
  truth <- event_by("time", "st", 1, censoring = censoring)
  certify_metrics(rows, truth, "risk", require = requirements("oe"), ...)
}
count("Censoring, sound, 1,000 rows", runs, function() {
  ratio(leaving_rows(1000, 0))
})
count("Censoring, sound, times in quarters", runs, function() {
  rows <- leaving_rows(1000, 0)
  event <- ceiling(4 * rexp(1000, -log(1 - 1.35 * rows$risk))) / 4
  left <- ceiling(4 * rexp(1000)) / 4
  ratio(transform(rows, time = pmin(event, left), st = event <= left))
})
count("Censoring, sound, 20 sites that close at once", runs, function() {
  site <- rep(1:20, each = 50)
  risk <- runif(20, 0.1, 0.5)[site] * runif(1000, 0.8, 1.2)
  event <- rexp(1000, -log(1 - risk))
  left <- sample(c(2, runif(19, 0.3, 1.5)))[site]
  ratio(
    data.frame(site, risk, time = pmin(event, left), st = event <= left),
    cluster = site
  )
})
count("Censoring, sound, weights that follow the score", runs, function() {
  ratio(transform(leaving_rows(1000, 0), w = 1 + 20 * risk), weights = w)
})
for (n in c(200, 4000)) {
  count(
    sprintf("Censoring in step with the risk, %d rows", n),
    200,
    function() ratio(leaving_rows(n))
  )
}
count("The same, 4,000 rows in bands", 200, function() {
  ratio(leaving_rows(4000), "score")
})
for (censoring in c("pooled", "score")) {
  found <- repeated(400, function() {
    table <- tidy(suppressWarnings(ratio(leaving_rows(4000), censoring)))
    c(table$estimate, table$upper < 1.35, table$lower > 1.35)
  })
  cat(
    "O/E of 1.35,",
    censoring,
    ": estimate; misses below and above",
    signif(rowMeans(found), 3),
    "\n"
  )
}

intervals <- function(rows, ...) certify_intervals(rows, "y", "guess", ...)
count("Days, sound, 365 of one row", runs, function() {
  intervals(daily_rows(365, 0))
})
count("Days, sound, lognormal errors on uneven days", runs, function() {
  rows <- daily_rows(200, 0)[sample(200, 1500, TRUE, exp(rnorm(200))), ]
  intervals(transform(rows, y = guess + exp(2 * rnorm(1500))))
})
count("Days, sound, a trend, a season and weekends", runs, function() {
  at <- sample(730, 4000, TRUE)
  drift <- at / 365 + sin(at / 58) + (at %% 7 < 2)
  intervals(transform(
    daily_rows(730, 0)[at, ],
    y = guess + drift + rnorm(4000)
  ))
})
count("Days, sound, a date of birth and 2% events", runs, function() {
  age <- runif(2000, 20, 90)
  rows <- data.frame(
    born = Sys.Date() - round(365 * age),
    p = plogis((age - 95) / 8) / 2
  )
  certify_regions(transform(rows, y = runif(2000) < p), y, p)
})
for (days in c(200, 365, 1000)) {
  count(sprintf("AR(0.8) errors, %d days", days), 200, function() {
    intervals(daily_rows(days))
  })
}
count("AR(0.8) in half the variance, 100 days of 20 rows", 200, function() {
  intervals(daily_rows(100, each = 20))
})
fit <- withr::with_seed(1, intervals(daily_rows(1000, 0)))
for (rho in c(0, 0.8)) {
  count(
    sprintf("A monitor of 24 months, AR(%g)", rho),
    if (rho == 0) runs else 200,
    function() {
      monitor_regions(fit, daily_rows(730, rho), month)
    }
  )
}

pool <- withr::with_seed(
  1,
  data.frame(
    site = rep(c("big", "small"), c(9500, 500)),
    desk = sample(20, 1e4, TRUE),
    sex = 1:2,
    p = runif(1e4)
  )
)
audit <- function(rows) {
  rows <- transform(rows[names(pool)], y = TRUE)
  certify_metrics(
    rows,
    "y",
    "p",
    population = pool,
    require = requirements("ppv")
  )
}
count("A simple draw of 500 is refused", runs, function() {
  audit(pool[sample(1e4, 500), ])
})
count("A draw of 500 by site, without its weights", 200, function() {
  audit(suppressMessages(draw_labels(pool, 500, p, regions_by(site))))
})

set.seed(1)
plain <- scored_rows(1e6)
dated <- transform(plain, day = Sys.Date() + sample(700, 1e6, TRUE))
race(
  "certify_regions() with a column of dates, against without",
  function() certify_regions(dated, "y", "p", regions_by("group")),
  function() certify_regions(plain, "y", "p", regions_by("group"))
)
