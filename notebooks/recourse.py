# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # When to ask for a retake
#
# A photograph can be too dark or too far off for any classifier. RecourseNet
# {cite:p}`nagalapatti2022` then asks for another, and says how to take it. This chapter explains its
# three modules, and tests them on data that needs no download. The [next](retakes.ipynb) rebuilds the
# paper's table and figures on real meshes, speech and skin images.

# %% tags=["parameters", "remove-cell"]
profile: str = "standard"
data_dir: str = None
out_dir: str = None
fresh: bool = False
device: str = "auto"
scheduler: str = None
# None leaves a value to the profile.
seeds: int = None
epochs: int = None
rounds: int = None
budget_share: float = None

# %% tags=["hide-input"]
from refold.reporting.page import Page
from refold.studies.recourse import STUDY, report
from refold.studies.shared.recoursenet.report import examples, figures, tables
from refold.studies.shared.recoursenet.report.selection import by_part

page = Page.open(STUDY, globals())
results, part = report.of_the_method(page.frame), by_part(page.frame)
page.opening()

# %% tags=["remove-input"]
page.figure(
    examples.retakes_figure(part["digits"], page.run),
    "Digits under simulated camera settings, before and after the retake that RecourseNet asked for. They are a random few of the first seed's most promising fifth that were sent to another setting. Titles give the prediction and its probability.",
    alt="Digits before and after their retakes",
)

# %% [markdown]
# ## The three modules
#
# The training set holds *objects*, each with a label $y_i$. An object is captured as a few *views*
# $x_{ij}$, each under a known *setting* $\beta_{ij}$. Views of one object are *siblings*.
#
# Three modules work together. The *classifier* $f$ gives each class a probability. The *recommender* $g$
# names a setting for a retake. The *trigger* $\pi$ is 1 for a view that should be retaken, and 0
# otherwise. Write $Z(z_i, \beta)$ for the view that object $z_i$ would give under the setting $\beta$.
# The joint objective is the likelihood of the right label, after at most $b$ retakes:
#
# $$
# \begin{aligned}
# \max_{f, g, \pi} \sum_{i, j} \log \big[ & (1 - \pi_{ij}) \, f(y_i \mid x_{ij}) \\
# & + \pi_{ij} \, f\big(y_i \mid Z(z_i, \beta'_{ij})\big) \big] ,
# \end{aligned}
# $$
#
# where $\beta'_{ij} = \arg\max_\beta g(\beta \mid x_{ij}, \beta_{ij})$ and $\sum_{i, j} \pi_{ij} \le b$.
# Training cannot call $Z$, which is the real world, so the paper learns the three in turn from the views
# that it has.
#
# ### The classifier, and Algorithm 1
#
# A view that will be retaken need not be classified well. So up to $b$ training views, the set $R$,
# each hand their weight to their best sibling. With $\ell_{ij} = \log f(y_i \mid x_{ij})$, the
# classifier $f$ maximises
#
# $$\sum_{(i,j) \notin R} \ell_{ij} + \sum_{(i,j) \in R} \max_r \ell_{ir} .$$
#
# Algorithm 1 grows $R$ greedily, and retrains for every candidate. Like the authors' code, we price
# candidates under the current weights instead, add a few, and train one epoch. On a small convex
# problem, our tests find that both choose the same views. *One-shot subsetting* fixes all of $R$ at
# once.
#
# ### The recommender
#
# It maps a view and its setting to a better setting. Nobody labels those, so they are borrowed. An
# object with a view above a true-class probability of $1 - \delta$ has that view's setting as its
# target. Any other has its class's best setting in the *counterfactual table*, the mean true-class
# probability of the training views by class and setting:
#
# $$f^{\mathrm{CF}}(y, \beta) = \operatorname{mean} \{ f(y \mid x_{ij}) : y_i = y,\ \beta_{ij} = \beta \} .$$
#
# ### The trigger
#
# For a view with the predicted class $\hat y$ and the recommended setting $\beta'$, the *gain* is
#
# $$f^{\mathrm{CF}}(\hat y, \beta') - f(\hat y \mid x) .$$
#
# The rule asks for a retake when that is positive. The curves retake views in order of gain.
#
# ## The paper's synthetic task
#
# An object is six numbers, and a setting is a mask that shows three. One number alone tells the first
# two classes apart, and another the last two. Every mask shows just one of these, so half of all
# views are a coin toss, and the right retake settles each. Each training object is seen through eight masks.

# %%
import numpy as np
import torch

from refold import recourse
from refold.datasets.recourse import vectors

task, rng = vectors.synthetic(1400, seed=0), np.random.default_rng(0)
objects = np.repeat(np.arange(1200), 8)  # the other 200 are for testing
masks = np.concatenate([rng.permutation(12)[:8] for _ in range(1200)])
inputs = np.concatenate(
    [task.capture(k, [mask]) for k, mask in zip(objects, masks, strict=True)]
)
inputs[:3].round(2)

# %% [markdown]
# One call trains all three modules.

# %%
torch.manual_seed(0)
model = recourse.fit(
    torch.nn.Linear(6, 4),
    inputs,
    objects=objects,
    labels=task.labels[objects],
    settings=task.levels[masks],
    budget=1000,
    epochs=10,
    rounds=10,
    learning_rate=0.02,
    device="cpu",
)

# %% [markdown]
# Shown a new object through two different masks, the model should ask for a retake only where the number
# that matters is hidden.

# %%
for mask in (0, 11):
    advice = model.advise(task.capture(1200, [mask])[0], task.levels[mask])
    print(
        task.levels[mask],
        f"{advice.confidence:.0%} sure, retake: {advice.retake}",
    )

