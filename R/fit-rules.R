#' @export
is_intact.vouch_rule_fit <- function(fit) {
  has_fields(fit, n_tested = is_number, nearest = is.list) && NextMethod()
}

#' @export
as_layers.vouch_rule_fit <- function(regions) {
  fit <- check_fit(regions)
  if (length(fit$layers) == 0) {
    refuse("regions", "The search found no rule, so there is no region.")
  }
  found_layers(fit)
}

#' @export
headline.vouch_rule_fit <- function(fit) {
  c(NextMethod(), fit["n_tested"])
}

# A weak spot is never answered, so it has no say beside a trusted rule.
#' @export
verdict_status.vouch_rule_fit <- function(fit, status) {
  if (1L %in% status && !isTRUE(fit$judges_weak_spots)) 1L else status
}

#' @export
settings.vouch_rule_fit <- function(fit) {
  chosen <- c("goal", "min_slice", "max_conditions", "max_rules")
  slices <- later_column(fit$table, "slices")
  c(
    list_settings(fit, c("alpha", "metric", "threshold", chosen)),
    definitions(by_name(fit[["specs"]])),
    numbered(
      lapply(slices, paste, collapse = "; ")[lengths(slices) > 0],
      "slices of rule "
    )
  )
}

#' @export
watch_list.vouch_rule_fit <- function(fit) {
  c(
    NextMethod()["watches"],
    list(unwatched = if (!is.null(fit$min_slice)) "the rules' slices")
  )
}

#' @export
figure_height.vouch_rule_fit <- function(fit) {
  if (is.null(fit$map)) NextMethod() else 4.5
}

#' @export
describe.vouch_rule_fit <- function(fit) {
  list(
    title = holdout_title(fit, "Discovered regions", fit$goal),
    finding = rule_finding(fit),
    alerts = skill_note(fit),
    guarantee = sentences(
      region_guarantee(fit),
      if (!is.null(slice_meaning(fit))) "So it is in each listed slice."
    ),
    notes = c(
      slice_meaning(fit),
      if (any(fit$table$status != "trusted")) {
        say(
          "The weak spots' lower limits have {format_confidence(fit$delta)} of
           their own."
        )
      },
      common_notes(fit),
      threshold_note(fit),
      say(
        "Trying {if (is.null(fit[['n_guide']])) 'seeds' else 'guides'} or
         settings until a rule passes would void the guarantee."
      )
    ),
    guide = say(
      "A trusted rule passed its test, and an untrusted one is a weak spot. An
       undecided one looked weak to the search and is not answered, but was
       not shown to be weak."
    ),
    assumes = c(
      sampling_assumption(fit),
      holdout_assumption,
      say(
        "The search was run once: no other seed or setting was tried on these
         rows."
      ),
      fixed_size_assumption
    ),
    caveats = c(
      if (is.null(fit$min_slice)) {
        average_caveat
      } else {
        say(
          "It is about each rule's and each slice's average. A smaller part
           may fare worse."
        )
      },
      say(
        "Other rules may be trustworthy or weak too; the search does not find
         them all."
      ),
      change_caveat
    )
  )
}

slice_meaning <- function(fit) {
  slices <- later_column(fit$table, "slices")
  if (!is.null(slices)) {
    say(
      "tidy() lists {count_of(sum(lengths(slices)), 'slice')}: the lowest and
       the highest {share} by each feature, and the
       categories that held about {share} or more of the searched rows.",
      share = format_percent(fit$min_slice)
    )
  }
}

rule_finding <- function(fit) {
  counts <- status_counts(fit)
  sentences(
    if (counts$n_trusted == 0) {
      why_no_rule(fit)
    } else {
      say(
        "{counts$n_trusted} rule{?s} {?is/are} trusted, and would answer
         {format_percent(fit$share_trusted)} of the
         {count_of(fit$n_tested, 'row')} that the search did not see."
      )
    },
    say(
      "{counts$n_untrusted} weak spot{?s} {?is/are} {proved(fit)} to be over
       {alpha_words(fit, -1)}."
    ),
    if (counts$n_undecided > 0) {
      say("{counts$n_undecided} more {?is/are} left out as doubtful.")
    }
  )
}

why_no_rule <- function(fit) {
  best <- fit$nearest
  range <- spec_range(fit_specs(fit)[[1]])
  share <- (fit$alpha - range[[1]]) / diff(range)
  needed <- cpp_rows_to_decide(0, 0, share, fit$delta, FALSE)
  if (fit$n_tested < needed) {
    return(say(
      "No rule is trusted. There are too few rows: {format_count(fit$n_tested)}
       were left to test, and even a faultless rule needs
       {format_count(needed)}."
    ))
  }
  error <- best[["error"]] %||% rate_of(best$errors, best$n)
  say(
    "No rule is trusted. The surest candidate, {rule}, {loss} in
     {format_count(best$n)} test {rows}{why} {alpha_words(fit)}. More rows,
     other features or certify_cutoffs() may help.",
    rule = region_words(best$rule, fit),
    loss = if (counts_errors(fit)) {
      say("made {count_of(best$errors, 'error')}")
    } else {
      say("had a mean of {format_number(error, 3)}")
    },
    rows = known_metrics[[fit$metric]]$rows %||% "rows",
    why = if (isTRUE(error >= fit$alpha)) {
      ", which is not below"
    } else if (isTRUE(!is.na(best$worst_slice))) {
      say(
        "; with {format_number(best$worst_error, 3)} in its worst slice,
         {slice}, not every slice is shown to be at most",
        slice = region_words(best$worst_slice, fit)
      )
    } else {
      ", too few to show its error at most"
    }
  )
}

#' @export
display.vouch_rule_fit <- function(fit, most = Inf) {
  table <- fit$table
  shown <- region_text(fit, table)
  worst <- if (!is.null(fit$min_slice)) {
    list(
      worst_slice = region_words(table$worst_slice %|% "", fit),
      worst_error = format_rate(table$worst_error, 0, decimals_for(fit$alpha))
    )
  }
  drop_empty_columns(c(
    list(
      rule = shown$region,
      share = format_percent(table$share)[seq_len(nrow(table))]
    ),
    shown[c("n", "units", "error", "error_lower", "error_upper", "status")],
    worst
  ))
}
