# Monitors with late labels, and two samples: what they decide, how often they
# err, and what they cost.

source("bench/helpers.R")
set.seed(1)

# The error rate is just at the target. Errors are reported at once, and so is
# all of a month that looks bad; the other labels never come, or come last.
counted <- function(errors, right, month = 1) {
  data.frame(
    y = 0:1 > 0,
    guess = TRUE,
    k = c(rbind(errors, right)),
    month = rep(month, each = 2)
  )
}
fit <- certify_regions(counted(10, 990), "y", "guess", counts = "k")
alarmed <- function(watch) any(tidy(watch)$alarm)
found <- replicate(1000, {
  errors <- stats::rbinom(24, 500, 0.1)
  late <- 100 * (errors <= 50)
  early <- counted(errors, 500 - errors - late, 1:24)
  unknown <- data.frame(y = NA, guess = TRUE, k = late, month = 1:24)
  whole <- counted(errors, 500 - errors, 1:24)
  watch_of <- function(rows) monitor_regions(fit, rows, "month", horizon = 24)
  waiting <- watch_of(rbind(early, unknown))
  on_time <- watch_of(whole)
  finished <- update(waiting, whole)
  c(
    on_time = alarmed(on_time),
    late = alarmed(waiting) || alarmed(finished),
    same = isTRUE(all.equal(tidy(finished), tidy(on_time))),
    early_labels = alarmed(watch_of(early))
  )
})
cat("False alarms in 24 months\n")
print(rowMeans(found))

normal_rows <- function(n, features) {
  as.data.frame(replicate(features, stats::rnorm(n)))
}
for (n in c(2000, 1000, 500)) {
  found <- replicate(200, {
    old <- normal_rows(n, 10)
    new <- normal_rows(n, 10)
    verdict <- function(new) glance(compare_samples(new, old, 1:10))$status
    c(
      alike_trusted = verdict(new) == "trusted",
      shifted_untrusted = verdict(replace(new, 1, new[1] + 0.5)) == "untrusted"
    )
  })
  cat("Two samples of", n, "rows and 10 features\n")
  print(rowMeans(found))
}

# The gap is the tolerance at one cut, at every cut, or in each of 8 categories.
hardest <- list(
  one_cut = function(n, new) stats::rbinom(n, 1, 0.45 + 0.1 * new),
  every_cut = function(n, new) stats::runif(n) + 0.1 * new,
  categories = function(n, new) {
    sample(
      letters[1:8],
      n,
      TRUE,
      0.125 + rep(c(-0.05, 0.05), 4) * (2 * new - 1)
    )
  }
)
cat("A shift of just the tolerance\n")
print(vapply(
  hardest,
  function(draw) {
    status <- replicate(1000, {
      both <- lapply(1:0, function(new) data.frame(x = draw(2000, new)))
      glance(compare_samples(both[[1]], both[[2]], "x"))$status
    })
    c(
      trusted = mean(status == "trusted"),
      untrusted = mean(status == "untrusted")
    )
  },
  c(0, 0)
))

new <- cbind(normal_rows(1e6, 20), month = rep_len(1:12, 1e6))
by_hand <- function(new, old, time = NULL) {
  for (name in names(old)) {
    cuts <- c(-Inf, stats::quantile(old[[name]], 1:9 / 10), Inf)
    count <- function(rows, by) {
      table <- data.table::setDT(c(
        list(bin = cut(rows[[name]], cuts)),
        rows[by]
      ))
      table[, .N, by = names(table)] # nolint: object_usage_linter.
    }
    count(new, time)
    count(old, NULL)
  }
}
for (size in c(1e6, 1e4)) {
  old <- normal_rows(size, 20)
  for (time in list(NULL, "month")) {
    race(
      paste(
        "1e6 rows of 20 features against",
        size,
        "by",
        c(time, "nothing")[[1]]
      ),
      function() compare_samples(new, old, 1:20, time = !!time),
      function() by_hand(new, old, time),
      3
    )
  }
}
few <- new[1:1e5, ]
race(
  "1e6 rows, against 1e5",
  function() compare_samples(new, old, 1:20),
  function() compare_samples(few, old, 1:20)
)
