# Sentences on how many more labels would settle what is undecided.

#' @return A sentence on what `n_needed` is.
#' @noRd
needed_note <- function(fit) {
  say(
    if (fit$method == "anytime") {
      "n_needed is the total {size} that would decide a region with {chance}
       power, if its estimate is right; add rows with update()."
    } else {
      "n_needed is the {size} of a fresh sample that would decide a region with
       {chance} power, if its estimate is right. Adding rows to this sample
       would void the guarantee."
    },
    chance = if (is.null(fit$power)) "80%" else "about 50%",
    size = if (is.null(fit$columns$cluster)) "n" else "number of clusters"
  )
}

#' What would settle the undecided rows of a table
#'
#' @param about A named list of character vectors that name those rows.
#' @param counted A character vector that says what `needed` counts.
#' @return A list for [next_steps()].
#' @noRd
settling_steps <- function(fit, about, counted, now, needed, rows = NULL) {
  if (all(is.na(needed))) {
    return(list(
      advice = say(
        "This method gives no estimate of the rows needed. A new attempt needs
         a fresh sample: adding rows to this one would void the guarantee."
      )
    ))
  }
  spell <- function(x) replace(format_count(x), is.infinite(x), "none would do")
  list(
    advice = say(
      if (fit$method == "anytime") {
        "This fit may be topped up. These totals would settle each {chance}, if
         its estimate is right."
      } else {
        "A fresh sample with this many rows in the region would settle each
         {chance}, if its estimate is right. Adding rows to the present sample
         would void the guarantee."
      },
      chance = if (is.null(fit$power)) "four times in five" else "half the time"
    ),
    table = drop_empty_columns(c(
      about,
      list(
        counting = if (any(counted != "rows")) counted,
        now = format_count(now),
        needed = spell(needed),
        "rows needed" = if (any(counted != "rows")) spell(rows)
      )
    ))
  )
}
