paper: ORIGAMI
unit: ratio
# Regret is a decision's cost above that of the best action in hindsight, on the test set.
# A ratio over several tasks, training sizes or learners is their geometric mean.
claims:
  - id: decisions.vertex_lowers_regret
    whose: refold
    statement: Predicting the sets of the paper's vertex objective gives better decisions than predicting every outcome
    test: Regret with the vertex sets, divided by regret without folding
    side: below
    threshold: 1
    negligible: 0.02
  - id: decisions.folding_lowers_regret
    whose: refold
    statement: Our FoldedClassifier makes better decisions than the same classifier without folding
    test: Regret of FoldedClassifier, divided by regret without folding
    side: below
    threshold: 1
    negligible: 0.02
  - id: decisions.needs_less_data
    whose: refold
    statement: FoldedClassifier makes better decisions than a classifier without folding that has the next larger training set
    test: Regret of FoldedClassifier, divided by regret without folding at the next larger training size
    side: below
    threshold: 1
  - id: decisions.gain_is_largest_with_little_data
    whose: refold
    statement: FoldedClassifier gains more with the smallest training set than with the largest
    test: The ratio of FoldedClassifier's regret to no folding's at the smallest training size, divided by that ratio at the largest
    side: below
    threshold: 1
    negligible: 0.02
  - id: decisions.target_against_unfolded
    whose: refold
    statement: FoldedClassifier has at least 15% less regret than the same classifier without folding
    test: Regret of FoldedClassifier, divided by regret without folding
    side: below
    threshold: 0.85
    no_effect: 1
  - id: decisions.target_against_best_action
    whose: refold
    statement: FoldedClassifier has at least 3% less regret than grouping the outcomes by their best action
    test: Regret of FoldedClassifier, divided by that of grouping by best action
    side: below
    threshold: 0.97
    no_effect: 1
  - id: decisions.target_against_regression
    whose: refold
    statement: FoldedClassifier has at least 3% less regret than a regression of each action's cost
    test: Regret of FoldedClassifier, divided by that of cost regression
    side: below
    threshold: 0.97
    no_effect: 1
  - id: decisions.never_much_worse
    whose: refold
    statement: FoldedClassifier never has 10% more regret than the same classifier without folding
    test: Regret of FoldedClassifier, divided by regret without folding, for the one task, learner and training size whose interval has the highest upper end
    side: below
    threshold: 1.1
  - id: decisions.beats_spo_plus
    whose: refold
    statement: With a linear model, FoldedClassifier makes better decisions than training with the decision-focused loss SPO+
    test: Regret of FoldedClassifier, divided by that of SPO+
    side: below
    threshold: 1
    negligible: 0.02
  - id: decisions.beats_quantile_regression
    whose: refold
    statement: When the outcome is a quantity, FoldedClassifier makes better decisions than linear quantile regression
    test: Regret of FoldedClassifier with a linear model, divided by that of quantile regression
    side: below
    threshold: 1
    negligible: 0.02
  - id: decisions.beats_residual_quantiles
    whose: refold
    statement: When the outcome is a quantity, FoldedClassifier makes better decisions than a regression that allows for its own errors
    test: Regret of FoldedClassifier, divided by that of a regression with residual quantiles
    side: below
    threshold: 1
    negligible: 0.02
  - id: decisions.regret_sets_help
    whose: refold
    statement: FoldedClassifier makes better decisions if it also tries the sets of our regret objective
    test: Regret of FoldedClassifier with regret sets among its candidates, divided by its regret without them
    side: below
    threshold: 1
    negligible: 0.02
    post_hoc: true
  - id: decisions.regret_sets_beat_random_sets
    whose: refold
    statement: FoldedClassifier gains more from the sets of our regret objective than from as many random sets
    test: Regret of FoldedClassifier with regret sets among its candidates, divided by its regret with random sets
    side: below
    threshold: 1
    negligible: 0.02
    post_hoc: true
  - id: decisions.beats_larger_forest
    whose: refold
    statement: FoldedClassifier makes better decisions than one forest with four times the trees and no folding
    test: Regret of FoldedClassifier, divided by that of a forest with four times the trees and no folding
    side: below
    threshold: 1
    negligible: 0.02
    post_hoc: true
findings:
  - text: >-
      The ORIGAMI paper says that predicting groups of outcomes, in place of single outcomes, leads to better
      decisions. On three real data sets with costs of our own, the groups of its fastest method led to worse ones.
      Their regret, which is the cost above that of the best action in hindsight, was
      {mean decisions.vertex_lowers_regret/bikes}, {mean decisions.vertex_lowers_regret/requests} and
      {mean decisions.vertex_lowers_regret/pictures} times that of predicting every outcome. The paper has none of these tasks.
    rests_on:
      decisions.vertex_lowers_regret: {bikes: fails, requests: fails, pictures: fails}
  - text: >-
      Our own FoldedClassifier groups the outcomes that call for the same action. Except with gradient boosting, it uses
      the groups only where cross-validation favours them.
      On three real data sets, its regret (the cost above that of the best action
      in hindsight) was {mean decisions.folding_lowers_regret/bikes}, {mean decisions.folding_lowers_regret/requests}
      and {mean decisions.folding_lowers_regret/pictures} times that of predicting every outcome. But where the
      outcome was a quantity, the demand for bikes, it had {mean decisions.beats_residual_quantiles/bikes} times the
      regret of a regression that predicts the demand and allows for its own errors, so that regression is the
      better choice there.
    rests_on:
      decisions.folding_lowers_regret: {bikes: holds, requests: holds, pictures: holds}
      decisions.beats_residual_quantiles: {bikes: fails}
sections:
  does-folding-lower-regret: [decisions.vertex_*, decisions.folding_*]
  regret-against-training-size: [decisions.needs_less_data, decisions.gain_is_*]
  where-does-the-gain-come-from: [decisions.regret_sets_*, decisions.beats_larger_forest]
  did-foldedclassifier-meet-our-targets: [decisions.target_*, decisions.never_much_worse]
  does-another-method-do-better: [decisions.beats_*]
