# Every metric, under every kind of sampling, on whichever engine is under test.

random_rows <- function(n = 240) {
  rows <- data.frame(
    g = sample(c("a", "b", NA), n, replace = TRUE),
    x = runif(n),
    p = round(runif(n, 0.01, 0.99), sample(c(2, 15), 1)),
    id = sample(60, n, replace = TRUE),
    k = sample(0:3, n, replace = TRUE),
    w = sample(c(0, 0.5, 1, 2.5), n, replace = TRUE)
  )
  rows$y <- as.integer(runif(n) < rows$p)
  rows$p[sample(n, 5)] <- NA
  rows
}

samplings <- list(
  plain = list(),
  counts = list(counts = "k"),
  weights = list(weights = "w", max_weight = 3),
  clusters = list(cluster = "id"),
  all = list(
    counts = "k",
    cluster = "id",
    cluster_cap = 3,
    weights = "w",
    max_weight = 3
  ),
  approximate = list(
    cluster = "id",
    cluster_cap = Inf,
    weights = "w",
    method = "approximate"
  )
)

test_that("a database and memory agree on every metric and sampling", {
  skip_if_quick()
  con <- local_database()
  withr::local_seed(1)
  wanted <- requirements(
    !!!setdiff(label_metrics(), "ks"),
    cost = mean_of(pmin(.data$x * 3, 2) * .data$y, c(0, 2)) <= 0.9
  )
  for (kind in names(samplings)) {
    rows <- random_rows()
    threshold <- runif(1, 0.2, 0.8)
    # A statistic fetches the distinct rows, and the rest are summed in place.
    summed <- Filter(
      function(spec) is.null(known_metrics[[spec$name]]$statistic),
      wanted
    )
    for (require in list(wanted, structure(summed, class = class(wanted)))) {
      fits <- lapply(list(rows, upload(con, rows)), function(data) {
        withr::local_seed(1)
        suppressWarnings(
          classes = "vouch_warning_plain_rate",
          rlang::exec(
            certify_metrics,
            data,
            "y",
            "p",
            c(regions_by("g"), regions(.data$x > 0.3)),
            require = require,
            threshold = threshold,
            na_rm = TRUE,
            !!!samplings[[kind]]
          )
        )
      })
      expect_equal(
        tidy(fits[[2]]),
        tidy(fits[[1]]),
        tolerance = 1e-7,
        label = kind
      )
      expect_equal(glance(fits[[2]]), glance(fits[[1]]), label = kind)
    }
  }
})

test_that("Parquet files and Arrow tables go through DuckDB", {
  con <- local_database()
  skip_if_not(inherits(con, "duckdb_connection"))
  rows <- make_people(500)
  certify <- function(data) {
    tidy(certify_regions(data, "died", "risk", by_band()))
  }
  # Arrow is not among the suggested packages, since Debian has no build of it.
  arrow <- asNamespace("arrow")
  file <- withr::local_tempfile(fileext = ".parquet")
  arrow$write_parquet(rows, file)
  query <- paste0("FROM read_parquet(", DBI::dbQuoteString(con, file), ")")
  expect_equal(certify(dplyr::tbl(con, dbplyr::sql(query))), certify(rows))
  table <- arrow$arrow_table(rows)
  expect_equal(certify(arrow$to_duckdb(table, con)), certify(rows))
  expect_refusal(certify(table), "argument", "to_duckdb")
})

test_that("an event by a horizon is the same in the database as in memory", {
  rows <- withr::with_seed(1, followed_rows(400, competing = 0.2))
  rows <- transform(
    rows,
    ended = c("lost", "it's", "other")[status + 1],
    g = 1:2,
    .pred_survival = 1 - risk
  )
  rows$time[1] <- NA
  table <- upload(local_database(), rows)
  for (truth in list(
    event_by(time, ended, 1, cause = "it's", censored = "lost"),
    event_by(
      time * 2,
      status,
      2,
      cause = 1,
      censored = 0,
      follow_up = chance * 2
    )
  )) {
    for (verb in list(certify_metrics, calibrate_bins, certify_curve)) {
      fits <- lapply(list(rows, table), function(data) {
        verb(data, truth, .pred_survival, regions_by(g), na_rm = TRUE)
      })
      expect_equal(tidy(fits[[2]]), tidy(fits[[1]]))
      expect_equal(glance(fits[[2]]), glance(fits[[1]]))
    }
  }
})

