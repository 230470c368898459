# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Active learning
#
# A classifier may ask for one more batch of labelled images after each epoch. Which classes should
# it ask for? The paper {cite:p}`poli2023` folds the classes of CIFAR-100 {cite:p}`krizhevsky2009`
# into sets, and samples the set on which its models do worst. It reports that this doubles the
# accuracy of sampling at random, from 17.6% to 35.7%.

# %% tags=["parameters", "remove-cell"]
profile: str = "standard"
data_dir: str = None
out_dir: str = None
fresh: bool = False
device: str = "auto"
scheduler: str = None
# None leaves a value to lib/refold/studies/active_learning, which describes each.
seeds: int = None
epochs: int = None
n_sets: int = None
objective: str = None
width: int = None
depth: int = None
augmentation: str = None
full_passes: bool = None
rule: str = None

# %% tags=["hide-input"]
from refold.reporting.page import Page
from refold.studies.active_learning import STUDY
from refold.studies.active_learning.report import costs, figures, tables

page = Page.open(STUDY, globals())
results = page.frame
page.opening()

# %% tags=["remove-input"]
page.figure(
    figures.learning_figure(results),
    "The paper's final accuracies, and ours as the labels arrive, with 95% intervals over seeds. Worst-1 and worst-3 ask for the one or three classes that are classified worst.",
    alt="The paper's four accuracies as bars, beside learning curves of the same four strategies",
)

# %% [markdown]
# ## The method
#
# To *acquire* is to ask for a batch. Here is one acquisition, in a small case. Three models learn from
# a hundred digits. Each counts as an action, and its loss on a class is its mean cross-entropy on
# held-out images.

# %%
import numpy as np
from sklearn.datasets import load_digits
from sklearn.ensemble import ExtraTreesClassifier

import refold

X, y = load_digits(return_X_y=True)
loss = np.zeros((3, 10))  # (models, classes)
for k in range(3):
    model = ExtraTreesClassifier(20, random_state=k).fit(X[:100], y[:100])
    p = model.predict_proba(X[100:600])[range(500), y[100:600]].clip(0.01)
    loss[k] = [-np.log(p[y[100:600] == digit]).mean() for digit in range(10)]
print(loss.round(1))

# %% [markdown]
# Folding gathers the classes that are about equally hard.

# %%
sets = refold.fold(loss, "vertex", n_sets=3).sets()
print(sets)

# %% [markdown]
# A class's *H-entropy* is its loss under the model that does best on it. The next batch is drawn from
# the set whose mean H-entropy is highest.

# %%
hardest = max(sets, key=lambda classes: loss[:, classes].min(axis=0).mean())
pool = 600 + np.flatnonzero(np.isin(y[600:], hardest))
batch = np.random.default_rng(0).choice(pool, 16, replace=False)
print(y[batch])

# %% [markdown]
# This needs the labels, which a real unlabelled pool lacks. It suits a case where one can go and
# collect examples of a chosen class.
#
# ## Table 5.2
#
# Three vision transformers (ViTs) train together from scratch, with their logits summed. They start
# from one random batch, and acquire another before each later epoch. The paper's baselines are random
# acquisition, and *worst-1* and *worst-3*, which ask for the one or three classes that are classified
# worst. Within a seed, all share their first batch and initial weights, and get as many labels and steps.
#
# Our ViTs are far smaller than the paper's, and learn little from so few images. So we also run the loop
# on a stronger learner: three small *heads* on the frozen features of a ResNet-18 that was pretrained on
# ImageNet.
#
# The table gives our ViTs' test accuracy after the last epoch. As in the paper, each run's worst classes
# are those on which its own test accuracy is lowest.

# %% tags=["remove-input"]
page.text(tables.table_5_2(results))

# %% [markdown]
# ORIGAMI does what it sets out to do: it moves labels to the hard classes, and they improve. But those
# labels are taken from the easy classes, and in the recorded runs these lose more. Here each half of the
# classes is compared with random acquisition, whose other seeds say which classes are hard.

# %% tags=["remove-input"]
page.text(tables.trade_table(results))

# %% [markdown]
# The paper's table shows no such trade. Twice its mean, less its mean on the worst half, is its accuracy
# on the *best* half: 28.7% under random acquisition, and 52.0% under ORIGAMI. So the classes that ORIGAMI
# passes over would gain the most.
#
# ## What would 18 points take?
#
# We followed three leads.
#
# **A better mix of classes.** At a fixed budget, a rule over classes decides how many labels each class
# gets, and when. We searched for the best counts directly, with a linear head that is quick to fit. We
# tilted the mix toward the hard classes and toward the easy ones. From the best tilt, we then moved labels
# between classes thousands of times, and kept each move that did not lower the accuracy on held-out images.
#
# **More labels.** We gave one small ViT twice the labels, and then the whole pool, at random. It has no
# augmentation, as in the paper, and always takes the paper's number of steps.
#
# **Whole classes.** The paper's worst-1 takes 128 images an epoch. Had it taken *all* the images of its
# class, 100 epochs would have given it the whole pool. We ran that reading too.

