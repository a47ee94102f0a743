# Studies by design: how often a case-control sample's limits fail, and the true
# power of a planned size.

source("bench/helpers.R")
source("tests/testthat/helper-data.R")
set.seed(1)

# Every sample of so many cases and controls, under a grid of true rates.
worst_failure <- function(sizes, prevalence) {
  samples <- expand.grid(a = 0:sizes[[1]], b = 0:sizes[[2]])
  rates <- stats::plogis(seq(-5, 5, 0.1))
  truths <- expand.grid(hit = rates, alarm = rates)
  binomial <- function(p, k, n) stats::dbinom(k, n, p)
  chance <- outer(truths$hit, samples$a, binomial, sizes[[1]]) *
    outer(truths$alarm, samples$b, binomial, sizes[[2]])
  found <- do.call(
    rbind,
    lapply(seq_len(nrow(samples)), function(i) {
      tidy(certify_metrics(
        flagged_counts(unlist(samples[i, ]), sizes), # nolint
        "y",
        "test",
        counts = "n",
        prevalence = prevalence,
        adjust = "none",
        require = requirements("ppv", "npv", "error")
      ))
    })
  )
  caught <- prevalence * truths$hit
  alarms <- (1 - prevalence) * truths$alarm
  true <- list(
    ppv = caught / (caught + alarms),
    npv = 1 - (prevalence - caught) / (1 - caught - alarms),
    error = prevalence - caught + alarms
  )
  vapply(
    names(true),
    function(name) {
      own <- found[found$metric == name, ]
      max(
        rowSums(chance * outer(true[[name]], own$lower, "<"), na.rm = TRUE),
        rowSums(chance * outer(true[[name]], own$upper, ">"), na.rm = TRUE)
      )
    },
    0
  )
}
for (sizes in list(c(5, 5), c(10, 30), c(25, 25))) {
  cat("The worst chance of failure, with cases and controls:", sizes, "\n")
  print(vapply(c(0.001, 0.05, 0.5), worst_failure, numeric(3), sizes = sizes))
}

caught <- 0.02 * c(0.7, 0.3) * stats::pnorm(1)
ppv <- caught / (caught + 0.98 * c(0.4, 0.6) * stats::pnorm(-1))
flagged <- function(x) 0.02 * stats::pnorm(2 - x) + 0.98 * stats::pnorm(-x)
failed <- replicate(1000, {
  rows <- case_control_rows(100, 200)
  rows$test <- rows$x > 1
  found <- tidy(certify_metrics(
    rows,
    "y",
    "test",
    regions_by("g"),
    require = requirements("ppv"),
    prevalence = 0.02
  ))
  at <- certify_threshold(
    rows,
    "y",
    "x",
    require = requirements("flagged" <= 0.1),
    probability = FALSE,
    prevalence = 0.02
  )$threshold
  c(
    lower = any(found$lower > ppv),
    upper = any(found$upper < ppv),
    threshold = isTRUE(flagged(at) > 0.1)
  )
})
cat("Failures of the PPV's limits in two regions, and of a chosen threshold\n")
print(rowMeans(failed))

wanted <- requirements(
  "sensitivity" >= 0.75,
  "specificity" >= 0.5,
  between("oe", 0.75, 1.33),
  "auc" >= 0.72
)
certify <- function(rows) {
  certify_metrics(
    rows,
    "y",
    "risk",
    regions_by("g"),
    require = wanted,
    threshold = 0.1
  )
}
draw <- function(n) {
  rows <- sim_scores(n, 0.15, 0.8)
  rows$g <- sample.int(3, n, replace = TRUE)
  rows
}
for (turn in 1:5) {
  time <- system.time(plan <- plan_study(certify, draw))[["elapsed"]]
  size <- glance(plan)$n
  fresh <- replicate(1000, glance(certify(draw(size)))$status == "trusted")
  cat(sprintf(
    "Twelve checks: %d rows in %.0f s; power %.3f in fresh studies\n",
    size,
    time,
    mean(fresh)
  ))
}

cat("One rate: plan_labels()'s size, ten plans' sizes, and their exact power\n")
sizes <- replicate(
  10,
  glance(plan_study(
    function(rows) certify_regions(rows, "y", "guess", alpha = 0.1),
    function(n) data.frame(y = TRUE, guess = stats::runif(n) > 0.07)
  ))$n
)
print(plan_labels(0.1, 0.07)$n)
print(sort(sizes))
print(range(stats::pbinom(stats::qbinom(0.05, sizes, 0.1) - 1, sizes, 0.07)))
