# The arguments that mean the same in every verb are checked in one place.

# The arguments that name a column.
column_arguments <- c(
  "truth",
  "estimate",
  "counts",
  "confidence",
  "cluster",
  "weights",
  "proxy"
)

#' Begin a verb on held-out rows, and check the arguments that such verbs share
#'
#' @param ... The verb's dots, which must be empty.
#' @param .needs What its method needs of a sample; see [check_need()].
#' @param verb The environment of the verb.
#' @return A list of those that it has: the `data`, the `regions`, `cluster_cap`
#'   and `max_weight`; the `roles`, a list of quosures; whether the weights were
#'   `estimated`; how to `use` the estimate, for [read_outcome()]; `adjust`;
#'   its `needs`; and the `kind` of sampling, with what that has `held`.
#' @noRd
shared_arguments <- function(..., .needs = NULL, verb = rlang::caller_env()) {
  local_call(verb)
  if (any(c("cluster_cap", "max_weight") %in% ...names())) {
    check_need(.needs, "alike")
  }
  check_no_dots(..., .verb = rlang::frame_fn(verb))
  value <- function(name) get0(name, verb, inherits = FALSE)
  has <- function(name) rlang::env_has(verb, name)
  check_shared_numbers(verb, value, has)
  if (eval(quote(missing(data)), verb)) {
    check_data()
  }
  roles <- lapply(
    rlang::set_names(Filter(has, column_arguments)),
    function(name) {
      rlang::eval_bare(rlang::expr(rlang::enquo(!!as.symbol(name))), verb)
    }
  )
  estimated <- has("weights") &&
    rlang::quo_is_call(roles$weights, "estimated", 1)
  if (estimated) {
    roles$weights <- rlang::as_quosure(
      rlang::call_args(roles$weights)[[1]],
      rlang::quo_get_env(roles$weights)
    )
  }
  given <- list(
    data = value("data"),
    needs = .needs,
    regions = force_regions(value("regions")),
    cluster_cap = if (has("cluster_cap")) value("cluster_cap") else 1,
    max_weight = value("max_weight"),
    roles = roles,
    estimated = estimated,
    adjust = if (has("adjust")) {
      check_choice(value("adjust"), c("all", "regions", "none"), arg = "adjust")
    },
    use = lapply(
      rlang::set_names(c("event", "threshold", "probability")),
      value
    )
  )
  given <- with_sampling_kind(given, value)
  traits <- sampling_traits(list(kind = given$kind))
  check_need(.needs, if (is_lazy(given$data)) "rows")
  check_need(.needs, if (!traits$independent) "independent", traits)
  given
}

#' @param value,has Functions of the name of one of the verb's arguments.
#' @inheritParams shared_arguments
#' @noRd
check_shared_numbers <- function(verb, value, has) {
  # The target of a loss of the user's own is on that loss's scale.
  unset <- is.null(value("alpha")) &&
    is.null(formals(rlang::frame_fn(verb))$alpha)
  if (!unset && !inherits(value("metric"), "vouch_metric")) {
    check_rate(value("alpha"), arg = "alpha")
  }
  if (has("delta")) {
    check_delta(value("delta"))
  }
  # A baseline may have a threshold of its own.
  if (has("threshold") && !has("baseline")) {
    check_threshold(value("threshold"), value("probability"), "threshold")
  }
}

#' @inheritParams open_sampling
#' @return `given`, as the one kind of sampling that it declares would have it.
#' @noRd
with_sampling_kind <- function(given, value) {
  opened <- lapply(rlang::set_names(sampling_kinds), function(kind) {
    open_sampling(list(kind = kind), given, value)
  })
  opened <- Filter(Negate(is.null), opened)
  if (length(opened) > 1) {
    traits <- lapply(names(opened), function(x) sampling_traits(list(kind = x)))
    refuse_combination(
      traits[[2]]$name,
      sub("^A", "a", traits[[1]]$name),
      squish(traits[[2]]$why)
    )
  }
  if (length(opened) == 0) given else c(opened[[1]], kind = names(opened))
}
