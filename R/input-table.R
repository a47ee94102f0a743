is_lazy <- function(data) {
  inherits(data, "tbl_lazy")
}

#' Check a table, and give its columns
#'
#' @param data What the user passed as a table.
#' @param lazy A flag: may it be a database table?
#' @param arg A string, the argument's name.
#' @return A plain data frame; one without rows for a database table.
#' @noRd
check_data <- function(data, lazy = FALSE, arg = "data") {
  if (missing(data)) {
    refuse("argument", "{.arg {arg}} is absent: give a data frame.", arg = arg)
  }
  if (is_lazy(data)) {
    if (!lazy) {
      refuse_needs_rows("This function")
    }
    data <- lazy_frame(data)
  }
  if (is_survey(data)) {
    refuse_combination(
      "A survey design",
      "this function",
      "Give its rows, with `cluster` and `weights`. vignette(\"vouch\") lists
       the functions that take a design."
    )
  }
  if (!is.data.frame(data)) {
    arrow <- inherits(data, c("ArrowObject", "arrow_dplyr_query"))
    refuse_argument(
      arg,
      "a data frame",
      data,
      if (arrow) "Give it as arrow::to_duckdb(data), which copies no rows."
    )
  }
  columns <- unclass(data)
  attributes(columns) <- list(names = names(data))
  vctrs::new_data_frame(columns, n = nrow(data))
}

#' @return A plain data frame of the columns of a table of any kind.
#' @noRd
columns_of <- function(data) {
  check_data(data, lazy = TRUE)
}

group_columns <- function(data) {
  if (is_lazy(data)) {
    return(dplyr::group_vars(data))
  }
  setdiff(names(attr(data, "groups", exact = TRUE)), ".rows")
}

check_ungrouped <- function(data, why = "this function has no regions") {
  if (length(group_columns(data)) > 0) {
    refuse(
      "grouped",
      c(
        "The data are grouped by {.field {groups}}, and {why}.",
        i = "Groups are never pooled silently: call {.fn dplyr::ungroup} first."
      ),
      groups = group_columns(data),
      why = why
    )
  }
}

is_survey <- function(data) {
  inherits(data, c("survey.design", "svyrep.design"))
}

#' @param data The user's table.
#' @param frame A plain data frame of its columns.
#' @param added A named list of columns, which replace any of the same names.
#' @return A tibble, grouped as `data` was.
#' @noRd
add_columns <- function(frame, added, data = frame) {
  kept <- unclass(frame)[!names(frame) %in% names(added)]
  table <- tibble::new_tibble(c(kept, added), nrow = nrow(frame))
  if (!inherits(data, "grouped_df")) {
    return(table)
  }
  rlang::check_installed("dplyr", "to keep the groups.")
  dplyr::dplyr_reconstruct(table, data)
}
