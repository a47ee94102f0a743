#' Place rows in the regions of one layer
#'
#' @param layer A layer from [freeze_regions()].
#' @param source A list from [new_source()].
#' @return A list: `codes`, each row's region in the layer or `NA`; and `layer`,
#'   which has its `names` from the first rows that it meets.
#' @noRd
locate <- function(layer, source) {
  if (is_everywhere(list(layer))) {
    layer$names <- names(layer$terms)
    return(list(layer = layer, codes = rep.int(1L, nrow(rows_of(source)))))
  }
  values <- lapply(layer$terms, term_values, source = source)
  if (layer$kind == "condition") {
    layer$names <- names(layer$terms)
    codes <- condition_codes(values[[1]], layer$names)
  } else {
    distinct <- distinct_rows(values)
    values <- lapply(values, function(x) unname(x[distinct$first]))
    if (is.null(layer$names)) {
      layer <- list_groups(layer, values)
    } else {
      values <- Map(
        conform_group,
        values,
        layer$values,
        layer$keys,
        names(values)
      )
    }
    keys <- group_keys(values)
    Map(check_encoding, keys, names(keys))
    group <- vctrs::vec_match(keys, group_keys(layer$keys))
    codes <- cpp_recode(distinct$codes, group)
  }
  unplaced <- unlist(lapply(layer$terms, unplaced_rows, source = source))
  if (length(unplaced) > 0) {
    codes[unplaced] <- NA_integer_
  }
  list(layer = layer, codes = codes)
}

condition_codes <- function(holds, name) {
  if (!is.logical(holds)) {
    refuse(
      "regions",
      c(
        "Region {.val {name}} must be TRUE or FALSE for each row, not
       {.cls {class}}.",
        i = "Write a comparison, or use {.fn regions_by} for each value."
      ),
      name = name,
      class = class(holds)[[1]]
    )
  }
  cpp_holding_codes(holds)
}

#' @param columns A list of vectors of one length.
#' @return A list: each row's `codes`, and the `first` row of each code.
#' @noRd
distinct_rows <- function(columns) {
  Reduce(cross_codes, columns[-1], cpp_encode(columns[[1]]))
}

cross_codes <- function(distinct, x) {
  more <- cpp_encode(x)
  cpp_encode(distinct$codes * (length(more$first) + 1) + more$codes)
}

#' Visit each layer's rows in turn
#'
#' @param visit A function of a layer's codes and its number of regions, which
#'   returns a data frame with one row a region.
#' @param stack A function that joins a list of such results.
#' @return A list: the `layers` with their groups listed, and the stacked
#'   `results`.
#' @noRd
visit_layers <- function(layers, source, visit, stack = stack_frames) {
  results <- vector("list", length(layers))
  for (i in seq_along(layers)) {
    located <- locate(layers[[i]], source)
    layers[[i]] <- located$layer
    results[[i]] <- visit(located$codes, length(located$layer$names))
  }
  check_region_list(layers)
  list(layers = layers, results = stack(results))
}

#' @return The layers, with their groups listed.
#' @noRd
list_layers <- function(layers, source) {
  visit_layers(layers, source, function(codes, size) NULL, identity)$layers
}

stack_frames <- function(frames) {
  vctrs::vec_rbind(!!!unname(frames))
}

check_region_list <- function(layers) {
  names <- region_names(layers)
  if (length(names) > most_regions) {
    refuse_size(length(names), most_regions, "regions")
  }
  check_region_names(names)
}

#' For each row, the region of the highest rank among those that hold it
#'
#' @param rank An integer vector with a distinct value for each region.
#' @param codes_of A function that gives the codes of the layer with this index.
#' @return An integer vector, `NA` for a row in no region.
#' @noRd
leading_region <- function(
  layers,
  source,
  rank,
  codes_of = function(i) locate(layers[[i]], source)$codes
) {
  if (length(layers) == 1) {
    return(codes_of(1))
  }
  offsets <- cumsum(c(0L, layer_sizes(layers)))
  highest <- rep(NA_integer_, nrow(rows_of(source)))
  for (i in seq_along(layers)) {
    highest <- pmax(highest, rank[offsets[[i]] + codes_of(i)], na.rm = TRUE)
  }
  order(rank)[highest]
}

#' For each row, the first region that holds it
#'
#' Regions that were disjoint in fitting may still overlap on a new row. The
#' sample was just as much a sample of "this region and no earlier one".
#' @noRd
first_region <- function(layers, source) {
  leading_region(layers, source, rev(seq_along(region_names(layers))))
}

#' List the groups of regions that may not overlap, and place the rows
#'
#' @param job A string that names what needs them disjoint.
#' @return A list of `layers` and each row's `region`.
#' @noRd
assign_disjoint <- function(layers, source, job) {
  region <- NULL
  offset <- 0L
  for (i in seq_along(layers)) {
    located <- locate(layers[[i]], source)
    layers[[i]] <- located$layer
    codes <- if (i == 1) located$codes else located$codes + offset
    offset <- offset + length(located$layer$names)
    if (i > 1) {
      check_no_overlap(region, codes, layers, source, job)
    }
    region <- if (i == 1) codes else pmin(region, codes, na.rm = TRUE)
  }
  check_region_names(region_names(layers))
  list(layers = layers, region = region)
}

check_no_overlap <- function(region, codes, layers, source, job) {
  both <- !is.na(region) & !is.na(codes)
  if (any(both)) {
    at <- which(both)[[1]]
    refuse(
      "overlap",
      c(
        "{job} needs regions that do not overlap, but {.val {pair}} do,
         {where}.",
        i = "Use one {.fn regions_by}, or conditions that exclude each other."
      ),
      job = job,
      where = where_bad(both, source),
      pair = region_names(layers)[c(region[[at]], codes[[at]])]
    )
  }
}
