# Where a plan's simulated studies come from.

#' @param rows A function of a size, or a pilot.
#' @param cluster A quosure of a column, or of `NULL`.
#' @param certify A function from rows to a fit.
#' @return A list of a function to `draw` a study of a size, and the name of the
#'   `cluster` if sizes count those. It has either the function's `code`, or the
#'   `pilot`'s fit and its `size`.
#' @noRd
study_source <- function(rows, cluster, certify) {
  if (missing(rows) || !is.function(rows)) {
    return(pilot_source(rows, cluster, certify))
  }
  name <- if (!rlang::quo_is_null(cluster)) {
    pick_column(cluster, check_data(rows(10), arg = "rows(n)"), "cluster")
  }
  list(
    draw = function(n) generate_rows(rows, n, "rows", name),
    cluster = name,
    code = code_of_function(rows)
  )
}

code_of_function <- function(f) {
  paste(trimws(deparse(f, 500)), collapse = " ")
}

#' @param arg A string: the name of the generator's argument.
#' @param cluster A string: the column whose ids `n` counts; or `NULL`.
#' @return The data frame that `generator` gives.
#' @noRd
generate_rows <- function(generator, n, arg = "generator", cluster = NULL) {
  rows <- generator(n)
  frame <- check_data(rows, arg = paste0(arg, "(n)"))
  found <- if (is.null(cluster)) {
    nrow(frame)
  } else {
    vctrs::vec_unique_count(get_column(frame, cluster))
  }
  if (found != n) {
    refuse(
      "argument",
      c(
        "{.arg {arg}} was asked for {n}, and gave {found}.",
        i = if (arg == "rows" && is.null(cluster)) {
          "If its size counts clusters, name their column in {.arg cluster}."
        }
      ),
      arg = arg,
      n = count_of(n, if (is.null(cluster)) "row" else "cluster"),
      found = format_count(found)
    )
  }
  rows
}

#' @inheritParams study_source
#' @noRd
pilot_source <- function(rows, cluster, certify) {
  frame <- check_data(rows, arg = "rows")
  name <- pick_column(cluster, frame, "cluster", optional = TRUE)
  pilot <- planned_fit(certify(rows))
  check_pilot(pilot, name)
  members <- if (!is.null(name)) {
    vctrs::vec_group_loc(get_column(frame, name))$loc
  }
  size <- length(members %||% seq_len(nrow(frame)))
  list(
    draw = function(n) {
      drawn <- sample.int(size, n, replace = TRUE, prob = stats::rexp(size))
      if (is.null(name)) {
        return(vctrs::vec_slice(rows, drawn))
      }
      study <- vctrs::vec_slice(rows, unlist(members[drawn]))
      study[[name]] <- rep(seq_len(n), lengths(members)[drawn])
      study
    },
    cluster = name,
    pilot = pilot,
    size = size
  )
}

#' @param pilot The fit of a pilot's own rows.
#' @param cluster A string, or `NULL`.
#' @noRd
check_pilot <- function(pilot, cluster) {
  own <- pilot$columns$cluster
  clustered <- !is.null(pilot$sampling$clusters)
  cause <- if (is_void(pilot)) {
    "Its own guarantee is void, for the reason in the warning."
  } else if (!is.null(pilot$columns$counts)) {
    "Its rows have {.arg counts}. Give a row for each case."
  } else if (isFALSE(pilot[["fixed"]]) && identical(pilot$n_split, 0)) {
    "Its rows place the bins, and copies would tie there. Give {.arg breaks}."
  } else if (!is.null(own) && !identical(own, cluster)) {
    "It is analysed in clusters. Give {.fn plan_study} {.code cluster = {own}}."
  } else if (clustered && is.null(cluster)) {
    "It is analysed in clusters. Name their column in {.arg cluster}."
  }
  if (!is.null(cause)) {
    refuse("plan", c("This pilot cannot be resampled.", i = cause), own = own)
  }
}

#' @param x What `certify` returned.
#' @return A fit that has a verdict.
#' @noRd
planned_fit <- function(x) {
  fit <- as_fit(x)
  if (is.null(fit) || is.na(verdict_of(fit))) {
    refuse(
      "no_target",
      c(
        "{.arg certify} must return a fit that has a verdict.",
        i = "Give its verb a target: a {.arg require}, an {.arg alpha}, or a
             tolerance."
      )
    )
  }
  fit
}
