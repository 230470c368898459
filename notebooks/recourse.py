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
# A classifier is shown one photo of an {term}`object`, and must name its class. The photo can be too dark or too close for any classifier. RecourseNet
# {cite:p}`nagalapatti2022` then asks for a {term}`retake`, says under which camera {term}`setting` to take it, and classifies the new photo instead.
# The paper calls this *recourse*.
#
# The method has three modules. The {term}`trigger` decides whether to ask. The {term}`recommender` names the setting. And {term}`greedy training` lets the classifier
# skip its hardest training photos, since such photos will be retaken. This chapter explains the three, and tests them on data that needs no download. The
# [next chapter](retakes.ipynb) rebuilds the paper's table and figures on 3D shapes, speech and skin images.

# %% tags=["parameters", "remove-cell"]
profile: str = "standard"
data_dir: str = None
out_dir: str = None
fresh: bool = False
device: str = "auto"
scheduler: str = None  # the address of a Dask cluster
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

# %% tags=["remove-input"]
page.figure(
    examples.retakes_figure(part["digits"], page.run),
    "The top row shows handwritten digits under simulated camera settings, and the bottom row the retakes that RecourseNet asked for. Titles give the predicted digit and its probability. The examples are drawn at random from the one fifth of test images that the trigger would retake first, leaving out those for which the recommender named the same setting again.",
    alt="Digits before and after their retakes",
)

# %% tags=["remove-input"]
page.opening()

# %% [markdown]
# "Points" are percentage points of accuracy, and brackets hold 95% confidence intervals over random seeds. A {term}`profile`, such as `standard`, names the scale at which the experiments ran.
#
# ## The three modules
#
# The training set holds objects, each with a label $y_i$. An object is captured as a few {term}`views <view>`
# $x_{ij}$, each under a known setting $\beta_{ij}$. We call the views of one object *siblings*.
#
# The *classifier* $f$ gives each class a probability. The *recommender* $g$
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
# Training cannot evaluate $Z$, since that would mean taking a new photo. So the paper learns the three modules
# one after another, from the views that it has.
#
# ### The classifier, and Algorithm 1
#
# A view that will be retaken need not be classified well. So the paper picks a set $R$ of up to $b$ training views,
# and replaces each by the sibling that the classifier finds easiest. With $\ell_{ij} = \log f(y_i \mid x_{ij})$, and with $r$ running over an object's views, the
# classifier $f$ maximises
#
# $$\sum_{(i,j) \notin R} \ell_{ij} + \sum_{(i,j) \in R} \max_r \ell_{ir} .$$
#
# The paper's Algorithm 1 adds one view to $R$ at a time, and retrains the classifier for every candidate. That is too slow, so we
# do as the authors' code does. We start from the *full-data* classifier, which was trained on all views. Each round shortlists the views with the highest loss
# under the current classifier. It adds to $R$ the few whose replacement lowers the loss most, and trains for one epoch. This is greedy training. On a small convex
# problem, our tests find that it chooses the same views as Algorithm 1.
#
# ### The recommender
#
# The recommender is a network that maps a view and its setting to a better setting. The training set has no labels for that, so the
# classifier supplies targets. If an object's best view gets a probability above $1 - \delta$ for the true class, that view's
# setting is the target. For any other object, the target is its class's best setting in the
# *counterfactual table*. That table holds the mean probability of the true class over the training views, for each class and setting:
#
# $$f^{\mathrm{CF}}(y, \beta) = \operatorname{mean} \{ f(y \mid x_{ij}) : y_i = y,\ \beta_{ij} = \beta \} .$$
#
# The threshold $\delta$ is chosen from the training views, unless you set it. [A later section](#how-this-differs-from-the-paper) says how, and why our targets differ from the paper's.
#
# ### The trigger
#
# For a view with the predicted class $\hat y$ and the recommended setting $\beta'$, the *gain* is
#
# $$f^{\mathrm{CF}}(\hat y, \beta') - f(\hat y \mid x) .$$
#
# This is how much the classifier's confidence is expected to rise. The trigger asks for a retake when the gain is positive.
# If only a share of the views may be retaken, it takes those with the highest gain.
#
# ## The paper's synthetic task
#
# An object is six numbers, and belongs to one of four classes. A setting is a mask that shows three of the numbers and hides the rest.
# Only the second number tells the first two classes apart, and only the fifth tells the last two apart. Every mask shows just one of these two.
# So in half of all views the classifier must guess between two classes, and the right retake removes the doubt. Each training
# object is seen through eight of the twelve masks.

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
# One call trains all three modules. Here `task.levels` holds the twelve masks, `budget` is $b$, and `rounds` counts the rounds of greedy training.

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
# We show the model a new object through two masks, in which 1 marks a number that is shown. It should ask for a retake only where the number
# that decides the class is hidden. The table then gives its accuracy on the 200 test objects.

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
# ## Does the synthetic result reproduce?

