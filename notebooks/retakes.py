# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Retakes on shapes, speech and skin
#
# A classifier is shown one image of an {term}`object`, and must name its class. That image, a {term}`view`, was taken under a
# {term}`setting`: a camera angle, a distance and a light. Some settings hide the object. RecourseNet
# {cite:p}`nagalapatti2022` then asks for a {term}`retake` under a better setting, and classifies the new view instead.
#
# The method has three modules, which the [previous chapter](recourse.ipynb) explains in full. The {term}`trigger` decides which
# views to retake. The {term}`recommender` names the setting for each retake. And {term}`greedy training` trains the classifier
# for extra epochs, while it replaces the hardest training views by easier views of the same objects.
#
# We rebuild the paper's table of classifiers and its Figures 4 to 8, on smaller images. The classifier is a five-layer network of ours, except where we name the paper's ResNet-18. The paper says that it trains with the optimiser
# Adam, but the authors' code uses stochastic gradient descent (SGD), so we ran both. A *set-up* is one data set with one network and optimiser.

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
image_size: int = None
width: int = None
meshes: str = None  # "modelnet10", "shapenet" or "furniture"

# %% tags=["hide-input"]
from refold.reporting.effects_figure import effects_figure
from refold.reporting.headlines import headline_rows
from refold.reporting.page import Page
from refold.studies.retakes import STUDY, report
from refold.studies.retakes.report import figures, tables
from refold.studies.shared.recoursenet.report import examples
from refold.studies.shared.recoursenet.report import figures as curves
from refold.studies.shared.recoursenet.report.selection import (
    by_part,
    dataset_of,
    name,
)

page = Page.open(STUDY, globals())
results, verdicts = report.of_the_method(page.frame), page.chapter.verdicts
main, part = report.main_parts(results), by_part(results)
plotted = main.query("part != 'large_frozen'")
by_class = main.query("by_class_and_epoch")
all_shapes = main[main["part"].str.fullmatch("(large|small)(_resnet)?(_sgd)?")]
shapes = [part[key] for key in ("large_sgd", "small_sgd") if key in part]

# %% tags=["remove-input"]
page.figure(
    examples.settings_figure(shapes[0], page.run),
    "One object under the paper's nine settings. Each title gives the camera's direction, its distance and the colour of the light. We are not allowed to publish the real 3D shapes, so this picture shows a generated one unless you supply the data.",
    alt="One object under every setting",
)

# %% [markdown]
# ## Which of the three modules helps?

# %% tags=["remove-input"]
page.answer(
    "On our rendered shapes, the recommender beats a constant setting, but only in some set-ups. "
    "Greedy training does not clearly beat training for as long, and the trigger does not beat retaking the least confident views. The retakes themselves do help: they raise accuracy on our large set of "
    "shapes by {interval recourse.retaking_helps/large_sgd} points with SGD, where the paper has "
    "{paper recourse.retaking_helps/large_sgd}."
)

# %% [markdown]
# "Points" are percentage points of accuracy, and brackets hold 95% confidence intervals over random seeds. A test is {term}`post hoc` if we
# chose it after seeing results. Where the paper gives a number only in a plot, we use a {term}`model-read` value: a language model read it off
# the plot, to about half a point.

# %% tags=["remove-input"]
page.opening()

