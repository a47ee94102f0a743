#' @export
is_intact.vouch_interval_fit <- function(fit) {
  has_fields(
    fit,
    layers = is_intact_layers,
    relative = rlang::is_bool,
    alpha = is_number
  ) &&
    identical(fit$table$region, region_names(fit$layers)) &&
    identical(passed_rows(fit), fit$table$cutoff < Inf)
}

#' @export
ranking.vouch_interval_fit <- function(fit) {
  rank_intervals(fit$table$cutoff)
}

#' @return The cutoff that each region answers with, now.
#' @noRd
standing_cutoffs <- function(fit, ranked) {
  ifelse(ranked$status == 1, padded(fit$table$cutoff), Inf)
}

#' @export
answer_rows.vouch_interval_fit <- function(fit, source, ranked) {
  ends <- lapply(interval_ends(fit$columns), function(name) {
    check_finite(read_numbers(source, name), name, source)
  })
  region <- leading_region(fit$layers, source, ranked$rank)
  cutoff <- standing_cutoffs(fit, ranked)[region]
  if (anyNA(cutoff)) {
    cutoff[is.na(cutoff)] <- Inf
  }
  placed <- status_columns(region, fit$layers, ranked)
  if (anyNA(ends$low) || anyNA(ends$high)) {
    missing <- is.na(ends$low + ends$high)
    placed$.status[missing] <- "missing"
    cutoff[missing] <- NA
  }
  ends <- widen(ends$low, ends$high, cutoff, fit$relative)
  tibble::new_tibble(
    c(list(.pred_lower = ends$lower, .pred_upper = ends$upper), placed),
    nrow = length(region)
  )
}

#' @export
sql_answers.vouch_interval_fit <- function(
  fit,
  db,
  ...,
  ranked = standing(fit)
) {
  check_no_dots(...)
  check_case_count(length(ranked$status))
  ends <- lapply(interval_ends(fit$columns), sql_score, db)
  missing <- paste(unique(vapply(ends, `[[`, "", "missing")), collapse = " OR ")
  low <- ends$low$value
  high <- ends$high$value
  cutoff <- standing_cutoffs(fit, ranked)
  reach <- sql_values(cutoff, db)
  if (fit$relative) {
    reach <- sprintf("%s * ABS(%s)", reach, low)
  }
  limits <- list(paste(low, "-", reach), paste(high, "+", reach))
  crossed <- paste(limits[[1]], ">", limits[[2]])
  columns <- Map(
    function(limit, beyond) {
      if (!is.null(fit$columns$lower)) {
        limit <- sprintf(
          "CASE WHEN %s THEN (%s + %s) / 2.0 ELSE %s END",
          crossed,
          low,
          high,
          limit
        )
      }
      limit[cutoff == Inf] <- beyond
      sql_by_region(limit, fit$layers, db, beyond, missing, "NULL")
    },
    limits,
    sql_values(c(-Inf, Inf), db)
  )
  list(
    order = order(-ranked$rank),
    columns = c(
      .pred_lower = columns[[1]],
      .pred_upper = columns[[2]],
      .status = sql_status(ranked, fit$layers, db, missing)
    )
  )
}

#' @export
reread.vouch_interval_fit <- function(fit, holdout, na_rm) {
  source <- read_source(holdout, na_rm, may_be_empty = TRUE)
  list(source = source, outcome = interval_outcome(source, fit$relative))
}

#' @export
watch_list.vouch_interval_fit <- function(fit) {
  if (fit$method == "conformal") {
    refuse_watching_average()
  }
  cutoff <- fit$table$cutoff
  list(
    watches = lapply(unique(cutoff[cutoff < Inf]), function(at) {
      missed <- list(wrong = bquote(reach > .(at)))
      metric <- with_metric_roles(metric_named("error"), missed)
      new_watch(metric, fit$alpha, which(cutoff == at), name = "missed")
    })
  )
}

#' @export
list_checks.vouch_interval_fit <- function(fit) {
  list_checks.vouch_set_fit(c(fit["table"], fit["alpha"], by_label = FALSE))
}

#' @export
headline.vouch_interval_fit <- function(fit) {
  table <- fit$table
  list(
    n_regions = nrow(table),
    n_trusted = sum(table$status == "trusted"),
    n_undecided = sum(table$status == "undecided"),
    mean_width = stats::weighted.mean(table$mean_width, table$n),
    alpha = fit$alpha
  )
}

#' @export
figure_height.vouch_interval_fit <- function(fit) {
  panel_height(fit$layers)
}

