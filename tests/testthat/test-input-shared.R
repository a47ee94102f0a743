skip_on_cran()

# What users bring, through one verb of each way of reading rows.

people <- make_people(600)
clean <- every_fit(people)
newcomers <- make_people(40, 3)

numbers <- function(fit) {
  table <- tidy(fit)
  table[vapply(table, is.double, logical(1))]
}

each_kind <- function(
  check,
  kinds = c("regions", "halfspaces", "monotone", "bins")
) {
  for (kind in kinds) {
    withCallingHandlers(check(kind), error = function(cause) {
      message("Kind: ", kind)
    })
  }
}

test_that("labels of any type give the same fit, and come back unchanged", {
  words <- ifelse(people$died, "s\u00ed", "not ok")
  each_kind(function(kind) {
    for (truth in list(
      people$died + 0,
      as.character(people$died + 0),
      factor(people$died)
    )) {
      expect_equal(
        numbers(make_fit(kind, transform(people, died = truth))),
        numbers(clean[[kind]])
      )
    }
    for (truth in list(words, factor(words, c("s\u00ed", "not ok")))) {
      fit <- make_fit(kind, transform(people, died = truth), event = "s\u00ed")
      expect_equal(numbers(fit), numbers(clean[[kind]]))
      expect_match(printed(fit), "The event is died = s")
      expect_setequal(levels(label_answers(fit, newcomers)$.pred_class), words)
    }
  })
})

test_that("the event is never guessed, and misspelt labels are shown", {
  words <- ifelse(people$died, "yes", "no")
  each_kind(function(kind) {
    if (!kind %in% c("stumps", "halfspaces")) {
      expect_refusal(
        make_fit(kind, transform(people, died = words)),
        "event",
        "yes"
      )
    }
    messy <- transform(people, died = replace(words, 1:2, c("Yes", "yes ")))
    expect_refusal(make_fit(kind, messy, event = "yes"), "labels", "Yes")
  })
})

test_that("one class alone still gives bounds", {
  each_kind(function(kind) {
    fit <- make_fit(kind, transform(people, died = FALSE, risk = risk / 3))
    table <- tidy(fit)
    expect_equal(sum(table[["errors"]], table[["events"]]), 0)
    upper <- table[["error_upper"]] %||% table$upper
    expect_true(all(upper > 0 & upper <= 1))
    if (kind != "halfspaces") {
      expect_lt(min(upper), 1)
    }
    expect_match(printed(fit), "uarantee")
  })
})

test_that("scores as text or on the wrong scale name the cause", {
  each_kind(function(kind) {
    commas <- transform(people, risk = chartr(".", ",", as.character(risk)))
    expect_refusal(make_fit(kind, commas), "scores", "decimal commas")
  })
  each_kind(
    function(kind) {
      expect_refusal(
        make_fit(kind, transform(people, risk = 100 * risk)),
        "scores",
        "100"
      )
      expect_refusal(
        make_fit(kind, transform(people, risk = qlogis(risk))),
        "scores",
        "log-odds"
      )
    },
    c("regions", "rules")
  )
  each_kind(
    function(kind) {
      expect_equal(
        tidy(make_fit(kind, transform(people, risk = qlogis(risk))))$lower,
        tidy(clean[[kind]])$lower
      )
    },
    c("monotone", "bins", "shift")
  )
})

test_that("scores of 0 and 1, and scores all equal, work", {
  each_kind(function(kind) {
    for (score in list(round(people$risk), 0.3)) {
      if (kind == "halfspaces" && length(score) == 1) {
        next
      }
      fit <- suppressWarnings(
        make_fit(kind, transform(people, risk = score)),
        classes = "vouch_warning"
      )
      expect_equal(glance(fit)$n, 600)
      expect_draws(autoplot(fit))
    }
  })
})

test_that("missing values are an error, or are dropped and counted", {
  gaps <- rbind(
    people,
    transform(people[1:3, ], died = c(NA, TRUE, TRUE), risk = c(0.5, NA, NaN))
  )
  each_kind(function(kind) {
    expect_refusal(make_fit(kind, gaps), "missing", "3 rows.*601, 602, 603")
    fit <- make_fit(kind, gaps, na_rm = TRUE)
    expect_equal(tidy(fit), tidy(clean[[kind]]))
    expect_equal(glance(fit)$n_dropped, 3)
    expect_match(printed(fit), "Dropped for missing values: 3 rows")
    expect_refusal(make_fit(kind, people[0, ]), "empty")
  })
})

test_that("new rows give the same in any shape, alone or in a batch", {
  each_kind(kinds = names(fit_makers), function(kind) {
    fit <- clean[[kind]]
    expected <- predict(fit, newcomers)
    shuffled <- transform(
      rev(newcomers),
      died = NULL,
      extra = 1,
      sex = factor(sex, c("M", "F"))
    )
    expect_identical(predict(fit, shuffled), expected)
    expect_identical(predict(fit, newcomers[7, ]), expected[7, ])
    expect_identical(predict(fit, newcomers[0, ]), expected[0, ])
    expect_identical(augment(fit, newcomers)[names(expected)], expected)
    blank <- transform(newcomers[1, ], age = NA, risk = NA)
    expect_equal(as.character(label_answers(fit, blank)$.status), "missing")
    expect_refusal(predict(fit, newdata = newcomers), "argument", "new_data")
    expect_refusal(predict(fit, newcomers["site"]), "column")
  })
})

