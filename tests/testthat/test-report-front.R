# So many rows of a region, of which some are wrong.
erring_rows <- function(n, wrong, g = 1) {
  y <- rep(c(TRUE, FALSE), n / 2)
  data.frame(g, y, guess = xor(y, seq_len(n) <= wrong))
}

accuracy_fit <- function(rows, least, ...) {
  wanted <- rlang::inject(requirements("accuracy" >= !!least))
  certify_metrics(rows, "y", "guess", ..., require = wanted)
}

test_that("a monitor's row has its period, and is never called trusted", {
  fit <- certify_regions(erring_rows(3000, 150), y, guess)
  page <- function(n, wrong) {
    first_page(monitor_regions(fit, erring_rows(n, wrong, 2024), g))
  }
  expect_match(page(100, 12), "Error \\(2024\\) \\| 0.120 .* no alarm \\|")
  expect_no_match(page(100, 12), "Shown to be|\\| trusted")
  expect_match(page(100, 17), "at least 0.111 \\| warning \\|")
  expect_match(page(100, 17), "but its latest period was off target")
  expect_match(page(100, 50), "\\| alarm in 2024 \\|")
  expect_message(
    assert_trusted(monitor_regions(fit, erring_rows(100, 17, 2024), g)),
    "Warning: the last period \\(2024\\) is off target"
  )
})

test_that("the first page says how sure its verdict is, and in what sense", {
  rows <- erring_rows(100, 7)
  page <- function(...) first_page(certify_regions(rows, "y", "guess", ...))
  expect_match(page(delta = 0.5), "which has 50% confidence for each result")
  expect_match(page(method = "conformal"), "holds on average over samples")
  expect_no_match(page(method = "conformal"), "Shown to be")
  expect_match(page(method = "approximate"), "no proved guarantee")
})

test_that("the worst region is one that is off target, and not the smallest", {
  rows <- rbind(
    erring_rows(30000, 0, rep(1:30, each = 1000)),
    erring_rows(1000, 115, 31),
    erring_rows(4, 0, 32)
  )
  page <- first_page(accuracy_fit(rows, 0.9, regions_by(g)))
  expect_match(page, "Accuracy (g = 31)&#42; | 0.885", fixed = TRUE)
})

test_that("no rounding makes a target stronger, or a met one seem missed", {
  expect_match(
    first_page(accuracy_fit(erring_rows(1e5, 0), 0.99995)),
    "at least 0.99995 | at least 0.99997 | trusted",
    fixed = TRUE
  )
  wanted <- requirements(sensitivity >= 2 / 3)
  cut <- certify_threshold(make_people(600), died, risk, require = wanted)
  page <- first_page(cut)
  expect_match(page, "at least 0.6667 | at least 0.6667 | trust", fixed = TRUE)
  expect_match(page, "The threshold was chosen on these rows")
})

test_that("every model has its status, and the reader's name for it", {
  scores <- data.frame(a = 1:200 <= 198, b = 1:200 <= 180, c = 1:200 <= 100)
  wanted <- requirements(accuracy >= 0.75)
  fit <- rank_models(scores, models = a:c, require = wanted)
  page <- first_page(fit, labels = c(a = "Careful"))
  expect_match(page, "of b [^:]* trusted \\| \\| Score of c [^:]* untrusted")
  expect_match(page, "by at least one of the models.*The model Careful meets")
  expect_equal(
    unlist(tidy(fit, conf.int = TRUE)[1, c("conf.low", "conf.high")]),
    binom.test(198, 200)$conf.int,
    ignore_attr = TRUE
  )
  expect_refusal(first_page(fit, labels = c(a = "A", b = "A")), "argument")
})

test_that("the first page has the rule that is signed, and the sample's kind", {
  rows <- withr::with_seed(1, case_control_rows(200, 400))
  fit <- certify_metrics(
    rows,
    y,
    x,
    threshold = 1.25,
    probability = FALSE,
    prevalence = 0.02,
    require = requirements(ppv >= 0.05)
  )
  expect_match(
    first_page(fit, event = "cancer", labels = c(x = "Marker")),
    "case-control sample.* 2% for cancer.*Marker is above 1.25.*\\| Result"
  )
  cutoffs <- certify_cutoffs(make_people(), died, risk, alpha = 0.05)
  expect_match(
    first_page(cutoffs),
    paste("abstains where risk is between", tidy(cutoffs)$abstain_from)
  )
})

test_that("a supporting result is in the table where it fails the verdict", {
  rows <- rbind(erring_rows(4000, 40), erring_rows(200, 80, 2))
  page <- first_page(
    All = accuracy_fit(rows, 0.9),
    supporting = list(Groups = accuracy_fit(rows, 0.9, regions_by(g)))
  )
  expect_match(page, "accuracy \\(g = 2\\) \\| 0.600 [^:]* untrusted")
  expect_no_match(page, "g = 1")
})

test_that("a new site has its prediction interval, and no KS is pooled", {
  skip_if_not_installed("metafor")
  rows <- cbind(make_people(), g = 1:10)
  sites <- function(...) {
    wanted <- requirements(...)
    certify_metrics(rows, "died", "risk", regions_by("g"), require = wanted)
  }
  pooled <- pool_regions(sites(auc >= 0.7))
  new <- utils::tail(tidy(pooled, conf.int = TRUE), 1)
  expect_match(
    first_page(pooled),
    sprintf("prediction interval.*%.3f to %.3f", new$conf.low, new$conf.high)
  )
  expect_refusal(pool_regions(sites(ks >= 0.1)), "combination", "too high")
  expect_false(can_be_pooled(sites(ks >= 0.1)))
})

