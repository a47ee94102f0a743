# Each distinct value of the time is a period.

#' Find the periods of a source
#'
#' @param earlier The monitor so far, or `NULL`.
#' @return A list: all the `periods`; any ordered `levels`; and `within`, which
#'   gives [tally_regions()] a cell for each new period, in order.
#' @noRd
find_periods <- function(source, earlier, horizon) {
  name <- source$columns$time
  read <- function(x) as_periods(x, source, earlier$periods)
  values <- vctrs::vec_unique(read(distinct_values(source, name)[[1]]))
  time <- order_periods(values, name, earlier[c("periods", "levels")], horizon)
  within <- list(
    expr = as.symbol(name),
    size = length(values),
    place = function(x) vctrs::vec_match(read(x), values[time$order])
  )
  c(time[c("periods", "levels")], list(within = within))
}

#' Put some periods in order, after those that a monitor has seen
#'
#' @param values The distinct values of the time.
#' @param past A list of the `periods` so far and any ordered `levels`, or
#'   `NULL`.
#' @return A list: the `order` of `values`; all the `periods`; and the `levels`.
#' @noRd
order_periods <- function(values, name, past, horizon) {
  before <- past$periods
  if (length(before) > 0 && type_of(values) != type_of(before)) {
    values <- conform_period(values, before, name)
  }
  levels <- if (is.ordered(values)) {
    merge_levels(past$levels, levels(values))
  } else {
    past$levels
  }
  if (is.factor(values) || is.character(values)) {
    values <- as_text(values)
    check_encoding(values, name)
  }
  all <- if (length(before) > 0) vctrs::vec_c(before, values) else values
  rank <- vctrs::vec_rank(period_keys(all, levels, name), ties = "min")
  new <- seq_along(all) > length(before)
  stale <- new &
    (rank <= max(rank[!new], 0) | vctrs::vec_duplicate_detect(rank))
  if (any(stale)) {
    refuse_period(all[stale][1], before)
  }
  if (length(all) > horizon) {
    refuse_horizon(length(all), horizon, name)
  }
  list(order = order(rank[new]), periods = all[order(rank)], levels = levels)
}

conform_period <- function(values, before, name) {
  if (type_of(before) != "date" || type_of(values) != "text") {
    refuse_changed_type(name, type_of(before), type_of(values))
  }
  read_dates(values, name)
}

# A factor that knows every earlier level says where its new ones go.
merge_levels <- function(old, new) {
  if (identical(intersect(new, old), old)) new else union(old, new)
}

#' @return A vector whose order is that of time.
#' @noRd
period_keys <- function(periods, levels, name) {
  if (!is.character(periods)) {
    return(as.double(periods))
  }
  if (!is.null(levels) && all(periods %in% levels)) {
    return(match(periods, levels))
  }
  shape <- gsub("[0-9]+", "0", periods)
  numbers <- regmatches(periods, gregexpr("[0-9]+", periods))
  plain <- lengths(numbers) == 1 | grepl("^[^0-9]*[0-9]{4}[^0-9]", periods)
  if (!all(plain & shape == shape[1])) {
    refuse(
      "period",
      c(
        "The order of the periods in {.field {name}} is not plain: {.val
         {shown}}.",
        i = "Write the year first, as in {.val 2026-03}, or give dates,
             numbers or an ordered factor."
      ),
      name = name,
      shown = utils::head(periods, 4)
    )
  }
  vapply(
    numbers,
    function(x) paste(sprintf("%020.0f", as.double(x)), collapse = ""),
    ""
  )
}

refuse_period <- function(period, before) {
  refuse(
    "period",
    c(
      if (as_text(period) %in% as_text(before) || length(before) == 0) {
        "The period {.val {period}} has been seen before."
      } else {
        "The period {.val {period}} is not after the last one seen, {.val
         {last}}."
      },
      i = "Give each period once, whole and in order. The monitor is unchanged."
    ),
    period = as_text(period),
    last = as_text(utils::tail(before, 1))
  )
}

refuse_horizon <- function(periods, horizon, name) {
  refuse(
    "period",
    c(
      "This makes {periods} periods, which is past the horizon of {horizon}.",
      i = "Each distinct value of {.field {name}} is a period; for months, add
           a column such as {.code format(day, \"%Y-%m\")}.",
      i = "Once the horizon is reached, certify afresh and start a new monitor."
    ),
    periods = format_count(periods),
    horizon = format_count(horizon),
    name = name
  )
}

#' @param x Values of the time, as the source gives them.
#' @param before The periods so far, or `NULL`.
#' @return The same, with one spelling for each period.
#' @noRd
as_periods <- function(x, source, before) {
  name <- source$columns$time
  x <- as_plain(x, name)
  if (is.character(x)) {
    return(clean_text(x, name))
  }
  # A database may hold its dates as numbers.
  dated <- inherits(source$given[[name]], "Date") ||
    (inherits(before, "Date") && isTRUE(source$db$dialect$loose))
  if (dated && is.numeric(x)) .Date(as.double(x)) else x
}
