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
#' @section Which interval to use:
#' Decide with `lower` and `upper`: each is a one-sided limit that carries the
#' fit's guarantee, so as a pair they are no 95% interval.
#' Report `conf.low` and `conf.high`: they are the ordinary two-sided interval
#' of one estimate, and no status rests on them.
#'
#' | Estimate | `conf.low` and `conf.high` are those of |
#' |---|---|
#' | A share of rows | `binom.test()` |
#' | A weighted or clustered share | `survey::svyciprop(method = "beta")` |
#' | The AUC, or a change in it | DeLong's method, as in pROC |
#' | A share in a case-control sample | The standard error of its logit |
#' | Observed over expected; a ratio of groups | That of its log |
#' | A mean, such as the Brier score | `t.test()` |
#' | A metric under censoring | Its influence function, as in riskRegression |
#' | Any other | The sandwich standard error |
#'
#' They are of the `difference` or the `ratio` in a comparison, and of the
#' observed rate in a bin. They allow neither for the other rows of the table
#' nor for the choice of a threshold or of the best group. Where the rows show
#' no spread, as with an AUC of 1, only a share has them. Where one cluster
#' holds over a third of a region, they are wider than those named above, which
#' would then miss most of the time. A design of replicate weights does not show
#' its clusters, and gets no such allowance.
#'
#' Two standard errors are added where their covariance is not known, which can
#' only widen the interval. That is so for groups that may share a cluster or a
#' design, and for a change that is not paired in a database.
#'
#' @param x,object A fit.
#' @param conf.int A flag: should `tidy()` add `std.error`, `conf.low` and
#'   `conf.high`? Metrics, regions, comparisons, thresholds, curves and bins
#'   have them.
#' @param conf.level A number: the confidence of that interval.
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
# nolint start: object_name_linter. These are broom's names.
tidy.vouch_fit <- function(x, ..., conf.int = FALSE, conf.level = 0.95) {
  # nolint end
  local_call()
  check_no_dots(...)
  check_flag(conf.int)
  check_rate(conf.level)
  fit <- check_fit(x)
  if (!conf.int) {
    return(fit$table)
  }
  errors <- std_errors_of(fit)
  limits <- ordinary_limits(errors, level_of_a_side(1 - conf.level))
  vctrs::vec_cbind(
    fit$table,
    std.error = replace(errors$std_error, is.nan(errors$std_error), NA),
    conf.low = limits$lower,
    conf.high = limits$upper
  )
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
