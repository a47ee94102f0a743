# A source owns its sampling: a plain list, whose `kind` says how the rows were
# drawn. With no kind they are independent units, for which these are the
# defaults. Any other kind has its methods in `R/sampling-<kind>.R`. What it
# needs only while fitting is `held`, and no fit keeps that.

sampling_kinds <- c("survey", "population", "judge", "case_control")

# Each row is a unit, and counts once.
plain_sampling <- list(cap = 1, max_weight = 1, out_of_fold = FALSE)

#' @return An object on which the methods of a sampling's kind are found.
#' @noRd
kind_of <- function(sampling) {
  kind <- list()
  class(kind) <- c(
    sprintf("vouch_%s_sampling", sampling$kind),
    "vouch_sampling"
  )
  kind
}

#' @param name A string that names the kind in a refusal.
#' @param independent A flag: are its units independent draws, which can be
#'   split, ranked against a future one, or added to?
#' @param proved A flag: can a limit on it be more than approximate?
#' @param finite A flag: is there a most that could ever be sampled?
#' @param by_outcome A flag: were its rows chosen by their truth?
#' @param roles,methods Character vectors: those that it cannot be used with.
#' @param why A sentence that gives the reason.
#' @param instead A sentence for where a verb needs independent units.
#' @noRd
new_sampling_traits <- function(
  name = "A sample",
  independent = TRUE,
  proved = TRUE,
  finite = FALSE,
  by_outcome = FALSE,
  roles = NULL,
  methods = NULL,
  why = NULL,
  instead = NULL
) {
  mget(names(formals()))
}

#' @return A list from [new_sampling_traits()].
#' @noRd
sampling_traits <- function(sampling) {
  UseMethod("sampling_traits", kind_of(sampling))
}

#' See whether a call declares this kind of sampling
#'
#' @param given A list as from [shared_arguments()].
#' @param value A function that gives one of the verb's arguments by its name.
#' @return `NULL` if it does not. Else `given`, with what is to be `held`. A
#'   `weight` among that has a value for each row of the data.
#' @noRd
open_sampling <- function(sampling, given, value) {
  UseMethod("open_sampling", kind_of(sampling))
}

#' Refuse a table that cannot be a sample of this kind
#'
#' @param holdout A list from [new_holdout()].
#' @noRd
check_sampling <- function(sampling, holdout) {
  UseMethod("check_sampling", kind_of(sampling))
}

#' Learn what must wait until the rows and their outcome are read
#'
#' @param read A list of the `source`, its `outcome` and its `layers`.
#' @param specs The specs whose values the rows hold beside those of the
#'   metrics.
#' @return The same list. Its source may hold `everyone`: the `source` of all
#'   the rows that it speaks of, and their `sizes` in each region.
#' @noRd
settle_sampling <- function(sampling, read, specs, na_rm) {
  UseMethod("settle_sampling", kind_of(sampling))
}

#' @param sampling The source's own; or for a guide, that of the held-out rows.
#' @return The source, for a verb whose regions play no part in that.
#' @noRd
settled_source <- function(source, outcome, sampling = source$sampling) {
  read <- list(source = source, outcome = outcome)
  settle_sampling(sampling, read, NULL, FALSE)$source
}

#' @inheritParams tally_values
#' @return `NULL`, or a list with an entry for each cell: what its bound needs
#'   to know beyond a histogram of independent units.
#' @noRd
design_cells <- function(sampling, source, parts, codes, size, metric) {
  UseMethod("design_cells", kind_of(sampling))
}

#' @return A list: the code of the `unit` that each row is summed in, or `NULL`
#'   where each stands alone; and the `cap` on the rows that a unit counts for.
#' @noRd
clusters_of <- function(sampling, source) {
  UseMethod("clusters_of", kind_of(sampling))
}

#' @return An integer vector: the code of the unit that each row was drawn in.
#'   It is `NULL` where each row was drawn alone.
#' @noRd
drawn_units <- function(sampling, source) {
  UseMethod("drawn_units", kind_of(sampling))
}

#' @inheritParams bound_of
#' @param metric A metric, with the name of the `bound` that independent units
#'   would get.
#' @return A list from [bound_named()].
#' @noRd
own_bound <- function(sampling, source, metric, ...) {
  UseMethod("own_bound", kind_of(sampling))
}

#' @param bounds A list with the bound of each of a fit's metrics.
#' @return A character vector from [caution()], or `NULL`.
#' @noRd
check_bounds <- function(sampling, bounds, layers) {
  UseMethod("check_bounds", kind_of(sampling))
}

#' @return A list of text. The `condition` that a guarantee begins with, and the
#'   `scope` that it ends with; what it `assumes`, in place of independent
#'   units, and what it assumes `too`; an `alert`, a note to `lead` with, and
#'   other `notes`; the cases that a rate is `among`; a word for `everyone` that
#'   a share is of, if not the rows; and a list of `settings`.
#' @noRd
describe_sampling <- function(sampling, fit) {
  UseMethod("describe_sampling", kind_of(sampling))
}

#' @export
sampling_traits.vouch_sampling <- function(sampling) {
  new_sampling_traits()
}

#' @export
check_sampling.vouch_sampling <- function(sampling, holdout) {
  invisible()
}

#' @export
design_cells.vouch_sampling <- function(sampling, ...) {
  NULL
}

#' @export
clusters_of.vouch_sampling <- function(sampling, source) {
  list(unit = source$unit, cap = sampling$cap)
}

#' @export
drawn_units.vouch_sampling <- function(sampling, source) {
  source$unit
}

#' @export
check_bounds.vouch_sampling <- function(sampling, bounds, layers) {
  NULL
}

#' @export
describe_sampling.vouch_sampling <- function(sampling, fit) {
  NULL
}

#' @param x A holdout, a source or a fit.
#' @noRd
is_independent <- function(x) {
  sampling_traits(x$sampling)$independent
}

#' @param columns A named list: the column that plays each part.
#' @noRd
is_censored <- function(columns) {
  !is.null(columns$followed)
}

#' @inheritParams is_censored
#' @return A flag: are the rows free of clusters and weights?
#' @noRd
is_plain <- function(columns) {
  is.null(columns$cluster) && is.null(columns$weights)
}

#' @return A flag: is a source of two strata, as in `R/tally-strata.R`?
#' @noRd
has_strata <- function(source) {
  !is.null(source$sampling$held[["strata"]])
}

#' @inheritParams is_independent
#' @return A flag: are regions that share no row independent of each other?
#' @noRd
are_apart <- function(x) {
  is_independent(x) && is.null(x$columns$cluster)
}

#' @inheritParams is_independent
#' @param method A string: a method in place of the one that the verb asked for.
#' @return The method that the rows allow.
#' @noRd
method_of <- function(x, method = NULL) {
  proved <- sampling_traits(x$sampling)$proved && !is_censored(x$columns)
  if (proved) method %||% x$sampling$method %||% "exact" else "approximate"
}

#' @param now,before The samplings of a batch of rows and of any earlier ones.
#' @return What a fit keeps of them.
#' @noRd
kept_sampling <- function(now, before) {
  now[c("held", "method")] <- NULL
  if (!is.null(before)) {
    clusters <- c(now$clusters, before$clusters)
    now$clusters <- if (length(clusters) == 2) sum(clusters)
  }
  now
}

#' @param read A list of a `source`, its `outcome` and its `layers`.
#' @param held A named list of more that its sampling is to hold.
#' @return The same list.
#' @noRd
with_held <- function(read, held) {
  read$source$sampling$held[names(held)] <- held
  read
}
