paper: RecourseNet
# Accuracies are shares of all test views, and "full recourse" retakes every one. The paper's figures
# from its Figures 4 and 5 are partly model-read, to about 0.005. A data set's id is the name of its
# part. The band of one point was set after the first results; the paper's least lead is three.
unit: points
claims:
  - id: recourse.retaking_helps
    picture: figure-4-the-trigger
    why: >-
      Each class has settings that corrupt its views, and one that shows it well. A retake moves a view
      from the former towards the latter.
    headline: &nearest [large_sgd, small_sgd, large, small]
    whose: authors
    where: Figure 4
    statement: Retaking a view as recommended raises accuracy
    test: The greedy classifier's accuracy at full recourse less that with no retake
    side: above
    negligible: 0.01
    reported_on: {
      large: 0.093, large_sgd: 0.093, large_frozen: 0.093, small: 0.144, small_sgd: 0.144,
      speech: 0.31, speech_sgd: 0.31, commands: 0.31, commands_sgd: 0.31,
      skin: 0.14, skin_sgd: 0.14, skin_frozen: 0.14}
  - id: recourse.greedy_beats_full
    picture: is-it-the-extra-training
    why: >-
      Extra training is enough to give this gain. Under the code's SGD the baseline stops before it has
      fitted its data, and on the shapes, training on all views for as long gains as much. Under Adam it has
      fitted them, and little is left to gain.
    headline: *nearest
    whose: authors
    where: Classifier table
    statement: Greedy training beats training on the full data
    test: >-
      Accuracy at full recourse, each with its own recommender: the greedy classifier's less that of
      the base model
    side: above
    negligible: 0.01
    reported_on: {
      large: 0.0521, large_sgd: 0.0521, large_frozen: 0.0521, small: 0.1116, small_sgd: 0.1116,
      speech: 0.1391, speech_sgd: 0.1391, commands: 0.1391, commands_sgd: 0.1391,
      skin: 0.122, skin_sgd: 0.122, skin_frozen: 0.122}
  - id: recourse.greedy_beats_full_at_equal_epochs
    whose: refold
    statement: Greedy training beats full-data training at equal epochs
    test: >-
      Accuracy at full recourse, each with its own recommender: the greedy classifier's less that of
      the base model trained as long
    side: above
    negligible: 0.01
  - id: recourse.greedy_beats_one_shot
    why: >-
      These two train for equally long, so only their choice of views differs. On the shapes that choice matters
      far less than in the paper. It matters more on our spoken commands under SGD.
    headline: *nearest
    whose: authors
    where: Classifier table
    statement: Greedy training beats one-shot subsetting
    test: >-
      Accuracy at full recourse, each with its own recommender: the greedy classifier's less the
      one-shot classifier's
    side: above
    negligible: 0.01
    reported_on: {
      large: 0.0451, large_sgd: 0.0451, large_frozen: 0.0451, small: 0.0858, small_sgd: 0.0858,
      speech: 0.111, speech_sgd: 0.111, commands: 0.111, commands_sgd: 0.111,
      skin: 0.0773, skin_sgd: 0.0773, skin_frozen: 0.0773}
  - id: recourse.recommender_beats_constant
    why: >-
      The best setting differs by class, and a constant serves only some classes. The lead varies much
      from seed to seed. Under Adam, a constant chosen on validation objects closes most of the gap.
      On our speech and skin there is no lead.
    headline: *nearest
    whose: authors
    where: Figure 5
    statement: The recommender beats a constant setting
    test: >-
      The greedy classifier's accuracy at full recourse, with the recommender less with the setting
      that is most accurate in training. δ is chosen on validation objects. Our controls take it
      from our reading of the paper's rule
    side: above
    negligible: 0.01
    reported_on: {
      large: 0.034, large_sgd: 0.034, large_frozen: 0.034, small: 0.06, small_sgd: 0.06,
      speech: 0.085, speech_sgd: 0.085, commands: 0.085, commands_sgd: 0.085,
      skin: 0.08, skin_sgd: 0.08, skin_frozen: 0.08}
  - id: recourse.recommender_at_delta_zero_beats_constant
    whose: refold
    post_hoc: true
    statement: With δ = 0, so that the table alone sets its targets, the recommender beats a constant setting
    test: Accuracy at full recourse, with the recommender at δ = 0 less with the paper's Constant
    side: above
    negligible: 0.01
  - id: recourse.validated_recommender_beats_constant
    whose: refold
    statement: The recommender beats a constant setting when both are tuned on validation objects
    test: >-
      The greedy classifier's accuracy at full recourse, with the best of five values of δ less
      with the best constant setting
    side: above
    negligible: 0.01
  - id: recourse.validated_constant_wins_without_class_cues
    whose: refold
    post_hoc: true
    statement: Without class cues, a constant setting beats the recommender when both are tuned on validation objects
    test: Accuracy at full recourse, with the best constant setting less with the best of five values of δ
    side: above
    negligible: 0.01
  # This has no band, since the same test has none on the synthetic task.
  - id: recourse.trigger_beats_score
    why: >-
      Score is given the baseline classifier, so this lead is greedy training's, and is there before any
      retake. On one and the same classifier, the trigger does no better than confidence.
    headline: *nearest
    whose: authors
    where: Figure 4
    statement: RecourseNet beats Score, which retakes the full-data model's least confident views
    test: Mean accuracy with 20, 40, 60 and 80% retaken, the greedy classifier's by gain less the base model's by confidence
    side: above
    reported_on: {
      large: 0.0665, large_sgd: 0.0665, large_frozen: 0.0665, small: 0.1143, small_sgd: 0.1143,
      speech: 0.1075, speech_sgd: 0.1075, commands: 0.1075, commands_sgd: 0.1075,
      skin: 0.1225, skin_sgd: 0.1225, skin_frozen: 0.1225}
  - id: recourse.trigger_beats_confidence
    whose: refold
    statement: The trigger beats confidence on the same classifier
    test: The greedy classifier's mean accuracy with 20, 40, 60 and 80% retaken, by gain less by confidence
    side: above
    negligible: 0.01
  # These are tested where δ is chosen on validation objects.
  - id: recourse.greedy_beats_equal_epochs_with_one_recommender
    whose: refold
    statement: Greedy training beats full-data training at equal epochs and with the same retakes
    test: Accuracy on the retakes that the greedy model asks for, its own less that of the base model trained as long
    side: above
    negligible: 0.01
  - id: recourse.out_of_fold_targets_help
    whose: refold
    statement: The recommender does better with targets from held-out objects
    test: >-
      The greedy classifier's accuracy at full recourse, with targets from the losses of three folds
      less with targets from its training losses, each at its validated δ
    side: above
    negligible: 0.01
  - id: recourse.greedy_gains_without_retakes
    whose: authors
    where: Figure 4
    statement: Greedy training beats the full-data model even with no retake
    test: Accuracy with no retake, the greedy classifier's less the full-data model's
    side: above
    negligible: 0.01
    reported_on: {
      large: 0.089, large_sgd: 0.089, large_frozen: 0.089, small: 0.118, small_sgd: 0.118,
      speech: 0.075, speech_sgd: 0.075, commands: 0.075, commands_sgd: 0.075,
      skin: 0.07, skin_sgd: 0.07, skin_frozen: 0.07}
  - id: recourse.longer_training_helps_without_retakes
    whose: refold
    statement: Training on all views for as long beats the full-data model
    test: Accuracy with no retake, that of the model trained as long less the full-data model's
    side: above
    negligible: 0.01
  - id: recourse.greedy_beats_equal_epochs_without_retakes
    whose: refold
    statement: Greedy training beats training on all views for as long, with no retake
    test: Accuracy with no retake, the greedy classifier's less that of the model trained as long
    side: above
    negligible: 0.01
  - id: recourse.trigger_adds_to_lead
    whose: refold
    statement: Retakes add to the lead over Score that is there with no retake
    test: RecourseNet's lead over Score with 20, 40, 60 and 80% retaken, less its lead with no retake
    side: above
    negligible: 0.01
  - id: recourse.recommender_lifts_worst_class
    whose: authors
    where: Figure 6
    statement: The recommender is good on every class, and a constant setting is not
    test: Accuracy at full recourse on each one's worst class, the recommender's less Constant's
    side: above
    negligible: 0.01
  - id: recourse.rounds_raise_objective
    whose: authors
    where: Figure 7a
    statement: The greedy rounds raise the joint objective
    test: >-
      The mean log-probability of the true class over the training views, with the replaced ones
      standing for their best siblings, in the last round less in the first
    unit: nats
    side: above
  - id: recourse.recommender_raises_objective
    whose: authors
    where: Figure 7b
    statement: Training the recommender raises the joint objective
    test: >-
      The mean log-probability of the true class with every test view retaken, after the
      recommender's last epoch less after its first
    unit: nats
    side: above
