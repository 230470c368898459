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
# Your app classifies photos, and its users could take a second one. This tutorial fits a model that says
# when to ask and what to ask for, checks that it helps, and saves it. It needs the `recourse` and `plot`
# extras, and runs offline in seconds. Paste its cells into one file, and that prints what this page shows.

# %% tags=["parameters", "remove-cell"]
profile: str = "standard"
data_dir: str = None
out_dir: str = None
fresh: bool = False
device: str = "auto"
scheduler: str = None

# %% [markdown]
# ## 1. List your photos
#
# You need labelled objects, each photographed under a few settings that you could ask a user for. Make a
# table with a row for each photo. Generated drawings of leaves stand in for yours. A pale leaf may have
# mildew, a yellow one rust and a dark one blight, but half of the leaves are healthy. Only the spots tell:
# mildew shows on the top of a leaf, rust on its underside, and blight at its tip.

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
# The table's column `file` holds each photo, as a path, an image or a file's bytes. Keep some objects
# back for a test. Split by object and never by photo, since two photos of one leaf are much alike.

# %%
is_test = photos["object"].isin(photos["object"].unique()[120:])
train, test = photos[~is_test], photos[is_test]

# %% [markdown]
# ## 2. Fit
#
# On real photos, `recourse.fit_photos(train)` is all that you need, and it downloads a pretrained
# ResNet-18. These drawings are simple enough for a tiny untrained network. `cost` is the least rise in
# accuracy for which you would trouble a user.
#
# Here the first photo suggests a disease, and each disease needs its own retake. So we pass
# `recommend="learnt"`, which chooses the setting by the likely class.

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
# It held the training objects out in turn, and tried retakes on them. Had those not clearly helped, it would
# have said so, and would never ask. The default rule asks for the same setting whatever the class, and on
# these leaves it gains less:

# %%
default = recourse.fit_photos(train, cost=0.1, **tiny).validation
print(f"{default.rises[default.rule]:+.1f} points by the default rule")

# %% [markdown]
# The leaves are drawn to reward `"learnt"`, and your photos may not.
# [The guide](../book/guide/photos.md#when-the-best-retake-depends-on-the-class) says when to choose it. One
# picture shows which settings are good for which class.

# %%
figure = model.plot_settings()  # figure.savefig("settings.png")

# %% tags=["remove-input"]
show(figure, "Held-out accuracy by setting and class")

# %% [markdown]
# ## 3. Ask for a retake
#
# `advise` takes the first photo. If it asks for another, give both to `advise_after`. Pass `None` for a
# setting that you do not know.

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
# This table counts the settings that it asks for, when each test leaf is first seen from afar. A diseased
# leaf is sent to the setting that shows its spots. A healthy one is checked for the disease of its tint.

# %%
far = test[test["setting"] == "from afar"]
advised = model.advise_all(far["file"], far["setting"])
asked = [one.setting if one.retake else "none" for one in advised]
far = far.assign(asked=asked)
print(far.value_counts(["label", "asked"]).unstack(fill_value=0))

# %% [markdown]
# Nobody wants to be asked every time. A `RetakeBudget` caps the share of prompts as photos arrive, and
# spends them where the gain is highest.

# %%
budget = recourse.RetakeBudget(0.2)
for photo in test.itertuples():
    model.advise(photo.file, photo.setting, budget=budget)
print(f"Asked for {budget.retaken} retakes of {budget.seen} photos.")

# %% [markdown]
# ## 4. Check it on new objects
#
# `evaluate` tries every test photo as the first, and lets the object's other photos stand for its
# retakes. It compares the model with simply retaking the least sure photos. If one of those does as
# well, you may prefer it.

# %%
print(model.evaluate(test))

# %% [markdown]
# ## 5. Save it
#
# One file holds the network, the head and the policy. It holds no code.

# %%
with TemporaryDirectory() as folder:
    model.save(Path(folder) / "leaves.safetensors")
    print(recourse.load(Path(folder) / "leaves.safetensors"))

# %% [markdown]
# [Retakes on your photos](../book/guide/photos.md) does the same from the command line, and exports to
# ONNX. [Real retakes](real_retakes.ipynb) tests the method on real photographs. For inputs that are not
# photos, use [the paper's method](../book/guide/recourse.md).