test_that("an unseen group abstains, and a missing one is a region", {
  each_kind(
    function(kind) {
      stranger <- transform(newcomers[1, ], sex = "X")
      expect_equal(
        as.character(label_answers(clean[[kind]], stranger)$.status),
        "outside"
      )
      fit <- make_fit(kind, transform(people, sex = replace(sex, 1:30, NA)))
      expect_true("sex = NA" %in% tidy(fit)$region)
    },
    c("regions", "cutoffs", "halfspaces", "bins")
  )
})

test_that("any kind of table gives the same, and groups are never pooled", {
  skip_if_not_installed("data.table")
  skip_if_not_installed("dplyr")
  each_kind(function(kind) {
    for (table in list(
      tibble::as_tibble(people),
      data.table::as.data.table(people)
    )) {
      expect_identical(make_fit(kind, table), clean[[kind]])
    }
    grouped <- dplyr::group_by(people, site)
    expect_refusal(make_fit(kind, grouped), "grouped", "site")
  })
  expect_equal(
    unique(tidy(make_fit("online", dplyr::group_by(people, site)))$site),
    1:3
  )
})

test_that("regions are frozen, named safely and kept off the truth", {
  skip_if_quick()
  rows <- transform(people, status = rep_len(awkward_names, 600), n = site > 1)
  verbs <- list(
    function(set) certify_cutoffs(rows, died, risk, set),
    function(set) calibrate_bins(rows, died, risk, set),
    function(set) calibrate_online(rows, died, risk, set, breaks = 0:1),
    function(set) learn_label_sets(rows, died ~ age, class_stumps(), set)
  )
  for (verb in verbs) {
    fit <- verb(regions_by(status, n))
    expect_setequal(tidy(fit)$by_status, awkward_names)
    expect_type(tidy(fit)$by_n, "logical")
    expect_draws(autoplot(fit))
    limit <- 40
    fit <- verb(regions(young = age < limit, nobody = age < 0))
    before <- predict(fit, newcomers)
    limit <- 90
    expect_identical(predict(fit, newcomers), before)
    expect_equal(tidy(fit)$n[tidy(fit)$region == "nobody"], 0)
    expect_refusal(verb(regions(age > median(age))), "moving_region")
    expect_refusal(verb(regions(died)), "region_on_truth", "metric")
  }
})

test_that("bad settings are refused", {
  each_kind(function(kind) {
    expect_refusal(make_fit(kind, delta = 0), "argument", "delta")
    expect_refusal(make_fit(kind, alpha = 90), "argument", "alpha")
    expect_refusal(make_fit(kind, detla = 0.1), "argument", "detla")
  })
  for (verb in list(certify_cutoffs, calibrate_bins)) {
    expect_refusal(
      verb(transform(people, w = 0.5), died, risk, counts = w),
      "counts"
    )
  }
})

test_that("a file saved another way gives the same, or names the cause", {
  file <- withr::local_tempfile(fileext = ".csv")
  job <- function(rows) tidy(certify_regions(rows, died, risk, by_band()))
  write.csv2(people, file, row.names = FALSE)
  expect_equal(job(read.csv2(file)), job(people))
  expect_refusal(job(read.csv(file, sep = ";")), "scores", "decimal commas")
  write.table(people, file, sep = ";", row.names = FALSE)
  expect_refusal(job(read.csv(file)), "column", "semicolons")
  write.table(people, file, sep = ", ", row.names = FALSE, quote = FALSE)
  expect_equal(job(read.csv(file, strip.white = TRUE)), job(people))
  expect_refusal(job(read.csv(file)), "event", "\" TRUE\"")
})

test_that("accented text from read.csv() works, though it has no mark", {
  skip_if_not(l10n_info()[["UTF-8"]])
  marked <- transform(
    people,
    died = ifelse(died, "s\u00ed", "n\u00e3o"),
    sex = ifelse(sex == "F", "\u00e9lle", "\u4ed6")
  )
  file <- withr::local_tempfile(fileext = ".csv")
  write.csv(marked, file, row.names = FALSE)
  each_kind(function(kind) {
    fits <- lapply(list(marked, read.csv(file)), function(rows) {
      fit <- suppressWarnings(
        make_fit(kind, rows, event = "s\u00ed"),
        classes = "vouch_warning"
      )
      list(tidy(fit), predict(fit, rows))
    })
    expect_equal(fits[[2]], fits[[1]])
  })
})

test_that("the later verbs read labels, gaps and tables as the others do", {
  skip_if_quick()
  words <- transform(people, died = ifelse(died, "s\u00ed", "not ok"))
  gaps <- rbind(
    people,
    transform(people[1:2, ], died = c(NA, TRUE), risk = c(0.5, NA))
  )
  commas <- transform(people, risk = chartr(".", ",", as.character(risk)))
  each_kind(kinds = names(c(later_makers, newer_makers)), function(kind) {
    fit <- make_fit(kind, people)
    expect_equal(
      numbers(make_fit(kind, words, event = "s\u00ed")),
      numbers(fit)
    )
    expect_refusal(make_fit(kind, words), "event")
    expect_refusal(make_fit(kind, gaps), "missing", "601, 602")
    expect_equal(tidy(make_fit(kind, gaps[602:1, ], na_rm = TRUE)), tidy(fit))
    expect_refusal(make_fit(kind, commas), "scores", "decimal commas")
    expect_refusal(make_fit(kind, people[0, ]), "empty")
    expect_refusal(make_fit(kind, detla = 0.1), "argument", "detla")
    expect_draws(autoplot(make_fit(
      kind,
      transform(people, sex = rep_len(awkward_names, 600))
    )))
    if (answers_rows(fit)) {
      expected <- predict(fit, newcomers)
      expect_identical(predict(fit, rev(newcomers)[7, ]), expected[7, ])
      expect_identical(predict(fit, newcomers[0, ]), expected[0, ])
    }
  })
})
