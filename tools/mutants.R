# The wrong edits that tools/mutate.R tries, in the code that decides a limit or
# a status.

decisive_r <- c(
  Sys.glob("R/bound*.R"),
  sprintf(
    "R/%s.R",
    c(
      "claim",
      "status",
      "status-void",
      "search",
      "search-misses",
      "threshold-search",
      "discover-test",
      "monitor-bets",
      "table-bins",
      "tally-censored",

      "tally-statistics",
      "sampling",
      "sampling-survey",
      "tally-units"
    )
  )
)

# These functions of those files give only advice, warnings or a choice among
# results that are all certified.
advisory <- paste(
  "needed",
  "^check_",
  "rows_for_units",
  "has_no_skill",
  "_worth$",
  "plainly_differ",
  "chain_starts",
  "just_below",
  "stakes_for",
  "asking_",
  "_table$",
  "_columns$",
  sep = "|"
)

# Each C++ file, with a pattern for the R functions that reach it.
decisive_cpp <- c(
  "bounds/approximate" = "cpp_approximate_",
  "bounds/band" = "cpp_band_level",
  "bounds/betting" = "cpp_(betting_limits|log_wealth)",
  "bounds/binomial" = "cpp_(exact|unequal|anytime|bernst|binomial|conformal)",
  "bounds/gaffke" = "cpp_gaffke_",
  "bounds/hypergeometric" = "cpp_(population_limits|fisher_p_values)",
  "bounds/judge" = "cpp_judged_limits",
  "bounds/sample" = "cpp_(gaffke_|describe_units)",
  "bounds/staircase" = "cpp_staircase",
  "bounds/strata" = "cpp_strata_limits",
  "bounds/stepwise" = "cpp_test_chains",
  "bounds/tail" = "cpp_(exponential_tail|gaffke_)",
  "scores/censoring" = "cpp_(censor|allow_for_censoring)"
)

opposites <- c(
  min = "max",
  max = "min",
  pmin = "pmax",
  pmax = "pmin",
  any = "all",
  all = "any",
  "<" = "<=",
  "<=" = "<",
  ">" = ">=",
  ">=" = ">",
  "==" = "!=",
  "!=" = "=="
)

# Every copy of an expression with one wrong edit, named by that edit.
wrong_calls <- function(expr, shares) {
  if (!is.call(expr)) {
    return(list())
  }
  name <- deparse1(expr[[1]])
  edit <- function(into, how) {
    stats::setNames(list(into), paste0(how, ": ", deparse1(expr)))
  }
  dividing <- startsWith(name, "level_of_") || (shares && name %in% c("/", "*"))
  own <- if (name == "level_of_a_sign") {
    if (length(expr) > 1) edit(expr[1], "no share")
  } else if (dividing) {
    edit(expr[[if (name == "*") 3 else 2]], "no share")
  } else if (name %in% names(opposites)) {
    edit(`[[<-`(expr, 1, as.symbol(opposites[[name]])), opposites[[name]])
  } else if (name == "sqrt") {
    edit(expr[[2]], "no root")
  } else if (name %in% c("+", "-", "*", "/") && length(expr) == 3) {
    edit(expr[[2]], "no last term")
  }
  inner <- lapply(which(vapply(as.list(expr), is.call, NA)), function(i) {
    lapply(wrong_calls(expr[[i]], shares), function(part) {
      `[[<-`(expr, i, value = part)
    })
  })
  c(own, unlist(unname(inner), recursive = FALSE))
}

# Each mutant has a `label`, a pattern for the functions that a test must
# `reach` to see it, its `file`, and its new `body` or `lines`.
r_mutants <- function(space) {
  unlist(
    recursive = FALSE,
    lapply(Sys.glob("R/*.R"), function(file) {
      defined <- Filter(
        function(x) rlang::is_call(x, "<-"),
        as.list(parse(file))
      )
      names <- vapply(defined, function(x) as.character(x[[2]]), "")
      unlist(
        recursive = FALSE,
        lapply(names, function(name) {
          if (!is.function(space[[name]])) {
            return(NULL)
          }
          bodies <- wrong_calls(body(space[[name]]), file == "R/bound-levels.R")
          shares <- startsWith(as.character(names(bodies)), "no share")
          wanted <- shares | (file %in% decisive_r & !grepl(advisory, name))
          unname(Map(
            function(body, how, share) {
              list(
                label = paste(name, how),
                reach = sprintf("^%s$", name),
                file = file,
                name = name,
                body = body,
                share = share
              )
            },
            bodies[wanted],
            names(bodies)[wanted],
            shares[wanted]
          ))
        })
      )
    })
  )
}

cpp_edits <- c(
  "std::min\\(" = "std::max(",
  "std::max\\(" = "std::min(",
  "std::sqrt\\(" = "(",
  " < " = " <= ",
  " <= " = " < ",
  " > " = " >= ",
  " >= " = " > ",
  " [-+] " = " + 0 * "
)

# Which lines only say where a search starts, where an integral is sampled, or
# how large a sample should be? They decide how long a limit takes, or the
# advice.
is_guesswork <- function(lines) {
  ends <- grepl("[;{}]$", lines)
  statement <- cumsum(c(TRUE, utils::head(ends, -1)))
  starting <- grepl(
    "const (double|bool) (guess|skew|step|variance|total|inside|nodes)\\b",
    lines
  )
  definition <- cumsum(grepl("^[A-Za-z].*[(]", lines))
  planning <- grepl(
    "^double (draws_for_power|betting_critical|saddlepoint|node_spacing)",
    lines
  )
  statement %in% statement[starting] | definition %in% definition[planning]
}

cpp_mutants <- function() {
  unlist(
    recursive = FALSE,
    lapply(names(decisive_cpp), function(name) {
      file <- sprintf("src/core/%s.cpp", name)
      lines <- readLines(file)
      # A loop that runs past its end reads memory; that is the sanitizers' job.
      code <- !grepl("^ *(//|#|for |require)", lines) & !is_guesswork(lines)
      unlist(
        recursive = FALSE,
        lapply(names(cpp_edits), function(pattern) {
          lapply(which(code & grepl(pattern, lines)), function(i) {
            wrong <- sub(pattern, cpp_edits[[pattern]], lines[[i]])
            list(
              label = sprintf("%s:%d %s", basename(file), i, trimws(wrong)),
              reach = decisive_cpp[[name]],
              file = file,
              lines = replace(lines, i, wrong),
              share = FALSE
            )
          })
        })
      )
    })
  )
}
