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
# An image classifier learns the 100 classes of CIFAR-100 {cite:p}`krizhevsky2009`, and labels are scarce. It starts with 128 labelled
# images, and may *acquire* 128 more after each epoch. From which classes should it ask for them?
#
# The ORIGAMI paper {cite:p}`poli2023` trains three models together, and measures each model's loss on each class. It then
# {term}`folds <fold>` the classes, which means that it merges classes of similar difficulty into a few {term}`sets <set>`. The next
# 128 images are drawn at random from the hardest set. The paper reports that this doubles the accuracy of acquiring random
# images, from 17.6% to 35.7%.

# %% tags=["parameters", "remove-cell"]
profile: str = "standard"
data_dir: str = None
out_dir: str = None
fresh: bool = False
device: str = "auto"
scheduler: str = None  # the address of a Dask cluster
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

# %% tags=["remove-input"]
page.figure(
    figures.labels_figure(results),
    "What ORIGAMI asked for in one of our runs. Each bar is a class. A class is hard if its test accuracy is low after random acquisition.",
    alt="The number of images of each class that ORIGAMI acquired, from the hardest class to the easiest",
)

# %% [markdown]
# To ask for images of a class, one must know their labels already. So the method suits a person who can go and collect examples of a chosen
# class. It cannot choose among unlabelled images, as most active learning does.
#
# ## Findings

# %% tags=["remove-input"]
page.opening()

# %% [markdown]
# ## Table 5.2

# %% tags=["remove-input"]
page.answer("""
The paper's Table 5.2 compares four strategies of acquisition, and it did not reproduce with our small models. In the paper ORIGAMI is
the most accurate strategy, and random acquisition the least. In our runs random acquisition is the most accurate over all classes.
""")

# %% [markdown]
# Three vision transformers (ViTs) train from scratch as an ensemble, with their logits summed. Our ORIGAMI folds the classes
# into ten sets. The paper has three baselines.
# *Random* acquires from all classes alike. *Worst-1* acquires from the one class with the lowest accuracy, and *worst-3* from the three
# lowest. We measure those accuracies on a validation set. Within a seed, all strategies start from the same images and weights, and
# get the same number of labels and training steps.
#
# The table gives test accuracy after the last epoch. "Worst 20%" is the mean over the fifth of the classes on which that run does
# worst. Brackets give 95% confidence intervals over the random seeds.

# %% tags=["remove-input"]
page.text(tables.table_5_2(results))

# %% [markdown]
# Our ViTs are far smaller than the paper's, so we tried two more set-ups. One leaves out our data augmentation, since the paper mentions
# none. It is {term}`post hoc`: we added it after seeing the table above. The other uses a more accurate model: three small
# classifiers, or *heads*, on the frozen features of a ResNet-18 that was pretrained on ImageNet. The next table gives ORIGAMI's
# accuracy minus each baseline's, in percentage points.

# %% tags=["remove-input"]
page.text(tables.gains_table(page.chapter.verdicts, results))

# %% tags=["remove-input"]
page.figure(
    figures.learning_figure(results),
    "On the left are the paper's final accuracies. The other panels show ours as the labels arrive, with 95% intervals over seeds.",
    alt="The paper's four accuracies as bars, beside learning curves of the same four strategies",
)

# %% [markdown]
# ## Why does ORIGAMI lose to random acquisition?

# %% tags=["remove-input"]
page.answer("""
It moves labels from the easy classes to the hard ones, and the easy classes lose more accuracy than the hard ones gain.
""")

# %% [markdown]
# The table splits the classes into a hard half and an easy half, and compares each strategy with random acquisition on each half.
# For each seed, we rank the classes by their accuracy under random acquisition in the *other* seeds. Ranking them in the same seed
# would put that random run's unlucky classes in the hard half, and so flatter the other strategies. The last column counts classes,
# and each entry is a mean over the seeds.

# %% tags=["remove-input"]
page.text(tables.trade_table(results))

# %% [markdown]
# The paper's table shows no such trade-off. Its numbers imply that accuracy on the *best* half of the classes rises from 28.7% with random
# acquisition to 52.0% with ORIGAMI. So in the paper the easy classes gain the most, although ORIGAMI favours the hard ones.
#
# ## Would whole classes give the paper's table?

# %% tags=["remove-input"]
page.answer("""
They give most of it, through more labels and more training and not through a better choice of images. If each strategy labels *all*
the images of the classes that it chooses, ORIGAMI gains {interval active_learning.whole_sets_give_the_gain/origami} points over random
acquisition, a little short of the paper's {paper active_learning.beats_random/vits}. As in the paper, it beats worst-1, by
{interval active_learning.whole_sets_give_the_order/worst_1} points. Unlike in the paper, it does not clearly beat worst-3. And the
same number of random images does as well: ORIGAMI minus that control is {interval active_learning.whole_sets_beat_as_many_labels/origami} points.
""")

