#' @param fits A list of fits, which may be named.
#' @param figure_path A function of a fit's number that gives a path for its
#'   plot.
#' @return A character vector of lines of Markdown.
#' @noRd
report_lines <- function(fits, figure_path) {
  words <- lapply(fits, describe)
  given <- rlang::names2(fits)
  headings <- ifelse(nzchar(given), given, vapply(words, `[[`, "", "title"))
  headings <- escape_markdown(trimws(headings))
  summaries <- Map(
    function(heading, words) {
      c(
        paste0("**", heading, ".** ", escape_markdown(words$finding)),
        "",
        paragraphs(words$guarantee)
      )
    },
    headings,
    words
  )
  sections <- lapply(seq_along(fits), function(i) {
    c(
      paste("##", headings[[i]]),
      "",
      fit_section(fits[[i]], words[[i]], figure_path(i))
    )
  })
  c(
    "## Findings",
    "",
    "::: {.findings}",
    unlist(summaries),
    ":::",
    "",
    paragraphs(if (length(fits) > 1) joint_confidence(fits)),
    unlist(sections),
    "## Versions",
    "",
    paragraphs(versions_text())
  )
}

joint_confidence <- function(fits) {
  delta <- sum(vapply(fits, `[[`, 0, "delta"))
  proved <- all(
    vapply(fits, `[[`, "", "guarantee") %in% c("finite-sample", "anytime")
  )
  paste0(
    "Each guarantee stands on its own.",
    if (proved && delta < 1) {
      paste0(
        " They all hold together with at least ",
        format_confidence(delta),
        "."
      )
    }
  )
}

fit_section <- function(fit, words, figure) {
  c(
    scrolling(markdown_table(
      verdict_first(kind_of(fit)$display(fit)),
      words$guarantee
    )),
    paragraphs(paste(c(reading_guide(fit), words$notes), collapse = " ")),
    report_figure(fit, figure, words$finding),
    undecided_section(fit),
    "### What it assumes",
    "",
    bullets(words$assumes),
    "### What it does not promise",
    "",
    bullets(words$limits),
    "### Settings",
    "",
    scrolling(markdown_table(settings_table(fit)))
  )
}

# On a narrow screen the last columns are out of sight.
verdict_first <- function(table) {
  table[order(!names(table) %in% text_columns)]
}

scrolling <- function(table) {
  c("::: {.scrolling}", table, ":::", "")
}

reading_guide <- function(fit) {
  if (!inherits(fit, "vouch_region_fit")) {
    return(
      paste(
        "The true probability lies between lower and upper, which are",
        "rounded outward."
      )
    )
  }
  if (inherits(fit, "vouch_cutoff_fit")) {
    return(
      paste(
        "A region is trusted when a cutoff is certified for it, and else",
        "undecided."
      )
    )
  }
  if (fit$guarantee == "on average") {
    return(
      paste(
        "A region is trusted when it passes the conformal test, and else",
        "undecided."
      )
    )
  }
  paste0(
    "A region is trusted when its upper bound is at most ",
    format_alpha(fit$alpha),
    ", untrusted when its lower bound is above that, and else undecided. ",
    "Bounds are rounded outward."
  )
}

report_figure <- function(fit, path, description) {
  dir.create(dirname(path), showWarnings = FALSE, recursive = TRUE)
  crowded <- NULL
  plot <- withCallingHandlers(
    autoplot(fit),
    vouch_warning_crowded_plot = function(cause) {
      crowded <<- "The plot has room for only the first regions."
      invokeRestart("muffleWarning")
    }
  )
  ggplot2::ggsave(
    gsub("%", "%%", path, fixed = TRUE),
    plot,
    width = 7,
    height = figure_height(fit),
    dpi = 150
  )
  # The space after it keeps pandoc from printing the description as a caption.
  c(
    paste0(
      "![",
      escape_markdown(description),
      "](<",
      path,
      ">){width=100%}\\ "
    ),
    "",
    paragraphs(crowded)
  )
}

figure_height <- function(fit) {
  regions <- length(region_names(fit$layers))
  if (inherits(fit, c("vouch_bin_fit", "vouch_cutoff_fit"))) {
    return(min(8.5, 2.8 + 1.3 * ceiling(sqrt(regions))))
  }
  if (regions == 0 || !is.null(fit$picture)) {
    4.2
  } else {
    min(8.5, 2 + 0.3 * regions)
  }
}

undecided_section <- function(fit) {
  if (
    !inherits(fit, "vouch_region_fit") || !any(fit$table$status == "undecided")
  ) {
    return(NULL)
  }
  open <- fit$table[fit$table$status == "undecided", ]
  heading <- c("### What would settle the undecided regions", "")
  if (all(is.na(open$n_needed))) {
    return(c(
      heading,
      paragraphs(paste(
        "This method gives no estimate of the rows needed. A new attempt",
        "needs a fresh sample: adding rows to this one would void the",
        "guarantee."
      ))
    ))
  }
  table <- drop_empty_columns(list(
    region = open$region,
    metric = if (length(fit$metric) > 1) open$metric,
    "rows now" = format_count(open$n),
    "rows needed" = ifelse(
      is.finite(open$n_needed),
      format_count(open$n_needed),
      "none would do"
    )
  ))
  advice <- if (fit$guarantee == "anytime") {
    paste(
      "This fit may be topped up. Each region would be settled at this",
      "total, if its rate holds."
    )
  } else {
    paste(
      "A fresh sample with this many rows in the region would settle it,",
      "if its rate holds. Adding rows to the present sample would void",
      "the guarantee."
    )
  }
  c(heading, paragraphs(advice), scrolling(markdown_table(table)))
}

settings_table <- function(fit) {
  shown <- c(
    "method",
    "guarantee",
    "alpha",
    "delta",
    "metric",
    "threshold",
    "target",
    "tolerance",
    "bound",
    "approx_error",
    "constant",
    "lambda",
    "increasing",
    "max_weight",
    "max_conditions",
    "max_rules"
  )
  settings <- c(
    fit$columns,
    list(features = names(fit$features), event = event_label(fit$labels)),
    fit[intersect(shown, names(fit))],
    list(
      rows = format_count(fit$n),
      "rows dropped" = format_count(fit$n_dropped),
      "fitted by" = paste("vouch", fit$package_version)
    )
  )
  settings <- Filter(function(x) length(x) > 0 && !anyNA(x), settings)
  terms <- if (!inherits(fit, "vouch_rule_fit")) layer_terms(fit$layers)
  code <- vapply(terms, function(term) code_text(term$expr), character(1))
  code <- code[code != names(code) & code != "TRUE"]
  data.frame(
    setting = c(
      names(settings),
      paste("definition of", names(code), recycle0 = TRUE)
    ),
    choice = unname(c(
      vapply(settings, function(x) toString(as_text(x)), ""),
      code
    ))
  )
}

versions_text <- function() {
  paste0(
    "Written by vouch ",
    getNamespaceVersion("vouch"),
    " on R ",
    getRversion(),
    " with ggplot2 ",
    getNamespaceVersion("ggplot2"),
    " and pandoc ",
    rmarkdown::pandoc_version(),
    ". The proof of each guarantee is in the package's ",
    "vignette, Guarantees and their proofs."
  )
}
