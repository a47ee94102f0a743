#' @export
is_intact.vouch_ranking <- function(fit) {
  each <- length(fit$models) * length(fit$specs)
  has_fields(
    fit,
    layers = is_intact_layers,
    models = is.character,
    margin = is_number
  ) &&
    identical(fit$table$region, rep(region_names(fit$layers), each = each)) &&
    all(fit$table$lower <= fit$table$upper, na.rm = TRUE)
}

#' @return The rows of a ranking's table that are of the metric that ranks.
#' @noRd
ranked_rows <- function(fit) {
  fit$table[seq(1, nrow(fit$table), by = length(fit$specs)), ]
}

#' @return Each model's verdict as a code, by its name and in order of rank; or
#'   `NULL` with no requirement.
#' @noRd
model_verdicts <- function(fit) {
  table <- fit$table[!is.na(fit$table$status), ]
  if (nrow(table) > 0) {
    model <- factor(table$model, in_rank_order(fit$table))
    c(tapply(as.integer(table$status), model, max))
  }
}

# The verdict is of the model that does best by the requirements, unless every
# one misses them.
#' @export
list_checks.vouch_ranking <- function(fit) {
  checks <- spec_checks(fit)
  checks$metric <- paste(checks$metric, "of", fit$table$model)
  verdicts <- model_verdicts(fit)
  if (any(verdicts < 3)) {
    checks$status[fit$table$model != names(which.min(verdicts))] <- NA
  }
  checks
}

#' @return The names of the models that meet every requirement, by rank.
#' @noRd
passing_models <- function(fit) {
  names(which(model_verdicts(fit) == 1))
}

#' @export
headline.vouch_ranking <- function(fit) {
  finding <- tabulate(ranked_rows(fit)$finding, 2)
  list(
    n_models = length(fit$models),
    n_best = finding[[1]],
    n_worse = finding[[2]],
    model = as.character(passing_models(fit))[1]
  )
}

#' @export
settings.vouch_ranking <- function(fit) {
  passing <- passing_models(fit)
  fit$columns$estimate <- NULL
  c(
    list_settings(fit, c("threshold", "margin")),
    list(
      models = fit$models,
      metric = fit$specs[[1]]$name,
      chosen = utils::head(passing, 1)
    ),
    spec_definitions(fit)
  )
}

#' @export
display.vouch_ranking <- function(fit, most = Inf) {
  each <- length(fit$specs)
  fit$table <- fit$table[
    order(
      match(fit$table$region, fit$table$region),
      rep(ranked_rows(fit)$gap, each = each)
    ),
  ]
  table <- first_rows(fit, most)
  gaps <- display_limits(
    rlang::set_names(table[gap_columns], c("estimate", "lower", "upper")),
    3
  )
  targets <- lapply(spec_targets(fit$specs), rep_len, nrow(table))
  new_display(
    c(
      list(
        region = if (!is_everywhere(fit$layers)) {
          region_words(table$region, fit)
        },
        model = table$model,
        metric = if (each > 1) table$metric,
        n = format_count(table$n),
        units = units_text(fit, table)
      ),
      display_limits(table, 3, targets),
      list(
        requirement = table$requirement %|% "",
        status = as.character(table$status) %|% ""
      ),
      rlang::set_names(gaps, gap_columns),
      list(finding = as.character(table$finding) %|% "")
    ),
    nrow(fit$table)
  )
}

gap_columns <- c("gap", "gap_lower", "gap_upper")

#' @export
describe.vouch_ranking <- function(fit) {
  judged <- !is.null(model_verdicts(fit))
  within <- if (fit$margin > 0) {
    say("within {format_number(fit$margin, 15)} of the best")
  } else {
    "the best"
  }
  list(
    title = sentences(
      say("{format_count(length(fit$models))} models ranked"),
      say("by {spec_titles(fit$specs[1])}"),
      if (!is.null(fit$columns$truth)) say("against {fit$columns$truth}"),
      say("({method_words(fit)})")
    ),
    finding = sentences(passing_words(fit), leading_words(fit, within)),
    guarantee = sentences(
      partial_promise(
        fit,
        if (judged) {
          "every trusted check is met, whichever model is picked"
        } else {
          "all the lower limits hold at once, and so do all the upper"
        }
      ),
      say(
        "Separately, and with the same confidence, the true best is not called
         worse, and one that is called best {truly}.",
        truly = if (fit$margin > 0) paste("is", within) else "truly is"
      )
    ),
    alerts = if (is.null(judge_alert(fit))) {
      judge_alert(fit, fit[["gap_worth"]], "the gaps")
    },
    notes = c(
      judge_note(fit, fit[["gap_worth"]], "the gaps"),
      common_notes(fit),
      if (threshold_matters(fit) && isTRUE(!is.na(fit$threshold))) {
        say("A row is flagged above {format_exactly(fit$threshold)}.")
      },
      pair_note(fit),
      listed_groups_note(fit)
    ),
    guide = sentences(
      "The gap is how far a model falls short of the best of the others.",
      if (fit$direction == "near 1") "It is in distance from 1.",
      "One with no finding could be the best."
    ),
    assumes = c(
      holdout_assumptions(fit),
      say(
        "None of the models was trained or tuned on these rows, and none was
         left off the list for how it did on them."
      )
    ),
    caveats = c(
      say(
        "The gaps' limits hold for one model at a time. Among many that are
         alike, some may be called worse by chance."
      ),
      "The leader's estimate may well flatter it; its limits allow for that.",
      if (!judged) "The best of these models may not be good enough.",
      average_caveat,
      change_caveat
    )
  )
}

