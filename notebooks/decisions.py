# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Decisions on three real tasks
#
# A bike-hire operator must choose how many bikes to put out for the next hour. A model predicts the demand from the
# calendar and the weather, and the operator takes the {term}`action` whose expected cost is least. There are 100 possible
# levels of demand, called {term}`outcomes <outcome>`, but only 8 stocks to choose from. Many outcomes therefore call for the same action.
#
# The ORIGAMI paper {cite:p}`poli2023` proposes to {term}`fold` the outcomes: to merge them into a few {term}`sets <set>`, and train the
# model to predict the set. It says that this "requires less data, leading to a net improvement in decision quality". We test
# that idea on the bikes and on two other real data sets. The tasks and their costs are ours, so this page tests no number of the paper.

# %% tags=["parameters", "remove-cell"]
profile: str = "standard"
data_dir: str = None
out_dir: str = None
fresh: bool = False
device: str = "auto"
scheduler: str = None  # the address of a Dask cluster
# None leaves a value to lib/refold/studies/decisions, which describes each.
seeds: int = None
task_names: list[str] = None
train_sizes: list[int] = None
learners: list[str] = None

# %% tags=["hide-input"]
from refold.reporting.page import Page
from refold.studies.decisions import STUDY, report

page = Page.open(STUDY, globals())
results, verdicts = page.frame, page.chapter.verdicts

# %% tags=["remove-input"]
page.figure(
    report.costs_figure(),
    "The costs of the bike task. Each line is one stock. An idle bike costs 1, and a rider who is turned away costs 3. Each dot is one outcome, in the colour of its cheapest stock. Dots of one colour form one set when outcomes are grouped by their best action.",
    alt="The cost of each of eight stocks of bikes, against the demand",
)

# %% [markdown]
# The main baseline, *no folding*, is a classifier that predicts every outcome. We test two ways to fold against it.
#
# - **The paper's vertex sets.** ORIGAMI chooses each merge by a formula, its {term}`objective`. *Vertex* is the fastest of the
#   paper's three objectives. It looks at the costs alone, and not at how often each outcome occurs.
# - **Our `FoldedClassifier`.** It trains one classifier on all the outcomes, and another on the outcomes grouped by their best
#   action. It keeps the first, unless the second or a weighted average of the two is better in cross-validation by more than one standard error.
#   With gradient boosting on the bikes, its [default is the second classifier instead](#how-this-differs-from-the-paper).
#
# We score a decision by its {term}`regret`: its cost, minus the cost of the action that was best in hindsight.
# The results come from Refold, this book's Python library, at the scale that it calls the standard {term}`profile`.
#
# ## Findings

# %% tags=["remove-input"]
page.opening()

# %% [markdown]
# ## The three tasks
#
# The data are real. **The costs are ours**, and we fixed them before running any method.
#
# - **Bike stocking** {cite:p}`fanaee2013`. From the date, hour and weather, predict an hour's rentals in Washington, as one of 100 levels,
#   ten rentals apart. Then choose one of 8 stocks, from 20 to 800 bikes. An idle bike costs 1, and a rider who is turned away costs 3.
# - **CLINC150 routing** {cite:p}`larson2019`. From a request to a virtual assistant, predict which of 150 intents it has. Then send it to one
#   of 10 automatic desks, or to a person. A person costs 1. A wrong desk costs 4, or 8 if the request is about money. Eight urgent
#   intents cost 6 more at any desk, even the right one. The features are TF-IDF scores of the 1,000 commonest words.
# - **CIFAR-100 filing.** Predict which of 100 classes a picture shows, and file it under one of 20 superclasses. A near miss, such as
#   another group of animals, costs 1, and any other mistake costs 3. Misfiling a picture of a person costs 5. The features are 64
#   principal components from a frozen ResNet-18.
#
# Each method runs with two *learners*, a linear model and a forest of extremely randomised trees. The bike task also has gradient
# boosting. All methods get the same training examples and features, and their hyperparameters are tuned on a validation set.
#
# Most results below are ratios of two methods' regrets on the test set, as geometric means over the learners and training sizes.
# Brackets give 95% confidence intervals, over the random seeds and the test examples.
#
# ## Does folding lower regret?

# %% tags=["remove-input"]
page.answer("""
The paper's vertex sets raise regret on all three tasks, and `FoldedClassifier` lowers it on all three. A ratio
below 1 means better decisions than without folding.
""")

# %% tags=["remove-input"]
page.text(
    report.ratios_table(
        verdicts, results, "vertex_lowers_regret", "folding_lowers_regret"
    )
)

# %% [markdown]
# The vertex objective's definition suggests why it fails here. It merges the two outcomes whose lowest costs are closest, whichever
# actions give those costs. So it can put outcomes that call for different actions into one set. In the CIFAR-100 task, for example,
# every outcome's lowest cost is zero, so every merge looks equally good.
#
# ## Regret against training size

