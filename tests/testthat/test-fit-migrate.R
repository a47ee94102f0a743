for (version in 1:4) {
  test_that(
    paste(
      "fits saved in format",
      version,
      "open whole, and predict as they did"
    ),
    {
      saved <- readRDS(test_path(
        "fixtures",
        paste0("format-", version, ".rds")
      ))
      makers <- list(fit_makers, later_makers, newer_makers)
      kinds <- names(unlist(makers[seq_len(min(version, 3))]))
      expect_true(all(kinds %in% names(saved$cases)))
      classes <- lapply(saved$cases, function(case) class(case$fit))
      drawn <- names(classes)[!duplicated(classes, fromLast = version > 3)]
      for (name in names(saved$cases)) {
        case <- saved$cases[[name]]
        expect_equal(case$fit$format_version, version)
        if (version < 3 && name %in% c("metrics", "sliced")) {
          expect_warning(
            case$fit <- check_fit(case$fit),
            class = "vouch_warning_withdrawn"
          )
          expect_match(printed(case$fit), "Warning: .* claims too much")
        }
        if (!is.null(case$predicted)) {
          expect_equal(
            predict(case$fit, saved$rows),
            case$predicted,
            label = name
          )
        }
        expect_equal(tidy(case$fit)[names(case$tidy)], case$tidy, label = name)
        expect_equal(
          glance(case$fit)[names(case$glance)],
          case$glance,
          label = name
        )
        expect_match(printed(case$fit), "uarantee")
        if (name %in% drawn) {
          expect_s3_class(
            ggplot2::ggplot_build(autoplot(case$fit))$data[[1]],
            "data.frame"
          )
        }
        expect_s3_class(settings_table(check_fit(case$fit)), "data.frame")
        if (!is.null(case$updated)) {
          updated <- tidy(update(
            case$fit,
            saved$later %||% saved$rows,
            na_rm = TRUE
          ))
          # Format 1 planned for a power of a half, and 1 and 2 judged a bin
          # against its ends.
          kept <- setdiff(
            names(case$updated),
            c("n_needed", "verdict")[version <= 1:2]
          )
          expect_equal(updated[kept], case$updated[kept], label = name)
        }
      }
    }
  )
}

test_that("a format 1 fit says what it did not pin, and what its n_needed is", {
  old <- readRDS(test_path("fixtures", "format-1.rds"))$cases$regions$fit
  expect_match(printed(old), "about 50% power")
  time <- .POSIXct(numeric(), "UTC")
  old$layers <- list(condition_layer(
    list(expr = quote(end - start < 5), types = list(end = time, start = time)),
    "quick"
  ))
  old$table <- transform(old$table[1, ], region = "quick")
  old$tally <- old$tally[1, ]
  rows <- data.frame(
    risk = 0.1,
    start = .POSIXct(0, "UTC"),
    end = .POSIXct(7200, "UTC")
  )
  expect_warning(found <- predict(old, rows), class = "vouch_warning_unpinned")
  expect_equal(as.character(found$.region), "quick")
})

test_that("every fit is small, plain data", {
  ballast <- runif(1e6)
  for (fit in c(every_fit(), later_fits())) {
    expect_false(holds_code(fit))
    expect_lt(length(memCompress(serialize(fit, NULL))), 2e4)
  }
})

test_that("a fit of a later format says so", {
  fit <- make_fit("regions")
  fit$format_version <- format_version + 1L
  expect_refusal(predict(fit, make_people(3)), "format_version", "Update")
  expect_refusal(print(fit), "format_version")
})

test_that("a fit that lacks a part that it is checked for is called damaged", {
  for (fit in c(every_fit(), later_fits())) {
    parts <- intersect(
      c("n", "labels", "layers", "features", "edges", "state"),
      names(fit)
    )
    for (part in parts) {
      expect_refusal(tidy(replace(fit, part, list("text"))), "damaged_fit")
    }
    fit$table <- fit$table[-1, ]
    if (fit$method != "monotone") {
      expect_refusal(tidy(fit), "damaged_fit")
    }
  }
})

test_that("a status cannot be edited past its limit", {
  fit <- certify_regions(make_people(600), died, risk)
  fit$table$status[] <- "trusted"
  expect_refusal(predict(fit, make_people(3)), "damaged_fit")
})

test_that("the core checks the sizes that a damaged fit could give it", {
  rows <- make_people(20, 3)
  damage <- function(kind, at, value) {
    fit <- make_fit(kind)
    fit[[at]] <- value
    expect_error(predict(fit, rows), class = "C++Error")
  }
  damage("stumps", "hypothesis", c(1, 2))
  damage("halfspaces", "hypothesis", 1)
  damage("multiscale", c("boxes", "spread"), list(1))
  damage("grid", c("grid", "cells"), c(2, 2, 2))
})

test_that("an older fit warns of each claim that went past its proof", {
  as_format_two <- function(fit, ...) {
    fit$table[names(list(...))] <- list(...)
    replace(fit, c("format_version", "cautions"), list(2L, character()))
  }
  rare <- data.frame(y = c(TRUE, FALSE), p = 0.01, k = c(300, 9700))
  bins <- calibrate_bins(rare, y, p, counts = k, breaks = c(0, 0.05))
  expect_no_warning(tidy(as_format_two(bins)))
  overrated <- as_format_two(
    bins,
    verdict = factor("calibrated", verdict_levels)
  )
  expect_warning(tidy(overrated), "calls a bin calibrated")
  loose <- certify_regions(make_people(200), died, risk, method = "approximate")
  expect_warning(predict(as_format_two(loose), make_people(2)), "too narrow")
})

test_that("a fit that cannot say how to read its model is damaged", {
  rows <- make_people(200)
  for (verb in list(certify_regions, certify_metrics, certify_cutoffs)) {
    fit <- verb(rows, "died", "risk")
    for (part in c("threshold", "probability")) {
      expect_refusal(predict(replace(fit, part, NULL), rows), "damaged_fit")
    }
  }
})

test_that("a 0.3.0 fit that claimed too much warns, and keeps its figures", {
  saved <- readRDS(test_path("fixtures", "overclaims-3.rds"))
  said <- c(
    follow_up = "did not test whether that tells the outcome",
    labelled = "otherwise than their labels",
    cdisc = "or CDISC",
    flipped = "absence of its event",
    own_name = "regions were made from the outcome",
    void = "a warning had voided",
    bin = "calls a bin calibrated",
    price = "changed the price",
    peak = "where an estimate peaked",
    by_label = "the event's odds",
    by_chance = "number of its checks",
    stream = "parts the classes",
    monitor = "watches only the requirements that were trusted"
  )
  expect_setequal(names(saved), names(said))
  for (name in names(said)) {
    expect_warning(
      fit <- check_fit(saved[[name]]),
      class = "vouch_warning_withdrawn"
    )
    expect_match(printed(fit), said[[name]], fixed = TRUE)
    figures <- Filter(is.double, saved[[name]]$table)
    expect_identical(tidy(fit)[names(figures)], figures)
  }
})
