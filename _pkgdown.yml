destination: .build/site

template:
  bootstrap: 5

reference:
  - title: Take a first look
    contents:
      - scan_regions
      - discover_regions
      - glossary
  - title: Say what the rows are
    contents:
      - event_by
      - amount
      - regions
      - sampling
  - title: Certify a model
    contents:
      - certify_metrics
      - requirements
      - certify_regions
      - pool_regions
      - starts_with("compare_")
      - rank_models
  - title: Decide what it answers
    contents:
      - certify_threshold
      - certify_curve
      - certify_cutoffs
      - certify_sets
      - certify_intervals
  - title: Calibrate scores
    contents:
      - starts_with("calibrate_")
  - title: Spend a budget of labels
    contents:
      - plan_study
      - plan_labels
      - draw_labels
  - title: Sign, ship and watch
    contents:
      - assert_trusted
      - trust_report
      - as_sql
      - write_certificate
      - monitor_regions
      - compare_samples
  - title: Use a fit
    contents:
      - vouch_fit
      - starts_with("predict.")
      - starts_with("autoplot.")
  - title: Learn with a guarantee
    contents:
      - starts_with("learn_")
      - class_thresholds
  - title: Measure
    contents:
      - assess_coverage
      - best_nontriviality
      - measure_success
      - sim_scores
      - sim_threshold
      - reductions

articles:
  - title: Begin
    navbar: ~
    contents:
      - vouch
      - act-or-refer
      - validation
  - title: Validate a model
    navbar: Validate a model
    contents:
      - clinical
      - sites
      - credit
      - prices
      - many-labels
      - calibration
  - title: Get the rows
    navbar: Get the rows
    contents:
      - sample-sizes
      - judge
      - sampling
  - title: Ship it
    navbar: Ship it
    contents:
      - threshold
      - databases-and-reports
      - monitoring
  - title: Theory
    navbar: Theory
    contents:
      - guarantees
      - thesis
