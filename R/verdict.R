#' Stop unless a model is trusted
#'
#' A gate for a script or a pipeline. It returns quietly if every fit's verdict
#' is `trusted`, and else stops with a list of what fell short. Under `Rscript`,
#' that makes the exit status 1.
#'
#' @details A fit's verdict is `glance(fit)$status`. It is `trusted` if all its
#'   targets are, `untrusted` if one is shown to be missed, and else
#'   `undecided`. Under any `adjust`, a miss counts only if it is shown at an
#'   equal share of `delta`, since one of many checks may look bad by chance.
#'   The verdict of [discover_regions()] is of the rows that it answers, so it
#'   is `trusted` if a rule is. A monitor is `untrusted` once it has raised an
#'   alarm; until then its claims stand, which is no new certificate.
#'
#' Two kinds of fit never pass: a search that found no threshold, and a fit
#' whose guarantee a warning has voided. That happens where rows were used
#' before, repeated by resampling, or drawn with weights that were not given;
#' where days depend on each other; and where censoring follows the score. A
#' void fit trusts nothing in its table, its predictions, its query or its
#' certificate, and its monitor is void too.
#'
#' A verdict is only as strong as the fit's `guarantee`. A fit with no target
#' has no verdict, and is refused.
#' @param ... One or more fits. A name is used in the message.
#' @param allow_undecided A flag. `TRUE` lets an `undecided` verdict pass, such
#'   as that of a fit with too few rows to show anything.
#' @return The first fit, invisibly. The error has the class
#'   `vouch_error_not_trusted`.
#' @examples
#' cars <- data.frame(manual = mtcars$am, guess = mtcars$wt < 3)
#' assert_trusted(certify_regions(cars, manual, guess, alpha = 0.3))
#' try(assert_trusted(certify_regions(cars, manual, guess, alpha = 0.1)))
#' @export
assert_trusted <- function(..., allow_undecided = FALSE) {
  local_call()
  check_flag(allow_undecided)
  given <- rlang::list2(...)
  fits <- read_fits(given)
  verdicts <- vapply(fits, verdict_of, "")
  if (anyNA(verdicts)) {
    refuse(
      "no_target",
      c(
        "{.val {title}} has no target, so it has no verdict.",
        i = "Give it one where it takes one: a {.arg require}, an {.arg alpha},
             or a tolerance."
      ),
      title = fit_titles(fits)[is.na(verdicts)][[1]]
    )
  }
  failing <- c("untrusted", if (!allow_undecided) "undecided")
  short <- verdicts %in% failing | lengths(lapply(fits, barred_by)) > 0
  if (any(short)) {
    lines <- unlist(Map(
      function(fit, title, verdict) {
        reasons <- c(
          barred_by(fit),
          if (is_void(fit)) fit$cautions,
          shortfall_sentences(fit, failing)
        ) %||%
          describe(fit)$finding
        c("!" = say("{title} is {verdict}."), rlang::set_names(reasons, "x"))
      },
      unname(fits[short]),
      fit_titles(fits)[short],
      verdicts[short]
    ))
    refuse(
      "not_trusted",
      c(
        "The model is not trusted.",
        rlang::set_names(
          sprintf("{lines[[%d]]}", seq_along(lines)),
          names(lines)
        )
      ),
      lines = lines
    )
  }
  invisible(given[[1]])
}

#' @param fits A list of what the user gave in `...`.
#' @return A list of checked fits.
#' @noRd
read_fits <- function(fits) {
  pathed <- any(vapply(fits, is.character, NA))
  fits <- lapply(fits, as_fit)
  if (length(fits) == 0 || any(vapply(fits, is.null, NA))) {
    refuse(
      "argument",
      c(
        "{.arg ...} must hold one or more fits, and nothing else.",
        i = if (pathed) {
          "Name any other argument, as in {.code file = \"report.html\"}."
        } else {
          "Give the fits themselves, not their tables; for a list of them,
           write {.code !!!fits}."
        }
      )
    )
  }
  fits
}

#' @return A character vector: the user's name for each fit, or else its own.
#' @noRd
fit_titles <- function(fits) {
  given <- rlang::names2(fits)
  own <- vapply(fits, function(fit) describe(fit)$title, "", USE.NAMES = FALSE)
  trimws(ifelse(nzchar(given), given, own))
}
