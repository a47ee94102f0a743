people <- make_people(200)

test_that("scores on the wrong scale name the likely cause", {
  refused <- function(risk, cause) {
    people$risk <- risk
    expect_refusal(certify_regions(people, died, risk), "scores", cause)
  }
  refused(100 * people$risk, "divide it by 100")
  refused(round(100 * people$risk), "divide it by 100")
  refused(qlogis(people$risk), "log-odds")
  refused(sub(".", ",", round(people$risk, 2), fixed = TRUE), "decimal commas")
  refused(paste0(round(100 * people$risk), "%"), "percentages")
  refused(c("n/a", people$risk[-1]), "na.strings")
})

test_that("counts must be whole", {
  for (bad in c(-1, 0.5, NA, Inf)) {
    people$w <- c(1, 1, bad, rep(1, 197))
    expect_refusal(
      certify_regions(people, died, risk, counts = w),
      "counts",
      "in row 3"
    )
  }
})

test_that("no row is dropped silently", {
  people$risk[c(4, 9)] <- NA
  people$died <- replace(as.character(people$died), 11, "")
  expect_refusal(
    certify_regions(people, died, risk),
    "missing",
    "3 rows.*4, 9, 11"
  )
  fit <- certify_regions(people, died, risk, na_rm = TRUE)
  expect_equal(unlist(glance(fit)[1:2]), c(n = 197, n_dropped = 3))
  expect_match(printed(fit), "missing values: 3 rows")
  people$risk[20] <- 7
  expect_refusal(
    certify_regions(people, died, risk, na_rm = TRUE),
    "scores",
    "in row 20"
  )
  expect_refusal(certify_regions(people[0, ], died, risk), "empty")
})

test_that("columns are bare names, strings or selections", {
  expected <- certify_regions(people, died, risk)
  name <- "risk"
  expect_equal(certify_regions(people, "died", name), expected)
  expect_equal(
    certify_regions(people, died, tidyselect::all_of(name)),
    expected
  )
  people$risk <- matrix(people$risk)
  expect_equal(certify_regions(people, died, risk), expected)
  expect_refusal(certify_regions(people, dead, risk), "column", "dead")
  expect_refusal(certify_regions(people, died, c(age, risk)), "column")
  expect_refusal(certify_regions(people, died, died), "column")
  expect_refusal(certify_regions(people, died), "argument", "estimate")
  expect_refusal(
    certify_regions(cbind(people, died = 1), died, risk),
    "column",
    "2 columns"
  )
})

test_that("bad arguments are refused", {
  certify <- function(...) certify_regions(people, died, risk, NULL, ...)
  expect_refusal(certify(alpha = 90), "argument", "alpha")
  expect_refusal(certify(delta = 0), "argument", "delta")
  expect_refusal(certify(alhpa = 0.1), "argument", "alhpa")
  expect_refusal(certify(0.1), "argument", "named")
  expect_refusal(certify(method = "exat"), "argument", "anytime")
  expect_refusal(predict(certify(), newdata = people), "argument", "new_data")
})

test_that("users' text stays text in messages", {
  for (name in awkward_names) {
    error <- expect_error(
      certify_regions(people, died, !!name),
      class = "vouch_error"
    )
    expect_match(conditionMessage(error), name, fixed = TRUE)
  }
})

test_that("slips in a call get their remedy", {
  people <- make_people(100)
  wrapper <- function(label) certify_regions(people, label, risk)
  expect_refusal(wrapper(died), "column", "[{][{] label [}][}]")
  expect_refusal(certify_regions(people, Died, risk), "column", "mean died")
  expect_refusal(
    certify_regions(people, died, risk, na.rm = TRUE),
    "argument",
    "mean `na_rm`"
  )
  expect_refusal(
    certify_regions(people, died, risk, delta = 0.95),
    "argument",
    "0.05"
  )
  people$guess <- people$risk > 0.5
  expect_warning(
    certify_regions(people, died, guess, threshold = 0.2),
    "not used"
  )
  people$.pred_TRUE <- people$risk
  expect_refusal(
    certify_cutoffs(people, died, guess, confidence = .pred_TRUE),
    "scores",
    "one label"
  )
})

test_that("one pass counts and hashes as the plain way does, on any threads", {
  rows <- withr::with_seed(
    1,
    data.frame(
      y = runif(70000) < 0.3,
      p = round(runif(70000), 2),
      g = sample(c("a", "b", "\u00e9", NA), 70000, TRUE),
      note = c(rep("usual", 69990), letters[1:10])
    )
  )
  rows$g[69999] <- "late"
  certify <- function(rows, threads, ...) {
    withr::local_options(vouch.threads = threads)
    certify_regions(
      rows,
      y,
      p,
      regions_by(g),
      metric = c("error", "false_negative"),
      ...
    )
  }
  fit <- certify(rows, 2)
  expect_identical(certify(rows, 1), fit)
  expect_equal(tidy(certify(cbind(rows, k = 1), 2, counts = k)), tidy(fit))
  # A factor is hashed by its levels, and in another loop than text is.
  coded <- transform(rows, note = factor(note))[70000:1, 4:1]
  expect_equal(certify(coded, 2)$fingerprint, fit$fingerprint)
  rows$p[69000] <- NaN
  expect_refusal(certify(rows, 2), "missing", "in row 69000")
  rows$p[69000] <- 1.2
  expect_refusal(certify(rows, 2), "scores", "in row 69000")
})

test_that("a table keeps the fingerprint that it was released with", {
  rows <- data.frame(
    y = c(0L, 1L, 1L),
    p = c(0.2, 0.7, 0.4),
    g = c("a", "\u00e9", NA)
  )
  expect_equal(certify_regions(rows, y, p)$fingerprint, "8001C77680DE8")
})
