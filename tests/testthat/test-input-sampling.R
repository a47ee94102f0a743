make_visits <- function(n = 1500) {
  visits <- make_people(n)
  visits$patient <- withr::with_seed(2, sample(n / 4, n, TRUE))
  visits$w <- c(0, 0.5, 1, 3)[1 + seq_len(n) %% 4]
  visits$wrong <- (visits$risk > 0.5) != visits$died
  visits
}
visits <- make_visits()
certify <- function(..., data = visits) {
  certify_regions(data, "died", "risk", ...)
}

test_that("the cap chooses between a typical cluster and a typical row", {
  expect_equal(
    tidy(certify(cluster = patient))$error,
    mean(tapply(visits$wrong, visits$patient, mean))
  )
  expect_match(printed(certify(cluster = patient)), "that of a typical cluster")
  every <- certify(cluster = patient, cluster_cap = 20)
  expect_equal(tidy(every)$error, mean(visits$wrong))
  # No cluster here is near the cap, which says nothing of the population's.
  expect_match(printed(every), "only if no cluster in the population has more")
  expect_match(printed(every), "separate regions do not add up")
  expect_match(
    printed(certify(cluster = patient, cluster_cap = 2)),
    "at most 2 rows"
  )
  expect_equal(
    tidy(certify(weights = w, max_weight = 3))$error,
    weighted.mean(visits$wrong, visits$w)
  )
})

test_that("the tally equals a sum by hand, with clusters across regions", {
  table <- tidy(certify(
    regions_by(site),
    cluster = patient,
    cluster_cap = 2,
    weights = w,
    max_weight = 4,
    counts = age,
    metric = "false_positive"
  ))
  own <- visits[visits$site == 2 & !visits$died, ]
  sums <- rowsum(with(own, cbind(age, age * w * wrong, age * w)), own$patient)
  sums <- sums * pmin(1, 2 / sums[, 1])
  limits <- limits_of(tally_of(sums[, 2], sums[, 3], scale = 8), 0.05 / 3)
  expect_equal(
    c(table$error_lower[[2]], table$error_upper[[2]]),
    c(limits$lower, limits$upper)
  )
  expect_equal(table$units[[2]], nrow(sums))
})

test_that("the order of rows, and the type of the ids, change nothing", {
  skip_if_not_installed("bit64")
  job <- function(rows) {
    tidy(certify(
      data = rows,
      by_band(),
      cluster = patient,
      weights = w,
      max_weight = 3
    ))
  }
  expect_equal(job(visits[1500:1, ]), job(visits))
  id <- visits$patient
  for (ids in list(
    paste0("p", id),
    factor(id),
    id / 7,
    bit64::as.integer64(2)^60L + id
  )) {
    expect_equal(job(replace(visits, "patient", list(ids))), job(visits))
  }
  alone <- transform(visits, patient = seq_along(age), w = 3)
  expect_equal(job(alone)$error_upper, tidy(certify(by_band()))$error_upper)
})

test_that("one giant cluster proves nothing, and says so", {
  table <- tidy(certify(
    data = transform(visits, patient = 1),
    cluster = patient
  ))
  expect_equal(table$units, 1)
  expect_gt(table$error_upper, 0.95)
})

test_that("bad ids, weights and settings are named", {
  with_w <- function(value, ...) {
    certify(
      data = transform(visits, w = replace(w, 5, value)),
      weights = w,
      ...
    )
  }
  expect_refusal(with_w(-1, max_weight = 3), "weights", "negative in row 5")
  expect_refusal(
    with_w(Inf, method = "approximate"),
    "weights",
    "infinite in row 5"
  )
  expect_refusal(
    with_w(4, max_weight = 3),
    "weights",
    "above `max_weight`, 3, in row 5"
  )
  expect_refusal(with_w(1), "weights", "max_weight")
  expect_refusal(
    certify(
      data = transform(visits, patient = replace(patient, 3, NA)),
      cluster = patient
    ),
    "missing",
    "patient, in row 3"
  )
  expect_refusal(
    certify(cluster = patient, cluster_cap = Inf),
    "argument",
    "finite"
  )
  expect_refusal(certify(cluster_cap = 2), "argument", "needs `cluster`")
  expect_refusal(
    certify(cluster = patient, method = "conformal"),
    "combination"
  )
  expect_refusal(certify(counts = w), "counts", "weights")
  expect_refusal(
    calibrate_bins(visits, died, risk, cluster = patient, bound = "bernstein"),
    "combination"
  )
  expect_refusal(
    calibrate_venn(visits, died, risk, cluster = patient),
    "combination"
  )
})

