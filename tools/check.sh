#!/usr/bin/env bash
# R CMD check --as-cran without the network. A note fails it too.
set -euo pipefail

source=$PWD
work=$source/.build/check
rm -rf "$work"
mkdir -p "$work/repository/src/contrib"
cd "$work"

# An empty local repository stands in for the ones that the check would ask.
touch repository/src/contrib/PACKAGES
echo "options(repos = c(CRAN = 'file://$work/repository'))" >profile.R
export R_PROFILE_USER=$work/profile.R MAKEFLAGS=-j2
export _R_CHECK_CRAN_INCOMING_REMOTE_=false _R_CHECK_SYSTEM_CLOCK_=false
# Debugging and local symbols are not the package's size. The check reads the
# global ones.
export _R_SHLIB_STRIP_=true R_STRIP_SHARED_LIB='strip -S -x'

R CMD build "$source"
R CMD check --as-cran --no-manual vouch_*.tar.gz
grep -qx 'Status: OK' vouch.Rcheck/00check.log
