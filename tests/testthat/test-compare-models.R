people <- transform(
  make_people(2000),
  old = plogis(qlogis(risk) + sin(seq_along(risk)) * 2)
)
models <- function(..., data = people) {
  tidy(compare_models(data, "died", "risk", ...))
}

test_that("each model's estimate is its own, in any metric", {
  names <- label_metrics()
  own <- function(column) {
    tidy(certify_metrics(
      people,
      died,
      tidyselect::all_of(column),
      require = requirements(!!!names)
    ))$estimate
  }
  table <- models(old, metric = names)
  expect_equal(table$estimate, own("risk"))
  expect_equal(table$baseline, own("old"))
  expect_true(all(
    table$lower <= table$difference & table$difference <= table$upper
  ))
  better <- rlang::set_names(table$better, names)
  expect_true(all(better[c("error", "accuracy", "brier", "auc", "slope")]))
  expect_true(is.na(better[["flagged"]]))
})

test_that("the margin is in each metric's own direction", {
  swapped <- transform(people, risk = old, old = risk)
  both <- c("error", "accuracy")
  expect_equal(
    as.character(models(old, metric = both, data = swapped)$status),
    rep("untrusted", 2)
  )
  expect_equal(
    as.character(
      models(old, metric = both, margin = c(0.1, 0), data = swapped)$status
    ),
    c("trusted", "untrusted")
  )
  fit <- compare_models(swapped, died, risk, old, margin = 0.1)
  expect_match(
    printed(fit),
    sprintf(
      "error rate is at most %.1f points higher",
      ceiling(1000 * tidy(fit)$upper) / 10
    )
  )
  expect_equal(ggplot2::ggplot_build(autoplot(fit))$data[[1]]$xintercept, 0.1)
  expect_refusal(
    models(old, metric = mean_of(age, c(0, 99))),
    "requirement",
    "same for both"
  )
  gap <- mean_of(abs(died - risk), c(0, 1))
  expect_equal(
    models(old, metric = gap)$baseline,
    with(people, mean(abs(died - old)))
  )
})

test_that("a baseline may be a class, a constant, or have its own threshold", {
  classes <- models(class, data = transform(people, class = old > 0.3))
  expect_equal(models(old, threshold = c(0.5, 0.3)), classes)
  expect_equal(models(FALSE)$baseline, mean(people$died))
  words <- transform(people, died = ifelse(died, "yes", "no"))
  expect_equal(models("no", event = "yes", data = words), models(FALSE))
  expect_refusal(models("nope", event = "yes", data = words), "labels")
  expect_refusal(models(FALSE, metric = "brier"), "scores", "classes")
})

test_that("identical models are undecided at no margin, and gaps drop both", {
  same <- models(risk)
  expect_equal(c(same$difference, same$n_needed), c(0, Inf))
  expect_equal(same$upper, 1 - 0.05^(1 / 2000), tolerance = 1e-6)
  expect_true(
    same$status == "undecided" &&
      models(risk, margin = 0.01)$status == "trusted"
  )
  gaps <- transform(people, old = replace(old, 1:5, NA))
  expect_refusal(models(old, data = gaps), "missing", "old")
  expect_equal(
    models(old, data = gaps, na_rm = TRUE),
    models(old, data = people[-(1:5), ])
  )
})

groups <- function(k, n, ..., set = regions_by("g")) {
  rows <- data.frame(
    g = factor(letters[seq_along(k)]),
    flag = rep(c(TRUE, FALSE), each = length(k)),
    rows = c(k, n - k)
  )
  compare_groups(rows, estimate = "flag", regions = set, counts = "rows", ...)
}

test_that("the four-fifths rule is against the highest other group", {
  fit <- groups(c(700, 680, 450, 56), c(1000, 1000, 1000, 100), ratio = 0.8)
  table <- tidy(fit)
  expect_equal(table$ratio, c(700 / 680, 680 / 700, 450 / 700, 0.8))
  expect_equal(table$reference, c("g = b", rep("g = a", 3)))
  expect_equal(
    as.character(table$status),
    c("trusted", "trusted", "untrusted", "undecided")
  )
  expect_match(
    printed(fit),
    "Undecided does not mean that the groups are alike"
  )
})

