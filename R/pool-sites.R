# One metric across sites. metafor does the meta-analysis; this chooses its
# scale, and gives it each site's value and variance.

fewest_sites <- 5

# In a site's own standard errors.
plain_distance <- 2

pooled_classes <- c("vouch_metric_fit", "vouch_region_fit")

#' @return A flag: has a fit enough regions that could be sites?
#' @noRd
can_be_pooled <- function(fit) {
  apart <- length(fit$layers) == 1 && is.null(fit$sampling$prevalence)
  if (!class(fit)[[1]] %in% pooled_classes || !apart || has_ks(fit)) {
    return(FALSE)
  }
  errors <- fit[["std_errors"]]
  known <- !is.na(errors$estimate) & errors$df >= 1
  all(rowSums(matrix(known, length(fit_specs(fit)))) >= fewest_sites)
}

#' @param spec A list with the metric's `name`, and perhaps its `range`.
#' @param estimate A double vector with a value for each site.
#' @return An entry of `interval_scales`, with its `name`, and how a sample's
#'   `variance` follows its mean. A metric that counts events has the `value` of
#'   an estimate on that scale, given its trials and the rate over all sites.
#' @noRd
pooling_scale <- function(spec, estimate) {
  range <- spec_range(spec)
  # A site that has no log is the most extreme, and must not be left out.
  logless <- any(estimate < 0, estimate == 0 & spec$name != "oe", na.rm = TRUE)
  own <- if (all(range == 0:1)) {
    list(
      name = "logit",
      variance = function(x) x * (1 - x),
      value = function(x, n, rate) {
        log_rate(x, n, rate) - log_rate(1 - x, n, 1 - rate)
      }
    )
  } else if (logless || !all(range == c(0, Inf))) {
    list(name = "plain", variance = function(x) 1 + 0 * x)
  } else if (spec$name == "oe" && is.null(spec$term)) {
    list(name = "log", variance = abs, value = log_rate)
  } else {
    list(name = "log", variance = function(x) x^2)
  }
  c(own, interval_scales[[own$name]])
}

#' The log of a rate, which is finite with no events and nearly unbiased
#'
#' It adds Haldane's half of an event. That is too much where under two are
#' expected, so the trials grow too.
#' @param x,n Double vectors: each site's rate, and its trials.
#' @param rate A number: the rate over all the sites.
#' @noRd
log_rate <- function(x, n, rate) {
  events <- pmax(x * n + 0.5, 0)
  # A site with many events plainly has a higher rate than that.
  rate <- pmax(rate, x * exp(-2 * plain_distance / sqrt(events)))
  log(events / (n + 0.5 * exp(-n * rate) / abs(rate)))
}

#' How much each site tells, whatever its own estimate happened to be
#'
#' A small site's standard error follows its estimate: one with no errors looks
#' the surest. So its variance is written as the scale's over so many trials.
#' @param errors A data frame from [new_std_errors()].
#' @param scale A list from [pooling_scale()].
#' @return A double vector: each site's trials, or `NA`.
#' @noRd
site_trials <- function(errors, scale) {
  size <- errors$size
  variance <- scale$variance(errors$estimate)
  known <- is.finite(errors$std_error * size * variance)
  # What one unit is worth, over all the sites.
  worth <- sum((size * variance)[known]) /
    sum((size * errors$std_error)[known]^2)
  if (!is.finite(worth) || worth == 0) {
    worth <- if (is.null(scale[["value"]])) NA else 1
  }
  # A site that shows little spread has mostly been lucky. On the plain scale,
  # its amounts may just be smaller.
  most <- if (scale$name == "plain") Inf else 2 * worth * size
  own <- pmin(variance / errors$std_error^2, most)
  # A small site's AUC or Brier score looks the surer, the better it happens to
  # be. So its own standard error has a say only as it grows.
  part <- if (scale$name == "logit") size / (size + 200) else 1
  trials <- ifelse(
    shows_spread(errors),
    own^part * (worth * size)^(1 - part),
    worth * size
  )
  # A census has no variance, but the arithmetic needs a number.
  replace(trials, size %in% Inf, 1e100)
}

