# Each bound beside its formula in vignette("guarantees"), worked out by hand. A
# simulation cannot see a limit that is a little too narrow, and this can.

# The chance that these values, times independent exponentials, sum to 0 or
# more.
race_tail <- function(z) {
  gains <- z[z > 0]
  chance <- rep(1, length(gains))
  for (loss in -z[z < 0]) {
    for (i in seq_along(gains)) {
      chance[i] <- (gains[i] * chance[i] + loss * c(0, chance)[i]) /
        (gains[i] + loss)
    }
  }
  utils::tail(c(0, chance), 1)
}

# The limit of a ratio from units, and from one unseen unit with these parts.
gaffke_by_hand <- function(
  num,
  den,
  worst,
  level,
  upper = TRUE,
  within = c(0, 1)
) {
  side <- if (upper) 1 else -1
  gap <- function(r) {
    race_tail(side * (c(num, worst[1]) - r * c(den, worst[2]))) - level
  }
  uniroot(gap, within, tol = 1e-11)$root
}

# The approximate limits, whose unseen unit has a `size` and the parts `low` or
# `high`.
approximate_by_hand <- function(num, den, size, low, high, level, within) {
  r <- sum(num) / sum(den)
  mapply(
    function(worst, upper) {
      seen <- sum((num - r * den)^2) / (size * (worst[1] - r * worst[2]))^2
      unseen <- worst * size * (0.5 + 2 / (4 + seen))
      gaffke_by_hand(num, den, unseen, level, upper, within)
    },
    list(low, high),
    c(FALSE, TRUE)
  )
}

# The limits of observed over expected, from each cluster's sums and the `size`
# of one row.
clustered_by_hand <- function(num, den, size, error = NULL, df = units - 1) {
  units <- length(num)
  r <- sum(num) / sum(den)
  plain <- sqrt(sum((num - r * den)^2)) / sum(den)
  error <- error %||% (plain * sqrt(units / (units - 1)))
  own <- approximate_by_hand(num, den, size, c(0, 1), c(1, 0), 0.05, c(0, 9))
  r +
    (own - r) * error / (plain * sqrt(units / (units + 1))) +
    c(-1, 1) * (qt(0.95, df) - qnorm(0.95)) * error
}

ends_of <- function(fit) {
  unlist(tidy(fit)[c("lower", "upper")], use.names = FALSE)
}

few <- withr::with_seed(
  1,
  data.frame(
    p = sample(8:120, 60, TRUE) / 128,
    w = sample(3, 60, TRUE),
    id = sample(25, 60, TRUE)
  )
)
few$y <- withr::with_seed(2, runif(60) < few$p)
few$wrong <- few$y != (few$p > 0.5)

test_that("approximate limits allow for the manual's unseen unit", {
  approximate <- function(metric, ..., rows = few) {
    ends_of(certify_metrics(
      rows,
      y,
      p,
      require = requirements(!!metric),
      method = "approximate",
      ...
    ))
  }
  w <- few$w
  expect_equal(
    approximate("error", weights = w),
    approximate_by_hand(
      w * few$wrong,
      w,
      sum(w^3) / sum(w^2),
      c(0, 1),
      c(1, 1),
      0.05,
      0:1
    )
  )
  expect_equal(
    approximate("oe", weights = w),
    approximate_by_hand(
      w * few$y,
      w * few$p,
      3,
      c(0, 1),
      c(1, 0),
      0.05,
      c(0, 9)
    )
  )
  by_id <- function(x) c(rowsum(x + 0, few$id))
  size <- by_id(rep(1, 60))
  for (cap in c(2, Inf)) {
    shrunk <- function(x) by_id(x) * pmin(1, cap / size)
    expect_equal(
      approximate("oe", cluster = id, cluster_cap = cap),
      clustered_by_hand(shrunk(few$y), shrunk(few$p), min(1, cap / mean(size)))
    )
  }
  hit <- few$y * (few$p > 0.5)
  both <- (few$y + (few$p > 0.5))
  expect_equal(
    approximate("f1", weights = w),
    approximate_by_hand(
      (2 * w * hit)[both > 0],
      (w * both)[both > 0],
      3,
      c(0, 1),
      c(2, 2),
      0.05,
      0:1
    )
  )
  # With no range, the worst is twice as far out as any that was seen.
  error <- few$p - few$w
  worst <- 2 * range(error) - mean(error)
  expect_equal(
    ends_of(certify_metrics(few, w, p, require = requirements(bias))),
    approximate_by_hand(
      error,
      rep(1, 60),
      1,
      c(worst[1], 1),
      c(worst[2], 1),
      0.05,
      c(-4, 1)
    )
  )
})

