make_pets <- function(n = 1200) {
  withr::local_seed(1)
  odds <- matrix(
    rexp(3 * n)^3,
    n,
    dimnames = list(NULL, c("cat", "dog", "red fox"))
  )
  pets <- as.data.frame(odds / rowSums(odds))
  pets$kind <- apply(pets, 1, function(p) sample(names(p), 1, prob = p))
  cbind(pets, size = runif(n))
}
pets <- make_pets()
chances <- as.matrix(pets[1:3])
own <- chances[cbind(seq_len(1200), match(pets$kind, colnames(chances)))]

test_that("a set is the labels that pass an order statistic", {
  fit <- certify_sets(pets, kind, 1:3)
  expect_equal(tidy(fit)$cutoff, sort(own)[qbinom(0.05, 1200, 0.1)])
  expect_equal(
    tidy(certify_sets(pets, kind, 1:3, method = "conformal"))$cutoff,
    sort(own)[floor(0.1 * 1201)]
  )
  sets <- predict(fit, pets)
  expect_equal(
    sets$.pred_labels,
    apply(
      chances,
      1,
      function(p) names(p)[p >= tidy(fit)$cutoff],
      simplify = FALSE
    ),
    ignore_attr = TRUE
  )
  expect_equal(tidy(fit)$mean_size, mean(sets$.pred_size))
  expect_equal(is.na(sets$.pred_class), sets$.pred_size > 1)
  expect_equal(autoplot(fit)$data$share, tabulate(sets$.pred_size) / 1200)
  coverage <- assess_coverage(augment(fit, pets), kind)
  expect_equal(
    c(coverage$validity, coverage$mean_size),
    c(1 - tidy(fit)$error, tidy(fit)$mean_size)
  )
  expect_equal(autoplot(coverage)$data$validity, coverage$validity)
})

test_that("a cumulative score counts the labels that are no likelier", {
  fit <- certify_sets(pets, kind, 1:3, score = "cumulative", alpha = 0.05)
  expect_equal(
    tidy(fit)$cutoff,
    sort(rowSums(chances * (chances <= own)))[qbinom(0.05, 1200, 0.05)]
  )
})

test_that("overlap takes the lowest cutoff, and no set is empty", {
  fit <- certify_sets(
    pets,
    kind,
    1:3,
    regions(all = TRUE, few = size < 0.01),
    alpha = 0.5
  )
  expect_gt(tidy(fit)$cutoff[[1]], 0.4)
  new <- data.frame(
    cat = c(0.4, 0.4, NA),
    dog = 0.3,
    `red fox` = 0.3,
    size = c(0.5, 0, 0.5),
    check.names = FALSE
  )
  fit$table$cutoff[[2]] <- 0.2
  expect_equal(predict(fit, new)$.pred_size, c(1, 3, 3))
  expect_equal(as.character(predict(fit, new)$.status[[3]]), "missing")
})

test_that("a label with too few rows is in every set", {
  fit <- certify_sets(pets[pets$kind != "dog", ], kind, 1:3, by_label = TRUE)
  expect_equal(tidy(fit)$cutoff == -Inf, c(FALSE, TRUE, FALSE))
  expect_equal(as.character(tidy(fit)$status[[2]]), "undecided")
  expect_true(all(vapply(
    predict(fit, pets)$.pred_labels,
    is.element,
    NA,
    el = "dog"
  )))
})

test_that("probabilities may come in any of the usual shapes", {
  expected <- predict(certify_sets(pets, kind, 1:3), pets)
  prefixed <- rlang::set_names(pets[3:1], paste0(".pred_", names(pets)[3:1]))
  shapes <- list(
    data.frame(prefixed, .pred_class = "cat", check.names = FALSE),
    data.frame(pets[1:3]),
    data.frame(p = I(chances[, 3:1])),
    tibble::tibble(p = pets[1:3])
  )
  for (shape in shapes) {
    rows <- vctrs::vec_cbind(shape, kind = pets$kind)
    expect_equal(predict(certify_sets(rows, kind, !kind), rev(shape)), expected)
  }
  expect_refusal(certify_sets(pets, kind, 1:2), "scores", "sum to 1")
  expect_refusal(
    certify_sets(transform(pets, kind = replace(kind, 1, "owl")), kind, 1:3),
    "labels",
    "owl"
  )
})

test_that("bins calibrate the top label, or one label against the rest", {
  top <- colnames(chances)[max.col(chances)]
  fit <- calibrate_bins(pets, kind, 1:3, breaks = 0:1)
  rates <- tapply(top == pets$kind, top, mean)
  expect_equal(tidy(fit)$estimate, as.vector(rates))
  expect_equal(predict(fit, pets)$.pred, as.vector(rates[top]))
  expect_equal(as.character(predict(fit, pets)$.pred_class), top)
  expect_equal(
    nrow(tidy(calibrate_bins(pets, kind, 1:3, regions(size < 0.5), bins = 1))),
    3
  )
  expect_equal(
    tidy(calibrate_bins(pets, kind, 1:3, event = "dog")),
    tidy(calibrate_bins(transform(pets, kind = kind == "dog"), kind, dog))
  )
})

test_that("Venn-Abers equals refitting isotonic regression for each score", {
  withr::local_seed(1)
  for (digits in c(1, 6)) {
    rows <- data.frame(s = round(runif(60), digits))
    rows$y <- runif(60) < rows$s
    new <- c(-1, 2, rows$s[1:15], runif(15))
    refit <- function(s, label) {
      x <- c(rows$s, s)
      # With events first among ties, pooling keeps the ties together.
      sorted <- order(x, -c(rows$y, label))
      isoreg(c(rows$y, label)[sorted])$yf[sorted == 61]
    }
    found <- predict(calibrate_venn(rows, y, s), data.frame(s = new))
    expect_equal(found$.pred_p0, sapply(new, refit, 0))
    expect_equal(found$.pred_p1, sapply(new, refit, 1))
    expect_equal(found$.pred, with(found, .pred_p1 / (1 - .pred_p0 + .pred_p1)))
  }
})

test_that("overlapping regions share one best answer", {
  skip_if_not_installed("lpSolve")
  p <- seq(0.01, 0.5, length.out = 60)
  odd <- seq_along(p) %% 3 == 0
  best <- function(regions) {
    best_nontriviality(p, 0.05, regions = regions)$baseline[[1]]
  }
  expect_equal(best(cbind(odd, !odd)), best(odd))
  # Alone, each could answer a half. But the first allows only half of the surer
  # point, so the second must spend the rest on the other.
  shared <- best_nontriviality(
    c(0.2, 0.4),
    0.1,
    regions = list(a = c(TRUE, FALSE), b = c(TRUE, TRUE))
  )
  expect_equal(shared$baseline[[1]], 3 / 8)
})

test_that("sets say how often a single label was wrong", {
  withr::local_seed(1)
  rows <- data.frame(p = runif(3000, 0.2, 0.8), g = 1:2, w = 1:3)
  rows$y <- runif(3000) < rows$p
  fit <- certify_sets(rows, y, p, regions_by(g), weights = w, max_weight = 3)
  alone <- subset(augment(fit, rows), .pred_size == 1)
  error <- function(rows) with(rows, weighted.mean(.pred_class != y, w))
  expect_equal(
    tidy(fit)$error_single,
    c(by(alone, alone$g, error)),
    ignore_attr = TRUE
  )
  expect_gt(error(alone), 0.2)
  expect_match(
    printed(fit),
    paste(
      "one label were wrong",
      format_percent(error(alone)),
      ".* may be over 10%"
    )
  )
})
