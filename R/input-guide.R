# A guide is other labelled rows, which steer a search. They are independent of
# the rows that are tested, so a poor guide wastes delta and breaks no promise.

#' Read a guide as the held-out rows were read
#'
#' @param guide The user's argument.
#' @param given A list from [shared_arguments()].
#' @param holdout A list from [open_holdout()].
#' @param outcome Its list from [new_outcome()].
#' @param specs A list from [freeze_specs()], or `NULL`.
#' @param features The names of further columns that it must have.
#' @param sure_of As in [label_outcome()].
#' @return `NULL`, or a list of a `source` of its complete rows and their
#'   `outcome`.
#' @noRd
read_guide <- function(
  guide,
  given,
  holdout,
  outcome,
  specs = NULL,
  features = NULL,
  sure_of = NULL
) {
  if (is.null(guide)) {
    return(NULL)
  }
  if (is_lazy(guide)) {
    refuse_needs_rows("`guide`", "A sample of a few thousand rows is enough.")
  }
  table <- open_table(guide, "guide")
  # What would weaken a guarantee on its rows is of no concern in a guide.
  read <- suppressWarnings(
    classes = "vouch_warning",
    naming_table("guide", {
      source <- read_values(
        guide_holdout(table, holdout, features),
        specs,
        TRUE,
        reads_a_model(outcome),
        also = features
      )
      like <- c(
        outcome[c("labels", "threshold", "probability")],
        source["columns"]
      )
      like[c("recipe", "sure_of")] <- list(holdout$recipe, sure_of)
      own <- outcome_again(like, source, specs)
      list(
        source = settled_source(source, own, holdout$sampling),
        outcome = own
      )
    })
  )
  check_other_rows(table$frame, given$data, holdout)
  read
}

#' @param table A list from [open_table()].
#' @return A list from [new_holdout()]. A guide may lack the columns that say
#'   how the held-out rows were sampled.
#' @noRd
guide_holdout <- function(table, holdout, features) {
  columns <- holdout$columns
  for (role in c("counts", "cluster", "weights")) {
    columns[[role]] <- if (isTRUE(columns[[role]] %in% names(table$frame))) {
      columns[[role]]
    }
  }
  table <- with_table_columns(
    table,
    lapply(rlang::set_names(as.character(features)), function(name) {
      conform_column(name, feature_type(name, holdout$frame), table$frame)
    })
  )
  if (!is.null(holdout$recipe)) {
    found <- follow_recipe(holdout$recipe, table, columns$counts, NULL)
    table <- found$table
    columns$followed <- found$columns$followed
  }
  cap <- if (is.null(columns$cluster)) 1 else holdout$sampling$cap
  sampling <- plan_sampling(columns, cap, NULL, "approximate")
  new_holdout(table, columns, holdout$layers, sampling)
}

#' @return A column without rows, as a term that uses it would keep it.
#' @noRd
feature_type <- function(name, frame) {
  term <- rlang::new_quosure(as.symbol(name), baseenv())
  freeze_term(term, frame)$types[[1]]
}

#' Is a guide fit to steer by?
#'
#' @param own,held Tallies of a loss in all the guide's rows, and in all the
#'   held-out ones.
#' @return A list: the flag `usable`, which rests on the guide alone, and any
#'   `note`.
#' @noRd
weigh_guide <- function(own, held) {
  rough <- function(tally) {
    bound_summary(bound_named("approximate"), tally, level_of_a_sign(2))
  }
  found <- rough(own)
  usable <- isTRUE(found$estimate > metric_range(own)[[1]])
  sign <- if (!usable) {
    "The guide has no errors, so it was not used."
  } else if (isTRUE(found$upper < rough(held)$lower)) {
    "The model errs less in the guide than here, so it may have steered badly."
  }
  list(
    usable = usable,
    note = if (!is.null(sign)) {
      paste(
        sign,
        "If it holds the training rows, give their out-of-fold predictions."
      )
    }
  )
}

#' @param read A list of a `source` in memory and its `outcome`.
#' @return The tally of a metric in all its rows, as one cell.
#' @noRd
tally_whole <- function(read, metric) {
  rows <- rows_of(read$source)
  values <- role_values(read$outcome, rows)
  tally_metric(read$source, values, rep(1L, nrow(rows)), 1L, metric)
}

idle_guide_note <- paste(
  "The guide was not needed: this search takes no share of delta, wherever it",
  "goes."
)
