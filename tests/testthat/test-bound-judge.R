# Each of `runs` regions is one experiment. A conversation has four turns that
# share a rate, of 0.83 on average; the judge is wrong at random.
talks <- function(n, runs, wrong, turns = 1, first = 0) {
  id <- rep(seq_len(n * runs), each = turns)
  rate <- if (turns > 1) rbeta(n * runs, 0.83, 0.17)[id] else 0.83
  good <- runif(length(id)) < rate
  data.frame(
    id = id + first,
    run = id %% runs,
    good,
    guess = xor(good, runif(length(id)) < 0.2),
    judge = xor(good, runif(length(id)) < wrong)
  )
}

judged <- function(n, runs, wrong, ..., turns = 1, metric = "prevalence") {
  labelled <- talks(n, runs, wrong, turns)
  certify <- function(...) {
    tidy(certify_metrics(
      labelled,
      "good",
      "guess",
      regions_by("run"),
      require = requirements(!!metric),
      adjust = "none",
      ...
    ))
  }
  pool <- talks(10 * n, runs, wrong, turns, 1e7)
  table <- certify(proxy = "judge", unlabelled = pool[-3], ...)
  alone <- certify(...)
  table$ratio <- (table$upper - table$lower) / (alone$upper - alone$lower)
  table
}

test_that("a tuned judge is honest, helps if good, and costs nothing if not", {
  withr::local_seed(1)
  for (wrong in c(0.01, 0.08, 0.5)) {
    table <- judged(200, 120, wrong, method = "approximate")
    expect_valid(table$lower > 0.83, 0.05)
    expect_valid(table$upper < 0.83, 0.05)
    expect_equal(unique(table$guarantee), "approximate")
    expect_lt(mean(table$ratio), if (wrong < 0.5) 0.8 else 1.01)
  }
  expect_lt(abs(mean(table$labels_worth)), 10)
})

test_that("with clusters, the cluster is the unit in both tables", {
  skip_if_quick()
  withr::local_seed(1)
  for (method in c("exact", "approximate")) {
    table <- judged(100, 40, 0.02, turns = 4, cluster = "id", method = method)
    expect_valid(table$lower > 0.83 | table$upper < 0.83, 0.1)
    expect_lt(mean(table$ratio), 0.9)
    # Each event is flagged 8 times in 10, in any cluster.
    table <- judged(
      100,
      20,
      0.02,
      turns = 4,
      cluster = "id",
      method = method,
      metric = "sensitivity"
    )
    expect_valid(table$lower > 0.8 | table$upper < 0.8, 0.1)
    expect_equal(mean(table$estimate), 0.8, tolerance = 0.02)
  }
  table <- judged(100, 60, 0.5, turns = 4, method = "approximate")
  expect_invalid(table$lower > 0.83 | table$upper < 0.83, 0.1)
  rows <- talks(50, 1, 0.1, 4)
  expect_refusal(
    certify_metrics(
      rows[1:102, ],
      good,
      guess,
      proxy = judge,
      unlabelled = rows[103:200, ],
      cluster = id
    ),
    "cluster",
    "both tables"
  )
})

test_that("a mean's own proxy compares two systems", {
  withr::local_seed(1)
  rows <- data.frame(a = runif(5000) < 0.8, b = runif(5000) < 0.7)
  rows[c("ja", "jb")] <- lapply(rows, function(x) {
    xor(x, runif(5000) < 0.02) + 0
  })
  gap <- function(...) {
    wanted <- requirements(gap = mean_of(a - b, c(-1, 1), proxy = ja - jb) >= 0)
    certify_metrics(rows[1:300, ], require = wanted, ...)
  }
  alone <- tidy(certify_metrics(
    rows[1:300, ],
    require = requirements(gap = mean_of(a - b, c(-1, 1)))
  ))
  for (method in c("exact", "approximate")) {
    fit <- gap(unlabelled = rows[-(1:300), c("ja", "jb")], method = method)
    table <- tidy(fit)
    expect_true(table$lower < 0.1 && table$upper > 0.1)
    expect_lt(table$upper - table$lower, 0.7 * (alone$upper - alone$lower))
    expect_output(print(fit), "was worth about")
    expect_false(holds_code(fit))
  }
  expect_refusal(gap(), "argument", "together")
  wild <- transform(rows[-(1:300), ], ja = 3)
  expect_refusal(gap(unlabelled = wild), "range")
})

test_that("a judge's stray slips do not hide its rare misjudged clusters", {
  withr::local_seed(1)
  draw <- function(clusters, first = 0) {
    id <- rep(seq_len(60 * clusters), each = 20)
    good <- runif(length(id)) < rbeta(max(id), 1.6, 0.4)[id]
    data.frame(
      id = id + first,
      run = id %% 60,
      judge = xor(good, runif(length(id)) < 0.02),
      good = good & (runif(max(id)) > 0.05)[id]
    )
  }
  table <- tidy(certify_metrics(
    draw(30),
    regions = regions_by(run),
    require = requirements(mean_of(good, 0:1, proxy = judge)),
    unlabelled = draw(200, 1e6)[1:3],
    cluster = id,
    method = "approximate",
    adjust = "none"
  ))
  expect_lte(sum(table$lower > 0.76), 6)
})

test_that("a judge that has never erred may still misjudge a whole cluster", {
  withr::local_seed(1)
  draw <- function(n, first = 0) {
    id <- rep(seq_len(n), each = 20)
    good <- runif(20 * n) < 0.3
    guess <- runif(20 * n) < rbeta(n, 1.6, 0.4)[id]
    data.frame(id = id + first, good, judge = good, guess)
  }
  found <- tidy(certify_metrics(
    draw(30),
    good,
    guess,
    require = requirements(sensitivity),
    proxy = judge,
    unlabelled = draw(600, 1e4)[-2],
    cluster = id,
    method = "approximate"
  ))
  # The cap scales the events of a cluster, which is no mistake of the judge's.
  expect_gt(found$estimate - found$lower, 1 - 0.05^(1 / 30))
})
