# Each distinct value of the time is a period.

#' Find the periods of a source
#'
#' @param earlier The monitor so far, or `NULL`.
#' @return A list: all the `periods`; any ordered `levels`; and `within`, which
#'   gives [tally_regions()] a cell for each of the source's periods, in order.
#'   Those have their `numbers` among all, and say if they come `again`. It can
#'   also `find` the periods of other rows, which may have none.
#' @noRd
find_periods <- function(source, earlier, horizon) {
  name <- source$columns$time
  read <- function(x) as_periods(x, source, earlier$periods)
  values <- vctrs::vec_unique(read(distinct_values(source, name)[[1]]))
  time <- order_periods(values, name, earlier[c("periods", "levels")], horizon)
  find <- function(x) vctrs::vec_match(read(x), values[order(time$numbers)])
  within <- list(
    expr = as.symbol(name),
    size = length(values),
    find = find,
    place = function(x) {
      period <- find(x)
      if (anyNA(period)) {
        refuse(
          "period",
          c(
            "The database gave {.field {name}} in two forms, so some rows are
             in no period.",
            i = "Cast it to text or to a date with {.fn dplyr::mutate}."
          ),
          name = name
        )
      }
      period
    }
  )
  numbers <- sort(time$numbers)
  again <- numbers <= length(earlier$periods)
  c(
    time[c("periods", "levels")],
    list(within = within, numbers = numbers, again = again)
  )
}

#' Put some periods in order, after those that a monitor has seen
#'
#' @param values The distinct values of the time.
#' @param past A list of the `periods` so far and any ordered `levels`, or
#'   `NULL`.
#' @return A list: all the `periods`; the `numbers` of `values` among them; and
#'   the `levels`.
#' @noRd
order_periods <- function(values, name, past, horizon) {
  before <- past$periods
  if (length(values) == 0) {
    values <- before[0] %||% values
  } else if (length(before) > 0 && type_of(values) != type_of(before)) {
    values <- conform_period(values, before, name)
  }
  levels <- period_levels(values, past$levels, name)
  if (is.factor(values) || is.character(values)) {
    values <- as_text(values)
    check_encoding(values, name)
  }
  all <- values
  if (length(before) > 0) {
    all <- vctrs::vec_c(before, values[!vctrs::vec_in(values, before)])
  }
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
  periods <- all[order(rank)]
  numbers <- vctrs::vec_match(values, periods)
  list(periods = periods, numbers = numbers, levels = levels)
}

conform_period <- function(values, before, name) {
  if (type_of(before) != "date" || type_of(values) != "text") {
    refuse_changed_type(name, type_of(before), type_of(values))
  }
  read_dates(values, name)
}

#' @param old The ordered levels so far, or `NULL`.
#' @return The levels that give the order of time, or `NULL` if none do.
#' @noRd
period_levels <- function(values, old, name) {
  new <- levels(values)
  if (!is.ordered(values)) {
    check_factor_order(levels(factor(values[is.factor(values)])), old, name)
    return(old)
  }
  if (identical(intersect(new, old), as.character(old))) {
    return(new)
  }
  if (!any(new %in% old) && is_plain_order(c(old, new))) {
    return(NULL)
  }
  # A level that is new, and yet comes before a known one, is of the past.
  past <- setdiff(new[seq_len(max(0, which(new %in% old)))], old)
  unique(c(past, old, new))
}

# A factor that is not in alphabetical order was put in its order on purpose.
check_factor_order <- function(levels, old, name) {
  chosen <- is.null(old) && is.unsorted(levels) && is_plain_order(levels)
  if (chosen && is.unsorted(period_keys(levels, NULL, name))) {
    refuse_unplain_order(levels, name)
  }
}

#' @return A vector whose order is that of time.
#' @noRd
period_keys <- function(periods, levels, name) {
  if (!is.character(periods)) {
    if (!is.object(periods) && hides_order(as_text(periods))) {
      refuse_unplain_order(periods, name)
    }
    return(as.double(periods))
  }
  if (!is.null(levels) && all(periods %in% levels)) {
    return(match(periods, levels))
  }
  if (!is_plain_order(periods)) {
    refuse_unplain_order(periods, name)
  }
  vapply(
    digit_runs(periods),
    function(x) paste(sprintf("%020.0f", as.double(x)), collapse = ""),
    ""
  )
}

digit_runs <- function(text) {
  regmatches(text, gregexpr("[0-9]+", text))
}

#' @param periods A character vector.
#' @return A flag: do their numbers, read from the left, put them in order?
#' @noRd
is_plain_order <- function(periods) {
  shape <- gsub("[0-9]+", "0", periods)
  numbers <- digit_runs(periods)
  lone <- lengths(numbers) == 1
  year_first <- grepl("^[^0-9]*[0-9]{4}[^0-9]", periods)
  negative <- grepl("(^[[:alpha:]]?|\\s)-[0-9]{1,3}[^0-9]*$", periods)
  all(shape == shape[1], (lone & !negative) | year_first) &&
    !hides_order(unlist(numbers[lone]))
}

#' @param digits A character vector of numbers.
#' @return A flag: are they dates that do not sort as numbers, with the year
#'   last or with a month that is not padded?
#' @noRd
hides_order <- function(digits) {
  year <- "(19|20)[0-9]{2}"
  all_are <- function(...) all(grepl(paste0("^", ..., "$"), digits))
  year_last <- all_are("[0-9]{1,4}", year) &&
    !all_are(year, "([0-9]{1,2}|(0[1-9]|1[0-2])[0-9]{2})")
  year_last ||
    (all_are(year, "[0-9]{1,4}") && length(unique(nchar(digits))) > 1)
}

refuse_unplain_order <- function(periods, name) {
  refuse(
    "period",
    c(
      "The order of the periods in {.field {name}} is not plain: {.val
       {shown}}.",
      i = "Write the year first, as in {.val 2026-03}, or give dates, serial
           numbers or an ordered factor."
    ),
    name = name,
    shown = utils::head(periods, 4)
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
      i = "Give each period whole and in order, and again only to bring labels
           that it lacked. The monitor is unchanged."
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
  if (inherits(x, "Date") || (dated && is.numeric(x))) {
    .Date(as.double(x))
  } else {
    x
  }
}
