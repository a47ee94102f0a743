# A row's value is the estimate plus its influence, which is the derivative of
# the estimate by that row's weight.

rows <- withr::with_seed(
  1,
  data.frame(
    score = runif(40),
    actual = rexp(40),
    w = runif(40, 0.5, 2),
    id = sample(15, 40, TRUE),
    label = sample(3, 40, TRUE, 1:3)
  )
)
rows$event <- withr::with_seed(2, runif(40) < rows$score + 0.2)
rows$flag <- rows$score > 0.4
rows[paste0("chance_", 1:3)] <- with(
  rows,
  list(score, actual + label, w * label)
)
codes <- rep(1:2, 20)

# The values that a statistic of a cell's rows and their masses should give.
influences <- function(statistic, mass = rows$w) {
  unsplit(
    lapply(split(seq_len(40), codes), function(at) {
      of <- function(change) statistic(rows[at, ], mass[at] + change)
      steps <- 1e-5 * diag(length(at))
      of(0) +
        sum(mass[at]) * (apply(steps, 1, of) - apply(-steps, 1, of)) / 2e-5
    }),
    codes
  )
}

worked <- function(work, metric, source = new_source(rows), mass = rows$w) {
  metric$bound <- "approximate"
  work(metric, source, list2env(rows), codes, 2L, mass)
}

area <- function(own, score, w) {
  wins <- (sign(outer(score[own], score[!own], `-`)) + 1) / 2
  sum(outer(w[own], w[!own]) * wins) / sum(w[own]) / sum(w[!own])
}

by_cell <- function(x) c(rowsum(x + 0, codes))

test_that("a ratio's values are its influences, with or without a root", {
  ppv <- worked(ratio_influence, metric_named("ppv"))
  expect_equal(
    ppv$values,
    influences(function(x, w) weighted.mean(x$event, w * x$flag))
  )
  share <- by_cell(rows$w * rows$flag) / by_cell(rows$w)
  expect_equal(ppv$reach, pmax(ppv$estimate, 1 - ppv$estimate) / share)
  expect_equal(ppv$n, by_cell(rows$flag))

  metric <- replace(
    metric_named("ppv"),
    c("statistic", "bound"),
    c("ratio", "approximate")
  )
  tally <- tally_statistic(
    new_source(rows, weight = rows$w),
    list2env(rows),
    codes,
    2L,
    metric
  )
  expect_equal(
    tally$unseen,
    Map(function(at, by) at + c(-by, by), ppv$estimate, ppv$reach)
  )

  f1 <- worked(ratio_influence, metric_named("f1"))
  share <- by_cell(rows$w * (rows$flag + rows$event)) / by_cell(rows$w)
  expect_equal(f1$reach, pmax(f1$estimate, 2 - 2 * f1$estimate) / share)
  rare <- replace(metric_named("f1"), "num", list(quote(event * flag / 2)))
  rare <- worked(ratio_influence, rare)
  expect_equal(rare$reach, (2 - 2 * rare$estimate) / share)

  low <- worked(ratio_influence, metric_named("net_benefit", 0.75))
  expect_equal(low$reach, low$estimate + 3)

  rmse <- worked(ratio_influence, metric_named("rmse"))
  expect_equal(
    rmse$values,
    influences(function(x, w) sqrt(weighted.mean((x$score - x$actual)^2, w)))
  )
  exact <- replace(metric_named("rmse"), "num", list(quote(0 * score)))
  expect_equal(worked(ratio_influence, exact)$values, numeric(40))
})

test_that("a cluster's cap falls on the rows that count toward a ratio", {
  source <- new_source(rows, unit = match(rows$id, unique(rows$id)))
  found <- worked(
    ratio_influence,
    metric_named("ppv"),
    source,
    row_masses(source, codes)
  )
  flagged <- cbind(rows, codes)[rows$flag, ]
  rates <- tapply(flagged$event, flagged[c("id", "codes")], mean)
  expect_equal(found$estimate, unname(colMeans(rates, na.rm = TRUE)))
})

test_that("under censoring, one row reaches as far as the heaviest", {
  rows$followed <- pmin(rows$actual - 1, 0)
  rows$known <- rows$followed == 0 | rows$event
  rows$event <- rows$event & rows$followed < 0
  source <- new_source(rows, columns = list(followed = "followed"))
  values <- list2env(rows)
  weight <- censoring_in(source, values, codes, 2L, NULL)$weight
  found <- ratio_influence(
    metric_named("prevalence"),
    source,
    values,
    codes,
    2L,
    NULL
  )
  expect_equal(found$estimate, by_cell(weight * rows$event) / 20)
  expect_equal(
    found$reach,
    pmax(found$estimate, 1 - found$estimate) * c(tapply(weight, codes, max)),
    ignore_attr = TRUE
  )
})

test_that("an AUC's values are its influences, for two labels and for many", {
  two <- worked(rank_influence, metric_named("auc"))
  expect_equal(two$values, influences(function(x, w) area(x$event, x$score, w)))
  share <- by_cell(rows$w * rows$event) / by_cell(rows$w)
  expect_true(all(share > 0.5))
  expect_equal(two$rarer, 1 - share)
  metric <- c(metric_named("auc"), bound = "approximate")
  tally <- tally_statistic(new_source(rows), list2env(rows), codes, 2L, metric)
  rarity <- 20 / by_cell(!rows$event)
  expect_equal(
    tally$unseen,
    Map(
      function(auc, rarity) auc + rarity * (0:1 - auc),
      tally$estimate,
      rarity
    )
  )

  many <- worked(
    pairs_influence,
    list(num = quote(pick_of(label, chance_1, chance_2, chance_3)))
  )
  expect_equal(
    many$values,
    influences(function(x, w) {
      even <- w / ave(w, x$label, FUN = sum)
      mean(vapply(
        1:3,
        function(k) area(x$label == k, x[[paste0("chance_", k)]], even),
        0
      ))
    })
  )
  masses <- tapply(rows$w, list(codes, rows$label), sum)
  expect_equal(
    many$rarer,
    unname(1.5 * apply(masses, 1, min) / rowSums(masses))
  )
})
