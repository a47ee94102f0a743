# Sentences that several kinds of fit share.

holdout_title <- function(fit, name, detail = NULL) {
  compared <- paste(
    unlist(fit$columns[c("estimate", "truth")]),
    collapse = " against "
  )
  sentences(
    if (nzchar(compared)) say("{name}: {compared}") else name,
    if (!is.null(detail)) say("({detail})")
  )
}

#' @return The method that gave a fit's limits. Some metrics have no exact ones.
#' @noRd
method_words <- function(fit) {
  weak <- fit$table[["guarantee"]] %in% "approximate"
  if (fit$method == "exact" && length(weak) > 0 && all(weak)) {
    "approximate"
  } else {
    fit$method
  }
}

#' @param fit A fit with an `alpha`.
#' @return A flag: is that a share of rows, not the mean of a loss?
#' @noRd
counts_errors <- function(fit) {
  is.null(fit[["specs"]]) ||
    (is.null(fit$specs[[1]]$range) && known_metrics[[fit$metric]]$binary)
}

alpha_words <- function(fit, direction = 1) {
  if (counts_errors(fit)) {
    format_alpha(fit$alpha, direction)
  } else {
    format_number(fit$alpha, 15)
  }
}

pair_note <- function(fit) {
  say(
    "The limits are one-sided: each side {has} {format_confidence(fit$delta)},
     and the two together {pair}.",
    has = if (all(fit$table$guarantee == "approximate")) "aims at" else "has",
    pair = format_percent(1 - 2 * fit$delta, -1, decimals_for(fit$delta) - 2)
  )
}

# Such a target can be missed on either side, and each side has its own delta.
two_sided_note <- function(fit) {
  ends <- vapply(
    fit$specs,
    function(spec) is.finite(spec$least + spec$most),
    NA
  )
  if (any(rep_len(ends, nrow(fit$table)) & fit$table$status %in% "untrusted")) {
    say(
      "A target with two ends can be missed on either side, so such a finding
       has {format_confidence(2 * fit$delta)}."
    )
  }
}

#' @return A flag: does each of a fit's checks with a target have a proof?
#' @noRd
has_proved_verdict <- function(fit) {
  table <- fit$table
  judged <- table[["guarantee"]][!is.na(table[["status"]])]
  all(
    (if (length(judged) > 0) judged else fit$guarantee) %in% proved_guarantees
  )
}

proved <- function(fit) {
  if (has_proved_verdict(fit)) "proved" else "found"
}

by_chance_note <- function(fit) {
  status <- fit$table[["status"]]
  if (isFALSE(fit[["shown_missed"]]) && "untrusted" %in% status) {
    say(
      "What is untrusted here could be so by chance among
       {count_of(sum(!is.na(status)), 'check')}, so the verdict is not."
    )
  }
}

#' @return A string: a fit's event, if its truth is a plain column; or `NULL`.
#' @noRd
plain_event <- function(fit) {
  has_event <- !is.na(fit$labels$event) && !is.null(fit$columns$truth)
  if (!has_event || !is.null(fit$reduction) || !is.null(truth_words(fit))) {
    return(NULL)
  }
  fit[["event_name"]] %||%
    paste(fit$columns$truth, "=", event_words(fit$labels))
}

event_note <- function(fit) {
  event <- plain_event(fit)
  if (!is.null(event)) say("The event is {event}.")
}

common_notes <- function(fit) {
  c(
    sampling_words(fit)$lead,
    event_note(fit),
    sampling_notes(fit),
    if (!is.null(fit[["n_guide"]])) {
      say("A guide of {count_of(fit$n_guide, 'row')} steered the search.")
    },
    unique(unlist(lapply(layer_terms(fit[["layers"]]), `[[`, "notes")))
  )
}

#' @return A list from [describe_truth()], or `NULL` for a column of labels.
#' @noRd
truth_words <- function(fit) {
  describe_truth(fit[["recipe"]]$truth, fit)
}

dropped_note <- function(fit) {
  if (fit$n_dropped > 0) {
    say(
      "Dropped for missing values: {count_of(fit$n_dropped, 'row')}; this is of
       complete rows only."
    )
  }
}

#' @param status A factor.
#' @param noun A string: what has each status.
#' @noRd
count_statuses <- function(status, noun) {
  counts <- tabulate(status, 3)
  say(
    "Of {count_of(sum(counts), noun)}: {n[[1]]} trusted, {n[[2]]} undecided,
     {n[[3]]} untrusted.",
    n = format_count(counts)
  )
}

