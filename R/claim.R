# The engine. Every verb that holds metrics to targets makes claims of them, and
# certify_claims() gives their limits, their statuses and the rows they need.

#' That a metric lies between two targets, in each region
#'
#' @param name A string: the metric's name.
#' @param tally A list from [new_tally()], with a cell for each region; or a
#'   function that makes it when it is needed.
#' @param bound A list from [bound_of()].
#' @param least,most Numbers. A claim with neither gets limits and no status.
#' @noRd
new_claim <- function(name, tally, bound, least = -Inf, most = Inf) {
  list(name = name, tally = tally, bound = bound, least = least, most = most)
}

#' @return The claim, with its tally made.
#' @noRd
with_tally <- function(claim) {
  if (is.function(claim$tally)) {
    claim$tally <- claim$tally()
  }
  claim
}

#' @param claims A list from [new_claim()].
#' @param sizes A double vector: each region's rows.
#' @param choices A list of `delta` and `adjust`.
#' @param regions The numbers of the regions in which the claims are made.
#' @return A data frame of checks, with a row for each claim in each region in
#'   turn. It has the `region`'s number, the `metric`, the columns of
#'   [bound_summary()], the `requirement`, `status`, `n_needed`, `rows_needed`,
#'   `guarantee`, `on_target` and `std_errors`. Its attribute `verdict` is from
#'   [verdict_parts()].
#' @noRd
certify_claims <- function(
  claims,
  sizes,
  choices,
  regions = seq_along(sizes)
) {
  each <- length(claims)
  checked <- regions
  settled <- NULL
  # Holm's step-down: a region that is trusted hands its share to the rest.
  repeat {
    level <- level_of_a_check(
      choices$delta,
      choices$adjust,
      length(regions),
      each
    )
    checks <- lapply(unname(claims), function(claim) {
      vctrs::vec_slice(check_claim(claim, level, sizes), regions)
    })
    checks <- if (each == 1) checks[[1]] else vctrs::vec_interleave(!!!checks)
    passed <- if (choices$adjust == "regions") {
      rank_regions(checks$status, each)$status == 1
    }
    if (!any(passed) || all(passed)) {
      break
    }
    settled <- vctrs::vec_rbind(settled, checks[rep(passed, each = each), ])
    regions <- regions[!passed]
  }
  if (!is.null(settled)) {
    checks <- vctrs::vec_rbind(settled, checks)
    checks <- vctrs::vec_slice(checks, order(checks$region))
  }
  structure(checks, verdict = verdict_parts(checks, claims, checked, choices))
}

#' What a verdict needs beyond the statuses of its checks
#'
#' @param checks A data frame of all the checks.
#' @inheritParams certify_claims
#' @return A list. A target is `shown_missed` if its check is
#'   untrusted at an equal share of `delta`: at the whole, one of many would be
#'   so by chance. Would the verdict be `trusted_unadjusted`? It also has
#'   `n_decided_roughly`, from [count_decided_roughly()].
#' @noRd
verdict_parts <- function(checks, claims, regions, choices) {
  statuses_under <- function(adjust) {
    if (adjust == choices$adjust) {
      return(checks$status)
    }
    level <- level_of_a_check(
      choices$delta,
      adjust,
      length(regions),
      length(claims)
    )
    unlist(lapply(claims, function(claim) {
      found <- bound_summary(claim$bound, with_tally(claim)$tally, level)
      claim_status(claim, found)[regions]
    }))
  }
  open <- checks$status %in% c("undecided", "untrusted")
  list(
    shown_missed = "untrusted" %in%
      checks$status &&
      "untrusted" %in% statuses_under("all"),
    trusted_unadjusted = any(open) &&
      all(checks$on_target[open] %in% TRUE) &&
      all(statuses_under("none") %in% c("trusted", NA)),
    n_decided_roughly = count_decided_roughly(checks, claims, choices)
  )
}

#' @inheritParams verdict_parts
#' @return How many of the checks that exact limits left undecided would be
#'   decided by approximate ones. Only clusters and weights make much of a gap.
#' @noRd
count_decided_roughly <- function(checks, claims, choices) {
  # Holm's levels are at least these, so the count is never too high.
  level <- level_of_a_check(
    choices$delta,
    choices$adjust,
    nrow(checks) / length(claims),
    length(claims)
  )
  decided <- Map(
    function(claim, own) {
      open <- own$region[own$status %in% "undecided"]
      if (
        length(open) == 0 ||
          claim$bound$name != "exact" ||
          !is_uneven_tally(claim$tally)
      ) {
        return(0)
      }
      found <- bound_summary(
        bound_named("approximate"),
        slice_tally(claim$tally, open),
        level
      )
      sum(claim_status(claim, found) != "undecided", na.rm = TRUE)
    },
    claims,
    split(checks[c("region", "status")], seq_along(claims))
  )
  sum(unlist(decided))
}

