# Sentences on how the rows were sampled and labelled.

sampling_words <- function(fit) {
  describe_sampling(fit$sampling, fit)
}

#' @return A string: what a fit's shares are of.
#' @noRd
everyone_words <- function(fit) {
  sampling_words(fit)$everyone %||% count_of(fit$n, "row")
}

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
    sampling_words(fit)$notes,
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
      "Such rates of separate regions do not add up to that of their union."
    }
  )
}

sampling_assumption <- function(fit) {
  own <- sampling_words(fit)$assumes
  if (!is.null(own)) {
    return(own)
  }
  units <- unit_name(fit)
  if (is.null(fit$columns$weights)) {
    return(say(
      "The {units} are independent, and come from the population in which the
       result will be used. They were not chosen by their outcome, as in a
       case-control study, which needs a `prevalence`.",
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

#' Point to pooling, where the clusters are large and many enough to be sites
#' @noRd
site_note <- function(fit) {
  clusters <- fit$sampling$clusters %||%
    max(later_column(fit$table, "units"), 0, na.rm = TRUE)
  sites <- !is.null(fit$columns$cluster) &&
    clusters >= fewest_sites &&
    fit$n >= 10 * clusters
  if (sites && class(fit)[[1]] %in% pooled_classes) {
    say(
      "One {fit$columns$cluster} may fare much worse than the average. For a new
       one, give pool_regions() a fit with regions_by({fit$columns$cluster})."
    )
  }
}
