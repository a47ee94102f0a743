#' Learn when a certificate stops holding
#'
#' Watches a fit's claims, period by period, and raises an alarm where
#' the new labels show that it no longer holds. Add each period with `update()`.
#'
#' @details While every watched claim holds in every period, the chance of any
#'   alarm at all, over all the regions and the whole `horizon`, is at most
#'   `delta`. The monitor starts a fresh test of each claim in every period,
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
#' An alarm needs a mean of bounded values. So the other metrics, such as `auc`,
#' `slope`, `log_loss` and the errors of an [amount()] with no `range`, have
#' each period's limits and warning, and never raise one. A monitor of those
#' alone is `undecided`.
#'
#' Each distinct value of `time` is a period, and must come whole and in
#' order. A period with no rows is passed over. Rows in a group that the fit
#' never saw are not watched, and give a warning. A cluster may not span two
#' periods. A monitor is plain data, so a scheduled job can read it, update it
#' and save it.
#'
#' @section Labels that come late, or for only some rows:
#' Give all of a period's rows, with `NA` for each label that is not yet known;
#' or with no column of labels at all. Each claim takes only the labels that
#' could change it. The share `flagged` needs none. The `ppv` and `net_benefit`
#' need those of the flagged rows, and a cutoff those of the rows it answers.
#' The same goes for a missing value of a [mean_of()], and for a missing status
#' in [event_by()].
#'
#' A claim that lacks a label waits, since the labels that come first are seldom
#' like the rest. When more have come, give the period again with `update()`:
#' the same rows and scores, with every label so far. Each claim reads its
#' periods in order, so it raises just the alarms that it would have raised with
#' every label on time, only later. One period that waits holds up the alarms of
#' all later ones, though not their limits and warnings.
#'
#' A claim reads each period once, and a label that changes afterwards gives a
#' warning. Periods whose labels were all in may be given again only together
#' with one that lacked some; so a job should pass the periods that are new,
#' and those for which `tidy()` shows a claim `waiting`.
#'
#' If some labels will never come, give that period with `na_rm = TRUE`. The
#' claims that would wait are then read from the complete rows, which must be a
#' random sample of the period. They go on waiting if there is no complete row,
#' or if having a label plainly depends on being flagged; and they pass over
#' such a period once they can read a later one. Other kinds of bias, such as
#' events that are reported sooner, cannot be seen.
#'
#' A gate gives a message for a claim that waits, and does not stop. But until
#' some claim has read a period, the verdict is `undecided`. Days that depend on
#' each other are looked for only in periods whose labels are all in.
#'
#' To check the inputs in the meantime, use [compare_samples()].
#'
#' @section Seasons:
#' A monitor holds each period to the target, and not the year's average. So a
#' model that meets its target over a year, and misses it every winter, raises
#' an alarm in its first winter. That alarm is true of the winter. If it is not
#' what you meant to ask, choose one of these before you start.
#'
#' * Make the season a region, as in `regions_by(season)`, and certify on a
#'   whole year. Each season is then trusted, and revoked, on its own.
#' * Certify a target that holds in the worst season.
#' * Make each period a whole year, so that its average is tested. An alarm then
#'   comes no sooner than the year's end.
#'
#' @inheritParams certify_regions
#' @param fit A fit from [certify_regions()], [certify_metrics()],
#'   [certify_threshold()], [certify_intervals()], [certify_cutoffs()],
#'   [certify_sets()] or [discover_regions()].
#' @param data,new_data A data frame of later rows, or a dbplyr table, with the
#'   columns that the fit used; labels may be missing. `predict()` needs no
#'   truth or time.
#' @param time The column of periods: numbers, dates, an ordered factor, or text
#'   with the year first, such as `"2026-03"`.
#' @param horizon A whole number: the most periods that will be watched.
#' @param delta A number above 0 and at most 0.5: the chance of any false alarm.
#' @param counts,cluster,cluster_cap,weights,max_weight As in [sampling]. By
#'   default they are the fit's; its `counts` are used only if `data` has that
#'   column. `update()` uses those of the periods before.
#' @param na_rm A flag. `TRUE` leaves out the rows that lack a score or a time,
#'   and gives up on the labels that are missing.
#' @return A monitor, of class `vouch_monitor`; see [vouch_fit]. `tidy()` has a
#'   row for each region, claim and period: `region`, each `regions_by()`
#'   variable, `period`, `metric`, that period's `n` and `estimate`, the
#'   `evidence` so far, and `alarm`, which stays `TRUE` once the evidence has
#'   reached `alarm_at`. Then come the `requirement`; and `began`, the likeliest
#'   start of the change, from an alarm on. Then come the period's own
#'   `lower` and `upper` limits, its `warning`, and whether it is `on_target`.
#'   Last is the number of labels that the claim is `waiting` for in that
#'   period, whose figures are missing until it is 0.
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
#'
#' # The labels of March come later than its predictions.
#' march <- month("2026-03", 0.05)
#' watch <- monitor_regions(fit, transform(march, right = NA), month)
#' watch
#' update(watch, march)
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
      c(
        sampling,
        estimated = given$estimated || isTRUE(fit$sampling$estimated)
      ),
      may_wait = TRUE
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
  roles <- rlang::enquos(counts = counts)
  holdout <- reopen_holdout(monitor, new_data, roles, may_wait = TRUE)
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
  read <- read_late_rows(fit, holdout, na_rm)
  time <- find_periods(read$source, earlier, choices$horizon)
  within <- time$within
  seen <- weigh_known(
    read,
    fit$layers,
    watches,
    within,
    replace(choices, "na_rm", na_rm)
  )
  now <- note_periods(read, fit$layers, time, seen, na_rm)
  entered <- enter_periods(now, earlier)
  clusters <- check_period_clusters(read$source, time, earlier$clusters)
  caution_unseen(entered$added$unseen)
  alarm_at <- 1 / level_of_a_row(choices$delta, max(sum(claims$bets), 1))
  history <- pass_over_lost(
    extend_history(earlier$history, seen$claims, nrow(claims), time),
    entered$ledger$period[entered$ledger$may_lose]
  )
  bets <- read_in_order(
    history,
    earlier$state %||% new_bets(nrow(claims)),
    choices$horizon,
    alarm_at
  )
  # Which labels come first may depend on the day, so only whole periods and
  # random samples of them are checked for dependent days.
  settled <- now$period[now$unlabelled == now$left_out]
  monitor <- new_fit(
    "vouch_monitor",
    read$complete$source,
    read$complete$outcome,
    events = 0,
    !!!choices,
    method = "monitor",
    guarantee = guarantee_of(bound_of(read$source, method = "anytime")),
    fit = fit,
    layers = fit$layers,
    !!!time[c("periods", "levels")],
    alarm_at = alarm_at,
    !!!bets,
    clusters = clusters,
    ledger = entered$ledger,
    rough = union(
      earlier[["rough"]],
      rep(claims$metric, each = within$size)[seen$claims$rough]
    ),
    table = monitor_table(
      bets$history,
      claims,
      time$periods,
      fit$layers,
      alarm_at
    ),
    cautions = check_lost_truths(
      dropped_rows(sum(now$left_out), c(truth = sum(now$left_out))),
      sum(now$rows - now$left_out),
      list(truth = "truth")
    ),
    notes = c(seen$notes, lost_note(time$periods[attr(history, "lost")])),
    earlier = earlier,
    period_of = function(x) {
      settled[match(time$numbers[within$place(x)], settled)]
    }
  )
  dropped <- count_newly_dropped(read$source, holdout, time, now)
  with_rows_counted(monitor, earlier, entered$added, dropped)
}

#' @param time A list from [find_periods()].
#' @param seen The keys of the clusters of earlier periods.
#' @return The keys of all the clusters, of which none may be in two periods.
#' @noRd
check_period_clusters <- function(source, time, seen) {
  name <- source$columns$cluster
  if (is.null(name)) {
    return(NULL)
  }
  pairs <- distinct_values(source, c(name, source$columns$time))
  period <- time$within$place(pairs[[2]])
  add <- function(seen, ids) check_new_clusters(ids, seen, name)
  Reduce(add, split(pairs[[1]], period), NULL)
  again <- time$again[period]
  add(union(seen, add(NULL, pairs[[1]][again])), pairs[[1]][!again])
}

caution_unseen <- function(rows) {
  if (rows > 0) {
    caution(
      "unseen_groups",
      c(
        "Nothing watches the {rows} whose group the fit never saw.",
        i = "Check that the groups are spelt as they were in fitting."
      ),
      rows = count_of(rows, "row")
    )
  }
}
