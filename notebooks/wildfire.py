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
# The task is to choose how to fight the next large wildfire before knowing where it will be. A region is divided into a grid
# of 40 × 40 cells. A network sees this week's fires, the season and the terrain, and forecasts the cell of next week's largest
# fire. We must then choose one of three {term}`actions <action>`: a land crew, aircraft, or an indirect attack, such as cutting a firebreak. The *loss*
# is what that action costs in the cell that burns. For example, a land crew does badly on a steep slope.
#
# There are 1,600 cells and only a few hundred training examples. The ORIGAMI paper {cite:p}`poli2023` therefore merges the
# cells into 5 or 10 {term}`sets <set>`, and trains the network to predict the set. Cells merge when their lowest losses are close.
# The paper reports that this leads to better actions than
# predicting the cell, or predicting the action directly. We could find no copy of its data or its loss, so we test the claim on
# other fire data and a loss of our own. Our main data set is daily instead of weekly, which gives more examples.

# %% tags=["parameters", "remove-cell"]
profile: str = "standard"
data_dir: str = None
out_dir: str = None
fresh: bool = False
device: str = "auto"
scheduler: str = None  # the address of a Dask cluster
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

# %% tags=["remove-input"]
page.figure(
    maps.example_figure(),
    "One real example, from the Rim Fire in the Sierra Nevada. The network sees one day's fires "
    "(left, over grey terrain) and must forecast the cell of the next day's largest fire "
    "(ringed). In that cell aircraft have the lowest loss.",
    alt="Two maps of fires on consecutive days, and the loss of each action",
)

# %% [markdown]
# ## Findings
#
# Throughout this page, square brackets after a number give its 95% confidence interval. To *save* loss is to have a lower mean
# loss on the test set than some baseline.

# %% tags=["remove-input"]
page.opening()

# %% [markdown]
# ## The method, in three steps
#
# The loss is a matrix with a row for each action and a column for each cell. Here is a toy one with six cells. First, ORIGAMI
# {term}`folds <fold>` the cells, which means that it merges them pair by pair until a few sets are left. Its *vertex*
# {term}`objective`, which we use on this page, merges the pair whose lowest losses are closest.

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
# Second, the cells of each set *vote*: the set takes the action that is best for most of them. The objective never looked at
# which action is best, so a vote can overrule a cell, as it does the third cell here.

# %%
best = toy_loss.argmin(axis=0)
votes = [np.bincount(best[sets == k], minlength=3) for k in range(3)]
set_actions = np.argmax(votes, axis=1)
print("each cell's best action:", *actions[best])
print("the action of its set:  ", *actions[set_actions[sets]])

# %% [markdown]
# Third, a network forecasts which set will hold the fire, and we take the action of the likeliest set. Only this step is learnt.

# %%
forecast = np.array([0.2, 0.7, 0.1])
print(actions[set_actions[forecast.argmax()]])

# %% [markdown]
# ### Figure 4.1
#
# The paper's Figure 4.1 is a diagram of its three pipelines, with no result to reproduce.
#
# - **ORIGAMI (5)** and **ORIGAMI (10)** predict one of 5 or 10 sets.
# - The **direct policy** is a baseline that predicts the action.
# - **Location predict** is a baseline that predicts the cell. The paper gives it two rules for acting. Its appendix B.1 takes the best
#   action for the *likeliest cell*, and its section 5.1 takes the action of least *expected loss* over all cells. We report both.
#
# All three share their architecture, inputs, batches and optimiser. We tune no hyperparameter, and score the last epoch.

# %% tags=["remove-input"]
page.figure(
    figures.pipelines_figure(),
    "The paper's Figure 4.1, redrawn: three ways to get from the data to an action.",
    alt="Three flow charts: location predict, direct policy and ORIGAMI",
)

