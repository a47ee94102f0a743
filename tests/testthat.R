library(testthat)
library(vouch)

test_check("vouch")
