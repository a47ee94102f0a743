#' Plot error against the share answered
#'
#' Each curve follows a region as its cutoff falls, and the point marks the
#' certified cutoff. Each region has a panel, up to 24.
#'
#' @inheritParams autoplot.vouch_region_fit
#' @param object A fit from [certify_cutoffs()].
#' @return A ggplot.
#' @examples
#' set.seed(1)
#' scored <- data.frame(risk = runif(4000))
#' scored$event <- runif(4000) < scored$risk
#' autoplot(certify_cutoffs(scored, event, risk, alpha = 0.15))
#' @export
autoplot.vouch_cutoff_fit <- function(object, ..., regions = NULL) {
  local_call()
  check_no_dots(...)
  fit <- check_fit(object)
  drawn <- unique(regions_to_draw(fit, regions, most = 24))
  at <- match(drawn, fit$table$region)
  table <- fit$table[at, ]
  table$region <- in_order(drawn)
  row <- rep(seq_along(at), each = length(fit$curve$cutoff))
  answered <- as.vector(fit$curve$n[, at])
  out_of <- if (fit$target == "answered") answered else table$n[row]
  curves <- data.frame(
    table[row, c("region", "status")],
    share_answered = answered / table$n[row],
    error = as.vector(
      fit$curve[["error"]][, at] %||% (fit$curve$errors[, at] / out_of)
    )
  )
  if (all(is.na(curves$error))) {
    return(plot_words(describe(fit)$finding))
  }
  chosen <- table[table$status == "trusted", ]
  chosen$label <- paste("cutoff", format_number(chosen$cutoff))[seq_len(nrow(
    chosen
  ))]
  ggplot2::ggplot(
    curves[answered > 0 & !is.na(curves$error), ],
    ggplot2::aes(.data$share_answered, .data$error, colour = .data$status)
  ) +
    ggplot2::geom_hline(yintercept = fit$alpha, linetype = "dashed") +
    ggplot2::geom_path() +
    ggplot2::geom_point(data = chosen, size = 2.4) +
    ggplot2::geom_text(
      ggplot2::aes(x = 0, y = Inf, label = .data$label),
      data = chosen,
      hjust = 0,
      vjust = 1.2,
      size = 3,
      show.legend = FALSE
    ) +
    status_scales()[[1]] +
    ggplot2::scale_x_continuous(
      "share answered",
      labels = percent_labels,
      limits = 0:1,
      breaks = 0:2 / 2
    ) +
    ggplot2::scale_y_continuous(
      wrap_text(cutoff_rate(fit), 45),
      labels = percent_labels,
      limits = c(0, NA),
      expand = ggplot2::expansion(c(0.05, 0.25))
    ) +
    region_panels(fit, drop = FALSE) +
    ggplot2::labs(caption = wrap_text(describe(fit)$guarantee)) +
    plot_theme()
}