# %% [markdown]
# ## The data and the loss
#
# Each data set is split by time into training, validation and test years. All come with Refold, this book's library.
#
# | Data set | What it holds |
# |---|---|
# | Sierra Nevada, daily | Fires that NASA's MODIS satellite instruments detected from 2003 to 2018, in the mountain part of the paper's own region of California |
# | Sierra Nevada, weekly | The same fires by week, as in the paper |
# | Turkey, weekly | MODIS fires from 2003 to 2020, in twelve separate regions of the paper's size. We average over the regions |
# | California ignitions, weekly | The fires in the US Forest Service's database from 2011 to 2015, in the paper's region |
# | two-year studies | The weekly data sets, cut into pieces as long as the paper's, which covers two years |
#
# The paper says what hinders each action, but gives no formula. We turn each such factor, such as slope or the density of the
# vegetation, into a percentile among the cells that burned in training. An action's loss is a weighted mean of those percentiles, from
# 0 to 1. We fixed the weights before seeing any result. This loss illustrates a method, and is no guide to fighting fires.

# %% tags=["remove-input"]
page.folded(
    "The weights of the loss (fire power is how strong the nearby training fires were), and the "
    "size of each data set",
    paragraphs(tables.weights_table(), tables.records_table(results)),
)

# %% [markdown]
# ## Table 5.1

# %% tags=["remove-input"]
page.answer(
    "**The paper's order did not appear.** In the paper both versions of ORIGAMI have the lowest "
    "loss. On our daily data they have the highest, and on none of our data sets is either of "
    "them the best trained method."
)

# %% [markdown]
# The paper's loss has another scale, so compare the order of the rows and not their values. We add four rows that need no network:
#
# - The **best constant action** is the one with the lowest mean loss in training, taken every time.
# - **Persistence** acts as if the largest fire stayed in the cell where it was the day or week before.
# - The **simple forecast** averages each action's loss at that season's training fires with its loss where fires just burned, and picks the lowest.
# - The **oracle** knows the fire's cell, so no method can do better.

# %% tags=["remove-input"]
page.text(tables.table_5_1(results))

# %% [markdown]
# The next table gives the differences between those rows, on the two data sets where we give {term}`verdicts <verdict>`. A
# positive number favours the first method. The intervals cover the random seeds and the test days in the Sierra Nevada, and the
# twelve regions in Turkey.

# %% tags=["remove-input"]
page.text(tables.gains_table(results))

# %% [markdown]
# ### Can these data decide the claim?

# %% tags=["remove-input"]
page.answer(
    "No. We let a comparison of two policies' losses hold or fail only if the data set has {term}`signal`: on the "
    "validation set, some method other than the oracle must beat the best constant action by an "
    "interval above zero. None of our real data sets passes, so every comparison above is "
    "inconclusive, even where its interval excludes zero."
)

# %% tags=["remove-input"]
page.answer(
    "The daily data were our last attempt, and they miss narrowly. On the test days persistence "
    "saves {interval wildfire.persistence_beats_constant/modis_daily}. It saves about as much on "
    "the validation days, but those are fewer and the interval includes zero. One fire spans many "
    "days, so we resample blocks of 32 days with a fire, a length that we fixed before training. "
    "With blocks of 8, these data would have passed, and the claim that ORIGAMI beats the direct "
    "policy would have failed."
)

# %% tags=["remove-input"]
page.folded(
    "The best method on each validation set, judged by the lower end of its interval (the "
    "simulated fires are explained below, and 'few weeks' is their smallest training set)",
    tables.signal_table(results),
)

# %% [markdown]
# ## Why does ORIGAMI not win?

# %% tags=["remove-input"]
page.answer(
    "Under our loss, its sets throw away what the decision needs. To show this we replace the "
    "network by a perfect predictor, which always names the set that holds the fire. Even that "
    "does not clearly beat the best constant action: it saves {interval "
    "wildfire.known_sets_beat_constant/modis_daily} in the Sierra Nevada, and {interval "
    "wildfire.known_sets_beat_constant/turkey} in Turkey. Knowing the fire's cell saves far more. "
    "This test uses no forecast, so it needs no signal."
)

# %% [markdown]
# The vertex objective looks only at each cell's lowest loss. Adding one constant to all three losses of a cell changes no
# decision, but it does change that lowest loss. We use this to *shift* the loss so that a cell's lowest loss is 0, 0.1 or 0.2,
# according to which action is best there. Cells with the same best action then fold together.
#
# We fold with a growing share of that shift, and always choose and score actions on the original loss. Each set
# acts by the paper's vote, or where marked by the least expected loss over its cells. For comparison we also fold with Refold's
# [regret objective](objectives.ipynb), which seeks the sets that harm decisions least, and is told how often each cell burned in training.
# A shift cannot change what that objective measures, though its randomised search may end at slightly different sets.
# This whole experiment is {term}`post hoc`.

