#' @export
is_intact.vouch_monitor <- function(fit) {
  claims <- nrow(monitor_claims(fit))
  has_fields(
    fit,
    horizon = is_number,
    alarm_at = is_number,
    n_unseen = is_number,
    history = is_intact_table
  ) &&
    all(
      identical(fit$layers, fit$fit$layers),
      nrow(fit$table) == claims * length(fit$periods),
      nrow(fit$history) == nrow(fit$table),
      identical(dim(fit$state$total), c(claims, length(bet_odds))),
      length(fit$state$began) == claims,
      identical(
        fit$state$time,
        tabulate(fit$history$claim[!is.na(fit$history$evidence)], claims)
      ),
      sum(!is.na(fit$history$began)) == sum(fit$table$alarm)
    )
}

monitor_claims <- function(monitor) {
  claims_of(watch_list(check_fit(monitor$fit))$watches)
}

#' @export
ranking.vouch_monitor <- function(fit) {
  ranked <- standing(fit$fit)
  ranked$levels <- c(ranked$levels, "revoked")
  revoked <- monitor_claims(fit)$region[!is.na(fit$state$began)]
  ranked$status[revoked] <- length(ranked$levels)
  ranked$rank <- order(order(seq_along(ranked$rank) %in% revoked, ranked$rank))
  ranked
}

#' @export
answer_rows.vouch_monitor <- function(fit, source, ranked) {
  answer_rows(fit$fit, source, ranked)
}

#' @export
sql_answers.vouch_monitor <- function(fit, db, ...) {
  sql_answers(watched_fit(fit), db, ..., ranked = standing(fit))
}

#' @return The fit that a monitor watches, as it reads the monitor's columns.
#' @noRd
watched_fit <- function(monitor) {
  watched <- monitor$fit
  inputs <- intersect(c("estimate", "lower", "upper"), names(monitor$columns))
  watched$columns[inputs] <- monitor$columns[inputs]
  watched
}

#' @return A data frame with a row for each claim, alarms first: its names; the
#'   latest `period` that it has figures of, and those; the periods that it has
#'   `read`; the labels that it is `waiting` for; and when its `alarm` was
#'   raised and the change `began`.
#' @noRd
latest_claims <- function(fit) {
  claims <- monitor_claims(fit)
  history <- fit$history
  known <- rev(which(history$waiting == 0))
  last <- history[known[match(seq_len(nrow(claims)), history$claim[known])], ]
  raised <- history[!is.na(history$began), ]
  periods <- as_text(fit$periods)
  latest <- vctrs::data_frame(
    claims[c("metric", "requirement", "target", "at_most", "bets")],
    region = region_words(region_names(fit$layers)[claims$region], fit),
    last[c("n", "estimate", "lower", "upper")],
    period = periods[last$period],
    read = fit$state$time,
    waiting = cpp_tally_codes(history$claim, nrow(claims), history$waiting),
    alarm = periods[raised$period[match(seq_len(nrow(claims)), raised$claim)]],
    began = periods[fit$state$began]
  )
  latest$warning <- is_past_target(latest, claims) %in% TRUE
  vctrs::vec_slice(
    latest,
    order(is.na(latest$alarm), !latest$warning, claims$region)
  )
}

#' @export
headline.vouch_monitor <- function(fit) {
  list(
    n_periods = length(fit$periods),
    horizon = fit$horizon,
    n_watched = sum(monitor_claims(fit)$bets),
    n_alarms = sum(!is.na(fit$state$began)),
    alarm_at = fit$alarm_at
  )
}

#' @export
settings.vouch_monitor <- function(fit) {
  c(
    list_settings(fit, "horizon"),
    list("fingerprint of the fit" = fit$fit$fingerprint)
  )
}

#' @export
figure_height.vouch_monitor <- function(fit) {
  min(8.5, 1.6 + 1.6 * ceiling(length(fit$state$began) / 3))
}

