paper: RecourseNet
unit: points
# The rule of fit_photos was picked on these two data sets, so every claim about it is post hoc.
claims:
  - id: real.retakes_help
    whose: refold
    statement: On real photographs, the retakes that our fit_photos asks for raise accuracy
    test: Its accuracy with 30% of the photos retaken, minus its accuracy with none
    side: above
    post_hoc: true
  - id: real.beats_fused_constant
    whose: refold
    statement: fit_photos beats a baseline that retakes the least confident photos under one fixed setting, and averages the two predictions
    test: Its accuracy minus the baseline's, with 30% of the photos retaken
    side: above
    negligible: 0.01
    post_hoc: true
  - id: real.leads_by_a_point
    whose: refold
    statement: Over both data sets, fit_photos beats that fixed-setting baseline by at least one point
    test: Its accuracy minus the baseline's, as a mean of the two data sets
    side: above
    threshold: 0.01
    no_effect: 0
    post_hoc: true
  - id: real.beats_best_baseline
    whose: refold
    statement: fit_photos beats all six baselines that retake under a fixed or a random setting
    test: Its accuracy minus that of the one baseline that it beats least surely
    side: above
    negligible: 0.01
    post_hoc: true
  - id: real.removes_30_percent_of_errors
    whose: refold
    statement: On KTH-TIPS2-b, fit_photos removes 30% of the errors by retaking 30% of the photos
    test: The rise in accuracy, divided by the error rate without retakes
    unit: "%"
    side: above
    threshold: 0.3
    no_effect: 0
    post_hoc: true
  - id: real.removes_65_percent_of_errors
    whose: refold
    statement: On ETH-80, fit_photos removes 65% of the errors by retaking 30% of the photos
    test: The rise in accuracy, divided by the error rate without retakes
    unit: "%"
    side: above
    threshold: 0.65
    no_effect: 0
    post_hoc: true
  - id: real.beats_recoursenet
    whose: refold
    statement: fit_photos beats RecourseNet when both use the same frozen network
    test: Its accuracy minus RecourseNet's, with 30% of the photos retaken
    side: above
    negligible: 0.01
    post_hoc: true
  - id: real.recoursenet_helps
    whose: refold
    statement: On real photographs, the retakes that RecourseNet asks for raise accuracy
    test: Its accuracy with 30% of the photos retaken, minus its accuracy with none
    side: above
    negligible: 0.01
  - id: real.gain_not_overstated
    whose: refold
    statement: fit_photos overestimates the gain from a retake by less than 2 points
    test: Its predicted rise in accuracy minus the real rise, on the photos that are retaken
    side: below
    threshold: 0.02
    post_hoc: true
  - id: real.gain_not_understated
    whose: refold
    statement: fit_photos underestimates the gain from a retake by less than 2 points
    test: Its predicted rise in accuracy minus the real rise, on the photos that are retaken
    side: above
    threshold: -0.02
    post_hoc: true
findings:
  - text: >-
      The RecourseNet paper says that a classifier gains by asking for a second photo under a setting that it chooses, such as a new angle.
      On two sets of real photographs that the paper does not use, our own method, fit_photos, gained
      {mean real.retakes_help/kth_tips2} points of accuracy on KTH-TIPS2-b and {mean real.retakes_help/eth80} on ETH-80
      by retaking 30% of the photos. A baseline that always asks for the same setting did as well on average, and slightly
      better on ETH-80. So retakes help, but we could not show that varying the requested setting does, even
      though we designed fit_photos on these data sets.
    rests_on:
      real.retakes_help: {kth_tips2: holds, eth80: holds}
      real.beats_fused_constant: {kth_tips2: inconclusive, eth80: fails}
      real.leads_by_a_point: {both_all: inconclusive}
sections:
  is-the-predicted-gain-accurate: [real.gain_*]
  does-recoursenet-do-better: [real.*recoursenet*]
  how-many-errors-do-retakes-remove: [real.removes_*, real.beats_best_baseline]
  do-retakes-raise-accuracy: [real.*]
