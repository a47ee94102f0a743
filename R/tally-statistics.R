# The AUC, the calibration slope, their like and a difference of two ratios are
# no sums over rows. They reach the bounds as values whose mean they are.

most_dealt_rows <- 5e7

#' @param metric A metric that is a `statistic`, perhaps of a `pair`.
#' @return A list from [new_tally()].
#' @noRd
tally_statistic <- function(source, values, codes, size, metric) {
  mass <- row_masses(source, codes)
  models <- metric$pair %||% list(metric)
  each <- lapply(models, function(model) {
    work <- switch(
      metric$statistic,
      ratio = ratio_influence,
      pairs = pairs_influence,
      rank_influence
    )
    found <- work(model, source, values, codes, size, mass)
    parts <- c("estimate", "values")[metric$doubled]
    replace(found, parts, lapply(found[parts], function(x) 2 * x - 1))
  })
  less <- function(part) Reduce(`-`, lapply(each, `[[`, part))
  known <- is.finite(less("estimate"))
  estimate <- replace(less("estimate"), !known, NA)
  rows <- cpp_tally_codes(codes, size, source$counts)
  error <- if (metric$statistic == "auc" && is_counted(source)) {
    cpp_delong_errors(codes, each[[1]]$event, less("values"), mass, estimate)
  }
  if (metric$bound == "dealt") {
    scores <- lapply(each, `[[`, "score")
    event <- each[[1]]$event
    dealt <- tally_dealt(source, event, scores, codes, rows, estimate, metric)
    return(replace(dealt, "std_error", list(error)))
  }
  parts <- list(
    num = less("values"),
    den = 1,
    among = if (all(known)) TRUE else known[codes] %in% TRUE
  )
  units <- tally_values(source, parts, codes, size, metric)
  unseen <- if (metric$statistic == "ratio") {
    reach <- do.call(pmax, unname(lapply(each, `[[`, "reach")))
    if (is_clustered_tally(units)) {
      # The bound sizes an unseen row by the rows that count, but a cluster's
      # value is a mean over all of its rows.
      counting <- replace(units, "n", each[[1]]["n"])
      reach <- reach * rows_a_unit(counting) / rows_a_unit(units)
    }
    Map(function(at, reach) at + c(-reach, reach), estimate, reach)
  } else {
    Map(metric$unseen %||% no_guess, estimate, pmax(1, 1 / each[[1]]$rarer))
  }
  new_tally(
    each[[1]][["n"]] %||% rows,
    units$total,
    metric,
    units$histogram,
    source$sampling,
    estimate,
    units$design,
    unseen,
    std_error = error %||% units[["std_error"]],
    rarer = each[[1]]$rarer,
    largest = largest_of_a_class(source, each[[1]][["event"]], codes, size)
  )
}

#' @param event A logical vector, or `NULL`.
#' @return The `largest` of [new_tally()], or `NULL` if there are no clusters.
#' @noRd
largest_of_a_class <- function(source, event, codes, size) {
  clusters <- clusters_of(source$sampling, source)
  if (is.null(event) || is.null(clusters$unit)) {
    return(NULL)
  }
  source$unit <- clusters$unit
  source$sampling <- replace(plain_sampling, "cap", clusters$cap)
  each <- lapply(list(event, !event), function(class) {
    parts <- list(num = 0, den = class, among = 1)
    error <- metric_named("error")
    largest_shares(tally_values(source, parts, codes, size, error))
  })
  do.call(pmax, each)
}

#' Each row's influence on a statistic of its event and its score
#'
#' @param mass A double vector from [row_masses()], or `NULL`.
#' @return A list. For each cell: the `estimate`, and the share of its `rarer`
#'   class. For each row: its `values`, its `event` and its `score`.
#' @noRd
rank_influence <- function(metric, source, values, codes, size, mass) {
  event <- as.logical(eval(metric$num[[2]], values))
  score <- as.double(eval(metric$num[[3]], values))
  # Harrell's concordance counts the pairs that were seen, with no weights.
  time <- if (!identical(metric$den, 1)) as.double(eval(metric$den, values))
  censoring <- if (is_censored(source$columns) && is.null(time)) {
    censoring_in(source, values, codes, size, mass)
  }
  if (!is.null(censoring)) {
    mass <- if (is.null(mass)) censoring$weight else censoring$weight * mass
  }
  found <- cpp_statistic(
    metric$statistic,
    codes,
    size,
    event,
    score,
    mass,
    thread_count(),
    time
  )
  if (!is.null(censoring)) {
    found$values <- cpp_allow_for_censoring(
      censoring$rows,
      found$values,
      censoring$weight,
      codes,
      found$estimate
    )
    found$estimate[censoring$void] <- NaN
  }
  classes <- tally_events(codes, size, event, mass)
  rarer <- pmin(classes$events, classes$n - classes$events) / classes$n
  c(found, list(rarer = rarer, event = event, score = score))
}

