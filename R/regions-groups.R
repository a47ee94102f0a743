group_keys <- function(values) {
  vctrs::new_data_frame(lapply(values, as_text))
}

#' Fix the list of a layer's groups
#'
#' @param values A named list of vectors: the distinct combinations seen.
#' @return `layer`, with `values`, `keys` (their text) and `names`.
#' @noRd
list_groups <- function(layer, values) {
  values <- vctrs::new_data_frame(lapply(values, function(x) {
    x[is.na(x)] <- NA
    attributes(x) <- attributes(empty_column(x))
    x
  }))
  for (name in names(values)) {
    check_group_numbers(values[[name]], name)
  }
  if (nrow(values) > most_regions) {
    refuse_size(nrow(values), most_regions, "regions")
  }
  if (!layer$drop) {
    values <- vctrs::vec_rbind(values, all_combinations(values))
  }
  keys <- group_keys(values)
  for (name in names(keys)) {
    check_group_text(values[[name]], keys[[name]], name)
  }
  sorted <- stable_order(as.list(values))
  sorted <- sorted[vctrs::vec_unique_loc(vctrs::vec_slice(keys, sorted))]
  layer$values <- vctrs::vec_slice(values, sorted)
  layer$keys <- vctrs::vec_slice(keys, sorted)
  layer$names <- group_names(Map(labelled_keys, layer$keys, layer$terms))
  layer
}

labelled_keys <- function(keys, term) {
  codes <- if (is.symbol(term$expr)) attr(term$types[[1]], "labels")
  at <- match(keys, as_text(codes))
  named <- replace(keys, !is.na(at), names(codes)[at[!is.na(at)]])
  if (vctrs::vec_unique_count(named) == vctrs::vec_unique_count(keys)) {
    named
  } else {
    keys
  }
}

all_combinations <- function(values) {
  levels <- lapply(values, function(x) {
    if (is.factor(x)) {
      structure(seq_len(nlevels(x)), levels = levels(x), class = class(x))
    } else if (is.logical(x)) {
      c(FALSE, TRUE)
    } else {
      unique(x[!is.na(x)])
    }
  })
  size <- prod(lengths(levels))
  if (size > most_regions) {
    refuse_size(size, most_regions, "regions")
  }
  vctrs::vec_expand_grid(!!!levels, .name_repair = "minimal")
}

check_group_numbers <- function(values, name) {
  check_exact_ids(values, name)
  if (!rlang::is_bare_double(values)) {
    return(invisible())
  }
  size <- vctrs::vec_unique_count(values)
  if (size > 50 && any(values != floor(values), na.rm = TRUE)) {
    caution(
      "continuous_groups",
      c(
        "{.field {name}} looks continuous: each of its {size} values is a
         region.",
        i = "Make bands of it with {.fn cut}, at breaks chosen beforehand."
      ),
      name = name,
      size = format_count(size)
    )
  }
}

check_group_text <- function(values, text, name) {
  if (!is.character(values) && !is.factor(values)) {
    return(invisible())
  }
  check_encoding(text, name)
  alike <- lookalikes(text)
  if (length(alike) > 0) {
    caution(
      "lookalike_groups",
      c(
        "Values of {.field {name}} differ only in case or spaces, and are
       separate regions: {.val {alike}}.",
        i = "If they are one group, use {.code tolower(trimws(x))}."
      ),
      name = name,
      alike = utils::head(alike, 8)
    )
  }
}

# Text is quoted where it could pass for a missing value or for another group.
group_names <- function(keys) {
  parts <- Map(
    function(name, text) {
      unclear <- grepl("^(NA)?$|^\\s|\\s$| = |^\"", text)
      text[unclear] <- quote_text(text[unclear])
      paste(name, "=", text)
    },
    names(keys),
    keys
  )
  do.call(paste, c(unname(parts), sep = ", "))
}

selection_helpers <- c(
  "c",
  ":",
  "all_of",
  "any_of",
  "starts_with",
  "ends_with",
  "contains",
  "matches",
  "num_range",
  "where"
)

#' Put the columns in place of each selection, or variable that holds names
#'
#' @param quosures A named list.
#' @noRd
select_variables <- function(quosures, frame) {
  chosen <- unlist(
    unname(Map(
      function(name, quo) {
        expr <- rlang::quo_squash(quo)
        held <- is.symbol(expr) && !code_text(expr) %in% names(frame)
        if (
          !held &&
            !rlang::is_call(expr, selection_helpers) &&
            !is.character(expr)
        ) {
          return(rlang::set_names(list(quo), name))
        }
        columns <- pick_columns(quo, frame, "regions_by()")
        named <- length(columns) == 1 && name != code_text(expr)
        rlang::set_names(
          lapply(rlang::syms(columns), rlang::new_quosure),
          if (named) name else columns
        )
      },
      names(quosures),
      quosures
    )),
    recursive = FALSE
  )
  if (length(chosen) == 0) {
    refuse("regions", "{.fn regions_by} selects no column.")
  }
  check_region_names(names(chosen))
  chosen
}
