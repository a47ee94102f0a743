# Samples on which large-sample limits are known to miss. Each case has the
# `truth`, a function to `draw` one sample, and the verb's further `arguments`.
# Where exact limits exist, `exact` holds those that they need. A limit may miss
# at `most` so often.

approximate_case <- function(
  truth,
  draw,
  metric = "error",
  ...,
  exact = list(),
  most = 0.08
) {
  list(
    truth = truth,
    draw = draw,
    exact = exact,
    most = most,
    metric = metric,
    arguments = list(...)
  )
}

wrong_rows <- function(chance, ...) {
  data.frame(y = TRUE, p = runif(length(chance)) > chance, ...)
}

approximate_cases <- list(
  "Brier score, 100 rows, 1.7% events" = approximate_case(
    0.017 * 0.983,
    function() data.frame(p = 0.017, y = runif(100) < 0.017),
    "brier"
  ),
  "A fifth weigh 20 and err 2%, the rest 10%" = approximate_case(
    (4 * 0.02 + 0.8 * 0.1) / 4.8,
    function() {
      w <- ifelse(runif(500) < 0.2, 20, 1)
      wrong_rows(ifelse(w > 1, 0.02, 0.1), w)
    },
    weights = "w",
    exact = list(max_weight = 20)
  ),
  "Error of 5%, 200 lognormal weights" = approximate_case(
    0.05,
    function() wrong_rows(rep(0.05, 200), w = pmin(rlnorm(200), 100)),
    weights = "w",
    exact = list(max_weight = 100)
  ),
  "The same, with errors in proportion to the weights" = approximate_case(
    0.01 * exp(1.5),
    function() {
      w <- pmin(rlnorm(200), 100)
      wrong_rows(0.01 * w, w)
    },
    weights = "w",
    exact = list(max_weight = 100)
  ),
  "Error of 5%, 30 uneven clusters" = approximate_case(
    0.05,
    function() {
      id <- rep(1:30, pmin(ceiling(rlnorm(30, 2)), 100))
      wrong_rows(rbeta(30, 0.25, 4.75)[id], id)
    },
    cluster = "id",
    cluster_cap = 100,
    most = 0.11
  ),
  "A fifth weigh 20 and err 2%, in 250 pairs" = approximate_case(
    (4 * 0.02 + 0.8 * 0.1) / 4.8,
    function() {
      w <- ifelse(runif(500) < 0.2, 20, 1)
      wrong_rows(ifelse(w > 1, 0.02, 0.1), w, id = 1:250)
    },
    weights = "w",
    cluster = "id",
    cluster_cap = 2,
    exact = NULL,
    most = 0.1
  ),
  "RMSE of 200 lognormal prices" = approximate_case(
    exp(13) * sqrt(exp(0.5) - 2 * exp(0.125) + 1),
    function() {
      p <- rlnorm(200, 12)
      data.frame(p, y = p * rlnorm(200, 0, 0.5))
    },
    "rmse",
    exact = NULL,
    most = 0.1
  ),
  "Two models that disagree on 1% of 500 rows" = approximate_case(
    0.006,
    function() {
      u <- runif(500)
      data.frame(y = TRUE, p = u > 0.008, old = u < 0.998)
    },
    baseline = "old"
  ),
  "AUC of 0.95, 20 events in 520 rows" = approximate_case(
    0.95,
    function() {
      y <- rep(c(TRUE, FALSE), c(20, 500))
      data.frame(y, p = plogis(rnorm(520, y * sqrt(2) * qnorm(0.95))))
    },
    "auc"
  ),
  "Log loss, 100 rows, 1.7% events" = approximate_case(
    -0.017 * log(0.017) - 0.983 * log(0.983),
    function() data.frame(p = 0.017, y = runif(100) < 0.017),
    "log_loss",
    exact = NULL
  ),
  "Slope of 1, 150 rows" = approximate_case(
    1,
    function() {
      p <- rbeta(150, 1, 4)
      data.frame(p, y = runif(150) < p)
    },
    "slope",
    exact = NULL
  ),
  "A survey of 20 units of 50, a tenth of which err 60%" = approximate_case(
    0.06,
    function() {
      id <- rep(1:20, each = 50)
      wrong_rows(0.6 * (runif(20) < 0.1)[id], id)
    },
    survey = TRUE,
    exact = NULL
  )
)

# Three risks are equally likely, and the highest alone is flagged.
censored_truths <- local({
  risk <- 1 - exp(-c(0.15, 0.4, 0.9))
  pairs <- outer(risk, 1 - risk)
  c(
    prevalence = mean(risk),
    oe = 1,
    sensitivity = risk[[3]] / sum(risk),
    brier = mean(risk * (1 - risk)),
    auc = (sum(pairs[lower.tri(pairs)]) + sum(diag(pairs)) / 2) / sum(pairs)
  )
})

