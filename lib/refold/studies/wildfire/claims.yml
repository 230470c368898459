paper: ORIGAMI
unit: loss saved
claims:
  # The paper's loss is unpublished, so its differences in loss are not on our scale. Ours is a
  # weighted percentile from 0 to 1, and we take one percentile point as no practical difference.
  # For an accuracy we take one percentage point.
  - id: wildfire.beats_random_5
    whose: authors
    where: Table 5.1
    statement: ORIGAMI (5) loses less than a random action
    test: Test loss of a random action less that of ORIGAMI (5)
    side: above
    negligible: 0.01
    reported: 0.113
    same_scale: false
  - id: wildfire.beats_random_10
    whose: authors
    where: Table 5.1
    statement: ORIGAMI (10) loses less than a random action
    test: Test loss of a random action less that of ORIGAMI (10)
    side: above
    negligible: 0.01
    reported: 0.119
    same_scale: false
  - id: wildfire.beats_direct_5
    headline: [modis_daily, turkey]
    why: >-
      Our fires are barely predictable. Forecasts beat a constant action by a little in the test years, but
      not clearly on validation weeks, so our rule gives no verdict.
      ORIGAMI was behind here, and it beat the direct policy in none of our simulated worlds either.
    whose: authors
    where: Table 5.1
    statement: ORIGAMI (5) loses less than the direct policy, which predicts the action
    test: Test loss of the direct policy less that of ORIGAMI (5)
    side: above
    negligible: 0.01
    reported: 0.024
    same_scale: false
  - id: wildfire.beats_direct_10
    whose: authors
    where: Table 5.1
    statement: ORIGAMI (10) loses less than the direct policy, which predicts the action
    test: Test loss of the direct policy less that of ORIGAMI (10)
    side: above
    negligible: 0.01
    reported: 0.03
    same_scale: false
  - id: wildfire.beats_location_5
    picture: where-is-the-claim-true
    headline: [modis_daily, turkey]
    why: >-
      The paper's sets group cells by their lowest loss, and ignore which action is best. Under our loss
      that hides most of what a forecast could save. With predictable fires and a loss made for the sets,
      the two are level.
    whose: authors
    where: Table 5.1
    statement: ORIGAMI (5) loses less than location predict acting on expected loss
    test: Test loss of location predict under the rule of section 5.1, less that of ORIGAMI (5)
    side: above
    negligible: 0.01
    reported: 0.016
    same_scale: false
  - id: wildfire.beats_location_10
    whose: authors
    where: Table 5.1
    statement: ORIGAMI (10) loses less than location predict acting on expected loss
    test: Test loss of location predict under the rule of section 5.1, less that of ORIGAMI (10)
    side: above
    negligible: 0.01
    reported: 0.022
    same_scale: false
  - id: wildfire.beats_likeliest_cell_5
    picture: where-is-the-claim-true
    headline: [modis_daily, turkey]
    why: >-
      This is the paper's other rule for its rival, and it throws most of the forecast away. In our
      simulator, that rule, predictable fires and a loss made for the sets are enough for ORIGAMI to win.
    whose: authors
    where: Table 5.1
    post_hoc: true
    statement: ORIGAMI (5) loses less than location predict acting on its likeliest cell
    test: Test loss of location predict under the rule of appendix B.1, less that of ORIGAMI (5)
    side: above
    negligible: 0.01
    reported: 0.016
    same_scale: false
  - id: wildfire.beats_likeliest_cell_10
    whose: authors
    where: Table 5.1
    post_hoc: true
    statement: ORIGAMI (10) loses less than location predict acting on its likeliest cell
    test: Test loss of location predict under the rule of appendix B.1, less that of ORIGAMI (10)
    side: above
    negligible: 0.01
    reported: 0.022
    same_scale: false
  - id: wildfire.papers_order
    whose: refold
    statement: Most two-year studies give the paper's order of methods, with location predict acting on expected loss
    test: Share of the studies with the order ORIGAMI (5 and 10), location predict, direct policy, random action
    unit: "%"
    side: above
    threshold: 0.5
    no_effect: 0.0
  - id: wildfire.papers_order_likeliest_cell
    whose: refold
    statement: Most two-year studies give the paper's order of methods, with location predict acting on its likeliest cell
    test: Share of the studies with the order ORIGAMI (5 and 10), location predict, direct policy, random action
    unit: "%"
    side: above
    threshold: 0.5
    no_effect: 0.0
  - id: wildfire.cell_prediction_fails
    headline: [modis_daily, turkey]
    why: >-
      The exact cell is seldom named, though more often than the paper's never, since some of Turkey's
      cells burn again and again. But a forecast that misses the cell can still choose the right action.
    whose: authors
    where: Table 5.1
    statement: A network almost never predicts the exact cell of the next large fire
    test: Test accuracy of location predict
    unit: "%"
    side: below
    threshold: 0.05
    reported: 0.0
  - id: wildfire.beats_frequent_set_5
    whose: refold
    statement: Predicting one of 5 sets beats naming the most frequent
    test: Test accuracy less that of always naming the set most frequent in training
    unit: points
    side: above
    negligible: 0.01
  - id: wildfire.beats_frequent_set_10
    whose: refold
    statement: Predicting one of 10 sets beats naming the most frequent
    test: Test accuracy less that of always naming the set most frequent in training
    unit: points
    side: above
    negligible: 0.01
  - id: wildfire.beats_constant_5
    whose: refold
    statement: ORIGAMI (5) loses less than the best constant action
    test: Test loss of the constant action that is best in training less that of ORIGAMI (5)
    side: above
    negligible: 0.01
  - id: wildfire.beats_constant_10
    whose: refold
    statement: ORIGAMI (10) loses less than the best constant action
    test: Test loss of the constant action that is best in training less that of ORIGAMI (10)
    side: above
    negligible: 0.01
  - id: wildfire.needs_less_data_5
    whose: refold
    statement: With little data, ORIGAMI (5) decides better than location predict acting on expected loss
    test: Regret of location predict less that of ORIGAMI (5), at the smallest training size
    unit: regret saved
    side: above
    negligible: 0.01
  - id: wildfire.needs_less_data_than_likeliest_cell_5
    whose: refold
    post_hoc: true
    statement: With little data, ORIGAMI (5) decides better than location predict acting on its likeliest cell
    test: Regret of location predict less that of ORIGAMI (5), at the smallest training size
    unit: regret saved
    side: above
    negligible: 0.01
  - id: wildfire.needs_less_data_10
    whose: refold
    statement: With little data, ORIGAMI (10) decides better than location predict acting on expected loss
    test: Regret of location predict less that of ORIGAMI (10), at the smallest training size
    unit: regret saved
    side: above
    negligible: 0.01
  - id: wildfire.needs_less_data_than_likeliest_cell_10
    whose: refold
    post_hoc: true
    statement: With little data, ORIGAMI (10) decides better than location predict acting on its likeliest cell
    test: Regret of location predict less that of ORIGAMI (10), at the smallest training size
    unit: regret saved
    side: above
    negligible: 0.01
  - id: wildfire.regret_needs_less_data
    whose: refold
    statement: With little data, 5 regret sets decide better than location predict
    test: Regret of location predict less that of the sets, both on expected loss, at the smallest size
    unit: regret saved
    side: above
    negligible: 0.01
  - id: wildfire.location_beats_constant
    whose: refold
    post_hoc: true
    statement: Location predict loses less than the best constant action
    test: Test loss of the constant action that is best in training less that of location predict
    side: above
    negligible: 0.01
  - id: wildfire.simple_forecast_beats_constant
    whose: refold
    post_hoc: true
    statement: A forecast from the season and last week's fires loses less than the best constant action
    test: Test loss of the constant action that is best in training less that of the simple forecast
    side: above
    negligible: 0.01
  - id: wildfire.takes_one_action_5
    whose: refold
    post_hoc: true
    statement: ORIGAMI (5) takes the same action in nearly every week
    test: Share of the test weeks in which it takes its most frequent action
    unit: "%"
    side: above
    threshold: 0.95
    no_effect: 0.0
  - id: wildfire.last_week_beats_origami_5
    whose: refold
    post_hoc: true
    statement: Last week's cell loses less than ORIGAMI (5)
    test: Test loss of ORIGAMI (5) less that of acting as if last week's largest fire stayed put
    side: above
    negligible: 0.01
  - id: wildfire.last_week_beats_origami_10
    whose: refold
    post_hoc: true
    statement: Last week's cell loses less than ORIGAMI (10)
    test: Test loss of ORIGAMI (10) less that of acting as if last week's largest fire stayed put
    side: above
    negligible: 0.01
  - id: wildfire.last_week_beats_location
    whose: refold
    post_hoc: true
    statement: Last week's cell loses less than location predict
    test: Test loss of location predict less that of acting as if last week's largest fire stayed put
    side: above
    negligible: 0.01
  - id: wildfire.last_week_beats_direct
    whose: refold
    post_hoc: true
    statement: Last week's cell loses less than the direct policy
    test: Test loss of the direct policy less that of acting as if last week's largest fire stayed put
    side: above
    negligible: 0.01
  - id: wildfire.control_beats_constant
    whose: refold
    post_hoc: true
    statement: Under a loss made for its sets, ORIGAMI (5) decides better than the best constant action
    test: Regret of the best constant action less that of ORIGAMI (5), in the simulator
    unit: regret saved
    side: above
    negligible: 0.01
  - id: wildfire.control_beats_last_week
    whose: refold
    post_hoc: true
    statement: Under a loss made for its sets, ORIGAMI (5) decides better than last week's cell
    test: Regret of last week's cell less that of ORIGAMI (5), in the simulator
    unit: regret saved
    side: above
    negligible: 0.01
  - id: wildfire.control_beats_location
    whose: refold
    statement: Under a loss made for its sets, ORIGAMI (5) decides better than location predict acting on expected loss
    test: Regret of location predict less that of ORIGAMI (5), in the simulator
    unit: regret saved
    side: above
    negligible: 0.01
  - id: wildfire.control_beats_likeliest_cell
    whose: refold
    post_hoc: true
    statement: Under a loss made for its sets, ORIGAMI (5) decides better than location predict acting on its likeliest cell
    test: Regret of location predict less that of ORIGAMI (5), in the simulator
    unit: regret saved
    side: above
    negligible: 0.01
  # The sweep makes the paper's two comparisons, but in worlds of ours, so the claims are ours.
  - id: wildfire.sweep_beats_location
    whose: refold
    statement: In this simulated world, ORIGAMI (5) decides better than location predict acting on expected loss
    test: Regret of location predict less that of ORIGAMI (5)
    unit: regret saved
    side: above
    negligible: 0.01
  - id: wildfire.sweep_beats_likeliest_cell
    whose: refold
    post_hoc: true
    statement: In this simulated world, ORIGAMI (5) decides better than location predict acting on its likeliest cell
    test: Regret of location predict less that of ORIGAMI (5)
    unit: regret saved
    side: above
    negligible: 0.01
  - id: wildfire.sweep_beats_direct
    whose: refold
    statement: In this simulated world, ORIGAMI (5) decides better than the direct policy
    test: Regret of the direct policy less that of ORIGAMI (5)
    unit: regret saved
    side: above
    negligible: 0.01
  # The daily record is judged as the weekly ones are, but its intervals resample blocks of 32 fire
  # days. The claims below were suggested by a first look at its test days with no network.
  - id: wildfire.known_sets_beat_constant
    whose: refold
    post_hoc: true
    statement: A perfect predictor of ORIGAMI's five sets loses less than the best constant action
    test: Test loss of the best constant action, minus that of the paper's vote in the fire's true set
    side: above
    negligible: 0.01
  - id: wildfire.shift_helps_known_sets
    whose: refold
    post_hoc: true
    statement: Shifting the loss, which changes no decision, lowers the loss of a perfect predictor of ORIGAMI's five sets
    test: Test loss of the paper's vote in the fire's true set, before the shift minus after it
    side: above
    negligible: 0.01
  - id: wildfire.shift_helps_origami
    whose: refold
    post_hoc: true
    statement: Shifting the loss, which changes no decision, lowers the loss of a trained ORIGAMI (5)
    test: Test loss of ORIGAMI (5), before the shift minus after it
    side: above
    negligible: 0.01
  - id: wildfire.shifted_beats_direct
    whose: refold
    post_hoc: true
    statement: After the shift, ORIGAMI (5) loses less than the direct policy
    test: Test loss of the direct policy, minus that of ORIGAMI (5) on the shifted loss
    side: above
    negligible: 0.01
  - id: wildfire.shifted_beats_location
    whose: refold
    post_hoc: true
    statement: After the shift, ORIGAMI (5) loses less than location predict acting on expected loss
    test: Test loss of location predict, minus that of ORIGAMI (5) on the shifted loss
    side: above
    negligible: 0.01
  - id: wildfire.shifted_beats_likeliest_cell
    whose: refold
    post_hoc: true
    statement: After the shift, ORIGAMI (5) loses less than location predict acting on its likeliest cell
    test: Test loss of location predict, minus that of ORIGAMI (5) on the shifted loss
    side: above
    negligible: 0.01
  - id: wildfire.regret_beats_vertex
    whose: refold
    post_hoc: true
    statement: Five sets from Refold's regret objective lose less than ORIGAMI (5)
    test: Test loss of ORIGAMI (5), minus that of the same pipeline with regret sets
    side: above
    negligible: 0.01
  - id: wildfire.sets_follow_landscape
    whose: authors
    post_hoc: true
    statement: ORIGAMI's sets follow the slope and the height of the vegetation
    test: Share of the variance over cells that five sets explain, averaged over the two features. The paper gives no number, so the threshold is ours
    side: above
    where: Figure 5.1
    unit: "%"
    threshold: 0.25
    no_effect: 0.0
findings:
  - text: >-
      ORIGAMI's wildfire result appears in our simulator when the loss suits its sets and the rival acts
      on its likeliest cell. On real fires it showed no lead, but ours were barely predictable.
    in_brief: The wildfire gain appeared only in a simulation that suits it.
    rests_on:
      wildfire.control_beats_likeliest_cell: {aligned: holds}
      wildfire.control_beats_location: {aligned: inconclusive}
      wildfire.sweep_beats_likeliest_cell:
        misaligned_0.5_predictable_1: fails
        misaligned_1_predictable_1: fails
      wildfire.beats_location_5: {turkey: inconclusive, modis: inconclusive, ignitions: inconclusive}
      wildfire.beats_likeliest_cell_5: {turkey: inconclusive, modis: inconclusive, ignitions: inconclusive}
sections:
  where-is-the-claim-true: [wildfire.sweep_*, wildfire.control_*]
  does-abstraction-need-less-data: [wildfire.*needs_less_data*]
  could-the-order-be-chance: [wildfire.papers_order*]
  what-each-policy-does: [wildfire.takes_one_action_*]
  table-51: [wildfire.*]
