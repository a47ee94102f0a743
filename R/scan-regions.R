#' A first look: where is the model weak?
#'
#' Cuts each feature into a few slices, and shows those where the model is
#' provably worse than on the other rows, the surest first. It needs no target.
#'
#' @details A number is cut into fifths. Of categories, the eight commonest are
#'   slices, and so are missing values. A tenth of the rows is set aside to
#'   choose the slices, and the rest test them. The rows themselves seed that
#'   split, so one table has one answer. With a `guide`, its features choose the
#'   slices, and every row tests them.
#'
#' With probability `1 - delta`, every finding is true. Each slice is tested
#' against the rest of the rows, which shows more than its limits do: they may
#' overlap the overall ones. With the same probability, all the limits hold.
#' A slice with no finding may still be worse: these rows do not show it.
#' An AUC is lower within any slice of a strong predictor, however good the
#' model is, because the rows there are more alike.
#' Slices of features that go together may be one weakness seen twice.
#'
#' **Regions that are chosen from a scan need fresh rows to be certified.** Give
#' the scan as the `regions` of [certify_regions()] or [certify_metrics()] on
#' later rows, and it stands for its worse slices. [discover_regions()] searches
#' for rules of several features, against a target.
#' @inheritParams discover_regions
#' @inheritParams certify_regions
#' @param data A data frame of held-out rows.
#' @param truth The column of true labels or amounts, or an outcome from
#'   [event_by()] or [amount()]. Numbers are taken for amounts where they have
#'   more than two values, and they or the estimates have fractions.
#' @param metric A metric of [requirements()] that has a better direction, such
#'   as `"brier"` or `"sensitivity"`, or one from [mean_of()]. By default it is
#'   `"error"`; or `"mae"`, for an amount with no `within`.
#' @param method A string: `"exact"` or `"approximate"`.
#' @param object A fit from `scan_regions()`.
#' @return A fit of class `vouch_scan`; see [vouch_fit]. `tidy()` has a row for
#'   each slice, from the most surely worse to the most surely better:
#'
#'   * `region`, as R code, and its `feature`. In print, a labelled feature has
#'     its labels in place of their codes.
#'   * `n`, the tested rows that the metric is out of, and the slice's `share`
#'     of all the tested rows.
#'   * `estimate`, `lower` and `upper`; and the estimate `overall`.
#'   * `finding`: `worse` or `better` than the rest of the rows, or `NA`.
#'   * `overall_lower`, `overall_upper`, `metric`, `units`, `delta`, `method`
#'     and `guarantee`.
#' @examples
#' set.seed(1)
#' people <- data.frame(age = runif(3000, 20, 90), site = c("north", "south"))
#' people$risk <- plogis((people$age - 80) / 8)
#' people$died <- runif(3000) < people$risk
#'
#' scan <- scan_regions(people, died, risk)
#' scan
#' autoplot(scan)
#' @export
scan_regions <- function(
  data,
  truth,
  estimate,
  features = NULL,
  ...,
  metric = NULL,
  method = c("exact", "approximate"),
  delta = 0.05,
  event = NULL,
  threshold = 0.5,
  probability = TRUE,
  counts = NULL,
  cluster = NULL,
  cluster_cap = 1,
  weights = NULL,
  max_weight = NULL,
  na_rm = FALSE,
  guide = NULL
) {
  given <- shared_arguments(
    ...,
    .needs = c(
      rows = "A scan cuts each feature at values that some of the rows
        suggest.",
      independent = "A scan chooses its slices on some rows and tests them on
        the rest, so the two parts must be independent."
    )
  )
  method <- check_choice(method, c("exact", "approximate"))
  specs <- if (!is.null(metric)) as_specs(metric)
  check_ungrouped(data, "a scan finds its own regions")
  given <- as_amount(given, wants_amount(specs) || seems_amount(given))
  holdout <- open_holdout(given, method)
  specs <- freeze_specs(specs %||% as_specs(usual_metric(given)), holdout$frame)
  features <- choose_features(rlang::enquo(features), holdout)
  read <- read_for_metrics(
    holdout,
    specs,
    given$use,
    na_rm,
    also = features$names,
    notes = features$note
  )
  scan_fit(
    read$source,
    read$outcome,
    features$names,
    list(specs = specs, delta = delta, method = method_of(holdout)),
    read_guide(
      guide,
      given,
      holdout,
      read$outcome,
      specs,
      features$names
    )$source
  )
}

