# Large jobs inside the limits, which must end in proportion or be refused at
# once. Run it under `ulimit -v 6000000` to cap its memory.

source("bench/helpers.R")
set.seed(1)

job <- function(name, code) {
  start <- Sys.time()
  result <- tryCatch(
    {
      force(code)
      "done"
    },
    vouch_error_limit = function(cause) "refused"
  )
  cat(sprintf(
    "%s: %s in %.2f s\n",
    name,
    result,
    as.numeric(Sys.time() - start, units = "secs")
  ))
}

rows <- scored_rows(1e6)
rows$row <- seq_len(1e6)
for (size in c(2.5e5, 6e5)) {
  job(
    paste("certify_cutoffs(), regions:", size),
    certify_cutoffs(rows, "y", "p", regions_by(g = .data$row %% size))
  )
}
job(
  "certify_regions(), 1e6 regions",
  fit <- certify_regions(rows, "y", "p", regions_by("row"))
)
job("print() of it", utils::capture.output(print(fit)))
job("plan_labels(0.1, 0.099999)", plan_labels(0.1, 0.099999))

for (size in c(500, 2000)) {
  wide <- data.frame(
    matrix(stats::rnorm(1000 * size), 1000),
    y = c(TRUE, FALSE)
  )
  job(
    paste("Halfspaces, features:", size),
    learn_label_sets(wide, y ~ ., class_halfspaces())
  )
}

named <- data.frame(y = paste0("label", rep(1:2e4, 5)))
named$guess <- sample(named$y)
job("20,000 labels, with predict() and assess_coverage()", {
  assess_coverage(augment(certify_regions(named, "y", "guess"), named), "y")
})

con <- DBI::dbConnect(RSQLite::SQLite(), extended_types = TRUE)
few <- transform(
  rows[1:2e4, ],
  g = row %% 1600,
  day = as.Date("2024-01-01") + row %% 200
)
DBI::dbWriteTable(con, "few", few)
table <- dplyr::tbl(con, "few")
score <- function(set) {
  dplyr::collect(augment(
    certify_regions(few, "y", "p", set),
    utils::head(table, 10)
  ))
}
job("augment() in SQLite, 1,600 groups", score(regions_by("g")))
job("augment() in SQLite, 200 dates", score(regions_by("day")))
certify <- function(set) certify_regions(table, "y", "p", set)
job(
  "%in% with 20,000 values in SQLite",
  certify(regions(listed = .data$row %in% (2 * 1:2e4)))
)
job(
  "cut() with 5,000 breaks in SQLite",
  certify(regions_by(band = cut(.data$p, 0:5000 / 5000, dig.lab = 5)))
)
conditions <- lapply(1:2500, function(i) bquote(g > .(i)))
job("2,500 conditions in SQLite", certify(regions(!!!conditions)))
DBI::dbDisconnect(con)
