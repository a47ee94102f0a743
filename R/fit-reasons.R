# Why a case was or was not answered, in one sentence for whoever handles it.

check_has_reasons <- function(fit, new_data) {
  if (inherits(fit, "vouch_monitor")) {
    fit <- fit$fit
  }
  if (!inherits(fit, c("vouch_region_fit", "vouch_metric_fit"))) {
    refuse_combination(
      "`reason`",
      "this kind of fit",
      "It is for regions, rules, cutoffs and thresholds, which may abstain."
    )
  }
  if (!missing(new_data) && is_lazy(new_data)) {
    refuse_needs_rows(
      "`reason`",
      "In a database, `.status` and `.region` tell why."
    )
  }
}

#' @param source A list from [new_data_source()].
#' @param answers What `predict()` gives for its rows.
#' @return A character vector, with a sentence for each row.
#' @noRd
reasons_for <- function(fit, source, answers) {
  void <- is_void(fit)
  if (inherits(fit, "vouch_monitor")) {
    fit <- watched_fit(fit)
  }
  status <- as.character(answers$.status)
  region <- as.integer(answers$.region)
  own <- case_words(fit, source, region)
  found <- standing_words(fit, own$check %||% region, !is.null(own$check))
  where <- if (is_everywhere(fit$layers)) {
    ""
  } else {
    sprintf(' in the group "%s"', region_words(region_names(fit$layers), fit))[
      region
    ]
  }
  # What is known is an average, and no statement about this one case.
  found <- sprintf("%s, %s%s", found, average_words(fit, own$cases), where)
  found[startsWith(found, "no requirement")] <- "no requirement was set"
  why <- cbind(
    trusted = sprintf("%s%s%s", own$passed %||% "", found, own$though %||% ""),
    undecided = found,
    "below cutoff" = sprintf("%s%s", own$failed %||% "", where),
    revoked = sprintf("the model has since failed its monitoring%s", where),
    outside = if (inherits(fit, "vouch_rule_fit")) {
      "no certified rule covers this case"
    } else {
      "this case is in none of the groups that were checked"
    },
    missing = say(
      "{inputs} is missing",
      inputs = paste(model_inputs(fit), collapse = " or ")
    )
  )
  kind <- replace(status, status == "untrusted", "undecided")
  why <- why[cbind(seq_along(kind), match(kind, colnames(why)))]
  if (void) {
    why[] <- "the validation gave a warning that voids its guarantee"
  }
  given <- if (!is.null(answers[[".pred_class"]])) {
    sprintf(' "%s"', as.character(answers$.pred_class))
  }
  opening <- ifelse(
    status == "trusted",
    paste0("Answered", given),
    "Not answered"
  )
  sprintf("%s: %s.", opening, why)
}

#' @param cases A string: those that the fit's rates are of; or `NULL` for all.
#' @noRd
average_words <- function(fit, cases) {
  columns <- fit$columns
  cap <- fit$sampling$cap
  sentences(
    "over all",
    cases %||% "cases",
    if (!is.null(columns$cluster) && is.finite(cap)) {
      say(
        if (cap == 1) {
          "of a typical {columns$cluster}"
        } else {
          "(each {columns$cluster} counts for at most {format_number(cap, 15)})"
        }
      )
    },
    if (!is.null(columns$weights)) say("as weighted by {columns$weights}"),
    sampling_words(fit)$among
  )
}

model_inputs <- function(fit) {
  if (!is.null(chances_of(fit))) {
    return("a label's probability")
  }
  c(
    unlist(fit$columns[c("estimate", "confidence")]),
    if (is.null(fit$columns$estimate)) "a feature"
  )
}

#' What is known of the model where each row lies
#'
#' @param at An integer vector: each row's region.
#' @param by_check A flag: is it instead a row of the fit's table?
#' @return A character vector of clauses.
#' @noRd
standing_words <- function(fit, at, by_check) {
  checks <- list_checks(fit)
  checks$place <- if (by_check) {
    seq_len(nrow(checks))
  } else {
    match(checks$region, region_names(fit$layers))
  }
  checks <- checks[!is.na(checks$status) & checks$place %in% at, ]
  status <- as.integer(checks$status)
  # A region's worst checks are the reason.
  worst <- status == stats::ave(status, checks$place, FUN = max)
  checks <- checks[worst, ]
  status <- status[worst]
  each <- sprintf(
    "the %s is %s",
    measure_words(fit, checks$metric),
    target_words(fit, checks, status == 3)
  )
  leads <- c(
    if (has_proved_verdict(fit)) {
      "it is certified"
    } else {
      "the validation found, without a proof,"
    },
    "the validation could not show",
    "the validation found"
  )
  joined <- vapply(split(each, checks$place), join_words, "")
  places <- as.integer(names(joined))
  joined <- sprintf(
    "%s that %s",
    leads[status[match(places, checks$place)]],
    joined
  )
  joined[match(at, places)] %|% "no requirement was set"
}

