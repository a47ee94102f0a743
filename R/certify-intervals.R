#' Intervals for a number, that hold in every region
#'
#' Widens any model's prediction into an interval that misses the truth at most
#' `alpha` of the time, in each region. The usual conformal interval promises
#' that only over all rows together, and only on average over samples.
#'
#' @details Each region gets a `cutoff`, and the interval is:
#'
#' | With | From | To |
#' |---|---|---|
#' | The default | `estimate - cutoff` | `estimate + cutoff` |
#' | `relative = TRUE` | `estimate * (1 - cutoff)` | `estimate * (1 + cutoff)` |
#' | `lower` and `upper` | `lower - cutoff` | `upper + cutoff` |
#'
#' A quantile model's own interval may so be narrowed too. Where its ends would
#' cross, the interval is their midpoint.
#'
#' With `method = "exact"`, the promise holds in every region at once, with
#' probability `1 - delta`. `"conformal"` is the usual rank rule in each region:
#' true only on average over samples. It is narrower, and in a small region may
#' be half as wide.
#'
#' A region with too few rows is undecided, and its interval is infinite. The
#' fit says how many it needs, and what the conformal method would give. The
#' interval of a row in no region is infinite too. Regions may overlap, and may
#' be bands of the estimate; a row then takes the widest of their intervals. A
#' database must send each distinct error, up to four million.
#' @inheritParams certify_sets
#' @inheritParams certify_regions
#' @param data A data frame of held-out rows, a dbplyr table or a survey design.
#'   Its groups, if any, are the regions.
#' @param truth The column of true values, or an [amount()].
#' @param estimate The column of predictions. It is not needed with `lower` and
#'   `upper`. parsnip's `.pred_quantile` stands for both of those: its lowest
#'   quantile and its highest.
#' @param relative A flag: is the cutoff a share of the estimate's size? That
#'   suits errors that grow with it, as those of prices do.
#' @param lower,upper Columns: the ends of the model's own interval.
#' @return A fit of class `vouch_interval_fit`; see [vouch_fit]. `tidy()` has
#'   `region`, each `regions_by()` variable, `n`, `cutoff`, `mean_width`,
#'   `error` (the share of these rows that are missed), `error_upper` and
#'   `status`; then `units`, `alpha`, `delta`, `method`, `guarantee` and
#'   `on_target`.
#'
#'   `predict()` gives `.pred_lower`, `.pred_upper`, `.status` and `.region`.
#'   `autoplot()` draws the truth against the estimate, with the band, for up to
#'   600 of the rows; the fit keeps those values.
#' @references
#' Romano, Y., Patterson, E. and Candes, E. J. (2019). Conformalized quantile
#' regression. *Advances in Neural Information Processing Systems* 32.
#' @examples
#' set.seed(1)
#' sales <- data.frame(guess = rlnorm(2000, 12, 0.4), area = c("city", "coast"))
#' sales$price <- sales$guess * rlnorm(2000, 0, c(0.08, 0.2))
#'
#' fit <- certify_intervals(sales, price, guess, regions_by(area),
#'   relative = TRUE
#' )
#' fit
#' predict(fit, data.frame(guess = 2e5, area = c("city", "coast")))
#' @export
certify_intervals <- function(
  data,
  truth,
  estimate,
  regions = NULL,
  ...,
  alpha = 0.1,
  relative = FALSE,
  lower = NULL,
  upper = NULL,
  method = c("exact", "conformal"),
  delta = 0.05,
  counts = NULL,
  cluster = NULL,
  cluster_cap = 1,
  weights = NULL,
  max_weight = NULL,
  na_rm = FALSE
) {
  given <- shared_arguments(
    ...,
    .needs = c(
      known = "A cutoff ranks the errors of the rows, and a censored row's is
        not known.",
      one_score = "An interval is for a number. For labels, use certify_sets()."
    )
  )
  given <- without_tolerance(as_amount(given))
  method <- check_choice(method, c("exact", "conformal"))
  check_flag(relative)
  ends <- rlang::enquos(lower = lower, upper = upper)
  frame <- columns_of(given$data)
  point <- if (!has_chances(given$roles$estimate, frame)) {
    pick_column(given$roles$estimate, frame, "estimate", optional = TRUE)
  }
  if (
    all(vapply(ends, rlang::quo_is_null, NA)) &&
      is_quantiles(frame[[point %||% ""]])
  ) {
    ends[] <- given$roles["estimate"]
    given$roles$estimate <- rlang::quo(NULL)
  }
  own <- !vapply(ends, rlang::quo_is_null, NA)
  if (sum(own) == 1 || (any(own) && relative)) {
    refuse(
      "argument",
      "Give {.arg lower} and {.arg upper} together, and without
       {.arg relative}."
    )
  }
  holdout <- open_holdout(
    given,
    method,
    c("truth", if (!any(own)) "estimate"),
    c(given$roles, ends)
  )
  if (!is_amount(holdout)) {
    refuse_combination("An interval", "this truth", "Give a column of numbers.")
  }
  source <- read_source(holdout, na_rm)
  interval_fit(
    source,
    interval_outcome(source, relative),
    holdout$layers,
    list(
      alpha = alpha,
      relative = relative,
      method = method_of(source),
      delta = delta,
      guarantee = guarantee_of(bound_of(source)),
      na_rm = na_rm
    )
  )
}

