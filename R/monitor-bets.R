# A monitor bets against each claim at several stakes, afresh from every period.

# Each stake is the best one if the odds of the bad outcome have grown by so
# much.
bet_odds <- c(1.1, 1.25, 1.6, 2.5, 8)

#' @param watches A list from [new_watch()].
#' @return A data frame with a row for each watch and each of its regions. A
#'   claim `bets` if it can raise an alarm.
#' @noRd
claims_of <- function(watches) {
  stack_frames(lapply(watches, function(watch) {
    vctrs::data_frame(
      region = watch$regions,
      metric = watch$name,
      target = watch$target,
      at_most = watch$at_most,
      bets = is_summed(watch$metric),
      requirement = paste(
        if (watch$at_most) "<=" else ">=",
        format_number(watch$target, 15)
      )
    )
  }))
}

#' @param limits A list of `lower` and `upper`, with a value for each claim.
#' @param claims A data frame from [claims_of()].
#' @return A logical vector: are both limits past the target?
#' @noRd
is_past_target <- function(limits, claims) {
  as.logical(ifelse(
    claims$at_most,
    limits$lower > claims$target,
    limits$upper < claims$target
  ))
}

#' @return A double vector from 0 up to 1. On 0/1 rows, a period's wealth is
#'   then the likelihood ratio of a higher rate to the target.
#' @noRd
stakes_for <- function(watch) {
  metric <- watch$metric
  target <- unit_target(metric, watch$target)
  room <- c(
    below = target * metric$low[[2]] - metric$low[[1]],
    above = metric$high[[1]] - target * metric$high[[2]]
  )
  rate <- room[[if (watch$at_most) "below" else "above"]] / sum(room)
  stakes <- rate * (bet_odds - 1) / (1 + rate * (bet_odds - 1))
  pmin(pmax(stakes, 1e-9), 0.99)
}

#' Bet on every period's rows, which are counted in one go
#'
#' @param read A list from [reread()].
#' @param within A list for [tally_regions()], with a cell for each period.
#' @return A list: the rows `placed` in each layer; the `events`; and `claims`,
#'   a data frame from [weigh_watch()] for each watch in turn.
#' @noRd
weigh_periods <- function(read, layers, watches, within, delta) {
  source <- read$source
  metrics <- lapply(watches, function(watch) {
    with_bound_name(watch$metric, source, "exact")
  })
  count <- function(metrics) {
    tally_regions(source, read$outcome, layers, metrics, within)
  }
  # A database sums the first kind itself, and must send the second's rows.
  ranked <- lengths(lapply(metrics, `[[`, "statistic")) > 0
  found <- count(metrics[!ranked])
  tallies <- c(found$tallies, if (any(ranked)) count(metrics[ranked])$tallies)
  claims <- stack_frames(Map(
    function(watch, metric, tally) {
      tally <- slice_tally(tally, watched_cells(watch, within))
      bound <- bound_of(source, metric, method = "exact")
      weigh_watch(watch, tally, bound, delta)
    },
    watches,
    metrics,
    tallies[order(order(ranked))]
  ))
  layer <- rep(seq_along(layers), layer_sizes(layers) * within$size)
  list(
    placed = cpp_tally_codes(layer, length(layers), found$totals$rows),
    events = found$events,
    claims = claims
  )
}

#' @return An integer vector: the cell of each period in each of its regions.
#' @noRd
watched_cells <- function(watch, within) {
  periods <- within$size
  rep((watch$regions - 1L) * periods, each = periods) + seq_len(periods)
}

#' @return A data frame with a row for each cell of the tally: its `n`, its
#'   `estimate`, its own `lower` and `upper` limits at `delta`, whether those
#'   are `rough`, and its `log_wealth` at each stake.
#' @noRd
weigh_watch <- function(watch, tally, bound, delta) {
  own <- bound_summary(bound, tally, delta)
  wealth <- if (is_summed(watch$metric)) {
    tally <- as_histogram(tally)
    target <- unit_target(tally, watch$target)
    lapply(stakes_for(watch), function(stake) {
      cpp_log_wealth(tally, target, watch$at_most, stake)
    })
  } else {
    rep(list(numeric(nrow(own))), length(bet_odds))
  }
  vctrs::data_frame(
    own[c("n", "estimate", "lower", "upper")],
    rough = bound$name == "approximate",
    log_wealth = do.call(cbind, wealth)
  )
}

#' @return A list: the `time`, in periods; matrices of claims by stakes, with
#'   the logs of the `total` of the bets and of the `best` one, and that one's
#'   `start`; and for each claim when the change `began`, or `NA` before an
#'   alarm.
#' @noRd
new_bets <- function(claims) {
  none <- matrix(-Inf, claims, length(bet_odds))
  list(
    time = 0L,
    total = none,
    best = none,
    start = array(0L, dim(none)),
    began = rep(NA_integer_, claims)
  )
}

#' One step of R = (R + 1 / H) LR, on the log scale
#'
#' @return The new state, with each claim's `evidence`.
#' @noRd
place_bets <- function(state, log_wealth, horizon, alarm_at) {
  fresh <- -log(horizon)
  state$time <- state$time + 1L
  state$total <- pmax(state$total, fresh) +
    log1p(exp(-abs(state$total - fresh))) +
    log_wealth
  state$start[state$best <= fresh] <- state$time
  state$best <- pmax(state$best, fresh) + log_wealth
  unspent <- (horizon - state$time) / horizon
  state$evidence <- rowMeans(exp(pmin(state$total, 700))) + unspent
  raised <- which(state$evidence >= alarm_at & is.na(state$began))
  state$began[raised] <- state$start[cbind(
    raised,
    max.col(state$best, "first")[raised]
  )]
  state
}
