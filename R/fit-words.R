# Sentences that several kinds of fit share.

holdout_title <- function(fit, name, detail = NULL) {
  compared <- unlist(fit$columns[c("estimate", "truth")])
  paste0(
    name,
    if (length(compared) > 0) ": ",
    paste(compared, collapse = " against "),
    if (!is.null(detail)) paste0(" (", detail, ")")
  )
}

#' @param claim A string: what holds.
#' @return A sentence that says how sure that is.
#' @noRd
promise <- function(fit, claim) {
  confidence <- format_confidence(fit$delta)
  if (fit$guarantee == "approximate") {
    return(paste0(
      "No proved guarantee (approximate): with roughly ",
      confidence,
      " if the sample is large enough, ",
      claim,
      "."
    ))
  }
  paste0(
    "Guarantee (",
    fit$guarantee,
    "): with ",
    confidence,
    ", ",
    claim,
    if (fit$guarantee == "anytime") {
      ", however often rows are added, provided that each rate stays constant"
    },
    "."
  )
}

pair_note <- function(fit) {
  pair <- format_percent(1 - 2 * fit$delta, -1, decimals_for(fit$delta) - 2)
  paste0(
    "Each side of the limits ",
    if (all(fit$table$guarantee == "approximate")) "aims at " else "has ",
    format_confidence(fit$delta),
    "; as a pair, that is ",
    pair,
    "."
  )
}

common_notes <- function(fit) {
  c(
    if (
      !is.na(fit$labels$event) &&
        !is.null(fit$columns$truth) &&
        is.null(fit$reduction)
    ) {
      paste0(
        "The event is ",
        fit$columns$truth,
        " = ",
        event_words(fit$labels),
        "."
      )
    },
    if (fit$n_dropped > 0) {
      paste0(
        "Dropped for missing values: ",
        count_of(fit$n_dropped, "row"),
        ". The result speaks only of complete rows."
      )
    },
    sampling_notes(fit),
    fit$notes,
    unique(unlist(lapply(layer_terms(fit[["layers"]]), `[[`, "notes")))
  )
}

threshold_note <- function(fit) {
  if (isTRUE(!is.na(fit$threshold))) {
    paste0(
      "The model predicts the event where ",
      fit$columns$estimate,
      " is above ",
      format_exactly(fit$threshold),
      "."
    )
  }
}

sampling_notes <- function(fit) {
  sampling <- fit$sampling
  c(
    if (!is.null(fit$columns$cluster)) {
      cluster_note(fit$columns$cluster, sampling)
    },
    if (!is.null(fit$columns$weights)) {
      paste0(
        "Rates are weighted by ",
        fit$columns$weights,
        if (is.finite(sampling$max_weight)) {
          paste(
            ", which is taken never to pass",
            format_number(sampling$max_weight, 15)
          )
        },
        "; counts of rows are not."
      )
    },
    if (isTRUE(sampling$survey)) {
      paste(
        "Rates are weighted, and the survey package gave the limits from the",
        "design."
      )
    },
    if (sampling$out_of_fold) {
      paste(
        "These are out-of-fold predictions. They speak of the way that the",
        "models were trained, not of any one model, and the folds depend on",
        "each",
        "other, so nothing is proved."
      )
    }
  )
}

cluster_note <- function(name, sampling) {
  paste0(
    "Rows are clustered by ",
    name,
    if (!is.null(sampling$clusters)) {
      paste0(" (", count_of(sampling$clusters, "cluster"), ")")
    },
    if (sampling$cap == 1) {
      ". Each cluster counts once, however many rows it has."
    } else if (sampling$cap >= sampling$largest) {
      paste0(
        ". Each row counts once",
        if (is.finite(sampling$cap)) {
          paste(
            ", since no cluster has more than the cap of",
            format_number(sampling$cap, 15)
          )
        },
        "."
      )
    } else {
      paste0(
        ". A cluster counts for at most ",
        format_number(sampling$cap, 15),
        " rows; the largest has ",
        format_count(sampling$largest),
        "."
      )
    }
  )
}

sampling_assumption <- function(fit) {
  if (isTRUE(fit$sampling$survey)) {
    return(
      "The design describes how the rows were drawn from the population of use."
    )
  }
  c(
    paste(
      if (is.null(fit$columns$cluster)) "The rows" else "The clusters",
      "are independent, and come from",
      if (is.null(fit$columns$weights)) {
        "the population in which the result will be used."
      } else {
        "one population, which the weights turn into the population of use."
      }
    ),
    if (!is.null(fit$columns$weights) && is.finite(fit$sampling$max_weight)) {
      paste0(
        "No weight in the population is above ",
        format_number(fit$sampling$max_weight, 15),
        "."
      )
    }
  )
}

fixed_size_assumption <- "The sample's size was not chosen by its result."

holdout_assumption <- "The model was not trained or tuned on these rows."

holdout_assumptions <- function(fit) {
  c(
    sampling_assumption(fit),
    holdout_assumption,
    "The regions and the settings were chosen without looking at these labels.",
    listed_groups_note(fit),
    if (fit$method == "anytime") {
      "Each rate stays constant while rows are added."
    } else {
      fixed_size_assumption
    }
  )
}

