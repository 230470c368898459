# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # How to fold a simplex
#
# A model gives a probability to each {term}`outcome`, and someone then takes the {term}`action` with the least
# expected loss. Say that an ice-cream stall must choose how many boxes to stock from a forecast of eight kinds of
# weather. Its {term}`loss matrix` gives the cost of each action under each outcome: here, the number of boxes too
# many or too few.
#
# Little is lost by not telling apart the outcomes that call for the same action. ORIGAMI {cite:p}`poli2023` merges them two at a time,
# and calls each merge a {term}`fold`. It ends with a few {term}`sets <set>` of outcomes, so that the model has only to
# predict the set. The *simplex* of the title is the space of all possible forecasts, which loses a dimension at each fold.
#
# This chapter explains the method, rebuilds the paper's two drawings of it, and checks two of its propositions. The code uses
# Refold, this book's Python library. Its function `fold` runs ORIGAMI, and the second argument, here `"integral"`, names the
# {term}`objective` that chooses each fold.

# %% tags=["parameters", "remove-cell"]
profile: str = "standard"
data_dir: str = None
out_dir: str = None
fresh: bool = False
device: str = "auto"
scheduler: str = None  # the address of a Dask cluster
# None leaves a value to lib/refold/studies/folding, which describes each.
loss: list[list[float]] = None
seeds: int = None
matrices: int = None

# %% tags=["hide-input"]
import pandas as pd

import refold
from refold.reporting.page import Page
from refold.studies.folding import STUDY, report

page = Page.open(STUDY, globals())
results = page.frame
loss = page.parameters.loss

# %%
demand = pd.Series(
    dict(snow=0, hail=1, rain=4, drizzle=5, cloud=11, breeze=12, sun=17, heat=19)
)
stock = {f"stock {boxes}": boxes for boxes in (1, 4, 12, 18)}
stall = pd.DataFrame({name: abs(demand - n) for name, n in stock.items()}).T
four_sets = refold.fold(stall, "integral", n_sets=4)

# %% tags=["remove-input"]
page.figure(
    report.example_figure(four_sets),
    "The stall's loss matrix, with its eight outcomes folded into four sets. The example is invented. Each number is the boxes too many or too few, and the best action for each outcome is in bold.",
    alt="A table of losses for four actions and eight kinds of weather, split into four sets",
)

# %% [markdown]
# ## What we found

# %% tags=["remove-input"]
page.opening()

# %% [markdown]
# ## H-entropy and the gap
#
# The paper measures the harm of a fold with two quantities. Write $L_{az}$ for the loss of action $a$ under outcome $z$,
# and $p_z$ for the forecast probability of that outcome. The *H-entropy* of the forecast is the expected loss of the best action:
#
# $$H(p) = \min_a \sum_z L_{az}\, p_z .$$
#
# If all eight kinds of weather are equally likely, the stall's best action is off by this many boxes on average:

# %%
refold.h_entropy(stall, [1 / 8] * 8)

# %% [markdown]
# A fold adds up the probabilities of the two outcomes. The new set also needs a loss under each action, and the paper
# gives it the worse of the two outcomes' losses. The *gap* is the H-entropy after the fold minus the H-entropy before it.
# A gap of zero means that the fold costs nothing under that forecast.
#
# ## Figure 2.1
#
# **The paper's Figure 2.1 reproduces.** It is a drawing with no numbers, and its point is that a fold changes the decision
# for some forecasts and not for others.
#
# With three outcomes the simplex is a triangle. Each point in it is a forecast, and at each corner, or *vertex*,
# one outcome is certain. Merging two outcomes folds that triangle into a line, which gives the method its name.
# Unless you [supply your own loss matrix](#things-to-try), the figure has two actions. The first has a loss of 1 under outcome 1,
# the second has a loss of 1 under outcome 3, and every other loss is 0.

# %% tags=["remove-input"]
page.figure(
    report.simplex_figure(loss),
    "The paper's Figure 2.1, rebuilt, with a column for each possible fold. Top: every forecast, shaded by its gap. White lines separate forecasts with different best actions when nothing is folded. The dashed red line does the same once the fold is made. Where there is no dashed line, the best action after the fold no longer depends on the forecast. Bottom: each action's expected loss after the fold. The lowest of them is the H-entropy.",
    alt="Three triangles shaded by the gap of each fold, each above a plot of expected loss along the folded simplex",
)

# %% [markdown]
# ## Figure 3.1
#
# **The paper's Figure 3.1 reproduces.** It is also a drawing, in which two folds take five outcomes to three sets.
# It merges the second outcome with the third, and the fourth with the fifth. We chose a loss matrix in which the outcomes of each
# pair have nearly the same losses, and `refold.fold` finds the same sets with the paper's default objective, `"vertex"`
# ([defined below](#which-fold-comes-next)). Each fold leaves one set fewer, so the folds of one run form a tree that can be cut
# at any number of sets.

# %%
five_outcomes = [[0.1, 0.5, 0.52, 0.9, 0.95], [0.9, 0.6, 0.55, 0.3, 0.25]]
tree = refold.fold(five_outcomes, "vertex", n_sets=3)

# %% tags=["remove-input"]
page.figure(
    report.levels_figure(tree),
    "The paper's Figure 3.1, rebuilt from that run. Read it from the bottom, where each of the five outcomes is a set of its own.",
    alt="Five outcomes at the bottom merge upward into four sets and then three",
)

