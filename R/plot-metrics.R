#' Plot metrics or comparisons with their targets
#'
#' Each metric has a panel, with its target or tolerance as a dashed line. A
#' comparison also has a solid line where there is no difference.
#'
#' @inheritParams autoplot.vouch_region_fit
#' @param object A fit from [certify_metrics()], [compare_models()] or
#'   [compare_groups()].
#' @return A ggplot.
#' @examples
#' cars <- data.frame(manual = mtcars$am, guess = mtcars$wt < 3, vs = mtcars$vs)
#' autoplot(certify_metrics(cars, manual, guess, regions_by(vs),
#'   require = requirements(accuracy >= 0.6, sensitivity >= 0.5)
#' ))
#' @name autoplot.vouch_metric_fit
#' @export
autoplot.vouch_fit <- function(object, ..., regions = NULL) {
  local_call()
  check_no_dots(...)
  plot_forest(check_fit(object), regions, "estimate", NULL)
}

#' @rdname autoplot.vouch_metric_fit
#' @export
autoplot.vouch_comparison <- function(object, ..., regions = NULL) {
  local_call()
  check_no_dots(...)
  fit <- check_fit(object)
  plot_forest(
    fit,
    regions,
    fit$scale,
    comparison_axis(fit)
  ) +
    ggplot2::geom_vline(
      xintercept = as.double(fit$scale == "ratio"),
      colour = "grey60"
    )
}

#' @param value The name of the column to draw.
#' @param axis A string, or `NULL`.
#' @noRd
plot_forest <- function(fit, regions, value, axis) {
  words <- status_levels[1:3]
  specs <- utils::head(fit$specs, length(fit$specs) / count_labels(fit$specs))
  panels <- make.unique(spec_words(specs), " ")
  table <- fit$table
  names <- table$region
  if (!is.null(specs[[1]]$label)) {
    names <- label_row_names(fit, table)
  }
  marks <- data.frame(
    region = factor(names, rev(unique(names))),
    value = table[[value]],
    table[intersect(c("lower", "upper", "unpooled"), names(table))],
    status = factor(words[table$status] %|% "no target", c(words, "no target")),
    panel = factor(panels, panels)
  )
  drawn <- regions_to_draw(fit, regions, most = 60)
  marks <- marks[!table$region %in% setdiff(region_names(fit$layers), drawn), ]
  targets <- data.frame(
    panel = factor(panels, panels),
    at = unlist(spec_targets(specs), use.names = FALSE)
  )
  ggplot2::ggplot(
    marks,
    ggplot2::aes(y = .data$region, colour = .data$status)
  ) +
    target_marks(targets, c(words, "no target"), nlevels(marks$region) > 20) +
    ggplot2::facet_wrap(
      "panel",
      ncol = if (length(panels) == 4) 2 else 3,
      scales = "free_x",
      labeller = ggplot2::label_wrap_gen(26)
    ) +
    ggplot2::scale_x_continuous(axis, n.breaks = 4, labels = number_labels) +
    ggplot2::scale_y_discrete(NULL, labels = function(x) {
      wrap_text(region_words(x, fit), 35)
    }) +
    ggplot2::labs(
      caption = wrap_text(paste(describe(fit)$guarantee, pair_note(fit)))
    )
}

#' Draw each `value` with its limits and `status`, in panels with their targets
#'
#' @param targets A data frame of each `panel` and where its line is `at`.
#' @param words Four strings: those for the statuses, and for having no target.
#' @inheritParams range_marks
#' @return A list of layers, scales and themes.
#' @noRd
target_marks <- function(targets, words, dense = FALSE) {
  named <- function(...) rlang::set_names(c(...), words)
  list(
    ggplot2::geom_vline(
      ggplot2::aes(xintercept = .data$at),
      data = targets[is.finite(targets$at), ],
      linetype = "dashed"
    ),
    range_marks(c("value", "lower", "upper"), "status", dense),
    ggplot2::scale_colour_manual(
      NULL,
      values = named(status_colours, "grey20")
    ),
    ggplot2::scale_shape_manual(NULL, values = named(status_shapes, 15)),
    plot_theme(),
    ggplot2::theme(
      panel.border = ggplot2::element_rect(fill = NA, colour = "grey80"),
      axis.text.y = ggplot2::element_text(size = if (dense) 7)
    )
  )
}
