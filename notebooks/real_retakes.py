# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Retakes on real photographs
#
# An app must name the {term}`object` in a photo. When it is unsure, it may ask for a {term}`retake`: a second photo under
# another {term}`setting`, such as a new angle, distance or light. It has to decide which photos to retake, and which setting to ask for.
#
# The RecourseNet paper {cite:p}`nagalapatti2022` proposes one method for this, which [another chapter](retakes.ipynb) tests on rendered and
# edited images. Here both photos are real. We test RecourseNet, some simple baselines, and `fit_photos`, our own method in the Python library Refold.
# The paper uses neither of our data sets, so this page tests no number of the paper.

# %% tags=["parameters", "remove-cell"]
profile: str = "standard"
data_dir: str = None
out_dir: str = None
fresh: bool = False
device: str = "auto"
scheduler: str = None  # the address of a Dask cluster
# None leaves a value to lib/refold/studies/real_retakes, which describes each.
seeds: int = None
datasets: list[str] = None

# %% tags=["hide-input"]
from refold.reporting.page import Page
from refold.studies.real_retakes import STUDY, example, report

page = Page.open(STUDY, globals())
results = page.frame

# %% tags=["remove-input"]
page.figure(
    example.example_figure(page.run.data_dir),
    "One object under four settings. The model sees one of these photos, and may ask for another. We may not publish the real photographs, so they appear only if you build this page yourself, with `--data` naming your folder of data sets.",
    alt="One object under four settings",
)

# %% [markdown]
# `fit_photos` trains a linear classifier on the features of a frozen, pretrained network. Then it follows three rules.
#
# 1. **Retake the close calls.** These are the photos with the smallest *margin*, the gap between their two highest logits.
# 2. **Ask for a setting that is good, and unlike the first.** A setting is good if adding its photo tends to raise the probability
#    of the true class. Two settings are unlike if they tend to give the same object different logits.
# 3. **Add the logits of the two photos,** since the first photo is still evidence.
#
# So its request depends on the setting of the first photo, and not on what that photo shows. It learns which settings are good
# by cross-validation. On its own training photos a classifier is nearly always right, so every setting would look good there.
#
# ## Findings

# %% tags=["remove-input"]
page.opening()

# %% [markdown]
# ## The data and the baselines
#
# **KTH-TIPS2-b** shows 11 materials, such as wool and cork. Each has 4 physical samples, photographed under 108 settings of scale, pose
# and light. **ETH-80** {cite:p}`leibe2003` shows 8 kinds of object, such as cups and toy cows. Each has 10 objects, photographed from 41
# viewpoints. A real app would offer fewer settings, so we also run with only 12 or 6, drawn at random for each seed.
#
# No test object is seen in training. Each test photo takes a turn as the first photo, and its retake is the data set's photo of the same
# object under the requested setting. Unless a figure says otherwise, every method retakes 30% of the photos.
#
# Six baselines use the same classifier as `fit_photos`, and retake the photos of which it is least sure. Each asks either for a random
# setting, or for one fixed setting that did best in cross-validation. It then uses the second photo alone, averages the two photos'
# probabilities, or adds their logits. The two that add logits retake by margin, and the other four by *confidence*, the highest class probability.
# The main one, *the fixed-setting baseline*, asks for the fixed setting and averages the probabilities.
#
# Differences are in percentage points of accuracy. Brackets give 95% confidence intervals, over the objects and the random seeds.
#
# ## Do retakes raise accuracy?

# %% tags=["remove-input"]
page.answer("""
Yes, on both data sets. But `fit_photos` does no better overall than the fixed-setting baseline. Its lead is
{interval real.beats_fused_constant/kth_tips2} points on KTH-TIPS2-b, which may be chance. On ETH-80 it is
{interval real.beats_fused_constant/eth80}, a loss so near zero that it too could be chance, given how many comparisons we make.

We aimed for a lead of at least one point in the mean of the two data sets, and did not show it. With 12 or 6 settings, retakes
still help, and the two methods are again close. With 6, the interval for that mean rules out the lead that we aimed for.
""")

