near_one <- requirements(between(oe, 0.8, 1.25))

test_that("a follow-up that tells the outcome is refused at every door", {
  skip_if_not_installed("survival")
  colon <- survival::colon
  rows <- transform(
    colon[colon$etype == 1, ],
    last = colon$time[colon$etype == 2],
    p = 0.2
  )
  recurred <- event_by(time, status, 1826, follow_up = last)
  wanted <- requirements(prevalence <= 0.25)
  for (data in list(rows, local_table(rows))) {
    expect_refusal(
      certify_metrics(data, recurred, p, require = wanted),
      "event_by",
      "last tells of the outcome"
    )
  }
  gaps <- transform(
    rows,
    status = replace(status, which(last < 1826)[1:40], NA)
  )
  expect_refusal(risk_by(gaps, recurred), "event_by", "tells")
  expect_refusal(calibrate_bins(rows, recurred, p), "event_by", "tells")
  expect_refusal(certify_cutoffs(rows, recurred, p), "event_by", "tells")

  died <- event_by(time, st, 100, follow_up = could)
  fit <- certify_metrics(
    enrolled_rows(),
    died,
    p,
    require = requirements(prevalence <= 0.5)
  )
  later <- transform(enrolled_rows(seed = 2), month = id %% 2)
  expect_no_error(monitor_regions(fit, local_table(later), month))
  soon <- later$st == 1 & later$time < 70
  later$could[soon] <- later$time[soon] + 20
  expect_refusal(monitor_regions(fit, later, month), "event_by", "tells")
})

test_that("a follow-up that is too short, or leaves no row, is refused", {
  rows <- enrolled_rows()
  died <- event_by(time, st, 100, follow_up = could)
  risk <- risk_by(rows, died)
  expect_equal(risk_by(transform(rows, could = pmin(could, 100)), died), risk)
  short <- rows
  short$could[c(3, 8)] <- short$time[c(3, 8)] - 0.5
  expect_refusal(risk_by(short, died), "event_by", "shorter .* in rows 3, 8")
  expect_refusal(risk_by(local_table(short), died), "event_by", "shorter")
  expect_refusal(risk_by(transform(rows, time = NA), died), "missing")

  fit <- certify_metrics(
    rows,
    died,
    p,
    require = requirements(prevalence <= 0.5),
    method = "anytime"
  )
  young <- transform(subset(enrolled_rows(seed = 2), could < 100), month = 1)
  expect_refusal(update(fit, young), "event_by", "none of these rows")
  expect_refusal(monitor_regions(fit, young, month), "event_by", "none of")
})

test_that("regions that enrolled at different times may differ in risk", {
  rows <- rbind(
    transform(subset(enrolled_rows(), p < 0.3), site = "old"),
    transform(
      subset(enrolled_rows(seed = 2), p > 0.3 & could < 130),
      site = "new"
    )
  )
  died <- event_by(time, st, 100, follow_up = could)
  expect_no_error(risk_by(rows, died, regions = regions_by(site)))
  expect_refusal(risk_by(rows, died), "event_by", "tells")
})

test_that("censoring that follows the score voids every kind of fit", {
  withr::local_seed(1)
  rows <- transform(leaving_rows(4000), old = runif(4000), g = 1:2)
  by_one <- event_by(time, st, 1)
  voided <- function(code) {
    expect_warning(fit <- code, class = "vouch_warning_informative_censoring")
    expect_match(printed(fit), "censoring = \"score\"", fixed = TRUE)
    expect_false("trusted" %in% tidy(fit)[["status"]])
    fit
  }
  fit <- voided(certify_metrics(rows, by_one, risk, require = near_one))
  expect_lt(tidy(fit)$upper, 1.25)
  expect_error(
    assert_trusted(fit, allow_undecided = TRUE),
    class = "vouch_error"
  )
  voided(certify_regions(local_table(rows), by_one, risk, alpha = 0.4))
  voided(certify_threshold(
    rows,
    by_one,
    risk,
    require = requirements(sensitivity >= 0.5)
  ))
  voided(certify_curve(rows, by_one, risk, thresholds = 1:2 / 10))
  voided(compare_models(rows, by_one, old, risk, metric = "auc"))
  voided(compare_groups(rows, by_one, risk, regions_by(g), metric = "oe"))
  voided(scan_regions(rows, by_one, risk, old))
  voided(calibrate_bins(rows, by_one, risk, breaks = 0:1))
  # Each bin has a curve of its own.
  expect_no_warning(calibrate_bins(rows, by_one, risk, bins = 10))
})

