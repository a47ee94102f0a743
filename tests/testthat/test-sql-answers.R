test_that("a written query keeps quotes in names and in values as text", {
  con <- local_database()
  engine <- engine_of(con)
  people <- make_people(600)
  rows <- data.frame(
    id = 1:600,
    people$risk,
    rep_len(c("o'neil", "a\"b", "c`d;--"), 600)
  )
  # sparklyr cannot take a backtick in a name, or a quote that is not closed.
  group <- if (engine == "spark") "the 'group'" else "it's the `group`"
  names(rows)[2:3] <- c("a 'raw' \"risk\"", group)
  y <- ifelse(people$died, "y'es", "n\\o")
  fit <- certify_threshold(
    cbind(rows, y),
    y,
    2,
    regions_by(!!group),
    require = requirements(specificity >= 0.8),
    per_region = TRUE,
    event = "y'es"
  )
  table <- upload(con, rows)
  same_predictions(fit, rows, table)
  # There the table is a view that renames its columns.
  skip_if(engine == "spark")
  name <- as.character(dbplyr::remote_name(table))
  found <- DBI::dbGetQuery(con, as_sql(fit, engine, name, keep = "id"))
  expect_named(found, c("id", names(predict(fit, rows))))
})

test_that("a written query reads classes of any type", {
  con <- local_database()
  people <- make_people(300)
  for (guess in list(
    people$risk > 0.5,
    (people$risk > 0.5) + 0L,
    round(people$risk)
  )) {
    rows <- data.frame(id = 1:300, y = people$died, guess = guess)
    fit <- certify_regions(
      transform(rows, guess = as.logical(guess)),
      y,
      guess,
      alpha = 0.3
    )
    same_predictions(fit, rows, upload(con, rows))
  }
})

test_that("a written query is short, and needs a dialect that is tested", {
  skip_if_not_installed("dbplyr")
  fit <- make_fit("threshold")
  for (dialect in names(dialects())) {
    expect_lt(nchar(as_sql(fit, dialect)), 1200)
  }
  expect_match(as_sql(fit, "postgres", c("a b", "c")), "FROM \"a b\".\"c\"")
  expect_refusal(as_sql(fit, "oracle"), "argument", "postgres")
  expect_refusal(as_sql(fit), "argument", "dialect")
  expect_refusal(as_sql(make_fit("monotone"), "duckdb"), "needs_rows")
})

test_that("a table's old answers are never read, and each name comes once", {
  con <- local_database()
  rows <- data.frame(x = rep(c(1, -1), each = 200), p = 0.9)
  rows$y <- rows$x > 0
  fit <- certify_regions(rows, y, p, regions_by(good = x > 0))
  scored <- data.frame(
    id = 1,
    x = -1,
    p = 0.9,
    .region = "good = TRUE",
    .pred_class = "old",
    vouch_1_1 = TRUE
  )
  found <- list(
    run_written(con, fit, scored, keep = names(scored)),
    dplyr::collect(augment(fit, upload(con, scored)))
  )
  if (engine_of(con) %in% c("sqlite", "duckdb")) {
    found[[3]] <- run_written(con, fit, scored)
  } else {
    expect_error(
      suppressMessages(run_written(con, fit, scored)),
      "(?i)ambiguous"
    )
  }
  for (table in found) {
    expect_equal(anyDuplicated(names(table)), 0)
    expect_equal(names(table)[1:3], c("id", "x", "p"))
    expect_equal(table$.status, "untrusted")
    expect_equal(table$.region, "good = FALSE")
    expect_true(is.na(table$.pred_class))
  }
})

test_that("a query reads an input that is named as an answer is", {
  con <- local_database()
  rows <- withr::with_seed(
    1,
    data.frame(
      id = 1:400,
      .pred = rnorm(400),
      y = rnorm(400),
      .region = c("a", "b")
    )
  )
  rows$y[rows$.region == "b"] <- 50
  for (by in list(NULL, regions_by(.region))) {
    fit <- certify_regions(rows, amount(y, within = 5), .pred, by, alpha = 0.6)
    expected <- as.character(predict(fit, rows)$.status)
    once <- augment(fit, upload(con, rows))
    kept <- as.data.frame(dplyr::collect(once))
    for (found in list(
      kept,
      dplyr::collect(augment(fit, once)),
      run_written(con, fit, rows, keep = "id"),
      run_written(con, fit, kept, keep = names(kept))
    )) {
      found <- found[order(found$id), ]
      expect_equal(found$.status, expected)
      expect_equal(found$.pred_model, rows$.pred)
      expect_equal(anyDuplicated(names(found)), 0)
    }
    expect_equal(sort(run_written(con, fit, rows)$.status), sort(expected))
  }
})

test_that("a query's bands are the fit's under a decimal comma", {
  con <- local_database()
  rows <- transform(make_people(600), id = 1:600)[c("id", "risk", "died")]
  fit <- certify_regions(
    rows,
    died,
    risk,
    regions_by(cut(risk, c(0, 0.1, 0.5, 1)))
  )
  table <- upload(con, rows)
  withr::local_options(OutDec = ",")
  same_predictions(fit, rows, table)
})

test_that("a query answers only the rows that predict at the horizon", {
  con <- local_database()
  rows <- transform(
    enrolled_rows(400),
    .eval_time = 100,
    .pred_survival = 1 - p
  )
  rows <- rbind(rows, transform(rows, id = id + 400L, .eval_time = 30))
  truth <- event_by(time, st, 100, follow_up = could)
  fit <- certify_regions(rows, truth, .pred_survival, alpha = 0.5)
  expect_setequal(predict(fit, rows)$.status, c("trusted", "missing"))
  same_predictions(fit, rows, upload(con, rows))
  rows$.pred <- split(rows[c(".eval_time", ".pred_survival")], rows$id)
  fit <- certify_regions(rows[1:400, names(rows) != ".eval_time"], truth, .pred)
  expect_refusal(as_sql(fit, "sqlite"), "needs_rows")
})

test_that("a table's name is quoted once", {
  skip_if_not_installed("dbplyr")
  fit <- make_fit("regions")
  expected <- as_sql(fit, "postgres", "a b")
  for (table in list("\"a b\"", DBI::dbQuoteIdentifier(DBI::ANSI(), "a b"))) {
    expect_equal(as_sql(fit, "postgres", table), expected)
  }
})
