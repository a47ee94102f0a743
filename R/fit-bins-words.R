#' @export
describe.vouch_bin_fit <- function(fit) {
  counts <- headline(fit)
  list(
    title = bin_title(fit),
    finding = bin_finding(fit, counts),
    guarantee = bin_guarantee(fit),
    alerts = c(
      tie_alert(fit),
      if (fit$probabilities && any(is_gap(fit))) {
        say(
          "The verdict leaves out {count_of(sum(is_gap(fit)), 'empty bin')}
           beside tied scores."
        )
      }
    ),
    notes = c(
      reduction_note(fit$reduction),
      common_notes(fit),
      ratio_finding(fit),
      if (fit$probabilities) width_finding(fit, counts),
      bin_notes(counts),
      tie_note(fit),
      listed_groups_note(fit),
      ends_note(fit)
    ),
    guide = paste(
      "The true rate lies between lower and upper.",
      if (shows_ratio(fit)) {
        "Observed over expected is that rate over the bin's mean score."
      }
    ),
    assumes = c(
      if (fit$method == "weighted") {
        c(
          shift_assumptions(fit),
          setdiff(holdout_assumptions(fit), sampling_assumption(fit))
        )
      } else {
        holdout_assumptions(fit)
      },
      ends_note(fit)
    ),
    caveats = c(
      "Each interval is for a bin's average, not for one case within it.",
      "It does not say that the scores rank the cases well.",
      "It says nothing of an empty bin, or of a population that has changed."
    )
  )
}

bin_title <- function(fit) {
  if (!is.null(fit$reduction)) {
    fit$columns <- list(
      estimate = "the probabilities",
      truth = fit$reduction$truth
    )
  }
  holdout_title(fit, "Calibrated bins", fit$method)
}

#' @export
list_checks.vouch_bin_fit <- function(fit) {
  table <- fit$table
  table$status <- new_factor(as.integer(table$verdict), status_levels[1:3])
  table$status[is_gap(fit)] <- NA
  mean <- if (is.null(fit$power)) later_column(table, "mean_score")
  target <- bin_targets(fit, mean %||% NA_real_)
  by_ratio <- table$status != status_within(table, target$least, target$most)
  checks <- new_checks(
    table,
    paste("observed risk at predicted risks of", table$bin),
    pmax(target$least, 0),
    pmin(target$most, 1),
    why = if (is.null(mean)) {
      paste("it is", table$verdict)
    } else {
      reasons <- c(
        NA,
        "its observed over expected is not 1, and seems outside 0.8 to 1.25",
        "its observed over expected is outside 0.8 to 1.25"
      )
      may_be_one <- later_column(table, "oe_lower") <= 1 &
        later_column(table, "oe_upper") >= 1
      why <- replace(
        reasons[table$status],
        which(table$status == "undecided" & may_be_one),
        "the population's mean score there is not known well enough"
      )
      ifelse(by_ratio, why, NA)
    }
  )
  checks$said <- calibration_words(checks, mean, fit)
  checks
}

#' @param mean A double vector: each bin's mean score; or `NULL`.
#' @return Each check in words, or `NA` for a bin that has no mean.
#' @noRd
calibration_words <- function(checks, mean, fit) {
  if (is.null(mean) || !fit$probabilities) {
    return(NA_character_)
  }
  percent <- function(x) paste0(format_number(100 * x, 2), "%")
  said <- sprintf(
    "calibration%s at a predicted risk of %s (the observed risk should be %s)",
    place_words(checks, fit),
    percent(mean),
    paste(percent(checks$least), "to", percent(checks$most))
  )
  replace(said, !is.finite(mean), NA)
}

#' @return A logical vector: which bins are only the space between tied scores,
#'   which no rows could settle.
#' @noRd
is_gap <- function(fit) {
  table <- fit$table
  tied <- table$from == table$to & table$n > 0
  !fit$fixed & table$n == 0 & table$region %in% table$region[tied]
}

shows_ratio <- function(fit) {
  fit$probabilities && is.null(fit$power)
}

ratio_finding <- function(fit) {
  if (!shows_ratio(fit)) {
    return(NULL)
  }
  low <- sum(later_column(fit$table, "oe_lower") > 1, na.rm = TRUE)
  high <- sum(later_column(fit$table, "oe_upper") < 1, na.rm = TRUE)
  if (low + high > 0) {
    say(
      "The mean score is too low in {count_of(low, 'bin')} and too high in
       {format_count(high)}, by the limits of observed over expected (oe)."
    )
  }
}

