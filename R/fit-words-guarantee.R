# The sentence that states a guarantee. vouch cannot see how the rows were
# drawn, so it begins with what it rests on.

#' @param claim A string: what holds.
#' @param guarantee A string: the kind of promise.
#' @param sure A string: how sure the claim is, or `NULL` if it says so itself.
#' @param given A character vector of conditions beyond the sample's own.
#' @return A sentence.
#' @noRd
promise <- function(
  fit,
  claim,
  guarantee = fit$guarantee,
  sure = confidence_words(fit, guarantee),
  given = if (guarantee == "anytime") "each rate stays constant"
) {
  if (is_void(fit)) {
    return(void_words)
  }
  conditions <- c(
    sample_conditions(fit, guarantee),
    given,
    if (guarantee == "approximate") "the sample is large enough"
  )
  if (length(conditions) > 1) {
    last <- length(conditions)
    conditions[[last]] <- paste("and", conditions[[last]])
  }
  say(
    "If {toString(conditions)}, then {toString(c(sure, claim))}{capped}{scope}
     ({kind}).",
    capped = if (!is.null(fit$columns$cluster)) cap_words(fit$sampling$cap),
    scope = sampling_words(fit)$scope,
    kind = if (guarantee %in% c("approximate", "as printed")) {
      say("{guarantee}: no proved guarantee")
    } else if (guarantee == "on average") {
      "a guarantee on average"
    } else {
      say("{guarantee} guarantee")
    }
  )
}

confidence_words <- function(fit, guarantee) {
  switch(
    guarantee,
    approximate = say("with roughly {format_confidence(fit$delta)}"),
    anytime = say(
      "with {format_confidence(fit$delta)}, however often rows are added"
    ),
    say("with {format_confidence(fit$delta)}")
  )
}

#' @return A character vector: what a guarantee takes for granted of the rows.
#' @noRd
sample_conditions <- function(fit, guarantee) {
  modelled <- any(c("estimate", "lower") %in% names(fit$columns))
  unseen <- if (modelled) "the model never saw them"
  own <- sampling_words(fit)$condition
  c(
    if (!is.null(own)) {
      c(own, unseen)
    } else if (fit$sampling$out_of_fold) {
      "these out-of-fold predictions are nearly independent"
    } else {
      say(
        "these {units} are independent draws{unseen}",
        units = unit_name(fit),
        unseen = if (modelled) " that the model never saw"
      )
    },
    if (!is.null(fit[["n_guide"]])) "the guide holds none of them",
    if (!is.null(fit$columns$weights) && guarantee != "approximate") {
      "the weights were fixed beforehand"
    },
    describe_truth(fit[["recipe"]]$truth, fit)$condition
  )
}

void_words <- "There is no guarantee, for the reason in the warning."

cap_words <- function(cap) {
  if (is.infinite(cap)) {
    "; rates are averages over all clusters"
  } else if (cap == 1) {
    "; rates are of a typical cluster, as an average over clusters"
  } else {
    say(
      "; rates are averages over clusters, and a cluster counts for at most
       {format_number(cap, 15)} rows"
    )
  }
}

#' @param claim A string: what holds of a trusted check.
#' @param regions What the regions are called.
#' @return A string: what `delta` protects, under the fit's `adjust`.
#' @noRd
adjusted_claim <- function(fit, claim, regions = "region") {
  if (all(is.na(fit$table$status))) {
    return(
      if (fit$adjust == "all") {
        "all the lower limits hold at once, and so do all the upper"
      } else {
        "each limit holds on its own, not all at once"
      }
    )
  }
  switch(
    fit$adjust,
    all = say("{claim} wherever it is trusted, all at once"),
    regions = say(
      "{claim} in every {regions} that passed all its checks"
    ),
    none = say(
      "each limit holds on its own, not all at once; if the verdict is trusted,
       {claim} throughout"
    )
  )
}

#' @param claim A string: how seldom a set or an interval misses.
#' @noRd
coverage_promise <- function(fit, claim) {
  if (fit$method != "conformal") {
    return(promise(fit, paste(claim, "at once")))
  }
  sentences(
    promise(fit, claim, sure = "on average over samples"),
    "For this sample it may miss more."
  )
}
