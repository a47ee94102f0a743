# Columns of words, which are set to the left.
text_columns <- c(
  "region",
  "rule",
  "model",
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
  "warning",
  "alarm",
  "began",
  "better",
  "worst_slice",
  "watched",
  "fit",
  "check",
  "shown",
  "finding",
  "hardest",
  "where"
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

# The columns that a narrow console does without, in that order.
spare_columns <- list(
  "on_target",
  "errors",
  "events",
  "n_answered",
  c("oe_lower", "oe_upper"),
  "n_needed",
  "units",
  "baseline",
  "rows_needed",
  c("observed", "expected"),
  "n",
  "began",
  "requirement",
  "worst_slice",
  c("gap_lower", "gap_upper")
)

#' Set a table in a console, in one block
#'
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
  # A name that could never fit is wrapped, so no column is lost to it in vain.
  needed <- sum(sizes[!names(sizes) %in% unlist(spare_columns)])
  name <- if (needed > width) min(sizes[[1]], 30) else sizes[[1]]
  for (spare in spare_columns) {
    if (name + sum(sizes[-1]) > width) {
      sizes <- sizes[!names(sizes) %in% setdiff(spare, names(table)[[1]])]
    }
  }
  room <- max(width - sum(sizes[-1]), 12)
  block_lines(wrap_first(table[names(sizes)], room - 1))
}

# A long name goes on in further lines, with nothing beside them.
wrap_first <- function(table, width) {
  pieces <- lapply(table[[1]], function(name) {
    if (nchar(name, "width") <= width) {
      return(name)
    }
    broken <- gsub(sprintf("(\\S{%d})", width - 2), "\\1 ", name)
    strwrap(broken, width + 1, exdent = 2)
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

#' @inheritParams decimals_of_limits
#' @noRd
display_limits <- function(table, decimals = 4, targets = NULL) {
  decimals <- decimals_of_limits(table, decimals, targets)
  list(
    estimate = format_rate(table$estimate, 0, decimals),
    lower = format_rate(table$lower, -1, decimals),
    upper = format_rate(table$upper, 1, decimals)
  )
}

#' @return A list of the columns that say how some checks came out.
#' @noRd
display_status <- function(fit, table) {
  clustered <- !is.null(fit$columns$cluster)
  list(
    status = as.character(table$status) %|% "",
    on_target = if ("undecided" %in% table$status) {
      as.character(later_column(table, "on_target")) %|% ""
    },
    n_needed = if (clustered) {
      format_needed(later_column(table, "n_needed") %||% numeric(), fit)
    },
    rows_needed = if (!clustered) {
      format_needed(later_column(table, "rows_needed") %||% numeric(), fit)
    }
  )
}

#' @param name A column that was added after the first release.
#' @return It, even where a grouping variable has taken its name.
#' @noRd
later_column <- function(table, name) {
  table[[paste0(".", name)]] %||% table[[name]]
}

unit_name <- function(fit) {
  if (is.null(fit$columns$cluster)) "rows" else "clusters"
}

#' @param needed A double vector of rows or of clusters.
#' @return Them as text, rounded up to two figures, since they are only a guess.
#'   A known population has just so many rows, so its are left whole.
#' @noRd
format_needed <- function(needed, fit) {
  step <- 10^pmax(floor(log10(needed)) - 1, 0)
  step[!is.finite(step) | sampling_traits(fit$sampling)$finite] <- 1
  format_count(ceiling(needed / step) * step)
}