#' @export
describe.vouch_monitor <- function(fit) {
  counts <- headline(fit)
  latest <- latest_claims(fit)

  list(
    title = holdout_title(fit, "Monitor"),
    finding = sentences(
      say(
        "After {format_count(counts$n_periods)} of
         {count_of(fit$horizon, 'period')}{last}, {alarms}.",
        last = sprintf(" (to %s)", utils::tail(as_text(fit$periods), 1)),
        alarms = alarm_words(counts)
      ),
      if (counts$n_alarms > 0) "Any certificate is revoked there.",
      if (any(latest$waiting > 0)) "Some labels are still to come."
    ),
    alerts = c(
      outstanding(fit),
      blind_words(fit, latest),
      if (counts$n_alarms == 0) {
        no_alarm_caveat
      } else {
        season_words
      },
      unwatched_words(fit),
      no_alarm_words(fit, latest)
    ),
    guarantee = promise(
      fit,
      say(
        "the chance of any false alarm in the whole horizon is at most
         {format_alpha(fit$delta)}"
      ),
      sure = NULL,
      given = NULL
    ),
    notes = c(
      if (all(latest$waiting == 0)) {
        "The table is of the last period."
      } else {
        "Each claim's figures are of the last period whose labels it has."
      },
      if (counts$n_watched > 0) {
        say("An alarm needs evidence of {format_count(fit$alarm_at)}.")
      },
      say(
        "A period's limits, and so its warning, hold on their own with
         {format_confidence(fit$delta)}."
      ),
      common_notes(fit)
    ),
    cohort = if (any(latest$waiting > 0)) {
      sentences(cohort_text(fit), "Some of the rows have no label yet.")
    },
    key = say(
      "A monitor gives its latest period with labels. A warning means that this
       period is off target, and an alarm that the certificate is revoked."
    ),
    guide = if (counts$n_alarms > 0) {
      "Began is the likeliest start of the change, and only an estimate."
    },
    assumes = c(
      sampling_assumption(fit),
      holdout_assumption,
      say(
        "Each period's rows are a random sample of that period. So are its
         labelled rows, where the rest were left out."
      )
    ),
    caveats = c(
      say(
        "A small change, or one in a small region, may take long to raise an
         alarm."
      ),
      "A claim with no alarm is no better proved than the fit left it.",
      season_words
    )
  )
}

#' @export
list_checks.vouch_monitor <- function(fit) {
  latest <- latest_claims(fit)
  status <- ifelse(is.na(latest$alarm), 1L + is_void(fit), 3L)
  # Silence says nothing of a claim that cannot raise an alarm, or that has read
  # no period as yet.
  silent <- !latest$bets | (latest$read == 0 & latest$waiting > 0)
  status[silent] <- if (all(silent)) 2L else NA
  latest$status <- new_factor(status, status_levels[1:3])
  new_checks(
    latest,
    plain_words(latest$metric, fit),
    ifelse(latest$at_most, -Inf, latest$target),
    ifelse(latest$at_most, latest$target, Inf),
    ifelse(
      is.na(latest$alarm),
      ifelse(
        latest$bets,
        "it is waiting for the labels of its first period",
        "it can give a warning, but cannot raise an alarm"
      ),
      sprintf(
        "it raised an alarm in %s, after a change in about %s",
        latest$alarm,
        latest$began
      )
    )
  )
}

#' @param counts A list from [headline()].
#' @noRd
alarm_words <- function(counts) {
  if (counts$n_watched == 0) {
    return("no claim is of a kind that can raise an alarm")
  }
  say(
    "{format_count(counts$n_alarms)} of
     {count_of(counts$n_watched, 'watched claim')} {has} raised an alarm",
    has = if (1 %in% counts[c("n_alarms", "n_watched")]) "has" else "have"
  )
}

no_alarm_words <- function(fit, latest) {
  shown <- unique(latest$metric[!latest$bets])
  c(
    if (length(shown) > 0) {
      say(
        "There can be a warning but no alarm for {names}.",
        names = join_words(plain_words(shown, fit))
      )
    },
    if (length(fit[["rough"]]) > 0) {
      say(
        "The limits of {join_words(plain_words(fit$rough, fit))} are
         approximate."
      )
    }
  )
}

no_alarm_caveat <- "No alarm is not a certificate."

season_words <- paste(
  "Each period is held to the target, and not the year's average, so one bad",
  "season can raise an alarm; ?monitor_regions has the remedies."
)

