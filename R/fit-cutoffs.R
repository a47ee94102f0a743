#' @export
is_intact.vouch_cutoff_fit <- function(fit) {
  has_fields(fit, curve = is.list, target = rlang::is_string) &&
    is.double(fit$table[["cutoff"]]) &&
    NextMethod()
}

#' @export
ranking.vouch_cutoff_fit <- function(fit) {
  cutoff <- replace(fit$table$cutoff, fit$table$status != "trusted", Inf)
  rank_cutoffs(cutoff, length(region_names(fit$layers)))
}

#' @export
takes_first.vouch_cutoff_fit <- function(fit) {
  fit$target == "answered"
}

#' @export
model_answers.vouch_cutoff_fit <- function(fit, source) {
  columns <- fit$columns
  labels <- predicted_codes(source, saved_outcome(fit))
  roles <- if (is.null(columns$confidence)) {
    list(score = read_scores(source, columns$estimate))
  } else {
    list(stated = read_probabilities(source, columns$confidence))
  }
  confidence <- eval(
    confidence_role(columns, fit[["sure_of"]]),
    c(roles, list(flag = labels == fit$labels$event))
  )
  if (anyNA(confidence)) {
    labels[is.na(confidence)] <- NA
  }
  list(labels = labels, confidence = confidence)
}

#' @export
watch_list.vouch_cutoff_fit <- function(fit) {
  cutoffs <- matrix(fit$table$cutoff, cutoffs_a_region(fit))
  watches <- lapply(seq_len(nrow(cutoffs)), function(label) {
    cutoff <- cutoffs[label, ]
    metric <- metric_named(fit$metric)
    if (isTRUE(fit[["by_label"]])) {
      label <- fit$labels$levels[[label]]
      metric$among <- one_against_the_rest(saved_outcome(fit), label)$flag
      metric$name <- paste("error of", label)
    }
    lapply(unique(cutoff[is.finite(cutoff)]), function(at) {
      answered <- metric_where(metric, bquote(confidence >= .(at)), fit$target)
      new_watch(answered, fit$alpha, which(cutoff == at))
    })
  })
  list(watches = unlist(watches, recursive = FALSE))
}

cutoff_rate <- function(fit) {
  if (isTRUE(fit[["by_label"]])) {
    return("error rate of each answer that is given")
  }
  if (fit$target == "answered") {
    return(paste(metric_words(fit$metric), "among the answered rows"))
  }
  if (fit$metric == "error") {
    "share of rows that are answered wrongly"
  } else {
    paste0(metric_words(fit$metric), ", with an abstention as no mistake,")
  }
}

#' @export
describe.vouch_cutoff_fit <- function(fit) {
  list(
    title = holdout_title(
      fit,
      "Certified cutoffs",
      if (fit$target != "answered") fit$target
    ),
    finding = say(
      "The model may answer {format_percent(fit$share_trusted)} of the
       {everyone_words(fit)}{where}.",
      where = if (!is_everywhere(fit$layers)) {
        say(
          ", in {format_count(counts$n_trusted)} of
           {count_of(counts$n_regions, 'region')}",
          counts = status_counts(fit)
        )
      }
    ),
    alerts = c(answers_note(fit), withheld_labels_note(fit), skill_note(fit)),
    guarantee = region_guarantee(fit, paste("the", cutoff_rate(fit))),
    notes = c(
      common_notes(fit),
      uncut_notes(fit),
      threshold_note(fit),
      aside_note(fit),
      listed_groups_note(fit),
      say(
        "A row is answered if {safe}{confidence} is at least the cutoff.",
        safe = c(flag = "it is flagged, or ", clear = "it is not flagged, or ")[
          fit$sure_of
        ],
        confidence = fit$columns$confidence %||%
          "the probability of its predicted label"
      )
    ),
    key = c(abstention_words(fit), coverage_caveat(fit)),
    guide = say(
      "{if (isTRUE(fit[['by_label']])) 'An answer' else 'A region'} is trusted
       when a cutoff is certified for it, and else undecided."
    ),
    caveats = c(
      region_caveats(fit, overlap = FALSE, refutes = FALSE),
      coverage_caveat(fit)
    )
  )
}

