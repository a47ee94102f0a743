# Rows that were drawn in fixed numbers from two strata, whose shares of the
# population are known. A sampling holds them as `strata`: an `expr` that is
# true in the second, which is that of the events, and the two `shares`.

#' @param source A source in memory. A part of one has weights of its own.
#' @return A list of each row's `code`, and of each stratum's `rows` and
#'   `weight`. The rows' weights average 1.
#' @noRd
strata_of <- function(source) {
  strata <- source$sampling$held$strata
  code <- 1L + eval(strata$expr, rows_of(source), role_functions)
  rows <- cpp_tally_codes(code, 2L, source$counts)
  weight <- strata$shares * sum(rows) / pmax(rows, 1)
  list(code = code, rows = rows, weight = weight)
}

#' @return A double vector with each row's weight, or `NULL`.
#' @noRd
row_weights <- function(source) {
  if (!has_strata(source)) {
    return(source[["weight"]])
  }
  strata <- strata_of(source)
  strata$weight[strata$code]
}

#' @return The source, as the plain sample that each of its strata is.
#' @noRd
within_strata <- function(source) {
  if (has_strata(source)) {
    source$sampling[c("kind", "held")] <- NULL
  }
  source
}

#' @param source A source in memory.
#' @return A plain source whose counts are in the population's proportions. They
#'   need not be whole, so it gives shares and no limits.
#' @noRd
as_population <- function(source) {
  if (has_strata(source)) {
    source$counts <- row_weights(source) * (source$counts %||% 1)
  }
  within_strata(source)
}

#' @return The source that a metric is tallied and bounded on. The strata's
#'   shares do not bear on an AUC, or on a metric of one of them.
#' @noRd
source_for <- function(source, metric) {
  if (!has_strata(source)) {
    return(source)
  }
  idle <- function(event) all(stratum_corners(metric, event) == 0)
  free <- isTRUE(metric$statistic %in% c("auc", "ks")) ||
    (is_summed(metric) && (idle(0) || idle(1)))
  if (free) within_strata(source) else source
}

# The roles that lie from 0 to 1. A metric is monotone in each of them.
unit_roles <- "^((flag|wrong|score)2?|withheld|missed)$"

#' The rows of one stratum that would most raise or lower a metric
#'
#' A control cannot be a true positive, and knowing so makes limits far tighter.
#' @param event 1 for the stratum of events, and 0 for the other.
#' @return A data frame of their `num` and `den`.
#' @noRd
stratum_corners <- function(metric, event) {
  roles <- setdiff(metric_roles(list(metric)), "event")
  if (!all(grepl(unit_roles, roles))) {
    ends <- rbind(metric$low, metric$high, deparse.level = 0)
    return(vctrs::data_frame(num = ends[, 1], den = ends[, 2]))
  }
  rows <- expand.grid(c(
    event = event,
    lapply(rlang::set_names(roles), function(role) c(0, 1))
  ))
  vctrs::vec_unique(vctrs::new_data_frame(
    lapply(metric[c("num", "den")], function(part) {
      eval(product_of(metric$among, part), rows) + numeric(nrow(rows))
    })
  ))
}

#' @param strata A list from [strata_of()].
#' @inheritParams tally_values
#' @return A histogram of the weighted corners, with a cell for each stratum.
#' @noRd
weighted_corners <- function(strata, parts, metric) {
  # A control with a score of 1 would outweigh every case of a rare event.
  # In a sum of expected events, approximate limits allow only for twice the
  # most that a stratum has shown.
  narrowed <- identical(metric$bound, "approximate") &&
    "score" %in% all.vars(metric$den)
  stack_frames(lapply(1:2, function(k) {
    corners <- stratum_corners(metric, k - 1)
    if (narrowed) {
      seen <- rep_len(parts$den, length(strata$code))[strata$code == k]
      corners$den <- pmin(corners$den, 2 * max(seen, 0))
    }
    corners <- corners * strata$weight[[k]]
    vctrs::data_frame(cell = k, corners)
  }))
}

#' Join the two strata of each cell
#'
#' @param found A list from `cpp_tally_units()`, with two cells for each.
#' @inheritParams weighted_corners
#' @return A list from [new_tally()].
#' @noRd
strata_tally <- function(found, strata, parts, metric) {
  both <- function(x) colSums(matrix(x, 2))
  entries <- vctrs::data_frame(
    cell = (found$cell + 1L) %/% 2L,
    num = found$num,
    den = if (length(found$den) > 0) found$den else 1,
    count = if (length(found$count) > 0) found$count else 1,
    stratum = 2L - found$cell %% 2L
  )
  sums <- function(x) {
    cpp_tally_codes(found$cell, length(found$n), x * entries$count)
  }
  den <- both(sums(entries$den))
  z <- entries$num - (both(sums(entries$num)) / den)[entries$cell] * entries$den
  rows <- strata$rows
  spread <- pmax(sums(z^2) - sums(z)^2 / rows, 0) * rows / (rows - 1)
  heaviest <- max(strata$weight)
  new_tally(
    both(found$n),
    both(found$total),
    metric,
    entries,
    list(cap = 1, max_weight = heaviest, heaviest = heaviest),
    std_error = sqrt(both(spread)) / den,
    strata = list(
      rows = rows,
      corners = if (is_summed(metric)) weighted_corners(strata, parts, metric)
    )
  )
}
