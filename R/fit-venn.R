merge_pair <- function(pair) {
  pair$p1 / (1 - pair$p0 + pair$p1)
}

#' @export
is_intact.vouch_venn_fit <- function(fit) {
  table <- fit$table
  has_fields(fit, layers = is_intact_layers, n_steps = is_number) &&
    all(
      nrow(table) == fit$n_steps,
      table$region %in% region_names(fit$layers),
      sum(table$n) <= fit$n,
      vapply(table[c("from", "to", "p0", "p1")], is.double, NA),
      table$from <= table$to,
      table$p0 >= 0,
      table$p0 <= table$p1,
      table$p1 <= 1
    )
}

#' @rdname calibrate_venn
#' @param object A fit from `calibrate_venn()`.
#' @param new_data A data frame with the scores and the regions' columns.
#' @export
predict.vouch_venn_fit <- function(object, new_data, ...) {
  local_call()
  check_no_dots(...)
  fit <- check_fit(object)
  source <- new_data_source(new_data, fit)
  slots <- venn_slots(fit)
  slot <- score_slots(
    slots$edges,
    read_scores(source, fit$columns$estimate),
    bin_region(fit$layers, source)
  )
  tibble::new_tibble(
    list(
      .pred = merge_pair(slots)[slot],
      .pred_p0 = slots$p0[slot],
      .pred_p1 = slots$p1[slot]
    )
  )
}

#' A score takes `p0` from the last step that has begun, and `p1` from the first
#' that has not ended
#'
#' @return A list: the `edges`, as for bins; and `p0` and `p1` for each slot.
#' @noRd
venn_slots <- function(fit) {
  names <- region_names(fit$layers)
  members <- split(seq_len(nrow(fit$table)), factor(fit$table$region, names))
  each <- stack_frames(Map(
    function(at, region) {
      steps <- lapply(fit$table[c("from", "to", "p0", "p1")], `[`, at)
      value <- sort(unique(c(-Inf, steps$from, steps$to, Inf)))
      vctrs::data_frame(
        region = region,
        value = value,
        p0 = c(0, steps$p0)[findInterval(value, steps$from) + 1],
        p1 = c(steps$p1, 1)[findInterval(value, steps$to, left.open = TRUE) + 1]
      )
    },
    members,
    seq_along(names)
  ))
  list(
    edges = each,
    p0 = rep(each$p0, each = 2),
    p1 = vctrs::vec_interleave(each$p1, c(each$p1[-1], 1))
  )
}

#' @export
headline.vouch_venn_fit <- function(fit) {
  table <- fit$table
  list(
    n_steps = nrow(table),
    mean_gap = stats::weighted.mean(table$p1 - table$p0, table$n)
  )
}

#' @export
figure_height.vouch_venn_fit <- function(fit) {
  panel_height(fit$layers)
}

#' @export
describe.vouch_venn_fit <- function(fit) {
  list(
    title = holdout_title(fit, "Venn-Abers probabilities"),
    finding = say(
      "From {count_of(fit$n, 'row')} there are
       {count_of(nrow(fit$table), 'step')}. A row's two probabilities are
       {format_rate(counts$mean_gap, 0, 3)} apart on average.",
      counts = headline(fit)
    ),
    guarantee = promise(
      fit,
      "whichever of p0 and p1 goes with a row's true label is calibrated",
      sure = "on average over samples"
    ),
    alerts = say(
      "The pair is not a confidence interval: the true probability is often
       outside it."
    ),
    notes = c(
      common_notes(fit),
      say(
        "The table shows a score from about each tenth of the rows; tidy() has
         every step."
      )
    ),
    guide = "The estimate merges the two.",
    caveats = c(
      "Nothing is proved of the merged estimate, or of this one sample.",
      change_caveat
    )
  )
}

#' @export
display.vouch_venn_fit <- function(fit, most = Inf) {
  table <- fit$table
  share <- stats::ave(table$n, table$region, FUN = function(n) {
    cumsum(n) / sum(n)
  })
  table <- table[!duplicated(data.frame(table$region, round(10 * share))), ]
  drop_empty_columns(c(
    list(
      region = if (!is_everywhere(fit$layers)) table$region,
      to = format_number(table$to)
    ),
    lapply(table[c("p0", "p1", "estimate")], format_rate)
  ))
}

#' @rdname calibrate_venn
#' @export
autoplot.vouch_venn_fit <- function(object, ..., regions = NULL) {
  local_call()
  check_no_dots(...)
  fit <- check_fit(object)
  steps <- fit$table[
    fit$table$region %in% regions_to_draw(fit, regions, most_panels),
  ]
  lines <- c(
    p0 = "if it were no event",
    estimate = "merged",
    p1 = "if it were an event"
  )
  marks <- stack_frames(lapply(names(lines), function(name) {
    data.frame(
      region = in_order(rep(steps$region, each = 2)),
      score = vctrs::vec_interleave(steps$from, steps$to),
      value = rep(steps[[name]], each = 2),
      line = factor(rep(lines[[name]], 2 * nrow(steps)), lines)
    )
  }))
  ggplot2::ggplot(
    marks,
    ggplot2::aes(.data$score, .data$value, colour = .data$line)
  ) +
    list(if (are_probabilities(marks$score)) diagonal()) +
    ggplot2::geom_path() +
    ggplot2::scale_colour_manual(
      NULL,
      values = c("#56B4E9", "black", "#E69F00")
    ) +
    ggplot2::scale_y_continuous(event_axis(fit), limits = c(0, 1)) +
    region_panels(fit) +
    ggplot2::labs(
      x = fit$columns$estimate,
      caption = wrap_text(describe(fit)$notes[[1]])
    )
}