scan_metric <- function(choices, outcome, source) {
  metrics <- spec_metrics(choices$specs, outcome, source)
  if (length(metrics) > 1 || !metrics[[1]]$better %in% c("lower", "higher")) {
    refuse_argument(
      "metric",
      "one metric for which lower or higher is better",
      spec_names(choices$specs)
    )
  }
  metrics[[1]]
}

#' @return A list from [set_aside()]: the rows that choose the slices, and the
#'   rest.
#' @noRd
scan_parts <- function(source, outcome, features, metric) {
  values <- role_values(outcome, rows_of(source))
  roles <- base_roles(metric_parts(list(metric)), outcome$derived)
  roles <- setdiff(roles, chance_names(length(outcome$labels$levels)))
  set_aside(
    source,
    c(
      mget(c(roles, names(censoring_roles(source$columns))), values),
      lapply(features[stable_order(list(features))], feature_values, source)
    )
  )
}

#' @param guide The source of a guide's rows, or `NULL`.
#' @noRd
scan_fit <- function(source, outcome, features, choices, guide = NULL) {
  metric <- scan_metric(choices, outcome, source)
  parts <- if (is.null(guide)) {
    scan_parts(source, outcome, features, metric)
  } else {
    list(aside = guide, rest = source)
  }
  cuts <- lapply(features, slice_feature, parts$aside, source)
  cuts <- Filter(Negate(is.null), cuts)
  if (length(cuts) == 0 || parts$rest$n == 0) {
    refuse("empty", "There are too few rows to cut any feature into slices.")
  }
  slices <- unlist(lapply(cuts, `[[`, "slices"), recursive = FALSE)
  table <- scan_table(parts$rest, outcome, cuts, metric, choices)
  sorted <- order(!table$finding %in% "worse", -table$surety)
  table <- tibble::as_tibble(table[sorted, names(table) != "surety"])
  layers <- lapply(slices[sorted][table$finding %in% "worse"], function(slice) {
    term <- freeze_term(rlang::new_quosure(slice, baseenv()), source$original)
    condition_layer(term, rule_text(slice))
  })
  new_fit(
    "vouch_scan",
    source,
    outcome,
    table,
    !!!choices,
    threshold = outcome$threshold,
    guarantee = table$guarantee[[1]],
    layers = layers,
    fixed_layers = NULL,
    n_slices = nrow(table),
    against_rest = TRUE,
    shown = labelled_rules(table$region, features, source),
    n_tested = parts$rest$n,
    n_guide = guide$n,
    searched = if (length(layers) > 0) searched_digests(source, layers),
    cautions = c(
      unlist(lapply(cuts, `[[`, "cautions")),
      check_split_clusters(table, parts$rest)
    )
  )
}

# Large clusters meet more slices, and so weigh more in each than overall.
check_split_clusters <- function(table, source) {
  if (is.null(source$unit) || is.infinite(source$sampling$cap)) {
    return(NULL)
  }
  units <- stats::ave(table$units, table$feature, FUN = sum)
  split <- units > vctrs::vec_unique_count(source$unit) & !is.na(table$finding)
  if (any(split)) {
    caution(
      "split_clusters",
      c(
        "{.field {features}} var{?ies/y} within clusters, and a cluster counts
         in each slice that it meets. A finding there may only show that large
         clusters differ.",
        i = "Raise {.arg cluster_cap} to compare typical rows."
      ),
      features = unique(table$feature[split])
    )
  }
}

# Categories count by their labels, whatever their codes.
feature_values <- function(name, source) {
  x <- rows_of(source)[[name]]
  codes <- category_codes(x, source$given[[name]])
  if (is.null(codes)) x else new_factor(match(x, codes), names(codes))
}

