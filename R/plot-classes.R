#' @rdname autoplot.vouch_region_fit
#' @param type A string: `"map"`, or `"bounds"` for the error bounds. For a fit
#'   from [learn_label_sets()], the map has the fitted boundary, the zone where
#'   the near-best hypotheses disagree (for decisiveness), and the regions that
#'   are defined by the features. It is the default with one or two features.
#' @export
autoplot.vouch_class_fit <- function(object, ..., type = NULL, regions = NULL) {
  local_call()
  check_no_dots(...)
  fit <- check_fit(object)
  mappable <- !is.null(fit$picture)
  type <- type %||% if (mappable && is.null(regions)) "map" else "bounds"
  if (check_choice(type, c("map", "bounds")) == "bounds") {
    return(plot_region_bounds(fit, regions))
  }
  if (!mappable) {
    refuse("argument", "A map needs one or two numeric features.")
  }
  flat <- length(fit$features) == 1
  points <- map_points(fit, if (flat) 1000 else 210)
  fills <- c(status_layer(points), zone_layer(fit))
  ggplot2::ggplot(mapping = ggplot2::aes(.data$x, .data$y)) +
    fills +
    boundary_layer(fit, points) +
    list(
      if (length(fills) > 0) {
        ggplot2::scale_fill_manual(
          name = NULL,
          breaks = names(map_colours),
          values = map_colours
        )
      }
    ) +
    ggplot2::labs(
      subtitle = if (is.null(points$status)) {
        "The regions use other columns; see type = \"bounds\"."
      },
      x = names(fit$features)[[1]],
      y = if (flat) fit$columns$truth else names(fit$features)[[2]],
      caption = wrap_text(paste(hypothesis_text(fit), describe(fit)$guarantee))
    ) +
    plot_theme()
}

zone_name <- "near-best hypotheses disagree"
map_colours <- rlang::set_names(
  c("#0072B2", "#8C8C8C", "#D55E00", "#F0E442"),
  c("trusted", "undecided", "untrusted", zone_name)
)

#' @return A data frame of `x` and `y`, the core's `code` for the fitted label,
#'   and `status` where the regions can be told from the features.
#' @noRd
map_points <- function(fit, size) {
  grid <- feature_grid(fit$picture$limits, size)
  points <- grid_points(grid)
  points$code <- cpp_class_predict(fit$hypotheses$name, fit$hypothesis, grid)
  plain <- Filter(
    function(term) {
      is.symbol(term$expr) && is.numeric(term$types[[1]])
    },
    fit$features
  )
  if (all(layer_columns(fit$layers) %in% names(plain))) {
    ranked <- standing(fit)
    region <- leading_region(fit$layers, new_source(grid), ranked$rank)
    points$status <- status_levels[ranked$status[region]]
  }
  points
}

# On a line, a tile spans the two labels, which are drawn at 1 and 2.
grid_points <- function(grid) {
  step <- function(x) if (min(x) < max(x)) ggplot2::resolution(x, FALSE) else 1
  flat <- length(grid) == 1
  data.frame(
    x = grid[[1]],
    y = if (flat) 1.5 else grid[[2]],
    width = step(grid[[1]]),
    height = if (flat) 1.4 else step(grid[[2]])
  )
}

fill_layer <- function(points, alpha) {
  if (nrow(points) == 0) {
    return(NULL)
  }
  # One rectangle a run of points, since the seams between tiles would show.
  run <- cumsum(c(
    TRUE,
    diff(points$y) != 0 |
      diff(points$x) > 1.5 * points$width[-1] |
      points$fill[-1] != points$fill[-nrow(points)]
  ))
  runs <- points[!duplicated(run), ]
  runs$last <- points$x[!duplicated(run, fromLast = TRUE)]
  ggplot2::geom_rect(
    ggplot2::aes(
      xmin = .data$x - .data$width / 2,
      xmax = .data$last + .data$width / 2,
      ymin = .data$y - .data$height / 2,
      ymax = .data$y + .data$height / 2,
      fill = .data$fill
    ),
    data = runs,
    alpha = alpha
  )
}

status_layer <- function(points) {
  points$fill <- points$status %||% NA
  fill_layer(points[!is.na(points$fill), ], 0.45)
}

zone_layer <- function(fit) {
  if (is.null(fit$picture$contested)) {
    return(NULL)
  }
  points <- grid_points(feature_grid(fit$picture$limits, fit$picture$size))
  points$fill <- zone_name
  fill_layer(points[inverse.rle(fit$picture$contested), ], 0.6)
}

boundary_layer <- function(fit, points) {
  if (length(fit$features) == 1) {
    return(list(
      ggplot2::geom_step(ggplot2::aes(y = .data$code), data = points),
      ggplot2::scale_y_continuous(
        breaks = 1:2,
        limits = c(0.75, 2.25),
        labels = fit$labels$levels[fit$codes]
      )
    ))
  }
  h <- fit$hypothesis
  if (fit$hypotheses$name != "halfspaces") {
    h <- c(-h[[2]], h[[1]] == 1:2)
  }
  list(
    ggplot2::geom_blank(data = points[c(1, nrow(points)), ]),
    if (h[[3]] != 0) {
      ggplot2::geom_abline(
        intercept = -h[[1]] / h[[3]],
        slope = -h[[2]] / h[[3]]
      )
    } else if (h[[2]] != 0) {
      ggplot2::geom_vline(xintercept = -h[[1]] / h[[2]])
    }
  )
}
