"""What the benchmarks share."""

import ctypes
import multiprocessing
import os
import re
import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from itertools import accumulate, product
from operator import add
from pathlib import Path
from random import Random
from typing import Any

import yaml

from idiolect import machine

ROOT = Path(__file__).resolve().parents[1]
CONFIG = yaml.safe_load((ROOT / "config/config.yaml").read_text("utf-8"))
CORES = machine.cores()
PR_SET_CHILD_SUBREAPER = 36


def adopt_orphans() -> None:
    """So that their time counts. The process that forks the jobs outlives Snakemake."""
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def cpu_seconds_of_children() -> float:
    """Once they have all ended."""
    with suppress(ChildProcessError):
        while True:
            os.wait()
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def timed(function: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    start = time.perf_counter()
    return function(*arguments), time.perf_counter() - start


def _with_peak(function: Callable[..., Any], arguments: tuple[Any, ...]) -> tuple[Any, float]:
    result = function(*arguments)
    # Unlike ru_maxrss, this does not start from the parent's size.
    peak = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]
    return result, int(peak) * 1024 / 1e9


def apart(function: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    """The result and the peak memory in GB, from a fresh process that shares nothing."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_with_peak, function, arguments).result()


WORDS = [
    "".join(letters) for letters in product("bdfgklmnprst", "aeiou", "lnrst", "aeiou", "dkmnst")
]
RANKS = [*accumulate(1 / rank for rank in range(1, len(WORDS) + 1))]


def zipfian_text(writer: int, words: int, random: Random) -> str:
    """Made-up words with a language's frequencies, a tenth of them the writer's own favourites."""
    drawn = random.choices(WORDS, cum_weights=RANKS, k=words)
    own = Random(writer).sample(WORDS, 30)
    drawn[::10] = random.choices(own, k=len(drawn[::10]))
    return " ".join(map(add, drawn, random.choices(["", ".", ","], [12, 1, 1], k=words)))


def require(agrees: bool, what: str) -> None:
    if not agrees:
        sys.exit(f"The two sides disagree on {what}, so their times mean nothing.")
