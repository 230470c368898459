# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Amortized folding
#
# ORIGAMI {cite:p}`poli2023` simplifies a prediction problem by merging {term}`outcomes <outcome>` that a decision need not
# tell apart. It starts from a {term}`loss matrix`, which gives the cost of each {term}`action` under each outcome. Each merge
# is called a {term}`fold`, and gives each action the worse of its two losses. The next fold is the one that raises the best
# action's expected loss least. The paper's
# *integral* {term}`objective` estimates that rise by sampling many {term}`forecasts <forecast>`, which is slow. A forecast gives a
# probability to each outcome, and here every forecast is equally likely to be drawn. The paper's default, the *vertex*
# objective, is [a cheap formula](folding.ipynb#which-fold-comes-next) that samples nothing.
#
# The paper also trains a neural network to predict the integral cost of every fold from the loss matrix alone. The sampling is
# then done once, to make the training set, and so is *amortized* over all later problems. The network has four fully connected
# layers of 64 units, and a new one is trained for each number of outcomes. Its examples are random loss matrices with two
# actions, such as this one. This page tests that network with Refold, the Python library that this book documents.

# %% tags=["parameters", "remove-cell"]
profile: str = "standard"
data_dir: str = None
out_dir: str = None
fresh: bool = False
device: str = "auto"
scheduler: str = None  # the address of a Dask cluster
# None leaves a value to lib/refold/studies/amortization, which describes each.
seeds: int = None
epochs: int = None
outcome_counts: list[int] = None

# %% tags=["hide-input"]
import numpy as np

import refold
from refold.reporting.page import Page
from refold.reporting.section_verdicts import section_verdicts
from refold.studies.amortization import STUDY, report

page = Page.open(STUDY, globals())
results = page.frame

# %%
rng = np.random.default_rng(1)
loss = rng.random((2, 4))
sampled = refold.fold_costs(loss, "integral", samples=100_000)

# %% tags=["remove-input"]
page.figure(
    report.example_figure(loss, sampled),
    "One example, with two actions and four outcomes. The network gets the matrix on the left, and must predict the costs on the right. The fold with the lowest predicted cost is then made.",
    alt="A loss matrix of two actions and four outcomes, beside a bar for the cost of each of the six folds",
)

# %% [markdown]
# ## What we found

# %% tags=["remove-input"]
page.opening()

# %% [markdown]
# ## Figure 5.2, left: accuracy and error
#
# The left panel of the paper's Figure 5.2 shows that the network's accuracy falls, and its "RMSE" rises, as outcomes are added.
# *Accuracy* is the share of test matrices for which it names the cheapest fold.
#
# Two of the paper's terms are ambiguous, so we run both readings of each. First, it trains on a "relative mean-square error". That could divide
# each error by the root mean square of its matrix's costs (the *error per matrix*), or by the cost of its own fold (the *error per fold*). We train
# one network on each. Second, the "RMSE" that it reports on the test matrices could be the root-mean-square error, which is in the units of the loss. Or it could be the *relative error*:
# a matrix's mean squared error divided by the mean square of its costs. Bands and numbers in brackets are 95% confidence intervals over random seeds.

# %% tags=["remove-input"]
page.answer(
    "**The fall in accuracy reproduces, and so does the rise in error if “RMSE” is the relative error.** "
    "The root-mean-square error rises and then falls, because the costs themselves shrink as outcomes are added. "
    "The verdicts on these trends are for the network trained on the error per matrix. The network trained on the "
    "error per fold shows the same trends, except that its root-mean-square error ends about where it began."
)

# %% tags=["remove-input"]
page.figure(
    report.dense_figure(results),
    "The left panel of the paper's Figure 5.2, rebuilt. The red lines are the network under the two readings of its training error. The true costs are themselves sampled, and the grey line shows how often a second sample names the same fold.",
    alt="Accuracy, relative error and root-mean-square error against the number of outcomes",
)

# %% [markdown]
# The paper's text gives no numbers for these claims, so the thresholds of these {term}`verdicts <verdict>` are our reading of its
# words. We take "accurate" to mean right more often than not. A claim holds if our whole interval lies where the claim needs it. "Points" are percentage points. The test of the
# root-mean-square error is {term}`post hoc`.

# %% tags=["remove-input"]
page.text(section_verdicts(page.chapter, "figure-52-left-accuracy-and-error"))

# %% [markdown]
# ## Why the network fails with many outcomes
#
# To name the cheapest fold, the network must tell its cost from that of the second cheapest. As outcomes are added, the difference
# between those two becomes a tiny share of a typical cost:

# %%
for n in (3, 8, 64):
    costs = [
        refold.fold_costs(matrix, "integral")[np.triu_indices(n, 1)]
        for matrix in rng.random((100, 2, n))
    ]
    lowest, second = np.sort(costs)[:, :2].T
    margin = np.mean(second - lowest) / np.mean(costs)
    print(f"{n:2} outcomes: {margin:.1%} of the mean cost")

# %% [markdown]
# So the network needs ever more precision, while the same 64 units must predict ever more costs.
#
# ## Figure 5.2, right: time
#
# The right panel of the paper's figure times the network against the integral and vertex objectives. The paper reports that
# the network is "several orders of magnitude" faster than both below 8 outcomes, where it is accurate. We read "several" as at least two,
# which is a hundred times as fast. The paper gives both objectives as pseudocode, and here we time our NumPy version of that pseudocode.

# %% tags=["remove-input"]
page.answer(
    "**That speed-up does not reproduce with one loss matrix at a time.** Below 8 outcomes, the network is "
    "faster than the integral pseudocode, but not by several orders, and about as fast as the vertex pseudocode in NumPy. "
    "Its lead grows large only with more outcomes, where it is no longer accurate. The next section times all three in PyTorch."
)

