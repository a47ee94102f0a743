#' Measure validity and non-triviality
#'
#' Judges label sets, or intervals for a number or for a probability, from a
#' vouch fit or from any other package, on fresh labelled rows.
#'
#' * **Validity** is the share of rows whose set or interval holds the truth.
#'   For intervals of a probability it needs `true_prob`. If the truth is whole
#'   numbers and no interval passes 1, say that it is an [amount()].
#' * **Non-triviality** is the share whose set is one label, or whose interval
#'   is at most `gamma` wide.
#'
#' The exact limits of each measure hold in all the regions at once with
#' probability `1 - delta`, if the list of groups was fixed beforehand.
#'
#' @inheritParams certify_regions
#' @param data A data frame of fresh rows, such as [augment()] gives.
#' @param regions A set from [regions()] or [regions_by()]; or the groups of
#'   `data`. They may use the truth, as in `regions_by(truth)`. The whole domain
#'   is always assessed too.
#' @param true_prob A column of the true probability of the event, where known.
#' @param gamma A number: the widest interval that is of use.
#' @param set A column of label sets: text such as `{a, b}`, or a list of
#'   vectors of labels. By default it is `.pred_labels`, or else `.pred_set`.
#' @param lower,upper Columns of limits. By default they are `.pred_lower` and
#'   `.pred_upper`, if there are any.
#' @param estimate A column of estimated probabilities. By default it is
#'   `.pred`; the interval's midpoint stands in where there is none.
#' @param alpha `NULL`, or the share that may be missed. Each region then has a
#'   `status`, and the whole a verdict, for [assert_trusted()] or a report. Sets
#'   that only just keep their promise are usually undecided.
#' @return A tibble with a row for each region, for sets and for intervals:
#'
#'   * `region`, each `regions_by()` variable, `kind` and `n`.
#'   * `validity` and `nontriviality`, each with `_lower` and `_upper`.
#'   * `mean_width`, for intervals; `gamma` and `delta`.
#'   * At the end, `mean_size`, for sets; `units`; for intervals of a number,
#'     the share that are `unbounded`; and with `alpha`, the `status`.
#'
#'   With `true_prob` it also has:
#'
#'   * `true_validity` and `pointwise_validity`: the mean and the least, over
#'     the rows, of the chance of being covered.
#'   * `p_concepts_error`: the mean distance of the estimate from the truth.
#'   * `excess_error` over the Bayes classifier: of the midpoint's label, or of
#'     the sets of one label.
#'
#'   It prints as a fit does, and has `tidy()`, `glance()` and `autoplot()`.
#'   [trust_report()] takes it.
#' @references
#' Ananthakrishnan, N. (2021). *Identifying Regions of Trusted Predictions*.
#' @examples
#' set.seed(1)
#' fit <- learn_lipschitz(sim_lipschitz(5000), y ~ x, lambda = 1.5)
#' fresh <- sim_lipschitz(2000)
#'
#' assess_coverage(augment(fit, fresh), y, true_prob = p, gamma = 0.2)
#' augment(fit, fresh, type = "set", alpha = 0.25) |>
#'   assess_coverage(y, regions(low = x < 0.2))
#' @export
assess_coverage <- function(
  data,
  truth,
  regions = NULL,
  ...,
  delta = 0.05,
  true_prob = NULL,
  gamma = NULL,
  set = NULL,
  lower = NULL,
  upper = NULL,
  estimate = NULL,
  event = NULL,
  na_rm = FALSE,
  cluster = NULL,
  cluster_cap = 1,
  weights = NULL,
  max_weight = NULL,
  alpha = NULL
) {
  given <- shared_arguments(
    ...,
    .needs = c(
      rows = "It reads each row's own set or interval.",
      independent = "Its limits are exact ones, for independent units.",
      known = "A censored row cannot show whether it was covered."
    )
  )
  if (!is.null(gamma)) {
    check_number(gamma, function(x) x >= 0, "a number of at least 0")
  }
  table <- open_table(data, "data", lazy = FALSE)
  found <- work_out_roles(table, given$roles["truth"], given$needs)
  frame <- found$table$frame
  columns <- pick_coverage(
    frame,
    found$columns$truth %||% pick_column(given$roles$truth, frame, "truth"),
    rlang::enquos(
      true_prob = true_prob,
      set = set,
      lower = lower,
      upper = upper,
      estimate = estimate
    )
  )
  holdout <- open_holdout(
    given,
    needed = NULL,
    roles = given$roles[c("cluster", "weights")],
    table = found$table
  )
  layers <- with_domain(holdout$layers, frame)
  source <- read_source(
    new_holdout(
      holdout,
      c(columns[names(columns) != "estimate"], holdout$columns),
      layers,
      holdout$sampling,
      flatten_sets(frame, columns$set)
    ),
    na_rm,
    also = columns$estimate
  )
  judged <- list(
    sets = if (!is.null(columns$set)) judge_sets(source, columns, event),
    intervals = if (of_amounts(source, columns)) {
      judge_amounts(source, columns, gamma)
    } else if (!is.null(columns$lower)) {
      judge_intervals(source, columns, gamma)
    }
  )
  judged <- Filter(Negate(is.null), judged)
  table <- stack_frames(Map(
    summarise_coverage,
    judged,
    names(judged),
    list(source),
    list(layers),
    list(gamma),
    delta
  ))
  if (!is.null(alpha)) {
    limits <- list(lower = table$validity_lower, upper = table$validity_upper)
    table$status <- status_within(limits, 1 - alpha)
  }
  # The same sets give the same result, however they were written.
  measured <- vctrs::new_data_frame(c(
    rows_of(source)[c(columns$truth, layer_columns(layers))],
    Filter(
      function(x) length(x) == nrow(rows_of(source)),
      unlist(judged, recursive = FALSE)
    )
  ))
  about <- rlang::inject(new_source(
    measured,
    columns = c(columns["truth"], holdout$columns),
    !!!source[c(
      "n",
      "unit",
      "kept",
      "sampling",
      "dropped",
      "given",
      "notes",
      "cautions"
    )],
    original = measured
  ))
  covered <- judged[[1]][["covered"]]
  missed <- if (length(covered) > 1) list(missed = !covered %in% TRUE)
  # Days that depend on each other miss on one side.
  side <- if (of_amounts(source, columns)) {
    x <- lapply(
      columns[c("truth", "lower", "upper")],
      read_numbers,
      source = source
    )
    list(value_side = (x$truth > x$upper) - (x$truth < x$lower))
  }
  fit <- new_fit(
    "vouch_coverage_fit",
    about,
    no_outcome(c(missed, side)),
    table,
    alpha = alpha,
    delta = delta,
    method = "exact",
    guarantee = guarantee_of(bound_of(source)),
    notes = if (!is.null(columns$lower)) {
      swapped_note(
        rows_of(source)[[columns$lower]],
        rows_of(source)[[columns$upper]],
        columns
      )
    }
  )
  structure(fit$table, class = c("vouch_coverage", class(table)), about = fit)
}