#' The proof conditions on each row's group, which joined sets and clusters bar
#'
#' @param needed A flag: does the proof need the list beforehand?
#' @noRd
listed_groups_note <- function(
  fit,
  needed = length(fit$layers) > 1 || !is.null(fit$columns$cluster)
) {
  if (needed && has_groups(fit$layers)) {
    paste(
      "The guarantee takes the list of groups as fixed before these rows were",
      "drawn."
    )
  }
}

#' @param status A factor or text, with a value for each name.
#' @param failed,open Strings that start a sentence.
#' @return Sentences that name what is untrusted, and then what is undecided.
#' @noRd
name_concerns <- function(
  names,
  status,
  failed = "Untrusted",
  open = "Undecided"
) {
  sentence <- function(start, which) {
    if (any(status == which)) {
      paste0(start, ": ", name_some(names[status == which], 8), ".")
    }
  }
  c(sentence(failed, "untrusted"), sentence(open, "undecided"))
}

# A rule or a condition that is everything.
region_words <- function(names) {
  replace(names, names == "TRUE", "all rows")
}

#' @return A sentence on what `n_needed` is.
#' @noRd
needed_note <- function(fit, what = "a region") {
  chance <- if (is.null(fit$power)) "80%" else "about 50%"
  size <- if (is.null(fit$columns$cluster)) "n" else "number of clusters"
  if (fit$method == "anytime") {
    return(paste0(
      "n_needed is the total ",
      size,
      " that would decide ",
      what,
      " with ",
      chance,
      " power, if its estimate is right; add rows with update()."
    ))
  }
  paste0(
    "n_needed is the ",
    size,
    " of a fresh sample that would decide ",
    what,
    " with ",
    chance,
    " power, if its estimate is right. Adding rows to this ",
    "sample would void the guarantee."
  )
}

#' What would settle the undecided rows of a table
#'
#' @param about A named list of character vectors that name those rows.
#' @param counted A character vector that says what `needed` counts.
#' @return A list for [next_steps()].
#' @noRd
settling_steps <- function(fit, about, counted, now, needed, rows = NULL) {
  if (all(is.na(needed))) {
    return(list(
      advice = paste(
        "This method gives no estimate of the rows needed. A new attempt",
        "needs a",
        "fresh sample: adding rows to this one would void the guarantee."
      )
    ))
  }
  chance <- if (is.null(fit$power)) "four times in five" else "half the time"
  spell <- function(x) replace(format_count(x), is.infinite(x), "none would do")
  list(
    advice = if (fit$method == "anytime") {
      paste0(
        "This fit may be topped up. These totals would settle each ",
        chance,
        ", if its estimate is right."
      )
    } else {
      paste0(
        "A fresh sample with this many rows in the region would settle each ",
        chance,
        ", if its estimate is right. Adding rows to the present sample ",
        "would void the guarantee."
      )
    },
    table = drop_empty_columns(c(
      about,
      list(
        counting = if (any(counted != "rows")) counted,
        now = format_count(now),
        needed = spell(needed),
        "rows needed" = if (any(counted != "rows")) spell(rows)
      )
    ))
  )
}

#' @param names A character vector of fields.
#' @return The settings that every fit has, and those fields.
#' @noRd
list_settings <- function(fit, names) {
  c(
    fit$columns,
    list(event = event_label(fit$labels)),
    fit[intersect(c("method", "guarantee", "delta", names), names(fit))],
    list(
      cluster_cap = if (!is.null(fit$columns$cluster)) fit$sampling$cap,
      max_weight = if (!is.null(fit$columns$weights)) fit$sampling$max_weight
    )
  )
}

#' @return A named list of the code of each term that has a name of its own.
#' @noRd
definitions <- function(terms) {
  code <- vapply(terms, function(term) code_text(term$expr), character(1))
  code <- code[code != names(code) & code != "TRUE"]
  rlang::set_names(as.list(code), sprintf("definition of %s", names(code)))
}

#' @param name A column that was added after the first release.
#' @return It, even where a grouping variable has taken its name.
#' @noRd
later_column <- function(table, name) {
  table[[paste0(".", name)]] %||% table[[name]]
}

units_text <- function(fit, table) {
  if (!is.null(fit$columns$cluster)) format_count(later_column(table, "units"))
}

judge_note <- function(fit) {
  worth <- later_column(fit$table, "labels_worth")
  if (is.null(fit$columns$proxy) || all(is.na(worth))) {
    return(NULL)
  }
  worth <- range(worth, na.rm = TRUE)
  paste0(
    "The judge, ",
    fit$columns$proxy,
    ", on ",
    count_of(fit$n_unlabelled, "unlabelled row"),
    ", was worth ",
    if (worth[[2]] <= 0) {
      "no labels: allowing for it made the limits a little wider."
    } else {
      paste0(
        "about ",
        paste(
          unique(format_count(signif(pmax(worth, 0), 2))),
          collapse = " to "
        ),
        " more labelled rows",
        if (nrow(fit$table) > 1) " in a row of the table",
        "."
      )
    }
  )
}

judge_assumption <- function(fit) {
  if (!is.null(fit$columns$proxy)) {
    paste(
      "The labelled and the unlabelled rows are separate random samples of one",
      "population, judged in the same way. The judge may be wrong in any way."
    )
  }
}
