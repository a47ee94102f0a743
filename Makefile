# The package is built into a library of the checkout's own.
LIB := $(CURDIR)/.build/library
export R_LIBS := $(LIB)$(if $(R_LIBS),:$(R_LIBS))

.PHONY: demo test build document lint check bench

build:
	mkdir -p "$(LIB)"
	Rscript tools/setup.R package
	MAKEFLAGS=-j2 R CMD INSTALL --library="$(LIB)" .

demo: build
	Rscript tools/demo.R

test: build
	Rscript tools/setup.R test
	Rscript tools/test.R

document:
	mkdir -p "$(LIB)"
	Rscript tools/setup.R package develop
	Rscript tools/document.R

lint: build
	Rscript tools/setup.R test develop
	Rscript tools/lint.R
	bash tools/lint-cpp.sh

check:
	mkdir -p "$(LIB)"
	Rscript tools/setup.R package test develop
	bash tools/check.sh

bench: build
	Rscript tools/setup.R test bench
	for script in bench/bench-*.R; do Rscript "$$script" || exit 1; done
