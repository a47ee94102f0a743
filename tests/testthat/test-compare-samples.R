make_loans <- function(n, age = 45, seed = 1) {
  withr::local_seed(seed)
  data.frame(
    risk = rbeta(n, 1, 9),
    age = round(rnorm(n, age, 10)),
    owner = runif(n) < 0.8,
    place = sample(c("north", "south", NA), n, TRUE)
  )
}
holdout <- make_loans(3000)
year <- cbind(make_loans(4000, c(45, 39), 2), half = c("2026-1", "2026-2"))
moved <- compare_samples(year, holdout, risk:place, time = half)

test_that("the estimate and the PSI are those of a computation by hand", {
  table <- tidy(moved)
  expect_named(
    table[1:9],
    c(
      "period",
      "feature",
      "n",
      "estimate",
      "lower",
      "upper",
      "status",
      "psi",
      "where"
    )
  )
  for (i in seq_len(nrow(table))) {
    both <- list(year[year$half == table$period[[i]], ], holdout)
    both <- lapply(both, `[[`, table$feature[[i]])
    if (is.numeric(both[[2]])) {
      cuts <- unique(quantile(both[[2]], 1:9 / 10))
      bins <- lapply(both, cut, c(-Inf, cuts, Inf))
      shares <- lapply(both, function(x) {
        colMeans(cbind(outer(x, cuts, "<="), outer(x, cuts, "<")))
      })
    } else {
      bins <- lapply(both, addNA, ifany = TRUE)
      shares <- lapply(bins, function(x) prop.table(table(x)))
    }
    expect_equal(table$estimate[[i]], max(abs(shares[[1]] - shares[[2]])))
    p <- lapply(bins, function(x) prop.table(table(x)))
    expect_equal(table$psi[[i]], sum((p[[1]] - p[[2]]) * log(p[[1]] / p[[2]])))
  }
  expect_equal(which(table$status != "trusted"), 6)
  expect_equal(abs(table$share - table$reference_share), table$estimate)
  expect_true(all(table$lower <= table$estimate & table$estimate < table$upper))
})

test_that("it prints, plots, gates and reports what moved and when", {
  expect_match(printed(moved), "more than 10 percentage points: age in 2026-2")
  expect_match(printed(moved), "does not say whether the model got worse")
  expect_refusal(
    assert_trusted(moved),
    "not_trusted",
    "shift in age.*2026-2"
  )
  expect_equal(certificate_of(moved)$claims$metric[[6]], "age")
  expect_match(first_page(moved), "age .2026-2, PSI")
  expect_draws(autoplot(moved))
  still <- compare_samples(year, holdout, c(risk, place))
  expect_equal(tidy(still)$period, c(NA, NA))
  expect_no_error(assert_trusted(still))
  expect_draws(autoplot(still))
  small <- compare_samples(year[1:40, ], holdout[1:40, ], risk)
  expect_equal(glance(small)$status, "undecided")
  expect_equal(tidy(compare_samples(year[1, ], holdout[1, ], risk))$upper, 1)
  expect_refusal(monitor_regions(moved, year, half), "argument")
})

test_that("the result depends on the rows alone, however they are kept", {
  expected <- tidy(moved)
  withr::local_seed(5)
  before <- .Random.seed
  kept <- function(rows) {
    rows <- rows[rev(seq_len(nrow(rows))), rev(names(rows))]
    transform(rows, age = as.integer(age), place = factor(place))
  }
  again <- compare_samples(
    kept(year),
    kept(holdout),
    c(risk, age, owner, place),
    time = half
  )
  expect_equal(tidy(again), expected)
  expect_identical(.Random.seed, before)
  counted <- function(rows) {
    aggregate(list(k = rep(1, nrow(rows))), rows[c("age", "owner")], sum)
  }
  expect_equal(
    tidy(compare_samples(
      counted(year),
      counted(holdout),
      everything(),
      counts = k
    )),
    tidy(compare_samples(year, holdout, c(age, owner)))
  )
  blank <- transform(year, place = replace(place, is.na(place), ""))
  expect_equal(
    tidy(compare_samples(blank, holdout, risk:place, time = half)),
    expected
  )
})

