"""Scores that are centred and normalised on a reference population, and calibrated on it.

Every trial is scored as a case is: against a cohort that holds neither of its authors.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import permutations
from typing import Any

import numpy as np
import pandas as pd
import scipy
from numpy.typing import NDArray

from idiolect.corpus.words import count_words, in_windows
from idiolect.errors import IdiolectError
from idiolect.evaluation.calibration import Familiarity, Values, cllr, cllr_min
from idiolect.evaluation.sides import Side, compare, embeds, text_vectors
from idiolect.forensic.population import Population, Shape
from idiolect.text.datasets import unit_rows

FEWEST_MEMBERS, FEWEST_OF_A_KIND = 10, 3
FOLDS, REPEATS, DRAWS = 5, 2, 4
PIECE_WORDS = 50  # a side is a sum of pieces, so each piece is embedded once for any case
TEXTS_TO_ADAPT, PIECES_TO_ADAPT = 8, 5
SHRINKAGE = 4  # in units of the mean variance within an author
PRIOR_VARIANCE = 4  # of the calibration's slope and offset, on scores of unit spread
RESAMPLES = 200
FOREIGN_DEVIATIONS = 3
Vectors = NDArray[np.float32]
Masking = Callable[[Sequence[str]], list[str]]


class TooSmall(IdiolectError):
    """A reference that cannot support a ratio."""


def logistic(scores: Values, same: NDArray[np.bool_], weights: Values, evidence: int) -> Values:
    """The slope and offset of the log ratio, by Newton's method.

    Both kinds of trial weigh the same, and all of them together as `evidence` observations: an
    author's many trials are not independent, and few authors must not give a steep line.
    """
    totals = np.where(same, weights[same].sum(), weights[~same].sum())
    weights = weights / np.maximum(totals, 1e-12) * evidence
    features, line = np.stack([scores, np.ones(len(scores))], axis=1), np.zeros(2)
    for _ in range(50):
        stated = scipy.special.expit(features @ line)
        gradient = features.T @ (weights * (stated - same)) + line / PRIOR_VARIANCE
        curvature = features.T * (weights * stated * (1 - stated)) @ features
        step = np.linalg.solve(curvature + np.eye(2) / PRIOR_VARIANCE, gradient)
        line -= step
        if np.abs(step).max() < 1e-6:
            break
    # Scores that point the wrong way are chance, and tell nothing.
    return line if line[0] > 0 else np.zeros(2)


class Whitening:
    """Damps the directions in which one reference author's texts differ, such as their topics."""

    def __init__(self, residuals: Vectors) -> None:
        _, spreads, self.axes = np.linalg.svd(residuals, full_matrices=False)
        ridge = SHRINKAGE * max(float(np.square(spreads).sum()), 1e-12) / residuals.shape[1]
        self.damping = 1 - np.sqrt(ridge / (np.square(spreads) + ridge))

    def __call__(self, vectors: Vectors) -> Vectors:
        return np.asarray(vectors - (vectors @ self.axes.T * self.damping) @ self.axes)


class Cohort:
    """Symmetric score normalisation: a cosine counts by how far it exceeds those of both sides
    with other writers. What a whole register shares then counts for nothing."""

    def __init__(self, longer: Vectors, shorter: Vectors, whitening: Whitening) -> None:
        self.whitening, self.centres = whitening, [longer.mean(axis=0), shorter.mean(axis=0)]
        self.sides = [self._placed(longer, 0), self._placed(shorter, 1)]

    def _placed(self, vectors: Vectors, role: int) -> Vectors:
        return unit_rows(self.whitening(vectors - self.centres[role]))

    def scores(self, longer: Vectors, shorter: Vectors) -> Values:
        """Of every longer side against every shorter one."""
        a, b = self._placed(longer, 0), self._placed(shorter, 1)
        cosines, of_a, of_b = a @ b.T, a @ self.sides[1].T, self.sides[0] @ b.T
        by_a = (cosines - of_a.mean(1, keepdims=True)) / (of_a.std(1, keepdims=True) + 1e-6)
        by_b = (cosines - of_b.mean(0)) / (of_b.std(0) + 1e-6)
        return np.asarray((by_a + by_b) / 2, np.float64)


