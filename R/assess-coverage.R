#' Measure validity and non-triviality
#'
#' Judges label sets or probability intervals, from a vouch fit or from any
#' other package, on fresh labelled rows (Definitions 3 and 4 of the thesis).
#'
#' * **Validity** is the share of rows whose set holds the true label, or whose
#'   interval holds the true probability. For intervals it needs `true_prob`.
#' * **Non-triviality** is the share whose set is one label, or whose interval
#'   is at most `gamma` wide.
#'
#' The exact limits of each measure hold in all the regions at once with
#' probability `1 - delta`.
#'
#' @inheritParams certify_regions
#' @param data A data frame of fresh rows, such as [augment()] gives.
#' @param regions A set from [regions()] or [regions_by()]; or the groups of
#'   `data`. The whole domain is always assessed too.
#' @param true_prob A column of the true probability of the event, where known.
#' @param gamma A number from 0 to 1: the widest interval that is of use.
#' @param set A column of label sets: text such as `{a, b}`, or a list of
#'   vectors of labels. By default it is `.pred_set`, if there is one.
#' @param lower,upper Columns of limits. By default they are `.pred_lower` and
#'   `.pred_upper`, if there are any.
#' @param estimate A column of estimated probabilities. By default it is
#'   `.pred`; the interval's midpoint stands in where there is none.
#' @return A tibble with a row for each region, for sets and for intervals:
#'
#'   * `region`, each `regions_by()` variable, `kind` and `n`.
#'   * `validity` and `nontriviality`, each with `_lower` and `_upper`.
#'   * `mean_width`, for intervals; `gamma` and `delta`.
#'
#'   With `true_prob` it also has:
#'
#'   * `true_validity` and `pointwise_validity`: the mean and the least, over
#'     the rows, of the chance of being covered.
#'   * `p_concepts_error`: the mean distance of the estimate from the truth
#'     (Definition 10).
#'   * `excess_error` over the Bayes classifier: of the midpoint's label, or of
#'     the sets of one label.
#' @examples
#' set.seed(1)
#' fit <- learn_lipschitz(sim_lipschitz(5000), y ~ x, lambda = 1.5)
#' fresh <- sim_lipschitz(2000)
#'
#' assess_coverage(augment(fit, fresh), y, true_prob = p, gamma = 0.2)
#' augment(fit, fresh, type = "set", alpha = 0.25) |>
#'   assess_coverage(y, regions(low = x < 0.2))
#' @export
assess_coverage <- function(
  data,
  truth,
  regions = NULL,
  ...,
  delta = 0.05,
  true_prob = NULL,
  gamma = NULL,
  set = NULL,
  lower = NULL,
  upper = NULL,
  estimate = NULL,
  event = NULL,
  na_rm = FALSE
) {
  check_no_dots(...)
  check_delta(delta)
  if (!is.null(gamma)) {
    check_rate(gamma, closed = TRUE)
  }
  frame <- check_data(data)
  columns <- pick_coverage(
    frame,
    rlang::enquo(truth),
    rlang::enquos(
      true_prob = true_prob,
      set = set,
      lower = lower,
      upper = upper,
      estimate = estimate
    )
  )
  layers <- with_domain(
    freeze_regions(regions, data, frame, columns$truth),
    frame
  )
  frame <- flatten_sets(frame, columns$set)
  complete <- unlist(columns[names(columns) != "estimate"], use.names = FALSE)
  rows <- read_rows(frame, c(complete, columns$estimate, layer_columns(layers)))
  rows <- drop_missing(rows, complete, na_rm)
  judged <- list(
    sets = if (!is.null(columns$set)) judge_sets(rows, columns, event),
    intervals = if (!is.null(columns$lower)) {
      judge_intervals(rows, columns, gamma)
    }
  )
  judged <- Filter(Negate(is.null), judged)
  vctrs::vec_rbind(
    !!!unname(Map(
      function(kind, each) {
        summarise_coverage(
          layers,
          rows,
          each,
          kind,
          gamma,
          delta,
          !is.null(columns$true_prob)
        )
      },
      names(judged),
      judged
    ))
  )
}

