#' Plot a threshold, or a curve
#'
#' A threshold is marked on each region's estimated ROC curve; or on its curve
#' of precision and recall if it was chosen for its PPV, and of events caught
#' against the share flagged if for a budget. The dashed lines are
#' the targets. For a curve, see [certify_curve()]. Each region has a panel, up
#' to 30.
#'
#' @inheritParams autoplot.vouch_region_fit
#' @param object A fit from [certify_threshold()] or [certify_curve()].
#' @return A ggplot.
#' @examples
#' set.seed(1)
#' people <- data.frame(risk = rbeta(2000, 1, 4))
#' people$died <- runif(2000) < people$risk
#' autoplot(certify_threshold(people, died, risk,
#'   require = requirements(sensitivity >= 0.9)
#' ))
#' @export
autoplot.vouch_threshold_fit <- function(object, ..., regions = NULL) {
  local_call()
  check_no_dots(...)
  fit <- check_fit(object)
  if (is.null(fit$curve)) {
    return(plot_forest(fit, regions, "estimate", NULL))
  }
  drawn <- unique(regions_to_draw(fit, regions, most_panels))
  in_panels <- function(marks) {
    marks$region <- factor(region_names(fit$layers)[marks$region], drawn)
    marks[!is.na(marks$region), ]
  }
  ends <- target_ends(fit$specs)
  axes <- curve_axes(intersect(
    c("ppv", "flagged", "specificity"),
    c(ends$name, "specificity")
  )[[1]])
  chosen <- data.frame(
    region = seq_along(fit$cuts),
    label = paste("threshold", format_number(fit$cuts)),
    lapply(rlang::set_names(axes), function(name) {
      fit$table$estimate[seq(
        match(name, spec_names(fit$specs)),
        nrow(fit$table),
        length(fit$specs)
      )]
    })
  )
  chosen <- in_panels(chosen[!is.na(fit$cuts), ])
  target <- function(axis) ends$target[ends$name == axes[[axis]]]
  ggplot2::ggplot(
    in_panels(fit$curve),
    ggplot2::aes(.data[[axes[[1]]]], .data[[axes[[2]]]])
  ) +
    ggplot2::geom_vline(xintercept = target(1), linetype = "dashed") +
    ggplot2::geom_hline(yintercept = target(2), linetype = "dashed") +
    ggplot2::geom_path(colour = "grey40", na.rm = TRUE) +
    ggplot2::geom_point(
      data = chosen,
      colour = status_colours[["trusted"]],
      size = 3,
      na.rm = TRUE
    ) +
    ggplot2::geom_text(
      ggplot2::aes(x = 0.5, y = 0.05, label = .data$label),
      data = chosen,
      colour = status_colours[["trusted"]],
      size = if (is_crowded(fit)) 2.3 else 3.2
    ) +
    curve_scales(axes) +
    region_panels(fit, drop = FALSE) +
    ggplot2::labs(
      caption = wrap_text(say(
        "The curve is an estimate. {describe(fit)$guarantee}"
      ))
    )
}

#' @param other A string: "specificity", "flagged" or "ppv".
#' @return The metrics along the two axes.
#' @noRd
curve_axes <- function(other) {
  if (other == "ppv") c("sensitivity", other) else c(other, "sensitivity")
}

curve_scales <- function(axes) {
  words <- metric_words(axes)
  across <- if (axes[[1]] == "specificity") {
    ggplot2::scale_x_reverse
  } else {
    ggplot2::scale_x_continuous
  }
  list(
    across(words[[1]], breaks = 0:2 / 2, labels = percent_labels),
    ggplot2::scale_y_continuous(words[[2]], labels = percent_labels),
    ggplot2::expand_limits(x = 0:1, y = 0:1)
  )
}

