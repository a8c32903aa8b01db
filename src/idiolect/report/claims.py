"""A paper's claim, the estimates that test it, and the verdict that they come to."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

ZHU_JURGENS, PERIFANOS = "Zhu & Jurgens (2021)", "Perifanos, Florou & Goutsos (2019)"
SUPPORTED, CONTRADICTED = "supported", "contradicted"
UNDECIDED, NOT_RUN = "too small to tell", "not run"


class Absent(Exception):
    """A row or a figure that a claim's rule needs was not measured."""


def was_run(row: Mapping[str, str]) -> bool:
    return "not run: " not in row["note"]


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float

    @classmethod
    def of(cls, row: Mapping[str, str], column: str) -> Estimate:
        """A row that ran and lacks the column is a mistake in the rule, and raises KeyError."""
        columns = [column + end for end in ("", "_low", "_high")]
        if not was_run(row) or not all(row[name] for name in columns):
            raise Absent(column)
        return cls(*(float(row[name]) for name in columns))

    def scaled(self, factor: float, shift: float) -> Estimate:
        return Estimate(*(factor * point + shift for point in (self.value, self.low, self.high)))

    def __sub__(self, other: Estimate) -> Estimate:
        """As if the two erred independently, which is cautious where they share their authors."""
        value = self.value - other.value
        below = math.hypot(self.value - self.low, other.high - other.value)
        above = math.hypot(self.high - self.value, other.value - other.low)
        return Estimate(value, value - below, value + above)

    def __str__(self) -> str:
        return f"{self.value:.3f} [{self.low:.3f}, {self.high:.3f}]"


@dataclass(frozen=True)
class Test:
    """A claim holds if the estimate lies between these bounds."""

    label: str
    estimate: Estimate
    above: float = 0
    below: float = math.inf
    precondition: bool = False  # failing it leaves a claim undecided, and does not refute it
    counts: bool = True  # false for a figure that is shown only for comparison

    def required(self) -> Test:
        return replace(self, precondition=True)

    @property
    def passed(self) -> bool:
        return self.above < self.estimate.low and self.estimate.high < self.below

    @property
    def failed(self) -> bool:
        return self.estimate.high < self.above or self.below < self.estimate.low

    @property
    def needs(self) -> str:
        upper = f", below {self.below:g}" if self.below < math.inf else ""
        return f"above {self.above:g}{upper}" if self.counts else "(for comparison)"


def verdict(given: Iterable[Test], complete: bool = True) -> str:
    """Part of a rule's tests can contradict a claim, but only all of them can support it."""
    if not (tests := [test for test in given if test.counts]):
        return NOT_RUN
    if not all(test.passed for test in tests if test.precondition):
        return UNDECIDED
    if any(test.failed for test in tests):
        return CONTRADICTED
    return SUPPORTED if complete and all(test.passed for test in tests) else UNDECIDED


@dataclass(frozen=True)
class Lacking:
    """A comparison that the paper makes and this study could not."""

    what: str


Rows = list[dict[str, str]]
Tests = Iterator[tuple[Test, dict[str, str]] | Lacking]  # a test comes with the row behind it


@dataclass(frozen=True)
class Claim:
    title: str
    paper: str
    rule: str
    tables: tuple[str, ...]  # the first decides
    figures: tuple[str, ...]
    tests: Callable[[Rows], Tests]
    about: str = ""  # the attribute whose rows count, in a table that has several


def first_row(rows: Rows, **wanted: str) -> dict[str, str]:
    for row in rows:
        # A row that was not run may lack a column; any other raises KeyError.
        if all((row[key] if was_run(row) else row.get(key)) == wanted[key] for key in wanted):
            return row
    raise Absent(wanted)


def auc_of(row: dict[str, str]) -> Estimate:
    return Estimate.of(row, "auc")


def has_learnt(row: dict[str, str], name: str) -> tuple[Test, dict[str, str]]:
    return Test(f"AUC of {name}", auc_of(row), 0.5).required(), row
