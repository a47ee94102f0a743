# What a kind of fit gets unless it says otherwise. These suit a table of
# checks, as from checks_table(), beside the fit's `specs` and `layers`. A kind
# that has those needs only describe().

#' @export
is_intact.vouch_fit <- function(fit) {
  described <- function(class) {
    !is.null(utils::getS3method("describe", class, TRUE, asNamespace("vouch")))
  }
  any(vapply(class(fit), described, NA)) &&
    has_fields(fit, layers = is_intact_layers, specs = is.list) &&
    all(
      fit$table$region %in% region_names(fit$layers),
      fit$table$lower <= fit$table$upper,
      na.rm = TRUE
    )
}

#' @export
headline.vouch_fit <- function(fit) {
  counts <- tabulate(fit$table$status, 3)
  list(
    n_trusted = counts[[1]],
    n_undecided = counts[[2]],
    n_untrusted = counts[[3]]
  )
}

#' @export
settings.vouch_fit <- function(fit) {
  chosen <- c(
    "alpha",
    "metric",
    "threshold",
    "target",
    "relative",
    "by_label",
    "score"
  )
  c(list_settings(fit, chosen), spec_definitions(fit))
}

#' @export
list_checks.vouch_fit <- function(fit) {
  if (!is.null(fit$table[["status"]])) spec_checks(fit)
}

#' @export
figure_height.vouch_fit <- function(fit) {
  if (is.null(fit[["specs"]])) 4.2 else forest_height(fit)
}

#' @export
display.vouch_fit <- function(fit, most = Inf) {
  table <- first_rows(fit, most)
  new_display(
    c(
      list(
        region = region_words(table$region, fit),
        label = table[["label"]][!is.null(fit$specs[[1]]$label)],
        metric = table$metric,
        n = format_count(table$n),
        units = units_text(fit, table),
        observed = total_text(table, "observed"),
        expected = total_text(table, "expected")
      ),
      display_limits(
        table,
        3,
        lapply(spec_targets(fit$specs), rep_len, nrow(table))
      ),
      list(requirement = table$requirement %|% ""),
      display_status(fit, table)
    ),
    nrow(fit$table)
  )
}


spec_definitions <- function(fit) {
  definitions(c(layer_terms(fit[["layers"]]), by_name(fit[["specs"]])))
}


#' @return The terms of the user's own metrics, by their names.
#' @noRd
by_name <- function(specs) {
  own <- own_specs(specs)
  rlang::set_names(lapply(own, `[[`, "term"), spec_names(own))
}


forest_height <- function(fit) {
  panels <- length(fit$specs) / count_labels(fit$specs)
  min(8.5, 1.2 + ceiling(panels / 3) * (1 + 0.25 * nrow(fit$table) / panels))
}


#' @return The number of labels that each spec is repeated for.
#' @noRd
count_labels <- function(specs) {
  max(1, length(unique(unlist(lapply(specs, `[[`, "label")))))
}

#' @return The text of a table's totals for observed over expected, if it has
#'   any.
#' @noRd
total_text <- function(table, name) {
  x <- if ("oe" %in% table$metric) later_column(table, name)
  if (is.numeric(x)) {
    whole <- (x == round(x) | abs(x) >= 1000) %in% TRUE
    text <- ifelse(whole, format_count(round(x)), format_rate(x, 0, 1))
    replace(text, is.na(x), "")
  }
}
