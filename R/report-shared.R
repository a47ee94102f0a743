# What several fits assume, or do not promise, is said once.

#' @param each A list with a character vector for each fit.
#' @return A list, named by each sentence that several fits have, or the only
#'   one: the numbers of those fits.
#' @noRd
shared_sentences <- function(each) {
  each <- lapply(each, unique)
  text <- as.character(unlist(each))
  owners <- split(
    rep(seq_along(each), lengths(each)),
    factor(text, unique(text))
  )
  owners[lengths(owners) >= min(2, length(each))]
}

shared_lines <- function(title, shared, titles) {
  scope <- function(owners) {
    if (length(owners) == length(titles)) {
      "Every result:"
    } else if (length(owners) > length(titles) / 2) {
      paste0("Every result but ", join_words(quote_text(titles[-owners])), ":")
    } else {
      paste0(join_words(quote_text(titles[owners])), ":")
    }
  }
  groups <- lapply(unique(shared[order(-lengths(shared))]), function(owners) {
    c(
      paragraphs(if (length(titles) > 1) scope(owners)),
      bullets(names(Filter(function(x) identical(x, owners), shared)))
    )
  })
  c(if (length(groups) > 0) heading(2, title), unlist(groups))
}
