skip_on_cran()

# The error is just above alpha at every confidence, in every part of x.
failing_rows <- function(n) {
  data.frame(p = runif(n, 0.5, 1), x = runif(n), y = runif(n) > 0.101)
}

# It says that the model is far better than it is, wherever x or p is high.
misleading_rows <- function(n) {
  rows <- failing_rows(n)
  rows$y <- rows$y | rows$x > 0.5 | rows$p > 0.8
  rows
}

searches <- list(
  cutoffs = function(rows, guide) {
    certify_cutoffs(rows, y, p, delta = 0.1, guide = guide)
  },
  threshold = function(rows, guide) {
    wanted <- requirements(ppv >= 0.9)
    certify_threshold(rows, y, p, require = wanted, delta = 0.1, guide = guide)
  },
  rules = function(rows, guide) {
    discover_regions(
      rows,
      y,
      p,
      x,
      delta = 0.1,
      goal = "largest",
      max_rules = 1,
      guide = guide
    )
  }
)

test_that("a guide that misleads breaks no promise, as the holdout would", {
  skip_if_quick()
  local_internal("check_other_rows", function(...) NULL)
  withr::local_seed(1)
  for (search in searches) {
    runs <- replicate(50, {
      rows <- failing_rows(600)
      passes <- function(guide) {
        glance(suppressWarnings(search(rows, guide)))$status == "trusted"
      }
      c(passes(misleading_rows(400)), passes(rows))
    })
    expect_valid(runs[1, ], 0.1)
    expect_invalid(runs[2, ], 0.1)
  }
})

test_that("the rows that choose the starts are not the rows that are tested", {
  withr::local_seed(2)
  rows <- transform(failing_rows(1500), site = rep(1:3, c(100, 450, 950)))
  rows$y <- rows$y | rows$p > 0.8
  for (cluster in list(NULL, "id")) {
    rows$id <- pmin(1:1500, 1400)
    tested <- NULL
    local_internal("pass_along", function(p_values, ...) {
      tested <<- p_values
      p_values < 0
    })
    # The larger p-value is then that of the fewer rows.
    local_internal("bound_p_values", function(bound, tally, ...) -tally$n)
    fit <- suppressWarnings(certify_cutoffs(
      rows,
      y,
      p,
      regions_by(site),
      cluster = !!cluster
    ))
    left_out <- tidy(fit)$n + tested[nrow(tested), ]
    expect_equal(sum(left_out), fit$n_aside)
    if (is.null(cluster)) {
      expect_equal(left_out, c(0, 50, 95), tolerance = 0.1)
    }
  }
})

test_that("a guide's start has nearly all of delta, and no more", {
  guide <- data.frame(
    p = c(0.855, 0.555),
    y = c(TRUE, TRUE, FALSE, FALSE),
    k = c(990, 500, 10, 500)
  )
  passes <- function(n) {
    rows <- data.frame(p = 0.855, y = TRUE, k = n)
    glance(certify_cutoffs(
      rows,
      y,
      p,
      counts = k,
      alpha = 0.01,
      guide = transform(guide, k = k + c(5000, 0, 0, 0))
    ))$status
  }
  # 0.99^299 is just below 0.05, and 0.99^330 is three quarters of that.
  expect_equal(c(passes(298), passes(330)), c("undecided", "trusted"))
})

test_that("a scan that is guided by noise finds nothing in noise", {
  skip_if_quick()
  withr::local_seed(3)
  found <- replicate(60, {
    table <- tidy(scan_regions(
      failing_rows(600),
      y,
      p,
      x,
      delta = 0.1,
      guide = misleading_rows(300)
    ))
    !all(is.na(table$finding))
  })
  expect_valid(found, 0.1)
})

test_that("rows with one confidence are certified no more often than delta", {
  for (n in c(231, 236, 258)) {
    errors <- 0:15
    trusted <- vapply(
      errors,
      function(k) {
        rows <- data.frame(p = 0.9, y = c(FALSE, TRUE), k = c(k, n - k))
        fit <- certify_cutoffs(
          rows,
          y,
          p,
          alpha = 0.05,
          counts = k,
          event = TRUE
        )
        glance(fit)$status == "trusted"
      },
      NA
    )
    expect_lte(sum(dbinom(errors[trusted], n, 0.05)), 0.05)
    expect_true(trusted[[1]])
  }
})

test_that("nor are clusters whose other rows are always wrong", {
  skip_if_quick()
  errors <- 5:21
  trusted <- vapply(
    errors,
    function(k) {
      rows <- data.frame(id = rep(1:215, each = 3), p = c(0.9, 0.6, 0.55))
      rows$y <- rows$p == 0.9 & rows$id > k
      glance(certify_cutoffs(rows, y, p, cluster = id))$status == "trusted"
    },
    NA
  )
  expect_lte(sum(dbinom(errors[trusted], 215, 0.1)), 0.05)
  expect_true(trusted[[1]])
})
