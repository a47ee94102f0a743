brute_limits <- function(fit, x) {
  centre <- do.call(cbind, fit$boxes$centre)
  spread <- do.call(cbind, fit$boxes$spread)
  t(apply(x, 1, function(point) {
    squares <- sweep(centre, 2, point)^2 + spread^2
    slack <- if (fit$euclidean) {
      fit$lambda[[1]] * sqrt(rowSums(squares))
    } else {
      sqrt(squares) %*% fit$lambda
    }
    c(
      max(0, fit$table$mean_lower - slack),
      min(1, fit$table$mean_upper + slack)
    )
  }))
}

test_that("fast prediction equals trying every box", {
  withr::local_seed(1)
  for (lambda in list(1, c(0.7, 0.5, 0))) {
    for (d in if (length(lambda) == 1) 1:3 else 3) {
      fit <- learn_lipschitz(slope_rows(4000, d), y ~ ., lambda)
      x <- round(cube_points(5000, d) * 1.5 - 0.25, 2)
      limits <- predict(fit, as.data.frame(x))
      expect_equal(
        cbind(limits$.pred_lower, limits$.pred_upper)[1:400, ],
        brute_limits(fit, x[1:400, , drop = FALSE])
      )
      expect_identical(
        predict(fit, as.data.frame(x[7, , drop = FALSE])),
        limits[7, ]
      )
    }
  }
})

test_that("each box holds the rows, centre and spread that it says", {
  rows <- round(slope_rows(1500, 2), 1)
  fit <- learn_lipschitz(rows, y ~ a + b, 1)
  table <- tidy(fit)
  found <- vapply(
    seq_len(nrow(table)),
    function(i) {
      box <- subset(
        rows,
        a >= table$a_from[i] &
          a <= table$a_to[i] &
          b >= table$b_from[i] &
          b <= table$b_to[i]
      )
      c(nrow(box), sum(box$y), mean(box$a), sqrt(mean((box$b - mean(box$b))^2)))
    },
    numeric(4)
  )
  expect_equal(
    t(found),
    cbind(table$n, table$events, fit$boxes$centre[[1]], fit$boxes$spread[[2]])
  )
})

test_that("features keep their own units", {
  rows <- slope_rows(3000, 2)
  scaled <- transform(rows, a = 1024 * a)
  expect_equal(
    predict(
      learn_lipschitz(scaled, y ~ a + b, c(b = 0.5, a = 0.5 / 1024)),
      scaled
    ),
    predict(learn_lipschitz(rows, y ~ a + b, c(0.5, 0.5)), rows)
  )
})

test_that("the grid has exact limits plus lambda times the diameter", {
  rows <- slope_rows(2000, 2)
  fit <- learn_lipschitz(
    rows,
    y ~ a + b,
    c(0.5, 0.5),
    method = "grid",
    cells = 4,
    limits = c(0, 1)
  )
  cell <- subset(rows, a > 0.25 & a <= 0.5 & b > 0.5 & b <= 0.75)
  exact <- binom.test(
    sum(cell$y),
    nrow(cell),
    conf.level = 1 - 0.05 / 16
  )$conf.int
  limits <- predict(fit, data.frame(a = c(0.5, 1.01), b = 0.6))
  expect_equal(limits$.pred_lower, c(max(0, exact[[1]] - 0.25), 0))
  expect_equal(limits$.pred_upper, c(exact[[2]] + 0.25, 1))
  round <- learn_lipschitz(
    rows,
    y ~ a + b,
    0.8,
    method = "grid",
    cells = 4,
    limits = c(0, 1)
  )
  expect_equal(tidy(round)$upper, pmin(1, tidy(fit)$mean_upper + 0.2 * sqrt(2)))
  expect_equal(
    unlist(subset(tidy(fit), a_to == 0.5 & b_from == 0.5)$n),
    nrow(cell)
  )
  sets <- predict(fit, data.frame(a = c(2, NA), b = 0.5), type = "set")
  expect_equal(as.character(sets$.status), c("outside", "missing"))
})

