"""What a study found, in a sentence with its figure. An experiment lists these as `FINDINGS`."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from idiolect.report.claims import Estimate, Rows

HOW_WELL, BY_WHAT = "How well can authors be told apart?", "What tells them apart?"
HOW_STABLE, LEAKS = "Is an author's style stable?", "Could something other than style explain it?"
GROUPS = "How do the groups differ?"
QUESTIONS = (HOW_WELL, BY_WHAT, HOW_STABLE, LEAKS, GROUPS)
AUC = "AUC: 0.5 is guessing and 1 is perfect"
MARGIN = 0.05  # of an axis, at either end


@dataclass(frozen=True)
class Bar:
    label: str
    estimate: Estimate
    needed: tuple[float, float] | None = None  # where a claim needs it to lie
    faint: bool = False  # drawn in grey


@dataclass(frozen=True)
class Chart:
    """Estimates with their intervals, on one axis."""

    measure: str
    bars: Sequence[Bar]
    line: float | None = None
    form: str = "{:.2f}"
    # For the key: what the line, the grey bars and the shaded ranges stand for.
    line_means: str = "guessing"
    faint_means: str = "shown only for comparison"
    needed_means: str = "the claim holds only if each blue interval lies wholly in this range"

    @property
    def span(self) -> tuple[float, float]:
        points = [
            point
            for bar in self.bars
            for point in (bar.estimate.low, bar.estimate.high, bar.estimate.published, self.line)
            + (bar.needed or ())
            if point is not None and math.isfinite(point)
        ]
        room = MARGIN * (max(points) - min(points)) or 1
        return min(points) - room, max(points) + room

    def place(self, value: float) -> float:
        """In per cent of the axis."""
        low, high = self.span
        return round(100 * min(1, max(0, (value - low) / (high - low))), 1)

    @property
    def ticks(self) -> list[float]:
        low, high = self.span
        unit = 10 ** math.floor(math.log10((high - low) / 4))
        step = next(unit * n for n in (1, 2, 5, 10) if (high - low) / (unit * n) <= 5)
        return [step * n for n in range(math.ceil(low / step), math.floor(high / step) + 1)]


@dataclass(frozen=True)
class Finding:
    """Where a sentence first names one of its rows' models, in curly quotation marks, the report
    adds what that model is."""

    sentence: str
    chart: Chart | None
    behind: Rows  # the rows that the sentence rests on, whose caveats go with it
    charted: Sequence[dict[str, str]] = ()  # further rows that only the chart shows


@dataclass(frozen=True)
class Summary:
    """`findings` gets one corpus's rows of the table, without those that were not run."""

    question: str
    table: str
    findings: Callable[[Rows], Iterator[Finding]]


def listed(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def model_of(row: dict[str, str]) -> str:
    """The name of the row's model or fingerprint method, if it has one."""
    return row.get("model") or row.get("method", "")


def change_in_auc(before: Estimate, after: Estimate) -> str:
    """A sentence on how a model's AUC moved, and whether by more than its uncertainty."""
    first, second, change = f"{before.value:.2f}", f"{after.value:.2f}", after - before
    if first == second:
        return f"Its AUC stays at {first}."
    moves = f"Its AUC {'rises' if change.value > 0 else 'falls'} from {first} to {second}"
    if change.low > 0 or change.high < 0:
        return f"{moves}."
    return f"{moves}, but there are too few test authors to be sure that the change is real."
