skip_if_not_installed("rmarkdown")
skip_if_not_installed("xml2")
skip_if_not(rmarkdown::pandoc_available())

hostile_names <- c(
  awkward_names,
  "*a* _b_ $x$",
  "\\(y\\)",
  "[a](b)",
  "a--b...",
  "&amp;",
  "@ref",
  "http://a.example",
  "x^2^ ~s~",
  "# h",
  "{{< v >}}"
)

hostile_fit <- function() {
  rows <- data.frame(hostile_names, TRUE, TRUE)
  names(rows) <- c("g", "<i>y</i>", "`r stop()`")
  certify_regions(rows, 2, 3, regions_by("g"))
}

texts <- function(page, path) {
  gsub("\\s+", " ", xml2::xml_text(xml2::xml_find_all(page, path)))
}

test_that("users' names are text in the report", {
  file <- withr::local_tempfile(fileext = ".html")
  trust_report(
    `<u>a|b</u>` = hostile_fit(),
    file = file,
    title = "\"<script>\" \\ `r 1`"
  )
  page <- xml2::read_html(file, encoding = "UTF-8")
  expect_setequal(
    texts(page, "(//table)[2]//td[1]"),
    paste("g =", hostile_names)
  )
  expect_equal(texts(page, "//h1"), "\"<script>\" \\ `r 1`")
  expect_true("<u>a|b</u>" %in% texts(page, "//h2"))
  expect_true("`r stop()`" %in% texts(page, "//td"))
  expect_length(
    xml2::xml_find_all(
      page,
      "//body//*[self::i or self::b or self::u or self::a or self::script]"
    ),
    0
  )
})

test_that("a page of every kind of fit stands alone and says what it must", {
  skip_if_quick()
  file <- withr::local_tempfile(fileext = ".html")
  fits <- c(
    every_fit()[c(
      "regions",
      "anytime",
      "cutoffs",
      "rules",
      "stumps",
      "monotone",
      "bins"
    )],
    later_fits(),
    outcome_fits()
  )
  fits$coverage <- assess_coverage(augment(fits$sets, make_people(200)), died)
  expect_no_warning(trust_report(
    !!!fits,
    file = file,
    model = "Mortality v3",
    signers = c(Owner = "Risk team"),
    purpose = "To *triage*.",
    recommendation = c("Adopt it.", "Review it in a year.")
  ))
  page <- xml2::read_html(file, encoding = "UTF-8")
  expect_equal(
    texts(page, "//h2"),
    c(
      "Purpose",
      "Results",
      "Verdict",
      "Recommendation",
      "Sign-off",
      names(fits),
      "Appendix"
    )
  )
  expect_match(texts(page, "//*[@id='purpose']"), "To *triage*.", fixed = TRUE)
  expect_match(texts(page, "//*[@id='verdict']"), "^ ?Verdict Undecided")
  expect_match(
    xml2::xml_attr(xml2::xml_find_all(page, "//*[@src]"), "src"),
    "^data:"
  )
  expect_length(xml2::xml_find_all(page, "//img"), length(fits) + 1)
  text <- texts(page, "//body")
  times <- function(words) {
    lengths(regmatches(text, gregexpr(words, text, fixed = TRUE)))
  }
  expect_equal(times(describe(fits$groups)$guarantee), 1)
  expect_equal(times(holdout_assumption), 1)
  expect_match(text, "Every result but [^:]*coverage[^:]*: The model was not")
  expect_no_match(text, "n_needed|rows_needed|\\bInf\\b|false_positive")
  expect_match(text, "Model: Mortality v3")
  expect_match(texts(page, "//*[@id='sign-off']"), "Owner Risk team")
  expect_match(
    texts(page, "//*[@id='regions']"),
    paste0("600 rows.*events.*", fits$regions$fingerprint)
  )
  expect_match(
    texts(page, "//*[@id='regions']"),
    "needs a fresh sample"
  )
  expect_match(texts(page, "//*[@id='appendix']"), "may be topped up")
  before <- sub("Appendix.*", "", text)
  expect_no_match(before, code_pattern)
  expect_no_match(texts(page, "//*[@class='front']"), "What fell short")
})

