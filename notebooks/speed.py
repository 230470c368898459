# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Speed
#
# ORIGAMI {cite:p}`poli2023` groups the {term}`outcomes <outcome>` of a prediction problem into a few {term}`sets <set>`, so
# that a model has only to predict the set. It starts from a {term}`loss matrix`, which gives the cost of each {term}`action`
# under each outcome. It then makes the cheapest merge, or {term}`fold`, again and again. An {term}`objective` is the formula for
# a fold's cost, and the paper derives three: [vertex, integral and max-increase](folding.ipynb#which-fold-comes-next).
#
# The paper's pseudocode is a loop that computes the cost of every pair of sets again before every fold. Its time therefore grows at
# least with the cube of the number of outcomes. Refold, our Python library, finds the cheapest fold while skipping nearly all of that work.
# This chapter measures how much time that saves. It tests our code, and no claim of the paper. A {term}`profile` is a named preset
# for the size of the experiments.

# %% tags=["parameters", "remove-cell"]
profile: str = "standard"
data_dir: str = None
out_dir: str = None
fresh: bool = False
device: str = "auto"
scheduler: str = None  # the address of a Dask cluster
# None leaves a value to lib/refold/studies/speed, which describes each.
seeds: int = None
largest: int = None

# %% tags=["hide-input"]
from itertools import combinations

import numpy as np

import refold
from refold.reporting.page import Page
from refold.studies.speed import STUDY, report

page = Page.open(STUDY, globals())
results = page.frame

# %% [markdown]
# ## What we found

# %% tags=["remove-input"]
page.opening()

# %% tags=["remove-input"]
page.answer(
    "**For each of the paper's objectives, Refold is orders of magnitude faster than the paper's loop at the sizes below.** "
    "With the vertex objective its time is nearly proportional to the number of outcomes, and it folds a million of them."
)

# %% [markdown]
# The table compares Refold with the paper's loop, at the largest size at which we timed that loop. Each run folds a random loss matrix with
# three actions down to five sets. The loops are our own code, written from the paper's pseudocode, and visit the pairs one at a time in Python.
# The max-increase loop is too slow to run whole, so its time is estimated from a sample of its pairs.

# %% tags=["remove-input"]
page.text(report.speed_up_table(results))

# %% tags=["remove-input"]
page.figure(
    report.curves_figure(results),
    "The plot shows the time of such a run at each size that we timed. Dashed lines are the paper's loops. “Regret” and “amortized” are two more objectives, described below. SciPy's Ward clustering is there for comparison. Each point is a separate timing, so a line can wobble.",
    alt="Log-log plot of run time against the number of outcomes for nine methods",
)

# %% [markdown]
# ## How the work is skipped
#
# An action's loss on a set is its worst loss on the set's outcomes, and a set's *lowest loss* is the least of these over the actions.
# A {term}`forecast` gives a probability to each outcome. Because a set takes the worst loss, a fold can raise the expected loss of the
# best action under a forecast.
#
# - **Vertex.** A fold's cost is the difference between the two sets' lowest losses. Once the sets are sorted by their lowest
#   loss, the cheapest pair is always two neighbours. So a whole run needs only a sorted list and a heap.
# - **Integral.** A fold's cost is the mean rise in the best action's expected loss, over forecasts drawn at random. A weighted distance
#   between the two sets' losses is a cheap lower bound on it. Refold skips every pair whose bound exceeds the lowest cost found so far.
# - **Max-increase.** A fold's cost is the largest such rise under any forecast. A forecast that puts all its probability on one of the two sets
#   gives a lower bound, which rules out most pairs. Each remaining pair needs a few small linear programs, which stop once the pair cannot be the cheapest.
#
# Two more objectives are timed without a loop from the paper. The **amortized** objective [predicts the integral cost with a
# network](amortization.ipynb#one-network-for-every-size). The idea is the paper's, and the network is ours. Our own **regret** objective scores
# a whole grouping, and [searches for the one that harms decisions least](objectives.ipynb). It makes a fixed number of passes over the outcomes, so its time grows almost in proportion to their number.
#
# Sorting and lower bounds never skip the cheapest pair. Here is a short version of the paper's loop for the vertex
# objective, and a check that the function `refold.fold` agrees with it. The loop that we timed does more work, because it computes the
# lowest losses again for every pair.


# %%
def papers_loop(loss: np.ndarray, n_sets: int) -> list[list[int]]:
    sets = [[outcome] for outcome in range(loss.shape[1])]
    while len(sets) > n_sets:
        lowest = [loss[:, members].max(axis=1).min() for members in sets]
        pairs = combinations(range(len(sets)), 2)
        i, j = min(pairs, key=lambda p: abs(lowest[p[0]] - lowest[p[1]]))
        sets[i] += sets.pop(j)
    return [sorted(members) for members in sets]


loss = np.random.default_rng(0).random((3, 60))
print(papers_loop(loss, 5) == refold.fold(loss, "vertex", n_sets=5).sets())

# %% [markdown]
# That loop could not finish with 100,000 outcomes. `refold.fold` can, and here we print the size of each of its five sets.
# The vertex objective ignores the sets' sizes, so they can be very uneven:

# %%
large = np.random.default_rng(0).random((3, 100_000))
print(np.bincount(refold.fold(large, "vertex", n_sets=5).labels()))

# %% [markdown]
# ## Targets
#
# We hold Refold to targets of speed and memory, which `refold benchmark` checks. A time depends on the machine, so each target
# compares Refold with a baseline on the same machine. "Dense NumPy" and "vectorised NumPy" are the paper's vertex and integral loops,
# respectively, rewritten with array operations. Sorting the outcomes (`argsort`) and Ward clustering are standard jobs of a similar size. The last
# target compares the regret objective with itself on fewer outcomes.
#
# Each time below is the median of five runs on one thread, or a single run if that takes over five seconds. It excludes the time that
# Numba takes to compile Refold's code. Memory is the peak of the whole process. The integral and regret objectives use 1,000 random
# forecasts. The loss matrix has five actions for the regret objective, and three for the others.
#
# "The same partition" means that Refold and the baseline found the same sets. The paper's max-increase loop looks for the largest rise
# by a local search, which can miss it, while Refold computes it exactly. The two may therefore find different sets, so Refold's tests
# check that objective against SciPy's linear programs instead.

# %% tags=["remove-input"]
page.text(report.targets_table(results))

# %% [markdown]
# ## Limits
#
# Each objective refuses a problem with more outcomes than this table gives, and [some options lower the
# limit](../book/guide/library.md#size-limits). The lower bounds skip fewer pairs as actions are added, and fewest when two actions are
# nearly tied under most forecasts. A run is then slower, but it finds the same folds.

# %% tags=["remove-input"]
report.limits_table()

# %% [markdown]
# ## Things to try
#
# 1. Time `papers_loop` at 100, 200 and 400 outcomes. Does each doubling take eight times as long?
# 2. Fold 2,000 outcomes with `"integral"` and 3 actions, and then with 30 actions.
# 3. Measure your own machine, while nothing else runs on it. The second command rebuilds this page, and `--fresh` makes it time
#    every run again instead of reading the stored times:
#
# ```bash
# refold benchmark           # the targets; exits with 1 when one is missed
# refold book speed --fresh  # this page
# ```

# %% tags=["remove-input"]
page.how_to_run()
