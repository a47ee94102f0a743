# A set of regions is a list of layers. A row is in at most one region of each
# layer, so one integer a row describes a layer, and no rows-by-regions matrix
# is needed.

layer_terms <- function(layers) {
  unlist(lapply(layers, `[[`, "terms"), recursive = FALSE)
}

layer_columns <- function(layers) {
  term_columns(layer_terms(layers))
}

is_everywhere <- function(layers) {
  length(layers) == 1 &&
    layers[[1]]$kind == "condition" &&
    isTRUE(layers[[1]]$terms[[1]]$expr)
}

check_region_names <- function(names) {
  if (anyDuplicated(names)) {
    refuse(
      "regions",
      "{.val {name}} names two regions; give each its own
                       name.",
      name = names[duplicated(names)][[1]]
    )
  }
}

layer_sizes <- function(layers) {
  vapply(layers, function(layer) length(layer$names), integer(1))
}

region_names <- function(layers) {
  as.character(unlist(lapply(layers, `[[`, "names")))
}

#' @param term A list from [freeze_term()].
#' @param name A string.
#' @return A layer of one region.
#' @noRd
condition_layer <- function(term, name) {
  list(
    kind = "condition",
    terms = rlang::set_names(list(term), name),
    names = name
  )
}

#' @return The layers of the one region that holds every row.
#' @noRd
everywhere <- function() {
  list(condition_layer(list(expr = TRUE, types = list()), "all"))
}

has_groups <- function(layers) {
  "groups" %in% lapply(layers, `[[`, "kind")
}

#' Put each row's region and its grouping variables before a table
#'
#' @param table A data frame.
#' @param region An integer vector: the region of each row of `table`.
#' @param later The names of the columns that were added after the first
#'   release.
#' @return A tibble.
#' @noRd
with_region_columns <- function(table, layers, region, later = NULL) {
  by <- vctrs::vec_slice(group_values(layers), region)
  # A variable that had its name before a column of the table did keeps it.
  clash <- names(table) %in% intersect(later, names(by))
  names(table)[clash] <- paste0(".", names(table)[clash])
  taken <- c("region", "status", "n", names(table))
  for (i in which(names(by) %in% taken)) {
    while (names(by)[[i]] %in% c(taken, names(by)[-i])) {
      names(by)[[i]] <- paste0("by_", names(by)[[i]])
    }
  }
  tibble::new_tibble(
    c(list(region = region_names(layers)[region]), by, table),
    nrow = length(region)
  )
}

group_values <- function(layers) {
  frames <- lapply(layers, function(layer) {
    layer$values %||% vctrs::new_data_frame(n = 1L)
  })
  if (length(frames) == 1) {
    return(frames[[1]])
  }
  stack <- function(frames) vctrs::vec_rbind(!!!frames, .name_repair = "unique")
  # Two sets may use one name for variables of different types.
  tryCatch(stack(frames), vctrs_error_incompatible_type = function(cause) {
    stack(lapply(layers, function(layer) {
      layer$keys %||% vctrs::new_data_frame(n = 1L)
    }))
  })
}

#' @return The inches that a plot with a panel for each region needs.
#' @noRd
panel_height <- function(layers) {
  min(8.5, 2.8 + 1.3 * ceiling(sqrt(length(region_names(layers)))))
}

#' @param fit A fit, whose rules may have other words `shown` than their code.
#' @return Some regions' names as they are printed. The rule `TRUE` holds every
#'   row, and is shown so.
#' @noRd
region_words <- function(names, fit = NULL) {
  shown <- c(
    "TRUE" = "all rows",
    fit[["shown"]],
    unlist(lapply(unname(fit[["layers"]]), `[[`, "shown"))
  )
  at <- match(names, names(shown))
  replace(names, !is.na(at), shown[at[!is.na(at)]])
}

#' @param fit A fit that searched for its regions.
#' @return Its layers, each with what a later fit must know of that search.
#' @noRd
found_layers <- function(fit) {
  lapply(fit$layers, function(layer) {
    layer$searched <- fit$searched
    layer$shown <- fit[["shown"]][intersect(layer$names, names(fit[["shown"]]))]
    layer
  })
}
