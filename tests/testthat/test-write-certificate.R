skip_if_not_installed("jsonlite")

written <- function(fit, ...) {
  file <- withr::local_tempfile(fileext = ".json")
  testthat::expect_identical(write_certificate(fit, file), file)
  jsonlite::fromJSON(file, ...)
}

test_that("every kind of fit has the same layout", {
  for (fit in c(every_fit(), later_fits(), outcome_fits())) {
    found <- written(fit, simplifyVector = FALSE)
    expect_named(
      found,
      c(
        "layout",
        "layout_version",
        "fitted_by",
        "kind",
        "title",
        "status",
        "guarantee",
        "data",
        "settings",
        "rules",
        "claims",
        "limits",
        "assumptions",
        "caveats",
        "warnings",
        "notes"
      )
    )
    expect_length(found$limits, nrow(tidy(fit)))
    expect_equal(found$status %||% NA_character_, glance(fit)$status)
    expect_equal(found$data$fingerprint, fit$fingerprint)
    # A list stays a list, however short.
    expect_true(all(vapply(found[10:16], is.list, NA)))
  }
})

test_that("numbers keep every digit, and text stays text", {
  people <- transform(
    make_people(900),
    site = c("\"a\"\\", "s\u00ed", NA)[site]
  )
  fit <- certify_threshold(
    people,
    died,
    risk,
    regions_by(site, old = age > 0),
    require = requirements(specificity >= 0.8)
  )
  found <- written(fit)
  expect_identical(found$settings$threshold, fit$threshold)
  expect_identical(found$limits$lower, tidy(fit)$lower)
  expect_equal(found$claims$least, rep(0.8, 3))
  expect_equal(found$claims$metric, rep("specificity", 3))
  expect_equal(
    found$rules$conditions[[1]],
    data.frame(expression = c("site", "age > 0"), equals = c("\"a\"\\", "TRUE"))
  )
  expect_equal(found$limits$site, tidy(fit)$site)
  expect_refusal(
    write_certificate(fit, file.path(tempfile(), "a.json")),
    "report"
  )
  expect_refusal(write_certificate(tidy(fit), tempfile()), "argument")
})

test_that("a claim says what is held to its target", {
  claims <- written(make_fit("models"))$claims
  expect_equal(claims$metric[1:2], c("error", "brier"))
  expect_equal(claims$measure[[2]], "change in brier")
  expect_equal(written(make_fit("regions"))$claims$metric, rep("error", 2))
})

# What a program that has only the certificate would say of some rows.
follow_rules <- function(fit, rows) {
  rules <- written(fit, simplifyVector = FALSE)$rules
  run <- function(code) {
    rep_len(eval(str2lang(code), rows, baseenv()), nrow(rows))
  }
  found <- data.frame(region = rep(NA_character_, nrow(rows)), trusted = FALSE)
  found[c("flag", "lower", "upper")] <- NA
  for (rule in rules[order(-vapply(rules, `[[`, 0, "rank"))]) {
    inside <- Reduce(
      `&`,
      lapply(rule$conditions, function(x) {
        as.character(eval(str2lang(x$expression), rows, baseenv())) %in%
          (x$equals %||% NA)
      }),
      rep(TRUE, nrow(rows))
    )
    sure <- run(rule$answer$sure %||% "TRUE")
    found$region[inside] <- rule$name
    found$trusted[inside] <- (rule$status == "trusted" & sure)[inside]
    for (part in c("flag", "lower", "upper")) {
      found[[part]][inside] <- run(rule$answer[[part]] %||% "NA")[inside]
    }
  }
  found
}

expect_same_rules <- function(fit, rows) {
  found <- follow_rules(fit, rows)
  due <- predict(fit, rows)
  trusted <- due$.status == "trusted"
  testthat::expect_equal(found$trusted, trusted)
  testthat::expect_equal(found$region, as.character(due$.region))
  if (!all(is.na(found$flag))) {
    testthat::expect_equal(
      found$flag[trusted],
      due$.pred_class[trusted] == "TRUE"
    )
  }
  if (".pred_lower" %in% names(due)) {
    testthat::expect_identical(found$lower[trusted], due$.pred_lower[trusted])
    testthat::expect_identical(found$upper[trusted], due$.pred_upper[trusted])
  }
  sum(trusted)
}

