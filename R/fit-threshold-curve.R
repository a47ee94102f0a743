#' @export
is_intact.vouch_threshold_curve <- function(fit) {
  points <- lengths(curve_grids(fit)) * length(fit$metric)
  regions <- lapply(points, function(n) rep(region_names(fit$layers), each = n))
  has_fields(fit, layers = is_intact_layers, adjust = rlang::is_string) &&
    identical(fit$table$region, unlist(regions)) &&
    all(fit$table$lower <= fit$table$upper)
}

#' @return A list of each model's thresholds.
#' @noRd
curve_grids <- function(fit) {
  Filter(Negate(is.null), list(fit$grid, fit[["baseline_grid"]]))
}

#' @return A factor: the model of each row of a curve's table, or `NULL` if it
#'   has one. A region's variable may have the name of that column.
#' @noRd
curve_models <- function(fit) {
  if (length(curve_grids(fit)) > 1) in_order(fit$table[[ncol(fit$table)]])
}

#' @export
headline.vouch_threshold_curve <- function(fit) {
  list(
    n_regions = length(region_names(fit$layers)),
    n_thresholds = length(fit$grid)
  )
}

#' @export
settings.vouch_threshold_curve <- function(fit) {
  c(
    list_settings(fit, "metric"),
    list(thresholds = name_some(as_text(fit$grid), 12)),
    definitions(layer_terms(fit$layers))
  )
}

#' @export
figure_height.vouch_threshold_curve <- function(fit) {
  panel_height(fit$layers)
}

#' @export
describe.vouch_threshold_curve <- function(fit) {
  list(
    title = holdout_title(fit, "Certified curve", fit$method),
    finding = say(
      "Limits on {join_words(plain_words(fit$metric, fit))} at
       {count_of(length(fit$grid), 'threshold')}, from
       {count_of(fit$n, 'row')}{also}.",
      also = if (!is.null(fit$columns$baseline)) {
        say(", and also for the baseline, {fit$columns$baseline}")
      }
    ),
    guarantee = promise(
      fit,
      switch(
        fit$adjust,
        all = "the lower limits all hold at once, and so do the upper",
        regions = "in any one region all lower limits hold, as do all upper",
        none = "each limit holds on its own, not along the whole curve"
      )
    ),
    notes = c(
      if (length(fit$grid) > most_shown_thresholds) {
        "The table shows a few thresholds; tidy() and autoplot() have all."
      },
      common_notes(fit),
      fit$grid_note,
      pair_note(fit),
      listed_groups_note(fit)
    ),
    guide = "A row is flagged where its score is above the threshold.",
    caveats = c(
      "The limits are for the listed thresholds, not for those between them.",
      if (!is.null(fit$columns$baseline)) {
        "Limits that overlap do not show that the two models are alike."
      },
      average_caveat,
      change_caveat
    )
  )
}

most_shown_thresholds <- 10

#' @export
display.vouch_threshold_curve <- function(fit, most = Inf) {
  listed <- lapply(curve_grids(fit), function(grid) {
    size <- length(grid)
    some <- if (size > most_shown_thresholds) round(size * c(1:3, 5, 7) / 10)
    rep(
      grid %in% grid[some %||% TRUE],
      length(fit$metric) * length(region_names(fit$layers))
    )
  })
  shown <- fit$table
  shown$model <- curve_models(fit)
  shown <- shown[unlist(listed), ]
  table <- utils::head(shown, most)
  new_display(
    c(
      list(
        region = if (!is_everywhere(fit$layers)) table$region,
        model = as.character(table[["model"]]),
        threshold = format_number(table$threshold, 6),
        metric = table$metric,
        n = format_count(table$n)
      ),
      display_limits(table, 3),
      list(treat_all = format_rate(table[["treat_all"]], 0, 3))
    ),
    nrow(shown)
  )
}