# %% [markdown]
# ## The data
#
# - **Shapes** are 3D meshes of furniture from ModelNet10 {cite:p}`wu2015`, rendered under the nine settings above. As in the paper, each class has
#   one good setting, and up to seven settings under which most of its views are corrupted by noise, fog or the like.
#   *Shapes-Large* has four training views of each object, and *Shapes-Small* has two. They stand for the paper's two sets from ShapeNet.
# - **Spoken commands** are twenty commands, said by two [text-to-speech voices](../book/references.md#models). A view
#   is a spectrogram, under one of 60 settings of pitch, speed and noise. They stand for the paper's *Speech*.
# - **Skin** is images of skin lesions from HAM10000 {cite:p}`tschandl2018`, under nine simulated settings of zoom, illumination and
#   contrast. These models are **not for clinical use**.
#
# Our five-layer network barely learns the skin images. There we use *frozen features*: we train only a linear layer, on top of a pretrained ResNet-18.
# We also run Shapes-Large that way. [The book's front page](../book/index.md) reports only the shapes with a network trained from scratch, which are nearest to the paper's set-up.
#
# Each seed draws its own training and test objects, views, corruptions and initial weights. Each test object exists
# under every setting, so a retake swaps one of its views for another.

# %% tags=["remove-input"]
page.folded(
    "The sizes of the data sets, and the numbers of seeds",
    tables.data_table(main),
)

# %% [markdown]
# ### The settings, in pictures
#
# Open the output below to see the corruptions of the shapes, and the settings of the skin and of recorded speech, which one of our
# [controls](#further-controls) uses. If you supply the
# data, it also shows real views before and after their retakes.

# %% tags=["remove-input", "hide-output"]
page.figure(
    examples.corruptions_figure(shapes[0], page.run),
    "The seven corruptions of the shapes.",
    alt="One view under each corruption",
)
others = examples.pictured(results, page.run)
for rows in others:
    page.figure(
        examples.settings_figure(rows, page.run),
        f"{name(rows['part'].iloc[0])}: one object under every setting.",
        alt="One object under every setting",
    )
for rows in [shapes[0], *others]:
    if examples.is_at_hand(dataset_of(rows), page.run):
        page.figure(
            examples.retakes_figure(rows, page.run),
            f"{name(rows['part'].iloc[0])}: a random few of the views that the trigger ranks highest, and their retakes. Titles give the predicted class and its probability.",
            alt="Views before and after their retakes",
        )

# %% [markdown]
# ## The classifier table

# %% tags=["remove-input"]
page.answer(
    "The paper's table reproduced only in part. Greedy training beats the baseline when the five-layer network "
    "trains with SGD. It shows no gain of the paper's size with Adam or with ResNet-18, and is slightly worse on frozen features. Its "
    "lead over replacing the views all at once is smaller than the paper's in every set-up."
)

# %% [markdown]
# The table compares ways to train the classifier, by their accuracy when every test view is retaken. Each has its own recommender.
#
# - **Full data** is the baseline. It trains on all views for 30 epochs.
# - **Greedy** continues from that baseline for 100 rounds. Each round replaces a few of the hardest (high-loss) views, and trains for one epoch.
# - **One-shot** replaces as many views, but all at once, and then trains for 100 epochs.
# - **Longer training** is our own control. It trains for 100 more epochs, and replaces nothing.

# %% tags=["remove-input"]
page.text(tables.classifier_table(main))

# %% [markdown]
# The next table gives differences, paired by seed, each with its {term}`verdict`. One-shot and longer training ran on fewer seeds,
# so a difference with either need not equal the gap between the means above.
# "No effect of the paper's size" means that the interval excludes the paper's number, though it includes zero.

# %% tags=["remove-input"]
page.text(tables.differences(main, verdicts, "classifier"))

# %% [markdown]
# ## Does the gain come from the extra epochs?

# %% tags=["remove-input"]
page.answer(
    "On our shapes it does: wherever greedy training gains much, longer training gains as much. On the spoken "
    "commands with SGD the extra epochs give most of the gain, but greedy training adds "
    "{interval recourse.greedy_beats_full_at_equal_epochs/commands_sgd} points to it. With Adam, the "
    "comparison is undecided. Most of these rows rest on few seeds."
)

# %% tags=["remove-input"]
page.text(tables.differences(main, verdicts, "epochs"))

# %% [markdown]
# The authors' code divides the baseline's learning rate by the epoch's number, and starts the greedy rounds again at the full
# rate. So a baseline can *stop early*: its rate fades before it has fitted its training data, and any further training will then help. To test that, we also gave the baseline
# higher learning rates.

