#' Write a fit's certificate as JSON
#'
#' For a model registry, or a service in another language. It holds what the fit
#' claims and on what terms, and none of its rows.
#'
#' @section Layout:
#' This is version 1. A later release may add fields; one that changed or
#' removed any would raise `layout_version`. The file is UTF-8, and numbers have
#' all their digits. `null` stands for a value that is missing, or for an end
#' that is infinite.
#'
#' * `layout` and `layout_version`: `"vouch-certificate"`, and 1.
#' * `fitted_by`, `kind` and `title`: the version of vouch, and the fit's class
#'   and name.
#' * `status`: the verdict, or `null` with no target.
#' * `guarantee`: its `kind`, `delta`, `method` and `statement`. A promise that
#'   holds on average has no `delta`.
#' * `data`: the `rows`, those `dropped`, the `events` and the `fingerprint`. A
#'   plan has no rows or events yet.
#' * `settings`: the columns and choices, such as the `threshold`, by name.
#' * `rules`: for each region, its `name` and the `conditions` that all hold in
#'   it. Where the fit answers rows, a rule also has its `status`, its `rank`
#'   and its `answer`.
#' * `claims`: for each target, its `region` and `metric`; the `measure` that
#'   must lie from `least` to `most`, in words, such as "change in brier"
#'   for a comparison; and its `status`, `estimate`, `lower` and `upper`. A
#'   monitor's claim is `trusted` until it raises an alarm, and its figures are
#'   the last period's.
#' * `limits`: the rows of `tidy()`. A bin runs `from` one score `to` another,
#'   and holds an end unless its name has a round bracket there.
#' * `assumptions`, `caveats`, `warnings` and `notes`: sentences.
#'
#' A condition has an `expression` in R, and the value that it `equals`, as
#' text. A row belongs to the rule of the lowest `rank` whose conditions it
#' meets, and is answered only if that rule is `trusted`. The `answer` has
#' expressions in R: `flag` says whether the event is predicted, which is above
#' a threshold and not at it; `sure` whether a cutoff lets the model answer; and
#' `lower` and `upper` are an interval's ends. It is `null` where the model's
#' own class or amount stands, for label sets, and for a column with several
#' predictions a row. For the same rules in SQL, see [as_sql()].
#' @param fit A fit.
#' @param file A string: the path to write. It is replaced only once it is
#'   complete.
#' @return `file`, invisibly.
#' @examplesIf rlang::is_installed("jsonlite")
#' cars <- data.frame(manual = mtcars$am, guess = mtcars$wt < 3)
#' file <- tempfile(fileext = ".json")
#' write_certificate(certify_regions(cars, manual, guess, alpha = 0.3), file)
#' jsonlite::fromJSON(file)$claims
#' @export
write_certificate <- function(fit, file) {
  local_call()
  fit <- read_fits(list(if (!missing(fit)) fit))[[1]]
  check_string(if (!missing(file)) file, "file")
  rlang::check_installed("jsonlite", "to write a certificate.")
  draft <- withr::local_tempfile()
  jsonlite::write_json(
    with_all_digits(certificate_of(fit)),
    draft,
    auto_unbox = TRUE,
    json_verbatim = TRUE,
    na = "null",
    null = "null",
    pretty = TRUE
  )
  replace_file(draft, file)
  invisible(file)
}

certificate_of <- function(fit) {
  words <- words_of(fit)
  as_array <- function(...) I(unname(as.character(c(...))))
  settings <- given_settings(fit)
  counted <- is.null(words$cohort)
  limits <- fit$table
  if (inherits(fit, "vouch_interval_fit")) {
    limits$cutoff <- ifelse(limits$cutoff < Inf, padded(limits$cutoff), Inf)
  }
  # What holds on average over samples holds with no stated chance.
  if (fit$method == "conformal") {
    settings$delta <- NULL
    limits[names(limits) == "delta"] <- rep(NA_real_, nrow(limits))
  }

  list(
    layout = "vouch-certificate",
    layout_version = 1L,
    fitted_by = fit$package_version,
    kind = class(fit)[[1]],
    title = words$title,
    status = verdict_of(fit),
    guarantee = list(
      kind = fit$guarantee,
      delta = if (fit$method != "conformal") fit$delta,
      method = fit$method,
      statement = words$guarantee
    ),
    data = list(
      rows = if (counted) fit$n,
      dropped = fit$n_dropped,
      events = if (counted) fit$n_events,
      fingerprint = fit$fingerprint
    ),
    settings = settings,
    rules = certified_rules(fit),
    claims = certified_claims(list_checks(fit)),
    limits = json_table(limits),
    assumptions = as_array(words$assumes),
    caveats = as_array(words$caveats),
    warnings = as_array(fit$cautions),
    notes = as_array(words$alerts, words$notes)
  )
}

#' @param checks A data frame from [new_checks()], or `NULL`.
#' @noRd
certified_claims <- function(checks) {
  if (is.null(checks)) {
    return(list())
  }
  checks <- checks[!is.na(checks$status), ]
  vctrs::data_frame(
    region = checks$region,
    metric = checks$name,
    measure = checks$metric,
    checks[c("least", "most", "status", "estimate", "lower", "upper")]
  )
}

json_table <- function(table) {
  vctrs::new_data_frame(lapply(table, function(x) {
    if (is.list(x)) {
      lapply(x, I)
    } else if (is.object(x)) {
      as_text(x)
    } else {
      x
    }
  }))
}

# jsonlite writes 15 digits at most, which could move a threshold past a score.
with_all_digits <- function(x, in_table = FALSE) {
  if (is.data.frame(x)) {
    return(vctrs::new_data_frame(lapply(x, with_all_digits, TRUE), n = nrow(x)))
  }
  if (is.list(x)) {
    return(lapply(x, with_all_digits))
  }
  if (!is.double(x)) {
    return(x)
  }
  text <- rep("null", length(x))
  text[is.finite(x)] <- format_exactly(x[is.finite(x)])
  if (!in_table && (length(x) != 1 || inherits(x, "AsIs"))) {
    text <- paste0("[", toString(text), "]")
  }
  as_json(text)
}
