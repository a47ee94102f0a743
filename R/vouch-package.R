#' vouch: certify where a classifier can be trusted
#'
#' Start with `vignette("vouch")`.
#'
#' @section Words:
#' * `alpha` is the error rate that you tolerate, and `delta` is the chance that
#'   the sample misleads.
#' * A region is **trusted** when its upper error bound is at most `alpha`,
#'   **untrusted** when its lower bound is above `alpha`, and else
#'   **undecided**. A row in no region is **outside**. A monitor's alarm makes a
#'   region **revoked**.
#' * A **unit** is what was drawn independently: a cluster, or else a row.
#'
#' @section Kinds of guarantee:
#' The `guarantee` column of every table says what its row promises.
#'
#' * `finite-sample`: true for all but a share `delta` of samples of this size.
#' * `anytime`: the same, however often you add rows and look again.
#' * `on average`: true on average over samples, and perhaps not for yours.
#' * `approximate`: rests on large samples, or on an estimate; nothing is
#'   proved.
#' * `as printed`: a published formula, with a constant that you chose.
#'
#' @section Options:
#' `vouch.threads` is the most threads that any work uses, 2 by
#' default. No result depends on it.
#'
#' @section Errors:
#' A refusal has the classes `vouch_error` and `vouch_error_<kind>`; a warning
#' has `vouch_warning` and `vouch_warning_<kind>`.
#'
#' @references
#' Ananthakrishnan, N. (2021). *Identifying Regions of Trusted Predictions*.
#'
#' Gupta, C., Podkopaev, A. and Ramdas, A. (2020). *Distribution-free binary
#' classification: prediction sets, confidence intervals and calibration*.
#' @useDynLib vouch, .registration = TRUE
#' @importFrom Rcpp evalCpp
#' @importFrom rlang .data %|% %||%
#' @importFrom stats predict update
#' @keywords internal
"_PACKAGE"

#' @importFrom generics tidy
#' @export
generics::tidy

#' @importFrom generics glance
#' @export
generics::glance

#' @importFrom generics augment
#' @export
generics::augment

#' @importFrom ggplot2 autoplot
#' @export
ggplot2::autoplot
