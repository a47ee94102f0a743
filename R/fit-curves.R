# Lipschitz and monotone fits both bound the probability at every point.

#' @param monotone A flag: is there one feature, of which only the order counts?
#' @return A list: `rows`, `labels`, the formula's `model`, the features `x`,
#'   and `event`, a logical vector.
#' @noRd
read_binary_sample <- function(data, formula, event, na_rm, monotone = FALSE) {
  frame <- check_data(data)
  check_ungrouped(data)
  model <- read_formula(formula, frame)
  check_feature_count(
    model$features,
    if (monotone) 1 else Inf,
    "A monotone band",
    "Give it a model's score, or use learn_lipschitz()."
  )
  rows <- read_formula_rows(frame, model, na_rm)
  labels <- two_labels(
    rows,
    model$truth,
    event,
    if (monotone) names(model$features)
  )
  list(
    rows = rows,
    labels = labels,
    model = model,
    x = curve_features(rows, model$features, monotone),
    event = label_codes(rows, model$truth, labels) == labels$event
  )
}

curve_features <- function(rows, terms, monotone) {
  type <- terms[[1]]$types[[1]]
  if (monotone && is.symbol(terms[[1]]$expr) && is.ordered(type)) {
    ranks <- match(as_text(rows$frame[[names(terms)]]), levels(type))
    return(rlang::set_names(list(as.double(ranks)), names(terms)))
  }
  numeric_features(
    rows,
    terms,
    paste(
      "Fit each category on its own rows, or make it a region of",
      "calibrate_bins() or certify_regions()."
    )
  )
}

new_curve_fit <- function(class, sample, delta, method, ...) {
  new_fit(
    c(class, "vouch_curve_fit", "vouch_probability_fit"),
    sample$rows,
    sample$labels,
    columns = list(truth = sample$model$truth),
    features = sample$model$features,
    ranges = lapply(sample$x, function(x) c(min(x), max(x))),
    centres = vapply(sample$x, mean, numeric(1)),
    delta = delta,
    method = method,
    guarantee = "finite-sample",
    refuted = FALSE,
    ...
  )
}

#' Withdraw every interval of a fit whose assumption the labels refute
#' @noRd
refute <- function(fit, why) {
  caution("refuted", c("{why}", i = "Every interval is 0 to 1."), why = why)
  fit$table[intersect(c("lower", "mean_lower"), names(fit$table))] <- 0
  fit$table[intersect(c("upper", "mean_upper"), names(fit$table))] <- 1
  fit$refuted <- TRUE
  fit
}

#' @param at A function of a fit and a list of features, which gives limits.
#' @param assumption,refutation Functions of a fit that give a string.
#' @noRd
curve_kind <- function(at, agrees, assumption, refutation) {
  limits <- function(fit, x) {
    found <- at(fit, x)
    found$missing <- any_missing(x)
    found$estimate <- found$estimate %||%
      replace(
        (found$lower + found$upper) / 2,
        which(found$upper - found$lower == 1),
        NA
      )
    found
  }
  probability_kind(
    limits = function(fit, rows) {
      rows <- with_terms(rows, fit$features)
      limits(fit, curve_features(rows, fit$features, fit$method == "monotone"))
    },
    agrees = agrees,
    at = limits,
    fields = list(
      features = is_whole_terms,
      ranges = is.list,
      centres = is.double,
      refuted = rlang::is_bool,
      mean_width = is_number
    ),
    describe = function(fit) describe_curve(fit, assumption(fit), refutation),
    display = display_curve,
    headline = function(fit) fit[c("mean_width", "refuted")]
  )
}

lipschitz_kind <- function() {
  curve_kind(
    lipschitz_limits,
    agrees = function(fit) {
      places <- if (fit$method == "multiscale") {
        fit$boxes$centre[[1]]
      } else {
        fit$grid$occupied
      }
      length(places) == nrow(fit$table) &&
        rlang::is_bool(fit$euclidean) &&
        length(fit$lambda) == length(fit$features) &&
        all(fit$lambda >= 0)
    },
    assumption = function(fit) {
      paste0("it changes by at most ", lambda_text(fit, digits = 15))
    },
    refutation = lambda_refutation
  )
}

monotone_kind <- function() {
  curve_kind(
    monotone_limits,
    agrees = function(fit) {
      rlang::is_bool(fit$increasing) &&
        nrow(fit$table) > 0 &&
        !is.unsorted(rbind(fit$table$from, fit$table$to))
    },
    assumption = function(fit) {
      paste(
        "it never",
        if (fit$increasing) "falls" else "rises",
        "as",
        names(fit$features),
        "rises"
      )
    },
    refutation = monotone_refutation
  )
}

describe_curve <- function(fit, assumption, refutation) {
  list(
    title = paste0(
      "Probability intervals: ",
      fit$columns$truth,
      " from ",
      join_words(names(fit$features)),
      " (",
      fit$method,
      ")"
    ),
    finding = if (fit$refuted) {
      paste(refutation(fit), "Every interval is 0 to 1.")
    } else {
      paste0(
        "At the ",
        count_of(fit$n, "row"),
        ", the intervals are ",
        format_rate(fit$mean_width, 1, 3),
        " wide on average."
      )
    },
    guarantee = paste0(
      "Guarantee (finite-sample): with ",
      format_confidence(fit$delta),
      ", the probability of the event lies in its interval at every point at ",
      "once, provided that ",
      assumption,
      "."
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
    assumes = c(
      sampling_assumption,
      paste0(
        "Of the true probability: ",
        assumption,
        ". This was settled ",
        "without looking at these labels."
      ),
      "Any model behind a feature was not trained or tuned on these rows."
    ),
    limits = c(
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
    limits <- kind_of(fit)$at(fit, x)
    data.frame(feature = name, value, limits[c("estimate", "lower", "upper")])
  })
  vctrs::vec_rbind(!!!slices)
}

#' @return Numbers on a feature's own scale, as dates or levels where it has
#'   them.
#' @noRd
feature_text <- function(values, term) {
  type <- if (is.symbol(term$expr)) term$types[[1]]
  if (is.ordered(type)) {
    return(c("", levels(type))[match(values, seq_along(levels(type)), 0) + 1])
  }
  if (inherits(type, c("Date", "POSIXct"))) {
    return(format(`attributes<-`(values, attributes(type))))
  }
  format_number(values, 6)
}

display_curve <- function(fit) {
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