# %% tags=["remove-input"]
page.text(report.leads_table(results))

# %% tags=["remove-input"]
page.figure(
    report.curves_figure(results),
    "Accuracy as more photos are retaken, with all settings on offer. The oracle knows the true class, and asks for a retake that corrects the answer if there is one. The vertical line marks 30%, where the tables compare the methods.",
    alt="Accuracy against the share of photos retaken, for fit_photos, the six baselines, the oracle and no retake",
)

# %% [markdown]
# ## Which part of the method matters?

# %% tags=["remove-input"]
page.answer("""
Of the four steps below, the two that choose the setting matter most, but the two data sets differ. On ETH-80, it helps to ask for one good setting,
but it does harm to prefer a setting unlike the first photo's. On KTH-TIPS2-b, that preference accounts for
most of the uncertain lead of `fit_photos` over the fixed-setting baseline. With only 12 or 6 settings, its effect is unclear.
""")

# %% [markdown]
# Each panel of this ablation compares two methods that differ in one step.
#
# 1. Averaging both photos' probabilities, against using the second photo alone. Both ask for the fixed setting.
# 2. Adding logits and retaking by margin, against averaging probabilities and retaking by confidence. Both ask for a random setting.
# 3. Asking for the fixed setting, against a random one. Both add logits.
# 4. `fit_photos`, against asking for the fixed setting and adding logits.

# %% tags=["remove-input"]
page.figure(
    report.steps_figure(results),
    "The change in accuracy from each step, with 95% intervals. To the right of zero, the step helps.",
    alt="What each of four parts of the method adds to accuracy, on each data set",
)

# %% [markdown]
# ## Does RecourseNet do better?

# %% tags=["remove-input"]
page.answer("""
We cannot tell RecourseNet and `fit_photos` apart. Every interval in the table's last column includes zero. RecourseNet's retakes
raise its accuracy too. We ran two variants of it, and for one of them the rise on KTH-TIPS2-b may be chance.
""")

# %% [markdown]
# RecourseNet trains a second network, the {term}`recommender`, to name the setting, and uses the second photo alone. It retakes
# the photos whose confidence it expects to rise most. Here its classifier is linear, on the same frozen features. It is slow to train, so it has 3 of the 20 seeds, and wider intervals.
# The table compares it with `fit_photos` on those seeds only, though its source note counts them all.
#
# The two variants differ in δ, which decides what the recommender is taught. If a training object's best photo gives
# the true class a probability above the threshold 1 − δ, the recommender is taught to name that photo's setting. Otherwise it is taught the best setting for the class, under which
# the training photos of that class are on average classified most surely. With δ = 0, no photo passes the threshold. *Automatic δ*, on which we judge our claims, sorts the objects by
# their best photo's probability, and puts the threshold where it splits them into the two groups whose means differ most.

# %% tags=["remove-input"]
page.text(report.recoursenet_table(results))

# %% [markdown]
# ## How many errors do retakes remove?

# %% tags=["remove-input"]
page.answer("""
`fit_photos` removes {mean real.removes_30_percent_of_errors/kth_tips2}% of the errors on KTH-TIPS2-b, and
{mean real.removes_65_percent_of_errors/eth80}% on ETH-80. Our target of 30% on KTH-TIPS2-b lies inside the interval, so it is undecided.
We missed our target of 65% on ETH-80. Both targets are our own goals, and not the paper's.

We did not show that `fit_photos` beats all six baselines on KTH-TIPS2-b, and on ETH-80 it clearly loses to at least one. The *toughest* baseline in the table is one to which it
clearly loses, if there is one. Otherwise it is the baseline for which the interval of the lead reaches lowest.
""")

# %% tags=["remove-input"]
page.text(report.errors_table(results))

# %% [markdown]
# ## Is the predicted gain accurate?

# %% tags=["remove-input"]
page.answer("""
It is roughly right, but we have too few objects to show that it is within 2 points, which was our target.
""")

