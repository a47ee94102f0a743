#' @rdname certify_sets
#' @param type A string. `"sizes"` draws the share of rows with each size of
#'   set, and `"regions"` the mean size for each row of the table.
#' @export
autoplot.vouch_set_fit <- function(object, ..., type = c("sizes", "regions")) {
  local_call()
  check_no_dots(...)
  fit <- check_fit(object)
  plot <- if (check_choice(type, c("sizes", "regions")) == "sizes") {
    marks <- data.frame(
      size = seq_along(fit$size_shares),
      share = fit$size_shares
    )
    ggplot2::ggplot(marks, ggplot2::aes(.data$size, .data$share)) +
      ggplot2::geom_col(fill = status_colours[["trusted"]]) +
      ggplot2::scale_x_continuous(
        paste("labels in the set, of", length(fit$labels$levels)),
        breaks = unique(round(pretty(marks$size, 10)))
      ) +
      ggplot2::scale_y_continuous("share of rows", labels = percent_labels)
  } else {
    marks <- first_rows(fit, 100)
    names <- if (fit$by_label) label_row_names(fit, marks) else marks$region
    marks$name <- factor(names, rev(names))
    ggplot2::ggplot(
      marks,
      ggplot2::aes(
        .data$mean_size,
        .data$name,
        colour = .data$status,
        shape = .data$status
      )
    ) +
      ggplot2::geom_point(size = 2.4, na.rm = TRUE) +
      status_scales() +
      ggplot2::scale_x_continuous("mean size of the set", limits = c(1, NA)) +
      ggplot2::ylab(NULL)
  }
  plot +
    ggplot2::labs(caption = wrap_text(describe(fit)$guarantee)) +
    plot_theme()
}
