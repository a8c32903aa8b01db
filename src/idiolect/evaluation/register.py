"""Whether a case's texts are of a population's kind, and what a ratio is worth if they are not.

Beside writers of another kind of text, any two texts of the case's kind look alike. So do the parts
of one side, whoever wrote the other side, and that is how a misfit shows. All of it is measured
on masked n-grams, and so is the same under every model.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import combinations, product
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
import scipy
from numpy.typing import NDArray

from idiolect.corpus.words import count_words, first_words, in_windows
from idiolect.evaluation.sides import Side
from idiolect.text import ngrams
from idiolect.text.coded import CodedText
from idiolect.text.samples import MASKED, Samples

PARTS, PART_WORDS, DOCUMENTS = 3, 300, 9
FEWEST_USERS, MOST_SLOTS = 3, 6000  # a rarer n-gram is not stored, as it could tell of its writer
FEWEST_SIDES, FOLDS = 8, 5
OF_DOCUMENTS, OF_HALVES = "documents", "halves"
WEIGHTS = {OF_DOCUMENTS: 1.0, OF_HALVES: 0.5}  # two halves also share their topic, so they say less
LENGTH_POWER = 0.3  # a cosine grows about so with the words of one of its texts
Values = NDArray[np.float64]


def _parts(side: Side, longest: int) -> list[str]:
    """Groups of its documents, or the start of its only one."""
    documents = sorted(side, key=lambda text: (-len(text), text))
    groups = [documents[start::PARTS] for start in range(min(PARTS, len(documents)))]
    return [first_words(" ".join(first_words(t, longest) for t in g), longest) for g in groups]


def _halves(side: Side, longest: int) -> list[str]:
    text = first_words(" ".join(side), 2 * longest)
    return (in_windows(text, max(1, count_words(text) // 2)) * 2)[:2]


def _log_words(parts: Sequence[str]) -> float:
    return float(np.mean([math.log(max(1, count_words(part))) for part in parts]))


class _Placed(NamedTuple):
    """A text less the centre, as a unit vector: its n-grams' values less `weight` centres."""

    slots: NDArray[np.int32]
    values: NDArray[np.float32]
    weight: float
    along: float  # the product of those values with the centre


def _product(a: tuple[Any, ...], b: tuple[Any, ...]) -> float:
    """Of two vectors, each given as its slots in order and their values."""
    if not len(b[0]):
        return 0.0
    places = b[0].searchsorted(a[0]).clip(max=len(b[0]) - 1)
    return float((a[1] * b[1][places]) @ (b[0][places] == a[0]))


class Cohesion(NamedTuple):
    """How alike the parts of one side are, beyond what the population shares."""

    kind: str
    cosine: float
    deviations: float  # above that of the population's own writers
    spread: float  # one such deviation


