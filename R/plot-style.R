# From Okabe and Ito's palette. Shapes repeat the colours, for print in grey.
status_colours <- c(
  trusted = "#0072B2",
  undecided = "#8C8C8C",
  untrusted = "#D55E00"
)
status_shapes <- c(trusted = 16, undecided = 1, untrusted = 17)

status_scales <- function(name = NULL, levels = names(status_colours)) {
  list(
    ggplot2::scale_colour_manual(
      name = name,
      values = rlang::set_names(status_colours, levels)
    ),
    ggplot2::scale_shape_manual(
      name = name,
      values = rlang::set_names(status_shapes, levels)
    )
  )
}

#' Draw each row's estimate and limits across the page
#'
#' @param columns The names of three columns: the estimate, and its limits.
#' @param shape The name of the column that picks each point's shape.
#' @param dense A flag: are there so many rows that the marks must be small?
#' @return A list of layers.
#' @noRd
range_marks <- function(columns, shape, dense = FALSE) {
  list(
    ggplot2::geom_linerange(
      ggplot2::aes(xmin = .data[[columns[[2]]]], xmax = .data[[columns[[3]]]]),
      linewidth = if (dense) 0.5 else 0.8,
      na.rm = TRUE
    ),
    ggplot2::geom_point(
      ggplot2::aes(x = .data[[columns[[1]]]], shape = .data[[shape]]),
      size = if (dense) 1.3 else 2.2,
      na.rm = TRUE
    )
  )
}

plot_theme <- function() {
  ggplot2::theme_minimal(base_size = 11) +
    ggplot2::theme(
      legend.position = "bottom",
      plot.title.position = "plot",
      plot.caption.position = "plot",
      panel.grid.minor = ggplot2::element_blank(),
      panel.spacing = ggplot2::unit(1, "lines"),
      plot.caption = ggplot2::element_text(hjust = 0, colour = "grey30"),
      plot.background = ggplot2::element_rect(fill = "white", colour = NA)
    )
}

wrap_text <- function(text, width = 90) {
  vapply(strwrap(text, width, simplify = FALSE), paste, "", collapse = "\n")
}

percent_labels <- function(x) {
  format_percent(x, decimals = 4)
}

number_labels <- function(x) {
  format(
    x,
    big.mark = ",",
    scientific = FALSE,
    trim = TRUE,
    drop0trailing = TRUE
  )
}

#' @return A name for each row of a table that has a `label`.
#' @noRd
label_row_names <- function(fit, table) {
  if (is_everywhere(fit$layers)) {
    table$label
  } else {
    paste(table$label, "in", region_words(table$region, fit))
  }
}

in_order <- function(text) {
  factor(text, unique(text))
}

most_panels <- 30

is_crowded <- function(fit) {
  length(region_names(fit$layers)) > 9
}

#' @param ... Passed to [ggplot2::facet_wrap()].
#' @return A list to add to a plot: a panel for each region, and the theme.
#' @noRd
region_panels <- function(fit, ...) {
  crowded <- is_crowded(fit)
  words <- function(x) wrap_text(region_words(x, fit), if (crowded) 20 else 28)
  list(
    if (length(region_names(fit$layers)) > 1) {
      ggplot2::facet_wrap(
        "region",
        ncol = if (crowded) 5,
        labeller = ggplot2::as_labeller(words),
        ...
      )
    },
    ggplot2::guides(x = ggplot2::guide_axis(check.overlap = TRUE)),
    plot_theme(),
    if (crowded) {
      ggplot2::theme(
        axis.text = ggplot2::element_text(size = 6),
        strip.text = ggplot2::element_text(
          size = 7,
          margin = ggplot2::margin(b = 2)
        )
      )
    }
  )
}

#' @param most The most regions that one picture can hold.
#' @return The names of the regions to draw: those asked for, else all.
#' @noRd
regions_to_draw <- function(fit, regions, most) {
  names <- region_names(fit$layers)
  if (!is.null(regions)) {
    if (
      !is.character(regions) || length(regions) == 0 || !all(regions %in% names)
    ) {
      refuse_argument("regions", "names from tidy(fit)$region", regions)
    }
    return(regions)
  }
  if (length(names) > most) {
    caution(
      "crowded_plot",
      c(
        "Only the first {most} of {n} regions are drawn.",
        i = "Choose others by name with {.arg regions}."
      ),
      most = most,
      n = length(names)
    )
  }
  utils::head(names, most)
}

plot_words <- function(text) {
  ggplot2::ggplot() +
    ggplot2::annotate("text", x = 0, y = 0, label = wrap_text(text, 60)) +
    ggplot2::theme_void()
}

#' @param name A string: the axis title.
#' @param periods A vector, whose places are drawn across the page.
#' @return A list to add to a plot, after its theme.
#' @noRd
period_axis <- function(name, periods) {
  ticks <- seq(1, length(periods), ceiling(length(periods) / 6))
  list(
    ggplot2::scale_x_continuous(
      name,
      breaks = ticks,
      labels = as_text(periods)[ticks],
      expand = ggplot2::expansion(add = 0.5)
    ),
    ggplot2::theme(axis.text.x = ggplot2::element_text(angle = 30, hjust = 1))
  )
}