# %% tags=["remove-input"]
page.answer("""
`FoldedClassifier` does not make up for a smaller training set. We compared it with no folding on the next larger training set,
which has a little over twice the examples. `FoldedClassifier` was worse on two tasks, and the result on the bikes is inconclusive.

Nor did any task show that folding helps more with the smallest training set than with the largest, which the table's
second row tests. In both rows, a ratio below 1 would support the paper's idea.
""")

# %% tags=["remove-input"]
page.text(
    report.ratios_table(
        verdicts, results, "needs_less_data", "gain_is_largest_with_little_data"
    )
)

# %% tags=["remove-input"]
page.figure(
    report.learning_curves(results),
    "Regret on the test set, where lower is better. Bands are 95% intervals over seeds. The next section describes cost regression and the regression with residual quantiles.",
    alt="Test regret against the number of training examples, for each task and learner",
)

# %% [markdown]
# ## Does another method do better?

# %% tags=["remove-input"]
page.answer("""
Yes, where the outcome is a quantity. On the bikes, `FoldedClassifier` has
{interval decisions.beats_residual_quantiles/bikes} times the regret of a *regression with residual quantiles*, which predicts
the demand and allows for its own errors.

Two other baselines, *cost regression* and *SPO+*, predict each action's cost directly. `FoldedClassifier` beats both on CLINC150,
and is about level with both on CIFAR-100. On that task it loses slightly to grouping by best action, if that baseline gets a larger forest.
""")

# %% [markdown]
# | Baseline | What it does |
# |---|---|
# | No folding | Predicts the probability of each outcome, calibrated on held-out predictions. The uncalibrated version uses `predict_proba` as it is |
# | Grouping by best action | Predicts which group of outcomes will occur, where a group holds the outcomes that share a best action |
# | Ward clustering | Predicts sets that come from Ward's hierarchical clustering of the outcomes. Each outcome is described by its cost under every action, minus the mean of those costs |
# | More trees | The same method with a forest of four times the trees, at the middle training size only |
# | Cost regression | Predicts each action's cost directly, and takes the cheapest |
# | SPO+ {cite:p}`elmachtoub2022` | Predicts the costs with a linear model, trained by a loss that bounds the regret |
# | Quantile regression | Predicts, with a linear model, the quantile of the demand that the costs call for |
# | Regression with residual quantiles | Predicts the mean demand, and takes the spread around it from its errors on held-out examples |

# %% tags=["remove-input"]
page.figure(
    report.rivals_figure(results),
    "FoldedClassifier against each baseline, with 95% intervals. Green marks a clear win for FoldedClassifier, and red a clear loss. The intervals are not corrected for the number of comparisons.",
    alt="FoldedClassifier's regret divided by each baseline's, on each task",
)

# %% tags=["remove-input"]
page.text(
    report.ratios_table(
        verdicts,
        results,
        "beats_spo_plus",
        "beats_quantile_regression",
        "beats_residual_quantiles",
    )
)

# %% [markdown]
# ## Where does the gain come from?

# %% tags=["remove-input"]
page.answer("""
It comes from grouping by best action and from averaging two models, and not from a search for better sets. On the bikes
and CIFAR-100, grouping by best action alone does about as well as `FoldedClassifier`, as the figure above shows.
The gain from averaging two forests may be due to the extra trees alone: without folding, one forest with four times the trees does about as well as `FoldedClassifier`.

We also let `FoldedClassifier` try *regret sets*, which come from [our own objective](objectives.ipynb). That objective looks for the
merges that add the least regret. These sets made no practical difference, and did no better than *random sets*, which divide the
outcomes at random into the same number of groups.
""")

# %% [markdown]
# The three comparisons in this table are {term}`post hoc`, which means that we chose them after seeing the other results. They pool the tasks at the middle training size, and leave out boosting.

# %% tags=["remove-input"]
page.text(
    report.ratios_table(
        verdicts,
        results,
        "regret_sets_help",
        "regret_sets_beat_random_sets",
        "beats_larger_forest",
    )
)

# %% [markdown]
# ## Did FoldedClassifier meet our targets?

# %% tags=["remove-input"]
page.answer("""
We cannot say that it met any of our four targets. It missed the one for its overall gain over no folding. The other three are undecided, because each target lies
inside the confidence interval of its measurement.
""")

# %% [markdown]
# Before the first run we set four targets, over all the tasks together. The regret of `FoldedClassifier` should be under 0.85 times
# that of no folding, under 0.97 times that of grouping by best action, and under 0.97 times that of cost regression. It should also
# stay under 1.1 times that of no folding in every combination of task, learner and training size. The last row shows the worst
# combination.