# %% tags=["remove-input"]
page.figure(
    figures.shift_figure(results),
    "Top: what a perfect predictor of five sets saves, from our loss (0%) to the fully shifted "
    "one (100%). Every point is the same decision problem. Bottom: what trained networks save "
    "over the paper's baselines, with the original sets and with two kinds of better sets. Bands "
    "and bars are 95% intervals.",
    alt="The loss that sets save as the loss is shifted, with a perfect predictor and with trained networks",
)

# %% tags=["remove-input"]
page.answer(
    "With the full shift, knowing ORIGAMI's set is worth nearly as much as knowing the cell. The "
    "regret objective's sets keep most of that value with or without the shift. None of this "
    "tells us how the authors' own loss behaves."
)

# %% tags=["remove-input"]
page.text(tables.known_sets_table(results))

# %% tags=["remove-input"]
page.answer(
    "The paper says that it normalised its loss, but not how. We tried five usual normalisations, "
    "and under each of them ORIGAMI's sets still lose most of what knowing the cell would save."
)

# %% tags=["remove-input"]
page.folded(
    "Loss saved by a perfect predictor of the set, under each normalisation",
    tables.normalisations_table(results),
)

# %% [markdown]
# ### Do better sets help a trained network?

# %% tags=["remove-input"]
page.answer(
    "They remove ORIGAMI's deficit, but give it no clear lead. On the daily data the shift lowers "
    "its loss by {interval wildfire.shift_helps_origami/modis_daily}. It then saves {interval "
    "wildfire.shifted_beats_direct/modis_daily} over the direct policy. None of our small "
    "networks clearly beats the best constant action here, and persistence does better than all "
    "of them. So at our scale better sets alone do not give the paper's ranking. Without signal, "
    "these comparisons too are inconclusive."
)

# %% tags=["remove-input"]
page.text(tables.trained_sets_table(results))

# %% [markdown]
# ### Is a set easier to predict than a cell?

# %% tags=["remove-input"]
page.answer(
    "Yes, as in the paper, but only because one set holds most of the fires. On the daily data "
    "the network names the right cell on {interval wildfire.cell_prediction_fails/modis_daily} "
    "percent of the days. It names the right set far more often, yet no more often than always "
    "naming the set that was most frequent in training."
)

# %% tags=["remove-input"]
page.text(tables.accuracy_table(results))

# %% [markdown]
# ## Figure 5.1

# %% tags=["remove-input"]
page.answer(
    "**This figure did not reproduce.** The paper's sets follow the slope and the height of the "
    "vegetation, and ours are scattered speckle. In Turkey our five sets explain {interval "
    "wildfire.sets_follow_landscape/turkey} percent of the variance of those two features. The "
    "paper gives no number, so after seeing our map we took a quarter as the least that would "
    "count as following them."
)

# %% [markdown]
# Many cells have no fire in our data. Only the cells that burned in training, which we call *observed*, are folded and vote.

# %% tags=["remove-input"]
page.figure(
    maps.figure_5_1(results),
    "Top: the paper's Figure 5.1, rebuilt on the weekly Sierra Nevada data, with one colour for each set. Bottom: where the "
    "largest fires were; each cell's lowest loss, which the vertex objective sees; and its best "
    "action, which the objective does not see. Blank cells are unobserved.",
    alt="Six maps of the grid",
)

# %% tags=["remove-input"]
page.text(tables.landscape_table(results))

# %% [markdown]
# ### Explore the sets
#
# Choose an objective and a number of sets. The more the sets' actions match the best actions, the less the sets throw away.
# *Integral* is another of the paper's {term}`objectives <objective>`, and *centred k-means* clusters the cells by their losses minus each cell's mean.

# %% tags=["remove-input"]
page.text(maps.fire_map(results))

# %% [markdown]
# ### What each policy does
#
# Step through the test weeks to see the predicted set, the action taken and the fire. A trained policy is shown with its first seed.

# %% tags=["remove-input"]
page.text(maps.fire_weeks(results))

