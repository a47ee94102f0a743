#' Choose which rows to label
#'
#' Draws `n` rows at random from a known set, spread over the regions and over
#' the two sides of the threshold. Label them, and give them to
#' [certify_metrics()] with the same `population`, `regions` and `threshold`.
#' Their order does not matter then, so they may go through a spreadsheet.
#'
#' @details Each region gets an equal part of the budget. Within it, each side's
#'   part is midway between a half and its share of the rows. A cell that is too
#'   small for its part is labelled in full. A message gives the margins to
#'   expect.
#'
#' Where few rows are flagged, this helps the PPV greatly. It helps sensitivity
#' little: nothing can rule out events among rows that are seldom drawn.
#'
#' Limits for a region that pools several of the draw's regions are approximate.
#' Rows that come back without `.weight` are refused if a column that they share
#' with the population shows that they are no simple sample. So are scores that
#' were rounded, where that may have moved a row across the threshold.
#'
#' The draw uses R's random numbers, so call [set.seed()] to repeat it. Draw
#' once: to try again after seeing labels voids the guarantee.
#' @inheritParams certify_regions
#' @param population A data frame, or a dbplyr table of which only the drawn
#'   rows are fetched. Its groups, if any, are the regions.
#' @param n A whole number: the rows to label.
#' @param estimate `NULL`, or the column of scores or of predicted classes.
#' @param regions A set from [regions()] or [regions_by()] that do not overlap.
#'   Rows in no region are not drawn.
#' @param threshold A number, on the scale of the scores. A row is flagged above
#'   it.
#' @param cluster `NULL`, or the column of ids of clusters to draw whole, such
#'   as the answers to one question. `n` then counts clusters, and the draw is a
#'   simple one, with no `estimate` or `regions`. Certify it with `cluster`.
#' @return A tibble of the drawn rows, in random order, with `.weight`: how many
#'   rows of the population each stands for. Where two cells were drawn at one
#'   rate, `.stratum` numbers the cells. Drawn clusters are numbered in
#'   `.drawn_cluster`. Keep these columns with the labels.
#' @examples
#' set.seed(1)
#' alerts <- data.frame(id = 1:20000, risk = rbeta(20000, 0.2, 3))
#' drawn <- draw_labels(alerts, 400, risk)
#'
#' # Here the labels are simulated.
#' drawn$real <- runif(400) < drawn$risk
#' certify_metrics(drawn, real, risk,
#'   population = alerts, require = requirements(ppv >= 0.5, sensitivity)
#' )
#' @export
draw_labels <- function(
  population,
  n,
  estimate = NULL,
  regions = NULL,
  ...,
  threshold = 0.5,
  na_rm = FALSE,
  cluster = NULL
) {
  local_call()
  check_no_dots(...)
  check_whole(if (!missing(n)) n, arg = "n")
  check_threshold(threshold, FALSE)
  given <- list(
    regions = force_regions(regions),
    roles = rlang::enquos(estimate = estimate, cluster = cluster),
    cluster_cap = 1,
    needs = c(
      one_score = "Give the predicted class, or one label's probability."
    )
  )
  table <- open_table(population, "population")
  holdout <- open_holdout(given, needed = NULL, table = table)
  source <- read_source(holdout, na_rm)
  if (!is.null(source$columns$cluster)) {
    return(draw_clusters(source, holdout$layers, n, population))
  }
  side <- side_of(source, threshold)
  placed <- assign_disjoint(
    holdout$layers,
    placeable_rows(source, holdout$layers),
    "A draw"
  )
  cells <- if (is.null(source$db)) {
    memory_cells(source, placed$region, side)
  } else {
    database_cells(source, placed$layers, side)
  }
  drawn <- spread_budget(n, cells$rows, cells$region)
  rows <- cells$fetch(Map(sample.int, cells$rows, drawn))
  inform_of_margins(cells, drawn, is.call(side))
  shuffled <- sample.int(sum(drawn))
  cell <- rep(seq_along(drawn), drawn)[shuffled]
  weight <- cells$rows / drawn
  # Where the weights cannot tell two cells apart, their numbers must.
  alike <- any(diff(sort(weight[weight > 1])) <= 4 * weight_slack)
  add_columns(
    vctrs::vec_slice(rows, shuffled),
    c(list(.weight = weight[cell]), if (alike) list(.stratum = cell)),
    if (is_lazy(population)) rows else population
  )
}

#' @return An expression for each row's side: its flag, its class, or `FALSE`.
#' @noRd
side_of <- function(source, threshold) {
  column <- source$columns$estimate
  if (is.null(column)) {
    return(FALSE)
  }
  x <- seen_values(source, column)
  if (is.numeric(x)) {
    return(call(">", as.symbol(column), threshold))
  }
  if (!is.null(number_text_cause(x)) && vctrs::vec_unique_count(x) > 20) {
    refuse_not_numbers(x, column)
  }
  as.symbol(column)
}

