#' What an anytime fit keeps, so that rows can be added to it
#'
#' @param found A list from [tally_regions()], with any earlier rows merged in.
#' @param earlier The fit so far, or `NULL`.
#' @return A list of the `counts`, the `patterns` of regions, what has been
#'   `seen`, and any `cautions`.
#' @noRd
anytime_memory <- function(rows, found, earlier) {
  seen <- remember_rows(rows, earlier$seen)
  list(
    counts = found[c("outcomes", "tallies")],
    patterns = if (length(found$layers) > 1) {
      tally_patterns(found$layers, rows, earlier$patterns)
    } else {
      list(
        codes = vctrs::data_frame(layer1 = NA_integer_),
        counts = row_total(rows) + sum(earlier$patterns$counts)
      )
    },
    seen = seen[c("batches", "clusters")],
    cautions = seen$cautions
  )
}
