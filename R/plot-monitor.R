#' @rdname monitor_regions
#' @param regions A character vector of the names of the regions to draw. By
#'   default, up to 24 claims are, with the alarms first.
#' @param type A string. `"estimate"` draws each period's limits against the
#'   target, and `"evidence"` the evidence against what an alarm needs.
#' @export
autoplot.vouch_monitor <- function(
  object,
  ...,
  regions = NULL,
  type = c("estimate", "evidence")
) {
  local_call()
  check_no_dots(...)
  fit <- check_fit(object)
  type <- check_choice(type, c("estimate", "evidence"))
  if (length(fit$periods) == 0) {
    return(plot_words("No period has been seen."))
  }
  claims <- monitor_claims(fit)
  claims$name <- region_names(fit$layers)[claims$region]
  drawn <- order(is.na(fit$state$began), claims$region)
  drawn <- drawn[type == "estimate" | claims$bets[drawn]]
  if (length(drawn) == 0) {
    return(plot_words("No claim gathers evidence for an alarm."))
  }
  drawn <- utils::head(
    drawn[claims$name[drawn] %in% regions_to_draw(fit, regions, Inf)],
    24
  )
  claims$panel <- paste0(
    wrap_text(region_words(claims$name, fit), 30),
    "\n",
    plain_words(claims$metric, fit),
    " ",
    claims$requirement
  )
  claims$panel <- factor(claims$panel, unique(claims$panel[drawn]))
  claims$line <- if (type == "estimate") claims$target else fit$alarm_at
  marks <- fit$history[fit$history$claim %in% drawn, ]
  states <- c("no alarm", "warning", "alarm")
  warned <- is_past_target(marks, claims[marks$claim, ]) %in% TRUE
  marks$state <- new_factor(ifelse(is.na(marks$began), 1L + warned, 3L), states)
  marks$panel <- claims$panel[marks$claim]
  marks$value <- if (type == "estimate") {
    marks$estimate
  } else {
    pmin(marks$evidence, 1e3 * fit$alarm_at)
  }
  joined <- marks[!is.na(marks$value), ]
  joined <- joined[vctrs::vec_duplicate_detect(joined$claim), ]
  ggplot2::ggplot(marks, ggplot2::aes(.data$period, .data$value)) +
    ggplot2::geom_hline(
      ggplot2::aes(yintercept = .data$line),
      data = claims[drawn, ],
      linetype = "dashed"
    ) +
    ggplot2::geom_line(data = joined, colour = "grey60") +
    list(
      if (type == "estimate") {
        ggplot2::geom_linerange(
          ggplot2::aes(
            ymin = .data$lower,
            ymax = .data$upper,
            colour = .data$state
          ),
          na.rm = TRUE
        )
      }
    ) +
    ggplot2::geom_point(
      ggplot2::aes(colour = .data$state, shape = .data$state),
      na.rm = TRUE
    ) +
    ggplot2::geom_text(
      ggplot2::aes(y = claims$line[.data$claim], label = "waiting"),
      data = marks[marks$waiting > 0, ],
      angle = 90,
      hjust = -0.2,
      size = 2.6,
      colour = "grey40"
    ) +
    status_scales(levels = states) +
    ggplot2::facet_wrap(
      "panel",
      ncol = if (length(drawn) > 12) 4 else 3,
      scales = "free_y"
    ) +
    list(if (type == "evidence") ggplot2::scale_y_log10()) +
    ggplot2::labs(
      y = type,
      caption = wrap_text(say(
        "{describe(fit)$guarantee} No alarm is not a certificate."
      ))
    ) +
    plot_theme() +
    period_axis(fit$columns$time, fit$periods)
}
