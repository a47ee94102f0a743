test_that("a written query keeps quotes in names and in values as text", {
  con <- local_database()
  engine <- names(Filter(function(x) inherits(con, x$classes), dialects()))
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
