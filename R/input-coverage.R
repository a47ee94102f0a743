#' @param quos A named list of quosures, each of a column or of `NULL`.
#' @return A named list of the columns' names.
#' @noRd
pick_coverage <- function(frame, truth, quos) {
  named <- Map(pick_column, quos, list(frame), names(quos), optional = TRUE)
  named <- Filter(Negate(is.null), named)
  usual <- list(
    set = ".pred_set",
    lower = ".pred_lower",
    upper = ".pred_upper",
    estimate = ".pred"
  )
  if (!any(c("set", "lower", "upper") %in% names(named))) {
    named <- utils::modifyList(usual[usual %in% names(frame)], named)
  }
  limits <- sum(c("lower", "upper") %in% names(named))
  if (limits == 1 || (limits == 0 && is.null(named$set))) {
    refuse(
      "column",
      c(
        "There are no sets or intervals to assess.",
        i = "Add them with {.fn augment}, or name {.arg set}, or
             {.arg lower} and {.arg upper}."
      )
    )
  }
  c(list(truth = pick_column(truth, frame, "truth")), named)
}

# A character that no label holds keeps the members of a listed set apart.
member_mark <- "\037"

flatten_sets <- function(frame, column) {
  if (!is.null(column) && is.list(frame[[column]])) {
    frame[[column]] <- vapply(
      frame[[column]],
      function(members) {
        text <- paste0(
          as_text(as_plain(members %||% character(), column)),
          member_mark,
          collapse = "",
          recycle0 = TRUE
        )
        if (anyNA(members)) NA_character_ else paste0("{", text, "}")
      },
      character(1)
    )
  }
  frame
}

#' @return A list: each row's `codes` among the distinct sets; their `size`; and
#'   `holds`, a logical matrix of those sets by the labels.
#' @noRd
read_sets <- function(rows, column, labels) {
  found <- encode_text(rows$frame[[column]], column, with_codes = TRUE)
  members <- lapply(found$text, set_members, labels$levels)
  every <- unique(unlist(members))
  check_spelling(c(labels$levels, every), column)
  if (length(every) > 0 && all(is.na(match_labels(every, labels)))) {
    refuse(
      "labels",
      c(
        "The sets in {.field {column}} hold no true label.",
        x = "They hold {.val {shown}}. The labels are {.val {levels}}.",
        i = "Write a set as {.code {{a, b}}}, or use a list column."
      ),
      column = column,
      shown = utils::head(every, 5),
      levels = labels$levels
    )
  }
  holds <- lapply(members, function(text) {
    seq_along(labels$levels) %in% match_labels(text, labels)
  })
  list(
    codes = found$codes,
    size = lengths(members),
    holds = do.call(rbind, holds)
  )
}

set_members <- function(text, levels) {
  inner <- sub("^[{](.*)[}]$", "\\1", text)
  if (endsWith(inner, member_mark)) {
    return(unique(strsplit(inner, member_mark, fixed = TRUE)[[1]]))
  }
  whole <- intersect(c(inner, text), levels)
  if (length(whole) > 0) {
    return(whole[[1]])
  }
  # Labels may hold commas of their own.
  if (inner %in% c(toString(levels), toString(rev(levels)))) {
    return(levels)
  }
  unique(strsplit(inner, " *, *")[[1]])
}

#' @return A list of `lower` and `upper`, cut to 0 and 1.
#' @noRd
read_limit_columns <- function(rows, columns) {
  lower <- read_numbers(rows, columns$lower)
  upper <- read_numbers(rows, columns$upper)
  bad <- lower > upper | lower > 1 | upper < 0
  if (any(bad, na.rm = TRUE)) {
    refuse(
      "scores",
      c(
        "{.field {lower}} to {.field {upper}} is no interval of
         probabilities {where}.",
        i = "Check their order, and that they are not percentages or log-odds."
      ),
      lower = columns$lower,
      upper = columns$upper,
      where = where_bad(bad, rows)
    )
  }
  list(lower = pmax(lower, 0), upper = pmin(upper, 1))
}