test_that("a new category or missing values are a shift, but not a new type", {
  shift <- function(new, old) {
    tidy(compare_samples(data.frame(x = new), data.frame(x = old), x))
  }
  expect_shift <- function(new, old, where, estimate) {
    found <- shift(new, old)
    expect_equal(as.character(found$status), "untrusted")
    expect_equal(c(found$where, found$estimate), c(where, estimate))
    expect_true(is.finite(found$psi) && found$psi > 0.25)
  }
  letter <- rep(c("a", "b"), 500)
  expect_shift(replace(letter, 1:300, "{new}"), letter, "{new}", 0.3)
  for (old in list(letter, 1:1000, Sys.Date() + 1:1000, 1:1000 > 500)) {
    for (none in list(NA, "", NA_real_)) {
      expect_shift(rep(none, 1000), old, "(missing)", 1)
      expect_shift(old, rep(none, 1000), "(missing)", 1)
    }
  }
  expect_shift(
    paste(1:1000 %% 20),
    rep(letters[1:20], 50),
    "(new categories)",
    1
  )
  expect_shift(
    rep(c(12344.5, 2e4), c(200, 800)),
    rep(c(12344.5, 2e4), c(700, 300)),
    "<= 12344.5",
    0.5
  )
  # Every decile is 1, and the change is below it.
  expect_shift(rep(0:1, c(400, 600)), rep(0:1, c(50, 950)), "< 1", 0.35)
  expect_shift(rep(c(Inf, 1), 500), rep(1, 1000), "<= 1", 0.5)
  days <- as.Date("2026-01-01") + rep(0:1, 500)
  expect_shift(days + 1, days, "<= 2026-01-01", 0.5)
  hours <- as.difftime(1:1000, units = "hours")
  expect_equal(shift(as.difftime(1:1000 * 60, units = "mins"), hours)$psi, 0)
  expect_equal(shift(rep(0:1, 500), 1:1000 > 500)$estimate, 0)
  expect_refusal(shift(as.character(1:50), 1:50), "column", "stored as text")
  expect_refusal(shift(days, 1:50), "column", "date.*number")
  expect_refusal(compare_samples(year, holdout, half), "column", "reference")
  expect_refusal(
    compare_samples(year, holdout[0, ], age),
    "empty",
    "In `reference`"
  )
  expect_refusal(
    compare_samples(year, holdout, age, tolerance = 10),
    "argument"
  )
  expect_refusal(compare_samples(year, holdout, age, cluster = age), "argument")
})

test_that("SPSS and Stata labels are the categories", {
  skip_if_not_installed("haven")
  shift <- function(new, old) {
    tidy(compare_samples(tibble::tibble(x = new), tibble::tibble(x = old), x))
  }
  codes <- rep(1:2, c(800, 200))
  men <- haven::labelled(codes, c(man = 1, woman = 2))
  expect_equal(
    shift(haven::labelled(codes, c(woman = 1, man = 2)), men)$estimate,
    0.6
  )
  for (same in list(
    haven::labelled(3L - codes, c(woman = 1, man = 2)),
    haven::as_factor(men),
    codes
  )) {
    expect_equal(
      c(shift(same, men)$estimate, shift(men, same)$estimate),
      c(0, 0)
    )
  }
  expect_equal(shift(rep("other", 500), men)$where, "other")
  stray <- haven::labelled(c(codes[-1], 9L), c(woman = 1, man = 2))
  expect_gt(shift(men, stray)$lower, 0.5)
  expect_equal(shift(haven::labelled(codes, c(woman = 2)), men)$estimate, 0)
  yes <- haven::labelled(codes - 1, c(no = 0, yes = 1))
  expect_equal(shift(yes, codes > 1)$estimate, 0)
  income <- haven::labelled(1:1000, c(top = 1000))
  expect_equal(shift(1:1000 + 300, income)$estimate, 0.3)
})

test_that("what a gap hides, or a spelling makes, is said", {
  codes <- function(each) data.frame(x = rep(paste0("c", 1:50), rep(each, 25)))
  spread <- compare_samples(codes(c(30, 90)), codes(c(90, 30)), x)
  capped <- transform(year, risk = replace(risk, risk > 0.18, 9999))
  expect_match(
    printed(compare_samples(capped, holdout, risk)),
    "1.% of the values of risk are outside"
  )
  expect_match(printed(spread), "trusted.*PSI is over 0.25 for x")
  ids <- function(from) data.frame(x = paste0("c", from + 1:500))
  expect_match(
    printed(compare_samples(ids(500), ids(0), x)),
    "undecided.*too small for the many"
  )
  expect_no_warning(compare_samples(year, holdout[1, ], place))
  shouting <- transform(year, place = toupper(place))
  expect_match(
    printed(compare_samples(shouting, holdout, place)),
    "only in case"
  )
})

