skip_if_not_installed("survival")

rows <- withr::with_seed(1, followed_rows(500, competing = 0.2))
rows$died <- rows$status == 1
figures <- function(truth, data = rows, estimate = "risk") {
  tidy(certify_metrics(data, !!truth, !!estimate, require = requirements("oe")))
}
clean <- figures(event_by(time, died, 1))

test_that("a status in any coding gives the same, once it is named", {
  coded <- transform(
    rows,
    two = died + 1,
    cnsr = 1 - died,
    text = ifelse(died, "d\u00e9c\u00e8s", "alive"),
    level = factor(died + 0)
  )
  coded$spss <- haven::labelled(coded$two, c(alive = 1, dead = 2))
  coded$surv <- survival::Surv(coded$time, coded$died)
  for (truth in list(
    event_by(time, two, 1, cause = 2, censored = 1),
    event_by(time, cnsr, 1, cause = 0, censored = 1),
    event_by(time, cnsr, 1, censored = 1),
    event_by(time, text, 1, cause = "d\u00e9c\u00e8s", censored = "alive"),
    event_by("time", "level", 1),
    event_by(time, spss, 1, cause = "dead", censored = "alive"),
    event_by(time * 12, status == 1, 12),
    event_by(surv, horizon = 1),
    event_by(survival::Surv(time, died), horizon = 1)
  )) {
    expect_equal(figures(truth, coded), clean)
  }
  for (truth in list(
    event_by(time, two, 1),
    event_by(time, status, 1, cause = 1),
    event_by(time, text, 1, cause = "dead", censored = "alive"),
    event_by(time, two, 1, cause = 2, censored = 2)
  )) {
    expect_refusal(figures(truth, coded), "event_by", "Say which value")
  }
  expect_refusal(
    figures(event_by(time, text, 1, cause = "x", censored = "Alive"), coded),
    "labels"
  )
  expect_refusal(
    figures(event_by(time, status, 1, cause = 1, censored = 9)),
    "event_by",
    "never holds"
  )
  expect_refusal(certify_regions(coded, surv, risk), "column", "event_by")
})

test_that("the fit says what it took for the event, and counts each ending", {
  rows$surv <- survival::Surv(
    rows$time,
    factor(rows$status, 0:2, c("none", "relapse", "death"))
  )
  fit <- certify_regions(
    rows,
    event_by(surv, horizon = 1, cause = "death"),
    risk
  )
  early <- table(rows$status[rows$time <= 1])
  expect_equal(
    unlist(glance(fit)[c("n_censored", "n_competing", "n_events")]),
    c(early),
    ignore_attr = TRUE
  )
  expect_equal(glance(fit)$n_followed, sum(rows$time > 1))
  short <- paste(capture.output(print(fit)), collapse = " ")
  expect_match(short, "says nothing.*The event is surv = death by time 1")
  expect_refusal(figures(event_by(surv, horizon = 1), rows), "event_by")
})

test_that("at the horizon, an event counts and a censored row is complete", {
  edge <- data.frame(t = c(0, 5, 5, 6, 7), s = c(1, 1, 0, 1, 0), risk = 0.4)
  fit <- certify_metrics(
    edge,
    event_by(t, s, 5),
    risk,
    require = requirements(oe)
  )
  expect_equal(tidy(fit)$estimate, 1)
  expect_equal(glance(fit)$guarantee, "finite-sample")
})

test_that("times keep their units, and wrong ones are refused", {
  timed <- transform(rows, t = as.difftime(time * 70, units = "days"))
  weeks <- as.difftime(10, units = "weeks")
  expect_equal(figures(event_by(t, died, weeks), timed), clean)
  expect_equal(figures(event_by(t, died, 70), timed), clean)
  days <- transform(rows, time = ceiling(time * 365.25))
  expect_refusal(figures(event_by(time, died, 1), days), "event_by", "2 to 731")
  expect_refusal(figures(event_by(time, died, 3)), "event_by", "runs from")
  expect_refusal(figures(event_by(time - 1, died, 0.5)), "event_by", "negative")
  expect_refusal(figures(event_by(time, died, weeks)), "argument", "horizon")
  expect_refusal(event_by(time, died), "argument", "horizon")
  rows$surv <- survival::Surv(rows$time / 2, rows$time, rows$died)
  expect_refusal(
    figures(event_by(surv, horizon = 1), rows),
    "event_by",
    "entry"
  )
  rows$died[3] <- NA
  expect_refusal(figures(event_by(time, died, 1), rows), "missing", "row 3")
  expect_refusal(
    certify_regions(rows, event_by(time, died, 1), risk, regions(time > 1)),
    "region_on_truth"
  )
})