# %% tags=["remove-input"]
page.figure(
    figures.gains_figure(results),
    "Gains in test accuracy, with 95% intervals: on the left over an even mix, and on the right over random acquisition at the paper's budget.",
    alt="Gain in accuracy against the mix of classes and against the number of labels, under the paper's gains",
)

# %% [markdown]
# In the recorded runs, no mix did much better than an even one, which random acquisition nearly gives.
# More labels do help. Taking whole classes is enough to give worst-1 its gain in the paper, though as many
# random labels gain a little more. ORIGAMI's gain is more than even the whole pool gives our model.

# %% tags=["remove-input"]
page.text(tables.worth_table(results))

# %% [markdown]
# The last column follows a straight line through our three budgets, and extrapolates where it passes the
# whole pool. None of this says what happened in the authors' runs, whose code we could not find. The paper
# states equal budgets, and a model of its size may respond to acquisition as ours do not.

# %% tags=["remove-input"]
page.folded("Accuracy under each lead", tables.budgets_table(results))

# %% [markdown]
# ## A case that ORIGAMI must win
#
# CIFAR-100's classes are equally common, so random acquisition already spreads the labels evenly. To rule
# out a bug of our own, we make a fifth of the classes rare: each keeps a tenth of its pool. The held-out
# and test images stay balanced. *Class-balanced random* needs no model, and keeps the classes' counts level.

# %% tags=["remove-input"]
page.text(tables.rare_table(results))

# %% [markdown]
# ## Controls
#
# The paper mentions no augmentation, and a model that overfits might gain more from a choice of classes.
# We added that set-up after seeing our Table 5.2.

# %% tags=["remove-input"]
page.folded(
    "The ViTs without augmentation",
    tables.strategies_table(results, "unaugmented"),
)

# %% [markdown]
# The heads are cheap enough for more strategies, and for changing each choice that the paper leaves open.
# Entropy, margin and BALD take the most uncertain of 5,000 random candidates, and **need no labels** to do so.

# %% tags=["remove-input"]
page.folded(
    "The heads, with four more strategies",
    tables.strategies_table(results, "heads"),
)

# %% tags=["remove-input"]
page.folded(
    "The heads, with other sets, objectives and measurements",
    tables.choices_table(results),
)

# %% [markdown]
# The `standard` ViT is the best on held-out images of three shapes of about equal cost, with and without
# augmentation, under random acquisition. The optimiser is the paper's, and was not tuned.

# %% tags=["remove-input"]
page.folded("How the small ViT was chosen", tables.selection_table(results))

# %% [markdown]
# The loop is timed on its middle epoch, with ORIGAMI's acquisition and the augmentation, against as many
# steps on one prepared batch. Test scoring and checkpoints are left out.

# %% tags=["remove-input"]
page.folded("Speed and memory", costs.costs_table(results, page.run.profile))

# %% [markdown]
# ## Verdicts
#
# A run that diverges stays in every table, with the accuracy of guessing.

# %% tags=["remove-input"]
page.text(tables.failures_table(results))

# %% tags=["remove-input"]
page.verdict_table()

# %% [markdown]
# ## The paper's model
#
# The `paper` profile trains three ViT-B/16 on 224 px images with no augmentation, which needs a GPU.
# You can add runs from Colab: [Run Table 5.2 on a GPU](../book/guide/gpu.md#on-colab). That route has been
# rehearsed only on a CPU.
#
# The runs that have arrived show here, with the card's name. They are measurements without a verdict, and
# a strategy with more than one seed has a 95% interval.

# %% tags=["remove-input"]
paper_page, paper_results = page.under_profile("paper")
stored = paper_page.chapter.results.values()
paper_page.text(tables.full_size_table(paper_results, stored))

# %% [markdown]
# ## How this differs from the paper
#
# | | The paper | The `standard` profile |
# |---|---|---|
# | Model | ViT-Base, "latent dimension 224", which we read as timm's `vit_base_patch16_224`; 224 is its image size | A far smaller ViT on 32 px images, with mean pooling |
# | Augmentation | None stated | Chosen on held-out images |
# | Labels | "About 10k", though 100 batches of 128 are 12,800 | 12,800 |
# | Sets and objective | Not stated | 10 sets, by the vertex objective |
# | Where classes are measured | Not stated | On 20 held-out training images a class, or 50 for the heads. Their labels are not counted |
# | When the chosen classes run out | Not stated | The next worst fill the batch |
# | Pool | The training split | The same, less the held-out images and the few that the test split holds too |
# | Seeds | Not stated | Eight, a count that we fixed before running the last five; ten for the heads; three for the side studies |
#
# ## Things to try
#
# 1. In the small case, fold to 10 sets. Which of the paper's baselines does ORIGAMI then resemble?
# 2. [Run your own rule](../book/guide/own-rule.md) beside these.
# 3. Change the number of sets or the objective, or give the larger budgets more steps too:
#
# ```bash
# refold book active_learning --profile quick -p n_sets 5       # digits, no download
# refold book active_learning --data DIR -p objective integral  # CIFAR-100
# refold book active_learning --data DIR -p full_passes true
# ```

# %% tags=["remove-input"]
page.how_to_run()