# %% tags=["remove-input"]
page.figure(
    figures.extra_training_figure(main, page.frame),
    "Accuracy is measured with no retake here, so that only the classifier matters. Left: what 100 more epochs gain, with 95% intervals. Right: greedy training's gain against how well its baseline had fitted. The authors' code has SGD with a learning rate of 0.001.",
    alt="The gain from more epochs on each data set, and against the baseline's fit",
)

# %% tags=["remove-input"]
page.answer(
    "The gain is large where the baseline fits its training views poorly. It nearly vanishes once a "
    "higher learning rate, or Adam, lets the baseline fit them."
)

# %% [markdown]
# ## Does the paper's network gain too?

# %% tags=["remove-input"]
page.answer(
    "Not in our runs. ResNet-18 shows no sign of stopping early with SGD: longer training changes its accuracy by "
    "{interval recourse.longer_training_helps/small_resnet_sgd} points. But greedy training does not give "
    "it the paper's gain of {paper recourse.greedy_beats_full/small_resnet_sgd} points either. The change is "
    "{interval recourse.greedy_beats_full/small_resnet_sgd} with SGD, and "
    "{interval recourse.greedy_beats_full/small_resnet} with Adam. With no retake the classifiers are close, "
    "so most of the loss with SGD comes from their recommenders."
)

# %% [markdown]
# We added these runs after seeing the five-layer results. They use Shapes-Small, with three seeds. We have half as many shapes as the paper, so batches of 16 give
# the number of steps that the authors' code takes with batches of 32. With Adam, the network has half the usual channels, to save time.

# %% tags=["remove-input"]
page.figure(
    figures.networks_figure(main),
    "Four ways to train the classifier on Shapes-Small, with 95% intervals. The paper's row is on its own shapes.",
    alt="The accuracy of four classifiers with ResNet-18, with a five-layer network and in the paper",
)

# %% tags=["remove-input"]
page.answer(
    "We still cannot tell whether the authors' baseline, on larger images of other shapes, stopped early. "
    "It may have: it is less accurate than our ResNet-18, and its log-probability of the true class "
    "([Figure 7a](#figure-7-the-joint-objective)) is as low as our undertrained network's. But then one-shot, which also has the extra "
    "epochs, should gain much in the paper, and it does not."
)

# %% tags=["remove-input"]
page.folded(
    "Each baseline's training steps (the paper's assume 30 epochs, as in the one log in its code)",
    tables.baselines_table(all_shapes),
)

# %% [markdown]
# ## Figure 4: the trigger

# %% tags=["remove-input"]
page.answer(
    "Figure 4 reproduced for the five-layer network with SGD, where RecourseNet lies well above the "
    "baselines. With Adam or with ResNet-18 it has no clear lead, and on frozen features it is behind."
)

# %% [markdown]
# The figure shows accuracy as more test views are retaken. RecourseNet's trigger retakes first the views whose confidence it expects
# to rise most. The paper's baseline *Score* retakes the least confident views first. Its baseline *Full automation* starts with those whose loss a regression model
# expects to be highest. As in the paper, those two use the full-data classifier, while RecourseNet uses the greedy one. Two more curves retake views in a random order.

# %% tags=["remove-input"]
page.figure(
    curves.trigger_figure(plotted),
    "The paper's Figure 4, rebuilt, with 95% intervals. The panels of a row have vertical axes of the same length. Dotted curves are model-read, and the paper's solid curves come from the authors' code release.",
    alt="Accuracy against the share of views retaken for five triggers on each data set, ours and the paper's",
)

# %% [markdown]
# We compare RecourseNet with Score by their mean accuracy with 20, 40, 60 and 80% of the views retaken.

# %% tags=["remove-input"]
page.text(tables.differences(main, verdicts, "trigger"))

