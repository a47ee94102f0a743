test_that("edges are the order statistics, and a lone row on one is left out", {
  rows <- slope_rows(1000)
  fit <- calibrate_bins(rows, y, a, bins = 7)
  table <- tidy(fit)
  edges <- sort(rows$a)[ceiling(1:6 * 1001 / 7)]
  expect_identical(table$from, c(0, edges))
  expect_equal(c(sum(table$n), glance(fit)$n_on_edge), c(994, 6))
  third <- rows$y[rows$a > edges[[2]] & rows$a < edges[[3]]]
  expect_equal(
    c(table$lower[[3]], table$upper[[3]]),
    c(binom.test(sum(third), length(third), conf.level = 1 - 0.05 / 7)$conf.int)
  )
  on_edge <- predict(fit, data.frame(a = edges[[2]]))
  expect_equal(unlist(on_edge, use.names = FALSE), c(mean(third), 0, 1))
  expect_equal(
    glance(fit)$epsilon,
    max(table$upper - table$estimate, table$estimate - table$lower)
  )
})

test_that("fast edges equal a sort, on any scale and with counts", {
  withr::local_seed(1)
  draws <- list(
    runif,
    rcauchy,
    function(n) rpois(n, 2) + 0,
    function(n) rep(3, n),
    function(n) sample(c(-Inf, 0, Inf, 1e308, -1e308, 5e-324), n, TRUE),
    function(n) sample(c(-Inf, Inf), n, TRUE),
    function(n) sample(c(-Inf, 2, Inf), n, TRUE)
  )
  for (draw in draws) {
    for (n in c(1, 2, 9, 50, 3000)) {
      x <- draw(n)
      bins <- sample(min(n, 40), 1) + 0
      expected <- unique(sort(x)[ceiling(seq_len(bins - 1) * (n + 1) / bins)])
      expect_identical(
        cpp_uniform_mass_edges(x, NULL, NULL, bins)$value,
        expected
      )
      runs <- rle(sort(x))
      expect_identical(
        cpp_uniform_mass_edges(runs$values, NULL, runs$lengths + 0, bins)$value,
        expected
      )
    }
  }
})

test_that("ties stay together, and every row is accounted for", {
  rows <- data.frame(
    p = rep(c(0, 0.3, 0.1 + 0.2, 0.6, 1), c(40, 20, 20, 1, 40))
  )
  rows$y <- seq_len(121) > 70
  fit <- calibrate_bins(rows, y, p, bins = 8)
  table <- tidy(fit)
  expect_equal(table$n[table$from == table$to], c(40, 20, 20, 40))
  expect_equal(sum(table$n) + glance(fit)$n_on_edge, 121)
  expect_false(anyDuplicated(table$bin) > 0)
  empty <- table[table$n == 0, ]
  expect_true(all(is.na(empty$estimate) & empty$lower == 0 & empty$upper == 1))
  same <- calibrate_bins(data.frame(p = 0.5, y = rep(0:1, 50)), y, p)
  expect_equal(tidy(same)$n, c(0, 100, 0))
  expect_equal(predict(same, data.frame(p = 0.5))$.pred, 0.5)
  expect_equal(tidy(calibrate_bins(rows[1, ], y, p))$n, 1)
})

test_that("breaks are closed on the right, and the first holds its left end", {
  rows <- data.frame(p = c(0, 0.5, 0.5, 0.7, 1), y = c(0, 0, 1, 1, 1))
  fit <- calibrate_bins(rows, y, p, breaks = c(0, 0.5, 0.6, 1))
  expect_equal(tidy(fit)$bin, c("[0, 0.5]", "(0.5, 0.6]", "(0.6, 1]"))
  expect_equal(tidy(fit)$n, c(3, 0, 2))
  sets <- predict(fit, data.frame(p = c(2, NA, 0.2)), type = "set")
  expect_equal(as.character(sets$.status), c("outside", "missing", "undecided"))
  expect_refusal(
    calibrate_bins(rows, y, p, breaks = c(0, 0.8)),
    "scores",
    "row 5"
  )
  expect_refusal(calibrate_bins(rows, y, p, breaks = 10), "argument", "breaks")
  expect_refusal(calibrate_bins(rows, y, p, breaks = 0:1, bins = 2), "argument")
  expect_refusal(calibrate_bins(rows, y, p, bins = 1e7), "limit")
})

test_that("a split counts only the other part, and covers every score", {
  rows <- round(slope_rows(1000), 2)
  fit <- withr::with_seed(1, calibrate_bins(rows, y, a, split = 0.3, bins = 5))
  expect_equal(c(sum(tidy(fit)$n), glance(fit)$n_split), c(700, 300))
  limits <- predict(fit, rows)
  expect_lt(max(limits$.pred_upper - limits$.pred_lower), 0.3)
})

test_that("Theorem 4 has the half-width that its formula gives", {
  rows <- data.frame(p = rep(1:10 / 10, each = 100), y = 0:1)
  table <- tidy(calibrate_bins(
    rows,
    y,
    p,
    breaks = 0:10 / 10,
    bound = "bernstein",
    delta = 0.1
  ))
  expect_equal(
    table$upper - 0.5,
    rep(sqrt(0.5 * log(300) / 100) + 3 * log(300) / 100, 10)
  )
})

