withr::local_options(cli.progress_show_after = Inf)

erring <- function(error) {
  function(n) data.frame(y = TRUE, guess = runif(n) > error)
}

at_most <- function(alpha, ...) {
  function(rows) certify_regions(rows, "y", "guess", alpha = alpha, ...)
}

true_power <- function(n, alpha, error) {
  pbinom(qbinom(0.05, n, alpha) - 1, n, error)
}

plan <- withr::with_seed(1, plan_study(at_most(0.2), erring(0.1), runs = 100))

test_that("on one rate, the plan agrees with the exact one", {
  size <- glance(plan)$n
  expect_equal(size, plan_labels(0.2, 0.1)$n, tolerance = 0.2)
  table <- tidy(plan)
  expect_named(
    table[1:6],
    c("n", "events", "power", "lower", "upper", "hardest")
  )
  truth <- true_power(table$n, 0.2, 0.1)
  expect_true(all(table$lower <= truth & truth <= table$upper))
  expect_equal(table$power >= 0.8, table$n >= size)
  # A search looks twice at each size, so each look has half the level.
  expect_equal(
    c(table$lower[[1]], table$upper[[1]]),
    c(
      binom.test(
        round(table$power[[1]] * table$runs[[1]]),
        table$runs[[1]],
        conf.level = 0.975
      )$conf.int
    ),
    tolerance = 1e-6
  )
})

test_that("given sizes are all run in full, and the hardest check is named", {
  withr::local_seed(1)
  wanted <- requirements(sensitivity >= 0.7, specificity >= 0.5)
  found <- plan_study(
    function(rows) certify_metrics(rows, y, guess, require = wanted),
    function(n) {
      y <- seq_len(n) %% 4 == 0
      data.frame(y, guess = y == (runif(n) < 0.85))
    },
    n = c(1200, 40),
    runs = 20
  )
  table <- tidy(found)
  expect_equal(table$n, c(40, 1200))
  expect_equal(table$events, c(10, 300))
  expect_equal(table$runs, c(20, 20))
  expect_equal(table$upper[[1]], 1 - 0.025^(1 / 20), tolerance = 1e-6)
  expect_equal(table$hardest, c("sensitivity >= 0.7", NA))
  expect_match(printed(found), "1,200 rows, with about 300 events.* 100% of")
})

test_that("a model that misses its target gets no size, and the check", {
  skip_if_quick()
  withr::local_seed(1)
  wanted <- requirements(oe <= 1.001, auc >= 0.85)
  found <- plan_study(
    function(rows) certify_metrics(rows, y, risk, require = wanted),
    function(n) sim_scores(n, 0.3, 0.75),
    runs = 20
  )
  expect_identical(glance(found)$n, NA_real_)
  expect_match(printed(found), "No size reaches.*fails most is auc >= 0.85")
  expect_draws(autoplot(found))
  short <- plan_study(at_most(0.2), erring(0.1), n = 20, runs = 10)
  expect_match(printed(short), "largest size tried, 20 rows, falls short")
})

test_that("where no threshold is found, no one requirement is blamed", {
  withr::local_seed(1)
  wanted <- requirements(sensitivity >= 0.5, ppv >= 0.99)
  found <- plan_study(
    function(rows) certify_threshold(rows, y, risk, require = wanted),
    function(n) sim_scores(n, 0.3, 0.8),
    n = 200,
    runs = 10
  )
  expect_equal(tidy(found)$hardest, "meeting every target at once")
})

test_that("a search ends where a model is just on its target", {
  row <- function(n) {
    list(row = list(rows = n), reached = FALSE, hopeless = FALSE)
  }
  expect_length(search_size(row, 100), 12)
  sizes <- function(least) {
    tried <- search_size(
      function(n) replace(row(n), "reached", n >= least),
      100
    )
    sizes <- vapply(tried, function(x) x$row$rows, 0)
    min(sizes[sizes >= least])
  }
  least <- c(1, 2, 29, 101, 5555, 150000)
  expect_true(all(vapply(least, sizes, 0) <= 1.1 * least))
})

test_that("a pilot's own noise counts, so the power levels off", {
  skip_if_quick()
  withr::local_seed(1)
  pilot <- data.frame(y = TRUE, guess = 1:50 > 9, .row = 1:50)
  found <- plan_study(at_most(0.2), pilot, n = 2e4, runs = 100)
  # The error is Beta(9, 41), and must be under about 0.195.
  expect_equal(tidy(found)$power, pbeta(0.195, 9, 41), tolerance = 0.2)
  expect_match(printed(found), "pilot of 50 rows.*pilot's own noise")
  # Only a plan's own repeats are forgiven.
  expect_true(is_void(suppressWarnings(at_most(0.2)(pilot[c(1:50, 1), ]))))
  expect_refusal(
    suppressWarnings(plan_study(at_most(0.2), pilot[c(1:50, 1), ])),
    "plan",
    "void"
  )
})

