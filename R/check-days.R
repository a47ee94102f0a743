# Rows of neighbouring dates may depend on each other, as in a daily series. The
# mean loss of each short run of dates is set against those of the runs on its
# two sides. A smooth trend cancels in that contrast, and dependence does not.

# The runs that are tried: so many `steps` of a day or of a week. A weekly
# pattern shows between adjacent days and a quick trend between like weekdays,
# so those two are one `test`, which both must fail.
day_runs <- data.frame(
  series = c("days", "weekdays", "weeks", "weeks", "weeks"),
  steps = c(1, 1, 1, 3, 9),
  test = c(1, 1, 2, 3, 4)
)

usual_losses <- rlang::exprs(
  wrong,
  event - score,
  actual - score,
  abs(actual - score),
  true_chance,
  missed
)

# A fit that takes further rows keeps so many of its latest sums, each of one
# date in one region.
most_kept_days <- 2000

#' @param layers A list of layers, or `NULL`.
#' @param earlier The `recent_days` of the rows so far, or `NULL`.
#' @param period_of For a monitor, a function of the values of its time. It
#'   gives their periods' numbers, or `NA` for those that are not yet to be
#'   tested.
#' @return `NULL` where nothing can be tested. Else a list of the `recent` sums
#'   of each column, of the `looks` so far, and of any `cautions`.
#' @noRd
check_days <- function(source, outcome, layers, earlier, period_of = NULL) {
  names <- setdiff(date_columns(source), source$recipe$truth$inputs)
  losses <- if (length(names) > 0) dated_losses(outcome)
  if (length(losses) == 0) {
    return(earlier)
  }
  days <- lapply(rlang::set_names(names), function(name) {
    found <- sum_days(source, outcome, layers, name, losses, period_of)
    before <- earlier$recent[[name]]
    if (identical(ncol(before$sums), ncol(found$sums))) {
      # A monitor's period that is given again takes the place of its old sums.
      kept <- is.null(period_of) | !before$period %in% found$period
      found <- vctrs::vec_rbind(vctrs::vec_slice(before, kept), found)
    }
    pool_days(found, found$period, found$day, found$region)
  })
  looks <- sum(earlier$looks, 1)
  tests <- vctrs::vec_rbind(
    !!!lapply(days, day_contrasts),
    .names_to = "name"
  )
  list(
    recent = lapply(days, utils::tail, most_kept_days),
    looks = looks,
    cautions = judge_days(tests, looks)
  )
}

#' @return A list of expressions in the roles that an outcome has.
#' @noRd
dated_losses <- function(outcome) {
  roles <- role_names(outcome)
  known <- function(exprs) {
    Filter(
      function(x) all(base_roles(list(x), outcome$derived) %in% roles),
      exprs
    )
  }
  losses <- known(c(
    usual_losses,
    rlang::syms(grep("^value_", roles, value = TRUE))
  ))
  if (length(losses) == 0) {
    losses <- known(rlang::syms(c("event", "flag")))
  }
  unname(losses)
}

#' @param days A data frame from [sum_days()].
#' @return A data frame with a row for each version of each `loss`, in each
#'   `run` of `day_runs`. It has the `total` of so many squared `contrasts`, and
#'   says whether those runs are `short`.
#' @noRd
day_contrasts <- function(days) {
  losses <- ncol(days$sums)
  days <- with_centred_losses(days)
  # A monitor looks for changes between its periods, so those are set aside,
  # unless the periods hold too few weeks or rows to be tested within.
  spans <- tapply(days$day, days$period, function(day) diff(range(day)))
  units <- sum(days$n)
  period <- days$period *
    isTRUE(stats::median(spans) >= 20 && units >= 100 * length(spans))
  series <- list(
    days = pool_days(days, period, days$day),
    weekdays = pool_days(days, 7 * period + days$day %% 7, days$day),
    weeks = pool_days(days, period, (days$day + 3) %/% 7)
  )[day_runs$series]
  # A trend bends within a long run, and the more rows, the more that shows.
  steps <- day_runs$steps
  dates <- vapply(
    series,
    function(x) length(unique(x$day)),
    0,
    USE.NAMES = FALSE
  )
  close <- isTRUE(stats::median(diff(sort(unique(days$day)))) <= 7)
  short <- dates >= 4 * steps * units^(1 / 5) &
    ((steps == 1 & close) | steps * units <= 30 * dates)
  tests <- expand.grid(loss = seq_len(ncol(days$sums)), run = seq_along(steps))
  squares <- unname(Map(
    squared_contrasts,
    series[tests$run],
    tests$loss,
    steps[tests$run]
  ))
  vctrs::data_frame(
    loss = tests$loss %% losses,
    run = tests$run,
    total = vapply(squares, sum, 0),
    contrasts = lengths(squares),
    short = short[tests$run]
  )
}

