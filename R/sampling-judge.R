# Labelled rows, and further ones that have only a cheap judge's verdict.

#' @export
sampling_traits.vouch_judge_sampling <- function(sampling) {
  new_sampling_traits(
    "A judge",
    roles = "weights",
    methods = c("anytime", "conformal"),
    why = "A judge needs a random sample of units that count alike, and the
      exact or approximate method."
  )
}

#' @export
open_sampling.vouch_judge_sampling <- function(sampling, given, value) {
  proxy <- given$roles$proxy
  if (is.null(proxy)) {
    return(NULL)
  }
  check_requirements(value("require"))
  own <- any(lengths(lapply(value("require"), `[[`, "proxy")) > 0)
  unlabelled <- value("unlabelled")
  if ((own || !rlang::quo_is_null(proxy)) == is.null(unlabelled)) {
    refuse("argument", "Give {.arg proxy} and {.arg unlabelled} together.")
  }
  if (!is.null(unlabelled)) {
    c(given, held = list(list(unlabelled = unlabelled)))
  }
}

#' @export
check_sampling.vouch_judge_sampling <- function(sampling, holdout) {
  if (is_censored(holdout$columns)) {
    refuse_censored(
      "A judge",
      "The labelled rows measure how it errs, so their labels must be known."
    )
  }
  if (!is.null(holdout$columns$proxy)) {
    check_proxy_serves(holdout)
  }
}

#' @export
settle_sampling.vouch_judge_sampling <- function(sampling, read, specs, na_rm) {
  judge <- read_judge(read, read$layers, sampling$held$unlabelled, na_rm, specs)
  read$source$cautions <- c(read$source$cautions, judge$cautions)
  read$source$notes <- c(read$source$notes, judge$notes)
  read$source$sampling$size <- judge$unlabelled$source$n
  with_held(read, list(judge = judge))
}

#' @export
own_bound.vouch_judge_sampling <- function(
  sampling,
  source,
  metric,
  outcome,
  layers,
  plans = FALSE,
  ...
) {
  bound <- bound_with_judge(sampling$held$judge, outcome, layers, metric, plans)
  bound$columns <- list(labels_worth = NA_real_)
  bound
}

# Warns where the unlabelled rows do not match the labelled.
#' @export
check_bounds.vouch_judge_sampling <- function(sampling, bounds, layers) {
  bounds <- Filter(function(x) !is.null(x$verdicts), bounds)
  if (length(bounds) == 0) {
    return(NULL)
  }
  unlike <- Reduce(`|`, lapply(bounds, `[[`, "unlike"))
  grouped <- vapply(layers, `[[`, "", "kind") == "groups"
  placed <- if (all(grouped)) sum(bounds[[1]]$verdicts$n) / length(layers)
  c(
    if (any(unlike)) {
      caution(
        "unlike_samples",
        c(
          "The judge's verdicts differ plainly between the labelled and the
           unlabelled rows in {.val {regions}}, so nothing that uses it is
           decided there.",
          i = "The rows to label must be drawn at random from the rest."
        ),
        regions = utils::head(region_names(layers)[unlike], 5)
      )
    },
    if (isTRUE(placed < sampling$size)) {
      caution(
        "unseen_groups",
        c(
          "Some unlabelled rows are in groups that no labelled row is in, and
           are left out.",
          i = "Check that both tables spell each group alike."
        )
      )
    }
  )
}

#' @export
describe_sampling.vouch_judge_sampling <- function(sampling, fit) {
  list(
    too = say(
      "The labelled and the unlabelled rows are separate random samples of one
       population, judged in the same way. The judge may be wrong in any way."
    ),
    alert = judge_alert(fit),
    lead = judge_note(fit)
  )
}

#' @param worth A double vector: the labels that the judge was worth to each of
#'   some limits; or `NULL`.
#' @param limits A string: what those are of, if not of the table's rows.
#' @return A sentence, unless it only widened them; or `NULL`.
#' @noRd
judge_note <- function(
  fit,
  worth = later_column(fit$table, "labels_worth"),
  limits = NULL
) {
  if (!is_judge_costly(worth)) judge_words(fit, worth, limits)
}

