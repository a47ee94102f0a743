# Signs that the rows are not the independent draws that the call says they are.

#' @param holdout A list from [open_holdout()].
#' @return A list of `notes`, `cautions`, and the flag `out_of_fold`.
#' @noRd
find_suspects <- function(holdout) {
  names <- names(holdout$frame)
  index <- intersect(names(fold_columns), names)
  folds <- intersect(unlist(fold_columns[index]), names)
  weighted <- !is.null(holdout$sampling$held[["weight"]])
  free <- is.null(holdout$columns$cluster) && !weighted
  ids <- if (free) {
    setdiff(
      grep(id_pattern, names, value = TRUE, perl = TRUE),
      c(index, folds, unlist(holdout$columns), layer_columns(holdout$layers))
    )
  }
  drawn <- intersect(
    ".drawn_cluster",
    names[free & is.null(holdout$columns$drawn)]
  )
  found <- count_values_of(holdout, c(index, folds, ids, drawn))
  repeated <- found$name[found$distinct < found$known]
  list(
    out_of_fold = any(found$distinct[found$name %in% folds] > 1),
    cautions = c(
      if (free) check_repeats(intersect(index, repeated)),
      if (any(drawn %in% repeated | !is.null(holdout$columns$counts))) {
        caution_drawn_clusters()
      },
      if (!weighted) check_unused_weights(holdout)
    ),
    notes = c(
      # A known population's rows may depend on each other in any way.
      if (is.null(holdout$columns$drawn)) {
        id_note(intersect(ids, repeated), holdout[["id_remedy"]])
      },
      counts_note(holdout$columns$counts, holdout$frame)
    )
  )
}

# The columns in which tidymodels, caret and mlr3 number a resample's rows, each
# with those that name its fold.
fold_columns <- list(
  .row = c("id", "id2"),
  rowIndex = "Resample",
  row_ids = "iteration"
)

id_pattern <- paste0(
  "(?i:(^|[._ ])id$|^(patient|subject|customer|user|person|household|client|",
  "account|member)[._ ]?(id|no|number|key)?$)|[a-z]I[dD]$"
)

#' @return A data frame of each column's `name`, and how many `known` and
#'   `distinct` values it has.
#' @noRd
count_values_of <- function(holdout, names) {
  counts <- vapply(
    names,
    function(name) {
      if (!is.null(holdout$db)) {
        sql <- sql_name(name, holdout$db)
        return(sql_totals(
          sprintf("COUNT(%s%s)", c("", "DISTINCT "), sql),
          holdout$db
        ))
      }
      x <- holdout$frame[[name]]
      known <- vctrs::vec_slice(x, vctrs::vec_detect_complete(x))
      c(vctrs::vec_size(known), vctrs::vec_unique_count(known)) + 0
    },
    c(0, 0)
  )
  list(name = names, known = counts[1, ], distinct = counts[2, ])
}

check_repeats <- function(index) {
  if (length(index) > 0) {
    caution(
      "repeated_rows",
      c(
        "Values of {.field {index}} repeat, so a row is counted once for each
         resample, and the limits are too narrow.",
        i = "Add {.code cluster = {index}}. If several models were tuned, keep
             one model's predictions."
      ),
      index = index[[1]]
    )
  }
}

caution_drawn_clusters <- function() {
  caution(
    "repeated_rows",
    c(
      "{.field .drawn_cluster} shows that these rows were drawn in clusters, so
       the limits are too narrow.",
      i = "Give the column of their ids as {.arg cluster}."
    )
  )
}

check_unused_weights <- function(holdout) {
  used <- ".weight" %in% unlist(holdout$columns)
  if (!used && length(unique(holdout$frame[[".weight"]])) > 1) {
    caution(
      "unused_weights",
      c(
        "{.field .weight} shows that these rows were drawn at different rates,
         and it is not used. The rates are biased.",
        i = "Give {.code weights = .weight} with {.arg max_weight}; or, to
             {.fn certify_metrics}, the {.arg population}."
      )
    )
  }
}

#' @param remedy A string, for a verb that takes no `cluster`; or `NULL`.
#' @noRd
id_note <- function(ids, remedy = NULL) {
  if (length(ids) > 0) {
    say(
      "Values of {ids[[1]]} repeat. If rows that share one depend on each
       other, these limits are too narrow: {remedy}.",
      remedy = remedy %||% paste("add cluster =", ids[[1]])
    )
  }
}

counts_note <- function(name, frame) {
  counts <- if (!is.null(name)) get_column(frame, name)
  if (!is.numeric(counts) || length(counts) == 0) {
    return(NULL)
  }
  named <- grepl("weight|wgt|(^|[._])[sp]?wts?($|[._])|^wt|^w$", tolower(name))
  if (
    named || (length(counts) >= 200 && isTRUE(stats::median(counts) >= 500))
  ) {
    say(
      "Each row was taken for {name} independent rows. If those are survey
       weights, these limits are far too narrow: use weights instead."
    )
  }
}