test_that("the JSON alone, or the SQL, selects the certified rows", {
  skip_if_quick()
  con <- local_database()
  for (seed in 1:2) {
    withr::local_seed(seed)
    rows <- make_people(900, seed)
    # Many rows lie on each edge, and no edge has a short decimal.
    rows <- transform(
      rows,
      id = 1:900,
      risk = ceiling(risk * 29) / 30,
      third = age %/% 10 / 3
    )
    rows <- transform(
      rows,
      price = age,
      guess = age + rnorm(900) / 3,
      sure = round(runif(900), 1)
    )
    rows <- transform(
      rows,
      low = guess - 0.1,
      high = guess + 0.1,
      called = risk > 0.5
    )
    rows$`a name` <- c("x y", "o'k", NA)[rows$site]
    edge <- sample(4:6, 1) / 3
    apart <- regions_by(`a name`, band = cut(third, c(0, edge, 9)))
    overlapping <- regions(third <= edge, `a name` == "x y", age < 80)
    wanted <- requirements(specificity >= 0.7)
    fits <- unlist(
      recursive = FALSE,
      lapply(list(apart, overlapping), function(by) {
        fit <- certify_regions(
          rows,
          died,
          risk,
          by,
          threshold = 1 / 3,
          alpha = 0.25
        )
        list(
          fit,
          monitor_regions(
            fit,
            cbind(replace(rows, "died", rows$died | rows$site == 1), t = 1),
            t
          ),
          certify_regions(
            rows,
            died,
            risk,
            by,
            alpha = 0.2,
            method = "conformal"
          ),
          certify_regions(rows, amount(price, within = 1), guess, by),
          certify_metrics(rows, died, risk, by, require = wanted),
          certify_threshold(rows, died, risk, by, require = wanted),
          certify_cutoffs(rows, died, risk, apart, alpha = 0.05),
          certify_cutoffs(rows, died, risk, alpha = 0.3, by_label = TRUE),
          certify_cutoffs(
            rows,
            died,
            risk,
            by,
            metric = "false_negative",
            target = "coverage",
            alpha = 0.3
          ),
          certify_cutoffs(
            rows,
            died,
            called,
            by,
            confidence = sure,
            metric = "false_positive",
            target = "coverage"
          ),
          certify_intervals(rows, price, guess, by, relative = TRUE),
          certify_intervals(
            rows,
            price,
            regions = by,
            lower = low,
            upper = high
          )
        )
      })
    )
    fits <- c(
      fits,
      list(
        certify_threshold(
          rows,
          died,
          risk,
          apart,
          require = wanted,
          per_region = TRUE
        ),
        discover_regions(rows, died, risk, c(third, `a name`))
      )
    )
    table <- upload(con, rows)
    expect_gt(mean(vapply(fits, expect_same_rules, 0, rows) > 0), 0.9)
    lapply(fits, same_predictions, rows, table)
    expect_same_rules(certify_sets(rows, died, risk, overlapping), rows)
    void <- suppressWarnings(certify_regions(
      cbind(rows, .row = 1),
      died,
      risk,
      apart
    ))
    expect_equal(expect_same_rules(void, rows), 0)
  }
})

test_that("a rule carries the levels, units and zone that its columns had", {
  rows <- data.frame(
    y = TRUE,
    p = 0.9,
    grade = ordered(rep(c("low", "mid", "high"), 100), c("low", "mid", "high")),
    wait = as.difftime(rep(1:6, 50), units = "days"),
    at = as.POSIXct("2026-06-01", tz = "Asia/Tokyo") + 3600 * 1:300 + 0.25
  )
  moment <- rows$at[[100]]
  later <- transform(
    rows,
    grade = as.character(grade),
    at = .POSIXct(at, "UTC")
  )
  units(later$wait) <- "hours"
  for (by in list(
    regions(grade > "low"),
    regions(wait > 2),
    regions((-1)^as.double(wait) > 0),
    regions(at <= moment),
    regions_by(wait, format(at, "%H") == "09")
  )) {
    expect_gt(
      suppressWarnings(expect_same_rules(
        certify_regions(rows, y, p, by),
        later
      )),
      0
    )
  }
})

test_that("a certificate has no false delta, and no shorter interval", {
  rows <- data.frame(guess = 0.1 * 1:200, y = 0.1 * 1:200 + 0.3)
  found <- written(certify_intervals(rows, y, guess, method = "conformal"))
  expect_null(found$guarantee$delta)
  expect_null(found$settings$delta)
  expect_true(all(is.na(found$limits$delta)))
  fit <- certify_intervals(rows, y, guess)
  expect_identical(
    rows$guess + written(fit)$limits$cutoff,
    predict(fit, rows)$.pred_upper
  )
  expect_equal(written(fit)$guarantee$delta, 0.05)
})

test_that("the rules of fits that answer no row, and the bins, are exact too", {
  rows <- make_people(600)
  rows$risk <- ceiling(rows$risk * 29) / 30
  inside <- function(conditions) {
    values <- lapply(conditions$expression, function(code) {
      as.character(eval(str2lang(code), rows, baseenv()))
    })
    Reduce(`&`, Map(`==`, values, conditions$equals))
  }
  for (kind in c(
    "models",
    "groups",
    "curve",
    "scan",
    "venn",
    "stumps",
    "bins"
  )) {
    fit <- make_fit(kind, rows)
    found <- written(fit)
    members <- lapply(found$rules$conditions, inside)
    due <- visit_layers(
      fit$layers,
      new_source(rows),
      function(codes, size) {
        lapply(seq_len(size), function(i) codes %in% i)
      },
      function(x) unlist(x, FALSE)
    )
    expect_equal(members, due$results)
  }
  bins <- found$limits
  counted <- vapply(
    seq_len(nrow(bins)),
    function(i) {
      x <- rows$risk[members[[match(bins$region[i], found$rules$name)]]]
      above <- if (startsWith(bins$bin[i], "(")) `>` else `>=`
      below <- if (endsWith(bins$bin[i], ")")) `<` else `<=`
      sum(above(x, bins$from[i]) & below(x, bins$to[i]))
    },
    0
  )
  expect_equal(counted, bins$n)
})
