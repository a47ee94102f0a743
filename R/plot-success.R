#' @rdname measure_success
#' @param object A result of `measure_success()`.
#' @export
autoplot.vouch_success <- function(object, ...) {
  local_call()
  check_no_dots(...)
  measures <- c("success", "valid", "nontrivial")
  marks <- data.frame(
    n = object$n,
    share = unlist(object[measures], use.names = FALSE),
    measure = factor(rep(measures, each = nrow(object)), measures)
  )
  ggplot2::ggplot(marks, ggplot2::aes(.data$n)) +
    ggplot2::geom_hline(
      yintercept = 1 - unique(object$delta),
      linetype = "dashed"
    ) +
    ggplot2::geom_linerange(
      ggplot2::aes(ymin = .data$success_lower, ymax = .data$success_upper),
      data = object,
      colour = status_colours[[1]],
      linewidth = 2,
      alpha = 0.3
    ) +
    list(
      if (nrow(object) > 1) {
        ggplot2::geom_line(ggplot2::aes(
          y = .data$share,
          colour = .data$measure,
          linetype = .data$measure
        ))
      }
    ) +
    ggplot2::geom_point(ggplot2::aes(
      y = .data$share,
      colour = .data$measure,
      shape = .data$measure
    )) +
    status_scales(levels = measures) +
    ggplot2::scale_y_continuous(
      "share of runs",
      labels = percent_labels,
      limits = 0:1
    ) +
    list(if (all(object$n > 0)) ggplot2::scale_x_log10(labels = format_count)) +
    ggplot2::labs(
      x = "training rows",
      linetype = NULL,
      caption = say(
        "The dashed line is 1 - delta; the bars are exact limits for success."
      )
    ) +
    plot_theme()
}
