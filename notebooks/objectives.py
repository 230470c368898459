# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Which objective to use
#
# A model forecasts which {term}`outcome` will happen, and someone then takes the {term}`action` with the least expected
# loss. A {term}`loss matrix` gives the cost of each action under each outcome. ORIGAMI {cite:p}`poli2023` groups the
# outcomes into a few {term}`sets <set>`, so that the model has only to forecast the set. It does so by making the cheapest
# merge, or {term}`fold`, again and again. An {term}`objective` is the formula for a fold's cost.
#
# The paper offers three objectives, named vertex, integral and max-increase, and this chapter compares them. We judge
# their sets by {term}`regret`: the extra expected loss from choosing the action with only the sets' probabilities, and not
# every outcome's. Refold, the library that this book describes, adds a method that searches for the sets with the least
# regret. We call it the regret objective, since it is used like one, although it forms its sets first and only then records them as folds.
#
# Here is one generated problem with two actions and 300 outcomes, folded into five sets by two of the paper's objectives
# and by Refold's own. Each call returns a *tree*, which records the folds in order.

# %% tags=["parameters", "remove-cell"]
profile: str = "standard"
data_dir: str = None
out_dir: str = None
fresh: bool = False
device: str = "auto"
scheduler: str = None  # the address of a Dask cluster
# None leaves a value to lib/refold/studies/objectives, which describes each.
seeds: int = None
n_outcomes: int = None
set_counts: list[int] = None
samples: int = None
objective: str = None

# %% tags=["hide-input"]
import numpy as np

import refold
from refold.reporting.page import Page
from refold.reporting.section_verdicts import section_verdicts
from refold.studies.objectives import STUDY, report

page = Page.open(STUDY, globals())
results = page.frame

# %%
rng = np.random.default_rng(0)
loss = rng.random((2, 300))
forecasts, held_out = rng.dirichlet([0.01] * 300, (2, 1000))

trees = {"vertex": refold.fold(loss, "vertex", n_sets=5)}
for name in ("integral", "regret"):  # these two can use sample forecasts
    trees[name] = refold.fold(loss, name, n_sets=5, samples=forecasts)

# %% tags=["remove-input"]
page.figure(
    report.opposite_actions_figure(loss, trees),
    "Each dot is an outcome, placed by its loss under each action, and each colour is a set. Action 1 is best above the dashed line, and action 2 below it. A set that crosses the line hides which action to take.",
    alt="Three scatter plots of outcomes coloured by set",
)

# %% [markdown]
# ## What we found

# %% tags=["remove-input"]
page.opening()

# %% [markdown]
# ## The candidates
#
# The paper measures the harm of a fold by its [*gap*](folding.ipynb#h-entropy-and-the-gap). It takes an action's
# loss on a set to be that action's worst loss on any outcome in the set. The gap is how much this raises the least expected
# loss under a forecast. To measure regret, we instead choose the action from the plain mean of the losses in each set, and count only the
# extra loss that this choice truly brings.
#
# | Objective | From | The cost of a fold |
# |---|---|---|
# | vertex | the paper, as its default | The difference between the two sets' lowest losses, where a set's lowest loss is that of its best action |
# | max-increase | the paper | The largest gap under any forecast |
# | integral | the paper | The mean gap over random forecasts, drawn uniformly from all possible forecasts before the first fold |
# | integral, fresh draws | the paper's pseudocode | The same, but drawn anew over the remaining sets after each fold. A set of many outcomes is then no more probable than a set of one, unlike in the row above |
# | integral, own forecasts | Refold | The mean gap over sample forecasts from the problem itself, passed as `samples` |
# | amortized | Refold | A [neural network's estimate](amortization.ipynb#one-network-for-every-size) of the integral cost. The network comes already trained |
# | regret | Refold | It has no cost per fold. It starts from several clusterings, and moves one outcome at a time to lower the regret on sample forecasts from the problem |
#
# The baselines see the loss matrix and no forecasts:
#
# | Baseline | How it groups the outcomes |
# |---|---|
# | Ward | Ward's hierarchical clustering of each outcome's vector of losses |
# | centred Ward, centred k-means | Clustering after subtracting each outcome's mean loss, which changes no decision |
# | by best action | One set for each action, holding the outcomes for which it is best, however many sets were asked for |
# | random | At random, into sets of equal size |
#
# ## Regret of each method
#
# The paper has no such comparison, so the test is ours. By default each problem has 200 outcomes, to be grouped into 5 or
# 10 sets. It has 3, 5 or 8 actions, and its losses are drawn from a uniform or a log-normal distribution. Its forecasts are
# drawn from a Dirichlet distribution, and are sharp, moderate or vague (concentration 0.005, 0.05 or 1). A sharp forecast
# puts nearly all its probability on a few outcomes. A method may see 1,000 forecasts, and is scored on 20,000 held-out ones.
#
# We divide each regret by that of ignoring the forecast, and take the geometric mean over the problems. Bars and
# numbers in brackets are 95% confidence intervals over random seeds.