# %% [markdown]
# ## Does ORIGAMI win on simulated fires?

# %% tags=["remove-input"]
page.answer(
    "Only once in 18 comparisons (three baselines in six scenarios), and we added that one after seeing the "
    "results. With predictable fires and a loss built for its sets (no misalignment, below), it saves {interval "
    "wildfire.control_beats_likeliest_cell/aligned} over location predict acting on its likeliest "
    "cell. Even there it does worse than persistence. The direct policy is ahead in all six "
    "scenarios, though not clearly in each. On average ORIGAMI's saving over it is {interval "
    "wildfire.sweep_beats_direct/simulated}."
)

# %% [markdown]
# In our simulator, a fire either flares near last week's or starts where dry land meets dense vegetation. We know each cell's true
# probability, so we can score a policy by its {term}`regret`: its expected loss minus that of the best possible action.
#
# The six scenarios vary two things. The fires are *predictable* from the week before, or they are not. And a cell's
# lowest loss reveals its best action, except in a *misaligned* share of the map: none, half or all. Each seed simulates a landscape of its own. The average over the scenarios gets a verdict because three of them have signal.

# %% tags=["remove-input"]
page.figure(
    figures.simulator_figure(results),
    "Simulated fires: ORIGAMI (5) against three baselines in six scenarios, with 95% intervals "
    "over seeds. ORIGAMI wins where a whole interval lies to the right of zero.",
    alt="Intervals of the regret that ORIGAMI saves in six simulated scenarios",
)

# %% tags=["remove-input"]
page.folded(
    "The same comparisons as numbers",
    tables.simulator_table(results),
)

# %% [markdown]
# ## Controls
#
# ### Does abstraction need less data?

# %% tags=["remove-input"]
page.answer(
    "No, not in our simulator under the loss that we use for real fires. The paper says "
    "that abstraction, or learning sets, needs less data than learning cells. With the fewest training weeks, "
    "ORIGAMI (5) saves {interval wildfire.needs_less_data_5/simulated} of regret over location "
    "predict acting on expected loss, so it does worse."
)

# %% tags=["remove-input", "hide-output"]
page.figure(
    figures.training_size_figure(results),
    "Simulated fires: regret against the amount of training data, with 95% intervals over seeds. "
    "The paper's ORIGAMI is in the left panel, and the legend names the other kinds of sets.",
    alt="Regret against training weeks, for location predict and three kinds of sets",
)

# %% tags=["remove-input"]
page.folded(
    "ORIGAMI against location predict acting on expected loss, by training size",
    tables.training_size_table(results),
)

# %% [markdown]
# ### Could the paper's order be chance?

# %% tags=["remove-input"]
page.answer(
    "Probably not. The paper's one two-year study ranks five methods: both ORIGAMIs, then location "
    "predict, the direct policy and a random action. Equally good methods would fall in that order "
    "once in 60 studies. Our own two-year studies give it as rarely: {interval wildfire.papers_order/two_years} percent with "
    "location predict acting on expected loss, and {interval "
    "wildfire.papers_order_likeliest_cell/two_years} percent with the other rule."
)

# %% tags=["remove-input"]
page.folded(
    "How often a two-year study gives each step of the paper's order",
    tables.orders_table(results),
)

# %% [markdown]
# ### Would other sets do better?

# %% tags=["remove-input"]
page.answer(
    "Some do a little better than ORIGAMI's on the weekly data, but none clearly beats the best "
    "constant action. In these runs, unlike in Table 5.1, unobserved cells are folded and vote. ORIGAMI (5) then takes the same "
    "action in every test week of the weekly Sierra Nevada data."
)

# %% [markdown]
# A *partition* is one way to divide the cells into sets. We train the same pipeline on seven partitions: those of the vertex, integral and regret objectives, centred k-means, one set for each
# best action, rectangular blocks of the map, and random sets.

# %% tags=["remove-input", "hide-output"]
page.figure(
    figures.partitions_figure(results),
    "Each kind of sets against the best constant action, with 95% intervals over seeds and weeks.",
    alt="The loss saved by each kind of sets, under both rules for acting",
)

# %% tags=["remove-input"]
page.folded(
    "The loss (acting on the likeliest set, or on expected loss), accuracy and actions of each "
    "kind of sets",
    tables.partitions_table(results),
)

