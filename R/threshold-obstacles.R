# Why no threshold could be certified, and what could be had.

#' @param plan A list from [plan_search()].
#' @param found A list from [search_thresholds()].
#' @return A character vector of sentences, on the first few scopes that have no
#'   threshold.
#' @noRd
obstacle_words <- function(sweep, plan, found, choices) {
  failed <- Filter(
    function(i) is.na(found$cuts[[found$scopes[[i]][[1]]]]),
    seq_along(found$scopes)
  )
  as.character(unlist(lapply(utils::head(failed, 3), function(i) {
    sides <- lapply(unique(plan$ends$side), side_reach, i, sweep, plan, found)
    blocked <- Filter(function(side) !is.null(side$problem), sides)
    if (length(blocked) > 0) {
      return(vapply(blocked, `[[`, "", "problem"))
    }
    c(
      say(
        if (length(sides) > 1) {
          "{targets} collide."
        } else {
          "On the grid, {targets} is shown only by flagging every row or none."
        },
        targets = join_words(vapply(sides, `[[`, "", "text"))
      ),
      vapply(sides, `[[`, "", "offer")
    )
  })))
}

ends_text <- function(ends) {
  join_words(paste(
    plain_words(ends$name),
    ifelse(ends$at_most, "<=", ">="),
    format_number(ends$target, 15)
  ))
}

#' @param i The number of a scope.
#' @return A list: the `text` of one side's targets; and either the `problem`
#'   that they have alone, or the `offer` at the furthest threshold they allow.
#' @noRd
side_reach <- function(side, i, sweep, plan, found) {
  regions <- found$scopes[[i]]
  own <- plan$ends$side == side
  text <- ends_text(plan$ends[own, ])
  had <- function(at, ends) {
    what_could_be_had(sweep, ends, regions, at, found$level)
  }
  if (side == "chain") {
    return(chain_reach(i, sweep, plan, found, had))
  }
  scores <- scores_in(sweep$ladder, regions)
  limits <- found[[side]][regions]
  floor <- side == "floor"
  binding <- order(limits, decreasing = floor, na.last = FALSE)[[1]]
  at <- limits[[binding]]
  where <- in_region(sweep$layers, regions[[binding]])
  if (is.na(at)) {
    return(list(
      problem = say(
        "{text} cannot be shown{where}: there are too few {rows}, even for a
         faultless model.",
        rows = known_metrics[[plan$ends$name[own][[1]]]]$rows
      )
    ))
  }
  if (if (floor) at >= max(scores) else at <= min(scores)) {
    return(list(
      problem = say(
        "{text} is shown{where} only by flagging {which}, which is no useful
         threshold.",
        which = if (floor) "no row" else "every row"
      )
    ))
  }
  last <- if (floor) at else max(scores[scores < at])
  list(
    text = text,
    offer = say(
      "{text} needs a threshold {way} {format_number(at)}{where}{there}.",
      way = if (floor) "of at least" else "below",
      where = where,
      there = if (!all(own)) {
        paste("; at that threshold,", had(last, plan$ends[!own, ]))
      }
    )
  )
}

#' @param had A function of a threshold and some ends, that says what they are
#'   there.
#' @return As [side_reach()], for the targets that are tested along the grid.
#' @noRd
chain_reach <- function(i, sweep, plan, found, had) {
  regions <- found$scopes[[i]]
  ends <- plan$ends[plan$ends$side == "chain", ]
  text <- ends_text(ends)
  passed <- plan$grid[found$passed[i, ]]
  if (length(passed) == 0) {
    at <- plan$grid[[which.min(found$p_values[i, ])]]
    return(list(
      problem = say(
        "{text} cannot be shown{where}. At {format_number(at)}, its best,
         {there}.",
        where = if (length(regions) == 1) in_region(sweep$layers, regions),
        there = had(at, ends)
      )
    ))
  }
  list(
    text = text,
    offer = say(
      "{text} is shown from {format_number(min(passed))} to
       {format_number(max(passed))}."
    )
  )
}

in_region <- function(layers, region) {
  if (!is_everywhere(layers)) say(" in {region_names(layers)[[region]]}")
}

#' @return Words on some targets' metrics at one threshold: the worst estimate
#'   among some regions, and about what a target there could be.
#' @noRd
what_could_be_had <- function(sweep, ends, regions, at, level) {
  join_words(vapply(
    seq_len(nrow(ends)),
    function(i) {
      metric <- priced_metric(ends$name[[i]])
      found <- over_thresholds(
        sweep,
        metric,
        rep(at, length(sweep$rows)),
        # A chain starts with only a part of its level.
        function(tally) {
          bound_summary(
            bound_of(sweep$source, metric),
            tally,
            level * c(1, 0.2)[[1 + (ends$side[[i]] == "chain")]]
          )
        }
      )[regions, ]
      side <- if (ends$at_most[[i]]) 1 else -1
      limit <- if (side > 0) found$upper else found$lower
      worst <- which.max(side * limit)
      say(
        "{plain_words(ends$name[[i]])}{where} is {estimate} (about
         {format_rate(limit[[worst]], side, 2)} could be shown)",
        where = if (length(regions) > 1) {
          in_region(sweep$layers, regions[[worst]])
        },
        estimate = sub(
          "^$",
          "unknown",
          format_rate(found$estimate[[worst]], 0, 2)
        )
      )
    },
    ""
  ))
}
