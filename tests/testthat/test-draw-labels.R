alerts <- withr::with_seed(1, {
  rows <- data.frame(id = 1:6000, risk = rbeta(6000, 0.3, 3))
  transform(
    rows,
    desk = rep(c("s\u00ed", "o'k", "o'k"), 2000),
    real = runif(6000) < risk
  )
})
population <- alerts[-4]
desks <- regions_by(desk)

draw <- function(..., from = population) {
  drawn <- withr::with_seed(1, suppressMessages(draw_labels(from, ...)))
  as.data.frame(transform(drawn, real = alerts$real[drawn$id]))
}

judge <- function(rows, regions = desks, ..., from = population) {
  wanted <- requirements("ppv" >= 0.4, "sensitivity", "brier")
  tidy(certify_metrics(
    rows,
    "real",
    "risk",
    regions,
    require = wanted,
    population = from,
    ...
  ))
}

test_that("the budget is spread over regions and sides, and weighs it all", {
  drawn <- draw(400, risk, desks)
  expect_named(drawn, c(names(population), ".weight", "real"))
  expect_equal(anyDuplicated(drawn$id), 0)
  cells <- function(rows, x) tapply(x, list(rows$desk, rows$risk > 0.5), sum)
  expect_equal(cells(drawn, drawn$.weight), cells(alerts, rep(1, 6000)))
  expect_gt(mean(drawn$risk > 0.5), 0.2)
  expect_equal(as.vector(table(drawn$desk)), c(200, 200), tolerance = 0.05)
  expect_equal(unique(draw(6000, risk, desks)$.weight), 1)
  expect_equal(nrow(draw(4, risk, desks)), 4)
  expect_equal(unique(draw(60)$.weight), 100)
  expect_message(
    draw_labels(population, 400, risk),
    "flagged rows: a margin of at most about 0.0[0-9]+ on the PPV"
  )
  expect_refusal(draw(3, risk, desks), "argument", "from 4 to 6,000")
  expect_refusal(draw(30, risk, regions(id > 1, id > 2)), "overlap")
})

test_that("the rows come back from a spreadsheet in any order", {
  skip_if_not(l10n_info()[["UTF-8"]])
  drawn <- draw(400, risk, desks)
  expected <- judge(drawn)
  expect_equal(
    expected$guarantee,
    rep(c("finite-sample", "approximate"), 2:1)[c(1:3, 1:3)]
  )
  file <- withr::local_tempfile(fileext = ".csv")
  back <- drawn[order(drawn$risk), ]
  write.csv(back, file, row.names = FALSE, fileEncoding = "UTF-8")
  expect_equal(judge(read.csv(file, encoding = "UTF-8")), expected)
  expect_equal(judge(back, weights = .weight), expected)
  expect_equal(judge(back[names(back) != ".weight"]), expected)
  # Semicolons, decimal commas, a byte order mark, and weights as displayed.
  back <- transform(back, .weight = round(.weight, 2), real = real + 0)
  lines <- capture.output(write.csv2(back, row.names = FALSE))
  writeLines(
    enc2utf8(c(paste0("\ufeff", lines[[1]]), lines[-1])),
    file,
    sep = "\r\n",
    useBytes = TRUE
  )
  skip_if_not(l10n_info()[["UTF-8"]])
  expect_equal(
    judge(read.csv2(file, fileEncoding = "UTF-8-BOM")),
    expected,
    tolerance = 1e-3
  )
})

test_that("blank, repeated or foreign rows are errors that count them", {
  drawn <- draw(400, risk, desks)
  blank <- transform(drawn, real = replace(real, 1:3, NA))
  expect_refusal(judge(blank), "missing", "3 rows")
  expect_refusal(
    judge(blank, na_rm = TRUE),
    "missing",
    "3 rows that were drawn"
  )
  expect_refusal(
    judge(drawn[c(1:400, 5, 9), ]),
    "population",
    "2 labelled rows repeat"
  )
  expect_refusal(judge(transform(drawn, risk = 0.9)), "population", "only")
  expect_refusal(
    judge(transform(drawn, desk = replace(desk, 7, "x"))),
    "population",
    "row 7"
  )
  expect_refusal(judge(drawn, from = 6000), "population", "different rates")
  expect_warning(
    certify_regions(drawn, real, risk),
    class = "vouch_warning_unused_weights"
  )
})

