# Approximate limits that borrow from a judge, whose weight is tuned on the
# labels (Angelopoulos, Duchi and Zrnic's PPI++). The bound is from
# bound_with_judge(), with a tally of `residuals` for each weight.

#' @export
bound_traits.vouch_tuned_bound <- function(bound) {
  new_traits("approximate", plans = FALSE)
}

#' @export
bound_summary.vouch_tuned_bound <- function(bound, tally, level) {
  found <- bound_summary(bound_named("approximate"), tally, level)
  alone <- found[c("lower", "upper")]
  tuned <- stack_frames(lapply(seq_along(tally$n), tuned_cell, bound, level))
  found[c("lower", "upper")] <- where_judge_serves(bound, tuned, alone)
  with_judge_worth(found, tuned$estimate, alone, bound)
}

#' @return The values of the units of a tally of one cell, less `ratio` times
#'   their denominators, about their mean; with the `count` of each.
#' @noRd
centred_units <- function(tally, ratio) {
  entries <- tally$histogram
  count <- entries[["count"]] %||% rep(1, nrow(entries))
  value <- entries$num - ratio * (entries[["den"]] %||% 1)
  value <- value - sum(count * value) / sum(count)
  # The variance of their mean.
  list(
    value = value,
    count = count,
    spread = sum(count * value^2) / sum(count)^2
  )
}

#' @param cell The number of a region.
#' @return A data frame of one row: its `estimate`, `lower` and `upper`, which
#'   are `NA` where the judge is no help.
#' @noRd
tuned_cell <- function(cell, bound, level) {
  pool <- slice_tally(bound$verdicts, cell)
  verdict <- unit_means(pool)
  options <- Map(
    function(residuals, lambda) {
      residuals <- slice_tally(residuals, cell)
      means <- unit_means(residuals)
      den <- means$den + lambda * verdict$den
      ratio <- (means$num + lambda * verdict$num) / den
      own <- centred_units(residuals, ratio)
      borrowed <- lambda^2 * centred_units(pool, ratio)$spread
      list(
        residuals = residuals,
        lambda = lambda,
        den = den,
        ratio = ratio,
        own = own,
        borrowed = borrowed,
        spread = if (isTRUE(den > 0)) (own$spread + borrowed) / den^2 else NaN
      )
    },
    bound$residuals,
    tuned_lambdas
  )
  best <- options[which.min(vapply(options, `[[`, 0, "spread"))]
  if (length(best) == 0 || best[[1]]$lambda == 0 || verdict$units < 2) {
    return(vctrs::data_frame(
      estimate = NA_real_,
      lower = NA_real_,
      upper = NA_real_
    ))
  }
  best <- best[[1]]
  size <- unseen_size(options[[1]]$residuals)
  margins <- sqrt(
    labelled_margins(best, verdict, size, level)^2 +
      stats::qnorm(level)^2 * best$borrowed / best$den^2
  )
  limits <- best$ratio + c(-1, 1) * margins
  limits <- pmin(pmax(limits, bound$range[[1]]), bound$range[[2]])
  vctrs::data_frame(
    estimate = best$ratio,
    lower = limits[[1]],
    upper = limits[[2]]
  )
}

#' The two margins that the labelled units leave
#'
#' They allow for one unseen unit on which the judge is as wrong as can be.
#' @param best One weight's entry in [tuned_cell()].
#' @param verdict A list from [unit_means()], of the unlabelled units.
#' @param size The rows that such a unit counts for.
#' @noRd
labelled_margins <- function(best, verdict, size, level) {
  tally <- best$residuals
  ends <- vapply(
    tally[c("low", "high")],
    function(x) x[[1]] - best$ratio * x[[2]],
    0
  )
  mean <- -best$lambda * (verdict$num - best$ratio * verdict$den)
  worst <- (size * (ends - best$lambda * rev(ends)) - mean) / best$den
  units <- new_tally(
    tally$n,
    0,
    list(low = c(worst[[1]], 1), high = c(worst[[2]], 1)),
    vctrs::data_frame(
      cell = 1L,
      num = best$own$value / best$den,
      count = best$own$count
    )
  )
  abs(unlist(
    bound_limits(bound_named("approximate"), units, level),
    use.names = FALSE
  ))
}
