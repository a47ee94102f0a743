class_kind <- function() {
  region_kind(
    fields = list(
      features = is_whole_terms,
      hypotheses = is.list,
      hypothesis = is.double,
      codes = is.integer,
      bound = rlang::is_string,
      n_share = is_number,
      n_unlabelled = is_number,
      approx_error = is_number
    ),
    describe = describe_class_fit,
    display = display_class_fit,
    headline = function(fit) {
      c(
        region_headline(fit),
        list(
          n_unlabelled = fit$n_unlabelled,
          error = fit$errors / fit$n_fitted,
          hypotheses = fit$hypotheses$title,
          bound = fit$bound
        )
      )
    },
    answers = class_answers
  )
}

class_answers <- function(fit, rows) {
  # Where incomplete rows were dropped, nothing is proved of such rows.
  used <- if (fit$n_dropped > 0) {
    seq_along(fit$features)
  } else {
    features_in_use(fit)
  }
  terms <- fit$features[used]
  x <- class_features(fit, with_terms(rows, terms), terms)
  columns <- x[match(seq_along(fit$features), used, nomatch = 1)]
  codes <- cpp_class_predict(fit$hypotheses$name, fit$hypothesis, columns)
  codes[which(any_missing(x))] <- NA
  list(labels = fit$codes[codes])
}

describe_class_fit <- function(fit) {
  assumed <- if (!is.na(fit$approx_error)) {
    paste0(
      "This assumes that the best of the ",
      fit$hypotheses$title,
      " errs on at most ",
      format_number(100 * fit$approx_error, 15),
      "% of the population."
    )
  }
  noun <- if (fit$n_unlabelled > 0) "unlabelled row" else "row"
  list(
    title = paste0(
      "Label sets: ",
      fit$columns$truth,
      " from ",
      fit$hypotheses$title,
      " (",
      fit$method,
      if (fit$method != "conformal") paste(",", fit$bound),
      ")"
    ),
    finding = region_finding(fit, count_of(fit$n_share, noun)),
    guarantee = paste(c(region_guarantee(fit), assumed), collapse = " "),
    notes = c(
      if (!is.null(assumed) && is.na(fit$allowance)) {
        "The labels refute that, so nothing is certified."
      },
      paste0(
        hypothesis_text(fit),
        " It errs on ",
        format_count(fit$errors),
        " of the ",
        count_of(fit$n_fitted, "labelled row"),
        " it was fitted to."
      ),
      common_notes(fit),
      undecided_note(fit)
    ),
    assumes = c(
      sampling_assumption,
      "The class and the regions were chosen without looking at these rows.",
      if (uses_unlabelled(fit$method, fit$bound)) {
        "The unlabelled rows are other rows than the labelled ones."
      },
      if (fit$hypotheses$name == "finite") {
        "No model of the class was trained or tuned on these rows."
      },
      assumed
    ),
    limits = region_limits(fit)
  )
}

display_class_fit <- function(fit) {
  shown <- display_regions(fit)
  if (!uses_unlabelled(fit$method, fit$bound)) {
    return(shown)
  }
  drop_empty_columns(c(
    shown[c("region", "n", "errors")],
    list(
      mass = format_rate(fit$table$mass),
      disagreement = format_rate(fit$table$disagreement)
    ),
    shown[c("upper", "status")]
  ))
}

#' Keep what the plot needs, so that the fit need not keep the rows
#'
#' @return `fit`, with a `picture` if it has one or two numeric features: their
#'   `limits`, the grid's `size`, and the runs of its `contested` points.
#' @noRd
with_picture <- function(fit, sample, pool, budget) {
  if (length(sample$x) > 2 || fit$hypotheses$name == "finite") {
    return(fit)
  }
  limits <- lapply(rlang::set_names(names(sample$x)), function(name) {
    c(
      min(sample$x[[name]], pool$x[[name]]),
      max(sample$x[[name]], pool$x[[name]])
    )
  })
  fit$picture <- list(limits = limits, size = c(1000, 70)[[length(limits)]])
  if (!is.na(fit$allowance)) {
    fit$picture$contested <- unclass(rle(cpp_class_contested(
      fit$hypotheses$name,
      fit$hypothesis,
      sample$x,
      sample$y,
      fit$allowance,
      feature_grid(limits, fit$picture$size),
      budget / 10
    )))
  }
  fit
}
