"""What `idiolect.explore` returns."""

from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from idiolect.errors import IdiolectError, printable
from idiolect.exploration import wording
from idiolect.exploration.analysis import Findings
from idiolect.exploration.folder import PAGE, require_usable, write_folder
from idiolect.exploration.page import page_of
from idiolect.exploration.pictures import drawn, pictures_of
from idiolect.notebook import embedded


class Exploration:
    """The tables, the figures and the summary of a corpus. A notebook shows it as its page."""

    def __init__(self, findings: Findings, source: Path | None) -> None:
        self._findings, self._source = findings, source

    @property
    def summary(self) -> dict[str, Any]:
        """What explore.json holds, apart from the list of files."""
        return self._findings.summary

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """By the names of their CSV files. A table that would be empty is missing."""
        return self._findings.tables

    @cached_property
    def figures(self) -> dict[str, Figure]:
        """By the names of their files. A change to one also shows in the page and in `save`."""
        return drawn(self._findings)

    def save(self, folder: str | PathLike[str]) -> Path:
        """Writes the files that the command writes, and returns the path of the page."""
        folder = Path(folder).expanduser()
        if self._source and folder.resolve().is_relative_to(self._source):
            raise IdiolectError(f"{folder} lies in the corpus, {self._source}. Save outside it.")
        require_usable(folder)
        write_folder(self._findings, self.figures, folder)
        return folder / PAGE

    def __repr__(self) -> str:
        cautions = (f"Warning: {caution}" for caution in wording.cautions(self.summary))
        lines = [*wording.account(self.summary), *wording.accuracy(self.summary), *cautions]
        return "\n".join(map(printable, lines))

    def _repr_html_(self) -> str:
        return embedded(page_of(self._findings, pictures_of(self.figures, "svg"), has_files=False))
