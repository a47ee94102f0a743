#' @rdname compare_samples
#' @param object A fit from `compare_samples()`.
#' @export
autoplot.vouch_sample_comparison <- function(object, ...) {
  local_call()
  check_no_dots(...)
  fit <- check_fit(object)
  marks <- fit$table
  worst <- marks[order(-as.integer(marks$status), -marks$estimate), ]
  worst <- worst[!duplicated(worst$feature), ]
  drawn <- utils::head(worst, if (has_periods(fit)) 12 else 30)
  marks <- marks[marks$feature %in% drawn$feature, ]
  names <- shift_labels(drawn, fit)
  marks$panel <- factor(names, names)[match(marks$feature, drawn$feature)]
  draw <- if (has_periods(fit)) plot_shifts_in_time else plot_shifts
  draw(marks, fit) +
    status_scales() +
    ggplot2::labs(
      subtitle = if (nrow(drawn) < nrow(worst)) {
        say("The {nrow(drawn)} of {nrow(worst)} features that moved most.")
      },
      caption = wrap_text(say(
        "The dashed line is the tolerance. {describe(fit)$guarantee}"
      ))
    )
}

#' @param rows A data frame with the worst period of each feature.
#' @return Their names. One that may have moved says where, and how far.
#' @noRd
shift_labels <- function(rows, fit) {
  moved <- sprintf(
    "\n%s: %s, was %s",
    strtrim(rows$where, 24),
    format_percent(rows$share, 0, 0),
    format_percent(rows$reference_share, 0, 0)
  )
  ifelse(
    rows$status == "trusted",
    rows$feature,
    paste0(shift_names(fit, rows), moved)
  )
}

shift_axis <- "Largest gap in shares"

plot_shifts <- function(marks, fit) {
  ggplot2::ggplot(marks, ggplot2::aes(y = .data$panel, colour = .data$status)) +
    ggplot2::geom_vline(xintercept = fit$tolerance, linetype = "dashed") +
    range_marks(c("estimate", "lower", "upper"), "status") +
    ggplot2::scale_x_continuous(shift_axis, labels = percent_labels) +
    ggplot2::scale_y_discrete(NULL, limits = rev) +
    plot_theme()
}

plot_shifts_in_time <- function(marks, fit) {
  periods <- unique(marks$period)
  marks$time <- vctrs::vec_match(marks$period, periods)
  ggplot2::ggplot(marks, ggplot2::aes(.data$time, .data$estimate)) +
    ggplot2::geom_hline(yintercept = fit$tolerance, linetype = "dashed") +
    ggplot2::geom_linerange(ggplot2::aes(
      ymin = .data$lower,
      ymax = .data$upper,
      colour = .data$status
    )) +
    ggplot2::geom_point(ggplot2::aes(
      colour = .data$status,
      shape = .data$status
    )) +
    ggplot2::facet_wrap("panel", ncol = 3) +
    ggplot2::scale_y_continuous(shift_axis, labels = percent_labels) +
    plot_theme() +
    period_axis(fit$columns$time, periods)
}