test_that("update() equals one fit, and refuses a cluster that returns", {
  early <- visits$patient <= 200
  verbs <- list(
    function(rows) {
      certify(data = rows, by_band(), cluster = patient, method = "anytime")
    },
    function(rows) {
      calibrate_online(rows, died, risk, breaks = 0:2 / 2, cluster = patient)
    },
    function(rows) {
      certify_metrics(
        rows,
        died,
        risk,
        cluster = patient,
        weights = w,
        max_weight = 3,
        method = "anytime"
      )
    }
  )
  for (verb in verbs) {
    first <- verb(visits[early, ])
    expect_equal(tidy(update(first, visits[!early, ])), tidy(verb(visits)))
    expect_refusal(
      update(first, visits[visits$patient >= 200, ]),
      "cluster",
      "200"
    )
  }
})

test_that("a split keeps each cluster whole", {
  rows <- new_source(visits)
  rows$unit <- cpp_encode(visits$patient)$codes
  parts <- withr::with_seed(1, split_rows(rows, 0.4))
  expect_length(
    intersect(visits$patient[parts$first], visits$patient[parts$second]),
    0
  )
  expect_gt(
    glance(calibrate_bins(visits, died, risk, cluster = patient))$n_split,
    200
  )
})

test_that("rows that are repeated within clusters certify no more than once", {
  once <- transform(make_people(800), id = seq_len(800))
  thrice <- once[rep(1:800, 3), ]
  columns <- c("error", "status", "cutoff")
  # Without a guide, each table would seed its own split.
  guide <- make_people(500, seed = 2)
  expect_equal(
    tidy(certify_cutoffs(thrice, died, risk, cluster = id, guide = guide))[
      columns
    ],
    tidy(certify_cutoffs(once, died, risk, guide = guide))[columns]
  )
  expect_equal(
    tidy(certify_sets(thrice, died, risk, cluster = id))$cutoff,
    tidy(certify_sets(once, died, risk))$cutoff
  )
  found <- withr::with_seed(
    1,
    tidy(discover_regions(thrice, died, risk, age, cluster = id))
  )
  expect_equal(found$n, 3 * found$units)
  sets <- function(rows, ...) {
    assess_coverage(
      transform(rows, .pred_set = "{FALSE}"),
      died,
      ...
    )$validity_lower
  }
  expect_equal(sets(thrice, cluster = id), sets(once))
})

test_that("approximate limits are near the survey package's, and say so", {
  skip_if_not_installed("survey")
  fit <- certify(
    cluster = patient,
    cluster_cap = Inf,
    weights = w,
    method = "approximate"
  )
  design <- survey::svydesign(~patient, weights = ~w, data = visits)
  limits <- c(confint(survey::svyciprop(
    ~wrong,
    design,
    method = "beta",
    level = 0.9
  )))
  expect_equal(
    c(tidy(fit)$error_lower, tidy(fit)$error_upper),
    limits,
    tolerance = 0.02
  )
  expect_match(printed(fit), "approximate: no proved guarantee")
})

test_that("a survey design gives its own limits", {
  skip_if_not_installed("survey")
  design <- survey::svydesign(
    ~patient,
    strata = ~ patient %% 5,
    weights = ~ I(w + 1),
    data = visits
  )
  for (design in list(
    design,
    survey::as.svrepdesign(design, "bootstrap", replicates = 20)
  )) {
    table <- tidy(certify(data = design, regions_by(sex)))
    found <- survey::svyciprop(
      ~wrong,
      subset(design, sex == "M"),
      method = "beta",
      level = 0.95
    )
    expect_equal(
      unlist(table[2, c("error", "error_lower", "error_upper")]),
      c(found, confint(found)),
      ignore_attr = TRUE
    )
    expect_equal(unique(table$guarantee), "approximate")
  }
  expect_refusal(certify(data = design, cluster = patient), "combination")
  expect_refusal(calibrate_venn(design, died, risk), "combination")
})

