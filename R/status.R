# From limits to a status, and from each region's status to each row's answer.

status_levels <- c(
  "trusted",
  "undecided",
  "untrusted",
  "outside",
  "below cutoff",
  "missing"
)

#' @param limits A list of `lower` and `upper`.
#' @param least,most Numbers between which the truth must lie.
#' @return A factor.
#' @noRd
status_within <- function(limits, least = -Inf, most = Inf) {
  met <- limits$lower >= least & limits$upper <= most
  failed <- limits$upper < least | limits$lower > most
  new_factor(2L - met + failed, status_levels[1:3])
}

#' @inheritParams status_within
#' @return A logical vector: does each estimate itself meet its target? It is
#'   `NA` where there is none.
#' @noRd
is_on_target <- function(estimate, least = -Inf, most = Inf) {
  met <- estimate >= least & estimate <= most
  replace(met, rep_len(least == -Inf & most == Inf, length(met)), NA)
}

#' @param cutoff A double vector with the same number of cutoffs for each region
#'   in turn: one, or one for each label. It is `Inf` where none is certified.
#' @return A list from [rank_regions()]. A region answers if any cutoff does.
#' @noRd
rank_cutoffs <- function(cutoff, regions) {
  each <- matrix(cutoff, ncol = regions)
  lowest <- do.call(pmin, asplit(each, 1))
  ranked <- rank_regions(1L + (lowest == Inf), 1, cutoff = as.vector(lowest))
  replace(ranked, "cutoff", list(cutoff))
}

#' @param status A factor with `each` values for each region in turn.
#' @param upper,cutoff Double vectors that break ties, or `NULL`.
#' @return A list with a value for each region: its worst `status`, as a code;
#'   its `cutoff`, if any; and its `rank`, highest for the worst status and then
#'   the highest bound. It also has the `levels` of the codes.
#' @noRd
rank_regions <- function(status, each, upper = NULL, cutoff = NULL) {
  worst <- function(x) {
    if (each == 1) {
      return(x)
    }
    parts <- lapply(seq_len(each), function(i) {
      x[seq.int(i, by = each, length.out = length(x) / each)]
    })
    do.call(pmax, c(parts, na.rm = TRUE))
  }
  status <- worst(as.integer(status))
  # A region with nothing to meet is not trusted.
  status[is.na(status)] <- 2L
  sorted <- order(
    status,
    if (is.null(upper)) status else worst(upper),
    cutoff %||% status,
    -seq_along(status),
    method = "radix"
  )
  list(
    status = status,
    cutoff = cutoff,
    rank = replace(sorted, sorted, seq_along(sorted)),
    levels = status_levels
  )
}

#' @param standing A list from [rank_regions()].
#' @param sizes Each region's rows.
#' @param ... Passed to [leading_region()].
#' @return The number of rows that lie in trusted regions and in no other.
#' @noRd
rows_answered <- function(standing, layers, source, sizes, ...) {
  if (length(layers) > 1) {
    rows <- placeable_rows(source, layers)
    region <- leading_region(layers, rows, standing$rank, ...)
    sizes <- cpp_tally_codes(region, length(standing$status), rows$counts)
  }
  sum(sizes[standing$status == 1])
}

#' All the rows that a sample speaks of, where it is no fair picture of them
#'
#' @inheritParams tally_regions
#' @return `NULL`, or a list of their `source`, each region's `sizes`, and the
#'   `totals` if those are known.
#' @noRd
everyone_of <- function(source, outcome, layers) {
  if (!has_strata(source)) {
    return(source$sampling$held[["everyone"]])
  }
  roles <- base_roles(total_roles(outcome), outcome$derived)
  rows <- rows_in_memory(source, outcome, layers, roles)
  source <- as_population(rows$source)
  totals <- tally_regions(source, rows$outcome, layers, list())$totals
  list(source = source, sizes = totals$rows, totals = totals)
}

#' @param patterns A list from [tally_overlaps()], for an anytime fit.
#' @return The share of all the rows so far that would be answered.
#' @noRd
share_answered <- function(standing, layers, source, sizes, patterns = NULL) {
  if (is.null(patterns)) {
    return(rows_answered(standing, layers, source, sizes) / source$n)
  }
  rows <- new_source(patterns$codes, patterns$counts)
  codes_of <- function(i) patterns$codes[[i]]
  rows_answered(standing, layers, rows, sizes, codes_of = codes_of) / rows$n
}

#' @param totals A data frame from [tally_regions()].
#' @param metrics A list of the metrics that were certified.
#' @return For each region, a flag: would always giving one label do as well?
#' @noRd
has_no_skill <- function(totals, labels, metrics) {
  rows <- totals$rows
  roles <- metric_roles(metrics)
  commonest <- if (length(labels$levels) == 2) {
    pmax(totals$events, rows - totals$events)
  } else {
    totals$commonest
  }
  idle <- if ("wrong" %in% roles) {
    # Counts that stand for a population are not whole, and round differently.
    totals$wrong >= (rows - commonest) * (1 - 1e-12)
  } else {
    "flag" %in% roles & (totals$flagged == 0 | totals$flagged == rows)
  }
  idle %in% TRUE & rows > 0
}

set_levels <- function(labels) {
  paste0("{", c(labels$levels, toString(labels$levels)), "}")
}

label_sets <- function(
  labels,
  predicted,
  region,
  names,
  status,
  confidence = NULL,
  cutoff = NULL,
  levels = status_levels
) {
  answers <- cpp_answer_rows(
    region,
    status,
    predicted,
    length(labels$levels),
    confidence,
    cutoff,
    thread_count()
  )
  tibble::new_tibble(
    list(
      .pred_class = new_factor(answers$label, labels$levels),
      .pred_set = new_factor(answers$set, set_levels(labels)),
      .status = new_factor(answers$status, levels),
      .region = new_factor(region, names)
    ),
    nrow = length(region)
  )
}

#' Warn where clusters hide that too many of the rows are wrong
#'
#' @param names A character vector: each check's region.
#' @param status A factor.
#' @param rate Each check's plain mean over its rows, or `NA` if it has none.
#' @param least,most Its targets.
#' @return A string from [caution()], or `NULL`.
#' @noRd
check_plain_rates <- function(columns, names, status, rate, least, most) {
  off <- if (!is.null(columns$cluster)) {
    which(status == "trusted" & (rate < least | rate > most))
  }
  if (length(off) > 0) {
    caution(
      "plain_rate",
      c(
        "Trusted for a typical cluster, but off target over its rows: {shown}.",
        i = "Large clusters fare worse there. To certify the rate of a typical
             row, raise {.arg cluster_cap}."
      ),
      shown = name_some(
        sprintf(
          "%s (%s)",
          region_words(names[off]),
          format_number(rate[off], 3)
        ),
        3
      )
    )
  }
}

#' The same, for a table from [region_table()]
#' @noRd
check_plain_errors <- function(columns, table, alpha, out_of = table$n) {
  check_plain_rates(
    columns,
    table$region,
    table$status,
    table$errors / out_of,
    0,
    alpha
  )
}

#' @param region An integer vector: each row's.
#' @param ranked A list from [rank_regions()].
#' @return A tibble of `.status` and `.region`.
#' @noRd
status_columns <- function(region, layers, ranked) {
  status <- ranked$status[region]
  if (anyNA(status)) {
    status[is.na(status)] <- match("outside", ranked$levels)
  }
  tibble::tibble(
    .status = new_factor(status, ranked$levels),
    .region = new_factor(region, region_names(layers))
  )
}
