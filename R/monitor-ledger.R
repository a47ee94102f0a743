# A monitor keeps a few sums of each period. By those it knows a period that is
# given again, and counts its rows once.

#' @param read A list from [read_late_rows()].
#' @param time A list from [find_periods()].
#' @param seen A list from [weigh_known()].
#' @param na_rm A flag, which each period keeps as `may_lose`.
#' @return A data frame with a row for each `period` of the batch: its `rows`;
#'   those that are `unlabelled`, those that a claim `left_out`, and those
#'   `unseen` by any region; and matrices of a `key` to its scores, and of the
#'   `counts` of its events and endings.
#' @noRd
note_periods <- function(read, layers, time, seen, na_rm) {
  within <- time$within
  outcome <- read$outcome
  marks <- grep("^late_", names(outcome$roles), value = TRUE)
  endings <- truth_sums(read$source$recipe$truth, read$source$columns)
  read$outcome <- rlang::exec(with_roles, outcome, !!!endings)
  labelled <- if ("late_truth" %in% marks) quote(1 - late_truth)
  counted <- lapply(
    c(total_roles(outcome)["events"], named_symbols(names(endings))),
    product_of,
    labelled
  )
  all <- sum_periods(read, c(rows = 1, named_symbols(marks), counted), within)
  # The rows of each mark that some claim has left out in a period.
  dropped <- lapply(marks, function(mark) {
    out <- matrix(seen$claims$left_out %in% mark, within$size)
    all[, mark] * (rowSums(out) > 0)
  })
  none <- numeric(within$size)
  vctrs::data_frame(
    period = time$numbers,
    rows = unname(all[, "rows"]),
    unlabelled = if (length(marks) > 0) unname(all[, "late_any"]) else none,
    left_out = unname(Reduce(pmax, dropped, none)),
    may_lose = rep(na_rm, within$size),
    unseen = count_unseen(unname(all[, "rows"]), seen$rows, layers),
    key = period_key(read, layers, within, seen$rows),
    counts = all[, names(counted), drop = FALSE]
  )
}

named_symbols <- function(names) {
  rlang::syms(rlang::set_names(as.character(names)))
}

#' @param exprs A list of expressions in roles.
#' @return A matrix of their sums, with a row for each period.
#' @noRd
sum_periods <- function(read, exprs, within) {
  found <- sum_cells(read$source, read$outcome, everywhere(), exprs, within)
  do.call(cbind, found)
}

#' @param placed A double vector: the rows in each region and period.
#' @return A matrix with a row for each period: its number of rows, and some
#'   sums that change with its scores, its weights and its regions.
#' @noRd
period_key <- function(read, layers, within, placed) {
  # As follow-up grows more rows are kept, so the key is of them all.
  if (!is.null(read$every)) {
    read <- read$every
    within$place <- within$find
    placed <- sum_cells(read$source, read$outcome, layers, list(1), within)[[1]]
  }
  weights <- rlang::syms(c(weight = read$source$columns$weights))
  read$outcome <- rlang::exec(with_roles, read$outcome, !!!weights)
  roles <- c(model_roles(read$outcome), names(weights))
  # Parts of one sign have sums that can be compared to a relative tolerance.
  signed <- rlang::syms(intersect(roles, c("score", "low", "high")))
  parts <- c(rlang::syms(roles), lapply(signed, function(x) call("-", 0, x)))
  scores <- lapply(parts, function(x) bquote(pmin(pmax(.(x), 0), 1e100)))
  regions <- sum(layer_sizes(layers))
  cbind(
    sum_periods(read, c(list(1), scores), within),
    matrix(placed, within$size, regions) %*% sqrt(seq_len(regions))
  )
}

#' @param rows A double vector: each period's rows.
#' @inheritParams period_key
#' @return For each period, the rows in a group that the fit does not list.
#' @noRd
count_unseen <- function(rows, placed, layers) {
  layer <- rep(seq_along(layers), layer_sizes(layers))
  placed <- matrix(placed, length(rows), length(layer))
  grouped <- which(vapply(layers, function(x) x$kind == "groups", NA))
  outside <- lapply(grouped, function(i) {
    rows - rowSums(placed[, layer == i, drop = FALSE])
  })
  Reduce(pmax, outside, 0 * rows)
}