# %% [markdown]
# The paper says that every strategy takes one batch of images in each epoch. Suppose instead that a strategy took every image of its chosen classes, and that each epoch
# trained on all the images labelled so far. A strategy that chooses more classes would then use up the *pool* of images sooner, and take more training steps. Random
# acquisition, with its one batch an epoch, would label only a quarter of the pool.
#
# We test that with one small ViT and three seeds. To save time, the pool and the batches are a quarter of their usual size, which keeps the number of steps.
# For each strategy we also train a control, which gets the same number of random images in every epoch.

# %% tags=["remove-input"]
page.figure(
    figures.whole_classes_figure(results),
    "Each strategy labels every image of its chosen classes. Left: how fast it uses up the pool. Right: its accuracy, with 95% intervals over seeds, beside its control's and the paper's. Our pool is a quarter of the paper's.",
    alt="Labelled images by epoch for four strategies, and their final accuracies beside those of random controls and the paper's",
)

# %% tags=["remove-input"]
page.text(tables.whole_classes_table(results))

# %% [markdown]
# This experiment is post hoc. An earlier run suggested it, in which worst-1 took whole classes but no extra training steps. That run gained about as much over random
# acquisition as the paper's worst-1 does, and the same number of random labels gained a little more. This book no longer includes it.
#
# Can our ViT reach the paper's accuracy at all? As a check with one seed, we let it acquire the full-size pool at random, training in each epoch on all the images labelled so far.

# %% tags=["remove-input"]
page.text(tables.full_training_sentence(results))

# %% tags=["remove-input"]
page.answer("""
More labels help even with no more training steps. Twice the paper's number of random labels gained one ViT, without augmentation,
{interval active_learning.more_labels_give_the_gain/twice} points. In runs that we no longer include, the whole pool with no extra steps
gave that ViT only a little more than this, because it underfitted. It gave the heads about half as much as the ViT.
""")

# %% [markdown]
# None of this says what happened in the authors' runs, whose code we could not find. The paper states that all strategies get the same number of
# labels, and a model of its size may behave differently from ours.
#
# ## Would another mix of classes give the paper's gain?

# %% tags=["remove-input"]
page.answer("""
No. On the test set, no mix did much better than an even one, which is about what random acquisition gives. The mix that was best on the validation set
changed the heads' test accuracy by {interval active_learning.a_mix_gives_the_gain/best_mix} points, against random acquisition.
""")

# %% [markdown]
# With a fixed number of labels, a strategy that chooses classes only decides how many labels each class gets. So we searched for the best
# counts directly. With a linear classifier that is quick to fit, we tried mixes that favour the hard classes or the easy ones. From the best of
# these we moved labels between classes thousands of times, and kept each move that did not lower validation accuracy. We then trained the heads on this "best mix".

# %% tags=["remove-input"]
page.figure(
    figures.mixes_figure(results),
    "What each mix of classes gains over an even one, for a linear classifier on frozen features, with 95% intervals. The horizontal axis is the hardest class's number of labels divided by the easiest's. The best mix is not on that scale, and is drawn in the middle.",
    alt="Gain in accuracy against the mix of classes, far under the paper's gains",
)

# %% [markdown]
# ## Does ORIGAMI help when some classes are rare?

# %% tags=["remove-input"]
page.answer("""
Yes. It raises accuracy on the rare classes by {interval active_learning.finds_rare_classes/rare} points over random acquisition,
so our implementation does find the classes that need labels. But three simpler strategies all raise it more: worst-1, worst-3, and
acquiring from the classes that have the fewest labels.
""")

# %% [markdown]
# CIFAR-100's classes are equally common, so random acquisition already spreads the labels evenly. As a positive control, we make a fifth of the
# classes rare, by removing nine tenths of their images from the pool. The validation and test sets stay balanced, and the models are the heads.
# *Class-balanced random* is one more baseline, which acquires from the classes that have the fewest labels so far.

# %% tags=["remove-input"]
page.text(tables.rare_table(results))

# %% [markdown]
# ## A small example
#
# Here is one acquisition, on handwritten digits. Three models learn from a hundred images. ORIGAMI needs a {term}`loss matrix`, which here has a row for
# each model and a column for each class. Each entry is that model's mean cross-entropy on validation images of that class.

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
# A class's difficulty is its loss under the model that does best on it. The paper calls this its *H-entropy*. ORIGAMI chooses each merge by
# a formula, its {term}`objective`. The *vertex* objective merges the classes whose difficulties are closest.
# `refold` is the Python library that comes with this book.

# %%
sets = refold.fold(loss, "vertex", n_sets=3).sets()
print(sets)

# %% [markdown]
# The next batch is drawn from the set whose mean difficulty is highest. These are its labels.

# %%
hardest = max(sets, key=lambda classes: loss[:, classes].min(axis=0).mean())
pool = 600 + np.flatnonzero(np.isin(y[600:], hardest))
batch = np.random.default_rng(0).choice(pool, 16, replace=False)
print(y[batch])

