# Usage: Rscript bench/bench-scaling.R [pattern]

# Time and peak memory at ten times the rows. Memory is read from Linux's /proc.

source("bench/helpers.R")

resident_mb <- function(field) {
  line <- grep(field, readLines("/proc/self/status"), value = TRUE)
  as.numeric(gsub("\\D", "", line)) / 1024
}
size_mb <- function(x) as.numeric(utils::object.size(x)) / 2^20

flat <- function(n) {
  rows <- data.frame(a = stats::runif(n), b = stats::runif(n))
  rows$y <- as.integer(stats::runif(n) < (rows$a + rows$b) / 2)
  rows
}
with_predictions <- function(fit, rows) list(fit, predict(fit, rows))
few <- sim_threshold(100, noise = 0)
sensitive <- requirements(sensitivity >= 0.9)

# Each job makes just the columns that it uses.
jobs <- list(
  certify_regions = list(scored_rows, function(rows) {
    with_predictions(certify_regions(rows, "y", "p", regions_by("group")), rows)
  }),
  clustered = list(
    function(n) {
      cbind(scored_rows(n), id = sample.int(n / 5, n, replace = TRUE))
    },
    function(rows) {
      certify_regions(rows, "y", "p", regions_by("group"), cluster = "id")
    }
  ),
  certify_metrics = list(scored_rows, function(rows) {
    certify_metrics(
      rows,
      "y",
      "p",
      regions_by("group"),
      require = requirements("sensitivity", "brier", "oe", "auc")
    )
  }),
  certify_threshold = list(function(n) flat(n)[-2], function(rows) {
    certify_threshold(rows, "y", "a", require = sensitive)
  }),
  certify_curve = list(function(n) flat(n)[-2], function(rows) {
    certify_curve(rows, "y", "a")
  }),
  censored = list(
    function(n) cbind(flat(n)[-2], time = stats::rexp(n)),
    function(rows) {
      certify_metrics(
        rows,
        event_by("time", "y", 1),
        "a",
        require = requirements("oe", "brier", "auc")
      )
    }
  ),
  certify_intervals = list(
    function(n) transform(scored_rows(n), y = stats::rnorm(n)),
    function(rows) {
      fit <- certify_intervals(rows, "y", "p", regions_by("group"))
      with_predictions(fit, rows)
    }
  ),
  scan_regions = list(wide_rows, function(rows) {
    scan_regions(rows, "y", "p", 1:20)
  }),
  certify_sets = list(function(n) many_labels(n / 10, 20), function(rows) {
    with_predictions(certify_sets(rows, "y", 1:20), rows)
  }),
  calibrate_venn = list(function(n) flat(n)[-2], function(rows) {
    with_predictions(calibrate_venn(rows, "y", "a"), rows)
  }),
  certify_cutoffs = list(scored_rows, function(rows) {
    with_predictions(certify_cutoffs(rows, "y", "p", regions_by("group")), rows)
  }),
  calibrate_bins = list(function(n) flat(n)[-2], function(rows) {
    with_predictions(calibrate_bins(rows, "y", "a", bins = 15), rows)
  }),
  learn_monotone = list(function(n) flat(n)[-2], function(rows) {
    with_predictions(learn_monotone(rows, y ~ a), rows)
  }),
  learn_lipschitz = list(flat, function(rows) {
    with_predictions(learn_lipschitz(rows, y ~ a + b, 1.5), rows)
  }),
  learn_label_sets = list(
    function(n) data.frame(x = stats::runif(10 * n)),
    function(pool) {
      learn_label_sets(
        few,
        y ~ x,
        class_thresholds(),
        regions(.data$x <= 0.01), # nolint
        method = "decisiveness",
        unlabelled = pool,
        approx_error = 0.001
      )
    }
  ),
  discover_regions = list(wide_rows, function(rows) {
    discover_regions(rows, "y", "p", 1:20)
  })
)

measure <- function(job, n) {
  set.seed(1)
  job[[2]](job[[1]](1e4))
  rows <- job[[1]](n)
  gc()
  writeLines("5", "/proc/self/clear_refs")
  before <- resident_mb("VmRSS")
  result <- size_mb(job[[2]](rows))
  extra <- resident_mb("VmHWM") - before - result
  times <- replicate(3, system.time(job[[2]](rows))[["elapsed"]])
  c(time = stats::median(times), memory = extra / size_mb(rows))
}

for (name in grep(c(commandArgs(TRUE), "")[[1]], names(jobs), value = TRUE)) {
  # A process each, so that one job's heap does not serve the next.
  sizes <- lapply(c(1e6, 1e7), function(n) {
    parallel::mccollect(parallel::mcparallel(measure(jobs[[name]], n)))[[1]]
  })
  times <- vapply(sizes, `[[`, 0, "time")
  cat(sprintf("%s: %.2f s, then %.2f s\n", name, times[[1]], times[[2]]))
  report("  growth in time", times[[2]] / times[[1]])
  report(
    "  peak memory beyond the result, over the columns",
    sizes[[2]][["memory"]]
  )
}
