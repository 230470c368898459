# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Wildfire management
#
# Each week one must choose a land crew, aircraft or indirect containment for next week's largest
# fire, which may break out in any cell of a 40 × 40 grid over central California. The paper
# {cite:p}`poli2023` finds that a model which predicts one of 5 or 10 folded sets of cells leads to
# better choices than one which predicts the cell, or the action. We could find no copy of its data
# or its loss, so this chapter tests the claim on other fire records and a loss of our own.

# %% tags=["parameters", "remove-cell"]
profile: str = "standard"
data_dir: str = None
out_dir: str = None
fresh: bool = False
device: str = "auto"
scheduler: str = None
# None leaves a value to lib/refold/studies/wildfire, which describes each.
seeds: int = None
epochs: int = None
model: str = None  # "resnet18" or "unet"
width: int = None
criterion: str = None  # "softmax" or "binary"
set_counts: list[int] = None
partition: str = None  # your own, as FILE.py:FUNCTION

# %% tags=["hide-input"]
from refold.reporting.page import Page
from refold.reporting.text import paragraphs
from refold.studies.wildfire import STUDY
from refold.studies.wildfire.report import figures, maps, tables

page = Page.open(STUDY, globals())
results = page.frame
page.opening()

# %% tags=["remove-input"]
page.figure(
    figures.gains_figure(results),
    "ORIGAMI against each rival, with 95% intervals. The paper's claim is that the first four rows lie right of zero. The last two rivals need no training, and are our controls.",
    alt="Intervals of the loss that ORIGAMI saves over six rivals",
)

# %% [markdown]
# "ORIGAMI (5)" predicts one of five sets of cells, "location predict" predicts the cell, and the "direct
# policy" predicts the action. The "best constant action" loses least over the training weeks, and
# "last week's cell" acts as if the largest fire stayed put.

# %% [markdown]
# ## The method, in three steps
#
# A loss has a row for each action and a column for each cell. Here is a toy one with six cells. First,
# `fold` merges cells into sets. The paper's vertex objective merges those whose lowest losses are closest.

# %%
import numpy as np

import refold

actions = np.array(["land", "aircraft", "indirect"])
toy_loss = np.array(
    [
        [0.10, 0.12, 0.90, 0.80, 0.70, 0.90],
        [0.60, 0.70, 0.14, 0.40, 0.42, 0.80],
        [0.80, 0.90, 0.70, 0.90, 0.80, 0.70],
    ]
)
sets = refold.fold(toy_loss, "vertex", n_sets=3).labels()
print(sets)

# %% [markdown]
# Second, each set takes the action that is best for most of its cells. The objective never looked at
# *which* action is best, so a set can overrule one of its cells.

# %%
best = toy_loss.argmin(axis=0)
votes = [np.bincount(best[sets == k], minlength=3) for k in range(3)]
set_actions = np.argmax(votes, axis=1)
print("each cell's best action:", *actions[best])
print("the action of its set:  ", *actions[set_actions[sets]])

# %% [markdown]
# Third, a network forecasts which set will hold the fire, and we take the action of the likeliest.
# This is the only step that is learnt. If all the sets share one action, it changes nothing.

# %%
forecast = np.array([0.2, 0.7, 0.1])
print(actions[set_actions[forecast.argmax()]])

# %% [markdown]
# ### Figure 4.1
#
# **The paper gives location predict two rules for acting.** Figure 4.1 and appendix B.1 take the best
# action for the *likeliest* cell, and section 5.1 takes the action of least *expected loss* over all
# cells. We score each network under both. All pipelines share their network, inputs, batches and
# B.1's optimiser. Nothing is tuned, and the last epoch is the one scored.

# %% tags=["remove-input"]
page.figure(
    figures.pipelines_figure(),
    "The paper's Figure 4.1, redrawn: three ways from this week's data to an action.",
    alt="Three flow charts: location predict, direct policy and ORIGAMI",
)

# %% [markdown]
# ## The data and the loss
#
# An input is one week's fires, the season and the terrain. Its target is the cell of next week's
# largest fire. The splits go by time, and no input holds anything from the week predicted or later.
#
# - **Turkey's twelve boxes** are separate squares of the paper's size, with satellite detections from
#   2003 to 2020. They give the narrowest intervals, so the headline claims are judged on them.
# - **MODIS detections** and **Forest Service ignitions** cover parts of the paper's own square.
# - **Two-year studies** are those records, cut to the paper's length.
#
# Appendix B.1 says what hinders each action, but gives no formula. We turn each factor into a
# percentile among the cells that burned in training, and take a weighted mean. The weights were
# committed before any result was seen. Turkey has no map of roads, so that factor is dropped there.
# Without weather, **two factors are proxies**: wind is a cell's height above its surroundings, and heat
# is low elevation. As in the paper, this loss illustrates a method, and is no guide to fighting fires.

