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
# Each claim of the two papers {cite:p}`poli2023,nagalapatti2022` that this book tests, and each that we
# make ourselves. Code computes the verdicts from the stored trials, at each chapter's default parameters.
# `refold claims` prints the same list.

# %% tags=["parameters", "remove-cell"]
profile: str = "standard"
data_dir: str = None
out_dir: str = None
fresh: bool = False
device: str = "auto"
scheduler: str = None

# %% tags=["hide-input"]
from refold.reporting import claims, ledger, text
from refold.reporting.page import Page
from refold.trials.settings import settings
from refold.trials.store import results_of

run = settings(profile, data_dir, out_dir, fresh, device, scheduler)
studies = ledger.stored_studies(run)
verdicts = ledger.verdicts(studies, run.profile)


def about(topic: str) -> text.Text:
    rows = [row for row in verdicts if row.claim.id.startswith(f"{topic}.")]
    trials = {
        row.chapter: results_of(studies[row.chapter])
        for row in rows
        if row.chapter
    }
    return Page(None, run).text(claims.verdict_table(rows, trials))


scale = (
    "A verdict speaks only for the data and the scale that its chapter states."
)
text.paragraphs(text.banner(run.profile, scale), claims.tally(verdicts))

# %% [markdown]
# "Ours" is the measured quantity with its 95% interval, and "Needs" is what the claim asks of it. A
# claim **holds** when the whole interval meets that. Otherwise it **fails** when the whole interval
# is on the other side, or rules out even a quarter of the paper's effect, and is **inconclusive**
# when neither is so. "Paper" says whether the reported figure lies inside our interval. The
# [guide](../book/guide/trials.md#intervals) explains the intervals.
#
# ## Wildfire management
#
# From the [wildfire chapter](wildfire.ipynb). The `standard` profile has other fire records than the
# paper, no weather, smaller models and a loss of our own.

# %% tags=["remove-input"]
about("wildfire")

# %% [markdown]
# ## Active learning
#
# From the [active-learning chapter](active_learning.ipynb). The `standard` profile has the paper's
# data, and far smaller models.

# %% tags=["remove-input"]
about("active_learning")

# %% [markdown]
# ## Folding
#
# From [How to fold a simplex](folding.ipynb) and [Which objective?](objectives.ipynb)

# %% tags=["remove-input"]
about("folding")

# %% [markdown]
# ## Amortization
#
# From [Amortized folding](amortization.ipynb).

# %% tags=["remove-input"]
about("amortized")

# %% [markdown]
# ## RecourseNet
#
# From [When to ask for a retake](recourse.ipynb) and
# [Retakes on shapes, speech and skin](retakes.ipynb). The `standard` profile has other meshes and
# recordings than the paper, settings of our own, and a far smaller network. The paper's figures are
# partly model-read from its plots.

# %% tags=["remove-input"]
about("recourse")

# %% [markdown]
# ## The tests
#
# Each was committed before its first full run.

# %% tags=["remove-input"]
claims.measures_table(verdicts)
