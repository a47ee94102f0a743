# Verbs, regions, kinds of sampling and outcomes, all crossed. Whatever a fit
# trusts is worked out again by hand, and must be clear of its target.

crossed_rows <- function(n = 1500) {
  rows <- data.frame(
    g = sample(3, n, TRUE),
    x = runif(n),
    p = rbeta(n, 0.6, 0.6)
  )
  # The model fails in group 3, and heavy rows and large clusters fare worse.
  rows$w <- sample(c(0.5, 2), n, TRUE)
  rows$k <- sample(3, n, TRUE)
  rows$id <- ceiling(sqrt(runif(n)) * n / 2)
  chance <- rows$p * ifelse(rows$g == 3, 0.45, 1) * ifelse(rows$w > 1, 0.9, 1)
  event <- rexp(n, -log1p(-chance * 0.999))
  rows$y <- event <= 1
  rows$old <- plogis(qlogis(rows$p) + rnorm(n) / 2)
  rows$could <- runif(n, 0.5, 4)
  rows$time <- pmin(event, rows$could)
  rows$st <- event <= rows$could
  rows$price <- rows$p + rnorm(n) * ifelse(rows$g == 3, 2, 1) * sqrt(rows$w)
  rows
}

crossed_regions <- list(
  none = list(NULL, list(all = quote(g > 0))),
  groups = list(
    regions_by(g),
    rlang::exprs("g = 1" = g == 1, "g = 2" = g == 2, "g = 3" = g == 3)
  ),
  overlapping = list(
    regions(a = g < 3, b = g > 1 & x > 0.3),
    rlang::exprs(a = g < 3, b = g > 1 & x > 0.3)
  )
)

crossed_sampling <- list(
  plain = list(),
  counts = list(counts = "k"),
  weights = list(weights = "w", max_weight = 2),
  clusters = list(cluster = "id")
)

crossed_truths <- list(
  labels = quote(y),
  follow_up = quote(event_by(time, st, 1, follow_up = could)),
  censored = quote(event_by(time, st, 1)),
  amount = quote(amount(price, within = 2))
)

# How many standard errors the mean of a loss is below a target.
clearance <- function(rows, loss, target, sampling, truth) {
  rows$loss <- loss
  if (sampling == "counts") {
    rows <- rows[rep(seq_len(nrow(rows)), rows$k), ]
  }
  weight <- if (sampling == "weights") rows$w else rep(1, nrow(rows))
  if (truth == "censored") {
    # The loss is then always that of a flagged row with no event.
    curve <- survival::survfit(
      survival::Surv(time, st) ~ 1,
      rows,
      weights = weight,
      robust = TRUE
    )
    found <- summary(curve, times = 1, extend = TRUE)
    return((target - found$surv) / found$std.err)
  }
  if (sampling == "clusters") {
    rows <- data.frame(loss = tapply(rows$loss, rows$id, mean))
    weight <- rep(1, nrow(rows))
  }
  mean <- weighted.mean(rows$loss, weight)
  (target - mean) * sum(weight) / sqrt(sum((weight * (rows$loss - mean))^2))
}

wrong_flags <- function(rows, at = 0.5) {
  ifelse(rows$p > at, !rows$y, NA)
}

