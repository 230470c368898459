# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Which claims hold
#
# This page gives the {term}`verdict` on every claim that we tested in two papers, ORIGAMI {cite:p}`poli2023` and RecourseNet
# {cite:p}`nagalapatti2022`. The papers' main claims come first, in italics. Most of our models are far smaller than theirs. Numbers in brackets are 95%
# confidence intervals, and "points" are percentage points of accuracy. Each test was fixed before its first full run, unless it is marked {term}`post hoc`.
# Our library, Refold, computes every verdict from the stored results, and `refold claims` prints them.

# %% tags=["parameters", "remove-cell"]
profile: str = "standard"
data_dir: str = None
out_dir: str = None
fresh: bool = False
device: str = "auto"
scheduler: str = None  # the address of a Dask cluster

# %% tags=["hide-input"]
from refold.publishing import pages, scorecard
from refold.reporting import text
from refold.reporting.ledger import Chapter
from refold.studies import catalog
from refold.trials.settings import settings

run = settings(profile, data_dir, out_dir, fresh, device, scheduler)
chapters = [Chapter.stored(study, run) for study in catalog.chosen()]
text.banner(
    run.profile,
    "A verdict speaks only for the data and the scale that it states.",
)

# %% [markdown]
# ## ORIGAMI
#
# ORIGAMI takes a {term}`loss matrix`, the table of what each action costs under each outcome, and merges the outcomes into a few {term}`sets <set>`. A model then
# predicts the set, and not the outcome. The paper applies this to [choosing how to fight a wildfire](wildfire.ipynb), and to
# [choosing which images to label next](active_learning.ipynb). It also [trains a network to pick the merges quickly](amortization.ipynb).
#
# For wildfires, an outcome is the map cell that burns, and the loss is the cost of the chosen action, such as sending aircraft. We could not find the paper's data or its loss,
# so we use other real fires, [simulated fires](wildfire.ipynb#does-origami-win-on-simulated-fires) and a loss of our own. The six simulated *scenarios* vary how predictable the fires are, and how well the loss suits ORIGAMI.
# Where no method beats always taking the same action on the validation set, we say that the *set-up could not show* the claim. *ORIGAMI (5)* predicts one of five sets, and a negative
# "loss saved" means that it did worse than a baseline. The *direct policy* baseline predicts the action. *Location predict* predicts the cell, and gives two more baselines:
# it takes the action of least expected loss (the paper's section 5.1), or the best action for the likeliest cell (its appendix B.1).
#
# A merge is also called a {term}`fold`, and its *cost* is how much it would harm the decision. The paper's *integral* {term}`objective` estimates that cost by
# sampling, and its default, *vertex*, is a cheap formula. The network that picks merges learns the sampled costs. In training, its error is divided
# by the typical cost in the matrix (the *error per matrix*), or by that merge's own cost (the *error per fold*).

# %% tags=["remove-input"]
scorecard.answers(chapters, "ORIGAMI")

# %% [markdown]
# ## RecourseNet
#
# RecourseNet asks for a poor input, such as a dark photo, to be taken again. Its {term}`trigger` decides whether to ask for such a
# {term}`retake`. Its {term}`recommender` names the {term}`setting` for it, such as an angle or a light. Its {term}`greedy training` replaces the
# classifier's hardest training inputs with easier ones of the same objects, and trains for an extra epoch after each round. The paper says that it trains with the optimiser Adam, and the authors' code uses
# stochastic gradient descent (SGD), so [we ran both](retakes.ipynb).
#
# *Shapes-Large* has four training images of each 3D object from the ModelNet10 data set, and *Shapes-Small* has two. The classifier is a five-layer network of ours, unless a row names the paper's ResNet-18. The tables here leave out spoken commands, photos of skin lesions, and
# a linear classifier on frozen features. Some claims fail there, and those results are [further down](#every-verdict-by-chapter). The paper's *Classifier table* is its unnumbered table of ways to train the classifier.
#
# The recommender has one hyperparameter, δ. If an object's easiest image gives the true class a probability above 1 − δ, the recommender is taught to ask for that image's setting.
# Otherwise it is taught the best setting for the object's class. The paper sets δ by [a rule](recourse.ipynb#how-this-differs-from-the-paper), and we also tune it on a validation set.

