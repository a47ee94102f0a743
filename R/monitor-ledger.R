# A monitor keeps a few sums of each period. By those it knows a period that is
# given again, and counts its rows once.

#' @param read A list from [read_late_rows()].
#' @param time A list from [find_periods()].
#' @param seen A list from [weigh_known()].
#' @return A data frame with a row for each `period` of the batch: its `rows`;
#'   those that are `unlabelled`, those that a claim `left_out`, and those
#'   `unseen` by any region; and matrices of a `key` to its scores, and of the
#'   `counts` of its events and endings.
#' @noRd
note_periods <- function(read, layers, time, seen) {
  within <- time$within
  sums <- function(read, exprs) {
    found <- sum_cells(read$source, read$outcome, everywhere(), exprs, within)
    do.call(cbind, found)
  }
  weights <- rlang::syms(c(weight = read$source$columns$weights))
  read$outcome <- rlang::exec(with_roles, read$outcome, !!!weights)
  roles <- c(model_roles(read$outcome), names(weights))
  # Parts of one sign have sums that can be compared to a relative tolerance.
  signed <- intersect(roles, c("score", "low", "high"))
  parts <- c(
    rlang::syms(roles),
    lapply(rlang::syms(signed), function(x) call("-", 0, x))
  )
  scores <- lapply(parts, function(x) bquote(pmin(pmax(.(x), 0), 1e100)))
  late <- if (is.null(read$outcome$roles$late_any)) 0 else quote(late_any)
  all <- sums(read, c(list(1, late), scores))
  complete <- read$complete
  endings <- truth_sums(complete$source$recipe$truth, complete$source$columns)
  complete$outcome <- rlang::exec(with_roles, complete$outcome, !!!endings)
  counted <- c(
    total_roles(complete$outcome)["events"],
    rlang::syms(rlang::set_names(as.character(names(endings))))
  )
  # A matrix of periods by regions.
  placed <- matrix(seen$rows, within$size, sum(layer_sizes(layers)))
  left_out <- cpp_tally_codes(
    rep_len(seq_len(within$size), nrow(seen$claims)),
    within$size,
    as.double(seen$claims$left_out)
  )
  vctrs::data_frame(
    period = time$numbers,
    rows = all[, 1],
    unlabelled = all[, 2],
    left_out = all[, 2] * (left_out > 0),
    unseen = count_unseen(all[, 1], placed, layers),
    key = cbind(
      all[, -2, drop = FALSE],
      placed %*% sqrt(seq_len(ncol(placed)))
    ),
    counts = sums(complete, counted)
  )
}

#' @param rows A double vector: each period's rows.
#' @param placed A matrix: those in each region.
#' @return For each period, the rows in a group that the fit does not list.
#' @noRd
count_unseen <- function(rows, placed, layers) {
  layer <- rep(seq_along(layers), layer_sizes(layers))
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
#' @param growing A flag: may a period have other rows than it had?
#' @noRd
check_given_again <- function(now, before, periods, growing) {
  if (anyNA(before$rows) || !any(before$unlabelled > 0)) {
    refuse_period(periods[[which.max(is.na(before$rows))]], periods)
  }
  moved <- abs(now$key - before$key) > 1e-9 * before$key
  moved[, 1] <- now$rows != before$rows
  first <- match(TRUE, rowSums(moved) > 0 & !(growing & moved[, 1]))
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
      before = count_of(before$rows[[first]], "row"),
      now = count_of(now$rows[[first]], "row")
    )
  }
}

#' Enter a batch's periods in a monitor's ledger
#'
#' @param now A data frame from [note_periods()].
#' @param earlier The monitor so far, or `NULL`.
#' @inheritParams check_given_again
#' @return A list: the new `ledger`, and what the batch has `added` to the sum
#'   of each of its columns.
#' @noRd
enter_periods <- function(now, earlier, growing) {
  ledger <- earlier[["ledger"]] %||% vctrs::vec_slice(now, 0)
  again <- which(now$period <= length(earlier$periods))
  before <- vctrs::vec_slice(ledger, match(now$period[again], ledger$period))
  if (length(again) > 0) {
    periods <- earlier$periods[now$period[again]]
    check_given_again(vctrs::vec_slice(now, again), before, periods, growing)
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
