# assess_coverage() gives a tibble. For a report or a plot it is put together
# with what it remembers of its rows, as a fit.

#' @param x A fit, or a result that can stand for one.
#' @return A checked fit, or `NULL`.
#' @noRd
as_fit <- function(x) {
  if (inherits(x, "vouch_fit")) {
    return(check_fit(x))
  }
  fit <- attr(x, "about")
  if (inherits(x, "vouch_coverage") && !is.null(fit)) {
    fit$table <- tibble::as_tibble(x)
    check_fit(fit)
  }
}

#' @export
print.vouch_coverage <- function(x, ...) {
  if (is_only_a_table(x)) {
    return(NextMethod())
  }
  print(as_fit(x), ...)
  invisible(x)
}

#' @export
summary.vouch_coverage <- function(object, ...) {
  if (is_only_a_table(object)) NextMethod() else summary(as_fit(object), ...)
}

# A fit's words would hide a column that was added, or a simulation's own.
is_only_a_table <- function(x) {
  !identical(c(x), c(attr(x, "about")$table)) || "true_validity" %in% names(x)
}

#' @export
tidy.vouch_coverage <- function(x, ...) {
  tibble::new_tibble(c(x), nrow = nrow(x))
}

#' @export
glance.vouch_coverage <- function(x, ...) {
  glance(as_fit(x), ...)
}

#' @export
headline.vouch_coverage_fit <- function(fit) {
  list(validity = fit$table$validity[[1]], alpha = fit[["alpha"]] %||% NA_real_)
}

#' @export
list_checks.vouch_coverage_fit <- function(fit) {
  table <- fit$table
  if (!is.null(fit[["alpha"]]) && !is.null(table[["status"]])) {
    new_checks(
      list(
        region = table$region,
        status = table$status,
        estimate = table$validity,
        lower = table$validity_lower,
        upper = table$validity_upper
      ),
      "validity",
      least = 1 - fit$alpha
    )
  }
}

#' @export
is_intact.vouch_coverage_fit <- function(fit) {
  all(
    c(
      "region",
      "kind",
      "n",
      "validity",
      "validity_lower",
      "validity_upper"
    ) %in%
      names(fit$table)
  )
}

#' @export
describe.vouch_coverage_fit <- function(fit) {
  table <- fit$table[!is.na(fit$table$validity), ]
  worst <- which.min(table$validity)
  list(
    title = paste("Coverage of", fit$columns$truth),
    finding = if (nrow(table) == 0) {
      "Without the true probability, the validity of intervals is unknown."
    } else {
      say(
        "The {table$kind[[1]]} hold the truth in {share[[1]]} of
         {table$region[[1]]} rows{least}.",
        share = format_percent(table$validity),
        least = if (worst > 1) {
          say(
            ", and least often in {table$region[[worst]]}:
               {format_percent(table$validity[[worst]])}"
          )
        }
      )
    },
    guarantee = promise(
      fit,
      "the coverage lies between its limits in every region at once"
    ),
    alerts = unbounded_note(fit$table),
    notes = common_notes(fit),
    guide = say(
      "Validity is the share that hold the truth. Nontriviality is the share of
       sets with one label, or of narrow intervals."
    ),
    assumes = c(
      sampling_assumption(fit),
      "The sets were made without these rows.",
      fixed_size_assumption
    ),
    caveats = c("It is about each region's average.", change_caveat)
  )
}

unbounded_note <- function(table) {
  share <- later_column(table, "unbounded")[1]
  if (isTRUE(share > 0)) {
    say(
      "{format_percent(share)} of the intervals are infinite, and hold any
       truth."
    )
  }
}

#' @export
display.vouch_coverage_fit <- function(fit, most = Inf) {
  table <- first_rows(fit, most)
  new_display(
    list(
      region = table$region,
      kind = if (length(unique(table$kind)) > 1) table$kind,
      n = format_count(table$n),
      units = units_text(fit, table),
      validity = format_rate(table$validity),
      validity_lower = format_rate(table$validity_lower, -1),
      validity_upper = format_rate(table$validity_upper, 1),
      nontriviality = format_rate(table$nontriviality),
      mean_size = format_rate(later_column(table, "mean_size"), 0, 2),
      mean_width = format_rate(
        table$mean_width,
        0,
        decimals_at(table$mean_width, 3)
      ),
      status = as.character(table[["status"]] %||% "")
    ),
    nrow(fit$table)
  )
}

#' @export
figure_height.vouch_coverage_fit <- function(fit) {
  min(8.5, 2 + 0.25 * nrow(fit$table))
}

#' @rdname assess_coverage
#' @param object A result of `assess_coverage()`.
#' @export
autoplot.vouch_coverage <- function(object, ...) {
  autoplot(as_fit(object), ...)
}

#' @export
autoplot.vouch_coverage_fit <- function(object, ...) {
  local_call()
  check_no_dots(...)
  marks <- utils::head(object$table, 150)
  marks$region <- factor(marks$region, rev(unique(marks$region)))
  ggplot2::ggplot(marks, ggplot2::aes(.data$validity, .data$region)) +
    ggplot2::geom_linerange(
      ggplot2::aes(xmin = .data$validity_lower, xmax = .data$validity_upper),
      colour = status_colours[["trusted"]]
    ) +
    ggplot2::geom_point(colour = status_colours[["trusted"]], na.rm = TRUE) +
    list(if (length(unique(marks$kind)) > 1) ggplot2::facet_wrap("kind")) +
    ggplot2::geom_vline(
      xintercept = 1 - (object[["alpha"]] %||% numeric()),
      linetype = "dashed"
    ) +
    ggplot2::scale_x_continuous(
      "validity (coverage)",
      labels = percent_labels
    ) +
    ggplot2::labs(y = NULL, caption = wrap_text(describe(object)$guarantee)) +
    plot_theme()
}