#' Each row's influence on a ratio of two sums
#'
#' @inheritParams rank_influence
#' @return A list. For each cell: the `estimate`; the rows `n` that it is out
#'   of; and the `reach` of one row from it, or `NaN`. For each row: its
#'   `values`.
#' @noRd
ratio_influence <- function(metric, source, values, codes, size, mass) {
  parts <- metric_values(metric, values)
  among <- parts$among
  share <- among * cap_correction(source, codes, among)
  if (is_hidden(metric, source)) {
    parts <- censored_parts(source, metric, values, codes, size, mass)
    share <- parts$among
  }
  sum_of <- function(x, mass) {
    cpp_tally_codes(codes, size, rep_len(x * (mass %||% 1), length(codes)))
  }
  den <- sum_of(share * parts$den, mass)
  estimate <- sum_of(share * parts$num, mass) / den
  scale <- sum_of(1, mass) / den
  reach <- pmax(
    metric$high[[1]] - estimate * metric$high[[2]],
    estimate * metric$low[[2]] - metric$low[[1]]
  ) *
    (parts$heaviest %||% 1)
  shown <- if (metric$root) sqrt(estimate) else estimate
  if (metric$root) {
    scale <- scale * ifelse(shown > 0, 1 / (2 * shown), 0)
  }
  list(
    estimate = shown,
    n = sum_of(among, source$counts),
    reach = if (is_ranged(metric)) reach * scale else rep(NaN, size),
    values = shown[codes] +
      scale[codes] * share * (parts$num - estimate[codes] * parts$den)
  )
}

#' Each row's influence on Hand and Till's AUC of many labels
#'
#' It is the mean of each label's AUC against the rest, where every label weighs
#' the same.
#' @inheritParams rank_influence
#' @return A list of each cell's `estimate` and the share of its `rarer` class,
#'   and of each row's `values`.
#' @noRd
pairs_influence <- function(metric, source, values, codes, size, mass) {
  roles <- mget(all.vars(metric$num), values)
  label <- as.integer(roles[[1]])
  labels <- length(roles) - 1L
  class <- (label - 1L) * size + codes
  masses <- cpp_tally_codes(class, size * labels, mass)
  even <- (mass %||% 1) / replace(masses, masses == 0, 1)[class] %|% 1
  total <- 0
  placed <- 0
  for (k in seq_len(labels)) {
    own <- label == k
    chance <- roles[[k + 1]]
    found <- cpp_statistic(
      "auc",
      codes,
      size,
      own,
      chance,
      even,
      thread_count()
    )
    total <- total + found$estimate
    placed <- placed + found$values / labels^2
  }
  by_cell <- matrix(masses, size)
  # A row moves the estimate by how it differs from the others of its label.
  centre <- cpp_tally_codes(class, size * labels, placed * even)[class]
  rarest <- apply(by_cell, 1, min) / rowSums(by_cell)
  estimate <- ifelse(rarest > 0, total / labels, NaN)
  list(
    estimate = estimate,
    rarer = rarest * labels / 2,
    values = estimate[codes] +
      (placed - centre) * (rowSums(by_cell) / masses)[class]
  )
}

#' @param scores A list of one model's scores, or of two.
#' @param rows,estimate Double vectors with a value for each cell.
#' @return A tally whose histogram is each cell's first dealing.
#' @noRd
tally_dealt <- function(source, event, scores, codes, rows, estimate, metric) {
  if (source$n > most_dealt_rows && !is.null(source$counts)) {
    refuse_size(
      source$n,
      most_dealt_rows,
      "rows for an exact AUC",
      "Use method = \"approximate\"."
    )
  }
  rival <- if (length(scores) == 2) scores[[2]]
  dealt <- vctrs::new_data_frame(cpp_deal(
    codes,
    length(rows),
    event,
    scores[[1]],
    rival,
    source$counts,
    thread_count()
  ))
  if (metric$doubled) {
    dealt$num <- 2 * dealt$num - is.null(rival)
  }
  dealings <- vctrs::vec_chop(
    dealt[-1],
    split(seq_len(nrow(dealt)), factor(dealt$cell, seq_along(rows)))
  )
  histogram <- dealt[dealt$dealing == 1, c("cell", "num", "count")]
  new_tally(
    rows,
    rows * estimate,
    metric,
    histogram,
    estimate = estimate,
    dealings = dealings
  )
}