# %% [markdown]
# ## The paper's model
#
# The `paper` {term}`profile` trains three full-size ViT-B/16 models on images of 224 pixels, with no augmentation. That needs a GPU.
# You can add runs from Colab: [Run Table 5.2 on a GPU](../book/guide/gpu.md#on-colab). We have tried those steps
# only on a CPU, and never on Colab or a GPU.
#
# Runs that readers send appear here, with the name of their GPU. They are shown as measurements only. They do not change
# any {term}`verdict`, which is our judgement of whether a claim holds.
# Once a strategy has been run with more than one seed, it gets a 95% interval.

# %% tags=["remove-input"]
paper_page, paper_results = page.under_profile("paper")
stored = paper_page.chapter.results.values()
paper_page.text(tables.full_size_table(paper_results, stored))

# %% [markdown]
# ## Further results
#
# The next table gives the accuracies of the ViTs without augmentation.

# %% tags=["remove-input"]
page.folded(
    "The ViTs without augmentation",
    tables.strategies_table(results, "unaugmented"),
)

# %% [markdown]
# With the heads we also ran three standard strategies of active learning. Each takes the most uncertain of 5,000 random images, and
# needs no labels to do so. *Entropy* measures uncertainty by the entropy of the prediction, *margin* by the gap between its two highest
# probabilities, and *BALD* by the disagreement among the three models.

# %% tags=["remove-input"]
page.folded(
    "The heads, with more strategies",
    tables.strategies_table(results, "heads"),
)

# %% [markdown]
# The paper does not state the number of sets, the [objective](objectives.ipynb), or the images on which each class's loss is measured. We varied each with the heads.
# Vertex, integral and max-increase are the paper's three {term}`objectives <objective>`. *Amortized* is a network that estimates the integral objective, and
# {term}`regret` is our own addition. The last two rows measure each class on the images acquired so far, in place of the validation set.

# %% tags=["remove-input"]
page.answer("""
No choice made ORIGAMI more accurate than random acquisition.
""")

# %% tags=["remove-input"]
page.folded(
    "The heads, with other sets, objectives and measurements",
    tables.choices_table(results),
)

# %% [markdown]
# We chose our small ViT from three architectures of about equal cost, each with and without augmentation. It had the best validation accuracy under
# random acquisition. The optimiser, AdamW, is the paper's, and was not tuned.

# %% tags=["remove-input"]
page.folded("How the small ViT was chosen", tables.selection_table(results))

# %% [markdown]
# To measure the overhead of our training loop, we timed its middle epoch, with ORIGAMI's acquisition and the augmentation. The comparison is the same
# number of *bare steps*, which train on one prepared batch. Neither time includes testing or checkpoints. The targets are our own. The table also gives the peak memory
# of a {term}`trial`, which is one run with one seed.

# %% tags=["remove-input"]
page.folded("Speed and memory", costs.costs_table(results, page.run.profile))

# %% [markdown]
# The table of verdicts below has a row for each test of a claim. A claim holds if our whole interval lies where the claim needs it.
# "Our control" marks a claim of the paper that we tested on the heads, which the paper does not use. "Our claim" marks one that the paper does not make.
# "No effect of the paper's size" means that the interval includes zero and excludes the paper's gain.
#
# If a run's training diverged, we would keep it in every table, with the accuracy of guessing.

# %% tags=["remove-input"]
page.text(tables.failures_table(results))

# %% tags=["remove-input"]
page.verdict_table()

# %% [markdown]
# ## How this differs from the paper
#
# | | The paper | This book |
# |---|---|---|
# | Model | ViT-Base with "latent dimension 224", which we read as timm's `vit_base_patch16_224`, where 224 is the image size | A far smaller ViT on images of 32 pixels, with mean pooling |
# | Augmentation | None is stated | Random crops and flips, chosen on the validation set |
# | Labels | "About 10k", though 100 batches of 128 are 12,800 | 12,800 |
# | Sets and objective | The vertex objective by default; the number of sets is not stated | 10 sets, by the vertex objective |
# | Where each class's loss and accuracy are measured | Not stated | On 20 validation images of each class, or 50 for the heads. Their labels do not count towards the 12,800 |
# | When the chosen classes run out of images | Not stated | The next worst classes fill the batch |
# | Images that may be acquired | The training split | The same, without the validation images and the few duplicates of test images |
# | Seeds | Not stated | Eight for the ViTs, a number that we fixed after the first three had run. Ten for the heads. Three for the ViTs without augmentation, and for the runs with whole classes, more labels or other proportions of the classes among the labelled images |
#
# ## Things to try
#
# 1. In the small example, fold to 10 sets. Which of the paper's baselines does ORIGAMI then resemble?
# 2. [Run your own acquisition rule](../book/guide/own-rule.md) beside these.
# 3. Change the number of sets or the objective, or let the runs with twice the labels take twice the training steps too (`full_passes`). `DIR` is the
#    [folder that holds the downloaded data](../book/guide/data.md).
#
# ```bash
# refold book active_learning --profile quick -p n_sets 5       # digits, no download
# refold book active_learning --data DIR -p objective integral  # CIFAR-100
# refold book active_learning --data DIR -p full_passes true
# ```

# %% tags=["remove-input"]
page.how_to_run()
