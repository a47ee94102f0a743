check_judge <- function(holdout, unlabelled, method) {
  columns <- holdout$columns
  if (is.null(columns$proxy) != is.null(unlabelled)) {
    refuse("argument", "Give {.arg proxy} and {.arg unlabelled} together.")
  }
  if (is.null(unlabelled)) {
    return(invisible())
  }
  if (is.null(columns$truth)) {
    refuse(
      "argument",
      "{.arg proxy} stands in for {.arg truth}, which is absent."
    )
  }
  if (method != "exact" || !is_plain(columns)) {
    refuse_combination(
      "`proxy`",
      if (method == "exact") "`cluster` or `weights`" else "this method",
      "A judge needs independent rows that count alike, and the exact method."
    )
  }
}

#' Read a judge's verdicts on the labelled rows, and on the unlabelled
#'
#' @param rows The labelled rows, with their model.
#' @return `NULL` if there is no judge. Else a list of the `labelled` and the
#'   `unlabelled` rows, each with the judge as its `second` model; the number
#'   `n` of the latter; and `swaps`, the role that stands in for each value.
#' @noRd
read_judge <- function(rows, unlabelled, na_rm, specs = NULL) {
  if (is.null(unlabelled)) {
    return(NULL)
  }
  columns <- rows$columns
  on_truth <- Filter(
    function(spec) columns$truth %in% names(spec$term$types),
    specs
  )
  check_same_screening(rows)
  judged <- swap_specs(
    on_truth,
    columns$truth,
    columns$proxy,
    rows$db$frame %||% rows$source
  )
  pool <- naming_table("unlabelled", {
    pool <- read_pool(rows, unlabelled, spec_terms(judged), na_rm)
    check_value_ranges(pool, judged)
    pool
  })
  check_pool_apart(rows, pool)
  rows <- add_values(rows, spec_terms(judged))
  check_value_ranges(rows, judged)
  if (!is.null(rows$labels)) {
    seen <- lapply(list(rows, pool), census_of, columns$proxy, NA)
    soft <- any(vapply(seen, is_soft, NA, columns$proxy))
    rows$second <- judge_model(rows, seen[[1]], soft)
    pool$second <- naming_table(
      "unlabelled",
      judge_model(rows, seen[[2]], soft)
    )
  }
  list(
    labelled = rows,
    unlabelled = pool,
    n = row_total(pool),
    swaps = rlang::set_names(
      rlang::syms(names(spec_terms(judged))),
      names(spec_terms(on_truth))
    )
  )
}

# The two samples must be of one population, and the unlabelled rows cannot show
# which of them would have lacked a truth.
check_same_screening <- function(rows) {
  unseen <- setdiff(
    rows$dropped_for,
    unlist(rows$columns[c("estimate", "proxy")])
  )
  if (length(unseen) > 0) {
    refuse(
      "missing",
      c(
        "Labelled rows lack {.or {.field {unseen}}}. Without them, the rest
         are not like the unlabelled rows.",
        i = "Leave out {.arg proxy}. If the rows to label were chosen at
             random, put those without a label among the unlabelled."
      ),
      unseen = unseen
    )
  }
}

read_pool <- function(rows, unlabelled, values, na_rm) {
  holdout <- reopen_holdout(rows, unlabelled, "unlabelled")
  columns <- rows$columns
  counted <- isTRUE(columns$counts %in% names(holdout$frame))
  holdout$columns <- c(
    list(proxy = columns$proxy),
    columns[intersect(c("estimate", if (counted) "counts"), names(columns))]
  )
  labelled <- !is.null(rows$labels)
  scores <- if (labelled) rows$threshold %||% NA
  pool <- read_holdout(holdout, scores, na_rm, values)
  as_model(pool, rows)
}

#' @param values A named list of terms.
#' @return `rows`, with those values too.
#' @noRd
add_values <- function(rows, values) {
  rows$value_terms <- c(rows$value_terms, values)
  if (rows$counted) {
    rows$ranges <- sql_screen(
      rows$db,
      rows$columns,
      NULL,
      rows$value_terms,
      FALSE
    )$ranges
    return(rows)
  }
  for (term in values) {
    rows$frame[[code_text(term$expr)]] <- term_values(term, rows)
  }
  drop_missing(
    rows,
    vapply(values, function(term) code_text(term$expr), ""),
    FALSE
  )
}

is_soft <- function(rows, column) {
  x <- rows$frame[[column]]
  is.numeric(x) && has_fractions(x)
}

judge_model <- function(rows, census, soft) {
  column <- rows$columns$proxy
  labels <- rows$labels
  if (soft && (length(labels$levels) != 2 || is.na(labels$event))) {
    refuse_event(labels, "A judge's probability needs two labels and an event.")
  }
  if (soft) {
    event_text(labels, event_label(labels), column)
    read_probabilities(census, column)
  } else {
    label_codes(census, column, labels)
  }
  list(
    columns = list(truth = column, estimate = rows$columns$estimate),
    labels = labels,
    threshold = rows$threshold,
    probability = rows$probability,
    soft = soft,
    census = if (census$counted) census$frame
  )
}

# The two samples must be independent.
check_pool_apart <- function(rows, pool) {
  if (rows$counted || pool$counted) {
    return(invisible())
  }
  shared <- intersect(names(rows$source), names(pool$source))
  shared <- setdiff(shared, rows$columns$truth)
  before <- digest_rows(rows$source[shared])$summary
  if (find_repeats(pool$source[shared], before)$again) {
    refuse(
      "unlabelled",
      c(
        "{.arg unlabelled} holds the rows of {.arg data}.",
        i = "The bound needs separate rows; leave the labelled ones out."
      )
    )
  }
}