test_that("hardhat's weights are weights or counts, as their class says", {
  skip_if_not_installed("hardhat")
  visits$importance <- hardhat::importance_weights(visits$w)
  visits$frequency <- hardhat::frequency_weights(visits$site)
  expect_equal(
    tidy(certify(data = visits, weights = importance, max_weight = 3)),
    tidy(certify(weights = w, max_weight = 3))
  )
  expect_equal(
    tidy(certify(data = visits, weights = frequency)),
    tidy(certify(counts = site))
  )
})

test_that("resampled predictions, repeated ids and large counts are noticed", {
  people <- make_people(300)
  folds <- list(
    .row = cbind(people, .row = 1:300, id = paste0("Fold", 1:5)),
    rowIndex = cbind(people, rowIndex = 1:300, Resample = paste0("Fold", 1:5))
  )
  for (index in names(folds)) {
    fit <- certify(data = folds[[index]])
    expect_equal(tidy(fit)$guarantee, "approximate")
    expect_match(printed(fit), "out-of-fold")
    twice <- rbind(folds[[index]], folds[[index]])
    expect_warning(
      certify(data = twice),
      paste("cluster =", index),
      class = "vouch_warning_repeated_rows"
    )
    expect_no_warning(certify(
      data = twice,
      cluster = tidyselect::all_of(index)
    ))
  }
  expect_equal(
    tidy(certify(
      data = cbind(people, .row = 1:300, id = "train/test split")
    ))$guarantee,
    "finite-sample"
  )
  expect_match(printed(certify()), "Values of patient repeat")
  expect_no_match(printed(certify(data = cbind(people, id = 1:300))), "repeat")
  expect_match(
    printed(certify(data = transform(people, k = age * 300), counts = k)),
    "survey weights"
  )
})

test_that("a trusted region warns if too many of its rows are wrong", {
  rows <- data.frame(id = c(1:300, rep(301, 100)), y = TRUE, x = 1)
  rows$p <- ifelse(rows$id > 300, 0.01, 0.99)
  verbs <- list(
    certify_regions,
    certify_cutoffs,
    certify_sets,
    function(...) certify_metrics(..., require = requirements(accuracy >= 0.9))
  )
  for (verb in verbs) {
    expect_warning(
      fit <- verb(rows, y, p, cluster = id),
      class = "vouch_warning_plain_rate"
    )
    expect_equal(as.character(tidy(fit)$status), "trusted")
    expect_match(printed(fit), "Warning: Trusted for a typical cluster")
    expect_no_warning(verb(rows, y, p, cluster = id, cluster_cap = 100))
  }
})

test_that("weights that come from the sample have no guarantee", {
  visits$odds <- withr::with_seed(1, runif(nrow(visits), 0.2, 4))
  visits$scaled <- visits$odds / mean(visits$odds)
  table <- upload(local_database(), visits)
  for (data in list(visits, table)) {
    guarantee <- function(...) tidy(certify(..., data = data))$guarantee
    expect_equal(guarantee(weights = odds, max_weight = 4), "finite-sample")
    expect_equal(guarantee(weights = w, max_weight = 3), "finite-sample")
    expect_equal(
      guarantee(weights = estimated(odds), max_weight = 4),
      "approximate"
    )
    expect_equal(guarantee(weights = scaled, max_weight = 4), "approximate")
    expect_equal(
      guarantee(weights = odds, max_weight = max(visits$odds)),
      "approximate"
    )
  }
  shifted <- function(...) {
    glance(calibrate_shift(visits, died, risk, ..., max_weight = 4))$guarantee
  }
  expect_equal(shifted(weights = odds), "finite-sample")
  expect_equal(shifted(weights = estimated(odds)), "approximate")
  expect_equal(shifted(weights = scaled), "approximate")
  expect_match(
    printed(certify(weights = odds, max_weight = 4, data = visits)),
    "and the weights were fixed beforehand, then"
  )
})
