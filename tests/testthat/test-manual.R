# Get started shows inst/manual/verbs.csv as its table of what goes with what.

offered <- utils::read.csv(
  system.file("manual", "verbs.csv", package = "vouch"),
  row.names = 1,
  check.names = FALSE
)

rows <- withr::with_seed(1, {
  rows <- cbind(followed_rows(400), g = 1:2, id = 1:200, w = c(1, 1, 2, 2))
  rows$y <- runif(400) < rows$risk
  rows$guess <- 10 * rows$risk + runif(400)
  rows$price <- rows$guess + rnorm(400)
  rows$kind <- sample(c("a", "b", "c"), 400, replace = TRUE)
  cbind(rows, a = rows$risk, b = (1 - rows$risk) / 2, c = (1 - rows$risk) / 2)
})

by_g <- list(regions = regions_by("g"))
own_arguments <- list(
  scan_regions = list(features = "g"),
  certify_metrics = list(require = requirements("error" <= 0.9)),
  certify_threshold = list(require = requirements("sensitivity" >= 0.5)),
  certify_curve = list(thresholds = 0.3),
  discover_regions = list(features = "g"),
  compare_groups = c(by_g, metric = "error"),
  calibrate_bins = list(breaks = 0:2 / 2),
  calibrate_online = list(breaks = 0:2 / 2)
)

changes <- list(
  Censored = list(truth = quote(event_by("time", "status", 1))),
  Amounts = list(
    truth = quote(amount("price", within = 1)),
    estimate = "guess"
  ),
  `Label probabilities` = list(truth = "kind", estimate = c("a", "b", "c")),
  Clusters = list(cluster = "id"),
  Weights = list(weights = "w", max_weight = 2),
  Counts = list(counts = "w"),
  Population = list(population = 1000)
)

arguments_for <- function(verb, change) {
  arguments <- list(data = rows, truth = "y", estimate = "risk")
  if (verb == "certify_intervals") {
    arguments[2:3] <- list("price", "guess")
  }
  arguments[names(change)] <- change
  if (verb == "compare_models") {
    amounts <- identical(arguments$estimate, "guess")
    arguments$baseline <- if (amounts) "time" else "b"
  }
  c(arguments, own_arguments[[verb]])
}

# A refusal is a "no". Any other error fails the test.
takes <- function(verb, change) {
  tryCatch(
    {
      suppressMessages(suppressWarnings(
        do.call(verb, arguments_for(verb, change))
      ))
      "yes"
    },
    vouch_error = function(e) "no"
  )
}

test_that("the table of what goes with what is true", {
  skip_if_not_installed("survey")
  skip_if_not_installed("RSQLite")
  skip_if_not_installed("dbplyr")
  con <- withr::local_db_connection(DBI::dbConnect(RSQLite::SQLite()))
  changes$Survey <- list(
    data = survey::svydesign(~id, weights = ~w, data = rows)
  )
  changes$Database <- list(data = dplyr::copy_to(con, rows, "rows"))
  expect_setequal(names(offered), names(changes))
  for (verb in rownames(offered)) {
    expect_equal(takes(verb, list()), "yes", label = verb)
    expect_equal(
      vapply(changes[names(offered)], takes, "", verb = verb),
      unlist(offered[verb, ]),
      label = verb
    )
  }
})