# %% [markdown]
# ### Do our training choices decide the result?

# %% tags=["remove-input"]
page.answer(
    "Not those that we varied. ORIGAMI does not clearly lead with early stopping, with the UNet "
    "that the paper also names, or on any other data set. Nor did it clearly beat any of the "
    "paper's trained baselines under five other weightings of our loss, on the weekly Sierra "
    "Nevada data. Refold does not include those last runs."
)

# %% tags=["remove-input", "hide-output"]
page.figure(
    figures.robustness_figure(results),
    "ORIGAMI against the paper's baselines under other training choices, with 95% intervals. With "
    "the UNet, every cell votes.",
    alt="ORIGAMI's saving with early stopping and with another network",
)

# %% tags=["remove-input", "hide-output"]
page.figure(
    figures.gains_figure(results),
    "ORIGAMI against every baseline on every data set, with 95% intervals. The paper claims that "
    "the first four rows lie to the right of zero.",
    alt="Intervals of the loss that ORIGAMI saves over six baselines",
)

# %% [markdown]
# ## Verdicts
#
# A saving is positive when the claim is right. The [claims page](claims.ipynb) gives the rule behind each verdict.

# %% tags=["remove-input"]
page.verdict_table()

# %% [markdown]
# ## How this differs from the paper
#
# | | The paper | This book's `standard` {term}`profile` |
# |---|---|---|
# | Fires | Weekly detections by the VIIRS satellite instrument, 2020 and 2021 | MODIS detections in the Sierra Nevada, by day and by week; MODIS in Turkey, where most are probably crop fires; and Forest Service ignitions |
# | Weather | The ERA5 reanalysis | None. In the loss, height above the surroundings stands in for wind, and low elevation for heat |
# | Landscape | The LANDFIRE maps, at 30 m | Land-cover classes at 5 km, for the loss alone. Elevation at 1 km and main roads in California; elevation at 9 km and no roads in Turkey |
# | Cells that are folded | All | Those that burned in training. Any other joins the set of the cell with the nearest losses |
# | Loss and split | Not stated | Our own weighted percentiles, and a split by time |
# | Network | A UNet in section 5.1, and a ResNet-18 in appendix B.1 | Both, narrower, and trained for fewer epochs |
# | Training loss | "Binary cross entropy" | Softmax cross-entropy, since the target is one class of many. The parameter `criterion` can select the paper's |
# | Seeds | Not stated | Five for each Californian data set, three for each region of Turkey, and one for each two-year study. Regions and studies do not share seeds |
#
# Several choices were post hoc:
#
# - We had looked at the test results of a one-seed run on Turkey before we fixed how to compare the methods. We changed no weight of the loss after it. Since that run showed
#   no signal, we added two more seeds and the simple forecast. That was the best, on the training years, of three forecasts that need no network. We had also tried one by
#   calendar month, which showed no signal either.
# - We chose the daily Sierra Nevada data after seeing persistence do well on its test days, and then fixed the split and the tests of the paper's claims before
#   training on it. We also looked at Turkey by day, where persistence saved nothing clear and the simple forecast only a
#   little. We trained nothing on it.
# - We added the comparison with location predict's likeliest cell after seeing the results under its other rule.
#
# Weather may make fires easier to predict than they are here, and the authors' loss may suit the vertex objective better than ours does.
# Our full-scale profile, which is named `paper`, reads VIIRS, ERA5 and LANDFIRE as their providers deliver them. It **has not been run**, because we have only
# small samples of those formats. The [data guide](../book/guide/data.md) credits each source and says how to get it.
#
# ## Things to try
#
# 1. Fold simulated fires into fewer or more sets. Does ORIGAMI come closer to the baselines?
# 2. Run [your own way of making sets](../book/guide/own-rule.md), saved as `my_sets.py`, beside ours.
# 3. Train the paper's UNet for its full number of epochs on the real fires. This needs no download, but takes hours on a CPU.
#
# ```bash
# refold book wildfire --profile quick -p set_counts 3,20
# refold book wildfire --profile quick -p partition my_sets.py:by_best_two
# refold book wildfire -p model unet -p epochs 100
# ```

# %% tags=["remove-input"]
page.how_to_run()
