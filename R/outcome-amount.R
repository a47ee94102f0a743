#' An amount
#'
#' Give this as the `truth` of a model that predicts a number, such as a price.
#' Its metrics are `mae`, `rmse`, `mape`, `bias` (the estimate less the truth)
#' and `oe` (the total of the truth over that of the estimate). Asking for one
#' of the first four makes a plain numeric `truth` an amount.
#'
#' @details With `within`, each prediction is right or wrong. `error` and
#'   `accuracy` then have their finite-sample guarantee, in every function that
#'   takes them.
#'
#' One unseen row could move the mean of an unbounded error by any amount, so no
#' limit on it holds at every sample size. Without `range`, these metrics are
#' therefore `approximate`, and with heavy tails their upper limits may be too
#' low. A wide range gives wide limits: for prices, `within` or
#' [certify_intervals()] usually says more.
#' @param x The column of true values, or an expression such as `log(price)`.
#' @param ... Not used; the arguments after it must be named.
#' @param within `NULL`, or a number: a prediction that is further off than this
#'   is wrong.
#' @param relative A flag: is `within` a share of the truth? A truth of 0 is
#'   then met only exactly.
#' @param range `NULL`, or two numbers, known beforehand: the least and the most
#'   that the truth and the estimate can be. A value outside them is an error.
#' @return An object for a `truth` argument. `predict()` of the fit gives the
#'   estimate as `.pred` where it is trusted, with its `.status` and `.region`.
#' @references
#' Bahadur, R. R. and Savage, L. J. (1956). The nonexistence of certain
#' statistical procedures in nonparametric problems. *Annals of Mathematical
#' Statistics* 27, 1115-1122.
#' @examples
#' set.seed(1)
#' sales <- data.frame(guess = rlnorm(2000, 12, 0.4), area = c("city", "coast"))
#' sales$price <- sales$guess * rlnorm(2000, 0, c(0.08, 0.2))
#'
#' certify_regions(sales, amount(price, within = 0.2, relative = TRUE), guess,
#'   regions_by(area)
#' )
#' certify_metrics(sales, price, guess,
#'   require = requirements(mae <= 25000, bias)
#' )
#' @export
amount <- function(x, ..., within = NULL, relative = FALSE, range = NULL) {
  local_call()
  check_no_dots(...)
  check_flag(relative)
  if (!is.null(fixed_value(within, "within"))) {
    check_number(within, function(x) x >= 0, "a number of at least 0")
  } else if (relative) {
    refuse("argument", "{.arg relative} needs {.arg within}.")
  }
  if (!is.null(range)) {
    check_range(range)
  }
  structure(
    list(
      quos = list(x = rlang::enquo(x)),
      within = within,
      relative = relative,
      range = as.double(range %||% c(-Inf, Inf))
    ),
    class = c("vouch_amount", "vouch_truth")
  )
}

#' @param given A list from [shared_arguments()].
#' @param wanted A flag: must its truth be an amount?
#' @return `given`, with a plain column declared as one if so.
#' @noRd
as_amount <- function(given, wanted = TRUE) {
  quo <- given$roles$truth
  if (wanted && !rlang::quo_is_null(quo)) {
    frame <- columns_of(given$data)
    if (is.null(declared_truth(quo, frame))) {
      column <- pick_column(quo, frame, "truth")
      given$roles$truth <- rlang::quo(!!amount(!!column))
    }
  }
  given
}

#' @inheritParams as_amount
#' @return `given`, with no `within` on its amount: an interval finds its own.
#' @noRd
without_tolerance <- function(given) {
  truth <- declared_truth(given$roles$truth, columns_of(given$data))
  if (!is.null(truth$within)) {
    given$roles$truth <- rlang::quo(!!replace(truth, "within", list(NULL)))
  }
  given
}

has_amount <- function(given) {
  truth <- declared_truth(given$roles$truth, columns_of(given$data))
  inherits(truth, "vouch_amount")
}

#' @inheritParams as_amount
#' @return The name of the metric to use where none is asked for.
#' @noRd
usual_metric <- function(given) {
  truth <- declared_truth(given$roles$truth, columns_of(given$data))
  unjudged <- inherits(truth, "vouch_amount") && is.null(truth$within)
  if (unjudged) "mae" else "error"
}

#' @export
freeze_truth.vouch_amount <- function(truth, table) {
  truth$term <- freeze_column(truth$quos$x, table$frame, "x")
  truth$inputs <- names(truth$term$types)
  truth$quos <- NULL
  truth
}

#' @export
work_out_truth.vouch_amount <- function(truth, table, counts, first) {
  name <- code_text(truth$term$expr)
  if (is.call(truth$term$expr)) {
    values <- rlang::set_names(list(term_column(truth$term, table)), name)
    table <- with_table_columns(table, values)
  }
  list(table = table, columns = list(truth = name), lacks = "labels")
}