#' @export
list_checks.vouch_cutoff_fit <- function(fit) {
  checks <- NextMethod()
  checks$why <- rep("no cutoff could be certified", nrow(checks))
  if (isTRUE(fit[["by_label"]])) {
    checks$metric <- sprintf(
      "error of \"%s\"",
      later_column(fit$table, "label")
    )
  }
  checks
}

coverage_caveat <- function(fit) {
  if (fit$target == "coverage") {
    say(
      "An abstention counts as no mistake. Among the answered, the error may be
       higher."
    )
  }
}

#' @return A sentence with the rule, where one serves all the rows; or `NULL`.
#' @noRd
abstention_words <- function(fit) {
  from <- later_column(fit$table, "abstain_from")
  to <- later_column(fit$table, "abstain_to")
  answers <- is_everywhere(fit$layers) && fit$share_trusted > 0
  if (answers && isTRUE(from < to)) {
    say(
      "The model abstains where {fit$columns$estimate} is between
       {as_text(from)} and {as_text(to)}."
    )
  }
}

withheld_labels_note <- function(fit) {
  answers <- rep(standing(fit)$status == 1, each = cutoffs_a_region(fit))
  withheld <- answers & fit$table$status != "trusted"
  if (any(withheld)) {
    say(
      "No cutoff could be certified for {name_some(labels, 3)}{where}, so such
       rows are not answered.",
      labels = sprintf(
        "\"%s\"",
        unique(later_column(fit$table, "label")[withheld])
      ),
      where = if (!is_everywhere(fit$layers)) {
        say(
          " in {name_some(regions, 2)}",
          regions = region_words(unique(fit$table$region[withheld]), fit)
        )
      }
    )
  }
}

aside_note <- function(fit) {
  if (!is.null(fit[["n_aside"]])) {
    say(
      "The tests leave out {count_of(fit$n_aside, 'row')}, which chose where
       they start. A `guide` would spare those."
    )
  }
}

uncut_notes <- function(fit) {
  counts <- status_counts(fit)
  least <- cpp_rows_to_decide(0, 0, fit$alpha, fit$delta, FALSE)
  units <- (if (is.null(fit$power)) later_column(fit$table, "units")) %||%
    fit$table$n
  c(
    if (counts$n_undecided > 0) {
      say(
        "No cutoff could be certified at {format_alpha(fit$alpha)}{where}.",
        where = if (!is_everywhere(fit$layers)) {
          say(
            " in {count_of(counts$n_undecided, 'region')}, so the model
             abstains on every row there"
          )
        }
      )
    },
    if (any(units < least)) {
      say(
        "There are too few {counted_units(fit, fit$metric)} in
         {count_of(length(few), 'region')}{for_one}: even a faultless model
         needs {format_count(least)}.",
        few = unique(fit$table$region[units < least]),
        for_one = if (isTRUE(fit[["by_label"]])) " for some answer"
      )
    }
  )
}

#' @export
display.vouch_cutoff_fit <- function(fit, most = Inf) {
  table <- first_rows(fit, most)
  shown <- region_text(fit, table)
  by_label <- isTRUE(fit[["by_label"]])
  new_display(
    c(
      shown["region"],
      list(label = if (by_label) later_column(table, "label")),
      shown[c("n", "units")],
      list(
        cutoff = format_number(table$cutoff),
        abstain_from = if (!by_label) {
          as_text(later_column(table, "abstain_from"))
        },
        abstain_to = if (!by_label) as_text(later_column(table, "abstain_to")),
        n_answered = format_count(table$n_answered)
      ),
      shown[c("errors", "error", "error_upper", "status")]
    ),
    nrow(fit$table)
  )
}

#' @export
figure_height.vouch_cutoff_fit <- function(fit) {
  panel_height(fit$layers)
}
