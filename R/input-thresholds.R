# Reads the rows and the grid of the verbs that try many thresholds.

# Steps of 0.005, and finer near the ends.
probability_grid <- local({
  small <- c(outer(c(1, 1.5, 2, 3, 5, 7), 10^(-4:-3)))
  round(sort(c(small, 2:198 / 200, 1 - small)), 10)
})

threshold_needs <- c(
  labels = "A threshold parts the events from the other rows, and an amount has
    no events.",
  one_score = "A threshold cuts one score. Give one label's probability, and a
    truth that says whether it was that label."
)

#' @param names A character vector of metrics.
#' @param probability A flag: is the score a probability?
#' @noRd
check_flag_metrics <- function(names, probability) {
  offered <- Filter(is_of_flags, known_metrics)
  for (name in setdiff(names, names(offered))) {
    refuse(
      "requirement",
      c(
        "{.code {name}} is not a metric of flags, so no threshold changes it.",
        i = "Those are {.or {offered}}. For others, use {.fn certify_metrics}."
      ),
      name = name,
      offered = cli::cli_vec(names(offered), list("vec-trunc" = 30))
    )
  }
  priced <- names(Filter(function(x) x$needs == "probability", offered))
  for (name in intersect(names, priced[!probability])) {
    refuse_combination(
      say("`{name}`"),
      "`probability = FALSE`",
      "It prices a false flag by the odds of the threshold."
    )
  }
}

#' @return A rising double vector, or `NULL`.
#' @noRd
read_thresholds <- function(thresholds, probability) {
  check_flag(probability)
  if (!is.null(thresholds)) {
    check_number(
      thresholds,
      function(x) !probability | (x >= 0 & x <= 1),
      if (probability) "numbers from 0 to 1" else "numbers",
      several = TRUE,
      hint = "For a score on another scale, add `probability = FALSE`."
    )
    sort(unique(as.double(thresholds)))
  }
}

#' @param given A list from [shared_arguments()].
#' @param guide The user's argument.
#' @return A list of a `source`, its `outcome` and its `layers`; such a list for
#'   any `baseline`; and the `guide`, from [read_guide()].
#' @noRd
read_scored_rows <- function(given, method, na_rm, guide = NULL) {
  holdout <- open_holdout(given, method)
  source <- read_source(holdout, na_rm)
  columns <- source$columns
  scores <- read_numbers(specimens_of(source), columns$estimate)
  labels <- two_labels(source, columns$truth, given$use$event, columns$estimate)
  # The flags at this threshold stand in until others are tried.
  outcome <- label_outcome(source, columns, labels, 0.5, given$use$probability)
  guide <- read_guide(guide, given, holdout, outcome)
  read <- list(
    source = settled_source(source, outcome),
    outcome = with_finite_scores(outcome, scores),
    layers = holdout$layers
  )
  c(
    read,
    list(
      baseline = if (!is.null(columns$baseline)) read_baseline_scores(read),
      guide = if (!is.null(guide)) {
        scores <- read_numbers(guide$source, columns$estimate)
        list(
          source = guide$source,
          outcome = with_finite_scores(guide$outcome, scores),
          cut = flag_cut
        )
      }
    )
  )
}

#' @param read A list of a `source`, its `outcome` and its `layers`.
#' @return The same, with the baseline for its estimate.
#' @noRd
read_baseline_scores <- function(read) {
  source <- read$source
  labels <- read$outcome$labels
  column <- source$columns$baseline
  source$columns$estimate <- column
  event_text(labels, event_argument(labels), column)
  outcome <- with_finite_scores(
    label_outcome(
      source,
      source$columns,
      labels,
      0.5,
      read$outcome$probability
    ),
    read_numbers(specimens_of(source), column)
  )
  list(source = source, outcome = outcome, layers = read$layers)
}

# In the search, an infinite threshold stands for none.
with_finite_scores <- function(outcome, scores) {
  if (all(is.finite(cpp_range(scores)))) {
    return(outcome)
  }
  finite <- bquote(pmin(pmax(.(outcome$roles$score), -1e300), 1e300))
  with_roles(outcome, score = finite)
}

#' Find a grid for a score on an unknown scale
#'
#' A test at a threshold is valid only if its own rows did not place it. The
#' rows of a survey design cannot be parted so, and have approximate limits
#' anyway.
#' @param split A flag: may the rows that place it not test it?
#' @return A list: the `grid`, of quantiles in a part of the rows; and if that
#'   part is set aside, the `sweep` of the rest and a `note` that says so.
#' @noRd
place_grid <- function(sweep, split = TRUE) {
  quantiles <- function(source) {
    score <- eval(sweep$cut$along, role_values(sweep$outcome, rows_of(source)))
    score <- sort(rep(score, source$counts %||% 1))
    shares <- c(1:4 / 500, 1:99 / 100, 496:499 / 500)
    unique(as.double(score[ceiling(shares * length(score))]))
  }
  if (!split || !sampling_traits(sweep$source$sampling)$proved) {
    return(list(grid = quantiles(sweep$source)))
  }
  roles <- c("event", names(censoring_roles(sweep$source$columns)))
  parts <- set_aside(
    sweep$source,
    c(list(sweep$score), mget(roles, sweep$values), sweep$codes)
  )
  list(
    grid = quantiles(parts$aside),
    sweep = sweep_again(sweep, list(source = parts$rest)),
    note = say(
      "The thresholds were placed by {count_of(parts$aside$n, 'row')}, which the
       limits leave out; `thresholds` would spare them."
    )
  )
}
