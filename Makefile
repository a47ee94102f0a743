# The package is built into a library of the checkout's own.
LIB := $(CURDIR)/.build/library
LOG := .build/build.log
export R_LIBS := $(LIB)$(if $(R_LIBS),:$(R_LIBS))

.PHONY: build demo test test-all test-levels test-postgres test-duckdb \
  test-spark test-sanitizers document readme lint check bench

# Folders are listed too, so that a deleted file is noticed.
SOURCES := DESCRIPTION NAMESPACE src/Makevars $(shell find R man inst) \
  $(shell find src -name '*.cpp' -o -name '*.h')

build: .build/library/vouch/DESCRIPTION

.build/library/vouch/DESCRIPTION: $(SOURCES)
	@mkdir -p "$(LIB)"
	@echo "Building vouch, which takes a few minutes. The log is $(LOG)."
	@{ Rscript tools/setup.R package && \
	  MAKEFLAGS=-j2 R CMD INSTALL --library="$(LIB)" .; } >$(LOG) 2>&1 || \
	  { cat $(LOG); exit 1; }

demo: build
	Rscript tools/demo.R

test: build
	Rscript tools/setup.R test
	VOUCH_QUICK=true Rscript tools/test.R

test-all: build
	Rscript tools/setup.R test
	Rscript tools/test.R

test-levels: build
	Rscript tools/setup.R test
	Rscript tools/mutate.R

test-postgres: build
	Rscript tools/setup.R test postgres
	bash tools/test-postgres.sh

# Needs micromamba.
test-duckdb:
	bash tools/test-duckdb.sh

# Needs Java, and SPARK_HOME at Spark 3.5 or at a pyspark 3.5 package's folder.
test-spark: build
	Rscript tools/setup.R test spark
	Rscript tools/test-engine.R spark

test-sanitizers:
	mkdir -p "$(LIB)"
	Rscript tools/setup.R package test
	bash tools/test-sanitizers.sh

readme: build
	Rscript tools/setup.R test
	Rscript -e 'knitr::knit("README.Rmd", quiet = TRUE)'

document:
	mkdir -p "$(LIB)"
	Rscript tools/setup.R package develop
	Rscript tools/document.R

lint: build
	Rscript tools/setup.R test develop
	Rscript tools/lint.R
	Rscript tools/cycles.R
	bash tools/lint-cpp.sh

check:
	mkdir -p "$(LIB)"
	Rscript tools/setup.R package test develop
	bash tools/check.sh

bench: build
	Rscript tools/setup.R test bench
	for script in bench/bench-*.R; do Rscript "$$script" || exit 1; done
	bash tools/test-duckdb.sh bench/bench-database.R duckdb
	bash tools/test-duckdb.sh bench/bench-speed.R duckdb
