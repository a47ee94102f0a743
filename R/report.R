#' Write a report for a reader who never opens R
#'
#' The report opens with the findings in plain words. For each fit it then gives
#' the guarantee, the table and the plot; the sample that would settle each
#' undecided region; what the guarantee assumes and does not promise; and the
#' settings. Bounds are rounded outward.
#'
#' To add your own text, start from the R Markdown template with
#' `rmarkdown::draft("report.Rmd", "trust-report", package = "vouch")`. It calls
#' `trust_report()` without `file`, which puts the report in that document.
#'
#' @param ... One or more fits. A name becomes the fit's heading.
#' @param file A string: the path to write, which ends in `.html` for a
#'   self-contained page or `.docx` for Word. It is replaced only once the
#'   report is complete. Writing needs pandoc.
#' @param title A string.
#' @return `file`, invisibly. Without `file`, an object for knitr to print.
#' @examplesIf rlang::is_installed("rmarkdown") && rmarkdown::pandoc_available()
#' cars <- data.frame(manual = mtcars$am, guess = mtcars$wt < 3, vs = mtcars$vs)
#' fit <- certify_regions(cars, manual, guess, regions_by(vs), alpha = 0.35)
#' trust_report(Gearbox = fit, file = tempfile(fileext = ".html"))
#' @export
trust_report <- function(
  ...,
  file = NULL,
  title = "Where the model can be trusted"
) {
  fits <- read_report_fits(rlang::list2(...))
  if (!rlang::is_string(title)) {
    refuse_argument("title", "a string", title)
  }
  if (is.null(file) && isTRUE(getOption("knitr.in.progress"))) {
    return(structure(list(fits = fits), class = "vouch_report"))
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
    report_lines(fits, function(i) file.path(folder, paste0("fit", i, ".png")))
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
  is_fit <- vapply(fits, inherits, logical(1), "vouch_fit")
  if (length(fits) == 0 || !all(is_fit)) {
    refuse(
      "argument",
      c(
        "{.arg ...} must hold one or more fits, and nothing else.",
        i = "Name the path, as in {.code file = \"report.html\"}."
      )
    )
  }
  lapply(fits, check_fit)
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
    return(rmarkdown::word_document())
  }
  rmarkdown::html_document(
    theme = NULL,
    highlight = NULL,
    mathjax = NULL,
    template = NULL,
    css = system.file(
      "rmarkdown/templates/trust-report/skeleton/report.css",
      package = "vouch"
    )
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
