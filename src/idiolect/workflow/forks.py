"""Starting jobs as forks of one process that has imported their libraries.

Most jobs of a small study take less time than importing pandas or torch does. Each fork still
imports this package afresh, and shares nothing with any other job.
"""

import gc
import multiprocessing
import os
import runpy
import subprocess
import sys
import tempfile
import threading
from multiprocessing.connection import wait

FEWEST_JOBS = 8  # for which importing every library once is the quicker way
# Polars and DuckDB are not among these: they start threads, which a fork would lose.
LIBRARIES = [
    *("snakemake.cli", "snakemake.iocontainers", "pandas", "pyarrow.parquet", "pyarrow.dataset"),
    *("scipy.stats", "sklearn.metrics", "sklearn.linear_model", "sklearn.feature_extraction.text"),
    *("matplotlib.figure", "matplotlib.backends.backend_pdf", "nltk", "gensim.models", "pydantic"),
    *("transformers.models.auto.modeling_auto", "transformers.models.auto.tokenization_auto"),
    "transformers.models.roberta.modeling_roberta",
]
THREAD_COUNTS = [f"{name}_NUM_THREADS" for name in ("OMP", "OPENBLAS", "MKL", "NUMEXPR")]
_starting = threading.Lock()  # starting a process also collects the exit status of the others


def _job(script: str, threads: int, scratch: str | None) -> None:
    gc.freeze()  # or the collector would copy every page of the libraries
    os.environ |= dict.fromkeys(THREAD_COUNTS, str(threads))
    if scratch:
        os.environ["TMPDIR"], tempfile.tempdir = scratch, None
    if threads > 1:
        from threadpoolctl import threadpool_limits

        threadpool_limits(threads)
        sys.modules["pyarrow"].set_cpu_count(threads)
    runpy.run_path(script, run_name="__main__")


def run_forked(script: str, threads: int, scratch: str | None) -> None:
    context = multiprocessing.get_context("forkserver")
    job = context.Process(target=_job, args=(script, threads, scratch))
    with _starting:
        # The libraries read these as they are imported.
        os.environ |= dict.fromkeys(THREAD_COUNTS, "1")
        os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")
        context.set_forkserver_preload(LIBRARIES)
        job.start()
    wait([job.sentinel])
    with _starting:
        job.join()
    if job.exitcode:
        raise subprocess.CalledProcessError(job.exitcode, script)
