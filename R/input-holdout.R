# The one reader of held-out rows. A verb opens a table, which settles its
# columns and regions, and then reads it.

#' @param data The user's table.
#' @param roles A named list of quosures, from [rlang::enquos()].
#' @param regions The user's argument.
#' @param method A string.
#' @param takes The other kinds of table that it may be: "lazy" and "survey".
#' @param needed The roles that must be given.
#' @return A list of `data`, its `frame`, `columns`, `layers` and `sampling`;
#'   and the `db` or the survey `design`, if it is one.
#' @noRd
open_holdout <- function(
  data,
  roles,
  regions,
  cluster_cap = 1,
  max_weight = NULL,
  method = "exact",
  takes = "lazy",
  needed = c("truth", "estimate")
) {
  holdout <- open_table(data, takes, "data")
  columns <- pick_roles(roles, holdout$frame, needed)
  frequent <- inherits(
    holdout$frame[[columns$weights %||% ""]],
    "hardhat_frequency_weights"
  )
  if (frequent && is.null(columns$counts)) {
    names(columns)[names(columns) == "weights"] <- "counts"
  }
  if (!is.null(holdout$design)) {
    check_survey_roles(columns, method)
  }
  c(
    holdout,
    list(
      columns = columns,
      layers = freeze_regions(
        regions,
        holdout$data,
        holdout$frame,
        columns$truth
      ),
      sampling = plan_sampling(columns, cluster_cap, max_weight, method)
    )
  )
}

#' Open further rows, to be read as a fit read its own
#' @noRd
reopen_holdout <- function(fit, data, arg = "new_data") {
  c(
    open_table(data, "lazy", arg),
    fit[c("columns", "layers")],
    list(sampling = fit$sampling[names(plain_sampling)])
  )
}

open_table <- function(data, takes, arg) {
  design <- if (!missing(data) && "survey" %in% takes && is_survey(data)) data
  if (!is.null(design)) {
    rlang::check_installed("survey", "to read a survey design.")
    data <- design$variables
  }
  frame <- check_data(data, "lazy" %in% takes, arg)
  list(
    data = data,
    frame = frame,
    db = if (is_lazy(data)) sql_source(data, frame),
    design = design
  )
}

check_survey_roles <- function(columns, method) {
  given <- intersect(c("cluster", "weights", "counts", "proxy"), names(columns))
  if (length(given) > 0 || method %in% c("anytime", "conformal")) {
    refuse_combination(
      "A survey design",
      if (length(given) > 0) paste0("`", given[[1]], "`") else "this method",
      "The design says how the rows were sampled, and gives approximate limits."
    )
  }
}

#' @param holdout A list from [open_holdout()].
#' @param scores How a database may pool the estimates: a threshold, a list from
#'   [plan_binning()], or `NULL` if there are no labels to read.
#' @param values A named list of terms that each row must have a value of.
#' @param also The names of further columns, which may have missing values.
#' @return A list from [new_rows()], with the `columns`, `layers` and
#'   `sampling`, and any `notes` and `cautions`.
#' @noRd
read_holdout <- function(
  holdout,
  scores,
  na_rm,
  values = NULL,
  also = NULL,
  may_be_empty = FALSE
) {
  check_flag(na_rm)
  labelled <- c("truth", "estimate")
  roles <- setdiff(
    names(holdout$columns),
    c("counts", if (is.null(scores)) labelled)
  )
  complete <- unlist(holdout$columns[roles])
  rows <- if (is.null(holdout$db)) {
    read_in_memory(holdout, complete, values, also, na_rm, may_be_empty)
  } else {
    read_in_database(holdout, scores, complete, values, na_rm, may_be_empty)
  }
  rows$layers <- holdout$layers
  rows$value_terms <- values
  suspects <- find_suspects(holdout, rows)
  rows$sampling$out_of_fold <- suspects$out_of_fold
  rows$notes <- suspects$notes
  rows$cautions <- c(
    suspects$cautions,
    if (!rows$counted) check_fresh_rows(holdout$layers, holdout$frame)
  )
  rows
}

read_in_memory <- function(
  holdout,
  complete,
  values,
  also,
  na_rm,
  may_be_empty
) {
  columns <- holdout$columns
  used <- c(complete, layer_columns(holdout$layers), term_columns(values), also)
  rows <- read_rows(holdout$frame, unname(used), columns$counts)
  for (term in values) {
    rows$frame[[code_text(term$expr)]] <- term_values(term, rows)
  }
  computed <- vapply(values, function(term) code_text(term$expr), "")
  rows <- drop_missing(rows, unique(c(complete, computed)), na_rm, may_be_empty)
  rows[c("columns", "sampling")] <- holdout[c("columns", "sampling")]
  rows$source <- holdout$frame
  if (is.null(holdout$design)) {
    return(read_sampling(rows))
  }
  rows$design <- holdout$design
  rows$sampling$survey <- TRUE
  # A subset of a design may keep the other rows, with no weight.
  rows$weight <- as.double(stats::weights(holdout$design, "sampling"))[
    rows$kept %||% TRUE
  ]
  rows$sampling$heaviest <- max(rows$weight)
  slice_rows(rows, which(rows$weight > 0))
}

