people <- withr::with_seed(1, {
  rows <- transform(make_people(600), id = 1:200, w = 1:3)
  rows$near <- plogis(qlogis(rows$risk) + rnorm(600, 0, 0.3))
  rows$far <- plogis(qlogis(rows$risk) + rnorm(600, 0, 2))
  rows
})

ranked <- function(..., data = people) {
  rank_models(data, "died", c("risk", "near", "far"), ...)
}

# A delta of 0.2 makes failures common enough to count.
experiments <- function(runs, n, error, ...) {
  lapply(seq_len(runs), function(run) {
    rows <- rival_rows(n, error)
    list(rows = rows, fit = rank_models(rows, "y", !"y", delta = 0.2, ...))
  })
}

test_that("two models have the limits of compare_models()", {
  settings <- list(
    list(metric = "error"),
    list(metric = "sensitivity", counts = "w"),
    list(metric = "ppv"),
    list(metric = "auc"),
    list(metric = "brier", cluster = "id"),
    list(metric = "accuracy", weights = "w", max_weight = 3),
    list(metric = "f1", method = "approximate"),
    list(metric = "error", prevalence = 0.05),
    list(metric = mean_of(abs(died - risk), 0:1))
  )
  for (setting in settings) {
    call <- function(verb, ...) {
      tidy(rlang::exec(verb, people, "died", ..., regions_by(sex), !!!setting))
    }
    two <- call(compare_models, "risk", "far")
    found <- call(rank_models, c("risk", "far"))
    higher <- is.character(setting$metric) &&
      !setting$metric %in% c("error", "brier")
    loser <- found[found$model == if (higher) "far" else "risk", ]
    other <- found[found$model != if (higher) "far" else "risk", ]
    expect_equal(loser$gap, two$difference)
    expect_equal(c(loser$gap_lower, loser$gap_upper), c(two$lower, two$upper))
    expect_equal(other$gap_upper, -two$lower)
  }
})

test_that("each model's limits, and each pair's, have their share of delta", {
  wanted <- requirements(error <= 0.3, auc >= 0.6)
  found <- tidy(ranked(regions_by(sex), require = wanted))
  expect_named(
    found[c(1, 3:13)],
    c(
      "region",
      "model",
      "metric",
      "n",
      "estimate",
      "lower",
      "upper",
      "status",
      "gap",
      "gap_lower",
      "gap_upper",
      "finding"
    )
  )
  near <- found[found$model == "near", ]
  own <- c("metric", "estimate", "lower", "upper", "status")
  alone <- certify_metrics(
    people,
    died,
    near,
    regions_by(sex),
    require = wanted,
    delta = 0.05 / 3
  )
  expect_equal(near[own], tidy(alone)[own])
  pairs <- lapply(c("risk", "far"), function(other) {
    fit <- compare_models(
      people,
      died,
      near,
      !!other,
      regions_by(sex),
      delta = 0.05 / 2
    )
    tidy(fit)[c("difference", "lower", "upper")]
  })
  expect_equal(
    near[near$metric == "error", c("gap", "gap_lower", "gap_upper")],
    Map(pmax, pairs[[1]], pairs[[2]]),
    ignore_attr = TRUE
  )
  expect_true(all(is.na(near$gap[near$metric == "auc"])))
})

test_that("among models that are alike, none is crowned, as the leader is", {
  skip_if_quick()
  withr::local_seed(1)
  # The first is the best by a hair, so to crown any other is wrong.
  runs <- experiments(60, 300, 0.2 + 1e-6 * 1:8)
  wrong <- vapply(
    runs,
    function(run) {
      finding <- tidy(run$fit)$finding
      order <- paste0("m", order(-colMeans(run$rows[-1])))
      naive <- compare_models(run$rows, y, !!order[[1]], m1, delta = 0.2)
      c(
        finding[[1]] %in% "worse" || "best" %in% finding[-1],
        tidy(naive)$better
      )
    },
    logical(2)
  )
  expect_valid(wrong[1, ], 0.2)
  expect_invalid(wrong[2, ], 0.2)
})

test_that("where all just fail, none is certified, as the winner alone is", {
  skip_if_quick()
  withr::local_seed(1)
  wanted <- requirements(error <= 0.2)
  runs <- experiments(60, 300, rep(0.2001, 8), require = wanted)
  passed <- vapply(
    runs,
    function(run) {
      winner <- names(which.max(colMeans(run$rows[-1])))
      naive <- certify_metrics(
        run$rows,
        y,
        !!winner,
        require = wanted,
        delta = 0.2
      )
      c(glance(run$fit)$status, glance(naive)$status) == "trusted"
    },
    logical(2)
  )
  expect_valid(passed[1, ], 0.2)
  expect_invalid(passed[2, ], 0.2)
})