test_that("bands of the score remove the bias, in memory and in a database", {
  withr::local_seed(1)
  rows <- leaving_rows(20000)
  banded <- event_by(time, st, 1, censoring = "score")
  wanted <- requirements(between(oe, 0.8, 1.25), prevalence, auc, sensitivity)
  certify <- function(data) {
    certify_metrics(data, banded, risk, threshold = 0.2, require = wanted)
  }
  expect_no_warning(fit <- certify(rows))
  expect_equal(tidy(fit)$estimate[[1]], 1.35, tolerance = 0.03)
  expect_equal(glance(fit)$status, "untrusted")
  expect_match(printed(fit), "censoring depends on the estimate alone")
  rows <- rows[1:3000, ]
  lazy <- local_table(rows)
  expect_equal(tidy(certify(lazy)), tidy(certify(rows)))
  expect_equal(
    risk_by(dplyr::mutate(lazy, p = risk), banded),
    tidy(certify(rows))$estimate[[2]]
  )
  curve <- function(data) {
    tidy(certify_curve(data, banded, risk, thresholds = 1:2 / 10))
  }
  expect_equal(curve(lazy), curve(rows))
  expect_refusal(
    certify_metrics(rows, banded, require = requirements(prevalence)),
    "combination"
  )
})

test_that("with a score of few values, each has its Kaplan-Meier curve", {
  skip_if_not_installed("survival")
  withr::local_seed(1)
  rows <- transform(followed_rows(900), p = risk)
  curves <- survival::survfit(survival::Surv(time, status) ~ p, rows)
  expect_equal(
    risk_by(rows, event_by(time, status, 1, censoring = "score")),
    weighted.mean(1 - summary(curves, times = 1)$surv, curves$n)
  )
})

test_that("bands are joined until five rows of each reach the horizon", {
  followed <- as.double(1:400 <= 205)
  bands <- risk_bands(1:400, rep(1, 400), followed)
  expect_equal(tabulate(bands), c(229, 57, 57, 57))
  # Exactly five will do, on either side; and 100 rows make two bands.
  five <- 1:100 %in% c(1:5, 96:100) + 0
  expect_equal(risk_bands(1:100, rep(1, 100), five), rep(2:1, each = 50))
  source <- new_source(
    data.frame(x = 1:4),
    counts = c(5, 45, 45, 5),
    columns = list(followed = "x"),
    recipe = list(truth = list(censoring = "score"))
  )
  values <- list(score = 1:4, followed = c(0, -1, -1, 0), known = TRUE)
  expect_equal(censoring_cells(source, values, rep(1L, 4)), c(2, 2, 1, 1))
  twice <- list(
    score = rep(1:4, 2),
    followed = rep(values$followed, 2),
    known = TRUE
  )
  both <- replace(source, "counts", list(rep(source$counts, 2)))
  expect_equal(
    censoring_cells(both, twice, rep(1:2, each = 4)),
    c(2, 2, 1, 1, 4, 4, 3, 3)
  )
  values$followed[[1]] <- -1
  expect_equal(censoring_cells(source, values, rep(1L, 4)), rep(1, 4))
  expect_equal(
    risk_bands(1:400, rep(1, 400), 1:400 %in% c(1:4, 396:400) + 0),
    rep(1, 400)
  )
})

test_that("the evidence has a mean of at most 1 where the mark is idle", {
  # Four rows, each of which ends at time 1, 2 or not at all, in every way.
  chance <- c(0.3, 0.2, 0.5)
  ways <- as.matrix(expand.grid(rep(list(1:3), 4)))
  evidence <- apply(ways, 1, function(time) {
    values <- list(followed = time, known = time == 3)
    hazard_evidence(
      new_source(data.frame(time)),
      values,
      c(0, 0, 0.5, 1),
      rep(1L, 4)
    )
  })
  expect_lte(sum(evidence * apply(ways, 1, function(x) prod(chance[x]))), 1)
  expect_gt(max(evidence), 1.5)
})

