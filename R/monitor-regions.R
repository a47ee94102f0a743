#' Learn when a certificate stops holding
#'
#' Watches a fit's claims, period by period, and raises an alarm where
#' the new labels show that it no longer holds. Add each period with `update()`.
#'
#' @details While every watched claim holds in every period, the chance of any
#'   alarm at all, over all the regions and the whole `horizon`, is at most
#'   `delta`. The monitor starts a fresh bet against each claim in every period,
#'   so a good past does not hide a bad present. **No alarm is not a
#'   certificate**: a small change, or a small region, may take long to show.
#'
#' A monitor of [certify_metrics()] watches every requirement, whatever its
#' status, so one that was undecided can still raise an alarm. One of any other
#' fit watches where that fit is trusted, and names the regions that it leaves
#' out. None can watch a rule's slices or a metric with no target, and it says
#' so.
#'
#' Each period also has limits of its own, at `delta`. Where they are wholly
#' past the target, it has a `warning`. That comes sooner than an alarm, and is
#' less sure: each claim in each period has up to `delta` of a false one. A
#' warning revokes nothing, and [assert_trusted()] stops only on an alarm.
#'
#' An alarm needs a mean of bounded values. So `auc`, `slope`, `log_loss` and
#' the errors of an [amount()] with no `range` have each period's limits and
#' warning, and never raise one. A monitor of those alone is `undecided`.
#'
#' Each distinct value of `time` is a period, and must come whole, once and in
#' order. A period with no rows is passed over. Rows in a group that the fit
#' never saw are not watched, and give a warning. A cluster may not span two
#' periods. A monitor is plain data, so a scheduled job can read it, update it
#' and save it.
#'
#' @inheritParams certify_regions
#' @param fit A fit from [certify_regions()], [certify_metrics()],
#'   [certify_threshold()], [certify_intervals()], [certify_cutoffs()],
#'   [certify_sets()] or [discover_regions()].
#' @param data,new_data A data frame of later labelled rows, or a dbplyr table,
#'   with the columns that the fit used. `predict()` needs no truth or time.
#' @param time The column of periods: numbers, dates, an ordered factor, or text
#'   with the year first, such as `"2026-03"`.
#' @param horizon A whole number: the most periods that will be watched.
#' @param delta A number above 0 and at most 0.5: the chance of any false alarm.
#' @param counts,cluster,cluster_cap,weights,max_weight As in [sampling]. By
#'   default they are the fit's; its `counts` are used only if `data` has that
#'   column. `update()` uses those of the periods before.
#' @return A monitor, of class `vouch_monitor`; see [vouch_fit]. `tidy()` has a
#'   row for each region, claim and period: `region`, each `regions_by()`
#'   variable, `period`, `metric`, that period's `n` and `estimate`, the
#'   `evidence` so far, and `alarm`, which stays `TRUE` once the evidence has
#'   reached `alarm_at`. Then come the `requirement`; and `began`, the likeliest
#'   start of the change, from an alarm on. Last are the period's own `lower`
#'   and `upper` limits, its `warning`, and whether it is `on_target`.
#'
#'   `predict()` answers as the fit does, but abstains in a region that has
#'   raised an alarm, with the `.status` `revoked`.
#' @references
#' Shin, J., Ramdas, A. and Rinaldo, A. (2024). E-detectors: a nonparametric
#' framework for sequential change detection. *The New England Journal of
#' Statistics in Data Science* 2, 229-260.
#' @examples
#' set.seed(1)
#' month <- function(name, error) {
#'   data.frame(month = name, right = TRUE, guess = runif(500) > error)
#' }
#' fit <- certify_regions(month("", 0.05), right, guess)
#' watch <- monitor_regions(fit, month("2026-01", 0.05), month)
#' watch <- update(watch, month("2026-02", 0.2))
#' watch
#' predict(watch, data.frame(guess = TRUE))
#' @export
monitor_regions <- function(
  fit,
  data,
  time,
  ...,
  horizon = 60,
  delta = 0.05,
  counts = NULL,
  cluster = NULL,
  cluster_cap = NULL,
  weights = NULL,
  max_weight = NULL,
  na_rm = FALSE
) {
  local_call()
  if (missing(fit) || !inherits(fit, "vouch_fit")) {
    refuse("argument", "{.arg fit} must be a fit; it comes before {.arg data}.")
  }
  given <- shared_arguments(...)
  check_whole(horizon)
  fit <- check_fit(fit)
  check_watchable(fit)
  table <- open_table(data, "data")
  roles <- c(rlang::enquos(time = time), given$roles)
  idle <- c(
    "proxy",
    if (!isTRUE(fit$columns$counts %in% names(table$frame))) "counts"
  )
  columns <- utils::modifyList(
    fit$columns[setdiff(names(fit$columns), idle)],
    pick_roles(roles, table$frame, "time")
  )
  known_weight <- !is.null(fit$columns$weights) &&
    is.finite(fit$sampling$max_weight)
  sampling <- plan_sampling(
    columns,
    cluster_cap %||% fit$sampling$cap,
    max_weight %||% if (known_weight) fit$sampling$max_weight,
    "exact"
  )
  fit[c("counts", "seen", "patterns", "only_trusted", "whole_regions")] <- NULL
  watch_periods(
    fit,
    later_holdout(
      fit,
      table,
      columns,
      c(sampling, estimated = given$estimated || isTRUE(fit$sampling$estimated))
    ),
    list(horizon = horizon, delta = delta, na_rm = na_rm)
  )
}