# %% tags=["remove-input"]
page.text(
    report.ratios_table(
        verdicts,
        results,
        "target_against_unfolded",
        "target_against_best_action",
        "target_against_regression",
        "never_much_worse",
    )
)

# %% [markdown]
# ## A small example
#
# The costs go in a {term}`loss matrix`, with a row for each action and a column for each outcome. In this made-up task, the
# outcome is a demand from 0 to 9, which the model reads from a handwritten digit. An idle item costs 1, and a missing one costs 3.

# %%
from sklearn.datasets import load_digits
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.model_selection import train_test_split

import refold
from refold.studies.decisions import costs

loss = costs.card_stocking()
loss

# %% [markdown]
# `fit` trains and calibrates the candidate models, and chooses among them by cross-validation. The summary says what it chose.
# In it, "unfolded" means no folding, and a star marks the choice. The standard error is that of a candidate's difference from
# no folding, so it is zero in the first row.

# %%
X, X_test, y, y_test = train_test_split(
    *load_digits(return_X_y=True), train_size=200, random_state=0
)
forest = ExtraTreesClassifier(30, random_state=0)
model = refold.FoldedClassifier(forest, loss, random_state=0).fit(X, y)
print(model.summary())

# %% [markdown]
# `loss_scorer` gives minus the mean cost of any classifier's decisions. A plain classifier takes the action whose expected cost is
# least under its own probabilities.

# %%
score = refold.loss_scorer(loss)
forest.fit(X, y)
models = {"FoldedClassifier": model, "the forest alone": forest}
for name, fitted in models.items():
    print(f"{name}: mean cost {-score(fitted, X_test, y_test):.2f}")

# %% [markdown]
# ## Further results
#
# The last table gives the {term}`verdict` on each claim of this page. The paper has none of these tasks, and so gives no number.

# %% tags=["remove-input"]
page.folded(
    "FoldedClassifier's regret divided by each baseline's",
    report.rivals_table(results),
)

# %% tags=["remove-input"]
page.folded(
    "Every method's regret, by task, learner and training size",
    report.regret_table(results),
)

# %% tags=["remove-input"]
page.folded("Which models FoldedClassifier chose", report.choice_table(results))

# %% tags=["remove-input"]
page.verdict_table()

# %% [markdown]
# ## How this differs from the paper
#
# - **The tasks and `FoldedClassifier` are ours.** The paper tests its idea on wildfires and on active learning, which have their own
#   chapters. It does not calibrate its models, or combine several into an ensemble.
# - **An action's cost on a set is its mean cost over the set's outcomes.** We use that for every method, although the paper derives its vertex sets from the worst cost in each set.
# - **One choice was post hoc.** By default `FoldedClassifier` does not try regret sets, because they added nothing on these
#   test sets. We chose the rest of its design on these tasks' validation sets and on synthetic data, which may flatter it a little.
# - **Boosting with many outcomes, as on the bikes, is an exception, with a cheaper search.** There `FoldedClassifier` first tries one set for each best action. It then tries twice as many
#   regret sets, and goes on doubling their number for as long as that clearly helps.
# - **The training sets and models are small,** so that every baseline could be tuned on a CPU. A larger forest still gains a little.
# - **Tuning used one run** for each method, task and learner, at the middle training size. It chose the strength of regularisation, one of
#   three numbers of sets for the vertex sets and Ward clustering, and one of three scales of the demand (itself, its square root or its
#   logarithm) for quantile regression and the regression with residual quantiles. The intervals do not include the randomness of that run.
# - **The baselines are calibrated too.** The classifiers are calibrated by the same code as `FoldedClassifier`. Cost regression and SPO+ give no probabilities, so we
#   rescale their predictions where cross-validation favours it. A test checks that our SPO+ agrees with the PyEPO library's.
# - **The test sets** are every fourth week of the bike data, and 4,500 examples from the official test split of each other data set.
#
# ## Things to try
#
# - In the small example, train on 1,200 digits, or swap the forest for a logistic regression. Does it still fold?
# - Make a missing item cost 10, and see how the sets change.
# - See whether the gain survives more data, or larger forests. These runs need the
#   [data](../book/guide/data.md), in the folder `DIR`. Each command reruns this page with other settings, in which `requests` is
#   the CLINC150 task and `trees` is the forest.
#
# ```bash
# refold book decisions --data DIR -p task_names bikes -p train_sizes 500,4000 -p seeds 3
# refold book decisions --data DIR -p task_names requests -p learners trees -p n_trees 500 -p seeds 3
# ```
#
# To use `FoldedClassifier` on your own problem, start with the [tutorial](fold_tutorial.ipynb).

# %% tags=["remove-input"]
page.how_to_run()
