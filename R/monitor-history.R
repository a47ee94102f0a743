# A monitor's history has a row for each period and claim in turn.

#' Add a batch to a monitor's history
#'
#' @param history A data frame, or `NULL`.
#' @param weighed The `claims` of [weigh_known()].
#' @param claims A whole number.
#' @return The new history. A claim keeps its first reading of a period.
#' @noRd
extend_history <- function(history, weighed, claims, time) {
  batch <- vctrs::data_frame(
    claim = rep(seq_len(claims), each = length(time$numbers)),
    period = rep(time$numbers, claims),
    weighed[c("n", "estimate", "lower", "upper")],
    evidence = NA_real_,
    began = NA_integer_,
    weighed[c("waiting", "log_wealth")]
  )
  of_labels <- weighed$of_labels[order(batch$period)]
  batch <- vctrs::vec_slice(batch, order(batch$period))
  if (is.null(history)) {
    return(batch)
  }
  at <- (batch$period - 1L) * claims + batch$claim
  again <- at <= nrow(history)
  waited <- again & history$waiting[at] > 0
  kept <- again & !waited & batch$waiting == 0 & of_labels
  old <- history$estimate[at]
  changed <- abs(batch$estimate - old) > 1e-6 * abs(old) |
    (history$n[at] == 0 & batch$n > 0)
  caution_changed(time$periods[batch$period[which(kept & changed)]])
  history[at[waited], ] <- batch[waited, ]
  vctrs::vec_rbind(history, batch[!again, ])
}

#' Give up on each period that waits before one that its claim has read
#'
#' Where labels are lost, a period with none would hold up every later alarm.
#' @param periods The numbers of the periods that were given with `na_rm`.
#' @return The history. Those periods are as though they had no rows, and its
#'   attribute `lost` has their numbers.
#' @noRd
pass_over_lost <- function(history, periods) {
  read <- history$period * (history$waiting == 0 & history$n > 0) %in% TRUE
  last <- largest_by(read, history$claim, max(history$claim, 0))
  lost <- history$waiting > 0 &
    history$period < last[history$claim] &
    history$period %in% periods
  history[lost, c("n", "waiting")] <- 0
  structure(history, lost = unique(history$period[lost]))
}

lost_note <- function(periods) {
  if (length(periods) > 0) {
    say(
      "For want of labels, some claims have passed over
       {name_some(as_text(periods), 3)}."
    )
  }
}

caution_changed <- function(periods) {
  if (length(periods) > 0) {
    caution(
      "changed_labels",
      c(
        "The period {.val {period}} has other labels than when a claim read it,
         or passed over it. That claim does not go back to it.",
        i = "Give a label that is not yet final as {.code NA}. To read a period
             afresh, start the monitor again from its fit."
      ),
      period = as_text(periods[1])
    )
  }
}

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
    warning = is_past_target(history, claims) & history$waiting == 0,
    on_target = ifelse(
      claims$at_most,
      history$estimate <= claims$target,
      history$estimate >= claims$target
    ),
    waiting = history$waiting
  )
  later <- c("lower", "upper", "warning", "on_target", "waiting")
  with_region_columns(table, layers, claims$region, later)
}
