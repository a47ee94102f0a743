#' Write a report for a reader who never opens R
#'
#' The first page is the decision: the purpose, the sample, each primary metric
#' with its ordinary 95% interval, its target and its status, one picture, the
#' verdict, your recommendation, and the lines to sign. Where there are too many
#' results for one page, it gives each metric in its worst region, and says so.
#' A supporting result is in that table only if it is untrusted.
#'
#' Each fit then has a section with its sample, its guarantee, its table, its
#' plot and what fell short. Assumptions, method, settings and any advice that
#' names an R argument are in an appendix. Limits are rounded outward.
#'
#' To add your own text, start from the R Markdown template with
#' `rmarkdown::draft("report.Rmd", "trust-report", package = "vouch")`. It calls
#' `trust_report()` without `file`, which puts the report in that document.
#'
#' @param ... One or more fits, or results of [assess_coverage()]. A name
#'   becomes the fit's heading.
#' @param file A string: the path to write, which ends in `.html` for a
#'   self-contained page or `.docx` for Word. It is replaced only once the
#'   report is complete. Writing needs pandoc.
#' @param title A string.
#' @param model A character vector that identifies the model. Names label its
#'   parts, as in `c(Model = "Mortality", Version = "3")`.
#' @param signers A character vector of roles, each of which gets a line to
#'   sign. With names, the names are the roles and the values are the people.
#' @param purpose,recommendation Character vectors, with a paragraph in each
#'   string: what the model is for, and what you conclude. vouch recommends
#'   nothing itself.
#' @param supporting A fit or a list of fits, such as subgroups or bins, which
#'   must not be shown to miss but need not be proved; see [assert_trusted()].
#'   The first page says how much of them is undecided, and how bad that could
#'   be.
#' @param labels A character vector, named by columns: what the reader calls
#'   each, as in `c(risk = "Predicted risk", sex = "Sex")`. A metric may be
#'   named too, unless a column has its name. No two may be the same. The
#'   appendix keeps the names in your code, and so do warnings, the checks of a
#'   plan and the reasons why no threshold passed.
#' @param event A string: what the reader calls the event, as in `"death in
#'   hospital"`.
#' @param picture A ggplot for the first page, such as `autoplot()` of one fit.
#'   By default it is a small plot of the results in the table.
#' @return `file`, invisibly. Without `file`, an object for knitr to print.
#' @examplesIf rlang::is_installed("rmarkdown") && rmarkdown::pandoc_available()
#' cars <- data.frame(manual = mtcars$am, guess = mtcars$wt < 3, vs = mtcars$vs)
#' fit <- certify_regions(cars, manual, guess, regions_by(vs), alpha = 0.35)
#' trust_report(
#'   Gearbox = fit, file = tempfile(fileext = ".html"),
#'   model = "Weight rule, version 1", signers = c("Validator", "Owner"),
#'   labels = c(guess = "Weight rule", vs = "Straight engine"),
#'   event = "a manual gearbox"
#' )
#' @export
trust_report <- function(
  ...,
  file = NULL,
  title = "Where the model can be trusted",
  model = NULL,
  signers = NULL,
  purpose = NULL,
  recommendation = NULL,
  supporting = NULL,
  labels = NULL,
  event = NULL,
  picture = NULL
) {
  local_call()
  # Each of these was once a name that a fit could have.
  texts <- mget(c(
    "model",
    "signers",
    "purpose",
    "recommendation",
    "labels",
    "event",
    "picture"
  ))
  named <- !vapply(texts, function(x) is.null(as_fit(x)), NA)
  report <- c(
    list(
      fits = read_fits(c(texts[named], rlang::list2(...))),
      supporting = read_supporting(supporting)
    ),
    texts[!named]
  )
  check_report(report)
  check_string(title)
  if (is.null(file) && isTRUE(getOption("knitr.in.progress"))) {
    return(structure(report, class = "vouch_report"))
  }
  format <- report_format(file)
  folder <- tempfile("vouch-report")
  dir.create(folder)
  on.exit(unlink(folder, recursive = TRUE))
  draft <- file.path(folder, "report.md")
  lines <- c(
    "---",
    paste0("title: \"", escape_markdown(title), "\""),
    paste0("date: \"", Sys.Date(), "\""),
    "lang: en",
    "---",
    "",
    report_lines(report, function(i) {
      file.path(folder, paste0("fit", i, ".png"))
    })
  )
  writeLines(enc2utf8(lines), draft, useBytes = TRUE)
  rendered <- tryCatch(
    rmarkdown::render(draft, format, quiet = TRUE),
    error = function(cause) {
      refuse("report", "The report could not be rendered.", .parent = cause)
    }
  )
  replace_file(rendered, file)
  invisible(file)
}