test_that("a tuned judge's limits add its two margins in squares", {
  withr::local_seed(1)
  few$says <- xor(few$y, runif(60) < 0.08)
  pool <- data.frame(p = sample(8:120, 300, TRUE) / 128)
  pool$says <- runif(300) < pool$p
  cases <- list(
    error = list(
      function(y, p) cbind(y != (p > 0.5), 1),
      rbind(c(0, 1), c(1, 1))
    ),
    oe = list(function(y, p) cbind(y, p), rbind(c(0, 1), c(1, 0)))
  )
  for (metric in names(cases)) {
    parts <- cases[[metric]][[1]]
    borrowed <- parts(pool$says, pool$p)
    options <- lapply(0:10 / 10, function(lambda) {
      own <- parts(few$y, few$p) - lambda * parts(few$says, few$p)
      total <- colMeans(own) + lambda * colMeans(borrowed)
      excess <- function(x) c(x %*% c(1, -total[[1]] / total[[2]])) / total[[2]]
      spread <- function(x) mean((x - mean(x))^2) / length(x)
      ends <- excess(cases[[metric]][[2]])
      list(
        ratio = total[[1]] / total[[2]],
        own = excess(own) - mean(excess(own)),
        worst = ends - lambda * rev(ends) - mean(excess(own)),
        pool = lambda^2 * spread(excess(borrowed)),
        spread = spread(excess(own)) + lambda^2 * spread(excess(borrowed))
      )
    })
    best <- options[[which.min(vapply(options, `[[`, 0, "spread"))]]
    labelled <- approximate_by_hand(
      best$own,
      rep(1, 60),
      1,
      c(best$worst[1], 1),
      c(best$worst[2], 1),
      0.05,
      c(-0.7, 0.7)
    )
    fit <- certify_metrics(
      few,
      y,
      p,
      require = requirements(!!metric),
      method = "approximate",
      proxy = says,
      unlabelled = pool
    )
    expect_equal(
      ends_of(fit),
      best$ratio + c(-1, 1) * sqrt(labelled^2 + qnorm(0.05)^2 * best$pool)
    )
  }
})

test_that("a judge's exact limit on a mean is where its test stops rejecting", {
  wrong <- rep(c(1, 0, 1, 0), c(14, 1, 1, 44))
  said <- rep(c(1, 0), c(15, 45))
  rows <- data.frame(y = wrong == 0, says = said == 0, guess = TRUE)
  pool <- data.frame(says = 1:2000 > 480, guess = TRUE)
  steps <- cpp_staircase(0.4 * 0.05, 2 * sqrt(60 / 2000))
  rejects <- function(r) {
    z <- c(wrong - r - 0.8 * (said - r), 1 - r + 0.8 * r)
    judged <- qbeta(steps$second, 481, 1520, lower.tail = FALSE) - r
    all(vapply(judged, function(x) race_tail(z + 0.8 * x), 0) <= steps$first)
  }
  fit <- certify_regions(rows, y, guess, proxy = says, unlabelled = pool)
  upper <- tidy(fit)$error_upper
  expect_lt(upper, qbeta(0.6 * 0.05, 16, 45, lower.tail = FALSE) - 0.01)
  expect_true(rejects(upper + 1e-7) && !rejects(upper - 1e-6))
  # Any other ratio stays on the grid.
  found <- certify_metrics(
    rows,
    y,
    guess,
    require = requirements(ppv),
    proxy = says,
    unlabelled = pool
  )
  spacing <- 1 / (80 * sqrt(60))
  expect_equal(tidy(found)$lower, floor((1 - upper) / spacing) * spacing)
  expect_equal(tidy(fit)$error, mean(wrong - 0.8 * said) + 0.8 * 0.24)
})

