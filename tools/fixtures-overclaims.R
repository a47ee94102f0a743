# Saves a fit of each kind that vouch 0.3.0 got wrong, for the test that each
# warns when it is opened. Run it with that release first on the library path.

library(vouch)
stopifnot(packageVersion("vouch") == "0.3.0")
for (file in list.files("tests/testthat", "^helper", full.names = TRUE)) {
  source(file)
}

set.seed(1)
cohort <- enrolled_rows(600)
cohort$s <- haven::labelled(1 - cohort$st, c(Event = 0, Censored = 1))
cohort$CNSR <- (1 - cohort$st) * 1:2
cohort$.status <- cohort$x > 50
people <- make_people(2000)
noise <- data.frame(p = runif(2000), y = runif(2000) < 0.3)
many <- data.frame(
  g = rep(1:40, each = 1000),
  y = TRUE,
  k = 1:1000 > rep(c(120, 99), c(1000, 39000))
)
grades <- data.frame(
  g = rep(1:2, c(5000, 300)),
  p = 0.05,
  y = 1:5300 %% 25 == 0,
  year = 1
)
by_day <- event_by(time, st, 100)
risk_of <- function(truth, ...) {
  certify_metrics(
    cohort,
    !!truth,
    "p",
    ...,
    require = requirements("prevalence" <= 0.5)
  )
}

fits <- suppressWarnings(list(
  follow_up = risk_of(event_by(time, st, 100, follow_up = could)),
  labelled = risk_of(event_by(time, s, 100)),
  cdisc = risk_of(event_by(time, CNSR, 100, cause = 0, censored = 1)),
  flipped = risk_of(by_day, event = FALSE),
  own_name = risk_of(by_day, regions_by(.status)),
  void = certify_regions(
    people,
    died,
    risk,
    scan_regions(people, died, risk),
    alpha = 0.6
  ),
  bin = calibrate_bins(
    data.frame(p = 0.001, y = 1:2000 <= 6),
    y,
    p,
    breaks = 0:1
  ),
  price = certify_threshold(
    noise,
    y,
    p,
    require = requirements(net_benefit >= 0.2)
  ),
  peak = certify_threshold(
    noise,
    y,
    p,
    require = requirements(flagged <= 0.2),
    maximise = "ppv"
  ),
  by_label = certify_metrics(
    people,
    died,
    risk,
    threshold = 0.2,
    by_label = TRUE,
    require = requirements(net_benefit)
  ),
  by_chance = certify_regions(many, y, k, regions_by(g), adjust = "none"),
  stream = compare_models(
    transform(noise, sure = 0.1 + 0.8 * y),
    y,
    sure,
    p,
    metric = "auc"
  ),
  monitor = monitor_regions(
    certify_metrics(
      grades,
      y,
      p,
      regions_by(g),
      require = requirements(oe <= 1.25)
    ),
    grades,
    year
  )
))
saveRDS(fits, "tests/testthat/fixtures/overclaims-3.rds", compress = "xz")
