# The claims ledger. Each test is committed before its first full run; code computes the verdicts.
#
#   where      the place in the paper, or "Refold" for a claim or control of ours. The paper is
#              Nagalapatti et al. (2022) for ids that start with "recourse", and else Poli et al. (2023)
#   test       the quantity that is measured, with a 95% interval
#   side       the claim is that it lies "above" or "below" the threshold
#   threshold  0 when left out
#   reported   the paper's figure for that quantity, where it gives one
#   reported_on  the same, by data set
#   headline   whether the front page leads with it

- id: folding.entropy_rises
  where: Proposition 1
  statement: Folding never lowers H-entropy
  test: The smallest gap over random losses, fold sequences and distributions
  side: above
  threshold: -1.0e-12
- id: folding.minimum_at_vertex
  where: Proposition 3
  statement: H-entropy is lowest at a vertex
  test: The smallest excess of H-entropy at a random distribution over the lowest vertex
  side: above
  threshold: -1.0e-12
- id: folding.variance_inverse_in_samples
  where: Proposition 2
  statement: The integral estimate's variance falls as 1/N
  test: The distance from -1 of the slope of log variance against log N, at the worst C
  side: below
  threshold: 0.15
- id: folding.cost_quadratic_in_outcomes
  where: Proposition 2
  statement: Pricing every pair takes time quadratic in the outcomes
  test: The slope of log time against log C for fold_costs
  side: below
  threshold: 2.25
- id: folding.cost_linear_in_actions
  where: Proposition 2
  statement: Pricing every pair takes time linear in the actions
  test: The slope of log time against log A for fold_costs
  side: below
  threshold: 1.25
- id: folding.regret_beats_clustering
  where: Refold
  statement: The regret objective loses at most 0.8 of what clustering does
  test: >-
    Its regret on fresh samples over the better of centred Ward and grouping by best action,
    as a geometric mean over all cases
  side: below
  threshold: 0.8

# The paper's loss is unpublished, so its differences in loss are on a scale that may not be ours.
- id: wildfire.beats_random_5
  headline: true
  where: Table 5.1
  statement: ORIGAMI (5) loses less than a random action
  test: Test loss of a random action less that of ORIGAMI (5)
  side: above
  reported: 0.113
- id: wildfire.beats_random_10
  where: Table 5.1
  statement: ORIGAMI (10) loses less than a random action
  test: Test loss of a random action less that of ORIGAMI (10)
  side: above
  reported: 0.119
- id: wildfire.beats_direct_5
  where: Table 5.1
  statement: ORIGAMI (5) loses less than the direct policy
  test: Test loss of the direct policy less that of ORIGAMI (5)
  side: above
  reported: 0.024
- id: wildfire.beats_direct_10
  where: Table 5.1
  statement: ORIGAMI (10) loses less than the direct policy
  test: Test loss of the direct policy less that of ORIGAMI (10)
  side: above
  reported: 0.03
- id: wildfire.beats_location_5
  headline: true
  where: Table 5.1
  statement: ORIGAMI (5) loses less than location predict
  test: Test loss of location predict less that of ORIGAMI (5)
  side: above
  reported: 0.016
- id: wildfire.beats_location_10
  where: Table 5.1
  statement: ORIGAMI (10) loses less than location predict
  test: Test loss of location predict less that of ORIGAMI (10)
  side: above
  reported: 0.022
- id: wildfire.cell_prediction_fails
  where: Table 5.1
  statement: Predicting the cell fails
  test: Test accuracy of location predict
  side: below
  threshold: 0.05
  reported: 0.0
- id: wildfire.beats_frequent_set_5
  where: Section 5.1
  statement: Predicting one of 5 sets beats naming the most frequent
  test: Test accuracy less that of always naming the set most frequent in training
  side: above
- id: wildfire.beats_frequent_set_10
  where: Section 5.1
  statement: Predicting one of 10 sets beats naming the most frequent
  test: Test accuracy less that of always naming the set most frequent in training
  side: above
- id: wildfire.beats_constant_5
  where: Refold
  statement: ORIGAMI (5) loses less than the best constant action
  test: Test loss of the constant action that is best in training less that of ORIGAMI (5)
  side: above
- id: wildfire.beats_constant_10
  where: Refold
  statement: ORIGAMI (10) loses less than the best constant action
  test: Test loss of the constant action that is best in training less that of ORIGAMI (10)
  side: above
- id: wildfire.needs_less_data_5
  where: Abstract
  statement: With little data, ORIGAMI (5) decides better than location predict
  test: Regret of location predict less that of ORIGAMI (5), at the smallest training size
  side: above
- id: wildfire.needs_less_data_10
  where: Abstract
  statement: With little data, ORIGAMI (10) decides better than location predict
  test: Regret of location predict less that of ORIGAMI (10), at the smallest training size
  side: above
- id: wildfire.regret_needs_less_data
  where: Refold
  statement: With little data, 5 regret sets decide better than location predict
  test: Regret of location predict less that of the sets, both on expected loss, at the smallest size
  side: above

# Accuracies are shares of the test images after the last epoch. Each model has its own worst classes.
- id: active_learning.beats_random
  headline: true
  where: Table 5.2
  statement: ORIGAMI acquisition beats random
  test: Accuracy of ORIGAMI less that of random acquisition
  side: above
  reported: 0.181
- id: active_learning.beats_worst_1
  where: Table 5.2
  statement: ORIGAMI acquisition beats worst-1
  test: Accuracy of ORIGAMI less that of worst-1
  side: above
  reported: 0.054
- id: active_learning.beats_worst_3
  where: Table 5.2
  statement: ORIGAMI acquisition beats worst-3
  test: Accuracy of ORIGAMI less that of worst-3
  side: above
  reported: 0.053
