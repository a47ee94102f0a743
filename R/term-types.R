#' @param x A vector from [as_plain()].
#' @return A string: what it holds, in the words of a message.
#' @noRd
type_of <- function(x) {
  if (is.character(x) || is.factor(x)) {
    return("text")
  }
  timed <- c(Date = "date", POSIXt = "date-time", difftime = "time difference")
  timed <- timed[inherits(x, names(timed), which = TRUE) > 0]
  c(timed, if (is.logical(x)) "logical" else "number")[[1]]
}

empty_column <- function(x) {
  empty <- x[0]
  kept <- intersect(
    names(attributes(empty)),
    c("class", "levels", "tzone", "units")
  )
  attributes(empty) <- attributes(empty)[kept]
  empty
}

# A database without a logical type gives 0 and 1.
conform_logical <- function(x, type) {
  if (is.logical(type) && is.numeric(x) && all(x %in% c(0, 1, NA))) {
    return(as.logical(x))
  }
  if (is.numeric(type) && is.logical(x)) as.integer(x) else x
}

column_kind <- function(x) {
  if (is.numeric(x)) {
    "numeric"
  } else {
    intersect(
      c("Date", "POSIXct", "factor", class(x)),
      class(x)
    )[[1]]
  }
}

#' Give a new column the type, levels, units and zone that it had in fitting
#'
#' @param type The column without rows, from the term.
#' @noRd
conform_column <- function(name, type, frame) {
  x <- conform_lightly(name, type, frame)
  if (is.factor(type)) {
    return(conform_factor(x, type, name))
  }
  if (is.character(type) && type_of(x) == "text") {
    return(clean_text(x, name))
  }
  if (column_kind(x) == column_kind(type)) {
    return(x)
  }
  if (all(is.na(x))) {
    return(type[rep(NA_integer_, length(x))])
  }
  if (is.numeric(type)) {
    refuse_not_numbers(x, name)
  }
  refuse_changed_type(name, column_kind(type), column_kind(x))
}

#' What can be conformed without a look at the values' spelling
#' @noRd
conform_lightly <- function(name, type, frame) {
  x <- conform_logical(get_column(frame, name), type)
  if (is.character(type) && inherits(frame[[name]], "integer64")) {
    return(as_text(x))
  }
  if (inherits(x, "difftime") && inherits(type, "difftime")) {
    units(x) <- units(type)
  }
  if (inherits(x, "POSIXct") && inherits(type, "POSIXct")) {
    attr(x, "tzone") <- attr(type, "tzone")
  }
  codes_for_labels(x, attr(type, "labels"))
}

#' @param codes A vector from [value_labels()], or `NULL`.
#' @return `x`, with the code in place of each value label.
#' @noRd
codes_for_labels <- function(x, codes) {
  if (is.null(codes) || type_of(x) != "text") {
    return(x)
  }
  text <- as_text(x)
  at <- match(text, names(codes))
  text[!is.na(at)] <- as_text(codes)[at[!is.na(at)]]
  numbers <- parse_numbers(text)
  if (is.numeric(codes) && !anyNA(numbers[!is.na(text)])) numbers else text
}

refuse_changed_type <- function(name, was, now) {
  refuse(
    "column",
    c(
      "{.field {name}} was {.cls {was}} in the first table and is now
       {.cls {now}}.",
      i = "Convert one to match. A file's codes lose their leading zeros unless
           they are read as text, as with {.code colClasses = \"character\"}."
    ),
    name = name,
    was = was,
    now = now
  )
}

#' @return A character vector with one spelling for each name.
#' @noRd
clean_text <- function(x, name) {
  found <- cpp_encode(x)
  text <- as_text(x[found$first])
  check_encoding(text, name)
  text[found$codes]
}

conform_factor <- function(x, type, name) {
  known <- one_spelling(levels(type))
  check_encoding(known, name)
  if (identical(levels(x), known) && identical(class(x), class(type))) {
    return(x)
  }
  text <- clean_text(conform_group(x, type, known, name), name)
  levels <- union(known, text[!is.na(text)])
  structure(match(text, levels), levels = levels, class = class(type))
}

#' Let a group arrive as another type only where its meaning is plain
#'
#' @param type,keys The groups of the fit, and their text.
#' @return `x`, whose text can be matched with `keys`.
#' @noRd
conform_group <- function(x, type, keys, name) {
  was <- type_of(type)
  now <- type_of(x)
  if (was == now || all(is.na(x))) {
    return(x)
  }
  text <- as_text(x)
  text[is_blank(text)] <- NA
  if (now == "text") {
    x <- text_as(text, was, name)
  }
  plain <- if (was == "text") {
    all(text %in% c(keys, NA)) || is_spelt_as(keys, now)
  } else {
    now == "text" && identical(is.na(x), is.na(text))
  }
  if (!plain) {
    refuse_changed_type(name, was, now)
  }
  x
}

#' @return The text as values of a type, `NA` where it is not one.
#' @noRd
text_as <- function(text, type, name) {
  switch(
    type,
    date = read_dates(text, name),
    logical = unname(c(`0` = FALSE, `1` = TRUE, `FALSE` = FALSE, `TRUE` = TRUE)[
      text
    ]),
    # Long ids would lose digits as doubles.
    number = ifelse(
      grepl("^-?[0-9]{16,}$", text),
      text,
      as_text(parse_numbers(text))
    ),
    rep(NA, length(text))
  )
}

is_spelt_as <- function(keys, type) {
  keys <- keys[!is_blank(keys)]
  if (type == "date") {
    return(all(grepl("^[0-9]{4}-[0-9]{2}-[0-9]{2}$", keys)))
  }
  respelt <- text_as(keys, "number")
  type == "number" && !all(is.na(respelt)) && all(respelt == keys, na.rm = TRUE)
}

#' Read text as dates, each on its own, where the year comes first
#' @noRd
read_dates <- function(x, name) {
  found <- encode_text(x, name, with_codes = TRUE)
  text <- squish(found$text)
  unclear <- grepl("[0-9]", text) &
    !grepl("^[0-9]{4}([-/][0-9]{1,2}){2}($|[ T])", text)
  if (any(unclear)) {
    refuse(
      "types",
      c(
        "{.code {name}} needs a date, but the text {.val {shown}} could be
         read in several ways.",
        i = "Give its format, as in {.code as.Date(x, \"%d/%m/%Y\")}."
      ),
      name = name,
      shown = text[unclear][[1]]
    )
  }
  as.Date(chartr("/", "-", text), "%Y-%m-%d")[found$codes]
}
