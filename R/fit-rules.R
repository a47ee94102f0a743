rule_kind <- function() {
  region_kind(
    fields = list(n_tested = is_number, nearest = is.list),
    describe = describe_rules,
    display = display_rules,
    headline = function(fit) c(region_headline(fit), fit["n_tested"])
  )
}

describe_rules <- function(fit) {
  counts <- region_headline(fit)
  list(
    title = holdout_title(fit, "Discovered regions"),
    finding = paste(
      if (counts$n_trusted == 0) {
        why_no_rule(fit)
      } else {
        paste0(
          count_of(counts$n_trusted, "rule is", "rules are"),
          " trusted, covering ",
          format_percent(fit$share_trusted),
          " of the ",
          count_of(fit$n_tested, "row"),
          " that the search did not see."
        )
      },
      paste0(
        count_of(counts$n_untrusted, "weak spot is", "weak spots are"),
        " certified to err more than ",
        format_alpha(fit$alpha, -1),
        "."
      )
    ),
    guarantee = region_guarantee(fit),
    notes = c(
      common_notes(fit),
      threshold_note(fit),
      "Trying seeds or settings until a rule passes would void the guarantee."
    ),
    assumes = c(
      sampling_assumption,
      holdout_assumption,
      paste(
        "The search was run once: no other seed or setting was tried on",
        "these rows."
      ),
      fixed_size_assumption
    ),
    limits = c(
      region_limits(fit, overlap = FALSE),
      "Other rules may be trustworthy too; the search does not find them all."
    )
  )
}

why_no_rule <- function(fit) {
  best <- fit$nearest
  needed <- cpp_rows_to_decide(0, 0, fit$alpha, fit$delta, FALSE)
  paste0(
    "No rule is trusted. ",
    if (fit$n_tested < needed) {
      paste0(
        "There are too few rows: ",
        format_count(fit$n_tested),
        " were left to test, and even a faultless rule needs ",
        format_count(needed),
        "."
      )
    } else {
      paste0(
        "The surest candidate, ",
        best$rule,
        ", made ",
        count_of(best$errors, "error"),
        " in ",
        count_of(best$n, "test row"),
        if (best$errors < fit$alpha * best$n || best$n == 0) {
          ", too few rows to prove its error at most "
        } else {
          ", which is not below "
        },
        format_alpha(fit$alpha),
        ". More rows, other features or certify_cutoffs() may help."
      )
    }
  )
}

display_rules <- function(fit) {
  shown <- display_regions(fit)
  if (nrow(fit$table) == 0) {
    return(shown)
  }
  data.frame(
    rule = shown$region,
    share = format_percent(fit$table$share),
    shown[c("n", "error", "lower", "upper", "status")]
  )
}

fingerprint <- function(fit, frame) {
  used <- c(fit$columns$truth, layer_columns(fit$layers))
  rlang::hash(lapply(unclass(frame)[used], as.vector))
}

check_fresh_rows <- function(fit, frame) {
  if (
    length(fit$layers) > 0 &&
      identical(fingerprint(fit, frame), fit$fingerprint)
  ) {
    caution(
      "reused_rows",
      c(
        paste(
          "These are the rows that found the rules, so the result is no",
          "guarantee."
        ),
        i = "Check the rules on other rows."
      )
    )
  }
}