# %% [markdown]
# ### Does the lead come from the trigger?

# %% tags=["remove-input"]
page.answer(
    "No, it comes from the classifier. On the shapes the whole lead is there before any view is retaken, "
    "and on the paper's shapes too, RecourseNet is furthest ahead, or nearly so, with no retake. When both triggers get the same classifier, "
    "retaking the least confident views is slightly better, or about as good, in every set-up."
)

# %% tags=["remove-input"]
page.text(tables.differences(main, verdicts, "trigger_alone"))

# %% [markdown]
# ## Figure 5: the recommender

# %% tags=["remove-input"]
page.answer(
    "Figure 5 reproduced only in part. In the paper, RecourseNet is the best recommender with every view retaken, on "
    "all four data sets. For us it is best on the shapes with the five-layer network and SGD, once we tune it. On Shapes-Large with "
    "Adam, a simpler version of it is {size recourse.recommender_beats_only_phi/large} points more "
    "accurate."
)

# %% [markdown]
# The recommender is trained to predict a target setting for each training view. If the classifier gives one of an object's views a probability above 1 − δ for the
# true class, the target is the setting of that object's best view. Otherwise it is the class's best setting in the *counterfactual table*, which holds the classifier's mean confidence by
# class and setting.
#
# The paper sets δ by a rule that splits the objects into easy and hard. Our reading of it, the *paper's δ*, splits them where the two groups' mean confidences differ most. After seeing that do poorly, we chose δ on a validation set. Our tests of either δ are post hoc, since we fixed them after those first results.
# RecourseNet uses this *tuned δ* unless we say otherwise.
#
# The paper compares four other recommenders. *Constant* always asks for the setting that is most accurate on the training set. One ablation has no
# table, and always targets the object's best view. *Only φ* does the same on just the harder half of the views; φ is the paper's symbol for the recommender's weights. *IRM*
# (invariant risk minimisation) {cite:p}`arjovsky2019` replaces the table by a network that predicts each setting's confidence from one view. It uses the full-data classifier.

# %% tags=["remove-input"]
page.figure(
    curves.recommender_figure(plotted),
    "The paper's Figure 5, rebuilt, with 95% intervals. Our RecourseNet has the tuned δ. Dotted curves are model-read.",
    alt="Accuracy against the share of views retaken for five recommenders on each data set, ours and the paper's",
)

# %% [markdown]
# ### Does it beat a constant setting?

# %% tags=["remove-input"]
page.answer(
    "With the five-layer network and the paper's δ it does on Shapes-Large, and shows no lead on Shapes-Small. With the tuned δ it "
    "leads on both, but that comparison tunes only one side. If the constant setting is also chosen on "
    "the validation set, the lead remains with SGD and is undecided with Adam. With ResNet-18 and Adam, the paper's δ loses to Constant, on three seeds that agree "
    "unusually closely. ResNet-18's other comparisons are undecided. All these differences are with every view retaken."
)

# %% tags=["remove-input"]
page.text(tables.differences(main, verdicts, "constant"))

# %% tags=["remove-input"]
page.answer(
    "The skin, and the spoken commands with Adam, leave too little room to show a lead of the paper's "
    "size. On the skin, retaking every view gains only {mean recourse.retaking_helps/skin_frozen} points "
    "in all. On the commands with Adam, Constant is already right almost every time, as the next table "
    "shows. With SGD the commands do leave room for a lead, and we found none."
)

# %% tags=["remove-input"]
page.folded(
    "Accuracy with no retake, with Constant and with RecourseNet",
    tables.room_table(main),
)

# %% [markdown]
# ### Does it beat its own ablation?

# %% tags=["remove-input"]
page.answer(
    "On the shapes, trained from scratch, it beats Only φ just for the five-layer network with SGD. With the paper's δ, Only φ is ahead in "
    "most set-ups. So our runs do not show that the whole recommender is reliably better "
    "than this simpler one."
)

