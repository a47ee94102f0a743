most_searched <- 1e5

#' The rows to search, and the rows to test on
#'
#' @param read A list of the held-out `source` and its `outcome`.
#' @param guide A list from [read_guide()].
#' @return A list as from [split_rows()], and any `note`. If a `guide` is used,
#'   it has that and its `n_guide` rows, and the `first` part is of those.
#' @noRd
search_parts <- function(read, guide, specs, split) {
  source <- read$source
  weighed <- if (!is.null(guide)) {
    metric <- spec_metrics(specs, read$outcome, source)[[1]]
    weigh_guide(tally_whole(guide, metric), tally_whole(read, metric))
  }
  if (!isTRUE(weighed$usable)) {
    return(c(split_rows(source, split, most_searched), weighed["note"]))
  }
  first <- spread_rows(guide$source, most_searched)
  searched <- count_units(guide$source) * length(first) / guide$source$n
  n_guide <- guide$source$n
  guide$source[c("counts", "n")] <- list(NULL, nrow(rows_of(guide$source)))
  list(
    source = source,
    first = first,
    second = seq_len(nrow(rows_of(source))),
    ratio = count_units(source) / searched,
    guide = guide,
    n_guide = n_guide,
    note = weighed$note
  )
}

#' Search one part of the rows
#' @inheritParams tally_regions
#' @return A list: the `trials`, each a rule from [write_rule()] with its
#'   `chain`, its `share` of delta, its `holes` and its `slices`; the `weak`
#'   rules; the binned `features`; the column of any `loss` of the user's own;
#'   and any `cautions`.
#' @noRd
propose_rules <- function(source, outcome, features, parts, metric, choices) {
  held <- source
  source <- parts[["guide"]]$source %||% held
  roles <- role_values(parts[["guide"]]$outcome %||% outcome, rows_of(source))
  # Large clusters are thinned. The search may learn nothing of the other part
  # but its number of units.
  every <- ceiling(length(parts$first) / most_searched)
  search <- parts$first[seq(1, length(parts$first), by = every)]
  search <- searchable_rows(source, roles, search, metric)
  binned <- lapply(features, bin_feature, source, search, held)
  # The search takes any loss as a share of its range.
  range <- metric_range(metric)
  share <- function(loss) (loss - range[[1]]) / diff(range)
  wrong <- share(eval(metric$num, roles)[search])
  goal <- c(
    choices[c("max_conditions", "max_rules")],
    list(
      alpha = share(choices$alpha),
      critical = stats::qnorm(choices$delta, lower.tail = FALSE),
      test_ratio = parts$ratio,
      clean = choices$goal == "clean",
      slice = choices$min_slice %||% 0
    )
  )
  found <- with_progress("Searching for rules", function(progress) {
    cpp_propose_rules(
      binned,
      wrong,
      expected_errors(
        roles,
        if (metric$binary) outcome$threshold,
        search,
        wrong
      ),
      search_weights(source, search, wrong, metric$binary),
      goal,
      thread_count(),
      progress
    )
  })
  sample_of_types <- vctrs::new_data_frame(
    lapply(held$given[features], vctrs::vec_slice, integer())
  )
  write <- function(conditions, holes = NULL) {
    write_rule(conditions, holes, binned, sample_of_types)
  }
  list(
    trials = lapply(found$trials, function(trial) {
      holes <- lapply(found$weak[trial$holes + 1], `[[`, "rule")
      slices <- lapply(unique(trial$slices), function(slice) write(list(slice)))
      c(
        write(trial$rule, holes),
        trial[c("chain", "share")],
        list(
          holes = trial$holes + 1,
          slices = slices
        )
      )
    }),
    weak = lapply(found$weak, function(spot) write(c(spot$within, spot$rule))),
    features = lapply(binned, function(feature) {
      feature[names(feature) != "bin"]
    }),
    loss = names(by_code(spec_terms(choices$specs))),
    cautions = unlist(lapply(binned, `[[`, "cautions"))
  )
}

# Those that count toward the metric.
searchable_rows <- function(source, roles, search, metric) {
  counts <- eval(metric$among, roles) * (source[["weight"]] %||% 1) > 0
  if (length(counts) > 1) {
    search <- search[counts[search]]
  }
  if (length(search) == 0) {
    refuse(
      "empty",
      c(
        "The part that is searched holds no {what}.",
        i = "Give more rows, or another {.arg metric}."
      ),
      what = metric$rows
    )
  }
  search
}

# The chance of an error that each row's confidence suggests, recalibrated.
expected_errors <- function(roles, threshold, search, wrong) {
  if (is.na(threshold %||% NA)) {
    return(rep(mean(wrong), length(wrong)))
  }
  margin <- roles$score[search] - threshold
  doubt <- pmax(-abs(margin), -.Machine$double.xmax)
  curve <- cpp_monotone_band(doubt, wrong == 1, 0.5, 1L)
  curve$estimate[findInterval(doubt, curve$from)]
}

#' @return `NULL`, or each row's part in the rate. They sum to the number of
#'   independent rows that would be as informative.
#' @noRd
search_weights <- function(source, search, wrong, binary) {
  if (is_plain(source$columns) && binary) {
    return(NULL)
  }
  counts <- source$counts[search] %||% rep(1, length(search))
  unit <- cpp_encode(source[["unit"]][search] %||% search)$codes
  size <- cpp_tally_codes(unit, max(unit), counts)[unit]
  weight <- counts *
    (source[["weight"]][search] %||% 1) *
    pmin(size, source$sampling$cap) /
    size
  weight <- weight / sum(weight)
  rate <- sum(weight * wrong)
  spread <- sum(rowsum(weight * (wrong - rate), unit)^2)
  kish <- 1 / sum(weight^2 / counts)
  # A graded loss varies less than a yes or no, but its limits must still allow
  # for one unit at its worst.
  most <- if (binary) kish else 3 * kish
  weight * if (spread > 0) min(most, rate * (1 - rate) / spread) else kish
}
