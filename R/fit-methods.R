#' Read a fit
#'
#' Every fit has these methods, and those in [predict.vouch_region_fit()] and
#' [autoplot.vouch_region_fit()]. Printed bounds are rounded outward; `tidy()`
#' has them in full. In R Markdown or Quarto a fit prints as a table with its
#' guarantee as the caption.
#'
#' `print()` is short: the verdict, the table, the guarantee and any warning. It
#' leaves out the columns that do not fit the console. `summary()` prints the
#' rest: what fell short and what would settle it, the notes and the
#' assumptions.
#'
#' A fit is plain data, so `saveRDS()` keeps it whole, and later versions of
#' vouch read it.
#'
#' @param x,object A fit.
#' @param n A whole number: the most rows of the table to print.
#' @param row.names,optional Not used.
#' @param ... For `plot()`, passed on to `autoplot()`; else not used.
#' @return `tidy()` gives a tibble with one row for each region, bin or cell;
#'   each fitting function lists its columns. `as.data.frame()` gives the same
#'   as a data frame. `glance()` gives a tibble of one row, whose `status` is
#'   the verdict; see [assert_trusted()]. `summary()` gives the same tibble,
#'   with a class that prints the fit in full. `plot()` draws what `autoplot()`
#'   returns. `print()` returns `x` invisibly.
#' @examples
#' cars <- data.frame(manual = mtcars$am, guess = mtcars$wt < 3)
#' fit <- certify_regions(cars, manual, guess, alpha = 0.3)
#' fit
#' tidy(fit)
#' glance(fit)
#' @name vouch_fit
NULL

#' @rdname vouch_fit
#' @export
tidy.vouch_fit <- function(x, ...) {
  local_call()
  check_no_dots(...)
  check_fit(x)$table
}

#' @rdname vouch_fit
#' @export
glance.vouch_fit <- function(x, ...) {
  local_call()
  check_no_dots(...)
  x <- check_fit(x)
  shared <- list(
    delta = x$delta,
    method = x$method,
    guarantee = x$guarantee,
    event = event_label(x$labels),
    status = verdict_of(x)
  )
  tibble::new_tibble(
    c(
      list(n = x$n, n_dropped = x$n_dropped),
      headline(x),
      shared,
      horizon = x[["recipe"]]$truth$horizon,
      x[["truth_counts"]]
    ),
    nrow = 1L
  )
}

#' @rdname vouch_fit
#' @export
# nolint start: object_name_linter. The generic names the argument.
as.data.frame.vouch_fit <- function(
  x,
  row.names = NULL,
  optional = FALSE,
  ...
) {
  # nolint end
  as.data.frame(tidy(x))
}

#' @rdname vouch_fit
#' @export
plot.vouch_fit <- function(x, ...) {
  print(autoplot(x, ...))
}

#' @export
update.vouch_fit <- function(object, ...) {
  local_call()
  check_anytime(object, "an anytime method")
}

#' @rdname predict.vouch_region_fit
#' @export
augment.vouch_fit <- function(x, new_data, ..., reason = FALSE) {
  local_call()
  fit <- check_fit(x)
  check_flag(reason)
  if (reason) {
    check_has_reasons(fit, new_data)
  }
  if (!missing(new_data) && is_lazy(new_data)) {
    return(augment_lazily(fit, new_data, ...))
  }
  aside <- fit[["aside"]] %||% aside_names(fit)
  frame <- with_inputs_restored(
    open_table(new_data, "new_data", lazy = FALSE),
    aside
  )$frame
  added <- predict(fit, frame, ...)
  if (reason) {
    added$.reason <- reasons_for(fit, new_data_source(frame, fit), added)
  }
  aside <- aside[names(aside) %in% intersect(names(frame), names(added))]
  frame[aside] <- frame[names(aside)]
  add_columns(frame, added, new_data)
}
