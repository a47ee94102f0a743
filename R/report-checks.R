# A fit's checks, as the first page of a report shows them.

#' @return A data frame from [list_checks()], whose `status` is a number that is
#'   higher for a worse one, and above 2 where the limits show a miss. It also
#'   has the `word` for that, the `place` that a check is of, and the `low` and
#'   `high` ends of its ordinary 95% interval.
#' @noRd
front_checks <- function(fit) {
  UseMethod("front_checks")
}

#' @export
front_checks.vouch_fit <- function(fit) {
  checks <- list_checks(fit)
  checks$word <- as.character(checks$status) %|% ""
  checks$status <- as.double(checks$status)
  checks$place <- sub("^ in ", "", place_words(checks, fit))
  checks[c("low", "high")] <- NA_real_
  # A pooled fit's checks are the last rows of its table.
  errors <- utils::tail(fit[["std_errors"]], nrow(checks))
  if (NROW(errors) == nrow(checks)) {
    same <- which(abs(errors$estimate - checks$estimate) < 1e-9)
    ends <- ordinary_limits(errors, level_of_a_side(0.05))
    checks[same, c("low", "high")] <- ends[same, ]
  }
  checks
}

# An estimate at a peak has no limits, and its interval would miss too often.
#' @export
front_checks.vouch_threshold_fit <- function(fit) {
  checks <- NextMethod()
  checks[is.na(checks$lower + checks$upper), c("low", "high")] <- NA_real_
  checks
}

#' @export
front_checks.vouch_cutoff_fit <- function(fit) {
  checks <- NextMethod()
  if (is_error_of_answers(fit) && !isTRUE(fit[["by_label"]])) {
    checks$metric <- paste(checks$metric, "of its answers", recycle0 = TRUE)
  }
  checks[checks$word != "trusted", c("lower", "upper")] <- NA_real_
  checks
}

# Only one model's checks make the verdict, but each has a status of its own.
#' @export
front_checks.vouch_ranking <- function(fit) {
  checks <- NextMethod()
  checks$word <- as.character(fit$table$status) %|% ""
  checks
}

#' @export
front_checks.vouch_sample_comparison <- function(fit) {
  checks <- NextMethod()
  psi <- paste("PSI", format_rate(fit$table$psi, 0, 3))
  checks$place <- sub("^, ", "", paste(checks$place, psi, sep = ", "))
  checks
}

# A period's limits certify nothing, so they are given only beside a warning.
#' @export
front_checks.vouch_monitor <- function(fit) {
  checks <- NextMethod()
  latest <- latest_claims(fit)
  place <- paste(checks$place, latest$period %|% "", sep = ", ")
  checks$place <- gsub("^, |, $", "", place)
  checks$word <- ifelse(latest$bets, "no alarm", "no warning")
  checks$word[is.na(latest$period)] <- "waiting"
  checks$word[latest$warning] <- "warning"
  checks$status[latest$warning] <- 2.5
  raised <- !is.na(latest$alarm)
  checks$word[raised] <- paste("alarm in", latest$alarm[raised])
  checks$status[raised] <- 3
  checks[!latest$warning, c("lower", "upper")] <- NA_real_
  checks
}