test_that("a region that pools different rates is weighted, and approximate", {
  drawn <- draw(400, risk, desks)
  table <- judge(drawn, c(regions(all = TRUE), desks))
  expect_equal(table$guarantee[c(1, 4)], c("approximate", "finite-sample"))
  events <- drawn[drawn$real, ]
  expect_equal(
    table$estimate[[2]],
    weighted.mean(events$risk > 0.5, events$.weight)
  )
  bare <- drawn[names(drawn) != ".weight"]
  expect_refusal(
    judge(bare, c(regions(all = TRUE), desks)),
    "population",
    "unevenly"
  )
  # A draw that paid the regions no heed is a simple one in each of them.
  expect_equal(judge(draw(400, risk))$guarantee[1:2], rep("finite-sample", 2))
})

test_that("a cell that the draw reached only in part is never certified", {
  rows <- data.frame(
    id = 1:20000,
    p = rep(c(0.9, 0.45, 0.1), c(200, 100, 19700))
  )
  rows$y <- rows$p > 0.5
  ppv_of <- function(drawn, ...) {
    certify_metrics(
      drawn,
      y,
      p,
      population = rows,
      require = requirements(ppv >= 0.9),
      ...
    )
  }
  withr::local_seed(2)
  drawn <- suppressMessages(draw_labels(rows, 200, p))
  expect_false(any(drawn$p == 0.45))
  expect_refusal(
    ppv_of(drawn, threshold = 0.4),
    "population",
    "200 flagged .* has 300"
  )
  part <- suppressMessages(draw_labels(
    rows,
    200,
    p,
    regions(id %in% c(1:100, 301:9000))
  ))
  expect_refusal(ppv_of(part), "population", "could draw")
  # A draw by region alone is a simple one on each side of any threshold.
  table <- judge(draw(400, NULL, desks), c(regions(all = TRUE), desks))
  expect_equal(table$guarantee[c(1, 4)], c("approximate", "finite-sample"))
})

test_that("a census ignores the weights of an earlier draw", {
  rows <- data.frame(id = 1:200, p = 0.9, y = c(TRUE, FALSE))
  labelled <- transform(rows, .weight = ifelse(y, 20, 1))
  found <- tidy(certify_metrics(
    labelled,
    y,
    p,
    population = rows,
    require = requirements(ppv, brier)
  ))
  expect_equal(found$lower, c(0.5, 0.41))
  expect_equal(found$upper, c(0.5, 0.41))
})

test_that("a draw at another threshold is refused, even without its weights", {
  drawn <- draw(500, risk, desks, threshold = 0.3)
  bare <- drawn[names(drawn) != ".weight"]
  expect_equal(judge(bare, threshold = 0.3), judge(drawn, threshold = 0.3))
  expect_refusal(judge(bare), "population", "no simple sample")
})

test_that("clusters are drawn whole, and each as often as any other", {
  rows <- data.frame(question = rep(letters[1:6], 1:6), answer = 21:1)
  draw <- function(data, seed = 1, n = 2, ...) {
    force(data)
    withr::with_seed(seed, draw_labels(data, n, ..., cluster = "question"))
  }
  drawn <- draw(rows)
  expect_setequal(drawn$answer, rows$answer[rows$question %in% drawn$question])
  expect_length(rle(drawn$question)$values, 2)
  expect_equal(unique(drawn$.weight), 3)
  expect_setequal(draw(rows[21:1, ])$answer, drawn$answer)
  expect_setequal(draw(local_table(rows))$answer, drawn$answer)
  counts <- table(unlist(lapply(1:120, function(i) unique(draw(rows, i)[[1]]))))
  expect_gt(chisq.test(counts)$p.value, 0.01)
  certify <- function(...) {
    wanted <- requirements(mean_of(answer, c(0, 21)) <= 21)
    certify_metrics(drawn, require = wanted, ...)
  }
  expect_false(is_void(certify(cluster = question)))
  expect_warning(fit <- certify(), "drawn in clusters")
  expect_true(is_void(fit))
  drawn <- drawn[!duplicated(drawn$question), ]
  expect_warning(certify(counts = .weight), "drawn in clusters")
  expect_refusal(draw(rows, n = 7), "argument", "counts clusters")
  expect_refusal(draw(rows, estimate = answer), "combination", "simple draw")
})