with_domain <- function(layers, frame) {
  if (is_everywhere(layers[1])) {
    return(layers)
  }
  domain <- freeze_regions(NULL, frame, frame, NULL)
  names(domain[[1]]$terms) <- utils::tail(
    make.unique(c(names(layer_terms(layers)), "all")),
    1
  )
  c(domain, layers)
}

#' @return A list of vectors with a value for each row, or of a lone `NA` where
#'   it cannot be known: `covered`, `useful`, `chance`, `excess` and so on.
#' @noRd
judge_sets <- function(source, columns, event) {
  known <- !is.null(columns$true_prob)
  labels <- if (known) {
    two_labels(source, columns$truth, event)
  } else {
    find_labels(source, columns$truth)
  }
  sets <- read_sets(source, columns$set, labels)
  holds <- function(label) {
    (sets$codes * length(labels$levels) + label) %in% sets$members
  }
  judged <- list(
    covered = holds(label_codes(source, columns$truth, labels)),
    useful = sets$size[sets$codes] == 1,
    size = sets$size[sets$codes]
  )
  if (known) {
    p <- read_probabilities(source, columns$true_prob)
    judged$chance <- p *
      holds(labels$event) +
      (1 - p) * holds(3L - labels$event)
    judged$excess <- ifelse(judged$useful, pmax(p, 1 - p) - judged$chance, NA)
  }
  judged
}

#' @return A flag: are the intervals for the truth itself, not for a
#'   probability?
#' @noRd
of_amounts <- function(source, columns) {
  if (is.null(columns$lower) || !is.null(columns$true_prob)) {
    return(FALSE)
  }
  truth <- rows_of(source)[[columns$truth]]
  # Labels may be whole numbers too, but their intervals lie near 0 to 1.
  is_amount(source) ||
    (is.numeric(truth) &&
      !all(truth %in% 0:1) &&
      (has_fractions(truth) ||
        !are_probabilities(rows_of(source)[[columns$upper]])))
}

