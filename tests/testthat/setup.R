# Most of a refusal's time goes on a backtrace, which no test reads.
withr::local_options(
  "rlang:::disable_trace_capture" = TRUE,
  .local_envir = teardown_env()
)