test_that("a margin is a score, and has no verdict", {
  rows <- slope_rows(900)
  margins <- transform(rows, a = qlogis(a))
  fit <- calibrate_bins(margins, y, a)
  expect_equal(predict(fit, margins), predict(calibrate_bins(rows, y, a), rows))
  expect_true(all(is.na(tidy(fit)$verdict)))
  expect_draws(autoplot(fit))
})

test_that("a verdict is of the mean score, whatever its spread", {
  verdict <- function(p, rate, breaks) {
    rows <- data.frame(
      p = rep(p, each = 2),
      y = 1:0,
      k = 1e5 * c(rate, 1 - rate)
    )
    table <- tidy(calibrate_bins(rows, y, p, breaks = breaks, counts = k))
    as.character(table$verdict[table$n > 0])
  }
  expect_equal(verdict(0.5, 0.5, c(0.48, 0.52)), "calibrated")
  expect_equal(verdict(0.5, 0.75, c(0.48, 0.52)), "miscalibrated")
  # Right on average, and wrong at both scores.
  expect_equal(verdict(c(0.1, 0.9), 0.5, 0:1), "calibrated")
})

test_that("regions have their own bins under one delta", {
  people <- make_people()
  fit <- calibrate_bins(people, died, risk, regions_by(sex), bins = 4)
  women <- calibrate_bins(
    subset(people, sex == "F"),
    died,
    risk,
    bins = 4,
    delta = 0.025
  )
  columns <- c("from", "to", "n", "lower", "upper")
  expect_equal(subset(tidy(fit), sex == "F")[columns], tidy(women)[columns])
  sets <- predict(
    fit,
    data.frame(sex = c("F", "?"), risk = 0.001),
    type = "set"
  )
  expect_equal(as.character(sets$.region), c("sex = F", NA))
  expect_equal(as.character(sets$.status), c("trusted", "outside"))
  expect_draws(autoplot(fit))
  expect_refusal(
    calibrate_bins(people, died, risk, regions(age > 30, age < 50)),
    "overlap"
  )
  young <- calibrate_bins(people, died, risk, regions(age < 30, age > 200))
  expect_equal(glance(young)$n_outside, sum(people$age >= 30))
})

test_that("online batches sum to one sample, in a state that does not grow", {
  people <- make_people()
  start <- function(rows) {
    calibrate_online(rows, died, risk, regions_by(sex), breaks = 0:5 / 5)
  }
  first <- start(people[1:100, ])
  fit <- update(unserialize(serialize(first, NULL)), people[101:3000, ])
  expect_equal(tidy(fit), tidy(start(people)))
  size <- function(fit) object.size(fit[names(fit) != "profile"])
  expect_equal(size(fit), size(first))
  expect_lte(nrow(fit$profile), 2 * (length(profile_edges) + 1))
  table <- tidy(fit)[1, ]
  expect_equal(
    (table$n + 1) * dbinom(table$events, table$n, table$upper),
    0.05 / 10
  )
  expect_equal(tidy(update(fit, people[0, ])), tidy(fit))
  expect_equal(
    glance(update(fit, transform(people[1:4, ], sex = "X")))$n_outside,
    4
  )
  expect_refusal(
    update(calibrate_bins(people, died, risk), people),
    "not_anytime"
  )
  expect_refusal(calibrate_online(people, died, risk), "argument", "breaks")
})

test_that("a bin is judged against its mean score, and by their ratio", {
  withr::local_seed(1)
  verdicts <- function(p, score, bins) {
    rows <- data.frame(score, y = runif(length(p)) < p)
    as.character(unique(
      tidy(calibrate_bins(rows, y, score, bins = bins))$verdict
    ))
  }
  rare <- rbeta(1e5, 1, 60)
  expect_equal(verdicts(rare, rare / 3, 5), "miscalibrated")
  expect_equal(verdicts(rare, rare * 3, 5), "miscalibrated")
  even <- runif(1e5)
  expect_equal(verdicts(even, even, 10), "calibrated")
})

test_that("a group named predicted keeps a column of its own", {
  rows <- data.frame(y = c("a", "b", "c"), a = 0.5, b = 0.3, c = 0.2)
  rows$predicted <- "old"
  table <- tidy(calibrate_bins(rows, y, a:c, regions_by(predicted), bins = 1))
  expect_equal(unique(table$by_predicted), "old")
  expect_equal(unique(as.character(table$predicted)), "a")
})

