#' @export
is_intact.vouch_threshold_fit <- function(fit) {
  has_fields(fit, cuts = is.double, per_region = rlang::is_bool) &&
    identical(fit$table$threshold, rep(fit$cuts, each = length(fit$specs))) &&
    identical(standing(fit)$status == 1, !is.na(fit$cuts) & !is_void(fit)) &&
    NextMethod()
}

#' @export
headline.vouch_threshold_fit <- function(fit) {
  c(fit["threshold"], NextMethod())
}

#' @export
settings.vouch_threshold_fit <- function(fit) {
  c(
    list_settings(fit, c("threshold", "maximise", "per_region")),
    list(thresholds = if (!is.null(fit$grid)) name_some(as_text(fit$grid), 12)),
    spec_definitions(fit)
  )
}

#' @export
figure_height.vouch_threshold_fit <- function(fit) {
  panel_height(fit$layers)
}

#' @export
list_checks.vouch_threshold_fit <- function(fit) {
  checks <- NextMethod()
  checks$why <- rep("no threshold could be certified", nrow(checks))
  checks
}

#' @export
barred_by.vouch_threshold_fit <- function(fit) {
  if (all(is.na(fit$cuts))) "It has no threshold to use." else NextMethod()
}

#' @export
answer_rows.vouch_threshold_fit <- function(fit, source, ranked) {
  region <- leading_region(fit$layers, source, ranked$rank)
  column <- fit$columns$estimate
  score <- if (fit$probability) {
    read_probabilities(source, column)
  } else {
    read_numbers(source, column)
  }
  flag <- score > (fit$cuts[region] %|% Inf)
  event <- fit$labels$event
  label_sets(
    fit$labels,
    c(3L - event, event)[flag + 1L],
    region,
    region_names(fit$layers),
    ranked$status,
    levels = ranked$levels
  )
}

#' @export
sql_answers.vouch_threshold_fit <- function(
  fit,
  db,
  ...,
  ranked = standing(fit)
) {
  check_no_dots(...)
  list(
    order = order(-ranked$rank),
    columns = sql_label_sets(fit, db, ranked, fit$cuts %|% 0)
  )
}

#' @export
reread.vouch_threshold_fit <- function(fit, holdout, na_rm) {
  # Each watch flags the score for itself.
  reread.vouch_fit(replace(fit, "threshold", 0.5), holdout, na_rm)
}

#' @export
watch_list.vouch_threshold_fit <- function(fit) {
  watches <- lapply(unique(fit$cuts[!is.na(fit$cuts)]), function(at) {
    flag <- bquote(score > .(at))
    roles <- list(flag = flag, wrong = bquote(abs(event - .(flag))))
    lapply(fit$specs, function(spec) {
      metric <- with_metric_roles(priced_metric(spec$name, at), roles)
      spec_watches(spec, metric, which(fit$cuts == at), flag = flag)
    })
  })
  list(
    watches = unlist(unlist(watches, FALSE), FALSE),
    unwatched = spec_names(fit$specs[!has_target(fit$specs)])
  )
}

#' @export
describe.vouch_threshold_fit <- function(fit) {
  found <- !is.na(fit$cuts)
  list(
    title = holdout_title(fit, "Certified threshold", fit$method),
    finding = if (!any(found)) {
      "No threshold can be certified."
    } else if (fit$per_region) {
      say(
        "{format_count(sum(found))} of {count_of(length(found), 'region')} may
         flag where {fit$columns$estimate} is above their threshold."
      )
    } else {
      say(
        "Flag where {fit$columns$estimate} > {format_exactly(fit$threshold)}."
      )
    },
    alerts = c(utils::head(fit$obstacles, 3), chance_note(fit)),
    guarantee = if (any(found)) {
      partial_promise(
        fit,
        say(
          "every requirement is met{where}",
          where = if (length(found) > 1) " in every region with a threshold"
        )
      )
    } else {
      "Without a threshold there is no guarantee."
    },
    notes = c(
      common_notes(fit),
      utils::tail(fit$obstacles, -3),
      "The limits with no target hold one at a time.",
      "A row is flagged where its score is above the threshold, and not at it.",
      fit$grid_note,
      listed_groups_note(fit)
    ),
    key = if (any(found)) {
      say(
        "The threshold was chosen on these rows, so its estimates and their 95%
         intervals may flatter it."
      )
    },
    guide = if (any(found)) {
      say(
        "The threshold passed a test of each requirement, which gives no limits
         beyond the target. The other rows show what it costs."
      )
    },
    caveats = c(
      average_caveat,
      "It does not say that this is the best threshold.",
      if (!all(found)) {
        "A target that is eased after this look needs fresh rows."
      },
      change_caveat
    )
  )
}

chance_note <- function(fit) {
  of <- function(name) fit$table$estimate[fit$table$metric == name]
  worse <- which(of("sensitivity") + of("specificity") < 1)
  if (length(worse) > 0) {
    say(
      "It flags events less often than other rows{where}. If the score runs
       backwards, as a credit score does, reverse it or check the event.",
      where = if (!is_everywhere(fit$layers)) {
        say(" in {name_some(region_names(fit$layers)[worse], 2)}")
      }
    )
  }
}

#' @export
display.vouch_threshold_fit <- function(fit, most = Inf) {
  shown <- NextMethod()
  cuts <- first_rows(fit, most)$threshold
  shown$on_target <- NULL
  # A requirement was tested at its target, which is then no measured limit.
  tested <- !is.na(first_rows(fit, most)$requirement)
  for (end in intersect(c("lower", "upper"), names(shown))) {
    shown[[end]][tested] <- ""
  }
  text <- replace(format_exactly(cuts %|% 0), is.na(cuts), "")
  new_display(
    append(shown, list(threshold = if (fit$per_region) text), 1),
    nrow(fit$table)
  )
}