test_that("Algorithm 1 is its formula, with Theorem 2's cells by default", {
  rows <- slope_rows(2e4)
  table <- tidy(learn_lipschitz(rows, y ~ a, 1, method = "thesis"))
  expect_equal(nrow(table), ceiling(2e4^(1 / 8)))
  w <- sqrt(log(4 * 4 / 0.05) / 4e4)
  expect_equal(
    table$upper,
    pmin(1, table$estimate + 2 * w / (table$n / 2e4 - w) + 1 / 4)
  )
  many <- suppressWarnings(learn_lipschitz(
    rows,
    y ~ a,
    1,
    method = "thesis",
    cells = 49
  ))
  expect_equal(nrow(tidy(many)), 49)
  expect_refusal(
    learn_lipschitz(rows, y ~ I(2 * a), 1, method = "thesis"),
    "limits"
  )
})

test_that("a refuted lambda gives the least that the labels allow", {
  rows <- slope_rows(5000)
  for (method in c("grid", "multiscale")) {
    expect_warning(
      fit <- learn_lipschitz(rows, y ~ a, 0.2, method = method),
      "least",
      class = "vouch_warning_refuted"
    )
    expect_equal(glance(fit)$mean_width, 1)
  }
  least <- as.numeric(sub(".*allow is ([0-9.]+).*", "\\1", printed(fit)))
  expect_no_warning(learn_lipschitz(rows, y ~ a, least))
  expect_warning(
    learn_lipschitz(rows, y ~ a, 0.99 * least),
    class = "vouch_warning_refuted"
  )
})

test_that("twenty features cost few cells, and say why they fail", {
  rows <- slope_rows(500, 20)
  expect_warning(
    fit <- learn_lipschitz(rows, y ~ ., 1, method = "thesis"),
    "20 dimensions",
    class = "vouch_warning_uninformative"
  )
  expect_lte(nrow(tidy(fit)), 500)
  expect_warning(learn_lipschitz(rows, y ~ ., 1), "learn_monotone")
  expect_refusal(
    learn_lipschitz(rows, y ~ ., 1, method = "grid", cells = 3),
    "limit"
  )
})

test_that("bad features and constants are named", {
  rows <- transform(slope_rows(100, 2), g = c("u", "v"))
  expect_refusal(learn_lipschitz(rows, y ~ g, 1), "features", "calibrate_bins")
  expect_refusal(learn_lipschitz(rows, y ~ a), "argument", "lambda")
  expect_refusal(learn_lipschitz(rows, y ~ a, 0), "argument")
  expect_refusal(learn_lipschitz(rows, y ~ a + b, c(a = 1)), "argument", "each")
  expect_refusal(learn_lipschitz(rows, y ~ a + b, c(a = 1, z = 2)), "argument")
  expect_refusal(learn_lipschitz(rows, y ~ a, 1, cells = 4), "argument", "grid")
  expect_refusal(
    learn_lipschitz(rows, y ~ I(1 / (a > 0.5)), 1),
    "scores",
    "infinite"
  )
})

test_that("sets and classes follow the interval", {
  rows <- slope_rows(5000)
  fit <- learn_lipschitz(rows, y ~ a, 1)
  points <- data.frame(a = c(0.02, 0.25, 0.5, 0.98, NA))
  sets <- predict(fit, points, type = "set", alpha = 0.25)
  expect_equal(
    as.character(sets$.status),
    c("trusted", "undecided", "untrusted", "trusted", "missing")
  )
  expect_equal(
    as.character(sets$.pred_set)[c(1, 2, 4)],
    c("{FALSE}", "{FALSE, TRUE}", "{TRUE}")
  )
  expect_equal(
    as.character(predict(fit, points, type = "class")$.pred_class)[-3],
    c("FALSE", "FALSE", "TRUE", NA)
  )
  expect_equal(
    unlist(predict(fit, points)[5, ], use.names = FALSE),
    c(NA, 0, 1)
  )
})

test_that("one, two and three features all plot", {
  for (d in 1:3) {
    expect_draws(autoplot(learn_lipschitz(slope_rows(2000, d), y ~ ., 1)))
  }
})