test_that("a known population's two sides meet on the staircase", {
  pool <- data.frame(p = rep(c(0.1, 0.9), c(900, 100)))
  rows <- data.frame(
    p = rep(c(0.1, 0.9), c(120, 40)),
    y = 1:160 %in% c(1:9, 121:150)
  )
  spread <- c(900, 100) * sqrt((1 - c(120, 40) / c(900, 100)) / c(120, 40))
  steps <- cpp_staircase(0.05, spread[2] / spread[1])
  events <- function(k, n, size, levels) {
    vapply(
      levels,
      function(level) {
        all <- k:(size - n + k)
        c(
          min(all[phyper(k - 1, all, size - all, n, FALSE) > level]),
          max(all[phyper(k, all, size - all, n) > level])
        )
      },
      c(0, 0)
    )
  }
  missed <- events(9, 120, 900, steps$first)
  found <- events(30, 40, 100, steps$second)
  fit <- certify_metrics(
    rows,
    y,
    p,
    population = pool,
    require = requirements(sensitivity)
  )
  expect_equal(tidy(fit)$estimate, 75 / (75 + 67.5))
  expect_equal(
    ends_of(fit),
    c(
      min(found[1, ] / (found[1, ] + missed[2, ])),
      max(found[2, ] / (found[2, ] + missed[1, ]))
    )
  )
  # The rows that were drawn and are no events cannot be events.
  expect_equal(cpp_population_limits(5, 9, 10, 0.05)$upper, 6)
  # Approximate margins shrink by the side that was drawn the least.
  brier <- function(...) {
    fit <- certify_metrics(
      transform(rows, w = ifelse(p > 0.5, 2.5, 7.5)),
      y,
      p,
      weights = w,
      require = requirements(brier),
      method = "approximate",
      ...
    )
    ends_of(fit) - tidy(fit)$estimate
  }
  expect_equal(brier(population = pool), brier() * sqrt(1 - 120 / 900))
})

test_that("two groups' staircase leans by their sizes, up to a point", {
  for (case in list(
    c(64, 64, 1),
    c(1024, 64, 4),
    c(64, 1024, 1 / 4),
    c(2^16, 16, 8),
    c(16, 2^16, 1 / 8)
  )) {
    n <- case[1:2]
    # The ratio is near 1, where its value adds nothing to the lean.
    k <- n * 15 / 16
    rows <- data.frame(
      g = 1:2,
      flag = rep(c(TRUE, FALSE), each = 2),
      rows = c(k, n - k)
    )
    found <- tidy(compare_groups(
      rows,
      estimate = flag,
      regions = regions_by(g),
      reference = 2,
      counts = rows
    ))
    steps <- cpp_staircase(0.05, case[[3]])
    lower <- function(i, level) qbeta(level, k[i], n[i] - k[i] + 1)
    upper <- function(i, level) {
      qbeta(level, k[i] + 1, n[i] - k[i], lower.tail = FALSE)
    }
    expect_equal(
      c(found$lower[1], found$upper[1]),
      c(
        min(lower(1, steps$first) / upper(2, steps$second)),
        max(upper(1, steps$first) / lower(2, steps$second))
      )
    )
  }
})

