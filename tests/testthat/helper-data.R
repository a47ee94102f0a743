make_people <- function(n = 3000, seed = 1) {
  withr::local_seed(seed)
  people <- data.frame(
    age = round(runif(n, 20, 90)),
    sex = sample(c("F", "M"), n, replace = TRUE),
    site = sample(1:3, n, replace = TRUE)
  )
  people$risk <- plogis((people$age - 80) / 8 + rnorm(n, sd = 0.3))
  people$died <- runif(n) < people$risk
  people
}

by_band <- function() {
  regions_by(sex, band = cut(age, c(0, 50, 70, Inf))) # nolint
}

# One region with k errors in n rows.
with_errors <- function(k, n) {
  data.frame(y = TRUE, guess = c(FALSE, TRUE), rows = c(k, n - k))
}

awkward_names <- c(
  "o'neil",
  "<b>",
  "{x}",
  "`r 1`",
  "50%_a",
  "a|b",
  "<script>",
  "s\u00ed"
)

bounds_of <- function(fit) {
  tidy(fit)[c("n", "errors", "error_lower", "error_upper", "status")]
}

printed <- function(x) {
  lines <- capture.output(print(x), if (inherits(x, "vouch_fit")) summary(x))
  gsub("\\s+", " ", paste(lines, collapse = " "))
}

holdout_of <- function(data, roles, regions) {
  given <- list(data = data, roles = roles, regions = regions, cluster_cap = 1)
  open_holdout(given)
}

label_metrics <- function() {
  of_labels <- Filter(function(metric) metric$needs != "amount", known_metrics)
  setdiff(names(of_labels), "concordance")
}

# So many cases and controls, whose risks are right at the given prevalence.
case_control_rows <- function(cases, controls, prevalence = 0.02) {
  y <- rep(c(TRUE, FALSE), c(cases, controls))
  x <- rnorm(length(y), 2 * y)
  data.frame(
    y = y,
    x = x,
    risk = plogis(qlogis(prevalence) + 2 * x - 2),
    g = ifelse(runif(length(y)) < ifelse(y, 0.7, 0.4), "a", "b")
  )
}

# A test that flags so many of the cases, and of the controls.
flagged_counts <- function(flagged, sizes) {
  data.frame(
    y = c(TRUE, FALSE, TRUE, FALSE),
    test = c(TRUE, TRUE, FALSE, FALSE),
    n = c(flagged, sizes - flagged)
  )
}