# %% [markdown]
# With each request, `fit_photos` predicts the *gain*: how much the retake will raise the chance of a correct answer. An app can weigh
# that against the bother to its user. The table compares it with the real rise in accuracy, on the photos that were retaken. The gains
# in the earlier tables are smaller because they are averaged over all photos, retaken or not.
#
# We train one model for each seed and fold. If cross-validation on its training objects cannot show that retakes help, a model predicts
# no gain and never asks for a retake. In every result on this page, we make such a model retake
# photos anyway, choosing them by low confidence and not by margin, so that all methods retake the same number.

# %% tags=["remove-input"]
page.text(report.gain_table(results))

# %% [markdown]
# ## A small example
#
# This example uses generated drawings of diseased leaves, and a tiny untrained network. Each disease shows clearly under only one
# setting. No result above rests on these drawings. The printout says what retakes gained in cross-validation, averaged over several shares of photos retaken.
# Its words "add, complement, margin" name the three rules; "complement" means a good setting that is unlike the first.
# It ranks the settings by the accuracy of a single photo.

# %%
from refold import recourse
from refold.datasets.recourse.leaves import leaves

photos = leaves(120)  # columns: file, object, label and setting
train, test = photos[:360], photos[360:]
model = recourse.fit_photos(
    train, network="test_resnet", pretrained=False, size=32
)
print(model.validation)

# %% [markdown]
# A leaf seen from afar is a close call. The model gives its best guess, the setting that it wants, and the gain that it expects.
# The gain is printed as a probability, not in points.

# %%
leaf = test[test["object"] == "leaf 0104"].set_index("setting")["file"]
first = model.advise(leaf["from afar"], "from afar")
print(f"{first.prediction} ({first.confidence:.0%})")
print(f"Retake: {first.setting}, for a gain of {first.gain:.2f}")

# %% [markdown]
# Given both photos, it answers again. This leaf does have blight, which shows clearly only at the tip. The model's request does not
# depend on the disease that it suspects, so it need not be the setting that would settle the matter.

# %%
taken = ["from afar", first.setting]
second = model.advise_after(leaf[taken], taken)
print(f"{second.prediction} ({second.confidence:.0%})")

# %% [markdown]
# ## Further results
#
# The last table gives the {term}`verdict` on each claim of this page.

# %% tags=["remove-input"]
page.folded("Every method's accuracy", report.accuracy_table(results))

# %% tags=["remove-input"]
page.verdict_table()

# %% [markdown]
# ## How this differs from the paper
#
# - **The rules of `fit_photos` are {term}`post hoc`.** We picked them from 16 variants on these two data sets, so they may do less well on
#   yours. We also tried choosing the rules anew on each training set, from eight combinations. That was noisier, and was not shown to beat taking no retake.
# - **The data and the network are our choice.** The paper uses neither data set, and trains a whole ResNet-18. Here RecourseNet
#   trains only a linear classifier, with our default training schedule and no tuning.
# - **The scale is reduced.** Our copies of the photographs are small JPEGs, and the network sees them at half the size for which it was
#   trained. There are few objects, and more seeds cannot make up for that.
# - **Each retake is exactly the one that was asked for.** Both data sets were made in a laboratory. A person with a phone will follow
#   advice more loosely.
# - **We ran no method from the field of active recognition.** {cite:t}`johns2016` and MVSelect {cite:p}`hou2023` train a network to
#   choose the next view.
#
# ## Things to try
#
# 1. In the small example, give every photo of a leaf the same file. `fit_photos` should then say that
#    retakes do not help.
# 2. [Try your own photos](../book/guide/photos.md).
# 3. Rebuild this page with `refold book`, to see whether a better network needs fewer retakes, or whether half the objects (2 folds)
#    are enough to learn from. `DIR` is the folder that holds
#    [your download of the two data sets](../book/guide/data.md).
#
# ```bash
# refold book real_retakes --data DIR -p seeds 3 -p network resnet50.a1_in1k
# refold book real_retakes --data DIR -p seeds 3 -p folds 2
# ```

# %% tags=["remove-input"]
page.how_to_run()
