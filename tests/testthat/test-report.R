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
    texts(page, "(//table)[1]//td[1]"),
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
  file <- withr::local_tempfile(fileext = ".html")
  fits <- every_fit()
  expect_no_warning(trust_report(!!!fits, file = file))
  page <- xml2::read_html(file, encoding = "UTF-8")
  expect_equal(texts(page, "//h2"), c("Findings", names(fits), "Versions"))
  expect_match(
    xml2::xml_attr(xml2::xml_find_all(page, "//*[@src]"), "src"),
    "^data:"
  )
  expect_length(xml2::xml_find_all(page, "//img"), length(fits))
  expect_equal(sum(texts(page, "//h3") == "What it assumes"), length(fits))
  expect_match(
    texts(page, "//*[@id='regions']"),
    "fresh sample with this many rows"
  )
  expect_match(texts(page, "//*[@id='anytime']"), "may be topped up")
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
  replace_function <- function(name, value) {
    withr::defer(utils::assignInNamespace(name, old, "vouch"), parent.frame())
    old <- get(name, asNamespace("vouch"))
    utils::assignInNamespace(name, value, "vouch")
  }
  local({
    replace_function("report_format", function(file) {
      rmarkdown::html_document(pandoc_args = "--to=nothing")
    })
    expect_refusal(trust_report(fit, file = file), "report", "rendered")
  })
  replace_function("has_pandoc", function() FALSE)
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
  expect_true("Error by band" %in% texts(page, "//h2"))
  expect_length(
    xml2::xml_find_all(page, "//img[starts-with(@src, 'data:')]"),
    1
  )
  expect_setequal(
    texts(page, "(//table)[last()]//td[1]"),
    paste("g =", hostile_names)
  )
  expect_match(texts(page, "(//table)[last()]/caption"), "95% confidence")
  # The bound for no error in one row is 0.99722.
  expect_equal(unique(texts(page, "(//table)[last()]//td[6]")), "0.9973")
})
