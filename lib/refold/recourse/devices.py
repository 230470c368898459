"""The one rule by which Refold chooses between the CPU and a GPU."""

import os
import subprocess
from functools import cache

import torch
from joblib.externals.loky import ProcessPoolExecutor

from refold.messages import say

_OLDEST_FOR_CUDA_13 = (7, 5)  # a compute capability; a V100 has 7.0, and a P100 6.0
_INSTALL_FOR_CUDA_12 = (
    "pip install --force-reinstall torch torchvision "
    "--index-url https://download.pytorch.org/whl/cu126"
)
_INSTALL_FOR_THE_CARD = "install a build for this card, from https://pytorch.org/get-started"


def chosen_device(name: str, require_card: bool = False) -> str:
    """Return the device that `name` stands for. "auto" is the first working GPU, or the CPU.

    Where the machine has a card that torch cannot use, "auto" says why before it takes the CPU.

    Raises:
        ValueError: If `name` is not "auto", "cpu" or a GPU that works. With `require_card`, also
            if "auto" would pass over a card that torch cannot use.
    """
    name = str(name)
    if name == "cpu":
        return name
    if name in ("auto", "cuda"):
        if card := next(filter(_works, _listed_cards()), None):
            return "cuda" if card == f"cuda:{torch.cuda.current_device()}" else card
    elif name in _listed_cards() and _works(name):
        return name
    fault = None if usable_cards() else _fault_of_the_card()
    if name == "auto":
        if fault and require_card:
            raise ValueError(f"{fault}\nTo run without the card all the same, choose device 'cpu'.")
        if fault:
            say(f"{fault}\nUsing the CPU instead.")
        return "cpu"
    choices = ", ".join(["auto", "cpu", *usable_cards()])
    refusal = f"device {name!r} is not available; use {choices}"
    raise ValueError(f"{refusal}\n{fault}" if fault else refusal)


def chosen_for_children(name: str, require_card: bool = False) -> str:
    """Return what `chosen_device` does, but test the GPUs in a short-lived process.

    A test opens a CUDA context, and a GPU in exclusive mode allows only one process to have one.
    """
    if not _listed_cards():
        return chosen_device(name, require_card)
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(chosen_device, name, require_card).result()


def device_model(device: str) -> str:
    """Return "cpu" or the GPU's model. It belongs in the key of any cache of features, because a
    GPU that convolves in TF32 gives other features than a CPU does."""
    return "cpu" if device == "cpu" else torch.cuda.get_device_name(device)


def is_listed(name: str) -> bool:
    """Return whether torch sees that GPU, or any for "cuda". This opens no CUDA context."""
    return any(name in (card, "cuda") for card in _listed_cards())


def usable_cards() -> list[str]:
    return list(filter(_works, _listed_cards()))


def _listed_cards() -> list[str]:
    count = torch.cuda.device_count() if torch.cuda.is_available() else 0
    return [f"cuda:{k}" for k in range(count)]


def _works(card: str) -> bool:
    return _error_on(card) is None


@cache
def _error_on(card: str) -> str | None:
    """Return the error from arithmetic on a GPU, or None. Torch also lists GPUs it cannot use."""
    try:
        torch.ones(2, device=card).sum().item()
    except (RuntimeError, AssertionError) as error:  # a CPU build of torch raises the second
        return str(error).strip().partition("\n")[0].rstrip(".")
    return None


def _fault_of_the_card() -> str | None:
    """Say why torch cannot use the first GPU and how to fix it, or return None with no GPU."""
    # Torch counts the cards even where the driver is too old for it, but a CPU build counts none.
    if not torch.cuda.device_count() and (torch.version.cuda or not _driver_lists_a_card()):
        return None
    error = _error_on("cuda:0") or ""
    if not torch.cuda.device_count():
        mend = _INSTALL_FOR_THE_CARD
    elif "no kernel image" in error:
        is_old = torch.cuda.get_device_capability(0) < _OLDEST_FOR_CUDA_13
        mend = f"run: {_INSTALL_FOR_CUDA_12}" if is_old else _INSTALL_FOR_THE_CARD
    elif "driver" in error:
        mend = f"update NVIDIA's driver, or run: {_INSTALL_FOR_CUDA_12}"
    else:
        mend = "see with nvidia-smi whether another process holds the card"
    return (
        f"This machine has a GPU that torch {torch.__version__} cannot use ({error}). "
        f"To mend that, {mend}"
    )


def _driver_lists_a_card() -> bool:
    if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):  # the user has hidden the cards
        return False
    try:
        return b"GPU 0" in subprocess.check_output(["nvidia-smi", "--list-gpus"], timeout=30)
    except (OSError, subprocess.SubprocessError):
        return False