#' @export
describe_truth.vouch_amount <- function(truth, fit) {
  ranged <- all(is.finite(truth$range))
  list(
    alert = if (!is.null(truth$within)) {
      say(
        "A prediction is wrong if it is off by more than
         {tolerance_words(truth)}."
      )
    },
    assumes = if (ranged) {
      say(
        "No truth or estimate can be outside {ends[[1]]} to {ends[[2]]}.",
        ends = format_number(truth$range, 15)
      )
    },
    settings = list(
      within = truth$within,
      relative = if (!is.null(truth$within)) truth$relative,
      range = if (ranged) truth$range
    )
  )
}

tolerance_words <- function(truth) {
  if (truth$relative) {
    say("{format_percent(truth$within, 0, 6)} of the truth")
  } else {
    format_number(truth$within, 15)
  }
}

#' The outcome of a model that predicts a number
#'
#' Its roles are the `actual` value, the `score` that was predicted, and with
#' `within`, whether that is `wrong`. A `confidence` is as for labels.
#' @inheritParams label_outcome
#' @noRd
amount_outcome <- function(source, columns, values = NULL) {
  truth <- source$recipe$truth
  names <- c(actual = columns$truth, score = columns$estimate)
  for (name in names) {
    x <- check_finite(read_numbers(specimens_of(source), name), name, source)
    check_in_range(x, truth$range, name, source)
  }
  roles <- lapply(names, number_role, source)
  if (!is.null(truth$within) && length(roles) == 2) {
    gap <- truth$within
    if (truth$relative) {
      gap <- bquote(.(gap) * abs(.(roles$actual)))
    }
    # In binary, 1.1 - 1 is a rounding more than 0.1.
    roles$wrong <- bquote(
      abs(.(roles$score) - .(roles$actual)) - .(gap) >
        1e-15 * (abs(.(roles$actual)) + .(gap))
    )
  }
  stated <- if (!is.null(columns$confidence)) {
    list(stated = score_role(source, columns$confidence, TRUE))
  }
  new_outcome(
    columns,
    no_labels,
    c(roles, stated, values),
    if (!is.null(stated)) list(confidence = quote(stated)),
    threshold = NA_real_,
    probability = FALSE,
    recipe = source$recipe,
    notes = scale_note(source, names)
  )
}

#' @return An expression for a column as doubles, since arithmetic on integers
#'   can overflow.
#' @noRd
number_role <- function(name, source) {
  column <- as.symbol(name)
  if (is.integer(seen_values(source, name))) call("+", column, 0) else column
}

#' @param names The columns of the truth and of the estimate.
#' @return A string, if the two are plainly not in the same units.
#' @noRd
scale_note <- function(source, names) {
  sizes <- sum_rows(
    source,
    lapply(names, function(x) call("abs", as.symbol(x)))
  )
  ends <- vapply(
    names,
    function(x) cpp_range(as.double(seen_values(source, x))),
    c(0, 0)
  )
  # A model of little skill predicts near the mean, which may be near 0.
  apart <- max(ends[1, ]) > min(ends[2, ]) ||
    (min(ends) >= 0 && max(sizes) > 3 * min(sizes))
  if (length(names) == 2 && source$n > 0 && apart) {
    say(
      "The scales differ: {names[[1]]} is about {size[[1]]} in size, and
       {names[[2]]} about {size[[2]]}. If the model predicts a log,
       undo it first.",
      size = format_number(sizes / source$n, 3)
    )
  }
}

#' @param ranked A list from [rank_regions()].
#' @return A tibble for `predict()`.
#' @noRd
answer_amounts <- function(fit, source, region, ranked) {
  estimate <- read_numbers(source, fit$columns$estimate)
  placed <- status_columns(region, fit$layers, ranked)
  if (!is.null(ranked$cutoff)) {
    confidence <- read_probabilities(source, fit$columns$confidence)
    unsure <- placed$.status == "trusted" & confidence < ranked$cutoff[region]
    placed$.status[which(unsure)] <- "below cutoff"
    estimate[is.na(confidence)] <- NA
  }
  placed$.status[is.na(estimate)] <- "missing"
  tibble::tibble(
    .pred = replace(estimate, placed$.status != "trusted", NA),
    placed
  )
}

#' @return The same columns, as SQL.
#' @noRd
sql_amounts <- function(fit, db, ranked) {
  estimate <- sql_score(fit$columns$estimate, db)
  none <- sql_double("NULL", db)
  stated <- if (!is.null(ranked$cutoff)) {
    sql_score(fit$columns$confidence, db, TRUE)
  }
  missing <- paste(c(estimate$missing, stated$missing), collapse = " OR ")
  if_sure <- sql_if_sure(stated$value, ranked, db)
  values <- ifelse(ranked$status == 1, if_sure(estimate$value, none), none)
  c(
    .pred = sql_by_region(values, fit$layers, db, none, missing),
    .status = sql_status(ranked, fit$layers, db, missing, if_sure)
  )
}
