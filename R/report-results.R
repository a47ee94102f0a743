# The table and the picture of a report's first page.

#' @param fits A list of the primary fits.
#' @param titles A character vector that names them.
#' @return A data frame of all their checks. Each has the number and the `title`
#'   of its `fit`, its `place`, the regions that it is `among`, and the `low`
#'   and `high` ends of its ordinary 95% interval.
#' @noRd
primary_checks <- function(fits, titles) {
  each <- lapply(seq_along(fits), function(i) {
    fit <- fits[[i]]
    checks <- list_checks(fit)
    if (NROW(checks) == 0) {
      return(NULL)
    }
    vctrs::data_frame(
      checks[c("metric", "estimate", "lower", "upper", "least", "most")],
      status = as.integer(checks$status),
      void = is_void(fit),
      fit = i,
      title = if (length(fits) > 1) {
        paste0(strtrim(sub(": .*", "", titles[[i]]), 30), ": ")
      } else {
        ""
      },
      among = 1L,
      place = sub("^ in ", "", place_words(checks, fit)),
      ordinary_ends(fit, checks)
    )
  })
  vctrs::vec_rbind(!!!each)
}

#' @return A data frame of `low` and `high`, which are missing unless the fit
#'   has standard errors of these very estimates.
#' @noRd
ordinary_ends <- function(fit, checks) {
  errors <- fit[["std_errors"]]
  ends <- vctrs::data_frame(
    low = NA_real_,
    high = NA_real_,
    .size = nrow(checks)
  )
  if (NROW(errors) == nrow(checks) && !is_void(fit)) {
    same <- which(abs(errors$estimate - checks$estimate) < 1e-9)
    ends[same, ] <- ordinary_limits(errors, level_of_a_side(0.05))[same, ]
  }
  ends
}

#' Choose the checks that there is room for
#'
#' @param checks A data frame from [primary_checks()].
#' @param room The lines that they may take.
#' @return Some of its rows, in order. Where there are too many, each metric is
#'   given in its worst region; and then the worst metrics are.
#' @noRd
leading_checks <- function(checks, room) {
  if (sum(row_heights(checks)) <= room) {
    return(checks)
  }
  margin <- pmin(checks$lower - checks$least, checks$most - checks$upper)
  worst <- order(-checks$status, margin, checks$place != "")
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
  status <- status_levels[checks$status]
  targeted <- is.finite(checks$least) | is.finite(checks$most)
  judged <- replace(checks, "status", list(status %|% ""))
  table <- drop_empty_columns(list(
    Result = result_names(checks),
    Estimate = number(checks$estimate),
    "95% interval" = ifelse(
      is.na(checks$low),
      "",
      paste(number(checks$low), "to", number(checks$high))
    ),
    Target = ifelse(targeted, plain_targets(checks), "none"),
    "Shown to be" = ifelse(
      is.na(status) | checks$void,
      "",
      sub("^from ", "", limits_text(judged, decimals))
    ),
    Status = status %|% ""
  ))
  scrolling(markdown_table(table, left = TRUE, widest = 46))
}

plain_targets <- function(checks) {
  text <- requirement_text(checks, 4)
  sub("^<=", "at most", sub("^>=", "at least", text))
}

#' @inheritParams results_table
#' @param most A whole number: the most panels.
#' @return A ggplot with a small panel for each of the worst checks; or `NULL`.
#' @noRd
results_plot <- function(checks, most) {
  checks <- checks[is.finite(checks$estimate), ]
  checks <- checks[sort(utils::head(order(-checks$status), most)), ]
  if (nrow(checks) == 0) {
    return(NULL)
  }
  words <- c(status_levels[1:3], "no target")
  names <- paste0(
    strtrim(capitalised(checks$metric), 26),
    ifelse(nzchar(checks$place), "\n", ""),
    strtrim(checks$place, 26)
  )
  panel <- in_order(paste0(
    names,
    strrep(" ", vctrs::vec_rank(seq_along(names)) * duplicated(names))
  ))
  marks <- data.frame(
    panel = panel,
    value = checks$estimate,
    lower = checks$low,
    upper = checks$high,
    status = factor(words[checks$status %|% 4L], words)
  )
  key <- if (any(!is.na(checks$low))) "The bars are 95% intervals."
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
