"""A paper's claim, the estimates that test it, and the verdict that they come to."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import quantiles
from typing import Any

ZHU_JURGENS, PERIFANOS = "Zhu & Jurgens (2021)", "Perifanos, Florou & Goutsos (2019)"
SUPPORTED, CONTRADICTED = "supported", "contradicted"
HOLDS, FAILS = "holds in a stand-in", "fails in a stand-in"  # see stand_ins.py
UNDECIDED, NOT_RUN = "too small to tell", "not run"


class Absent(Exception):
    """A row or a figure that a claim's rule needs was not measured."""


class Untestable(Exception):
    """The study's model could not contradict the claim, so its rows say nothing of it."""


def was_run(row: Mapping[str, str]) -> bool:
    return "not run: " not in row["note"]


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float
    published: float | None = None
    draws: str | None = None  # equal for estimates whose bootstraps drew the same authors
    resamples: Sequence[float] = ()

    @classmethod
    def of(cls, row: Mapping[str, Any], column: str) -> Estimate:
        """A row that ran and lacks the column is a mistake in the rule, and raises KeyError."""
        columns = [column + end for end in ("", "_low", "_high")]
        if not was_run(row) or not all(row[name] for name in columns):
            raise Absent(column)
        value, low, high = (float(row[name]) for name in columns)
        published = re.search(r"-?[\d.]+", row.get(f"published_{column}", ""))
        bootstrap = row.get(f"{column}_resamples", {"draws": None, "values": ()})
        values = [math.nan if drawn is None else drawn for drawn in bootstrap["values"]]
        in_print = float(published[0]) if published else None
        return cls(value, low, high, in_print, bootstrap["draws"], values)

    def scaled(self, factor: float, shift: float) -> Estimate:
        value, low, high, *values = (
            factor * point + shift for point in (self.value, self.low, self.high, *self.resamples)
        )
        published = None if self.published is None else factor * self.published + shift
        return Estimate(value, low, high, published, self.draws, values)

    def __sub__(self, other: Estimate) -> Estimate:
        """Draw by draw where both met the same authors, and else as if they erred independently."""
        value, published = self.value - other.value, None
        if self.published is not None and other.published is not None:
            published = self.published - other.published
        if self.draws and self.draws == other.draws:
            gaps = [a - b for a, b in zip(self.resamples, other.resamples, strict=True)]
            known = [gap for gap in gaps if not math.isnan(gap)]
            low, *_, high = quantiles(known, n=40, method="inclusive")  # 2.5% and 97.5%
            return Estimate(value, low, high, published, self.draws, gaps)
        below = math.hypot(self.value - self.low, other.high - other.value)
        above = math.hypot(self.high - self.value, other.value - other.low)
        return Estimate(value, value - below, value + above, published)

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
    # For an effect that is at worst zero: it also fails if it is sure to exceed `above` by less.
    negligible: float = 0

    def required(self) -> Test:
        return replace(self, precondition=True)

    @property
    def passed(self) -> bool:
        return self.above < self.estimate.low and self.estimate.high < self.below

    @property
    def failed(self) -> bool:
        too_low = self.estimate.high < self.above + self.negligible
        return not self.passed and (too_low or self.below < self.estimate.low)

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


@dataclass(frozen=True)
class Headline:
    """The few figures that stand for a claim in the table of all claims."""

    values: Sequence[float]
    remark: str = ""  # what the reader must know beside the verdict


Rows = list[dict[str, str]]
# A test comes with the row of the claim's model, and then any rival's that it is compared with.
Tested = tuple[Test, *tuple[dict[str, str], ...]]
Tests = Iterator[Tested | Lacking | Headline]


@dataclass(frozen=True)
class Claim:
    title: str
    paper: str
    rule: str
    tables: tuple[str, ...]  # the first decides
    figures: tuple[str, ...]
    tests: Callable[[Rows], Tests]
    about: str = ""  # the attribute whose rows count, in a table that has several
    needs: str = ""  # what would make it run
    control: str = ""  # the attribute whose rows should not support it
    headline: str = ""  # what the values of its `Headline` are
    published: str = ""  # the paper's own values of them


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


def reading_order(rows: Rows, why: str) -> Rows:
    """The rows of the first model that reads the order of tokens."""
    able = [row for row in rows if row.get("reads_order") != "False"]
    if not able:
        raise Untestable(f"“{rows[0]['model']}” ignores the order of tokens, {why}")
    return [row for row in able if row.get("model") == able[0].get("model")]
