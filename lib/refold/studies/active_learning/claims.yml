paper: ORIGAMI
unit: points
claims:
  # Accuracies are shares of the test images after the last epoch. Each model has its own worst classes.
  # A difference of under one percentage point is negligible.
  - id: active_learning.beats_random
    picture: why-does-origami-lose-to-random-acquisition
    headline: [vits, unaugmented]
    why: >-
      The paper reports {paper active_learning.beats_random/vits} points more accuracy on CIFAR-100, and with much
      smaller models we measure {size active_learning.beats_random/vits} points less. ORIGAMI moves labels from the easy
      classes to the hard ones, and the easy half of the classes loses more than the hard half gains.
    whose: authors
    where: Table 5.2
    statement: Choosing which images to label with ORIGAMI beats choosing them at random
    test: Accuracy with ORIGAMI, minus accuracy with random images
    side: above
    negligible: 0.01
    reported: 0.181
  - id: active_learning.beats_worst_1
    whose: authors
    where: Table 5.2
    statement: Choosing images with ORIGAMI beats taking them from the least accurate class (worst-1)
    test: Accuracy with ORIGAMI, minus accuracy with worst-1
    side: above
    negligible: 0.01
    reported: 0.054
  - id: active_learning.beats_worst_3
    whose: authors
    where: Table 5.2
    statement: Choosing images with ORIGAMI beats taking them from the three least accurate classes (worst-3)
    test: Accuracy with ORIGAMI, minus accuracy with worst-3
    side: above
    negligible: 0.01
    reported: 0.053
  - id: active_learning.lifts_worst_50
    whose: authors
    where: Table 5.2
    statement: Choosing images with ORIGAMI raises accuracy on the worst 50% of the classes
    test: Accuracy on each model's worst half of the classes, with ORIGAMI minus with random images
    side: above
    negligible: 0.01
    reported: 0.129
  - id: active_learning.lifts_worst_20
    headline: [vits, unaugmented]
    why: >-
      On the 20 least accurate classes of CIFAR-100, the paper reports {paper active_learning.lifts_worst_20/vits} points
      more accuracy than with random images. With much smaller models we measure a change of
      {mean active_learning.lifts_worst_20/vits} points, and can rule out a gain of the paper's size.
    whose: authors
    where: Table 5.2
    statement: Choosing images with ORIGAMI raises accuracy on the worst 20% of the classes
    test: Accuracy on each model's worst fifth of the classes, with ORIGAMI minus with random images
    side: above
    negligible: 0.01
    reported: 0.078
  - id: active_learning.finds_rare_classes
    whose: refold
    statement: When some classes are rare, choosing images with ORIGAMI raises accuracy on them
    test: Accuracy on the rare classes, with ORIGAMI minus with random images
    side: above
    negligible: 0.01
  - id: active_learning.best_on_rare_classes
    whose: refold
    statement: ORIGAMI helps rare classes more than the best baseline, which takes images from the least accurate class (worst-1)
    test: Accuracy on the rare classes, with ORIGAMI minus with worst-1
    side: above
    negligible: 0.01
    post_hoc: true
  # What could give the paper's gains? Each test has three seeds. The first two have the paper's number of training steps.
  - id: active_learning.a_mix_gives_the_gain
    whose: refold
    statement: The best numbers of labels for each class that a search on the validation set found give the gain that the paper reports for ORIGAMI
    test: Accuracy with those numbers, minus accuracy with as many random images
    side: above
    threshold: 0.181
    no_effect: 0
  - id: active_learning.more_labels_give_the_gain
    whose: refold
    statement: More labels, with no more training steps, give the gain that the paper reports for ORIGAMI
    test: Accuracy with more random images, minus accuracy with the paper's number of them
    side: above
    threshold: 0.181
    no_effect: 0
  # Each strategy takes every image of its chosen classes, and each epoch is a full pass.
  - id: active_learning.whole_sets_give_the_gain
    whose: refold
    statement: Labelling all of ORIGAMI's hardest set in each epoch gives the gain that the paper reports for one batch of it
    test: Accuracy with whole sets, minus accuracy with one random batch in each epoch
    side: above
    threshold: 0.181
    no_effect: 0
  - id: active_learning.whole_sets_give_the_order
    whose: refold
    statement: When each strategy labels all of its chosen classes, ORIGAMI beats worst-1 and worst-3, as it does in the paper
    test: Accuracy with ORIGAMI's whole sets, minus accuracy with the baseline's whole classes
    side: above
    negligible: 0.01
  - id: active_learning.whole_sets_beat_as_many_labels
    whose: refold
    statement: Labelling all of ORIGAMI's hardest set in each epoch beats labelling as many random images
    test: Accuracy with whole sets, minus accuracy with as many random images in every epoch
    side: above
    negligible: 0.01
findings:
  - text: >-
      The ORIGAMI paper groups the classes of CIFAR-100, and labels new images from the hardest group. It reports
      {paper active_learning.beats_random/vits} points more accuracy than with random images. With much smaller vision
      transformers we measure {size active_learning.beats_random/vits} points less than with random images, because
      the easy classes lose more than the hard ones gain. So the result did not reproduce at our scale, and we have not run
      the paper's model.
    rests_on:
      active_learning.beats_random: {vits: fails, heads: fails}
  - text: >-
      We came near the {paper active_learning.beats_random/vits} points that the ORIGAMI paper gains on CIFAR-100 only by giving ORIGAMI more labels and more
      training than random acquisition, which is not what the paper describes. When ORIGAMI labels every image of its hardest group in
      each epoch, one small vision transformer on a quarter of CIFAR-100 gains {interval active_learning.whole_sets_give_the_gain/origami}
      points. But the same number of random images does about as well, so little of that gain, if any, comes from the choice of images. We
      designed this test after seeing earlier results, and it does not show what happened in the authors' runs.
    rests_on:
      active_learning.whole_sets_give_the_gain: {origami: fails}
      active_learning.whole_sets_beat_as_many_labels: {origami: inconclusive}
sections:
  does-origami-help-when-some-classes-are-rare: [active_learning.*_rare_classes]
  would-whole-classes-give-the-papers-table: [active_learning.whole_sets_*, active_learning.more_labels_*]
  would-another-mix-of-classes-give-the-papers-gain: [active_learning.*_the_gain]
  table-52: [active_learning.*]