test_that("clusters are drawn whole, and sizes count them", {
  skip_if_quick()
  withr::local_seed(1)
  pilot <- data.frame(id = rep(letters, 3), y = TRUE, guess = TRUE)
  clustered <- at_most(0.1, cluster = "id", cluster_cap = 3)
  found <- plan_study(clustered, pilot, c(28, 29), runs = 10, cluster = id)
  expect_equal(tidy(found)$power, 0:1)
  expect_equal(tidy(found)$rows, c(84, 87))
  expect_match(printed(found), "pilot of 26 clusters.*study of 29 clusters")
  expect_refusal(plan_study(clustered, pilot), "plan", "cluster = id")

  draw <- function(n) {
    data.frame(id = rep(seq_len(n), 3), y = TRUE, guess = TRUE)
  }
  expect_equal(
    glance(plan_study(clustered, draw, runs = 10, cluster = id))$n,
    29
  )
  expect_refusal(plan_study(clustered, draw), "argument", "counts clusters")
})

test_that("a study that is refused or void is not trusted, and is named", {
  skip_if_quick()
  withr::local_seed(1)
  power_with <- function(spoil, ...) {
    draw <- function(n) {
      rows <- erring(0)(n)
      if (runif(1) < 0.5) spoil(rows) else rows
    }
    plan_study(at_most(0.2), draw, n = 50, runs = 20)
  }
  refused <- power_with(function(rows) transform(rows, guess = NA))
  void <- power_with(function(rows) cbind(rows, .row = 1))
  for (found in list(refused, void)) {
    failed <- 20 - 20 * tidy(found)$power
    expect_gt(failed, 0)
    expect_match(printed(found), paste(failed, "of the 20 studies.*refused"))
  }
  expect_match(printed(void), "a void guarantee.*Values of .row repeat")
  expect_refusal(
    plan_study(at_most(0.2, cluster = "ward"), erring(0), n = 50),
    "plan",
    "ward"
  )
})

test_that("a small study does not pass by missing a group", {
  withr::local_seed(1)
  draw <- function(n) cbind(erring(0)(n), rare = runif(n) < 0.002)
  found <- function(regions) {
    plan_study(at_most(0.2, regions = regions), draw, n = 100, runs = 30)
  }
  grouped <- tidy(found(regions_by(rare)))
  expect_equal(grouped$power, 0)
  expect_equal(grouped$hardest, "a group with no rows")
  expect_equal(tidy(found(regions(rare, !rare)))$power, 0)
})

test_that("any verb with a verdict can be planned, and nothing else", {
  skip_if_quick()
  kinds <- c("cutoffs", "rules", "metrics", "groups", "threshold")
  for (kind in kinds) {
    found <- plan_study(
      function(rows) make_fit(kind, rows),
      make_people(300),
      n = 300,
      runs = 10
    )
    expect_no_match(printed(summary(found)), "NA|NaN|NULL")
  }
  untargeted <- function(rows) certify_metrics(rows, "y", "guess")
  expect_refusal(plan_study(untargeted, erring(0)), "no_target")
  expect_refusal(plan_study(nrow, erring(0)), "no_target")
  expect_refusal(plan_study(erring(0)(9), erring(0)), "argument", "function")
  expect_refusal(plan_study(at_most(0.2)), "argument", "rows")
  expect_refusal(plan_study(at_most(0.2), erring(0), power = 80), "argument")
  other <- erring(0)(500)
  expect_refusal(
    plan_study(function(rows) at_most(0.2)(other), erring(0)),
    "plan",
    "rows that it is given"
  )
  binned <- function(rows) calibrate_bins(rows, "died", "risk")
  expect_refusal(plan_study(binned, make_people(300)), "plan", "breaks")
  pilot <- cbind(erring(0)(9), k = 2)
  expect_refusal(
    plan_study(at_most(0.2, counts = "k"), pilot),
    "plan",
    "counts"
  )
  expect_refusal(plan_study(at_most(0.2), local_table(pilot)), "needs_rows")
})

test_that("a plan is no certificate, at any door", {
  expect_identical(glance(plan)$status, NA_character_)
  expect_refusal(assert_trusted(plan), "no_target")
  expect_refusal(predict(plan, erring(0)(3)), "argument")
  expect_refusal(monitor_regions(plan, erring(0)(3)), "argument")
  written <- certificate_of(plan)
  expect_length(written$claims, 0)
  expect_null(written$data$rows)
  expect_match(written$guarantee$statement, "no guarantee about the model")
  expect_match(first_page(plan), "This is a plan.*reaches a power of 80%")
  expect_match(first_page(plan), "assumes a model .* 0.2 \\(0.102\\)")
  expect_draws(autoplot(plan))
  expect_identical(unserialize(serialize(plan, NULL)), plan)
})

test_that("a plan's first page has its hardest check and its pilot's warning", {
  withr::local_seed(1)
  wanted <- requirements(
    sensitivity >= 0.3,
    specificity >= 0.7,
    npv >= 0.7,
    brier <= 0.2,
    ppv >= 0.75
  )
  checked <- function(rows) certify_metrics(rows, died, risk, require = wanted)
  pilot <- make_people(1500)
  hopeless <- plan_study(checked, pilot, n = 600, runs = 20)
  expect_match(first_page(hopeless), "in brackets: ppv")
  cut <- function(rows) certify_cutoffs(rows, died, risk, alpha = 0.1)
  warned <- suppressWarnings(plan_study(cut, pilot, n = 600, runs = 20))
  expect_match(first_page(warned), "In the pilot: The answer")
})
