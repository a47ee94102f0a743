# What a design of the survey package says of a metric in one region.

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
#'   the design's `domain`, and its degrees of freedom `df`; the `estimate`; the
#'   design's `effect` on its standard error, which is `NA` where the rows all
#'   agree and 0 in a census; and for a share, the units that are `showing` a 0
#'   and a 1.
#' @noRd
survey_cell <- function(cell, source, parts, codes, metric) {
  design <- source$design
  spread <- function(x) {
    replace(numeric(nrow(design$variables)), source$kept %||% TRUE, x)
  }
  inside <- spread(codes %in% cell & parts$among == 1) == 1
  rows <- data.frame(
    num = spread(parts$num),
    den = spread(parts$den),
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
  list(
    domain = domain,
    df = survey::degf(domain),
    estimate = estimate,
    effect = if (isTRUE(errors[[2]] < 1e-12)) {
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

#' Correct the limits of independent rows for a design
#'
#' @param cell A list from [survey_cell()].
#' @param lower,upper Numbers: those limits.
#' @return The two limits.
#' @noRd
design_limits <- function(cell, lower, upper, tally, level) {
  range <- metric_range(tally)
  if (is.null(cell) || is.na(cell$estimate)) {
    return(range)
  }
  if (cell$effect %in% 0) {
    return(rep(cell$estimate, 2))
  }
  shown <- !is.na(cell$effect)
  margins <- if (shown && !is.null(cell$showing)) {
    found <- asking_survey(suppressWarnings(
      survey::svyciprop(
        ~num,
        cell$domain,
        method = "beta",
        level = max(1 - 2 * level, 1e-6)
      )
    ))
    as.double(stats::confint(found)) - cell$estimate
  } else {
    widening <- if (shown) {
      cell$effect * stats::qt(level, cell$df) / stats::qnorm(level)
    }
    (c(lower, upper) - cell$estimate) * c(widening[is.finite(widening)], 1)[[1]]
  }
  # Where few sampled units show a value, a whole unit of it may have been
  # missed. This is the limit for none in so many, halved for each one seen.
  showing <- cell$showing %||% if (shown) Inf else 0
  missed <- (range - cell$estimate) *
    -expm1(log(level) / (cell$df + 1)) /
    2^showing
  limits <- cell$estimate +
    c(-1, 1) * pmax(abs(margins), abs(missed), na.rm = TRUE)
  pmin(pmax(limits, range[[1]]), range[[2]])
}

asking_survey <- function(code) {
  tryCatch(code, error = function(cause) {
    refuse("survey", "The survey package gave no limits.", .parent = cause)
  })
}
