#' Plot error against the share answered
#'
#' Each curve follows a region as its cutoff falls, and the point marks the
#' certified cutoff. Each region has a panel, up to 30. With `by_label` it has a
#' curve for each answer, over the rows that are given that answer.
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
  drawn <- unique(regions_to_draw(fit, regions, most_panels))
  at <- which(fit$table$region %in% drawn)
  table <- fit$table[at, ]
  table$region <- factor(table$region, drawn)
  by_label <- isTRUE(fit[["by_label"]])
  table$answer <- if (by_label) in_order(later_column(table, "label")) else ""
  row <- rep(seq_along(at), each = length(fit$curve$cutoff))
  answered <- as.vector(fit$curve$n[, at])
  out_of <- if (fit$target == "answered") answered else table$n[row]
  curves <- data.frame(
    table[row, c("region", "status", "answer")],
    share_answered = as.vector(
      fit$curve[["share"]][, at] %||% (answered / table$n[row])
    ),
    error = as.vector(
      fit$curve[["error"]][, at] %||% (fit$curve$errors[, at] / out_of)
    )
  )
  if (all(is.na(curves$error))) {
    return(plot_words(describe(fit)$finding))
  }
  chosen <- table[table$status == "trusted", ]
  text <- format_number(chosen$cutoff)
  if (by_label) {
    text <- sprintf("%s for \"%s\"", text, chosen$answer)
  }
  text <- vapply(split(text, chosen$region, drop = TRUE), name_some, "", 2)
  named <- data.frame(
    region = factor(names(text), drawn),
    label = sprintf("cutoff %s", text),
    status = chosen$status[seq_along(text)]
  )
  ggplot2::ggplot(
    curves[answered > 0 & !is.na(curves$error), ],
    ggplot2::aes(.data$share_answered, .data$error, colour = .data$status)
  ) +
    ggplot2::geom_hline(yintercept = fit$alpha, linetype = "dashed") +
    ggplot2::geom_path(
      if (by_label && nlevels(table$answer) <= 6) {
        ggplot2::aes(linetype = .data$answer)
      } else {
        ggplot2::aes(group = .data$answer)
      }
    ) +
    ggplot2::geom_point(data = chosen, size = 2.4) +
    ggplot2::geom_text(
      ggplot2::aes(x = 0, y = Inf, label = .data$label),
      data = named,
      hjust = 0,
      vjust = 1.2,
      size = if (is_crowded(fit)) 2.3 else 3,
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
      wrap_text(cutoff_rate(fit), 24),
      labels = percent_labels,
      limits = c(0, NA),
      expand = ggplot2::expansion(c(0.05, 0.25))
    ) +
    region_panels(fit, drop = FALSE) +
    ggplot2::labs(caption = wrap_text(describe(fit)$guarantee))
}
