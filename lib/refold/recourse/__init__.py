"""Ask for an input to be retaken under a better setting (RecourseNet, Nagalapatti et al. 2022).

The names in `__all__` are public. The modules beside this one are internal.
"""

from importlib.util import find_spec

if not (find_spec("torch") and find_spec("safetensors")):
    raise ModuleNotFoundError(
        "refold.recourse needs torch and safetensors; in a clone of Refold, run: "
        "pip install '.[recourse]'",
        name="torch",
    )

from refold.recourse.api import fit
from refold.recourse.model import Advice, RecourseNet
from refold.recourse.trigger import RetakeBudget

__all__ = ["Advice", "RecourseNet", "RetakeBudget", "fit"]
