#' One spelling for a value, whatever its type
#'
#' @param x A vector from [as_plain()].
#' @return A character vector, `NA` where `x` is missing.
#' @noRd
as_text <- function(x) {
  text <- if (inherits(x, "POSIXct")) {
    sub("[.]0+$", "", format(x, "%Y-%m-%d %H:%M:%OS6", tz = "UTC"))
  } else if (inherits(x, "difftime")) {
    as_text(as.double(x))
  } else if (is.numeric(x)) {
    sprintf(c("%.15g", "%.0f")[1 + (!is.na(x) & x == floor(x))], x + 0)
  } else {
    one_spelling(as.character(x))
  }
  text[is.na(x)] <- NA
  text
}

#' Text in UTF-8, with its accents composed
#'
#' Invalid text is left as it is, for [check_encoding()] to name its column.
#' @param text A character vector.
#' @noRd
one_spelling <- function(text) {
  wide <- cpp_beyond_ascii(text)
  if (length(wide) == 0) {
    return(text)
  }
  wide <- wide[utf8::utf8_valid(text[wide])]
  text[wide] <- utf8::utf8_normalize(text[wide])
  text
}

check_encoding <- function(text, column) {
  if (!all(utf8::utf8_valid(as.character(text)), na.rm = TRUE)) {
    refuse(
      "encoding",
      c(
        "{.field {column}} holds bytes that are not valid text.",
        i = "Read the file again in its own encoding, such as
           {.code fileEncoding = \"latin1\"}."
      ),
      column = column
    )
  }
}

squish <- function(text) {
  trimws(gsub("(*UCP)\\s+", " ", text, perl = TRUE))
}

is_blank <- function(text) {
  is.na(text) | !grepl("[^ \t\r\n]", text, useBytes = TRUE)
}

#' @return The distinct strings that differ from another only in case or spaces.
#' @noRd
lookalikes <- function(text) {
  text <- unique(text[!is.na(text)])
  spaced <- length(cpp_beyond_ascii(text)) > 0 ||
    any(grepl("[[:space:]]", text))
  text[vctrs::vec_duplicate_detect(tolower(if (spaced) squish(text) else text))]
}

#' @return A list: `text`, the spelling of each distinct value of `x`, and
#'   `codes`, each row's place in it.
#' @noRd
encode_text <- function(x, column, with_codes = FALSE) {
  encoded <- cpp_encode(x, with_codes)
  values <- x[encoded$first]
  text <- as_text(values)
  check_encoding(text, column)
  text[is_blank(text)] <- NA
  list(codes = encoded$codes, text = text, values = values)
}

#' @return A string that says why text may have been meant as numbers, or `NULL`
#'   when most of it does not look like numbers.
#' @noRd
number_text_cause <- function(text) {
  text <- squish(as.character(text[!is_blank(text)]))
  numeric <- grepl("^[-+]?[0-9., ]*[0-9]([eE][-+]?[0-9]+)? ?%?$", text)
  if (length(text) == 0 || mean(numeric) < 0.5) {
    return(NULL)
  }
  commas <- grep(",", text[numeric], fixed = TRUE, value = TRUE)
  grouped <- grepl("^[-+]?[1-9][0-9]{0,2}(,[0-9]{3})+([.][0-9]+)?$", commas)
  if (length(commas) > 0 && all(grouped)) {
    "The commas may mark thousands. If so, remove them and use as.numeric()."
  } else if (length(commas) > 0) {
    "They look like decimal commas: use read.csv2() or dec = \",\"."
  } else if (any(endsWith(text[numeric], "%"))) {
    "They look like percentages: remove the % and divide by 100."
  } else if (all(numeric)) {
    "They look like numbers stored as text: convert them with as.numeric()."
  } else {
    say(
      "Values such as {quote_text(text[!numeric][[1]])} made the column text:
       if they mean missing, list them in na.strings."
    )
  }
}

#' One order in every locale
#'
#' @param columns A list of vectors. Text from `read.csv()` has no declared
#'   encoding, which a radix sort refuses.
#' @noRd
stable_order <- function(columns) {
  keys <- lapply(unname(columns), function(x) {
    if (is.character(x)) enc2utf8(one_spelling(x)) else x
  })
  do.call(order, c(keys, method = "radix"))
}

#' @param text A character vector.
#' @return A double vector, `NA` where the text is no number.
#' @noRd
parse_numbers <- function(text) {
  suppressWarnings(as.double(text))
}

# What files and databases write where a value is missing.
is_placeholder <- function(text) {
  grepl(
    "^ *([.?-]+|null|#?n/?a|nan|missing|\\\\n) *$",
    text,
    ignore.case = TRUE
  )
}

refuse_not_numbers <- function(
  x,
  column,
  remedy = "Give a column of numbers."
) {
  values <- as_text(unique(x[!is.na(x)]))
  check_encoding(values, column)
  refuse(
    "scores",
    c(
      "{.field {column}} must hold numbers, not {.cls {class}} values such as
     {.val {shown}}.",
      i = "{cause}"
    ),
    column = column,
    class = class(x)[[1]],
    shown = utils::head(values, 3),
    cause = if (inherits(x, "difftime")) {
      "Give it in one fixed unit, as with as.numeric(x, units = \"days\")."
    } else {
      number_text_cause(values) %||% remedy
    }
  )
}

#' @return A logical vector, or a lone `FALSE` when nothing is missing. Blank
#'   text is missing: that is how `read.csv()` gives an empty cell.
#' @noRd
find_missing <- function(x) {
  if (is.factor(x) && any(is_blank(levels(x)))) {
    x <- as.character(x)
  }
  if (is.character(x)) {
    values <- x[cpp_encode(x, with_codes = FALSE)$first]
    blank <- values[is_blank(values)]
    return(if (length(blank) > 0) x %in% blank else FALSE)
  }
  if (anyNA(unclass(x))) is.na(x) else FALSE
}