test_that("each limit is the staircase's, at its own share of delta", {
  expect_equal(
    shift_levels(0.05, 6, 19),
    list(within = 0.05, beyond = 0.05 / 228)
  )
  staircase <- function(k, n, j, m, level, upper) {
    steps <- cpp_staircase(level, sqrt(n / m))
    high <- function(k, n, a) qbeta(a, k + 1, n - k, lower.tail = FALSE)
    low <- function(k, n, a) qbeta(a, k, n - k + 1)
    if (upper) {
      max(high(k, n, steps$first) - low(j, m, steps$second))
    } else {
      min(low(k, n, steps$first) - high(j, m, steps$second))
    }
  }
  new <- data.frame(x = c("a", "b", "c"), k = c(500, 250, 250))
  new <- cbind(new, z = new$x, t = rep(1:3, each = 3))
  old <- data.frame(x = c("a", "b", "c"), z = "a", k = c(400, 800, 800))
  found <- tidy(compare_samples(
    new,
    old,
    c(x, z),
    time = t,
    counts = k,
    tolerance = 0.2
  ))
  aside <- set_aside(new_source(old[1:2], old$k), old[1:2])$aside
  rest <- c(400 - sum(aside$counts[aside$rows$x == "a"]), 2000 - aside$n)
  both <- function(k, n, ...) {
    c(
      staircase(k, n, rest[[1]], rest[[2]], ...),
      staircase(k, n, 400, 2000, ...)
    )
  }
  expect_equal(found$upper[[1]], max(both(500, 1000, 0.05, TRUE)))
  expect_equal(found$lower[[1]], min(both(499, 999, 0.05 / (2 * 6 * 6), FALSE)))

  old <- data.frame(x = rep(1, 2000))
  found <- tidy(compare_samples(data.frame(x = rep(1:2, 500)), old, x))
  aside <- set_aside(new_source(old), old)$aside$n
  m <- 2000 - aside
  expect_gt(aside, 180)
  expect_equal(found$upper, staircase(m, m, 500, 1000, 0.05, TRUE))
  lower <- function(m) staircase(m, m, 500, 1000, 0.05 / 38, FALSE)
  expect_equal(found$lower, min(lower(m), lower(2000)))
})

test_that("a shift of just the tolerance is seldom trusted or untrusted", {
  withr::local_seed(1)
  runs <- function(new, old, categories) {
    levels <- shift_levels(0.3, 1, if (categories) 11 else 19)
    found <- replicate(150, simplify = FALSE, {
      shares <- new_shares(new() + 0, c(old()) + 0, 300, 600, character(99))
      shift <- list(
        shown = shares,
        tested = shares,
        bins = shares,
        categories = categories
      )
      measure_shift(shift, levels, 0.1)
    })
    vctrs::vec_rbind(!!!found)
  }
  draw <- function(n, p) function() rmultinom(1, n, p)
  # Every category differs by the tolerance, or just one cut does.
  each <- runs(
    draw(300, rep(c(0.175, 0.075), 4)),
    draw(600, rep(c(0.075, 0.175), 4)),
    TRUE
  )
  expect_valid(each$lower > 0.1, 0.3)
  expect_invalid(each$estimate - 0.02 > 0.1, 0.3)
  one <- runs(
    function() matrix(rbinom(1, 300, 0.55)),
    function() rbinom(1, 600, 0.45),
    FALSE
  )
  expect_valid(one$upper < 0.1, 0.3)
  expect_invalid(one$estimate < 0.1, 0.3)
})

test_that("whole fits keep the promise, where the rows choose the cuts", {
  withr::local_seed(2)
  # The gap is 0.1 at every cut from 0.1 to 0.9.
  found <- replicate(60, simplify = FALSE, {
    new <- ifelse(runif(400) < 0.9, runif(400, 0.1, 1), 2)
    tidy(compare_samples(
      data.frame(x = new),
      data.frame(x = runif(400)),
      x,
      delta = 0.2
    ))
  })
  found <- vctrs::vec_rbind(!!!found)
  expect_valid(found$status == "trusted", 0.2)
  expect_valid(found$status == "untrusted", 0.2)
  expect_invalid(found$estimate > 0.1, 0.2)
})
