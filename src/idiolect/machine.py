"""What the machine that starts the workflow has."""

import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

# One library or two from each environment: enough to tell a bare Snakemake from a full set-up.
LIBRARIES = ("duckdb", "polars", "tenacity", "textstat", "torch", "transformers")


def cores() -> int:
    """Those that this process may use, and no more than OMP_NUM_THREADS asks for."""
    found = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    wanted = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    return min(found or 1, int(wanted) if wanted.isdecimal() and int(wanted) else sys.maxsize)


def cache() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")


def has_tagger() -> bool:
    return find_spec("en_core_web_sm") is not None


def has_gpu() -> bool:
    if shutil.which("nvidia-smi") is None:
        return False
    listing = subprocess.run(["nvidia-smi", "-L"], capture_output=True, text=True, check=False)
    return listing.stdout.startswith("GPU")


def missing_libraries() -> list[str]:
    return [name for name in LIBRARIES if find_spec(name) is None]
