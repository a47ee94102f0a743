#' Make text stay text in Markdown
#'
#' Character references are safe in every dialect; a backslash before a bracket
#' would start mathematics in R Markdown's.
#' @param text A character vector.
#' @noRd
escape_markdown <- function(text) {
  text <- trimws(gsub("[\r\n\t]", " ", enc2utf8(text)), "left")
  marks <- gregexpr(
    paste(
      "[][\\\\`*{}<>#|$^~@&\"'!]",
      "(?<![[:alnum:]])_|_(?![[:alnum:]])",
      ":(?=\\S)|-(?=-)|[.](?=[.])",
      # What would open a list, a caption or a rule, at the start of a block.
      "^[-+:=%](?![0-9])|^[(](?=[[:alnum:]]+[)])",
      "^[[:alnum:]]+\\K[.):](?=\\s|$)",
      sep = "|"
    ),
    text,
    perl = TRUE
  )
  regmatches(text, marks) <- lapply(regmatches(text, marks), function(found) {
    sprintf("&#%d;", vapply(found, utf8ToInt, integer(1)))
  })
  text
}

most_shown_rows <- 500

#' @param table A data frame of text.
#' @param caption A string, or `NULL`.
#' @param left A logical vector: the columns that are set to the left.
#' @param widest The most characters that a column is given before it wraps.
#' @return A character vector of lines.
#' @noRd
markdown_table <- function(
  table,
  caption = NULL,
  left = names(table) %in% text_columns,
  widest = 30
) {
  if (nrow(table) == 0) {
    return(paragraphs(caption))
  }
  shown <- utils::head(table, most_shown_rows)
  # A heading may break between its words.
  widths <- pmax(
    vapply(strsplit(names(shown), " "), function(x) max(0, nchar(x)), 0),
    vapply(shown, function(x) max(nchar(x)), 0)
  )
  rule <- strrep("-", pmin(widths, widest) + 3)
  rule <- ifelse(
    rep_len(left, length(rule)),
    paste0(":", rule),
    paste0(rule, ":")
  )
  cells <- Map(
    function(name, rule, x) c(escape_markdown(name), rule, escape_markdown(x)),
    names(shown),
    rule,
    shown
  )
  c(
    if (!is.null(caption)) c(paste("Table:", escape_markdown(caption)), ""),
    paste("|", do.call(paste, c(unname(cells), sep = " | ")), "|"),
    "",
    if (full_size(table) > nrow(shown)) {
      paragraphs(say(
        "These are the first {nrow(shown)} of
         {count_of(full_size(table), 'row')}."
      ))
    }
  )
}

paragraphs <- function(text) {
  if (length(text) > 0) vctrs::vec_interleave(escape_markdown(text), "")
}

bullets <- function(text) {
  if (length(text) > 0) c(paste("-", escape_markdown(text)), "")
}

as_is <- function(lines) {
  knitr::asis_output(paste(c("", "", lines, ""), collapse = "\n"))
}

heading <- function(level, text) {
  c(paste(strrep("#", level), escape_markdown(text)), "")
}

bold <- function(text) {
  paste0("**", escape_markdown(text), "**")
}

warning_lines <- function(warnings) {
  if (length(warnings) > 0) {
    vctrs::vec_interleave("", paste("**Warning.**", escape_markdown(warnings)))
  }
}

scrolling <- function(table) {
  c("::: {.scrolling}", table, ":::", "")
}
