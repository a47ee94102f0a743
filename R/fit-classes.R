#' @export
is_intact.vouch_class_fit <- function(fit) {
  has_fields(
    fit,
    features = is_intact_terms,
    hypotheses = is.list,
    hypothesis = is.double,
    codes = is.integer,
    bound = rlang::is_string,
    n_share = is_number,
    n_unlabelled = is_number,
    approx_error = is_number
  ) &&
    NextMethod()
}

#' @export
headline.vouch_class_fit <- function(fit) {
  c(
    NextMethod(),
    list(
      n_unlabelled = fit$n_unlabelled,
      error = fit$errors / fit$n_fitted,
      hypotheses = fit$hypotheses$title,
      bound = fit$bound
    )
  )
}

#' @export
model_answers.vouch_class_fit <- function(fit, source) {
  list(labels = hypothesis_labels(fit, source))
}

#' @export
settings.vouch_class_fit <- function(fit) {
  c(
    NextMethod(),
    list(features = names(fit$features)),
    fit[c("bound", "approx_error", "constant")]
  )
}

#' @export
figure_height.vouch_class_fit <- function(fit) {
  if (is.null(fit$picture)) NextMethod() else 4.2
}

#' @export
sql_answers.vouch_class_fit <- function(fit, db, ...) {
  sql_answers.vouch_fit(fit)
}

#' @export
watch_list.vouch_class_fit <- function(fit) {
  watch_list.vouch_fit(fit)
}

#' @export
describe.vouch_class_fit <- function(fit) {
  assumed <- if (!is.na(fit$approx_error)) {
    say(
      "This assumes that the best of the {fit$hypotheses$title} errs on at
       most {format_number(100 * fit$approx_error, 15)}% of the population."
    )
  }
  listed <- listed_groups_note(
    fit,
    length(fit$layers) > 1 || fit$bound == "thesis"
  )
  noun <- if (fit$n_unlabelled > 0) "unlabelled row" else "row"
  list(
    title = say(
      "Label sets: {fit$columns$truth} from {fit$hypotheses$title}
       ({fit$method}{if (fit$method != 'conformal') paste(',', fit$bound)})"
    ),
    finding = count_statuses(standing(fit)$status, "region"),
    alerts = c(
      if (!is.null(assumed) && is.na(fit$allowance)) allowance_words(fit),
      skill_note(fit)
    ),
    guide = region_guide(fit),
    guarantee = sentences(region_guarantee(fit), assumed),
    notes = c(
      say(
        "{hypothesis_text(fit)} It errs on {format_count(fit$errors)} of the
         {count_of(fit$n_fitted, 'labelled row')} it was fitted to."
      ),
      answered_note(fit, count_of(fit$n_share, noun)),
      common_notes(fit),
      limits_note(fit),
      listed,
      needed_note(fit)
    ),
    assumes = c(
      sampling_assumption(fit),
      listed,
      "The class and the regions were chosen without looking at these rows.",
      if (uses_unlabelled(fit$method, fit$bound)) {
        "The unlabelled rows are other rows than the labelled ones."
      },
      if (fit$hypotheses$name == "finite") {
        "No model of the class was trained or tuned on these rows."
      },
      assumed
    ),
    caveats = region_caveats(
      fit,
      refutes = fit$method == "baseline" && fit$bound == "sharp"
    )
  )
}

#' @export
display.vouch_class_fit <- function(fit, most = Inf) {
  if (!uses_unlabelled(fit$method, fit$bound)) {
    return(NextMethod())
  }
  table <- first_rows(fit, most)
  shown <- region_text(fit, table)
  parts <- lapply(table[c("mass", "disagreement")], format_rate)
  new_display(
    c(
      shown[c("region", "n", "errors")],
      parts,
      shown[c("error_upper", "status")]
    ),
    nrow(fit$table)
  )
}
