#' Hold a model to some requirements in each region
#'
#' This is the body of [certify_regions()] and of [certify_metrics()], which
#' differ only in their tables.
#' @param class A string: the class of the fit.
#' @param read A list from [read_for_metrics()].
#' @param choices A list of the user's settings, for [fit_specs()].
#' @param earlier The anytime fit that the rows are added to, or `NULL`.
#' @noRd
requirement_fit <- function(
  class,
  read,
  choices,
  earlier = NULL
) {
  source <- read$source
  outcome <- read$outcome
  of_errors <- class == "vouch_region_fit"
  specs <- fit_specs(choices)
  metrics <- spec_metrics(specs, outcome, source)
  batch <- tally_in_turn(source, outcome, read$layers, metrics)
  layers <- batch$layers
  memory <- if (choices$method == "anytime") {
    anytime_memory(source, batch, earlier)
  }
  counts <- memory$counts %||% batch
  claims <- Map(
    function(spec, metric, tally) {
      bound <- bound_of(
        source,
        metric,
        outcome = outcome,
        layers = layers,
        alpha = spec$most,
        plans = of_errors
      )
      new_claim(spec$name, tally, bound, spec$least, spec$most)
    },
    specs,
    metrics,
    counts$tallies
  )
  sizes <- counts$totals$rows
  checks <- certify_claims(claims, sizes, choices)
  everyone <- everyone_of(source, outcome, layers)
  labels <- unlist(lapply(specs, `[[`, "label"))
  checks$label <- if (!is.null(labels)) rep_len(labels, nrow(checks))
  ranked <- rank_regions(checks$status, length(specs))
  required <- metrics[!is.na(checks$requirement[seq_along(specs)])]
  new_fit(
    class,
    source,
    outcome,
    if (of_errors) {
      error_table(checks, layers, choices, counts$totals, outcome$labels)
    } else {
      table <- checks_table(checks, layers, choices, checks[metric_columns])
      expected <- expected_totals(read, specs, metrics, counts$tallies, layers)
      with_totals(table, checks$estimate, expected)
    },
    !!!choices,
    !!!outcome[c("threshold", "probability")],
    !!!attr(checks, "verdict"),
    std_errors = checks$std_errors,
    guarantee = weakest_guarantee(checks),
    layers = layers,
    share_trusted = share_answered(
      ranked,
      layers,
      everyone$source %||% source,
      everyone$sizes %||% sizes,
      memory$patterns
    ),
    # Plain counts say nothing of skill where the rows are not a plain sample.
    no_skill = all(
      !is.null(source$columns$truth),
      !is_censored(source$columns),
      is.null(labels),
      is.null(everyone) || !is.null(everyone$totals)
    ) &
      has_no_skill(
        everyone$totals %||% counts$totals,
        outcome$labels,
        required
      ),
    !!!memory[c("counts", "patterns", "seen")],
    events = batch$events,
    metrics = metrics,
    cautions = c(
      memory$cautions,
      check_bounds(source$sampling, lapply(claims, `[[`, "bound"), layers),
      check_plain_means(checks, specs, metrics, layers, source$columns)
    ),
    notes = log_odds_note(source, outcome, specs),
    earlier = earlier
  )
}

log_odds_note <- function(source, outcome, specs) {
  if (
    !any(c("slope", "intercept") %in% names(known_of(specs))) ||
      is.null(outcome$roles$score)
  ) {
    return(NULL)
  }
  rows <- rows_in_memory(source, outcome, list(), "score", units = FALSE)
  at_an_end <- rows$values$score %in% 0:1
  n <- sum(rows$source$counts[at_an_end] %||% at_an_end)
  if (n > 0) {
    say(
      "A score of 0 or 1 has no log-odds. It is moved just inside,
       in {count_of(n, 'row')}, which can sway the result."
    )
  }
}

#' @param x A fit, or its settings: `specs`, or else an error `metric` and its
#'   `alpha`.
#' @return A list of specs.
#' @noRd
fit_specs <- function(x) {
  x[["specs"]] %||%
    lapply(x$metric, function(name) {
      list(name = name, least = -Inf, most = x$alpha)
    })
}

#' Add rows to an anytime fit of either kind
#' @noRd
update_requirements <- function(fit, new_data, na_rm) {
  chosen <- c("specs", "alpha", "delta", "adjust", "metric", "method", "na_rm")
  requirement_fit(
    class(fit)[[1]],
    c(reread(fit, reopen_holdout(fit, new_data), na_rm), fit["layers"]),
    unclass(fit)[intersect(chosen, names(fit))],
    earlier = fit
  )
}

error_table <- function(checks, layers, choices, totals, labels) {
  region_table(
    layers,
    checks,
    c(choices, checks["guarantee"]),
    metric = checks$metric,
    later = c(
      total_columns(totals, labels, length(choices$metric)),
      checks[intersect(
        c("rows_needed", "units", "labels_worth"),
        names(checks)
      )]
    )
  )
}

check_plain_means <- function(checks, specs, metrics, layers, columns) {
  mean <- vapply(
    metrics,
    function(x) identical(x$den, 1) && is.null(x$statistic) && !x$root,
    NA
  )
  check_plain_rates(
    columns,
    region_names(layers)[checks$region],
    checks$status,
    ifelse(
      rep_len(mean & !is_censored(columns), nrow(checks)),
      checks$total / checks$n,
      NA
    ),
    vapply(specs, `[[`, 0, "least"),
    vapply(specs, `[[`, 0, "most")
  )
}
