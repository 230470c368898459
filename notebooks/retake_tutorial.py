# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Add a retake prompt
#
# Your app classifies photos, and its users could take a second one, which we call a {term}`retake`. This
# tutorial uses the Refold library to fit a model that says when to ask and what to ask for. It then checks
# that the model helps, and saves it.
#
# It needs Refold with [its `recourse` and `plot` extras](../book/guide/running.md#install), and runs offline
# in seconds. You can paste the code below into one Python file to get the same output.

# %% tags=["parameters", "remove-cell"]
profile: str = "standard"
data_dir: str = None
out_dir: str = None
fresh: bool = False
device: str = "auto"
scheduler: str = None  # the address of a Dask cluster

# %% [markdown]
# ## 1. List your photos
#
# You need labelled {term}`objects <object>`, each photographed under a few {term}`settings <setting>`. A
# setting is a way of taking the photo that you could ask a user for, such as from below. Make a table with
# a row for each photo.
#
# Here the objects are generated drawings of leaves. A leaf's tint is a hint: a pale leaf may have mildew, a
# yellow one rust and a dark one blight. But half of the leaves of each tint are healthy, so only spots prove a
# disease. Mildew's spots are on the top of a leaf, rust's on its underside, and blight's at its tip. A photo
# from afar shows no spots.

# %%
from pathlib import Path
from tempfile import TemporaryDirectory

from refold import recourse
from refold.datasets.recourse.leaves import leaves

photos = leaves(180, tinted=True)  # a DataFrame
print(photos[["object", "label", "setting"]].head(5))

# %% tags=["remove-input"]
from io import BytesIO

from IPython.display import display
from matplotlib.figure import Figure
from PIL import Image

from refold.reporting import style


def show(figure: Figure, alt: str) -> None:
    png = BytesIO()
    figure.savefig(png, format="png", dpi=130, facecolor="white")
    display(
        {"image/png": png.getvalue()},
        metadata={"image/png": {"alt": alt}},
        raw=True,
    )


shown = photos.set_index("object").loc[[f"leaf {k:04}" for k in (0, 4, 2, 5)]]
sheet, axes = style.figure(4, 4, 6)
for k, (ax, photo) in enumerate(zip(axes, shown.itertuples(), strict=True)):
    ax.imshow(Image.open(BytesIO(photo.file)))
    ax.set(
        xticks=[],
        yticks=[],
        title=photo.setting * (k < 4),
        ylabel=photo.label * (k % 4 == 0),
    )
show(sheet, "Three diseased leaves and a healthy one, each under four settings")

# %% [markdown]
# The table also has a column `file`, which holds each photo as a path, an image or a file's bytes. Keep some objects
# back for a test. Split by object and never by photo, since two photos of one leaf are much alike.

# %%
is_test = photos["object"].isin(photos["object"].unique()[120:])
train, test = photos[~is_test], photos[is_test]

# %% [markdown]
# ## 2. Fit
#
# On real photos, `recourse.fit_photos(train)` is all that you need, and it downloads a pretrained
# ResNet-18. These drawings are simple enough for a tiny untrained network. The network stays frozen, and a
# small classifier, the {term}`head`, is trained on its features. `cost=0.1` means that a retake is worth a
# user's trouble only if it should raise the probability of a right answer by 10 percentage points.
#
# With these leaves, the tint in the first photo suggests a disease, and each disease shows under a different
# setting. So we pass `recommend="learnt"`, which uses the first photo's class probabilities to choose the
# setting of the retake.

# %%
tiny = {"network": "test_resnet", "pretrained": False, "size": 32}
model = recourse.fit_photos(
    train,
    cost=0.1,
    recommend="learnt",
    **tiny,
)
print(model.validation)

# %% [markdown]
# These numbers come from cross-validation over the training leaves, in which another photo of the same leaf
# stands in for each retake. The logistic regression is the head. "Points" are percentage points of accuracy,
# and each rise is a mean over several shares of photos retaken. The settings are ranked by the accuracy of a
# single photo. If retakes had not clearly helped, the model would have said so, and would never ask for one.
#
# The *rule* is the model's way of retaking, and it has three parts. `add` combines two photos by adding their
# logits, and `learnt` chooses the setting. `margin` gives priority to the photos whose two likeliest classes
# are closest in probability.
#
# Without `recommend="learnt"`, the model asks for a setting that is good in general and unlike those already
# used, whatever the photo shows. On these leaves that gains less:

