#' One region's limits, by the survey package
#'
#' @param cell A whole number: the region's code.
#' @param source Rows that hold the `design`.
#' @param values A list of `num`, `den` and `among`.
#' @return A function of a level that gives the two limits, or `NaN` where the
#'   design shows no variance.
#' @noRd
survey_limits <- function(cell, source, values, codes, metric) {
  function(level) {
    design <- source$design
    spread <- function(x) {
      replace(numeric(nrow(design$variables)), source$kept %||% TRUE, x)
    }
    inside <- spread(codes %in% cell & values$among == 1) == 1
    design$variables <- data.frame(
      num = spread(values$num),
      den = spread(values$den)
    )
    # Subsetting a design keeps what its variance needs of the other rows.
    domain <- if (any(inside)) design[inside, ]
    if (is.null(domain) || survey::degf(domain) < 1) {
      return(metric_range(metric))
    }
    limits <- tryCatch(
      survey_interval(domain, metric$binary, 1 - 2 * level),
      error = function(cause) {
        refuse("survey", "The survey package gave no limits.", .parent = cause)
      }
    )
    if (isTRUE(diff(limits) > 1e-12)) limits else c(NaN, NaN)
  }
}

survey_interval <- function(domain, binary, confidence) {
  confidence <- max(confidence, 1e-6)
  found <- if (binary) {
    stats::confint(suppressWarnings(
      survey::svyciprop(~num, domain, method = "beta", level = confidence)
    ))
  } else {
    stats::confint(
      survey::svyratio(~num, ~den, domain),
      level = confidence,
      df = survey::degf(domain)
    )
  }
  as.double(found)
}

survey_weights <- function(design) {
  as.double(stats::weights(design, "sampling"))
}
