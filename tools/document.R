# Rewrites every generated file: Makevars, the Rcpp glue, NAMESPACE and man/.

make_list <- function(name, files) {
  files <- sort(files, method = "radix")
  paste(c(paste(name, "="), files), collapse = " \\\n  ")
}

Rcpp::compileAttributes()
# No Eigen type crosses into R, and its header would triple the compile time.
glue <- readLines("src/RcppExports.cpp")
glue <- sub("<Rcpp.h>", "<Rcpp/Lightest>", glue, fixed = TRUE)
writeLines(glue[glue != "#include <RcppEigen.h>"], "src/RcppExports.cpp")

sources <- list.files("src", "[.]cpp$", recursive = TRUE)
writeLines(
  c(
    "# Written by tools/document.R. The lists are explicit, as R asks.",
    "CXX_STD = CXX17",
    "PKG_CPPFLAGS = -I. -DEIGEN_DONT_PARALLELIZE",
    "PKG_CXXFLAGS = -pthread $(CXX_VISIBILITY)",
    "PKG_LIBS = -pthread",
    "",
    make_list("OBJECTS", sub("cpp$", "o", sources)),
    "",
    make_list("HEADERS", list.files("src", "[.]h$", recursive = TRUE)),
    "",
    "all: $(SHLIB)",
    "",
    "$(OBJECTS): $(HEADERS)"
  ),
  "src/Makevars"
)
suppressPackageStartupMessages(roxygen2::roxygenise())