# The share of runs, each of `n` rows, in which each limit misses.
censored_misses <- function(runs, n = 200, drop = FALSE) {
  rows <- transform(followed_rows(n * runs), run = seq_len(runs))
  truth <- event_by("time", "status", 1)
  if (drop) {
    rows <- rows[rows$status == 1 | rows$time >= 1, ]
  }
  table <- tidy(certify_metrics(
    rows,
    !!truth,
    "risk",
    regions_by("run"),
    require = requirements(!!!names(censored_truths)),
    adjust = "none"
  ))
  rbind(
    below = tapply(table$upper < censored_truths, table$metric, mean),
    above = tapply(table$lower > censored_truths, table$metric, mean)
  )
}

# Ten runs are the regions of one fit, at a delta that leaves each limit 0.05.
ten_limits <- function(case, rows, ...) {
  arguments <- c(case$arguments, list(delta = 0.5, ...))
  if (isTRUE(arguments$survey)) {
    arguments$survey <- NULL
    rows <- survey::svydesign(
      ~id,
      strata = ~run,
      weights = ~1,
      data = rows,
      nest = TRUE
    )
  }
  wanted <- if (is.null(arguments$baseline)) {
    list(certify_metrics, require = requirements(!!case$metric))
  } else {
    list(compare_models)
  }
  fit <- rlang::exec(
    wanted[[1]],
    rows,
    "y",
    "p",
    regions = regions_by("run"),
    !!!wanted[-1],
    !!!arguments
  )
  tidy(fit)[c("lower", "upper")]
}

approximate_misses <- function(case, runs) {
  found <- replicate(runs / 10, simplify = FALSE, {
    rows <- vctrs::vec_rbind(
      !!!replicate(10, case$draw(), FALSE),
      .names_to = "run"
    )
    limits <- ten_limits(case, rows, method = "approximate")
    exact <- if (!is.null(case$exact)) {
      rlang::exec(ten_limits, case, rows, !!!case$exact)
    }
    cbind(
      below = limits$upper < case$truth,
      above = limits$lower > case$truth,
      width = (limits$upper - limits$lower) / (exact$upper - exact$lower)[1:10]
    )
  })
  colMeans(do.call(rbind, found))
}

# Patients at sites of these sizes. The risks average 15%, and a site's true
# observed over expected is the exponential of its `shift`.
site_rows <- function(sizes, shift = 0 * sizes) {
  site <- rep(seq_along(sizes), sizes)
  risk <- rbeta(length(site), 3, 17)
  data.frame(site, risk, y = runif(length(site)) < risk * exp(shift)[site])
}

# Each study gives the chance that a new site lies beyond each limit; the share
# of its own sites that lie beyond one of theirs; and the squared errors of the
# shrunken and the plain estimates. `draw` takes the sites' sizes and shifts.
pooled_misses <- function(
  runs,
  sites,
  sizes,
  spread,
  metric = "oe",
  centre = 0,
  draw = site_rows
) {
  scale <- if (metric == "oe") log else qlogis
  rowMeans(replicate(runs, {
    shift <- rnorm(sites, centre, spread)
    rows <- draw(
      round(exp(runif(sites, log(sizes[[1]]), log(sizes[[2]])))),
      shift
    )
    table <- tidy(pool_regions(certify_metrics(
      rows,
      "y",
      "risk",
      regions_by("site"),
      require = requirements(!!metric),
      adjust = "none"
    )))
    new <- table[sites + 2, ]
    own <- lapply(
      table[seq_len(sites), c("estimate", "unpooled", "lower", "upper")],
      scale
    )
    seen <- is.finite(own$unpooled)
    c(
      below = pnorm(scale(new$lower), centre, spread),
      above = pnorm(scale(new$upper), centre, spread, lower.tail = FALSE),
      site = max(
        mean(shift < own$lower, na.rm = TRUE),
        mean(shift > own$upper, na.rm = TRUE)
      ),
      shrunken = mean((own$estimate - shift)[seen]^2),
      plain = mean((own$unpooled - shift)[seen]^2)
    )
  }))
}

# Every row is an event, so a site's `shift` is the logit of its sensitivity.
flagged_events <- function(sizes, shift) {
  site <- rep(seq_along(sizes), sizes)
  data.frame(site, y = TRUE, risk = runif(length(site)) < plogis(shift)[site])
}