# %% tags=["remove-input"]
page.answer(
    "Mostly: retakes raise accuracy to nearly 100%, as in the paper, and the trigger is about as good as "
    "retaking the least confident views, where the paper has it only a quarter of a point ahead. But the recommender beats always asking for one setting by "
    "{interval toy_tasks.recommender_beats_constant/synthetic} points, where the paper has only "
    "{paper toy_tasks.recommender_beats_constant/synthetic}. Two other baselines do better for us than in the paper: "
    "a trigger called Full automation and a recommender called Only φ, both described below."
)

# %% [markdown]
# Our recommender's targets differ from the paper's, by a {term}`post hoc` choice without which retakes [show no clear gain](#further-controls).
# We repeat the example above over five seeds, with [more epochs, more rounds and a lower learning rate](#how-this-differs-from-the-paper), and add the paper's baselines.
#
# Two baselines are other triggers, and use the full-data classifier. The one called *Score* retakes the least confident views first. *Full automation* first retakes those whose loss
# a regression model expects to be highest. The figure of triggers also shows retakes in a random order, with the greedy classifier and with the full-data one.
#
# Three baselines are other recommenders. *Constant* always asks for the setting that is most accurate on the training set. *Without the counterfactual table* is a recommender
# whose target is always the setting of the object's best view. *Only φ* has those same targets, but learns from just the half of the training views with the highest loss.
# (φ is the paper's symbol for the recommender's weights.)
#
# The table compares triggers by their mean accuracy with 20, 40, 60 and 80% of the views retaken, and recommenders with every view retaken. A {term}`verdict` judges the claim that
# a difference is above zero. Where we make no claim, there is no verdict. "No effect of the paper's size" means that our interval includes zero, but lies wholly below the paper's value.

# %% tags=["remove-input"]
page.text(
    report.papers_comparisons_table(part["synthetic"], page.chapter.verdicts)
)

# %% tags=["remove-input"]
page.figure(
    figures.trigger_figure(part["synthetic"]),
    "Triggers on the synthetic task, with 95% intervals over seeds, beside the authors' exact numbers.",
    alt="Accuracy against the share of views retaken for five triggers, ours and the paper's",
)

# %% tags=["remove-input"]
page.figure(
    figures.recommender_figure(part["synthetic"]),
    "Recommenders on the synthetic task, with 95% intervals over seeds, beside the authors' exact numbers.",
    alt="Accuracy against the share of views retaken for four recommenders, ours and the paper's",
)

# %% [markdown]
# The paper's curve for Constant cannot come from the task as we understand it. A single mask leaves two of
# the four classes to chance, so a constant setting cannot do better than about 75% with every view retaken. The
# paper reports 96.6%. Its baseline may use one setting for each class. We ran that too, as "the best setting for
# the predicted class" in the table ["Every recommender"](#further-controls).
#
# ## Digits under simulated camera settings
#
# The digits at the top of this page come with scikit-learn. We show them under the nine settings of zoom, illumination and contrast that the next
# chapter uses for skin images. The next section gives the results on them.

# %% tags=["remove-input"]
page.figure(
    examples.settings_figure(part["digits"], page.run),
    "One digit under the nine settings.",
    alt="One digit under nine settings",
)

# %% tags=["remove-input"]
page.figure(
    figures.counterfactual_figure(part["digits"]),
    "The counterfactual table of one seed. It is measured on the training views, so it is near 1 wherever the classifier has fitted them.",
    alt="Heat map of true-class probability by digit and setting",
)

# %% [markdown]
# ## Can each module help?

# %% tags=["remove-input"]
page.answer(
    "Yes, each can, on a task that we constructed so that it would. This is a check of our code, and no "
    "evidence that the modules help elsewhere. On the paper's synthetic task, the recommender is the only "
    "module that beats its baseline. On the digits none does."
)

# %% [markdown]
# The constructed task has seven classes, three settings and a linear classifier. It gives each module a problem to solve.
#
# - **Greedy training.** One setting flips the sign of the most useful feature, which misleads a classifier that is trained on every view. The baseline, *longer training*, trains on all views for as many epochs.
# - **The recommender.** Two pairs of classes need different settings, so no constant setting serves both.
# - **The trigger.** Three classes look alike under every setting. Their views are the least confident, and yet gain nothing from a retake. The baseline retakes the least confident views first. Unlike Score, it uses the greedy classifier, so only the trigger differs.

# %% tags=["remove-input"]
page.text(report.modules_table(results, page.chapter.verdicts))

# %% tags=["remove-input"]
page.folded("The accuracy of each classifier", report.classifiers_table(results))

# %% [markdown]
# ## Propositions 1 and 2

# %% tags=["remove-input"]
page.answer(
    "Both of the paper's propositions held in every problem that we drew."
)