@dataclass(frozen=True)
class Register:
    kept: list[int]  # the words that are not masked
    slots: list[int]
    centre: list[float]  # the population's mean text, in those slots
    longest: int  # words in a part
    # For each kind of cohesion: some logarithms of a part's words, and the mean and deviation there
    usual: dict[str, list[list[float]]]

    def __post_init__(self) -> None:
        """A trial's sides recur in many pairs, so what is found of each is remembered."""
        for name in ("_placed", "_placed_parts", "cohesion"):
            object.__setattr__(self, name, lru_cache(4096)(getattr(self, name)))

    @cached_property
    def _arrays(self) -> tuple[NDArray[Any], tuple[NDArray[Any], NDArray[Any]], float]:
        centre = np.array(self.slots, np.int32), np.array(self.centre, np.float32)
        return np.array(self.kept, np.uint32), centre, float(centre[1] @ centre[1])

    def _placed(self, text: str) -> _Placed:
        kept, centre, square = self._arrays
        slots, values = ngrams.root_frequencies(CodedText.of(text).masked(kept), MASKED, 1)
        along = _product((slots, values), centre)
        weight = 1 / math.sqrt(max(1e-9, 1 - 2 * along + square))
        return _Placed(slots, values * weight, weight, along * weight)

    def _placed_parts(self, side: tuple[str, ...], kind: str) -> tuple[float, list[_Placed]]:
        parts = (_parts if kind == OF_DOCUMENTS else _halves)(side, self.longest)
        return _log_words(parts), [*map(self._placed, parts)]

    def _mean_cosine(self, pairs: Iterable[tuple[_Placed, _Placed]]) -> float:
        square = self._arrays[2]
        return fmean(
            _product(a, b) - a.along * b.weight - b.along * a.weight + square * a.weight * b.weight
            for a, b in pairs
        )

    def likeness_within(self, side: tuple[str, ...], kind: str) -> tuple[float, float]:
        """The logarithm of its parts' words, and their mean cosine."""
        length, parts = self._placed_parts(side, kind)
        return length, self._mean_cosine(combinations(parts, 2))

    def cohesion(self, side: tuple[str, ...]) -> Cohesion:
        kind = OF_DOCUMENTS if len(side) > 1 and OF_DOCUMENTS in self.usual else OF_HALVES
        (length, cosine), (lengths, *usual) = self.likeness_within(side, kind), self.usual[kind]
        mean, spread = (float(np.interp(length, lengths, values)) for values in usual)
        return Cohesion(kind, cosine, (cosine - mean) / spread, spread)

    def belonging(self, side: tuple[str, ...], other: tuple[str, ...]) -> float:
        """About 0 if `other` is as like the side's documents as they are like each other, and -1
        if it shares nothing with them. It is NaN for a side of one document."""
        if (own := self.cohesion(side)).kind == OF_HALVES:
            return math.nan
        (length, parts), (theirs, others) = (
            self._placed_parts(s, OF_DOCUMENTS) for s in (side, other)
        )
        across = self._mean_cosine(product(parts, others)) * math.exp(
            LENGTH_POWER * (length - theirs)
        )
        return min(0.5, max(-1.5, (across - own.cosine) / (max(0, own.cosine) + own.spread)))

    def nearness(self, text: str) -> float:
        """Its cosine with the centre."""
        placed = self._placed(first_words(text, PART_WORDS))
        return placed.along / placed.weight / math.sqrt(self._arrays[2] + 1e-9)


def _by_length(measured: Sequence[tuple[float, float]]) -> list[list[float]]:
    """The mean and the deviation as lines, each given by its two ends."""
    lengths, cosines = np.array(measured).T
    ends, terms = np.quantile(lengths, [0.02, 0.98]), np.c_[lengths - lengths.mean(), lengths**0]
    at_ends = np.c_[ends - lengths.mean(), [1, 1]]
    mean = np.linalg.lstsq(terms, cosines)[0]
    misses = np.abs(cosines - terms @ mean) * math.sqrt(math.pi / 2)
    spreads = (at_ends @ np.linalg.lstsq(terms, misses)[0]).clip(misses.mean() / 2 + 1e-4)
    return [ends.tolist(), (at_ends @ mean).tolist(), spreads.tolist()]


