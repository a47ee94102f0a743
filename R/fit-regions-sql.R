#' @export
sql_cases.vouch_region_fit <- function(fit, db, ..., ranked = standing(fit)) {
  check_no_dots(...)
  label_cases(fit, db, ranked)
}

#' @param ranked A list from [rank_regions()].
#' @return A list for [sql_cases()].
#' @noRd
label_cases <- function(fit, db, ranked) {
  regions <- length(ranked$status)
  labels <- length(fit$labels$levels)
  check_case_count(2 * (labels + 1) * regions)
  # Cases of one status then lie together, which keeps the query short.
  cases <- expand.grid(
    region = c(NA, seq_len(regions)),
    confidence = c(-Inf, Inf),
    label = c(NA, seq_len(labels))
  )
  model <- answer_sql(fit, db, !is.null(ranked$cutoff))
  sure <- if (!is.null(ranked$cutoff)) {
    cutoff <- sql_lookup("vouch_region", ranked$cutoff, db)
    sql_flag(paste(model$confidence, ">=", cutoff))
  }
  list(
    order = order(-region_priority(fit, ranked)),
    key = sprintf(
      "(%s * 2 + %s) * %d + vouch_region + 1",
      model$label,
      sure %||% 1,
      regions + 1L
    ),
    results = label_sets(
      fit$labels,
      cases$label,
      cases$region,
      region_names(fit$layers),
      ranked$status,
      cases$confidence,
      ranked$cutoff,
      ranked$levels
    )
  )
}

#' @return A list of SQL: the code of the predicted `label`, which is 0 where it
#'   is missing or unusable, and the `confidence`.
#' @noRd
answer_sql <- function(fit, db, with_confidence) {
  column <- fit$columns$estimate
  usable <- function(column, probability = TRUE) {
    score <- score_sql(column, db)
    test <- if (probability) "BETWEEN 0 AND 1" else "IS NOT NULL"
    sql_case(paste(score, test), sql_double(score, db))
  }
  event <- fit$labels$event
  scored <- !is.na(fit$threshold) || !is.null(fit[["cuts"]])
  score <- if (scored) usable(column, fit$probability)
  label <- if (is.null(score)) {
    class_sql(as.symbol(column), fit$labels, db)
  } else {
    threshold <- if (is.null(fit[["cuts"]])) {
      sql_number(fit$threshold, db)
    } else {
      fill("COALESCE(?, 0)", sql_lookup("vouch_region", fit$cuts, db))
    }
    sides <- paste(score, c(">", "<="), threshold)
    sql_case(sides, c(event, 3 - event), 0)
  }
  if (!with_confidence) {
    return(list(label = label))
  }
  stated <- if (!is.null(fit$columns$confidence)) usable(fit$columns$confidence)
  flag <- sql_flag(paste(label, "=", if (is.na(event)) 0 else event))
  roles <- table_of_numbers(db, c(score = score, stated = stated, flag = flag))
  list(
    label = sql_case(paste(stated, "IS NULL", recycle0 = TRUE), 0, label),
    confidence = to_sql(confidence_role(fit$columns, fit[["sure_of"]]), roles)
  )
}
