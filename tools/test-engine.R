# Runs the database tests on another engine than SQLite.
# Usage: Rscript tools/test-engine.R postgres|duckdb|spark

connect_spark <- function() {
  if (!nzchar(Sys.getenv("SPARK_HOME"))) {
    stop("Set SPARK_HOME to Spark 3.5, or to a pyspark 3.5 package's folder.")
  }
  Sys.setenv(SPARK_LOCAL_IP = "127.0.0.1")
  config <- sparklyr::spark_config()
  config$sparklyr.connect.enablehivesupport <- FALSE
  config$spark.ui.enabled <- "false"
  config$spark.sql.shuffle.partitions <- 2
  config$spark.sql.warehouse.dir <- tempfile()
  withr::with_dir(tempdir(), {
    sparklyr::spark_connect(
      "local[2]",
      spark_home = Sys.getenv("SPARK_HOME"),
      config = config
    )
  })
}

# Debian builds only the older of the two drivers.
connect_postgres <- function() {
  if (nzchar(system.file(package = "RPostgres"))) {
    return(DBI::dbConnect(RPostgres::Postgres()))
  }
  con <- DBI::dbConnect(
    RPostgreSQL::PostgreSQL(),
    host = Sys.getenv("PGHOST"),
    port = Sys.getenv("PGPORT"),
    dbname = "postgres",
    user = "vouch",
    password = Sys.getenv("PGPASSWORD")
  )
  # dbplyr warns once that this driver's interface is old.
  suppressWarnings(dplyr::tbl(con, dbplyr::sql("SELECT 1 AS x")))
  con
}

engine <- commandArgs(trailingOnly = TRUE)
options(
  vouch.test_connection = switch(
    engine,
    postgres = connect_postgres(),
    duckdb = DBI::dbConnect(duckdb::duckdb()),
    spark = connect_spark()
  )
)
# The connection lives in this process.
Sys.setenv(TESTTHAT_PARALLEL = "false")
only <- "check-|certificate|database|^sql"
source("tools/test.R")
