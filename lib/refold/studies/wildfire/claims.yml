paper: ORIGAMI
unit: loss saved
claims:
  # The paper's loss is unpublished, so its differences in loss are not on our scale. Ours is a
  # weighted percentile from 0 to 1, and we take one percentile point as no practical difference.
  # For an accuracy we take one percentage point.
  - id: wildfire.beats_direct_5
    whose: authors
    where: Table 5.1
    headline: [modis_daily, turkey]
    picture: why-does-origami-not-win
    statement: For wildfires, predicting one of five sets of map cells beats predicting the action directly
    test: Test loss of the direct policy, minus that of ORIGAMI (5)
    side: above
    negligible: 0.01
    reported: 0.024
    same_scale: false
    why: >-
      On daily fires in the Sierra Nevada, ORIGAMI's loss was {size wildfire.beats_direct_5/modis_daily} higher than that baseline's,
      where the paper reports {paper wildfire.beats_direct_5/modis_daily} lower with a different loss. No method
      clearly beat always taking the same action on the validation set, so these data cannot decide the claim.
      On simulated fires, predicting the action directly is ahead in all six scenarios, though not clearly in each.
  - id: wildfire.beats_direct_10
    whose: authors
    where: Table 5.1
    statement: For wildfires, predicting one of ten sets of map cells beats predicting the action directly
    test: Test loss of the direct policy, minus that of ORIGAMI (10)
    side: above
    negligible: 0.01
    reported: 0.03
    same_scale: false
  - id: wildfire.beats_location_5
    whose: authors
    where: Table 5.1
    headline: [modis_daily, turkey]
    picture: why-does-origami-not-win
    statement: For wildfires, predicting one of five sets of map cells beats acting on a probability for every cell
    test: Test loss of location predict under the rule of section 5.1, minus that of ORIGAMI (5)
    side: above
    negligible: 0.01
    reported: 0.016
    same_scale: false
    why: >-
      On daily fires in the Sierra Nevada, ORIGAMI's loss was {size wildfire.beats_location_5/modis_daily} higher than that baseline's,
      where the paper reports {paper wildfire.beats_location_5/modis_daily} lower with a different loss. These data
      cannot decide the claim, but under our loss even a perfect predictor of ORIGAMI's sets does not clearly beat
      always taking the same action.
  - id: wildfire.beats_location_10
    whose: authors
    where: Table 5.1
    statement: For wildfires, predicting one of ten sets of map cells beats acting on a probability for every cell
    test: Test loss of location predict under the rule of section 5.1, minus that of ORIGAMI (10)
    side: above
    negligible: 0.01
    reported: 0.022
    same_scale: false
  - id: wildfire.beats_likeliest_cell_5
    whose: authors
    where: Table 5.1
    post_hoc: true
    headline: [modis_daily, turkey]
    picture: why-does-origami-not-win
    statement: For wildfires, predicting one of five sets of map cells beats acting on the likeliest cell
    test: Test loss of location predict under the rule of appendix B.1, minus that of ORIGAMI (5)
    side: above
    negligible: 0.01
    reported: 0.016
    same_scale: false
    why: >-
      On daily fires in the Sierra Nevada, ORIGAMI's loss was {size wildfire.beats_likeliest_cell_5/modis_daily}
      higher than that baseline's, where the paper reports {paper wildfire.beats_likeliest_cell_5/modis_daily} lower with a different loss; these data cannot decide the claim. On simulated fires, ORIGAMI won one of 18
      comparisons (three baselines in six scenarios). It beat this baseline under a loss built to suit it, and we
      found that win after the fact.
  - id: wildfire.beats_likeliest_cell_10
    whose: authors
    where: Table 5.1
    post_hoc: true
    statement: For wildfires, predicting one of ten sets of map cells beats acting on the likeliest cell
    test: Test loss of location predict under the rule of appendix B.1, minus that of ORIGAMI (10)
    side: above
    negligible: 0.01
    reported: 0.022
    same_scale: false
  - id: wildfire.beats_random_5
    whose: authors
    where: Table 5.1
    statement: For wildfires, predicting one of five sets of map cells beats choosing at random
    test: Test loss of a random action, minus that of ORIGAMI (5)
    side: above
    negligible: 0.01
    reported: 0.113
    same_scale: false
  - id: wildfire.cell_prediction_fails
    whose: authors
    where: Table 5.1
    headline: [modis_daily, turkey]
    statement: A network almost never predicts the exact map cell of the next large wildfire
    test: Test accuracy of location predict
    unit: "%"
    side: below
    threshold: 0.05
    reported: 0.0
    why: >-
      On daily fires in the Sierra Nevada our network named the right one of 1,600 cells on {mean
      wildfire.cell_prediction_fails/modis_daily}% of the test days, where the paper reports {paper
      wildfire.cell_prediction_fails/modis_daily}%. On weekly fires in Turkey the result is inconclusive.
  - id: wildfire.sets_follow_landscape
    whose: authors
    where: Figure 5.1
    post_hoc: true
    statement: ORIGAMI's sets of map cells follow the slope and the height of the vegetation
    test: Share of the variance over cells that five sets explain, averaged over the two features. The paper gives no number, so the threshold is ours
    unit: "%"
    side: above
    threshold: 0.25
    no_effect: 0.0
  - id: wildfire.papers_order
    whose: refold
    statement: Most two-year cuts of our fire data rank the methods as the paper does, with location predict acting on expected loss
    test: Share of the studies with the order ORIGAMI (5 and 10), location predict, direct policy, random action
    unit: "%"
    side: above
    threshold: 0.5
    no_effect: 0.0
  - id: wildfire.papers_order_likeliest_cell
    whose: refold
    statement: Most two-year cuts of our fire data rank the methods as the paper does, with location predict acting on its likeliest cell
    test: Share of the studies with the order ORIGAMI (5 and 10), location predict, direct policy, random action
    unit: "%"
    side: above
    threshold: 0.5
    no_effect: 0.0
  - id: wildfire.beats_constant_5
    whose: refold
    statement: ORIGAMI with five sets chooses better actions than always taking the same action
    test: Test loss of the action that is best on average in training, minus that of ORIGAMI (5)
    side: above
    negligible: 0.01
  - id: wildfire.beats_frequent_set_5
    whose: refold
    statement: A network predicts a fire's set more accurately than always naming the most frequent of the five
    test: Test accuracy of ORIGAMI (5), minus that of naming the set most frequent in training
    unit: points
    side: above
    negligible: 0.01
  # The next eight were suggested by a first look at the test sets, in which no network was trained.
  - id: wildfire.persistence_beats_constant
    whose: refold
    post_hoc: true
    statement: Acting as if the largest fire stayed where it was beats always taking the same action
    test: Test loss of the best constant action, minus that of persistence
    side: above
    negligible: 0.01
  - id: wildfire.known_sets_beat_constant
    whose: refold
    post_hoc: true
    statement: A perfect predictor of ORIGAMI's five sets chooses better actions than always taking the same action
    test: Test loss of the best constant action, minus that of the paper's vote in the fire's true set
    side: above
    negligible: 0.01
  - id: wildfire.shift_helps_known_sets
    whose: refold
    post_hoc: true
    statement: Shifting each cell's losses by a constant, which changes the sets but no cell's best action, helps a perfect predictor of ORIGAMI's five sets
    test: Test loss of the paper's vote in the fire's true set, before the shift minus after it
    side: above
    negligible: 0.01
  - id: wildfire.shift_helps_origami
    whose: refold
    post_hoc: true
    statement: Shifting each cell's losses by a constant, which changes the sets but no cell's best action, helps a trained ORIGAMI with five sets
    test: Test loss of ORIGAMI (5), before the shift minus after it
    side: above
    negligible: 0.01
  - id: wildfire.shifted_beats_direct
    whose: refold
    post_hoc: true
    statement: With sets made from the shifted loss, ORIGAMI leads to better actions than predicting the action directly
    test: Test loss of the direct policy, minus that of ORIGAMI (5) with those sets
    side: above
    negligible: 0.01
  - id: wildfire.shifted_beats_location
    whose: refold
    post_hoc: true
    statement: With sets made from the shifted loss, ORIGAMI leads to better actions than predicting the cell and taking the action of least expected loss
    test: Test loss of location predict under the rule of section 5.1, minus that of ORIGAMI (5) with those sets
    side: above
    negligible: 0.01
  - id: wildfire.shifted_beats_likeliest_cell
    whose: refold
    post_hoc: true
    statement: With sets made from the shifted loss, ORIGAMI leads to better actions than predicting the cell and taking the best action for the likeliest one
    test: Test loss of location predict under the rule of appendix B.1, minus that of ORIGAMI (5) with those sets
    side: above
    negligible: 0.01
  - id: wildfire.regret_beats_vertex
    whose: refold
    post_hoc: true
    statement: Five sets from Refold's regret objective lead to better actions than ORIGAMI's five
    test: Test loss of ORIGAMI (5), minus that of the same pipeline with regret sets
    side: above
    negligible: 0.01
  # The simulator makes the paper's comparisons in worlds of ours, so these claims are ours.
  - id: wildfire.sweep_beats_direct
    whose: refold
    post_hoc: true
    statement: On simulated fires, ORIGAMI with five sets leads to better actions than predicting the action directly
    test: Regret of the direct policy minus that of ORIGAMI (5), averaged over the six scenarios
    unit: regret saved
    side: above
    negligible: 0.01
  - id: wildfire.control_beats_likeliest_cell
    whose: refold
    post_hoc: true
    statement: On predictable simulated fires and a loss built for its sets, ORIGAMI leads to better actions than acting on the likeliest cell
    test: Regret of location predict under the rule of appendix B.1, minus that of ORIGAMI (5)
    unit: regret saved
    side: above
    negligible: 0.01
  - id: wildfire.needs_less_data_5
    whose: refold
    statement: With little training data, predicting one of five sets leads to better actions than predicting the cell
    test: Regret of location predict acting on expected loss, minus that of ORIGAMI (5), at the smallest training size
    unit: regret saved
    side: above
    negligible: 0.01