check_report <- function(report) {
  for (name in c("model", "signers", "purpose", "recommendation")) {
    check_text(report[[name]], name)
  }
  check_labels(report[["labels"]])
  check_string(report[["event"]] %||% "", "event")
  check_one_event(c(report$fits, report$supporting), report[["event"]])
  picture <- report[["picture"]]
  if (!is.null(picture) && !inherits(picture, c("ggplot", "ggplot2::ggplot"))) {
    refuse_argument("picture", "a ggplot", picture)
  }
}

check_one_event <- function(fits, event) {
  events <- unique(unlist(lapply(fits, function(fit) {
    truth_words(fit)$settings[["event"]] %||% plain_event(fit)
  })))
  if (!is.null(event) && length(events) > 1) {
    refuse(
      "argument",
      c(
        "{.arg event} names one event, and these fits have {length(events)}.",
        i = "Name each one's column with {.arg labels} instead."
      ),
      events = events
    )
  }
}

report_format <- function(file) {
  if (
    !rlang::is_string(file) ||
      !grepl("[.](html?|docx)$", file, ignore.case = TRUE)
  ) {
    refuse_argument("file", "a path that ends in .html or .docx", file)
  }
  if (!dir.exists(dirname(file))) {
    refuse(
      "report",
      "The folder {.file {folder}} does not exist.",
      folder = dirname(file)
    )
  }
  rlang::check_installed("rmarkdown", "to write a report.")
  if (!has_pandoc()) {
    refuse(
      "pandoc",
      c(
        "A report needs the program pandoc, which was not found.",
        i = "Install it, or run this in RStudio, which brings its own."
      )
    )
  }
  if (endsWith(tolower(file), ".docx")) {
    return(rmarkdown::word_document(
      reference_docx = style_file("report-styles.docx")
    ))
  }
  rmarkdown::html_document(
    theme = NULL,
    highlight = NULL,
    mathjax = NULL,
    template = NULL,
    css = style_file("report.css")
  )
}

style_file <- function(name) {
  system.file(
    "rmarkdown/templates/trust-report/skeleton",
    name,
    package = "vouch"
  )
}

has_pandoc <- function() {
  rmarkdown::pandoc_available()
}

# A rename within one folder either happens whole or not at all.
replace_file <- function(from, to) {
  beside <- tempfile(".vouch", dirname(to))
  on.exit(unlink(beside, expand = FALSE))
  if (!suppressWarnings(file.copy(from, beside) && file.rename(beside, to))) {
    refuse(
      "report",
      c(
        "{.file {to}} could not be written.",
        i = "Check that it is not open in another program, and that you
             may write there."
      ),
      to = to
    )
  }
}

#' @param report A list of the primary `fits` and the `supporting` ones, which
#'   may be named; and of the other arguments of [trust_report()].
#' @param figure_path A function of a fit's number that gives a path for its
#'   plot. The first page's is number 0.
#' @return A character vector of lines of Markdown.
#' @noRd
report_lines <- function(report, figure_path) {
  given <- unname(c(report$fits, report$supporting))
  report <- worded_report(report)
  sections <- lapply(seq_along(given), function(i) {
    c(
      heading(2, report$titles[[i]]),
      fit_section(report$all[[i]], report$words[[i]], figure_path(i))
    )
  })
  front <- front_page(report, figure_path(0))
  c(
    front,
    page_break,
    unlist(sections),
    supporting_section(report$supporting, front),
    page_break,
    appendix_lines(given, report$titles, lapply(given, words_of))
  )
}

#' @inheritParams report_lines
#' @return The report, in the reader's names. It gains `all` the fits, the
#'   primary ones first, and each one's heading and sentences in `titles` and
#'   `words`.
#' @noRd
worded_report <- function(report) {
  columns <- unlist(lapply(c(report$fits, report$supporting), named_columns))
  for (part in c("fits", "supporting")) {
    report[[part]] <- lapply(
      report[[part]],
      labelled_fit,
      report[["labels"]],
      report[["event"]],
      columns
    )
  }
  report$all <- unname(c(report$fits, report$supporting))
  report$titles <- c(
    fit_titles(report$fits),
    sprintf("%s (supporting)", fit_titles(report$supporting))
  )
  report$words <- lapply(report$all, words_of)
  report
}

# Word takes the first of these, and a printed web page the second.
page_break <- c(
  "```{=openxml}",
  "<w:p><w:r><w:br w:type=\"page\"/></w:r></w:p>",
  "```",
  "",
  "::: {.page-break}",
  ":::",
  ""
)
