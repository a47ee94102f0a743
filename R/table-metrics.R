#' A metric's estimate and limits in each cell
#'
#' @param tally A list from [new_tally()].
#' @return A data frame of `n`, `estimate`, `lower`, `upper` and `units`.
#' @noRd
bound_metric <- function(tally, bound, level) {
  found <- describe_tally(tally)
  limits <- bound_limits(bound, tally, level)
  # An AUC's estimate is not the mean of the units that bound it.
  vctrs::data_frame(
    n = tally$n,
    estimate = found$estimate,
    lower = pmin(limits$lower, tally$estimate %||% Inf, na.rm = TRUE),
    upper = pmax(limits$upper, tally$estimate %||% -Inf, na.rm = TRUE),
    units = found$units
  )
}

#' @param open A logical vector: the cells that are undecided.
#' @param estimate A double vector.
#' @param least,most The targets.
#' @param needed_for A function of the cells that are wanted, a target, and a
#'   flag that says whether it is a lower one.
#' @return A double vector: the units that would meet both targets, or miss one.
#' @noRd
needed_within <- function(open, estimate, least, most, needed_for) {
  past <- list(estimate < least, estimate > most)
  each <- Map(
    function(target, lower, past_other) {
      wanted <- open & is.finite(target) & !past_other %in% TRUE
      if (any(wanted)) needed_for(wanted, target, lower) else NA_real_
    },
    c(least, most),
    c(TRUE, FALSE),
    rev(past)
  )
  rep_len(pmax(each[[1]], each[[2]], na.rm = TRUE), length(open))
}

#' @return A function for [needed_within()], from a bound.
#' @noRd
needed_by_bound <- function(bound, tally, level) {
  function(wanted, target, lower) {
    # An empty cell is taken to be faultless, which for a lower target is all
    # 1s.
    if (lower && is_count_tally(tally)) {
      tally$total <- tally$n - tally$total
      target <- 1 - target
    }
    needed_where(wanted, bound, tally, target, level)
  }
}

#' @param found A data frame of `estimate`, `lower`, `upper` and `units`.
#' @return A function for [needed_within()]. It takes the margins to shrink as
#'   the root of the sample's size, and to be normal ones.
#' @noRd
needed_by_scaling <- function(found, level) {
  critical <- stats::qnorm(level, lower.tail = FALSE)
  function(wanted, target, lower) {
    margin <- ifelse(
      target < found$estimate,
      found$estimate - found$lower,
      found$upper - found$estimate
    )
    reach <- margin * (critical + stats::qnorm(0.8)) / critical
    needed <- ceiling(found$units * (reach / (found$estimate - target))^2)
    ifelse(wanted & is.finite(margin) & !is.nan(needed), needed, NA_real_)
  }
}

#' @param parts A list with a data frame for each metric, and a row for each
#'   region.
#' @param regions The numbers of those regions.
#' @param choices A list of `delta` and `method`.
#' @return A tibble, with a region's metrics together.
#' @noRd
metric_table <- function(
  parts,
  layers,
  choices,
  regions = seq_len(nrow(parts[[1]]))
) {
  table <- vctrs::vec_interleave(!!!unname(parts))
  shared <- vctrs::df_list(
    table[names(table) != "guarantee"],
    !!!choices[c("delta", "method")],
    table["guarantee"]
  )
  with_region_columns(shared, layers, rep(regions, each = length(parts)))
}

#' @return A string: the weakest promise in a table.
#' @noRd
weakest_guarantee <- function(table) {
  if ("approximate" %in% table$guarantee) {
    "approximate"
  } else {
    table$guarantee[[1]]
  }
}
