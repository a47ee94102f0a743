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
#'   alarm; until then its claims stand, which is no new certificate. If the
#'   last period has a warning, or labels are still to come, a message says so.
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
#'
#' @section Primary and supporting results:
#' A study is seldom large enough to prove each requirement in every subgroup.
#' So name beforehand the primary results, which must be proved, and give the
#' subgroups, bins and comparisons as `supporting`. These fail the gate if the
#' verdict of one is `untrusted`, or if it is of a kind that never passes. They
#' do not fail it by being undecided, and they cannot make up for a primary fit.
#'
#' That is no certificate for the subgroups: a small one may be far off target
#' and still be undecided. So when the gate passes, a message says how many
#' checks stayed undecided, and the worst that their limits allow. Each
#' supporting fit adds its own `delta` to the chance that a good model is
#' failed.
#' @param ... One or more fits. A name is used in the message.
#' @param allow_undecided A flag. `TRUE` lets an `undecided` verdict pass, such
#'   as that of a fit with too few rows to show anything.
#' @param supporting A fit or a list of fits, which must not be shown to miss
#'   their targets. The list's names are used as those of `...` are.
#' @return The first fit, invisibly. The error has the class
#'   `vouch_error_not_trusted`.
#' @examples
#' cars <- data.frame(manual = mtcars$am, guess = mtcars$wt < 3, vs = mtcars$vs)
#' assert_trusted(certify_regions(cars, manual, guess, alpha = 0.3))
#' try(assert_trusted(certify_regions(cars, manual, guess, alpha = 0.1)))
#'
#' assert_trusted(
#'   certify_regions(cars, manual, guess, alpha = 0.3),
#'   supporting = list(
#'     Engines = certify_regions(cars, manual, guess, regions_by(vs),
#'       alpha = 0.3
#'     )
#'   )
#' )
#' @export
assert_trusted <- function(..., allow_undecided = FALSE, supporting = NULL) {
  local_call()
  check_flag(allow_undecided)
  given <- rlang::list2(...)
  fits <- read_fits(given)
  supporting <- read_supporting(supporting)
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
  obstacles <- Filter(is_obstacle, supporting)
  if (any(short) || length(obstacles) > 0) {
    lines <- c(
      failure_lines(fits[short], failing),
      failure_lines(obstacles, "untrusted")
    )
    refuse(
      "not_trusted",
      c("The verdict is not \"trusted\".", line_templates(lines)),
      lines = lines
    )
  }
  lines <- if (length(supporting) > 0) supporting_words(supporting)
  bullets <- ifelse(seq_along(lines) == 1, "i", "*")
  waits <- unlist(lapply(c(fits, supporting), outstanding))
  lines <- rlang::set_names(
    as.character(c(lines, waits)),
    c(bullets, rep("!", length(waits)))
  )
  if (length(lines) > 0) {
    cli::cli_inform(line_templates(lines), class = "vouch_message")
  }
  invisible(given[[1]])
}

#' @param fits A list of those that fail the gate.
#' @param statuses A character vector: those that fail it.
#' @return A character vector of lines, named by their bullets.
#' @noRd
failure_lines <- function(fits, statuses) {
  unlist(Map(
    function(fit, title) {
      reasons <- c(
        barred_by(fit),
        if (is_void(fit)) fit$cautions,
        shortfall_sentences(fit, statuses)
      ) %||%
        describe(fit)$finding
      opening <- say("{title} is {verdict_of(fit) %|% 'void'}.")
      c("!" = opening, rlang::set_names(reasons, "x"))
    },
    unname(fits),
    fit_titles(fits)
  ))
}

#' @return Templates that put in each of `lines`, so that it stays text.
#' @noRd
line_templates <- function(lines) {
  rlang::set_names(sprintf("{lines[[%d]]}", seq_along(lines)), names(lines))
}