test_that("the staircase spends its level, and follows its lean", {
  for (lean in c(0.2, 1)) {
    steps <- cpp_staircase(0.05, lean)
    expect_equal(
      steps$second[1] + sum(diff(c(steps$second, 1)) * steps$first),
      0.05,
      tolerance = 1e-6
    )
    # For normal limits, it costs little more than adding margins in squares.
    margin <- max(-qnorm(steps$first) - lean * qnorm(steps$second))
    expect_lt(margin / sqrt(1 + lean^2), 1.1 * qnorm(0.95))
    # A strip beyond either end takes little of the level.
    expect_lt(max(steps$second[1], min(steps$first)), 0.015)
  }
  expect_equal(
    unname(cpp_staircase(0.05, 4)),
    rev(unname(cpp_staircase(0.05, 0.25)))
  )
})

test_that("Bernstein's limits, and a bet's wealth, are their formulas", {
  spend <- log(3 / 0.05) / 400
  half <- sqrt(2 * 0.3 * 0.7 * spend) + 3 * spend
  expect_equal(
    unname(unlist(cpp_bernstein_limits(120, 400, 0.05))),
    0.3 + c(-half, half)
  )
  expect_equal(unname(unlist(cpp_bernstein_limits(1, 2, 0.05))), 0:1)
  x <- c(0, 0.2, 0.9)
  expect_equal(
    cpp_log_wealth(tally_of(x), 0.25, TRUE, 0.5),
    sum(log(1 + 0.5 * (x - 0.25) / 0.25))
  )
  expect_equal(cpp_log_wealth(tally_of(x), 0, TRUE, 0.5), 0)
})

test_that("a design widens a mean's limits by its effect and Student's t", {
  skip_if_not_installed("survey")
  design <- survey::svydesign(
    ~id,
    strata = ~ I(id %% 3),
    weights = ~w,
    data = few
  )
  certify <- function(data, ...) {
    certify_metrics(data, y, p, require = requirements(oe), ...)
  }
  ratio <- survey::svyratio(~ I(y + 0), ~p, design)
  by_id <- function(x) c(rowsum(few$w * x, few$id))
  expect_equal(
    ends_of(certify(design)),
    clustered_by_hand(
      by_id(few$y),
      by_id(few$p),
      3,
      survey::SE(ratio)[[1]],
      survey::degf(design)
    )
  )

  # In a domain, only its own rows make the effect.
  half <- tidy(certify(design, regions(id > 10)))
  expect_equal(
    c(half$lower, half$upper),
    ends_of(certify(subset(design, id > 10)))
  )
  # Two of 23 units show an error, so a quarter of the margin for none is a
  # floor.
  rows <- data.frame(id = 1:23, y = TRUE, guess = seq_len(2300) > 2)
  upper <- function(rows) {
    fit <- certify_regions(
      rows,
      y,
      guess,
      cluster = id,
      cluster_cap = Inf,
      method = "approximate"
    )
    tidy(fit)$error_upper
  }
  rate <- 2 / 2300
  expect_equal(upper(rows), rate + (1 - rate) * (1 - 0.05^(1 / 23)) / 4)
  # Where the units are uneven, it is for as many even ones as weigh as much.
  rows$id[1001:1600] <- 23
  sizes <- table(rows$id)
  expect_equal(
    upper(rows),
    rate + (1 - rate) * (1 - 0.05^(sum(sizes^2) / 2300^2)) / 4
  )
})

