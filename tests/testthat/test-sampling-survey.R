skip_if_not_installed("survey")

surveyed <- function(wrong = FALSE, ...) {
  rows <- data.frame(
    unit = rep(1:20, each = 50),
    y = TRUE,
    k = !wrong,
    w = 10,
    ...
  )
  survey::svydesign(~unit, weights = ~w, data = rows)
}
table_of <- function(design, ...) tidy(certify_regions(design, "y", "k", ...))

test_that("a domain with few errors has the design's degrees of freedom", {
  expect_equal(table_of(surveyed())$error_upper, 1 - 0.05^(1 / 20))
  expect_gt(table_of(surveyed(1:1000 == 1))$error_upper, 0.06)
  halves <- table_of(surveyed(), regions_by(low = unit <= 5))
  expect_equal(halves$error_upper, 1 - 0.025^(1 / c(15, 5)))
})

test_that("a census has no margin", {
  for (wrong in list(FALSE, 1:200 <= 14)) {
    rows <- data.frame(y = TRUE, k = !wrong, size = rep(200, 200))
    table <- table_of(survey::svydesign(~1, fpc = ~size, data = rows))
    expect_equal(c(table$error_lower, table$error_upper), rep(mean(wrong), 2))
  }
})

test_that("a mean has about the design's margin, and allows for rare values", {
  withr::local_seed(1)
  rows <- data.frame(unit = rep(1:200, each = 10), w = runif(2000, 1, 3))
  rows$x <- rbeta(200, 3, 3)[rows$unit]
  design <- survey::svydesign(~unit, weights = ~w, data = rows)
  table <- tidy(certify_metrics(
    design,
    require = requirements(mean_of(x, c(0, 1)))
  ))
  found <- survey::svymean(~x, design)
  expect_equal(table$estimate, coef(found)[[1]])
  expect_equal(
    (table$upper - table$lower) /
      c(diff(c(confint(found, level = 0.9, df = 199)))),
    1,
    tolerance = 0.06
  )
})

test_that("values outside a subset are not read, and odd designs are named", {
  withr::local_seed(1)
  rows <- data.frame(x = rnorm(1000), y = TRUE, w = 1, half = c(TRUE, FALSE))
  rows$k <- ifelse(rows$half, rows$x < 1.5, NA)
  plain <- survey::svydesign(~1, weights = ~w, data = rows)
  calibrated <- function(total) survey::calibrate(plain, ~x, c(1000, total))
  part <- subset(calibrated(50), half)
  expect_equal(
    table_of(part)$error,
    coef(survey::svymean(~ I(1 - k), part, na.rm = TRUE))[[1]]
  )
  expect_refusal(table_of(calibrated(900)), "weights", "negative weights")
  expect_refusal(table_of(subset(plain, x > 99)), "empty")
  phases <- survey::twophase(list(~1, ~1), subset = ~half, data = rows)
  expect_refusal(table_of(phases), "survey", "twophase")
  rows$chance <- 0.1
  sized <- survey::svydesign(
    ~1,
    fpc = ~chance,
    data = rows[rows$half, ],
    pps = survey::HR()
  )
  expect_refusal(table_of(sized), "survey", "pps")
})

test_that("bins and both comparisons take a design", {
  people <- transform(make_people(1200), unit = 1:40, w = site, old = risk^2)
  design <- survey::svydesign(~unit, weights = ~w, data = people)
  mean_by <- function(formula, by) {
    unname(coef(survey::svyby(formula, by, design, survey::svymean)))
  }
  bins <- tidy(calibrate_bins(design, died, risk, breaks = 0:2 / 2))
  expect_equal(bins$estimate, mean_by(~ I(died + 0), ~ I(risk > 0.5)))
  groups <- tidy(compare_groups(design, died, risk, regions_by(sex)))
  expect_equal(groups$estimate, mean_by(~ I((risk > 0.5) + 0), ~sex))
  models <- tidy(compare_models(design, died, risk, old, metric = "brier"))
  gap <- survey::svymean(~ I((died - risk)^2 - (died - old)^2), design)
  expect_equal(models$difference, coef(gap)[[1]])
  expect_equal(
    (models$upper - models$lower) / 2,
    qt(0.95, 39) * survey::SE(gap)[[1]],
    tolerance = 0.15
  )
  for (table in list(bins, groups, models)) {
    expect_equal(unique(table$guarantee), "approximate")
  }
  expect_no_error(compare_models(design, died, risk, FALSE, metric = "npv"))
})

clustered_design <- function(seed = 1, sites = 20) {
  withr::local_seed(seed)
  rows <- data.frame(site = rep(seq_len(sites), each = 40), w = c(1, 3))
  rows$risk <- plogis(rnorm(nrow(rows), -1, 2))
  shift <- rnorm(sites, 0, 1.5)[rows$site]
  rows$y <- runif(nrow(rows)) < plogis(qlogis(rows$risk) + shift)
  survey::svydesign(~site, weights = ~w, data = rows)
}

