#' @param monotone A flag: is there one feature, of which only the order counts?
#' @return A list: the `source`, `labels`, the formula's `model`, the features
#'   `x`, and `event`, a logical vector.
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
  source <- read_formula_rows(frame, model, na_rm)
  labels <- two_labels(
    source,
    model$truth,
    event,
    if (monotone) names(model$features)
  )
  list(
    source = source,
    labels = labels,
    model = model,
    x = curve_features(source, model$features, monotone),
    event = label_codes(source, model$truth, labels) == labels$event
  )
}

curve_features <- function(source, terms, monotone) {
  type <- terms[[1]]$types[[1]]
  if (monotone && is.symbol(terms[[1]]$expr) && is.ordered(type)) {
    ranks <- match(as_text(rows_of(source)[[names(terms)]]), levels(type))
    return(rlang::set_names(list(as.double(ranks)), names(terms)))
  }
  numeric_features(
    source,
    terms,
    paste(
      "Fit each category on its own rows, or make it a region of",
      "calibrate_bins() or certify_regions()."
    )
  )
}
