describe_bins <- function(fit) {
  counts <- bin_headline(fit)
  list(
    title = holdout_title(fit, "Calibrated bins", fit$method),
    finding = bin_finding(fit, counts),
    guarantee = bin_guarantee(fit),
    notes = c(common_notes(fit), bin_notes(counts), tie_note(fit)),
    assumes = if (fit$method == "weighted") {
      c(shift_assumptions(fit), holdout_assumptions(fit)[-1])
    } else {
      holdout_assumptions(fit)
    },
    limits = c(
      "Each interval is for a bin's average, not for one case within it.",
      "It does not say that the scores rank the cases well.",
      "It says nothing of an empty bin, or of a population that has changed."
    )
  )
}

bin_finding <- function(fit, counts) {
  paste0(
    "From ",
    count_of(fit$n, "row"),
    " in ",
    count_of(counts$n_bins, "bin"),
    ", the intervals are ",
    format_rate(if (is.nan(counts$mean_width)) 1 else counts$mean_width, 1, 3),
    " wide on average, and the least sure estimate is within ",
    format_rate(counts$epsilon, 1, 3),
    " of its true rate.",
    if (fit$probabilities) {
      paste0(
        " To a tolerance of ",
        format_number(fit$tolerance, 15),
        ", the original scores are calibrated in ",
        count_of(counts$n_calibrated, "bin"),
        ", miscalibrated in ",
        format_count(counts$n_miscalibrated),
        " and undecided in ",
        format_count(counts$n_undecided),
        "."
      )
    }
  )
}

bin_guarantee <- function(fit) {
  claim <- paste0(
    "the true rate of the event",
    if (fit$method == "weighted") " in the target population",
    " lies in its interval in every bin at once"
  )
  if (fit$guarantee == "approximate") {
    return(paste0(
      "No proved guarantee (approximate): if the estimated weights ",
      "are right, then with ",
      format_confidence(fit$delta),
      ", ",
      claim,
      "."
    ))
  }
  paste0(
    "Guarantee (",
    fit$guarantee,
    "): with ",
    format_confidence(fit$delta),
    ", ",
    claim,
    if (fit$method == "anytime") ", however often rows are added",
    "."
  )
}

bin_notes <- function(counts) {
  left <- c(
    "on a lone edge" = counts$n_on_edge,
    "in no region" = counts$n_outside,
    "spent on the edges" = counts$n_split
  )
  left <- left[left > 0]
  c(
    if (length(left) > 0) {
      paste0(
        "Rows in no bin: ",
        join_words(paste(format_count(left), names(left))),
        "."
      )
    },
    if (!is.null(counts$n_effective)) {
      paste0(
        "The effective sample size is ",
        format_count(counts$n_effective),
        "."
      )
    }
  )
}

shift_assumptions <- function(fit) {
  c(
    "The rows are independent, and come from one source population.",
    paste(
      "The target differs from the source only in how the features are spread,",
      "and has no kind of row that the source cannot have."
    ),
    paste0(
      "The weights are that shift's density ratio, and none can exceed ",
      format_number(fit$max_weight),
      "."
    )
  )
}

display_bins <- function(fit) {
  table <- fit$table
  drop_empty_columns(c(
    list(
      region = if (!is_whole_domain(fit$layers)) table$region,
      bin = table$bin,
      n = format_count(table$n),
      events = format_count(table$events)
    ),
    display_limits(table),
    list(verdict = if (fit$probabilities) as.character(table$verdict))
  ))
}

tie_note <- function(fit) {
  table <- fit$table
  if (any(table$from == table$to & table$n < max(table$n) / 10)) {
    paste(
      paste(
        "A score tied at an edge is a bin of its own, and some of those are",
        "small."
      ),
      if (fit$method == "weighted") {
        "`breaks` avoids them."
      } else {
        "`split` or `breaks` avoids them."
      }
    )
  }
}