findings:
  - text: >-
      With our small network, RecourseNet's retakes raise accuracy, as reported. Its recommender beats a
      constant setting on both sets of shapes, but showed no lead on speech or skin.
    in_brief: Retakes help.
    rests_on:
      recourse.retaking_helps: {large_sgd: holds, small_sgd: holds, large: holds, small: holds}
      recourse.recommender_beats_constant:
        {large_sgd: holds, small_sgd: holds, large: holds, small: holds,
        commands_sgd: inconclusive, commands: inconclusive, skin_frozen: inconclusive}
  - text: >-
      Greedy training's gain, and with it the trigger's lead, appears under the optimiser of the authors'
      code, whose baseline stops early. On shapes, training on all views for as long gains as much.
    in_brief: On shapes, longer training alone gives the gains of two of the modules.
    rests_on:
      recourse.longer_training_helps_without_retakes: {small_sgd: holds}
      recourse.greedy_beats_full: {small_sgd: holds}
      recourse.trigger_beats_score: {small_sgd: holds}
      recourse.trigger_beats_confidence: {small_sgd: fails, small: fails}
sections:
  a-shorter-schedule: [recourse.*/*_uncued, recourse.*/speech, recourse.*/skin]
  is-it-the-extra-training:
    [recourse.*_without_retakes, recourse.*_equal_epochs*]
  the-classifier-table: [recourse.greedy_*, recourse.retaking_helps]
  figure-4-the-trigger: [recourse.trigger_*]
  figure-6-every-class: [recourse.recommender_lifts_worst_class]
  figure-7-the-joint-objective: [recourse.*_objective]
  figure-5-the-recommender: [recourse.*]
