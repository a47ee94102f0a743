expect_refusal <- function(object, kind, regexp = NULL) {
  error <- testthat::expect_error(object, class = paste0("vouch_error_", kind))
  testthat::expect_s3_class(error, "vouch_error")
  if (!is.null(regexp)) {
    testthat::expect_match(gsub("\\s+", " ", conditionMessage(error)), regexp)
  }
}

# Long simulations, and sweeps over every verb, are left to `make test-all`.
skip_if_quick <- function() {
  testthat::skip_on_cran()
  testthat::skip_if(Sys.getenv("VOUCH_QUICK") == "true", "it takes long")
}

# A valid method fails in more runs than this once in a thousand seeds.
most_failures <- function(runs, delta) {
  qbinom(0.999, runs, delta)
}

expect_valid <- function(failed, delta) {
  testthat::expect_lte(sum(failed), most_failures(length(failed), delta))
}

# The same test must catch a method that is known to be wrong.
expect_invalid <- function(failed, delta) {
  testthat::expect_gt(sum(failed), most_failures(length(failed), delta))
}

expect_draws <- function(plot) {
  withr::local_pdf(NULL)
  testthat::expect_no_warning(ggplot2::ggplotGrob(plot))
}

holds_code <- function(x) {
  if (is.environment(x) || is.function(x) || typeof(x) == "externalptr") {
    return(TRUE)
  }
  parts <- c(if (is.list(x) || is.call(x)) as.list(unclass(x)), attributes(x))
  any(vapply(
    parts,
    function(part) {
      !is.character(part) && holds_code(part)
    },
    logical(1)
  ))
}

local_internal <- function(name, value, env = parent.frame()) {
  old <- get(name, asNamespace("vouch"))
  withr::defer(utils::assignInNamespace(name, old, "vouch"), env)
  utils::assignInNamespace(name, value, "vouch")
}

# A tally with a cell for each column of a matrix of units' values.
tally_of <- function(num, den = 1, metric = metric_named("error"), scale = 1) {
  num <- as.matrix(num)
  histogram <- data.frame(
    cell = c(col(num)),
    num = c(num),
    den = c(den),
    count = 1
  )
  new_tally(
    rep(nrow(num) + 0, ncol(num)),
    colSums(num),
    metric,
    histogram,
    list(cap = 1, max_weight = scale)
  )
}

limits_of <- function(tally, level = 0.05, bound = "exact") {
  bound_limits(bound_named(bound), tally, level)
}
