# So many cases and so many controls, from a population of known prevalence.

#' @export
sampling_traits.vouch_case_control_sampling <- function(sampling) {
  new_sampling_traits(
    "A case-control sample",
    independent = FALSE,
    by_outcome = TRUE,
    roles = c("cluster", "weights"),
    methods = c("anytime", "conformal", "bernstein"),
    why = "`prevalence` weights the cases and the controls itself, and takes
      each to be a plain random sample of a fixed size."
  )
}

#' @export
open_sampling.vouch_case_control_sampling <- function(sampling, given, value) {
  prevalence <- value("prevalence")
  if (!is.null(prevalence)) {
    check_rate(prevalence)
    held <- list(prevalence = as.double(prevalence), event = value("event"))
    c(given, held = list(held))
  }
}

#' @export
check_sampling.vouch_case_control_sampling <- function(sampling, holdout) {
  if (is.null(holdout$columns$truth)) {
    refuse(
      "argument",
      "{.arg prevalence} needs {.arg truth}, which says which rows are cases."
    )
  }
  if (is_censored(holdout$columns)) {
    refuse_censored(
      "`prevalence`",
      "Each row must be known to be a case or a control."
    )
  }
  if (is_amount(holdout)) {
    refuse_combination("`prevalence`", "an amount", "An amount has no events.")
  }
}

#' @export
settle_sampling.vouch_case_control_sampling <- function(sampling, read, ...) {
  source <- read$source
  prevalence <- sampling$held$prevalence
  case <- case_role(source, read$outcome, sampling$held$event)
  is_case <- case$role
  # A guide declares no kind of its own, and may lack a class.
  if (!is.null(source$sampling$kind)) {
    check_complete(source)
    cases <- count_cases(source, is_case)
    read$source$sampling[c("prevalence", "cases", "case")] <- list(
      prevalence,
      cases,
      paste(source$columns$truth, "=", case$label)
    )
  }
  shares <- c(1 - prevalence, prevalence)
  with_held(read, list(strata = list(expr = is_case, shares = shares)))
}

#' @param event The user's argument.
#' @return A list of the cases' `label`, and of their `role` as an expression.
#'   That is the outcome's own `event`, if it has one, which [stratum_corners()]
#'   relies on.
#' @noRd
case_role <- function(source, outcome, event) {
  columns <- source$columns
  own <- outcome$roles[["event"]]
  labels_by <- function(...) {
    two_labels(source, columns$truth, ..., needed = FALSE)
  }
  labels <- labels_by(if (is.null(own)) event, columns$estimate)
  label <- event_label(if (is.null(own)) labels else outcome$labels)
  # A name such as `.pred_no` says what the score is of, but not the prevalence.
  unsaid <- is.null(event) && !identical(event_label(labels_by(NULL)), label)
  if (is.na(label) || unsaid) {
    refuse_event(
      labels,
      "Say which label is the event whose {.arg prevalence} is given."
    )
  }
  list(
    label = label,
    role = own %||% label_roles(source, columns$truth, labels)$event
  )
}

check_complete <- function(source) {
  if (source$dropped$n > 0) {
    refuse_combination(
      "`prevalence`",
      "rows that `na_rm` drops",
      "If cases lack values more or less often than controls, the complete rows
       have another prevalence than the population. Leave the others out of the
       data, and give the prevalence among complete rows."
    )
  }
}

count_cases <- function(source, is_case) {
  outcome <- no_outcome(list(event = is_case))
  rows <- rows_in_memory(source, outcome, list(), "event")
  cases <- count_events(rows$source, rows$outcome)
  if (cases %in% c(0, source$n)) {
    refuse(
      "labels",
      c(
        "{.arg prevalence} needs both cases and controls, and {.field {truth}}
         has no {lacking}.",
        i = "A metric of one class, such as the sensitivity, needs no
             prevalence."
      ),
      truth = source$columns$truth,
      lacking = if (cases == 0) "cases" else "controls"
    )
  }
  cases
}

#' @export
own_bound.vouch_case_control_sampling <- function(
  sampling,
  source,
  metric,
  ...
) {
  if (identical(metric$statistic, "slope")) {
    refuse_combination(
      "`prevalence`",
      "the slope",
      "A few controls would decide it. Fit the slope without `prevalence`: that
       is the population's too, if the true log-odds are a straight line in the
       predicted ones."
    )
  }
  if (!is_summed(metric)) {
    return(bound_named("approximate"))
  }
  exact <- metric$bound == "exact"
  bound_named(
    "strata",
    guarantee = if (exact) "finite-sample" else "approximate"
  )
}

#' @export
describe_sampling.vouch_case_control_sampling <- function(sampling, fit) {
  words <- list(
    prevalence = paste0(format_number(100 * sampling$prevalence, 6), "%"),
    cases = count_of(sampling$cases, "case"),
    controls = count_of(fit$n - sampling$cases, "control"),
    case = fit[["event_name"]] %||% sampling$case
  )
  fill <- function(template) rlang::exec(say, template, !!!words)
  list(
    condition = fill(
      "the cases and the controls are independent draws from a population whose
       prevalence is {prevalence}"
    ),
    assumes = c(
      fill(
        "The {cases} were drawn at random from the events of the population of
         use, and the {controls} from the rest. The controls were not matched to
         the cases."
      ),
      fill("The prevalence is {prevalence}. The limits take it to be known.")
    ),
    alert = fill(
      "Rates are at a prevalence of {prevalence} for {case}; counts are of the
       {cases} and {controls}."
    ),
    everyone = "population",
    among = fill("at a prevalence of {prevalence}"),
    settings = list(prevalence = sampling$prevalence)
  )
}

# Independent rows whose weights follow the label alone are pointed here.
#' @export
settle_sampling.vouch_sampling <- function(sampling, read, ...) {
  source <- read$source
  weights <- source$columns$weights
  is_case <- read$outcome$roles[["event"]]
  plainly_weighted <- all(
    !is.null(weights),
    !is.null(is_case),
    !is.na(read$outcome$labels$event),
    names(source$columns) %in% plainly_weighted_roles
  )
  if (!plainly_weighted || !follows_label(source, weights)) {
    return(read)
  }
  weight <- as.symbol(weights)
  outcome <- no_outcome(list(event = is_case, weight = weight))
  rows <- rows_in_memory(source, outcome, list(), c("event", "weight"))
  mass <- rows$values$weight * (rows$source$counts %||% 1)
  read$source$notes <- c(
    source$notes,
    say(
      "The weights follow the label alone. If the numbers of cases and of
       controls were fixed, these limits do not allow for that: give
       `prevalence = {format_number(share, 3)}` in their place; see ?sampling.",
      share = sum(mass * rows$values$event) / sum(mass)
    )
  )
  read
}

plainly_weighted_roles <- c(
  "truth",
  "estimate",
  "baseline",
  "models",
  "counts",
  "weights"
)

#' @param weights A string: their column.
#' @return A flag: has each of two labels one weight, which is not the other's?
#' @noRd
follows_label <- function(source, weights) {
  first <- utils::head(seen_values(source, weights), 1000)
  if (length(unique(first)) > 2) {
    return(FALSE)
  }
  pairs <- c(source$columns$truth, weights)
  count_distinct(source, pairs) == 2 &&
    all(lengths(lapply(distinct_values(source, pairs), unique)) == 2)
}
