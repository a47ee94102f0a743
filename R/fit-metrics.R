#' @export
is_intact.vouch_metric_fit <- function(fit) {
  table <- fit$table
  least <- vapply(fit$specs, `[[`, 0, "least")
  most <- vapply(fit$specs, `[[`, 0, "most")
  has_fields(fit, layers = is_intact_layers, share_trusted = is_number) &&
    nrow(table) %% length(least) == 0 &&
    all(
      identical(
        table$region,
        rep(region_names(fit$layers), each = length(least))
      ),
      identical(levels(table$status), status_levels[1:3]),
      !table$status %in% "trusted" |
        (table$lower >= least & table$upper <= most)
    )
}

#' @export
ranking.vouch_metric_fit <- function(fit) {
  rank_regions(fit$table$status, length(fit$specs))
}

#' @export
headline.vouch_metric_fit <- function(fit) {
  counts <- tabulate(fit$table$status, 3)
  c(
    status_counts(fit),
    list(n_met = counts[[1]], n_open = counts[[2]], n_failed = counts[[3]])
  )
}

#' @export
answer_rows.vouch_metric_fit <- function(fit, source, ranked) {
  if (!is.null(fit$threshold)) {
    return(NextMethod())
  }
  region <- leading_region(fit$layers, source, ranked$rank)
  status_columns(region, fit$layers, ranked)
}

#' @export
sql_answers.vouch_metric_fit <- function(fit, db, ...) {
  sql_answers.vouch_region_fit(fit, db, ...)
}

#' @export
describe.vouch_metric_fit <- function(fit) {
  table <- fit$table
  required <- any(!is.na(table$status))
  list(
    title = holdout_title(fit, "Certified metrics", method_words(fit)),
    finding = if (required) {
      count_statuses(table$status, "check")
    } else {
      say("Limits from {count_of(fit$n, 'row')}. No requirement was set.")
    },
    alerts = c(skill_note(fit), backwards_note(fit)),
    guarantee = partial_promise(
      fit,
      if (required && identical(fit[["adjust"]], "regions")) {
        "every region that passed meets all its requirements"
      } else if (required && fit$adjust == "all") {
        "all the requirements that are trusted are met at once"
      } else {
        adjusted_claim(fit, "each requirement is met")
      }
    ),
    notes = c(
      common_notes(fit),
      threshold_note(fit),
      price_note(fit$specs[[1]]$threshold),
      if (required && !fit$share_trusted %in% 0:1) {
        say(
          "The regions that passed hold {format_percent(fit$share_trusted)} of
           the {everyone_words(fit)}."
        )
      },
      if (identical(fit[["adjust"]], "regions")) own_finding_note,
      two_sided_note(fit),
      pair_note(fit),
      listed_groups_note(fit)
    ),
    guide = if (required) check_guide,
    caveats = c(
      average_caveat,
      if (length(fit$layers) > 1) overlap_caveat,
      "It says nothing of a metric that is not listed.",
      change_caveat
    )
  )
}

check_guide <- paste(
  "A check is trusted when its limits are within the target, untrusted when",
  "they are outside it, and else undecided."
)

# A table may hold proved rows beside approximate ones.
partial_promise <- function(fit, claim) {
  weak <- fit$table$guarantee == "approximate"
  if (all(weak) || !any(weak)) {
    return(promise(fit, claim))
  }
  sentences(
    promise(fit, claim, fit$table$guarantee[!weak][[1]]),
    say(
      "Nothing is proved of {join_words(names)} (approximate).",
      names = unique(plain_words(fit$table$metric[weak], fit))
    )
  )
}

price_note <- function(threshold) {
  if (!is.null(threshold)) {
    say(
      "Net benefit prices a false flag at a threshold of
       {format_exactly(threshold)}."
    )
  }
}

backwards_note <- function(fit) {
  chance <- without_own(c(auc = 0.5, concordance = 0.5, gini = 0), fit)
  if (any(fit$table$upper < chance[fit$table$metric], na.rm = TRUE)) {
    say(
      "An AUC's upper limit is below a half: there, higher scores go with fewer
       events. If the score runs backwards, as a credit score does, reverse it
       or check the event."
    )
  }
}