# %% tags=["remove-input"]
page.folded(
    "The weights of the loss, and the size of each record",
    paragraphs(tables.weights_table(), tables.records_table(results)),
)

# %% [markdown]
# ### Figure 5.1
#
# Our records miss the sea and whatever lies beyond a border. So only the cells that burned in training
# count as *observed*: they alone are folded, and vote on a set's action.

# %% tags=["remove-input"]
page.figure(
    maps.figure_5_1(results),
    "Top: the paper's Figure 5.1, rebuilt. Bottom: where the largest fires were, the lowest loss, which is all that the vertex objective sees, and the best action, which it does not see. Blank cells are unobserved.",
    alt="Six maps of the grid",
)

# %% [markdown]
# ### Explore the sets
#
# Choose an objective and a number of sets. The closer the middle map is to the right one, the less the
# sets hide. The regret objective is [Refold's own](objectives.ipynb), and is told how often each cell burned.

# %% tags=["remove-input"]
page.text(maps.fire_map(results))

# %% [markdown]
# ## Table 5.1
#
# The paper's loss has another scale, so compare the order of the rows and not their values. It has one
# figure for location predict, shown here under both rules. The *simple forecast* needs no network: it
# averages an action's loss at the training fires of the same season with its loss at the cells that burned
# last week. The oracle knows where the fire will be. The opening picture gives the intervals: over boxes,
# over the places of the two-year studies, and on a single record over seeds and test weeks.

# %% tags=["remove-input"]
page.text(tables.table_5_1(results))

# %% [markdown]
# The paper also shows that a set is easier to predict than a cell. That is so even with no network,
# so we add the accuracy of always naming the one that was most frequent in training.

# %% tags=["remove-input"]
page.text(tables.accuracy_table(results))

# %% [markdown]
# ### Could the order be chance?
#
# The paper reports one study of two years, with no interval. Here is how often a study of that size
# gives each step of its order. If all five methods were equally good, the whole order would appear once in 60.
# In the recorded studies it is about that rare, so luck alone would seldom give the paper's table.

# %% tags=["remove-input"]
page.text(tables.orders_table(results))

# %% [markdown]
# ## Where is the claim true?
#
# Our **simulator** can switch the paper's result on and off. Its next fire flares near this week's, or
# starts where a drifting dryness field meets dense vegetation. So we know each policy's *regret*: its
# expected loss above that of the best possible action. Each seed has a world of its own.
#
# We give it a loss made for the vertex objective: five bands, each with one best action and a lowest
# loss of its own. Then we turn two dials. *Misalignment* is the share of the map in which the lowest
# loss says nothing of the best action. *Predictability* is how strongly a fire follows the week before.
# Real records have no dials, so the map's axes are two things that any record can measure. Both are
# shares of what the oracle saves over the best constant action.

# %% tags=["remove-input"]
page.figure(
    figures.claim_map(results),
    "ORIGAMI (5) against location predict under each of its rules. Circles are simulated, and squares are real records under our loss. Each is coloured by the 95% interval of what ORIGAMI saves.",
    alt="Two maps of set-ups, by how the loss suits the sets and how predictable the fires are",
)

# %% [markdown]
# In the recorded runs, three things together are enough to give the paper's lead over location predict:
# a loss whose lowest values reveal the best action, fires that can be forecast, and a rival that acts on
# its likeliest cell. Take any one away, and the lead is gone. Even there, ORIGAMI does not beat the direct
# policy, and it loses to last week's cell. Our real records lie far to the right: their sets hide most of
# what a perfect forecast would save, and past 100% they are worse than one constant action. None of this
# says how the authors' loss behaves.

# %% tags=["remove-input"]
page.folded(
    "Every policy's regret in the simulator, under both rules",
    tables.sweep_table(results),
)

# %% [markdown]
# ## What each policy does
#
# Step through the test weeks to see the set that was predicted, the action, and the fire. A trained
# policy is shown with its first seed.

# %% tags=["remove-input"]
page.text(maps.fire_weeks(results))

# %% [markdown]
# A set's action is settled before any network is trained, so it matters which cells vote. If the
# unobserved ones do, nearly all of the MODIS map gets one action, and training changes nothing.

# %% tags=["remove-input"]
page.folded(
    "ORIGAMI's actions, by the cells that vote", tables.voters_table(results)
)

