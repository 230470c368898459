# ---
# jupyter:
#   accelerator: GPU
#   jupytext:
#     notebook_metadata_filter: accelerator
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Run Table 5.2 on a GPU
#
# The ORIGAMI paper reports that choosing which classes to label doubles the accuracy of three ViT-B/16 on
# CIFAR-100. This notebook trains those models with each of the paper's four strategies, and ends with one
# small file that adds your runs to the book.
#
# 1. Choose **Runtime > Run all**, and allow access to your Google Drive. The run keeps up to 7 GB there, in
#    the folder `refold`.
# 2. After a disconnect, choose **Run all** again. The run resumes from its last checkpoint.
#
# We estimate three to five hours for each strategy on a T4, and 10 to 17 minutes on an H100. Random and
# ORIGAMI acquisition run first. You may stop after any strategy: `refold/refold-trials.zip` in your Drive
# always holds those that have finished.
#
# **This notebook has been rehearsed only on a CPU, with a tiny model. It has not been run on Colab or on a
# GPU.** If a step fails, please open an issue with its output.

# %% tags=["parameters"]
seed: int = 0  # 0, 1 or 2; the runs that the book has are left out
device: str = "cuda"
checkpoint_seconds: int = 600  # a disconnect loses about this much work
drive_dir: str = "/content/drive"
work_dir: str = "/content/table_5_2"  # a disconnect wipes it
repository: str = None  # the book's build fills in these two
commit: str = None

# %% [markdown]
# ## Connect to Drive

# %%
import importlib
import os
import shlex
import sys
from pathlib import Path

from google.colab import drive, files
from IPython import get_ipython

drive.mount(drive_dir)
folder = Path(drive_dir, "MyDrive", "refold")
folder.mkdir(exist_ok=True)
clone, data, out = (Path(work_dir, name) for name in ("clone", "data", "out"))


def shell(*words: object) -> None:
    """Run a command as `!` does, but stop the notebook if it fails."""
    get_ipython().system(shlex.join(map(str, words)))
    if get_ipython().user_ns["_exit_code"]:
        raise RuntimeError(
            "The command failed or was stopped. Its output is above."
        )


def run_refold(*words: object) -> None:
    shell(sys.executable, "-m", "refold", *words)


# %% [markdown]
# ## Install
#
# A result names the commit whose code made it. So a resumed run keeps the commit that it began with, even if
# the book has changed since. To start anew, delete the folder `refold` from your Drive.

# %%
first_commit = folder / "commit.txt"
if not first_commit.exists():
    first_commit.write_text(commit)
if not clone.exists():
    shell("git", "clone", "--quiet", repository, clone)
shell("git", "-C", clone, "checkout", "--quiet", first_commit.read_text().strip())

packages = ["--editable", f"{clone}[trials]", "pytest", "hypothesis"]
shell(sys.executable, "-m", "pip", "install", "--quiet", *packages)
sys.path.insert(
    0, str(clone / "lib")
)  # a running kernel does not notice an editable install
importlib.invalidate_caches()

# %% [markdown]
# ## Check the card, and download CIFAR-100
#
# If there is no GPU, choose one under **Runtime > Change runtime type**.

# %%
run_refold("check-gpu", "active_learning", "--device", device)

# %%
from refold.datasets import sources

data.mkdir(exist_ok=True)
run_refold("data", "cifar100", "--data", data)
splits = ("cifar100_train", "cifar100_test")
if sources.identity(splits, data) != sources.identity(splits, None):
    raise RuntimeError(
        "These are not the book's images, so the book could not take your runs."
    )

# %% [markdown]
# ## Train

# %%
from refold.trials.backup import TRIALS_FILE, backed_up

os.environ["REFOLD_CHECKPOINT_SECONDS"] = str(checkpoint_seconds)
table_5_2 = f"active_learning --profile paper --part vits --seed {seed}".split()
with backed_up(out, folder):
    run_refold(
        "run", *table_5_2, "--device", device, "--data", data, "--out", out
    )

# %% [markdown]
# ## Send the file
#
# It holds the accuracies, the card's name, the date and the libraries' versions. It holds no path and no
# user name. [CONTRIBUTING.md](CONTRIBUTING.md) says how to make a pull request of it.

# %%
if (folder / TRIALS_FILE).exists():
    files.download(str(folder / TRIALS_FILE))
else:
    print(
        f"The book has every run of seed {seed} already. Choose another in the first code cell."
    )