test_that("a reference makes the tolerance two-sided", {
  by_value <- tidy(groups(c(400, 700, 410), 1000, reference = "a", ratio = 0.8))
  expect_equal(as.character(by_value$status), c("untrusted", "trusted"))
  expect_equal(
    tidy(groups(c(400, 700, 410), 1000, reference = "g = a", ratio = 1.25)),
    by_value
  )
  table <- tidy(groups(c(40, 42), 100, reference = "a", difference = 0.1))
  expect_equal(table$difference, 0.02)
  expect_equal(
    table$n_needed,
    2 * 0.41 * 0.59 * (2.486 / 0.08)^2,
    tolerance = 0.45
  )
  expect_refusal(groups(1:2, 9, reference = "z"), "reference", "g = a")
  expect_refusal(
    groups(1:2, 9, ratio = 0.8, difference = 0.1),
    "argument",
    "not both"
  )
  expect_refusal(groups(1, 9), "regions", "one group")
})

test_that("an empty group and a reference of zero decide nothing falsely", {
  empty <- tidy(groups(
    c(700, 700, 0),
    c(1000, 1000, 0),
    ratio = 0.8,
    set = regions_by(g, .drop = FALSE)
  ))
  expect_equal(as.character(empty$status), rep("undecided", 3))
  zero <- tidy(groups(c(0, 0, 90), 100, ratio = 0.8, reference = "a"))
  expect_equal(zero$ratio, c(NA, Inf))
  expect_equal(zero$upper, c(Inf, Inf))
  expect_equal(as.character(zero$status), c("undecided", "untrusted"))
})

test_that("two groups' limits hold exactly, and the bootstrap's do not", {
  n <- c(8, 20)
  seen <- expand.grid(0:n[[1]], 0:n[[2]])
  rates <- expand.grid(1:39 / 40, 1:39 / 40)
  chances <- outer(seen[[1]], rates[[1]], dbinom, size = n[[1]]) *
    outer(seen[[2]], rates[[2]], dbinom, size = n[[2]])
  worst <- function(limit, truth, side) {
    max(colSums(chances * (side * outer(limit, truth, "-") < -1e-12)))
  }
  for (scale in c("ratio", "difference")) {
    limits <- stack_frames(lapply(seq_len(nrow(seen)), function(i) {
      tally <- new_tally(n, as.double(seen[i, ]), metric_named("flagged"))
      bound_summary(
        bound_named(
          "groups",
          inner = bound_named("exact"),
          scale = scale,
          reference = 2L,
          best = "highest",
          binary = TRUE,
          apart = TRUE
        ),
        tally,
        0.05
      )[1, ]
    }))
    truth <- if (scale == "ratio") {
      rates[[1]] / rates[[2]]
    } else {
      rates[[1]] - rates[[2]]
    }
    expect_lte(
      max(worst(limits$upper, truth, 1), worst(limits$lower, truth, -1)),
      0.05
    )
    expect_gt(worst(limits$upper, truth, 1), 0.015)
  }
  gaps <- seen[[1]] / n[[1]] - seen[[2]] / n[[2]]
  bootstrap <- apply(seen, 1, function(k) {
    mass <- dbinom(seen[[1]], n[[1]], k[[1]] / n[[1]]) *
      dbinom(seen[[2]], n[[2]], k[[2]] / n[[2]])
    sort(gaps)[match(TRUE, cumsum(mass[order(gaps)]) >= 0.95)]
  })
  expect_gt(worst(bootstrap, truth, 1), 0.2)
})

test_that("a paired difference holds exactly", {
  n <- 15
  seen <- subset(expand.grid(worse = 0:n, better = 0:n), worse + better <= n)
  values <- apply(seen, 1, function(k) rep(c(1, -1, 0), c(k, n - sum(k))))
  error <- metric_named("error")
  upper <- limits_of(tally_of(
    values,
    1,
    paired_metric(error, second_metric(error), FALSE)
  ))$upper
  rates <- subset(
    expand.grid(worse = 0:40 / 40, better = 0:40 / 40),
    worse + better <= 1
  )
  counts <- cbind(as.matrix(seen), n - rowSums(seen))
  missed <- apply(rates, 1, function(p) {
    at <- upper < p[[1]] - p[[2]] - 1e-12
    logs <- counts[at, , drop = FALSE] %*% log(pmax(c(p, 1 - sum(p)), 1e-300))
    sum(exp(
      lfactorial(n) - rowSums(lfactorial(counts[at, , drop = FALSE])) + logs
    ))
  })
  expect_lte(max(missed), 0.05)
  expect_gt(max(missed), 0.04)
})

