# Sentences on what would settle the checks that are undecided.

#' @return A list of the checks that are `open`; and of how many are `hopeful`,
#'   since their estimates are on target, and `adjustable`, since they would
#'   probably pass at the whole of `delta`.
#' @noRd
open_checks <- function(fit) {
  checks <- list_checks(fit)
  open <- if (!is.null(checks) && !is_void(fit)) {
    checks[checks$status %in% "undecided" & is.na(checks$why), ]
  }
  hopeful <- is_on_target(open$estimate, open$least, open$most) %in% TRUE
  shares <- switch(
    fit[["adjust"]] %||% "none",
    all = nrow(checks),
    regions = length(unique(checks$region[
      !checks$status %in% c(NA, "trusted")
    ])),
    none = 1
  )
  # Margins are taken to be normal ones.
  shrink <- stats::qnorm(fit$delta) / stats::qnorm(fit$delta / max(shares, 1))
  limits <- lapply(open[c("lower", "upper")], function(limit) {
    open$estimate + shrink * (limit - open$estimate)
  })
  passes <- status_within(limits, open$least, open$most) %in% "trusted"
  list(
    open = open,
    hopeful = sum(hopeful),
    adjustable = sum(hopeful & passes & shares > 1)
  )
}

#' @return A sentence or two for a short print, or `NULL`.
#' @noRd
brief_advice <- function(fit) {
  found <- open_checks(fit)
  if (NROW(found$open) == 0) {
    return(NULL)
  }
  sentences(
    say(
      "Estimates on target: {format_count(found$hopeful)} of the
       {format_count(nrow(found$open))} undecided."
    ),
    if (found$adjustable > 0) {
      say("adjust = \"none\" may decide {format_count(found$adjustable)}.")
    }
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
    if (found$adjustable > 0) {
      say(
        "With adjust = \"none\", about {format_count(found$adjustable)} more
         would be trusted. That protects each limit and the verdict on the
         whole, but not all the limits at once.{between}",
        between = if (fit$adjust == "all") {
          " adjust = \"regions\" lies between: it protects the trusted regions."
        }
      )
    },
    if (found$hopeful > 0) narrowing_advice(fit)
  )
}

rows_advice <- function(fit, open) {
  if (fit$method == "anytime") {
    return(say(
      "This fit may be topped up with update(). The rows needed are a region's
       total, for {chance} power if its estimate is right.",
      chance = if (is.null(fit$power)) "80%" else "about 50%"
    ))
  }
  sentences(
    if (!all(is.na(open$rows_needed))) {
      say(
        "The rows needed are those in the region, for {chance} power if its
         estimate is right.",
        chance = if (is.null(fit$power)) "80%" else "about 50%"
      )
    },
    say(
      "A new attempt needs a fresh sample: adding rows to this one would void
       the guarantee."
    )
  )
}

narrowing_advice <- function(fit) {
  # On plain counts the exact limits are already about the narrowest.
  counted <- is_plain(fit$columns) &&
    !inherits(fit, "vouch_model_comparison") &&
    all(vapply(
      known_metrics[unique(fit$table[["metric"]])],
      function(metric) isTRUE(metric$binary),
      NA
    ))
  c(
    if (length(region_names(fit$layers)) > 2) {
      say(
        "Fewer regions would each hold more rows, but would speak only of their
         larger averages. Regions that are chosen after this look need fresh
         rows."
      )
    },
    if (method_words(fit) == "exact" && !is.null(fit[["adjust"]]) && !counted) {
      say(
        "method = \"approximate\" gives narrower limits, of which nothing is
         proved."
      )
    }
  )
}