#' @inheritParams pooled_checks
#' @return A data frame with a row for each site, the average and a new site. It
#'   has the `estimate`, `lower`, `upper`, `tau`, `tau_upper` and `std_errors`;
#'   and the `widest` limits, which take `tau_upper` for the spread.
#' @noRd
pool_sites <- function(errors, spec, levels) {
  scale <- pooling_scale(spec, errors$estimate)
  trials <- site_trials(errors, scale)
  value <- if (is.null(scale[["value"]])) {
    scale$to(errors$estimate)
  } else {
    events <- errors$estimate * trials
    known <- is.finite(events)
    rate <- (sum(events[known]) + 0.5) / (sum(trials[known]) + 1)
    scale$value(errors$estimate, trials, rate)
  }
  counted <- which(is.finite(value) & trials > 0)
  check_enough_sites(errors, counted, spec)
  variance_at <- function(value) {
    x <- scale$back(value)
    (scale$variance(x) * scale$slope(x)^2 / trials[counted]) %|% Inf
  }
  value <- value[counted]
  # metafor's tolerances suit values that are about 1.
  unit <- sqrt(stats::var(value) + mean(variance_at(value)))
  # A site that is plainly not at the average has the variance of the nearest
  # value that it could have. Otherwise its many events would count for little.
  reach <- plain_distance * sqrt(variance_at(value))
  analyse <- function(at, tau = NULL) {
    at <- pmin(pmax(at, value - reach), value + reach)
    random_effects(value / unit, variance_at(at) / unit^2, tau)
  }
  # The variances are those of sites at the average, which takes two turns.
  centre <- sum(value * trials[counted]) / sum(trials[counted])
  centre <- unit * analyse(centre)$b[[1]]
  model <- analyse(centre)
  tau_upper <- sqrt(max(
    allowed_variance(model),
    highest_variance(model, levels$spread)
  ))
  rows <- match(seq_len(nrow(errors) + 2), c(counted, nrow(errors) + 1:2))
  site <- seq_along(rows) <= nrow(errors)
  each <- lapply(list(model, analyse(centre, tau_upper)), function(model) {
    found <- shrunken_rows(model, function(at) variance_at(unit * at) / unit^2)
    vctrs::vec_slice(found, rows)
  })
  # A site's ordinary interval allows for the largest spread too.
  ordinary <- each[[1]]
  ordinary$std_error[site] <- sqrt(
    pmax(each[[1]]$std_error, each[[2]]$std_error)^2 +
      (each[[1]]$value - each[[2]]$value)^2
  )[site]
  each <- lapply(c(each, list(ordinary)), function(found) {
    estimate <- scale$back(unit * found$value)
    new_std_errors(
      estimate,
      unit * found$std_error / scale$slope(estimate),
      found$df,
      scale$name,
      spec_range(spec)
    )
  })
  limits <- lapply(each[1:2], function(x) {
    stack_frames(list(
      ordinary_limits(x[site, ], levels$site),
      ordinary_limits(x[!site, ], levels$new)
    ))
  })
  vctrs::data_frame(
    estimate = each[[1]]$estimate,
    lower = pmin(limits[[1]]$lower, ifelse(site, limits[[2]]$lower, Inf)),
    upper = pmax(limits[[1]]$upper, ifelse(site, limits[[2]]$upper, -Inf)),
    tau = unit * sqrt(model$tau2),
    tau_upper = unit * tau_upper,
    std_errors = each[[3]],
    widest = limits[[2]]
  )
}

#' @param counted An integer vector: the sites that have a value.
#' @inheritParams pooled_checks
#' @noRd
check_enough_sites <- function(errors, counted, spec) {
  n <- sum(errors$df[counted] >= 1)
  if (n < fewest_sites) {
    refuse(
      "few_sites",
      c(
        "Pooling needs {least} sites with a standard error, and {.code {name}}
         has {n}.",
        i = if (any(errors$df == 0)) {
          "A site of one row, or of one cluster, has none. Give the sites as
           regions, and not as the {.arg cluster}."
        } else {
          "Give the sites as regions, with {.fn regions_by}; or leave out this
           metric."
        }
      ),
      least = fewest_sites,
      name = spec$name,
      n = n
    )
  }
}

#' @param value,variance Double vectors with a value for each site.
#' @param tau The spread of the sites' true values, or `NULL` to estimate it.
#' @return A model from [metafor::rma()].
#' @noRd
random_effects <- function(value, variance, tau) {
  # metafor refuses variances that are ten million times apart.
  variance <- pmax(variance, 1e-6 * max(variance, 1))
  by_steps_of <- function(step) {
    # It warns where it finds the likelihood highest at 0, and takes that.
    suppressWarnings(rlang::inject(metafor::rma(
      yi = !!value,
      vi = !!variance,
      method = "REML",
      !!!list(tau2 = tau^2)[!is.null(tau)],
      control = list(stepadj = step, maxiter = 500 / step, threshold = 1e-8)
    )))
  }
  # Where one site is far surer than the rest, its search can overshoot for
  # ever.
  tryCatch(by_steps_of(0.5), error = function(cause) by_steps_of(0.02))
}

#' The variance between sites that a new one is allowed
#'
#' Small sites often give an estimate of 0, which would make a new site better
#' known than any that was seen. So it is at least the standard error of that 0.
#' @param model A model from [random_effects()].
#' @noRd
allowed_variance <- function(model) {
  max(model$tau2, sqrt(2 / sum(model$vi^-2)))
}

#' @return The upper limit of the variance between sites, by the Q-profile.
#' @noRd
highest_variance <- function(model, level) {
  found <- stats::confint(
    model,
    level = 100 * (1 - 2 * min(level, 0.45)),
    control = list(tau2.max = 1e6, tol = 1e-8)
  )
  found$random["tau^2", "ci.ub"]
}

#' @param variance_at A function that gives the sites' variances, were these
#'   their true values.
#' @return A data frame of each `value`, its `std_error` and the degrees of
#'   freedom `df` of that: for each site, the average and a new site.
#' @noRd
shrunken_rows <- function(model, variance_at) {
  average <- model$b[[1]]
  # These are the formulas of metafor::blup(). But a site far from the average
  # has another variance there, so each is taken at its own shrunken value.
  kept_at <- function(value) model$tau2 / (model$tau2 + variance_at(value))
  error_at <- function(value) {
    lost <- 1 - kept_at(value)
    sqrt(lost * model$tau2 + (lost * model$se)^2)
  }
  value <- as.vector(model$yi)
  for (turn in 1:100) {
    shrunken <- average + kept_at(value) * (as.vector(model$yi) - average)
    value <- value + (shrunken - value) / 4
  }
  # Few events bound a rate less firmly from below than from above.
  error <- error_at(value)
  vctrs::data_frame(
    value = c(value, average, average),
    std_error = c(
      pmax(error_at(value - error), error_at(value + error)),
      model$se,
      sqrt(allowed_variance(model) + model$se^2)
    ),
    df = c(rep(Inf, model$k), model$k - 1:2)
  )
}