test_that("a limit that is exactly at its target meets it", {
  at <- list(lower = c(0.2, 0.1, 0.4), upper = c(0.4, 0.2, 0.5))
  expect_equal(
    as.character(status_within(at, 0.2, 0.4)),
    c("trusted", "undecided", "undecided")
  )
  expect_equal(
    is_on_target(c(0.1, 0.2, 0.4, 0.5), 0.2, 0.4),
    c(FALSE, TRUE, TRUE, FALSE)
  )
  claims <- list(at_most = c(TRUE, FALSE, TRUE), target = 0.2)
  expect_equal(is_past_target(at, claims), c(FALSE, FALSE, TRUE))
  expect_equal(
    is_off_by_ratio(
      list(lower = c(0, 0, 0.625, 0.63), upper = c(0.4, 0.39, 1, 1)),
      0.5,
      0.5
    ),
    c(FALSE, TRUE, FALSE, TRUE)
  )
  near <- list(
    estimate = c(0.2, 0.2, 0.9, 0.9),
    lower = c(0, 0, 0.5, 0.51),
    upper = c(0.5, 0.49, 1, 1)
  )
  expect_equal(seems_off_by_ratio(near, 0.5), c(FALSE, TRUE, FALSE, TRUE))

  # Four faultless rows have a p-value of exactly 1 / 16 at a half.
  expect_true(test_in_chains(1 / 16, 1L, 1, 1 / 16))
  level <- bound_p_values(
    bound_named("exact"),
    new_tally(4, 0, metric_named("error")),
    0.5
  )
  few <- data.frame(y = 1:4, guess = 0)
  fit <- certify_intervals(few, y, guess, alpha = 0.5, delta = level)
  expect_equal(tidy(fit)$cutoff, 4)
  rows <- data.frame(y = rep(c(TRUE, FALSE), each = 4), p = 8:1 / 10)
  for (wanted in list(
    requirements(sensitivity >= 0.5),
    requirements(specificity >= 0.5)
  )) {
    fit <- certify_threshold(rows, y, p, require = wanted, delta = level)
    expect_equal(glance(fit)$status, "trusted")
  }
})

test_that("each metric of flags is known to rise, to fall or to peak", {
  names <- c(
    "sensitivity",
    "specificity",
    "flagged",
    "ppv",
    "npv",
    "false_discovery",
    "accuracy",
    "f1"
  )
  trends <- stack_frames(lapply(names, metric_trend))
  expect_equal(trends$rises, c(TRUE, FALSE, TRUE, FALSE, TRUE, TRUE, NA, NA))
  expect_equal(trends$always, 1:8 <= 3)
})

test_that("another adjust is suggested only where every check would pass", {
  unadjusted <- function(k) {
    rows <- data.frame(g = rep(seq_along(k), each = 400), y = TRUE)
    rows$guess <- rep(1:400, length(k)) > rep(k, each = 400)
    certify_regions(rows, y, guess, regions_by(g))$trusted_unadjusted
  }
  expect_true(unadjusted(c(5, 29)))
  expect_false(unadjusted(c(5, 5)))
  expect_false(unadjusted(c(29, 35)))
})

test_that("a difference's limits are one model's less the other's far one", {
  first <- list(estimate = 0.5, lower = 0.3, upper = 0.6)
  second <- list(estimate = 0.4, lower = 0.35, upper = 0.7)
  expect_equal(
    subtract_limits(first, second),
    list(estimate = 0.1, lower = -0.4, upper = 0.25)
  )
})

test_that("no rows prove nothing, and a chance at the level counts as rare", {
  for (limits in list(
    cpp_exact_limits,
    cpp_anytime_limits,
    cpp_bernstein_limits,
    cpp_unequal_limits
  )) {
    expect_equal(unname(unlist(limits(0, 0, 0.05))), 0:1)
  }
  level <- phyper(0, 3, 7, 4)
  expect_equal(cpp_population_limits(0, 4, 10, level)$upper, 2)
  expect_true(cpp_conformal_answers(0, 19, 20, 0.1))
  expect_false(cpp_conformal_answers(1, 19, 20, 0.1))
})

test_that("a judge that does not speak to every role of a metric is not used", {
  few$says <- few$y
  judged <- function(...) {
    wanted <- requirements(mean_of(w, c(0, 3)), flagged)
    ends_of(certify_metrics(few, y, p, require = wanted, ...))
  }
  expect_equal(
    judged(
      proxy = says,
      unlabelled = transform(few[c("p", "says")], p = rev(p))
    ),
    judged()
  )
})

