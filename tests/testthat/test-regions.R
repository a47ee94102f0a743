people <- make_people(600)
certify <- function(set, data = people) {
  certify_regions(data, "died", "risk", set)
}

test_that("a region stores the values that it used, and nothing else", {
  limit <- 60
  train <- list(age = 1:99)
  older <- function(x, than = limit) x > than
  fit <- certify(regions(
    a = age > limit,
    b = .data$age > .env$limit,
    c = older(age),
    d = age > median(train$age) + 10
  ))
  limit <- 0
  expect_equal(tidy(fit)$n, rep(sum(people$age > 60), 4))
  expect_equal(is.na(predict(fit, people)$.region), people$age <= 60)
  expect_false(holds_code(fit))
})

test_that("regions that would move with the data are refused", {
  centred <- function(x) x - mean(x)
  moving <- list(
    regions(age > median(age)),
    regions_by(cut(age, 3)),
    regions_by(cut(age, quantile(age))),
    regions_by(dplyr::ntile(age, 4)),
    regions(scale(age) > 0),
    regions(centred(age) > 0),
    regions(age > c(1, 2)),
    regions(age %in% site),
    regions(as.integer(factor(sex)) == 1),
    regions_by(factor(sex, labels = 1:2)),
    regions(row_number() < 9),
    regions_by(format(age)),
    regions(duplicated(age))
  )
  for (set in moving) {
    expect_refusal(certify(set), "moving_region", "Fix the value")
  }
  expect_refusal(certify(regions(people$age > 60)), "regions", "bare column")
})

test_that("a region on the truth points to metric", {
  expect_refusal(certify(regions_by(died)), "region_on_truth", "metric")
  expect_refusal(certify(regions(died != (risk > 0.5))), "region_on_truth")
})

test_that("slips in a set of regions are named", {
  expect_refusal(certify(regions(age + 1)), "regions", "TRUE or FALSE")
  expect_refusal(certify(regions(agee > 1)), "column", "agee")
  expect_refusal(certify(c(regions(a = TRUE), regions(a = age > 1))), "regions")
  expect_refusal(
    certify_regions(people, died, risk, sex),
    "regions",
    "regions_by"
  )
  as_text <- transform(people, age = paste0(age, ",5"))
  expect_refusal(
    certify(regions(age > 60), as_text),
    "scores",
    "decimal commas"
  )
  expect_refusal(predict(certify(regions(age > 60)), as_text), "scores")
  expect_refusal(
    suppressWarnings(
      certify(regions_by(risk, a = risk + 1, b = risk + 2, .drop = FALSE)),
      classes = "vouch_warning_continuous_groups"
    ),
    "limit",
    "1,000,000"
  )
})

test_that("groups of any type give the same result", {
  skip_if_not_installed("haven")
  skip_if_not_installed("bit64")
  site <- people$site
  forms <- list(
    factor(site),
    as.character(site),
    site + 0,
    as.Date("2020-01-01") + site,
    haven::labelled(site, c(one = 1L)),
    bit64::as.integer64(site),
    site * 1e15 + 1,
    as.POSIXct("2020-01-01", "UTC") + site
  )
  clean <- certify(regions_by(site))
  for (form in forms) {
    people$site <- form
    fit <- certify(regions_by(site), people)
    expect_equal(bounds_of(fit), bounds_of(clean))
    expect_equal(as.integer(predict(fit, people)$.region), site)
  }
  people$site <- factor(site, 3:1)
  expect_equal(as.integer(predict(clean, people)$.region), site)
})

test_that("a missing group is its own region, and an NA condition is false", {
  people$sex[1:7] <- NA
  people$sex[8:9] <- "NA"
  table <- tidy(certify(
    c(regions_by(sex), regions(not_f = sex != "F")),
    people
  ))
  expect_equal(table$region[3:4], c("sex = \"NA\"", "sex = NA"))
  expect_equal(table$n[3:5], c(2, 7, sum(people$sex != "F", na.rm = TRUE)))
})

test_that("groups that look alike are kept apart, with a warning", {
  people$sex[1] <- "f "
  expect_warning(
    certify(regions_by(sex), people),
    class = "vouch_warning_lookalike_groups"
  )
})

test_that("taken names get a prefix, and .drop keeps empty groups", {
  people[c("region", "status", "n")] <- list("a", factor("b", c("b", "c")), 1)
  table <- tidy(certify(regions_by(region, status, "n", .drop = FALSE), people))
  expect_equal(
    names(table)[1:5],
    c("region", "by_region", "by_status", "by_n", "n")
  )
  expect_equal(table$n, c(600, 0))
})

test_that("a grouped data frame gives regions and is never pooled", {
  skip_if_not_installed("dplyr")
  skip_if_not_installed("data.table")
  expected <- tidy(certify(regions_by(sex)))
  grouped <- dplyr::group_by(people, sex)
  expect_equal(tidy(certify(NULL, grouped)), expected)
  expect_equal(
    tidy(certify(regions_by(sex), data.table::as.data.table(people))),
    expected
  )
  expect_refusal(certify(regions(age > 1), grouped), "grouped")
  bands <- regions_by(band = dplyr::case_when(age < 40 ~ "young", TRUE ~ "old"))
  expect_equal(tidy(certify(bands))$n[2], sum(people$age < 40))
})

test_that("an order of levels is the one seen in fitting", {
  people$grade <- ordered(c("low", "mid", "top")[people$site])
  fit <- certify(regions(high = grade >= "mid"), people)
  grades <- c("top", "low", "new")
  new <- data.frame(risk = 0, grade = ordered(grades, grades))
  expect_equal(as.character(predict(fit, new)$.region), c("high", NA, NA))
})

test_that("a set of regions prints its code", {
  expect_match(
    printed(c(regions(young = age < 40), by_band())),
    "young = age < 40 . each of: sex"
  )
})

test_that("names held in a variable, and selections, choose columns", {
  people <- make_people(300)
  certify <- function(set) tidy(certify_regions(people, died, risk, set))
  one <- "sex"
  two <- c("sex", "site")
  expect_equal(certify(regions_by(one)), certify(regions_by(sex)))
  for (set in list(
    regions_by(two),
    regions_by(!!two),
    regions_by(tidyselect::all_of(two)),
    regions_by(c(sex, site)),
    regions_by(starts_with("s"))
  )) {
    expect_equal(certify(set), certify(regions_by(sex, site)))
  }
  expect_refusal(certify(regions_by(toupper(one))), "column", "fixed value")
  expect_warning(certify(regions(sex == "f")), "case or spaces")
})

test_that("a continuous group points to cut()", {
  expect_warning(
    certify_regions(make_people(100), died, risk, regions_by(risk)),
    class = "vouch_warning_continuous_groups"
  )
})
