source("bench/helpers.R")
set.seed(1)

noisy <- function(label) xor(label, stats::runif(length(label)) < 0.001)

example_one <- function(pool) {
  rows <- data.frame(x = stats::runif(100))
  rows$y <- noisy(rows$x > 0.5)
  suppressWarnings(learn_label_sets(
    rows,
    y ~ x,
    class_thresholds("increasing"),
    regions(.data$x <= 0.01), # nolint
    method = "decisiveness",
    unlabelled = pool,
    approx_error = 0.001,
    alpha = 0.15,
    delta = 0.15
  ))
}

trusted <- replicate(1000, {
  glance(example_one(data.frame(x = stats::runif(2e4))))$n_trusted
})
report("Example 1, 2e4 unlabelled rows, share of runs", mean(trusted))

pool <- data.frame(x = stats::runif(1e7))
race(
  "Example 1, 1e7 unlabelled rows",
  function() example_one(pool),
  function() sort(pool$x)
)

for (d in c(2, 5)) {
  cube <- function(n) as.data.frame(matrix(stats::runif(n * d), n))
  corner <- stats::quantile(rowSums(cube(1e6)), 0.02, names = FALSE)
  runs <- replicate(20, {
    rows <- cube(2000)
    rows$y <- noisy(rowMeans(rows) > 0.5)
    rows$total <- rowSums(rows[1:d])
    pool <- cube(1e5)
    pool$total <- rowSums(pool)
    time <- system.time(
      fit <- learn_label_sets(
        rows,
        y ~ . - total,
        class_halfspaces(),
        regions(total <= corner),
        method = "decisiveness",
        unlabelled = pool,
        approx_error = 0.001
      )
    )
    c(tidy(fit)$error_upper, time[["elapsed"]])
  })
  name <- paste("Halfspaces, d =", d)
  report(paste0(name, ", median bound"), stats::median(runs[1, ]))
  report(
    paste0(name, ", share of runs at most 0.1"),
    mean(runs[1, ] <= 0.1)
  )
  report(paste0(name, ", seconds"), stats::median(runs[2, ]))
}
