# Sentences on what would settle the checks that are undecided.

#' @return A list of the checks that are `open`, and of how many are `hopeful`,
#'   since their estimates are on target.
#' @noRd
open_checks <- function(fit) {
  checks <- list_checks(fit)
  open <- if (!is.null(checks) && !is_void(fit)) {
    checks[checks$status %in% "undecided" & is.na(checks$why), ]
  }
  hopeful <- is_on_target(open$estimate, open$least, open$most) %in% TRUE
  list(open = open, hopeful = sum(hopeful))
}

#' @return A sentence or two for a short print, or `NULL`.
#' @noRd
brief_advice <- function(fit) {
  found <- open_checks(fit)
  if (NROW(found$open) == 0) {
    return(NULL)
  }
  sentences(
    if (nrow(found$open) == 1) {
      say(
        "The undecided estimate {meets} its target.",
        meets = if (found$hopeful == 1) "meets" else "does not meet"
      )
    } else {
      say(
        "Of the {format_count(nrow(found$open))} undecided estimates,
         {format_count(found$hopeful)} {cli::qty(found$hopeful)}{?is/are} on
         target."
      )
    },
    if (isTRUE(fit[["trusted_unadjusted"]])) {
      say(
        "With adjust = \"none\" the verdict would be trusted, but that setting
         is not for picking the regions that pass."
      )
    },
    approximate_advice(fit)
  )
}

#' @return Sentences on what would settle the undecided checks, and at what
#'   price; or `NULL`.
#' @noRd
full_advice <- function(fit) {
  found <- open_checks(fit)
  if (NROW(found$open) == 0) {
    return(NULL)
  }
  c(
    rows_advice(fit, found$open),
    if (found$hopeful < sum(!is.na(found$open$estimate))) {
      say(
        "Where an estimate is off target, more rows are likelier to make the
         check untrusted than trusted."
      )
    },
    if (isTRUE(fit[["trusted_unadjusted"]])) {
      say(
        "With adjust = \"none\", every check would be trusted. That protects
         the verdict on the whole, but not all the limits at once, so it is not
         for picking the regions that pass."
      )
    },
    approximate_advice(fit),
    closed_sample_advice(fit),
    if (found$hopeful > 0 && length(region_names(fit$layers)) > 2) {
      say(
        "Fewer regions would each hold more rows, but would speak only of their
         larger averages. Regions that are chosen after this look need fresh
         rows."
      )
    }
  )
}

rows_advice <- function(fit, open) {
  if (fit$method == "anytime") {
    return(say(
      "This fit may be topped up with update(). The {unit_name(fit)} needed are
       a region's total, for {chance} power if its estimate is right.",
      chance = if (is.null(fit$power)) "80%" else "about 50%"
    ))
  }
  sentences(
    if (!all(is.na(open$rows_needed))) {
      say(
        "The {unit_name(fit)} needed are those in the region, for {chance} power
         if its estimate is right.",
        chance = if (is.null(fit$power)) "80%" else "about 50%"
      )
    },
    say(
      "A new attempt needs a fresh sample: adding rows to this one would void
       the guarantee."
    )
  )
}

approximate_advice <- function(fit) {
  n <- fit[["n_decided_roughly"]] %||% 0
  if (n > 0) {
    say(
      "method = \"approximate\" would decide {format_count(n)} more, but with no
       proof, and without allowing for an unseen {unit}.",
      unit = if (is.null(fit$columns$cluster)) {
        "row of the largest weight"
      } else {
        "cluster of the worst kind"
      }
    )
  }
}

#' @return Sentences on what a sample that cannot grow could still show of its
#'   regions, or `NULL`.
#' @noRd
closed_sample_advice <- function(fit) {
  if (length(region_names(fit$layers)) < 2 || is_obstacle(fit)) {
    return(NULL)
  }
  c(
    say(
      "If there can be no more rows, this fit would pass as `supporting` beside
       one that is trusted overall; see assert_trusted(). That certifies nothing
       that is undecided here."
    ),
    if (can_be_pooled(fit)) {
      say(
        "If the regions are sites, pool_regions() says how much they differ, and
         what to expect at a new one. It has no proved guarantee."
      )
    }
  )
}
