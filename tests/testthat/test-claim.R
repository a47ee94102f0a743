upper_at <- function(k, n, level) qbeta(level, k + 1, n - k, lower.tail = FALSE)

group_errors <- function(k, n, ...) {
  rows <- data.frame(
    g = rep(seq_along(k), 2),
    y = TRUE,
    guess = rep(c(FALSE, TRUE), each = length(k)),
    rows = c(k, n - k)
  )
  certify_regions(rows, "y", "guess", regions_by("g"), counts = "rows", ...)
}

test_that("adjust = 'regions' trusts what Holm's method does", {
  withr::local_seed(1)
  for (run in 1:20) {
    k <- rbinom(8, 400, runif(8, 0.04, 0.1))
    table <- tidy(group_errors(k, 400, adjust = "regions"))
    holm <- p.adjust(pbinom(k, 400, 0.1), "holm") <= 0.05
    expect_equal(table$status == "trusted", holm)
    expect_equal(table$error_upper <= 0.1, holm)
    expect_equal(
      table$error_upper[!holm],
      upper_at(k[!holm], 400, 0.05 / sum(!holm))
    )
  }
})

test_that("each mode trusts all that the stricter one does", {
  for (seed in 1:4) {
    trusted <- sapply(c("all", "regions", "none"), function(adjust) {
      tidy(certify_metrics(
        make_people(1500, seed),
        died,
        risk,
        regions_by(site, sex),
        require = requirements(accuracy >= 0.77, between(oe, 0.7, 1.4), auc),
        adjust = adjust
      ))$status %in%
        "trusted"
    })
    expect_true(all(diff(t(trusted)) >= 0))
    expect_gt(sum(trusted[, "none"]), sum(trusted[, "all"]))
  }
})

test_that("outside 'all', a bare metric costs the targets nothing", {
  limits <- function(adjust, ...) {
    table <- tidy(certify_metrics(
      make_people(600),
      "died",
      "risk",
      regions_by("sex"),
      require = requirements("accuracy" >= 0.8, ...),
      adjust = adjust
    ))
    table$lower[table$metric == "accuracy"]
  }
  expect_equal(limits("regions", ppv, npv), limits("regions"))
  expect_equal(limits("none", ppv, npv), limits("none"))
  expect_true(all(limits("all", ppv, npv) < limits("all")))
})

test_that("each mode keeps its promise at its hardest case", {
  skip_if_quick()
  withr::local_seed(1)
  statuses <- function(errors, adjust) {
    claims <- lapply(seq_len(ncol(errors)), function(j) {
      k <- rbinom(nrow(errors), 2000, errors[, j]) + 0
      tally <- new_tally(rep(2000, length(k)), k, metric_named("error"))
      new_claim("error", tally, bound_named("exact"), most = 0.1)
    })
    local_internal("units_needed", function(...) NA_real_)
    checks <- certify_claims(
      claims,
      rep(2000, nrow(errors)),
      list(delta = 0.2, adjust = adjust)
    )
    matrix(checks$status == "trusted", nrow(errors), byrow = TRUE)
  }
  failures <- function(errors, adjust, wrong) {
    replicate(120, wrong(statuses(errors, adjust)))
  }
  # Each region just misses one requirement, and easily meets the other.
  errors <- cbind(rep(0.1001, 6), 0.01)
  a_region <- function(trusted) any(trusted[, 1] & trusted[, 2])
  expect_valid(failures(errors, "regions", a_region), 0.2)
  expect_invalid(failures(errors, "none", a_region), 0.2)
  # One check alone just misses.
  errors <- cbind(c(0.1001, rep(0.01, 5)), 0.01)
  expect_valid(failures(errors, "none", all), 0.2)
  expect_invalid(rbinom(120, 2000, 0.1001) <= 200, 0.2)
  # Every check of one region just misses.
  errors <- matrix(0.1001, 1, 4)
  expect_valid(failures(errors, "all", any), 0.2)
  expect_invalid(failures(errors, "regions", any), 0.2)
})

test_that("a staircase's levels rise with its own, as Holm's method needs", {
  for (lean in c(0.005, 0.03, 1 / 8, 0.5, 1, 3, 8, 40)) {
    levels <- sapply(0.5 / 1.3^(40:0), function(level) {
      unlist(cpp_staircase(level, lean))
    })
    expect_gte(min(diff(t(levels))), 0)
  }
})

test_that("each mode says what it protects", {
  expect_match(
    printed(group_errors(c(1, 30), 400, adjust = "none")),
    "each limit holds on its own, not all at once; if the verdict is trusted"
  )
  expect_match(
    printed(make_fit("metrics", adjust = "regions")),
    "every region that passed meets all its requirements"
  )
  expect_refusal(group_errors(1, 9, adjust = "holm"), "argument", "adjust")
  expect_refusal(
    group_errors(1, 9, adjust = "none", method = "conformal"),
    "combination"
  )
})

test_that("on_target is of the estimate alone", {
  table <- tidy(group_errors(c(0, 10, 11), 100))
  expect_equal(table$on_target, c(TRUE, TRUE, FALSE))
  table <- tidy(make_fit("metrics"))
  expect_equal(is.na(table$on_target), is.na(table$requirement))
})

test_that("only a trusted region hands its share of delta to the rest", {
  for (other in c(undecided = 38, untrusted = 90)) {
    table <- tidy(group_errors(c(29, other), 400, adjust = "regions"))
    expect_equal(table$error_upper[[1]], upper_at(29, 400, 0.025))
    expect_equal(as.character(table$status[[1]]), "undecided")
  }
})
