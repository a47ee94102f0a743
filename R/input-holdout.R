# The one reader of held-out rows. A verb opens a table, which settles its
# columns and regions, and then reads a source from it.

#' @param table A list from [open_table()].
#' @param columns A named list: the column that plays each part.
#' @param layers A list from [freeze_regions()].
#' @param sampling A list from [plan_sampling()].
#' @param frame The table's columns, with any that the verb has worked out.
#' @noRd
new_holdout <- function(table, columns, layers, sampling, frame = table$frame) {
  kept <- c(
    "original",
    "db",
    "recipe",
    "excluded",
    "notes",
    "cautions"
  )
  c(
    list(
      frame = frame,
      columns = columns,
      layers = layers,
      sampling = sampling
    ),
    table[kept]
  )
}

#' @param given A list from [shared_arguments()].
#' @param method A string.
#' @param needed The roles that must be given.
#' @param roles A named list of quosures: the roles that are columns.
#' @param table A list from [open_table()].
#' @return A list from [new_holdout()].
#' @noRd
open_holdout <- function(
  given,
  method = "exact",
  needed = c("truth", "estimate"),
  roles = given$roles,
  table = open_table(given$data, "data")
) {
  found <- work_out_roles(table, roles, given$needs)
  table <- found$table
  columns <- c(found$columns, pick_roles(found$roles, table$frame, needed))
  check_need(given$needs, if (!is_plain(columns)) "alike")
  declared <- list(columns = columns, sampling = list(kind = given$kind))
  check_kind_serves(sampling_traits(declared$sampling), columns, method)
  if (is_censored(columns)) {
    check_censored_method(method)
    check_bandable(table$recipe$truth, columns)
  }
  method <- method_of(declared, method)
  sampling <- plan_sampling(
    columns,
    given$cluster_cap,
    given$max_weight,
    method
  )
  sampling$estimated <- given$estimated
  sampling$kind <- given$kind
  sampling$held <- given$held
  truth <- c(columns$truth, table$recipe$truth$inputs)
  holdout <- new_holdout(
    table,
    columns,
    freeze_regions(given$regions, table$data, table$original, truth),
    sampling
  )
  check_sampling(sampling, holdout)
  holdout
}

#' Open a table whose `estimate` the verb reads for itself
#' @noRd
open_without_estimate <- function(given, method) {
  open_holdout(
    given,
    method,
    "truth",
    given$roles[names(given$roles) != "estimate"]
  )
}

#' @param ... For each of some roles, a named list of the one column that plays
#'   it, as [with_table_columns()] takes it.
#' @param more Such a list of further columns.
#' @return A holdout with those columns, which the verb has worked out.
#' @noRd
with_columns <- function(
  holdout,
  ...,
  more = NULL,
  sampling = holdout$sampling
) {
  roles <- list(...)
  added <- c(more, unlist(unname(roles), recursive = FALSE))
  holdout[c("frame", "db")] <- with_table_columns(holdout, added)[c(
    "frame",
    "db"
  )]
  columns <- utils::modifyList(holdout$columns, lapply(roles, names))
  new_holdout(holdout, columns, holdout$layers, sampling)
}

#' Open further rows, to be read as a fit read its own
#'
#' @param roles A named list of quosures: any columns that are others now.
#' @inheritParams later_holdout
#' @noRd
reopen_holdout <- function(fit, data, roles = list(), may_wait = FALSE) {
  table <- open_table(data, "new_data")
  columns <- utils::modifyList(
    fit$columns,
    pick_roles(roles, table$frame, NULL)
  )
  # What weakened the guarantee of the earlier rows still does.
  kept <- c("cap", "max_weight", "out_of_fold", "estimated")
  sampling <- fit$sampling[intersect(kept, names(fit$sampling))]
  later_holdout(fit, table, columns, c(sampling, method = "anytime"), may_wait)
}

#' @param may_wait A flag: may the rows have no truth as yet?
#' @return A holdout of later rows, worked out by a fit's recipe.
#' @noRd
later_holdout <- function(fit, table, columns, sampling, may_wait = FALSE) {
  table <- with_inputs_restored(table, fit[["aside"]])
  if (!is.null(fit[["recipe"]])) {
    table <- follow_recipe(
      fit$recipe,
      table,
      columns$counts,
      later_rows_needs,
      labelled = !may_wait || has_values(table, fit$recipe$truth$inputs)
    )$table
  }
  columns$followed <- NULL
  new_holdout(table, columns, fit$layers, sampling)
}

check_censored_method <- function(method) {
  if (!method %in% c("exact", "approximate")) {
    refuse_censored(
      say("The {method} method"),
      "Its proof needs independent values, and the weights that allow for
       censoring are estimated from all the rows."
    )
  }
}

check_bandable <- function(truth, columns) {
  if (identical(truth$censoring, "score") && is.null(columns$estimate)) {
    refuse_combination(
      "`censoring = \"score\"`",
      "no `estimate`",
      "Give the estimate that censoring depends on."
    )
  }
}

#' @param traits A list from [sampling_traits()].
#' @noRd
check_kind_serves <- function(traits, columns, method) {
  with <- c(
    sprintf("`%s`", intersect(traits$roles, names(columns))),
    if (method %in% traits$methods) say("the {method} method")
  )
  if (length(with) > 0) {
    refuse_combination(traits$name, with[[1]], squish(traits$why))
  }
}

