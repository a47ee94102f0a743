# The rules of a certificate. From them alone, another program can place a row
# and answer it as predict() does.

#' @return A data frame with a rule for each region, or an empty list.
#' @noRd
certified_rules <- function(fit) {
  if (length(fit[["layers"]]) == 0) {
    return(list())
  }
  rules <- vctrs::data_frame(
    name = region_names(fit$layers),
    conditions = unlist(lapply(fit$layers, layer_conditions)) %||% character()
  )
  rules$conditions <- as_json(rules$conditions)
  ranked <- standing(fit)
  if (is.null(ranked)) {
    return(rules)
  }
  if (inherits(fit, "vouch_monitor")) {
    fit <- watched_fit(fit)
  }
  rules$status <- ranked$levels[ranked$status]
  rules$rank <- nrow(rules) + 1L - region_priority(fit, ranked)
  trusted <- which(ranked$status == 1)
  stated <- lapply(trusted, stated_answers(fit))
  distinct <- unique(stated)
  text <- vapply(distinct, answer_json, "")[vctrs::vec_match(stated, distinct)]
  rules$answer <- as_json(replace(rep("null", nrow(rules)), trusted, text))
  rules
}

as_json <- function(text) {
  structure(text, class = "json")
}

#' @param stated A named list of expressions.
#' @noRd
answer_json <- function(stated) {
  if (length(stated) == 0) {
    return("null")
  }
  code <- lapply(stated, function(expr) exact_code(list(expr = expr)))
  as.character(jsonlite::toJSON(code, auto_unbox = TRUE))
}

#' @return For each of a layer's regions, the JSON of its conditions.
#' @noRd
layer_conditions <- function(layer) {
  file <- withr::local_tempfile()
  each <- Map(
    function(term, equals) {
      rows <- vctrs::data_frame(expression = exact_code(term), equals = equals)
      # This gives the JSON of each row, and far sooner than a call for each.
      jsonlite::stream_out(rows, base::file(file), 1e6, FALSE, na = "null")
      readLines(file, encoding = "UTF-8")
    },
    layer$terms,
    layer$keys %||% list("TRUE")
  )
  paste0("[", do.call(paste, c(unname(each), sep = ", ")), "]", recycle0 = TRUE)
}

#' @return A function of a trusted region's number, which gives a named list of
#'   expressions in the user's columns.
#' @noRd
stated_answers <- function(fit) {
  UseMethod("stated_answers")
}

#' @export
stated_answers.vouch_fit <- function(fit) {
  score <- stated_column(fit, "estimate")
  cuts <- fit[["cuts"]] %||%
    rep(fit[["threshold"]], length(region_names(fit$layers)))
  function(i) {
    if (!is.null(score) && isTRUE(!is.na(cuts[i]))) {
      list(flag = call(">", score, cuts[[i]]))
    }
  }
}

#' @export
stated_answers.vouch_cutoff_fit <- function(fit) {
  flags <- NextMethod()
  score <- stated_column(fit, "estimate")
  spellings <- c(fit$labels$levels, names(zero_one), names(fit$labels$aliases))
  events <- spellings[which(
    match_labels(spellings, fit$labels) == fit$labels$event
  )]
  cutoffs <- matrix(fit$table$cutoff, cutoffs_a_region(fit))
  spellings <- unique(spellings[!is.na(match_labels(spellings, fit$labels))])
  cutoff_in <- function(i, flag) {
    own <- cutoffs[, i]
    event <- fit$labels$event
    if (length(own) == 1) {
      own
    } else if (!is.null(flag)) {
      call("ifelse", flag, own[[event]], own[[3 - event]])
    } else {
      own <- own[match_labels(spellings, fit$labels)]
      bquote(.(own)[match(as.character(.(score)), .(spellings))])
    }
  }
  function(i) {
    roles <- list(
      score = score,
      flag = flags(i)$flag %||%
        bquote(as.character(.(score)) %in% .(unique(events))),
      stated = stated_column(fit, "confidence")
    )
    confidence <- confidence_role(fit$columns, fit[["sure_of"]])
    if (!is.null(score)) {
      sure <- call(
        ">=",
        replace_names(confidence, roles),
        cutoff_in(i, flags(i)$flag)
      )
      c(flags(i), sure = sure)
    }
  }
}

#' @export
stated_answers.vouch_interval_fit <- function(fit) {
  roles <- if (is.null(fit$columns$lower)) {
    c("estimate", "estimate")
  } else {
    c("lower", "upper")
  }
  low <- stated_column(fit, roles[[1]])
  high <- stated_column(fit, roles[[2]])
  function(i) {
    reach <- padded(fit$table$cutoff[[i]])
    if (fit$relative) {
      reach <- bquote(.(reach) * abs(.(low)))
    }
    ends <- list(lower = call("-", low, reach), upper = call("+", high, reach))
    if (!identical(low, high)) {
      crossed <- call(">", ends$lower, ends$upper)
      ends <- lapply(ends, function(end) {
        bquote(ifelse(.(crossed), (.(low) + .(high)) / 2, .(end)))
      })
    }
    if (!is.null(low) && !is.null(high)) ends
  }
}

#' @param role A string, such as "estimate".
#' @return An expression for its values, or `NULL` if it has none, or they come
#'   from a column that holds several times or quantiles a row.
#' @noRd
stated_column <- function(fit, role) {
  reading <- fit[["recipe"]]$estimates[[role]]
  if (is.null(reading)) {
    return(if (!is.null(fit$columns[[role]])) as.symbol(fit$columns[[role]]))
  }
  if (!is.null(reading$chances)) {
    return(stated_chances(reading))
  }
  if (isTRUE(startsWith(reading$column %||% "", ".pred_survival"))) {
    stated_risk(reading, isTRUE(reading$timed))
  }
}

#' @return An expression for the likeliest label, or for the highest
#'   probability.
#' @noRd
stated_chances <- function(reading) {
  chances <- reading$chances
  columns <- rlang::syms(chances$columns)
  each <- as.call(c(quote(cbind), columns))
  if (isTRUE(reading$highest)) {
    return(bquote(apply(.(each), 1, max)))
  }
  # A tie goes to the first label, whatever the order of the columns.
  ordered <- bquote(.(each)[, .(chances$places), drop = FALSE])
  bquote(.(chances$labels)[max.col(.(ordered), "first")])
}