#' @inheritParams judge_note
#' @return A sentence if it did, or `NULL`.
#' @noRd
judge_alert <- function(
  fit,
  worth = later_column(fit$table, "labels_worth"),
  limits = NULL
) {
  if (is_judge_costly(worth)) {
    sentences(
      judge_words(fit, worth, limits),
      "It cost more than it gave, so leave it out of the next study."
    )
  }
}

is_judge_costly <- function(worth) {
  any(worth < 0, na.rm = TRUE) && all(worth <= 0, na.rm = TRUE)
}

judge_words <- function(fit, worth, limits) {
  if (all(is.na(worth))) {
    return(NULL)
  }
  ends <- signif(range(worth, na.rm = TRUE), 2)
  sizes <- format_count(abs(ends))
  span <- paste(unique(sizes[order(abs(ends))]), collapse = " to ")
  say(
    "{start} judge, on {count_of(fit$sampling$size, 'unlabelled row')},
     {effect}{where}.",
    start = if (is.null(limits)) "The" else say("For {limits}, the"),
    effect = if (all(ends == 0)) {
      "was worth no labels"
    } else if (ends[[1]] >= 0) {
      paste("was worth about", span, "more labelled rows")
    } else if (ends[[2]] <= 0) {
      paste("widened the limits, at a cost of about", span, "labelled rows")
    } else {
      say(
        "was worth about {sizes[[2]]} more labelled rows at best, and cost
         about {sizes[[1]]} at worst"
      )
    },
    where = if (is.null(limits) && nrow(fit$table) > 1) {
      " in a row of the table"
    }
  )
}

check_proxy_serves <- function(holdout) {
  if (is.null(holdout$columns$truth)) {
    refuse(
      "argument",
      "{.arg proxy} stands in for {.arg truth}, which is absent."
    )
  }
  if (is_amount(holdout) || !is.null(chances_of(holdout))) {
    refuse_combination(
      "`proxy`",
      "an amount, or a probability for each label",
      "Write the loss with mean_of(), which takes a `proxy` of its own."
    )
  }
}

#' Read a judge's verdicts on the labelled rows, and on the unlabelled
#'
#' @param read A list from [read_for_metrics()], of the labelled rows.
#' @param specs A list from [judged_specs()].
#' @return `NULL` if there is no judge. Else a list of the `labelled` and the
#'   `unlabelled` rows, each a list of a `source` and the judge's `outcome`; the
#'   flag `lopsided`, from [is_lopsided()]; and `cautions` and `notes`.
#' @noRd
read_judge <- function(read, layers, unlabelled, na_rm, specs = NULL) {
  source <- read$source
  outcome <- read$outcome
  check_same_screening(source, specs)
  pool <- naming_table(
    "unlabelled",
    read_pool(source, outcome, layers, unlabelled, specs, na_rm)
  )
  check_pool_apart(source, pool)
  check_clusters_apart(source, pool)
  lopsided <- is_lopsided(source, pool)
  soft <- is_soft(source) || is_soft(pool)
  judged <- function(source) {
    list(source = source, outcome = judge_outcome(source, outcome, specs, soft))
  }
  list(
    labelled = judged(source),
    unlabelled = naming_table("unlabelled", judged(pool)),
    lopsided = lopsided,
    cautions = c(
      check_pool_counts(source, pool),
      if (lopsided) caution_lopsided(source, pool)
    ),
    notes = if (pool$dropped$n > 0) {
      say(
        "Missing values left out {format_count(pool$dropped$n)} of the
         unlabelled rows."
      )
    }
  )
}

#' @return A flag: were rows left out of one table alone, or of a plainly
#'   different share of each?
#' @noRd
is_lopsided <- function(source, pool) {
  dropped <- c(source$dropped$n, pool$dropped$n)
  if (any(dropped == 0)) {
    return(any(dropped > 0))
  }
  sizes <- dropped + c(source$n, pool$n)
  tails <- c(
    stats::phyper(dropped[[1]], sizes[[1]], sizes[[2]], sum(dropped)),
    stats::phyper(dropped[[2]], sizes[[2]], sizes[[1]], sum(dropped))
  )
  !setequal(names(source$dropped$by), names(pool$dropped$by)) ||
    min(tails) < 0.005
}

