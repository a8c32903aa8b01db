"""What the machine that starts the workflow has."""

import os
import shutil
import subprocess
from importlib.util import find_spec

# One library or two from each environment: enough to tell a bare Snakemake from a full set-up.
LIBRARIES = ("duckdb", "polars", "tenacity", "textstat", "torch", "transformers")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def has_tagger() -> bool:
    return find_spec("en_core_web_sm") is not None


def has_gpu() -> bool:
    if shutil.which("nvidia-smi") is None:
        return False
    listing = subprocess.run(["nvidia-smi", "-L"], capture_output=True, text=True, check=False)
    return listing.stdout.startswith("GPU")


def missing_libraries() -> list[str]:
    return [name for name in LIBRARIES if find_spec(name) is None]
