paper: RecourseNet
# Accuracies are shares of all test views. The paper's figures from its Figures 4 and 5 are partly
# model-read, to about 0.005. A data set's id is the name of its part. The band of one point was set
# after the first results; the paper's least lead is three. report/__init__.py says which claims get
# a verdict on which parts.
unit: points
claims:
  - id: recourse.retaking_helps
    headline: &nearest [small_resnet_sgd, small_resnet, large_sgd, small_sgd, large, small]
    why: >-
      On rendered 3D shapes, retaking every image under the recommended camera setting raises the accuracy of
      ResNet-18 by {interval recourse.retaking_helps/small_resnet_sgd} points with the optimiser SGD, where the paper has
      {paper recourse.retaking_helps/small_resnet_sgd}.
    whose: authors
    where: Figure 4
    statement: Retaking an input as recommended raises accuracy
    test: Accuracy with every test input retaken, minus accuracy with no retake
    side: above
    negligible: 0.01
    reported_on: {
      large: 0.093, large_sgd: 0.093, large_frozen: 0.093, small: 0.144, small_sgd: 0.144,
      small_resnet: 0.144, small_resnet_sgd: 0.144,
      speech: 0.31, speech_sgd: 0.31, commands: 0.31, commands_sgd: 0.31,
      skin: 0.14, skin_sgd: 0.14, skin_frozen: 0.14}
  - id: recourse.greedy_beats_full
    headline: *nearest
    why: >-
      With ResNet-18 and SGD it changes accuracy by {interval recourse.greedy_beats_full/small_resnet_sgd} points
      over three seeds, where the paper has a gain of {paper recourse.greedy_beats_full/small_resnet_sgd}. On the shapes it gives such a gain only to a
      five-layer network that SGD leaves undertrained, and there ordinary training for the same extra epochs gains as much.
    whose: authors
    where: Classifier table
    statement: Greedy training, which replaces the hardest training inputs a few at a time, beats ordinary training
    test: >-
      Accuracy with every test input retaken: the greedily trained classifier minus the baseline that is
      trained on all inputs. Each has its own recommender
    side: above
    negligible: 0.01
    reported_on: {
      large: 0.0521, large_sgd: 0.0521, large_frozen: 0.0521, small: 0.1116, small_sgd: 0.1116,
      small_resnet: 0.1116, small_resnet_sgd: 0.1116,
      speech: 0.1391, speech_sgd: 0.1391, commands: 0.1391, commands_sgd: 0.1391,
      skin: 0.122, skin_sgd: 0.122, skin_frozen: 0.122}
  - id: recourse.greedy_beats_one_shot
    headline: *nearest
    why: >-
      On the small set of rendered shapes with SGD, the gain is {interval recourse.greedy_beats_one_shot/small_resnet_sgd} points
      for ResNet-18 and {interval recourse.greedy_beats_one_shot/small_sgd} for a five-layer network, where the
      paper has {paper recourse.greedy_beats_one_shot/small_sgd}. All our intervals on the shapes lie below the
      paper's figures.
    whose: authors
    where: Classifier table
    statement: Replacing the hardest training inputs a few at a time beats replacing them all at once
    test: >-
      Accuracy with every test input retaken: greedy training minus replacing all at once. Each has its
      own recommender
    side: above
    negligible: 0.01
    reported_on: {
      large: 0.0451, large_sgd: 0.0451, large_frozen: 0.0451, small: 0.0858, small_sgd: 0.0858,
      small_resnet: 0.0858, small_resnet_sgd: 0.0858,
      speech: 0.111, speech_sgd: 0.111, commands: 0.111, commands_sgd: 0.111,
      skin: 0.0773, skin_sgd: 0.0773, skin_frozen: 0.0773}
  - id: recourse.greedy_beats_full_at_equal_epochs
    whose: refold
    statement: Greedy training beats ordinary training for the same number of epochs
    test: >-
      Accuracy with every test input retaken: the greedily trained classifier minus the baseline that is
      trained for as many epochs. Each has its own recommender
    side: above
    negligible: 0.01
  - id: recourse.longer_training_helps
    whose: refold
    statement: The baseline stops too early, so that ordinary training for more epochs improves it
    test: >-
      Accuracy with every test input retaken: the baseline after 100 more epochs, minus the baseline.
      Each has its own recommender
    side: above
    negligible: 0.01
  # This has no band, since the same test has none on the synthetic task.
  - id: recourse.trigger_beats_score
    headline: *nearest
    why: >-
      On the small set of rendered shapes with SGD, the difference is {interval recourse.trigger_beats_score/small_resnet_sgd} points
      for ResNet-18 and {interval recourse.trigger_beats_score/small_sgd} for a five-layer network, where the paper has
      {paper recourse.trigger_beats_score/small_sgd}. The paper's comparison gives only RecourseNet the extra epochs of
      greedy training. With the same classifier for both, RecourseNet has no lead.
    whose: authors
    where: Figure 4
    statement: RecourseNet beats a baseline that retakes the least confident inputs
    test: >-
      Mean accuracy with 20, 40, 60 and 80% of the test inputs retaken: RecourseNet minus the paper's
      baseline Score, whose classifier has no greedy training
    side: above
    reported_on: {
      large: 0.0665, large_sgd: 0.0665, large_frozen: 0.0665, small: 0.1143, small_sgd: 0.1143,
      small_resnet: 0.1143, small_resnet_sgd: 0.1143,
      speech: 0.1075, speech_sgd: 0.1075, commands: 0.1075, commands_sgd: 0.1075,
      skin: 0.1225, skin_sgd: 0.1225, skin_frozen: 0.1225}
  - id: recourse.trigger_beats_confidence
    whose: refold
    statement: With the same classifier, RecourseNet's trigger beats retaking the least confident inputs
    test: >-
      Mean accuracy with 20, 40, 60 and 80% of the test inputs retaken: in the trigger's order, minus in
      order of rising confidence
    side: above
    negligible: 0.01
  - id: recourse.recommender_with_papers_delta_beats_constant
    headline: *nearest
    why: >-
      With a five-layer network and SGD, the difference is {interval recourse.recommender_with_papers_delta_beats_constant/large_sgd} points
      on the large set of rendered shapes and
      {interval recourse.recommender_with_papers_delta_beats_constant/small_sgd} on the small one, where the
      paper has {paper recourse.recommender_with_papers_delta_beats_constant/large_sgd} and
      {paper recourse.recommender_with_papers_delta_beats_constant/small_sgd}. The recommender leads on both sets once
      we tune its one hyperparameter, but with ResNet-18 it shows no lead, and loses when untuned under Adam. We chose these comparisons after seeing results.
    whose: authors
    post_hoc: true
    where: Figure 5
    statement: Recommending a setting for each retake beats always asking for the same setting
    test: >-
      Accuracy with every test input retaken: the recommender, with its threshold δ set by our reading of
      the paper's rule, minus the one setting that is most accurate on the training set
    side: above
    negligible: 0.01
    reported_on: {
      large: 0.034, large_sgd: 0.034, large_frozen: 0.034, small: 0.06, small_sgd: 0.06,
      small_resnet: 0.06, small_resnet_sgd: 0.06,
      speech: 0.085, speech_sgd: 0.085, commands: 0.085, commands_sgd: 0.085,
      skin: 0.08, skin_sgd: 0.08, skin_frozen: 0.08}
  - id: recourse.validated_recommender_beats_constant
    whose: refold
    post_hoc: true
    statement: The recommender beats a constant setting when both are tuned on the validation set
    test: >-
      Accuracy with every test input retaken: the recommender with the best of five values of its
      threshold δ, minus the best constant setting
    side: above
    negligible: 0.01
  - id: recourse.recommender_beats_only_phi
    whose: authors
    post_hoc: true
    where: Figure 5
    statement: The recommender beats a simpler one that learns only from the harder half of the training inputs
    test: >-
      Accuracy with every test input retaken: the recommender, with its threshold δ chosen on the
      validation set, minus the paper's ablation "Only φ"
    side: above
    negligible: 0.01
    reported_on: {large: 0.065, large_sgd: 0.065, small: 0.065, small_sgd: 0.065}
  - id: recourse.recommender_lifts_worst_class
    whose: authors
    post_hoc: true
    where: Figure 6
    statement: The recommender's worst class is more accurate than a constant setting's worst class
    test: >-
      Accuracy on each method's worst class, with every test input retaken: the tuned recommender minus
      the one setting that is most accurate on the training set
    side: above
    negligible: 0.01
  - id: recourse.rounds_raise_objective
    whose: authors
    where: Figure 7a
    statement: Greedy training raises RecourseNet's training objective
    test: >-
      The mean log-probability of the true class on the training inputs, after the replacements: the
      last round minus the first
    unit: nats
    side: above
  - id: recourse.recommender_raises_objective
    whose: authors
    where: Figure 7b
    statement: Training the recommender raises RecourseNet's training objective
    test: >-
      The mean log-probability of the true class with every test input retaken: after the recommender's
      last epoch minus after its first
    unit: nats
    side: above
