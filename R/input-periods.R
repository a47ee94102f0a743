# Each distinct value of the time is a period.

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

#' @param rows Rows with a `time` column.
#' @param before The periods so far, or `NULL`.
#' @return A list: the time's distinct `values`, and a function that gives the
#'   `rows` of one, by its number.
#' @noRd
split_periods <- function(rows, before) {
  name <- rows$columns$time
  if (!rows$counted) {
    time <- rows$frame[[name]]
    groups <- vctrs::vec_group_loc(
      if (is.character(time)) clean_text(time, name) else time
    )
    return(list(values = groups$key, rows = function(i) {
      slice_rows(rows, groups$loc[[i]])
    }))
  }
  values <- sql_distinct(name, rows$db)
  dated <- inherits(rows$db$frame[[name]], "Date") ||
    (inherits(before, "Date") && rows$db$dialect$loose)
  if (dated && is.numeric(values)) {
    values <- .Date(values)
  }
  list(values = values, rows = function(i) {
    rows$db <- sql_filter(
      rows$db,
      sql_is_in(sql_column(name, rows$db), values[i], rows$db)
    )
    # What was counted by region was for all the periods.
    rows$layers <- NULL
    rows
  })
}