test_that("a threshold is the last at which the design's own limit passes", {
  skip_if_not_installed("survey")
  design <- clustered_design()
  scores <- sort(design$variables$risk[design$variables$y])
  limit_at <- function(threshold) {
    fit <- certify_metrics(
      design,
      y,
      risk,
      threshold = threshold,
      require = requirements(sensitivity)
    )
    tidy(fit)$lower
  }
  wanted <- requirements(sensitivity >= 0.7)
  found <- glance(certify_threshold(
    design,
    y,
    risk,
    require = wanted
  ))$threshold
  expect_gte(limit_at(found), 0.7)
  expect_lt(limit_at(min(scores[scores > found])), 0.7 + 1e-4)
  # Rows that were taken to be independent would go further.
  loose <- certify_threshold(
    design$variables,
    y,
    risk,
    require = wanted,
    weights = w,
    method = "approximate"
  )
  expect_gt(glance(loose)$threshold, found)
  curve <- tidy(certify_curve(
    design,
    y,
    risk,
    thresholds = found,
    metric = "sensitivity"
  ))
  expect_equal(curve$lower, limit_at(found))
})

test_that("a design's p-value is the level whose limit meets the target", {
  skip_if_not_installed("survey")
  design <- clustered_design()
  opened <- open_sampling(list(kind = "survey"), list(data = design))
  sampling <- c(plain_sampling, kind = "survey", opened["held"])
  source <- read_frame(
    design$variables,
    c("y", "risk"),
    FALSE,
    sampling = sampling
  )
  outcome <- read_outcome(
    source,
    list(threshold = 0.5),
    list(truth = "y", estimate = "risk")
  )
  for (metric in metrics_named(c("error", "f1"))) {
    tally <- tally_regions(
      source,
      outcome,
      everywhere(),
      list(metric)
    )$tallies[[1]]
    bound <- bound_of(source, metric)
    for (level in c(0.2, 0.01, 1e-4)) {
      limits <- bound_limits(bound, tally, level)
      p_values <- c(
        bound_p_values(bound, tally, limits$upper),
        bound_p_values(bound, tally, limits$lower, at_most = FALSE)
      )
      expect_true(all(p_values >= level & p_values < 1.002 * level))
    }
    expect_equal(
      bound_p_values(bound, tally, describe_tally(tally)$estimate),
      1
    )
  }
})

test_that("a share's limits are Korn and Graubard's, as survey gives them", {
  skip_if_not_installed("survey")
  design <- stats::update(clustered_design(), wrong = (risk > 0.5) != y)
  table <- tidy(certify_regions(design, y, risk))
  theirs <- survey::svyciprop(~wrong, design, "beta", level = 0.9)
  expect_equal(
    c(table$error_lower, table$error_upper),
    as.double(confint(theirs))
  )
})

test_that("rows outside a region do not hide the design's effect within it", {
  skip_if_not_installed("survey")
  design <- stats::update(
    clustered_design(),
    old = sqrt(risk),
    time = rep(1:5, 160)
  )
  limits <- function(verb, ...) {
    both <- list(
      verb(design, ..., regions = regions(site <= 12)),
      verb(subset(design, site <= 12), ...)
    )
    both <- lapply(both, function(fit) tidy(fit)[c("lower", "upper")])
    expect_equal(both[[1]], both[[2]])
  }
  limits(compare_models, y, risk, old, metric = "ppv")
  limits(
    certify_metrics,
    event_by(time, y, 3),
    risk,
    require = requirements(oe, auc)
  )
})

test_that("a few rows that were sure to be drawn are no census", {
  skip_if_not_installed("survey")
  rows <- data.frame(
    stratum = rep(c("all", "rest"), c(100, 150)),
    size = rep(c(100, 20000), c(100, 150)),
    p = rep(c(0.995, 0.55), c(2, 248)),
    y = c(1, 1, rep(0:1, 124))
  )
  design <- survey::svydesign(~1, strata = ~stratum, fpc = ~size, data = rows)
  expect_equal(glance(certify_cutoffs(design, y, p))$status, "undecided")
  table <- tidy(certify_regions(
    design,
    y,
    p,
    regions(p > 0.99, stratum == "all")
  ))
  expect_gt(table$error_upper[[1]], 0.5)
  expect_equal(table$error_upper[[2]], table$error[[2]])
})

test_that("a region allows for an unseen row from a thinly sampled stratum", {
  design <- function(k) {
    rows <- data.frame(
      s = rep(c("all", "rest"), c(100, 150)),
      size = rep(c(100, 20000), c(100, 150)),
      p = rep(c(0.995, 0.55), c(k, 250 - k)),
      y = c(rep(1, k), rep(0:1, length = 250 - k))
    )
    survey::svydesign(~1, strata = ~s, fpc = ~size, data = rows)
  }
  fit <- certify_regions(design(60), y, p, regions(p > 0.99))
  expect_equal(tidy(fit)$error_upper, 1 - 0.05^(20000 / 150 / 60))
  expect_equal(glance(certify_cutoffs(design(60), y, p))$status, "undecided")
  trimmed <- certify_regions(subset(design(2), p > 0.99), y, p, event = 1)
  expect_equal(glance(trimmed)$status, "undecided")
  whole <- tidy(certify_regions(subset(design(2), s == "all"), y, p))
  expect_equal(whole$error_upper, whole$error)
})