# %% tags=["remove-input"]
page.figure(
    report.timing_figure(results),
    "The right panel of the paper's Figure 5.2, rebuilt on one CPU thread, with one matrix at a time. Dashed lines are the paper's pseudocode in NumPy. The time of the paper's network is one forward pass. The other four lines are Refold's library code, which also checks its input: the vertex objective, the integral objective in NumPy and in PyTorch, and our own network, described further down.",
    alt="Time against the number of outcomes for seven methods",
)

# %% [markdown]
# ## The speed-up depends on batching
#
# With few outcomes, most of the time above is the overhead of calling NumPy or PyTorch, and a call to PyTorch costs more.
# So we timed the paper's three methods again, all in PyTorch, so that every method pays the same cost for a call. This second timing is post hoc,
# and it is the one behind the verdicts. Passing many matrices in one
# batch spreads the overhead over them, and the paper does not say whether it did so. We therefore time both ways.

# %% tags=["remove-input"]
page.text(report.like_for_like_table(results))

# %% tags=["remove-input"]
page.answer(
    "**Against the integral objective, the paper's speed-up appears once the network takes batches.** Even when "
    "the integral objective takes batches too, the network is {interval amortized.orders_faster_than_integral/batched} "
    "orders of magnitude faster. **Against the vertex objective, it appears only if the network alone takes batches.** The "
    "vertex formula does almost no arithmetic, so batches help it even more than they help the network."
)

# %% [markdown]
# In the table below, the "Data" column says which methods take batches. *Short of the stated size* means that the network is faster,
# but by less than the two orders of magnitude that we count as "several".

# %% tags=["remove-input"]
page.text(section_verdicts(page.chapter, "the-speed-up-depends-on-batching"))

# %% [markdown]
# ## One network for every size
#
# This section is ours, and is not in the paper. The paper's network has a separate output for each pair of outcomes, although
# every pair's integral cost depends on the losses in the same way. Refold's network has an approximation of that dependence built in. Write $L_{ai}$ for the loss of action $a$ under outcome $i$, and $C$ for the number of outcomes.
# The cost of folding outcomes $i$ and $j$ is roughly a weighted distance between their losses:
#
# $$\operatorname{cost}(i, j) \approx \frac{1}{C} \sum_a \Pr[a \text{ is best}] \, |L_{ai} - L_{aj}| .$$
#
# The probability is over random forecasts. This *first-order approximation* ignores that the fold itself changes which action is
# best. Refold's network allows for this by predicting a corrected probability for each fold and action. It starts from a *Gaussian approximation*, which treats
# the difference between two actions' expected losses as normally distributed over forecasts, and it learns to improve the resulting probability.
# To score a fold and an action, it looks at each rival action in turn. Its inputs are the mean, variance and skewness of the difference between the two actions' expected losses,
# and it adds up its outputs over the rivals. No input belongs to a particular outcome or action, so one network serves a loss matrix of any size, however its rows and
# columns are ordered. It comes with Refold, as the objective `"amortized"`. Here are its costs for the example at the top:

# %%
pairs = np.triu_indices(4, 1)
print("sampled:  ", sampled[pairs].round(4))
print("predicted:", refold.fold_costs(loss, "amortized")[pairs].round(4))

# %% tags=["remove-input"]
page.answer(
    "**Refold's network stays accurate where the paper's fails.** With two actions and up to 64 outcomes, its lowest "
    "accuracy is {mean amortized.equivariant_accurate/generated}%. With two actions the Gaussian approximation alone "
    "does nearly as well, and the training pays only with more actions, where that approximation alone is poor."
)

# %% tags=["remove-input"]
page.text(section_verdicts(page.chapter, "one-network-for-every-size"))

# %% [markdown]
# Open the table below for each method's accuracy in percent, against costs from a large sample of forecasts (20,000). "Untrained" is the Gaussian
# approximation alone, with no learned correction. To choose a fold, both it and Refold's network score only the 32 folds that
# the first-order approximation finds cheapest.
# "1,000 samples" is the integral objective with the paper's sample size. "Sampling again" is the integral objective on a second large sample, so it
# shows how often two such samples agree. The column "First-order approximation" estimates its probabilities from that second sample.
# Refold's network was trained on 2, 3, 4, 6 and 8 actions and up to 64 outcomes, and other sizes are marked "unseen".

# %% tags=["remove-input"]
page.folded("Accuracy at each size", report.equivariant_table(results))

# %% [markdown]
# ## How this differs from the paper
#
# - We compare our curves with what the paper's text says of Figure 5.2, and read no number off its plots.
# - The paper states no optimiser, batch size, activation or number of seeds for its network. We use Adam with a learning rate of 0.002
#   and a cosine decay, batches of 250, ReLU and standardised inputs. We tuned none of them.
# - When we divide each error by the cost of its own fold, we add a twentieth of the mean cost to the divisor, since a cost can be zero.
# - The paper does not say whether it timed its methods on batches of loss matrices, so we time them with and without.
#
# ## Things to try
#
# 1. In the example at the top, sample only 100 forecasts. Which is nearer to the costs from 100,000 forecasts: that estimate, or the prediction of Refold's network?
# 2. Give the example 12 actions, which is more than Refold's network was trained on.
# 3. Find where the paper's network fails after a shorter training:
#
# ```bash
# refold book amortization -p outcome_counts 3,5,12 -p epochs 100
# ```

# %% tags=["remove-input"]
page.how_to_run()
