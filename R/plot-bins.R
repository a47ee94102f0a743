#' Plot a reliability diagram
#'
#' Each box spans a bin's scores and its interval, and the number above it is
#' its rows. The point is at the bin's mean score. Each region has a panel, up
#' to 24.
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
    status_scales("original scores", verdict_levels) +
    ggplot2::scale_y_continuous(
      event_axis(fit),
      limits = c(0, 1.04),
      breaks = 0:4 / 4
    ) +
    region_panels(fit, drop = FALSE) +
    ggplot2::labs(
      x = fit$columns$estimate,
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