# %% tags=["remove-input"]
page.text(report.synthetic_table(model, task, np.arange(1200, 1400)))

# %% [markdown]
# ### Triggers and recommenders over seeds
#
# The trials repeat that with the paper's baselines, which the
# [next chapter](retakes.ipynb#figure-4-the-trigger) describes.

# %% tags=["remove-input"]
page.figure(
    figures.trigger_figure(part["synthetic"]),
    "Triggers on the synthetic task, with 95% intervals over seeds, beside the authors' exact numbers.",
    alt="Accuracy against the share of views retaken for five triggers, ours and the paper's",
)

# %% tags=["remove-input"]
page.figure(
    figures.recommender_figure(part["synthetic"]),
    "Recommenders on the synthetic task.",
    alt="Accuracy against the share of views retaken for five recommenders, ours and the paper's",
)

# %% [markdown]
# One of the paper's curves cannot come from the task as we understand it. A single mask leaves two of
# the four classes to chance, so a constant setting cannot pass about 75% at full recourse, and the
# paper reports 96.6%. Its baseline may be a constant for each class, which is the "best setting for
# the predicted class" among [our other recommenders](#a-case-that-each-module-must-win).
#
# ## Digits under the skin settings
#
# The nine settings that the next chapter gives to skin images, applied to scikit-learn's digits.

# %% tags=["remove-input"]
page.figure(
    examples.settings_figure(part["digits"], page.run),
    "Each title gives the factors of zoom, illumination and contrast.",
    alt="One digit under nine settings",
)

# %% tags=["remove-input"]
page.figure(
    figures.counterfactual_figure(part["digits"]),
    "The first seed's counterfactual table. It is measured on the training views, so it is near 1 wherever the classifier has fitted them.",
    alt="Heat map of true-class probability by digit and setting",
)

# %% [markdown]
# ## A case that each module must win
#
# A null result could be our own bug. So we planted a task with a linear classifier and three traps.
# Glare reverses the best cue, which misleads a classifier that is trained on every view. Two pairs of
# classes each need their own setting, which defeats a constant. And three classes look alike under
# every setting, so the least confident views gain nothing from a retake. The table gives each module's lead
# there and on the other two tasks, in points of accuracy, with 95% intervals.

# %% tags=["remove-input"]
page.text(report.modules_table(results, page.chapter.verdicts))

# %% tags=["remove-input"]
page.folded(
    "The classifiers behind the first column", report.classifiers_table(results)
)

# %% tags=["remove-input"]
page.folded("The other recommenders", tables.recommenders_table(results))

# %% [markdown]
# This folded picture gives six triggers the same classifier and recommender.

# %% tags=["remove-input", "hide-output"]
page.figure(
    figures.same_classifier_figure(results),
    "Each trigger's lead over a random order, with 95% intervals. The oracle knows which retakes will help.",
    alt="The lead of six triggers over a random order, on three tasks",
)

# %% [markdown]
# ## Propositions 1 and 2
#
# Suppose that $Z$ is $L_\beta$-Lipschitz in the setting, and $\log f$ is $L_x$-Lipschitz in the view and
# $L_w$-Lipschitz in its weights.
#
# 1. If a recommendation lies within $\varepsilon$ of a setting that gains $\Delta > t L_x L_\beta \varepsilon$,
#    for some $t > 1$, then the retake gains more than $(1 - 1/t) \Delta$.
# 2. If the weights lie within $d$ of the true ones, a sibling that gains $\Delta_0$ under the true classifier
#    still gains $\Delta_0 - 2 L_w d$.
#
# With a linear $Z$ and a logistic classifier all three constants are known. We draw such problems at random, and
# point each allowed error in its most harmful direction. To show that the check can fail, we repeat it with
# constants that are too small.

# %% tags=["remove-input"]
page.text(report.propositions_table(part["propositions"]))

# %% [markdown]
# ## Verdicts
#
# A claim can hold or fail only on a task where some retake helps. These trials keep no validation scores, so we
# judged that on their test objects.

# %% tags=["remove-input"]
page.verdict_table()

# %% [markdown]
# ## How this differs from the paper
#
# We worked from the authors' slides, and from notes on the main paper and their code release. We could
# not get the paper's appendix. These readings hold for the shapes, speech and skin too.
#
# - **Sibling targets.** The paper's objective lets the recommender choose among an object's views. On
#   validation objects it then learnt to return the setting that it was given, so we fix the target at
#   the best sibling. The objective to the letter is the control "free to choose a sibling".
# - **δ.** We sort the objects by their best view, and cut where the two sides' mean confidence differs
#   most, as the paper says. Such a cut tends to fall at one end, where it leaves few objects to the
#   table. So on the shapes, commands and skin we choose δ on validation objects.
# - **The schedule** is ours on the synthetic, planted and digit tasks: 20 epochs and 20 rounds, with a
#   learning rate that is annealed in each.
# - **The recommender's input** is what the classifier's last linear layer reads. In the paper the
#   recommender trains a ResNet-18 of its own.
# - **Greedy rounds** shortlist only views that have a better sibling. The margin Δ is 0, as in the code.
# - **The synthetic task** trains its logistic regression by Adam at 0.01. No single mask can give the
#   paper's Constant curve on it.
#
# ## Things to try
#
# 1. In the small case, pass `method="full"`, which trains the classifier on every view. How much of the
#    gain is left?
# 2. Pass `delta=0`, so that the counterfactual table alone teaches the recommender.
# 3. Let greedy training set aside more of the views. This needs no download:
#
# ```bash
# refold compare recourse -p budget_share 0.3 -p seeds 3
# ```

# %% tags=["remove-input"]
page.how_to_run()
