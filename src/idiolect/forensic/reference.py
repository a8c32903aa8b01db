"""A reference population as a source of evidence: it scores and validates trials like the case."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache, cached_property, lru_cache
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import scipy

from idiolect.corpus.words import first_words
from idiolect.errors import IdiolectError, nearest
from idiolect.evaluation.calibration import (
    Familiarity,
    Values,
    at_most,
    cllr,
    cllr_min,
    logistic,
    usual_rates,
)
from idiolect.evaluation.register import (
    FOLDS,
    HEDGE,
    Register,
    fit_of,
    fit_register,
    is_plain_misfit,
)
from idiolect.evaluation.sides import Side, words_in
from idiolect.forensic.amounts import in_portions
from idiolect.forensic.cautions import Caution, caution
from idiolect.forensic.evidence import FEWEST_WRITERS, UNINFORMATIVE_CLLR, Case, Fit
from idiolect.forensic.population import SIDES, Population
from idiolect.forensic.scorers import AnyMethod, TooSmall, WithoutTraining, scorer_for
from idiolect.forensic.trials import AS_THEY_ARE, Shape, Shapes, can_give, draw_trials
from idiolect.methods.comparing import fusion_weights

FEWEST_MEMBERS, FEWEST_OF_A_KIND = 10, 3
GENRE_SHARE = 2 / 3  # of the authors write in a domain, for it to be a genre
LONGER = 2  # times the words of nearly all trials, above which a side is read in portions
RESAMPLES = 200
PARTIES = "who take part in the case"
Masking = Callable[[Sequence[str]], list[str]]


class Origin(NamedTuple):
    """For a report: the files of a reference, and the name of its mask."""

    paths: list[Path]
    mask: str | None


class Reference:
    """A population as one method sees it. `masking` is applied to it and to every case."""

    def __init__(
        self,
        method: AnyMethod,
        population: Population,
        masking: Masking = list,
        origin: Origin | None = None,
    ) -> None:
        self.origin = origin or Origin([], None)
        self.method, self.masking, self.parties = method, masking, population.parties
        self.unmasked, self.population = population, population.treated(masking)
        self.members(frozenset(), (AS_THEY_ARE, AS_THEY_ARE))
        self.scorer = scorer_for(method, self.population)
        self.familiarity = Familiarity.of_writers([member.texts for member in population.members])
        # These hold results for the life of this object.
        self.registers, self.trials = cache(self._registers), lru_cache(64)(self._trials)
        self._basis = lru_cache(256)(lambda *key: OnTrials(self, *key))

    def members(self, left_out: frozenset[int], shapes: Shapes) -> list[int]:
        """Those who can give trials of these shapes, if they are enough."""
        population, genres = self.population, dict.fromkeys(s.genre for s in shapes if s.genre)
        present = [n for n in range(len(population.members)) if n not in left_out]
        able = [n for n in present if can_give(population.members[n], shapes)]
        lacking = {f"without the texts in {' and '.join(genres)}": len(present) - len(able)}
        unused = {**population.unused, PARTIES: len(left_out), **lacking}
        others = ", ".join(f"{n:,} {why}" for why, n in unused.items() if n)
        if len(able) < FEWEST_MEMBERS:
            raise TooSmall(
                f"The reference has {len(able)} usable {population.unit}, and a ratio needs at "
                f"least {FEWEST_MEMBERS}." + (f" Left out: {others}." if others else "")
            )
        same = sum(population.members[n].same is True for n in able)
        if population.unit == "problems" and min(same, len(able) - same) < FEWEST_OF_A_KIND:
            raise TooSmall(
                f"The reference has {same} problems with one author and {len(able) - same} with "
                f"two, and a ratio needs at least {FEWEST_OF_A_KIND} of each."
            )
        return able

    def masked(self, sides: Sequence[Side]) -> list[Side]:
        texts = list(dict.fromkeys(chain(*sides)))
        masked = dict(zip(texts, self.masking(texts), strict=True))
        return [[masked[text] for text in side] for side in sides]

    def _registers(self, genre: str | None) -> tuple[Register, list[Register]]:
        members = zip(self.population.members, self.population.folds, strict=True)
        writers = [(own, fold) for member, fold in members for own in member.writers(genre)]
        return fit_register([own for own, _ in writers], [fold for _, fold in writers])

    def fit(self, a: Side, b: Side, shapes: Shapes, fold: int | None = None) -> Fit:
        """Of masked sides, to the whole population or to the rest of a fold."""
        registers = [self.registers(shape.genre) for shape in shapes]
        return fit_of(a, b, [whole if fold is None else rest[fold] for whole, rest in registers])

    def in_fold(self, fold: int) -> frozenset[int]:
        return frozenset(n for n, own in enumerate(self.population.folds) if own == fold)

    def _trials(self, shapes: Shapes) -> tuple[pd.DataFrame, Values]:
        """With the parts of their scores. Each is scored as a case is: without its own authors."""
        trials = draw_trials(self.population, shapes, self.scorer.effort)
        parts = np.empty((len(trials), len(self.scorer.parts)))
        for fold, some in trials.groupby("fold"):
            parts[some.index] = self.scorer.scores([*some["a"]], [*some["b"]], self.in_fold(fold))
        fits = [self.fit(a, b, shapes, fold) for a, b, fold in trials[["a", "b", "fold"]].values]
        return trials.join(pd.DataFrame(fits, columns=["misfit", "belonging"])), parts

    def _genre(self, side: Side) -> str | None:
        """Of the domains in which most authors write, the one that its documents are nearest to."""
        least = max(FEWEST_MEMBERS, GENRE_SHARE * len(self.population.members))
        genres = sorted(name for name, count in self.population.domains.items() if count >= least)
        if len(genres) < 2:
            return None
        votes = Counter(
            max(genres, key=lambda genre: self.registers(genre)[0].nearness(text))
            for text in self.masked([[first_words(text, 1000) for text in side]])[0]
        )
        genre, count = votes.most_common(1)[0]
        return genre if count > len(side) / 2 else None

    def _require_genres(self, genres: Collection[str | None]) -> None:
        known = self.population.domains
        for genre in genres:
            if known and genre is not None and genre not in known:
                raise IdiolectError(
                    f"The reference has no genre {genre!r}. {nearest(genre, known)}"
                )
        if not known and len(set(genres)) > 1:
            raise TooSmall(
                "The sides are of two genres, and the reference names none. Give writers who "
                "wrote in both, with a `genre` column."
            )

    @cached_property
    def _usual_words(self) -> Values:
        """On the longer and the shorter side of the solved problems."""
        members = self.population.members
        words = [sorted(words_in(member.in_domain(side)) for side in SIDES) for member in members]
        return np.asarray(np.median(words, axis=0)[::-1])

    def _shapes(self, case: Case, genres: Iterable[str | None]) -> Shapes:
        step = self.scorer.effort.step
        longer, shorter = (Shape.of(s, step, g) for s, g in zip(case[:2], genres, strict=True))
        if self.population.unit == "problems":  # they are cut only for a case that is far shorter
            longer, shorter = (
                AS_THEY_ARE if 3 * words_in(side) >= usual else Shape(Shape.of(side, 3).words, 1)
                for side, usual in zip(case[:2], self._usual_words, strict=True)
            )
        return longer, shorter

    def basis(self, case: Case, left_out: frozenset[int]) -> OnTrials:
        self._require_genres(case.genres)
        shapes = self._shapes(case, case.genres if self.population.domains else [None, None])
        if not any(case.genres) and all(guessed := [*map(self._genre, case[:2])]):
            likely = self._shapes(case, guessed)
            able = {n for n, m in enumerate(self.population.members) if can_give(m, likely)}
            shapes = likely if len(able - left_out) >= FEWEST_MEMBERS else shapes
        return self._basis(shapes, left_out)


class OnTrials:
    """The ratios of cases of one shape, with the trials that validate them.

    A score is a weighted sum of the method's parts, and a line makes it a log ratio. For a trial,
    both come from the other folds.
    """

    name, hedge = "the reference", HEDGE

    def __init__(self, reference: Reference, shapes: Shapes, left_out: frozenset[int]) -> None:
        self.reference, self.shapes, self.left_out = reference, shapes, left_out
        self.members, self.unit = reference.members(left_out, shapes), reference.population.unit
        self.bound, self.common_words = math.log(len(self.members)), reference.familiarity.common
        self.population = (
            f"This assumes writers and texts like those of the reference ({len(self.members)} "
            f"{'solved problems' if self.unit == 'problems' else 'authors'})."
        )
        trials, parts = reference.trials(shapes)
        kept = trials[["first", "second"]].isin(self.members).all(axis=1).to_numpy()
        trials, parts = trials[kept].reset_index(drop=True), parts[kept]
        if trials["same"].all():
            raise TooSmall("Too few of the reference's authors are left to try against each other.")
        self.centre = (parts[trials["same"]].mean(0) + parts[~trials["same"]].mean(0)) / 2
        self.parts, scores = parts - self.centre, np.zeros(len(trials))
        self.weights = self._weights(trials)
        self.weights_without = [self._weights(trials[trials["fold"] != f]) for f in range(FOLDS)]
        for fold, some in trials.groupby("fold"):
            scores[some.index] = self.parts[some.index] @ self.weights_without[fold]
        self.scored = trials.assign(score=scores)
        self.line = self._line(self.scored)

    def _writers(self, trials: pd.DataFrame) -> int:
        """An author gives a trial of each kind, and a solved problem only one."""
        return int(trials["second"].nunique()) // (1 + (self.unit == "problems"))

    def _weights(self, trials: pd.DataFrame) -> Values:
        parts, default = self.parts[trials.index], np.array([*self.reference.scorer.parts.values()])
        same, writers = trials["same"].to_numpy(), self._writers(trials)
        weights = fusion_weights(parts, same, default / default.sum(), writers)
        return np.asarray(weights / ((parts @ weights).std() + 1e-9))

    def _line(self, trials: pd.DataFrame, weights: Values | float = 1) -> Values:
        scores, same, own = (trials[name].to_numpy() for name in ("score", "same", "weight"))
        return logistic(scores, same, own * weights, self._writers(trials))

    @cached_property
    def _trial_words(self) -> Values:
        """On the longer and the shorter side: the median, and what few trials exceed."""
        own = self.scored[self.scored["first"] == self.scored["second"]]
        words = np.sort(own[["a", "b"]].map(words_in).to_numpy(), axis=1)[:, ::-1]
        return np.asarray(np.quantile(words, [0.5, 0.9], axis=0).T)

    def _like_trials(self, a: Side, b: Side) -> list[tuple[Side, Side]]:
        """More text scores higher with anyone, so a side far longer than the trials' is read in
        portions of their length."""
        first, second = (
            in_portions(side, math.ceil(usual)) if words_in(side) > LONGER * most else [side]
            for side, (usual, most) in zip((a, b), self._trial_words, strict=True)
        )
        count = max(len(first), len(second))
        return [(first[n % len(first)], second[n % len(second)]) for n in range(count)]

    def _scores(self, a: Sequence[Side], b: Sequence[Side], fold: int | None = None) -> Values:
        cases = [*map(self._like_trials, *map(self.reference.masked, (a, b)))]
        longer, shorter = zip(*chain(*cases), strict=True)
        without, weights = self.left_out, self.weights
        if fold is not None:
            without, weights = without | self.reference.in_fold(fold), self.weights_without[fold]
        scores = (self.reference.scorer.scores(longer, shorter, without) - self.centre) @ weights
        counts = np.array([*map(len, cases)])
        return np.asarray(np.add.reduceat(scores, counts.cumsum() - counts) / counts)

    def scores(self, a: Sequence[Side], b: Sequence[Side]) -> tuple[Values, Values]:
        return (scores := self._scores(a, b)), self.line[0] * scores + self.line[1]

    def terms(self, case: Case) -> pd.Series[float] | None:
        """One writer's texts usually share much, so sharing nothing speaks for two. That is taken
        off each expression by how far it makes its side stand out."""
        if not isinstance(scorer := self.reference.scorer, WithoutTraining):
            return None
        portions, found = self._like_trials(*self.reference.masked(case[:2])), []
        for a, b in portions:
            if (parts := scorer.terms(a, b, self.left_out)) is None:
                return None
            even = self.centre - self.line[1] / (self.line[0] * self.weights.sum() or np.inf)
            for part, weight, centre in zip(parts, self.weights, even, strict=True):
                found.append(weight * (part["term"] - centre * part["prominence"]))
        return pd.concat(found).groupby(level=0).sum() * float(self.line[0] / len(portions))

    @cached_property
    def writers(self) -> list[list[str]]:
        members = self.reference.unmasked.members
        return [own for number in self.members for own in members[number].writers()]

    @cached_property
    def rates(self) -> dict[str, float]:
        return usual_rates(self.writers)

    def fit(self, case: Case, fold: int | None = None) -> Fit:
        a, b = self.reference.masked(case[:2])
        return self.reference.fit(a, b, self.shapes, fold)

    def unfamiliar(self, side: Side) -> float | None:
        familiarity = self.reference.familiarity
        return None if familiarity.knows(side) else familiarity.share(side)

    @cached_property
    def trials(self) -> pd.DataFrame:
        """Each with the ratio that it would get as a case. One that gets none counts as 1."""
        trials, llr = self.scored, np.zeros(len(self.scored))
        for fold, some in trials.groupby("fold"):
            llr[some.index] = np.polyval(self._line(trials[trials["fold"] != fold]), some["score"])
        fit = trials["misfit"].to_numpy(), trials["belonging"].to_numpy()
        llr = np.where(is_plain_misfit(*fit), 0, HEDGE(llr, *fit))
        return trials.assign(unbounded=llr, llr=llr.clip(-self.bound, self.bound))

    @cached_property
    def _cllr(self) -> float:
        return cllr(*(self.trials[name].to_numpy() for name in ("same", "llr")))

    def cautions(self, case: Case, score: float, llr: float) -> Iterator[Caution]:
        if self.shapes[0].genre != self.shapes[1].genre and not any(case.genres):
            yield caution("genres", genres=" and ".join(sorted(str(s.genre) for s in self.shapes)))
        if self.left_out:
            yield caution("parties", count=len(self.left_out), unit=self.unit)
        if len(self.members) < FEWEST_WRITERS:
            yield caution("few_writers", count=len(self.members), unit=self.unit)
        if self._cllr > UNINFORMATIVE_CLLR:
            yield caution("uninformative", population=self.name, cllr=self._cllr)
        if np.any([*map(words_in, case[:2])] > LONGER * self._trial_words[:, 1]):
            yield caution("little_text", words=[*map(round, self._trial_words[:, 0])])

    def validation(self, llr: float | None = None) -> dict[str, Any]:
        trials, population = self.trials, self.reference.population
        same, ratios = trials["same"].to_numpy(), trials["llr"].to_numpy()
        found: dict[str, Any] = {
            self.unit: len(self.members),
            "same_author_trials": int(same.sum()),
            "different_author_trials": int((~same).sum()),
            "words": [*map(round, self._trial_words[:, 0])],
            "cllr": self._cllr,
            "cllr_min": cllr_min(same, ratios),
        }
        if llr is not None:
            found["different_authors_reaching"] = float(np.mean(ratios[~same] >= llr))
            found["same_author_reaching"] = float(np.mean(ratios[same] >= llr))
            misleading = (ratios <= llr)[same] if llr < 0 else (ratios >= llr)[~same]
            found |= {"same_author_as_low": float(misleading.mean())} if llr < 0 else {}
            writers = trials["second"][same == (llr < 0)].nunique()
            found["misleading_at_most"] = at_most(float(misleading.mean()), writers)
        unused = {**population.unused, PARTIES: len(self.left_out)}
        unused["without the texts of these genres"] = (
            len(population.members) - len(self.members) - len(self.left_out)
        )
        found |= {"bound": len(self.members), "left_out": {k: n for k, n in unused.items() if n}}
        shares = self.weights * self.parts.std(axis=0)
        if len(names := self.reference.scorer.parts) > 1:
            found["weights"] = dict(
                zip(names, (shares / (shares.sum() or 1)).tolist(), strict=True)
            )
        return found

    @cached_property
    def _resampled_lines(self) -> Values:
        """Exponential weights (the Bayesian bootstrap) leave neither kind of trial empty."""
        first, second = (self.scored[end].to_numpy() for end in ("first", "second"))
        drawn = np.random.default_rng(0).exponential(size=(RESAMPLES, max(self.members) + 1))
        weights = drawn[:, first] * np.where(first == second, 1, drawn[:, second])
        return np.array([self._line(self.scored, row) for row in weights])

    def interval(self, case: Case) -> list[float]:
        """95% of the log ratio, over other references of this size.

        They would give another line, which resampling shows, and would measure the case
        differently, which leaving out each fold shows (the jackknife).
        """
        whole, *without = (
            [self._scores([case.a], [case.b], fold)[0], *self.fit(case, fold)]
            for fold in (None, *range(FOLDS))
        )
        variances = (FOLDS - 1) * np.var(without, axis=0)
        variances[1] += (1 + whole[1] ** 2 / 2) / len(self.members)  # of the usual cohesion
        random = np.random.default_rng(0)
        steps = scipy.stats.t(FOLDS - 1).ppf((np.arange(RESAMPLES) + 0.5) / RESAMPLES)
        score, *fit = (
            value + math.sqrt(variance) * random.permutation(steps)
            for value, variance in zip(whole, variances, strict=True)
        )
        slopes, offsets = self._resampled_lines.T
        ends = np.quantile(HEDGE(slopes * score + offsets, *fit), [0.025, 0.975])
        return [*map(float, ends.clip(-self.bound, self.bound))]