# %% tags=["remove-input"]
page.text(tables.differences(all_shapes, verdicts, "only_phi"))

# %% [markdown]
# ## Figure 6: every class

# %% tags=["remove-input"]
page.answer(
    "Figure 6 reproduced in all but one of our set-ups on the shapes, and is undecided in that one and on the spoken commands. The paper says that "
    "RecourseNet is good on every class, and that Constant is not. On Shapes-Large with SGD, "
    "RecourseNet's worst class is {interval recourse.recommender_lifts_worst_class/large_sgd} points more "
    "accurate than Constant's, though it is still far below the best class. Only RecourseNet is tuned in "
    "this comparison."
)

# %% tags=["remove-input"]
page.figure(
    figures.by_class_figure(main),
    "The paper's Figure 6 shows five named classes. Each of our seeds draws its own settings for a class, so we rank all the classes instead.",
    alt="Accuracy on each class for four recommenders",
)

# %% tags=["remove-input"]
page.text(tables.differences(by_class, verdicts, "worst_class"))

# %% [markdown]
# ## Figure 7: the joint objective

# %% tags=["remove-input"]
page.answer(
    "Figure 7a reproduced, and Figure 7b only on the shapes with the five-layer network and SGD. The paper says that "
    "training the classifier (a) and then the recommender (b) raises its *joint objective*, the mean log-probability of the true class after the "
    "retakes. Greedy training raises it wherever we stored it, though we measure that on the training "
    "views, where any training should. Elsewhere, training the recommender does not clearly raise it."
)

# %% tags=["remove-input"]
page.figure(
    figures.objective_figure(main),
    "The paper's Figure 7, rebuilt: (a) on the training views, and (b) with every test view retaken. Dotted lines join the model-read ends of the paper's curves. In the paper's (b), each curve rises by 0.1 to 0.3.",
    alt="The joint objective by greedy round, and by the recommender's epoch",
)

# %% tags=["remove-input"]
page.text(tables.differences(by_class, verdicts, "objective"))

# %% [markdown]
# ## Figure 8: what is recommended

# %% tags=["remove-input"]
page.answer(
    "Figure 8 reproduced only in part. As in the paper, the recommended setting depends on the class. But "
    "the paper's recommender never asks for four of the nine settings on its large set of shapes, and "
    "ours leaves fewer unused. This is a description, and has no verdict."
)

# %% tags=["remove-input"]
for rows in shapes:
    page.figure(
        figures.recommended_figure(rows),
        f"The paper's Figure 8 on {name(rows['part'].iloc[0])}, for one seed: how often each setting is recommended for each class.",
        alt="Heat map of how often each setting is recommended for each class",
    )

# %% tags=["remove-input"]
page.text(tables.unused_settings_table(all_shapes.query("by_class_and_epoch")))

# %% [markdown]
# ## A small example to run
#
# This is the comparison of classifiers in miniature. Each of 400 handwritten digits is seen under three of nine simulated camera settings.

# %%
import numpy as np
import torch

from refold import recourse
from refold.datasets.recourse import photographs

digits, rng = photographs.digits(size=16), np.random.default_rng(0)
taken = np.array([rng.permutation(9)[:3] for _ in range(400)])
views = np.concatenate([digits.capture(k, taken[k]) for k in range(400)])
objects = np.repeat(np.arange(400), 3)
views.shape

# %% [markdown]
# A linear classifier first trains on all views, which gives the full-data baseline. Greedy training continues
# from there. So does longer training, whose `budget` of views to replace is zero.

# %%
torch.manual_seed(0)
linear = torch.nn.Sequential(torch.nn.Flatten(), torch.nn.Linear(3 * 16 * 16, 10))
options = dict(
    objects=objects, labels=digits.labels[objects], settings=taken.ravel()
)
options |= dict(optimiser="sgd", learning_rate=0.003, batch_size=32)
options["device"] = "cpu"

