#' The table of a fit that certifies error rates
#'
#' @param layers A list of layers.
#' @param bounds A list of vectors with a value for each region and metric: `n`,
#'   `total`, `lower`, `upper`, and optionally `estimate`, `status`, `n_needed`.
#' @param choices A list of `alpha`, `delta`, `method`, `guarantee` and
#'   `metric`.
#' @param ... The method's own columns.
#' @param later A named list of the columns that were added after those.
#' @noRd
region_table <- function(layers, bounds, choices, ..., later = NULL) {
  status <- bounds[["status"]] %||% status_within(bounds, most = choices$alpha)
  error <- bounds[["estimate"]] %||% rate_of(bounds$total, bounds[["n"]])
  later <- c(later, list(on_target = is_on_target(error, most = choices$alpha)))
  table <- vctrs::df_list(
    n = bounds[["n"]],
    errors = bounds$total,
    error = error,
    error_lower = bounds$lower,
    error_upper = bounds$upper,
    status = new_factor(as.integer(status), status_levels[1:3]),
    n_needed = bounds[["n_needed"]] %||% NA_real_,
    !!!choices[c("alpha", "delta", "method", "guarantee")],
    ...,
    !!!later,
    .size = length(bounds[["n"]])
  )
  regions <- length(region_names(layers))
  region <- rep(seq_len(regions), each = length(table$n) / max(regions, 1))
  with_region_columns(table, layers, region, names(later))
}

#' @param totals A data frame from [tally_regions()].
#' @param each The rows of the table for each region.
#' @return A list of the columns `events` and `flagged`, where there are two
#'   labels or an event.
#' @noRd
total_columns <- function(totals, labels, each = 1) {
  if (length(labels$levels) == 2 || !is.na(labels$event)) {
    known <- if (is.na(labels$event)) NA else 1
    lapply(totals[c("events", "flagged")], function(x) {
      rep(known * x, each = each)
    })
  }
}

#' The denominators of observed over expected
#'
#' @param read A list from [read_for_metrics()].
#' @param specs,metrics,tallies Lists of the same length.
#' @return A double vector for each metric in each region in turn, which is `NA`
#'   for any other metric; or `NULL` if there are only others.
#' @noRd
expected_totals <- function(read, specs, metrics, tallies, layers) {
  source <- read$source
  wanted <- vapply(specs, function(x) x$name == "oe" && is.null(x$term), NA)
  if (!any(wanted)) {
    return(NULL)
  }
  # Rows of a capped cluster count for a fraction, so their total means nothing.
  capped <- !is.null(source$columns$cluster) && is.finite(source$sampling$cap)
  each <- rep(list(rep(NA_real_, length(region_names(layers)))), length(specs))
  for (i in which(wanted & !capped)) {
    # Other tallies hold each row's influence, or each stratum apart.
    summed <- is.null(metrics[[i]]$statistic) &&
      !is_censored(source$columns) &&
      !has_strata(source)
    each[[i]] <- if (summed) {
      sum_part(tallies[[i]], "den")
    } else {
      sum_cells(source, read$outcome, layers, list(metrics[[i]]$den))[[1]]
    }
  }
  vctrs::vec_interleave(!!!each)
}

#' @param ratio,expected Double vectors with a value for each of its rows.
#' @return The table, with `observed` and `expected` as its last columns. A
#'   grouping variable that has one of those names keeps it.
#' @noRd
with_totals <- function(table, ratio, expected) {
  if (is.null(expected)) {
    return(table)
  }
  names <- c("observed", "expected")
  names <- paste0(ifelse(names %in% names(table), ".", ""), names)
  table[names] <- list(signif(ratio * expected, 12), expected)
  table
}
