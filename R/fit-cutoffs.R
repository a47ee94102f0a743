cutoff_kind <- function() {
  region_kind(
    fields = list(curve = is.list, target = rlang::is_string),
    agrees = function(fit) {
      regions_agree(fit) && is.double(fit$table[["cutoff"]])
    },
    describe = describe_cutoffs,
    display = display_cutoffs,
    answers = confident_answers,
    place = function(fit, rows, rank) {
      if (fit$target == "answered") {
        first_region(fit$layers, rows)
      } else {
        leading_region(fit$layers, rows, rank)
      }
    }
  )
}

confident_answers <- function(fit, rows) {
  labels <- predicted_codes(rows, fit$columns$estimate, fit)
  if (is.null(fit$columns$confidence)) {
    score <- read_numbers(rows, fit$columns$estimate)
    confidence <- abs(score - (score <= fit$threshold))
  } else {
    confidence <- read_probabilities(rows, fit$columns$confidence)
    labels[is.na(confidence)] <- NA
  }
  list(labels = labels, confidence = confidence)
}

cutoff_rate <- function(fit) {
  c(
    answered = "error rate among the answered rows",
    coverage = "share of rows that are answered wrongly"
  )[[fit$target]]
}

describe_cutoffs <- function(fit) {
  counts <- region_headline(fit)
  list(
    title = holdout_title(fit, "Certified cutoffs", fit$target),
    finding = paste0(
      "The model may answer ",
      format_percent(fit$share_trusted),
      " of the ",
      count_of(fit$n, "row"),
      ", in ",
      format_count(counts$n_trusted),
      " of ",
      count_of(counts$n_regions, "region"),
      ".",
      if (counts$n_undecided > 0) {
        paste0(
          " In ",
          format_count(counts$n_undecided),
          ", no cutoff could be certified at ",
          format_alpha(fit$alpha),
          ", so it abstains on every row there."
        )
      }
    ),
    guarantee = region_guarantee(fit, paste("the", cutoff_rate(fit))),
    notes = c(
      common_notes(fit),
      threshold_note(fit),
      paste0(
        "A row is answered if ",
        fit$columns$confidence %||% "the probability of its predicted label",
        " is at least the cutoff."
      )
    ),
    assumes = holdout_assumptions(fit),
    limits = c(
      region_limits(fit, overlap = FALSE),
      if (fit$target == "coverage") {
        paste(
          "An abstention counts as no mistake. Among the answered, the",
          "error may be higher."
        )
      }
    )
  )
}

display_cutoffs <- function(fit) {
  table <- fit$table
  shown <- display_regions(fit)
  drop_empty_columns(list(
    region = table$region,
    n = shown$n,
    cutoff = ifelse(
      is.finite(table$cutoff),
      format_number(table$cutoff),
      "none"
    ),
    answered = format_count(table$n_answered),
    errors = shown$errors,
    error = shown[["error"]],
    upper = shown$upper,
    status = shown$status
  ))
}
