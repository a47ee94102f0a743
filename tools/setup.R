# Installs what the named groups need and the machine lacks: Debian's builds
# where apt is usable, else CRAN's sources, into the first library on the path.
# Usage: Rscript tools/setup.R package test

declared <- function(fields) {
  entries <- trimws(unlist(strsplit(read.dcf("DESCRIPTION", fields), ",")))
  least <- ifelse(grepl(">=", entries), gsub(".*>= *|[)]", "", entries), "0.0")
  stats::setNames(least, sub("[ (].*", "", entries))
}

any_version <- function(...) {
  stats::setNames(rep("0.0", ...length()), c(...))
}

# Programs are named by their command, with their Debian package as the value.
groups <- list(
  package = list(
    r = c(declared(c("Imports", "LinkingTo")), any_version("MASS")),
    programs = c("g++" = "r-base-dev")
  ),
  test = list(r = declared("Suggests"), programs = c(pandoc = "pandoc")),
  develop = list(
    r = any_version("roxygen2", "lintr", "codetools"),
    programs = c(
      "clang-format" = "clang-format",
      "clang-tidy" = "clang-tidy",
      qpdf = "qpdf"
    )
  ),
  postgres = list(
    r = any_version("RPostgreSQL"),
    programs = c(pg_createcluster = "postgresql")
  ),
  spark = list(
    # Debian lacks sparklyr, and its httr spares building curl from source.
    r = any_version("httr", "openssl", "sparklyr"),
    programs = c(java = "default-jre-headless")
  ),
  bench = list(
    r = any_version(
      "FNN",
      "rpart",
      "tidyr",
      "sp",
      "calibrationband",
      "riskRegression"
    )
  )
)

lacking <- function(wanted) {
  have <- vapply(
    names(wanted),
    function(name) {
      nzchar(system.file(package = name)) &&
        utils::packageVersion(name) >= wanted[[name]]
    },
    logical(1)
  )
  unique(names(wanted)[!have])
}

apt_install <- function(packages) {
  if (length(packages) == 0 || !nzchar(Sys.which("apt-get"))) {
    return(invisible())
  }
  root <- Sys.info()[["effective_user"]] == "root"
  apt <- paste(
    if (!root) "sudo -n",
    "env DEBIAN_FRONTEND=noninteractive apt-get"
  )
  if (system(paste(apt, "update -qq")) != 0) {
    return(invisible())
  }
  known <- intersect(packages, system2("apt-cache", "pkgnames", stdout = TRUE))
  system(paste(
    apt,
    "install -y -qq --no-install-recommends",
    paste(known, collapse = " ")
  ))
}

chosen <- unname(groups[commandArgs(trailingOnly = TRUE)])
wanted <- unlist(lapply(chosen, `[[`, "r"))
programs <- unlist(lapply(chosen, `[[`, "programs"))
absent <- function() programs[!nzchar(Sys.which(names(programs)))]

apt_install(c(sprintf("r-cran-%s", tolower(lacking(wanted))), absent()))
if (length(lacking(wanted)) > 0) {
  if (identical(getOption("repos")[["CRAN"]], "@CRAN@")) {
    utils::chooseCRANmirror(ind = 1, local.only = TRUE)
  }
  utils::install.packages(lacking(wanted), Ncpus = 2)
}
if (length(lacking(wanted)) > 0) {
  stop("Could not install: ", toString(lacking(wanted)), call. = FALSE)
}
if (length(absent()) > 0) {
  message("Not on the PATH, so install by hand: ", toString(names(absent())))
}
