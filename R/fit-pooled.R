# The two rows that follow the sites, and how each is printed.
pooled_regions <- c(average = "the average site", new = "a new site")

#' @export
is_intact.vouch_pooled_fit <- function(fit) {
  regions <- c(region_names(fit$layers), names(pooled_regions))
  has_fields(fit, layers = is_intact_layers, fragile = rlang::is_bool) &&
    identical(fit$table$region, rep(regions, each = length(fit$specs)))
}

is_site_row <- function(fit) {
  seq_len(nrow(fit$table)) <= nrow(fit$table) - 2 * length(fit$specs)
}

# The verdict is of a new site.
#' @export
list_checks.vouch_pooled_fit <- function(fit) {
  checks <- spec_checks(fit, utils::tail(fit$table, length(fit$specs)))
  ends <- display_limits(checks, 3, checks)
  checks$why <- sprintf("it could be from %s to %s", ends$lower, ends$upper)
  checks
}

#' @export
headline.vouch_pooled_fit <- function(fit) {
  fit$table <- fit$table[is_site_row(fit), ]
  c(list(n_sites = length(region_names(fit$layers))), NextMethod())
}

#' @export
display.vouch_pooled_fit <- function(fit, most = Inf) {
  # The answer comes first, since a long table is cut short.
  fit$table <- fit$table[order(fit$table$region != "new", is_site_row(fit)), ]
  table <- first_rows(fit, most)
  shown <- as.list(NextMethod())
  shown$n[is.na(table$n)] <- ""
  shown$unpooled <- format_rate(
    table$unpooled,
    0,
    decimals_of_limits(
      table,
      3,
      lapply(spec_targets(fit$specs), rep_len, nrow(table))
    )
  )
  first <- intersect(
    c("region", "label", "metric", "n", "unpooled"),
    names(shown)
  )
  new_display(shown[union(first, names(shown))], nrow(fit$table))
}

#' @export
describe.vouch_pooled_fit <- function(fit) {
  sites <- fit$table[is_site_row(fit), ]
  list(
    title = holdout_title(fit, "Pooled sites", "random effects"),
    finding = sentences(
      if (any(has_target(fit$specs))) {
        c(
          "That is for a new site.",
          count_statuses(sites$status, "pooled site check")
        )
      } else {
        "No requirement was set."
      }
    ),
    guarantee = promise(
      fit,
      if (fit$adjust == "none" && length(fit$specs) > 1) {
        "any one limit of a new site holds, not all at once"
      } else {
        "a new site's lower limits hold, and so do its upper"
      },
      given = "a new site is drawn as these were"
    ),
    alerts = pooled_alerts(fit, sites),
    notes = c(common_notes(fit), threshold_note(fit)),
    key = "For a new site, the 95% interval is a prediction interval.",
    guide = paste(
      "A site's estimate borrows from the other sites, and the unpooled one is",
      "its own."
    ),
    assumes = c(
      "The sites share no row or cluster, and a new one is drawn as they were.",
      say(
        "The sites' true values are roughly normal on the pooling scale,
         whatever their size."
      ),
      holdout_assumptions(fit)
    ),
    caveats = c(
      "A small site that is unlike the rest looks more like them than it is.",
      "It says nothing of a site of another kind than those in the study.",
      change_caveat
    )
  )
}

#' @param sites A data frame: the rows of the fit's table that are sites.
#' @noRd
pooled_alerts <- function(fit, sites) {
  left <- is.na(sites$estimate)
  targets <- spec_targets(fit$specs)
  metric <- rep_len(spec_titles(fit$specs), nrow(sites))
  c(
    spread_note(fit),
    if (fit$fragile) {
      "At the upper limit of that, a new site would not be trusted."
    },
    if (any(is.finite(targets$least + targets$most))) pair_note(fit),
    if (length(fit$missed_at) > 0) {
      say(
        "On its own rows, a target is missed at:
         {name_some(region_words(fit$missed_at, fit), 3)}."
      )
    },
    if (any(left)) {
      say(
        "Left out, for want of an estimate: {name_some(cases, 3)}.",
        cases = paste0(metric[left], place_words(sites[left, ], fit))
      )
    }
  )
}

spread_note <- function(fit) {
  new <- utils::tail(fit$table, length(fit$specs))
  say(
    "Standard deviation between sites: {paste(each, collapse = ', ')}.",
    each = sprintf(
      "%s %s (%s scale; upper limit %s)",
      spec_titles(fit$specs),
      format_number(round(new$tau, 4), 2),
      utils::tail(fit$std_errors$scale, nrow(new)),
      format_number(new$tau_upper, 2)
    )
  )
}

#' @rdname pool_regions
#' @param object A fit from `pool_regions()`.
#' @inheritParams autoplot.vouch_region_fit
#' @export
autoplot.vouch_pooled_fit <- function(object, ..., regions = NULL) {
  plot <- NextMethod()
  fit <- check_fit(object)
  plot +
    ggplot2::geom_hline(
      yintercept = 2 * count_labels(fit$specs) + 0.5,
      colour = "grey60"
    ) +
    ggplot2::geom_point(
      ggplot2::aes(x = .data$unpooled),
      colour = "grey45",
      shape = 124,
      size = 2.5,
      na.rm = TRUE
    ) +
    ggplot2::labs(subtitle = "A grey tick is the site's own estimate.")
}
