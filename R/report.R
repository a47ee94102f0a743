#' Write a report for a reader who never opens R
#'
#' The report opens with what failed and what is open, in plain words. It then
#' describes the data, and for each fit gives the guarantee, the table, the
#' plot, the sample that would settle what is open, and the settings.
#' Assumptions that the fits share are stated once. Limits are rounded outward.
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
#' @return `file`, invisibly. Without `file`, an object for knitr to print.
#' @examplesIf rlang::is_installed("rmarkdown") && rmarkdown::pandoc_available()
#' cars <- data.frame(manual = mtcars$am, guess = mtcars$wt < 3, vs = mtcars$vs)
#' fit <- certify_regions(cars, manual, guess, regions_by(vs), alpha = 0.35)
#' trust_report(
#'   Gearbox = fit, file = tempfile(fileext = ".html"),
#'   model = "Weight rule, version 1", signers = c("Validator", "Owner")
#' )
#' @export
trust_report <- function(
  ...,
  file = NULL,
  title = "Where the model can be trusted",
  model = NULL,
  signers = NULL
) {
  local_call()
  # `model` and `signers` were once names that a fit could have.
  named <- Filter(
    Negate(is.null),
    lapply(list(model = model, signers = signers), as_fit)
  )
  report <- list(
    fits = read_report_fits(c(named, rlang::list2(...))),
    model = if (is.null(named$model)) check_text(model),
    signers = if (is.null(named$signers)) check_text(signers)
  )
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

read_report_fits <- function(fits) {
  pathed <- any(vapply(fits, is.character, NA))
  fits <- lapply(fits, as_fit)
  if (length(fits) == 0 || any(vapply(fits, is.null, NA))) {
    refuse(
      "argument",
      c(
        "{.arg ...} must hold one or more fits, and nothing else.",
        i = if (pathed) {
          "Name the path, as in {.code file = \"report.html\"}."
        } else {
          "Give the fits themselves, not their tables; for a list of them,
           write {.code !!!fits}."
        }
      )
    )
  }
  fits
}

check_text <- function(x, arg = rlang::caller_arg(x)) {
  if (!is.null(x) && (!is.character(x) || anyNA(x))) {
    refuse_argument(arg, "text", x)
  }
  x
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
