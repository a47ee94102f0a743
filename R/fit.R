format_version <- 1L

#' Build a fit, which is plain data
#'
#' @param class A character vector of classes, the most specific first.
#' @param rows A list from [new_rows()].
#' @param labels A list from [find_labels()].
#' @param ... The other named fields.
#' @noRd
new_fit <- function(class, rows, labels, ...) {
  fit <- list(
    format_version = format_version,
    package_version = unname(getNamespaceVersion("vouch")),
    n = row_total(rows),
    n_dropped = rows$n_dropped,
    labels = labels,
    ...
  )
  structure(fit, class = c(class, "vouch_fit"))
}

add_rows <- function(fit, rows) {
  fit$n <- fit$n + row_total(rows)
  fit$n_dropped <- fit$n_dropped + rows$n_dropped
  fit
}

#' What is particular to each kind of fit
#'
#' @param fit A `vouch_fit`.
#' @return A list of `fields`, a test for each part of the fit, and of functions
#'   of the fit:
#'   * `agrees`: a flag, do its parts agree with each other?
#'   * `describe`: plain text, as `title`; `finding`; `guarantee`; `notes`, to
#'     print beside them; `assumes`; and `limits`, what it does not promise.
#'   * `display`: a data frame of text, with bounds rounded outward.
#'   * `headline`: a list of its own columns of `glance()`.
#'   * `answers`, for regions: the model's `labels` on new rows, as codes, and
#'     perhaps its `confidence`.
#'   * `place`, for regions: each new row's region, given the regions' ranks.
#'   * `limits`, for probabilities; see [probability_kind()].
#' @noRd
kind_of <- function(fit) {
  switch(
    grep("^vouch_", class(fit), value = TRUE)[[1]],
    vouch_region_fit = region_kind(),
    vouch_cutoff_fit = cutoff_kind(),
    vouch_rule_fit = rule_kind(),
    vouch_class_fit = class_kind(),
    vouch_bin_fit = bin_kind(),
    vouch_lipschitz_fit = lipschitz_kind(),
    vouch_monotone_fit = monotone_kind(),
    refuse_damaged()
  )
}

describe <- function(fit) {
  kind_of(fit)$describe(fit)
}

holdout_title <- function(fit, name, detail = NULL) {
  paste0(
    name,
    ": ",
    fit$columns$estimate,
    " against ",
    fit$columns$truth,
    if (!is.null(detail)) paste0(" (", detail, ")")
  )
}

common_notes <- function(fit) {
  c(
    if (!is.na(fit$labels$event)) {
      paste0(
        "The event is ",
        fit$columns$truth,
        " = ",
        event_label(fit$labels),
        "."
      )
    },
    if (fit$n_dropped > 0) {
      paste0(
        "Dropped for missing values: ",
        count_of(fit$n_dropped, "row"),
        ". The result speaks only of complete rows."
      )
    }
  )
}

sampling_assumption <- paste(
  "The rows are independent, and come from the population in which the result",
  "will be used."
)

fixed_size_assumption <- "The sample's size was not chosen by its result."

holdout_assumption <- "The model was not trained or tuned on these rows."

#' Read a fit
#'
#' Every fit has these methods, and those in [predict.vouch_region_fit()] and
#' [autoplot.vouch_region_fit()]. Printed bounds are rounded outward; `tidy()`
#' has them in full. In R Markdown or Quarto a fit prints as a table with its
#' guarantee as the caption.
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
#'   as a data frame. `glance()` and `summary()` give a tibble of one row.
#'   `plot()` draws what `autoplot()` returns. `print()` returns `x` invisibly.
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
  check_no_dots(...)
  check_fit(x)$table
}

#' @rdname vouch_fit
#' @export
glance.vouch_fit <- function(x, ...) {
  check_no_dots(...)
  x <- check_fit(x)
  tibble::new_tibble(
    c(
      list(n = x$n, n_dropped = x$n_dropped),
      kind_of(x)$headline(x),
      list(
        delta = x$delta,
        method = x$method,
        guarantee = x$guarantee,
        event = event_label(x$labels)
      )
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
print.vouch_fit <- function(x, ..., n = 30) {
  if (!identical(n, Inf)) {
    check_whole(n)
  }
  fit <- check_fit(x)
  words <- describe(fit)
  table <- kind_of(fit)$display(fit)
  say <- function(text) writeLines(strwrap(text, min(getOption("width"), 80)))
  say(c(words$title, "", words$finding, ""))
  if (nrow(table) > 0) {
    print_table(utils::head(table, n))
    if (nrow(table) > n) {
      say(paste0(
        "... and ",
        format_count(nrow(table) - n),
        " more; see tidy()."
      ))
    }
    say("")
  }
  say(c(words$guarantee, words$notes))
  invisible(x)
}

#' @rdname vouch_fit
#' @export
plot.vouch_fit <- function(x, ...) {
  print(autoplot(x, ...))
}

#' @rdname vouch_fit
#' @export
summary.vouch_fit <- function(object, ...) {
  glance(object, ...)
}

text_columns <- c(
  "region",
  "rule",
  "metric",
  "status",
  "verdict",
  "bin",
  "feature",
  "setting",
  "choice"
)

print_table <- function(table) {
  for (at in which(names(table) %in% text_columns)) {
    padded <- format(c(names(table)[[at]], table[[at]]))
    names(table)[[at]] <- padded[[1]]
    table[[at]] <- padded[-1]
  }
  cells <- as.matrix(table)
  rownames(cells) <- rep("", nrow(cells))
  print(cells, quote = FALSE, right = TRUE)
}

#' @rdname predict.vouch_region_fit
#' @export
augment.vouch_fit <- function(x, new_data, ...) {
  fit <- check_fit(x)
  if (!missing(new_data) && is_lazy(new_data)) {
    return(augment_lazily(fit, new_data, ...))
  }
  frame <- check_data(new_data, arg = "new_data")
  own <- fit$columns$estimate
  if (isTRUE(kept_name(own) %in% names(frame))) {
    frame[[own]] <- frame[[kept_name(own)]]
  }
  added <- predict(fit, frame, ...)
  if (isTRUE(own %in% names(added))) {
    frame[[kept_name(own)]] <- frame[[own]]
  }
  add_columns(frame, added)
}

# tidymodels names its predictions as vouch does, and they must not be lost.
kept_name <- function(column) {
  if (isTRUE(column %in% c(".pred", ".pred_class"))) paste0(column, "_model")
}

add_columns <- function(frame, added) {
  kept <- unclass(frame)[!names(frame) %in% names(added)]
  tibble::new_tibble(c(kept, added), nrow = nrow(frame))
}

new_data_rows <- function(new_data) {
  if (!missing(new_data) && is_lazy(new_data)) {
    refuse_needs_rows(
      "predict()",
      "For regions and bins, augment() scores in the database."
    )
  }
  new_rows(check_data(new_data, arg = "new_data"))
}
