# The end of a report: assumptions, method and settings. What several fits
# assume, or do not promise, is said once.

#' @inheritParams front_page
#' @noRd
appendix_lines <- function(fits, titles, words) {
  shared <- function(title, part) {
    shared_lines(title, lapply(words, `[[`, part), titles)
  }
  methods <- Map(
    function(fit, title, words) {
      c(
        heading(3, say("Method and settings: {title}")),
        paragraphs(sentences(Filter(
          function(note) !startsWith(note, "n_needed"),
          setdiff(words$notes, words$assumes)
        ))),
        bullets(analyst_remarks(fit, words)),
        scrolling(markdown_table(settings_table(fit)))
      )
    },
    fits,
    titles,
    words
  )
  c(
    heading(2, "Appendix"),
    paragraphs(if (length(fits) > 1) joint_confidence(fits)),
    shared("What the results assume", "assumes"),
    shared("What the results do not promise", "caveats"),
    unlist(methods),
    heading(3, "Versions"),
    paragraphs(c(versions_text(), fingerprint_text))
  )
}

#' @param each A list with a character vector of sentences for each fit.
#' @return Lines that give each sentence once, under the fits that have it.
#' @noRd
shared_lines <- function(title, each, titles) {
  each <- lapply(each, unique)
  text <- as.character(unlist(each))
  owners <- split(
    rep(seq_along(each), lengths(each)),
    factor(text, unique(text))
  )
  scope <- function(fits) {
    if (length(fits) == length(titles)) {
      "Every result:"
    } else if (length(fits) > length(titles) / 2) {
      say("Every result but {join_words(quote_text(titles[-fits]))}:")
    } else {
      say("{join_words(quote_text(titles[fits]))}:")
    }
  }
  groups <- lapply(unique(owners[order(-lengths(owners))]), function(fits) {
    c(
      paragraphs(if (length(titles) > 1) scope(fits)),
      bullets(names(Filter(function(x) identical(x, fits), owners)))
    )
  })
  c(if (length(groups) > 0) heading(3, title), unlist(groups))
}

settings_table <- function(fit) {
  shown <- c(
    given_settings(fit),
    list("fitted by" = paste("vouch", fit$package_version))
  )
  for (name in intersect(c("metric", "maximise"), names(shown))) {
    shown[[name]] <- plain_words(shown[[name]])
  }
  data.frame(
    setting = gsub("_", " ", names(shown)),
    choice = sub(
      "^Inf$",
      "none",
      vapply(shown, function(x) toString(as_text(x)), "")
    ),
    row.names = NULL
  )
}

joint_confidence <- function(fits) {
  delta <- sum(vapply(fits, `[[`, 0, "delta"))
  proved <- all(
    vapply(fits, `[[`, "", "guarantee") %in% proved_guarantees,
    !"none" %in% lapply(fits, `[[`, "adjust"),
    !vapply(fits, is_void, NA)
  )
  sentences(
    "Each guarantee stands on its own.",
    if (proved && delta < 1) {
      say("They all hold together with at least {format_confidence(delta)}.")
    }
  )
}

versions_text <- function() {
  say(
    "Written by vouch {getNamespaceVersion('vouch')} on R {getRversion()} with
     ggplot2 {getNamespaceVersion('ggplot2')} and pandoc
     {rmarkdown::pandoc_version()}. The proof of each guarantee is in the
     package's vignette, Guarantees and their proofs."
  )
}

fingerprint_text <- paste(
  "A fingerprint is of the whole table that was given, but for its list",
  "columns. It changes with the values, but not with the order of the rows or",
  "of the columns."
)
