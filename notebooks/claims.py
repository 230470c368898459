# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Which claims hold
#
# This page gives the {term}`verdict` on every claim that we tested in two papers, ORIGAMI {cite:p}`poli2023` and RecourseNet
# {cite:p}`nagalapatti2022`. The papers' main claims come first, each with the paper's figure and ours. Numbers in brackets are 95%
# confidence intervals, and "points" are percentage points of accuracy. Code computes every verdict from the stored results,
# and the command `refold claims` prints them.

# %% tags=["parameters", "remove-cell"]
profile: str = "standard"
data_dir: str = None
out_dir: str = None
fresh: bool = False
device: str = "auto"
scheduler: str = None

# %% tags=["hide-input"]
from refold.publishing import pages, scorecard
from refold.reporting import text
from refold.reporting.ledger import Chapter
from refold.studies import catalog
from refold.trials.settings import settings

run = settings(profile, data_dir, out_dir, fresh, device, scheduler)
chapters = [Chapter.stored(study, run) for study in catalog.chosen()]
text.banner(
    run.profile,
    "A verdict speaks only for the data and the scale that it states.",
)

# %% [markdown]
# ## ORIGAMI
#
# ORIGAMI takes a table of what each action costs under each outcome, and merges the outcomes into a few {term}`sets <set>`. A model then
# predicts the set, and not the outcome. The paper applies this to [choosing how to fight a wildfire](wildfire.ipynb), and to
# [choosing which images to label next](active_learning.ipynb). It also [trains a network to pick the merges quickly](amortization.ipynb).

# %% tags=["remove-input"]
scorecard.answers(chapters, "ORIGAMI")

# %% [markdown]
# ## RecourseNet
#
# RecourseNet asks for a poor input, such as a dark photo, to be taken again. Its {term}`trigger` decides whether to ask for such a
# {term}`retake`. Its {term}`recommender` names the {term}`setting` for it, such as an angle or a light. Its {term}`greedy training` lets the
# classifier ignore the hardest training inputs. The paper says that it trains with the optimiser Adam, and the authors' code uses
# stochastic gradient descent (SGD), so [we ran both](retakes.ipynb).

# %% tags=["remove-input"]
scorecard.answers(chapters, "RecourseNet")

# %% [markdown]
# ## How a verdict is reached
#
# We measure each claim as a number, such as one method's accuracy minus another's, over several random seeds. The claim says on which side
# of a threshold that number lies. The threshold is usually zero.
#
# | Verdict | When the 95% confidence interval |
# |---|---|
# | **holds** | lies wholly on the claim's side of the threshold |
# | **fails** | lies wholly on the other side, or is so close to zero that the difference cannot matter in practice |
# | **inconclusive** | does neither, or comes from a set-up that could not have shown the effect |
#
# An interval that includes zero but excludes the paper's figure is still a result. We call it *no effect of the paper's size*.
#
# A set-up can show an effect only if it has {term}`signal`: on the validation set, its best method must beat a trivial one, such as always taking
# the same action. The [guide](../book/guide/trials.md#intervals) explains how the intervals are computed.
#
# A main claim is tested in several set-ups, and the words after it sum up their verdicts. It *held* if it holds in all that have signal, and *held in
# some set-ups* if it holds in only some. Otherwise it *failed* if it fails in any, *fell short of the paper* if all exclude the paper's figure, *could not
# be tested* if none has signal, and else *stayed open*.
#
# Each test was fixed before its first full run, unless it is marked {term}`post hoc`. The rule above, and how small a difference cannot matter, were settled
# after the first results were known.
#
# ## Every verdict, by chapter
#
# A claim is the authors' only if their paper makes that same comparison. The others are our own, and are marked so.
# "Needs" is the threshold. Each verdict links to the table or figure behind it.

# %% tags=["remove-input"]
scorecard.every_claim(chapters, pages.titles())