test_that("the first page has what failed, and repeats the warnings", {
  people <- make_people()
  fit <- certify_regions(people, died, risk, by_band())
  again <- suppressWarnings(update(
    certify_regions(people, died, risk, method = "anytime"),
    people
  ))
  lines <- report_lines(list(fits = list(fit, again)), function(i) {
    withr::local_tempfile(fileext = ".png")
  })
  expect_match(
    toString(lines[seq_len(match(page_break[[1]], lines))]),
    "sex = F, band = \\(70[^|]*\\| 0.3[^,]* untrusted \\|"
  )
  expect_match(toString(lines), "Warning.*repeat the rows")
  expect_equal(sum(grepl(holdout_assumption, lines, fixed = TRUE)), 1)
})

test_that("the fingerprint follows the values, not their order", {
  people <- make_people(300)
  print_of <- function(rows) {
    certify_regions(rows, died, risk, by_band())$fingerprint
  }
  expect_equal(print_of(people[300:1, rev(names(people))]), print_of(people))
  for (kind in c("metrics", "models", "groups", "sets", "bins", "rules")) {
    expect_equal(make_fit(kind, people)$fingerprint, print_of(people))
  }
  expect_false(
    print_of(transform(people, risk = replace(risk, 1, 0.001))) ==
      print_of(people)
  )
})

test_that("a Word file holds the table", {
  file <- withr::local_tempfile(fileext = ".docx")
  trust_report(hostile_fit(), file = file)
  document <- xml2::read_xml(unz(file, "word/document.xml"))
  expect_true(all(paste("g =", hostile_names) %in% texts(document, "//w:tc")))
})

test_that("a failed render leaves the old file, and says why", {
  folder <- withr::local_tempdir()
  file <- file.path(folder, "report.html")
  writeLines("signed", file)
  fit <- hostile_fit()
  local({
    local_internal("report_format", function(file) {
      rmarkdown::html_document(pandoc_args = "--to=nothing")
    })
    expect_refusal(trust_report(fit, file = file), "report", "rendered")
  })
  local_internal("has_pandoc", function() FALSE)
  expect_refusal(trust_report(fit, file = file), "pandoc", "pandoc")
  expect_equal(readLines(file), "signed")
  expect_equal(list.files(folder, all.files = TRUE, no.. = TRUE), "report.html")
  expect_refusal(trust_report(fit, "report.html"), "argument", "file =")
  expect_refusal(trust_report(fit, file = "report.pdf"), "argument", "docx")
  expect_refusal(
    trust_report(fit, file = file.path(folder, "no", "r.html")),
    "report",
    "folder"
  )
})

test_that("a fit knits under its guarantee, and the template renders", {
  folder <- withr::local_tempdir()
  draft <- rmarkdown::draft(
    file.path(folder, "mine.Rmd"),
    "trust-report",
    "vouch",
    edit = FALSE
  )
  cat(
    "\n```{r, echo = FALSE}\nhostile_fit()\n```\n",
    file = draft,
    append = TRUE
  )
  page <- xml2::read_html(
    rmarkdown::render(draft, quiet = TRUE),
    encoding = "UTF-8"
  )
  expect_true("Against the old model" %in% texts(page, "//h2"))
  expect_length(
    xml2::xml_find_all(page, "//img[starts-with(@src, 'data:')]"),
    3
  )
  expect_setequal(
    texts(page, "(//table)[last()]//td[1]"),
    paste("g =", hostile_names)
  )
  expect_match(texts(page, "(//table)[last()]/caption"), "95% confidence")
  # The bound for no error in one row is 0.99722.
  expect_equal(unique(texts(page, "(//table)[last()]//td[6]")), "0.9973")
})

test_that("the verdict says what had no say in it, and what silence is worth", {
  people <- make_people(600)
  cut <- make_fit("threshold", people)
  watch <- monitor_regions(cut, people, site)
  expect_match(printed(watch), "Unwatched: specificity and flagged")
  expect_no_match(first_page(watch), "shown to be met")
  expect_match(first_page(cut, watch), "as of the validation. No alarm has")
  expect_match(first_page(cut, make_fit("scan")), "leaves out 1 result")
})

