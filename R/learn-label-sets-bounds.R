class_deviation <- function(fit, rows, delta) {
  cpp_uniform_deviation(
    fit$hypotheses$name,
    length(fit$features),
    rows,
    delta,
    fit$constant
  )
}

region_delta <- function(fit) {
  fit$delta / length(region_names(fit$layers))
}

#' @return The most labelled errors of a near-best hypothesis; `NA` where the
#'   method has none, or the labels refute `approx_error`.
#' @noRd
error_allowance <- function(fit) {
  if (fit$method != "decisiveness") {
    return(NA_real_)
  }
  allowed <- cpp_binomial_allowance(fit$delta / 3, fit$n, fit$approx_error)
  if (fit$errors > allowed) {
    caution(
      "refuted",
      c(
        "The labels refute {.code approx_error = {approx}}, so nothing is
       certified.",
        i = "It allows {allowed} error{?s} in {n} rows, and the best hypothesis
           found makes {errors}.",
        i = "Use a class that fits better, or {.code method = \"baseline\"}."
      ),
      approx = fit$approx_error,
      allowed = allowed,
      errors = fit$errors,
      n = format_count(fit$n)
    )
    return(NA_real_)
  }
  if (fit$bound == "sharp") {
    return(allowed)
  }
  gamma <- 2 * class_deviation(fit, fit$n, region_delta(fit) / 4)
  min(fit$n, fit$errors + floor(gamma * fit$n))
}

#' @return A list with a value for each region: the unlabelled rows `inside` it,
#'   and the most of them `differing`. Each is `NA` where it was not measured.
#' @noRd
tally_unlabelled <- function(fit, sample, pool, budget) {
  if (is.null(pool)) {
    return(list(inside = NA_real_, differing = NA_real_))
  }
  each <- budget / length(region_names(fit$layers))
  spread <- visit_layers(fit$layers, pool, function(codes, size) {
    found <- if (is.na(fit$allowance)) {
      list(differing = NA_real_, ran_out = FALSE)
    } else {
      with_progress("Comparing hypotheses", function(progress) {
        cpp_class_disagreement(
          fit$hypotheses$name,
          fit$hypothesis,
          sample$x,
          sample$y,
          fit$allowance,
          pool$x,
          codes,
          size,
          fit$bound == "thesis",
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
  check_groups_listed(fit, spread$inside)
  spread
}

check_groups_listed <- function(fit, inside) {
  layer <- rep(seq_along(fit$layers), layer_sizes(fit$layers))
  grouped <- vapply(fit$layers, `[[`, "", "kind") == "groups"
  left <- max(0, fit$n_unlabelled - rowsum(inside, layer)[grouped])
  if (left > 0 && uses_unlabelled(fit$method, fit$bound)) {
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

#' @param counts A list of each region's labelled `errors` and `n`.
#' @param spread A list from [tally_unlabelled()].
#' @return A list for [with_region_table()]. It also has `mass_lower`; the bound
#'   `uncapped`; and what it would be with endless unlabelled rows, `by_labels`,
#'   and with endless labelled rows too, `floor`.
#' @noRd
bound_hypothesis <- function(fit, counts, spread, n_judged) {
  if (fit$method == "conformal") {
    return(conformal_bounds(counts, n_judged, fit$alpha))
  }
  if (!uses_unlabelled(fit$method, fit$bound)) {
    return(sharp_baseline(fit, counts))
  }
  found <- if (fit$method == "baseline") {
    thesis_baseline(fit, counts, spread)
  } else if (is.na(fit$allowance)) {
    list(upper = Inf)
  } else {
    decisiveness_bound(fit, spread)
  }
  found$uncapped <- found$upper
  found$upper <- rep_len(pmin(1, found$upper), length(counts$n))
  c(counts, found, lower = 0)
}

sharp_baseline <- function(fit, counts) {
  name <- fit$hypotheses$name
  d <- length(fit$features)
  level <- region_delta(fit)
  limits <- cpp_uniform_limits(name, d, counts$errors, counts$n, level)
  with_rows_needed(
    c(
      counts,
      limits,
      list(
        floor = rate_of(counts$errors, counts$n),
        by_labels = limits$upper,
        uncapped = limits$upper
      )
    ),
    fit$alpha,
    function(k, n) cpp_uniform_rows_to_decide(name, d, k, n, fit$alpha, level)
  )
}

thesis_baseline <- function(fit, counts, spread) {
  delta <- region_delta(fit)
  seen <- counts$errors / fit$n
  joint <- seen + class_deviation(fit, fit$n, delta / 2)
  mass <- spread$inside / fit$n_unlabelled
  c(
    cpp_over_mass(joint, spread$inside, fit$n_unlabelled, delta / 4),
    list(floor = seen / mass, by_labels = joint / mass)
  )
}

decisiveness_bound <- function(fit, spread) {
  delta <- region_delta(fit)
  u <- fit$n_unlabelled
  seen <- fit$approx_error + spread$differing / u
  found <- if (fit$bound == "sharp") {
    cpp_sharp_decisiveness(
      fit$approx_error,
      spread$differing,
      spread$inside,
      u,
      delta / 3
    )
  } else {
    joint <- seen + class_deviation(fit, u, delta / 4)
    cpp_over_mass(joint, spread$inside, u, delta / 8)
  }
  mass <- spread$inside / u
  c(found, list(floor = fit$approx_error / mass, by_labels = seen / mass))
}

bound_parts <- function(fit, bounds, spread) {
  known <- function(name) {
    x <- bounds[[name]] %||% NA_real_
    replace(x, !is.finite(x), NA)
  }
  list(
    n_unlabelled = spread$inside,
    mass = spread$inside / fit$n_unlabelled,
    mass_lower = known("mass_lower"),
    disagreement = as.double(rate_of(spread$differing, spread$inside)),
    decisiveness = 1 - spread$differing / fit$n_unlabelled,
    part_error = known("floor"),
    part_labelled = known("by_labels") - known("floor"),
    part_unlabelled = known("uncapped") - known("by_labels")
  )
}
