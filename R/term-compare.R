# R compares unlike types without a word: "9" > 65 as text, and a date with a
# spreadsheet's serial number. Here the values' types decide.

#' @param args A list of the values that are compared.
#' @param call The call that compares them.
#' @param ordering A flag: does their order matter, or only their equality?
#' @return `args`, in one type.
#' @noRd
in_one_type <- function(args, call, ordering) {
  types <- vapply(args, type_of, "")
  unknown <- vapply(args, function(x) is.logical(x) && all(is.na(x)), NA)
  found <- unique(types[!unknown & lengths(args) > 0])
  if (any(c("date", "date-time") %in% found)) {
    return(as_moments(args, types, found, call))
  }
  if (!"text" %in% found) {
    return(args)
  }
  if (ordering) {
    return(as_orderable(args, types == "text", found, call))
  }
  if ("number" %in% found) {
    return(as_spelt_numbers(args, types, call))
  }
  lapply(args, function(x) if (is.factor(x)) as.character(x) else x)
}

as_moments <- function(args, types, found, call) {
  if (setequal(found, c("date", "text"))) {
    text <- types == "text"
    args[text] <- lapply(args[text], read_dates, code_text(call))
  } else if (length(found) > 1) {
    refuse_unlike(call, found)
  } else if (found == "date-time") {
    # Instants compare alike in any zone, but R warns if their zones differ.
    args <- lapply(args, function(x) .POSIXct(as.double(x), "UTC"))
  }
  args
}

as_orderable <- function(args, text, found, call) {
  ranked <- Find(is.ordered, args)
  if (!is.null(ranked)) {
    return(as_ranks(args, levels(ranked), call))
  }
  if (length(found) == 1) {
    # By code point, which is the same in every locale.
    spelt <- lapply(args, as_text)
    return(as_ranks(spelt, sort(unique(unlist(spelt)), method = "radix"), call))
  }
  names <- vapply(as.list(call)[-1], code_text, "")[seq_along(args)]
  args[text] <- Map(text_as_numbers, args[text], names[text])
  args
}

as_ranks <- function(args, levels, call) {
  lapply(args, function(x) {
    rank <- match(as_text(x), levels)
    if (anyNA(rank[!is.na(x)])) {
      refuse(
        "types",
        "In {.code {code}}, the {type} {.val {value}} is not one of the ordered
         levels, {.val {levels}}.",
        code = code_text(call),
        type = type_of(x),
        value = as_text(x[is.na(rank) & !is.na(x)][1]),
        levels = levels
      )
    }
    rank
  })
}

text_as_numbers <- function(x, name) {
  text <- as_text(x)
  numbers <- parse_numbers(text)
  if (anyNA(numbers[!is_blank(text)])) {
    refuse_not_numbers(x, name, "Compare it with text, using == or %in%.")
  }
  numbers
}

# Text equals a number only as R would write that number, as it does in SQL.
as_spelt_numbers <- function(args, types, call) {
  spelt <- lapply(args, as_text)
  text <- unique(unlist(spelt[types == "text"]))
  numbers <- unique(unlist(spelt[types == "number"]))
  if (any(grepl("[0-9],[0-9]", text))) {
    refuse_not_numbers(text, code_text(call[[match("text", types) + 1]]))
  }
  if (
    any(text_as(setdiff(text, numbers), "number") %in% setdiff(numbers, NA))
  ) {
    refuse_unlike(call, c("text", "number"))
  }
  spelt
}

refuse_unlike <- function(call, types) {
  refuse(
    "types",
    c(
      "{.code {code}} mixes unlike types: {types}.",
      i = "Convert one to the other's type, as with {.fn as.numeric},
           {.code as.Date(x, format)} or {.code as.Date(x, tz = \"UTC\")}. A
           spreadsheet's serial number needs
           {.code as.Date(x, origin = \"1899-12-30\")}."
    ),
    code = code_text(call),
    types = types
  )
}
