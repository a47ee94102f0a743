# Shared by the benchmarks, which run from the top of the checkout.

suppressPackageStartupMessages(library(vouch))
options(cli.progress_show_after = Inf, width = 120)

seconds <- function(work) {
  gc()
  start <- Sys.time()
  work()
  as.numeric(Sys.time() - start, units = "secs")
}

# Runs both in turn, and reports the medians.
race <- function(name, ours, baseline, rounds = 5) {
  times <- replicate(rounds, c(seconds(ours), seconds(baseline)))
  times <- apply(times, 1, stats::median)
  cat(sprintf(
    "%s: %.3f s, baseline %.3f s, ratio %.3f\n",
    name,
    times[[1]],
    times[[2]],
    times[[1]] / times[[2]]
  ))
}

report <- function(name, value) {
  cat(sprintf("%s: %.4f\n", name, value))
}

dataset <- function(name, package) {
  as.data.frame(get(utils::data(list = name, package = package)))
}

labelled <- function(rows, label, drop) {
  cbind(rows[setdiff(names(rows), drop)], label)
}

# A glm on a quarter of the rows scores a held-out half and a fresh quarter.
scored_parts <- function(rows, seed) {
  set.seed(seed)
  part <- sample(rep_len(c("train", "holdout", "holdout", "fresh"), nrow(rows)))
  model <- suppressWarnings(
    stats::glm(label ~ ., stats::binomial, rows[part == "train", ])
  )
  rows$p <- suppressWarnings(predict(model, rows, type = "response"))
  split(rows, part)
}

scored_rows <- function(n) {
  rows <- data.frame(p = stats::rbeta(n, 0.15, 0.15))
  rows$y <- as.integer(stats::runif(n) < rows$p)
  rows$group <- sprintf("g%03d", 1:100)[sample.int(100, n, replace = TRUE)]
  rows
}

# Twenty features, of which three drive the model's score.
wide_rows <- function(n) {
  rows <- as.data.frame(
    replicate(20, stats::rnorm(n), simplify = FALSE),
    col.names = paste0("x", 1:20)
  )
  rows$p <- stats::plogis(2 * rows$x1 + rows$x2 - rows$x3)
  rows$y <- stats::runif(n) < rows$p
  rows
}

# A column of probabilities for each label, and a true label drawn from them.
many_labels <- function(n, labels) {
  odds <- matrix(stats::rexp(n * labels)^6, n)
  rows <- as.data.frame(odds / rowSums(odds))
  rows$y <- names(rows)[max.col(odds / stats::rexp(n * labels), "first")]
  rows
}

# Runs a script again: under the last release, and then under the installed
# package. It is true in those runs, which do the work. The release is built
# from its commit, so this needs the repository's history.
in_each_version <- function(script, first = NULL, commit = "7407271") {
  if ("child" %in% commandArgs(TRUE)) {
    cat("vouch", format(utils::packageVersion("vouch")), "\n")
    return(TRUE)
  }
  library <- file.path(".build", paste0("released-", getRversion()))
  if (!dir.exists(file.path(library, "vouch"))) {
    folder <- tempfile()
    archive <- tempfile()
    dir.create(library, recursive = TRUE, showWarnings = FALSE)
    system2("git", c("archive", "-o", archive, commit))
    utils::untar(archive, exdir = folder)
    utils::install.packages(
      folder,
      library,
      NULL,
      type = "source",
      quiet = TRUE
    )
  }
  for (own in list(library, NULL)) {
    paths <- paste(c(own, .libPaths()), collapse = .Platform$path.sep)
    system2(
      file.path(R.home("bin"), "Rscript"),
      c(script, first, commandArgs(TRUE), "child"),
      env = paste0("R_LIBS=", paths)
    )
  }
  FALSE
}
