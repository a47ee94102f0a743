#' @param quos A named list of quosures, each of a column or of `NULL`.
#' @param truth The name of the truth.
#' @return A named list of the columns' names.
#' @noRd
pick_coverage <- function(frame, truth, quos) {
  named <- Map(pick_column, quos, list(frame), names(quos), optional = TRUE)
  named <- Filter(Negate(is.null), named)
  usual <- list(
    set = if (".pred_labels" %in% names(frame)) ".pred_labels" else ".pred_set",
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
  c(list(truth = truth), named)
}

# A character that no label holds keeps the members of a listed set apart.
member_mark <- "\037"

flatten_sets <- function(frame, column) {
  if (!is.null(column) && is.list(frame[[column]])) {
    sets <- vctrs::vec_group_id(frame[[column]])
    frame[[column]] <- vapply(
      frame[[column]][!duplicated(sets)],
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
    )[sets]
  }
  frame
}

#' @return A list: each row's `codes` among the distinct sets; their `size`; and
#'   `members`, which has `code * labels + label` for each label of each set.
#' @noRd
read_sets <- function(source, column, labels) {
  found <- encode_text(rows_of(source)[[column]], column, with_codes = TRUE)
  inner <- sub("^[{](.*)[}]$", "\\1", found$text)
  commas <- labels$levels[grepl(",", labels$levels, fixed = TRUE)]
  whole <- found$text %in% labels$levels & !inner %in% labels$levels
  members <- lapply(inner, set_members, commas)
  members[whole] <- found$text[whole]
  every <- unique(unlist(members, use.names = FALSE))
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
  if (!any(endsWith(inner, member_mark))) {
    check_separators(every[is.na(match_labels(every, labels))], labels, column)
  }
  set <- rep(seq_along(members), lengths(members))
  list(
    codes = found$codes,
    size = unname(lengths(members)),
    members = set *
      length(labels$levels) +
      match_labels(unlist(members, use.names = FALSE), labels)
  )
}

#' @param inner A set's text, without its braces.
#' @param commas The labels that hold a comma.
#' @return A character vector.
#' @noRd
set_members <- function(inner, commas) {
  if (endsWith(inner, member_mark)) {
    return(unique(strsplit(inner, member_mark, fixed = TRUE)[[1]]))
  }
  held <- character()
  if (!grepl(",", inner, fixed = TRUE)) {
    return(setdiff(inner, ""))
  }
  rest <- paste0(",", gsub(" *, *", ",", inner), ",")
  for (label in commas[order(-nchar(commas))]) {
    piece <- paste0(",", gsub(" *, *", ",", label), ",")
    if (grepl(piece, rest, fixed = TRUE)) {
      held <- c(held, label)
      rest <- sub(piece, ",", rest, fixed = TRUE)
    }
  }
  unique(c(held, setdiff(strsplit(rest, ",", fixed = TRUE)[[1]], "")))
}

# A member that is no label may be several, with another mark between them.
check_separators <- function(unknown, labels, column) {
  pieces <- strsplit(unknown, "[][;|/+&:()\"'[:space:]]+")
  joined <- vapply(pieces, function(x) any(x %in% labels$levels), NA)
  commas <- labels$levels[grepl(",", labels$levels, fixed = TRUE)]
  split <- vapply(
    strsplit(commas, " *, *"),
    function(x) all(x %in% labels$levels),
    NA
  )
  shown <- c(unknown[joined], commas[split])
  if (length(shown) > 0) {
    refuse(
      "labels",
      c(
        "In the sets of {.field {column}}, {.val {shown}} could be one label or
         several.",
        i = "Write a set as {.code {{a, b}}}, or use a list column."
      ),
      column = column,
      shown = shown[[1]]
    )
  }
}

#' @return A list of `lower` and `upper`, cut to 0 and 1.
#' @noRd
read_limit_columns <- function(source, columns) {
  lower <- read_numbers(source, columns$lower)
  upper <- read_numbers(source, columns$upper)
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
      where = where_bad(bad, source)
    )
  }
  list(lower = pmax(lower, 0), upper = pmin(upper, 1))
}