#' @param region An integer vector: each row's.
#' @param side An expression from [side_of()].
#' @return A list of each cell's `region`, `side` and `rows`; and a function to
#'   `fetch` the rows at some places in each cell, as a data frame.
#' @noRd
memory_cells <- function(source, region, side) {
  keys <- vctrs::data_frame(region = region, side = eval(side, rows_of(source)))
  cells <- vctrs::vec_group_loc(keys)
  cells <- cells[!is.na(cells$key$region), ]
  c(
    cells$key,
    list(
      rows = lengths(cells$loc) + 0,
      fetch = function(places) {
        at <- unlist(Map(`[`, cells$loc, places))
        vctrs::vec_slice(source$original, source$kept[at] %||% at)
      }
    )
  )
}

#' @inherit memory_cells
#' @noRd
database_cells <- function(source, layers, side) {
  db <- source$db
  names <- region_names(layers)
  own <- sql_name(names(db$frame), db)
  keys <- c(
    vouch_region = region_sql(db),
    vouch_side = if (is.symbol(side)) to_sql(side, db) else number_sql(side, db)
  )
  keyed <- sql_select(
    c(sql_keep(own), keys),
    region_query(layers, seq_along(names), db)
  )
  found <- sql_fetch_groups(
    sql_group(
      c(sql_keep(names(keys)), n = sql_double("COUNT(*)", db)),
      keyed,
      names(keys),
      "vouch_region IS NOT NULL"
    ),
    db
  )
  found <- found[stable_order(found[1:2]), ]
  # Any order would be as random; this one lets a seed repeat the draw.
  place <- sprintf(
    "ROW_NUMBER() OVER (PARTITION BY %s ORDER BY %s)",
    toString(names(keys)),
    toString(own)
  )
  numbered <- sql_select(
    c(sql_keep(c(own, names(keys))), vouch_place = place),
    keyed
  )
  list(
    region = match(found$vouch_region, names),
    side = found$vouch_side,
    rows = found$n,
    fetch = function(places) {
      wanted <- paste(
        "vouch_region =",
        sql_values(found$vouch_region, db),
        "AND vouch_side =",
        sql_values(found$vouch_side, db),
        "AND",
        vapply(places, sql_is_in, "", sql = "vouch_place", db = db)
      )
      cell <- c(vouch_cell = sql_case(wanted, seq_along(wanted)))
      chosen <- sql_select(c(sql_keep(c(own, "vouch_place")), cell), numbered)
      query <- sql_group(
        sql_keep(c(own, "vouch_cell", "vouch_place")),
        chosen,
        NULL,
        "vouch_cell IS NOT NULL"
      )
      rows <- sql_fetch(query, db)
      check_all_counted(nrow(rows), list(n = sum(lengths(places))))
      rows[
        order(rows$vouch_cell, rows$vouch_place),
        seq_along(own),
        drop = FALSE
      ]
    }
  )
}

#' @param rows,region Vectors with a value for each cell.
#' @return The number of rows to draw from each: at least one, and at most all.
#' @noRd
spread_budget <- function(n, rows, region) {
  if (n < length(rows) || n > sum(rows)) {
    refuse(
      "argument",
      c(
        "{.arg n} must be from {cells} to {rows}, not {n}.",
        i = "Each side of each region needs a row, and no row is drawn twice."
      ),
      cells = format_count(length(rows)),
      rows = format_count(sum(rows)),
      n = format_count(n)
    )
  }
  within <- function(x) stats::ave(x, region, FUN = function(x) x / sum(x))
  share <- within(rows) + within(rep(1, length(rows)))
  at <- function(scale) pmin(pmax(scale * share, 1), rows)
  highest <- max(rows / share)
  scale <- stats::uniroot(
    function(x) sum(at(x)) - n,
    c(0, 2 * highest),
    tol = 1e-9
  )$root
  drawn <- floor(at(scale))
  # The largest remainders get the rows that are left.
  extra <- order(drawn == rows, drawn - at(scale))[seq_len(n - sum(drawn))]
  replace(drawn, extra, drawn[extra] + 1)
}

#' @param cells A list from [memory_cells()].
#' @param flags A flag: are the sides those of a threshold?
#' @noRd
inform_of_margins <- function(cells, drawn, flags) {
  margin <- mapply(
    function(n, size) {
      cpp_population_limits(n %/% 2, n, size, 0.05)$upper / size - (n %/% 2) / n
    },
    drawn,
    cells$rows
  )
  kind <- if (flags) c("unflagged", "flagged")[1 + cells$side] else "all"
  lines <- vapply(
    intersect(c("flagged", "unflagged", "all"), kind),
    function(side) {
      own <- kind == side
      say(
        "{n} of {size} {what}: a margin of at most about {most} on {rate}.",
        n = format_count(sum(drawn[own])),
        size = format_count(sum(cells$rows[own])),
        most = format_rate(max(margin[own]), 1, 3),
        what = sub("^all ", "", paste(side, "rows")),
        rate = c(flagged = "the PPV", unflagged = "the NPV", all = "a share")[[
          side
        ]]
      )
    },
    ""
  )
  cli::cli_inform(
    c(
      "Drawn, with the margins to expect in each region, for one limit at 95%:",
      rlang::set_names(lines, rep("*", length(lines)))
    ),
    class = "vouch_message"
  )
}