#' @param columns A fit's columns.
#' @return The names of those that an interval has at its `low` and its `high`
#'   end.
#' @noRd
interval_ends <- function(columns) {
  list(
    low = columns$lower %||% columns$estimate,
    high = columns$upper %||% columns$estimate
  )
}

#' The outcome of an amount, with further roles: the `low` and `high` end of
#' each interval before it is widened, and the `reach` that would hold the truth
#' @noRd
interval_outcome <- function(source, relative) {
  columns <- source$columns
  for (name in c(columns$lower, columns$upper)) {
    check_finite(read_numbers(specimens_of(source), name), name, source)
  }
  roles <- lapply(
    c(interval_ends(columns), actual = columns$truth),
    number_role,
    source
  )
  reach <- if (is.null(columns$lower)) {
    quote(abs(actual - low))
  } else {
    quote(pmax(low - actual, actual - high))
  }
  if (relative) {
    reach <- bquote(ifelse(actual == low, 0, .(reach) / abs(low)))
  }
  amount_outcome(
    source,
    replace(columns, "estimate", columns$estimate %||% columns$upper),
    c(roles[c("low", "high")], reach = replace_names(reach, roles))
  )
}

interval_fit <- function(source, outcome, layers, choices) {
  sweep <- new_sweep(swept_rows(
    list(source = source, outcome = outcome, layers = layers),
    new_cut(quote(reach), "missed"),
    roles = c("actual", "low", "high")
  ))
  values <- sweep$values
  layers <- sweep$layers
  sizes <- sweep$sizes
  found <- least_reach(sweep, choices)
  cutoff <- found$reach + 0
  widths <- Map(
    function(cell, cutoff) {
      mean_widths(sweep$source, values, cell, cutoff, choices$relative)
    },
    sweep$codes,
    split(cutoff, rep(seq_along(sizes), sizes))
  )
  table <- vctrs::df_list(
    found["n"],
    cutoff = cutoff,
    mean_width = unlist(widths),
    !!!cutoff_columns(found, choices)
  )
  new_fit(
    "vouch_interval_fit",
    source,
    outcome,
    with_region_columns(table, layers, seq_len(sum(sizes))),
    !!!choices,
    layers = layers,
    points = interval_points(sweep, layers, cutoff),
    too_small = too_small_cells(sweep, found, choices),
    notes = swapped_note(values$low, values$high, source$columns),
    cautions = check_plain_rates(
      source$columns,
      region_names(layers),
      table$status,
      found$total / found$n,
      0,
      choices$alpha
    )
  )
}

#' @param values An environment from [role_values()].
#' @param cell An integer vector: each row's, of the `cutoff` of each.
#' @noRd
mean_widths <- function(source, values, cell, cutoff, relative) {
  size <- length(cutoff)
  if (!relative && identical(values$low, values$high)) {
    return(2 * cutoff)
  }
  mass <- row_masses(source, cell)
  ends <- widen(values$low, values$high, cutoff[cell], relative)
  width <- cpp_tally_codes(
    cell,
    size,
    (ends$upper - ends$lower) * (mass %||% 1)
  )
  ifelse(is.finite(cutoff), width / cpp_tally_codes(cell, size, mass), Inf)
}

# So that rounding never leaves out a truth that is just at the cutoff.
padded <- function(cutoff) {
  cutoff + 1e-15 * abs(cutoff)
}

#' @return A list of each interval's `lower` and `upper` end.
#' @noRd
widen <- function(low, high, cutoff, relative) {
  if (relative) {
    cutoff <- replace(cutoff * abs(low), cutoff == Inf, Inf)
  }
  lower <- low - cutoff
  upper <- high + cutoff
  crossed <- which(lower > upper)
  if (length(crossed) > 0) {
    lower[crossed] <- upper[crossed] <- (low[crossed] + high[crossed]) / 2
  }
  list(lower = lower, upper = upper)
}

#' @return A list from [rank_regions()], in which the widest is the highest.
#' @noRd
rank_intervals <- function(cutoff) {
  rank_regions(2L - is.finite(cutoff), 1, cutoff)
}

#' @param rows A list of a `source` in memory, and its `outcome`.
#' @return A data frame of some rows, for a plot.
#' @noRd
interval_points <- function(rows, layers, cutoff) {
  some <- slice_source(rows$source, some_rows(nrow(rows_of(rows$source)), 600))
  values <- role_values(rows$outcome, rows_of(some))
  vctrs::data_frame(
    region = leading_region(layers, some, rank_intervals(cutoff)$rank),
    !!!lapply(mget(c("actual", "low", "high"), values), signif, 4)
  )
}