passing_words <- function(fit) {
  verdicts <- model_verdicts(fit)
  passing <- passing_models(fit)
  if (is.null(verdicts)) {
    "No requirement was set."
  } else if (length(passing) > 0) {
    say(
      "The model {passing[[1]]} meets every requirement{others}.",
      others = if (length(passing) > 1) {
        say(" (also: {name_some(passing[-1], 3)})")
      }
    )
  } else if (all(verdicts == 3)) {
    "Every model misses a requirement."
  } else {
    say(
      "No model is shown to meet every requirement; these still could:
       {name_some(names(which(verdicts == 2)), 3)}."
    )
  }
}

#' @param within A string: what a model that is called best is.
#' @noRd
leading_words <- function(fit, within) {
  table <- ranked_rows(fit)
  regions <- region_names(fit$layers)
  table <- table[order(match(table$region, regions), table$gap), ]
  best <- table[table$finding %in% "best", ]
  missing <- best$model %in% names(which(model_verdicts(fit) == 3))
  best$model[missing] <- paste(best$model[missing], "(misses a requirement)")
  open <- length(setdiff(regions, best$region))
  sentences(
    if (nrow(best) > 0) {
      say(
        "{how} to be {within} by {spec_titles(fit$specs[1])}:
         {name_some(paste0(best$model, place_words(best, fit)), 4)}.",
        how = if (has_proved_verdict(fit)) "Proved" else "Found"
      )
    },
    if (open > 0 && length(regions) > 1) {
      say("The best is not settled in {count_of(open, 'region')}.")
    } else if (open > 0) {
      say(
        "Any of these could be the best: {name_some(left, 4)}.",
        left = table$model[!table$finding %in% "worse"]
      )
    }
  )
}

#' @export
figure_height.vouch_ranking <- function(fit) {
  min(8.5, 1.8 + 0.22 * nrow(ranked_rows(fit)))
}

#' @rdname rank_models
#' @param object A fit from `rank_models()`.
#' @export
autoplot.vouch_ranking <- function(object, ..., regions = NULL) {
  local_call()
  check_no_dots(...)
  fit <- check_fit(object)
  drawn <- regions_to_draw(fit, regions, max(1, 60 %/% length(fit$models)))
  panels <- c(
    make.unique(spec_words(fit$specs), " "),
    "gap to the best of the others"
  )
  own <- fit$table
  ranked <- ranked_rows(fit)
  marks <- data.frame(
    region = c(own$region, ranked$region),
    model = factor(c(own$model, ranked$model), rev(in_rank_order(own))),
    value = c(own$estimate, ranked$gap),
    lower = c(own$lower, ranked$gap_lower),
    upper = c(own$upper, ranked$gap_upper),
    panel = factor(
      c(
        rep_len(panels[seq_along(fit$specs)], nrow(own)),
        rep(panels[[length(panels)]], nrow(ranked))
      ),
      panels
    ),
    code = c(
      as.integer(own$status) %|% 4L,
      c(1L, 3L)[ranked$finding] %|% 2L
    )
  )
  marks <- marks[marks$region %in% drawn, ]
  marks$region <- in_order(region_words(marks$region, fit))
  words <- c(
    "trusted, or best",
    "undecided",
    "untrusted, or worse",
    "no target"
  )
  marks$status <- factor(words[marks$code], words)
  targets <- spec_targets(fit$specs)
  lines <- data.frame(
    panel = factor(panels, panels),
    at = c(targets$least, -Inf, targets$most, fit$margin)
  )
  ggplot2::ggplot(marks, ggplot2::aes(y = .data$model, colour = .data$status)) +
    target_marks(lines, words) +
    ggplot2::facet_grid(
      if (!is_everywhere(fit$layers)) ggplot2::vars(.data$region),
      ggplot2::vars(.data$panel),
      scales = "free_x",
      labeller = ggplot2::label_wrap_gen(20)
    ) +
    ggplot2::scale_x_continuous(
      NULL,
      breaks = function(ends) pretty(ends, 3),
      labels = number_labels
    ) +
    ggplot2::labs(y = NULL, caption = wrap_text(describe(fit)$guarantee))
}