test_that("amounts and intervals are the same in the database as in memory", {
  rows <- transform(warehouse_rows()[-(1:30), ], price = age + 20 * risk)
  rows <- transform(rows, low = age - visits, high = age + 30 - 12 * visits)
  table <- upload(local_database(), rows)
  same <- function(verb, ...) {
    settings <- rlang::enquos(...)
    fits <- lapply(list(rows, table), function(data) {
      rlang::eval_tidy(rlang::quo(verb(data, !!!settings)))
    })
    expect_equal(tidy(fits[[2]]), tidy(fits[[1]]), tolerance = 1e-7)
    same_predictions(fits[[1]], rows, table)
  }
  sites <- regions_by(site)
  wanted <- requirements(mae <= 9, rmse, bias, oe, accuracy)
  same(certify_metrics, amount(price, within = 1), age, sites, require = wanted)
  same(certify_metrics, amount(price * 1, range = c(0, 200)), age, cluster = id)
  same(
    certify_regions,
    amount(price, within = 0.1, relative = TRUE),
    age,
    regions(age < 60)
  )
  same(certify_intervals, price, age, sites, relative = TRUE)
  same(
    certify_intervals,
    price,
    regions = regions(site < 3),
    lower = low,
    upper = high,
    alpha = 0.6
  )
  wanted <- requirements(sensitivity, f1, accuracy >= 0.1)
  rows$visits <- pmax(rows$visits, 1L)
  table <- upload(local_database(), rows)
  same(certify_metrics, site, visits, require = wanted, by_label = TRUE)
})

test_that("labels are drawn from a table in a database, and certified on it", {
  rows <- warehouse_rows()[-(1:30), c("id", "site", "risk", "died")]
  table <- upload(local_database(), rows)
  draw <- function(data) {
    withr::with_seed(
      1,
      suppressMessages(draw_labels(data, 120, risk, regions_by(site)))
    )
  }
  drawn <- draw(table)
  expect_equal(draw(table), drawn)
  expect_equal(drawn$risk, rows$risk[match(drawn$id, rows$id)])
  weights <- function(x) tapply(x$.weight, list(x$site, x$risk > 0.5), sum)
  expect_equal(weights(drawn), weights(draw(rows)))
  certify <- function(population, sample = drawn) {
    tidy(certify_metrics(
      sample,
      died,
      risk,
      regions_by(site),
      event = "s\u00ed",
      population = population
    ))
  }
  expect_equal(certify(table), certify(rows))
  expect_refusal(certify(table, drawn[c(1:120, 1), ]), "population", "repeat")
})

test_that("a row unlike the first thousand is never lost from a count", {
  rows <- withr::with_seed(
    1,
    data.frame(y = rbinom(1500, 1, 0.4), p = runif(1500), g = c("a", "A ", "b"))
  )
  rows$guess <- as.integer(rows$p > 0.5)
  certify <- function(rows, ...) suppressWarnings(certify_regions(rows, y, ...))
  queries <- 0
  fetch <- sql_fetch
  local_internal("sql_fetch", function(query, ...) {
    queries <<- queries + grepl("AS stray", query)
    fetch(query, ...)
  })
  table <- local_table(rows)
  expect_warning(
    folded <- certify_regions(table, y, p, regions_by(g)),
    class = "vouch_warning_lookalike_groups"
  )
  expect_equal(queries, 1)
  full <- certify(table, p, regions_by(g), na_rm = TRUE)
  expect_equal(
    folded[c("table", "fingerprint")],
    full[c("table", "fingerprint")]
  )
  late <- function(column, value) {
    rows[1400, column] <- value
    rows
  }
  expect_error(
    certify(local_table(late("p", NA)), p),
    class = "vouch_error_missing"
  )
  expect_error(
    certify(local_table(late("p", 1.5)), p),
    class = "vouch_error_scores"
  )
  rows$guess <- as.character(rows$guess)
  for (rows in list(late("y", 2L), late("guess", "2"))) {
    expect_equal(
      tidy(certify(local_table(rows), guess)),
      tidy(certify(rows, guess))
    )
  }
})