# %% [markdown]
# ## Propositions 1 and 3
#
# **Both propositions hold.** Proposition 1 says that no sequence of folds lowers the H-entropy. A set's loss is at least
# that of each of its outcomes, so no action can look better after a fold. Proposition 3 says that the H-entropy is lowest
# at one of the simplex's corners. The H-entropy is a minimum of linear functions, so it is concave, and a concave function
# takes its lowest value at a corner. The paper goes on to suggest judging a fold by the corners alone, which suits confident forecasts.
# That is the idea behind its vertex objective, though the proposition does not prove that such folds are good.
#
# To check both propositions, we draw random loss matrices, and fold each in a random order down to one set. We try forecasts that range
# from nearly certain to nearly uniform. A case of Proposition 3 is one forecast for one matrix. A case of Proposition 1 is one such forecast
# after one fold. If the propositions are true, neither quantity in the table can be negative by more than rounding error.

# %% tags=["remove-input"]
page.text(report.propositions_table(results))

# %% [markdown]
# ## Which fold comes next
#
# ORIGAMI always makes the cheapest fold, and an {term}`objective` is the formula for a fold's cost. The paper has three:
#
# - The **integral** objective is the mean gap over all forecasts, estimated by sampling them uniformly.
# - The **max-increase** objective is the largest gap under any forecast.
# - The **vertex** objective is the paper's default. It compares only the H-entropies at the two outcomes' corners:
#
# $$\operatorname{cost}(i, j) = \bigl|\min_a L_{ai} - \min_a L_{aj}\bigr| .$$
#
# The two terms are the outcomes' lowest losses, whichever actions give them. Below, rain calls for
# an umbrella and sun for a hat. Both have a lowest loss of zero, so the vertex objective wrongly treats their fold as free.
# [The chapter on objectives](objectives.ipynb) measures how much this matters.

# %%
what_to_carry = pd.DataFrame(
    dict(rain=[0, 1], sun=[1, 0], drizzle=[0.1, 0.9], haze=[0.9, 0.2]),
    index=["umbrella", "hat"],
)
trees = [refold.fold(what_to_carry, name) for name in ("vertex", "integral")]

# %% tags=["remove-input"]
page.figure(
    report.dendrogram_figure(trees),
    "**The vertex objective merges outcomes that call for opposite actions.** Each horizontal line is a fold, and the lowest comes first. Rain and drizzle call for the umbrella, and sun and haze for the hat.",
    alt="Two dendrograms of four kinds of weather",
)

# %% [markdown]
# ## Try your own loss
#
# Edit the loss matrix below, whose three outcomes are named z₁, z₂ and z₃. Each triangle holds every forecast, as in
# Figure 2.1. The cheapest fold under each objective is in bold.
#
# You can also change the *extension*, which is the rule that gives a set its loss. The paper's takes the worst of the
# outcomes' losses (`max`). The others add them (`sum`), which penalises large sets, or average them (`mean`), here with equal {term}`priors <prior>` as the weights.

# %% tags=["remove-input"]
report.simplex_explorer(loss)

# %% [markdown]
# ## Fold within the sets
#
# A decision can come in stages, first coarse and then fine. Section 4.3 of the paper suggests starting a new run inside
# each set. Here the stall's outcomes are folded into two sets, and then each of those is split in two.

# %%
coarse = refold.fold(stall, "integral", n_sets=2)
print("coarse:", coarse.sets())
for inner in refold.fold_within(coarse, "integral", n_sets=2):
    print("within one:", inner.sets())

# %% [markdown]
# ## Follow a loss that changes
#
# Section 7 of the paper suggests updating the sets when the losses change, without starting again. Refold's `follow`
# takes out the outcomes whose losses changed, and folds them in again. Say that the stall gets an awning, and now sells
# 15 boxes in drizzle. Drizzle then moves to the other set.

# %%
with_awning = stall.assign(drizzle=[abs(15 - n) for n in stock.values()])
print(refold.follow(coarse, with_awning).sets())

# %% [markdown]
# ## Verdicts
#
# Each row gives the {term}`verdict` on one proposition. We measure the smallest value of [its quantity](#propositions-1-and-3)
# under each random seed, and give the mean over seeds, with a 95% confidence interval in brackets. The threshold is just below zero, to allow
# for rounding error. The paper gives proofs and no measurements.

# %% tags=["remove-input"]
page.verdict_table()

# %% [markdown]
# ## How this differs from the paper
#
# - Figures 2.1 and 3.1 are rebuilt from the paper's text and captions, so their layout is ours.
# - The paper's pseudocode for the vertex objective subtracts two outcomes' lowest losses, where its equation 6 takes the absolute value
#   of that difference. We follow the equation.
# - The paper defines its loss matrix with a row for each outcome, but uses it with a row for each action. We keep a row
#   for each action.
# - Its pseudocode for the integral objective samples new forecasts after each fold, and treats each set as a single outcome.
#   So it forgets that a set of many outcomes should be more probable than a set of one.
#   By default we sample forecasts over the outcomes once, and add them up within each set, as the paper's
#   definition of this objective (its equation 3) implies. Passing `resample=True` to `refold.fold` follows the pseudocode.
# - Besides the worst loss, the paper proposes giving a set the mean of its outcomes' losses, weighted by the forecast. That leaves
#   every action's expected loss unchanged, so every gap is zero and no fold is cheaper than another. Our `mean` extension instead
#   weights by a fixed {term}`prior`, which is the same for every forecast.
#
# ## Things to try
#
# 1. In [the interactive figure](#try-your-own-loss), find a loss matrix for which the three objectives disagree on
#    the cheapest fold.
# 2. Fold the stall's loss matrix with `"vertex"`. Which kinds of weather does it put together, and why?
# 3. Draw Figure 2.1 for a loss matrix with three actions. This command reruns the chapter with that matrix:
#
# ```bash
# refold book folding -p loss "[[0, 1, 0.4], [1, 0, 0.4], [0.3, 0.3, 1]]"
# ```

# %% tags=["remove-input"]
page.how_to_run()
