#' @export
is_intact.vouch_set_fit <- function(fit) {
  has_fields(
    fit,
    layers = is_intact_layers,
    by_label = rlang::is_bool,
    score = rlang::is_string,
    alpha = is_number,
    size_shares = is.double
  ) &&
    all(
      identical(
        fit$table$region,
        rep(region_names(fit$layers), each = cutoffs_a_region(fit))
      ),
      identical(fit$source$labels, fit$labels$levels),
      identical(passed_rows(fit), fit$table$cutoff > -Inf),
      fit$table$cutoff <= 1
    )
}

# A label with too few rows is in every set, so the others' cutoffs still serve.
#' @export
ranking.vouch_set_fit <- function(fit) {
  certified <- colSums(matrix(
    is.finite(fit$table$cutoff),
    cutoffs_a_region(fit)
  )) >
    0
  rank_regions(2L - certified, 1)
}

#' @export
answer_rows.vouch_set_fit <- function(fit, source, ranked) {
  labels <- fit$labels$levels
  probabilities <- chance_values(fit$source, list(frame = rows_of(source)))
  cutoff <- replace(
    fit$table$cutoff,
    rep(ranked$status != 1, each = cutoffs_a_region(fit)),
    -Inf
  )
  sets <- sets_of(probabilities, fit, fit$layers, source, cutoff)
  placed <- status_columns(
    leading_region(fit$layers, source, ranked$rank),
    fit$layers,
    ranked
  )
  placed$.status[which(any_missing(probabilities))] <- "missing"
  spelt <- cpp_spell_sets(sets$members, labels)
  text <- spelt$text
  levels <- if (length(labels) <= 10) every_set(labels) else unique(text)
  sizes <- lengths(sets$members)
  alone <- lone_labels(sets$members)
  tibble::tibble(
    .pred_class = new_factor(c(integer(), alone[sets$code]), labels),
    .pred_set = new_factor(match(text, levels)[sets$code], levels),
    placed,
    .pred_size = sizes[sets$code],
    .pred_labels = spelt$labels[sets$code]
  )
}

every_set <- function(labels) {
  members <- lapply(seq_along(labels), function(size) {
    utils::combn(length(labels), size, simplify = FALSE)
  })
  unique(cpp_spell_sets(unlist(members, recursive = FALSE), labels)$text)
}

#' @export
reread.vouch_set_fit <- function(fit, holdout, na_rm) {
  if (!is.null(holdout$db)) {
    refuse_needs_rows("A monitor of label sets", "It works out each row's set.")
  }
  read <- read_set_rows(
    holdout,
    fit$source,
    fit$score,
    na_rm,
    may_be_empty = TRUE
  )
  sets <- sets_of(
    read$probabilities,
    fit,
    fit$layers,
    read$source,
    fit$table$cutoff
  )
  key <- function(set, label) set * as.double(length(fit$labels$levels)) + label
  held <- key(
    rep(seq_along(sets$members), lengths(sets$members)),
    unlist(sets$members)
  )
  missed <- !key(sets$code, read$truth) %in% held
  list(
    source = read$source,
    outcome = with_roles(read$outcome, missed = missed)
  )
}

#' @export
watch_list.vouch_set_fit <- function(fit) {
  if (fit$method == "conformal") {
    refuse_watching_average()
  }
  certified <- matrix(is.finite(fit$table$cutoff), cutoffs_a_region(fit))
  list(
    watches = lapply(seq_len(nrow(certified)), function(label) {
      metric <- mean_metric("missed", "missed", c(0, 1))
      metric$binary <- TRUE
      if (fit$by_label) {
        metric$among <- bquote(truth == .(label))
        metric$name <- paste("missed", fit$labels$levels[[label]])
      }
      new_watch(metric, fit$alpha, which(certified[label, ]))
    })
  )
}

#' @export
headline.vouch_set_fit <- function(fit) {
  shares <- fit$size_shares
  list(
    n_labels = length(fit$labels$levels),
    n_regions = length(region_names(fit$layers)),
    n_trusted = sum(fit$table$status == "trusted"),
    n_undecided = sum(fit$table$status == "undecided"),
    mean_size = sum(seq_along(shares) * shares),
    share_single = shares[[1]],
    alpha = fit$alpha
  )
}

#' @export
settings.vouch_set_fit <- function(fit) {
  replace(NextMethod(), "estimate", name_some(fit$source$columns, 12))
}

#' @export
list_checks.vouch_set_fit <- function(fit) {
  table <- fit$table
  new_checks(
    list(
      region = table$region,
      status = table$status,
      estimate = table$error,
      lower = 0,
      upper = replace(table$error_upper, table$status != "trusted", 1)
    ),
    if (fit$by_label) paste("misses of", table$label) else "misses",
    most = fit$alpha,
    why = "there are too few rows"
  )
}

#' @export
describe.vouch_set_fit <- function(fit) {
  counts <- headline(fit)
  claim <- say(
    "the set misses the true label at most {format_alpha(fit$alpha)} of the
     time{if (fit$by_label) ' for each true label'} in every region"
  )
  list(
    title = say(
      "Certified sets: {fit$columns$truth} ({fit$method})"
    ),
    finding = sentences(
      say(
        "On the {everyone_words(fit)}, a set holds
         {format_rate(counts$mean_size, 0, 2)} of the
         {count_of(counts$n_labels, 'label')} on average, and
         {format_percent(counts$share_single)} hold just one."
      ),
      if (counts$n_undecided > 0) {
        say(
          "{count_of(counts$n_undecided, 'cutoff has', 'cutoffs have')} too few
           rows to rule a label out."
        )
      }
    ),
    guarantee = coverage_promise(fit, claim),
    alerts = if (isTRUE(!is.na(fit[["error_single"]]))) {
      say(
        "Sets of one label were wrong {format_percent(fit$error_single)} of the
         time. Their error is not certified, and may be over
         {format_alpha(fit$alpha)}; certify_cutoffs() would bound it."
      )
    },
    notes = c(
      common_notes(fit),
      listed_groups_note(fit),
      say(
        "A set holds each label whose
         {kind}probability is at least the
         cutoff.",
        kind = if (fit$score == "cumulative") "cumulative "
      ),
      if (!fit$by_label) {
        "A rare label may be missed far more often; see `by_label`."
      }
    ),
    guide = "Error is the share of rows whose true label is below the cutoff.",
    caveats = c(
      average_caveat,
      say(
        "It is about sets of all sizes together. Those that hold a single
         label may miss more often."
      ),
      change_caveat
    )
  )
}

#' @export
display.vouch_set_fit <- function(fit, most = Inf) {
  table <- first_rows(fit, most)
  new_display(
    list(
      region = table$region,
      label = table$label %|% "",
      n = format_count(table$n),
      units = units_text(fit, table),
      cutoff = format_number(table$cutoff),
      mean_size = format_rate(table$mean_size, 0, 2),
      error = format_rate(table$error),
      error_upper = format_rate(table$error_upper, 1, decimals_for(fit$alpha)),
      status = as.character(table$status)
    ),
    nrow(fit$table)
  )
}
