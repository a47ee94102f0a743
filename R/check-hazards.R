# Checks of what follow-up takes for granted. Each is a log-rank test whose
# level does not rest on a large sample; see `core/scores/hazards.h`.

#' The evidence that rows end sooner or later according to a mark
#'
#' A cluster's rows may end together. So clusters are compared as though each
#' were one row, and then the rows within each. Weights thin the rows.
#' @param values A list of `followed` and `known`, as for [followed_in()].
#' @param mark A double vector, from 0 to 1.
#' @param cells An integer vector. Only rows of one cell are compared.
#' @return A number, whose mean is at most 1 if the mark does not matter.
#' @noRd
hazard_evidence <- function(source, values, mark, cells) {
  mass <- source$counts
  weight <- source$weight
  if (!is.null(weight)) {
    counts <- mass %||% 1
    # On Kish's scale, one very heavy row does not thin all the others away.
    mass <- counts *
      pmin(weight * sum(counts * weight) / sum(counts * weight^2), 1)
  }
  within <- function(cells, mass) {
    cpp_hazard_evidence(followed_in(values, cells, mass), as.double(mark))
  }
  unit <- drawn_units(source$sampling, source)
  if (is.null(unit)) {
    return(within(cells, mass))
  }
  size <- cpp_tally_codes(unit, max(unit), source$counts)[unit]
  mean(c(
    within(cells, (mass %||% 1) / size),
    within(cut_cells(cells, unit), mass)
  ))
}

#' @param cells An integer vector, which is `NA` for a row in no cell.
#' @param by A vector that cuts them further, or `NULL`.
#' @noRd
cut_cells <- function(cells, by) {
  if (is.null(by)) {
    return(cells)
  }
  replace(distinct_rows(list(cells, by))$codes, is.na(cells), NA)
}

#' @param evidence A function of a layer's codes.
#' @return A flag: is its mean over the layers too great for chance?
#' @noRd
is_evident <- function(evidence, layers, source) {
  each <- visit_layers(
    layers,
    source,
    function(codes, size) evidence(codes),
    unlist
  )
  mean(each$results) * level_of_a_sign() >= 1
}

#' Refuse a `follow_up` that leaves out rows unlike those that it keeps
#'
#' @param source A list from [new_source()] of both kinds of row, with the
#'   columns of [work_out_truth()].
#' @param excluded An expression: the rows that are left out.
#' @noRd
check_left_out <- function(source, excluded, layers) {
  truth <- source$recipe$truth
  # On a grid of times, a database sends few rows.
  steps <- c(-Inf, near_horizon(truth)[[2]] * seq_len(200) / 200, Inf)
  step_of <- function(x) call("cut", call("+", x, 0), steps, labels = FALSE)
  roles <- list(
    step = step_of(quote(.vouch_time)),
    last_step = step_of(quote(.vouch_follow_up)),
    status = quote(.vouch_status),
    left_out = excluded
  )
  time <- source$columns$time
  if (!is.null(time)) {
    periods <- distinct_values(source, time)[[1]]
    roles$in_period <- call(
      "code_of",
      as.symbol(time),
      periods,
      seq_along(periods)
    )
  }
  rows <- rows_in_memory(source, no_outcome(roles), layers, names(roles))
  values <- rows$values
  unknown <- is.na(values$step) | values$status %in% c(0, NA)
  step <- ifelse(is.na(values$step), values$last_step, values$step)
  either_ending <- function(cells) {
    mean(vapply(
      endings[c("event", "competing")],
      function(ending) {
        goes_on <- unknown | values$status != ending | step > 200
        times <- list(followed = step, known = goes_on)
        hazard_evidence(rows$source, times, values$left_out, cells)
      },
      0
    ))
  }
  # A young row may lack its outcome because it is still open, or whatever
  # became of it. The sign must show on both readings.
  evidence <- function(codes) {
    cells <- cut_cells(codes, values$in_period)
    min(
      either_ending(cells),
      if (any(unknown)) either_ending(replace(cells, unknown, NA))
    )
  }
  if (is_evident(evidence, layers, rows$source)) {
    refuse(
      "event_by",
      c(
        "{.field {name}} tells of the outcome: up to the horizon, the rows that
         it leaves out do not fare as the rest do.",
        i = "{.arg follow_up} is how long a row could have been followed,
             whatever became of it. The time to death or to last contact is not
             that.",
        i = "Leave {.arg follow_up} out, and the limits allow for the
             censoring."
      ),
      name = truth$names$follow_up
    )
  }
}

#' @param tenth An integer vector: each row's tenth of some estimate.
#' @param rows A list from [rows_in_memory()].
#' @return The evidence of a trend in censoring over them, or of a hump. A hump
#'   has no trend, though it has one on each side of a cutoff.
#' @noRd
tenths_evidence <- function(tenth, rows, cells) {
  along <- function(marks) {
    hazard_evidence(rows$source, rows$values, marks[tenth], cells)
  }
  mean(c(along(0:9 / 9), along(c(4:0, 0:4) / 4)))
}

#' Warn of censoring that depends on the estimate
#'
#' Rows are compared only with those that share their curve of censoring.
#' @param edges For bins, their edges; else `NULL`.
#' @param metrics A list of all the metrics, if they have one threshold.
#' @return A string from [caution()], or `NULL`.
#' @noRd
check_censoring <- function(source, outcome, layers, edges, metrics) {
  if (!is_censored(source$columns)) {
    return(NULL)
  }
  roles <- names(outcome$roles)
  kind <- if ("score" %in% roles) "score" else "flag"
  estimates <- intersect(c(kind, "score2", paste0(kind, 2), "stated"), roles)
  hidden <- Filter(function(metric) is_hidden(metric, source), metrics)
  spared <- !is.null(metrics) && length(hidden) == 0
  if (length(estimates) == 0 || spared) {
    return(NULL)
  }
  layers <- layers %||% everywhere()
  free_memory(source)
  sided <- length(hidden) > 0 && all(vapply(hidden, is_of_flags, NA))
  roles <- unique(c(estimates, if (sided) "flag", "followed", "known"))
  rows <- rows_in_memory(source, outcome, layers, roles)
  values <- rows$values
  counts <- rows$source$counts
  bins <- if (!is.null(edges)) {
    region <- first_region(layers, rows$source)
    score_slots(edges, as.double(values$score), region)
  }
  evidence <- function(codes) {
    codes <- cut_cells(codes, if (sided) values$flag)
    cells <- censoring_cells(rows$source, values, cut_cells(codes, bins))
    tenths <- lapply(mget(estimates, values), quantile_bands, counts, 10, codes)
    mean(vapply(tenths, tenths_evidence, 0, rows, cells))
  }
  if (is_evident(evidence, layers, rows$source)) {
    warn_of_censoring(source, "stated" %in% estimates)
  }
}

#' @param stated A flag: may it follow a stated confidence?
#' @noRd
warn_of_censoring <- function(source, stated) {
  caution(
    "informative_censoring",
    c(
      "Rows are censored sooner or later according to their {cause}, which
       biases the metrics.",
      i = if (stated) {
        "Choose an earlier horizon, or regions within which they are not."
      } else if (is_banded(source)) {
        "That is so even within bands of {.field {name}}. Choose an earlier
         horizon, or regions within which it is not."
      } else {
        "Give {.fn event_by} {.code censoring = \"score\"}, which allows for
         that."
      }
    ),
    name = source$columns$estimate,
    cause = sentences("predicted risk", if (stated) "or their confidence")
  )
}
