#!/usr/bin/env bash
# Runs every test on conda-forge's current R, and then the database tests on
# DuckDB, of which Debian has no build. With an argument, runs that R script in
# their place.
set -euo pipefail

if ! command -v micromamba >/dev/null; then
  echo "This needs micromamba, to install R and DuckDB from conda-forge." >&2
  exit 1
fi

work=$PWD/.build/current
packages=$(Rscript -e 'fields <- read.dcf("DESCRIPTION", c("Imports", "LinkingTo", "Suggests"))
  names <- sub("[ (].*", "", trimws(unlist(strsplit(fields, ","))))
  cat(paste0("r-", tolower(setdiff(names, c("splines", "stats", "utils")))))')
if [ "$(cat "$work/packages" 2>/dev/null)" != "$packages" ]; then
  # shellcheck disable=SC2086
  micromamba create -y -q -p "$work/env" --override-channels -c conda-forge \
    r-base r-duckdb r-arrow $packages
  echo "$packages" >"$work/packages"
fi

# The other R's libraries and object files must stay out of this one's way.
unset R_LIBS
export R_LIBS_USER=$work/library R_LIBS_SITE=$work/library MAKEFLAGS=-j2
current() { micromamba run -p "$work/env" "$@"; }
mkdir -p "$work/library"
rm -rf "$work"/vouch/{R,man,inst}
git ls-files -co --exclude-standard DESCRIPTION NAMESPACE R inst man src |
  tar -c -T - --ignore-failed-read | tar -x --one-top-level="$work/vouch"
current R CMD INSTALL --library="$work/library" "$work/vouch" \
  >"$work/install.log" 2>&1 || { cat "$work/install.log"; exit 1; }

if [ $# -gt 0 ]; then
  current Rscript "$@"
else
  current Rscript tools/test.R
  current Rscript tools/test-engine.R duckdb
fi
