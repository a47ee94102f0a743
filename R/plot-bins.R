#' Plot a reliability diagram
#'
#' Observed against predicted. Each box spans a bin's scores and its interval,
#' and the number above it is its rows. The point is at the bin's mean score.
#' For probabilities, the curve is a smooth estimate, of which nothing is
#' proved, and the spikes below show how the scores are spread. Each region has
#' a panel, up to 24.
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
  drawn <- regions_to_draw(fit, regions, most = 24)
  marks <- fit$table[fit$table$region %in% drawn & !is.na(fit$table$estimate), ]
  if (nrow(marks) == 0) {
    return(plot_words("No bin holds a row."))
  }
  marks$region <- factor(marks$region, unique(drawn))
  middle <- bin_middles(marks$from, marks$to)
  mean <- (if (is.null(fit$power)) later_column(marks, "mean_score")) %||% NA
  marks$middle <- ifelse(is.finite(mean + middle), mean, middle)
  marks$count <- format_count(marks$n)
  axes <- bin_axes(fit)
  if (!fit$probabilities) {
    marks$verdict <- "calibrated"
  }
  ggplot2::ggplot(
    marks,
    ggplot2::aes(.data$middle, .data$estimate, colour = .data$verdict)
  ) +
    list(if (fit$probabilities) diagonal()) +
    ggplot2::geom_rect(
      ggplot2::aes(
        xmin = .data$from,
        xmax = .data$to,
        ymin = .data$lower,
        ymax = .data$upper,
        fill = ggplot2::after_scale(.data$colour)
      ),
      alpha = 0.2,
      linewidth = 0.3,
      show.legend = FALSE
    ) +
    ggplot2::geom_point(
      ggplot2::aes(shape = .data$verdict),
      show.legend = fit$probabilities
    ) +
    ggplot2::geom_text(
      ggplot2::aes(y = .data$upper, label = .data$count),
      colour = "grey30",
      size = 2.5,
      vjust = -0.5,
      check_overlap = TRUE
    ) +
    profile_layers(fit, drawn, max(marks$upper, 0.05)) +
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
    ) +
    plot_theme()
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
    c(fit$columns$estimate, paste("observed", event_axis(fit)))
  } else if (is.null(reduction$event)) {
    c("top probability", "observed share right")
  } else {
    paste(
      c("predicted", "observed"),
      say("P({reduction$truth} = {reduction$event})")
    )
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
