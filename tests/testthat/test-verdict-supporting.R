# The error is 10% but in group "c", which errs on `wrong` of its `n` rows.
subgroups <- function(wrong, n, names = c("a", "b", "c"), ...) {
  rows <- data.frame(
    g = rep(names, c(1000, 30, n)),
    y = TRUE,
    guess = c(1:1030 %% 10 > 0, seq_len(n) > wrong)
  )
  certify_regions(rows, "y", "guess", regions_by("g"), alpha = 0.2, ...)
}

overall <- function(alpha) {
  rows <- data.frame(y = TRUE, guess = 1:1000 %% 10 > 0)
  certify_regions(rows, "y", "guess", alpha = alpha)
}

passes <- function(...) {
  tryCatch(
    is.list(suppressMessages(assert_trusted(...))),
    vouch_error_not_trusted = function(cause) FALSE
  )
}

said <- function(...) {
  text <- conditionMessage(rlang::catch_cnd(assert_trusted(...)))
  gsub("\\s+", " ", cli::ansi_strip(text))
}

reused <- function(...) {
  rows <- data.frame(y = TRUE, guess = rep(TRUE, 200), .row = 1)
  suppressWarnings(certify_metrics(rows, "y", "guess", ...))
}

test_that("a supporting fit can fail a verdict, and cannot pass one", {
  skip_if_quick()
  primary <- lapply(c(0.2, 0.1, 0.05), overall)
  supporting <- list(
    trusted = overall(0.5),
    undecided = subgroups(3, 10),
    untrusted = subgroups(9, 10),
    void = reused(require = requirements(error <= 0.2)),
    void_with_no_target = reused(require = requirements(error))
  )
  expect_equal(vapply(primary, verdict_of, ""), status_levels[1:3])
  words <- c("Trusted.", "Undecided.", "Untrusted.")
  # The worst that each supporting fit can make of the verdict.
  at_least <- c(1, 1, 3, 2, 2)
  for (i in 1:3) {
    for (j in 1:5) {
      own <- supporting[[j]]
      expect_equal(passes(primary[[i]], supporting = own), i == 1 && j <= 2)
      expect_equal(
        passes(primary[[i]], supporting = list(own), allow_undecided = TRUE),
        i <= 2 && j <= 2
      )
      expect_match(
        first_page(primary[[i]], supporting = own),
        paste0("{.findings} ", bold(words[[max(i, at_least[[j]])]])),
        fixed = TRUE
      )
    }
  }
  expect_error(
    assert_trusted(supporting = overall(0.5)),
    class = "vouch_error_argument"
  )
  untargeted <- certify_metrics(make_people(100), died, risk)
  expect_match(first_page(untargeted, supporting = overall(0.5)), "no verdict")
})

test_that("a pass says how much stayed undecided, and how bad that could be", {
  open <- subgroups(3, 10, c("a", "b", "{stop()}"))
  worst <- ceiling(100 * qbeta(1 - 0.05 / 3, 4, 7)) / 100
  text <- said(overall(0.2), supporting = list(Groups = open))
  expect_match(
    text,
    "Of 3 supporting checks: 1 trusted, 2 undecided, 0 untrusted"
  )
  expect_match(text, "1 has an estimate that is off target")
  expect_match(
    text,
    paste0(
      "in g = {stop()} could be as high as ",
      worst,
      ", against a target of 0.2"
    ),
    fixed = TRUE
  )
  page <- first_page(overall(0.2), supporting = list(Groups = open))
  expect_match(
    page,
    "Every primary target is shown to be met. No supporting",
    fixed = TRUE
  )
  expect_match(page, paste("could be as high as", worst))
  expect_no_match(page, "What fell short")
  expect_silent(assert_trusted(overall(0.2), supporting = list()))
})

test_that("a miss that could be chance passes, but is named", {
  chance <- subgroups(5, 10, adjust = "none")
  expect_equal(as.character(tidy(chance)$status[[3]]), "untrusted")
  expect_true(passes(overall(0.2), supporting = chance))
  expect_match(
    said(overall(0.2), supporting = chance),
    "untrusted on its own.*in g = c"
  )
  page <- first_page(overall(0.2), supporting = chance)
  expect_match(page, "untrusted on its own")
  expect_no_match(page, "No supporting result is shown")
})

test_that("every kind of fit can support a verdict, and nothing else can", {
  for (fit in c(every_fit(), later_fits(), outcome_fits())) {
    expect_equal(passes(overall(0.2), supporting = fit), !is_obstacle(fit))
    expect_no_match(
      sentences(supporting_words(list(fit))),
      "NA|NaN|Inf|at worst, [.]"
    )
  }
  for (wrong in list(tidy(overall(0.2)), list(overall(0.2), 1), "a")) {
    expect_error(
      assert_trusted(overall(0.2), supporting = wrong),
      class = "vouch_error_argument"
    )
  }
})
