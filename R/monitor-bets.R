# A monitor bets against each claim at several stakes, afresh from every period.

# Each stake is the best one if the odds of the bad outcome have grown by so
# much.
bet_odds <- c(1.1, 1.25, 1.6, 2.5, 8)

#' @param watches A list from [new_watch()].
#' @return A data frame with a row for each watch and each of its regions.
#' @noRd
claims_of <- function(watches) {
  stack_frames(lapply(watches, function(watch) {
    vctrs::data_frame(
      region = watch$regions,
      metric = watch$name,
      target = watch$target,
      at_most = watch$at_most,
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
#' @param within A list for [tally_regions()], with a cell for each period.
#' @return A list: the rows `placed` in each layer; the `events`; and `claims`,
#'   a data frame with a row for each claim and period in turn, of its `n`, its
#'   `estimate`, its own `lower` and `upper` limits at `delta`, and its
#'   `log_wealth` at each stake.
#' @noRd
weigh_periods <- function(source, outcome, layers, watches, within, delta) {
  watches <- Filter(function(watch) length(watch$regions) > 0, watches)
  found <- tally_regions(
    source,
    outcome,
    layers,
    lapply(watches, `[[`, "metric"),
    within
  )
  periods <- within$size
  claims <- stack_frames(Map(
    function(watch, tally) {
      cells <- rep((watch$regions - 1L) * periods, each = periods) +
        seq_len(periods)
      tally <- slice_tally(tally, cells)
      own <- bound_summary(bound_of(source, method = "exact"), tally, delta)
      tally <- as_histogram(tally)
      wealth <- lapply(stakes_for(watch), function(stake) {
        cpp_log_wealth(
          tally,
          unit_target(tally, watch$target),
          watch$at_most,
          stake
        )
      })
      vctrs::data_frame(
        own[c("n", "estimate", "lower", "upper")],
        log_wealth = do.call(cbind, wealth)
      )
    },
    watches,
    found$tallies
  ))
  layer <- rep(seq_along(layers), layer_sizes(layers) * periods)
  list(
    placed = cpp_tally_codes(layer, length(layers), found$totals$rows),
    events = found$events,
    claims = claims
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
