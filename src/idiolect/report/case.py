"""The report of a case: a page that needs no other file, for the screen and for print."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict
from datetime import date
from functools import partial
from typing import Any

from matplotlib.axes import Axes

from idiolect.forensic.attribution import Attribution
from idiolect.forensic.grounds import grounds
from idiolect.forensic.verdicts import SUPPORT
from idiolect.report.comparison import Comparison
from idiolect.report.figures import COLOURS
from idiolect.report.pages import NotebookFigure, drawn, rendered
from idiolect.report.provenance import Provenance, versions


def _draw_ranking(answer: Attribution, axes: Axes) -> None:
    names, scores = ([row[key] for row in answer.candidates] for key in ("author", "score"))
    axes.plot(scores, range(len(names)), "o", color=COLOURS[0])
    axes.set_yticks(range(len(names)), [name[:30] for name in names])
    axes.set(xlabel="Score: further right is more like the text", ylim=(len(names) - 0.5, -0.5))
    axes.grid(axis="y", color="0.9")


def ranking_figure(answer: Attribution) -> NotebookFigure:
    return drawn(partial(_draw_ranking, answer), (5, 0.8 + 0.25 * len(answer.candidates)))


def _page(template: str, provenance: Provenance, code: str, **values: Any) -> str:
    spans = [*(f"{low:,} to {high:,}" for low, high in zip([1, *SUPPORT], SUPPORT, strict=False))]
    strengths = [*SUPPORT.values(), "very strong"]
    return rendered(
        template,
        provenance=provenance,
        steps=[*zip([*spans, f"above {max(SUPPORT):,}"], strengths, strict=True)],
        versions=[code, *versions()],
        today=date.today().isoformat(),
        **values,
    )


def verification_page(case: Comparison, provenance: Provenance, code: str, **head: str) -> str:
    """`code` names this package's version, and `head` has `case_number` and `examiner`."""
    return _page("verification.html", provenance, code, case=case, **head)


def attribution_page(
    answers: Mapping[str, tuple[Attribution, Comparison]],
    provenance: Provenance,
    code: str,
    closed: bool,
    **head: str,
) -> str:
    """By its name, each questioned text's answer, and its comparison with the best candidate."""
    shown = [(name, *both, [*grounds(asdict(both[0]))]) for name, both in answers.items()]
    return _page("attribution.html", provenance, code, answers=shown, closed=closed, **head)
