# A warning can void a fit's guarantee. Such a fit trusts nothing, at any door.

# The kinds of warning that show the rows not to be the sample that was claimed.
missampled_kinds <- c(
  "repeated_rows",
  "unused_weights",
  "informative_censoring",
  "dependent_days"
)

#' @param cautions A character vector, named by kind.
#' @return A flag. A plan's resampled rows show these signs by design.
#' @noRd
is_missampled <- function(cautions) {
  any(missampled_kinds %in% names(cautions)) && !isTRUE(running$resampled)
}

is_void <- function(fit) {
  isTRUE(fit[["reused"]]) || isTRUE(fit[["missampled"]])
}

#' @return The fit. If it is void, its table's findings in the model's favour
#'   are undecided, and it lists the rows that were `withdrawn`.
#' @noRd
without_void_trust <- function(fit) {
  if (!is_void(fit)) {
    return(fit)
  }
  table <- fit$table
  fit$withdrawn <- which(table[["status"]] == "trusted")
  if (length(fit$withdrawn) > 0) {
    table$status[fit$withdrawn] <- "undecided"
  }
  if (inherits(fit, "vouch_bin_fit")) {
    table$verdict[table$verdict %in% "calibrated"] <- "undecided"
  } else if (inherits(fit, "vouch_model_comparison")) {
    table$better[which(table$better)] <- FALSE
  } else if (inherits(fit, "vouch_ranking")) {
    table$finding[table$finding %in% "best"] <- NA
  }
  fit$table <- table
  fit$share_trusted <- if (!is.null(fit[["share_trusted"]])) 0
  fit
}

#' @return A logical vector: did each row of a fit's table pass its test?
#' @noRd
passed_rows <- function(fit) {
  replace(fit$table$status %in% "trusted", fit[["withdrawn"]], TRUE)
}
