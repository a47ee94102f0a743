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
settle_sampling.vouch_survey_sampling <- function(sampling, read, ...) {
  # A guide is no part of the design.
  unit <- clusters_of(read$source$sampling, read$source)$unit
  read$source$sampling$clusters <- if (!is.null(unit)) max(unit)
  read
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

# A design of replicate weights does not list its clusters.
#' @export
clusters_of.vouch_survey_sampling <- function(sampling, source) {
  ids <- sampling$held$design[["cluster"]][[1]][source$kept %||% TRUE]
  list(unit = if (anyDuplicated(ids)) vctrs::vec_group_id(ids), cap = Inf)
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
  lapply(seq_len(size), survey_cell, source, parts, codes)
}

#' @export
own_bound.vouch_survey_sampling <- function(sampling, source, metric, ...) {
  bound_named("approximate")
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
#' @return A list: the region's `units`, which are its sampled rows; the
#'   `std_error` of its ratio, and the degrees of freedom `df` of that, which
#'   are infinite in a census; the `rows` of the design's domain; and its
#'   [unseen_weight()].
#' @noRd
survey_cell <- function(cell, source, parts, codes) {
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
  found <- list(
    units = sum(inside),
    std_error = NA_real_,
    df = 0,
    rows = sum(inside),
    unseen_weight = 1
  )
  if (is.null(domain) || survey::degf(domain) < 1) {
    return(found)
  }
  ratio <- asking_survey(survey::svyratio(~ num + varied, ~den, domain))
  errors <- unname(survey::SE(ratio))
  reached <- reached_rows(design, spread(codes %in% cell) == 1)
  census <- isTRUE(errors[[2]] < 1e-12) && is_census(design, reached)
  replace(
    found,
    c("std_error", "df", "rows", "unseen_weight"),
    list(
      errors[[1]],
      if (census) Inf else survey::degf(domain),
      nrow(domain),
      unseen_weight(design, source$sampling$held$weight, inside, reached)
    )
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

asking_survey <- function(code) {
  tryCatch(code, error = function(cause) {
    refuse("survey", "The survey package gave no limits.", .parent = cause)
  })
}
