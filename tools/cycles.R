# Fails if any files of R/ depend on each other, and prints the largest cycle.
# A file depends on another if it uses a name that the other defines.

files <- list.files("R", full.names = TRUE)
code <- lapply(stats::setNames(files, basename(files)), parse)
assignments <- lapply(code, Filter, f = function(x) {
  is.call(x) && identical(x[[1]], quote(`<-`))
})
defined <- lapply(assignments, vapply, function(x) as.character(x[[2]]), "")
used <- lapply(assignments, function(statements) {
  unlist(lapply(statements, function(x) {
    codetools::findGlobals(as.function(list(x[[3]])))
  }))
})

twice <- unlist(defined)[duplicated(unlist(defined))]
reaches <- sapply(defined, function(names) {
  vapply(used, function(uses) any(uses %in% names), NA)
})
diag(reaches) <- TRUE
direct <- reaches
for (step in seq_len(ceiling(log2(length(files))))) {
  reaches <- reaches %*% reaches > 0
}
together <- reaches & t(reaches)
largest <- names(which(together[which.max(rowSums(together)), ]))

cat(
  "The largest cycle among",
  length(files),
  "files has",
  length(largest),
  "\n"
)
for (file in largest[length(largest) > 1]) {
  for (other in setdiff(largest[direct[file, largest]], file)) {
    cat(
      file,
      "uses",
      other,
      toString(intersect(used[[file]], defined[[other]])),
      "\n"
    )
  }
}
if (length(twice) > 0) {
  cat("Defined twice:", twice, "\n")
}
quit(status = length(largest) > 1 || length(twice) > 0)
