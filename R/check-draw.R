# What the columns that the labelled rows share with their population show of
# how they were drawn.

#' Count the values of each shared column, cell by cell
#'
#' A column is passed over if it has more values than there are labelled rows,
#' if it has changed since the draw, or if it only marks the rows that were
#' drawn.
#' @param known A list from [count_population()].
#' @param cells A list from [side_cells()].
#' @return A named list with two matrices for each column: the `rows` of the
#'   population and those `drawn`. Each has a row for each region's side, and a
#'   column for each value.
#' @noRd
count_shared_values <- function(sample, known, cells) {
  names <- shared_columns(sample, known$source$given)
  each <- lapply(rlang::set_names(names), function(name) {
    if (count_distinct(known$source, name) > sample$n) {
      return(NULL)
    }
    own <- value_text(get_column(sample$original, name))[sample$kept %||% TRUE]
    values <- unique(value_text(distinct_values(known$source, name)[[1]]))
    size <- length(values)
    if (size * length(known$rows) > 1e6 || !all(own %in% values)) {
      return(NULL)
    }
    within <- list(
      expr = as.symbol(name),
      size = size,
      place = function(x) match(value_text(as_plain(x, name)), values)
    )
    totals <- tally_regions(
      known$source,
      known$outcome,
      known$layers,
      list(),
      within
    )$totals
    by_value <- function(x) matrix(x, ncol = size, byrow = TRUE)
    rows <- rbind(
      by_value(totals$rows - totals$flagged),
      by_value(totals$flagged)
    )
    place <- length(known$rows) *
      (match(own, values) - 1L) +
      nrow(known$rows) * (cells$side - 1L)
    drawn <- Reduce(
      `+`,
      lapply(cells$region, function(region) {
        cpp_tally_codes(region + place, length(rows), sample$counts)
      })
    )
    drawn <- array(drawn, dim(rows))
    left <- colSums(rows - drawn) > 0
    records_draw <- all(values[left] %in% c(NA, "0")) && all(drawn[, left] == 0)
    if (all(drawn <= rows) && !records_draw) list(rows = rows, drawn = drawn)
  })
  Filter(Negate(is.null), each)
}

#' @param frame A data frame of the population's columns.
#' @return The names of those that the labelled rows have too, and that could
#'   have been strata.
#' @noRd
shared_columns <- function(sample, frame) {
  once <- function(x) names(x)[!vctrs::vec_duplicate_detect(names(x))]
  labelled <- c(
    sample$columns[c("truth", "drawn", "counts")],
    sample$recipe$truth$inputs
  )
  Filter(
    function(name) {
      both <- list(sample$original[[name]], frame[[name]])
      length(plain_columns(both)) == 2 &&
        !is_measurement(both[[1]]) &&
        !any(vapply(both, inherits, NA, measured_classes))
    },
    setdiff(
      intersect(once(sample$original), once(frame)),
      c("", unlist(labelled))
    )
  )
}

# A spreadsheet or a database may give a value back as another type.
value_text <- function(x) {
  found <- cpp_encode(x)
  text <- as_zero_one(as_text(x[found$first]))
  replace(text, text %in% "", NA)[found$codes]
}

#' Refuse rows without weights that are no simple sample of each cell
#'
#' A value's count in a cell is then hypergeometric. Its sum over the cells of a
#' layer is a sum of independent trials, whose tails are within the binomial's
#' (Hoeffding, 1956).
#' @param counts A list from [count_shared_values()].
#' @param layer An integer vector: the layer of each row of its matrices.
#' @noRd
check_simple_draw <- function(counts, layer) {
  least_p <- vapply(
    counts,
    function(x) {
      size <- rowSums(x$rows)
      n <- rowSums(x$drawn)
      tail_of <- function(k, ...) {
        stats::phyper(k, x$rows, size - x$rows, n, ...)
      }
      apart <- pmin(tail_of(x$drawn), tail_of(x$drawn - 1, lower.tail = FALSE))
      k <- rowsum(x$drawn, layer)
      due <- rowsum(x$rows * n / pmax(size, 1), layer)
      share <- pmin(due / pmax(rowSums(k), 1), 1)
      together <- pmin(
        stats::pbinom(k, rowSums(k), share),
        stats::pbinom(k - 1, rowSums(k), share, lower.tail = FALSE)
      )
      # Each has two sides, and the two kinds of test have equal shares.
      4 * min(apart * max(sum(x$rows > 0), 1), together * length(k))
    },
    0
  )
  if (any(least_p < level_of_a_sign(length(counts)))) {
    refuse(
      "population",
      c(
        "The labelled rows are unlike the population in {.field {name}}, so they
         are no simple sample of it.",
        i = "Keep the column {.field .weight} that {.fn draw_labels} gave them,
             or give the {.arg regions} that they were drawn by.",
        i = "If {.field {name}} was filled in after the draw, leave it out."
      ),
      name = names(which.min(least_p))
    )
  }
}