test_that("text that starts as a list or a caption would stays text", {
  skip_if_not_installed("xml2")
  skip_if_not(rlang::is_installed("rmarkdown") && rmarkdown::pandoc_available())
  text <- c(
    "- 5% is the most",
    "+ 2 points",
    "1. January",
    "2) Then",
    "a. Or",
    "(iv) Last",
    "Table: none",
    ": so",
    "    indented",
    "% of rows",
    "===",
    "-5 stays"
  )
  source <- withr::local_tempfile(fileext = ".md")
  page <- withr::local_tempfile(fileext = ".html")
  table <- markdown_table(data.frame(a = "1"))
  writeLines(
    c(unlist(lapply(text, function(x) c(table, paragraphs(x)))), bullets(text)),
    source
  )
  rmarkdown::pandoc_convert(source, "html", output = page)
  page <- xml2::read_html(page)
  expect_equal(texts(page, "//p"), trimws(text))
  expect_equal(texts(page, "//li"), trimws(text))
})

test_that("the first page gives each metric, its interval, target and status", {
  people <- make_people()
  wanted <- requirements(auc >= 0.7, between(oe, 0.8, 1.25), slope)
  fit <- certify_metrics(people, died, risk, require = wanted)
  row <- tidy(fit, conf.int = TRUE)[1, ]
  page <- first_page(fit)
  expect_match(
    page,
    sprintf(
      "| AUC | %.3f | %.3f to %.3f | at least 0.7 | at least %.3f | trusted |",
      row$estimate,
      row$conf.low,
      row$conf.high,
      floor(1000 * row$lower) / 1000
    ),
    fixed = TRUE
  )
  expect_match(page, "Calibration slope \\|[^|]+\\|[^|]+ to [^|]+\\| none")
  expect_match(page, "The sample: 3,000 rows, with [0-9]+ events")
})

test_that("the first page does not grow with the fits, and keeps the worst", {
  people <- make_people()
  by_age <- certify_metrics(
    people,
    died,
    risk,
    regions_by(band = age %/% 10),
    require = requirements(accuracy >= 0.8, brier <= 0.3)
  )
  page <- first_page(!!!rep(list(by_age), 2))
  expect_match(page, "accuracy \\(band = 7\\)&#42; \\|[^:]*untrusted")
  expect_match(page, "A star marks the worst.*These are 4 of")
  pages <- lapply(c(20, 40), function(n) {
    fits <- c(rep(list(make_fit("cutoffs")), n), list(Last = by_age))
    first_page(!!!rlang::set_names(fits, c(sprintf("Fit %02d", 1:n), "Last")))
  })
  expect_lt(abs(diff(nchar(pages))), 20)
  expect_match(pages[[2]], "Last&#58; accuracy.*untrusted.*These are [0-9]+ of")
})

test_that("a report uses the reader's names for columns and the event", {
  people <- make_people(600)
  fits <- list(
    certify_metrics(
      people,
      died,
      risk,
      c(regions_by(sex), regions(age > 50 & sex != "age")),
      require = requirements(ppv >= 0.1)
    ),
    calibrate_bins(people, died, risk, regions_by(sex), bins = 2)
  )
  file <- withr::local_tempfile(fileext = ".html")
  labels <- c(
    risk = "Predicted *risk*",
    sex = "Sex",
    age = "Age",
    ppv = "Precision"
  )
  trust_report(
    !!!fits,
    file = file,
    labels = labels,
    event = "death",
    picture = autoplot(fits[[2]])
  )
  text <- strsplit(texts(xml2::read_html(file), "//body"), "Appendix")[[1]]
  for (words in c(
    "Predicted *risk* against death",
    "Sex: F",
    "Age > 50 & Sex != \"age\"",
    "Precision",
    "The event is death."
  )) {
    expect_match(text[[1]], words, fixed = TRUE)
  }
  expect_no_match(text[[1]], "died|sex = |ppv")
  expect_match(text[[2]], "truth died")
  expect_refusal(
    trust_report(fits[[1]], file = file, labels = "Sex"),
    "argument",
    "named"
  )
  expect_refusal(
    trust_report(fits[[1]], file = file, picture = "a.png"),
    "argument",
    "ggplot"
  )
  # Each of these was once a name that a fit could have.
  expect_match(
    first_page(labels = fits[[1]], event = fits[[2]]),
    "labels.*event"
  )
})

test_that("a remark keeps what it says before any R code", {
  expect_equal(
    without_code(c(
      "Values of id repeat. The limits may be too narrow: add cluster = id.",
      "With adjust = \"none\", it would pass. That protects less.",
      "It is about 0.5; see tidy().",
      "The event is method = lab."
    )),
    c(
      "Values of id repeat. The limits may be too narrow.",
      "It is about 0.5.",
      "The event is method = lab."
    )
  )
})
