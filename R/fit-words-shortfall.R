# Sentences on the checks that are not trusted.

#' @param statuses A character vector: those that are wanted.
#' @param most The most checks that are wanted.
#' @return A data frame of text for those checks, the untrusted first, with the
#'   attribute `size`; or `NULL` if there are none.
#' @noRd
shortfall_table <- function(
  fit,
  statuses = c("untrusted", "undecided"),
  most = 8
) {
  checks <- list_checks(fit)
  # The warning is the reason for all that a void fit leaves undecided.
  at <- which(checks$status %in% setdiff(statuses, "undecided"[is_void(fit)]))
  if (length(at) == 0) {
    return(NULL)
  }
  shown <- utils::head(at[order(checks$status[at] != "untrusted")], most)
  checks <- vctrs::vec_slice(checks, shown)
  decimals <- decimals_of_limits(checks, 3, checks)
  gap <- pmax(checks$least - checks$estimate, checks$estimate - checks$most, 0)
  told <- !is.na(checks$why)
  table <- vctrs::data_frame(
    check = check_words(checks, fit),
    status = as.character(checks$status),
    estimate = format_rate(checks$estimate, 0, decimals),
    off_target_by = ifelse(
      (gap > 0) %in% TRUE,
      format_rate(pmax(gap, 0.1^decimals), 0, decimals),
      ""
    ),
    shown = ifelse(told, checks$why, limits_text(checks, decimals)),
    needed = needed_text(fit, checks, shown)
  )
  structure(table, size = length(at), told = told)
}

#' @inheritParams place_words
#' @return A character vector: each one's metric, target and region.
#' @noRd
check_words <- function(checks, fit) {
  usual <- paste0(
    checks$metric,
    ifelse(is.finite(checks$least + checks$most), " from", ""),
    trimws(paste("", target_text(checks) %|% ""), "right"),
    place_words(checks, fit),
    recycle0 = TRUE
  )
  # A kind of fit may have said it better.
  (checks[["said"]] %||% usual) %|% usual
}

target_text <- function(checks) {
  requirement_text(lapply(checks[c("least", "most")], shown_target), 7)
}

#' @param checks A data frame of some of a fit's checks.
#' @return A character vector: " in" and each one's region, unless that holds
#'   every row.
#' @noRd
place_words <- function(checks, fit) {
  everywhere <- checks$region %in% c("all", "TRUE")
  ifelse(everywhere, "", paste(" in", region_words(checks$region, fit)))
}

#' @inheritParams place_words
#' @param at An integer vector: their rows in its table.
#' @return A character vector: the sample that would settle each. More rows from
#'   the same clusters would not, so where there are clusters it counts those.
#' @noRd
needed_text <- function(fit, checks, at) {
  needed <- checks$rows_needed
  units <- "rows"
  if (!is.null(fit$columns$cluster) && !all(is.na(needed))) {
    needed <- later_column(fit$table, "n_needed")[at]
    units <- counted_units(fit, checks$name)
  } else if (!is.null(fit$sampling$clusters) && !all(is.na(needed))) {
    # The units of a design's table are rows, so the whole design must grow.
    growth <- later_column(fit$table, "n_needed") / fit$table$units
    needed <- ceiling(fit$sampling$clusters * growth[at])
    units <- "clusters in the design"
  }
  count <- sub("Inf", "no number of", format_needed(needed, fit), fixed = TRUE)
  ifelse(is.na(needed), "", paste(count, units))
}

#' @return For each check, what its limits say on the side of its target.
#' @noRd
limits_text <- function(checks, decimals) {
  lower <- format_rate(checks$lower, -1, decimals)
  upper <- format_rate(checks$upper, 1, decimals)
  from_below <- is.finite(checks$least) == (checks$status != "untrusted")
  text <- ifelse(from_below, paste("at least", lower), paste("at most", upper))
  both <- is.finite(checks$least + checks$most)
  text[both] <- paste("from", lower, "to", upper)[both]
  replace(text, is.na(checks$lower + checks$upper), "")
}

#' @inheritParams shortfall_table
#' @return A sentence for each of those checks, or `NULL`.
#' @noRd
shortfall_sentences <- function(
  fit,
  statuses = c("untrusted", "undecided"),
  most = 8
) {
  table <- shortfall_table(fit, statuses, most)
  if (is.null(table)) {
    return(NULL)
  }
  left <- full_size(table) - nrow(table)
  c(
    vapply(
      seq_len(nrow(table)),
      function(i) shortfall_sentence(table[i, ], attr(table, "told")[[i]], fit),
      ""
    ),
    if (left > 0) say("And {format_count(left)} more; see tidy().")
  )
}

shortfall_sentence <- function(row, told, fit) {
  if (told || row$estimate == "") {
    return(say(
      "{row$check} is {row$status}: {why}.",
      why = if (told) row$shown else "the rows give no estimate"
    ))
  }
  sentences(
    say("{row$check} is {row$status}."),
    if (nzchar(row$off_target_by)) {
      say("The estimate, {row$estimate}, is off target by {row$off_target_by}.")
    } else {
      say("The estimate, {row$estimate}, is on target.")
    },
    if (nzchar(row$shown)) say("It is {proved(fit)} to be {row$shown}."),
    if (startsWith(row$needed, "no ")) {
      say("No number of {unit_name(fit)} would settle it.")
    } else if (nzchar(row$needed)) {
      say("About {row$needed} would settle it.")
    }
  )
}
