#' Count each region's outcomes
#'
#' @param layers A list from [freeze_regions()].
#' @param rows A list from [new_rows()].
#' @param truth,predicted Integer vectors of label codes.
#' @param event The code of the event, or `NA`.
#' @return A list from [visit_layers()].
#' @noRd
tally_outcomes <- function(
  layers,
  rows,
  truth,
  predicted,
  event = NA_integer_
) {
  visit_layers(layers, rows, function(codes, size) {
    vctrs::new_data_frame(
      cpp_tally_outcomes(codes, size, truth, predicted, event, rows$counts)
    )
  })
}

#' Count the rows in each combination of overlapping regions
#'
#' An anytime fit keeps these, to know the share of all its rows that it answers
#' after the statuses change.
#' @param earlier The patterns so far, or `NULL`.
#' @return A list: `codes`, a data frame with a column for each layer; `counts`.
#' @noRd
tally_patterns <- function(layers, rows, earlier = NULL) {
  codes_of <- function(layer, rows) locate(layer, rows)$codes
  distinct <- cpp_encode(codes_of(layers[[1]], rows))
  for (layer in layers[-1]) {
    distinct <- cross_codes(distinct, codes_of(layer, rows))
  }
  counts <- cpp_tally_codes(distinct$codes, length(distinct$first), rows$counts)
  codes <- lapply(layers, function(layer) codes_of(layer, rows)[distinct$first])
  names(codes) <- paste0("layer", seq_along(layers))
  codes <- vctrs::vec_rbind(earlier$codes, vctrs::new_data_frame(codes))
  merged <- distinct_rows(codes)
  list(
    codes = vctrs::vec_slice(codes, merged$first),
    counts = cpp_tally_codes(
      merged$codes,
      length(merged$first),
      c(earlier$counts, counts)
    )
  )
}

tally_rows <- function(layers, rows) {
  visit_layers(layers, rows, function(codes, size) {
    vctrs::data_frame(n = cpp_tally_codes(codes, size, rows$counts))
  })
}

#' @param event A logical vector.
#' @return A list with the `n` and the `events` of each code.
#' @noRd
tally_events <- function(codes, size, event, counts = NULL) {
  tally <- cpp_tally_outcomes(codes, size, event, event, 1L, counts)
  list(n = tally$rows, events = tally$events)
}
