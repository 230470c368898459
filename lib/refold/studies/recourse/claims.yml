paper: RecourseNet
unit: points
claims:
  - id: recourse.near_recommendation_gains
    whose: authors
    where: Proposition 1
    statement: A retake under nearly the right setting keeps most of that setting's gain
    test: The share of random logistic-regression problems on which the proposition's bound is violated
    unit: "%"
    side: below
    threshold: 0.001
  - id: recourse.near_classifier_gains
    whose: authors
    where: Proposition 2
    statement: An input that is easier for the ideal classifier is still easier for a learnt classifier near it
    test: The share of random logistic-regression problems on which the proposition's bound is violated
    unit: "%"
    side: below
    threshold: 0.001
  - id: recourse.classifier_wins_its_control
    whose: refold
    statement: Greedy training helps on a task that we constructed to favour it
    test: Accuracy with every test input retaken, greedy training minus ordinary training for as many epochs
    side: above
    negligible: 0.01
  - id: recourse.recommender_wins_its_control
    whose: refold
    statement: The recommender helps on a task that we constructed to favour it
    test: Accuracy with every test input retaken, the recommender minus a constant setting
    side: above
    negligible: 0.01
  - id: recourse.trigger_wins_its_control
    whose: refold
    statement: The trigger helps on a task that we constructed to favour it
    test: >-
      Mean accuracy with 20, 40, 60 and 80% of the test inputs retaken: in the trigger's order, minus in
      order of rising confidence
    side: above
    negligible: 0.01
  # The paper's comparisons on its synthetic task.
  - id: toy_tasks.retaking_helps
    whose: authors
    where: Figure 4
    statement: Retaking an input as recommended raises accuracy
    test: Accuracy with every test input retaken, minus accuracy with no retake
    side: above
    negligible: 0.01
    reported_on: {synthetic: 0.233}
  - id: toy_tasks.recommender_beats_constant
    whose: authors
    where: Figure 5
    statement: Recommending a setting for each retake beats always asking for the same setting
    test: >-
      Accuracy with every test input retaken: the recommender, with its threshold δ set by our reading of
      the paper's rule, minus the one setting that is most accurate on the training set
    side: above
    negligible: 0.01
    reported_on: {synthetic: 0.034}
  # This has no band, since the paper's own lead on the synthetic task would lie inside it.
  - id: toy_tasks.trigger_beats_score
    whose: authors
    where: Figure 4
    statement: RecourseNet beats a baseline that retakes the least confident inputs
    test: >-
      Mean accuracy with 20, 40, 60 and 80% of the test inputs retaken: RecourseNet minus the paper's
      baseline Score, whose classifier has no greedy training
    side: above
    reported_on: {synthetic: 0.0025}
findings:
  - text: >-
      On the paper's synthetic task, retaking every input raises accuracy by
      {interval toy_tasks.retaking_helps/synthetic} points, where the paper has
      {paper toy_tasks.retaking_helps/synthetic}. We constructed a second task to favour the method's three
      modules. There, greedy training, the recommender and the trigger each beat a simple baseline, by
      {mean recourse.classifier_wins_its_control/planted}, {mean recourse.recommender_wins_its_control/planted}
      and {mean recourse.trigger_wins_its_control/planted} points. That shows that all three can work in our
      code, and not that they help on real data: on handwritten digits, none clearly beats its baseline.
    rests_on:
      toy_tasks.retaking_helps: {synthetic: holds}
      recourse.classifier_wins_its_control: {planted: holds}
      recourse.recommender_wins_its_control: {planted: holds}
      recourse.trigger_wins_its_control: {planted: holds}
sections:
  propositions-1-and-2: [recourse.near_*]
  does-the-synthetic-result-reproduce: [toy_tasks.*]
  can-each-module-help: ["*"]