caution_lopsided <- function(source, pool) {
  caution(
    "unlike_samples",
    c(
      "Missing values left out {labelled} labelled and {unlabelled} unlabelled
       rows, so the rest may not be alike. The judge is not used.",
      i = "Give a row that the judge failed on one fixed verdict, in both
           tables."
    ),
    labelled = format_count(source$dropped$n),
    unlabelled = format_count(pool$dropped$n)
  )
}

check_pool_counts <- function(source, pool) {
  if (!is.null(source$columns$counts) && is.null(pool$columns$counts)) {
    caution(
      "pool_counts",
      c(
        "{.arg unlabelled} has no column {.field {counts}}, so each of its rows
         stands for one.",
        i = "If it has counts, give them that name. If not, add a column of 1."
      ),
      counts = source$columns$counts
    )
  }
}

read_pool <- function(source, outcome, layers, unlabelled, specs, na_rm) {
  table <- open_table(unlabelled, "unlabelled")
  if (!is.null(source$columns$proxy)) {
    table <- work_out_estimates(table, source$recipe)
  }
  counted <- isTRUE(source$columns$counts %in% names(table$frame))
  roles <- intersect(
    c(
      "proxy",
      if (!is.null(source$columns$proxy)) "estimate",
      "cluster",
      if (counted) "counts"
    ),
    names(source$columns)
  )
  holdout <- new_holdout(
    table,
    source$columns[roles],
    layers,
    source$sampling[c("cap", "max_weight")]
  )
  read_values(holdout, specs, na_rm, has_labels(outcome))
}

#' @param outcome The outcome of the true labels.
#' @param soft A flag: are the judge's verdicts probabilities?
#' @return The same outcome, with the judge in place of the truth.
#' @noRd
judge_outcome <- function(source, outcome, specs, soft) {
  values <- value_roles(spec_terms(specs))
  if (!has_labels(outcome) || is.null(source$columns$proxy)) {
    return(no_outcome(values))
  }
  column <- source$columns$proxy
  labels <- outcome$labels
  if (soft) {
    if (length(labels$levels) != 2 || is.na(labels$event)) {
      refuse_event(
        labels,
        "A judge's probability needs two labels and an event."
      )
    }
    event_text(labels, event_argument(labels), column)
    values$event <- score_role(source, column, TRUE)
  }
  columns <- list(truth = if (!soft) column, estimate = source$columns$estimate)
  label_outcome(
    source,
    columns,
    labels,
    outcome$threshold,
    outcome$probability,
    values
  )
}

# The two samples must be of one population, and the unlabelled rows cannot show
# which of them would have lacked a truth.
check_same_screening <- function(source, specs) {
  unseen <- setdiff(
    names(source$dropped$by),
    c(
      unlist(source$columns[c("estimate", "proxy", "cluster")]),
      names(by_code(spec_terms(specs)))
    )
  )
  if (length(unseen) > 0) {
    refuse(
      "missing",
      c(
        "Labelled rows lack {.or {.field {unseen}}}. Without them, the rest
         are not like the unlabelled rows.",
        i = "Leave out {.arg proxy}. If the rows to label were chosen at
             random, put those without a label among the unlabelled."
      ),
      unseen = unseen
    )
  }
}

is_soft <- function(source) {
  x <- if (!is.null(source$columns$proxy)) {
    seen_values(source, source$columns$proxy)
  }
  is.numeric(x) && has_fractions(x)
}

# The two samples must be independent.
check_pool_apart <- function(source, pool) {
  shared <- intersect(names(source$given), names(pool$given))
  shared <- setdiff(shared, source$columns$truth)
  before <- digest_rows(source$given[shared])$summary
  if (find_repeats(pool$given[shared], before)$again) {
    refuse(
      "unlabelled",
      c(
        "{.arg unlabelled} holds the rows of {.arg data}.",
        i = "The bound needs separate rows; leave the labelled ones out."
      )
    )
  }
}

check_clusters_apart <- function(source, pool) {
  name <- source$columns$cluster
  ids <- lapply(list(source, pool)[!is.null(name)], function(rows) {
    as_text(distinct_values(rows, name)[[1]])
  })
  both <- Reduce(intersect, ids)
  if (length(both) > 0) {
    refuse(
      "cluster",
      c(
        "Some clusters of {.field {name}} are in both tables: {.val {shown}}.",
        i = "Label whole clusters, and leave those out of {.arg unlabelled}."
      ),
      name = name,
      shown = utils::head(both, 5)
    )
  }
}
