# Many models: what a ranking decides, how often it errs, and what it costs.

source("bench/helpers.R")
source("tests/testthat/helper-models.R")
set.seed(1)

errors <- c(10, 10.5, 12, 12.5, 13, 14, 15, 16) / 100
left <- replicate(300, {
  table <- tidy(rank_models(rival_rows(2000, errors), "y", !"y"))
  c(
    paired = sum(!table$finding %in% "worse"),
    unpaired = sum(table$lower <= min(table$upper)),
    best_lost = table$finding[[1]] %in% "worse"
  )
})
cat("Of eight models, those not called worse\n")
print(rowMeans(left))

wanted <- requirements("error" <= 0.1)
wrong <- replicate(1000, {
  rows <- rival_rows(2000, 0.1 + 1e-6 * 1:8)
  fit <- rank_models(rows, "y", !"y", require = wanted)
  finding <- tidy(fit)$finding
  winner <- names(which.max(colMeans(rows[-1])))
  alone <- certify_metrics(rows, "y", !!winner, require = wanted)
  c(
    certified = glance(fit)$status == "trusted",
    naive_certified = glance(alone)$status == "trusted",
    misranked = finding[[1]] %in% "worse" || "best" %in% finding[-1],
    naive_better = tidy(compare_models(rows, "y", !!winner, "m1"))$better,
    some_worse = "worse" %in% finding
  )
})
cat("Eight models that are alike, and just fail\n")
print(rowMeans(wrong))

for (questions in c(100, 400)) {
  found <- replicate(300, {
    labelled <- judged_questions(questions)
    pool <- judged_questions(3000 - questions, first = questions)
    gap <- function(...) {
      fit <- rank_models(labelled, models = c("a", "b"), cluster = "id", ...)
      unlist(tidy(fit)[2, c("gap_lower", "gap_upper")], use.names = FALSE)
    }
    judged <- function(...) {
      gap(proxy = c("ja", "jb"), unlabelled = pool[c("id", "ja", "jb")], ...)
    }
    tuned <- judged(method = "approximate")
    c(
      over_ppi = diff(tuned) / ppi_width(labelled, pool),
      below = tuned[[1]] > 0.05,
      above = tuned[[2]] < 0.05,
      exact_over_no_judge = diff(judged()) / diff(gap())
    )
  })
  cat("A judge, with labelled questions:", questions, "\n")
  print(rowMeans(found))
}

rows <- rival_rows(1e5, seq(0.1, 0.15, length.out = 50))
race(
  "50 models on 1e5 rows, against 50 fits of two columns each",
  function() rank_models(rows, "y", !"y"),
  function() {
    for (name in names(rows)[-1]) {
      certify_metrics(rows[c("y", name)], "y", !!name, require = wanted)
    }
  }
)
few <- rival_rows(1e5, errors)
many <- rival_rows(1e6, errors)
race(
  "Eight models on 1e6 rows, against 1e5",
  function() rank_models(many, "y", !"y"),
  function() rank_models(few, "y", !"y")
)
scores <- data.frame(y = stats::runif(1e4) < 0.3)
scores[paste0("m", 1:20)] <- stats::plogis(stats::rnorm(2e5, scores$y))
for (metric in c("brier", "auc")) {
  report(
    paste("Seconds for 20 models on 1e4 rows, by", metric),
    seconds(function() rank_models(scores, "y", !"y", metric = metric))
  )
}
