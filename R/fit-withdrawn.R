# What a fit from an earlier release claimed beyond its proof. Its figures stay
# as they were signed, and it warns whenever it is used.

#' @param fit A fit that has just been brought up to the current format.
#' @param version A whole number: the format in which it was saved.
#' @return A character vector from [caution()].
#' @noRd
withdrawn_claims <- function(fit, version) {
  claims <- c(
    if (version < 3) overclaims_of_two(fit),
    overclaims_of_three(fit),
    misread_events(fit)
  )
  of_rows <- class(fit)[[1]] %in% c("vouch_region_fit", "vouch_rule_fit")
  c(
    if (length(claims) > 0) {
      caution(
        "withdrawn",
        c(
          "This fit was saved by vouch {version}, and claims too much.",
          rlang::set_names(claims, "x"),
          i = "Fit it again."
        ),
        version = fit$package_version
      )
    },
    if (version < 3 && of_rows) {
      check_plain_errors(fit$columns, fit$table, fit$alpha)
    }
  )
}

#' @return A character vector of sentences, on a fit of format 1 or 2.
#' @noRd
overclaims_of_two <- function(fit) {
  table <- fit$table
  metric <- table[["metric"]]
  weak <- table[["guarantee"]] %in% "approximate"
  ranked <- vapply(known_metrics[metric], function(x) !is.null(x$statistic), NA)
  c(
    if (!is.null(fit[["min_slice"]])) {
      "It did not test every slice that it spoke of; only each rule's average
       is proved."
    },
    if (any(ranked & !weak)) {
      "Its limits of the AUC depend on the seed that was set, and under some
       seeds fail far more often than it says."
    },
    if (fit$method == "approximate" || any(ranked & weak)) {
      "Its approximate limits are too narrow where errors are few or the units
       uneven."
    },
    if (set_by_the_worst(fit)) {
      "Less is better for its metric, yet it set each group against the highest,
       so the worst served group passes."
    }
  )
}

#' @return The same, on a fit of any format up to 3.
#' @noRd
overclaims_of_three <- function(fit) {
  c(
    if (length(fit[["withdrawn"]]) > 0) {
      "It trusted some checks although a warning had voided its guarantee."
    },
    if (overrates_bins(fit)) {
      "It calls a bin calibrated whose observed over expected is proved not to
       be 1, and is estimated outside 0.8 to 1.25."
    },
    if (inherits(fit, "vouch_threshold_fit")) gamed_searches(fit),
    if (misprices_label(fit)) {
      "The net benefit of the label that is not the event has the event's odds."
    },
    if (untrusts_by_chance(fit)) {
      "Its verdict of untrusted did not allow for the number of its checks."
    },
    if (shares_a_stream(fit)) {
      "Its first model parts the classes, so the limits of the change in the AUC
       may fail more often than it says."
    },
    if (inherits(fit, "vouch_monitor") && omits_requirements(fit$fit)) {
      "It watches only the requirements that were trusted, and says nothing of
       the others."
    }
  )
}

gamed_searches <- function(fit) {
  if (all(is.na(fit$cuts))) {
    return(NULL)
  }
  chose <- c(spec_names(fit$specs[has_target(fit$specs)]), fit$maximise)
  c(
    if ("net_benefit" %in% chose && length(fit[["grid"]]) != 1) {
      "Its search changed the price of a false flag until the net benefit
       passed."
    },
    if (seeks_peak(fit)) {
      "Its threshold is where an estimate peaked, so the limits with no target
       do not hold."
    }
  )
}

untrusts_by_chance <- function(fit) {
  isTRUE(fit[["adjust"]] != "all") &&
    verdict_of(fit) %in% "untrusted" &&
    nrow(fit$table) > 1
}

#' @return The same, on how an [event_by()] was read.
#' @noRd
misread_events <- function(fit) {
  truth <- fit[["recipe"]]$truth
  if (!inherits(truth, "vouch_event_by")) {
    return(NULL)
  }
  codes <- c(truth$cause, truth$censored, truth$competing)
  # A competing code that was not kept is some positive number.
  seen <- c(codes, if (fit$truth_counts[["n_competing"]] > 0) "Inf")
  c(
    if (any(startsWith(fit$notes, "Left out, since they could not"))) {
      "It left rows out by their follow-up, and did not test whether that tells
       the outcome."
    },
    if (flips_cause(truth, fit$labels)) {
      "It took the absence of its event for the event."
    },
    if (labels_lean(truth) < 0 || misreads_cdisc(truth, seen)) {
      "It read the codes of its status otherwise than their labels, or CDISC,
       define them."
    },
    if (
      any(
        c(".status", ".time", ".follow_up") %in% layer_columns(fit[["layers"]])
      )
    ) {
      "Its regions were made from the outcome, and not from your column of that
       name."
    }
  )
}

#' @return Sentences on what an earlier release took for granted, and this one
#'   tests.
#' @noRd
unchecked_notes <- function(fit) {
  c(
    if (is_censored(fit$columns) && !is.null(fit$columns$estimate)) {
      "This older fit did not test whether censoring follows the estimate."
    },
    if (identical(fit$sampling$kind, "population")) {
      "This older fit did not test its draw against the population's columns."
    }
  )
}

overrates_bins <- function(fit) {
  if (!inherits(fit, "vouch_bin_fit") || !is.null(fit[["ratio"]])) {
    return(FALSE)
  }
  table <- fit$table
  mean <- if (is.null(fit$power)) later_column(table, "mean_score")
  off <- if (is.null(mean)) {
    is_off_by_ratio(table, table$from, table$to)
  } else {
    seems_off_by_ratio(table, mean)
  }
  any(table$verdict == "calibrated" & off, na.rm = TRUE)
}

set_by_the_worst <- function(fit) {
  better <- lapply(fit[["specs"]], function(spec) {
    spec$better %||% known_metrics[[spec$name]]$better
  })
  inherits(fit, "vouch_group_comparison") &&
    is.null(fit[["reference"]]) &&
    "lower" %in% better
}


misprices_label <- function(fit) {
  labels <- fit$table[["label"]][fit$table[["metric"]] %in% "net_benefit"]
  length(unique(labels)) == 2 && isTRUE(fit[["threshold"]] != 0.5)
}

shares_a_stream <- function(fit) {
  table <- fit$table
  inherits(fit, "vouch_model_comparison") &&
    any(
      table$metric == "auc" &
        table$guarantee != "approximate" &
        table$estimate %in% 0:1
    )
}

omits_requirements <- function(watched) {
  claims <- function(fit) nrow(claims_of(watch_list(fit)$watches))
  every <- replace(watched, c("only_trusted", "whole_regions"), FALSE)
  claims(every) > claims(watched)
}