#' @rdname autoplot.vouch_threshold_fit
#' @export
autoplot.vouch_threshold_curve <- function(object, ..., regions = NULL) {
  local_call()
  check_no_dots(...)
  fit <- check_fit(object)
  drawn <- unique(regions_to_draw(fit, regions, most_panels))
  marks <- fit$table[intersect(names(fit$table), curve_columns)]
  marks$model <- curve_models(fit) %||% factor("the model")
  marks <- marks[marks$region %in% drawn, ]
  marks$region <- factor(marks$region, drawn)
  other <- setdiff(fit$metric, "sensitivity")
  paired <- length(fit$metric) == 2 && all(other %in% c("specificity", "ppv"))
  plot <- if (paired && length(other) == 1) {
    plot_pair(marks, curve_axes(other))
  } else {
    plot_by_threshold(marks, fit)
  }
  plot +
    region_panels(fit, drop = FALSE) +
    ggplot2::labs(caption = wrap_text(describe(fit)$guarantee))
}

curve_columns <- c(
  "region",
  "threshold",
  "metric",
  "estimate",
  "lower",
  "upper",
  "treat_all"
)

# Each threshold has a box of both limits, and together they make the band.
plot_pair <- function(marks, axes) {
  x <- marks[marks$metric == axes[[1]], ]
  y <- marks[marks$metric == axes[[2]], ]
  boxes <- vctrs::data_frame(x[c("region", "model")], across = x, up = y)
  two <- nlevels(marks$model) > 1
  ggplot2::ggplot(boxes) +
    ggplot2::geom_rect(
      ggplot2::aes(
        xmin = .data$across$lower,
        xmax = .data$across$upper,
        ymin = .data$up$lower,
        ymax = .data$up$upper,
        fill = .data$model
      ),
      alpha = if (two) 0.12 else 1
    ) +
    ggplot2::geom_path(
      ggplot2::aes(
        .data$across$estimate,
        .data$up$estimate,
        colour = .data$model,
        linetype = .data$model
      ),
      na.rm = TRUE,
      show.legend = two
    ) +
    ggplot2::scale_fill_manual(
      values = c("#CCE3F0", "#F7DFCC"),
      guide = "none"
    ) +
    ggplot2::scale_colour_manual(values = model_colours) +
    ggplot2::labs(colour = NULL, linetype = NULL) +
    curve_scales(axes)
}

# Those of a model, and of its baseline.
model_colours <- unname(status_colours[c("trusted", "untrusted")])

plot_by_threshold <- function(marks, fit) {
  marks$line <- in_order(plain_words(marks$metric, fit))
  decision <- identical(fit$metric, "net_benefit")
  two <- nlevels(marks$model) > 1
  if (two) {
    marks$line <- in_order(paste(marks$line, "of", marks$model))
  }
  if (decision) {
    marks$line <- marks$model
    marks[is.na(marks$estimate), c("lower", "upper")] <- NA_real_
  }
  ggplot2::ggplot(marks, ggplot2::aes(.data$threshold, colour = .data$line)) +
    ggplot2::geom_ribbon(
      ggplot2::aes(
        ymin = .data$lower,
        ymax = .data$upper,
        fill = ggplot2::after_scale(.data$colour)
      ),
      alpha = 0.2,
      linewidth = 0,
      na.rm = TRUE,
      show.legend = FALSE
    ) +
    ggplot2::geom_line(ggplot2::aes(y = .data$estimate), na.rm = TRUE) +
    list(if (decision) decision_layers(marks)) +
    ggplot2::labs(
      x = if (two) "threshold" else say("threshold of {fit$columns$estimate}"),
      y = if (decision) "net benefit",
      colour = NULL
    )
}

# Net benefit falls without end, and little below treating none is of interest.
decision_layers <- function(marks) {
  top <- max(marks[c("estimate", "treat_all")], 0.01, na.rm = TRUE)
  list(
    ggplot2::coord_cartesian(ylim = c(-0.2, 1.25) * top),
    ggplot2::geom_line(
      ggplot2::aes(y = .data$treat_all, colour = "treat all"),
      na.rm = TRUE
    ),
    ggplot2::geom_line(ggplot2::aes(y = 0, colour = "treat none")),
    ggplot2::scale_colour_manual(
      values = c(
        rlang::set_names(
          model_colours[seq_len(nlevels(marks$model))],
          levels(marks$model)
        ),
        "treat all" = "#E69F00",
        "treat none" = "grey20"
      )
    )
  )
}