#' @param found A data frame from [bound_summary()].
#' @return A factor: the claim's status in each region, or `NA` with no target.
#' @noRd
claim_status <- function(claim, found) {
  status <- found[["status"]] %||% status_within(found, claim$least, claim$most)
  if (!is.finite(claim$least) && !is.finite(claim$most)) {
    status[] <- NA
  }
  status
}

#' @return The checks of one claim, with a row for each region.
#' @noRd
check_claim <- function(claim, level, sizes) {
  claim <- with_tally(claim)
  found <- bound_summary(claim$bound, claim$tally, level)
  status <- claim_status(claim, found)
  needed <- units_needed(claim, found, status %in% "undecided", level)
  most <- found[["most_rows"]] %||% Inf
  vctrs::data_frame(
    region = seq_along(sizes),
    metric = claim$name,
    !!!.subset(found, !names(found) %in% c("status", "guarantee", "most_rows")),
    !!!claim$bound$columns[!names(claim$bound$columns) %in% names(found)],
    requirement = requirement_text(claim),
    status = status,
    n_needed = pmin(needed, most),
    rows_needed = pmin(rows_for_units(needed, found$units, sizes), most),
    guarantee = guarantee_of(claim$bound, found[["guarantee"]]),
    on_target = is_on_target(found$estimate, claim$least, claim$most),
    std_errors = bound_std_errors(claim$bound, claim$tally, found)
  )
}

#' @param found A data frame from [bound_summary()].
#' @param open A logical vector: the regions that are undecided.
#' @return A double vector: the units that would meet both targets, or miss one.
#' @noRd
units_needed <- function(claim, found, open, level) {
  needed_for <- function(target, lower, past_other) {
    wanted <- which(open & is.finite(target) & !past_other %in% TRUE)
    needed <- rep(NA_real_, length(open))
    if (length(wanted) > 0) {
      needed[wanted] <- if (bound_traits(claim$bound)$plans) {
        needed_by_bound(
          claim$bound,
          slice_tally(claim$tally, wanted),
          target,
          lower,
          level
        )
      } else {
        needed_by_scaling(found[wanted, ], target, level)
      }
    }
    replace(needed, is.nan(needed), NA)
  }
  pmax(
    needed_for(claim$least, TRUE, found$estimate > claim$most),
    needed_for(claim$most, FALSE, found$estimate < claim$least),
    na.rm = TRUE
  )
}

#' @param lower A flag: is the target a lower one?
#' @noRd
needed_by_bound <- function(bound, tally, target, lower, level) {
  # An empty cell is taken to be faultless, which for a lower target is all 1s.
  if (lower && is_count_tally(tally)) {
    tally <- new_tally(tally$n, tally$n - tally$total, tally)
    target <- 1 - target
  }
  bound_needed(bound, tally, unit_target(tally, target), level)
}

# Takes the margins to be normal ones, which shrink as the root of the units.
needed_by_scaling <- function(found, target, level) {
  critical <- stats::qnorm(level, lower.tail = FALSE)
  margin <- ifelse(
    target < found$estimate,
    found$estimate - found$lower,
    found$upper - found$estimate
  )
  reach <- margin * (critical + stats::qnorm(0.8)) / critical
  needed <- ceiling(found$units * (reach / (found$estimate - target))^2)
  ifelse(is.finite(margin), needed, NA_real_)
}

#' @param needed,units,rows Double vectors: the units needed, and the units and
#'   the rows that each region has now.
#' @return The rows that would hold the units needed.
#' @noRd
rows_for_units <- function(needed, units, rows) {
  ratio <- ifelse(units > 0, rows / units, NA)
  as.double(ceiling(signif(needed * ratio, 15)))
}

metric_columns <- c(
  "metric",
  "n",
  "estimate",
  "lower",
  "upper",
  "requirement",
  "status"
)

#' @param checks A data frame from [certify_claims()].
#' @param choices A list of `delta` and `method`.
#' @param ... The columns that come between the region and those that every such
#'   table ends with.
#' @return A tibble.
#' @noRd
checks_table <- function(checks, layers, choices, ...) {
  table <- vctrs::df_list(
    ...,
    checks[intersect(
      c("n_needed", "rows_needed", "units", "labels_worth"),
      names(checks)
    )],
    !!!choices[c("delta", "method")],
    checks[intersect(c("guarantee", "on_target", "label"), names(checks))]
  )
  with_region_columns(table, layers, checks$region, "on_target")
}

#' @return A string: the weakest promise among some checks.
#' @noRd
weakest_guarantee <- function(checks) {
  if ("approximate" %in% checks$guarantee) {
    "approximate"
  } else {
    checks$guarantee[[1]]
  }
}
