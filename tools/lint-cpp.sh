#!/usr/bin/env bash
# Checks our C++: its format, the compiler's warnings and clang-tidy's.
set -euo pipefail

ours() { find src -name "$1" ! -name 'RcppExports*' | sort; }

ours '*.cpp' | xargs clang-format --dry-run --Werror
ours '*.h' | xargs clang-format --dry-run --Werror

flags=(-std=c++17 -Isrc -DNDEBUG -Wall -Wextra -Wpedantic -Wshadow -Werror)
while read -r folder; do
  flags+=(-isystem "$folder")
done < <(Rscript -e 'writeLines(c(R.home("include"),
  file.path(find.package(c("Rcpp", "RcppEigen")), "include")))')

ours '*.cpp' | xargs -P2 -n1 g++ "${flags[@]}" -O1 -c -o /dev/null
ours '*.cpp' | xargs -P2 -I{} clang-tidy --quiet {} -- "${flags[@]}"
