# How two samples share their rows over one feature's bins or categories.

#' @param source The new rows.
#' @param reference,aside Sources in memory: the whole reference, and the part
#'   of it that fixes the cuts.
#' @param time A list from [read_samples()].
#' @return A list of three lists from [new_shares()]: those that are `shown`,
#'   those that are `tested`, and the `bins` of the PSI. It says whether they
#'   are of `categories`. It may have a `note`; the share of the reference's
#'   rows that are `lone` in their category; and each period's share that is
#'   `outside` the reference's range.
#' @noRd
count_shift <- function(source, reference, aside, name, time) {
  old <- rows_of(reference)[[name]]
  if (type_of(old) %in% c("text", "logical") && has_value(old)) {
    rows <- feature_rows(source, reference, name, time)
    count_categories(rows, reference, aside, name, time)
  } else {
    count_cuts(source, reference, aside, name, time)
  }
}

#' @param new A matrix of counts, with a column for each period.
#' @param old A double vector: the reference's count for each of its rows.
#' @param n,m The rows of each period, and of the reference.
#' @param where A character vector that names each row.
#' @noRd
new_shares <- function(new, old, n, m, where = NULL) {
  mget(names(formals()))
}

missing_category <- "(missing)"

#' @param codes An integer vector, from 1 to `size` or missing.
#' @param rows A list with any `counts` and `period` of each.
#' @return A matrix with a column for each period, and a row for each code. A
#'   last row counts the missing.
#' @noRd
count_codes <- function(codes, size, rows, periods = 1L) {
  size <- size + 1L
  if (size * as.double(periods) > most_cells) {
    refuse_size(size * as.double(periods), most_cells, "categories by periods")
  }
  if (anyNA(codes)) {
    codes[is.na(codes)] <- size
  }
  if (periods > 1) {
    codes <- codes + size * (rows$period - 1L)
  }
  matrix(cpp_tally_codes(codes, size * periods, rows$counts), size)
}

#' @param rows A list from [feature_rows()].
#' @inherit count_shift return
#' @noRd
count_categories <- function(rows, reference, aside, name, time) {
  values <- list(rows_of(reference)[[name]], rows$x, rows_of(aside)[[name]])
  found <- lapply(values, encode_text, name, TRUE)
  text <- unique(c(found[[1]]$text, found[[2]]$text))
  text <- text[!is.na(text)]
  text <- text[stable_order(list(text))]
  count <- function(found, ...) {
    codes <- cpp_recode(found$codes, match(found$text, text))
    count_codes(codes, length(text), ...)
  }
  new <- count(found[[2]], rows, length(time$periods))
  old <- c(count(found[[1]], reference))
  early <- c(count(found[[3]], aside))
  # Many new categories may each be small, so they are also taken together.
  with_unknown <- function(old, known, where = NULL) {
    unknown <- c(utils::head(known, -1) == 0, FALSE)
    new_shares(
      rbind(new, colSums(new[unknown, , drop = FALSE])),
      c(old, sum(old[unknown])),
      colSums(new),
      sum(old),
      where
    )
  }
  alike <- lookalikes(text)
  list(
    shown = with_unknown(
      old,
      old,
      c(text, missing_category, "(new categories)")
    ),
    tested = with_unknown(old - early, early),
    bins = new_shares(new, old, colSums(new), sum(old)),
    categories = TRUE,
    lone = sum(utils::head(old, -1) == 1) / sum(old),
    note = if (length(alike) > 0) {
      say(
        "Categories of {name} differ only in case or spaces, and are counted
         apart: {name_some(quote_text(alike), 4)}."
      )
    }
  )
}

#' @inherit count_shift
#' @noRd
count_cuts <- function(source, reference, aside, name, time) {
  numbers <- function(x) {
    if (type_of(x) == "text") {
      ifelse(find_missing(x) | is.na(x), NA_real_, 0)
    } else {
      as.double(x)
    }
  }
  old <- rows_of(reference)[[name]]
  values <- numbers(old)
  early <- numbers(rows_of(aside)[[name]])
  shown <- deciles(values, reference$counts)
  tested <- deciles(early, aside$counts)
  range <- if (length(shown) > 0) cpp_range(values)
  cuts <- sort(unique(c(shown, tested, range)))
  count <- function(x, ...) {
    count_codes(cpp_slots(x, cuts), 2L * length(cuts) + 1L, ...)
  }
  rows <- feature_rows(source, reference, name, time, cuts)
  new <- count(numbers(rows$x), rows, length(time$periods))
  whole <- count(values, reference)
  # Of the slots, which lie below, on and above the cuts in turn.
  shares_in <- function(sets, old, where = NULL) {
    new_shares(sets %*% new, c(sets %*% old), colSums(new), sum(old), where)
  }
  on <- function(own) 2L * match(own, cuts)
  slots <- seq_len(nrow(new))
  up_to <- function(own) {
    rbind(outer(c(on(own), on(own) - 1L), slots, ">="), slots == nrow(new))
  }
  ends <- c(if (length(shown) == 1) on(shown) - 1L, on(shown), nrow(new) - 1L)
  bin <- findInterval(slots, ends, left.open = TRUE)
  text <- cut_text(shown, old)
  list(
    shown = shares_in(
      up_to(shown),
      whole,
      c(sprintf("<= %s", text), sprintf("< %s", text), missing_category)
    ),
    tested = shares_in(up_to(tested), whole - count(early, aside)),
    bins = shares_in(outer(unique(bin), bin, "=="), whole),
    categories = FALSE,
    outside = if (!is.null(range)) {
      beyond <- slots < on(range[[1]]) | slots > on(range[[2]])
      colSums(new[beyond & slots < nrow(new), , drop = FALSE]) / colSums(new)
    }
  )
}

#' @param x A double vector, which may have missing values.
#' @param counts A double vector, or `NULL`.
#' @return The distinct deciles of the rest, as [stats::quantile()] gives them.
#' @noRd
deciles <- function(x, counts) {
  if (anyNA(x)) {
    counts <- counts[!is.na(x)]
    x <- x[!is.na(x)]
  }
  if (length(x) == 0) {
    return(double())
  }
  at <- 1 + (sum(counts %||% length(x)) - 1) * (1:9 / 10)
  ranks <- sort(unique(c(floor(at), ceiling(at))))
  found <- cpp_order_statistics(x, counts, ranks)
  low <- found[match(floor(at), ranks)]
  high <- found[match(ceiling(at), ranks)]
  part <- at - floor(at)
  sort(unique(ifelse(low == high, low, (1 - part) * low + part * high)))
}

#' @param type A vector of the feature's own type.
#' @return The cuts as text, with enough figures to tell them apart.
#' @noRd
cut_text <- function(cuts, type) {
  if (inherits(type, c("Date", "POSIXct"))) {
    return(as_text(vctrs::vec_restore(floor(cuts), type)))
  }
  whole <- cuts == floor(cuts) & abs(cuts) < 1e15
  apart <- function(digits) !anyDuplicated(signif(cuts, digits))
  digits <- Find(apart, 4:15) %||% 17
  # Rows may be tied at a round value, so that is given in full.
  ifelse(
    whole | cuts == signif(cuts, 9),
    as_text(cuts),
    format_number(cuts, digits)
  )
}
