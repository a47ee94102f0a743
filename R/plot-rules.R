#' @rdname autoplot.vouch_region_fit
#' @export
autoplot.vouch_rule_fit <- function(object, ..., regions = NULL, type = NULL) {
  local_call()
  check_no_dots(...)
  fit <- check_fit(object)
  mappable <- !is.null(fit$map) && nrow(fit$table) > 0
  type <- type %||% if (mappable && is.null(regions)) "map" else "bounds"
  if (check_choice(type, c("map", "bounds")) == "bounds") {
    return(plot_region_bounds(fit, regions))
  }
  if (!mappable) {
    refuse(
      "argument",
      "A map needs a rule, from a search by vouch 0.2.0 or later."
    )
  }
  axes <- fit$map$axes
  tiles <- vctrs::data_frame(
    fit$map$tiles,
    x = axes[[1]],
    y = axes[[length(axes)]]
  )
  levels(tiles$status)[[4]] <- "in no rule"
  rate <- paste("observed", spec_words(fit_specs(fit)))
  ggplot2::ggplot(tiles, ggplot2::aes(.data$x, fill = .data$status)) +
    (if (length(axes) == 1) {
      rule_bars(fit, rate)
    } else {
      rule_tiles(names(axes), rate, counts_errors(fit))
    }) +
    ggplot2::scale_fill_manual(
      name = NULL,
      values = c(status_colours, "in no rule" = "grey85")
    ) +
    ggplot2::scale_alpha(
      limits = c(0.25, 1),
      range = c(0.1, 0.75),
      guide = "none"
    ) +
    ggplot2::scale_x_discrete(names(axes)[[1]], labels = function(x) {
      wrap_text(x, 10)
    }) +
    ggplot2::labs(
      caption = wrap_text(paste(
        if (any(tiles$share < 0.9)) {
          say(
            "A paler colour is the status of only part of the rows: other
             features decide."
          )
        },
        describe(fit)$guarantee
      ))
    ) +
    plot_theme()
}

rule_bars <- function(fit, rate) {
  list(
    ggplot2::geom_col(
      ggplot2::aes(y = .data$error, alpha = .data$share),
      na.rm = TRUE
    ),
    # A bar of no height would hide its status.
    ggplot2::geom_point(
      ggplot2::aes(y = .data$error),
      shape = 21,
      size = 2,
      na.rm = TRUE,
      show.legend = FALSE
    ),
    ggplot2::geom_hline(yintercept = fit$alpha, linetype = "dashed"),
    ggplot2::scale_y_continuous(rate, labels = alpha_labels(fit))
  )
}

rule_tiles <- function(names, rate, percent) {
  text <- function(x) {
    if (percent) paste0(round(100 * x), "%") else format_number(x, 2)
  }
  list(
    ggplot2::geom_tile(
      ggplot2::aes(y = .data$y, alpha = .data$share),
      colour = "white"
    ),
    ggplot2::geom_text(
      ggplot2::aes(
        y = .data$y,
        label = ifelse(
          is.na(.data$error) | .data$rows < 10,
          "",
          text(.data$error)
        )
      ),
      size = 3
    ),
    ggplot2::labs(
      y = names[[2]],
      subtitle = say(
        "The numbers are the {rate}, where there are 10 rows or more."
      )
    )
  )
}
