# The table and the picture of a report's first page.

#' @inheritParams front_results
#' @return A data frame of every check of the primary fits, and of the untrusted
#'   ones of the others. Each has the columns of [front_checks()], the number
#'   and the `title` of its `fit`, and the regions that it is `among`.
#' @noRd
deciding_checks <- function(report, deciding) {
  each <- lapply(deciding, function(i) {
    fit <- report$all[[i]]
    if (NROW(list_checks(fit)) == 0) {
      return(NULL)
    }
    checks <- front_checks(fit)
    if (is_void(fit)) {
      checks[c("lower", "upper", "low", "high")] <- NA_real_
    }
    title <- strtrim(sub(": .*", "", report$titles[[i]]), 30)
    checks <- vctrs::data_frame(
      checks[front_columns],
      fit = i,
      title = if (length(deciding) > 1) paste0(title, ": ") else "",
      among = 1L
    )
    checks[i <= length(report$fits) | checks$status %in% 3, ]
  })
  vctrs::vec_rbind(!!!each)
}

front_columns <- c(
  c("metric", "place", "estimate", "low", "high", "least", "most"),
  c("lower", "upper", "status", "word")
)

#' Choose the checks that there is room for
#'
#' @param checks A data frame from [deciding_checks()].
#' @param room The lines that they may take.
#' @return Some of its rows, in order. Where there are too many, each metric is
#'   given in its worst region; and then the worst metrics are.
#' @noRd
leading_checks <- function(checks, room) {
  if (sum(row_heights(checks)) <= room) {
    return(checks)
  }
  # A tiny region has the widest limits, so an estimate off target comes first.
  off <- pmin(checks$estimate - checks$least, checks$most - checks$estimate, 0)
  margin <- pmin(checks$lower - checks$least, checks$most - checks$upper)
  worst <- order(-checks$status, off %|% 0, margin, checks$place != "")
  metric <- vctrs::vec_group_id(checks[c("fit", "metric", "least", "most")])
  kept <- worst[!duplicated(metric[worst])]
  checks$among <- tabulate(metric)[metric]
  # Each fit's worst comes before any fit's second worst.
  turn <- stats::ave(kept, checks$fit[kept], FUN = seq_along)
  kept <- kept[order(!checks$status[kept] %in% 3L, turn)]
  fits <- cumsum(row_heights(checks[kept, ])) <= room | seq_along(kept) <= 3
  checks[sort(kept[fits]), ]
}

#' @inheritParams leading_checks
#' @return A character vector: what each is of.
#' @noRd
result_names <- function(checks) {
  paste0(
    checks$title,
    ifelse(nzchar(checks$title), checks$metric, capitalised(checks$metric)),
    ifelse(
      nzchar(checks$place),
      sprintf(" (%s)", strtrim(checks$place, 40)),
      ""
    ),
    ifelse(checks$among > 1, "*", ""),
    recycle0 = TRUE
  )
}

# A row of the table is a little higher than a line of text, and may wrap.
row_heights <- function(checks) {
  0.25 + ceiling(nchar(result_names(checks)) / 46)
}

#' @param checks A data frame from [leading_checks()].
#' @return Lines of Markdown.
#' @noRd
results_table <- function(checks) {
  decimals <- decimals_of_limits(checks, 3, checks)
  number <- function(x) format_rate(x, 0, decimals)
  targeted <- is.finite(checks$least) | is.finite(checks$most)
  target <- ifelse(targeted, plain_targets(checks), "none")
  missed <- checks$word == "untrusted" | (checks$status > 2) %in% TRUE
  judged <- replace(checks, "status", list(ifelse(missed, "untrusted", "")))
  shown <- sub("^from ", "", limits_text(judged, decimals))
  # A test proves just its target, which must not seem missed by rounding.
  tested <- checks$lower == checks$least | checks$upper == checks$most
  tested <- which(tested & checks$word == "trusted" & !grepl(" to ", target))
  shown[tested] <- target[tested]
  table <- drop_empty_columns(list(
    Result = result_names(checks),
    Estimate = number(checks$estimate),
    "95% interval" = ifelse(
      is.na(checks$low),
      "",
      paste(number(checks$low), "to", number(checks$high))
    ),
    Target = target,
    "Shown to be" = replace(shown, checks$word == "", ""),
    Status = checks$word
  ))
  scrolling(markdown_table(table, left = TRUE, widest = 46))
}

plain_targets <- function(checks) {
  text <- target_text(checks)
  sub("^<=", "at most", sub("^>=", "at least", text))
}

#' @inheritParams results_table
#' @param most A whole number: the most panels.
#' @return A ggplot with a small panel for each of the worst checks; or `NULL`.
#' @noRd
results_plot <- function(checks, most) {
  checks <- checks[is.finite(checks$estimate), ]
  size <- nrow(checks)
  checks <- checks[sort(utils::head(order(-checks$status), most)), ]
  if (size == 0) {
    return(NULL)
  }
  words <- c(status_levels[1:3], "no target")
  below <- ifelse(nzchar(checks$place), checks$place, checks$title)
  width <- 130 %/% max(nrow(checks), 4)
  names <- trimws(paste0(
    strtrim(capitalised(checks$metric), width),
    "\n",
    strtrim(sub(": $", "", below), width)
  ))
  panel <- in_order(paste0(
    names,
    strrep(" ", seq_along(names) * duplicated(names))
  ))
  code <- match(checks$word, words) %|% as.integer(checks$status) %|% 4L
  marks <- data.frame(
    panel = panel,
    value = checks$estimate,
    lower = checks$low,
    upper = checks$high,
    status = factor(words[code], words)
  )
  key <- c(
    if (size > most) say("These are {most} of the {size} results."),
    if (any(!is.na(checks$low))) "The bars are 95% intervals."
  )
  targets <- data.frame(panel = panel, at = c(checks$least, checks$most))
  ggplot2::ggplot(marks, ggplot2::aes(y = 0, colour = .data$status)) +
    target_marks(targets, words) +
    ggplot2::facet_wrap("panel", nrow = 1, scales = "free_x") +
    ggplot2::scale_x_continuous(
      sentences(
        key,
        if (any(is.finite(targets$at))) "A dashed line is a target."
      ),
      n.breaks = 4,
      guide = ggplot2::guide_axis(check.overlap = TRUE),
      labels = number_labels,
      expand = ggplot2::expansion(0.15)
    ) +
    ggplot2::scale_y_continuous(NULL, breaks = NULL) +
    ggplot2::theme(
      text = ggplot2::element_text(size = 9),
      legend.position = "none",
      axis.title.x = ggplot2::element_text(size = 7, colour = "grey30"),
      strip.text = ggplot2::element_text(margin = ggplot2::margin(0, 0, 2, 0))
    )
}
