"""Rehearse the weekly workflow on nothing but what `refold data` fetches from a local server.

Usage: rehearse_weekly.py DATA. Then rerun a sample of the trials that public files cannot verify,
on the record's own lossy copies in DATA.
"""

import os
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import yaml
from weekly_sample import is_exact

from refold.commands.verify import report
from refold.project import ROOT
from refold.studies import catalog
from refold.trials.settings import settings
from refold.trials.trial import trials_of
from refold.trials.verification import rerun_sample

OUT = ROOT / "_build" / "weekly"


def chapters() -> list[str]:
    workflow = yaml.safe_load((ROOT / ".github/workflows/reproduce.yml").read_text())
    return workflow["jobs"]["reproduce"]["strategy"]["matrix"]["chapter"]


def rehearse(chapter: str, port: int) -> bool:
    """Run one chapter's job with an empty data folder, and say whether it passed.

    It fails too if a download does not verify the trials that read it.
    """
    environment = os.environ | {
        "REFOLD_DATA": str(OUT / "data" / chapter),
        "REFOLD_MIRROR": f"http://127.0.0.1:{port}",
        "no_proxy": ",".join(filter(None, [os.environ.get("no_proxy"), "127.0.0.1"])),
        "LOKY_MAX_CPU_COUNT": "1",  # the chapters run side by side
    }
    command = [ROOT / ".ci" / "weekly", chapter, "rehearsal"]
    job = subprocess.run(
        command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    passed = job.returncode == 0 and "differs from" not in job.stdout
    print(
        f"{job.stdout}The weekly run of {chapter} {'passed' if passed else 'FAILED'}.", flush=True
    )
    return passed


def lossy_trials_verify(data: Path) -> bool:
    planned = (trial for study in catalog.chosen() for trial in trials_of(study.plan("standard")))
    lossy = [trial for trial in planned if not is_exact(trial)]
    return "failed" not in report(rerun_sample(lossy, settings(data_dir=data, out_dir=OUT), 1))


if __name__ == "__main__":
    data, mirror = Path(sys.argv[1]), OUT / "mirror"
    shutil.rmtree(OUT, ignore_errors=True)
    subprocess.run([sys.executable, ROOT / ".ci" / "public_files.py", data, mirror], check=True)
    handler = partial(SimpleHTTPRequestHandler, directory=mirror)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server, ThreadPoolExecutor(2) as pool:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        passed = list(pool.map(partial(rehearse, port=server.server_port), chapters()))
    sys.exit(not (lossy_trials_verify(data) and all(passed)))
