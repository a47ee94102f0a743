#' Fill in a sentence
#'
#' @param .template A cli template, whose line breaks are spaces. It sees the
#'   caller's variables. What it puts in is never read as a template.
#' @param ... Further named values.
#' @return A string.
#' @noRd
say <- function(.template, ...) {
  values <- list2env(list(...), parent = parent.frame())
  as.character(cli::pluralize(gsub("\\s+", " ", .template), .envir = values))
}

#' @param ... Strings, or `NULL`.
#' @return One string of them all.
#' @noRd
sentences <- function(...) {
  paste(c(...), collapse = " ")
}

format_count <- function(x) {
  if (length(x) == 0) {
    return(character())
  }
  text <- formatC(
    x,
    format = "f",
    digits = 0,
    big.mark = ",",
    decimal.mark = "."
  )
  text[is.na(x)] <- ""
  trimws(text)
}

count_of <- function(n, noun, plural = paste0(noun, "s")) {
  paste(format_count(n), if (n == 1) noun else plural)
}

# Enough decimals to show a rate of this size.
decimals_for <- function(rate) {
  min(15, max(4, 2 - floor(log10(rate))))
}

#' @return For each of `x`, so many `decimals`, less one for each further digit
#'   before the point; or, if it is below 0.01, enough for three figures.
#' @noRd
decimals_at <- function(x, decimals) {
  size <- replace(abs(x), !is.finite(x) | x == 0, 1)
  power <- floor(log10(size))
  ifelse(
    size < 0.01,
    pmax(decimals, pmin(2 - power, 15)),
    pmax(decimals - pmax(power, 0), 0)
  )
}

#' @param limits A list of an `estimate`, its `lower` and its `upper` limit.
#' @param targets A list of the `least` and the `most` that it may be, or
#'   `NULL`.
#' @return The decimals that tell them apart: so many for a value below 10, and
#'   as many as [shown_target()] has.
#' @noRd
decimals_of_limits <- function(limits, decimals, targets = NULL) {
  known <- function(x) replace(abs(x), !is.finite(x), 0)
  size <- known(limits$estimate)
  # A small estimate needs no more figures than its limits can bear.
  small <- size < 0.01
  size[small] <- pmin(pmax(size, known(limits$lower), known(limits$upper)), 1)[
    small
  ]
  written <- lapply(targets[c("least", "most")], function(target) {
    text <- formatC(
      shown_target(known(target)),
      digits = 7,
      format = "fg",
      decimal.mark = "."
    )
    nchar(sub("^[^.]*[.]?", "", text))
  })
  Reduce(pmax, written, decimals_at(size, decimals))[seq_along(size)]
}

#' Round a bound outward, so that it never promises more than was proved
#'
#' @param x A double vector.
#' @param direction 1 for an upper bound, -1 for a lower one, 0 for an estimate.
#' @param decimals A whole number, or one for each of `x`.
#' @return A character vector, empty where `x` is missing.
#' @noRd
format_rate <- function(x, direction = 0, decimals = 4) {
  if (length(x) == 0) {
    return(character())
  }
  rounded <- round(x, decimals)
  inward <- is.finite(x) & direction * (x - rounded) > 0
  text <- sprintf("%.*f", decimals, rounded + inward * direction / 10^decimals)
  text[is.na(x)] <- ""
  text
}

format_percent <- function(x, direction = 0, decimals = 1) {
  text <- format_rate(signif(100 * x, 15), direction, decimals)
  paste0(sub("[.]0*$|([.].*[1-9])0+$", "\\1", text), "%")
}

format_alpha <- function(alpha, direction = 1) {
  format_percent(alpha, direction, decimals_for(alpha) - 2)
}

format_confidence <- function(delta) {
  paste(format_percent(1 - delta, -1, decimals_for(delta) - 2), "confidence")
}

format_number <- function(x, digits = 4) {
  text <- formatC(x, digits = digits, format = "g", decimal.mark = ".")
  # A price is no easier to read with an exponent.
  large <- which(abs(x) >= 10^digits & abs(x) < 1e12)
  trimws(replace(text, large, sprintf("%.0f", signif(x[large], digits))))
}

join_words <- function(words) {
  if (length(words) < 2) {
    return(words)
  }
  paste(toString(utils::head(words, -1)), "and", utils::tail(words, 1))
}

quote_text <- function(text) {
  encodeString(text, quote = "\"")
}

#' @param x A double vector.
#' @return Text with the fewest digits that R reads back as the same numbers.
#' @noRd
format_exactly <- function(x) {
  values <- unique(as.vector(x))
  text <- format_number(values, 15)
  for (digits in 16:17) {
    short <- which(suppressWarnings(as.double(text)) != values)
    text[short] <- format_number(values[short], digits)
  }
  rlang::set_names(text[match(x, values)], names(x))
}

#' @param expr An expression or a quosure.
#' @return A string of R code that means the same.
#' @noRd
code_text <- function(expr) {
  expr <- rlang::quo_squash(expr)
  if (is.symbol(expr)) rlang::as_string(expr) else deparse1(spell_dates(expr))
}

spell_dates <- function(expr) {
  if (
    rlang::is_call(expr, "^") && is.numeric(expr[[2]]) && any(expr[[2]] < 0)
  ) {
    # R would write a negative base without its brackets.
    expr[[2]] <- call("(", expr[[2]])
  }
  if (is.call(expr)) {
    return(as.call(lapply(expr, spell_dates)))
  }
  if (!inherits(expr, c("Date", "POSIXct"))) {
    return(expr)
  }
  dated <- inherits(expr, "Date")
  # Text would lose part of a day, or of a second.
  if (any(as.double(expr) %% 1 != 0, na.rm = TRUE)) {
    call(if (dated) ".Date" else ".POSIXct", as.double(expr))
  } else if (dated) {
    call("as.Date", format(expr))
  } else {
    call("as.POSIXct", format(expr, tz = "UTC"), tz = "UTC")
  }
}

#' @param names A character vector.
#' @return A string of the first few, and how many more there are.
#' @noRd
name_some <- function(names, most = 5) {
  more <- length(names) - most
  paste0(
    paste(utils::head(names, most), collapse = "; "),
    if (more > 0) paste0("; and ", format_count(more), " more")
  )
}

new_factor <- function(codes, levels) {
  attributes(codes) <- list(levels = levels, class = "factor")
  codes
}

rate_of <- function(k, n) {
  ifelse(n > 0, k / n, NA_real_)
}

#' @param columns A named list of character vectors, or of `NULL`.
#' @return A data frame of those that hold any text.
#' @noRd
drop_empty_columns <- function(columns) {
  vctrs::new_data_frame(Filter(function(text) any(nzchar(text)), columns))
}

#' @return Numbers on a feature's own scale, as dates or levels where it has
#'   them.
#' @noRd
feature_text <- function(values, term) {
  type <- if (is.symbol(term$expr)) term$types[[1]]
  if (is.ordered(type)) {
    return(c("", levels(type))[match(values, seq_along(levels(type)), 0) + 1])
  }
  if (inherits(type, c("Date", "POSIXct"))) {
    return(format(`attributes<-`(values, attributes(type))))
  }
  format_number(values, 6)
}

# A target that was typed keeps its figures. One that was worked out has four.
shown_target <- function(target) {
  worked_out <- which(signif(target, 7) != target)
  replace(target, worked_out, signif(target[worked_out], 4))
}
