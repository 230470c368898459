paper: ORIGAMI
unit: slope
claims:
  - id: folding.variance_inverse_in_samples
    whose: authors
    where: Proposition 2
    statement: The variance of a merge's sampled cost is inversely proportional to the number of samples
    test: How far the slope of log variance against log samples is from -1, for the problem size where it is farthest
    unit: away from −1
    side: below
    threshold: 0.15
  - id: folding.cost_quadratic_in_outcomes
    whose: authors
    where: Proposition 2
    statement: The time to sample the cost of every merge is at most quadratic in the number of outcomes
    test: The slope of log time against log outcomes, for Refold's code
    side: below
    threshold: 2.25
  - id: folding.cost_linear_in_actions
    whose: authors
    where: Proposition 2
    statement: The time to sample the cost of every merge is at most linear in the number of actions
    test: The slope of log time against log actions, for Refold's code
    side: below
    threshold: 1.25
  - id: folding.vertex_beats_random
    whose: refold
    statement: The paper's default objective, vertex, leads to better decisions than grouping outcomes at random
    test: Its regret on held-out forecasts, as a percentage of that of random sets
    side: below
    unit: "%"
    threshold: 1
    negligible: 0.1
    post_hoc: true
  - id: folding.integral_beats_random
    whose: refold
    statement: The paper's integral objective leads to better decisions than grouping outcomes at random
    test: Its regret on held-out forecasts, as a percentage of that of random sets
    side: below
    unit: "%"
    threshold: 1
    negligible: 0.1
    post_hoc: true
  - id: folding.regret_beats_clustering
    whose: refold
    statement: Refold's regret objective has at least a fifth less regret than two clustering baselines
    test: >-
      Its regret on held-out forecasts, as a percentage of that of Ward clustering (of each outcome's losses minus
      their mean) or of grouping by best action, whichever is better in each case
    side: below
    unit: "%"
    threshold: 0.8
    no_effect: 1
findings:
  - text: >-
      The ORIGAMI paper offers three formulas for choosing which outcomes to merge, and uses the quickest, named vertex,
      without comparing the decisions that they lead to. We measure regret, the extra loss from deciding with only the
      probabilities of the merged groups. On generated problems, vertex has {mean folding.vertex_beats_random/generated}% of
      the regret of random groups, and the paper's integral formula has {mean folding.integral_beats_random/generated}%.
      So on these problems the paper's default is no better than chance. We added both comparisons with random groups
      after seeing the results.
    rests_on:
      folding.vertex_beats_random: {generated: fails}
      folding.integral_beats_random: {generated: holds}
  - text: >-
      Refold adds a method that is not in the paper: it searches directly for the groups of outcomes that harm decisions
      least on sample forecasts. It is Refold's default, and is named regret, after the extra loss from deciding with only the
      groups' probabilities. We tested it against two baselines that see no forecasts: Ward clustering of each outcome's losses minus their mean, and
      grouping the outcomes by their best action. On generated problems it has
      {mean folding.regret_beats_clustering/generated}% of the regret of whichever baseline does better on the problem. A third
      baseline, k-means on the same numbers, was not part of that test. It is the strongest of the three on average, and also has more regret than our method.
    rests_on:
      folding.regret_beats_clustering: {generated: holds}
sections:
  regret-of-each-method: [folding.*_beats_*]
  proposition-2: [folding.*]
