draw_from <- function(...) suppressMessages(draw_labels(...))

test_that("labels that lost their weights are refused", {
  withr::local_seed(1)
  pool <- data.frame(
    id = 1:1e4,
    site = rep(c("big", "small"), c(9500, 500)),
    p = 0.9
  )
  rows <- draw_from(pool, 500, p, regions_by(site))
  rows$y <- runif(500) < ifelse(rows$site == "big", 0.7, 0.99)
  certify <- function(rows, ..., from = pool) {
    tidy(certify_metrics(
      rows,
      y,
      p,
      ...,
      population = from,
      require = requirements(ppv >= 0.78)
    ))
  }
  lost <- rows[c("id", "site", "p", "y")]
  expect_refusal(certify(lost), "population", "unlike the population in site")
  expect_refusal(
    certify(lost, from = local_table(pool)),
    "population",
    "in site"
  )
  expect_refusal(certify(transform(lost, site = factor(site))), "population")
  expect_false(certify(rows)$status == "trusted")
  expect_equal(certify(lost, regions_by(site)), certify(rows, regions_by(site)))

  simple <- transform(pool[sample(1e4, 500), ], y = TRUE)
  expect_equal(certify(simple)$guarantee, "finite-sample")
  # A column that was filled in after the draw says nothing of it.
  expect_no_error(certify(transform(simple, site = "read")))
  marked <- transform(pool, reader = ifelse(id %in% simple$id, c("a", "b"), NA))
  expect_no_error(certify(
    transform(marked[simple$id, ], y = TRUE),
    from = marked
  ))
  expect_refusal(
    certify(transform(pool[9501:1e4, ], y = TRUE)),
    "population",
    "in site"
  )
  # Nor do the values that a simple draw happens to miss.
  many <- transform(pool, street = sample(450, 1e4, TRUE))
  expect_no_error(certify(transform(many[simple$id, ], y = TRUE), from = many))
})

test_that("a simple draw is refused, or called stratified, once in 1,000", {
  skip_if_quick()
  rows <- rbind(c(30, 20, 10), c(6, 6, 6))
  first <- as.matrix(expand.grid(0:20, 0:20))
  first <- cbind(first, 20 - rowSums(first))
  first <- first[first[, 3] %in% 0:10, ]
  chance <- apply(first, 1, function(k) prod(choose(rows[1, ], k))) /
    choose(60, 20)
  counts <- apply(first, 1, function(k) {
    list(x = list(rows = rows, drawn = rbind(k, 6)))
  })
  refused <- vapply(
    counts,
    function(x) {
      inherits(try(check_simple_draw(x, c(1, 1)), silent = TRUE), "try-error")
    },
    NA
  )
  expect_lte(sum(chance[refused]), 0.001)
  expect_gt(sum(chance[refused]), 0.00002)

  # One row of each of so many pairs has this chance.
  for (pairs in 10:20) {
    counts <- list(
      x = list(rows = matrix(2, 1, pairs), drawn = matrix(1, 1, pairs))
    )
    expect_equal(
      unname(is_too_even(counts, 1)),
      2^pairs / choose(2 * pairs, pairs) < 0.0005
    )
  }
})

test_that("strata that are pooled are approximate, even at one rate", {
  withr::local_seed(1)
  pool <- data.frame(
    pair = rep(sprintf("g%03d", 1:200), each = 2),
    half = rep(1:2, each = 200),
    guess = TRUE
  )
  guarantee <- function(rows, ..., from = pool) {
    rows$y <- runif(nrow(rows)) < 0.5
    unique(
      tidy(certify_regions(rows, y, guess, ..., population = from))$guarantee
    )
  }
  pairs <- draw_from(pool, 200, regions = regions_by(pair))
  expect_equal(guarantee(pairs), "approximate")
  expect_equal(guarantee(pairs, from = 400), "approximate")
  expect_equal(guarantee(pairs[c("pair", "guess", ".weight")]), "approximate")
  expect_equal(guarantee(pairs[c("pair", "guess")]), "approximate")
  halves <- draw_from(pool, 100, regions = regions_by(half))
  expect_equal(guarantee(halves), "approximate")
  expect_equal(guarantee(halves, regions_by(half)), "finite-sample")
  expect_equal(guarantee(draw_from(pool, 200)), "finite-sample")
})

test_that("scores that were rounded across the threshold are refused", {
  withr::local_seed(1)
  pool <- data.frame(id = 1:5000, p = runif(5000))
  for (threshold in c(0.5, 0.47)) {
    rows <- transform(
      draw_from(pool, 400, p, threshold = threshold),
      y = p > 0.6
    )
    certify <- function(rows, from = pool) {
      tidy(certify_metrics(
        rows,
        y,
        p,
        threshold = threshold,
        population = from,
        require = requirements(ppv >= 0.8)
      ))
    }
    rounded <- transform(rows, p = round(p, 1))
    expect_refusal(certify(rounded), "population", "rounded to 0.5")
    expect_refusal(certify(rounded[c("id", "p", "y")]), "population", "rounded")
    expect_refusal(certify(rounded, local_table(pool)), "population", "rounded")
    expect_equal(certify(transform(rows, p = round(p, 5))), certify(rows))
  }
  coarse <- transform(pool, p = round(p, 1))
  expect_no_error(certify(transform(coarse[1:400, ], y = p > 0.6), coarse))
})