#' Find cells that pool strata which were drawn at one rate
#'
#' Their values are in the population's proportions to within one row, which a
#' simple draw would seldom be. Such a draw is independent binomial counts given
#' their total, which bounds that chance.
#' @inheritParams check_simple_draw
#' @return A logical vector with a value for each cell.
#' @noRd
is_too_even <- function(counts, layer) {
  each <- lapply(counts, function(x) {
    n <- rowSums(x$drawn)
    rate <- n / pmax(rowSums(x$rows), 1)
    due <- round(x$rows * rate, 9)
    near <- stats::pbinom(ceiling(due), x$rows, rate) -
      stats::pbinom(floor(due) - 1, x$rows, rate)
    chance <- rowSums(log(array(near, dim(due)))) -
      stats::dbinom(n, rowSums(x$rows), rate, log = TRUE)
    even <- rowSums(abs(x$drawn - due) >= 1) == 0
    all_of <- function(x) stats::ave(x, layer, FUN = sum)
    level <- level_of_a_sign(2 * length(counts) * max(layer))
    alone <- even & chance < log(level_of_a_part(level, length(layer)))
    together <- all_of(1 - even) == 0 & all_of(pmin(chance, 0)) < log(level)
    alone | together
  })
  Reduce(`|`, each, FALSE)
}

#' @param cells A list from [side_cells()].
#' @return A logical matrix by region and side: do a cell's rows have several
#'   values of the `.stratum` that [draw_labels()] gave them?
#' @noRd
pools_strata <- function(sample, cells, layers) {
  stratum <- sample$original[[".stratum"]][sample$kept %||% TRUE] %||% 1
  first <- lapply(cells$region, function(region) {
    keys <- vctrs::data_frame(
      region = region,
      side = cells$side,
      stratum = stratum
    )
    replace(region, vctrs::vec_duplicate_id(keys) != seq_along(region), NA)
  })
  side_counts(list(side = cells$side, region = first), layers, NULL) > 1
}

#' Refuse scores that were rounded, where that may have changed a row's side
#'
#' @param sure A logical vector: the rows whose weights bear out their side.
#' @noRd
check_rounded_scores <- function(sample, outcome, population, sure) {
  threshold <- outcome$threshold
  if (is.null(outcome$roles$score) || !isTRUE(is.finite(threshold))) {
    return(invisible())
  }
  score <- role_values(outcome, rows_of(sample))$score
  digits <- Find(function(digits) all(round(score, digits) == score), 0:6)
  if (is.null(digits)) {
    return(invisible())
  }
  landed <- round(threshold, digits)
  x <- as.symbol(sample$columns$estimate)
  crossing <- bquote(
    abs(.(x) - .(landed)) <= .(10^-digits / 2) &
      (.(x) > .(threshold)) != .(landed > threshold)
  )
  doubtful <- score == landed & !sure
  if (any(doubtful) && sum_rows(population, list(crossing)) > 0) {
    refuse(
      "population",
      c(
        "{.field {name}} has been rounded to {landed} {where}, which may have
         moved a row across the threshold, {threshold}.",
        i = "Join the labels to the population's own scores, by an id."
      ),
      name = sample$columns$estimate,
      landed = landed,
      threshold = threshold,
      where = where_bad(doubtful, sample)
    )
  }
}