test_that("a verdict is rounded to the nearest step of its range", {
  metric <- mean_metric("cost", "x", c(1, 3))
  rounded <- eval(
    rounded_verdict(quote(x), metric, "num"),
    list(x = c(1, 1.01, 2.004, 3))
  )
  expect_equal(rounded, c(1, 1 + 1 / 64, 2, 3))
})

test_that("a change began where the best bet did", {
  state <- new_bets(1)
  for (wealth in c(-2, 2, -1, 9)) {
    state <- place_bets(state, matrix(wealth, 1, 5), 10, 100)
  }
  expect_equal(state$began, 2)
  expect_equal(state$evidence, sum(exp(c(8, 10, 8, 9))) / 10 + 0.6)
})

test_that("a side that was labelled in full takes no share of the level", {
  pool <- data.frame(p = rep(c(0.1, 0.9), c(900, 40)))
  rows <- data.frame(
    p = rep(c(0.1, 0.9), c(120, 40)),
    y = 1:160 %in% c(1:9, 121:150)
  )
  missed <- cpp_population_limits(9, 120, 900, 0.05)
  fit <- certify_metrics(
    rows,
    y,
    p,
    population = pool,
    require = requirements(sensitivity)
  )
  expect_equal(ends_of(fit), 30 / (30 + c(missed$upper, missed$lower)))
})

test_that("a design's rows of no weight are no part of the sample", {
  skip_if_not_installed("survey")
  few$w[1:5] <- 0
  design <- survey::svydesign(~1, weights = ~w, data = few)
  expect_equal(
    tidy(certify_regions(design, y, p))$error,
    weighted.mean(few$wrong, few$w)
  )
})

test_that("pooled values have limits as wide as any that they stand for", {
  limits <- function(num, den, ...) {
    histogram <- data.frame(cell = 1L, num, den, count = c(300, 100), ...)
    tally <- new_tally(
      400,
      sum(num * c(300, 100)),
      metric_named("ppv"),
      histogram
    )
    bound_limits(bound_named("exact"), tally, 0.05)
  }
  num <- c(0.2, 0.5)
  den <- c(0.5, 0.8)
  pooled <- limits(num, den, num_blur = 0.01, den_blur = 0.05)
  expect_equal(pooled$upper, limits(num + 0.01, den - 0.05)$upper)
  expect_equal(pooled$lower, limits(num - 0.01, den + 0.05)$lower)
})

test_that("an allowance of errors is the least that is rarely exceeded", {
  # More than two heads in three tosses have a chance of just 1 in 8.
  rarely <- pbinom(2, 3, 0.5, lower.tail = FALSE)
  expect_equal(cpp_binomial_allowance(rarely, 3, 0.5), 2)
  expect_equal(cpp_binomial_allowance(0.12, 3, 0.5), 3)
})

test_that("approximate limits of two groups are nearer than two intervals", {
  people <- make_people(900)
  gap <- compare_groups(
    people,
    died,
    risk,
    regions_by(sex),
    metric = "brier",
    reference = "F",
    difference = 0.1,
    method = "approximate"
  )
  each <- tidy(certify_metrics(
    people,
    died,
    risk,
    regions_by(sex),
    require = requirements(brier),
    method = "approximate"
  ))
  expect_lt(
    tidy(gap)$upper - tidy(gap)$lower,
    0.95 * sum(each$upper - each$lower)
  )
})

test_that("a bin's mean score is bounded within the bin", {
  expect_equal(
    unit_ends(list(from = c(-Inf, 0.2, 0.5), to = c(0.2, 0.5, Inf))),
    list(from = c(0, 0.2, 0.5), width = c(0.2, 0.3, 0.5))
  )
})