def _sides(documents: Side, longest: int) -> list[tuple[str, tuple[str, ...]]]:
    """Of several sizes, so that any case has its like."""
    shortened = [
        [first_words(text, max(10, longest // share)) for text in some[:PARTS]]
        for share, some in [(2, documents[::-1]), (5, documents)]
    ]
    several = [documents[:PARTS], documents[-PARTS:], documents, *shortened]
    single = [documents[:1], documents[-1:], shortened[0][:1]]
    kinds = {OF_DOCUMENTS: several * (len(documents) > 1), OF_HALVES: single}
    return [(kind, s) for kind in kinds for s in dict.fromkeys(map(tuple, kinds[kind]))]


def fit_register(writers: Sequence[Side], folds: Sequence[int]) -> tuple[Register, list[Register]]:
    """The population's register, and the same without the writers of each fold.

    What is usual is measured on writers who did not shape the centre, as a case's did not.
    """
    folds = [fold % FOLDS for fold in folds]
    writers = [[first_words(t, 2 * PART_WORDS) for t in own[:DOCUMENTS]] for own in writers]
    lengths = [count_words(part) for own in writers for part in _parts(own, PART_WORDS)]
    longest = max(10, round(np.quantile(lengths, 0.9)))
    samples = Samples([first_words(text, longest) for own in writers for text in own])
    owners = np.repeat(np.arange(len(writers)), [*map(len, writers)])
    rows, in_fold = samples.rows("masked"), np.asarray(folds)[owners]

    def centred_on(used: NDArray[np.bool_]) -> Register:
        some = rows[np.flatnonzero(used)].tocoo()
        slots, columns = np.unique(some.col, return_inverse=True)
        users = np.bincount(np.unique(owners[used][some.row] * len(slots) + columns) % len(slots))
        common = np.argsort(-users, kind="stable")[
            : min(MOST_SLOTS, int(np.sum(users >= FEWEST_USERS)))
        ]
        centre = (np.bincount(columns, some.data) / used.sum())[common := np.sort(common)]
        return Register(
            samples.kept.tolist(), slots[common].tolist(), centre.round(6).tolist(), longest, {}
        )

    without = [centred_on(in_fold != fold) for fold in range(FOLDS)]
    measured: dict[str, list[tuple[float, float]]] = {kind: [] for kind in WEIGHTS}
    for own, fold in zip(writers, folds, strict=True):
        for kind, side in _sides(own, longest):
            measured[kind].append(without[fold].likeness_within(side, kind))
    usual = {kind: _by_length(rows) for kind, rows in measured.items() if len(rows) >= FEWEST_SIDES}
    whole, *without = (replace(r, usual=usual) for r in (centred_on(in_fold >= 0), *without))
    return whole, without


def fit_of(a: Side, b: Side, registers: Sequence[Register]) -> tuple[float, float]:
    """A case's misfit in deviations, and how far its sides belong together.

    Each side has the register of its genre, and texts of two genres never look like one side's.
    """
    a, b = tuple(a), tuple(b)
    found = [registers[0].cohesion(a), registers[1].cohesion(b)]
    weights = np.array([WEIGHTS[cohesion.kind] for cohesion in found])
    misfit = float(weights @ [cohesion.deviations for cohesion in found] / np.linalg.norm(weights))
    if registers[0] is not registers[1]:
        return misfit, math.nan
    both = [registers[0].belonging(a, b), registers[0].belonging(b, a)]
    known = [value for value in both if not math.isnan(value)]
    return misfit, sum(known) / len(known) if known else math.nan


MOST_IF_FOREIGN = 2.5  # a ratio stays under this over the doubt


class Hedge(NamedTuple):
    """A ratio as the mixture of two: the population's own, and one from `belonging` alone, which
    holds for any population. The misfit says how likely it is that the first does not hold."""

    misfit_slope: float
    misfit_offset: float
    belonging_slope: float
    belonging_offset: float

    def doubt(self, misfit: Any) -> Any:
        return scipy.special.expit(self.misfit_slope * np.asarray(misfit) + self.misfit_offset)

    def __call__(self, llr: Any, misfit: Any, belonging: Any) -> Any:
        alone = np.nan_to_num(self.belonging_slope * np.asarray(belonging) + self.belonging_offset)
        doubt, expit = self.doubt(misfit), scipy.special.expit
        same, different = (
            (1 - doubt) * expit(sign * np.asarray(llr)) + doubt * expit(sign * alone)
            for sign in (1, -1)
        )
        mixed = np.log(same + 1e-300) - np.log(different + 1e-300)
        return np.minimum(mixed, np.log(MOST_IF_FOREIGN / (doubt + 1e-300)))


# The table `hedge` of the `casework` study fits these, on all of its registers.
HEDGE = Hedge(1.2, -1.7, 5.0, 0.37)
# Nobody chose a model's corpus to suit the case, so a misfit is four times as likely there.
HEDGE_WITHOUT_REFERENCE = HEDGE._replace(misfit_offset=HEDGE.misfit_offset + math.log(4))
# Beyond so many deviations there is no ratio: with `belonging` to go by, and without it.
PLAIN_MISFIT, PLAIN_MISFIT_ALONE = 6.0, 3.5


def is_plain_misfit(misfit: Any, belonging: Any) -> Any:
    return np.asarray(misfit) > np.where(np.isnan(belonging), PLAIN_MISFIT_ALONE, PLAIN_MISFIT)