# %% tags=["remove-input"]
page.answer(
    "**Refold's regret objective has the least regret, and the vertex objective has as much as random sets.** "
    "Averaged over all the problems, the clustering baselines come next after the regret objective, and the paper's "
    "other two objectives follow them."
)

# %% tags=["remove-input"]
page.figure(
    report.quality_figure(results),
    "The regret of each method on held-out forecasts, with the best method at the top. The baselines are grey.",
    alt="Dot plot of each method's regret under sharp, moderate and vague forecasts",
)

# %% [markdown]
# The regret objective is built to lower regret, so this measure favours it. Its hyperparameters were chosen on other seeds.
# The next table also gives the paper's measure, the gap, on the same held-out forecasts. Each gap is divided by the lowest
# that any method in the table reaches on the same problem.

# %% tags=["remove-input"]
page.answer(
    "**By the gap, the paper's integral objective is best,** together with the network that imitates it. "
    "Yet both have more regret than the clustering baselines, so a small gap does not imply a small regret."
)

# %% tags=["remove-input"]
page.text(report.quality_table(results))

# %% [markdown]
# These are the {term}`verdicts <verdict>` behind the findings. The two tests against random sets are {term}`post hoc`,
# and so is our choice to count a difference of under a tenth (±10 percentage points) as too small to matter. The third test
# takes the better of its two baselines on each problem separately, so its number is not a ratio of two rows above.

# %% tags=["remove-input"]
page.text(section_verdicts(page.chapter, "regret-of-each-method"))

# %% [markdown]
# ## Why the vertex objective fails
#
# The vertex objective sees only each outcome's lowest loss, and not which action gives it. In the first picture on this page,
# an outcome and its mirror image across the dashed line have the same lowest loss, but call for opposite actions. The
# vertex objective merges them at no cost, so its sets cross the line. This is the regret of the three groupings in that picture, on
# held-out forecasts:

# %%
for name, tree in trees.items():
    print(f"{name:9} regret {np.mean(tree.regret(held_out)):.4f}")

# %% [markdown]
# ## Advice
#
# This advice rests on generated problems. [Another chapter](decisions.ipynb) has real tasks.
#
# 1. **To choose a few sets for a decision, use `regret`.** Pass your model's forecasts on a validation set as `samples`.
#    The strongest baseline on problems of this size is centred k-means.
# 2. **To try many numbers of sets, use `integral`** with the same `samples`, which lower its regret. If you care about the gap instead, leave them out.
#    One run gives every number of sets down to `n_sets`, whereas `regret` optimises only for `n_sets`.
# 3. **Use `max_increase` when you need a guarantee.** The sum of its folds' costs bounds the gap under every forecast,
#    and the argument `tolerance` stops the run before that sum passes a limit.
# 4. **Use `amortized` in place of `integral`** when you have no forecasts, and want no sampling noise.
# 5. **Use `vertex` only with care.** It is the [fastest](speed.ipynb), but it is safe only if outcomes with similar lowest
#    losses share a best action. With millions of outcomes, prefer centred k-means.
# 6. **Check the result on held-out forecasts `p`.** Compare `tree.regret(p)` with the regret of ignoring the forecast,
#    which is `tree.regret(p, 1)`, the regret with all outcomes in one set. That second call needs a tree that goes down to one set. A `regret` tree always
#    does, and another objective's does if you pass `n_sets=1`. High accuracy at predicting the set proves little, since one
#    set may hold nearly every outcome.
#
# ## Proposition 2
#
# The paper's Proposition 2 is about the work of computing the integral objective from sampled forecasts. It says that the variance of a fold's sampled cost is
# inversely proportional to the number of samples. It concludes that the time to choose a fold is quadratic in the number of
# outcomes, and linear in the number of actions. On logarithmic axes, those are slopes of −1, 2 and 1.

