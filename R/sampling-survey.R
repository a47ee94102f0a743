# Rows from a design of the survey package. It gives their weights, and each
# estimate's standard error; the limits are approximate.

#' @export
sampling_traits.vouch_survey_sampling <- function(sampling) {
  new_sampling_traits(
    "A survey design",
    independent = FALSE,
    proved = FALSE,
    roles = c("cluster", "weights", "counts"),
    methods = c("anytime", "conformal"),
    why = "The design says how the rows were sampled, and gives approximate
      limits.",
    instead = "If its clusters are independent draws, give its rows with
      `cluster` and `weights`."
  )
}

#' @export
open_sampling.vouch_survey_sampling <- function(sampling, given, value) {
  design <- given$data
  if (is_survey(design)) {
    check_design(design)
    given$data <- design$variables
    c(
      given,
      held = list(list(design = design, weight = survey_weights(design)))
    )
  }
}

#' @export
check_sampling.vouch_survey_sampling <- function(sampling, holdout) {
  if (nrow(holdout$frame) != length(sampling$held$weight)) {
    refuse_combination(
      "A survey design",
      "several rows a case",
      "Filter it first."
    )
  }
}

#' @export
drawn_units.vouch_survey_sampling <- function(sampling, source) {
  design <- sampling$held$design
  units <- if (inherits(design, "svyrep.design")) {
    # The rows of one unit are left out, or weighted down, by the same
    # replicates.
    factors <- stats::weights(design, "analysis") / sampling$held$weight
    as.data.frame(unclass(as.matrix(factors)) < 0.75)
  } else {
    design$cluster[[1]]
  }
  vctrs::vec_group_id(vctrs::vec_slice(units, source$kept %||% TRUE))
}

#' @export
design_cells.vouch_survey_sampling <- function(
  sampling,
  source,
  parts,
  codes,
  size,
  metric
) {
  lapply(seq_len(size), survey_cell, source, parts, codes, metric)
}

#' @export
own_bound.vouch_survey_sampling <- function(sampling, source, metric, ...) {
  bound_named("survey")
}

#' @export
describe_sampling.vouch_survey_sampling <- function(sampling, fit) {
  list(
    condition = "these rows were drawn as the design says",
    assumes = say(
      "The design describes how the rows were drawn from the population of use."
    ),
    notes = say(
      "Rates are weighted, and the survey package gave the limits from the
       design."
    )
  )
}