#' @export
describe.vouch_interval_fit <- function(fit) {
  counts <- headline(fit)
  ends <- interval_ends(fit$columns)
  claim <- say(
    "the interval misses at most {format_alpha(fit$alpha)} of the time in every
     region"
  )
  list(
    title = holdout_title(fit, "Certified intervals", fit$method),
    finding = if (is.null(fit$columns$lower)) {
      say(
        "The interval is {middle} give or take the
         cutoff{if (fit$relative) ', as a share of it'}.",
        middle = ends$low
      )
    } else {
      say("The interval is {ends$low} to {ends$high}, widened by the cutoff.")
    },
    alerts = if (counts$n_undecided > 0) {
      c(
        say(
          "In {count_of(counts$n_undecided, 'region')} there are too few
           rows{zeros}, so the interval is infinite.",
          zeros = if (fit$relative) ", or too many estimates of 0"
        ),
        too_small_advice(fit)
      )
    },
    guarantee = coverage_promise(fit, claim),
    notes = c(
      "It does not say that the intervals are narrow enough to be of use.",
      common_notes(fit),
      listed_groups_note(fit)
    ),
    guide = "Error is the share of these rows that their interval misses.",
    caveats = c(average_caveat, change_caveat)
  )
}

#' @return Sentences on what would give the small regions an interval, or
#'   `NULL`.
#' @noRd
too_small_advice <- function(fit) {
  small <- fit[["too_small"]]
  needed <- small$needed[!is.na(small$needed)]
  helped <- small[is.finite(small$conformal), ]
  c(
    if (length(needed) > 0) {
      say(
        "A region needs at least {paste(counts, collapse = ' to ')}
         {unit_name(fit)}.",
        counts = unique(format_needed(range(needed), fit))
      )
    },
    if (NROW(helped) > 0) {
      say(
        "method = \"conformal\" would give a cutoff of {name_some(cases, 3)};
         it holds only on average over samples.",
        cases = paste0(
          format_rate(helped$conformal, 1, decimals_at(helped$conformal, 3)),
          place_words(fit$table[helped$cell, ], fit)
        )
      )
    }
  )
}

#' @export
display.vouch_interval_fit <- function(fit, most = Inf) {
  table <- first_rows(fit, most)
  # An infinite interval never misses, which is nothing to show.
  idle <- ifelse(table$cutoff < Inf, 0, NA)
  wide <- function(x) format_rate(x, 1, decimals_at(x, 3))
  new_display(
    list(
      region = table$region,
      n = format_count(table$n),
      units = units_text(fit, table),
      cutoff = wide(table$cutoff),
      mean_width = wide(table$mean_width),
      error = format_rate(table$error + idle),
      error_upper = format_rate(
        table$error_upper + idle,
        1,
        decimals_for(fit$alpha)
      ),
      status = as.character(table$status)
    ),
    nrow(fit$table)
  )
}

#' @rdname certify_intervals
#' @export
autoplot.vouch_interval_fit <- function(object, ..., regions = NULL) {
  local_call()
  check_no_dots(...)
  fit <- check_fit(object)
  drawn <- unique(regions_to_draw(fit, regions, most_panels))
  marks <- fit$points
  cutoff <- fit$table$cutoff[marks$region]
  marks[c("lower", "upper")] <- widen(
    marks$low,
    marks$high,
    cutoff,
    fit$relative
  )
  marks$middle <- (marks$low + marks$high) / 2
  marks$region <- factor(region_names(fit$layers)[marks$region], drawn)
  marks <- marks[!is.na(marks$region), ]
  missed <- marks$actual < marks$lower | marks$actual > marks$upper
  states <- c("held", "undecided", "missed")
  marks$state <- new_factor(1L + 2L * missed, states)
  # A model's own intervals differ from row to row, so they make no one band.
  band <- if (is.null(fit$columns$lower)) {
    ggplot2::geom_ribbon(fill = "#CCE3F0", colour = NA)
  } else {
    ggplot2::geom_linerange(colour = "#CCE3F0")
  }
  ggplot2::ggplot(
    marks,
    ggplot2::aes(.data$middle, ymin = .data$lower, ymax = .data$upper)
  ) +
    band +
    diagonal() +
    ggplot2::geom_point(
      ggplot2::aes(y = .data$actual, colour = .data$state, shape = .data$state),
      size = 1
    ) +
    status_scales(levels = states) +
    ggplot2::scale_x_continuous(
      if (is.null(fit$columns$lower)) {
        fit$columns$estimate
      } else {
        "middle of the interval"
      },
      labels = number_labels,
      n.breaks = 4
    ) +
    ggplot2::scale_y_continuous(fit$columns$truth, labels = number_labels) +
    region_panels(fit, scales = "free") +
    ggplot2::labs(caption = wrap_text(describe(fit)$guarantee))
}
