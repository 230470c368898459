# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Which objective?
#
# An *objective* says what a fold costs, and so which outcomes end up in one set. The paper
# {cite:p}`poli2023` offers three, and uses the cheapest, `vertex`. We judge each by its sets' *regret*:
# how much more one loses by knowing only the sets' probabilities.
#
# **In the recorded results, `vertex` sets decide no better than random ones,** because it never asks which
# action is best. The paper's other two objectives do far better, plain clustering better again, and our
# `regret` objective best. On the paper's own measure, the gap in H-entropy, its `integral` wins.

# %% tags=["parameters", "remove-cell"]
profile: str = "standard"
data_dir: str = None
out_dir: str = None
fresh: bool = False
device: str = "auto"
scheduler: str = None
# None leaves a value to lib/refold/studies/objectives, which describes each.
seeds: int = None
n_outcomes: int = None
set_counts: list[int] = None
samples: int = None
objective: str = None

# %% tags=["hide-input"]
from refold.reporting.page import Page
from refold.studies.objectives import STUDY, report

page = Page.open(STUDY, globals())
results = page.frame
page.opening()

# %% tags=["remove-input"]
page.figure(
    report.quality_figure(results),
    "Regret of each method, best first, on forecasts from peaked (left) to flat, with 95% intervals over seeds. Clustering baselines are grey. At 1, a partition is no better than ignoring the forecast.",
    alt="Dot plot of regret for twelve methods at three concentrations",
)

# %% [markdown]
# ## The candidates
#
# | Objective | A fold costs |
# |---|---|
# | `vertex` | the difference between the two sets' lowest losses |
# | `integral` | the mean rise in H-entropy, over uniform samples or over your own forecasts |
# | `max_increase` | the largest rise in H-entropy anywhere on the simplex |
# | `amortized` (our network) | an [estimate](amortization.ipynb) of `integral` that draws no samples |
# | `regret` (ours) | the regret that it adds; this objective searches over whole partitions |
#
# The first four measure a set by its worst case. But someone who sees only the sets' probabilities does
# better to act on each set's mean loss, and regret is what that costs. The `regret` objective starts from
# several clusterings, and moves one outcome at a time to lower a smoothed regret on sample forecasts.
#
# The baselines cluster the columns of the loss. "Centred" first subtracts each column's mean, which
# never changes a decision. "By best action" makes one set for each action, however many were asked for.
#
# ## What the vertex objective misses
#
# Take two actions, 300 outcomes, and forecasts that each favour a few of them.

# %%
import numpy as np

import refold

rng = np.random.default_rng(0)
loss = rng.random((2, 300))
forecasts, fresh = rng.dirichlet([0.01] * 300, (2, 1000))

# %% [markdown]
# Fold it to five sets in three ways. The last two can use the forecasts.

# %%
trees = {"vertex": refold.fold(loss, "vertex", n_sets=5)}
for name in ("integral", "regret"):
    trees[name] = refold.fold(loss, name, n_sets=5, samples=forecasts)

# %% tags=["remove-input"]
page.figure(
    report.opposite_actions_figure(loss, trees),
    "**Vertex sets cross the diagonal.** Each colour is a set. The first action is best above the dashed line and the second below it, so a set that crosses the line hides which to take.",
    alt="Three scatter plots of outcomes coloured by set",
)

# %% [markdown]
# The vertex objective sees only each outcome's lowest loss, which is the same for an outcome and its
# mirror image across the diagonal. The price shows on forecasts that no fold has seen.

# %%
for name, tree in trees.items():
    print(f"{name:9} regret {np.mean(tree.regret(fresh)):.4f}")

# %% [markdown]
# ## Regret on fresh forecasts
#
# The picture at the top covers 3, 5 and 8 actions, uniform and log-normal losses, and Dirichlet
# forecasts from sharply peaked to uniform. By default there are 200 outcomes and 5 or 10 sets, and a
# method sees 1,000 forecasts and is scored on 20,000 others. Means over cases are geometric. The `regret`
# objective is built for this measure, with settings chosen on other seeds, so the table also gives the
# paper's.

# %% tags=["remove-input"]
page.text(report.quality_table(results))