test_that("sites that close at their own times do not set off the warning", {
  withr::local_seed(1)
  site <- rep(1:20, each = 200)
  rows <- data.frame(site, risk = runif(20, 0.1, 0.5)[site])
  event <- rexp(4000, -log(1 - rows$risk))
  closes <- c(2, runif(19, 0.3, 1.2))[site]
  rows <- transform(rows, time = pmin(event, closes), st = event <= closes)
  certify <- function(...) {
    certify_metrics(rows, event_by(time, st, 1), risk, require = near_one, ...)
  }
  expect_no_warning(certify(cluster = site))
  expect_warning(certify(), class = "vouch_warning_informative_censoring")
  # Within sites, censoring that follows the score is still seen.
  rows <- transform(leaving_rows(4000), site = site)
  expect_warning(
    certify(cluster = site),
    class = "vouch_warning_informative_censoring"
  )
})

test_that("young rows with no outcome yet say nothing of the follow-up", {
  rows <- enrolled_rows()
  died <- event_by(time, st, 100, follow_up = could)
  young <- rows$could < 100
  unlabelled <- transform(rows, st = replace(st, young, NA))
  open <- transform(rows, time = replace(time, young & st == 0, NA))
  for (data in list(unlabelled, open, local_table(unlabelled))) {
    expect_equal(risk_by(data, died), risk_by(rows, died))
  }
})

test_that("neither a heavy weight nor replicate weights hide the censoring", {
  withr::local_seed(1)
  rows <- transform(leaving_rows(3000), w = c(50, rep(1, 2999)), psu = 1:30)
  certify <- function(data, ...) {
    certify_metrics(data, event_by(time, st, 1), risk, require = near_one, ...)
  }
  kind <- "vouch_warning_informative_censoring"
  expect_warning(certify(rows, weights = w), class = kind)
  skip_if_not_installed("survey")
  design <- survey::as.svrepdesign(survey::svydesign(
    ~psu,
    weights = ~w,
    data = rows
  ))
  expect_warning(certify(design), class = kind)
  calibrated <- survey::calibrate(design, ~risk, c(3000, 450))
  expect_equal(
    drawn_units(
      c(
        kind = "survey",
        open_sampling(list(kind = "survey"), list(data = calibrated))
      ),
      NULL
    ),
    rows$psu,
    ignore_attr = TRUE
  )
})

test_that("metrics of flags allow for censoring that follows the flag", {
  withr::local_seed(1)
  risk <- rbeta(4000, 2, 4)
  event <- rexp(4000, -log(1 - risk))
  left <- pmin(rexp(4000, ifelse(risk > 0.5, 0.1, 0.6)), 3)
  rows <- data.frame(risk, time = pmin(event, left), st = event <= left)
  certify <- function(data, ...) {
    certify_metrics(
      data,
      event_by(time, st, 1),
      risk,
      require = requirements(...)
    )
  }
  expect_no_warning(certify(rows, ppv, npv, flagged))
  expect_no_warning(certify(local_table(rows), sensitivity))
  expect_warning(
    certify(rows, ppv, oe),
    class = "vouch_warning_informative_censoring"
  )
})

test_that("censoring is tested among the flagged rows, however few they are", {
  withr::local_seed(1)
  risk <- c(runif(800, 0.5, 1), runif(9200, 0, 0.4))
  event <- rexp(1e4, -log(1 - risk))
  left <- pmin(rexp(1e4, ifelse(risk > 0.5 & risk < 0.7, 3, 0.1)), 3)
  rows <- data.frame(risk, time = pmin(event, left), st = event <= left)
  expect_warning(
    certify_metrics(
      rows,
      event_by(time, st, 1),
      risk,
      require = requirements(ppv)
    ),
    class = "vouch_warning_informative_censoring"
  )
})
