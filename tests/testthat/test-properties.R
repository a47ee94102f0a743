skip_on_cran()

unsplit_kinds <- setdiff(names(fit_makers), "rules")

test_that("the order of rows changes nothing", {
  for (seed in 1:3) {
    people <- transform(make_people(500, seed), risk = round(risk, seed))
    orders <- list(order(people$died), withr::with_seed(seed, sample(500)))
    for (kind in unsplit_kinds) {
      fits <- lapply(orders, function(at) make_fit(kind, people[at, ]))
      expect_equal(tidy(fits[[1]]), tidy(fits[[2]]), label = kind)
      expect_equal(
        predict(fits[[1]], people),
        predict(fits[[2]], people),
        label = kind
      )
    }
  }
})

test_that("renaming the labels changes nothing", {
  skip_if_quick()
  for (seed in 1:3) {
    people <- make_people(500, seed)
    renamed <- transform(people, died = ifelse(died, "a", "z"))
    for (kind in names(fit_makers)) {
      table <- tidy(make_fit(kind, renamed, event = "a"))
      if (kind == "cutoffs") {
        table$worst_answer <- as.character(table$worst_answer == "a")
      }
      expect_equal(table, tidy(make_fit(kind, people)), label = kind)
    }
  }
})

test_that("counts equal duplicated rows", {
  for (seed in 1:5) {
    people <- make_people(200, seed)
    people$k <- withr::with_seed(seed, rpois(200, 2))
    for (kind in c("regions", "anytime", "cutoffs", "bins", "online")) {
      counted <- make_fit(kind, people, counts = "k")
      repeated <- make_fit(kind, people[rep(1:200, people$k), ])
      expect_equal(tidy(counted), tidy(repeated), label = kind)
      expect_equal(glance(counted), glance(repeated), label = kind)
    }
  }
})

test_that("a smaller delta never tightens a bound", {
  for (seed in 1:3) {
    people <- make_people(500, seed)
    for (kind in c(
      "regions",
      "anytime",
      "stumps",
      "halfspaces",
      "monotone",
      "bins",
      "online"
    )) {
      fits <- lapply(c(0.2, 0.05, 1e-9), function(delta) {
        make_fit(kind, people, delta = delta)
      })
      limits <- sapply(fits, function(fit) {
        if (inherits(fit, "vouch_region_fit")) {
          return(c(tidy(fit)$error_upper, -tidy(fit)$error_lower))
        }
        with(predict(fit, people), c(.pred_upper, -.pred_lower))
      })
      expect_gte(min(diff(t(limits))), 0, label = kind)
    }
  }
})

test_that("one thread and two agree to the last bit", {
  people <- make_people(12000)
  for (kind in c("rules", "multiscale", "monotone")) {
    results <- lapply(1:2, function(threads) {
      withr::local_options(vouch.threads = threads)
      fit <- make_fit(kind, people)
      list(fit, predict(fit, people))
    })
    expect_identical(results[[1]], results[[2]], label = kind)
  }
})

test_that("only a split draws random numbers", {
  people <- make_people(300)
  for (kind in names(fit_makers)) {
    withr::local_seed(1)
    before <- .Random.seed
    fit_makers[[kind]](people)
    expect_equal(identical(.Random.seed, before), kind != "rules", label = kind)
  }
})