#' @rdname monitor_regions
#' @param object A monitor.
#' @export
update.vouch_monitor <- function(
  object,
  new_data,
  ...,
  counts = NULL,
  na_rm = object$na_rm
) {
  local_call()
  check_no_dots(...)
  monitor <- check_fit(object)
  choices <- monitor[c("horizon", "delta", "na_rm")]
  holdout <- reopen_holdout(monitor, new_data, rlang::enquos(counts = counts))
  watch_periods(monitor$fit, holdout, choices, monitor, na_rm)
}

check_watchable <- function(fit) {
  found <- watch_list(fit)
  traits <- sampling_traits(fit$sampling)
  # A sample that was chosen by outcome still speaks of later rows.
  if (!traits$independent && !traits$by_outcome) {
    refuse_combination(traits$name, "a monitor", squish(traits$instead))
  }
  if (nrow(claims_of(found$watches)) == 0) {
    refuse(
      "nothing_trusted",
      c(
        "The fit claims nothing that can be watched.",
        i = if (length(found$unwatched) > 0) {
          "It cannot watch {unwatched}: it needs a target."
        }
      ),
      unwatched = found$unwatched
    )
  }
}

#' @param choices A list of the monitor's settings.
#' @param earlier The monitor so far, or `NULL`.
#' @noRd
watch_periods <- function(
  fit,
  holdout,
  choices,
  earlier = NULL,
  na_rm = choices$na_rm
) {
  watches <- watch_list(fit)$watches
  watches <- Filter(function(watch) length(watch$regions) > 0, watches)
  claims <- claims_of(watches)
  read <- reread(fit, holdout, na_rm)
  source <- read$source
  time <- find_periods(source, earlier, choices$horizon)
  clusters <- check_period_clusters(source, time$within, earlier$clusters)
  seen <- weigh_periods(read, fit$layers, watches, time$within, choices$delta)
  state <- earlier$state %||% new_bets(nrow(claims))
  alarm_at <- 1 / level_of_a_row(choices$delta, max(sum(claims$bets), 1))
  history <- list(earlier$history)
  periods <- time$within$size
  for (i in seq_len(periods)) {
    now <- vctrs::vec_slice(
      seen$claims,
      (seq_len(nrow(claims)) - 1L) * periods + i
    )
    state <- place_bets(state, now$log_wealth, choices$horizon, alarm_at)
    history <- c(
      history,
      list(vctrs::data_frame(
        claim = seq_len(nrow(claims)),
        period = state$time,
        now[c("n", "estimate", "lower", "upper")],
        !!!state[c("evidence", "began")]
      ))
    )
  }
  history <- stack_frames(c(list(no_history), history))
  new_fit(
    "vouch_monitor",
    source,
    read$outcome,
    events = seen$events,
    !!!choices,
    method = "monitor",
    guarantee = guarantee_of(bound_of(source, method = "anytime")),
    fit = fit,
    layers = fit$layers,
    periods = time$periods,
    levels = time$levels,
    alarm_at = alarm_at,
    state = state,
    clusters = clusters,
    history = history,
    rough = union(
      earlier[["rough"]],
      rep(claims$metric, each = periods)[seen$claims$rough]
    ),
    n_unseen = count_unseen(source, seen$placed, fit$layers) +
      sum(earlier$n_unseen),
    table = monitor_table(history, claims, time$periods, fit$layers, alarm_at),
    earlier = earlier
  )
}

#' @param within A list from [find_periods()].
#' @param seen The keys of the clusters of earlier periods.
#' @return The keys of all the clusters, of which none may be in two periods.
#' @noRd
check_period_clusters <- function(source, within, seen) {
  columns <- source$columns
  if (is.null(columns$cluster)) {
    return(NULL)
  }
  pairs <- distinct_values(source, c(columns$cluster, columns$time))
  Reduce(
    function(seen, ids) check_new_clusters(ids, seen, columns$cluster),
    split(pairs[[1]], within$place(pairs[[2]])),
    seen
  )
}

#' @param placed The number of rows in each layer's regions.
#' @return The number of rows in a group that the fit does not list.
#' @noRd
count_unseen <- function(source, placed, layers) {
  grouped <- vapply(layers, function(layer) layer$kind == "groups", NA)
  unseen <- max(0, source$n - rep_len(placed, length(layers))[grouped])
  if (unseen > 0) {
    caution(
      "unseen_groups",
      c(
        "Nothing watches the {rows} whose group the fit never saw.",
        i = "Check that the groups are spelt as they were in fitting."
      ),
      rows = count_of(unseen, "row")
    )
  }
  unseen
}

no_history <- data.frame(
  claim = integer(),
  period = integer(),
  n = numeric(),
  estimate = numeric(),
  lower = numeric(),
  upper = numeric(),
  evidence = numeric(),
  began = integer()
)

monitor_table <- function(history, claims, periods, layers, alarm_at) {
  history <- vctrs::vec_slice(
    history,
    order(claims$region[history$claim], history$claim)
  )
  claims <- vctrs::vec_slice(claims, history$claim)
  table <- vctrs::df_list(
    period = periods[history$period],
    metric = claims$metric,
    history[c("n", "estimate")],
    evidence = replace(history$evidence, !claims$bets, NA),
    alarm = !is.na(history$began),
    alarm_at = replace(rep(alarm_at, nrow(claims)), !claims$bets, NA),
    requirement = claims$requirement,
    began = periods[history$began],
    history[c("lower", "upper")],
    warning = is_past_target(history, claims),
    on_target = ifelse(
      claims$at_most,
      history$estimate <= claims$target,
      history$estimate >= claims$target
    )
  )
  later <- c("lower", "upper", "warning", "on_target")
  with_region_columns(table, layers, claims$region, later)
}
