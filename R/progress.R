#' Show a progress bar while long work runs
#'
#' @param name A string that says what is being done.
#' @param work A function of one argument, which it calls with the share done.
#' @return What `work` returns.
#' @noRd
with_progress <- function(name, work) {
  bar <- cli::cli_progress_bar(name, total = 1000, auto_terminate = FALSE)
  work(function(share) cli::cli_progress_update(id = bar, set = 1000 * share))
}
