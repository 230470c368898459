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
# Which of [RecourseNet's three modules](recourse.ipynb) earns its place? We rebuild the paper's table and
# figures {cite:p}`nagalapatti2022`. The paper says that it trains with Adam, and the authors' code uses SGD,
# so we ran both.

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
image_size: int = None
width: int = None
meshes: str = None  # "modelnet10", "shapenet" or "furniture"

# %% tags=["hide-input"]
from refold.reporting.effects_figure import effects_figure, headline_rows
from refold.reporting.page import Page
from refold.studies.retakes import STUDY, report
from refold.studies.retakes.report import figures, tables
from refold.studies.shared.recoursenet.report import examples
from refold.studies.shared.recoursenet.report import figures as curves
from refold.studies.shared.recoursenet.report.selection import by_part, name

page = Page.open(STUDY, globals())
results, verdicts = report.of_the_method(page.frame), page.chapter.verdicts
main, part = report.main_parts(results), by_part(results)
plotted = main.query("part != 'large_frozen'")
shapes = [part[key] for key in ("large_sgd", "small_sgd") if key in part]
others = examples.pictured(results, page.run)
page.opening()

# %% tags=["remove-input"]
page.figure(
    effects_figure(headline_rows(verdicts), main),
    "The paper's comparisons on the shapes, with our 95% intervals over seeds. The paper's figures for the recommender are partly model-read from its plots.",
    alt="Our lead in each of the paper's comparisons, beside the paper's",
)

# %% [markdown]
# ## The method, on one small case
#
# Every experiment below has this shape. Here 400 digits are each seen under three of nine camera settings.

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
# A linear classifier first trains on all views: the paper's *full data* baseline. *Greedy* training then
# goes on from there, and sets the worst views aside. Our control goes on for as long, with a budget of
# zero, so that it sets nothing aside.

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
    "all views, as long": recourse.fit(
        full.classifier, views, epochs=0, rounds=30, budget=0, **options
    ),
}

# %% [markdown]
# Each new digit is first seen under a random setting, and then retaken as the model advises. Retaking
# every view like this is called *full recourse*.

# %%
new, first = range(400, 700), rng.integers(9, size=300)
for label, model in models.items():
    settings = first
    for when in ("with no retake", "at full recourse"):
        seen = [
            digits.capture(k, [s])[0] for k, s in zip(new, settings, strict=True)
        ]
        advice = model.advise_all(np.stack(seen), settings)
        right = [a.prediction for a in advice] == digits.labels[new]
        print(f"{label}, {when}: {right.mean():.0%}")
        settings = [a.setting for a in advice]

# %% [markdown]
# ## The data
#
# - **Shapes.** Meshes of ModelNet10 {cite:p}`wu2015`, rendered under the paper's nine settings of view, zoom
#   and light. As in the paper, each class has one good setting, and up to seven where most views are corrupted.
#   *Large* has four views of each object, and *Small* has two.
# - **Commands.** Twenty commands, said by two [text-to-speech voices](../book/references.md#models). A view
#   is a spectrogram, under one of 60 settings of pitch, speed and noise.
# - **Skin.** Images of HAM10000 {cite:p}`tschandl2018`, under nine simulated settings of zoom, illumination and
#   contrast. Our small network barely learns them, so a linear layer reads frozen features instead. These
#   models are **not for clinical use**.
#
# We set each number of seeds from the spread of the first five or six, to tell an effect of the paper's size.
# A seed draws its own training and test objects, views, corruptions and weights. Each test object exists
# under every setting, and a retake swaps one of its views for another.
#
# ### The settings, in pictures

# %% tags=["remove-input"]
page.figure(
    examples.settings_figure(shapes[0], page.run),
    "Top: the nine settings, whose digits are the view, the zoom and the light. Bottom: the seven corruptions.",
    alt="One object under every setting",
)

# %% [markdown]
# The other data sets are folded away here, each with a few views before and after their retakes. We may
# not publish the real objects, so without `--data` a generated one stands in.

# %% tags=["remove-input", "hide-output"]
for rows in others:
    page.figure(
        examples.settings_figure(rows, page.run),
        f"{name(rows['part'].iloc[0])}: one object under every setting.",
        alt="One object under every setting",
    )
for rows in [shapes[0], *others]:
    page.figure(
        examples.retakes_figure(rows, page.run),
        f"{name(rows['part'].iloc[0])}: a random few of the first seed's most promising retakes. Titles give the prediction and its probability.",
        alt="Views before and after their retakes",
    )

