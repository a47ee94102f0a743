#' @export
is_intact.vouch_scan <- function(fit) {
  has_fields(
    fit,
    layers = is_intact_layers,
    specs = is.list,
    n_slices = is_number
  ) &&
    nrow(fit$table) == fit$n_slices &&
    identical(
      region_names(fit$layers),
      fit$table$region[fit$table$finding %in% "worse"]
    )
}

#' @export
as_layers.vouch_scan <- function(regions) {
  fit <- check_fit(regions)
  if (length(fit$layers) == 0) {
    refuse("regions", "The scan found no worse slice, so there is no region.")
  }
  found_layers(fit)
}

#' @export
headline.vouch_scan <- function(fit) {
  found <- tabulate(fit$table$finding, 2)
  list(
    n_slices = fit$n_slices,
    n_worse = found[[1]],
    n_better = found[[2]],
    overall = fit$table$overall[[1]],
    n_tested = fit$n_tested
  )
}

#' @export
settings.vouch_scan <- function(fit) {
  c(
    list_settings(fit, "threshold"),
    list(
      metric = spec_names(fit$specs),
      features = name_some(unique(fit$table$feature), 30)
    ),
    definitions(by_name(fit$specs))
  )
}

#' @export
describe.vouch_scan <- function(fit) {
  counts <- headline(fit)
  # Before format 4, a slice was set against all the rows.
  against_rest <- isTRUE(fit[["against_rest"]])
  list(
    title = holdout_title(fit, "Scan", method_words(fit)),
    finding = say(
      "Overall, the {spec_words(fit$specs)} is
       {format_number(counts$overall, 3)}.
       Of {count_of(counts$n_slices, 'slice')}, {counts$n_worse} {?is/are}
       {proved(fit)} worse{if (against_rest) ' than the other rows'} and
       {counts$n_better} better."
    ),
    guarantee = promise(fit, "every finding is true"),
    alerts = c(
      if (
        all(spec_names(fit$specs) %in% c("auc", "gini", "ks", "concordance"))
      ) {
        say(
          "An AUC is lower within any slice of a strong predictor, however good
           the model is."
        )
      },
      if (counts$n_worse > 0) {
        say(
          "Next, set a target: certify_metrics() on these slices needs fresh
           rows."
        )
      } else {
        say(
          "That does not show that none is worse. Next, set a target in
           certify_metrics()."
        )
      }
    ),
    notes = c(
      common_notes(fit),
      "The table has the slices that look worst; tidy() has all.",
      threshold_note(fit),
      if (fit$n_tested < fit$n) {
        say(
          "The slices were tested on {format_count(fit$n_tested)} of the rows;
           the rest chose them."
        )
      }
    ),
    guide = if (against_rest) {
      say(
        "A slice is tested against the other rows, so it may be worse though its
         limits overlap the overall ones. The limits hold together with
         {format_confidence(fit$delta)} of their own."
      )
    } else {
      "A slice is worse where its limits are clear of the overall ones."
    },
    assumes = c(
      sampling_assumption(fit),
      holdout_assumption,
      "The features and the metric were chosen before seeing these labels.",
      fixed_size_assumption
    ),
    caveats = c(
      "A worse slice need not be too poor to use, nor a better good enough.",
      "It takes one feature at a time, and does not say why a slice is worse.",
      change_caveat
    )
  )
}

#' @param least The fewest that are wanted.
#' @return The first rows of a scan's table: all that are worse, or else a few.
#' @noRd
worst_slices <- function(fit, least) {
  first_rows(fit, max(length(fit$layers), least))
}

#' @export
display.vouch_scan <- function(fit, most = Inf) {
  worst <- worst_slices(fit, 5)
  table <- utils::head(worst, most)
  new_display(
    c(
      list(
        region = region_words(table$region, fit),
        n = format_count(table$n),
        units = units_text(fit, table),
        share = format_rate(table$share, 0, 2)
      ),
      display_limits(table, 3),
      list(finding = as.character(table$finding) %|% "")
    ),
    nrow(worst)
  )
}

#' @export
figure_height.vouch_scan <- function(fit) {
  1.6 + 0.25 * min(nrow(worst_slices(fit, 10)), 25)
}

#' @rdname scan_regions
#' @export
autoplot.vouch_scan <- function(object, ...) {
  local_call()
  check_no_dots(...)
  fit <- check_fit(object)
  marks <- utils::head(worst_slices(fit, 10), 25)
  states <- c("better", "no finding", "worse")
  marks$finding <- factor(as.character(marks$finding) %|% "no finding", states)
  marks$region <- factor(marks$region, rev(unique(marks$region)))
  ggplot2::ggplot(
    marks,
    ggplot2::aes(y = .data$region, colour = .data$finding)
  ) +
    ggplot2::geom_blank() +
    ggplot2::annotate(
      "rect",
      xmin = marks$overall_lower[[1]],
      xmax = marks$overall_upper[[1]],
      ymin = -Inf,
      ymax = Inf,
      fill = "grey90"
    ) +
    ggplot2::geom_vline(xintercept = marks$overall[[1]], linetype = "dashed") +
    range_marks(c("estimate", "lower", "upper"), "finding") +
    status_scales(levels = states) +
    ggplot2::scale_x_continuous(
      say("{spec_words(fit$specs)}; the dashed line and its band are overall"),
      labels = number_labels
    ) +
    ggplot2::scale_y_discrete(NULL, labels = function(x) {
      wrap_text(region_words(x, fit), 50)
    }) +
    ggplot2::labs(caption = wrap_text(describe(fit)$guarantee)) +
    plot_theme()
}
