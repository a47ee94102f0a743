# Makes wrong edits one at a time, and reports those that no test notices. It
# tries every dropped share of delta, and a random sample of the other edits. It
# fails if a share survives, or more than a tenth of all.
# Usage: Rscript tools/mutate.R [how many others] [seed] [pattern for labels]

library(testthat)
library(vouch)
source("tools/mutants.R")
chosen <- c("150", "3", "")
given <- commandArgs(trailingOnly = TRUE)
chosen[seq_along(given)] <- given
space <- asNamespace("vouch")
root <- getwd()
# A mutant that the quickest tests miss for so long is counted as a survivor.
most_seconds <- 45

put <- function(name, definition) {
  unlockBinding(name, space)
  assign(name, definition, space)
  methods <- space$.__S3MethodsTable__.
  if (exists(name, methods, inherits = FALSE)) assign(name, definition, methods)
}

# Runs in a child process, which may hang or crash. NULL stands for either.
apart <- function(code, seconds) {
  job <- parallel::mcparallel(code, silent = TRUE)
  found <- parallel::mccollect(job, wait = FALSE, timeout = seconds)
  if (is.null(found)) {
    tools::pskill(job$pid, tools::SIGKILL)
    suppressWarnings(parallel::mccollect(job))
  }
  found[[1]]
}

passes <- function(test) {
  reporter <- SilentReporter$new()
  suppressMessages(with_reporter(reporter, eval(test$code, test$env)))
  bad <- paste0("expectation_", c("failure", "error", "warning"))
  !any(vapply(reporter$expectations(), inherits, NA, bad))
}

read_tests <- function(file, helpers) {
  env <- new.env(parent = helpers)
  code <- as.list(parse(file))
  is_test <- vapply(code, function(x) "test_that" %in% all.names(x), NA)
  lapply(code[!is_test], eval, env)
  lapply(code[is_test], function(x) list(code = x, env = env, file = file))
}

# Which of some functions a test calls, and how long it takes.
profile_test <- function(test, names) {
  called <- new.env()
  for (name in names) {
    noted <- bquote({
      assign(.(name), TRUE, .(called))
      .(body(space[[name]]))
    })
    put(name, `body<-`(space[[name]], space, value = noted))
  }
  seconds <- system.time(ok <- passes(test))[["elapsed"]]
  list(ok = ok, seconds = seconds, calls = ls(called))
}

load_mutated_core <- function(mutant) {
  # A child that crashes takes the temporary folder with it.
  folder <- file.path(root, ".build", paste0("mutant-", Sys.getpid()))
  dir.create(folder)
  file.copy(file.path(root, "src"), folder, recursive = TRUE, copy.date = TRUE)
  writeLines(mutant$lines, file.path(folder, mutant$file))
  withr::local_dir(file.path(folder, "src"))
  built <- tools::Rcmd(
    c("SHLIB", "-o", "vouch.so", "RcppExports.cpp"),
    stdout = FALSE,
    stderr = FALSE
  )
  if (built == 0) {
    routines <- getDLLRegisteredRoutines(dyn.load(normalizePath("vouch.so")))
    for (name in names(routines$.Call)) {
      put(name, routines$.Call[[name]])
    }
  }
  unlink(folder, recursive = TRUE)
  built == 0
}

try_mutant <- function(mutant, tests, profiles) {
  tempdir(check = TRUE)
  if (is.null(mutant$lines)) {
    put(mutant$name, `body<-`(space[[mutant$name]], space, value = mutant$body))
  } else if (!load_mutated_core(mutant)) {
    return("unbuilt")
  }
  reaches <- vapply(profiles, function(x) any(grepl(mutant$reach, x$calls)), NA)
  seconds <- vapply(profiles, `[[`, 0, "seconds")
  # The tests of the bounds, and of the file itself, are the likeliest to see
  # it.
  own <- paste0(
    "bound-(levels|formulas)|",
    sub("[.].*", "", basename(mutant$file))
  )
  near <- grepl(own, vapply(tests, `[[`, "", "file"))
  sorted <- intersect(order(seconds / ifelse(near, 10, 1)), which(reaches))
  for (i in sorted[cumsum(seconds[sorted]) <= most_seconds]) {
    if (!passes(tests[[i]])) {
      return("caught")
    }
  }
  "MISSED"
}

mutants <- c(r_mutants(space), cpp_mutants())
shares <- vapply(mutants, `[[`, NA, "share")
cat(sum(shares), "shares of delta, and", sum(!shares), "other edits\n")
set.seed(as.integer(chosen[[2]]))
others <- utils::head(sample(which(!shares)), as.integer(chosen[[1]]))
mutants <- mutants[sort(c(which(shares), others))]
mutants <- Filter(function(x) grepl(chosen[[3]], x$label), mutants)

setwd("tests/testthat")
Sys.setenv(NOT_CRAN = "true", TESTTHAT = "true", TESTTHAT_EDITION = "3")
options("rlang:::disable_trace_capture" = TRUE)
helpers <- new.env(parent = space)
invisible(lapply(Sys.glob("helper-*.R"), sys.source, helpers))
slow <- "-(report|manual|term|input|fit|format|sql|write)"
files <- grep(slow, Sys.glob("test-*.R"), value = TRUE, invert = TRUE)
tests <- unlist(lapply(files, read_tests, helpers), recursive = FALSE)
watched <- grep(
  paste(unique(vapply(mutants, `[[`, "", "reach")), collapse = "|"),
  utils::lsf.str(space),
  value = TRUE
)
profiles <- parallel::mclapply(
  tests,
  profile_test,
  watched,
  mc.preschedule = FALSE
)
usable <- vapply(profiles, `[[`, NA, "ok")
for (test in tests[!usable]) {
  cat("Left out, as it fails with no edit:", deparse(test$code)[[1]], "\n")
}
tests <- tests[usable]
profiles <- profiles[usable]

results <- unlist(parallel::mclapply(
  mutants,
  mc.preschedule = FALSE,
  function(mutant) {
    result <- c(
      apart(try_mutant(mutant, tests, profiles), 3 * most_seconds),
      "crashed"
    )[[1]]
    cat(sprintf("%s %s\n", result, substr(mutant$label, 1, 150)))
    result
  }
))
print(table(results))
missed <- results == "MISSED"
cat(sprintf(
  "%d of %d were caught\n",
  sum(results %in% c("caught", "crashed")),
  sum(results != "unbuilt")
))
quit(
  status = any(missed & vapply(mutants, `[[`, NA, "share")) ||
    mean(missed) > 0.1
)
