# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Fold your own problem
#
# You have a classifier with many labels, and a few things that you can do about them. This tutorial
# finds the few labels that the decision needs. It takes a loss table and your classifier's
# probabilities, and needs only the base install and pandas.

# %% tags=["parameters", "remove-cell"]
profile: str = "standard"
data_dir: str = None
out_dir: str = None
fresh: bool = False
device: str = "auto"
scheduler: str = None

# %% [markdown]
# ## 1. Write down the loss
#
# Our example is made up. A handwritten digit on a stock card says how many items are left, and a shop
# orders none, three or eight more. Each item short of eight costs 2, and each one over costs 1. Rows
# are actions and columns are outcomes.

# %%
import numpy as np
import pandas as pd
from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression

import refold

orders = {"order none": 0, "order 3": 3, "order 8": 8}
surplus = np.add.outer(list(orders.values()), np.arange(10)) - 8
loss = pd.DataFrame(
    np.where(surplus > 0, surplus, -2 * surplus), index=list(orders)
)
loss

# %% [markdown]
# ## 2. Get forecasts on held-out inputs
#
# Forecasts on the training set are too confident. Keep three held-out sets: one to fold with, one to
# choose the number of sets, and one to check the result.

# %%
pixels, digits = load_digits(return_X_y=True)
images = pixels / 16
order = np.random.default_rng(0).permutation(len(digits))
train, folding, choosing, checking = np.split(order, [300, 800, 1200])

classifier = LogisticRegression(max_iter=1000)
classifier.fit(images[train], digits[train])
forecasts = classifier.predict_proba(images)

# %% [markdown]
# ## 3. Choose how many sets
#
# *Regret* is the extra loss of deciding from the sets' probabilities, in the units of your table. Look
# for the size past which it hardly falls. The paper's `vertex` objective is here for comparison.

# %%
samples = forecasts[folding]
regrets = pd.DataFrame(index=pd.RangeIndex(1, 7, name="sets"))
for objective in ("regret", "vertex"):
    for n in regrets.index:
        tree = refold.fold(loss, objective, n_sets=n, samples=samples)
        regrets.loc[n, objective] = tree.regret(forecasts[choosing])
regrets.round(3)

# %% [markdown]
# ## 4. Fold, and read the sets

# %%
tree = refold.fold(loss, "regret", n_sets=4, samples=samples)
actions = loss.index[tree.set_actions()]
pd.DataFrame({"outcomes": tree.sets(), "action": actions})

# %% [markdown]
# ## 5. Train on the sets, and check the decisions
#
# New data now needs only the set as its label. Act on the least expected loss, and compare with the
# full classifier on the true outcomes. Fewer labels are cheaper to collect, but a set of unlike images
# can be harder to learn, so this check is the one that counts.

# %%
coarse = LogisticRegression(max_iter=1000)
coarse.fit(images[train], tree.map_labels(digits[train]))

p, set_loss = forecasts[checking], tree.set_loss().T
expected = {
    "ten labels": p @ loss.T.to_numpy(),
    "ten labels, added up by set": tree.map_probabilities(p) @ set_loss,
    "trained on the sets": coarse.predict_proba(images[checking]) @ set_loss,
    "no forecast": np.tile(loss.mean(axis=1), (len(checking), 1)),
}
realised = {
    name: loss.to_numpy()[x.argmin(axis=1), digits[checking]]
    for name, x in expected.items()
}
pd.DataFrame(realised).mean().round(3).to_frame("mean loss")

# %% [markdown]
# ## Without Python
#
# `refold fold` does steps 3 and 4 from spreadsheets. Its table has a row for each outcome, so it is the
# transpose of ours: `loss.T.to_csv("loss.csv")`. [Your own files](../book/guide/own-data.md) has the
# details.
#
# ```bash
# refold fold loss.csv --sets 4 --forecasts forecasts.csv > sets.csv
# ```
