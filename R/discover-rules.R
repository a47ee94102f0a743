#' Write a rule of the search as R code
#'
#' @param conditions A list, each of a `feature` number and its `bins`.
#' @param holes A list of such lists, whose rows are left out.
#' @param features A list from [bin_feature()].
#' @return A list of the rule's `text`, `term` and `conditions`; the last
#'   include those of its holes.
#' @noRd
write_rule <- function(conditions, holes, features, frame) {
  # Under a negation, a test for missing values changes the rule's rows. So it
  # may not depend on the rows that will test the rule.
  seen <- lapply(features, function(x) replace(x, "gaps", x$gaps_seen))
  cut_out <- lapply(holes, function(hole) {
    call("!", call("(", join_conditions(write_conditions(hole, seen))))
  })
  code <- join_conditions(c(write_conditions(conditions, features), cut_out))
  list(
    text = rule_text(code),
    term = freeze_term(rlang::new_quosure(code, baseenv()), frame),
    conditions = c(conditions, unlist(holes, recursive = FALSE))
  )
}

write_conditions <- function(conditions, features) {
  unlist(lapply(unique(feature_numbers(conditions)), function(j) {
    write_feature(allowed_bins(conditions, j), features[[j]])
  }))
}

join_conditions <- function(calls) {
  Reduce(function(a, b) call("&", a, b), calls) %||% TRUE
}

rule_text <- function(code) {
  gsub("\n *", " ", deparse1(code, collapse = "\n", backtick = TRUE))
}

rule_texts <- function(rules) {
  vapply(rules, `[[`, "", "text")
}

feature_numbers <- function(conditions) {
  vapply(conditions, `[[`, integer(1), "feature")
}

allowed_bins <- function(conditions, feature) {
  own <- conditions[feature_numbers(conditions) == feature]
  Reduce(intersect, lapply(own, `[[`, "bins"), 0:missing_bin)
}

#' @return A list of calls that all hold in just these bins. None is ever `NA`
#'   on the rows of the fit.
#' @noRd
write_feature <- function(bins, feature) {
  x <- as.symbol(feature$name)
  missing <- missing_bin %in% bins
  bins <- setdiff(bins, missing_bin)
  is_missing <- call("is.na", x)
  if (length(bins) == 0) {
    return(list(is_missing))
  }
  if (is.null(feature$cuts)) {
    return(list(write_levels(x, feature$levels[bins + 1], missing, feature)))
  }
  if (inherits(feature$type, "difftime")) {
    x <- call("as.numeric", x, units = units(feature$type))
  }
  sides <- c(
    if (min(bins) > 0) call(">", x, write_cut(feature, min(bins))),
    if (max(bins) < feature$size - 1) {
      call("<=", x, write_cut(feature, max(bins) + 1))
    }
  )
  if (missing) {
    return(lapply(sides, function(side) {
      call("(", call("|", is_missing, side))
    }))
  }
  c(if (feature$gaps || length(sides) == 0) call("!", is_missing), sides)
}

write_levels <- function(x, levels, missing, feature) {
  if (is.logical(feature$type)) {
    levels <- as.logical(levels)
  } else if (is.numeric(feature$type)) {
    levels <- as.double(levels)
  }
  if (length(levels) > 1 || missing || feature$gaps) {
    return(call("%in%", x, as.call(c(quote(c), levels, if (missing) NA))))
  }
  if (!is.logical(levels)) {
    call("==", x, levels)
  } else if (levels) {
    x
  } else {
    call("!", x)
  }
}

write_cut <- function(feature, at) {
  cut <- feature$cuts[[at]]
  if (inherits(feature$type, "Date")) {
    call("as.Date", format(.Date(cut)))
  } else if (inherits(feature$type, "POSIXct")) {
    call("as.POSIXct", format(.POSIXct(cut, "UTC")), tz = "UTC")
  } else {
    cut
  }
}

#' @param texts A character vector of rules, as R code.
#' @param features The names of the columns that they may use.
#' @return The rules that compare a labelled feature with its codes, written
#'   with the labels in their place, and named by their code; or `NULL`.
#' @noRd
labelled_rules <- function(texts, features, source) {
  codes <- lapply(rlang::set_names(features), function(name) {
    category_codes(rows_of(source)[[name]], source$given[[name]])
  })
  relabel <- function(code) {
    if (!is.call(code)) {
      return(code)
    }
    compared <- rlang::is_call(code, c("==", "%in%")) && is.symbol(code[[2]])
    own <- if (compared) codes[[as.character(code[[2]])]]
    if (is.null(own)) {
      return(as.call(lapply(code, relabel)))
    }
    code[[3]] <- names(own)[match(eval(code[[3]], baseenv()), own)]
    code
  }
  if (any(lengths(codes) > 0)) {
    texts <- unique(texts[!is.na(texts)])
    vapply(texts, function(text) rule_text(relabel(str2lang(text))), "")
  }
}