# %% [markdown]
# ## Does abstraction need less data?
#
# The paper's abstract says that sets need less data than cells. This test of that idea is ours, in the
# simulator and under the same loss as the real records.

# %% tags=["remove-input"]
page.figure(
    figures.training_size_figure(results),
    "Simulated fires: regret against training size, with 95% intervals over worlds. The paper's ORIGAMI is the vertex sets of the left panel.",
    alt="Regret against training weeks, for location predict and three partitions",
)

# %% [markdown]
# ## Controls
#
# **Would other sets do better?** We run seven kinds of partition through the same pipeline, and
# score each under both rules. Here every cell is folded and votes. "Loss if set known" replaces the
# network with the truth, and so shows what a partition throws away.

# %% tags=["remove-input", "hide-output"]
page.figure(
    figures.partitions_figure(results),
    "Each partition against the best constant action, with 95% intervals over seeds and weeks.",
    alt="the loss saved by each partition, under both rules",
)

# %% tags=["remove-input"]
page.folded(
    "Each partition's loss, accuracy and actions",
    tables.partitions_table(results),
)

# %% [markdown]
# **Do our choices decide it?** We repeat the comparison with early stopping, with the other model that
# the paper names, and under five other weightings of the loss.

# %% tags=["remove-input", "hide-output"]
page.figure(
    figures.robustness_figure(results),
    "ORIGAMI against four rivals, with 95% intervals. Below the first two rows every cell votes, and the other weightings have at most three seeds.",
    alt="ORIGAMI's gain under other choices",
)

# %% [markdown]
# **Could these set-ups show an effect?** A comparison can hold or fail only where there is *signal*: on the
# validation weeks, a policy of Table 5.1 must beat the constant action by an interval above zero. In the
# simulator we try only those that need no network. Without signal, a claim is inconclusive wherever its
# interval lies. In the recorded runs, Turkey falls short of this. Its test years do show a
# small gain from forecasting, but we do not let the weeks that judge a claim also vouch for it.

# %% tags=["remove-input"]
page.folded(
    "The best policy on each set-up's validation weeks",
    tables.signal_table(results),
)

# %% [markdown]
# ## Verdicts
#
# A difference is positive when the claim is right. The [page of answers](claims.ipynb) gives the rule.

# %% tags=["remove-input"]
page.verdict_table()

# %% [markdown]
# ## How this differs from the paper
#
# | | The paper | The `standard` profile |
# |---|---|---|
# | Fires | VIIRS, 2020 and 2021 | MODIS in Turkey, where most are probably crop fires; MODIS in the Sierra Nevada, 2003 to 2018; and Forest Service ignitions, 2011 to 2015 |
# | Weather | ERA5 | None; terrain stands in for wind and heat in the loss |
# | Landscape | LANDFIRE at 30 m | Land-cover classes at 5 km, for the loss alone. Elevation at 1 km and main roads in California; elevation at 9 km and no roads in Turkey |
# | Cells that are folded | All | Those that burned in training; any other joins the set of the cell with the nearest losses |
# | Loss and split | Not stated | Our own weighted percentiles, and a split by time |
# | Model | A UNet in section 5.1, ResNet-18 in B.1 | Both, narrower, and trained for fewer epochs |
# | Criterion | "Binary cross entropy" | Softmax cross-entropy, since the target is one of many; `-p criterion binary` does as written |
# | Seeds | Not stated | Five on a single record; three for each box, and one for each two-year study |
#
# A one-seed trial of Turkey's boxes had seen their test years before we fixed these tests; no weight was
# changed after it. When one seed a box showed no signal, we added two more, and the simple forecast. That was the
# best of three rules on the training years; a fourth, by calendar month, had shown no signal either.
# Weather may well make next week's fire easier to predict than it is here, and the authors' loss may
# suit the vertex objective better than ours does. The `paper` profile reads VIIRS, ERA5 and LANDFIRE
# as their providers deliver them, but **has not been run**: we have only small samples of those
# formats. The [data guide](../book/guide/data.md) credits each source and says how to get it.
#
# ## Things to try
#
# 1. Fold into fewer or more sets, on simulated fires and with no download. Do they hide more or less?
# 2. Run [your own partition](../book/guide/own-rule.md) beside ours.
# 3. Train the paper's UNet for its full number of epochs on the real records.
#
# ```bash
# refold book wildfire --profile quick -p set_counts 3,20
# refold book wildfire --profile quick -p partition my_sets.py:by_best_two
# refold book wildfire --data DIR -p model unet -p epochs 100
# ```

# %% tags=["remove-input"]
page.how_to_run()
