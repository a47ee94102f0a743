#' A band for a monotone probability
#'
#' Gives the isotonic estimate of P(event | x) for one feature or score, and a
#' band that holds at every point at once. It assumes only that the probability
#' moves one way. With a model's score as the feature, it is a reliability
#' diagram that needs no bins.
#'
#' Labels can refute that assumption but never confirm it. When they do, a
#' warning says so and every interval is 0 to 1.
#'
#' @inheritParams learn_lipschitz
#' @param formula A formula, `truth ~ feature`. The feature is a number on any
#'   scale, a logical, a date or an ordered factor.
#' @param increasing A flag. `FALSE` means that the probability never rises.
#' @param event The label that is the event. By default it is the level that a
#'   feature `.pred_<level>` names, else `TRUE` or 1.
#' @return A fit of class `vouch_monotone_fit`; see [vouch_fit] and
#'   [predict.vouch_probability_fit()]. `tidy()` has a row for each stretch of
#'   observed values that share their results: `from`, `to`, `n`, `events`, the
#'   isotonic `estimate`, `lower`, `upper`, `delta`, `method` and `guarantee`.
#'   Between two stretches the band takes the wider limit of each side.
#'   `glance()` has the `mean_width` at the rows of `data`, and `refuted`.
#' @references
#' Mattner, L. and Tasto, C. (2015). Confidence intervals for average success
#' probabilities. *Probability and Mathematical Statistics* 35, 301-312.
#' @examples
#' set.seed(1)
#' scored <- data.frame(score = runif(5000))
#' scored$event <- runif(5000) < scored$score^2
#'
#' fit <- learn_monotone(scored, event ~ score)
#' predict(fit, data.frame(score = c(0.1, 0.5, 0.9)))
#' autoplot(fit)
#' @export
learn_monotone <- function(
  data,
  formula,
  ...,
  delta = 0.05,
  increasing = TRUE,
  event = NULL,
  na_rm = FALSE
) {
  local_call()
  check_no_dots(...)
  check_delta(delta)
  check_flag(increasing)
  sample <- read_binary_sample(data, formula, event, na_rm, monotone = TRUE)
  choices <- curve_choices(sample, delta, "monotone", increasing = increasing)
  band <- monotone_band(sample$x[[1]], sample$event, delta, increasing)
  limits <- list(
    lower = pmin(band$lower, band$estimate),
    upper = pmax(band$upper, band$estimate)
  )
  new_curve_fit(
    "vouch_monotone_fit",
    sample,
    choices,
    table = tibble::new_tibble(c(
      band[c("from", "to")],
      probability_columns(choices, band, limits, band$estimate)
    )),
    refutation = if (any(band$lower > band$upper)) monotone_refutation(choices),
    mean_width = stats::weighted.mean(limits$upper - limits$lower, band$n)
  )
}

#' @export
is_intact.vouch_monotone_fit <- function(fit) {
  rlang::is_bool(fit$increasing) &&
    nrow(fit$table) > 0 &&
    !is.unsorted(rbind(fit$table$from, fit$table$to)) &&
    NextMethod()
}

#' @export
curve_words.vouch_monotone_fit <- function(fit) {
  list(
    assumption = say(
      "it never {if (fit$increasing) 'falls' else 'rises'} as
       {names(fit$features)} rises"
    ),
    refutation = monotone_refutation(fit)
  )
}

monotone_band <- function(x, event, delta, increasing) {
  if (increasing) {
    return(cpp_monotone_band(x, event, delta, thread_count()))
  }
  band <- lapply(cpp_monotone_band(-x, event, delta, thread_count()), rev)
  band[c("from", "to")] <- list(0 - band$to, 0 - band$from)
  band
}

monotone_refutation <- function(fit) {
  say(
    "The labels refute that the probability never {moves} with
     {names(fit$features)}. Check `increasing` and `event`, or use
     calibrate_bins(), which assumes no shape.",
    moves = if (fit$increasing) "falls" else "rises"
  )
}

#' @export
curve_at.vouch_monotone_fit <- function(fit, x) {
  table <- fit$table
  edges <- unique(vctrs::vec_interleave(table$from, table$to))
  slots <- seq_len(2 * length(edges) + 1)
  # For each slot, the last stretch that has begun and the first not yet ended.
  before <- findInterval(slots, 2 * match(table$from, edges))
  after <- findInterval(slots, 2 * match(table$to, edges), left.open = TRUE) + 1
  sides <- if (fit$increasing) {
    list(
      lower = c(0, table$lower)[before + 1],
      upper = c(table$upper, 1)[after]
    )
  } else {
    list(
      lower = c(table$lower, 0)[after],
      upper = c(1, table$upper)[before + 1]
    )
  }
  sides$estimate <- (table$estimate[pmax(before, 1)] +
    table$estimate[pmin(after, nrow(table))]) /
    2
  intervals_at(sides, cpp_slots(x[[1]], edges))
}
