#' Plot probability intervals
#'
#' With one feature, the band; where that feature is a probability, the diagonal
#' too. With two, maps of the estimate, the width and the label sets. With more,
#' a band along each feature with the others at their means.
#'
#' @param object A fit from [learn_lipschitz()] or [learn_monotone()].
#' @param ... Not used.
#' @param alpha A number between 0 and 1: the error that label sets tolerate.
#' @return A ggplot.
#' @examples
#' set.seed(1)
#' rows <- data.frame(a = runif(5000), b = runif(5000))
#' rows$y <- runif(5000) < plogis(5 * (rows$a + rows$b - 1))
#' autoplot(learn_lipschitz(rows, y ~ a + b, lambda = 1.8), alpha = 0.25)
#' @export
autoplot.vouch_curve_fit <- function(object, ..., alpha = 0.1) {
  local_call()
  check_no_dots(...)
  check_rate(alpha)
  fit <- check_fit(object)
  words <- describe(fit)
  plot <- if (length(fit$features) == 2) {
    plot_maps(fit, alpha)
  } else {
    plot_bands(fit)
  }
  plot +
    ggplot2::labs(
      caption = wrap_text(if (fit$refuted) words$finding else words$guarantee)
    ) +
    plot_theme()
}

event_axis <- function(fit) {
  paste0("P(", fit$columns$truth, " = ", event_label(fit$labels), ")")
}

diagonal <- function() {
  ggplot2::geom_abline(linetype = "dashed", colour = "grey40")
}

plot_bands <- function(fit) {
  slices <- curve_slices(fit)
  slices$feature <- in_order(slices$feature)
  single <- length(fit$features) == 1
  is_score <- fit$method == "monotone" &&
    fit$increasing &&
    all(slices$value >= 0 & slices$value <= 1)
  ggplot2::ggplot(slices, ggplot2::aes(.data$value, .data$estimate)) +
    ggplot2::geom_ribbon(
      ggplot2::aes(ymin = .data$lower, ymax = .data$upper),
      fill = status_colours[["trusted"]],
      alpha = 0.25
    ) +
    ggplot2::geom_line(colour = status_colours[["trusted"]], na.rm = TRUE) +
    ggplot2::scale_y_continuous(event_axis(fit), limits = c(0, 1)) +
    list(
      if (is_score) diagonal(),
      if (single) {
        ggplot2::scale_x_continuous(names(fit$features), labels = function(x) {
          feature_text(x, fit$features[[1]])
        })
      } else {
        list(
          ggplot2::facet_wrap("feature", scales = "free_x"),
          ggplot2::xlab("with the other features at their means")
        )
      }
    )
}

plot_maps <- function(fit, alpha) {
  grid <- unique(feature_grid(fit$ranges, 120))
  limits <- curve_intervals(fit, as.list(grid))
  panels <- c("estimate", "width", paste("label set at", format_alpha(alpha)))
  panel <- function(i, value) {
    data.frame(
      x = grid[[1]],
      y = grid[[2]],
      value,
      panel = factor(panels[[i]], panels)
    )
  }
  sets <- panel(3, sets_from_intervals(fit$labels, limits, alpha)$.pred_set)
  colours <- c("#56B4E9", "#E69F00", "grey85")
  ggplot2::ggplot(mapping = ggplot2::aes(.data$x, .data$y)) +
    ggplot2::geom_raster(
      ggplot2::aes(fill = .data$value),
      data = rbind(
        panel(1, limits$estimate),
        panel(2, limits$upper - limits$lower)
      )
    ) +
    # A plot has one fill scale, so the sets' legend comes from unseen points.
    ggplot2::geom_point(
      ggplot2::aes(colour = .data$value),
      data = sets[!duplicated(sets$value), ],
      shape = 15,
      size = 0,
      stroke = 0
    ) +
    ggplot2::geom_raster(data = sets, fill = colours[sets$value]) +
    ggplot2::scale_colour_manual(
      name = NULL,
      values = rlang::set_names(colours, levels(sets$value)),
      guide = ggplot2::guide_legend(override.aes = list(size = 5))
    ) +
    ggplot2::scale_fill_viridis_c(
      name = NULL,
      limits = c(0, 1),
      breaks = 0:2 / 2
    ) +
    ggplot2::facet_wrap("panel", nrow = 1) +
    ggplot2::labs(
      x = names(grid)[[1]],
      y = names(grid)[[2]],
      subtitle = event_axis(fit)
    )
}
