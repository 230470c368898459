"""ORIGAMI: merge the outcomes that a decision need not tell apart.

`api.fold` checks a request (`problem`, `inputs`), hands it to one of the `objectives`, and returns
a `tree.FoldTree`. Most objectives run the loop of `greedy` on the state in `sets`. `refolding`
starts from an existing tree, and `simplex` holds what a partition does to distributions and losses.
"""
