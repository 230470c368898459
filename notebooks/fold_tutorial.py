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
# You have a classifier with many classes, a few actions that you can take, and a cost for each action
# under each class. Refold's `FoldedClassifier` wraps your classifier, and predicts the action of least
# expected cost. It also tries merging, or {term}`folding <fold>`, the classes into fewer groups, called
# {term}`sets <set>`, because a classifier need not tell apart classes that call for the same action.
# It keeps the sets if they improve the decisions. The idea of folding comes from the paper on ORIGAMI
# {cite:p}`poli2023`, which calls the classes {term}`outcomes <outcome>` and the costs the *loss*.
#
# This tutorial needs [Refold's base install](../book/guide/running.md#install) and, for one picture,
# Matplotlib. You can paste the code into one Python file, which will print what the page shows.

# %% tags=["parameters", "remove-cell"]
profile: str = "standard"
data_dir: str = None
out_dir: str = None
fresh: bool = False
device: str = "auto"
scheduler: str = None  # the address of a Dask cluster

# %% [markdown]
# ## 1. Write down the loss
#
# Our example is made up. A handwritten digit on a card says how many items a customer will want, and
# a shop stocks two, five or nine. Each unsold item costs 1, and each missing one costs 3. In the
# {term}`loss matrix`, the rows are the actions and the columns are the outcomes.

# %%
import numpy as np
import pandas as pd

import refold

names = "zero one two three four five six seven eight nine"
demands = np.array(names.split())
surplus = np.subtract.outer([2, 5, 9], np.arange(10))
loss = pd.DataFrame(
    np.where(surplus > 0, surplus, -3 * surplus),
    index=["stock 2", "stock 5", "stock 9"],
    columns=demands,
)
print(loss)

# %% [markdown]
# ## 2. Fit
#
# Pass any classifier or Pipeline that has `predict_proba`. The labels are the outcomes that happened,
# not the best actions. They are matched to the loss's columns by name, so their order does not matter.

# %%
from sklearn.datasets import load_digits
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.model_selection import train_test_split

pixels, digits = load_digits(return_X_y=True)
X, X_test, y, y_test = train_test_split(
    pixels, demands[digits], train_size=200, random_state=0
)
forest = ExtraTreesClassifier(30, random_state=0)
model = refold.FoldedClassifier(forest, loss, random_state=0).fit(X, y)
print(model.summary())

# %% [markdown]
# Each candidate in the summary is your classifier, trained on the outcomes or on sets of them, then
# calibrated, and scored by its mean loss under cross-validation. The last row is a weighted average of
# the candidates' expected losses for each action, with weights fitted to their cross-validated predictions.
# An average can beat every candidate in it, as it does here. A star marks the choice.
#
# The column "std error" is the standard error of the difference from "no folding", so it is zero in that
# row. `FoldedClassifier` uses sets, alone or in an average, only if that lowers the loss by more than one
# such standard error. Otherwise its summary says "Not folded".
#
# By default the only sets that it tries are the groups of outcomes that share a best action, which is the
# action that costs least under them. Pass a list as `n_sets` to try those numbers of sets too. For each
# number, it looks for sets with little {term}`regret`, which is the extra loss of deciding from sets and not
# from outcomes. These are called *regret sets*. The plot below compares the candidates.
# In a script, save it with `ax.figure.savefig("curve.png")`.

# %% mystnb={"image": {"alt": "Cross-validated loss against the number of sets"}}
wider = refold.FoldedClassifier(forest, loss, n_sets=[2, 4, 6], random_state=0)
ax = wider.fit(X, y).plot()

# %% [markdown]
# ## 3. Decide
#
# `expected_loss` gives each action's expected loss under the predicted probabilities, and `predict` gives
# the action for which it is least. The last column is the outcome that really happened.

# %%
expected = pd.DataFrame(model.expected_loss(X_test), columns=model.actions_)
expected["action"] = model.predict(X_test)
expected["outcome"] = y_test
print(expected.head().round(1))

# %% [markdown]
# ## 4. Check it on new rows
#
# The model was chosen by its cross-validated loss, so that loss is a little optimistic. `loss_scorer`
# scores any classifier by your loss, here on a test set. It returns minus the mean loss, so the code flips
# the sign, and a lower printed number is better. For the forest alone, it takes the action of least
# expected loss under the forest's own probabilities.
#
# `FoldedClassifier` does two things: it calibrates the classifier's probabilities, and it folds. Asking for as
# many sets as there are outcomes turns folding off. So in the output below, the drop from the first line to
# the second is due to calibration, and the drop from the second to the third is due to averaging with the
# folded model. The last line is the least possible loss, that of a shop which knows each demand.

# %%
unfolded = refold.FoldedClassifier(forest, loss, n_sets=10, random_state=0)
models = {
    "the forest alone": forest.fit(X, y),
    "calibrated, not folded": unfolded.fit(X, y),
    "FoldedClassifier's choice": model,
}
score = refold.loss_scorer(loss)
for name, fitted in models.items():
    print(f"{name:26} {-score(fitted, X_test, y_test):.2f}")
print(f"{'knowing each outcome':26} {loss.min()[y_test].mean():.2f}")

# %% [markdown]
# ## 5. Ask for a number of sets
#
# Coarser labels can be cheaper to collect, so you may want a certain number of sets. A single number for
# `n_sets` gives exactly that many, and the summary says how their loss compares with that of not folding.
# With more sets than actions, some sets must share a best action.

# %%
coarse = refold.FoldedClassifier(forest, loss, n_sets=4, random_state=0)
print(coarse.fit(X, y).summary())

# %% [markdown]
# [The classifier's guide](../book/guide/classifier.md) covers text inputs, sample weights, grouped rows and saving, and
# [another chapter](decisions.ipynb) tests `FoldedClassifier` on real data. To fold without a classifier, see
# [the folding library](../book/guide/library.md).
#
# ## Without Python
#
# The command `refold fold` finds sets from a spreadsheet of costs alone. Its table has a row for each
# outcome, unlike the loss matrix in step 1. These commands save the costs of some of our outcomes and fold
# them. [Your own files](../book/guide/own-data.md) has the details.
#
# ```bash
# cat > stocking.csv <<END
# outcome,stock 2,stock 5,stock 9
# zero,2,5,9
# two,0,3,7
# four,6,1,5
# six,12,3,3
# nine,21,12,0
# END
# refold fold stocking.csv --sets 3
# ```
