#' @export
list_checks.vouch_model_comparison <- function(fit) {
  table <- fit$table
  # Where the better model is the one nearer to 1, the limits that were judged
  # are not those of the plain difference.
  near <- rep_len(lapply(fit$specs, `[[`, "direction"), nrow(table)) %in%
    "near 1"
  table$estimate <- ifelse(
    near,
    abs(table$estimate - 1) - abs(table$baseline - 1),
    table$difference
  )
  table[near, c("lower", "upper")] <- NA_real_
  spec_checks(fit, table, "change in {names}")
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
  display_comparison(
    fit,
    table,
    display_values(table[c("estimate", "baseline", "difference")]),
    if (any(table$better, na.rm = TRUE)) as.character(table$better) %|% ""
  )
}

#' @export
describe.vouch_model_comparison <- function(fit) {
  counts <- headline(fit)
  list(
    title = say(
      "Model comparison: {fit$columns$estimate} against {fit$columns$baseline}
       ({method_words(fit)})"
    ),
    finding = sentences(
      count_statuses(fit$table$status, "comparison"),
      if (counts$n_better > 0) {
        say(
          "The new model is {proved(fit)} better in
           {count_of(counts$n_better, 'comparison')}."
        )
      }
    ),
    guarantee = partial_promise(
      fit,
      adjusted_claim(fit, "the new model is no worse than the margin")
    ),
    notes = c(
      margin_note(fit),
      unlist(lapply(seq_along(fit$specs), worst_case_words, fit)),
      two_thresholds_note(fit),
      comparison_notes(fit)
    ),
    guide = say(
      "A comparison is trusted when its limits show the new model no worse than
       the margin, untrusted when they show it worse, and else undecided."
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

#' @param i The number of a spec.
#' @return A sentence on the new model's worst region: the least that it loses
#'   there if it is untrusted, and else the most that it could lose.
#' @noRd
worst_case_words <- function(i, fit) {
  spec <- fit$specs[[i]]
  if (!spec$direction %in% c("lower", "higher")) {
    return(NULL)
  }
  table <- fit$table[seq(i, nrow(fit$table), by = length(fit$specs)), ]
  rising <- spec$direction == "higher"
  losses <- if (rising) {
    -table[c("upper", "lower")]
  } else {
    table[c("lower", "upper")]
  }
  lost <- "untrusted" %in% table$status
  loss <- losses[[2 - lost]]
  least <- lost || max(loss) < 0
  say(
    "{start} new model's {spec_words(list(spec))} is {at} {amount} {way}.",
    start = if (nrow(table) == 1) {
      "The"
    } else {
      say(
        "In {where} the",
        where = if (lost) {
          region_words(table$region[[which.max(loss)]], fit)
        } else {
          "every region"
        }
      )
    },
    at = if (least) "at least" else "at most",
    amount = amount_words(abs(max(loss)), if (least) -1 else 1, spec),
    way = if ((max(loss) >= 0) == rising) "lower" else "higher"
  )
}

amount_words <- function(x, direction, spec) {
  if (is.null(spec$range) && known_metrics[[spec$name]]$binary) {
    paste(format_rate(100 * x, direction, 1), "points")
  } else {
    format_rate(x, direction, decimals_at(x, 4))
  }
}

margin_note <- function(fit) {
  margin <- format_number(fit$table$margin[seq_along(fit$specs)], 15)
  direction <- vapply(fit$specs, `[[`, "", "direction")
  if (length(unique(margin)) > 1) {
    margin <- join_words(paste(margin, "for", spec_names(fit$specs)))
  }
  sentences(
    say("The difference is {comparison_axis(fit)}. The margin is {margin[1]}."),
    if ("near 1" %in% direction) {
      say(
        "For {join_words(names)}, worse is further from 1.",
        names = names(Filter(function(x) x$better %in% "near 1", known_metrics))
      )
    },
    if (anyNA(direction)) {
      "A metric with no direction must be within it either way."
    }
  )
}

two_thresholds_note <- function(fit) {
  c(
    threshold_note(fit),
    if (threshold_matters(fit) && isTRUE(!is.na(fit$baseline_threshold))) {
      say(
        "The baseline's threshold is {format_exactly(fit$baseline_threshold)}."
      )
    }
  )
}
