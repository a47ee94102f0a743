#' @export
tally_regions.vouch_rows <- function(rows, layers, metrics) {
  roles <- row_roles(rows)
  found <- visit_layers(
    layers,
    rows,
    function(codes, size) tally_cells(rows, roles, codes, size, metrics),
    stack_counts
  )
  c(found["layers"], found$results)
}

#' The values that metrics are written in, each computed when it is first used
#'
#' @param rows Rows with a model, perhaps a `second` one, and perhaps some
#'   `roles` of the verb's own.
#' @return An environment.
#' @noRd
row_roles <- function(rows) {
  roles <- new.env(parent = baseenv())
  # A judge's probability may stand in for a 0 or a 1.
  roles[["!"]] <- function(x) if (is.double(x)) 1 - x else !x
  bind_model_roles(roles, rows, rows, "")
  if (!is.null(rows$second)) {
    bind_model_roles(roles, rows, rows$second, "2")
  }
  for (role in names(rows$value_terms)) {
    column <- code_text(rows$value_terms[[role]]$expr)
    roles[[role]] <- as.double(rows$frame[[column]])
  }
  list2env(as.list(rows$roles), roles)
}

bind_model_roles <- function(roles, rows, model, suffix) {
  own <- function(name) roles[[paste0(name, suffix)]]
  bind <- function(name, value) {
    delayedAssign(paste0(name, suffix), value, assign.env = roles)
  }
  columns <- model$columns
  event <- model$labels$event
  bind(
    "truth",
    if (is.null(model$labels) || is.null(columns$truth)) {
      rep(0L, nrow(rows$frame))
    } else {
      label_codes(rows, columns$truth, model$labels)
    }
  )
  bind(
    "predicted",
    if (is.null(model$threshold)) {
      own("truth")
    } else {
      predicted_codes(rows, model)
    }
  )
  bind("flag", own("predicted") == event)
  bind("score", read_scores(rows, columns$estimate))
  bind("confidence", confidence_of(rows, model, own("predicted")))
  if (isTRUE(model$soft)) {
    bind("event", read_probabilities(rows, columns$truth))
    bind("wrong", abs(own("event") - own("flag")))
  } else {
    bind("event", own("truth") == event)
    bind("wrong", own("truth") != own("predicted"))
  }
}

# The eight patterns of `core/tally/outcomes.h`, in order.
outcome_patterns <- expand.grid(wrong = 0:1, event = 0:1, flag = 0:1)

#' @param roles An environment from [row_roles()].
#' @param codes An integer vector: each row's cell, of `size`.
#' @return A list of `outcomes` and `tallies`, as from [tally_regions()].
#' @noRd
tally_cells <- function(rows, roles, codes, size, metrics) {
  labels <- rows$labels
  # With two labels, counting either one gives the other.
  event <- if (isTRUE(labels$event > 0)) labels$event else 2L
  patterns <- count_patterns(rows, roles, codes, size, event)
  count <- function(expr) {
    holds <- eval(expr, patterns$values, baseenv()) +
      numeric(nrow(patterns$counts))
    as.vector(holds %*% patterns$counts)
  }
  plain <- is.null(rows[["unit"]]) &&
    is.null(rows[["weight"]]) &&
    is.null(rows[["roles"]]$event)
  list(
    outcomes = vctrs::data_frame(
      rows = count(1),
      wrong = count(quote(wrong)),
      events = count(quote(event)),
      flagged = count(quote(flag)),
      commonest = commonest_label(rows, roles, codes, size)
    ),
    tallies = lapply(metrics, function(metric) {
      if (
        !plain || !all(metric_roles(list(metric)) %in% names(patterns$values))
      ) {
        return(tally_metric(rows, roles, codes, size, metric))
      }
      if (metric$binary) {
        total <- count(call("*", metric$num, metric$among))
        return(new_tally(count(metric$among), total, metric))
      }
      counts <- patterns$counts
      values <- lapply(patterns$values, rep, size)
      tally_metric(
        new_rows(NULL, as.vector(counts)),
        values,
        as.vector(col(counts)),
        size,
        metric
      )
    })
  )
}

