#' Plot a reliability diagram
#'
#' Observed against predicted. Each bin is a point at its mean score, with a bar
#' for its proved interval. For probabilities, the curve is a smooth estimate
#' with a 95% band at each score, of which nothing is proved; clustered rows and
#' designs get no band. The spikes below show how the scores are spread. Each
#' region has a panel, up to 30.
#'
#' @inheritParams autoplot.vouch_region_fit
#' @param object A fit from [calibrate_bins()], [calibrate_online()] or
#'   [calibrate_shift()].
#' @return A ggplot.
#' @examples
#' set.seed(1)
#' scored <- data.frame(score = runif(5000))
#' scored$event <- runif(5000) < scored$score^2
#' autoplot(calibrate_bins(scored, event, score))
#' @export
autoplot.vouch_bin_fit <- function(object, ..., regions = NULL) {
  local_call()
  check_no_dots(...)
  fit <- check_fit(object)
  drawn <- regions_to_draw(fit, regions, most_panels)
  marks <- fit$table[fit$table$region %in% drawn & !is.na(fit$table$estimate), ]
  if (nrow(marks) == 0) {
    return(plot_words("No bin holds a row."))
  }
  marks$region <- factor(marks$region, unique(drawn))
  middle <- bin_middles(marks$from, marks$to)
  mean <- (if (is.null(fit$power)) later_column(marks, "mean_score")) %||% NA
  marks$middle <- ifelse(is.finite(mean + middle), mean, middle)
  axes <- bin_axes(fit)
  if (!fit$probabilities) {
    marks$verdict <- "calibrated"
  }
  ggplot2::ggplot(
    marks,
    ggplot2::aes(.data$middle, .data$estimate, colour = .data$verdict)
  ) +
    list(if (fit$probabilities) diagonal()) +
    profile_layers(fit, drawn, max(marks$upper, 0.05)) +
    ggplot2::geom_linerange(
      ggplot2::aes(ymin = .data$lower, ymax = .data$upper),
      linewidth = 0.6,
      show.legend = FALSE
    ) +
    ggplot2::geom_point(
      ggplot2::aes(shape = .data$verdict),
      size = 2,
      show.legend = fit$probabilities
    ) +
    status_scales(levels = verdict_levels) +
    ggplot2::scale_y_continuous(
      axes[[2]],
      breaks = function(ends) pretty(c(0, min(ends[[2]], 1))),
      expand = ggplot2::expansion(c(0.02, 0.08))
    ) +
    ggplot2::expand_limits(y = 0) +
    region_panels(fit, drop = FALSE) +
    ggplot2::labs(
      x = axes[[1]],
      caption = wrap_text(bin_guarantee(fit))
    )
}

# A bin with no end is marked a little way beyond the end that it has.
bin_middles <- function(from, to) {
  ends <- c(from, to)
  ends <- if (any(is.finite(ends))) range(ends, finite = TRUE) else c(-1, 1)
  reach <- ends + c(-0.2, 0.2) * diff(ends)
  squeeze <- function(x) pmin(pmax(x, reach[[1]]), reach[[2]])
  (squeeze(from) + squeeze(to)) / 2
}

#' @return The names of the two axes.
#' @noRd
bin_axes <- function(fit) {
  reduction <- fit$reduction
  if (is.null(reduction)) {
    named <- !fit$probabilities ||
      fit$columns$estimate %in% fit[["reader_labels"]]
    c(
      if (named) fit$columns$estimate else "Predicted risk",
      paste("Observed", risk_words(fit))
    )
  } else if (is.null(reduction$event)) {
    c("Highest predicted probability", "Observed share that is right")
  } else {
    paste(
      c("Predicted probability of", "Observed share of"),
      reduction$event
    )
  }
}

#' @return A string: the risk of a fit's event, in words.
#' @noRd
risk_words <- function(fit) {
  truth <- fit[["recipe"]]$truth
  if (inherits(truth, "vouch_event_by")) {
    paste("risk by time", horizon_text(truth))
  } else {
    "risk"
  }
}

#' @param drawn The names of the regions that have a panel.
#' @param top The highest limit that is drawn.
#' @return A list of layers: the smooth curves, and the spread of the scores.
#' @noRd
profile_layers <- function(fit, drawn, top) {
  cells <- fit[["profile"]]
  if (is.null(cells)) {
    return(NULL)
  }
  cells$region <- factor(region_names(fit$layers)[cells$region], unique(drawn))
  cells <- cells[!is.na(cells$region), ]
  curves <- vctrs::vec_rbind(
    !!!lapply(split(cells, cells$region, drop = TRUE), smooth_profile),
    .names_to = "region"
  )
  curves$region <- factor(curves$region, levels(cells$region))
  # The last bin runs on to 1, which may be far past every score.
  reach <- min(1, 1.05 * stats::plogis(max(cells$logit) + 0.05))
  cells$score <- stats::plogis(cells$logit)
  # Cells are narrow near 0 and 1, so they are pooled on the plot's own scale.
  cells$spike <- (floor(cells$score * 60 / reach) + 0.5) * reach / 60
  spikes <- stats::aggregate(cells["n"], cells[c("region", "spike")], sum)
  tallest <- stats::ave(spikes$n, spikes$region, FUN = max)
  spikes$height <- top * (0.1 * sqrt(spikes$n / tallest) - 0.13)
  list(
    ggplot2::geom_linerange(
      ggplot2::aes(.data$spike, ymin = -0.13 * top, ymax = .data$height),
      data = spikes,
      colour = "grey45",
      inherit.aes = FALSE
    ),
    if (nrow(curves) > 0 && are_apart(fit)) {
      ggplot2::geom_ribbon(
        ggplot2::aes(.data$score, ymin = .data$lower, ymax = .data$upper),
        data = curves,
        fill = "grey50",
        alpha = 0.2,
        na.rm = TRUE,
        inherit.aes = FALSE
      )
    },
    if (nrow(curves) > 0) {
      ggplot2::geom_line(
        ggplot2::aes(.data$score, .data$rate, linetype = "smooth estimate"),
        data = curves,
        inherit.aes = FALSE
      )
    },
    ggplot2::labs(linetype = NULL),
    ggplot2::coord_cartesian(xlim = c(0, reach))
  )
}
