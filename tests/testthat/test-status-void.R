sound <- make_people(1500)
drawn <- transform(sound, .weight = 1:2)

test_that("a void fit of any kind trusts nothing, at any door", {
  skip_if_not_installed("jsonlite")
  con <- local_database()
  verbs <- list(
    function(x) certify_regions(x, died, risk, regions_by(sex), alpha = 0.3),
    function(x) {
      certify_metrics(x, died, risk, require = requirements(accuracy >= 0.6))
    },
    function(x) {
      certify_threshold(
        x,
        died,
        risk,
        require = requirements(specificity >= 0.6)
      )
    },
    function(x) certify_cutoffs(x, died, risk, alpha = 0.5, by_label = TRUE),
    function(x) certify_intervals(transform(x, near = age + risk), age, near),
    function(x) certify_sets(x, died, risk),
    function(x) discover_regions(x, died, risk, age),
    function(x) calibrate_bins(x, died, risk, breaks = 0:1),
    function(x) compare_models(x, died, risk, 0.01)
  )
  later <- transform(
    make_people(300, 2),
    id = 1:300,
    month = 1,
    near = age + risk
  )
  file <- withr::local_tempfile()
  for (verb in verbs) {
    expect_no_error(assert_trusted(withr::with_seed(1, verb(sound))))
    expect_warning(fit <- withr::with_seed(1, verb(drawn)), "biased")
    doors <- list(fit)
    if (!inherits(fit, c("vouch_bin_fit", "vouch_comparison"))) {
      doors[[2]] <- update(
        monitor_regions(fit, later, month),
        transform(later, month = 2)
      )
    }
    for (void in doors) {
      expect_refusal(
        assert_trusted(void, allow_undecided = TRUE),
        "not_trusted",
        "void.*biased"
      )
      expect_no_match(
        printed(void),
        "confidence|would settle|[0-9] (trusted|calibrated)"
      )
      written <- readLines(write_certificate(void, file))
      expect_no_match(written, "\"(trusted|calibrated)\"|\"better\": true")
      expect_match(
        overall_words(list(void), "It", TRUE, NULL)$text,
        "cannot be signed"
      )
      if (inherits(void, "vouch_comparison")) {
        next
      }
      type <- if (inherits(void, "vouch_bin_fit")) {
        list(type = "set", alpha = 0.4)
      }
      answers <- rlang::exec(predict, void, later, !!!type)
      expect_false(any(answers$.status == "trusted"))
      expect_true(all(
        is.na(answers[[".pred_class"]]),
        answers[[".pred_upper"]] == Inf
      ))
      if (!inherits(fit, "vouch_set_fit")) {
        rlang::exec(same_predictions, void, later, upload(con, later), !!!type)
      }
    }
  }
})

test_that("a monitor that a later batch voids trusts no row", {
  fit <- certify_regions(sound, died, risk, alpha = 0.3)
  expect_warning(watch <- monitor_regions(fit, drawn, site), "biased")
  expect_equal(glance(watch)$status, "undecided")
  expect_equal(as.character(unique(predict(watch, sound)$.status)), "undecided")
})

test_that("no gate passes a search that found no threshold", {
  wanted <- requirements(sensitivity >= 0.9, specificity >= 0.9)
  none <- certify_threshold(
    transform(sound, risk = 1 - risk),
    died,
    risk,
    require = wanted
  )
  expect_refusal(
    assert_trusted(none, allow_undecided = TRUE),
    "not_trusted",
    "no threshold"
  )
})
