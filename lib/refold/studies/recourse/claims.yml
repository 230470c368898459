paper: RecourseNet
unit: points
claims:
  - id: recourse.near_recommendation_gains
    whose: authors
    where: Proposition 1
    statement: A recommendation near a good setting keeps most of that setting's gain
    test: The share of random logistic problems on which the proposition's bound is broken
    unit: "%"
    side: below
    threshold: 0.001
  - id: recourse.near_classifier_gains
    whose: authors
    where: Proposition 2
    statement: A classifier near the true one keeps most of a sibling's gain
    test: The share of random logistic problems on which the proposition's bound is broken
    unit: "%"
    side: below
    threshold: 0.001
  - id: recourse.classifier_wins_its_control
    whose: refold
    statement: Greedy training wins a task built for it
    test: Accuracy at full recourse on the planted task, the greedy classifier's less that of the base model trained as long
    side: above
    negligible: 0.01
  - id: recourse.recommender_wins_its_control
    whose: refold
    statement: The recommender wins a task built for it
    test: Accuracy at full recourse on the planted task, with the recommender less with a constant setting
    side: above
    negligible: 0.01
  - id: recourse.trigger_wins_its_control
    whose: refold
    statement: The trigger wins a task built for it
    test: Accuracy on the planted task with 20, 40, 60 and 80% retaken, by gain less by confidence
    side: above
    negligible: 0.01
  # The next chapter's comparisons, made on the synthetic task and on digits.
  - id: toy_tasks.retaking_helps
    whose: authors
    where: Figure 4
    statement: Retaking a view as recommended raises accuracy
    test: The greedy classifier's accuracy at full recourse less that with no retake
    side: above
    negligible: 0.01
    reported_on: {synthetic: 0.233}
  - id: toy_tasks.greedy_beats_full_at_equal_epochs
    whose: refold
    statement: Greedy training beats full-data training at equal epochs
    test: >-
      Accuracy at full recourse, each with its own recommender: the greedy classifier's less that of
      the base model trained as long
    side: above
    negligible: 0.01
  - id: toy_tasks.recommender_beats_constant
    whose: authors
    where: Figure 5
    statement: The recommender beats a constant setting
    test: >-
      The greedy classifier's accuracy at full recourse, with the recommender less with the setting
      that is most accurate in training. δ follows our reading of the paper's rule
    side: above
    negligible: 0.01
    reported_on: {synthetic: 0.034}
  # This has no band, since the paper's own lead on the synthetic task would lie inside it.
  - id: toy_tasks.trigger_beats_score
    whose: authors
    where: Figure 4
    statement: RecourseNet beats Score, which retakes the full-data model's least confident views
    test: Mean accuracy with 20, 40, 60 and 80% retaken, the greedy classifier's by gain less the base model's by confidence
    side: above
    reported_on: {synthetic: 0.0025}
  - id: toy_tasks.trigger_beats_confidence
    whose: refold
    statement: The trigger beats confidence on the same classifier
    test: The greedy classifier's mean accuracy with 20, 40, 60 and 80% retaken, by gain less by confidence
    side: above
    negligible: 0.01
findings:
  - text: >-
      Each of the three modules wins a task that we planted for it, and retakes help on the paper's
      synthetic task. So all three work where their assumptions hold.
    rests_on:
      recourse.classifier_wins_its_control: {planted: holds}
      recourse.recommender_wins_its_control: {planted: holds}
      recourse.trigger_wins_its_control: {planted: holds}
      toy_tasks.retaking_helps: {synthetic: holds}
sections:
  propositions-1-and-2: [recourse.near_*]
  triggers-and-recommenders-over-seeds:
    [toy_tasks.retaking_helps, toy_tasks.trigger_beats_score, toy_tasks.recommender_*/synthetic]
  a-case-that-each-module-must-win: ["*"]
