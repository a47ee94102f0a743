# Does discovery answer the good rows and leave out the bad ones?

source("bench/helpers.R")

planted <- list(
  step = function(x) ifelse(x$x1 > 0.8, 0.35, 0.01),
  cubic = function(x) 0.3 * x$x1^3,
  corner = function(x) ifelse(x$x1 > 0.6 & x$x2 > 0.6, 0.4, 0.02),
  band = function(x) ifelse(abs(x$x3 - 0.5) < 0.06, 0.45, 0.03),
  "thin band" = function(x) ifelse(abs(x$x3 - 0.3) < 0.02, 0.5, 0.03),
  hole = function(x) {
    ifelse(pmax(abs(x$x1 - 0.5), abs(x$x2 - 0.5)) < 0.15, 0.45, 0.02)
  },
  "small box" = function(x) {
    ifelse(pmax(abs(x$x1 - 0.4), abs(x$x2 - 0.6)) < 0.08, 0.55, 0.02)
  },
  diagonal = function(x) ifelse(x$x1 + x$x2 > 1.4, 0.35, 0.02)
)

uniform_rows <- function(n) {
  stats::setNames(
    as.data.frame(matrix(stats::runif(6 * n), n)),
    paste0("x", 1:6)
  )
}

answered_shares <- function(seed, error) {
  set.seed(seed)
  rows <- uniform_rows(1e4)
  rows$y <- TRUE
  rows$guess <- stats::runif(1e4) > error(rows)
  fresh <- cbind(uniform_rows(2e4), guess = TRUE)
  answered <- predict(
    discover_regions(rows, "y", "guess", 1:6),
    fresh
  )$.status ==
    "trusted"
  c(mean(answered[error(fresh) <= 0.1]), mean(answered[error(fresh) > 0.2]))
}

for (name in names(planted)) {
  shares <- rowMeans(sapply(1:20, answered_shares, planted[[name]]))
  report(paste("Planted", name, "- good rows answered"), shares[[1]])
  report("  bad rows answered", shares[[2]])
}

diamonds <- dataset("diamonds", "ggplot2")
churn <- dataset("mlc_churn", "modeldata")
tasks <- list(
  diamonds = labelled(diamonds, diamonds$cut == "Ideal", "cut"),
  mlc_churn = labelled(churn, churn$churn == "yes", c("churn", "state"))
)

# The lowest or highest fifth by one feature, or a category that holds a fifth.
worst_slice <- function(rows, features) {
  wrong <- (rows$p > 0.5) != rows$label
  max(unlist(lapply(rows[features], function(x) {
    if (!is.numeric(x)) {
      return(tapply(wrong, x, mean)[table(x) >= length(x) / 5])
    }
    ends <- stats::quantile(x, c(0.2, 0.8))
    c(mean(wrong[x <= ends[[1]]]), mean(wrong[x >= ends[[2]]]))
  })))
}

real_shares <- function(seed, rows, ...) {
  parts <- scored_parts(rows, seed)
  features <- setdiff(names(rows), "label")
  fit <- discover_regions(
    parts$holdout,
    "label",
    "p",
    tidyselect::all_of(features),
    ...
  )
  answered <- parts$fresh[predict(fit, parts$fresh)$.status == "trusted", ]
  c(
    nrow(answered) / nrow(parts$fresh),
    if (nrow(answered) > 0) worst_slice(answered, features) else NA
  )
}

settings <- list(
  clean = list(),
  "min_slice 0.2" = list(min_slice = 0.2),
  largest = list(goal = "largest")
)
for (setting in names(settings)) {
  found <- sapply(tasks, function(rows) {
    runs <- do.call(
      sapply,
      c(list(1:10, real_shares, rows), settings[[setting]])
    )
    rowMeans(runs, na.rm = TRUE)
  })
  for (name in names(tasks)) {
    report(paste0(name, ", ", setting, " - share"), found[1, name])
    report("  worst slice", found[2, name])
  }
  report(paste("Mean share,", setting), mean(found[1, ]))
}

lost <- vapply(
  1:1000,
  function(seed) {
    set.seed(seed)
    rows <- data.frame(group = rep(c("a", "b", "c"), each = 500), y = TRUE)
    rows$guess <- stats::runif(1500) > rep(c(0.01, 0.1, 0.2), each = 500)
    glance(discover_regions(rows, "y", "guess", "group"))$n_trusted == 0
  },
  NA
)
report("Three plain groups - runs that find nothing", mean(lost))
