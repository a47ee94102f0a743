#' Small sets of labels that hold the true one
#'
#' Takes a probability for each label, and finds for each region a cutoff such
#' that the set of labels that pass it misses the truth at most `alpha` of the
#' time.
#'
#' @details With `method = "exact"`, that holds in every region at once, with
#'   probability `1 - delta`. `"conformal"` is the usual rank rule. Its sets are
#'   a little smaller, but it holds only on average over samples: yours may miss
#'   more.
#'
#' Coverage over all rows can hide a rare label that is nearly always missed.
#' With `by_label`, each true label has its own cutoff and its own guarantee.
#'
#' Sets of one label may be wrong far more than `alpha` of the time, since the
#' larger sets seldom miss. To act on single answers, use [certify_cutoffs()].
#'
#' A region or label with too few rows is undecided, has the cutoff `-Inf`, and
#' keeps every label. Regions may overlap; a row then takes the lowest of their
#' cutoffs. An empty set becomes the top label. The cutoff is chosen by its
#' test, so all that is proved is `alpha`, and that is `error_upper`.
#'
#' @inheritParams certify_regions
#' @param data A data frame of held-out rows, a survey design or a dbplyr table,
#'   which must send its distinct rows. Its groups, if any, are the regions.
#' @param estimate The columns of probabilities, chosen as in [dplyr::select()]
#'   and named `<label>` or `.pred_<label>`, in any order; or one matrix column
#'   with such names. Each row must sum to 1. With two labels, the probability
#'   of the `event` alone will do.
#' @param alpha A number between 0 and 1: the share of misses that you tolerate.
#' @param by_label A flag: must it hold for each true label?
#' @param score A string. `"probability"` keeps the labels whose probability
#'   passes the cutoff, and gives the smallest sets. `"cumulative"` keeps the
#'   likeliest labels until the rest add up to less than it, and gives hard
#'   cases larger sets.
#' @param method A string: `"exact"` or `"conformal"`.
#' @return A fit of class `vouch_set_fit`; see [vouch_fit]. `tidy()` has
#'   `region`, each `regions_by()` variable, `label` (`NA` unless `by_label`),
#'   `n`, `cutoff`, `mean_size`, `error` (the share below the cutoff),
#'   `error_upper` and `status`; then `units`, `alpha`, `delta`, `method`,
#'   `guarantee` and `on_target`; and `error_single`, the share that is wrong
#'   among the sets of one label.
#'
#'   `predict()` gives the columns of [predict.vouch_region_fit()], where
#'   `.pred_class` is the label of a set of one; and `.pred_size`, and
#'   `.pred_labels`, a list. With more than ten labels, the levels of
#'   `.pred_set` are only the sets that occur.
#' @references
#' Sadinle, M., Lei, J. and Wasserman, L. (2019). Least ambiguous set-valued
#' classifiers with bounded error levels. *Journal of the American Statistical
#' Association* 114, 223-234.
#'
#' Ananthakrishnan, N. (2021). *Identifying Regions of Trusted Predictions*.
#' @examples
#' set.seed(1)
#' odds <- matrix(rexp(6000)^3, ncol = 3)
#' colnames(odds) <- c("cat", "dog", "fox")
#' pets <- as.data.frame(odds / rowSums(odds))
#' pets$kind <- apply(pets, 1, function(p) sample(names(p), 1, prob = p))
#'
#' fit <- certify_sets(pets, kind, c(cat, dog, fox), by_label = TRUE)
#' fit
#' predict(fit, head(pets, 3))
#' @export
certify_sets <- function(
  data,
  truth,
  estimate,
  regions = NULL,
  ...,
  alpha = 0.1,
  by_label = FALSE,
  score = c("probability", "cumulative"),
  method = c("exact", "conformal"),
  delta = 0.05,
  event = NULL,
  counts = NULL,
  cluster = NULL,
  cluster_cap = 1,
  weights = NULL,
  max_weight = NULL,
  na_rm = FALSE,
  prevalence = NULL
) {
  given <- shared_arguments(
    ...,
    .needs = c(
      known = "A cutoff ranks the probabilities of the rows' true labels, and a
   censored row has none.",
      labels = "A set holds labels, and an amount needs an interval."
    )
  )
  check_flag(by_label)
  score <- check_choice(score, c("probability", "cumulative"))
  method <- check_choice(method, c("exact", "conformal"))
  holdout <- open_without_estimate(given, method)
  chances <- find_probabilities(
    given$roles$estimate,
    holdout,
    holdout$columns$truth,
    event
  )
  read <- read_set_rows(holdout, chances, score, na_rm)
  set_fit(
    read,
    list_layers(holdout$layers, read$rows$source),
    list(
      source = chances,
      alpha = alpha,
      by_label = by_label,
      score = score,
      method = method_of(holdout),
      delta = delta,
      guarantee = guarantee_of(bound_of(read$source))
    )
  )
}

#' @param read A list from [read_set_rows()].
#' @noRd
set_fit <- function(read, layers, choices) {
  source <- read$rows$source
  labels <- if (choices$by_label) choices$source$labels else NA_character_
  each <- length(labels)
  cells <- each * length(region_names(layers))
  if (cells > most_regions) {
    refuse_size(cells, most_regions, "cutoffs")
  }

  sweep <- new_sweep(
    list(
      source = if (choices$by_label) within_strata(source) else source,
      outcome = no_outcome(list(score = read$score)),
      layers = layers,
      cut = new_cut(quote(-score), "missed")
    ),
    within = list(size = each, code = read$truth)
  )
  found <- least_reach(sweep, choices)
  found$cutoff <- 0 - found$reach
  sets <- sets_of(read$probabilities, choices, layers, source, found$cutoff)
  sizes <- lengths(sets$members)[sets$code]
  single <- sizes == 1
  wrong <- single & lone_labels(sets$members)[sets$code] != read$truth
  mean_in <- function(num, among, codes = sweep$codes, sizes = sweep$sizes) {
    metric <- mean_metric("size", "size", c(0, length(read$probabilities)))
    parts <- list(num = num, den = 1, among = among)
    unlist(Map(
      function(cell, size) {
        describe_tally(tally_values(source, parts, cell, size, metric))$estimate
      },
      codes,
      sizes
    ))
  }
  table <- vctrs::df_list(
    label = rep_len(labels, cells),
    found[c("n", "cutoff")],
    mean_size = mean_in(sizes, 1),
    !!!cutoff_columns(found, choices),
    error_single = mean_in(wrong, single)
  )
  counts <- cpp_tally_codes(sizes, max(sizes), as_population(source)$counts)
  new_fit(
    "vouch_set_fit",
    read$source,
    read$outcome,
    !!!choices,
    layers = layers,
    table = with_region_columns(
      table,
      layers,
      rep(seq_len(cells / each), each = each),
      c("on_target", "error_single")
    ),
    error_single = mean_in(wrong, single, list(rep(1L, length(sizes))), 1L),
    size_shares = counts / sum(counts),
    cautions = check_plain_rates(
      source$columns,
      rep(region_names(layers), each = each),
      table$status,
      found$total / found$n,
      0,
      choices$alpha
    )
  )
}
