#' @return A string that says what is compared with what.
#' @noRd
comparison_axis <- function(fit) {
  UseMethod("comparison_axis")
}

#' @export
is_intact.vouch_comparison <- function(fit) {
  table <- fit$table
  has_fields(
    fit,
    layers = is_intact_layers,
    scale = rlang::is_string,
    specs = is.list
  ) &&
    all(
      table$region %in% region_names(fit$layers),
      nrow(table) ==
        length(fit$specs) *
          (length(region_names(fit$layers)) - length(fit[["reference"]])),
      identical(levels(table$status), status_levels[1:3]),
      is.double(table[[fit$scale]]),
      table$lower <= table$upper
    )
}

#' @export
headline.vouch_comparison <- function(fit) {
  c(list(n_comparisons = nrow(fit$table)), NextMethod())
}

#' @export
figure_height.vouch_comparison <- function(fit) {
  NextMethod() + 0.3
}

#' @param values A named list of the text of the columns that come before the
#'   limits.
#' @noRd
display_comparison <- function(fit, table, values, better = NULL) {
  new_display(
    c(
      list(
        region = region_words(table$region, fit),
        metric = if (length(fit$specs) > 1) table$metric,
        n = format_count(table$n),
        units = units_text(fit, table)
      ),
      values,
      display_limits(c(list(estimate = table[[fit$scale]]), table), 3)[-1],
      append(display_status(fit, table), list(better = better), 1)
    ),
    nrow(fit$table)
  )
}

comparison_notes <- function(fit) {
  c(
    common_notes(fit),
    two_sided_note(fit),
    pair_note(fit),
    listed_groups_note(fit)
  )
}

#' @return A named list of the text of some columns of estimates.
#' @noRd
display_values <- function(columns) {
  lapply(columns, function(x) format_rate(x, 0, decimals_at(x, 3)))
}
