#' The most that full knowledge could answer
#'
#' Gives the largest share of points that valid label sets could answer with one
#' label, if the true probability were known. No learner can do better.
#'
#' The best sets answer the surest points first, until the error reaches
#' `alpha`. The last point may be answered only some of the time, so where the
#' probability is a half everywhere the share is `2 * alpha`.
#'
#' @param p A numeric vector: the true probability of the event at some points.
#' @param alpha A numeric vector of error rates between 0 and 1.
#' @param ... Not used; the arguments after it must be named.
#' @param regions A vector as long as `p` that names each point's region, so
#'   that the regions are disjoint. Or, for regions that may overlap, a logical
#'   matrix, data frame or list with a column for each; that needs the package
#'   lpSolve. Sets must then be valid in each.
#' @param weights A numeric vector as long as `p`: the points' masses.
#' @param pointwise A flag. `TRUE` asks for validity at every point.
#' @return A tibble with a row for each `alpha` and `region`. `nontriviality` is
#'   the region's share, and `baseline` the least over the regions. Under
#'   overlap the same sets must serve every region, and they are chosen to make
#'   that least share as large as it can be.
#' @references
#' Ananthakrishnan, N. (2021). *Identifying Regions of Trusted Predictions*.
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
  local_call()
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
  if (is.list(regions) || is.matrix(regions)) {
    inside <- read_memberships(regions, length(p))
    return(stack_frames(lapply(unname(alpha), function(alpha) {
      shares <- best_shared(pmin(p, 1 - p), weights, inside, alpha, pointwise)
      best_table(names(inside), alpha, pointwise, shares)
    })))
  }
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
      best_table(as_text(groups$key), alpha, pointwise, shares)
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

best_table <- function(region, alpha, pointwise, shares) {
  tibble::tibble(
    region = region,
    alpha = alpha,
    pointwise = pointwise,
    nontriviality = unname(shares),
    baseline = min(shares)
  )
}

#' @return A named list of logical vectors.
#' @noRd
read_memberships <- function(regions, n) {
  inside <- as.list(if (is.matrix(regions)) as.data.frame(regions) else regions)
  usable <- function(x) is.logical(x) && length(x) == n && !anyNA(x) && any(x)
  if (length(inside) == 0 || !all(vapply(inside, usable, NA))) {
    refuse_argument(
      "regions",
      "logical columns as long as `p`, each with a point in it",
      regions
    )
  }
  rlang::set_names(
    inside,
    vctrs::vec_as_names(rlang::names2(inside), repair = "unique", quiet = TRUE)
  )
}

#' The largest least share, as a linear programme
#'
#' Points with one risk and one pattern of regions are pooled. The variables are
#' the share of each pool that is answered, and then the least share.
#' @return A double vector: each region's share.
#' @noRd
best_shared <- function(risk, mass, inside, alpha, pointwise) {
  share_of <- function(answered, mass, inside) {
    vapply(inside, function(at) sum((answered * mass)[at]) / sum(mass[at]), 0)
  }
  if (pointwise) {
    return(share_of(signif(risk, 12) <= alpha, mass, inside))
  }
  rlang::check_installed("lpSolve", "for regions that overlap.")
  pools <- distinct_rows(c(list(risk), unname(inside)))
  size <- length(pools$first)
  if (size > most_pools) {
    refuse_size(
      size,
      most_pools,
      "distinct points",
      "Round `p`, as to three decimals."
    )
  }
  mass <- cpp_tally_codes(pools$codes, size, as.double(mass))
  inside <- lapply(inside, `[`, pools$first)
  count <- length(inside)
  # Each is a row, a column and a value. A unit of mass is made about 1.
  entries <- do.call(
    rbind,
    c(
      lapply(seq_len(count), function(j) {
        at <- which(inside[[j]])
        part <- size * mass[at] / sum(mass[at])
        rbind(
          cbind(j, at, part * risk[pools$first][at]),
          cbind(count + j, at, part),
          c(count + j, size + 1, -size)
        )
      }),
      list(cbind(2 * count + seq_len(size), seq_len(size), 1))
    )
  )
  solved <- lpSolve::lp(
    "max",
    c(numeric(size), 1),
    const.dir = rep(c("<=", ">=", "<="), c(count, count, size)),
    const.rhs = rep(c(size * alpha, 0, 1), c(count, count, size)),
    dense.const = entries
  )
  if (solved$status != 0) {
    refuse("solver", "The linear programme could not be solved.")
  }
  pmin(1, share_of(solved$solution[seq_len(size)], mass, inside))
}

most_pools <- 2e4
