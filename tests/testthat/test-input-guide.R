people <- make_people(600)
others <- make_people(1200, seed = 2)
guided_verbs <- list(
  cutoffs = function(rows, ...) {
    suppressWarnings(
      certify_cutoffs(rows, died, risk, regions_by(sex), ...),
      classes = "vouch_warning_answer_error"
    )
  },
  threshold = function(rows, ...) {
    wanted <- requirements(ppv >= 0.4)
    certify_threshold(rows, died, risk, regions_by(sex), require = wanted, ...)
  },
  rules = function(rows, ...) {
    withr::local_seed(1)
    discover_regions(rows, died, risk, c(age, sex, site), ...)
  },
  scan = function(rows, ...) {
    scan_regions(rows, died, risk, c(age, sex, site), ...)
  }
)

test_that("with a guide every row is tested, and the guarantee names it", {
  for (verb in guided_verbs) {
    fit <- verb(people, guide = others)
    expect_equal(fit$n_guide, 1200)
    expect_equal(fit[["n_tested"]] %||% 600, 600)
    expect_null(fit[["n_aside"]])
    expect_match(printed(fit), "the guide holds none of them")
    expect_match(printed(summary(fit)), "A guide of 1,200 rows steered")
    expect_equal(glance(fit)$guarantee, "finite-sample")
    expect_false(holds_code(fit))
    expect_draws(autoplot(fit))
  }
  withr::local_seed(1)
  before <- .Random.seed
  discover_regions(people, died, risk, age, guide = others)
  expect_identical(.Random.seed, before)
  expect_refusal(
    guided_verbs$rules(people, guide = others, split = 0.2),
    "combination"
  )
})

test_that("a guide as users keep it steers as a clean one does", {
  untidy <- transform(
    others[1200:1, ],
    died = as.integer(died),
    sex = factor(sex, c("M", "F"))
  )
  untidy <- rbind(untidy, transform(untidy[1:200, ], risk = NaN))
  for (verb in guided_verbs) {
    fit <- expect_no_warning(verb(people, guide = untidy))
    expect_equal(tidy(fit), tidy(verb(people, guide = others)))
  }
  counted <- function(rows) transform(rows, k = 2)
  doubled <- function(rows) rows[rep(seq_len(nrow(rows)), each = 2), ]
  for (verb in guided_verbs) {
    expect_equal(
      tidy(verb(counted(people), guide = counted(others), counts = k)),
      tidy(verb(doubled(people), guide = doubled(others)))
    )
    expect_equal(
      verb(counted(people), guide = others, counts = k)$n_guide,
      1200
    )
  }
  table <- local_table(people)
  for (verb in guided_verbs[1:2]) {
    expect_equal(
      tidy(verb(table, guide = others))[c("status", "n")],
      tidy(verb(people, guide = others))[c("status", "n")]
    )
    expect_refusal(verb(table, guide = people), "reused_rows")
    expect_refusal(verb(people, guide = table), "needs_rows", "guide")
  }
  expect_refusal(
    guided_verbs$rules(people, guide = others[c("died", "risk")]),
    "column",
    "guide"
  )
  expect_refusal(
    guided_verbs$scan(people, guide = transform(others, age = "old")),
    "scores",
    "guide"
  )
})

test_that("a guide that holds the tested rows is refused", {
  skip_if_quick()
  people$height <- sqrt(1:600)
  others$height <- sqrt(601:1800)
  refitted <- transform(people, risk = plogis(qlogis(risk) + 0.01))
  shared <- list(
    people,
    people[600:1, c("died", "risk", "age", "sex", "site")],
    rbind(others, people[1:200, ]),
    rbind(others, refitted),
    transform(people, died = factor(died + 0)),
    transform(people, set = "train", age = age + 1)
  )
  for (verb in guided_verbs) {
    for (guide in shared) {
      expect_refusal(verb(people, guide = guide), "reused_rows", "out-of-fold")
    }
  }
  few <- data.frame(y = people$died, p = round(people$risk, 1))
  expect_refusal(
    certify_cutoffs(few, y, p, guide = few[600:1, ]),
    "reused_rows"
  )
  many <- withr::with_seed(1, data.frame(p = 0.9, y = runif(12000) > 0.1))
  gapped <- transform(many, p = replace(p, 1:400 * 30, NA))
  both <- list(
    list(many, many),
    list(many, many[-1, ]),
    list(many, rbind(many, many)),
    list(gapped, na.omit(gapped))
  )
  for (pair in both) {
    expect_refusal(
      certify_cutoffs(pair[[1]], y, p, guide = pair[[2]], na_rm = TRUE),
      "reused_rows"
    )
  }
  counted <- transform(rbind(others, people)[c(TRUE, FALSE), ], k = 2)
  expect_refusal(
    guided_verbs$cutoffs(transform(people, k = 2), guide = counted, counts = k),
    "reused_rows"
  )
  ids <- function(rows, from) transform(rows, id = from + seq_along(risk) %/% 3)
  clustered <- function(from) {
    guided_verbs$cutoffs(
      ids(people, 0),
      guide = ids(others, from),
      cluster = id
    )
  }
  expect_refusal(clustered(200), "reused_rows", "id")
  expect_equal(clustered(201)$n_guide, 1200)
})