# %% [markdown]
# They say that small errors, in the recommended setting or in the classifier, cost only part of what a retake gains. A gain here is a rise in $\log f$ for the true class.
# Suppose that $Z$ is $L_\beta$-Lipschitz in the setting, and $\log f$ is $L_x$-Lipschitz in the view and
# $L_w$-Lipschitz in its weights.
#
# 1. If a recommendation lies within $\varepsilon$ of a setting that gains $\Delta > t L_x L_\beta \varepsilon$,
#    for some $t > 1$, then the retake gains more than $(1 - 1/t) \Delta$.
# 2. Call the ideal classifier, which training tries to find, the *true* classifier. If the learnt weights lie within $d$ of its weights, a sibling that
#    gains $\Delta_0$ under the true classifier still gains at least $\Delta_0 - 2 L_w d$ under the learnt one.
#
# With a linear $Z$ and a logistic classifier all three constants are known. We draw such problems at random. In each, we
# shift the setting or the weights by an amount that the proposition allows, in the direction that harms the gain most. To show that the check can fail, we repeat it with
# constants that are too small.

# %% tags=["remove-input"]
page.text(report.propositions_table(part["propositions"]))

# %% [markdown]
# ## Further controls
#
# Click to open the table and the figure below. The table compares the paper's recommenders with several of our own. Its second row is Constant. The row "free to choose any view as its target" is
# [explained below](#how-this-differs-from-the-paper). The last row averages the class probabilities of the first view and the retake, where the other rows use the retake alone.
#
# The figure compares six triggers, all with the same classifier and recommender. Three are RecourseNet's, least confident first, and highest predicted loss first. Two use other measures
# of the classifier's uncertainty: the *margin* between its two highest probabilities, and the *entropy*. The sixth, the *oracle*, knows which retakes will help.

# %% tags=["remove-input"]
page.folded("Every recommender", tables.recommenders_table(results))

# %% tags=["remove-input", "hide-output"]
page.figure(
    figures.same_classifier_figure(results),
    "Each trigger's lead over a random order, with 95% intervals.",
    alt="The lead of six triggers over a random order, on three tasks",
)

# %% [markdown]
# ## Verdicts
#
# A task can tell the methods apart only if retakes help on it. So a claim can hold or fail only where retakes raise accuracy, either with a constant setting or with
# the recommender, each tuned on a validation set of held-out objects. The synthetic task and the constructed task both pass. We should measure that rise on the validation set too, but these runs stored only their test scores, so we used those.

# %% tags=["remove-input"]
page.verdict_table()

# %% [markdown]
# ## How this differs from the paper
#
# We read the authors' slides. For the main paper and its code release we had only notes, which give their methods, tables and figures. We could
# not get the paper's appendix. Our interpretations below also apply to the next chapter's shapes, speech and skin.
#
# - **The recommender's targets.** The paper's objective lets the recommender choose any of an object's views as its target. It chooses the view with the highest product of two probabilities:
#   the recommender's for that view's setting, and the classifier's for the true class. Trained that way, the recommender tended to return the setting that it was given, as we saw on the validation set.
#   So wherever the target is one of the object's views, we fix it at the best view, a {term}`post hoc` choice. The table "Every recommender" also has the paper's version, as "free to choose any view as its target".
# - **The threshold δ.** We sort the objects by their best view's probability of the true class. As the paper says, we cut this list where the means of its two parts differ
#   most, and put 1 − δ at the cut. Such a cut tends to fall at one end of the list, so that almost all objects get the same kind of target.
#   On the shapes, spoken commands and skin we therefore also choose δ on a validation set, which is post hoc.
# - **The schedule** is ours on the synthetic task, the constructed task and the digits: 20 epochs and 20 greedy rounds, with a
#   learning rate that decays during the epochs, and again during the rounds.
# - **The recommender's input** is the view's setting, and the input of the classifier's last layer. For a linear classifier that is the view itself. In the paper the
#   recommender trains a ResNet-18 of its own.
# - **Greedy rounds** consider only views for which another view of the same object has a lower loss. As in the authors' code, any difference is enough, however small.
# - **The synthetic task** trains its classifier, a logistic regression, with Adam at a learning rate of 0.01. In our version no single mask can give the
#   96.6% accuracy that the paper reports for its baseline Constant.
#
# ## Things to try
#
# 1. In the synthetic example, pass `method="full"`, which trains the classifier on every view. How much of the
#    gain is left?
# 2. Pass `delta=0`, so that the counterfactual table alone teaches the recommender.
# 3. Change how many views greedy training may replace. `budget_share` is $b$ as a share of the training views. This command reruns the experiments, and sets the new results beside ours:
#
# ```bash
# refold compare recourse -p budget_share 0.3 -p seeds 3
# ```

# %% tags=["remove-input"]
page.how_to_run()
