# The search sees each feature as at most 64 bins, the last for missing values.
missing_bin <- 63L
most_cuts <- 62L
# Enough to place so few cuts; sorting more would only take time.
rows_for_cuts <- 25000

#' Bin a feature, looking only at the rows of the search
#'
#' @param search An integer vector of the rows of `source`.
#' @param held The source of the held-out rows, if `source` is a guide's.
#' @return A list: `name`; `bin`, a raw vector; `size`; `ordered`; `gaps`, does
#'   any row lack a value?; `gaps_seen`, does a searched one?; and either the
#'   `cuts` or the `levels` of its bins.
#' @noRd
bin_feature <- function(name, source, search, held = source) {
  column <- rows_of(source)[[name]]
  x <- column[search]
  codes <- category_codes(x, held$given[[name]])
  labelled <- !is.null(codes)
  feature <- if (is.character(x) || is.factor(x) || is.logical(x) || labelled) {
    bin_categories(x, name)
  } else {
    bin_numbers(x)
  }
  feature$bin <- as.raw(replace(feature$bin, is.na(feature$bin), missing_bin))
  c(
    feature,
    list(
      name = name,
      gaps = anyNA(column) || anyNA(rows_of(held)[[name]]),
      gaps_seen = anyNA(x),
      codes = codes,
      type = empty_column(x)
    )
  )
}

#' @param x Some of a column's values.
#' @param given The column as the user gave it.
#' @return Its codes, named by their labels, if every value has one.
#' @noRd
category_codes <- function(x, given) {
  codes <- value_labels(given)
  if (length(codes) > 0 && all(is.na(x) | x %in% codes)) codes
}

bin_numbers <- function(x) {
  unit <- if (inherits(x, "POSIXct")) 86400 else 1
  numbers <- as.double(x)
  every <- ceiling(length(x) / rows_for_cuts)
  cuts <- round_cuts(numbers[seq(1, length(x), by = every)] / unit)
  cuts <- if (inherits(x, "Date")) unique(floor(cuts)) else cuts * unit
  if (inherits(x, "POSIXct")) {
    cuts <- round(cuts)
  }
  # What is printed has 15 digits, and must be what is tested.
  cuts <- unique(as.double(sprintf("%.15g", cuts)))
  list(
    bin = findInterval(numbers, cuts, left.open = TRUE),
    size = length(cuts) + 1L,
    ordered = TRUE,
    cuts = cuts
  )
}

# Near each of some evenly spaced quantiles, the number with the fewest digits.
round_cuts <- function(x) {
  x <- sort(x[is.finite(x)])
  values <- unique(x)
  starts <- if (length(values) <= most_cuts + 1) {
    values
  } else {
    unique(x[ceiling(
      length(x) * (seq_len(most_cuts + 1) - 0.5) / (most_cuts + 1)
    )])
  }
  if (length(starts) < 2) {
    above <- values[values > max(starts, -Inf)]
    below <- rev(values[values < min(starts, Inf)])
    return(c(
      numeric(),
      if (length(below) > 0) roundest(below[[1]], starts),
      if (length(above) > 0) roundest(starts, above[[1]])
    ))
  }
  low <- utils::head(starts, -1)
  # A value that many rows share stays a cut of its own.
  tied <- findInterval(low, x) - findInterval(low, x, left.open = TRUE) >
    length(x) / 20
  high <- ifelse(tied, values[match(low, values) + 1], starts[-1])
  sort(unique(mapply(roundest, low, high)))
}

#' @return The number with the fewest digits from `low` up to, not with, `high`.
#' @noRd
roundest <- function(low, high) {
  steps <- 10^(ceiling(log10(max(abs(low), abs(high)))) - 0:14)
  options <- as.numeric(sprintf(
    "%.15g",
    c(ceiling(signif(low / steps, 14)) * steps, low)
  )) +
    0
  fits <- is.finite(options) & options >= low & options < high
  options[[c(which(fits), length(options))[[1]]]]
}

bin_categories <- function(x, name) {
  cautions <- check_not_number_text(x, name)
  found <- encode_text(x, name, with_codes = TRUE)
  text <- as_text(found$values)
  check_group_text(x, found$text, name)
  ordered <- is.ordered(x) && nlevels(x) <= most_cuts && !anyNA(levels(x))
  levels <- if (ordered) {
    as_text(levels(x))
  } else {
    common_levels(text[found$codes])
  }
  bin <- match(text, levels, nomatch = length(levels) + 1L) - 1L
  bin[is.na(text)] <- NA
  list(
    bin = bin[found$codes],
    size = length(levels),
    ordered = ordered,
    levels = levels,
    cautions = cautions
  )
}

common_levels <- function(text) {
  counts <- vctrs::vec_count(text[!is.na(text)], sort = "none")
  counts <- counts[order(-counts$count, counts$key, method = "radix"), ]
  sort(utils::head(counts$key[counts$count >= 3], most_cuts), method = "radix")
}
