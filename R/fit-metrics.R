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
standing.vouch_metric_fit <- function(fit) {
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
settings.vouch_metric_fit <- function(fit) {
  c(list_settings(fit, "threshold"), spec_definitions(fit))
}

spec_definitions <- function(fit) {
  own <- Filter(function(spec) !is.null(spec$term), fit$specs)
  terms <- rlang::set_names(lapply(own, `[[`, "term"), spec_names(own))
  definitions(c(layer_terms(fit$layers), terms))
}

#' @export
figure_height.vouch_metric_fit <- function(fit) {
  forest_height(fit)
}

forest_height <- function(fit) {
  panels <- length(fit$specs)
  min(8.5, 1.2 + ceiling(panels / 3) * (1 + 0.25 * nrow(fit$table) / panels))
}

#' @rdname predict.vouch_region_fit
#' @export
predict.vouch_metric_fit <- function(object, new_data, ...) {
  local_call()
  check_no_dots(...)
  fit <- check_fit(object)
  answer_rows(fit, new_data_source(new_data), standing(fit))
}

#' @export
answer_rows.vouch_metric_fit <- function(fit, source, ranked) {
  if (!is.null(fit$threshold)) {
    return(NextMethod())
  }
  region <- leading_region(fit$layers, source, ranked$rank)
  status_columns(region, fit$layers, ranked)
}

status_columns <- function(region, layers, ranked) {
  status <- replace(
    ranked$status[region],
    is.na(region),
    match("outside", ranked$levels)
  )
  tibble::tibble(
    .status = new_factor(status, ranked$levels),
    .region = new_factor(region, region_names(layers))
  )
}

#' @export
sql_cases.vouch_metric_fit <- function(fit, db, ..., ranked = standing(fit)) {
  check_no_dots(...)
  if (!is.null(fit$threshold)) {
    return(label_cases(fit, db, ranked))
  }
  check_case_count(length(ranked$rank))
  list(
    order = order(-ranked$rank),
    key = "vouch_region + 1",
    results = status_columns(c(NA, seq_along(ranked$rank)), fit$layers, ranked)
  )
}

#' @export
describe.vouch_metric_fit <- function(fit) {
  table <- fit$table
  required <- any(!is.na(table$status))
  list(
    title = holdout_title(fit, "Certified metrics", fit$method),
    finding = sentences(metric_finding(fit), skill_note(fit)),
    concerns = name_rows(
      table,
      paste(plain_words(table$metric), table$requirement),
      "Failed",
      "Open"
    ),
    guarantee = partial_promise(
      fit,
      adjusted_claim(fit, "each requirement is met")
    ),
    notes = c(
      pair_note(fit),
      two_sided_note(fit),
      common_notes(fit),
      threshold_note(fit),
      price_note(fit$specs[[1]]$threshold),
      backwards_note(table),
      listed_groups_note(fit),
      judge_note(fit),

      checklist_note(fit)
    ),
    guide = if (required) {
      say(
        "A requirement is met when its limits are within the target, failed
         when they are outside it, and else open."
      )
    },
    assumes = c(holdout_assumptions(fit), judge_assumption(fit)),
    caveats = c(
      average_caveat,
      if (length(fit$layers) > 1) overlap_caveat,
      "It says nothing of a metric that is not listed.",
      change_caveat
    )
  )
}

metric_finding <- function(fit) {
  counts <- headline(fit)
  checks <- counts$n_met + counts$n_open + counts$n_failed
  if (checks == 0) {
    return(say(
      "These are limits from {count_of(fit$n, 'row')}. No requirement was set,
       so no region is trusted."
    ))
  }
  say(
    "Of {count_of(checks, 'check')}, {n$n_met} met, {n$n_failed} failed and
     {n$n_open} open. {region_finding(fit)}",
    n = lapply(counts, format_count)
  )
}

#' @param what A character vector: what each row of the table checks.
#' @return Sentences that name the rows that failed, and those that are open.
#' @noRd
name_rows <- function(table, what, failed, open) {
  at <- which(table$status != "trusted")
  where <- ifelse(
    table$region[at] == "all",
    "",
    paste(" in", region_words(table$region[at]))
  )
  name_concerns(paste0(what[at], where), table$status[at], failed, open)
}

# A table may hold proved rows beside approximate ones.
partial_promise <- function(fit, claim) {
  weak <- fit$table$guarantee == "approximate"
  if (all(weak) || !any(weak)) {
    return(promise(fit, claim))
  }
  claim <- say(
    "{claim}, except for {join_words(unique(fit$table$metric[weak]))}"
  )
  sentences(
    promise(fit, claim, fit$table$guarantee[!weak][[1]]),
    "There the limits are approximate, and nothing is proved."
  )
}

checklist_note <- function(fit) {
  if (!all(is.na(fit$table$rows_needed))) {
    sentences(
      say(
        "rows_needed is the labelled rows in the region that would decide an
           open check with 80% power, if its estimate is right."
      ),
      if (fit$method == "anytime") {
        "Add rows with update()."
      } else {
        say(
          "They must be a fresh sample: adding to this one would void the
             guarantee."
        )
      }
    )
  }
}

check_words <- c("met", "open", "failed")

#' @export
display.vouch_metric_fit <- function(fit, most = Inf) {
  table <- first_rows(fit, most)
  new_display(
    c(
      list(
        region = region_words(table$region),
        metric = table$metric,
        n = format_count(table$n),
        units = units_text(fit, table)
      ),
      display_limits(table, 3),
      list(
        target = table$requirement %|% "",
        status = check_words[table$status] %|% "",
        rows_needed = format_count(table$rows_needed)
      )
    ),
    nrow(fit$table)
  )
}

#' @export
next_steps.vouch_metric_fit <- function(fit) {
  table <- fit$table[fit$table$status %in% "undecided", ]
  if (nrow(table) > 0) {
    counted <- counted_units(fit, table$metric)
    counted[
      vapply(
        known_metrics[table$metric],
        function(x) !is.null(x$statistic),
        NA
      ) &
        table$guarantee != "approximate"
    ] <- "rows of the rarer class"
    settling_steps(
      fit,
      list(region = region_words(table$region), metric = table$metric),
      counted,
      table$units,
      table$n_needed,
      table$rows_needed
    )
  }
}

price_note <- function(threshold) {
  if (!is.null(threshold)) {
    say(
      "Net benefit prices a false flag at a threshold of
       {format_exactly(threshold)}."
    )
  }
}

backwards_note <- function(table) {
  if (any(table$metric == "auc" & table$upper < 0.5, na.rm = TRUE)) {
    say(
      "An AUC's upper limit is below a half: there, higher scores go with fewer
       events. If the score runs backwards, as a credit score does, reverse it
       or check the event."
    )
  }
}