with_domain <- function(layers, frame) {
  if (is_whole_domain(layers[1])) {
    return(layers)
  }
  domain <- freeze_regions(NULL, frame, frame, NULL)
  names(domain[[1]]$terms) <- utils::tail(
    make.unique(c(names(layer_terms(layers)), "all")),
    1
  )
  c(domain, layers)
}

#' @return A list of vectors with a value for each row, or of a lone `NA` where
#'   it cannot be known: `covered`, `useful`, `chance`, `excess` and so on.
#' @noRd
judge_sets <- function(rows, columns, event) {
  known <- !is.null(columns$true_prob)
  labels <- if (known) {
    two_labels(rows, columns$truth, event)
  } else {
    find_labels(rows, columns$truth)
  }
  sets <- read_sets(rows, columns$set, labels)
  holds <- function(label) sets$holds[cbind(sets$codes, label)]
  judged <- list(
    covered = holds(label_codes(rows, columns$truth, labels)),
    useful = sets$size[sets$codes] == 1
  )
  if (known) {
    p <- read_probabilities(rows, columns$true_prob)
    judged$chance <- p *
      holds(labels$event) +
      (1 - p) * holds(3L - labels$event)
    judged$excess <- ifelse(judged$useful, pmax(p, 1 - p) - judged$chance, NA)
  }
  judged
}

judge_intervals <- function(rows, columns, gamma) {
  limits <- read_limit_columns(rows, columns)
  width <- limits$upper - limits$lower
  # A width of 0.3 - 0.1 is 0.2.
  judged <- list(width = width, useful = signif(width, 12) <= (gamma %||% NA))
  if (is.null(columns$true_prob)) {
    cli::cli_inform(
      "The validity of intervals is unknown without {.arg true_prob}.",
      class = "vouch_message"
    )
    return(judged)
  }
  p <- read_probabilities(rows, columns$true_prob)
  middle <- (limits$lower + limits$upper) / 2
  estimate <- if (is.null(columns$estimate)) {
    middle
  } else {
    read_probabilities(rows, columns$estimate)
  }
  covered <- limits$lower <= p & p <= limits$upper
  c(
    judged,
    list(
      covered = covered,
      chance = covered + 0,
      distance = abs(ifelse(is.na(estimate), middle, estimate) - p),
      excess = abs(2 * p - 1) * ((middle > 0.5) != (p > 0.5))
    )
  )
}

summarise_coverage <- function(
  layers,
  rows,
  judged,
  kind,
  gamma,
  delta,
  known
) {
  found <- visit_layers(layers, rows, function(codes, size) {
    region <- new_factor(codes, as.character(seq_len(size)))
    each <- function(name, summary) {
      if (is.null(judged[[name]])) {
        return(rep(NA_real_, size))
      }
      as.double(tapply(judged[[name]], region, summary))
    }
    mean_known <- function(x) if (all(is.na(x))) NA else mean(x, na.rm = TRUE)
    vctrs::data_frame(
      n = cpp_tally_codes(codes, size, NULL),
      covered = each("covered", sum),
      useful = each("useful", sum),
      mean_width = each("width", mean),
      true_validity = each("chance", mean),
      pointwise_validity = each("chance", min),
      p_concepts_error = each("distance", mean),
      excess_error = each("excess", mean_known)
    )
  })
  sums <- found$results
  level <- delta / (2 * nrow(sums))
  table <- vctrs::df_list(
    kind = kind,
    n = sums$n,
    !!!rate_columns("validity", sums$covered, sums$n, level),
    !!!rate_columns("nontriviality", sums$useful, sums$n, level),
    mean_width = sums$mean_width,
    gamma = gamma %||% NA_real_,
    delta = delta,
    !!!if (known) sums[-(1:4)]
  )
  with_region_columns(table, found$layers, seq_len(nrow(sums)))
}

#' @param k A double vector, `NA` where nothing was counted.
#' @return A named list of the rate and its exact limits, each at `level`.
#' @noRd
rate_columns <- function(name, k, n, level) {
  limits <- cpp_exact_limits(replace(k, is.na(k), 0), n * !is.na(k), level)
  rlang::set_names(
    list(rate_of(k, n), limits$lower, limits$upper),
    paste0(name, c("", "_lower", "_upper"))
  )
}
