skip_if_not_installed("survival")

rows <- enrolled_rows()
clean <- risk_by(rows, event_by(time, st, 100))

test_that("a later batch may hold only the values that the fit saw", {
  rows$s <- c("alive", "dead")[rows$st + 1]
  died <- event_by(
    time,
    s,
    100,
    cause = "dead",
    censored = "alive",
    follow_up = could
  )
  wanted <- requirements(sensitivity >= 0.3)
  fit <- certify_metrics(rows, died, p, require = wanted, method = "anytime")
  later <- function(...) {
    transform(enrolled_rows(seed = 2), month = 1, s = c(...)[st + 1])
  }
  expect_refusal(monitor_regions(fit, later("alive", "Dead"), month), "labels")
  expect_refusal(
    monitor_regions(fit, later("alive", "died"), month),
    "event_by",
    "\"died\", which the fit never saw"
  )
  expect_refusal(update(fit, later("living", "dead")), "event_by", "never saw")
  rows$s <- factor(rows$s, c("alive", "dead", "moved"))
  fit <- certify_metrics(rows, died, p, require = wanted)
  moved <- monitor_regions(fit, later("alive", "moved"), month)
  expect_gt(glance(moved)$n_competing, 0)
})

test_that("a code that is absent beside one that is not named is refused", {
  rows$s <- ifelse(rows$st == 1, c("relapse", "death"), "alive")
  read <- function(...) risk_by(rows, event_by(time, s, 100, ...))
  expect_refusal(
    read(cause = c("relapse", "dead"), censored = "alive"),
    "event_by",
    "never holds \"dead\""
  )
  expect_refusal(read(cause = "death", censored = "lost"), "event_by", "lost")
  expect_equal(
    read(cause = c("relapse", "death", "stroke"), censored = "alive"),
    clean
  )
  expect_equal(
    read(cause = "death", censored = character()),
    mean(rows$s == "death" & rows$time <= 100)
  )
})

test_that("value labels come before codes, at first and in later rows", {
  skip_if_not_installed("haven")
  labelled <- function(rows, event, ...) {
    rows$s <- haven::labelled(as.double(rows$st == event), c(...))
    rows
  }
  truth <- event_by(time, s, 100)
  for (names in list(
    c("Event", "Censored"),
    c("Dead", "Alive"),
    c("relapse", "no relapse"),
    c("Not censored", "Censored"),
    c("Progressed", "Progression-free")
  )) {
    backwards <- labelled(rows, 0, stats::setNames(c(0, 1), names))
    expect_refusal(risk_by(backwards, truth), "event_by", "as `cause`")
    expect_equal(
      risk_by(backwards, event_by(time, s, 100, cause = names[1])),
      clean
    )
    expect_equal(risk_by(backwards, event_by(time, s == 0, 100)), clean)
    forwards <- labelled(rows, 1, stats::setNames(c(1, 0), names))
    expect_equal(risk_by(forwards, truth), clean)
  }
  expect_warning(
    suppressWarnings(
      risk_by(labelled(rows, 0, Tot = 0, Lebend = 1), truth),
      "vouch_warning_informative_censoring"
    ),
    "Lebend",
    class = "vouch_warning_event_by"
  )
  fit <- certify_metrics(
    labelled(rows, 1, Alive = 0, Dead = 1),
    event_by(time, s, 100, follow_up = could),
    p,
    require = requirements(prevalence <= 0.5)
  )
  watch <- function(...) {
    later <- labelled(transform(enrolled_rows(seed = 2), month = 1), ...)
    tidy(monitor_regions(fit, later, month))
  }
  expect_equal(watch(0, Dead = 0, Alive = 1), watch(1, Alive = 0, Dead = 1))
  expect_refusal(watch(0, Died = 0, Living = 1), "event_by", "never saw")
})

