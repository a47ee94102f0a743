#' @return A list from [rank_regions()], or `NULL` if the fit answers no rows by
#'   their regions' statuses.
#' @noRd
standing <- function(fit) {
  ranked <- ranking(fit)
  if (!is.null(ranked)) {
    ranked$status[ranked$status == 1 & is_void(fit)] <- 2L
  }
  ranked
}

#' @return What [standing()] gives, were the fit not void.
#' @noRd
ranking <- function(fit) {
  UseMethod("ranking")
}

#' @return A list of the model's `labels` on new rows, as codes, and perhaps its
#'   `confidence`.
#' @noRd
model_answers <- function(fit, source) {
  UseMethod("model_answers")
}

#' @return A flag: is a row in the first region that holds it, not the worst?
#' @noRd
takes_first <- function(fit) {
  UseMethod("takes_first")
}

#' @export
ranking.vouch_fit <- function(fit) {
  NULL
}

#' @export
ranking.vouch_region_fit <- function(fit) {
  rank_regions(fit$table$status, length(fit$metric), fit$table$error_upper)
}

#' @export
model_answers.vouch_fit <- function(fit, source) {
  list(labels = predicted_codes(source, saved_outcome(fit)))
}

#' @export
takes_first.vouch_fit <- function(fit) {
  FALSE
}

cutoffs_a_region <- function(fit) {
  if (isTRUE(fit[["by_label"]])) length(fit$labels$levels) else 1
}

#' @export
is_intact.vouch_region_fit <- function(fit) {
  table <- fit$table
  proved <- table$error_upper[table$status == "trusted"] <= fit$alpha
  names <- rep(
    region_names(fit$layers),
    each = length(fit$metric) * cutoffs_a_region(fit)
  )
  has_fields(
    fit,
    alpha = is_number,
    share_trusted = is_number,
    threshold = is_number,
    metric = is.character,
    layers = is_intact_layers
  ) &&
    all(
      identical(table$region, names),
      identical(levels(table$status), status_levels[1:3]),
      !anyNA(table$status),
      is.double(table[["error_upper"]]),
      proved | is.na(proved)
    )
}

#' @export
headline.vouch_region_fit <- function(fit) {
  c(status_counts(fit), list(alpha = fit$alpha))
}

#' @export
list_checks.vouch_region_fit <- function(fit) {
  table <- fit$table
  new_checks(
    list(
      region = table$region,
      metric = fit$metric,
      status = table$status,
      estimate = table$error,
      lower = table$error_lower,
      upper = table$error_upper,
      rows_needed = if (is.null(fit$power)) {
        later_column(table, "rows_needed") %||% table$n_needed
      } else {
        table$n_needed
      }
    ),
    plain_words(fit$metric, fit),
    most = fit$alpha
  )
}

status_counts <- function(fit) {
  counts <- tabulate(standing(fit)$status, 3)
  list(
    n_regions = sum(counts),
    n_trusted = counts[[1]],
    n_undecided = counts[[2]],
    n_untrusted = counts[[3]],
    share_trusted = fit$share_trusted
  )
}

#' @export
figure_height.vouch_region_fit <- function(fit) {
  min(8.5, 2 + 0.3 * max(1, length(region_names(fit$layers))))
}

refuse_watching_average <- function() {
  refuse_combination(
    "A monitor",
    "a conformal fit",
    "Its promise holds only on average. Use method = \"exact\"."
  )
}

#' Predict with a fit
#'
#' A row gets the model's label only where every region that holds it is
#' trusted. Elsewhere the fit abstains, and `.status` says why. Rows keep their
#' number and their order, and one row alone gives what it gives in a batch.
#'
#' @param object,x A fit.
#' @param new_data A data frame with the columns that the fit uses; it needs no
#'   truth. `augment()` also takes a dbplyr table, and then returns one, with
#'   text in place of factors.
#' @param ... Not used by `predict()`; `augment()` passes them on to it.
#' @param reason A flag: should `augment()` add `.reason`, a sentence that says
#'   why each row was or was not answered? It is for regions, rules, cutoffs and
#'   thresholds, and their monitors, on rows in memory.
#' @return A tibble. Label sets have these factors:
#'
#'   * `.pred_class`: the label, or `NA` where the fit abstains.
#'   * `.pred_set`: that one label, as `{yes}`, or all of them, as `{no, yes}`.
#'   * `.status`: `trusted`, `undecided`, `untrusted`, `outside`,
#'     `below cutoff` or `missing`; from a monitor, also `revoked`.
#'   * `.region`: the row's region; under overlap, the one with the worst status
#'     and then the highest bound.
#'
#'   `augment()` adds the columns to `new_data`, in place of any with the same
#'   names. If the fit reads such a column, as it may tidymodels' `.pred_class`,
#'   that is kept as `.pred_class_model`, and the fit reads it from there.
#' @examples
#' cars <- data.frame(manual = mtcars$am, guess = mtcars$wt < 3, vs = mtcars$vs)
#' fit <- certify_regions(cars, manual, guess, regions_by(vs), alpha = 0.35)
#' predict(fit, data.frame(guess = c(TRUE, TRUE, NA, TRUE), vs = c(0, 1, 1, 7)))
#' augment(fit, head(cars))
#' augment(fit, head(cars, 3), reason = TRUE)$.reason
#' @name predict.vouch_region_fit
#' @export
predict.vouch_fit <- function(object, new_data, ...) {
  local_call()
  check_no_dots(...)
  fit <- check_fit(object)
  ranked <- standing(fit)
  if (is.null(ranked)) {
    refuse(
      "argument",
      c(
        "This kind of fit answers no rows.",
        i = "For one that does, use {.fn certify_metrics},
             {.fn certify_threshold} or {.fn discover_regions}."
      )
    )
  }
  answer_rows(fit, new_data_source(new_data, fit), ranked)
}

#' @param ranked A list from [rank_regions()], which a monitor may have changed.
#' @return A tibble for `predict()`.
#' @noRd
answer_rows <- function(fit, source, ranked) {
  UseMethod("answer_rows")
}

#' @export
answer_rows.vouch_fit <- function(fit, source, ranked) {
  region <- leading_region(fit$layers, source, region_priority(fit, ranked))
  if (is_amount(fit)) {
    return(answer_amounts(fit, source, region, ranked))
  }
  model <- model_answers(fit, source)
  label_sets(
    fit$labels,
    model$labels,
    region,
    region_names(fit$layers),
    ranked$status,
    model$confidence,
    ranked$cutoff,
    ranked$levels
  )
}

#' @return An integer vector: of a row's regions, it takes the highest.
#' @noRd
region_priority <- function(fit, ranked) {
  if (takes_first(fit)) rev(seq_along(ranked$rank)) else ranked$rank
}

#' @export
sql_answers.vouch_region_fit <- function(fit, db, ..., ranked = standing(fit)) {
  check_no_dots(...)
  list(
    order = order(-region_priority(fit, ranked)),
    columns = if (is.null(fit[["threshold"]])) {
      c(.status = sql_status(ranked, fit$layers, db))
    } else if (is_amount(fit)) {
      sql_amounts(fit, db, ranked)
    } else {
      sql_label_sets(fit, db, ranked)
    }
  )
}