# %% tags=["remove-input"]
page.folded("The sizes of the data sets", tables.data_table(main))

# %% [markdown]
# ## The classifier table
#
# This is accuracy at full recourse, where each classifier has its own recommender. Brackets are 95%
# intervals. The table uses the seeds that trained all four classifiers, and the verdicts use every seed.

# %% tags=["remove-input"]
page.text(tables.classifier_table(main))

# %% tags=["remove-input"]
page.folded("Its verdicts", tables.comparisons_table(main, verdicts))

# %% [markdown]
# ## Is it the extra training?
#
# Greedy training starts from the full-data model and trains for 100 more epochs. In the authors' code the
# baseline's learning rate is divided by the epoch's number, and the greedy rounds start again at the full
# rate. So the baseline may stop before it has fitted its data. To find out, we train it on for as long with
# all views, and we sweep its rate. No retake is involved here, so only the classifier differs.

# %% tags=["remove-input"]
page.figure(
    figures.extra_training_figure(main, page.frame),
    "Left: what 100 more epochs gain, with and without the greedy choice of views, with 95% intervals. Right: greedy training's gain against how well its baseline fits. The authors' code has SGD at 0.001.",
    alt="The gain from training on, by data set, and against the baseline's fit",
)

# %% tags=["remove-input"]
page.folded("The numbers and verdicts", tables.training_table(main, verdicts))

# %% [markdown]
# In the recorded runs, the extra training is enough to give the paper's gain. It is large where the baseline
# fits its training views poorly, and goes away as a higher rate, or Adam, lets the baseline fit them. On the
# shapes, choosing views adds nothing to it under SGD, and perhaps a little under Adam. On the commands under SGD
# it does add, once views are retaken. We do not know how well the authors' own baseline had fitted, so this does not
# say what happened in their runs.
#
# ## Figure 4: the trigger
#
# *Score* retakes the least confident views first, and *Full automation* those whose loss a regressor
# expects to be highest. As in the paper, these two and *random* use the full-data classifier, and the
# others the greedy one.

# %% tags=["remove-input"]
page.figure(
    curves.trigger_figure(plotted),
    "The paper's Figure 4, rebuilt, with 95% intervals. The panels of a row span as many points. Dotted curves are model-read from the paper's plots, to about half a point.",
    alt="Accuracy against the share of views retaken for five triggers on each data set, ours and the paper's",
)

# %% [markdown]
# That figure changes the trigger and the classifier at once. So we split RecourseNet's lead over Score,
# averaged over 20, 40, 60 and 80% retaken, into what is there with no retake and what the retakes add.

# %% tags=["remove-input"]
page.text(tables.lead_over_score_table(main))

# %% tags=["remove-input"]
page.folded(
    "Its verdicts, and both triggers on one classifier",
    tables.trigger_table(main, verdicts),
)

# %% tags=["remove-input"]
page.folded(
    "The trigger as a rule, as a ranking and on a running budget",
    tables.budget_table(main),
)

# %% [markdown]
# This folded picture gives six triggers the same classifier and recommender.

# %% tags=["remove-input", "hide-output"]
page.figure(
    curves.same_classifier_figure(main),
    "Each trigger's lead over a random order, with 95% intervals paired by seed. The oracle knows which retakes will help.",
    alt="The lead of six triggers over a random order, on each data set",
)

# %% [markdown]
# ## Figure 5: the recommender
#
# *Constant* always asks for the setting that is most accurate in training. *Without the table* learns
# from an object's other views alone, and *Only φ* from those of the worse half of the views. *IRM*
# {cite:p}`arjovsky2019` replaces the table with a network, and has the full-data classifier.

# %% tags=["remove-input"]
page.figure(
    curves.recommender_figure(plotted),
    "The paper's Figure 5, rebuilt, with 95% intervals. Dotted curves are model-read.",
    alt="Accuracy against the share of views retaken for five recommenders on each data set, ours and the paper's",
)

# %% [markdown]
# Our control gives the constant setting the validation objects that RecourseNet has for choosing its δ.

# %% tags=["remove-input"]
page.text(tables.recommender_table(main, verdicts))

# %% tags=["remove-input"]
page.folded(
    "Other recommenders, and what δ does",
    tables.other_recommenders(main, verdicts),
)

# %% [markdown]
# ### Figure 6: every class
#
# The paper says that RecourseNet is good on every class, and that Constant is not.

# %% tags=["remove-input"]
page.figure(
    figures.by_class_figure(main),
    "The paper's Figure 6 shows five named classes. Each of our seeds draws its own settings for a class, so we rank all of them.",
    alt="Accuracy on each class for four recommenders",
)

