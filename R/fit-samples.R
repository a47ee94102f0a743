#' @export
is_intact.vouch_sample_comparison <- function(fit) {
  has_fields(fit, tolerance = is_number, n_reference = is_number) &&
    all(
      c("period", "feature", "status", "psi", "where") %in% names(fit$table)
    ) &&
    all(fit$table$lower <= fit$table$upper)
}

has_periods <- function(fit) {
  !is.null(fit$columns$time)
}

#' @return A character vector: each row's feature, and its period if it has one.
#' @noRd
shift_names <- function(fit, table = fit$table) {
  paste0(
    table$feature,
    if (has_periods(fit)) paste(" in", as_text(table$period))
  )
}

#' @export
list_checks.vouch_sample_comparison <- function(fit) {
  table <- fit$table
  table$region <- if (has_periods(fit)) as_text(table$period) else "all"
  table$metric <- table$feature
  new_checks(
    table,
    paste("shift in", table$feature),
    most = fit$tolerance
  )
}

#' @export
headline.vouch_sample_comparison <- function(fit) {
  c(fit[c("n_reference", "tolerance")], NextMethod())
}

#' @export
settings.vouch_sample_comparison <- function(fit) {
  c(
    list_settings(fit, "tolerance"),
    list(
      features = toString(unique(fit$table$feature)),
      "fingerprint of the reference" = fit$reference_fingerprint
    )
  )
}

#' @export
display.vouch_sample_comparison <- function(fit, most = Inf) {
  # What has moved comes first, since a long table is cut short.
  fit$table <- fit$table[order(-as.integer(fit$table$status)), ]
  table <- first_rows(fit, most)
  new_display(
    c(
      list(
        feature = table$feature,
        period = if (has_periods(fit)) as_text(table$period),
        n = format_count(table$n)
      ),
      display_limits(table, 3, list(least = -Inf, most = fit$tolerance)),
      list(
        status = as.character(table$status),
        psi = format_rate(table$psi, 0, 3),
        where = table$where
      )
    ),
    nrow(fit$table)
  )
}

#' @export
describe.vouch_sample_comparison <- function(fit) {
  table <- fit$table
  points <- say("{format_number(100 * fit$tolerance, 6)} percentage points")
  spread <- table$status == "trusted" & table$psi > 0.25
  list(
    title = say(
      "Comparison of {count_of(fit$n, 'row')} with a reference of
       {format_count(fit$n_reference)}"
    ),
    finding = shift_finding(fit, points),
    guarantee = promise(
      fit,
      say(
        "every untrusted feature has moved by more than {points}. A move of that
         size, in a category or at a cut that was tested, has at most a
         {format_alpha(fit$delta)} chance of being trusted",
        points = points
      ),
      given = "the two samples share none"
    ),
    alerts = c(
      "This is about the inputs, and does not say whether the model got worse.",
      if (any(spread)) {
        say(
          "The PSI is over 0.25 for {name_some(names, 3)}, though no one gap is
           large. Many small gaps can do that, and so can many rare
           categories.",
          names = shift_names(fit)[spread]
        )
      }
    ),
    notes = c(
      largest_shift_note(fit),
      "Numbers are tested at the deciles of a part of the reference."
    ),
    key = say(
      "A shift is the largest gap between the two samples' shares of rows, and
       is not the PSI."
    ),
    guide = paste(
      "The estimate is the largest gap between the two samples' shares, in any",
      "category or up to any decile of the reference. The PSI is the",
      "population stability index, and has no limits."
    ),
    assumes = c(
      "The rows of each sample are independent draws, and no row is in both.",
      "The features and the periods were chosen before these rows were seen."
    ),
    caveats = c(
      "A model may fail on inputs that look the same, or hold on moved ones.",
      say(
        "Each feature is compared on its own, so a change in how they go
         together is not seen. Nor is one within a decile, or in a far tail."
      )
    )
  )
}

#' @param points A string: the tolerance in words.
#' @noRd
shift_finding <- function(fit, points) {
  status <- fit$table$status
  names <- shift_names(fit)
  if (all(status == "trusted")) {
    return(say(
      "No feature has moved by more than {points}, in any category or at any cut
       that was tested."
    ))
  }
  sentences(
    if (any(status == "untrusted")) {
      say(
        "Moved by more than {points}: {name_some(moved, 3)}.",
        moved = names[status == "untrusted"]
      )
    },
    if (any(status == "undecided")) {
      say(
        "Too close to {points} to tell: {name_some(open, 3)}.",
        open = names[status == "undecided"]
      )
    }
  )
}

largest_shift_note <- function(fit) {
  row <- fit$table[which.max(fit$table$estimate), ]
  say(
    "The largest gap is of {shift_names(fit, row)}, at {row$where}:
     {shares[[1]]} of the rows, against {shares[[2]]} of the reference.",
    shares = format_percent(c(row$share, row$reference_share), 0, 1)
  )
}

#' @export
figure_height.vouch_sample_comparison <- function(fit) {
  features <- length(unique(fit$table$feature))
  rows <- if (has_periods(fit)) 1.7 * ceiling(features / 3) else 0.3 * features
  min(8.5, 1.8 + rows)
}
