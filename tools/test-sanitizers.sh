#!/usr/bin/env bash
# Runs the tests on a build with AddressSanitizer and UBSan. Any finding aborts.
set -euo pipefail

work=$PWD/.build/sanitizers
rm -rf "$work"
mkdir -p "$work/library"
checks="-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all"
echo "CXX17FLAGS = -O1 -g1 -D_GLIBCXX_ASSERTIONS $checks
LDFLAGS = $checks" >"$work/Makevars"

(cd "$work" && R CMD build --no-build-vignettes "$OLDPWD")
R_MAKEVARS_USER=$work/Makevars MAKEFLAGS=-j2 \
  R CMD INSTALL --no-test-load --library="$work/library" "$work"/vouch_*.tar.gz

# R itself is not built with the checks, so their runtime must load first. R
# frees little at exit, so leaks are not reported.
LD_PRELOAD="$(g++ -print-file-name=libasan.so) $(g++ -print-file-name=libstdc++.so)" \
  ASAN_OPTIONS=detect_leaks=0 R_LIBS=$work/library:${R_LIBS:-} \
  Rscript tools/test.R
