is_intact_labels <- function(labels) {
  is.list(labels) &&
    is.character(labels$levels) &&
    rlang::is_bool(labels$zero_one) &&
    isTRUE(labels$event %in% c(NA, seq_along(labels$levels)))
}

#' Check a fit that may have come from a file
#'
#' @param fit A `vouch_fit`.
#' @return The fit, in the current format.
#' @noRd
check_fit <- function(fit) {
  version <- if (is.list(fit)) fit[["format_version"]]
  if (!is_number(version) || !isTRUE(version >= 1)) {
    refuse_damaged()
  }
  if (version > format_version) {
    refuse(
      "format_version",
      c(
        "This fit has format {found}, and this version of vouch reads formats up
       to {known}.",
        i = "Update vouch."
      ),
      found = version,
      known = format_version
    )
  }
  if (version < format_version) {
    fit <- withCallingHandlers(migrate(fit), error = function(cause) {
      # Under options(warn = 2), a fit's own warning arrives here as an error.
      if (getOption("warn") < 2) refuse_damaged(cause)
    })
  }
  intact <- tryCatch(
    has_common_fields(fit) && reads_its_model(fit) && is_intact(fit),
    error = function(cause) FALSE
  )
  if (!isTRUE(intact)) {
    refuse_damaged()
  }
  fit
}

has_common_fields <- function(fit) {
  has_fields(
    fit,
    n = is_number,
    n_dropped = is_number,
    delta = is_number,
    method = rlang::is_string,
    guarantee = rlang::is_string,
    columns = is.list,
    table = is_intact_table,
    labels = is_intact_labels,
    cautions = is.character,
    sampling = function(x) rlang::is_bool(x$out_of_fold) && is_number(x$cap)
  )
}

# A fit that answers for a model must know how to read its predictions.
reads_its_model <- function(fit) {
  answers <- inherits(fit, c("vouch_region_fit", "vouch_metric_fit")) &&
    !is.null(fit$columns$estimate) &&
    has_labels(fit)
  !answers ||
    has_fields(fit, threshold = is_number, probability = rlang::is_bool)
}

check_anytime <- function(fit, remedy) {
  fit <- check_fit(fit)
  if (fit$method != "anytime") {
    refuse(
      "not_anytime",
      c(
        "This fit holds for one sample of fixed size; adding rows and looking
         again would void its guarantee.",
        i = "Fit a fresh sample, or use {remedy} from the start.",
        i = "To learn whether a certificate still holds, use
             {.fn monitor_regions}."
      ),
      remedy = remedy
    )
  }
  fit
}

#' @return A fit's data frame from [new_std_errors()].
#' @noRd
std_errors_of <- function(fit) {
  errors <- fit[["std_errors"]]
  if (is.null(errors)) {
    refuse(
      "no_std_errors",
      c(
        "This fit holds no standard errors.",
        i = "Metrics, regions, comparisons, thresholds, curves and bins have
             them, unless an earlier version of vouch fitted them.",
        i = "For a rule that these rows chose, measure it on other rows with
             {.fn certify_metrics}."
      )
    )
  }
  if (!is_intact_table(errors) || nrow(errors) != nrow(fit$table)) {
    refuse_damaged()
  }
  errors
}
