"""What every workflow script does around its one call into the package."""

import gc
import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from idiolect.errors import IdiolectError


@contextmanager
def logged_to(log_file: str) -> Iterator[None]:
    """Log to the file and to standard error; end a user's mistake with one message."""
    to_file = logging.FileHandler(log_file, encoding="utf-8")
    to_file.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    to_terminal = logging.StreamHandler(sys.stderr)
    job = f"{Path(log_file).parent.name}/{Path(log_file).stem}".replace("%", "%%")
    to_terminal.setFormatter(logging.Formatter(f"[{job}] %(message)s"))
    logging.basicConfig(handlers=[to_file, to_terminal], force=True)
    log = logging.getLogger("idiolect")
    log.setLevel(logging.INFO)
    # Importing and unloading torch spend seconds in the collector, which short jobs feel.
    gc.set_threshold(50_000)
    os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")  # huge pages for torch: fewer page faults
    try:
        yield
    except (IdiolectError, OSError) as error:
        log.error("Error: %s (log: %s)", error, log_file)
        sys.exit(1)
    except Exception:
        log.exception("Unexpected error (log: %s)", log_file)
        sys.exit(1)
    gc.freeze()
