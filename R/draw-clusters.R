#' Draw whole clusters, each with the same chance
#'
#' @param source A list from [new_source()], with a `cluster`.
#' @param n A whole number of clusters.
#' @param population The user's table.
#' @return A tibble of their rows, with each cluster's together.
#' @noRd
draw_clusters <- function(source, layers, n, population) {
  if (!is.null(source$columns$estimate) || !is_everywhere(layers)) {
    refuse_combination(
      "`cluster`",
      "`estimate` or `regions`",
      "A cluster may lie on both sides, or in several regions. Leave them out,
       for a simple draw of clusters."
    )
  }
  name <- source$columns$cluster
  ids <- distinct_values(source, name)
  if (n > nrow(ids)) {
    refuse(
      "argument",
      "{.arg n} counts clusters, so it must be at most {most}, not {n}.",
      most = format_count(nrow(ids)),
      n = format_count(n)
    )
  }
  # In one order, so that a seed repeats the draw.
  drawn <- ids[[1]][stable_order(ids)][sample.int(nrow(ids), n)]
  db <- source$db
  rows <- if (is.null(db)) {
    vctrs::vec_slice(source$original, source$kept %||% seq_len(source$n))
  } else {
    own <- sql_keep(sql_name(names(db$frame), db))
    wanted <- sql_is_in(sql_id(name, db), drawn, db)
    sql_fetch(sql_group(own, db$from, NULL, wanted), db)
  }
  place <- vctrs::vec_match(get_column(rows, name), drawn)
  at <- order(place, na.last = NA)
  add_columns(
    vctrs::vec_slice(rows, at),
    list(.weight = rep(nrow(ids) / n, length(at)), .drawn_cluster = place[at]),
    if (is.null(db)) population else rows
  )
}
