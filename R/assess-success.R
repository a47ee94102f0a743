#' How often a learner succeeds, by sample size
#'
#' Trains a learner many times on a known distribution, and counts the runs in
#' which it is both valid and non-trivial.
#'
#' Label sets succeed if they are valid at `alpha`, and answer a share within
#' `beta` of [best_nontriviality()]. With `gamma`, intervals are judged instead:
#' they succeed if they are valid at `alpha`, and all but a share `beta` are at
#' most `gamma` wide. Each run is judged on the same `n_test` fresh points, from
#' their true probabilities.
#'
#' @param learner A function of a data frame of training rows, which lack `p`.
#'   It returns a fit, or a function of new rows that gives a data frame with
#'   `.pred_set`, or with `.pred_lower` and `.pred_upper`. vouch's warnings are
#'   not shown.
#' @param generator A function of a number of rows, such as [sim_threshold()].
#'   It returns a data frame with the 0/1 label `y` and its true probability
#'   `p`.
#' @param n A vector of whole numbers: the sample sizes.
#' @param ... Not used; the arguments after it must be named.
#' @param runs,n_test Whole numbers: the runs at each size, and the fresh
#'   points.
#' @param alpha,beta Numbers between 0 and 1: the slack in validity and in
#'   non-triviality.
#' @param gamma `NULL` for label sets, or the widest interval that is of use.
#' @param delta A number above 0 and at most 0.5: the share of runs that may
#'   fail. It sets the plot's line, and the level of the limits.
#' @param regions A set of disjoint regions in each of which it must succeed, or
#'   `NULL` for the whole domain.
#' @param pointwise A flag. `TRUE` asks for validity at every point.
#' @return A tibble of class `vouch_success`, which `autoplot()` draws. For each
#'   `n` it has the shares of `runs` that were `valid`, `nontrivial` and both,
#'   as `success` with its exact `success_lower` and `success_upper`; then the
#'   settings.
#' @references
#' Ananthakrishnan, N. (2021). *Identifying Regions of Trusted Predictions*.
#' @examples
#' set.seed(1)
#' result <- measure_success(
#'   function(rows) learn_label_sets(rows, y ~ x, class_thresholds()),
#'   sim_threshold,
#'   n = c(50, 100, 200), runs = 10
#' )
#' result
#' autoplot(result)
#' @export
measure_success <- function(
  learner,
  generator,
  n,
  ...,
  runs = 100,
  n_test = 2000,
  alpha = 0.1,
  beta = 0.1,
  gamma = NULL,
  delta = 0.05,
  regions = NULL,
  pointwise = FALSE
) {
  local_call()
  check_no_dots(...)
  if (!is.function(learner)) {
    refuse_argument("learner", "a function", learner)
  }
  if (!is.function(generator)) {
    refuse_argument("generator", "a function", generator)
  }
  check_whole(n, least = 0, several = TRUE)
  check_whole(runs)
  check_whole(n_test)
  check_rate(alpha)
  check_rate(beta)
  check_delta(delta)
  if (!is.null(gamma)) {
    check_rate(gamma, closed = TRUE)
  }
  check_flag(pointwise)
  judge <- success_judge(
    generate_rows(generator, n_test),
    alpha,
    beta,
    gamma,
    regions,
    pointwise
  )
  outcomes <- with_progress("Running the learner", function(progress) {
    vapply(
      seq_len(runs * length(n)) - 1,
      function(run) {
        progress(run / (runs * length(n)))
        rows <- generate_rows(generator, n[[run %/% runs + 1]])
        judge(suppressWarnings(
          learner(rows[names(rows) != "p"]),
          classes = "vouch_warning"
        ))
      },
      logical(2)
    )
  })
  count <- function(passed) colSums(matrix(passed, runs))
  tibble::new_tibble(
    vctrs::df_list(
      n = as.double(n),
      runs = runs,
      valid = count(outcomes[1, ]) / runs,
      nontrivial = count(outcomes[2, ]) / runs,
      !!!rate_columns(
        "success",
        new_tally(
          rep(runs + 0, length(n)),
          count(outcomes[1, ] & outcomes[2, ]),
          metric_named("accuracy")
        ),
        bound_named("exact"),
        level_of_an_interval(delta, 1)
      ),
      alpha = alpha,
      beta = beta,
      gamma = gamma %||% NA_real_,
      delta = delta,
      pointwise = pointwise
    ),
    class = "vouch_success"
  )
}

#' @return A function of what a learner returned: is it valid, and non-trivial?
#' @noRd
success_judge <- function(test, alpha, beta, gamma, regions, pointwise) {
  test <- check_data(test, arg = "generator(n)")
  p <- read_probabilities(new_source(test), "p")
  placed <- assign_disjoint(
    freeze_regions(force_regions(regions), test, test, "y"),
    new_source(test),
    "Success"
  )
  inside <- which(!is.na(placed$region))
  if (length(inside) == 0) {
    refuse("empty", "No fresh point lies in a region.")
  }
  test <- vctrs::vec_slice(test, inside)
  region <- placed$region[inside]
  best <- if (is.null(gamma)) {
    best_nontriviality(
      p[inside],
      alpha,
      regions = region,
      pointwise = pointwise
    )$baseline[[1]]
  } else {
    1
  }
  function(learned) {
    judged <- judge_learned(learned, test, alpha, gamma)
    least <- function(x) signif(min(tapply(x, region, mean)), 12)
    validity <- if (pointwise) {
      signif(min(judged$chance), 12)
    } else {
      least(judged$chance)
    }
    c(
      validity >= signif(1 - alpha, 12),
      least(judged$useful) >= signif(best - beta, 12)
    )
  }
}

judge_learned <- function(learned, test, alpha, gamma) {
  points <- test[!names(test) %in% c("y", "p")]
  made <- if (is.function(learned)) {
    learned(points)
  } else if (inherits(learned, "vouch_probability_fit") && is.null(gamma)) {
    predict(learned, points, type = "set", alpha = alpha)
  } else {
    predict(learned, points)
  }
  made <- vctrs::vec_recycle(
    check_data(made, arg = "the learner's prediction"),
    nrow(test)
  )
  columns <- list(
    truth = "y",
    true_prob = "p",
    set = ".pred_set",
    lower = ".pred_lower",
    upper = ".pred_upper"
  )
  frame <- flatten_sets(
    add_columns(test, made),
    if (is.null(gamma)) columns$set
  )
  used <- unlist(columns[if (is.null(gamma)) 1:3 else -3])
  source <- read_frame(frame, used, na_rm = FALSE)
  if (is.null(gamma)) {
    judge_sets(source, columns, NULL)
  } else {
    judge_intervals(source, columns, gamma)
  }
}
