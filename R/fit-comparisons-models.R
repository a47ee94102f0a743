#' @export
comparison_words.vouch_model_comparison <- function(fit) {
  c("no worse", "undecided", "worse")
}

#' @export
comparison_axis.vouch_model_comparison <- function(fit) {
  paste(fit$columns$estimate, "less", fit$columns$baseline)
}

#' @export
headline.vouch_model_comparison <- function(fit) {
  c(NextMethod(), list(n_better = sum(fit$table$better, na.rm = TRUE)))
}

#' @export
settings.vouch_model_comparison <- function(fit) {
  c(
    list_settings(fit, c("threshold", "baseline_threshold")),
    list(
      metric = spec_names(fit$specs),
      margin = fit$table$margin[seq_along(fit$specs)]
    ),
    spec_definitions(fit)
  )
}

#' @export
display.vouch_model_comparison <- function(fit, most = Inf) {
  table <- first_rows(fit, most)
  status <- comparison_words(fit)[table$status]
  undirected <- is.na(table$better)
  status[undirected] <- c("within", "undecided", "outside")[table$status[
    undirected
  ]]
  values <- lapply(
    table[c("estimate", "baseline", "difference")],
    format_rate,
    0,
    3
  )
  display_comparison(
    fit,
    table,
    values,
    replace(status, table$better %in% TRUE, "better")
  )
}

#' @export
describe.vouch_model_comparison <- function(fit) {
  counts <- headline(fit)
  undirected <- anyNA(fit$table$better)
  list(
    title = paste0(
      "Model comparison: ",
      fit$columns$estimate,
      " against ",
      fit$columns$baseline,
      " (",
      fit$method,
      ")"
    ),
    finding = paste(
      c(
        paste0(
          "Of ",
          count_of(counts$n_comparisons, "comparison"),
          ", the new model is proved no worse than the margin in ",
          format_count(counts$n_trusted),
          " (and better in ",
          format_count(counts$n_better),
          "), proved worse",
          if (undirected) " or outside it",
          " in ",
          format_count(counts$n_untrusted),
          ", and undecided in ",
          format_count(counts$n_undecided),
          "."
        ),
        unlist(lapply(seq_along(fit$specs), worst_case_words, fit))
      ),
      collapse = " "
    ),
    concerns = name_rows(
      fit$table,
      plain_words(fit$table$metric),
      if (undirected) "Proved worse, or outside the margin" else "Proved worse",
      "Not proved either way"
    ),
    guarantee = partial_promise(
      fit,
      paste(
        "the new model is no worse than the margin wherever that is shown,",
        "all at once"
      )
    ),
    notes = c(
      margin_note(fit),
      two_thresholds_note(fit),
      comparison_notes(fit)
    ),
    guide = paste(
      "Better means proved better; no worse means proved within the margin."
    ),
    assumes = c(
      holdout_assumptions(fit),
      "The baseline was not trained or tuned on these rows either."
    ),
    caveats = c(
      "Undecided does not mean that the two models are alike.",
      "No worse than the baseline does not mean good enough.",
      average_caveat,
      change_caveat
    )
  )
}

# The limit that is least kind to the new model, over all the regions.
worst_case_words <- function(i, fit) {
  spec <- fit$specs[[i]]
  if (!spec$direction %in% c("lower", "higher")) {
    return(NULL)
  }
  table <- fit$table[seq(i, nrow(fit$table), by = length(fit$specs)), ]
  lower_is_better <- spec$direction == "lower"
  if ("untrusted" %in% table$status) {
    return(proved_loss_words(table, spec))
  }
  worst <- max(if (lower_is_better) table$upper else -table$lower)
  paste0(
    if (nrow(table) > 1) {
      "In every region the new model's "
    } else {
      "The new model's "
    },
    spec_words(list(spec)),
    if (worst >= 0) " is at most " else " is at least ",
    amount_words(abs(worst), if (worst >= 0) 1 else -1, spec),
    if ((worst >= 0) == lower_is_better) " higher." else " lower."
  )
}

proved_loss_words <- function(table, spec) {
  lower_is_better <- spec$direction == "lower"
  loss <- if (lower_is_better) table$lower else -table$upper
  paste0(
    if (nrow(table) > 1) {
      paste0("In ", region_words(table$region[[which.max(loss)]]), " the")
    } else {
      "The"
    },
    " new model's ",
    spec_words(list(spec)),
    " is at least ",
    amount_words(max(loss), -1, spec),
    if (lower_is_better) " higher." else " lower."
  )
}

amount_words <- function(x, direction, spec) {
  if (is.null(spec$range) && known_metrics[[spec$name]]$binary) {
    paste(format_rate(100 * x, direction, 1), "points")
  } else {
    format_rate(x, direction, 4)
  }
}

margin_note <- function(fit) {
  margin <- format_number(fit$table$margin[seq_along(fit$specs)], 15)
  direction <- vapply(fit$specs, `[[`, "", "direction")
  paste0(
    "The difference is ",
    comparison_axis(fit),
    ". The margin is ",
    if (length(unique(margin)) == 1) {
      margin[[1]]
    } else {
      join_words(paste(margin, "for", spec_names(fit$specs)))
    },
    ".",
    if ("near 1" %in% direction) " For oe and slope, worse is further from 1.",
    if (anyNA(direction)) {
      " A metric with no direction must be within it either way."
    }
  )
}

two_thresholds_note <- function(fit) {
  c(
    threshold_note(fit),
    if (isTRUE(!is.na(fit$baseline_threshold))) {
      paste0(
        "The baseline's threshold is ",
        format_exactly(fit$baseline_threshold),
        "."
      )
    }
  )
}