full = recourse.fit(linear, views, method="full", epochs=10, **options)
models = {
    "full data": full,
    "greedy": recourse.fit(
        full.classifier, views, epochs=0, rounds=30, **options
    ),
    "longer training": recourse.fit(
        full.classifier, views, epochs=0, rounds=30, budget=0, **options
    ),
}

# %% [markdown]
# Each new digit is seen under a random setting, and then retaken as the model advises.

# %%
new, first = range(400, 700), rng.integers(9, size=300)
for label, model in models.items():
    settings = first
    for when in ("with no retake", "with every view retaken"):
        seen = [
            digits.capture(k, [s])[0] for k, s in zip(new, settings, strict=True)
        ]
        advice = model.advise_all(np.stack(seen), settings)
        right = [a.prediction for a in advice] == digits.labels[new]
        print(f"{label}, {when}: {right.mean():.0%}")
        settings = [a.setting for a in advice]

# %% [markdown]
# ## Further controls
#
# **Other triggers.** In the picture that opens below, six triggers share one classifier and recommender. *Gain* is RecourseNet's expected rise in confidence. *Margin* and
# *entropy* are two more measures of the classifier's uncertainty, and the *oracle* knows which retakes will help. To *decide as views arrive* is to retake a view if its gain is among the highest so far.

# %% tags=["remove-input"]
page.answer(
    "Only the oracle does much better than retaking the least confident views."
)

# %% tags=["remove-input", "hide-output"]
page.figure(
    curves.same_classifier_figure(main),
    "Each trigger's lead over a random order, with 95% intervals paired by seed.",
    alt="The lead of six triggers over a random order, on each data set",
)

# %% tags=["remove-input"]
page.folded("Three ways to use the trigger", tables.budget_table(main))

# %% [markdown]
# **Greedy against longer training.** We also compared these with no retake, and with one recommender for both.

# %% tags=["remove-input"]
page.answer(
    "Measured in those ways on the five-layer network, longer training is slightly ahead on the shapes with SGD. Greedy training is "
    "slightly ahead on the shapes with Adam, and on the spoken commands with SGD."
)

# %% [markdown]
# **Other recommenders.** We also tried several of our own. The one *free to choose* may aim at any of an easy object's views. The paper's may too, and [ours departs from it there](recourse.ipynb#how-this-differs-from-the-paper). Another takes cross-validated targets, from classifiers that never saw the object.

# %% tags=["remove-input"]
page.answer(
    "Those targets beat the usual ones in all four set-ups where we tried them."
)

# %% tags=["remove-input"]
page.folded("Every recommender, and what δ does", tables.other_recommenders(main))

# %% [markdown]
# **A shorter schedule.** These controls train our small network with Adam for 20 epochs and 20 rounds, with a decaying learning rate and the paper's δ. That is not the paper's schedule, so they
# do not count as tests of its claims. *Recorded speech* is words spoken by people, from Speech Commands {cite:p}`warden2018`. In the shapes with *no class cues*, all classes share
# their good and corrupted settings. A verdict needs {term}`signal`, which here means that retakes help. These runs have validation sets but did not store their scores, so we judged signal on their test sets.

# %% tags=["remove-input"]
page.answer(
    "On the recorded speech, retakes help, but greedy training is "
    "{size recourse.greedy_beats_full/speech} points worse than its baseline, and RecourseNet is behind "
    "Score. With no class cues, a constant setting chosen on the validation set is far better than the "
    "recommender (post hoc). On the skin, retakes do not help this network, so those runs decide nothing.\n\n"
    "We also ran the ordinary shapes on this schedule, and the spoken commands on frozen features, and do "
    "not keep those runs. Retakes helped there too, but greedy training did not, and RecourseNet lost to "
    "Score."
)

# %% tags=["remove-input"]
page.folded(
    "The results on the shorter schedule",
    tables.short_schedule(report.control_parts(results), verdicts),
)

