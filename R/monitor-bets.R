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
#' @return A list: the `rows` in each region and period; and `claims`, a data
#'   frame from [weigh_watch()] for each watch in turn.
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
  tallies <- c(
    found$tallies,
    if (any(ranked)) {
      tryCatch(
        count(metrics[ranked])$tallies,
        vouch_error_limit = function(cause) no_tallies(metrics[ranked])
      )
    }
  )
  claims <- stack_frames(Map(
    function(watch, metric, tally) {
      bound <- bound_of(source, metric, method = "exact")
      weigh_watch(watch, tally, watched_cells(watch, within), bound, delta)
    },
    watches,
    metrics,
    tallies[order(order(ranked))]
  ))
  list(rows = found$totals$rows, claims = claims)
}

#' @return An integer vector: the cell of each period in each of its regions.
#' @noRd
watched_cells <- function(watch, within) {
  periods <- within$size
  rep((watch$regions - 1L) * periods, each = periods) + seq_len(periods)
}

# Too many rows to rank must not stop the claims that can raise an alarm.
no_tallies <- function(metrics) {
  caution(
    "unranked",
    c(
      "These are too many rows to work out {names}, which has no figures here.",
      i = "Give fewer periods at a time, or round the scores."
    ),
    names = unique(vapply(metrics, `[[`, "", "name"))
  )
  vector("list", length(metrics))
}

#' @param tally A list from [new_tally()], or `NULL`.
#' @return A data frame with a row for each of some of its `cells`: the `n`, the
#'   `estimate`, its own `lower` and `upper` limits at `delta`, whether those
#'   are `rough`, and the `log_wealth` at each stake.
#' @noRd
weigh_watch <- function(watch, tally, cells, bound, delta) {
  if (is.null(tally)) {
    none <- rep(NA_real_, length(cells))
    own <- vctrs::data_frame(
      n = none,
      estimate = none,
      lower = none,
      upper = none
    )
  } else {
    tally <- slice_tally(tally, cells)
    own <- bound_summary(bound, tally, delta)
  }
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

#' @return A list, with a value or a row for each claim: the `time`, in periods
#'   that it has read; matrices with a column for each stake, of the logs of the
#'   `total` of the bets and of the `best` one, and of that one's `start`; and
#'   when the change `began`, or `NA` before an alarm.
#' @noRd
new_bets <- function(claims) {
  none <- matrix(-Inf, claims, length(bet_odds))
  list(
    time = integer(claims),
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
  state$start[] <- ifelse(state$best <= fresh, state$time, state$start)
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

#' Let each claim read its periods in order, up to the first that it waits for
#'
#' So its evidence is always what it would have been with every label on time.
#' @param history A data frame with a row for each period and claim in turn.
#' @param state A list from [new_bets()].
#' @return A list of the new `history` and `state`.
#' @noRd
read_in_order <- function(history, state, horizon, alarm_at) {
  state <- vctrs::data_frame(!!!state[names(new_bets(0))])
  claims <- nrow(state)
  periods <- seq_len(nrow(history) / claims)
  # The columns are changed in place.
  history <- as.list(history)
  for (period in periods[periods > min(state$time)]) {
    at <- (period - 1L) * claims + seq_len(claims)
    ready <- state$time == period - 1L & history$waiting[at] == 0
    bets <- place_bets(
      as.list(vctrs::vec_slice(state, ready)),
      history$log_wealth[at[ready], , drop = FALSE],
      horizon,
      alarm_at
    )
    state <- vctrs::vec_assign(
      state,
      ready,
      vctrs::data_frame(!!!bets[names(state)])
    )
    history$evidence[at[ready]] <- bets$evidence
    history$log_wealth[at[ready], ] <- 0
    open <- ready | state$time < period
    history$began[at[open]] <- state$began[open]
  }
  list(history = vctrs::data_frame(!!!history), state = as.list(state))
}