@dataclass(frozen=True)
class Drawn:
    """Sides of a case's shape: for each draw its member, and its two sides as pieces."""

    members: NDArray[np.int64]
    longer: list[list[str]]
    shorter: list[list[str]]


class Reference:
    """A population as one model sees it. `masking` is applied to it and to every case."""

    def __init__(self, model: Any, population: Population, masking: Masking = list) -> None:
        self.model, self.population, self.masking = model, population, masking
        self.vectors: dict[str, Vectors] = {}
        self.masked: dict[str, str] = {}
        # These hold results for the life of this object.
        self.pieces, self.words_of = cache(in_windows), cache(count_words)
        self.drawn = lru_cache(64)(self._drawn)
        self.whitening = lru_cache(4 * FOLDS * REPEATS)(self._whitening)
        self.scale = lru_cache(256)(lambda *key: Scale(self, *key))

    def _cut(self, texts: Sequence[str], shape: Shape, words: int) -> list[str]:
        """The shape's words: from its number of texts by turns, and from more if those run out."""
        side: list[str] = []
        wanted = shape.words
        for start in range(0, len(texts), shape.texts):
            cut = [self.pieces(text, words) for text in texts[start : start + shape.texts]]
            for piece in (p[n] for n in range(max(map(len, cut))) for p in cut if n < len(p)):
                if side and wanted < self.words_of(piece) / 2:
                    return side
                side.append(piece)
                wanted -= self.words_of(piece)
        return side

    def _draws(self) -> int:
        return 1 if self.population.unit == "problems" or not embeds(self.model) else DRAWS

    def _drawn(self, longer: Shape, shorter: Shape) -> Drawn:
        words, sides = piece_words(shorter), []
        for number, member in enumerate(self.population.members):
            for draw in range(self._draws()):
                a, b = member.draw(longer, shorter, draw)
                sides.append((number, self._cut(a, longer, words), self._cut(b, shorter, words)))
        members, *both = zip(*sides, strict=True)
        return Drawn(np.array(members), *map(list, both))

    def folds(self, members: NDArray[np.int64], repeat: int) -> list[NDArray[np.int64]]:
        order = np.random.default_rng(repeat).permutation(members).tolist()
        order.sort(key=lambda n: bool(self.population.members[n].same))  # both kinds in every fold
        return [np.array(order[fold::FOLDS]) for fold in range(FOLDS)]

    def pairs_in(self, drawn: Drawn, held_out: NDArray[np.int64], each: int) -> pd.DataFrame:
        """Two solved problems may share an author, so only a corpus gives trials across members."""
        a = b = rows = np.flatnonzero(np.isin(drawn.members, held_out))
        if self.population.unit == "authors":
            draws, steps = len(rows) // len(held_out), range(min(len(held_out), each))
            a, b = np.tile(rows, len(steps)), np.hstack([np.roll(rows, n * draws) for n in steps])
        first, second, members = drawn.members[a], drawn.members[b], self.population.members
        same = (first == second) & np.array([members[n].same is not False for n in first])
        return pd.DataFrame({"a": a, "b": b, "first": first, "second": second, "same": same})

    def as_read(self, sides: Sequence[Side]) -> list[list[str]]:
        new = list(dict.fromkeys(t for side in sides for t in side if t not in self.masked))
        self.masked |= zip(new, self.masking(new), strict=True)
        return [[self.masked[text] for text in side] for side in sides]

    def embedded(self, sides: Sequence[Side], keep: bool = True) -> Vectors:
        """A unit vector for each side. A case's pieces are not kept, as cases may be many."""
        new = list(dict.fromkeys(p for side in sides for p in side if p not in self.vectors))
        found = (
            dict(zip(new, text_vectors(self.model, self.masking(new)), strict=True)) if new else {}
        )
        if keep:
            self.vectors |= found
        sums = [
            np.sum([found[p] if p in found else self.vectors[p] for p in side], axis=0)
            for side in sides
        ]
        return unit_rows(sums)

    @cached_property
    def _residuals(self) -> list[Vectors]:
        """For each member, how its texts differ from their mean. Two authors' problem has none."""
        groups = [
            []
            if member.same is False
            else [
                self.pieces(group[0], PIECE_WORDS)[:PIECES_TO_ADAPT]
                for group in member.groups[:TEXTS_TO_ADAPT]
            ]
            for member in self.population.members
        ]
        vectors = self.embedded([text for texts in groups for text in texts])
        by_member = np.split(vectors, np.cumsum([*map(len, groups)])[:-1])
        return [texts - texts.mean(axis=0) if len(texts) else texts for texts in by_member]

    @cached_property
    def familiarity(self) -> Familiarity:
        return Familiarity.fit(
            [member.texts[:TEXTS_TO_ADAPT] for member in self.population.members]
        )

    @cached_property
    def least_familiar(self) -> float:
        """A third of the usual share of common words, which only another language falls below."""
        return float(np.median(self.familiarity.floors)) / 3

    def _whitening(self, members: frozenset[int]) -> Whitening:
        return Whitening(np.vstack([self._residuals[member] for member in sorted(members)]))

    def require_enough(self, left_out: frozenset[int]) -> None:
        population = self.population
        kept = [member for n, member in enumerate(population.members) if n not in left_out]
        count = len(kept)
        unused = {**population.unused, "who take part in the case": len(left_out)}
        others = ", ".join(f"{n:,} {why}" for why, n in unused.items() if n)
        if count < FEWEST_MEMBERS:
            raise TooSmall(
                f"The reference has {count} usable {population.unit}, and a ratio needs at least "
                f"{FEWEST_MEMBERS}." + (f" Left out: {others}." if others else "")
            )
        same = sum(member.same is True for member in kept)
        if population.unit == "problems" and min(same, count - same) < FEWEST_OF_A_KIND:
            raise TooSmall(
                f"The reference has {same} problems with one author and {count - same} with two, "
                f"and a ratio needs at least {FEWEST_OF_A_KIND} of each."
            )

    def for_shapes(self, a: Side, b: Side, left_out: frozenset[int]) -> Scale:
        shorter, longer = sorted([Shape.of(a), Shape.of(b)])
        return self.scale(longer, shorter, left_out)

    def for_case(self, a: Side, b: Side) -> Scale:
        """Whoever has a copy of a text of the case is a party to it, and so is left out whole."""
        return self.for_shapes(a, b, self.population.holding_copies([*a, *b]))


