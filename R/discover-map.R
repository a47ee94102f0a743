# A fit keeps a small picture of its rules, so that it need not keep the rows.

most_mapped_rows <- 5e4

#' @param source The rows that tested the rules.
#' @param rules A data frame from [test_rules()].
#' @param features A list from [bin_feature()].
#' @return A list with a value for each tile over the one or two features that
#'   matter most: its place on the `axes`; and in `tiles` its `rows`, its
#'   `error`, its commonest `status` and that status's `share`.
#' @noRd
map_rules <- function(source, outcome, rules, layers, features, metric) {
  source <- slice_source(
    source,
    some_rows(nrow(rows_of(source)), most_mapped_rows)
  )
  conditions <- lapply(rules$rule, `[[`, "conditions")
  used <- lapply(conditions, function(x) unique(feature_numbers(x)))
  weight <- tapply(rep(rules$n, lengths(used)), as.integer(unlist(used)), sum)
  chosen <- utils::head(as.integer(names(weight))[order(-weight)], 2)
  axes <- lapply(if (length(chosen) > 0) chosen else 1L, function(j) {
    own <- Filter(function(x) x$feature == j, unlist(conditions, FALSE))
    map_axis(
      rows_of(source)[[features[[j]]$name]],
      features[[j]],
      own,
      length(chosen)
    )
  })
  names(axes) <- vapply(
    features[c(chosen, 1L)[seq_along(axes)]],
    `[[`,
    "",
    "name"
  )
  tiles <- distinct_rows(axes)
  size <- length(tiles$first)
  tally <- tally_cells(
    source,
    outcome,
    role_values(outcome, rows_of(source)),
    tiles$codes,
    size,
    list(metric)
  )
  status <- row_statuses(source, as.integer(rules$status), layers)
  counts <- matrix(
    cpp_tally_codes(
      (status - 1L) * size + tiles$codes,
      4L * size,
      source$counts
    ),
    size
  )
  commonest <- max.col(counts, "last")
  list(
    axes = lapply(axes, `[`, tiles$first),
    tiles = vctrs::data_frame(
      rows = tally$totals$rows,
      error = describe_tally(tally$tallies[[1]])$estimate,
      status = new_factor(commonest, status_levels[1:4]),
      share = counts[cbind(seq_len(size), commonest)] / rowSums(counts)
    )
  )
}

row_statuses <- function(source, status, layers) {
  region <- leading_region(layers, source, order(order(status)))
  replace(status[region], is.na(region), 4L)
}

#' @param conditions Those of the rules that are on this feature.
#' @param axes The number of axes of the map.
#' @return A factor: each value's stretch or category.
#' @noRd
map_axis <- function(x, feature, conditions, axes) {
  most <- if (axes == 2) 6 else 12
  if (is.null(feature$cuts)) {
    text <- as_text(x)
    common <- names(sort(table(text), decreasing = TRUE))[seq_len(2 * most)]
    levels <- intersect(feature$levels, common)
    text[!is.na(text) & !text %in% levels] <- "(other)"
    levels <- unique(c(levels, "(other)", "(missing)"))
    labels <- as.character(names(feature$codes))[match(
      levels,
      as_text(feature$codes)
    )]
    return(factor(
      replace(text, is.na(text), "(missing)"),
      levels,
      labels %|% levels
    ))
  }
  ruled <- unlist(lapply(conditions, function(condition) {
    bins <- setdiff(condition$bins, missing_bin)
    if (length(bins) > 0) c(min(bins), max(bins) + 1)
  }))
  even <- round(seq_len(most - 1) * feature$size / most)
  apart <- vapply(
    even,
    function(at) all(abs(at - ruled) > feature$size / most / 2),
    NA
  )
  at <- sort(intersect(c(ruled, even[apart]), seq_along(feature$cuts)))
  cuts <- feature_text(
    feature$cuts[at],
    list(expr = quote(x), types = list(feature$type))
  )
  labels <- c(
    paste("to", cuts, recycle0 = TRUE),
    if (length(at) > 0) paste("over", cuts[[length(at)]]) else "any"
  )
  code <- findInterval(as.double(x), feature$cuts[at], left.open = TRUE) + 1L
  new_factor(
    replace(code, is.na(code), length(labels) + 1L),
    make.unique(c(labels, "(missing)"))
  )
}
