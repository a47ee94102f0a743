#' Plot a fit
#'
#' For regions, each one's error and bounds against `alpha`, coloured by status.
#' Long tables continue in further columns.
#'
#' For discovered rules, a map over the one or two features that matter most.
#' Each tile has the status of most of its rows, and their observed error.
#'
#' @param object A fit.
#' @param ... Not used.
#' @param regions A character vector of the names of the regions to draw. By
#'   default all are, up to what a page can hold.
#' @return A ggplot.
#' @examples
#' cars <- data.frame(manual = mtcars$am, guess = mtcars$wt < 3, vs = mtcars$vs)
#' autoplot(certify_regions(cars, manual, guess, regions_by(vs), alpha = 0.35))
#' @export
autoplot.vouch_region_fit <- function(object, ..., regions = NULL) {
  local_call()
  check_no_dots(...)
  plot_region_bounds(check_fit(object), regions)
}

plot_region_bounds <- function(fit, regions) {
  if (nrow(fit$table) == 0) {
    return(plot_words(describe(fit)$finding))
  }
  drawn <- regions_to_draw(fit, regions, most = 150)
  table <- fit$table[fit$table$region %in% drawn, ]
  several <- length(fit$metric) > 1
  columns <- if (several) 1 else min(3, ceiling(length(drawn) / 50))
  marks <- data.frame(
    region = factor(table$region, rev(unique(table$region))),
    table[c("error", "error_lower", "error_upper", "status")],
    panel = if (several) {
      in_order(plain_words(table$metric, fit))
    } else {
      ceiling(seq_len(nrow(table)) * columns / nrow(table))
    }
  )
  plot_bounds(marks, fit, dense = length(drawn) > 25) +
    if (several) {
      list(
        ggplot2::facet_wrap("panel", nrow = 1),
        ggplot2::theme(
          panel.border = ggplot2::element_rect(fill = NA, colour = "grey70")
        )
      )
    } else if (columns > 1) {
      list(
        ggplot2::facet_wrap("panel", nrow = 1, scales = "free_y"),
        ggplot2::theme(strip.text = ggplot2::element_blank())
      )
    }
}

plot_bounds <- function(marks, fit, dense) {
  rate <- if (length(fit$metric) > 1) "rate" else spec_words(fit_specs(fit))
  ggplot2::ggplot(
    marks,
    ggplot2::aes(y = .data$region, colour = .data$status)
  ) +
    ggplot2::geom_vline(xintercept = fit$alpha, linetype = "dashed") +
    range_marks(c("error", "error_lower", "error_upper"), "status", dense) +
    status_scales() +
    ggplot2::scale_x_continuous(labels = alpha_labels(fit)) +
    ggplot2::expand_limits(x = 0) +
    ggplot2::scale_y_discrete(labels = function(x) {
      wrap_text(region_words(x, fit), 45)
    }) +
    ggplot2::labs(
      x = paste0(rate, "; the dashed line is the target, ", alpha_words(fit)),
      y = NULL,
      caption = wrap_text(sentences(describe(fit)$guarantee, limits_note(fit)))
    ) +
    plot_theme() +
    ggplot2::theme(
      axis.text.y = ggplot2::element_text(size = if (dense) 6 else 9)
    )
}

alpha_labels <- function(fit) {
  if (counts_errors(fit)) percent_labels else number_labels
}