test_that("other rows are not taken for the same, however alike they look", {
  skip_if_quick()
  withr::local_seed(1)
  draws <- list(
    numbered = function(n) data.frame(id = 1:n, p = round(runif(n), 2)),
    grid = function(n) data.frame(x = 1:n / n, p = 1:n / n),
    coarse = function(n) data.frame(p = sample(c(0.001, 0.999), n, TRUE)),
    repeated = function(n) data.frame(p = sample(3 * n, n, TRUE) %% 2, x = 1)
  )
  for (draw in draws) {
    refused <- replicate(40, {
      both <- replicate(2, transform(draw(200), y = runif(200) < p), FALSE)
      shares_rows(
        both[[1]],
        both[[2]],
        list(columns = list(truth = "y", estimate = "p"))
      )
    })
    expect_valid(refused, 0.001)
  }
  matched <- function() {
    y <- rep(c(TRUE, FALSE), 300)
    rows <- data.frame(
      1:600,
      y,
      p = ifelse(xor(y, runif(600) < 0.03), 0.9, 0.1)
    )
    setNames(rows, c("", "y", "p"))
  }
  for (run in 1:10) {
    expect_equal(
      certify_cutoffs(matched(), y, p, guide = matched())$n_guide,
      600
    )
  }
})

test_that("a guide that lacks a group or a label leaves the search to go on", {
  women <- others[others$sex == "F", ]
  for (verb in guided_verbs) {
    expect_equal(verb(people, guide = women)$n_guide, nrow(women))
    expect_s3_class(verb(people, guide = others[!others$died, ]), "vouch_fit")
  }
  fit <- guided_verbs$cutoffs(people, guide = women)
  expect_equal(as.character(tidy(fit)$status), c("trusted", "trusted"))
})

test_that("a guide that is too good, or not needed, gets a note", {
  faultless <- transform(others, died = risk > 0.5)
  flattering <- transform(
    others,
    died = ifelse(1:1200 > 100, risk > 0.5, died)
  )
  for (verb in guided_verbs[1:3]) {
    fit <- verb(people, guide = faultless)
    expect_match(printed(fit), "no errors, so it was not used")
    expect_equal(tidy(fit), tidy(verb(people)))
    expect_match(
      printed(verb(people, guide = flattering)),
      "errs less in the guide"
    )
    expect_no_match(printed(verb(people, guide = others)), "out-of-fold")
  }
  idle <- list(
    guided_verbs$cutoffs(people, guide = others, target = "coverage"),
    certify_threshold(
      people,
      died,
      risk,
      require = requirements(sensitivity >= 0.8),
      guide = others
    )
  )
  for (fit in idle) {
    expect_match(printed(fit), "The guide was not needed")
  }
})

test_that("a guide is read by the same recipe, for every kind of outcome", {
  withr::local_seed(1)
  followed <- followed_rows(1500)
  fit <- certify_cutoffs(
    followed,
    event_by(time, status, 1),
    risk,
    alpha = 0.25,
    guide = followed_rows(900)
  )
  expect_equal(c(fit$n_guide, tidy(fit)$n_answered), c(900, 500))
  three <- function(n) {
    odds <- matrix(rexp(3 * n)^4, n, dimnames = list(NULL, letters[1:3]))
    data.frame(odds / rowSums(odds), y = letters[max.col(odds / rexp(3 * n))])
  }
  fit <- certify_cutoffs(three(600), y, a:c, guide = three(900)[c(4, 3, 1, 2)])
  expect_equal(glance(fit)$status, "trusted")
  sold <- function(n) {
    rows <- data.frame(sure = runif(n), guess = rnorm(n))
    transform(rows, y = guess + rnorm(n, 0, 1.5 - 1.4 * sure))
  }
  fit <- certify_cutoffs(
    sold(600),
    amount(y, within = 1),
    guess,
    confidence = sure,
    guide = sold(900)
  )
  expect_equal(glance(fit)$status, "trusted")
  fit <- discover_regions(
    sold(600),
    amount(y, within = 1),
    guess,
    sure,
    guide = sold(900)
  )
  expect_match(tidy(fit)$rule[[1]], "sure >")
  skip_if_not_installed("survey")
  design <- survey::svydesign(
    ~1,
    weights = ~w,
    data = transform(people, w = 1 + (age > 50))
  )
  expect_equal(
    glance(guided_verbs$cutoffs(design, guide = others))$guarantee,
    "approximate"
  )
})

test_that("a guide places a marker's grid, and starts its chain", {
  marker <- function(...) {
    certify_threshold(
      people,
      died,
      age,
      require = requirements(ppv >= 0.45),
      probability = FALSE,
      ...
    )
  }
  fit <- marker(guide = others)
  expect_null(fit$grid_note)
  expect_true(fit$threshold %in% others$age)
  expect_equal(surest_start(c(0.5, 0.01, 0.2), 1:3), c(0, 1, 0))
  expect_equal(surest_start(c(0, 0, 0), 1:3), 1:3 / 6)
})