#' Refuse periods that are given again, unless that could bring some labels
#'
#' @param now,before Data frames from [note_periods()], of the same periods. A
#'   period of an older monitor has missing values in `before`.
#' @param periods Their values of the time.
#' @noRd
check_given_again <- function(now, before, periods) {
  if (anyNA(before$rows) || !any(before$unlabelled > 0)) {
    refuse_period(periods[[which.max(is.na(before$rows))]], periods)
  }
  moved <- abs(now$key - before$key) > 1e-9 * before$key
  moved[, 1] <- now$key[, 1] != before$key[, 1]
  first <- match(TRUE, rowSums(moved) > 0)
  if (!is.na(first)) {
    refuse(
      "period",
      c(
        if (moved[first, 1]) {
          "The period {.val {period}} had {before} before, and now has {now}."
        } else {
          "The period {.val {period}} was given before with other scores or
           weights, or with its rows in other regions."
        },
        i = "Give it again whole: the same rows and scores, with the labels
             that have come. The monitor is unchanged."
      ),
      period = as_text(periods[first]),
      before = count_of(before$key[first, 1], "row"),
      now = count_of(now$key[first, 1], "row")
    )
  }
}

#' Enter a batch's periods in a monitor's ledger
#'
#' @param now A data frame from [note_periods()].
#' @param earlier The monitor so far, or `NULL`.
#' @return A list: the new `ledger`, and what the batch has `added` to the sum
#'   of each of its columns.
#' @noRd
enter_periods <- function(now, earlier) {
  ledger <- earlier[["ledger"]] %||% vctrs::vec_slice(now, 0)
  again <- which(now$period <= length(earlier$periods))
  before <- vctrs::vec_slice(ledger, match(now$period[again], ledger$period))
  if (length(again) > 0) {
    periods <- earlier$periods[now$period[again]]
    check_given_again(vctrs::vec_slice(now, again), before, periods)
    # Rows that a claim has left out stay left out.
    closed <- before$left_out > 0
    counted <- c("left_out", "counts")
    now[again[closed], counted] <- before[closed, counted]
  }
  total <- function(x) colSums(as.matrix(x))
  kept <- vctrs::vec_slice(ledger, !ledger$period %in% now$period)
  list(
    ledger = vctrs::vec_sort(vctrs::vec_rbind(kept, now)),
    added = Map(function(a, b) total(a) - total(b), now, before)
  )
}

#' @param monitor A monitor from [new_fit()], which has counted only the
#'   complete rows, and those that were given again twice.
#' @param added A list from [enter_periods()].
#' @param dropped The number of new rows that lacked some other column.
#' @return The monitor, with each row counted once.
#' @noRd
with_rows_counted <- function(monitor, earlier, added, dropped) {
  monitor$n <- sum(earlier[["n"]], added$rows, -added$left_out)
  monitor$n_dropped <- sum(earlier$n_dropped, dropped, added$left_out)
  monitor$n_unseen <- sum(earlier$n_unseen, added$unseen)
  if (!is.na(monitor$n_events)) {
    monitor$n_events <- sum(earlier$n_events, added$counts[[1]])
  }
  if (!is.null(monitor[["truth_counts"]])) {
    monitor$truth_counts <- added$counts[-1] + (earlier$truth_counts %||% 0)
  }
  monitor
}

#' @param source All the rows that were read from `holdout`.
#' @param now A data frame from [note_periods()].
#' @return The number of rows that were dropped, but for those of periods that
#'   were given before.
#' @noRd
count_newly_dropped <- function(source, holdout, time, now) {
  if (source$dropped$n == 0 || !any(time$again)) {
    return(source$dropped$n)
  }
  name <- source$columns$time
  values <- distinct_values(source, name)[[1]]
  values <- values[time$again[time$within$place(values)]]
  # A row with no time is taken to have been given before.
  x <- as.symbol(name)
  repeated <- bquote(
    (.(x) %in% .(values) | is.na(.(x))) & !.(holdout$excluded %||% FALSE)
  )
  given <- sum_rows(
    table_source(holdout, source$columns$counts),
    list(repeated)
  )
  source$dropped$n - (given - sum(now$rows[time$again]))
}