findings:
  - text: >-
      The ORIGAMI paper predicts which of five sets of map cells will hold the next large wildfire, and
      reports that this leads to better firefighting actions than predicting the cell or the action. On our
      substitute data, daily fires in the Sierra Nevada, ORIGAMI's loss was instead
      {size wildfire.beats_direct_5/modis_daily} higher than that of a network that predicts the action,
      where the paper has it {paper wildfire.beats_direct_5/modis_daily} lower with a different loss. This
      does not refute the paper. On none of our real data sets did any method clearly beat always taking
      the same action on the validation set, so the comparison is inconclusive.
    rests_on:
      wildfire.beats_direct_5: {modis_daily: inconclusive, turkey: inconclusive}
      wildfire.beats_location_5: {modis_daily: inconclusive, turkey: inconclusive}
      wildfire.beats_likeliest_cell_5: {modis_daily: inconclusive, turkey: inconclusive}
  - text: >-
      Under our wildfire loss, which runs from 0 to 1, a better forecast would gain ORIGAMI little, because its
      sets of map cells ignore which action is best in each cell. On weekly fires in Turkey, even a perfect
      predictor of the set saves only {interval wildfire.known_sets_beat_constant/turkey} over always taking
      the same action. We then add a constant to each cell's three losses, so that cells with the same best action get the same
      lowest loss. That changes no
      decision, but it changes the sets, and the same predictor then saves {interval wildfire.shift_helps_known_sets/turkey}
      more. So what ORIGAMI can gain depends on how the loss is written down. We chose this test after seeing
      the data.
    rests_on:
      wildfire.shift_helps_known_sets: {turkey: holds, modis_daily: holds}
      wildfire.known_sets_beat_constant: {turkey: inconclusive, modis_daily: inconclusive}
  - text: >-
      The paper ranks ORIGAMI above a network that predicts the firefighting action directly. On our
      simulated fires that network is ahead in all six scenarios that we tried, by
      {size wildfire.sweep_beats_direct/simulated} of expected loss on average, though in three of them the
      95% interval includes zero. ORIGAMI clearly wins one of our 18 simulated comparisons, and we found that
      one after the fact. That win needs predictable fires, a loss built to suit ORIGAMI's sets of map cells,
      and a baseline that predicts the fire's cell and acts only on the likeliest one.
    rests_on:
      wildfire.sweep_beats_direct: {simulated: fails}
      wildfire.control_beats_likeliest_cell: {aligned: holds}
sections:
  why-does-origami-not-win: [wildfire.*known_sets*]
  do-better-sets-help-a-trained-network: [wildfire.shift*, wildfire.regret_beats_vertex]
  does-origami-win-on-simulated-fires: [wildfire.sweep_*, wildfire.control_*]
  does-abstraction-need-less-data: [wildfire.needs_less_data_5]
  could-the-papers-order-be-chance: [wildfire.papers_order*]
  is-a-set-easier-to-predict-than-a-cell: [wildfire.cell_prediction_fails, wildfire.beats_frequent_set_5]
  figure-51: [wildfire.sets_follow_landscape]
  table-51: [wildfire.*]