survey_weights <- function(design) {
  weights <- as.double(stats::weights(design, "sampling"))
  if (any(weights < 0)) {
    refuse(
      "weights",
      c(
        "The design has {n} negative weight{?s}, as linear calibration can
         give.",
        i = "Calibrate it again with {.code bounds = c(0, Inf)}, or with
             {.code calfun = \"raking\"}."
      ),
      n = sum(weights < 0)
    )
  }
  weights
}

check_design <- function(design) {
  rlang::check_installed("survey", "to read a survey design.")
  other <- intersect(
    class(design),
    c("twophase", "twophase2", "pps", "DBIsvydesign", "DBIrepdesign")
  )
  if (length(other) > 0) {
    refuse(
      "survey",
      c(
        "A design of class {.cls {class}} is not offered.",
        i = "Describe the sample with {.fn survey::svydesign} on a data frame,
             without {.arg pps}; or with {.fn survey::svrepdesign}."
      ),
      class = other[[1]]
    )
  }
}

#' @param cell A whole number: the region's code.
#' @param parts A list of `num`, `den` and `among`.
#' @return `NULL` if the region has fewer than two sampled units. Else a list:
#'   the `rows` of the design's domain, and its degrees of freedom `df`; the
#'   `estimate` and its `std_error`; the design's `effect` on that, which is
#'   `NA` where the rows all agree and 0 in a census; its [unseen_weight()]; and
#'   for a share, the units that are `showing` a 0 and a 1.
#' @noRd
survey_cell <- function(cell, source, parts, codes, metric) {
  design <- source$sampling$held$design
  spread <- function(x) {
    replace(numeric(nrow(design$variables)), source$kept %||% TRUE, x)
  }
  inside <- spread(codes %in% cell & parts$among == 1) == 1
  rows <- data.frame(
    # A row in no region may have no value.
    num = replace(spread(parts$num), !inside, 0),
    den = replace(spread(parts$den), !inside, 0),
    varied = sin(seq_along(inside))
  )
  design$variables <- rows
  # Subsetting a design keeps what its variance needs of the other rows.
  domain <- if (any(inside)) design[inside, ]
  if (is.null(domain) || survey::degf(domain) < 1) {
    return(NULL)
  }
  ratio <- asking_survey(survey::svyratio(~ num + varied, ~den, domain))
  estimate <- stats::coef(ratio)[[1]]
  errors <- unname(survey::SE(ratio))
  weight <- spread(source$weight) * inside
  independent <- sqrt(sum((weight * (rows$num - estimate * rows$den))^2)) /
    sum(weight * rows$den)
  unit <- design$cluster[[1]] %||% seq_along(inside)
  reached <- reached_rows(design, spread(codes %in% cell) == 1)
  list(
    rows = nrow(domain),
    df = survey::degf(domain),
    estimate = estimate,
    std_error = errors[[1]],
    unseen_weight = unseen_weight(
      design,
      source$sampling$held$weight,
      inside,
      reached
    ),
    effect = if (isTRUE(errors[[2]] < 1e-12) && is_census(design, reached)) {
      0
    } else if (isTRUE(errors[[1]] > 1e-12)) {
      errors[[1]] / independent
    } else {
      NA
    },
    showing = if (metric$binary) {
      vapply(0:1, function(x) length(unique(unit[inside & rows$num == x])), 0)
    }
  )
}

design_strata <- function(design) {
  design[["strata"]][[1]] %||% rep(1, nrow(design$variables))
}

#' The rows of the strata in which a region may have rows that were not drawn
#'
#' The strata of its sampled rows do not show that: others may lie unseen
#' anywhere. So unless it is made of whole strata, it may reach them all.
#' @param region A logical vector: the region's rows.
#' @noRd
reached_rows <- function(design, region) {
  strata <- design_strata(design)
  region | !all(region[strata %in% strata[region]])
}

#' Was every row of a region's population sampled?
#'
#' @param design A design with a column `varied`, which no two rows share.
#' @param reached A logical vector from [reached_rows()].
#' @noRd
is_census <- function(design, reached) {
  design <- design[reached, ]
  # A design that was given to subset() has lost rows, but counts them still.
  drawn <- design[["fpc"]]$sampsize
  if (!is.null(drawn)) {
    strata <- vctrs::vec_group_id(design_strata(design))
    held <- tabulate(strata[
      !duplicated(data.frame(strata, design$cluster[[1]]))
    ])
    if (any(held[strata] < drawn[, 1])) {
      return(FALSE)
    }
  }
  total <- asking_survey(survey::svytotal(~varied, design))
  isTRUE(survey::SE(total)[[1]] < 1e-9)
}

#' @param weight A double vector over the design's rows.
#' @param inside,reached Logical vectors over them.
#' @return How many times a region's typical row one that was missed could
#'   weigh, were it in the most thinly sampled stratum that the region reaches.
#' @noRd
unseen_weight <- function(design, weight, inside, reached) {
  reached <- reached & weight > 0
  heaviest <- tapply(weight[reached], design_strata(design)[reached], mean)
  max(1, heaviest / mean(weight[inside]), na.rm = TRUE)
}

#' @export
bound_traits.vouch_survey_bound <- function(bound) {
  new_traits("approximate", plans = FALSE)
}

#' @export
bound_limits.vouch_survey_bound <- function(bound, tally, level) {
  plain <- bound_limits(bound_named("approximate"), tally, level)
  found <- mapply(
    design_limits,
    tally$design,
    Map(c, plain$lower, plain$upper),
    list(tally),
    level
  )
  list(lower = found[1, ], upper = found[2, ])
}

# The least level at which the limit meets the target, from above.
#' @export
bound_p_values.vouch_survey_bound <- function(
  bound,
  tally,
  target,
  at_most = TRUE
) {
  levels <- 0.499 * 2^(-(0:(2^14 - 1)) / 400)
  vapply(
    seq_along(tally$n),
    function(i) {
      own <- slice_tally(tally, i)
      passed <- last_passing(length(levels), function(step) {
        level <- levels[[step]]
        limits <- design_limits(
          own$design[[1]],
          unlist(bound_limits(bound_named("approximate"), own, level)),
          own,
          level
        )
        if (at_most) limits[[2]] <= target else limits[[1]] >= target
      })
      c(1, levels)[[passed + 1]]
    },
    0
  )
}

#' @export
bound_std_errors.vouch_survey_bound <- function(bound, tally) {
  part <- function(name) {
    vapply(tally$design, function(cell) cell[[name]] %||% NA_real_, 0)
  }
  on_own_scale(part("std_error"), part("estimate"), tally)
}

#' Correct the limits of independent rows for a design
#'
#' @param cell A list from [survey_cell()].
#' @param plain Those two limits, which a share seldom needs.
#' @return The two limits.
#' @noRd
design_limits <- function(cell, plain, tally, level) {
  range <- metric_range(tally)
  if (is.null(cell) || is.na(cell$estimate)) {
    return(range)
  }
  if (cell$effect %in% 0) {
    return(rep(cell$estimate, 2))
  }
  shown <- !is.na(cell$effect)
  margins <- if (shown && !is.null(cell$showing)) {
    effective_limits(cell, level) - cell$estimate
  } else {
    widening <- if (shown) {
      cell$effect * stats::qt(level, cell$df) / stats::qnorm(level)
    }
    (plain - cell$estimate) * c(widening[is.finite(widening)], 1)[[1]]
  }
  # Where few sampled units show a value, a whole unit of it may have been
  # missed. This is the limit for none in so many, halved for each one seen.
  showing <- cell$showing %||% if (shown) Inf else 0
  missed <- (range - cell$estimate) *
    -expm1(log(level) * cell$unseen_weight / (cell$df + 1)) /
    2^showing
  limits <- cell$estimate +
    c(-1, 1) * pmax(abs(margins), abs(missed), na.rm = TRUE)
  pmin(pmax(limits, range[[1]]), range[[2]])
}

#' Korn and Graubard's limits for a share: the exact ones, at the number of
#' independent rows that would be as precise
#' @noRd
effective_limits <- function(cell, level) {
  level <- min(level, (1 - 1e-6) / 2)
  share <- cell$estimate
  rows <- share *
    (1 - share) /
    cell$std_error^2 *
    (stats::qt(level, cell$rows - 1) / stats::qt(level, cell$df))^2
  suppressWarnings(stats::qbeta(
    c(level, 1 - level),
    rows * share + 0:1,
    rows * (1 - share) + 1:0
  ))
}

asking_survey <- function(code) {
  tryCatch(code, error = function(cause) {
    refuse("survey", "The survey package gave no limits.", .parent = cause)
  })
}
