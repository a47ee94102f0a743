destination: .build/site

template:
  bootstrap: 5

reference:
  - title: Certify a model
    contents:
      - certify_metrics
      - requirements
      - certify_regions
      - certify_sets
      - certify_cutoffs
      - discover_regions
      - regions
      - sampling
  - title: Compare and monitor
    contents:
      - starts_with("compare_")
      - monitor_regions
  - title: Calibrate scores
    contents:
      - starts_with("calibrate_")
  - title: Learn with a guarantee
    contents:
      - starts_with("learn_")
      - class_thresholds
  - title: Use a fit
    contents:
      - vouch_fit
      - starts_with("predict.")
      - matches("^autoplot.*_fit")
      - trust_report
  - title: Measure and plan
    contents:
      - plan_labels
      - assess_coverage
      - best_nontriviality
      - measure_success
      - sim_threshold
      - reductions

articles:
  - title: Jobs
    navbar: ~
    contents:
      - vouch
      - clinical
      - credit
      - validation
      - sampling
      - judge
      - many-labels
      - monitoring
      - calibration
      - sample-sizes
      - databases-and-reports
  - title: Theory
    navbar: Theory
    contents:
      - guarantees
      - intervals
      - label-sets
      - learning-costs
