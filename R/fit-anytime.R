#' What an anytime fit keeps, so that rows can be added to it
#'
#' @param batch A list from [tally_regions()], of the new rows.
#' @param earlier The fit so far, or `NULL`.
#' @return A list of the `counts`, the `patterns` of regions, what has been
#'   `seen`, and any `cautions`.
#' @noRd
anytime_memory <- function(source, batch, earlier) {
  seen <- remember_rows(source, batch$totals, earlier$seen)
  list(
    counts = merge_counts(batch, earlier$counts),
    patterns = if (length(batch$layers) > 1) {
      tally_overlaps(
        batch$layers,
        placeable_rows(source, batch$layers),
        earlier$patterns
      )
    } else {
      list(
        codes = vctrs::data_frame(layer1 = NA_integer_),
        counts = sum(source$n, earlier$patterns$counts)
      )
    },
    seen = seen[c("batches", "clusters")],
    cautions = seen$cautions
  )
}

#' Keep what shows whether a row or a cluster comes again
#'
#' @param totals A data frame of counts, which stands for a database's rows.
#' @param earlier The result for the batches so far, or `NULL`.
#' @return A list of `batches`, `clusters` and `cautions`.
#' @noRd
remember_rows <- function(source, totals, earlier) {
  name <- source$columns$cluster
  clusters <- if (!is.null(name)) {
    check_new_clusters(
      distinct_values(source, name)[[1]],
      earlier$clusters,
      name
    )
  }
  c(note_batch(source, totals, earlier$batches), list(clusters = clusters))
}

#' Count the rows in each combination of overlapping regions
#'
#' An anytime fit keeps these, to know the share of all its rows that it answers
#' after the statuses change.
#' @param earlier The patterns so far, or `NULL`.
#' @return A list: `codes`, a data frame with a column for each layer; `counts`.
#' @noRd
tally_overlaps <- function(layers, source, earlier) {
  codes_of <- function(layer) locate(layer, source)$codes
  distinct <- cpp_encode(codes_of(layers[[1]]))
  for (layer in layers[-1]) {
    distinct <- cross_codes(distinct, codes_of(layer))
  }
  counts <- cpp_tally_codes(
    distinct$codes,
    length(distinct$first),
    source$counts
  )
  codes <- numbered(
    lapply(layers, function(layer) codes_of(layer)[distinct$first]),
    "layer"
  )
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
