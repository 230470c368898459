paper: ORIGAMI
claims:
  - id: amortized.accurate_when_small
    whose: authors
    where: Section 5.3
    statement: With fewer than 8 outcomes, a small neural network learns which two are best to merge
    test: How often the network names the cheapest merge, averaged over the sizes below 8 outcomes
    side: above
    unit: "%"
    threshold: 0.5
    headline: [matrix]
    why: >-
      It names the best pair in {mean amortized.accurate_when_small/matrix}% of random test problems; the paper's text
      says "accurate" and gives no number. With many outcomes it fails, as the paper also reports.
  - id: amortized.accuracy_falls
    whose: authors
    where: Figure 5.2, left
    statement: The network that picks merges gets less accurate as outcomes are added
    test: Its accuracy with the fewest outcomes minus its accuracy with the most
    unit: points
    side: above
  - id: amortized.error_rises
    whose: authors
    where: Figure 5.2, left
    statement: The network that picks merges has a higher root-mean-square error with more outcomes
    test: That error, which is one reading of the paper's "RMSE", with the most outcomes minus that with the fewest
    unit: loss
    side: above
    post_hoc: true
  - id: amortized.relative_error_rises
    whose: authors
    where: Figure 5.2, left
    statement: The network that picks merges has a higher relative mean-square error with more outcomes
    test: That error, which is the other reading of the paper's "RMSE", with the most outcomes minus that with the fewest
    unit: relative error
    side: above
  - id: amortized.orders_faster_than_integral
    whose: authors
    where: Figure 5.2, right
    statement: The network that picks merges is orders of magnitude faster than estimating each merge's cost by sampling
    test: >-
      The base-10 logarithm of the time of the paper's integral pseudocode divided by the network's, both in PyTorch,
      at the largest size below 8 outcomes
    unit: orders of magnitude
    headline: [single, batched, network_batched]
    why: >-
      The paper says "several" orders, which we read as at least two. We measure
      {mean amortized.orders_faster_than_integral/batched} orders of magnitude when both methods take problems in batches, and
      {mean amortized.orders_faster_than_integral/single} when both take one problem at a time.
    side: above
    threshold: 2
    no_effect: 0
    post_hoc: true
  - id: amortized.orders_faster_than_vertex
    whose: authors
    where: Figure 5.2, right
    statement: The network that picks merges is orders of magnitude faster than the paper's default formula for a merge's cost
    test: >-
      The base-10 logarithm of the time of the paper's vertex pseudocode divided by the network's, both in PyTorch,
      at the largest size below 8 outcomes
    unit: orders of magnitude
    headline: [single, batched, network_batched]
    why: >-
      The paper says "several" orders. We measure {mean amortized.orders_faster_than_vertex/single} orders of magnitude when both methods take
      one problem at a time, and reach {mean amortized.orders_faster_than_vertex/network_batched} only by giving the
      network batches of problems while the formula still takes one at a time.
    side: above
    threshold: 2
    no_effect: 0
    post_hoc: true
  - id: amortized.equivariant_accurate
    whose: refold
    statement: Refold's own network names the cheapest merge at least 85% of the time, at every size up to 64 outcomes
    test: Its accuracy with two actions, at the number of outcomes where it is lowest
    side: above
    unit: "%"
    threshold: 0.85
    no_effect: 0
  - id: amortized.equivariant_beats_first_order
    whose: refold
    statement: Refold's own network names the cheapest merge more often than a first-order approximation of the cost
    test: Its accuracy minus the approximation's, with two actions, averaged over the sizes up to 64 outcomes
    unit: points
    side: above
findings:
  - text: >-
      The ORIGAMI paper trains a small neural network to name the two outcomes that are best to merge, and says that it
      is accurate only with fewer than 8 outcomes. We also find it accurate on small random problems and not on large ones, with as much training as in the paper. The network
      is right {mean amortized.accurate_when_small/matrix}% of the time below 8 outcomes, and its accuracy falls by
      {mean amortized.accuracy_falls/matrix} percentage points between 3 outcomes and 64.
    rests_on:
      amortized.accurate_when_small: {matrix: holds, entry: holds}
      amortized.accuracy_falls: {matrix: holds}
  - text: >-
      The paper says that its network for choosing merges is "several orders of magnitude" faster than both sampling the
      cost of each merge and its default formula for that cost. We read that as at least two orders, or a hundred times
      as fast. When every method takes problems in batches, the network is
      {mean amortized.orders_faster_than_integral/batched} orders faster than sampling, but only
      {mean amortized.orders_faster_than_vertex/batched} orders faster than the formula. One problem at a time, both speed-ups are
      under two orders at the small sizes where the network is accurate. It beats the formula by two orders only when it gets batches and the formula does
      not. The paper does not say how it batched, and we chose how to time the methods after seeing our first results.
    rests_on:
      amortized.orders_faster_than_integral: {batched: holds, network_batched: holds, single: fails}
      amortized.orders_faster_than_vertex: {network_batched: holds, batched: fails, single: fails}
sections:
  the-speed-up-depends-on-batching: [amortized.orders_*]
  one-network-for-every-size: [amortized.equivariant_*]
  figure-52-left-accuracy-and-error: [amortized.*]