test_that("nothing turns an event by a horizon into its opposite", {
  truth <- event_by(time, st, 100)
  expect_refusal(risk_by(rows, truth, event = FALSE), "event", "st = 1")
  expect_refusal(calibrate_bins(rows, truth, p, event = 0), "event")
  rows$.pred_0 <- 1 - rows$p
  expect_refusal(certify_curve(rows, truth, .pred_0), "event", "survival")
  expect_equal(risk_by(rows, truth, event = TRUE), clean)
})

test_that("every positive code of CDISC's CNSR is censoring", {
  rows$CNSR <- (1 - rows$st) * 1:2
  expect_equal(risk_by(rows, event_by(time, CNSR == 0, 100)), clean)
  expect_equal(
    risk_by(rows, event_by(time, CNSR, 100, cause = 0, censored = 1:2)),
    clean
  )
  expect_refusal(
    risk_by(rows, event_by(time, CNSR, 100, cause = 0, censored = 1)),
    "event_by",
    "CNSR == 0"
  )
  expect_refusal(
    risk_by(transform(rows, CNSR = 1 - st), event_by(time, CNSR, 100)),
    "event_by"
  )
  expect_warning(
    risk_by(
      transform(rows, why = CNSR),
      event_by(time, why, 100, cause = 0, censored = 1)
    ),
    class = "vouch_warning_competing"
  )
})

test_that("a Surv is read as the survival package reads it", {
  rows$state <- factor(rows$st, 0:1, c("alive", "dead"))
  rows$two <- survival::Surv(rows$time, rows$state)
  rows$many <- survival::Surv(
    rows$time,
    factor(ifelse(rows$st == 1, "dead", c("alive", "lost")))
  )
  for (truth in list(
    event_by(Surv(time, st, type = "right"), horizon = 100),
    event_by(Surv(event = st, time), horizon = 100),
    event_by(Surv(time, st + 1), horizon = 100),
    event_by(Surv(time, state), horizon = 100),
    event_by(two, horizon = 100),
    event_by(two, horizon = 100, cause = "dead", censored = "alive"),
    event_by(many, horizon = 100, cause = "dead", censored = "lost"),
    event_by(many, horizon = 100, cause = "dead", censored = c("alive", "lost"))
  )) {
    expect_equal(risk_by(rows, truth), clean)
  }
  expect_lt(risk_by(rows, event_by(many, horizon = 100, cause = "dead")), clean)
  expect_refusal(event_by(Surv(time, st), st, 100), "argument")
  expect_refusal(event_by(Surv(x, time, st), horizon = 1), "event_by", "entry")
  expect_refusal(
    event_by(Surv(time, st, type = "left"), horizon = 1),
    "event_by"
  )
  expect_refusal(event_by(Surv(time, st, origin = 5), horizon = 1), "event_by")
})

test_that("an inline Surv whose first level is the event is refused", {
  skip_if_not_installed("survival")
  rows <- enrolled_rows()
  for (s in list(
    factor(c("living", "dead")[rows$st + 1]),
    factor(rows$st, 1:0)
  )) {
    rows$s <- s
    expect_refusal(
      risk_by(rows, quote(event_by(Surv(time, s), horizon = 100))),
      "event_by",
      "Say which"
    )
  }
})

test_that("an .eval_time of text, or a name of vouch's, is refused", {
  rows <- enrolled_rows(300)
  certify <- function(rows, estimate) {
    certify_metrics(
      rows,
      event_by(time, st, 100),
      !!estimate,
      require = requirements(oe)
    )
  }
  timed <- transform(rows, .pred_survival = 1 - p, .eval_time = "100")
  expect_refusal(certify(timed, ".pred_survival"), "scores", "eval_time")
  rows$.pred <- rep(
    list(data.frame(.eval_time = factor(100), .pred_survival = 0.5)),
    300
  )
  expect_refusal(certify(rows, ".pred"), "scores", "eval_time")
  expect_refusal(
    certify(transform(timed, .vouch_status = 1), "p"),
    "column",
    "rename"
  )
})
