#' Bring a fit up to the current format, one format at a time
#'
#' Its table gains later columns, but its figures stay as they were signed.
#' @param fit A list.
#' @noRd
migrate <- function(fit) {
  version <- fit$format_version
  steps <- list(from_format_one, from_format_two, from_format_three)
  fit <- Reduce(
    function(fit, step) step(fit),
    steps[version:length(steps)],
    fit
  )
  fit$cautions <- c(fit$cautions, unname(withdrawn_claims(fit, version)))
  fit$notes <- c(fit$notes, unchecked_notes(fit))
  fit
}

from_format_three <- function(fit) {
  fit$format_version <- 4L
  fit <- with_named_sampling(fit)
  if (inherits(fit, "vouch_rule_fit")) {
    # Its verdict stays as it was signed.
    fit$judges_weak_spots <- TRUE
  }
  if (inherits(fit, "vouch_monitor")) {
    fit$fit <- replace(migrate(fit$fit), "only_trusted", TRUE)
    # Every claim has read every period.
    fit$state$time <- rep(fit$state$time, length(fit$state$began))
    fit$history$waiting <- numeric(nrow(fit$history))
    fit$history$log_wealth <- matrix(
      0,
      nrow(fit$history),
      ncol(fit$state$total)
    )
    if (is_void(fit$fit)) {
      fit$missampled <- TRUE
      fit$cautions <- union(fit$fit$cautions, fit$cautions)
    }
  }
  if (inherits(fit[["recipe"]]$truth, "vouch_event_by")) {
    fit$recipe$truth <- with_known_codes(fit$recipe$truth, fit$truth_counts)
    # tidymodels gives every chance of survival its time.
    for (role in names(fit$recipe$estimates)) {
      fit$recipe$estimates[[role]]$timed <- TRUE
    }
  }
  without_void_trust(fit)
}

with_named_sampling <- function(fit) {
  sizes <- c(
    survey = if (isTRUE(fit$sampling$survey)) NA,
    population = fit[["n_population"]],
    judge = if (!inherits(fit, "vouch_class_fit")) fit[["n_unlabelled"]]
  )
  if (length(sizes) > 0) {
    fit$sampling[c("kind", "size")] <- list(names(sizes), unname(sizes))
  }
  fit
}

#' @param counts A named vector: the sums of [truth_sums()].
#' @return The truth. Its competing events stay unknown if there were any.
#' @noRd
with_known_codes <- function(truth, counts) {
  status <- truth$terms$status
  type <- if (is.symbol(status$expr)) status$types[[1]]
  truth$labels <- label_aliases(attr(type, "labels"))
  if (is.factor(type) || counts[["n_competing"]] == 0) {
    truth$competing <- setdiff(
      as_zero_one(c(as_text(levels(type)), truth$labels)),
      c(truth$cause, truth$censored)
    )
  }
  truth
}

from_format_two <- function(fit) {
  if (inherits(fit, "vouch_venn_fit")) {
    fit$n_steps <- nrow(fit$table)
  }
  fit$format_version <- 3L
  claiming <- c("vouch_region_fit", "vouch_metric_fit", "vouch_comparison")
  if (class(fit)[[1]] %in% claiming || inherits(fit, "vouch_comparison")) {
    fit$adjust <- "all"
  }
  if (inherits(fit, c(claiming, "vouch_set_fit", "vouch_bin_fit"))) {
    checks <- list_checks(fit)
    name <- paste0(if ("on_target" %in% names(fit$table)) ".", "on_target")
    fit$table[[name]] <- is_on_target(
      checks$estimate,
      checks$least,
      checks$most
    )
  }
  if (!is.null(fit[["counts"]])) {
    names(fit$counts)[names(fit$counts) == "outcomes"] <- "totals"
  }
  if (inherits(fit, "vouch_monitor")) {
    fit$fit$whole_regions <- TRUE
    # The rows of its earlier periods are gone, so they get no limits.
    fit$history[c("lower", "upper")] <- list(rep(NA_real_, nrow(fit$history)))
  }
  fit
}
from_format_one <- function(fit) {
  fit$searched <- if (is.character(fit$fingerprint)) {
    used <- c(fit$columns$truth, layer_columns(fit$layers))
    list(list(columns = used, hash = fit$fingerprint))
  }
  added <- list(
    format_version = 2L,
    n_events = NA_real_,
    fingerprint = NA_character_,
    sampling = plain_sampling,
    cautions = character(),
    notes = character(),
    # Its n_needed decides a region about half the time.
    power = 0.5
  )
  fit[names(added)] <- added
  fit$columns <- Filter(Negate(is.null), fit$columns)
  if (!is.null(fit[["threshold"]])) {
    fit$probability <- TRUE
  }
  if (identical(fit$method, "discovery")) {
    fit$goal <- "largest"
  }
  if (!is.null(fit[["layers"]])) {
    fit$layers <- lapply(fit$layers, function(layer) {
      layer$terms <- lapply(layer$terms, pin_old_term)
      layer
    })
  }
  if (!is.null(fit[["features"]])) {
    fit$features <- lapply(fit$features, pin_old_term)
  }
  if (!is.null(fit[["tally"]]$alarms)) {
    fit$counts <- counts_from_format_one(
      fit$tally,
      fit$metric,
      fit$labels$event
    )
    fit$no_skill <- has_no_skill(
      fit$counts$totals,
      fit$labels,
      metrics_named(fit$metric)
    )
    fit$tally <- NULL
  }
  fit
}

counts_from_format_one <- function(tally, metric, event) {
  missed <- tally$events - tally$hits
  false_flags <- tally$alarms - tally$hits
  pairs <- list(
    error = list(tally$rows, tally$wrong),
    false_negative = list(tally$events, missed),
    false_positive = list(tally$rows - tally$events, false_flags),
    false_discovery = list(tally$alarms, false_flags),
    false_omission = list(tally$rows - tally$alarms, missed)
  )
  # With no event, neither label was counted.
  known <- if (is.na(event)) NA else 1
  list(
    totals = vctrs::data_frame(
      rows = tally$rows,
      wrong = tally$wrong,
      events = known * tally$events,
      flagged = known * tally$alarms,
      commonest = NA_real_
    ),
    tallies = Map(
      function(pair, metric) new_tally(pair[[1]], pair[[2]], metric),
      pairs[metric],
      metrics_named(metric)
    )
  )
}

# What the rows of the fit would have settled is lost, so the term says so.
pin_old_term <- function(term) {
  times <- Filter(function(type) inherits(type, "POSIXct"), term$types)
  used <- all.names(term$expr)
  named <- grepl("months|weekdays|%[aAbBhp]", deparse1(term$expr))
  if (named) {
    term$loose <- TRUE
  }
  if (length(times) == 0 || !is.call(term$expr)) {
    return(term)
  }
  pinned <- pin_term(term, vctrs::new_data_frame(term$types))
  local <- !all(vapply(times, has_zone, NA)) &&
    !all(used %in% c(names(term$types), order_functions, "&", "|", "(", "!"))
  pinned$loose <- named ||
    local ||
    any(c("-", text_functions) %in% used) ||
    (any(order_functions %in% used) && !identical(pinned$expr, term$expr))
  pinned
}