ends_note <- function(fit) {
  if (fit$probabilities && !fit$fixed) {
    "The outer bins end at 0 and 1, which assumes that no score lies beyond."
  }
}

bin_finding <- function(fit, counts) {
  if (!fit$probabilities) {
    return(width_finding(fit, counts))
  }
  say(
    "Of {count_of(counts$n_bins, 'bin')}, {tolerance}:
     {format_count(counts$n_calibrated)} calibrated,
     {format_count(counts$n_undecided)} undecided,
     {format_count(counts$n_miscalibrated)} miscalibrated.",
    tolerance = if (is.null(fit[["ratio"]])) {
      say("to within {format_number(fit$tolerance, 15)} of the mean score")
    } else {
      say(
        "for observed over expected from {format_number(fit$ratio)} to
         {format_number(1 / fit$ratio)}"
      )
    }
  )
}

width_finding <- function(fit, counts) {
  say(
    "From {count_of(fit$n, 'row')} in {count_of(counts$n_bins, 'bin')}, the
     intervals are {format_rate(width, 1, 3)} wide on average, and the least
     sure estimate is within {format_rate(counts$epsilon, 1, 3)} of its true
     rate.",
    width = if (is.nan(counts$mean_width)) 1 else counts$mean_width
  )
}

bin_guarantee <- function(fit) {
  shifted <- fit$method == "weighted"
  claim <- say(
    "the true rate of the event{where} lies in its interval in every bin at
     once",
    where = if (shifted) " in the target population"
  )
  if (!shifted) {
    return(promise(fit, claim))
  }
  sentences(
    promise(fit, claim, given = "the weights are right"),
    if (fit$guarantee == "approximate") "The weights came from these rows."
  )
}

bin_notes <- function(counts) {
  left <- c(
    "whose score is itself an edge" = counts$n_on_edge,
    "in no region" = counts$n_outside,
    "spent on the edges" = counts$n_split
  )
  left <- left[left > 0]
  c(
    if (length(left) > 0) {
      say(
        "Rows in no bin: {join_words(paste(format_count(left), names(left)))}."
      )
    },
    if (!is.null(counts$n_effective)) {
      say(
        "The effective sample size is {format_count(counts$n_effective)}."
      )
    }
  )
}

shift_assumptions <- function(fit) {
  c(
    "The rows are independent, and come from one source population.",
    say(
      "The target differs from the source only in how the features are spread,
       and has no kind of row that the source cannot have."
    ),
    say(
      "The weights are that shift's density ratio, and none can exceed
       {format_number(fit$max_weight)}."
    )
  )
}

#' @export
display.vouch_bin_fit <- function(fit, most = Inf) {
  table <- first_rows(fit, most)
  ratio <- function(name, side) {
    if (shows_ratio(fit)) format_rate(later_column(table, name), side, 2)
  }
  columns <- c(
    list(
      region = if (!is_everywhere(fit$layers)) table$region,
      bin = table$bin,
      n = format_count(table$n),
      units = units_text(fit, table),
      events = format_count(table$events)
    ),
    display_limits(table),
    list(
      verdict = if (fit$probabilities) as.character(table$verdict),
      oe = ratio("oe", 0),
      oe_lower = ratio("oe_lower", -1),
      oe_upper = ratio("oe_upper", 1)
    )
  )
  new_display(columns, nrow(fit$table))
}

tie_alert <- function(fit) {
  tied <- sum(fit$table$from == fit$table$to)
  if (tied > 0 && !fit$fixed) {
    say(
      "Where rows are tied at an edge, that score is a bin of its own. That
       accounts for {format_count(tied)} of the
       {count_of(nrow(fit$table), 'bin')}."
    )
  }
}

tie_note <- function(fit) {
  table <- fit$table
  if (any(table$from == table$to & table$n < max(table$n) / 10)) {
    paste(
      "Some bins of tied scores are small.",
      if (fit$method == "weighted") {
        "`breaks` avoids them."
      } else {
        "`split` or `breaks` avoids them."
      }
    )
  }
}