# An interval whose ends are reversed holds nothing.
judge_amounts <- function(source, columns, gamma) {
  x <- lapply(
    columns[c("truth", "lower", "upper")],
    read_numbers,
    source = source
  )
  check_finite(x$truth, columns$truth, source)
  width <- pmax(x$upper - as.double(x$lower), 0)
  list(
    covered = x$lower <= x$truth & x$truth <= x$upper,
    width = width,
    useful = signif(width, 12) <= (gamma %||% NA),
    unbounded = width == Inf
  )
}

judge_intervals <- function(source, columns, gamma) {
  if (!is.null(gamma)) {
    check_rate(gamma, closed = TRUE)
  }
  limits <- read_limit_columns(source, columns)
  width <- limits$upper - limits$lower
  # A width of 0.3 - 0.1 is 0.2.
  judged <- list(width = width, useful = signif(width, 12) <= (gamma %||% NA))
  if (is.null(columns$true_prob)) {
    cli::cli_inform(
      "The validity of intervals is unknown without {.arg true_prob}.",
      class = "vouch_message"
    )
    return(judged)
  }
  p <- read_probabilities(source, columns$true_prob)
  middle <- (limits$lower + limits$upper) / 2
  estimate <- if (is.null(columns$estimate)) {
    middle
  } else {
    read_probabilities(source, columns$estimate)
  }
  covered <- limits$lower <= p & p <= limits$upper
  c(
    judged,
    list(
      covered = covered,
      chance = covered + 0,
      distance = abs(ifelse(is.na(estimate), middle, estimate) - p),
      excess = abs(2 * p - 1) * ((middle > 0.5) != (p > 0.5))
    )
  )
}

summarise_coverage <- function(judged, kind, source, layers, gamma, delta) {
  known <- names(judged)[!vapply(judged, function(x) all(is.na(x)), NA)]
  metrics <- lapply(rlang::set_names(known), function(name) {
    metric <- mean_metric(
      name,
      name,
      c(0, if (name %in% c("size", "width")) Inf else 1)
    )
    metric$binary <- name %in% c("covered", "useful", "unbounded")
    metric$among <- as.symbol(paste0("has_", name))
    metric
  })
  present <- lapply(judged[known], function(x) !is.na(x))
  outcome <- no_outcome(c(
    lapply(judged[known], function(x) replace(x, is.na(x), 0)),
    rlang::set_names(present, paste0("has_", known))
  ))
  found <- tally_regions(source, outcome, layers, metrics)
  size <- nrow(found$totals)
  mean_of_rows <- function(name) {
    if (name %in% known) {
      describe_tally(found$tallies[[name]])$estimate
    } else {
      NA_real_
    }
  }
  bound <- bound_of(source)
  level <- level_of_an_interval(delta, size)
  table <- vctrs::df_list(
    kind = kind,
    n = found$totals$rows,
    !!!rate_columns("validity", found$tallies$covered, bound, level),
    !!!rate_columns("nontriviality", found$tallies$useful, bound, level),
    mean_width = mean_of_rows("width"),
    gamma = gamma %||% NA_real_,
    delta = delta,
    !!!if (!is.null(source$columns$true_prob)) {
      list(
        true_validity = mean_of_rows("chance"),
        pointwise_validity = least_by_region(
          judged$chance,
          found$layers,
          source
        ),
        p_concepts_error = mean_of_rows("distance"),
        excess_error = mean_of_rows("excess")
      )
    },
    mean_size = mean_of_rows("size"),
    units = describe_tally(found$tallies[[1]])$units,
    unbounded = if ("unbounded" %in% known) mean_of_rows("unbounded")
  )
  with_region_columns(
    table,
    found$layers,
    seq_len(size),
    c("mean_size", "units", "unbounded")
  )
}

least_by_region <- function(x, layers, source) {
  visit_layers(
    layers,
    source,
    function(codes, size) {
      as.double(tapply(x, new_factor(codes, as.character(seq_len(size))), min))
    },
    unlist
  )$results
}

#' @param tally A list from [new_tally()], or `NULL` where nothing was counted.
#' @return A named list of the rate and its exact limits, each at `level`.
#' @noRd
rate_columns <- function(name, tally, bound, level) {
  columns <- if (is.null(tally)) {
    list(NA_real_, 0, 1)
  } else {
    c(
      describe_tally(tally)["estimate"],
      bound_limits(bound, tally, level)
    )
  }
  rlang::set_names(columns, paste0(name, c("", "_lower", "_upper")))
}
