# Sentences on the checks that are not trusted, and on what would settle them.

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
  at <- which(checks$status %in% statuses)
  if (length(at) == 0) {
    return(NULL)
  }
  shown <- utils::head(at[order(checks$status[at] != "untrusted")], most)
  checks <- vctrs::vec_slice(checks, shown)
  decimals <- decimals_at(checks$estimate, digits_of_targets(checks))
  gap <- pmax(checks$least - checks$estimate, checks$estimate - checks$most, 0)
  told <- !is.na(checks$why)
  table <- vctrs::data_frame(
    check = paste0(
      checks$metric,
      ifelse(is.finite(checks$least + checks$most), " from", ""),
      trimws(paste("", requirement_text(checks, 4) %|% ""), "right"),
      ifelse(
        checks$region %in% c("all", "TRUE"),
        "",
        paste(" in", checks$region)
      )
    ),
    status = as.character(checks$status),
    estimate = format_rate(checks$estimate, 0, decimals),
    off_target_by = ifelse(
      (gap > 0) %in% TRUE,
      format_rate(pmax(gap, 0.1^decimals), 0, decimals),
      ""
    ),
    shown = ifelse(told, checks$why, limits_text(checks, decimals)),
    rows_needed = format_count(checks$rows_needed)
  )
  structure(table, size = length(at), told = told)
}

digits_of_targets <- function(checks) {
  small <- pmin(abs(checks$least), abs(checks$most))
  ifelse((small > 0 & small < 0.01) %in% TRUE, 5, 3)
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
    if (row$rows_needed == "Inf") {
      "No number of rows would settle it."
    } else if (nzchar(row$rows_needed)) {
      say("About {row$rows_needed} rows would settle it.")
    }
  )
}

#' @return A list of the checks that are `open`; and of how many are `hopeful`,
#'   since their estimates are on target, and `adjustable`, since they would
#'   probably pass at the whole of `delta`.
#' @noRd
open_checks <- function(fit) {
  checks <- list_checks(fit)
  open <- if (!is.null(checks)) {
    checks[checks$status %in% "undecided" & is.na(checks$why), ]
  }
  hopeful <- is_on_target(open$estimate, open$least, open$most) %in% TRUE
  shares <- switch(
    fit[["adjust"]] %||% "none",
    all = nrow(checks),
    regions = length(unique(checks$region[
      !checks$status %in% c(NA, "trusted")
    ])),
    none = 1
  )
  # Margins are taken to be normal ones.
  shrink <- stats::qnorm(fit$delta) / stats::qnorm(fit$delta / max(shares, 1))
  limits <- lapply(open[c("lower", "upper")], function(limit) {
    open$estimate + shrink * (limit - open$estimate)
  })
  passes <- status_within(limits, open$least, open$most) %in% "trusted"
  list(
    open = open,
    hopeful = sum(hopeful),
    adjustable = sum(hopeful & passes & shares > 1)
  )
}

#' @return A sentence or two for a short print, or `NULL`.
#' @noRd
brief_advice <- function(fit) {
  found <- open_checks(fit)
  if (NROW(found$open) == 0) {
    return(NULL)
  }
  sentences(
    say(
      "Estimates on target: {format_count(found$hopeful)} of the
       {format_count(nrow(found$open))} undecided."
    ),
    if (found$adjustable > 0) {
      say("adjust = \"none\" may decide {format_count(found$adjustable)}.")
    }
  )
}

#' @return Sentences on what would settle the undecided checks, and at what
#'   price; or `NULL`.
#' @noRd
full_advice <- function(fit) {
  found <- open_checks(fit)
  if (NROW(found$open) == 0) {
    return(NULL)
  }
  c(
    rows_advice(fit, found$open),
    if (found$hopeful < sum(!is.na(found$open$estimate))) {
      say(
        "Where an estimate is off target, more rows are likelier to make the
         check untrusted than trusted."
      )
    },
    if (found$adjustable > 0) {
      say(
        "With adjust = \"none\", about {format_count(found$adjustable)} more
         would be trusted. That protects each limit and the verdict on the
         whole, but not all the limits at once.{between}",
        between = if (fit$adjust == "all") {
          " adjust = \"regions\" lies between: it protects the trusted regions."
        }
      )
    },
    if (found$hopeful > 0) narrowing_advice(fit)
  )
}

rows_advice <- function(fit, open) {
  if (fit$method == "anytime") {
    return(say(
      "This fit may be topped up with update(). The rows needed are a region's
       total, for {chance} power if its estimate is right.",
      chance = if (is.null(fit$power)) "80%" else "about 50%"
    ))
  }
  sentences(
    if (!all(is.na(open$rows_needed))) {
      say(
        "The rows needed are those in the region, for {chance} power if its
         estimate is right.",
        chance = if (is.null(fit$power)) "80%" else "about 50%"
      )
    },
    say(
      "A new attempt needs a fresh sample: adding rows to this one would void
       the guarantee."
    )
  )
}

narrowing_advice <- function(fit) {
  # On plain counts the exact limits are already about the narrowest.
  counted <- is_plain(fit$columns) &&
    !inherits(fit, "vouch_model_comparison") &&
    all(vapply(
      known_metrics[unique(fit$table[["metric"]])],
      function(metric) isTRUE(metric$binary),
      NA
    ))
  c(
    if (length(region_names(fit$layers)) > 2) {
      say(
        "Fewer regions would each hold more rows, but would speak only of their
         larger averages. Regions that are chosen after this look need fresh
         rows."
      )
    },
    if (method_words(fit) == "exact" && !is.null(fit[["adjust"]]) && !counted) {
      say(
        "method = \"approximate\" gives narrower limits, of which nothing is
         proved."
      )
    }
  )
}
