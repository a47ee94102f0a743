class_deviation <- function(task, rows, level) {
  cpp_uniform_deviation(
    task$hypotheses$name,
    length(task$features),
    rows,
    level,
    task$constant
  )
}

task_levels <- function(task) {
  class_levels(task$delta, length(region_names(task$layers)))
}

#' @return The most labelled errors of a near-best hypothesis; `NA` where the
#'   method has none, or the labels refute `approx_error`.
#' @noRd
error_allowance <- function(task, errors) {
  if (task$method != "decisiveness") {
    return(NA_real_)
  }
  levels <- task_levels(task)
  allowed <- cpp_binomial_allowance(levels$allowance, task$n, task$approx_error)
  if (errors > allowed) {
    caution(
      "refuted",
      c(
        "{why}",
        i = "It allows {allowed} error{?s} in {n} rows, and the best hypothesis
           found makes {errors}.",
        i = "Use a class that fits better, or {.code method = \"baseline\"}."
      ),
      why = allowance_words(task),
      allowed = allowed,
      errors = errors,
      n = format_count(task$n)
    )
    return(NA_real_)
  }
  if (task$bound == "sharp") {
    return(allowed)
  }
  gamma <- 2 * class_deviation(task, task$n, levels$near_best)
  min(task$n, errors + floor(gamma * task$n))
}

#' @return A list with a value for each region: the unlabelled rows `inside` it,
#'   and the most of them `differing`. Each is `NA` where it was not measured.
#' @noRd
tally_unlabelled <- function(task, sample, pool, budget) {
  if (is.null(pool)) {
    return(list(inside = NA_real_, differing = NA_real_))
  }
  each <- budget / length(region_names(task$layers))
  spread <- visit_layers(task$layers, pool$source, function(codes, size) {
    found <- if (is.na(task$allowance)) {
      list(differing = NA_real_, ran_out = FALSE)
    } else {
      with_progress("Comparing hypotheses", function(progress) {
        cpp_class_disagreement(
          task$hypotheses$name,
          task$hypothesis,
          sample$x,
          sample$y,
          task$allowance,
          pool$x,
          codes,
          size,
          task$bound == "thesis",
          each * size,
          progress
        )
      })
    }
    vctrs::data_frame(inside = cpp_tally_codes(codes, size, NULL), !!!found)
  })$results
  if (any(spread$ran_out)) {
    caution(
      "budget",
      c(
        "The search for disagreement ran out of its {.arg budget}.",
        i = "The bounds hold, but a larger budget may tighten them."
      )
    )
  }
  check_groups_listed(task, spread$inside)
  spread
}

check_groups_listed <- function(task, inside) {
  layer <- rep(seq_along(task$layers), layer_sizes(task$layers))
  grouped <- vapply(task$layers, `[[`, "", "kind") == "groups"
  left <- max(0, task$n_unlabelled - rowsum(inside, layer)[grouped])
  if (left > 0 && uses_unlabelled(task$method, task$bound)) {
    caution(
      "unlisted_groups",
      c(
        "Outside every region, in groups that the labelled rows lack: {left}.",
        i = "To certify those groups, make the variable a factor with
             every level."
      ),
      left = count_of(left, "unlabelled row")
    )
  }
}

#' @param counts A list of each region's labelled rows `n`, and their `total`
#'   of errors.
#' @param spread A list from [tally_unlabelled()].
#' @return A list for [region_table()]. It also has `mass_lower`; the bound
#'   `uncapped`; and what it would be with endless unlabelled rows, `by_labels`,
#'   and with endless labelled rows too, `floor`.
#' @noRd
bound_hypothesis <- function(task, counts, spread, n_judged) {
  if (task$method == "conformal") {
    tally <- new_tally(counts$n, counts$total, metric_named("error"))
    return(bound_summary(
      bound_named("conformal", rows = n_judged, alpha = task$alpha),
      tally
    ))
  }
  if (!uses_unlabelled(task$method, task$bound)) {
    return(sharp_baseline(task, counts))
  }
  found <- if (task$method == "baseline") {
    thesis_baseline(task, counts, spread)
  } else if (is.na(task$allowance)) {
    list(upper = Inf)
  } else {
    decisiveness_bound(task, spread)
  }
  found$uncapped <- found$upper
  found$upper <- rep_len(pmin(1, found$upper), length(counts$n))
  c(counts, found, lower = 0)
}

sharp_baseline <- function(task, counts) {
  name <- task$hypotheses$name
  d <- length(task$features)
  level <- task_levels(task)$region
  limits <- cpp_uniform_limits(name, d, counts$total, counts$n, level)
  open <- status_within(limits, most = task$alpha) == "undecided"
  needed <- rep(NA_real_, length(open))
  needed[open] <- cpp_uniform_rows_to_decide(
    name,
    d,
    counts$total[open],
    counts$n[open],
    task$alpha,
    level
  )
  c(
    counts,
    limits,
    list(
      floor = rate_of(counts$total, counts$n),
      by_labels = limits$upper,
      uncapped = limits$upper,
      n_needed = needed
    )
  )
}

thesis_baseline <- function(task, counts, spread) {
  levels <- task_levels(task)
  seen <- counts$total / task$n
  joint <- seen + class_deviation(task, task$n, levels$baseline_errors)
  mass <- spread$inside / task$n_unlabelled
  c(
    cpp_over_mass(
      joint,
      spread$inside,
      task$n_unlabelled,
      levels$baseline_mass
    ),
    list(floor = seen / mass, by_labels = joint / mass)
  )
}

decisiveness_bound <- function(task, spread) {
  levels <- task_levels(task)
  u <- task$n_unlabelled
  seen <- task$approx_error + spread$differing / u
  found <- if (task$bound == "sharp") {
    cpp_sharp_decisiveness(
      task$approx_error,
      spread$differing,
      spread$inside,
      u,
      levels$sharp
    )
  } else {
    joint <- seen + class_deviation(task, u, levels$disagreement)
    cpp_over_mass(joint, spread$inside, u, levels$decisive_mass)
  }
  mass <- spread$inside / u
  c(found, list(floor = task$approx_error / mass, by_labels = seen / mass))
}

bound_parts <- function(task, bounds, spread) {
  known <- function(name) {
    x <- bounds[[name]] %||% NA_real_
    replace(x, !is.finite(x), NA)
  }
  list(
    n_unlabelled = spread$inside,
    mass = spread$inside / task$n_unlabelled,
    mass_lower = known("mass_lower"),
    disagreement = as.double(rate_of(spread$differing, spread$inside)),
    decisiveness = 1 - spread$differing / task$n_unlabelled,
    part_error = known("floor"),
    part_labelled = known("by_labels") - known("floor"),
    part_unlabelled = known("uncapped") - known("by_labels")
  )
}