findings:
  - text: >-
      The paper claims that its recommender beats always asking for the same setting, by
      {paper recourse.recommender_with_papers_delta_beats_constant/large_sgd} and
      {paper recourse.recommender_with_papers_delta_beats_constant/small_sgd} points of accuracy on a large
      and a small set of rendered shapes. With a five-layer network and the optimiser SGD we measure
      {interval recourse.recommender_with_papers_delta_beats_constant/large_sgd} and
      {interval recourse.recommender_with_papers_delta_beats_constant/small_sgd} (a post hoc test), so only
      the first lead appears. If a validation set chooses both that one setting and a hyperparameter of the
      recommender, the recommender leads on both sets with SGD. With the optimiser Adam, or with the paper's ResNet-18, it then
      shows no clear lead.
    rests_on:
      recourse.recommender_with_papers_delta_beats_constant: {large_sgd: holds, small_sgd: inconclusive}
      recourse.validated_recommender_beats_constant:
        {large_sgd: holds, small_sgd: holds, large: inconclusive, small: inconclusive}
  - text: >-
      The paper claims that greedy training raises accuracy on its small set of shapes by
      {paper recourse.greedy_beats_full/small} points. With its network, ResNet-18, and its number of training steps, but
      on smaller images, we measure {interval recourse.greedy_beats_full/small_resnet_sgd} with SGD and
      {interval recourse.greedy_beats_full/small_resnet} with Adam, over three seeds each. Our five-layer network does gain
      {interval recourse.greedy_beats_full/small_sgd} with SGD, but ordinary training for as many epochs gains as much. On spoken
      commands greedy training does beat the longer training, by
      {interval recourse.greedy_beats_full_at_equal_epochs/commands_sgd} points with SGD, over so few seeds that it could be chance.
    rests_on:
      recourse.greedy_beats_full: {small_resnet_sgd: fails, small_resnet: inconclusive, small_sgd: holds}
      recourse.greedy_beats_full_at_equal_epochs:
        {large_sgd: inconclusive, small_sgd: inconclusive, commands_sgd: holds}
  - text: >-
      The paper claims that RecourseNet beats a baseline that retakes the least confident inputs, by
      {paper recourse.trigger_beats_score/large_sgd} points on its large set of shapes. With a five-layer network and SGD we measure
      {interval recourse.trigger_beats_score/large_sgd}, and ResNet-18, on the small set, has no lead. But the paper's comparison also gives RecourseNet a better
      classifier, from greedy training. With the same classifier for both, RecourseNet's trigger is
      {size recourse.trigger_beats_confidence/large_sgd} points behind, so the lead does not come from the trigger.
    rests_on:
      recourse.trigger_beats_score: {large_sgd: holds, small_resnet_sgd: inconclusive, small_resnet: inconclusive}
      recourse.trigger_beats_confidence: {large_sgd: fails, small_sgd: fails, large: fails, small: fails}
  - text: >-
      On skin images the paper reports that greedy training gains
      {paper recourse.greedy_beats_full/skin_frozen} points, and that RecourseNet leads the baseline that
      retakes the least confident inputs by {paper recourse.trigger_beats_score/skin_frozen}. We measure
      {interval recourse.greedy_beats_full/skin_frozen} and {interval recourse.trigger_beats_score/skin_frozen},
      so both claims fail, though the first loss could be chance. Our skin classifier is only a linear layer on a frozen pretrained network, which is
      far from the paper's. Both claims also fail on the shapes with that classifier, so it may be the cause.
    rests_on:
      recourse.greedy_beats_full: {skin_frozen: fails, large_frozen: fails}
      recourse.trigger_beats_score: {skin_frozen: fails, large_frozen: fails}
sections:
  further-controls: [recourse.*/speech, recourse.*/skin]
  does-the-papers-network-gain-too: [recourse.longer_training_helps]
  does-the-gain-come-from-the-extra-epochs: [recourse.*_equal_epochs]
  the-classifier-table: [recourse.greedy_*]
  figure-4-the-trigger: [recourse.trigger_*, recourse.retaking_helps]
  figure-6-every-class: [recourse.recommender_lifts_worst_class]
  figure-7-the-joint-objective: [recourse.*_objective]
  figure-5-the-recommender: [recourse.*]
