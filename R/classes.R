#' Hypothesis classes
#'
#' The families of classifiers that [learn_label_sets()] chooses from. A smaller
#' class gives tighter bounds, so choose the smallest that fits, before you look
#' at the labels.
#'
#' | Class | Features | Predicts the event where |
#' |---|---|---|
#' | `class_thresholds()` | one | it is above, or at most, a threshold |
#' | `class_intervals()` | one | it lies in an interval |
#' | `class_stumps()` | any number | one of them passes a threshold |
#' | `class_halfspaces()` | any number | a linear score is positive |
#' | `class_finite()` | predicted labels | the best of these columns does |
#'
#' For `class_finite()`, each column holds the labels predicted by one model
#' that was trained elsewhere, and there may be more than two labels.
#'
#' The best hypothesis and the disagreement among the near-best are exact, but
#' for halfspaces. There the fit is a good one, and a row counts as disputed
#' unless the labelled rows prove that it is not.
#'
#' @param direction A string. With `"increasing"` the event lies above the
#'   threshold, and with `"decreasing"` at or below it.
#' @return An object of class `vouch_class`.
#' @references
#' Ananthakrishnan, N. (2021). *Identifying Regions of Trusted Predictions*.
#' @examples
#' class_thresholds("increasing")
#' class_intervals()
#' class_stumps()
#' class_halfspaces()
#' class_finite()
#' @export
class_thresholds <- function(
  direction = c("both", "increasing", "decreasing")
) {
  local_call()
  direction <- check_choice(direction, c("both", "increasing", "decreasing"))
  if (direction == "both") {
    return(new_class("stumps", "thresholds", most_features = 1))
  }
  new_class(direction, paste(direction, "thresholds"), 1, needs_event = TRUE)
}

#' @rdname class_thresholds
#' @export
class_intervals <- function() {
  new_class("intervals", "intervals", most_features = 1, needs_event = TRUE)
}

#' @rdname class_thresholds
#' @export
class_stumps <- function() {
  new_class("stumps", "stumps")
}

#' @rdname class_thresholds
#' @export
class_halfspaces <- function() {
  new_class("halfspaces", "halfspaces")
}

#' @rdname class_thresholds
#' @export
class_finite <- function() {
  new_class("finite", "given models")
}

#' @param name A string that the C++ core knows the class by.
#' @param title A string for people.
#' @noRd
new_class <- function(name, title, most_features = Inf, needs_event = FALSE) {
  structure(
    list(
      name = name,
      title = title,
      most_features = most_features,
      needs_event = needs_event
    ),
    class = "vouch_class"
  )
}

#' @export
print.vouch_class <- function(x, ...) {
  cat("<vouch hypothesis class: ", x$title, ">\n", sep = "")
  invisible(x)
}

check_class <- function(hypotheses) {
  if (missing(hypotheses) || !inherits(hypotheses, "vouch_class")) {
    refuse(
      "argument",
      "{.arg hypotheses} must be a class, such as {.code class_stumps()}."
    )
  }
}

#' @param fit A `vouch_class_fit`.
#' @return The indices of the features that its hypothesis looks at.
#' @noRd
features_in_use <- function(fit) {
  if (fit$hypotheses$name %in% c("halfspaces", "intervals")) {
    return(seq_along(fit$features))
  }
  fit$hypothesis[[1]]
}

hypothesis_text <- function(fit) {
  h <- fit$hypothesis
  used <- names(fit$features)[features_in_use(fit)]
  if (fit$hypotheses$name == "finite") {
    return(paste0("The fitted hypothesis is ", used, "."))
  }
  where <- switch(
    fit$hypotheses$name,
    intervals = paste(
      format_exactly(h[[1]]),
      "<",
      used,
      "<=",
      format_exactly(h[[2]])
    ),
    halfspaces = paste(
      linear_text(h / max(abs(h[-1]), 1e-300), used),
      "(rounded)"
    ),
    paste(used, if (h[[3]] == 1) ">" else "<=", format_exactly(h[[2]]))
  )
  say(
    "The fitted hypothesis predicts {fit$columns$truth} =
     {fit$labels$levels[[fit$codes[[2]]]]} where {where}.",
    where = where
  )
}

linear_text <- function(coefficients, names) {
  slopes <- paste(format_number(coefficients[-1]), names, collapse = " + ")
  paste(
    gsub(" + -", " - ", slopes, fixed = TRUE),
    ">",
    format_number(-coefficients[[1]])
  )
}

uses_unlabelled <- function(method, bound) {
  method == "decisiveness" || (method == "baseline" && bound == "thesis")
}

# Only for halfspaces may a better hypothesis exist than the one that was found.
allowance_words <- function(task) {
  setting <- paste0("approx_error = ", format_number(task$approx_error, 15))
  if (task$hypotheses$name != "halfspaces") {
    return(paste0("The labels refute ", setting, ", so nothing is certified."))
  }
  say(
    "The fitted halfspace errs more than {setting} allows, so nothing is
     certified. A better halfspace may exist."
  )
}
