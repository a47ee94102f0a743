#' @export
is_intact.vouch_plan_fit <- function(fit) {
  has_fields(
    fit,
    goal = is_number,
    hopeless = rlang::is_bool,
    typical = is.double,
    analysis = is.list
  ) &&
    fit$n %in% c(fit$table$n, NA)
}

#' @return The row of a plan's table for its size, or else for the largest.
#' @noRd
planned_row <- function(fit) {
  fit$table[match(fit$n, fit$table$n, nrow(fit$table)), ]
}

planned_unit <- function(fit) {
  if (is.null(fit[["cluster"]])) "row" else "cluster"
}

#' @export
headline.vouch_plan_fit <- function(fit) {
  row <- planned_row(fit)
  list(
    events = fit$n_events,
    power = row$power,
    goal = fit$goal,
    hardest = row$hardest
  )
}

#' @export
settings.vouch_plan_fit <- function(fit) {
  c(list(power = fit$goal), fit$analysis, as.list(fit$code))
}

#' @export
display.vouch_plan_fit <- function(fit, most = Inf) {
  table <- first_rows(fit, most)
  counted <- function(x) replace(format_count(round(x)), is.na(x), "")
  shown <- list(
    n = counted(table$n),
    rows = if (!is.null(fit[["cluster"]])) counted(table$rows),
    events = counted(table$events),
    power = format_rate(table$power, 0, 2),
    lower = format_rate(table$lower, -1, 2),
    upper = format_rate(table$upper, 1, 2),
    hardest = table$hardest %|% ""
  )
  names(shown)[[1]] <- paste0(planned_unit(fit), "s")
  structure(
    new_display(shown, nrow(fit$table)),
    in_order = TRUE
  )
}

#' @export
describe.vouch_plan_fit <- function(fit) {
  row <- planned_row(fit)
  piloted <- !is.null(fit[["n_pilot"]])
  origin <- if (piloted) {
    say("a pilot of {count_of(fit$n_pilot, planned_unit(fit))}")
  } else {
    "an assumed model"
  }
  typical <- paste0(
    names(fit$typical),
    ifelse(
      is.na(fit$typical),
      "",
      paste0(" (", format_number(fit$typical, 3), ")")
    )
  )
  list(
    title = paste("Study plan, from", origin),
    finding = plan_finding(fit, row),
    guarantee = say(
      "The power is the chance of a trusted verdict if the study is like these
       simulated ones. It is no guarantee about the model."
    ),
    cohort = say(
      "None, as this is a plan.
       {format_count(sum(fit$table$runs))} studies were simulated from
       {origin}, {format_count(row$runs)} of them with
       {count_of(row$n, planned_unit(fit))}. Each was analysed as the real one
       will be, with {format_confidence(fit$delta)}."
    ),
    alerts = plan_alerts(fit, row),
    key = say(
      "The plan assumes a model like the simulated one, whose typical estimates
       are in brackets: {name_some(hardest_first, 4)}.",
      hardest_first = typical[order(!names(fit$typical) %in% row$hardest)]
    ),
    guide = c(
      say(
        "The checks, each with its typical estimate in those studies, are:
         {name_some(typical, 24)}."
      ),
      "The limits are a 95% interval for the simulation's error."
    ),
    assumes = if (piloted) {
      c(
        say(
          "The study's {planned_unit(fit)}s will be fresh ones, drawn as the
           pilot's were."
        ),
        "What the pilot never shows, such as a rare error, does not occur."
      )
    } else {
      "The study's rows will be like those that the assumed model draws."
    },
    caveats = c(
      "A model that is a little worse than assumed may need far more rows.",
      "The size does not allow for rows that are lost or never labelled.",
      say(
        "It plans for the verdict alone, and not for how many rows are answered
         or how small the sets are."
      )
    )
  )
}

#' @param row A data frame from [planned_row()].
#' @noRd
plan_finding <- function(fit, row) {
  template <- if (!is.na(fit$n)) {
    "A study of {size}{events} reaches a power of {goal}: it was trusted in
     {format_percent(row$power, -1, 0)} of the simulations."
  } else if (fit$hopeless) {
    "No size reaches a power of {goal}: with {size},
     {format_percent(row$untrusted, 0, 0)} of the studies show a target to be
     missed."
  } else {
    "The largest size tried, {size}, falls short of a power of {goal}."
  }
  sentences(
    say(
      template,
      size = count_of(row$n, planned_unit(fit)),
      goal = format_percent(fit$goal),
      events = if (!is.na(row$events)) {
        say(", with about {count_of(round(signif(row$events, 3)), 'event')},")
      }
    ),
    if (!is.na(row$hardest)) {
      say(
        "{opening} is {row$hardest}.",
        opening = if (is.na(fit$n)) "What fails most" else "The hardest check"
      )
    },
    if (is.na(fit$n) && fit$searched && !fit$hopeless) {
      "The targets may be out of reach; if not, give larger sizes in `n`."
    }
  )
}

#' @inheritParams plan_finding
#' @noRd
plan_alerts <- function(fit, row) {
  c(
    if (!is.null(fit[["n_pilot"]]) && is.na(fit$n)) {
      "The power allows for the pilot's own noise, so it may level off."
    },
    if (fit$n_troubled > 0) {
      say(
        "{format_count(fit$n_troubled)} of the {format_count(row$runs)} studies
         of that size were refused or void, and count as not trusted. The first
         said: {squish(fit$trouble)}"
      )
    }
  )
}

#' @rdname plan_study
#' @param object A fit from `plan_study()`.
#' @export
autoplot.vouch_plan_fit <- function(object, ...) {
  local_call()
  check_no_dots(...)
  fit <- check_fit(object)
  colour <- status_colours[[1]]
  ggplot2::ggplot(fit$table, ggplot2::aes(.data$n, .data$power)) +
    ggplot2::geom_hline(yintercept = fit$goal, linetype = "dashed") +
    ggplot2::geom_vline(xintercept = fit$n[!is.na(fit$n)], colour = "grey60") +
    ggplot2::geom_linerange(
      ggplot2::aes(ymin = .data$lower, ymax = .data$upper),
      colour = colour,
      linewidth = 1.5,
      alpha = 0.3
    ) +
    list(if (nrow(fit$table) > 1) ggplot2::geom_line(colour = colour)) +
    ggplot2::geom_point(colour = colour) +
    ggplot2::scale_x_log10(labels = number_labels) +
    ggplot2::scale_y_continuous(labels = percent_labels, limits = 0:1) +
    ggplot2::labs(
      x = say("{planned_unit(fit)}s in the study"),
      y = "chance of a trusted verdict",
      subtitle = wrap_text(describe(fit)$finding, 80),
      caption = "The dashes are the goal; the bars are the simulation's error."
    ) +
    plot_theme()
}
