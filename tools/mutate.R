# Drops each division of delta in turn, and fails unless a test notices each. A
# division is an arithmetic step in R/bound-levels.R, or a call to a
# level_of_*().

library(testthat)
space <- asNamespace("vouch")
defined <- vapply(
  parse("R/bound-levels.R"),
  function(x) as.character(x[[2]]),
  ""
)

# Every copy of an expression with one division replaced by what it divides.
mutants <- function(expr, arithmetic) {
  if (!is.call(expr)) {
    return(list())
  }
  name <- deparse1(expr[[1]])
  own <- if (
    startsWith(name, "level_of_") || (arithmetic && name %in% c("/", "*"))
  ) {
    stats::setNames(list(expr[[if (name == "*") 3 else 2]]), deparse1(expr))
  }
  inner <- lapply(which(vapply(as.list(expr), is.call, NA)), function(i) {
    lapply(mutants(expr[[i]], arithmetic), function(part) {
      `[[<-`(expr, i, value = part)
    })
  })
  c(own, unlist(unname(inner), recursive = FALSE))
}

put <- function(name, definition) {
  unlockBinding(name, space)
  assign(name, definition, space)
  methods <- space$.__S3MethodsTable__.
  if (exists(name, methods, inherits = FALSE)) assign(name, definition, methods)
}

passes <- function() {
  results <- as.data.frame(test_file(
    "tests/testthat/test-bound-levels.R",
    reporter = "silent",
    package = "vouch",
    load_package = "installed"
  ))
  !any(results$failed > 0 | results$error)
}

stopifnot(passes())
missed <- 0
for (name in Filter(function(name) is.function(space[[name]]), ls(space))) {
  original <- space[[name]]
  changed <- mutants(body(original), name %in% defined)
  for (i in seq_along(changed)) {
    put(name, `body<-`(original, space, value = changed[[i]]))
    survived <- passes()
    missed <- missed + survived
    cat(if (survived) "MISSED" else "caught", name, names(changed)[[i]], "\n")
  }
  put(name, original)
}
quit(status = missed > 0)