#' The squared contrast of every three runs in a row, over its variance
#'
#' The variance is that of shuffling the three runs' units, so for independent
#' units each has a mean of 1, whatever their distribution. It is capped at 9,
#' so that one odd day or one sudden change cannot decide the test.
#' @param loss,steps Whole numbers: which loss, and the dates in a run.
#' @noRd
squared_contrasts <- function(days, loss, steps) {
  first <- seq_len(max(length(days$n) - 3 * steps + 1, 0))
  first <- first[days$period[first] == days$period[first + 3 * steps - 1]]
  edges <- outer(first, steps * 0:3, `+`)
  by_run <- function(x) {
    total <- c(0, cumsum(x))
    matrix(total[edges[, -1]] - total[edges[, -4]], ncol = 3)
  }
  n <- by_run(days$n)
  sums <- by_run(days$sums[, loss])
  squares <- days$squares[, loss]
  spread <- rowSums(by_run(squares)) - rowSums(sums)^2 / rowSums(n)
  contrast <- (sums / n) %*% c(1, -2, 1)
  variance <- (1 / n) %*% c(1, 4, 1) * spread / (rowSums(n) - 1)
  # A date with far more rows than the next is of another kind, as a month end
  # is.
  alike <- pmax(n[, 1], n[, 2], n[, 3]) <= 3 * pmin(n[, 1], n[, 2], n[, 3])
  pmin(contrast^2 / variance, 9)[which(alike & spread > 1e-12 * sum(squares))]
}

#' @param sums A data frame from [day_contrasts()], with each column's `name`.
#' @param looks A whole number: how many batches they have been tested on.
#' @return A string from [caution()], or `NULL`.
#' @noRd
judge_days <- function(sums, looks) {
  steps <- day_runs$steps[sums$run]
  short <- sums$short
  ratio <- sums$total / pmax(sums$contrasts, 1)
  # Contrasts share runs, and so have fewer degrees of freedom (Satterthwaite).
  freedom <- sums$contrasts / vapply(steps, contrast_overlap, 0)
  p <- stats::pchisq(ratio * freedom, freedom, lower.tail = FALSE)
  test <- distinct_rows(list(
    sums$name,
    sums$loss,
    day_runs$test[sums$run]
  ))$codes
  level <- level_of_a_sign(length(unique(test[short])), looks)
  evident <- which(!test %in% test[!(short & ratio > 1.3 & p < level)])
  if (length(evident) > 0) {
    caution(
      "dependent_days",
      c(
        "The model does better on some days than on the next, by more than
         independent rows allow. Rows that are close in {.field {name}} depend
         on each other, so the limits are too narrow.",
        i = "Give as {.arg cluster} a span of time that outlasts such a spell,
             such as the month. But if the outcome set that date, as it does a
             date of closing, leave the column out."
      ),
      name = sums$name[[evident[[1]]]]
    )
  }
}

#' @return The sum of a contrast's squared correlations with all the contrasts.
#' @noRd
contrast_overlap <- function(steps) {
  weights <- rep(c(1, -2, 1), each = steps)
  sum(stats::convolve(weights, weights, type = "open")^2) / sum(weights^2)^2
}