# Each verb gives its fit, and a function of rows for the `loss` that it claims
# to be at most `alpha`, which is missing in the rows that do not count.
crossed_verbs <- list(
  regions = function(call, alpha, truth) {
    metric <- if (truth == "amount") "error" else "false_discovery"
    list(
      fit = call(
        certify_regions,
        alpha = alpha,
        metric = metric,
        adjust = "regions"
      ),
      loss = if (truth == "amount") {
        function(rows) abs(rows$price - rows$p) > 2
      } else {
        wrong_flags
      }
    )
  },
  metrics = function(call, alpha, truth) {
    if (truth != "amount") {
      wanted <- requirements("ppv" >= 1 - alpha, "flagged" <= 0.9)
      list(
        fit = call(certify_metrics, require = wanted, adjust = "none"),
        loss = wrong_flags
      )
    }
  },
  threshold = function(call, alpha, truth) {
    if (truth != "amount") {
      wanted <- requirements("ppv" >= 1 - alpha)
      fit <- call(certify_threshold, require = wanted, thresholds = 1:9 / 10)
      list(fit = fit, loss = function(rows) wrong_flags(rows, fit$threshold))
    }
  },
  cutoffs = function(call, alpha, truth) {
    if (truth %in% c("labels", "follow_up")) {
      fit <- call(certify_cutoffs, alpha = alpha / 3, target = "coverage")
      list(fit = fit, scale = 3, loss = function(rows) {
        (predict(fit, rows)$.pred_class != rows$y) %in% TRUE
      })
    }
  },
  sets = function(call, alpha, truth) {
    if (truth %in% c("labels", "follow_up")) {
      fit <- call(certify_sets, alpha = alpha)
      list(fit = fit, loss = function(rows) {
        !mapply(grepl, rows$y, predict(fit, rows)$.pred_set)
      })
    }
  },
  intervals = function(call, alpha, truth) {
    if (truth == "amount") {
      fit <- call(certify_intervals, alpha = alpha)
      list(fit = fit, loss = function(rows) {
        ends <- predict(fit, rows)
        rows$price < ends$.pred_lower | rows$price > ends$.pred_upper
      })
    }
  },
  models = function(call, alpha, truth) {
    if (truth %in% c("labels", "follow_up")) {
      fit <- call(compare_models, baseline = "old", margin = alpha / 12)
      list(fit = fit, scale = 12, loss = function(rows) {
        ((rows$p > 0.5) != rows$y) - ((rows$old > 0.5) != rows$y)
      })
    }
  }
)

# The clearance of each region that a verb trusts, and NA for the others.
crossed_case <- function(verb, regions, sampling, truth) {
  rows <- crossed_rows()
  alpha <- runif(1, 0.2, 0.45)
  call <- function(verb, ...) {
    suppressWarnings(
      classes = "vouch_warning_plain_rate",
      rlang::inject(verb(
        rows,
        !!crossed_truths[[truth]],
        "p",
        regions = crossed_regions[[regions]][[1]],
        ...,
        !!!crossed_sampling[[sampling]]
      ))
    )
  }
  made <- crossed_verbs[[verb]](call, alpha, truth)
  if (is.null(made)) {
    return(NULL)
  }
  table <- tidy(made$fit)
  trusted <- tapply(table$status %in% c("trusted", NA), table$region, all)
  rows <- rows[truth != "follow_up" | rows$could >= 1, ]
  vapply(
    names(trusted),
    function(name) {
      if (!trusted[[name]]) {
        return(NA_real_)
      }
      own <- rows[eval(crossed_regions[[regions]][[2]][[name]], rows), ]
      loss <- made$loss(own)
      clearance(
        own[!is.na(loss), ],
        loss[!is.na(loss)],
        alpha / (made$scale %||% 1),
        sampling,
        truth
      )
    },
    0
  )
}

for (verb in names(crossed_verbs)) {
  test_that(paste("what is trusted of", verb, "is clear of its target"), {
    skip_if_not_installed("survival")
    withr::local_seed(1)
    cases <- expand.grid(
      regions = names(crossed_regions),
      sampling = names(crossed_sampling),
      truth = names(crossed_truths),
      stringsAsFactors = FALSE
    )
    # Censoring hides how many of a cluster's rows count, and so does follow-up.
    cases <- cases[
      cases$sampling != "clusters" | cases$truth %in% c("labels", "amount"),
    ]
    # Rows that share a time are no independent draws.
    cases <- cases[cases$sampling != "counts" | cases$truth != "censored", ]
    found <- unlist(rlang::set_names(
      Map(crossed_case, verb, cases$regions, cases$sampling, cases$truth),
      do.call(paste, cases)
    ))
    # No valid limit at 95% is nearer than about 1.6 standard errors.
    expect_equal(names(which(found < 1.5)), character())
    expect_gt(sum(found < 4, na.rm = TRUE), 1)
  })
}