# %% tags=["remove-input"]
page.answer(
    "**The proposition holds for Refold's code, but not for the running time of the paper's own pseudocode.** "
    "Refold's time has a slope of {interval folding.cost_quadratic_in_outcomes/generated} in the outcomes, where "
    "the paper states 2. The pseudocode builds a new loss matrix for every pair of outcomes, so its slope tends "
    "to 3. Refold only updates the expected losses."
)

# %% tags=["remove-input"]
page.figure(
    report.proposition_2_figure(results),
    "Left: the variance of a fold's sampled cost. Middle and right: the time to compute the cost of every possible fold, with the fitted slopes in the legends.",
    alt="Three log-log plots",
)

# %% tags=["remove-input"]
page.text(section_verdicts(page.chapter, "proposition-2"))

# %% [markdown]
# ## How often the concave-convex procedure misses
#
# The max-increase objective needs the largest gap under any forecast. The paper looks for it with the concave-convex
# procedure, a local search from one random start. But the exact answer is the largest of a few linear programs, one for each
# action $b$:
#
# $$\max_b \; \max_p \; \min_a \, (\tilde L q)_a - (L p)_b .$$
#
# Here $L$ is the loss matrix and $p$ a forecast, and $\tilde L$ and $q$ are the same two after the fold. So $(L p)_b$
# is the expected loss of action $b$ before the fold, and the minimum over actions $a$ is the least expected loss after it.
# Refold solves these programs by default, and `solver="ccp"` runs the paper's search. The table compares the two on
# random loss matrices. It gives the share of possible folds whose cost the search underestimates, and the share of
# matrices on which it chooses a fold whose exact cost is not the lowest.

# %% tags=["remove-input"]
page.answer(
    "**The paper's search often underestimates a fold's cost, and so chooses a worse fold.** "
    "It does so more often as the matrix grows."
)

# %% tags=["remove-input"]
page.text(report.misses_table(results))

# %% [markdown]
# ## Further checks
#
# The first table below splits the second finding by the kind of problem. The baseline is centred Ward or grouping by
# best action, whichever is better on each problem.

# %% tags=["remove-input"]
page.folded(
    "The regret objective against clustering", report.clustering_table(results)
)

# %% [markdown]
# The second uses problems so small that we can try every way to group the outcomes into three sets. Each number is a method's
# regret or gap, divided by the lowest that any grouping has on the held-out forecasts. So 1 is the best possible.

# %% tags=["remove-input"]
page.folded(
    "Each method against the best possible sets", report.exhaustive_table(results)
)

# %% [markdown]
# ## How this differs from the paper
#
# - The max-increase objective needs a fold's largest gap under any forecast. The paper looks for it by a local search, the concave-convex procedure.
#   We solve for it exactly, and offer the search as `solver="ccp"`.
# - Its pseudocode for the integral objective takes more time than its Proposition 2 states. Our code meets the bound.
# - The paper does not compare the decisions that its objectives lead to, so the problems, the baselines and the measure of regret are ours.
#
# ## Things to try
#
# 1. [Write an objective of your own](../book/guide/own-rule.md#your-own-objective), and run it beside these.
# 2. In the first example, make the forecasts vague by raising the concentration from 0.01 to 1. How do the
#    regret objective's sets change?
# 3. See whether the order of the methods survives fewer outcomes, or far fewer sample forecasts. Each command reruns
#    this chapter, and `-p` sets a parameter, such as `set_counts`, the numbers of sets:
#
# ```bash
# refold book objectives -p n_outcomes 100 -p set_counts 4,8 -p seeds 3
# refold book objectives -p samples 50 -p seeds 3
# ```

# %% tags=["remove-input"]
page.how_to_run()
