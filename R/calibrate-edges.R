# Each edge makes two slots: the edge itself, and the gap up to the next. Rows
# are counted by slot, and a bin is a run of slots.

most_default_bins <- 100

#' @param n A double vector of each region's rows.
#' @param bins The user's number, or `NULL`.
#' @noRd
bins_for <- function(n, bins) {
  wanted <- bins %||% findInterval(n, seq_len(most_default_bins)^3)
  pmax(1, pmin(wanted, floor((n + 1) / 2)))
}

#' @param size The number of regions.
#' @param ends The outer edges.
#' @param region An integer vector, or `NULL` for the whole domain.
#' @return A data frame of `region`, `value`, and `apart`: must the rows on the
#'   edge be kept out of the gaps beside it, because they chose it?
#' @noRd
lay_edges <- function(size, ends, plan, score, region, counts = NULL) {
  fixed <- plan$breaks %||% ends
  check_bin_count(size * (length(fixed) - 1))
  edges <- vctrs::data_frame(
    region = rep(seq_len(size), each = length(fixed)),
    value = rep(fixed, size),
    apart = FALSE
  )
  if (!is.null(plan$breaks)) {
    return(edges)
  }
  n <- if (is.null(region)) {
    sum(counts %||% length(score))
  } else {
    cpp_tally_codes(region, size, counts)
  }
  bins <- bins_for(n, plan$bins)
  check_bin_count(sum(bins))
  found <- cpp_uniform_mass_edges(score, region, counts, bins)
  edges <- vctrs::vec_rbind(
    # A tie at the lowest end has no gap below it to close, so it is a bin.
    vctrs::data_frame(
      !!!found,
      apart = is.null(plan$split) | found$value == ends[[1]]
    ),
    edges
  )
  edges$value <- edges$value + 0
  edges <- vctrs::vec_slice(
    edges,
    vctrs::vec_unique_loc(edges[c("region", "value")])
  )
  vctrs::vec_slice(edges, order(edges$region, edges$value))
}

score_slots <- function(edges, score, region) {
  cpp_place_scores(score, region, edges$value, tabulate(edges$region))
}

#' Gather slots into bins
#'
#' @param n A double vector: each slot's rows.
#' @return A list. For each slot: its `bin`, or `NA`; and `lone`, is it an edge
#'   with one row? For each bin: `region`, `from`, `to` and `label`.
#' @noRd
slot_bins <- function(edges, n) {
  weave <- vctrs::vec_interleave
  first <- !duplicated(edges$region)
  last <- !duplicated(edges$region, fromLast = TRUE)
  lone <- weave(edges$apart, FALSE) & n == 1
  used <- weave(TRUE, !last) & !lone
  starts <- weave(first | edges$apart, !first | edges$apart) & used
  bin <- replace(cumsum(starts), !used, NA)
  begin <- which(starts)
  end <- which(used & !duplicated(bin, fromLast = TRUE))
  from <- edges$value[(begin + 1) %/% 2]
  to <- edges$value[end %/% 2 + 1]
  list(
    bin = bin,
    lone = lone,
    region = edges$region[(begin + 1) %/% 2],
    from = from,
    to = to,
    label = bin_labels(from, to, begin %% 2 == 1, end %% 2 == 1)
  )
}

bin_labels <- function(from, to, closed_left, closed_right) {
  ends <- unique(c(from, to))
  digits <- Find(
    function(digits) !anyDuplicated(format_number(ends, digits)),
    3:16
  ) %||%
    17
  from_text <- format_number(from, digits)
  ifelse(
    from == to,
    from_text,
    paste0(
      ifelse(closed_left, "[", "("),
      from_text,
      ", ",
      format_number(to, digits),
      ifelse(closed_right, "]", ")")
    )
  )
}

check_bin_count <- function(count) {
  if (count > most_regions) refuse_size(count, most_regions, "bins")
}