# %% [markdown]
# **How harsh the skin settings are.** For the skin on frozen features, the multipliers of zoom, illumination and contrast are raised to a power, the *severity*. We took
# the mildest severity at which the best constant setting gains five points on the validation set. That is the best of nine settings on one seed, and the gain on the test sets was far smaller.

# %% tags=["remove-input"]
page.folded("The choice of severity", tables.severity_table(page.frame))

# %% [markdown]
# ## Verdicts
#
# The paper's five main comparisons, which the picture below names, get a verdict in every set-up on the paper's schedule. The other comparisons get one on the shapes with the five-layer network, which has the most seeds, and the tables above give
# their intervals elsewhere. For the five-layer network, we chose the number of seeds from the spread of the first five or six, so that an effect of the paper's size would show.

# %% tags=["remove-input"]
page.figure(
    effects_figure(headline_rows(verdicts), main),
    "The paper's five main comparisons on the shapes, with our 95% intervals. Some of the paper's figures are model-read.",
    alt="Our result in each of the paper's comparisons, beside the paper's",
)

# %% tags=["remove-input"]
page.verdict_table()

# %% tags=["remove-input"]
page.folded("Speed and memory", tables.costs_table(results, page.run.profile))

# %% [markdown]
# ## How this differs from the paper
#
# | | The paper | The `standard` profile |
# |---|---|---|
# | Shapes | 3,300 of ShapeNet, which needs permission to download | About half as many of ModelNet10, whose classes are all furnishings |
# | Good and corrupted settings | Fixed for each class | Drawn for each seed. The good one is where a briefly trained classifier does best on the validation set |
# | Speech | 2,000 commands by text-to-speech | 500 of our own, at a pitch of 0 or ±4 semitones, a speed of 0.75 to 2, and noise down to −5 dB |
# | Skin | 70 test objects | More test objects. Zoom of 1 to 3, illumination of 0.4 to 1.6 and contrast of 0.4 to 2, each raised to the power 1.5, which we call the severity |
# | Classifier | ResNet-18 from scratch, at 224 px | Five convolutions from scratch, on the shapes (at 32 px) and the speech. On Shapes-Small, also ResNet-18 from scratch, with half the channels under Adam. On the skin, a linear layer on frozen features at 64 px |
# | Optimiser | Adam at 0.001 in the paper, and SGD at 0.001 in the code | Both, for 30 epochs, as in the one training log that comes with the code. Batches have 32 views with SGD, as in the code, 64 with Adam, and 16 for ResNet-18 |
# | Views that greedy training replaces | 1,000 views, in 100 rounds | The same share of the views, in 100 rounds |
# | The recommender's threshold δ | Set by a rule from the training losses | The best of five values on the validation set (post hoc), unless a table says "paper's δ". Our reading of that rule is one of the five |
# | The baseline IRM | A pretrained ResNet-18 | A small network on the classifier's features, with a weight of 1 on its invariance penalty |
#
# The main paper gives no levels for the speech or the skin, and no strengths for the corruptions. We fixed
# ours before seeing any result, apart from the skin's severity. They may be milder or harsher than the authors'. The seeds draw from one
# pool of objects, so the intervals apply only to that pool. The `paper` {term}`profile` has the paper's model and reads
# ShapeNet. It **has not been run**, beyond a few steps on a CPU.
#
# ## Things to try
#
# 1. In the small example, divide `learning_rate` by ten. What does longer training gain now, and does greedy training gain more?
# 2. Pass `delta=0` to `recourse.fit`, so that the counterfactual table alone teaches the recommender. Which setting does it ask for most?
# 3. Give the baseline more epochs than the tiny `quick` profile does, or use your own ShapeNet folders:
#
# ```bash
# refold compare retakes --profile quick -p epochs 12   # no download
# refold book retakes --data DIR -p meshes shapenet
# ```

# %% tags=["remove-input"]
page.how_to_run()
