metric_words <- c(
  error = "error rate",
  false_negative = "false negative rate (the share of events missed)",
  false_positive = "false positive rate (the share of non-events flagged)",
  false_discovery = "false discovery rate (the share of flags that are wrong)",
  false_omission = "false omission rate (events among the unflagged rows)"
)

describe_regions <- function(fit) {
  list(
    title = holdout_title(fit, "Certified regions", fit$method),
    finding = region_finding(fit),
    guarantee = region_guarantee(fit),
    notes = c(common_notes(fit), threshold_note(fit), undecided_note(fit)),
    assumes = holdout_assumptions(fit),
    limits = region_limits(fit)
  )
}

region_finding <- function(fit, rows = count_of(fit$n, "row")) {
  counts <- region_headline(fit)
  paste0(
    format_count(counts$n_trusted),
    " of ",
    count_of(counts$n_regions, "region"),
    if (1 %in% c(counts$n_trusted, counts$n_regions)) " is" else " are",
    " trusted, covering ",
    format_percent(fit$share_trusted),
    " of the ",
    rows,
    "; ",
    format_count(counts$n_undecided),
    " undecided, ",
    format_count(counts$n_untrusted),
    " untrusted."
  )
}

region_guarantee <- function(
  fit,
  rates = join_words(paste("the", metric_words[fit$metric]))
) {
  verb <- if (length(fit$metric) == 1) " is" else " are each"
  most <- paste(" at most", format_alpha(fit$alpha))
  switch(
    fit$guarantee,
    "on average" = paste0(
      "Guarantee (on average): counting an abstention as no mistake, ",
      rates,
      verb,
      most,
      " in each region, on average over samples. For this sample ",
      "it may be higher, so there are no error bounds."
    ),
    "as printed" = paste0(
      "No proved guarantee (as printed): by the thesis's formula with your ",
      "constant, ",
      rates,
      verb,
      most,
      " in every trusted region."
    ),
    paste0(
      "Guarantee (",
      fit$guarantee,
      "): with ",
      format_confidence(fit$delta),
      ", ",
      rates,
      verb,
      most,
      " in every trusted region at once",
      if (fit$guarantee == "anytime") ", however often rows are added",
      "."
    )
  )
}

threshold_note <- function(fit) {
  if (!is.na(fit$threshold)) {
    paste0(
      "The model predicts the event where ",
      fit$columns$estimate,
      " is above ",
      format_number(fit$threshold, 15),
      "."
    )
  }
}

undecided_note <- function(fit) {
  if (all(is.na(fit$table$n_needed))) {
    return(NULL)
  }
  if (fit$method == "anytime") {
    return(paste(
      "n_needed is the total n that would decide a region if its rate holds;",
      "add rows with update()."
    ))
  }
  paste(
    "n_needed is the n of a fresh sample that would decide a region if its",
    "rate holds. Adding rows to this sample would void the guarantee."
  )
}

region_limits <- function(fit, overlap = length(fit$layers) > 1) {
  c(
    paste(
      "It is about each region's average. A subgroup or a single case within a",
      "trusted region may fare worse."
    ),
    "Undecided means that the evidence is too thin, not that the model is bad.",
    if (any(fit$table$error_lower > 0, na.rm = TRUE)) {
      paste0(
        "The lower bounds hold together with ",
        format_confidence(fit$delta),
        " of their own, so both sides hold with ",
        format_confidence(min(1, 2 * fit$delta)),
        "."
      )
    },
    if (overlap) {
      paste(
        "Where regions overlap, a row is answered only if all its regions are",
        "trusted. Each bound is for a whole region; among the rows that are",
        "answered, the rate may be higher."
      )
    },
    if (!"error" %in% fit$metric) {
      "It bounds only the rates named. The overall error may be higher."
    },
    "It says nothing of rows in no region, or of a population that has changed."
  )
}

display_regions <- function(fit) {
  table <- fit$table
  decimals <- decimals_for(fit$alpha)
  drop_empty_columns(list(
    region = table$region,
    metric = if (!identical(fit$metric, "error")) table$metric,
    n = format_count(table$n),
    errors = format_count(table$errors),
    error = format_rate(table$error, 0, decimals),
    lower = format_rate(table$error_lower, -1, decimals),
    upper = format_rate(table$error_upper, 1, decimals),
    status = as.character(table$status),
    n_needed = format_count(table$n_needed)
  ))
}

drop_empty_columns <- function(columns) {
  vctrs::new_data_frame(Filter(function(text) any(nzchar(text)), columns))
}

holdout_assumptions <- function(fit) {
  c(
    sampling_assumption,
    holdout_assumption,
    "The regions and the settings were chosen without looking at these labels.",
    if (
      length(fit$layers) > 1 && "groups" %in% lapply(fit$layers, `[[`, "kind")
    ) {
      "The list of groups was known before these rows were drawn."
    },
    if (fit$guarantee != "anytime") fixed_size_assumption
  )
}
