"""What every workflow script does around its one call into the package."""

import gc
import logging
import os
import platform
import re
import resource
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from idiolect.errors import IdiolectError, full_disk
from idiolect.files import write_json

RECORDED = (
    *("duckdb", "gensim", "matplotlib", "nltk", "numpy", "pandas", "polars", "pyarrow", "scipy"),
    *("sklearn", "spacy", "textstat", "tokenizers", "torch", "transformers"),
)
_facts: dict[str, Any] = {}


def record(**facts: Any) -> None:
    """Add to the running job's record, from which the report tells how results came about."""
    _facts.update(facts)


def record_path(log_file: str) -> Path:
    return Path(log_file).with_suffix(".json")


def _hardware() -> str:
    torch = sys.modules.get("torch")
    if torch and torch.cuda.is_initialized():
        return str(torch.cuda.get_device_name())
    with suppress(OSError, IndexError):
        return str(re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[0])
    return platform.machine()


def _cpu_seconds() -> float:
    return sum(os.times()[:4])


def _write_record(log_file: str, seconds: float, cpu_seconds: float) -> None:
    loaded = {name: getattr(sys.modules.get(name), "__version__", None) for name in RECORDED}
    versions = {
        name: ".".join(map(str, version)) if isinstance(version, tuple) else str(version)
        for name, version in loaded.items()
        if version
    }
    measured = {
        "seconds": seconds,
        "cpu_seconds": cpu_seconds,  # of the work alone, without the start of the process
        "peak_mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024,
        "hardware": _hardware(),
        "versions": {"python": platform.python_version()} | versions,
    }
    write_json(record_path(log_file), measured | _facts)


@contextmanager
def logged_to(log_file: str, recorded: bool = True) -> Iterator[dict[str, Any]]:
    """Log to the file and to standard error; end a user's mistake with one message.

    What is put into the yielded dict joins the job's record.
    """
    to_file = logging.FileHandler(log_file, encoding="utf-8")
    to_file.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    to_terminal = logging.StreamHandler(sys.stderr)
    job = f"{Path(log_file).parent.name}/{Path(log_file).stem}".replace("%", "%%")
    to_terminal.setFormatter(logging.Formatter(f"[{job}] %(message)s"))
    logging.basicConfig(handlers=[to_file, to_terminal], force=True)
    logging.raiseExceptions = False  # on a full disk the log fails too
    log = logging.getLogger("idiolect")
    log.setLevel(logging.INFO)
    # Importing and unloading torch spend seconds in the collector, which short jobs feel.
    gc.set_threshold(50_000)
    os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")  # huge pages for torch: fewer page faults
    started = time.monotonic() - time.process_time()
    cpu_at_start = _cpu_seconds()
    _facts.clear()
    try:
        yield _facts
        if recorded:
            _write_record(log_file, time.monotonic() - started, _cpu_seconds() - cpu_at_start)
    except Exception as error:
        if full := full_disk(error):
            advice = "Free some disk space and run again: finished jobs are kept"
            log.error("Error: %s. %s (log: %s)", full, advice, log_file)
        elif isinstance(error, IdiolectError | OSError):
            log.error("Error: %s (log: %s)", error, log_file)
        else:
            log.exception("Unexpected error (log: %s)", log_file)
        sys.exit(1)
    gc.freeze()