read_in_database <- function(
  holdout,
  scores,
  complete,
  values,
  na_rm,
  may_be_empty
) {
  columns <- holdout$columns
  labelled <- names(complete) %in% c("truth", "estimate")
  screened <- sql_screen(
    holdout$db,
    columns,
    complete[!labelled],
    values,
    na_rm
  )
  db <- screened$db
  # The query of the units lists the groups of a lone layer itself.
  by_region <- is_plain(columns) || length(holdout$layers) > 1
  rows <- read_counted(
    db,
    if (is.null(scores)) columns["counts"] else columns,
    if (by_region) holdout$layers,
    scores
  )
  rows$n_dropped <- screened$n_dropped
  rows$dropped_for <- screened$dropped_for
  rows <- drop_missing(rows, complete[labelled], na_rm, may_be_empty)
  rows[c("columns", "sampling")] <- holdout[c("columns", "sampling")]
  rows$db <- db
  rows$ranges <- screened$ranges
  if (!is.null(columns$weights)) {
    check_weights(screened$ranges$weights, rows$sampling$max_weight, rows)
    rows$sampling$heaviest <- max(screened$ranges$weights, 0)
  }
  class(rows) <- c("vouch_lazy_rows", class(rows))
  rows
}

#' Read the rows, and what their predictions are
#'
#' @param use A list for [read_model()].
#' @param ... Passed to [read_holdout()].
#' @return Rows that also hold the fields of a model.
#' @noRd
read_predictions <- function(holdout, use, na_rm, ...) {
  rows <- read_holdout(holdout, use$threshold, na_rm, ...)
  as_model(rows, read_model(rows, holdout$columns, use))
}

#' Read further rows with a fit's labels and threshold
#' @noRd
reread_predictions <- function(
  fit,
  holdout,
  na_rm,
  scores = fit$threshold,
  ...
) {
  rows <- read_holdout(holdout, scores, na_rm, ..., may_be_empty = TRUE)
  if (is.null(scores)) {
    return(rows)
  }
  if (!is.null(fit$columns$truth)) {
    fit$labels <- name_unseen_label(fit$labels, rows, fit$columns$truth)
  }
  as_model(rows, fit)
}

as_model <- function(rows, model) {
  for (field in c("labels", "threshold", "probability", "sure_of")) {
    rows[[field]] <- model[[field]]
  }
  # A query would pass over what R refuses when it reads these.
  if (rows$counted && !is.null(rows$labels)) {
    for (column in intersect(rows$columns$truth, names(rows$frame))) {
      label_codes(rows, column, rows$labels)
    }
    if (!is.null(rows$threshold)) predicted_codes(rows, rows)
  }
  rows
}

#' @return The distinct ids of the rows' clusters.
#' @noRd
cluster_ids <- function(rows) {
  name <- rows$columns$cluster
  if (rows$counted) sql_distinct(name, rows$db) else unique(rows$frame[[name]])
}

#' What an anytime fit keeps so that no row or cluster counts twice
#'
#' @param earlier The result for the batches so far, or `NULL`.
#' @return A list of `batches`, `clusters` and `cautions`.
#' @noRd
remember_rows <- function(rows, earlier) {
  name <- rows$columns$cluster
  clusters <- if (!is.null(name)) {
    check_new_clusters(cluster_ids(rows), earlier$clusters, name)
  }
  c(note_batch(rows, earlier$batches), list(clusters = clusters))
}

new_data_rows <- function(new_data) {
  if (!missing(new_data) && is_lazy(new_data)) {
    refuse_needs_rows(
      "predict()",
      "For regions and bins, augment() scores in the database."
    )
  }
  new_rows(check_data(new_data, arg = "new_data"))
}

#' @param threshold A number by whose sides a database may pool scores, or `NA`.
#' @return Rows that hold each label of a column, or some of its scores.
#' @noRd
census_of <- function(rows, column, threshold) {
  if (!rows$counted) {
    return(rows)
  }
  census <- read_counted(rows$db, list(estimate = column), NULL, threshold)
  drop_missing(census, column, TRUE, may_be_empty = TRUE)
}
