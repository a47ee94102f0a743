# Lints all the R code, and fails on any finding.

lints <- lintr::lint_dir(".", pattern = "[.](R|Rmd)$")
print(lints)
quit(status = length(lints) > 0)
