test_that("fits saved in format 1 open whole, and predict as they did", {
  saved <- readRDS(test_path("fixtures", "format-1.rds"))
  expect_true(all(names(fit_makers) %in% names(saved$cases)))
  for (name in names(saved$cases)) {
    case <- saved$cases[[name]]
    expect_equal(case$fit$format_version, 1L)
    expect_equal(predict(case$fit, saved$rows), case$predicted, label = name)
    expect_equal(tidy(case$fit)[names(case$tidy)], case$tidy, label = name)
    expect_equal(
      glance(case$fit)[names(case$glance)],
      case$glance,
      label = name
    )
    expect_match(printed(case$fit), "uarantee")
    expect_draws(autoplot(case$fit))
    if (!is.null(case$updated)) {
      updated <- tidy(update(case$fit, saved$rows, na_rm = TRUE))
      expect_equal(updated[names(case$updated)], case$updated, label = name)
    }
  }
})

test_that("every fit is small, plain data", {
  ballast <- runif(1e6)
  for (fit in every_fit()) {
    expect_false(holds_code(fit))
    expect_lt(length(memCompress(serialize(fit, NULL))), 2e4)
  }
})

test_that("a fit of a later format says so", {
  for (fit in every_fit()) {
    fit$format_version <- 2L
    expect_refusal(predict(fit, make_people(3)), "format_version", "Update")
    expect_refusal(print(fit), "format_version")
  }
})

# Every place in a list, down to a depth, as vectors for `[[`.
places_in <- function(x, depth) {
  if (!is.list(x) || depth == 0) {
    return(list())
  }
  unlist(
    lapply(seq_along(x), function(i) {
      c(list(i), lapply(places_in(x[[i]], depth - 1), function(at) c(i, at)))
    }),
    recursive = FALSE
  )
}

replace_at <- function(x, at, damage) {
  parts <- unclass(x)
  parts[at[[1]]] <- list(
    if (length(at) == 1) {
      damage(parts[[at]])
    } else {
      replace_at(parts[[at[[1]]]], at[-1], damage)
    }
  )
  `class<-`(parts, oldClass(x))
}

test_that("a damaged fit gives an error or whole rows, never a crash", {
  skip_on_cran()
  rows <- make_people(20, 3)
  damages <- list(
    function(x) NULL,
    function(x) x[-1],
    function(x) "text",
    function(x) x[NA],
    function(x) if (is.numeric(x)) -1000L * x else x,
    function(x) if (is.numeric(x)) 1000L + x else x
  )
  for (fit in every_fit()) {
    sizes <- unlist(lapply(places_in(fit, 3), function(at) {
      vapply(
        damages,
        function(damage) {
          tryCatch(
            nrow(suppressWarnings(predict(replace_at(fit, at, damage), rows))),
            error = function(cause) 0L
          )
        },
        integer(1)
      )
    }))
    expect_setequal(sizes, c(0, 20))
    fit$table <- fit$table[-1, ]
    if (fit$method != "monotone") expect_refusal(tidy(fit), "damaged_fit")
  }
})