#' @param holdout A list from [new_holdout()].
#' @param values A list of terms that each row must have a value of. Each
#'   becomes a column, named by its code.
#' @param also The names of further columns, which may have missing values.
#' @param unused The roles whose columns are not read.
#' @inheritParams read_frame
#' @return A list from [new_source()].
#' @noRd
read_source <- function(
  holdout,
  na_rm,
  values = NULL,
  also = NULL,
  unused = NULL,
  may_be_empty = FALSE,
  notes = NULL,
  threshold = NULL
) {
  columns <- holdout$columns
  needed <- unique(unlist(columns[setdiff(
    names(columns),
    c("counts", unused)
  )]))
  suspects <- find_suspects(holdout)
  lazy <- !is.null(holdout$db)
  arguments <- list(
    needed = needed,
    na_rm = na_rm,
    values = by_code(values),
    also = c(
      layer_columns(holdout$layers),
      also,
      if (lazy) holdout$recipe$truth$inputs,
      if (!is.null(columns$ending)) ".vouch_time",
      unlist(
        lapply(holdout$recipe$estimates, function(reading) {
          if (!is.null(reading$chances)) chance_columns(reading$chances)
        }),
        use.names = FALSE
      )
    ),
    recipe = holdout$recipe,
    columns = columns,
    sampling = replace(
      holdout$sampling,
      "out_of_fold",
      suspects$out_of_fold || isTRUE(holdout$sampling$out_of_fold)
    ),
    may_be_empty = may_be_empty,
    notes = c(holdout$notes, notes, suspects$notes),
    cautions = c(
      holdout$cautions,
      suspects$cautions,
      if (!lazy) check_fresh_rows(holdout$layers, holdout$frame)
    )
  )
  if (!is.null(holdout$excluded)) {
    check_whole_clusters(holdout)
    check_left_out(
      read_with_left_out(holdout),
      holdout$excluded,
      holdout$layers
    )
  }
  if (
    !lazy && is_only_labels(holdout) && length(c(values, also, unused)) == 0
  ) {
    arguments$threshold <- threshold
  }
  arguments$hopeful <- holdout[["hopeful"]]
  read_rows(holdout, arguments, holdout$excluded)
}

#' @return A flag: is each row an independent truth and estimate, and no more?
#' @noRd
is_only_labels <- function(holdout) {
  columns <- holdout$columns
  setequal(names(columns), c("truth", "estimate")) &&
    is.null(c(holdout$recipe, holdout$sampling$kind)) &&
    !columns$estimate %in% layer_columns(holdout$layers)
}

#' @return A source of all the rows whose follow-up is known, kept or not.
#' @noRd
read_with_left_out <- function(holdout) {
  columns <- holdout$columns
  columns <- columns[
    intersect(
      names(columns),
      c("ending", "counts", "cluster", "weights", "time")
    )
  ]
  read_rows(
    holdout,
    list(
      needed = unlist(columns[names(columns) != "counts"], use.names = FALSE),
      na_rm = TRUE,
      values = NULL,
      also = c(
        layer_columns(holdout$layers),
        paste0(".vouch_", c("time", "status", "follow_up"))
      ),
      recipe = holdout$recipe,
      columns = columns,
      sampling = replace(holdout$sampling, "max_weight", Inf),
      may_be_empty = FALSE,
      notes = NULL,
      cautions = NULL
    )
  )
}

#' @param arguments A list for [read_frame()] or [read_database()].
#' @param excluded An expression: the rows to leave out; or `NULL`.
#' @noRd
read_rows <- function(holdout, arguments, excluded = NULL) {
  if (!is.null(holdout$db)) {
    db <- holdout$db
    if (!is.null(excluded)) {
      db <- sql_filter(db, paste(sql_flag(to_sql(excluded, db)), "= 0"))
    }
    rlang::exec(read_database, db, !!!arguments)
  } else {
    rlang::exec(
      read_frame,
      holdout$frame,
      !!!arguments,
      original = holdout$original,
      excluded = eval(excluded %||% FALSE, holdout$frame) %in% TRUE
    )
  }
}

# A large cluster would more often keep a row, so those that were left would be
# no sample of clusters.
check_whole_clusters <- function(holdout) {
  id <- holdout$columns$cluster
  if (is.null(id)) {
    return(invisible())
  }
  left <- list(
    .vouch_excluded = bquote(ifelse(
      is.na(.(holdout$excluded)),
      0,
      ifelse(.(holdout$excluded), 1, 0)
    ))
  )
  source <- table_source(with_table_columns(holdout, left))
  if (
    count_distinct(source, c(id, ".vouch_excluded")) >
      count_distinct(source, id)
  ) {
    refuse(
      "combination",
      c(
        "{.arg follow_up} would leave out only some rows of a cluster of
         {.field {id}}, which favours the large clusters.",
        i = "Leave {.arg follow_up} out, and the limits allow for the
             censoring."
      ),
      id = id
    )
  }
}

#' @return The distinct terms, named by their code.
#' @noRd
by_code <- function(terms) {
  code <- vapply(terms, function(term) code_text(term$expr), "")
  rlang::set_names(as.list(terms), code)[!duplicated(code)]
}
