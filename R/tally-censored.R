# Rows that were censored before a horizon. The others are weighted to stand for
# them, and each row's value allows for those weights being estimated.

#' @param values An environment from [role_values()], with `followed`, which is
#'   0 at the horizon and negative before, and `known`.
#' @param cells An integer vector: each row's cell, of `size`.
#' @param mass A double vector from [row_masses()], or `NULL`.
#' @return A list: the `rows`, from [followed_in()]; each one's `weight`; and
#'   for each cell, whether it is `void`: its last row is censored, so nobody
#'   stands for that one.
#' @noRd
censoring_in <- function(source, values, cells, size, mass) {
  rows <- followed_in(values, censoring_cells(source, values, cells), mass)
  c(list(rows = rows), cpp_censoring_weights(rows, cells, size))
}

#' @inheritParams censoring_in
#' @return A list of the rows' times, as the C++ core takes them.
#' @noRd
followed_in <- function(values, cells, mass) {
  time <- as.double(values$followed)
  list(
    by_time = values[["by_time"]] %||% order(time, method = "radix"),
    cell = cells,
    time = time,
    known = values$known,
    mass = mass,
    tie = -time_slack * min(time, 0)
  )
}

#' @param x A source or a fit.
#' @return A flag: may censoring depend on the estimate?
#' @noRd
is_banded <- function(x) {
  is_censored(x$columns) && identical(x$recipe$truth$censoring, "score")
}

#' @return The names of the roles that the curves of censoring rest on.
#' @noRd
curve_roles <- function(source, outcome) {
  estimate <- intersect(c("score", "flag"), names(outcome$roles))
  c(
    if (is_censored(source$columns)) c("followed", "known"),
    if (is_banded(source)) estimate[1]
  )
}

#' @inheritParams censoring_in
#' @return An integer vector. Rows with one code share a curve of censoring.
#' @noRd
censoring_cells <- function(source, values, cells) {
  if (!is_banded(source)) {
    return(cells)
  }
  score <- values$score %||% values$flag
  counts <- source$counts %||% rep(1, length(cells))
  followed <- counts * (values$followed == 0 & values$known)
  used <- 0L
  for (at in split(seq_along(cells), cells)) {
    cells[at] <- used + risk_bands(score[at], counts[at], followed[at])
    used <- max(cells[at])
  }
  cells
}

#' Cut one cell into as many bands of its scores as its rows allow
#'
#' More bands leave less bias, but each needs a curve that lasts to the horizon.
#' So from the highest down, bands are joined until five rows reach it.
#' @param followed A double vector: the rows that were followed to the horizon.
#' @return An integer vector: each row's band.
#' @noRd
risk_bands <- function(score, counts, followed) {
  size <- max(1, floor(min(sum(counts) / 50, sum(counts)^(1 / 3))))
  band <- quantile_bands(-score, counts, size)
  reached <- cpp_tally_codes(band, size, followed)
  joined <- rep(1L, size)
  held <- 0
  for (i in seq_len(size - 1)) {
    held <- held + reached[[i]]
    closes <- held >= 5 && sum(reached[-seq_len(i)]) >= 5
    joined[[i + 1]] <- joined[[i]] + closes
    held <- if (closes) 0 else held
  }
  joined[band]
}

#' @param counts A double vector, or `NULL`.
#' @param cells An integer vector, within each value of which they are ranked.
#' @return An integer vector: which of `size` equal parts each value is in. Tied
#'   values stay together.
#' @noRd
quantile_bands <- function(x, counts, size, cells = rep(1L, length(x))) {
  cpp_quantile_bands(
    as.double(x),
    counts,
    size,
    cells,
    max(cells, 0L, na.rm = TRUE)
  )
}

#' @return A flag: does censoring hide some of what a metric counts?
#' @noRd
is_hidden <- function(metric, source) {
  is_censored(source$columns) &&
    any(grepl("^(event|wrong)", metric_roles(list(metric))))
}

# The cap falls on a cluster's rows that count toward a metric, and each
# censored row's part falls on the others, whether they count or not.
check_uncapped <- function(source, metric, codes) {
  if (is.null(source$unit) || identical(metric$among, 1)) {
    return(invisible())
  }
  if (any(cap_shrinkage(source, codes, 1)[!is.na(codes)] < 1)) {
    refuse_combination(
      say("With censored rows, `{metric$name}`"),
      "a cap on clusters",
      "Give `cluster_cap = Inf`, for the rate of a typical row."
    )
  }
}

#' Each row's part in a ratio, under censoring
#'
#' For a metric of flags, each side of the threshold has its own curve, and so
#' has each side of a cutoff.
#' @inheritParams censoring_in
#' @return A list. For each row: its `num` and `den`, and whether it is `among`
#'   the rows of a region that has an estimate. Also each region's `heaviest`
#'   weight, and the `n` and the `total` that were seen.
#' @noRd
censored_parts <- function(source, metric, values, codes, size, mass) {
  check_uncapped(source, metric, codes)
  parts <- metric_values(metric, values)
  flags <- grep("^(flag|wrong)", metric_roles(list(metric)), value = TRUE)
  side <- if (length(flags) > 0) values[[sub("wrong", "flag", flags[[1]])]]
  cells <- if (is.null(side)) codes else codes + size * as.integer(side)
  if ("withheld" %in% metric_roles(list(metric))) {
    cells <- cells + 2L * size * values$withheld
  }
  if (!identical(metric$among, 1) && !"event" %in% all.vars(metric$among)) {
    cells[parts$among == 0] <- NA
  }
  # A sum of scores is known for every row, and so is the number of rows.
  weighed <- is_ranged(metric) &&
    !any(startsWith(all.vars(metric$den), "score"))
  found <- cpp_censored_ratio(
    followed_in(values, censoring_cells(source, values, cells), mass),
    codes,
    size,
    with_masses(parts, source),
    weighed
  )
  found$among <- if (any(found$void)) found$void[codes] %in% FALSE else TRUE
  found
}

#' @return A list from [new_tally()]. Its counts are of what was seen.
#' @noRd
tally_censored <- function(source, values, codes, size, metric, mass) {
  parts <- censored_parts(source, metric, values, codes, size, mass)
  # A row's value in a metric of flags follows its time alone, so many are
  # nearly alike. Pooling them moves a limit by about a millionth of its margin.
  pooled <- is_of_flags(metric) &&
    is_ranged(metric) &&
    is.null(source$unit) &&
    is.null(source$weight) &&
    length(codes) > most_unpooled_rows
  units <- tally_values(
    source,
    parts[c("num", "den", "among")],
    codes,
    size,
    replace(metric, "binary", FALSE),
    step = if (pooled) 2^-10 else 0
  )
  new_tally(
    parts$n,
    parts$total,
    metric,
    units$histogram,
    source$sampling,
    design = units$design,
    unseen = units$unseen,
    stands_for = parts$heaviest
  )
}

most_unpooled_rows <- 20000