#' Cut a feature into a few slices
#'
#' @param aside A source: the rows that may be looked at.
#' @inheritParams bin_feature
#' @return `NULL` if it has one value there. Else a list: its `name`; its
#'   `slices`, as calls; a function to `place` a column's values in them; and
#'   `cautions`.
#' @noRd
slice_feature <- function(name, aside, held) {
  rows <- spread_rows(aside, most_searched)
  if (length(rows) == 0) {
    return(NULL)
  }
  feature <- bin_feature(name, aside, rows, held)
  sizes <- tabulate(as.integer(feature$bin) + 1L, feature$size)
  slice <- slice_of_bins(sizes, feature$ordered)
  bins <- unname(split(seq_along(slice) - 1L, slice))
  gaps <- if (feature$gaps_seen) length(bins) + 1L else NA
  bins <- c(bins, list(missing_bin)[feature$gaps_seen])
  if (length(bins) < 2 && sum(sizes, na.rm = TRUE) %in% c(0, length(rows))) {
    return(NULL)
  }
  list(
    name = name,
    slices = lapply(bins, function(bins) {
      join_conditions(write_feature(bins, replace(feature, "gaps", FALSE)))
    }),
    place = function(x) {
      codes <- if (is.null(feature$cuts)) {
        found <- cpp_encode(x)
        text <- as_text(x[found$first])
        cpp_recode(found$codes, slice[match(text, feature$levels)])
      } else {
        cuts <- feature$cuts[diff(slice) > 0]
        findInterval(as.double(x), cuts, left.open = TRUE) + 1L
      }
      if (anyNA(x)) replace(codes, is.na(x), gaps) else codes
    },
    cautions = feature$cautions
  )
}

#' @param sizes The rows in each of a feature's bins.
#' @return An integer vector: each bin's slice, or `NA`.
#' @noRd
slice_of_bins <- function(sizes, ordered) {
  if (!ordered) {
    return(match(seq_along(sizes), sort(utils::head(order(-sizes), 8))))
  }
  if (length(sizes) <= 6) {
    return(seq_along(sizes))
  }
  # Each bin goes to the fifth that holds its middle.
  fifth <- floor(5 * (cumsum(sizes) - sizes / 2) / (sum(sizes) + 1e-9))
  match(fifth, unique(fifth))
}

#' @param rest A source: the rows that test the slices.
#' @param cuts A list from [slice_feature()].
#' @return A data frame for `tidy()`, with each slice's `surety` too.
#' @noRd
scan_table <- function(rest, outcome, cuts, metric, choices) {
  values <- role_values(outcome, rows_of(rest))
  sizes <- lengths(lapply(cuts, `[[`, "slices"))
  levels <- scan_levels(choices$delta, sum(sizes))
  bound <- bound_of(rest, metric)
  count <- function(codes, size) {
    tally_cells(rest, outcome, values, codes, size, list(metric))
  }
  whole <- count(rep(1L, nrow(rows_of(rest))), 1L)$tallies[[1]]
  overall <- bound_summary(bound, whole, levels$overall)
  found <- stack_frames(Map(
    function(cut, size) {
      codes <- cut$place(rows_of(rest)[[cut$name]])
      counted <- count(codes, size)
      vctrs::data_frame(
        bound_summary(bound, counted$tallies[[1]], levels$slice),
        share = counted$totals$rows / rest$n,
        side = against_rest(
          bound,
          counted$tallies[[1]],
          whole,
          function(i) count(2L - codes %in% i, 2L)$tallies[[1]],
          are_apart(rest),
          levels$finding
        )
      )
    },
    cuts,
    sizes
  ))
  harm <- if (metric$better == "lower") 1 else -1
  gap <- found$estimate - overall$estimate
  margin <- ifelse(
    gap > 0,
    found$estimate - found$lower,
    found$upper - found$estimate
  )
  vctrs::data_frame(
    region = unlist(lapply(cuts, function(cut) {
      vapply(cut$slices, rule_text, "")
    })),
    feature = rep(vapply(cuts, `[[`, "", "name"), sizes),
    found[c("n", "share", "estimate", "lower", "upper")],
    overall = overall$estimate,
    finding = factor(harm * found$side, c(1, -1), c("worse", "better")),
    overall_lower = overall$lower,
    overall_upper = overall$upper,
    metric = metric$name,
    found["units"],
    !!!choices[c("delta", "method")],
    guarantee = guarantee_of(bound),
    surety = harm * gap / margin
  )
}