measure_words <- function(fit, words) {
  if (!inherits(fit, "vouch_region_fit") || isTRUE(fit[["by_label"]])) {
    words
  } else if (identical(fit[["target"]], "coverage")) {
    rep(cutoff_rate(fit), length(words))
  } else if (is_amount(fit) && identical(fit$metric, "error")) {
    gap <- tolerance_words(fit$recipe$truth)
    rep(paste("share that is off by more than", gap), length(words))
  } else {
    spec_words(fit_specs(fit))[match(words, plain_words(fit$metric, fit))]
  }
}

#' @param checks A data frame from [new_checks()].
#' @param missed A logical vector: those that are shown to miss their target.
#' @noRd
target_words <- function(fit, checks, missed) {
  ends <- lapply(checks[c("least", "most")], format_number, 15)
  if (inherits(fit, "vouch_region_fit")) {
    ends$most[] <- alpha_words(fit)
  }
  kind <- is.finite(checks$least) + 2 * is.finite(checks$most) + 3 * missed
  range <- sprintf("%s to %s", ends$least, ends$most)
  sprintf(
    "%s %s",
    c("at least", "at most", "from", "below", "above", "outside")[kind],
    cbind(ends$least, ends$most, range)[cbind(
      seq_along(kind),
      (kind - 1) %% 3 + 1
    )]
  )
}

#' What a row's own score has to do with its answer
#'
#' @param region An integer vector: each row's.
#' @return A list of character vectors: the words that lead the reason of a row
#'   that `passed`, and those of one that `failed` its cutoff. It may also have
#'   each row's `check`, as a row of the fit's table; a name for the `cases`
#'   that its rates are of; and a clause that begins with `though`.
#' @noRd
case_words <- function(fit, source, region) {
  UseMethod("case_words")
}

#' @export
case_words.vouch_fit <- function(fit, source, region) {
  list()
}

#' @export
case_words.vouch_threshold_fit <- function(fit, source, region) {
  score <- read_numbers(source, fit$columns$estimate)
  cut <- fit$cuts[region] %|% 0
  list(
    passed = sprintf(
      "%s is %s, which is %sabove the threshold of %s, and ",
      fit$columns$estimate,
      format_beside(score, cut),
      ifelse(score > cut, "", "not "),
      format_exactly(cut)
    )
  )
}

#' @export
case_words.vouch_cutoff_fit <- function(fit, source, region) {
  model <- if (is_amount(fit)) {
    list(confidence = read_probabilities(source, fit$columns$confidence))
  } else {
    model_answers(fit, source)
  }
  each <- cutoffs_a_region(fit)
  check <- if (each > 1) (region - 1L) * each + model$labels else region
  cutoff <- fit$table$cutoff[check]
  compared <- function(verb) {
    sprintf(
      "the model's confidence of %s %s the cutoff of %s",
      format_beside(model$confidence, cutoff),
      verb,
      format_number(cutoff)
    )
  }
  passed <- paste0(compared("reaches"), ", and ")
  if (!is.null(fit[["sure_of"]])) {
    safe <- (model$labels == fit$labels$event) == (fit$sure_of == "flag")
    passed[which(
      safe
    )] <- "this answer cannot be the mistake that is controlled, and "
  }
  list(
    passed = passed,
    failed = compared("is below"),
    check = check,
    though = worse_answer_words(fit, region, model$labels),
    cases = if (each > 1) {
      "cases that get this answer"
    } else if (fit$target == "answered") {
      "answered cases"
    }
  )
}

#' @param label An integer vector: the code of each row's answer.
#' @return For each row, a clause if its answer was wrong more than `alpha` of
#'   the time in its region, and else "".
#' @noRd
worse_answer_words <- function(fit, region, label) {
  each <- fit[["answers"]]$by_region
  if (is.null(each) || !is_error_of_answers(fit)) {
    return(NULL)
  }
  each <- each[which(each$error > fit$alpha), ]
  at <- vctrs::vec_match(
    data.frame(region, label = fit$labels$levels[label]),
    each[c("region", "label")]
  )
  sprintf(
    ", though the error of this answer alone is estimated at %s",
    format_percent(each$error)
  )[at] %|%
    ""
}

#' @param x,mark Double vectors.
#' @return The text of `x`, with digits to show which side of `mark` it is.
#' @noRd
format_beside <- function(x, mark) {
  text <- format_number(x, 3)
  close <- which(sign(signif(x, 3) - mark) != sign(x - mark))
  replace(text, close, format_exactly(x[close]))
}
