# Standard errors, and the two-sided intervals that journals expect. No status
# rests on them. A fit keeps the errors, so that any level can be asked for.

#' What an ordinary interval is made from, with a row for each estimate
#'
#' @param df The degrees of freedom of `std_error`.
#' @param scale A string: "share" for exact limits at the number of rows that
#'   would be as precise; else a name in `interval_scales`.
#' @param range The least and the most that the metric can be.
#' @param rows The rows that the estimate is out of.
#' @param size What stands in where the rows show no spread: the trials of a
#'   share, the rarer class of an AUC, or the events that were expected. It is
#'   infinite in a census.
#' @return A data frame.
#' @noRd
new_std_errors <- function(
  estimate,
  std_error,
  df = Inf,
  scale = "plain",
  range = c(-Inf, Inf),
  rows = Inf,
  size = NA_real_
) {
  columns <- c(
    mget(setdiff(names(formals()), "range")),
    list(least = range[[1]], most = range[[2]])
  )
  vctrs::new_data_frame(lapply(columns, rep_len, length(estimate)))
}

#' @export
bound_std_errors.vouch_bound <- function(bound, tally, found) {
  estimate <- found$estimate
  if (is_count_tally(tally) || is_mean_of_flags(tally)) {
    error <- sqrt(estimate * (1 - estimate) / tally$n)
    return(new_std_errors(estimate, error, Inf, "share", 0:1, size = tally$n))
  }
  design <- design_of(tally)
  units <- cpp_describe_units(tally)
  error <- design$std_error
  range <- metric_range(tally)
  if (isTRUE(tally$root)) {
    error <- error / (2 * estimate)
    range <- sqrt(range)
  }
  over_scores <- tally$high[[2]] != 1 && range[[2]] > 1
  size <- if (over_scores) {
    sum_part(tally, "den") / unseen_size(tally)
  } else {
    units$effective * (tally$rarer %||% 1)
  }
  # Student's t is for means, and for clusters.
  normal <- !is_clustered_tally(tally) &&
    !is.null(tally$estimate %||% tally$stands_for)
  new_std_errors(
    estimate,
    error,
    if (normal) Inf else design$df,
    if (isTRUE(tally$binary)) {
      "share"
    } else if (over_scores) {
      "log"
    } else {
      "plain"
    },
    range,
    design$rows,
    replace(size, design$df == Inf, Inf)
  )
}

# A mean of the user's own is a share too, if its plain rows are all 0 or 1.
is_mean_of_flags <- function(tally) {
  rows <- tally[["histogram"]]
  identical(names(rows), c("cell", "num", "count")) &&
    all(c(tally$low, tally$high) == c(0, 1, 1, 1), rows$num %in% 0:1) &&
    is.null(tally[["estimate"]] %||% tally[["design"]]) &&
    !is_clustered_tally(tally) &&
    !isTRUE(tally$root)
}

#' @param first,second Data frames from [new_std_errors()].
#' @param apart A flag: are they independent? If not, their errors add, which
#'   allows for any dependence.
#' @param estimate A double vector: their difference or their ratio.
#' @param scale A string that says which.
#' @return Such a data frame for that.
#' @noRd
contrast_std_errors <- function(first, second, apart, estimate, scale) {
  ratio <- scale == "ratio"
  each <- lapply(list(first, second), function(x) {
    # A share of 0 or 1 shows no spread, so its exact interval gives it one.
    limits <- ordinary_limits(x, 0.025)
    width <- (limits$upper - limits$lower) / stats::qnorm(0.975)
    error <- ifelse(x$scale == "share" & !shows_spread(x), width, x$std_error)
    error * if (ratio) abs(estimate / x$estimate) else 1
  })
  errors <- new_std_errors(
    estimate,
    if (apart) sqrt(each[[1]]^2 + each[[2]]^2) else each[[1]] + each[[2]],
    pmin(first$df, second$df),
    if (ratio) "log" else "plain",
    size = ifelse(pmin(first$size, second$size) == Inf, Inf, NA_real_)
  )
  if (!ratio) {
    errors$most <- first$most - first$least
    errors$least <- -errors$most
  }
  errors
}

# Each has a function `to` it, one `back`, and the `slope` of the first.
interval_scales <- list(
  plain = list(to = identity, back = identity, slope = function(x) 1),
  log = list(
    to = function(x) log(pmax(x, 0)),
    back = exp,
    slope = function(x) 1 / x
  ),
  logit = list(
    to = function(x) stats::qlogis(x),
    back = function(x) stats::plogis(x),
    slope = function(x) 1 / (x * (1 - x))
  )
)

#' @param errors A data frame from [new_std_errors()].
#' @return A logical vector: do the rows show a spread? Rounding leaves a trace.
#' @noRd
shows_spread <- function(errors) {
  (errors$std_error > 1e-9 * abs(errors$estimate) & errors$df >= 1) %in% TRUE
}

#' @inheritParams shows_spread
#' @param level The chance that each limit fails.
#' @return A data frame of `lower` and `upper`.
#' @noRd
ordinary_limits <- function(errors, level) {
  limits <- vctrs::data_frame(
    lower = NA_real_,
    upper = NA_real_,
    .size = nrow(errors)
  )
  for (scale in unique(errors$scale)) {
    at <- which(errors$scale == scale & !is.na(errors$estimate))
    find <- if (scale == "share") ordinary_shares else ordinary_students
    limits[at, ] <- find(vctrs::vec_slice(errors, at), level)
  }
  census <- which(errors$size == Inf)
  limits[census, ] <- errors$estimate[census]
  limits$lower <- pmax(limits$lower, errors$least)
  limits$upper <- pmin(limits$upper, errors$most)
  limits
}

# Korn and Graubard's, which on plain rows are Clopper and Pearson's.
ordinary_shares <- function(errors, level) {
  share <- errors$estimate
  df <- pmax(errors$df, 1)
  fewer <- stats::qt(level, pmax(errors$rows - 1, df)) / stats::qt(level, df)
  trials <- ifelse(
    shows_spread(errors),
    share * (1 - share) * (fewer / errors$std_error)^2,
    replace(errors$size, errors$size == Inf, 0)
  )
  cpp_effective_limits(share, as.double(trials), level)
}

ordinary_students <- function(errors, level) {
  scale <- interval_scales[[errors$scale[1] %|% "plain"]]
  estimate <- errors$estimate
  margin <- -stats::qt(level, pmax(errors$df, 1)) *
    replace(errors$std_error, !shows_spread(errors), NA) *
    scale$slope(estimate)
  limits <- lapply(c(lower = -1, upper = 1), function(side) {
    scale$back(scale$to(estimate) + side * margin)
  })
  # No event was seen, so the limits are those of a Poisson count.
  none <- which(errors$scale == "log" & estimate == 0 & errors$size > 0)
  limits$lower[none] <- 0
  limits$upper[none] <- -log(level) / errors$size[none]
  limits
}
