# Columns of words, which are set to the left.
text_columns <- c(
  "region",
  "rule",
  "metric",
  "status",
  "verdict",
  "bin",
  "feature",
  "setting",
  "choice",
  "requirement",
  "label",
  "reference",
  "period",
  "alarm",
  "began",
  "better",
  "worst_slice",
  "watched",
  "fit",
  "target"
)

#' @param fit A `vouch_fit`.
#' @return The first rows of its table.
#' @noRd
first_rows <- function(fit, most) {
  vctrs::vec_slice(fit$table, seq_len(min(most, nrow(fit$table))))
}

#' @param columns A named list of character vectors, or of `NULL`.
#' @param size The number of rows in full.
#' @return A data frame for [display()].
#' @noRd
new_display <- function(columns, size) {
  structure(drop_empty_columns(columns), size = size)
}

full_size <- function(table) {
  attr(table, "size") %||% nrow(table)
}

#' Set a table in a console
#'
#' One that is too wide is cut into blocks. Each repeats the columns that name
#' the rows, and the first block has the status.
#' @param table A data frame of text.
#' @param width A number of characters.
#' @return A character vector of lines.
#' @noRd
table_lines <- function(table, width) {
  sizes <- mapply(
    function(name, x) max(nchar(c(name, x), "width")) + 1,
    names(table),
    table
  )
  keys <- union(1, which(names(table) %in% c("metric", "bin", "label")))
  rest <- setdiff(seq_along(table), keys)
  if (sum(sizes) <= width || length(rest) == 0) {
    return(block_lines(table))
  }
  first <- names(table)[rest] %in% c("status", "verdict", "target", "alarm")
  room <- width - sum(sizes[keys[-1]])
  lead <- min(sizes[[1]], max(20, room - max(10, sum(sizes[rest[first]]))))
  rest <- rest[order(!first)]
  lines <- NULL
  while (length(rest) > 0) {
    at <- sort(rest[seq_len(max(1, sum(cumsum(sizes[rest]) <= room - lead)))])
    filled <- Reduce(`|`, lapply(table[at], nzchar), is.null(lines))
    block <- wrap_first(table[filled, c(keys, at)], lead - 1)
    lines <- c(lines, "", block_lines(block))
    rest <- setdiff(rest, at)
  }
  lines[-1]
}

# A long name goes on in further lines, with nothing beside them.
wrap_first <- function(table, width) {
  pieces <- lapply(table[[1]], function(name) {
    if (nchar(name, "width") > width) strwrap(name, width, exdent = 2) else name
  })
  row <- rep(seq_along(pieces), lengths(pieces))
  table <- vctrs::vec_slice(table, row)
  table[duplicated(row), ] <- ""
  table[[1]] <- unlist(pieces)
  table
}

block_lines <- function(table) {
  columns <- Map(
    function(name, x) {
      side <- if (name %in% text_columns) "left" else "right"
      format(gsub("[\r\n\t]", " ", c(name, x)), justify = side)
    },
    names(table),
    table
  )
  trimws(do.call(paste, c("", unname(columns))), "right")
}

display_limits <- function(table, decimals = 4) {
  list(
    estimate = format_rate(table$estimate, 0, decimals),
    lower = format_rate(table$lower, -1, decimals),
    upper = format_rate(table$upper, 1, decimals)
  )
}