- id: active_learning.lifts_worst_50
  where: Table 5.2
  statement: It lifts the worst 50% of classes
  test: Accuracy on the worst half of the classes, ORIGAMI's less random's
  side: above
  reported: 0.129
- id: active_learning.lifts_worst_20
  where: Table 5.2
  statement: It lifts the worst 20% of classes
  test: Accuracy on the worst fifth of the classes, ORIGAMI's less random's
  side: above
  reported: 0.078
- id: active_learning.finds_rare_classes
  where: Refold
  statement: Where some classes are rare, it lifts them
  test: Accuracy on the rare classes, ORIGAMI's less random's, when a fifth keep a tenth of their pool
  side: above

- id: amortized.accurate_when_small
  headline: true
  where: Section 5.3
  statement: The dense network is accurate below 8 outcomes
  test: The share of best folds found, averaged over the C below 8
  side: above
  threshold: 0.5
- id: amortized.accuracy_falls
  where: Figure 5.2, left
  statement: Its accuracy falls as outcomes are added
  test: Accuracy at the smallest C less accuracy at the largest
  side: above
- id: amortized.error_rises
  where: Figure 5.2, left
  statement: Its error rises as outcomes are added
  test: Relative mean-square error at the largest C less that at the smallest
  side: above
- id: amortized.orders_faster_than_integral
  where: Figure 5.2, right
  statement: Where accurate, it is orders of magnitude faster than the integral loop
  test: log10 of the pseudocode's time over the network's, at the largest C below 8
  side: above
  threshold: 2
- id: amortized.orders_faster_than_vertex
  where: Figure 5.2, right
  statement: Where accurate, it is orders of magnitude faster than the vertex loop
  test: log10 of the pseudocode's time over the network's, at the largest C below 8
  side: above
  threshold: 2
- id: amortized.equivariant_accurate
  where: Refold
  statement: One equivariant network finds the best fold 85% of the time up to 64 outcomes
  test: Its accuracy with two actions, at the C where it is lowest
  side: above
  threshold: 0.85
- id: amortized.equivariant_beats_first_order
  where: Refold
  statement: That network beats the first-order rule
  test: Its accuracy less the rule's, averaged over C
  side: above

# Accuracies are shares of all test views. "Full recourse" retakes every one. "Along the curve" is
# the mean with 20, 40, 60 and 80% retaken. Figures taken from the paper's Figures 4 and 5 are partly
# model-read from its plots, to about 0.005.
- id: recourse.retaking_helps
  headline: true
  where: Figure 4
  statement: Retaking a view as recommended raises accuracy
  test: The greedy classifier's accuracy at full recourse less that with no retake
  side: above
  reported_on: {Shapes-Large: 0.093, Shapes-Small: 0.144, Speech: 0.31, Skin: 0.14, Synthetic: 0.233}
- id: recourse.greedy_beats_full
  where: Classifier table
  statement: Greedy training beats the full-data model that it starts from
  test: Accuracy at full recourse, the greedy classifier's less that of the base model
  side: above
  reported_on: &table {Shapes-Large: 0.0521, Shapes-Small: 0.1116, Speech: 0.1391, Skin: 0.122}
- id: recourse.greedy_beats_full_at_equal_epochs
  headline: true
  where: Classifier table
  statement: Greedy training beats full-data training at equal epochs
  test: Accuracy at full recourse, the greedy classifier's less that of the base model trained as long
  side: above
  reported_on: *table
- id: recourse.greedy_beats_one_shot
  where: Classifier table
  statement: Greedy training beats one-shot subsetting
  test: Accuracy at full recourse, the greedy classifier's less the one-shot classifier's
  side: above
  reported_on: {Shapes-Large: 0.0451, Shapes-Small: 0.0858, Speech: 0.111, Skin: 0.0773}
- id: recourse.recommender_beats_constant
  headline: true
  where: Figure 5
  statement: The recommender beats a constant setting
  test: >-
    The greedy classifier's accuracy at full recourse, with the recommender less with the setting
    that is most accurate in training
  side: above
  reported_on: {Shapes-Large: 0.034, Shapes-Small: 0.06, Speech: 0.085, Skin: 0.08, Synthetic: 0.034}
- id: recourse.validated_recommender_beats_constant
  headline: true
  where: Refold
  statement: The recommender beats a constant setting when both are tuned on validation objects
  test: >-
    The greedy classifier's accuracy at full recourse, with the best of five values of delta less
    with the best constant setting
  side: above
- id: recourse.trigger_beats_score
  where: Figure 4
  statement: RecourseNet beats retaking the full-data model's least confident views
  test: Accuracy along the curve, the greedy classifier's by gain less the base model's by confidence
  side: above
  reported_on:
    {Shapes-Large: 0.0665, Shapes-Small: 0.1143, Speech: 0.1075, Skin: 0.1225, Synthetic: 0.0025}
- id: recourse.trigger_beats_confidence
  headline: true
  where: Figure 4
  statement: The trigger beats confidence on the same classifier
  test: The greedy classifier's accuracy along the curve, by gain less by confidence
  side: above
- id: recourse.classifier_wins_its_control
  where: Refold
  statement: Greedy training wins a task built for it
  test: That of recourse.greedy_beats_full_at_equal_epochs, on the planted task
  side: above
- id: recourse.recommender_wins_its_control
  where: Refold
  statement: The recommender wins a task built for it
  test: That of recourse.recommender_beats_constant, on the planted task
  side: above
- id: recourse.trigger_wins_its_control
  where: Refold
  statement: The trigger wins a task built for it
  test: That of recourse.trigger_beats_confidence, on the planted task
  side: above
