# Sentences on how the rows were sampled and labelled.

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
        "each other, so nothing is proved."
      )
    }
  )
}

# No sample can show that the population has no larger cluster, so the rate is
# named by the cap alone.
cluster_note <- function(name, sampling) {
  paste0(
    "Rows are clustered by ",
    name,
    if (!is.null(sampling$clusters)) {
      paste0(" (", count_of(sampling$clusters, "cluster"), ")")
    },
    if (is.infinite(sampling$cap)) {
      ". Each rate is that of a typical row."
    } else if (sampling$cap == 1) {
      ". Each rate is that of a typical cluster, however many rows it has."
    } else {
      paste0(
        ". In each rate a cluster counts for at most ",
        format_number(sampling$cap, 15),
        " rows. That is the rate of a typical row only if no cluster in the population has more."
      )
    },
    if (is.finite(sampling$cap)) {
      " Such rates of separate regions cannot be pooled."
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

#' @param name A column that was added after the first release.
#' @return It, even where a grouping variable has taken its name.
#' @noRd
later_column <- function(table, name) {
  table[[paste0(".", name)]] %||% table[[name]]
}

units_text <- function(fit, table) {
  if (!is.null(fit$columns$cluster)) format_count(later_column(table, "units"))
}
