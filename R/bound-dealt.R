# The AUC's limits: the median of the exact limits of several dealings. That is
# valid however the dealings depend on each other (Rueger).

#' @export
bound_traits.vouch_dealt_bound <- function(bound) {
  new_traits("finite-sample")
}

#' @export
bound_limits.vouch_dealt_bound <- function(bound, tally, level) {
  times <- count_dealings(tally)
  range <- metric_range(tally)
  limits <- list(
    lower = rep(range[[1]], length(times)),
    upper = rep(range[[2]], length(times))
  )
  for (k in setdiff(times, 0)) {
    cells <- which(times == k)
    each <- stack_frames(tally$dealings[cells])
    each$cell <- each$dealing +
      k * (rep(seq_along(cells), vapply(tally$dealings[cells], nrow, 0L)) - 1L)
    dealt <- new_tally(numeric(k * length(cells)), 0, tally, each)
    found <- bound_limits(
      bound_named("exact"),
      dealt,
      level_of_a_dealing(level, k)
    )
    for (end in names(limits)) {
      limits[[end]][cells] <- apply(matrix(found[[end]], k), 2, stats::median)
    }
  }
  limits
}

#' @export
bound_needed.vouch_dealt_bound <- function(bound, tally, target, level) {
  # One dealing's mean is off the estimate, so the target moves with it.
  shift <- cpp_describe_units(tally)$estimate - tally$estimate
  levels <- level_of_a_dealing(level, pmax(count_dealings(tally), 1))
  vapply(
    seq_along(shift),
    function(i) {
      bound_needed(
        bound_named("exact"),
        slice_tally(tally, i),
        target + shift[[i]],
        levels[[i]]
      )
    },
    0
  )
}

count_dealings <- function(tally) {
  vapply(tally$dealings, function(x) max(x$dealing, 0L), 0L)
}