test_that("margins and thresholds go by their names", {
  rows <- data.frame(y = rep(0:1, 2000))
  rows$old <- 0.2 + 0.6 * rows$y
  rows$new <- replace(rows$old, 1:200, 1 - rows$old[1:200])
  compare <- function(...) {
    compare_models(rows, y, new, old, metric = c("error", "sensitivity"), ...)
  }
  fit <- compare(margin = c(sensitivity = 0.1, error = 0.01))
  expect_equal(tidy(fit)$margin, c(0.01, 0.1))
  expect_equal(as.character(tidy(fit)$status), c("untrusted", "trusted"))
  expect_match(printed(fit), "error rate is at least 4.3 points high")
  fit <- compare(threshold = c(baseline = 0.1, estimate = 0.7))
  expect_equal(tidy(fit)$baseline, c(0.5, 1))
  for (margin in list(c(sens = 0.1, err = 0.01), c(error = 0.01), 2)) {
    expect_error(compare(margin = margin), class = "vouch_error_argument")
  }
})

test_that("a tiny group does not hide a gap, and the worst served fails", {
  rows <- data.frame(
    g = c("a", "a", "b", "b", NA),
    y = TRUE,
    ok = c(TRUE, FALSE, TRUE, FALSE, TRUE),
    k = c(1400, 600, 600, 1400, 1)
  )
  compare <- function(...) {
    compare_groups(rows, y, ok, regions_by(g), counts = k, ...)
  }
  fit <- compare(ratio = 0.8)
  expect_equal(as.character(tidy(fit)$status[1:2]), c("undecided", "untrusted"))
  expect_gt(tidy(fit)$upper[[2]], 3 / 7)
  expect_lt(tidy(fit)$upper[[2]], 0.5)
  expect_match(describe(fit)$notes, "g = NA is so small", all = FALSE)
  fit <- compare(metric = "error", difference = 0.05)
  expect_match(printed(fit), "from the lowest other group, is at most 0.05")
  expect_equal(as.character(tidy(fit)$status[[2]]), "untrusted")
  mirror <- tidy(compare(metric = "accuracy", difference = 0.05))
  expect_equal(tidy(fit)$lower, -mirror$upper)
  expect_equal(tidy(fit)$upper, -mirror$lower)
  expect_equal(tidy(fit)$reference, mirror$reference)
  expect_error(compare(difference = 5), class = "vouch_error_argument")
})

test_that("nothing approximate is called proved, and two ends cost twice", {
  rows <- transform(make_people(800), old = 1 - risk)
  fits <- list(
    compare_models(rows, died, risk, old, method = "approximate"),
    compare_groups(
      rows,
      died,
      risk,
      regions_by(age > 70),
      difference = 0.05,
      reference = TRUE,
      method = "approximate"
    ),
    certify_metrics(
      rows,
      died,
      old,
      require = requirements(between(oe, 0.8, 1.25)),
      method = "approximate"
    )
  )
  for (fit in fits) {
    words <- paste(unlist(describe(fit)), collapse = " ")
    expect_no_match(gsub("no proved|nothing is proved", "", words), "[Pp]roved")
  }
  notes <- lapply(fits, function(fit) {
    paste(describe(fit)$notes, collapse = " ")
  })
  expect_equal(
    grepl("such a finding has 90% confidence", notes),
    c(FALSE, TRUE, TRUE)
  )
})

test_that("a distance from 1 has the limits of the interval's points", {
  found <- distance_from_one(data.frame(
    estimate = c(0.6, 1.1, 0.9, 1.5),
    lower = c(0.5, 0.9, 0.7, 1.2),
    upper = c(0.8, 1.4, 1.1, 1.9)
  ))
  expect_equal(found$lower, c(0.2, 0, 0, 0.2))
  expect_equal(found$upper, c(0.5, 0.4, 0.3, 0.9))
  expect_equal(found$estimate, c(0.4, 0.1, 0.1, 0.5))
})

