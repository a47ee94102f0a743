# Lipschitz and monotone fits both bound the probability at every point.

#' @param sample A list from [read_binary_sample()].
#' @param choices A list of the settings.
#' @param refutation A string that says why the labels refute the assumed shape,
#'   which withdraws every interval; or `NULL`.
#' @param mean_width A number: that of the intervals, unless they are withdrawn.
#' @noRd
new_curve_fit <- function(
  class,
  sample,
  choices,
  table,
  refutation,
  mean_width,
  ...
) {
  if (!is.null(refutation)) {
    caution(
      "refuted",
      c("{why}", i = "Every interval is 0 to 1."),
      why = refutation
    )
    table[intersect(c("lower", "mean_lower"), names(table))] <- 0
    table[intersect(c("upper", "mean_upper"), names(table))] <- 1
  }
  source <- sample$source
  # With no model, the days are tested on the errors of a straight line.
  errors <- if (length(date_columns(source)) > 0) {
    line <- stats::lm.fit(
      do.call(cbind, c(1, unname(sample$x))),
      sample$event + 0
    )
    list(value_error = line$residuals, missed = abs(line$residuals))
  }
  new_fit(
    c(class, "vouch_curve_fit", "vouch_probability_fit"),
    source,
    label_outcome(source, source$columns, sample$labels, values = errors),
    !!!choices,
    ranges = lapply(sample$x, function(x) c(min(x), max(x))),
    centres = vapply(sample$x, mean, numeric(1)),
    table = table,
    refuted = !is.null(refutation),
    mean_width = if (is.null(refutation)) mean_width else 1,
    ...,
    events = sum(sample$event) + 0
  )
}

curve_choices <- function(sample, delta, method, ...) {
  list(
    features = sample$model$features,
    delta = delta,
    method = method,
    guarantee = "finite-sample",
    ...
  )
}

#' @param x A list of double vectors, one for each feature.
#' @return A list of `lower`, `upper`, and perhaps `estimate` and `outside`.
#' @noRd
curve_at <- function(fit, x) {
  UseMethod("curve_at")
}

#' @return A list of strings: the `assumption`, and any `refutation` of it.
#' @noRd
curve_words <- function(fit) {
  UseMethod("curve_words")
}

curve_intervals <- function(fit, x) {
  found <- curve_at(fit, x)
  found$missing <- any_missing(x)
  found$estimate <- found$estimate %||%
    replace(
      (found$lower + found$upper) / 2,
      which(found$upper - found$lower == 1),
      NA
    )
  found
}

#' @export
row_intervals.vouch_curve_fit <- function(fit, source) {
  source <- with_terms(source, fit$features)
  curve_intervals(
    fit,
    curve_features(source, fit$features, fit$method == "monotone")
  )
}

#' @export
is_intact.vouch_curve_fit <- function(fit) {
  has_fields(
    fit,
    features = is_intact_terms,
    ranges = is.list,
    centres = is.double,
    refuted = rlang::is_bool,
    mean_width = is_number
  ) &&
    NextMethod()
}

#' @export
headline.vouch_curve_fit <- function(fit) {
  fit[c("mean_width", "refuted")]
}

#' @export
settings.vouch_curve_fit <- function(fit) {
  c(
    list_settings(fit, c("lambda", "increasing")),
    list(features = names(fit$features))
  )
}

#' @export
describe.vouch_curve_fit <- function(fit) {
  words <- curve_words(fit)
  list(
    title = say(
      "Probability intervals: {fit$columns$truth} from
       {join_words(names(fit$features))} ({fit$method})"
    ),
    finding = if (fit$refuted) {
      paste(words$refutation, "Every interval is 0 to 1.")
    } else {
      say(
        "At the {count_of(fit$n, 'row')}, the intervals are
         {format_rate(fit$mean_width, 1, 3)} wide on average."
      )
    },
    guarantee = promise(
      fit,
      "it lies in its interval at every point at once",
      given = sub("^it", "the probability of the event", words$assumption)
    ),
    notes = c(
      common_notes(fit),
      paste0(
        "The table shows a few points",
        if (length(fit$features) > 1) {
          ", with the other features at their means"
        },
        "; predict() gives any."
      )
    ),
    guide = "The true probability lies between lower and upper.",
    assumes = c(
      sampling_assumption(fit),
      say(
        "Of the true probability: {words$assumption}. This was settled without
         looking at these labels."
      ),
      "Any model behind a feature was not trained or tuned on these rows."
    ),
    caveats = c(
      "The data can refute the assumed shape, but never confirm it.",
      "The probability is given these features alone; others could change it."
    )
  )
}

#' Walk along each feature, with the others at their means
#'
#' @return A data frame of `feature`, `value`, `estimate`, `lower` and `upper`.
#' @noRd
curve_slices <- function(
  fit,
  values = function(range) {
    seq(range[[1]], range[[2]], length.out = 500)
  }
) {
  slices <- lapply(names(fit$features), function(name) {
    value <- as.double(values(fit$ranges[[name]]))
    x <- lapply(fit$centres, rep, length(value))
    x[[name]] <- value
    limits <- curve_intervals(fit, x)
    data.frame(feature = name, value, limits[c("estimate", "lower", "upper")])
  })
  vctrs::vec_rbind(!!!slices)
}

#' @export
display.vouch_curve_fit <- function(fit, most = Inf) {
  points <- curve_slices(fit, function(range) {
    round <- pretty(range, if (length(fit$features) == 1) 8 else 4)
    inside <- round[round >= range[[1]] & round <= range[[2]]]
    if (length(inside) > 1) inside else unique(range)
  })
  value <- unlist(Map(feature_text, points$value, fit$features[points$feature]))
  shown <- data.frame(
    feature = points$feature,
    value,
    display_limits(points, 3)
  )
  shown[nzchar(value), ]
}