# %% [markdown]
# Two more checks follow. The first sets `regret` against the better, case by case, of centred Ward and
# grouping by best action; we aimed for a ratio of 0.8. The second tries every partition of up to ten
# outcomes into three sets, on the test forecasts themselves, so that no method can get below 1.

# %% tags=["remove-input"]
page.folded(
    "Regret against clustering, by case", report.clustering_table(results)
)

# %% tags=["remove-input"]
page.folded(
    "Each method over the best partition", report.exhaustive_table(results)
)

# %% [markdown]
# ## How often the concave-convex procedure misses
#
# The paper finds a fold's largest rise by a local search from one random start. But the subtracted
# H-entropy is a minimum over actions $b$, so the problem is exactly the best of $A$ linear programs,
#
# $$\max_b \; \max_p \; \min_a \, (\tilde L q)_a - (L p)_b ,$$
#
# where $\tilde L$ and $q$ are the folded loss and distribution. Refold solves those by default, and
# `solver="ccp"` runs the paper's procedure in cvxpy with Clarabel. On uniform losses it often stops short,
# and more often as the problem grows.

# %% tags=["remove-input"]
page.text(report.misses_table(results))

# %% [markdown]
# ## Proposition 2
#
# **It holds, but not for the paper's own pseudocode.** It says that the integral estimate's variance falls as $1/N$ whatever the number of outcomes, so
# that a variance of $\epsilon$ costs $O(A C^2 / \epsilon)$. The paper's pseudocode builds a folded
# matrix for each pair, which is $O(N A C)$ a pair and so cubic in $C$ once the arithmetic outweighs
# the interpreter. Updating the expected losses in place takes $O(N A)$ a pair and meets the bound.

# %% tags=["remove-input"]
page.figure(
    report.proposition_2_figure(results),
    "Variance against samples, and the time to price all pairs against outcomes and against actions, with fitted slopes. The proposition gives slopes of −1, 2 and 1.",
    alt="Three log-log plots",
)

# %% [markdown]
# ## Advice
#
# This rests on generated losses. [Another chapter](decisions.ipynb) has real tasks.
#
# 1. **To choose a few labels for a decision, use `regret`**, and pass your model's forecasts on
#    held-out inputs as `samples`. Its strongest simple rival is k-means on the centred columns.
# 2. **To explore many sizes, or to judge each set by its worst case, use `integral`** with the
#    same `samples`. Its tree, cut at any size, is what a run to that size would give.
# 3. **Use `max_increase` when you need a bound that holds for every forecast.** Its costs add up to
#    such a bound, so `tolerance` caps the gap anywhere on the simplex.
# 4. **Use `amortized` in place of `integral`** when you want no sampling noise and have no forecasts.
# 5. **Use `vertex` only with care.** It alone [scales](speed.ipynb) to millions of outcomes, but it is
#    safe only where outcomes with similar lowest losses share a best action. Otherwise, at that
#    size, k-means on the centred columns is the better choice.
# 6. **Check the result** with `tree.regret(p)` on forecasts that the fold did not see, and compare it
#    with `tree.regret(p, 1)` on a tree folded to one set. A high accuracy at predicting the set
#    proves little: it can be just the share of the largest set.
#
# ## Verdicts

# %% tags=["remove-input"]
page.verdict_table()

# %% [markdown]
# ## How this differs from the paper
#
# - The paper finds a fold's largest rise by a local search. We solve for it exactly, and offer the
#   search as `solver="ccp"`.
# - Its pseudocode for the integral objective takes more time than its Proposition 2 states. Ours meets
#   the bound.
# - It does not compare its objectives, so the cases, the baselines and the measure of regret are ours.
#
# ## Things to try
#
# 1. In the small case, flatten the forecasts by raising the concentration from 0.01 to 1. How do the
#    regret sets change?
# 2. See whether the order of the methods survives fewer outcomes, or far fewer sample forecasts:
#
# ```bash
# refold book objectives -p n_outcomes 100 -p set_counts 4,8 -p seeds 3
# refold book objectives -p samples 50 -p seeds 3
# ```

# %% tags=["remove-input"]
page.how_to_run()