test_that("better needs the whole interval past 0, in the metric's direction", {
  rows <- transform(make_people(3000), old = risk / 4)
  metrics <- c("error", "accuracy", "brier", "oe", "sensitivity", "flagged")
  better <- function(...) {
    tidy(compare_models(
      rows,
      died,
      ...,
      metric = metrics,
      margin = 0.02
    ))$better
  }
  expect_equal(better(risk, old), c(rep(TRUE, 5), NA))
  expect_equal(better(old, risk), c(rep(FALSE, 5), NA))
  # Within the margin is not better.
  rows$old <- rows$risk * 0.999
  expect_equal(better(risk, old), c(rep(FALSE, 5), NA))
})

test_that("weights that are all 1 do not widen a comparison of groups", {
  rows <- transform(make_people(1000), w = 1)
  compare <- function(...) {
    tidy(compare_groups(rows, died, risk, regions_by(site), ...))
  }
  expect_equal(
    compare(weights = w, max_weight = 1)[c("lower", "upper")],
    compare()[c("lower", "upper")],
    tolerance = 1e-6
  )
})

test_that("two models' PPV is paired under the approximate method", {
  withr::local_seed(1)
  rows <- data.frame(run = rep(1:10, each = 1000), id = 1:10000 %/% 3)
  compare <- function(rows, ...) {
    tidy(compare_models(rows, y, new, old, metric = "ppv", ...))
  }
  draw <- function(rows) {
    rows$new <- runif(nrow(rows))
    rows$y <- runif(nrow(rows)) < rows$new
    # The baseline also flags the scores from 0.48 to 0.5.
    transform(rows, old = pmin(new + 0.02, 1))
  }
  missed <- replicate(20, {
    table <- compare(
      draw(rows),
      regions = regions_by(run),
      method = "approximate",
      adjust = "none"
    )
    cbind(table$lower > 0.01, table$upper < 0.01)
  })
  expect_valid(missed[, 1, ], 0.05)
  expect_valid(missed[, 2, ], 0.05)
  rows <- draw(rows)
  width <- function(table) table$upper - table$lower
  paired <- compare(rows, method = "approximate")
  expect_lt(width(paired), width(compare(rows)) / 4)
  # Under a cap, the limits are about the difference that is shown.
  capped <- compare(rows, method = "approximate", cluster = id)
  expect_equal(
    (capped$lower + capped$upper) / 2,
    capped$difference,
    tolerance = 0.1
  )
  same <- compare(transform(rows, old = new), method = "approximate")
  expect_true(same$lower < 0 && same$upper > 0 && width(same) < 0.01)
})

test_that("two models' probabilities of many labels are compared row by row", {
  withr::local_seed(1)
  labels <- paste0("k", 1:12)
  odds <- matrix(rexp(12 * 900)^3, ncol = 12, dimnames = list(NULL, labels))
  rows <- data.frame(y = labels[max.col(odds / rexp(length(odds)))])
  rows$new <- odds / rowSums(odds)
  rows$old <- (odds + rexp(length(odds))^2) / 1
  rows$old <- rows$old[, 12:1] / rowSums(rows$old)
  metrics <- c("error", "brier", "log_loss", "auc")
  table <- tidy(compare_models(rows, y, new, old, metric = metrics))
  alone <- function(model) {
    tidy(certify_metrics(
      rows,
      y,
      !!model,
      require = requirements(!!!metrics)
    ))$estimate
  }
  expect_equal(table$estimate, alone("new"))
  expect_equal(table$baseline, alone("old"))
  expect_equal(
    table$guarantee,
    rep(c("finite-sample", "approximate"), each = 2)
  )
  brier <- function(p) rowSums((p - outer(rows$y, colnames(p), "=="))^2) / 2
  paired <- certify_metrics(
    data.frame(gap = brier(rows$new) - brier(rows$old)),
    require = requirements(mean_of(gap, range = c(-1, 1))),
    delta = 0.05 / 4
  )
  expect_equal(table[2, c("lower", "upper")], tidy(paired)[c("lower", "upper")])
  flat <- data.frame(y = rows$y, new = rows$new, rows$old)
  names(flat)[14:25] <- paste0(".pred_", names(flat)[14:25], ".y")
  expect_equal(
    tidy(compare_models(
      flat,
      y,
      starts_with("new"),
      ends_with(".y"),
      metric = metrics
    )),
    table
  )
  rows$class <- labels[max.col(rows$old[, labels], "first")]
  expect_equal(
    tidy(compare_models(rows, y, new, class))$baseline,
    table$baseline[[1]]
  )
})
