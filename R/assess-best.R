#' The most that full knowledge could answer
#'
#' Gives the largest share of points that valid label sets could answer with one
#' label, if the true probability were known (Definition 5 of the thesis,
#' mended). No learner can do better.
#'
#' The best sets answer the surest points first, until the error reaches
#' `alpha`. The last point may be answered only some of the time, so where the
#' probability is a half everywhere the share is `2 * alpha`.
#'
#' @param p A numeric vector: the true probability of the event at some points.
#' @param alpha A numeric vector of error rates between 0 and 1.
#' @param ... Not used; the arguments after it must be named.
#' @param regions A vector as long as `p` that names each point's region, so
#'   that the regions are disjoint. Sets must then be valid in each.
#' @param weights A numeric vector as long as `p`: the points' masses.
#' @param pointwise A flag. `TRUE` asks for validity at every point.
#' @return A tibble with a row for each `alpha` and `region`. `nontriviality` is
#'   the region's share, and `baseline` the least over the regions.
#' @examples
#' best_nontriviality(0.5, alpha = 0.1)
#'
#' points <- sim_lipschitz(1e4)
#' best_nontriviality(points$p, alpha = c(0.05, 0.1))
#' best_nontriviality(points$p, 0.1, regions = abs(points$x - 0.5) < 0.2)
#' best_nontriviality(points$p, 0.1, pointwise = TRUE)
#' @export
best_nontriviality <- function(
  p,
  alpha = 0.1,
  ...,
  regions = NULL,
  weights = NULL,
  pointwise = FALSE
) {
  check_no_dots(...)
  check_rate(p, closed = TRUE, several = TRUE)
  check_rate(alpha, several = TRUE)
  check_flag(pointwise)
  weights <- weights %||% rep(1, length(p))
  check_number(
    weights,
    function(x) x > 0 & length(x) == length(p),
    "positive, and as long as `p`",
    several = TRUE
  )
  if (
    !is.null(regions) && !(is.atomic(regions) && length(regions) == length(p))
  ) {
    refuse_argument("regions", "a vector as long as `p`", regions)
  }
  groups <- vctrs::vec_group_loc(regions %||% rep("all", length(p)))
  groups <- groups[stable_order(list(groups$key)), ]
  vctrs::vec_rbind(
    !!!lapply(unname(alpha), function(alpha) {
      shares <- vapply(
        groups$loc,
        function(at) {
          best_share(
            pmin(p[at], 1 - p[at]),
            weights[at] / sum(weights[at]),
            alpha,
            pointwise
          )
        },
        numeric(1)
      )
      tibble::tibble(
        region = as_text(groups$key),
        alpha = alpha,
        pointwise = pointwise,
        nontriviality = shares,
        baseline = min(shares)
      )
    })
  )
}

best_share <- function(risk, mass, alpha, pointwise) {
  if (pointwise) {
    return(min(1, sum(mass[signif(risk, 12) <= alpha])))
  }
  sorted <- order(risk)
  spent <- cumsum((risk * mass)[sorted])
  whole <- sum(spent <= alpha)
  if (whole == length(risk)) {
    return(1)
  }
  sum(mass[sorted[seq_len(whole)]]) +
    (alpha - c(0, spent)[[whole + 1]]) / risk[[sorted[[whole + 1]]]]
}