test_that("with follow_up the rows are plain, for every verb", {
  truth <- event_by(
    time,
    status,
    1,
    cause = 1,
    censored = 0,
    follow_up = chance
  )
  rows$month <- rep(1:2, each = 250)
  kept <- transform(rows[rows$chance >= 1, ], y = status == 1 & time <= 1)
  verbs <- list(
    certify_regions,
    certify_metrics,
    certify_cutoffs,
    certify_sets,
    calibrate_bins,
    calibrate_venn,
    certify_curve,
    function(...) calibrate_online(..., breaks = 0:2 / 2),
    function(...) discover_regions(..., features = "month")
  )
  for (verb in verbs) {
    fit <- withr::with_seed(1, verb(rows, !!truth, "risk"))
    expect_equal(tidy(fit), tidy(withr::with_seed(1, verb(kept, "y", "risk"))))
  }
  expect_match(printed(fit), paste("so long:", 500 - nrow(kept), "rows"))
  fit <- certify_regions(rows, truth, risk, alpha = 0.6)
  expect_equal(sum(tidy(monitor_regions(fit, rows, month))$n), nrow(kept))
  lost <- event_by(time, died, 1, follow_up = chance)
  expect_refusal(figures(lost), "censored", "ended censored")
})

test_that("follow_up splits no cluster, and is not the observed time", {
  truth <- event_by(
    time,
    status,
    1,
    cause = 1,
    censored = 0,
    follow_up = chance
  )
  rows$pair <- rep(1:250, each = 2)
  rows$entry <- match(round(rows$chance, 2), unique(round(rows$chance, 2))) +
    1e3 * (rows$chance >= 1)
  tables <- list(rows)
  if (rlang::is_installed(c("RSQLite", "dbplyr"))) {
    con <- withr::local_db_connection(DBI::dbConnect(RSQLite::SQLite()))
    tables[[2]] <- dplyr::copy_to(con, rows, "rows")
  }
  for (table in tables) {
    expect_refusal(
      certify_regions(table, truth, risk, cluster = pair),
      "combination",
      "only some rows"
    )
    fit <- certify_regions(table, truth, risk, cluster = entry)
    expect_equal(tidy(fit)$n, sum(rows$chance >= 1))
    expect_refusal(
      certify_regions(table, event_by(time, died, 1, follow_up = time), risk),
      "event_by",
      "never longer"
    )
  }
})

test_that("what cannot allow for censoring points to follow_up", {
  truth <- event_by(time, died, 1)
  fit <- certify_regions(rows, truth, risk, alpha = 0.6)
  expect_refusal(monitor_regions(fit, rows, status), "censored", "follow_up")
  expect_refusal(certify_sets(rows, truth, risk), "censored", "follow_up")
  expect_refusal(calibrate_venn(rows, truth, risk), "censored", "follow_up")
  expect_refusal(
    certify_regions(rows, truth, risk, method = "anytime"),
    "censored",
    "anytime"
  )
  expect_refusal(
    learn_monotone(rows, event_by(time, died, 1) ~ risk),
    "combination",
    "follow_up"
  )
})

test_that("tidymodels' predictions of survival are read as they come", {
  truth <- event_by(time, died, 1)
  rows$.pred <- lapply(rows$risk, function(risk) {
    data.frame(.eval_time = c(0.5, 1), .pred_survival = c(1, 1 - risk))
  })
  long <- cbind(rows[rep(1:500, each = 2), 1:5], do.call(rbind, rows$.pred))
  expect_equal(figures(truth, rows, ".pred"), clean)
  expect_equal(figures(truth, long, ".pred_survival"), clean)
  expect_refusal(
    figures(event_by(time, died, 0.7), rows, ".pred"),
    "event_by",
    "eval_time"
  )
  fit <- certify_regions(rows, truth, .pred, alpha = 0.6)
  expect_equal(
    predict(fit, rows[".pred"])$.pred_class == "TRUE",
    rows$risk > 0.5
  )
  rows$.pred[[2]]$.eval_time <- 1
  expect_refusal(figures(truth, rows, ".pred"), "event_by", "once")
})

test_that("each row has its own prediction of survival, or is missing", {
  truth <- event_by(time, died, 1)
  rows$.pred <- lapply(rows$risk, function(risk) {
    data.frame(.eval_time = c(0.5, 1), .pred_survival = c(1, 1 - risk))
  })
  long <- cbind(rows[rep(1:500, each = 2), 1:5], do.call(rbind, rows$.pred))
  rows$.pred[[2]]$.pred_survival <- NULL
  rows$.pred[[3]]$.eval_time <- NULL
  rows$.pred[[4]]$.eval_time[[2]] <- NA
  long$.eval_time[2 * 2:4] <- NA
  expected <- certify_regions(rows[-(2:4), ], truth, risk)
  for (case in list(list(rows, ".pred"), list(long, ".pred_survival"))) {
    expect_refusal(
      certify_regions(case[[1]], truth, !!case[[2]]),
      "missing",
      "3 rows"
    )
    fit <- certify_regions(case[[1]], truth, !!case[[2]], na_rm = TRUE)
    expect_equal(tidy(fit), tidy(expected))
    expect_equal(glance(fit)$n_dropped, 3)
  }
  expect_refusal(figures(truth, long), "event_by", "once for each row")
  rows$.pred_hazard <- rows$risk
  rows$.pred <- lapply(rows$risk, function(x) {
    data.frame(.eval_time = 1, .pred_hazard = x)
  })
  expect_refusal(figures(truth, rows, ".pred"), "event_by", "not a risk")
  expect_refusal(figures(truth, rows, ".pred_hazard"), "event_by", "not a risk")
})