warning_words <- function(fit) {
  latest <- latest_claims(fit)
  warned <- latest[latest$warning & is.na(latest$alarm), ]
  if (nrow(warned) > 0) {
    say(
      "Warning: the last period{known} ({periods}) is off target for
       {name_some(names, 2)}.",
      known = if (any(warned$waiting > 0)) " with its labels",
      periods = toString(unique(warned$period)),
      names = paste0(plain_words(warned$metric, fit), place_words(warned, fit))
    )
  }
}

#' @export
outstanding.vouch_monitor <- function(fit) {
  c(warning_words(fit), waiting_words(fit))
}

waiting_words <- function(fit) {
  history <- fit$history
  periods <- as_text(fit$periods[unique(history$period[history$waiting > 0])])
  if (length(periods) == 0) {
    return(NULL)
  }
  claims <- monitor_claims(fit)
  claims$layer <- rep(seq_along(fit$layers), layer_sizes(fit$layers))[
    claims$region
  ]
  # Regions of different layers, and the two ends of a target, may share rows.
  set <- vctrs::vec_group_id(claims[c("metric", "at_most", "layer")])
  each <- cpp_tally_codes(set[history$claim], max(set), history$waiting)
  lacking <- c(tapply(each[set], in_order(claims$metric), max))
  lacking <- lacking[lacking > 0]
  say(
    "Waiting for labels in {when}: {join_words(what)}. A claim that waits can
     raise no new alarm. Give `update()` each period again when its labels are
     in.",
    what = paste(
      format_count(lacking),
      "for",
      plain_words(names(lacking), fit)
    ),
    when = if (length(periods) == 1) {
      paste("period", periods)
    } else {
      say(
        "{length(periods)} periods from {periods[[1]]} to {rev(periods)[[1]]}"
      )
    }
  )
}

#' @return Sentences on what a monitor leaves out of its fit, and on what it
#'   watches although the fit did not trust it.
#' @noRd
unwatched_words <- function(fit) {
  found <- watch_list(fit$fit)
  claims <- claims_of(found$watches)
  names <- region_words(region_names(fit$layers), fit)
  doubted <- !passed_rows(fit$fit) & !is.na(fit$fit$table$status)
  every <- identical(class(fit$fit)[[1]], "vouch_metric_fit") &&
    !isTRUE(fit$fit$only_trusted)
  regions <- unique(region_words(fit$fit$table$region[doubted], fit))
  whole <- setdiff(names, names[claims$region])
  left <- c(
    found$unwatched,
    if (length(whole) > 0) name_some(whole, 3),
    if (!every && !all(regions %in% whole)) {
      say("what was not trusted in {name_some(setdiff(regions, whole), 3)}")
    }
  )
  c(
    if (length(left) > 0) say("Unwatched: {join_words(left)}."),
    if (every && any(doubted)) {
      say(
        "The fit did not trust every requirement{where}.",
        where = if (!is_everywhere(fit$layers)) {
          paste(" in", name_some(regions, 3))
        }
      )
    }
  )
}

# Silence may only mean that no rows came.
blind_words <- function(fit, latest) {
  empty <- sum(latest$n == 0, na.rm = TRUE)
  c(
    if (empty > 0) {
      say("The last period had no rows for {count_of(empty, 'claim')}.")
    },
    if (fit$n_unseen > 0) {
      say(
        "Nothing watched the {count_of(fit$n_unseen, 'row')} whose group the
           fit never saw."
      )
    }
  )
}

#' @export
display.vouch_monitor <- function(fit, most = Inf) {
  latest <- latest_claims(fit)
  shown <- utils::head(latest, most)
  waits <- any(latest$waiting > 0)
  new_display(
    c(
      shown[c("region", "metric", "requirement")],
      list(
        period = if (waits) shown$period %|% "",
        n = format_count(shown$n)
      ),
      display_limits(shown, 3),
      list(
        warning = as.character(shown$warning),
        alarm = ifelse(shown$bets, as.character(!is.na(shown$alarm)), ""),
        began = shown$began %|% "",
        waiting = if (waits) format_count(shown$waiting)
      )
    ),
    nrow(latest)
  )
}
