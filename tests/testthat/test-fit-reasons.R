people <- make_people(3000)
cases <- data.frame(
  age = c(30, 60, 75, 88, 50, 40),
  sex = c("F", "M", "F", "M", "F", "X"),
  risk = c(0.01, 0.07, 0.4, 0.95, NA, 0.2)
)
reasons <- function(fit, rows = cases) augment(fit, rows, reason = TRUE)$.reason

test_that("each status of a region has its own sentence", {
  fit <- certify_regions(people, died, risk, by_band())
  expect_equal(
    reasons(fit)[-4],
    c(
      paste(
        'Answered "FALSE": it is certified that the error rate is at most 10%,',
        'over all cases in the group "sex = F, band = (0,50]".'
      ),
      paste(
        "Not answered: the validation could not show that the error rate is at",
        'most 10%, over all cases in the group "sex = M, band = (50,70]".'
      ),
      paste(
        "Not answered: the validation found that the error rate is above 10%,",
        'over all cases in the group "sex = F, band = (70,Inf]".'
      ),
      "Not answered: risk is missing.",
      "Not answered: this case is in none of the groups that were checked."
    )
  )
  expect_equal(augment(fit, cases, reason = TRUE)[1:7], augment(fit, cases))
  expect_equal(reasons(fit, cases[0, ]), character())
  expect_equal(reasons(fit, cases[3, ]), reasons(fit)[[3]])
  rough <- certify_regions(
    people,
    died,
    risk,
    by_band(),
    method = "approximate"
  )
  expect_match(reasons(rough)[[1]], "found, without a proof, that")
  both <- certify_regions(
    people,
    died,
    risk,
    metric = c("error", "false_negative"),
    alpha = 0.3
  )
  expect_match(
    reasons(both)[[1]],
    "found that the false negative rate is above 30%, over"
  )
})

test_that("a score is shown on its own side of a cutoff or a threshold", {
  fit <- suppressWarnings(certify_cutoffs(people, died, risk, alpha = 0.05))
  cutoff <- tidy(fit)$cutoff
  near <- reasons(fit, data.frame(risk = cutoff + c(0, -1e-9)))
  expect_match(
    near[[1]],
    sprintf("of %s reaches the cutoff of %1$s.*all answered cases", cutoff)
  )
  expect_match(
    near[[2]],
    "^Not answered: the model's confidence of 0[.]\\d{9} is below"
  )
  fit <- certify_cutoffs(people, died, risk, by_label = TRUE)
  expect_match(
    reasons(fit)[[1]],
    'certified that the error of "FALSE" is at most'
  )
  expect_match(reasons(fit)[[4]], 'could not show that the error of "TRUE"')
  fit <- certify_threshold(
    people,
    died,
    risk,
    require = requirements(sensitivity >= 0.9)
  )
  near <- reasons(fit, data.frame(risk = fit$threshold + c(0, 1e-9)))
  expect_match(
    near[[1]],
    '^Answered "FALSE": risk is (.*), which is not above the threshold of \\1,'
  )
  expect_match(
    near[[2]],
    '^Answered "TRUE": .* is above .* sensitivity is at least 0.9,'
  )
})

test_that("rules, monitors and void fits give their own reasons", {
  fit <- withr::with_seed(1, discover_regions(people, died, risk, age))
  expect_match(reasons(fit)[[1]], 'certified .* in the group "age <= ')
  expect_match(
    reasons(fit, data.frame(age = NA, risk = 0.1)),
    "no certified rule"
  )
  later <- transform(people, died = !died, month = 1)
  expect_match(
    reasons(monitor_regions(fit, later, month))[[1]],
    "failed its monitoring"
  )
  void <- suppressWarnings(certify_regions(
    cbind(people, .row = 1),
    died,
    risk,
    by_band()
  ))
  expect_match(reasons(void), "^Not answered: .* voids its guarantee")
})

test_that("a reason agrees with the status, and keeps a user's text as it is", {
  people$name <- rep_len(c(awkward_names, "%s"), 3000)
  people$died <- ifelse(people$died, "%d {x}", "no")
  fit <- certify_cutoffs(
    people,
    died,
    risk,
    regions_by(name),
    event = "%d {x}",
    alpha = 0.2
  )
  found <- augment(fit, people, reason = TRUE)
  expect_equal(
    startsWith(found$.reason, "Answered"),
    found$.status == "trusted"
  )
  expect_true(all(mapply(grepl, found$name, found$.reason, fixed = TRUE)))
  expect_refusal(reasons(fit, local_table(people)), "needs_rows", "reason")
  expect_refusal(reasons(make_fit("sets")), "combination", "reason")
})

test_that("a reason claims no more than the fit does", {
  rows <- data.frame(
    shop = c(1:1000, rep(1001:1020, each = 100)),
    p = 0.9,
    w = 1
  )
  rows$y <- rows$shop %in% 11:1000
  fit <- suppressWarnings(certify_regions(
    rows,
    y,
    p,
    cluster = shop,
    weights = w,
    max_weight = 1
  ))
  expect_match(
    reasons(fit, rows[1, ]),
    "all cases of a typical shop as weighted by w.$"
  )
  fit <- certify_regions(rows, y, p, cluster = shop, cluster_cap = 100)
  expect_match(reasons(fit, rows[1, ]), "each shop counts for at most 100")
  rows <- data.frame(
    p = c(0.02, 0.02, 0.98, 0.98),
    y = c(FALSE, TRUE),
    k = c(4900, 100, 150, 50)
  )
  fit <- suppressWarnings(certify_cutoffs(rows, y, p, counts = k))
  expect_equal(
    grepl("this answer alone is estimated at 75%", reasons(fit, rows)),
    c(FALSE, FALSE, TRUE, TRUE)
  )
  rows <- data.frame(y = 1:100, guess = 1:100 + 0.5)
  fit <- certify_regions(rows, amount(y, within = 2), guess)
  expect_match(
    reasons(fit, rows),
    "^Answered: .* off by more than 2 is at most 10%"
  )
  expect_match(
    reasons(certify_metrics(people, died, risk))[[1]],
    "no requirement was set.$"
  )
})
