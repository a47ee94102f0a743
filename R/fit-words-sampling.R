# Sentences on how the rows were sampled and labelled.

sampling_notes <- function(fit) {
  sampling <- fit$sampling
  c(
    if (!is.null(fit$columns$cluster)) {
      cluster_note(fit$columns$cluster, sampling)
    },
    if (!is.null(fit$columns$weights)) {
      say(
        "Rates are weighted by {fit$columns$weights}{most}; counts of rows are
         not.",
        most = if (is.finite(sampling$max_weight)) {
          say(
            ", which is taken never to pass
               {format_number(sampling$max_weight, 15)}"
          )
        }
      )
    },
    if (isTRUE(sampling$estimated)) {
      say(
        "The weights, or their bound, were worked out from these rows. The
         limits do not allow for that, so nothing is proved."
      )
    },
    if (isTRUE(sampling$survey)) {
      say(
        "Rates are weighted, and the survey package gave the limits from the
           design."
      )
    },
    if (sampling$out_of_fold) {
      say(
        "These are out-of-fold predictions. They speak of the way that the
         models were trained, not of any one model, and the folds depend on each
         other, so nothing is proved."
      )
    }
  )
}

# No sample can show that the population has no larger cluster, so the rate is
# named by the cap alone.
cluster_note <- function(name, sampling) {
  sentences(
    say(
      "Rows are clustered by {name}{count}.",
      count = if (!is.null(sampling$clusters)) {
        say(" ({count_of(sampling$clusters, 'cluster')})")
      }
    ),
    if (is.infinite(sampling$cap)) {
      "Each rate is that of a typical row."
    } else if (sampling$cap == 1) {
      "Each rate is that of a typical cluster, however many rows it has."
    } else {
      say(
        "In each rate a cluster counts for at most
         {format_number(sampling$cap, 15)} rows. That is the rate of a typical
         row only if no cluster in the population has more."
      )
    },
    if (is.finite(sampling$cap)) {
      "Such rates of separate regions cannot be pooled."
    }
  )
}

sampling_assumption <- function(fit) {
  if (!is.null(fit[["n_population"]])) {
    return(say(
      "The labelled rows were drawn at random from the population: all at one
       rate or, where its rows were given, at one rate on each side of the
       threshold in each region."
    ))
  }
  if (isTRUE(fit$sampling$survey)) {
    return(say(
      "The design describes how the rows were drawn from the population
                of use."
    ))
  }
  units <- unit_name(fit)
  if (is.null(fit$columns$weights)) {
    return(say(
      "The {units} are independent, and come from the population in which the
       result will be used. They were not chosen by their outcome, as in a
       case-control study.",
      units = units
    ))
  }
  c(
    say(
      "The {units} are independent, and come from one population, which the
       weights turn into the population of use."
    ),
    if (!isTRUE(fit$sampling$estimated)) {
      "The weights were fixed without looking at these rows."
    },
    if (is.finite(fit$sampling$max_weight)) {
      say(
        "No weight in the population is above
           {format_number(fit$sampling$max_weight, 15)}."
      )
    }
  )
}

judge_note <- function(fit) {
  worth <- later_column(fit$table, "labels_worth")
  if (is.null(fit[["n_unlabelled"]]) || all(is.na(worth))) {
    return(NULL)
  }
  ends <- signif(range(worth, na.rm = TRUE), 2)
  sizes <- format_count(abs(ends))
  span <- paste(unique(sizes[order(abs(ends))]), collapse = " to ")
  say(
    "The judge, on {count_of(fit$n_unlabelled, 'unlabelled row')},
     {effect}{where}.",
    effect = if (all(ends == 0)) {
      "was worth no labels"
    } else if (ends[[1]] >= 0) {
      paste("was worth about", span, "more labelled rows")
    } else if (ends[[2]] <= 0) {
      paste("widened the limits, at a cost of about", span, "labelled rows")
    } else {
      say(
        "was worth about {sizes[[2]]} more labelled rows at best, and cost
         about {sizes[[1]]} at worst"
      )
    },
    where = if (nrow(fit$table) > 1) " in a row of the table"
  )
}

judge_assumption <- function(fit) {
  if (!is.null(fit[["n_unlabelled"]])) {
    say(
      "The labelled and the unlabelled rows are separate random samples of one
       population, judged in the same way. The judge may be wrong in any way."
    )
  }
}

units_text <- function(fit, table) {
  if (!is.null(fit$columns$cluster)) format_count(later_column(table, "units"))
}

#' @param metric A character vector of names.
#' @return What `n_needed` counts for each.
#' @noRd
counted_units <- function(fit, metric) {
  rows <- vapply(metric, function(x) known_metrics[[x]]$rows %||% "rows", "")
  if (is_censored(fit$columns)) {
    rows[] <- "rows"
  }
  if (is.null(fit$columns$cluster)) {
    return(unname(rows))
  }
  ifelse(rows == "rows", "clusters", paste("clusters with", rows))
}
