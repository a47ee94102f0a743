#' @exportS3Method knitr::knit_print
knit_print.vouch_fit <- function(x, ...) {
  local_call()
  fit <- check_fit(x)
  words <- words_of(fit)
  as_is(c(
    paragraphs(words$finding),
    warning_lines(fit$cautions),
    "",
    markdown_table(display(fit, most_shown_rows), words$guarantee),
    paragraphs(sentences(words$alerts, brief_advice(fit), words$notes))
  ))
}

#' @exportS3Method knitr::knit_print
knit_print.vouch_report <- function(x, ...) {
  as_is(report_lines(x, function(i) {
    knitr::fig_path(".png", number = paste0("fit", i))
  }))
}