test_that("the verdict is of one model in every region, at every door", {
  # In each group one model errs 1% and one 30%; `both` errs 10% in each.
  rows <- data.frame(y = TRUE, g = rep(c("a", "b"), each = 1000))
  wrong <- function(a, b) seq_len(2000) %% 1000 < rep(c(a, b), each = 1000)
  rows[c("first", "second", "both")] <- list(
    !wrong(10, 300),
    !wrong(300, 10),
    !wrong(100, 100)
  )
  fit_for <- function(most, data = rows) {
    wanted <- requirements(error <= !!most)
    rank_models(data, y, first:both, regions_by(g), require = wanted)
  }
  fit <- fit_for(0.2)
  expect_equal(glance(fit)$model, "both")
  expect_match(
    printed(fit),
    "both meets every.*best by error: first [(]misses a requirement[)] in g = a"
  )
  expect_identical(assert_trusted(fit), fit)
  written <- certificate_of(fit)
  expect_equal(written$settings$chosen, "both")
  expect_equal(written$claims$measure, rep("error of both", 2))
  expect_match(first_page(fit), "Trusted.*The model both meets")
  expect_draws(autoplot(fit))
  expect_draws(autoplot(fit, regions = "g = b"))
  expect_false(holds_code(fit))
  expect_refusal(predict(fit, rows), "argument")
  expect_refusal(monitor_regions(fit, rows), "argument")

  expect_refusal(assert_trusted(fit_for(0.11)), "not_trusted", "error of both")
  expect_equal(glance(fit_for(0.11))$status, "undecided")
  # Each group has a model that passes, but no model passes in both.
  failed <- fit_for(0.05)
  expect_equal(glance(failed)$status, "untrusted")
  expect_identical(glance(failed)$model, NA_character_)

  void <- suppressWarnings(fit_for(0.2, cbind(rows, .row = 1)))
  expect_false("best" %in% tidy(void)$finding)
  expect_identical(glance(void)$model, NA_character_)
  expect_refusal(assert_trusted(void), "not_trusted", "void")
  expect_refusal(assert_trusted(ranked()), "no_target")
})

test_that("the threshold is kept, though the leader gives classes", {
  rows <- transform(people, class = risk > 0.5)
  fit <- rank_models(rows, died, c(class, risk), threshold = 0.05)
  expect_lt(tidy(fit)$gap[[1]], 0)
  expect_equal(certificate_of(fit)$settings$threshold, 0.05)
  expect_match(printed(summary(fit)), "flagged above 0.05")
})

test_that("identical models are neither worse, and both best with a margin", {
  twins <- function(...) {
    rows <- transform(people, twin = risk)
    as.character(tidy(rank_models(rows, died, c(risk, twin), ...))$finding)
  }
  expect_equal(twins(), c(NA_character_, NA))
  expect_equal(twins(metric = "auc"), c(NA_character_, NA))
  expect_equal(twins(margin = 0.02), c("best", "best"))
})

test_that("a row that lacks one model's prediction is missing for all", {
  gappy <- transform(people, far = replace(far, 1:5, NA))
  expect_refusal(ranked(data = gappy), "missing", "far")
  for (data in list(gappy, local_table(gappy))) {
    expect_equal(
      tidy(ranked(data = data, na_rm = TRUE)),
      tidy(ranked(data = people[-(1:5), ]))
    )
  }
})

test_that("for observed over expected, the gap is in distance from 1", {
  rows <- transform(people, near = risk / 3, far = pmin(1.2 * risk, 1))
  found <- tidy(ranked(data = rows, metric = "oe"))
  distance <- abs(found$estimate - 1)
  expect_equal(found$gap[[2]], distance[[2]] - min(distance[-2]))
  expect_equal(as.character(found$finding[[2]]), "worse")
})

test_that("scores need no truth, and may be better low", {
  right <- (people[c("risk", "near", "far")] > 0.5) == people$died
  scores <- data.frame(right, id = people$id)
  same <- c("model", "estimate", "lower", "upper", "status", gap_columns)
  wanted <- requirements(accuracy >= 0.7)
  expected <- tidy(ranked(require = wanted, cluster = id))[same]
  scored <- function(data, ...) {
    tidy(rank_models(data, models = risk:far, cluster = id, ...))[same]
  }
  expect_equal(scored(scores, require = wanted), expected)
  expect_equal(
    scored(local_table(scores), require = wanted, range = 0:1),
    expected
  )
  faults <- data.frame(5 - 4 * right, id = people$id)
  low <- scored(
    faults,
    range = c(1, 5),
    better = "lower",
    require = requirements(mean_of(far, c(1, 5)) <= 2.2)
  )
  expect_equal(low$gap_upper, 4 * expected$gap_upper, tolerance = 1e-5)
  expect_equal(low$status, expected$status)
  expect_refusal(scored(faults), "argument", "need a `range`")
  expect_refusal(scored(faults, range = 0:1), "range")
  expect_refusal(scored(scores, metric = "auc"), "argument", "needs `truth`")
  expect_refusal(scored(scores, require = requirements(auc)), "requirement")
})

