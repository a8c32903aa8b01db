"""The answers that Python gets. Each gives its tables and figures, writes its page, and shows
itself in a notebook. The report's modules are imported only then, as matplotlib is slow to."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import fields
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import pandas as pd

from idiolect.files import require_apart, require_web_page
from idiolect.forensic.attribution import Attribution
from idiolect.forensic.changes import Changes
from idiolect.forensic.links import Links
from idiolect.forensic.verdicts import Verdict
from idiolect.notebook import embedded
from idiolect.report.provenance import Provenance

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from idiolect.report.comparison import Comparison


def _code_version() -> str:
    from idiolect.workflow.digests import code_version
    from idiolect.workflow.installation import WORKFLOW

    return code_version(WORKFLOW)


class Result:
    sources: Iterable[Path] = ()  # what was read, which no page may replace

    def page(self, **options: Any) -> str:
        raise NotImplementedError

    def save(self, path: str | PathLike[str], **options: Any) -> None:
        """Write it as one web page. A case's page takes `case_number` and `examiner`."""
        from idiolect.report.pages import write_page

        require_web_page(Path(path))
        require_apart(Path(path), self.sources)
        write_page(self.page(**options), Path(path))

    def _repr_html_(self) -> str:
        return embedded(self.page())


class _OfCase(Result):
    """It holds the model and the reference, to make its evidence only when that is asked for."""

    _compare: Callable[[], Comparison]
    _provenance: Provenance

    @classmethod
    def of_case(
        cls, answer: Any, compare: Callable[[], Comparison], provenance: Provenance
    ) -> Self:
        result = cls(**vars(answer))
        result._compare, result._provenance = compare, provenance
        result.sources = [path for paths in provenance.sources.values() for path in paths]
        return result

    @cached_property
    def _comparison(self) -> Comparison:
        return self._compare()

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return self._comparison.tables

    @property
    def figures(self) -> Mapping[str, Figure]:
        return self._comparison.figures

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        """It is pickled as the answer alone."""
        plain: Any = type(self).__bases__[0]
        return plain, tuple(getattr(self, field.name) for field in fields(plain))


class VerificationResult(Verdict, _OfCase):
    def page(self, case_number: str = "", examiner: str = "") -> str:  # type: ignore[override]
        from idiolect.report.case import verification_page

        head = {"case_number": str(case_number), "examiner": examiner}
        return verification_page(self._comparison, self._provenance, _code_version(), **head)


class AttributionResult(Attribution, _OfCase):
    questioned: str  # the text's name
    closed: bool

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {"candidates": self.table, **self._comparison.tables}

    @property
    def figures(self) -> Mapping[str, Figure]:
        from idiolect.report.case import ranking_figure

        ranking = {"candidates": ranking_figure(self)} if self.candidates else {}
        return {**ranking, **self._comparison.figures}

    def page(self, **options: Any) -> str:
        return AttributionResults([self]).page(**options)


class AttributionResults(list[AttributionResult], Result):
    """An answer for each questioned text."""

    @property
    def table(self) -> pd.DataFrame:
        rows = [
            {"questioned": one.questioned, "author": one.author, "undecided": one.undecided}
            | {f"best_{key}": value for best in one.candidates[:1] for key, value in best.items()}
            | {"warnings": " ".join(one.warnings)}
            for one in self
        ]
        return pd.DataFrame(rows)

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        rows = [{"questioned": one.questioned} | row for one in self for row in one.candidates]
        return {"answers": self.table, "candidates": pd.DataFrame(rows)}

    @property
    def figures(self) -> Mapping[str, Figure]:
        from idiolect.report.case import ranking_figure

        return {one.questioned: ranking_figure(one) for one in self if one.candidates}

    @property
    def sources(self) -> Iterable[Path]:  # type: ignore[override]
        return self[0].sources if self else ()

    def page(self, case_number: str = "", examiner: str = "") -> str:  # type: ignore[override]
        from idiolect.report.case import attribution_page

        answers = {one.questioned: (one, one._comparison) for one in self}
        head = {"case_number": str(case_number), "examiner": examiner}
        one = self[0]
        return attribution_page(answers, one._provenance, _code_version(), one.closed, **head)

    def _repr_html_(self) -> str:
        """The page of many texts would be slow, and each answer shows its own."""
        return str(self.table.to_html(index=False))


class LinkResult(Links, Result):
    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        from idiolect.report.links import link_tables

        return link_tables(self)

    @property
    def figures(self) -> Mapping[str, Figure]:
        from idiolect.report.links import link_figures

        return link_figures(self, show_names=False)

    def page(self, show_names: bool = False) -> str:  # type: ignore[override]
        from idiolect.report.links import links_page

        return links_page(self, show_names)

    def save(  # type: ignore[override]
        self, folder: str | PathLike[str], top: int = 100, show_names: bool = False
    ) -> None:
        """Write the page and the tables into a folder."""
        from idiolect.report.links import write_links

        require_apart(Path(folder), self.sources)
        write_links(self, Path(folder), top, show_names)


class ChangeResult(Changes, Result):
    name: str  # of the document

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        numbers = pd.RangeIndex(1, len(self.paragraphs) + 1, name="paragraph")
        stretches = pd.DataFrame({"writer": self.writers, "text": self.paragraphs}, numbers)
        return {"boundaries": self.table, "paragraphs": stretches}

    @property
    def figures(self) -> Mapping[str, Figure]:
        from idiolect.report.changes import change_figures

        return change_figures(self)

    def page(self) -> str:  # type: ignore[override]
        from idiolect.report.changes import changes_page

        return changes_page({self.name: self})
