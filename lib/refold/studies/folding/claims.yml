paper: ORIGAMI
unit: loss
claims:
  - id: folding.entropy_rises
    whose: authors
    where: Proposition 1
    statement: Merging outcomes never lowers the expected loss of the best action
    test: The smallest change in that loss, over random loss matrices, merges and forecasts
    side: above
    threshold: -1.0e-12
  - id: folding.minimum_at_vertex
    whose: authors
    where: Proposition 3
    statement: The expected loss of the best action is lowest when one outcome is certain
    test: The smallest value of that loss under a random forecast, minus its lowest value under a certain one
    side: above
    threshold: -1.0e-12
findings:
  - text: >-
      The ORIGAMI paper proves that merging outcomes never lowers the expected loss of the best action, if each
      merged group takes the worst of its outcomes' losses. So a merge can at best cost nothing, and what matters is
      which merges are chosen. The paper also proves that, of all forecasts, one that is certain of some outcome gives
      the best action its lowest expected loss. We checked both on random loss matrices and forecasts, and found
      no exception beyond rounding error.
    rests_on:
      folding.entropy_rises: {generated: holds}
      folding.minimum_at_vertex: {generated: holds}
sections:
  propositions-1-and-3: [folding.*]