# %%
default = recourse.fit_photos(train, cost=0.1, **tiny).validation
print(f"{default.rises[default.rule]:+.1f} points by the default rule")

# %% [markdown]
# We designed the leaves so that `"learnt"` helps, and it may not help on your photos.
# [The guide](../book/guide/photos.md#when-the-best-retake-depends-on-the-class) says when to choose it. This
# picture shows the held-out accuracy of each class under each setting.

# %%
figure = model.plot_settings()  # figure.savefig("settings.png")

# %% tags=["remove-input"]
show(figure, "Held-out accuracy by setting and class")

# %% [markdown]
# ## 3. Ask for a retake
#
# `advise` takes the first photo and its setting. If it asks for another, give both photos to `advise_after`.
# Pass `None` for a setting that you do not know. The advice's `gain` is how much the retake should raise
# the probability of a right answer. The model estimates it from the margin, by what retakes achieved in
# cross-validation. It asks for a retake only if a setting is still unused and the gain reaches `cost`. Gain and cost
# are fractions, though this code prints the gain as a percentage.

# %%
leaf = test[test["object"] == "leaf 0122"].set_index("setting")["file"]
taken = ["from afar"]
advice = model.advise(leaf["from afar"], "from afar")
while advice.retake:
    print(f"Perhaps {advice.prediction} ({advice.confidence:.0%}).")
    print(f"Please take another: {advice.setting}.")
    print(f"Expected gain: {advice.gain:.0%}.")
    taken.append(advice.setting)
    advice = model.advise_after(leaf[taken], taken)
print(f"It is {advice.prediction} ({advice.confidence:.0%}). {advice.reason}")

# %% [markdown]
# `advise_all` advises on many first photos at once. The next table counts the settings that the model asks for,
# when each test leaf is first seen from afar. For a diseased leaf it asks for the setting that shows its spots.
# For a healthy one it asks for the setting that would show the disease which the leaf's tint suggests.

# %%
far = test[test["setting"] == "from afar"]
advised = model.advise_all(far["file"], far["setting"])
asked = [one.setting if one.retake else "none" for one in advised]
far = far.assign(asked=asked)
print(far.value_counts(["label", "asked"]).unstack(fill_value=0))

# %% [markdown]
# Nobody wants to be asked every time. A `RetakeBudget` limits the share of photos that are retaken,
# here to a fifth, as the photos arrive one at a time. It allows a retake only if the gain is among the highest
# that it has seen recently.

# %%
budget = recourse.RetakeBudget(0.2)
for photo in test.itertuples():
    model.advise(photo.file, photo.setting, budget=budget)
print(f"Asked for {budget.retaken} retakes of {budget.seen} photos.")

# %% [markdown]
# ## 4. Check it on new objects
#
# `evaluate` tries every test photo as the first, and simulates a retake with another photo of the same leaf.
# It prints the accuracy when 10%, 30% or all of the photos are retaken. To fill each share, the model retakes the
# photos of highest gain, even if that is below `cost`.
#
# The table compares the model with simple baselines. They ask either for a random setting or for a constant one,
# which is the best in cross-validation, or the next best if the first photo used that. They combine the two photos by
# adding their logits ("added"), by averaging their probabilities ("fused"), or by keeping only the second
# ("replacing"). The "added" baselines choose which photos to retake by `margin`, and the others retake the least
# confident photos. The oracle uses the true labels to choose both the photos and their settings, so it is an upper bound.

# %%
print(model.evaluate(test))

# %% [markdown]
# The column "model's lead there" is the model's accuracy minus that row's, when 30% of the photos are retaken. If a
# baseline does as well as the model, you may prefer it.
#
# Where an object has no photo under the setting asked for, the model chooses among the settings that the object has. The
# line below the table says how often that happened. The last three lines count the photos whose gain reaches `cost`,
# and compare their mean gain, which the model predicted, with the real change in their accuracy.

# %% [markdown]
# ## 5. Save it
#
# One file holds the network, the head and the rule for retakes. It holds no code, so loading it unpickles nothing.

# %%
with TemporaryDirectory() as folder:
    model.save(Path(folder) / "leaves.safetensors")
    print(recourse.load(Path(folder) / "leaves.safetensors"))

# %% [markdown]
# [Retakes on your photos](../book/guide/photos.md) does the same from the command line, and exports to
# ONNX. [Real retakes](real_retakes.ipynb) tests the method on real photographs. For inputs that are not
# photos, use [RecourseNet](../book/guide/recourse.md), a published method that inspired this one. Refold
# implements it too.