test_that("a judge narrows the gaps, or the fit says what it cost", {
  skip_if_quick()
  withr::local_seed(1)
  judged <- function(wrong, ...) {
    labelled <- judged_questions(100, wrong)
    pool <- judged_questions(1000, wrong, 100)[c("id", "ja", "jb")]
    fit <- rank_models(
      labelled,
      models = c("a", "b"),
      cluster = "id",
      proxy = c("ja", "jb"),
      unlabelled = pool,
      ...
    )
    list(fit = fit, labelled = labelled, pool = pool)
  }
  found <- replicate(30, {
    run <- judged(0.07, method = "approximate")
    gap <- tidy(run$fit)[2, ]
    c(
      gap$gap_lower > 0.05 | gap$gap_upper < 0.05,
      (gap$gap_upper - gap$gap_lower) / ppi_width(run$labelled, run$pool)
    )
  })
  expect_valid(found[1, ] == 1, 0.1)
  expect_lt(mean(found[2, ]), 1.3)

  run <- judged(0)
  by_hand <- certify_metrics(
    run$labelled,
    require = requirements(mean_of(a - b, c(-1, 1), proxy = ja - jb)),
    cluster = id,
    unlabelled = run$pool
  )
  expect_equal(tidy(run$fit)$gap_upper[[2]], tidy(by_hand)$upper)
  expect_match(printed(summary(run$fit)), "For the gaps, the judge.*was worth")
  useless <- judged(0.5)$fit
  expect_match(printed(useless), "cost more than it gave")
  expect_match(first_page(useless), "cost more than it gave")

  rank <- function(...) {
    rank_models(run$labelled, ..., unlabelled = run$pool, cluster = id)
  }
  expect_refusal(rank(models = a:b, proxy = ja), "column", "each of the 2")
  expect_refusal(rank(ja, a:b, proxy = jb), "combination", "`truth`")
})

test_that("a set of workflows is taken as it comes", {
  long <- do.call(
    rbind,
    Map(
      function(name, config, risk) {
        tibble::tibble(
          wflow_id = name,
          .config = config,
          model = name,
          .pred_no = 1 - risk,
          .pred_yes = risk,
          class = factor(people$died, c(TRUE, FALSE), c("yes", "no")),
          sex = people$sex,
          id = "validation",
          .row = 1:600
        )[order(risk), ]
      },
      c("glm", "tree", "tree"),
      c("one", "one", "two"),
      people[c("risk", "near", "far")]
    )
  )
  rank <- function(data, models = ".pred_yes") {
    rank_models(data, class, !!models, regions_by(sex), metric = "brier")
  }
  found <- tidy(rank(long))
  expected <- tidy(ranked(regions_by(sex), metric = "brier"))
  expect_equal(unique(found$model), c("glm", "tree one", "tree two"))
  expect_equal(found[-3], expected[-3])
  expect_equal(tidy(rank(long, ".pred_no"))$gap, expected$gap)
  folded <- rank(transform(long, id = .row %% 5))
  expect_equal(glance(folded)$guarantee, "approximate")
  expect_match(
    printed(rank(long[names(long) != "id"])),
    "no proved guarantee.*summarize = FALSE"
  )
  expect_refusal(
    rank_models(long, class, .pred_yes, regions(.pred_yes > 0.5)),
    "regions",
    "differs between"
  )
  expect_refusal(rank(long[-1, ]), "missing")
  expect_refusal(rank(rbind(long, long)), "column", "more than once")
  both <- c(".pred_yes", ".pred_no")
  expect_refusal(rank(long, both), "column", "stacked")
  # The labels' own probabilities are not two models.
  expect_refusal(rank(long[1:600, ], both), "event")
})

test_that("what cannot be ranked is refused by its cause", {
  expect_refusal(rank_models(people, died, risk), "column", "two or more")
  expect_refusal(rank_models(people, died, c(risk, died)), "column", "two arg")
  expect_refusal(ranked(metric = "flagged"), "argument", "direction")
  expect_refusal(ranked(metric = c("auc", "brier")), "argument", "one metric")
  expect_refusal(ranked(margin = 2), "argument", "0.02")
  expect_refusal(ranked(range = 0:1), "combination")
  expect_refusal(ranked(metric = mean_of(w, c(0, 3))), "requirement")
  expect_refusal(ranked(metric = mean_of(risk * far, 0:1)), "requirement")
  expect_refusal(
    rank_models(
      cbind(people, .pred_survival = 1),
      died,
      c(risk, .pred_survival)
    ),
    "column",
    "survival"
  )
})