# %% [markdown]
# ### Figure 7: the joint objective
#
# The paper says that both stages of training raise [the joint objective](recourse.ipynb#the-three-modules).

# %% tags=["remove-input"]
page.figure(
    figures.objective_figure(main),
    "The paper's Figure 7, rebuilt: (a) on the training views, and (b) with every test view retaken. Dotted lines join the model-read ends of the paper's curves. In its (b), each rises by 0.1 to 0.3.",
    alt="The joint objective by greedy round, and by the recommender's epoch",
)

# %% [markdown]
# ### Figure 8: what is recommended
#
# In the paper, four of the nine settings are never recommended on ShapeNet-Large.

# %% tags=["remove-input"]
for rows in shapes:
    page.figure(
        figures.recommended_figure(rows),
        "The paper's Figure 8, rebuilt for one seed.",
        alt="Heat map of how often each setting is recommended for each class",
    )

# %% [markdown]
# ## A shorter schedule
#
# These controls train for 20 epochs and 20 rounds at an annealed rate, and set δ by our reading of the paper's
# rule. So their verdicts are on our set-up, and not on the authors' claims. *Speech* is recorded words
# {cite:p}`warden2018`. In the shapes with *no class cues*, all classes share one good setting, and a constant
# chosen on validation objects finds it better than the recommender does (post hoc). On the skin no retake
# helps, so nothing there counts as a failure. These trials keep no validation scores, so we judged that on
# their test objects.
#
# The shapes with class cues ran on this schedule too, and so did the commands on frozen features. The trials
# above supersede them. Retakes helped there as well, but greedy training did not, and RecourseNet lost to Score.

# %% tags=["remove-input"]
page.folded(
    "Their leads and verdicts",
    tables.short_schedule(report.control_parts(results), verdicts),
)

# %% [markdown]
# For the skin on frozen features, each factor of a setting is raised to a power, its *severity*. We took
# the mildest at which the best constant setting gains five points on validation objects.

# %% tags=["remove-input"]
page.folded("The choice of severity", tables.severity_table(page.frame))

# %% [markdown]
# ## Verdicts

# %% tags=["remove-input"]
page.verdict_table()

# %% tags=["remove-input"]
page.folded("Speed and memory", tables.costs_table(results, page.run.profile))

# %% [markdown]
# ## How this differs from the paper
#
# | | The paper | The `standard` profile |
# |---|---|---|
# | Shapes | 3,300 of ShapeNet, which is gated | About half as many of ModelNet10, whose classes are all furnishings |
# | Good and corrupted settings | Fixed for each class | Drawn for each seed. The good one is where a pilot classifier does best on validation objects |
# | Speech | 2,000 commands by text-to-speech | 500 of our own, at a pitch of 0 or ±4 semitones, a speed of 0.75 to 2, and noise down to −5 dB |
# | Skin | 70 test objects | More test objects. Zoom of 1 to 3, illumination of 0.4 to 1.6 and contrast of 0.4 to 2, each raised to the severity |
# | Classifier | ResNet-18 from scratch, at 224 px | Five convolutions from scratch, at 32 px for the shapes; or a linear layer on frozen features at 64 px |
# | Optimiser | Adam at 0.001 in the paper, and SGD at 0.001 in the code | Both, for the 30 epochs of the code's log. Adam has batches of 64 |
# | Budget | 1,000 views, in 100 rounds | The same share of the views, in 100 rounds |
# | δ | Set from the training losses | The best of five values on validation objects. Our reading of the paper's rule is one of them |
# | IRM | A pretrained ResNet-18 | A head on the classifier's features, with a penalty of 1 |
#
# The main paper gives no levels for the speech or the skin, and no strengths for the corruptions. We fixed
# ours before seeing any result, and they may be milder or harsher than the authors'. The seeds draw from one
# pool of objects, so the intervals speak for that pool. The `paper` profile has the paper's model and reads
# ShapeNet. It **has not been run**, beyond a few steps on a CPU.
#
# ## Things to try
#
# 1. In the small case, divide `learning_rate` by ten. What does training on gain now, and does greedy gain more?
# 2. Pass `delta=0`, so that the table alone teaches the recommender. Which setting does it ask for most?
# 3. Give the baseline more epochs, or use your own ShapeNet folders:
#
# ```bash
# refold compare retakes --profile quick -p epochs 12   # no download
# refold book retakes --data DIR -p meshes shapenet
# ```

# %% tags=["remove-input"]
page.how_to_run()