threshold_note <- function(fit) {
  if (threshold_matters(fit) && isTRUE(!is.na(fit$threshold))) {
    say(
      "A row is flagged where {fit$columns$estimate} is above
       {format_exactly(fit$threshold)}."
    )
  }
}

threshold_matters <- function(fit) {
  metrics <- known_metrics[c(spec_names(fit[["specs"]]), fit[["metric"]])]
  length(metrics) == 0 || any(vapply(metrics, is_of_flags, NA))
}

fixed_size_assumption <- "The sample's size was not chosen by its result."

holdout_assumption <- paste(
  "The model was not trained or tuned on these rows. The predictions of a",
  "cross-validation do not meet this."
)

holdout_assumptions <- function(fit) {
  c(
    sampling_assumption(fit),
    holdout_assumption,
    "The regions and the settings were chosen without looking at these labels.",
    listed_groups_note(fit),
    if (fit$method == "anytime") {
      "Each rate stays constant while rows are added."
    } else {
      fixed_size_assumption
    },
    sampling_words(fit)$too
  )
}

#' Say that the list of groups is taken as fixed
#'
#' The proof conditions on each row's group. It cannot where sets of regions are
#' joined, where rows are clustered, or where they were drawn by their outcome.
#' @param needed A flag: does the proof need the list beforehand?
#' @noRd
listed_groups_note <- function(
  fit,
  needed = length(fit$layers) > 1 ||
    !is.null(fit$columns$cluster) ||
    sampling_traits(fit$sampling)$by_outcome
) {
  if (needed && has_groups(fit$layers)) {
    say(
      "The guarantee takes the list of groups as fixed before these rows were
         drawn."
    )
  }
}

#' @param names A character vector of fields.
#' @return The settings that every fit has, and those fields.
#' @noRd
list_settings <- function(fit, names) {
  c(
    fit$columns[!names(fit$columns) %in% c("ending", "followed")],
    truth_words(fit)$settings,
    list(event = event_label(fit$labels)),
    fit[intersect(
      c("method", "guarantee", "delta", "adjust", names),
      names(fit)
    )],
    sampling_words(fit)$settings,
    list(
      guide = if (!is.null(fit[["n_guide"]])) count_of(fit$n_guide, "row"),
      cluster_cap = if (!is.null(fit$columns$cluster)) fit$sampling$cap,
      max_weight = if (!is.null(fit$columns$weights)) fit$sampling$max_weight
    )
  )
}

#' @return A named list of the code of each term that has a name of its own.
#' @noRd
definitions <- function(terms) {
  code <- vapply(terms, exact_code, "")
  bare <- vapply(terms, function(term) is.symbol(term$expr), NA)
  plain <- ifelse(
    bare,
    vapply(terms, function(term) code_text(term$expr), ""),
    code
  )
  code <- code[plain != names(code) & code != "TRUE"]
  rlang::set_names(as.list(code), sprintf("definition of %s", names(code)))
}

#' @param limits A table with the columns of [certify_metrics()].
#' @return The checks of a fit that has `specs`.
#' @noRd
spec_checks <- function(fit, limits = fit$table, words = "{names}") {
  names <- spec_titles(fit$specs)
  targets <- spec_targets(fit$specs)
  new_checks(
    limits,
    vapply(names, function(names) say(words), ""),
    targets$least,
    targets$most
  )
}

#' @param lower,upper Double vectors: the ends of a model's own intervals.
#' @param columns A list with the names of the `lower` and the `upper`.
#' @noRd
swapped_note <- function(lower, upper, columns) {
  if (any(lower > upper) && all(lower >= upper)) {
    say(
      "{columns$lower} is above {columns$upper} in every row. Are they swapped?"
    )
  }
}

cohort_text <- function(fit) {
  clusters <- fit$sampling$clusters
  say(
    "{count_of(fit$n, 'row')}{units}{events}{dropped}.",
    units = if (!is.null(clusters)) {
      say(" in {count_of(clusters, 'independent cluster')}")
    },
    events = if (!is.na(fit$n_events)) {
      say(", with {count_of(fit$n_events, 'event')}")
    },
    dropped = if (fit$n_dropped > 0) {
      say("; {format_count(fit$n_dropped)} more were left out as incomplete")
    }
  )
}