test_that("ratio judges a bin by its observed over expected", {
  rows <- data.frame(
    p = rep(c(0.01, 0.02, 0.03), each = 2),
    y = c(TRUE, FALSE),
    k = c(1000, 99000, 20, 980, 3900, 96100)
  )
  bins <- function(...) {
    calibrate_bins(rows, y, p, counts = k, breaks = c(0, 0.015, 0.025, 1), ...)
  }
  expect_equal(
    as.character(tidy(bins(ratio = 0.9))$verdict),
    c("calibrated", "undecided", "miscalibrated")
  )
  expect_equal(tidy(bins(ratio = 0.9))$on_target, c(TRUE, TRUE, FALSE))
  expect_equal(as.character(tidy(bins())$verdict)[[2]], "calibrated")
  expect_equal(tidy(bins(ratio = 2)), tidy(bins(ratio = 0.5)))
  expect_match(printed(bins(ratio = 0.8)), "expected from 0.8 to 1.25")
  expect_refusal(bins(ratio = 80), "argument", "ratio")
})

test_that("the smooth curve follows the true rate, and is called an estimate", {
  withr::local_seed(1)
  rows <- data.frame(p = runif(30000))
  rows$y <- runif(30000) < rows$p^2
  fit <- calibrate_bins(rows, y, p)
  curve <- smooth_profile(fit$profile)
  expect_lt(max(abs(curve$rate - curve$score^2)), 0.03)
  expect_equal(sum(fit$profile$n), 30000)
  scales <- ggplot2::ggplot_build(autoplot(fit))$plot$scales
  expect_equal(scales$get_scales("linetype")$get_limits(), "smooth estimate")
})

test_that("the top label's calibration may be pooled over the labels", {
  rows <- data.frame(a = c(0.8, 0.1), b = c(0.1, 0.8), c = 0.1, y = "a")
  pooled <- calibrate_bins(rows, y, a:c, breaks = 0:1, by_label = FALSE)
  expect_equal(
    tidy(pooled)[c("n", "events")],
    tibble::tibble(n = 2, events = 1)
  )
  expect_equal(as.character(predict(pooled, rows)$.pred_class), c("a", "b"))
  expect_equal(nrow(tidy(calibrate_bins(rows, y, a:c, breaks = 0:1))), 2)
})

test_that("on censored rows, the smooth curve runs through the bins", {
  fit <- calibrate_bins(
    german_cohort(),
    event_by(years, status, 5),
    risk,
    breaks = c(0, 0.4, 0.6, 1)
  )
  curve <- smooth_profile(fit$profile)
  at_means <- approx(curve$score, curve$rate, tidy(fit)$mean_score)$y
  expect_lt(max(abs(at_means - tidy(fit)$estimate)), 0.05)
})

test_that("a bin at three times its score is near, but not calibrated", {
  verdict <- function(events, p = 0.001, n = 2000) {
    fit <- calibrate_bins(
      data.frame(p, y = seq_len(n) <= events),
      y,
      p,
      breaks = 0:1
    )
    list(as.character(tidy(fit)$verdict), tidy(fit)$oe_lower, printed(fit))
  }
  tripled <- verdict(6)
  expect_equal(tripled[[1]], "undecided")
  expect_gt(tripled[[2]], 1)
  expect_match(tripled[[3]], "is not 1, and seems outside 0.8 to 1.25")
  # It is not proved to differ; or it is, but only a little.
  expect_equal(verdict(5)[[1]], "calibrated")
  expect_equal(verdict(2300, 0.1, 20000)[[1]], "calibrated")
  expect_equal(verdict(75, 0.05)[[1]], "undecided")
})

test_that("the smooth curve's band is that of a spline fitted to the rows", {
  withr::local_seed(1)
  rows <- data.frame(score = plogis(rnorm(3000)), id = 1:1500)
  rows$y <- runif(3000) < rows$score
  fit <- calibrate_bins(rows, y, score)
  curve <- smooth_profile(fit$profile)
  model <- glm(y ~ splines::ns(qlogis(score), 4), binomial, rows)
  found <- predict(model, curve, se.fit = TRUE)
  expect_equal(
    qlogis(curve$upper) - qlogis(curve$rate),
    unname(1.96 * found$se.fit),
    tolerance = 0.03
  )
  geoms <- function(fit) {
    vapply(autoplot(fit)$layers, function(x) class(x$geom)[[1]], "")
  }
  expect_true("GeomRibbon" %in% geoms(fit))
  expect_false(
    "GeomRibbon" %in%
      geoms(calibrate_bins(rows, y, score, breaks = 0:2 / 2, cluster = id))
  )
  tied <- calibrate_bins(
    transform(rows, score = round(score, 1)),
    y,
    score,
    bins = 5
  )
  expect_match(
    printed(tied),
    "tied at an edge, that score is a bin of its own.*4 of the 9 bins"
  )
})

test_that("thirty regions each get a panel, and more are left out aloud", {
  rows <- withr::with_seed(1, sim_scores(3100, 0.3, 0.8))
  rows$site <- rep(1:31, 100)
  panels <- function(rows) {
    fit <- calibrate_bins(rows, "y", "risk", regions_by("site"), bins = 2)
    nrow(ggplot2::ggplot_build(autoplot(fit))$layout$layout)
  }
  expect_equal(panels(rows[rows$site <= 30, ]), 30)
  expect_warning(panels(rows), "Only the first 30 of 31")
})
