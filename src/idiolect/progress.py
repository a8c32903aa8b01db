"""Progress as occasional log lines, which read well in a terminal and in a log file alike."""

import logging
from typing import Any

from tqdm import tqdm

log = logging.getLogger(__name__)

SECONDS_BETWEEN_LINES = 15


class _LogWriter:
    def write(self, text: str) -> None:
        if line := text.strip():
            log.info(line)

    def flush(self) -> None:
        pass


def progress(description: str, unit: str, total: float | None = None, done: float = 0) -> Any:
    """A tqdm counter. It stays silent if the work ends quickly."""
    share = "{percentage:.0f}% ({n_fmt}/{total_fmt}), {remaining} left" if total else "{n_fmt}"
    return tqdm(
        desc=description,
        unit=f" {unit}",
        total=total,
        initial=done,
        unit_scale=total is None or total >= 1000,
        bar_format=f"{{desc}}: {share}, {{rate_noinv_fmt}}{{postfix}}",
        file=_LogWriter(),
        mininterval=SECONDS_BETWEEN_LINES,
        delay=SECONDS_BETWEEN_LINES,
        miniters=1,
        leave=False,
        position=0,  # or a counter within another would write cursor movements
    )