test_that("a monitor's warning is in the verdict, wherever it stands", {
  fit <- certify_regions(erring_rows(3000, 150), y, guess)
  warned <- monitor_regions(fit, erring_rows(100, 17, 2024), g)
  page <- first_page(fit, supporting = warned)
  expect_match(page, "Trusted, with a warning.*last period .2024. is off")
  expect_no_match(page, "No supporting result is shown to miss")
  open <- certify_regions(erring_rows(100, 8), y, guess)
  expect_no_match(first_page(open, warned), "No target is shown to be missed")
  expect_match(first_page(warned), "[*]Warning")
  quiet <- monitor_regions(fit, erring_rows(100, 5, 2024), g)
  expect_match(first_page(quiet), "[*]No alarm")
})

test_that("the page says what each figure is of", {
  people <- make_people()
  cutoffs <- function(...) {
    first_page(certify_cutoffs(people, "died", "risk", ..., alpha = 0.05))
  }
  expect_match(cutoffs(target = "coverage"), "abstention counts as no mistake")
  expect_no_match(cutoffs(regions(age < 50)), "abstains where")
  wanted <- requirements(between(flagged, 0, 0.9), accuracy)
  people$old <- people$age > 70
  fits <- list(
    A = certify_metrics(people, died, risk, require = wanted),
    B = certify_metrics(people, old, risk, require = wanted)
  )
  page <- first_page(!!!fits)
  expect_match(page, "A: The event is died = TRUE. B: The event is old = TRUE")
  expect_match(page, "95% confidence for each end of each result")
  expect_refusal(first_page(!!!fits, event = "death"), "argument", "have 2")
})

test_that("the root of a share does not get a share's standard error", {
  rows <- data.frame(y = rep(0:1, 500))
  rows$guess <- ifelse(1:1000 %% 200 == 0, 1 - rows$y, rows$y)
  fit <- certify_metrics(
    rows,
    amount(y, range = 0:1),
    guess,
    require = requirements(rmse)
  )
  squares <- (rows$y - rows$guess)^2
  expect_equal(
    tidy(fit, conf.int = TRUE)$std.error,
    sd(squares) / sqrt(1000) / (2 * sqrt(mean(squares)))
  )
})

test_that("a metric's label is used in every part of a report", {
  withr::local_options(knitr.in.progress = TRUE)
  people <- make_people(600)
  body <- function(fit, labels) {
    report <- worded_report(trust_report(fit, labels = labels))
    figure <- withr::local_tempfile(fileext = ".png")
    c(
      front = paste(front_page(report), collapse = " "),
      section = paste(
        fit_section(report$all[[1]], report$words[[1]], figure),
        collapse = " "
      )
    )
  }
  wanted <- requirements(between(oe, 0.99, 1.01))
  ratio <- certify_metrics(people, died, risk, require = wanted)
  text <- body(ratio, c(oe = "Mortality ratio"))
  expect_match(text, "| Mortality ratio", fixed = TRUE)
  expect_no_match(text, "observed / expected")
  missed <- certify_regions(people, died, risk, metric = "false_negative")
  text <- body(missed, c(false_negative = "Deaths missed"))
  expect_match(text, "| Deaths missed", fixed = TRUE)
  expect_no_match(text, "missed events")
})

test_that("a column's label does not rename a metric of the same name", {
  rows <- erring_rows(400, 20, 1:2)
  rows$flagged <- rows$guess
  fit <- compare_groups(rows, y, flagged, regions_by(g), metric = "flagged")
  page <- first_page(fit, labels = c(flagged = "Approved"))
  expect_match(page, "hare with Approved: yes")
  wanted <- requirements("flagged")
  other <- certify_metrics(rows, y, guess, require = wanted)
  page <- first_page(A = fit, B = other, labels = c(flagged = "Approved"))
  expect_match(page, "B&#58; share flagged")
  rows$flagged <- rows$g == 1
  fit <- certify_metrics(rows, y, guess, regions_by(flagged), require = wanted)
  page <- first_page(fit, labels = c(flagged = "Urgent"))
  expect_match(page, "Share flagged (Urgent: yes)", fixed = TRUE)
})

test_that("a user's own metric is not called by a known one's words", {
  wanted <- requirements(
    oe = mean_of(age / 100, c(0, 1)) <= 0.1,
    ks = mean_of(age / 100, c(0, 1)) <= 0.9,
    auc = mean_of(age / 1000, c(0, 1)) <= 0.9
  )
  people <- make_people(600)
  fit <- certify_metrics(people, died, risk, require = wanted)
  monitor <- monitor_regions(fit, transform(people, month = 1), month)
  for (text in c(first_page(fit), first_page(monitor), printed(summary(fit)))) {
    expect_match(text, "\\b[Kk]s\\b")
    expect_no_match(text, "KS|AUC|/ expected")
  }
  people$site <- 1:6
  sites <- certify_metrics(
    people,
    died,
    risk,
    regions_by(site),
    require = wanted
  )
  expect_setequal(tidy(pool_regions(sites))$metric, c("oe", "ks", "auc"))
})

test_that("an event's name keeps its horizon, and names only one event", {
  rows <- withr::with_seed(1, followed_rows(600))
  wanted <- requirements(auc >= 0.5)
  fit_by <- function(horizon) {
    certify_metrics(
      rows,
      event_by(time, status, horizon),
      risk,
      require = wanted
    )
  }
  expect_match(
    first_page(fit_by(0.5), fit_by(1.5), event = "death"),
    "death \\(by time 0.5\\).*death \\(by time 1.5\\)"
  )
  other <- certify_metrics(make_people(300), died, risk, require = wanted)
  expect_refusal(
    first_page(fit_by(1), other, event = "death"),
    "argument",
    "names one event"
  )
})