# %% tags=["remove-input"]
scorecard.answers(chapters, "RecourseNet")

# %% [markdown]
# ## How a verdict is reached
#
# We measure each claim as a number, such as one method's accuracy minus another's, over several random seeds. The claim says on which side
# of a threshold that number lies. The threshold is usually zero, and the tables below give it as what the claim needs.
#
# | Verdict | When the 95% confidence interval |
# |---|---|
# | **holds** | lies wholly on the claim's side of the threshold |
# | **fails** | lies wholly on the other side, or allows only a difference too small to matter in practice |
# | **inconclusive** | does neither, or comes from a set-up that could not have shown the effect |
#
# An interval that includes the threshold but excludes the paper's number is still a result. We call it *no effect of the paper's size*,
# or *not the paper's number* if the threshold is not zero. Where a claim asks for an effect of a certain size, such as a hundredfold speed-up, and ours is smaller, it fails as *short of the stated size*.
#
# A set-up can show that one method beats another only if it has {term}`signal`: on the validation set, its best method must beat a trivial one, such as always taking
# the same action. A lead on the test set does not count for this. Other kinds of claim, such as one about a single network's accuracy, need no signal. The [guide](../book/guide/trials.md#intervals) explains how the intervals are computed.
#
# The bold words before a main claim sum up only the set-ups in its table, and only those with signal. The first row that fits applies.
#
# | Summary | When |
# |---|---|
# | **Could not be tested** | No set-up has signal |
# | **Held** | The claim holds in every set-up |
# | **Held in some set-ups** | It holds in at least one |
# | **Failed** | It fails in at least one |
# | **Fell short of the paper** | Every interval stops short of the paper's figure |
# | **Stayed open** | None of these fits |
#
# These rules, and how small a difference cannot matter, were settled after the first results were known.
#
# ## Every verdict, by chapter
#
# A claim is the authors' only if their paper makes that same comparison. The others are marked as ours. "Our control" is their claim in a set-up
# of our own. Each verdict links to its evidence, in a chapter that explains the methods and data sets. The last three chapters are on RecourseNet, and the others on ORIGAMI.
# The rows use these words too.
#
# - **Merging.** A {term}`forecast` gives a probability to each outcome, and the *simplex* is the space of all forecasts. {term}`Regret <regret>` is how much more a decision costs than the best one would.
#   Refold's own *regret objective* searches for the sets with the least regret.
# - **Wildfires.** *Persistence* acts as if the largest fire stayed where it was. The *vote* gives a set the action that is best for most of its cells. *Two-year studies* are pieces of our data
#   as long as the paper's. With *no misalignment*, a simulated cell's lowest loss always reveals its best action.
# - **Active learning.** ORIGAMI merges classes on which the models have similar losses, and its *hardest set* has the highest loss. It takes one batch of images from that set
#   in each epoch. With *whole sets*, it takes all of them.
# - **Networks that pick merges.** This is called *amortized* folding, since the sampling is done once, for training. The paper trains one network for each number of outcomes. *Refold's own network* is a single one for all sizes.
# - **Three real tasks.** *Bike stocking* chooses how many hire bikes to provide, *CLINC150 routing* sends a request to an automatic desk or to a person, and *CIFAR-100 filing* files an image under a broad category.
#   Our [`FoldedClassifier`](../book/guide/classifier.md) makes such decisions. It tries several groupings of the outcomes, its *candidates*, by cross-validation. Of its baselines, *SPO+* ("smart predict, then optimise")
#   learns each action's cost with a loss that scores the decision, and a *regression with residual quantiles* predicts demand, with a spread from its held-out errors.
# - **Retakes.** *Synthetic* is the paper's own toy task, and the *constructed task* is ours. A proposition's *bound* is the least gain from a retake that [it promises](recourse.ipynb#propositions-1-and-2).
#   [`fit_photos`](../book/guide/photos.md) is our own method. Its *six baselines* retake under a fixed or a random setting, and combine the two photos in one of three ways. *Only φ* is the paper's name for a simpler recommender, and φ is its symbol for the recommender's weights.

# %% tags=["remove-input"]
scorecard.every_claim(chapters, pages.titles())