def piece_words(shorter: Shape) -> int:
    return PIECE_WORDS if shorter.words >= PIECE_WORDS else PIECE_WORDS // 3


class Scale:
    """The ratios of cases of one shape, with the trials that validate them."""

    unrelated_members = 4

    def __init__(
        self, reference: Reference, longer: Shape, shorter: Shape, left_out: frozenset[int]
    ) -> None:
        self.reference, self.shapes, self.left_out = reference, (longer, shorter), left_out
        population = reference.population
        self.members = np.array([n for n in range(len(population.members)) if n not in left_out])
        reference.require_enough(left_out)
        self.bound = math.log(len(self.members))  # n authors cannot show more than n to 1
        self.drawn = reference.drawn(longer, shorter)
        self.vectors = None
        if embeds(reference.model):
            self.vectors = [reference.embedded(s) for s in (self.drawn.longer, self.drawn.shorter)]
        self.trials = pd.concat(self._trials(), ignore_index=True)
        spread = float(self.trials["score"].std()) or 1
        self.standard = float(self.trials.groupby("same")["score"].mean().mean()), spread
        self.line = self._fit(self.trials)

    def _cohort(self, members: NDArray[np.int64]) -> Cohort:
        assert self.vectors is not None
        rows = np.isin(self.drawn.members, members)
        longer, shorter = (vectors[rows] for vectors in self.vectors)
        return Cohort(longer, shorter, self.reference.whitening(frozenset(members.tolist())))

    @cached_property
    def cohort(self) -> Cohort:
        return self._cohort(self.members)

    def _trials(self) -> Iterator[pd.DataFrame]:
        for repeat in range(REPEATS if self.vectors else 1):
            for fold, held_out in enumerate(self.reference.folds(self.members, repeat)):
                # A model of pairs pays for each trial, so it gets fewer.
                trials = self.reference.pairs_in(self.drawn, held_out, 25 if self.vectors else 3)
                if self.vectors:
                    rows, places = np.unique(trials[["a", "b"]], return_inverse=True)
                    cohort = self._cohort(np.setdiff1d(self.members, held_out))
                    matrix = cohort.scores(*(vectors[rows] for vectors in self.vectors))
                    scores = matrix[*places.reshape(-1, 2).T]
                else:
                    longer, shorter = self.drawn.longer, self.drawn.shorter
                    scores = self._of_pairs(
                        [longer[n] for n in trials["a"]], [shorter[n] for n in trials["b"]]
                    )
                yield trials.assign(score=scores, repeat=repeat, fold=fold)

    def _of_pairs(self, longer: Sequence[Side], shorter: Sequence[Side]) -> Values:
        sides = self.reference.as_read([*longer, *shorter])
        return compare(self.reference.model, sides, np.arange(len(sides)).reshape(2, -1).T)

    def evidence(self, trials: pd.DataFrame) -> int:
        """An author gives a trial of each kind, and a solved problem only one."""
        return int(trials["first"].nunique()) // (
            1 + (self.reference.population.unit == "problems")
        )

    def _fit(self, trials: pd.DataFrame, weights: Values | None = None) -> Values:
        scores = (trials["score"].to_numpy() - self.standard[0]) / self.standard[1]
        weights = np.ones(len(trials)) if weights is None else weights
        return logistic(scores, trials["same"].to_numpy(), weights, self.evidence(trials))

    def unbounded(self, scores: Any, line: Values | None = None) -> Any:
        slope, offset = self.line if line is None else line
        return slope * (np.asarray(scores) - self.standard[0]) / self.standard[1] + offset

    def bounded(self, llr: Any) -> Any:
        return np.clip(llr, -self.bound, self.bound)

    def in_pieces(self, side: Side) -> list[str]:
        return [piece for text in side for piece in in_windows(text, piece_words(self.shapes[1]))]

    def longer_first(self, a: Side, b: Side) -> bool:
        return (Shape.of(a), list(a)) >= (Shape.of(b), list(b))

    def scores(self, a: Sequence[Side], b: Sequence[Side], keep: bool = False) -> Values:
        """Of each pair of sides. The first pair settles which side is the longer one."""
        if not self.longer_first(a[0], b[0]):
            a, b = b, a
        cut = cache(self.in_pieces)
        a, b = ([cut(tuple(side)) for side in sides] for sides in (a, b))
        if self.vectors is None:
            return self._of_pairs(a, b)
        longer, shorter = np.split(self.reference.embedded([*a, *b], keep), 2)
        return np.diagonal(self.cohort.scores(longer, shorter))

    def unrelated(self) -> list[tuple[Side, Side]]:
        """A few longer and shorter sides of different members, each against each."""
        rows = self.drawn.members.searchsorted(self.members[: self.unrelated_members])
        return [(self.drawn.longer[a], self.drawn.shorter[b]) for a, b in permutations(rows, 2)]

    def is_foreign(self, a: Side, b: Side) -> bool:
        """Whether the case is of another language or register than the reference."""
        if min(map(self.reference.familiarity.share, (a, b))) < self.reference.least_familiar:
            return True
        if self.vectors is None:
            return False
        sides = [*map(self.in_pieces, (a, b) if self.longer_first(a, b) else (b, a))]
        vectors = self.reference.embedded(sides, keep=False)
        distances = [
            (mean - centre @ side) / deviation
            for side, (centre, mean, deviation) in zip(vectors, self._usual, strict=True)
        ]
        return bool(np.mean(distances) > FOREIGN_DEVIATIONS)

    @cached_property
    def _usual(self) -> list[tuple[Vectors, float, float]]:
        """For each role: the mean side, and how like the other members' a side usually is."""
        assert self.vectors is not None
        used, found = np.isin(self.drawn.members, self.members), []
        apart = self.drawn.members[used, None] != self.drawn.members[used]
        for sides in (vectors[used] for vectors in self.vectors):
            alike = (sides @ sides.T * apart).sum(axis=1) / apart.sum(axis=1)
            found.append((sides.mean(axis=0), float(alike.mean()), float(alike.std()) + 1e-6))
        return found

    @cached_property
    def validated(self) -> pd.DataFrame:
        """The trials of one division into folds, with `llr` from a line fitted to the others."""
        trials = self.trials[self.trials["repeat"] == 0]
        llr = pd.Series(0.0, trials.index)
        for fold, held_out in trials.groupby("fold"):
            line = self._fit(trials[trials["fold"] != fold])
            llr[held_out.index] = self.unbounded(held_out["score"], line)
        return trials.assign(unbounded=llr, llr=self.bounded(llr))

    @cached_property
    def _resampled_lines(self) -> list[Values]:
        """Exponential weights (the Bayesian bootstrap) leave neither kind of trial empty."""
        random, trials = np.random.default_rng(0), self.trials[self.trials["repeat"] == 0]
        first, second = (np.searchsorted(self.members, trials[end]) for end in ("first", "second"))
        drawn = random.exponential(size=(RESAMPLES, len(self.members)))
        return [
            self._fit(trials, w[first] * np.where(first == second, 1, w[second])) for w in drawn
        ]

    def interval(self, score: float) -> list[float]:
        """95% of the log ratio, over other samples of the reference's size. It is laid around the
        bounded ratio, as both ends at the bound would look like certainty."""
        ratios = np.array([self.unbounded(score, line) for line in self._resampled_lines])
        low, high = np.quantile(ratios - np.median(ratios), [0.025, 0.975])
        stated = self.bounded(self.unbounded(score))
        return [float(self.bounded(stated + end)) for end in (low, high)]

    def validation(self, score: float | None = None) -> dict[str, Any]:
        trials, population = self.validated, self.reference.population
        same, llr = trials["same"].to_numpy(), trials["llr"].to_numpy()
        reaching = {}
        if score is not None:
            # At the bound, every trial that gets there reaches the ratio that is stated.
            ratios, stated = (self.bounded(self.unbounded(s)) for s in (trials["score"], score))
            reached = ratios >= stated
            reaching["different_authors_reaching"] = float(reached[~same].mean())
            reaching["same_author_reaching"] = float(reached[same].mean())
            if stated < 0:  # this ratio misleads when the author is the same
                reaching["same_author_as_low"] = float((ratios[same] <= stated).mean())
        used = np.isin(self.drawn.members, self.members)
        sides = self.drawn.longer, self.drawn.shorter
        words = [[sum(map(self.reference.words_of, side)) for side in role] for role in sides]
        return {
            population.unit: len(self.members),
            "same_author_trials": int(same.sum()),
            "different_author_trials": int((~same).sum()),
            "words": [round(np.median(np.array(counts)[used])) for counts in words],
            "cllr": cllr(same, llr),
            "cllr_min": cllr_min(same, llr),
            **reaching,
            "bound": len(self.members),
            "left_out": {why: n for why, n in population.unused.items() if n}
            | ({"who take part in the case": len(self.left_out)} if self.left_out else {}),
        }