#' Count the rows with each outcome
#'
#' @return A list: the `values` of the roles in each pattern, and a matrix of
#'   `counts` with a row for each pattern and a column for each cell.
#' @noRd
count_patterns <- function(rows, roles, codes, size, event) {
  values <- outcome_patterns
  # With two labels, a second model's label doubles the patterns.
  second <- !is.null(rows$second$threshold) &&
    length(rows$labels$levels) == 2 &&
    identical(rows$second$columns$truth, rows$columns$truth)
  if (second) {
    values <- vctrs::vec_rep(values, 2)
    values$flag2 <- rep(as.integer(1:2 == event), each = nrow(outcome_patterns))
    values$wrong2 <- abs(values$event - values$flag2)
    codes <- 2L * (codes - 1L) + roles$predicted2
  }
  counts <- cpp_tally_outcomes(
    codes,
    size * (1L + second),
    roles$truth,
    roles$predicted,
    event,
    rows$counts
  )
  list(values = values, counts = matrix(counts, nrow(values)))
}

# Two labels need no count of their own; see has_no_skill().
commonest_label <- function(rows, roles, codes, size) {
  labels <- length(rows$labels$levels)
  if (labels <= 2 || labels * size > 1e7 || is.null(rows$columns$truth)) {
    return(NA_real_)
  }
  cell <- (roles$truth - 1L) * size + codes
  counts <- matrix(cpp_tally_codes(cell, size * labels, rows$counts), size)
  counts[cbind(seq_len(size), max.col(counts, "first"))]
}

tally_metric <- function(rows, roles, codes, size, metric) {
  if (is.null(metric$statistic)) {
    values <- metric_values(metric, roles)
    return(tally_values(rows, values, codes, size, metric))
  }
  whole <- statistic_values(rows, roles, codes, size, metric)
  tally <- if (is.null(whole$cell)) {
    tally_values(rows, whole$values, codes, size, metric)
  } else {
    tally_values(new_rows(NULL), whole$values, whole$cell, size, metric)
  }
  tally$n <- cpp_tally_codes(codes, size, rows$counts)
  tally$estimate <- whole$estimate
  tally
}

metric_values <- function(metric, roles) {
  lapply(metric[c("num", "den", "among")], eval, roles)
}

with_masses <- function(values, rows) {
  c(values, list(weight = rows[["weight"]] %||% 1, count = rows$counts %||% 1))
}

#' @param values A list of `num`, `den` and `among`: each row's, or one for all.
#' @noRd
tally_values <- function(rows, values, codes, size, metric) {
  unit <- rows[["unit"]]
  found <- cpp_tally_units(
    codes,
    size,
    with_masses(values, rows),
    unit,
    max(unit, 0L),
    rows$sampling$cap
  )
  if (metric$binary && is.null(unit) && is.null(rows[["weight"]])) {
    return(new_tally(found$n, found$total, metric))
  }
  new_tally(
    found$n,
    found$total,
    metric,
    vctrs::new_data_frame(found[c("cell", "num", "den", "count")]),
    unit_scale(rows$sampling),
    survey = if (!is.null(rows$design)) {
      lapply(seq_len(size), survey_limits, rows, values, codes, metric)
    }
  )
}

#' Count the rows in each combination of overlapping regions
#'
#' An anytime fit keeps these, to know the share of all its rows that it answers
#' after the statuses change.
#' @param earlier The patterns so far, or `NULL`.
#' @return A list: `codes`, a data frame with a column for each layer; `counts`.
#' @noRd
tally_patterns <- function(layers, rows, earlier = NULL) {
  codes_of <- function(layer, rows) locate(layer, rows)$codes
  distinct <- cpp_encode(codes_of(layers[[1]], rows))
  for (layer in layers[-1]) {
    distinct <- cross_codes(distinct, codes_of(layer, rows))
  }
  counts <- cpp_tally_codes(distinct$codes, length(distinct$first), rows$counts)
  codes <- lapply(layers, function(layer) codes_of(layer, rows)[distinct$first])
  names(codes) <- paste0("layer", seq_along(layers))
  codes <- vctrs::vec_rbind(earlier$codes, vctrs::new_data_frame(codes))
  merged <- distinct_rows(codes)
  list(
    codes = vctrs::vec_slice(codes, merged$first),
    counts = cpp_tally_codes(
      merged$codes,
      length(merged$first),
      c(earlier$counts, counts)
    )
  )
}

tally_rows <- function(layers, rows) {
  visit_layers(layers, rows, function(codes, size) {
    vctrs::data_frame(n = cpp_tally_codes(codes, size, rows$counts))
  })
}

#' @param event A logical vector.
#' @return A list with the `n` and the `events` of each code.
#' @noRd
tally_events <- function(codes, size, event, counts = NULL) {
  patterns <- matrix(
    cpp_tally_outcomes(codes, size, event, event, 1L, counts),
    nrow(outcome_patterns)
  )
  events <- patterns[nrow(patterns) - 1, ]
  list(n = patterns[1, ] + events, events = events)
}
