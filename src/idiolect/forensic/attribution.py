"""Which candidate wrote a text, or none: the best has to beat what other authors reach."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from random import Random
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from idiolect.errors import IdiolectError
from idiolect.evaluation.calibration import Calibration
from idiolect.evaluation.sides import Side, text_vectors, words_in
from idiolect.evaluation.trials import first_words_of
from idiolect.forensic import verdicts
from idiolect.forensic.amounts import in_portions, portion_words
from idiolect.forensic.population import CopyFinder
from idiolect.forensic.reference import Reference
from idiolect.text.datasets import unit_rows

FEWEST_CANDIDATES = 10  # with fewer, the candidates are too few to stand in for other authors
PROBES, PROBES_EACH, LONGEST_PROBE = 400, 10, 3200
MOST_TURNED_AWAY = 0.5


@dataclass(frozen=True)
class NonTargets:
    """The ratios of different-author (non-target) trials."""

    ratios: NDArray[np.float64]
    draws: int  # so many of these ratios, taken as independent, make one attribution
    source: str
    alike: float = 1  # so many of them are by one author, and count as one trial

    def threshold(self, rate: float) -> float:
        share = 1 - (1 - rate) ** (1 / self.draws)
        allowed = math.floor(share * (len(self.ratios) + self.alike) + 1 - self.alike + 1e-9)
        return float(np.sort(self.ratios)[-max(1, min(allowed, len(self.ratios)))])

    def false_accept_rate(self, threshold: float) -> float:
        """It counts one more than were seen to pass: a few trials cannot show a rate of zero."""
        share = (self.alike + np.sum(self.ratios > threshold)) / (self.alike + len(self.ratios))
        return float(1 - (1 - share) ** self.draws)


def open_answer(
    known: Mapping[str, Side],
    llr: NDArray[np.float64],
    bound: float,
    non_targets: list[NonTargets],
    targets: NDArray[np.float64],
    rate: float,
    listed: int,
    unlike: list[str],
    warnings: list[str],
) -> dict[str, Any]:
    """`targets` are the ratios of same-author trials, and `unlike` the warnings that the population
    does not fit the texts."""
    threshold = max(0, *(trials.threshold(rate) for trials in non_targets))
    accepted = max(trials.false_accept_rate(threshold) for trials in non_targets)
    names, order, listed = list(known), np.argsort(-llr, kind="stable"), max(1, listed)
    if accepted > rate + 1e-9:
        warnings = [
            *warnings,
            f"There are too few trials to reach a false-accept rate of {rate:g}.",
        ]
    named = llr[order[0]] > threshold
    turned_away = float(np.mean(targets <= threshold)) if len(targets) else None
    if not named and (turned_away or 0) > MOST_TURNED_AWAY:
        warnings = [
            *warnings,
            '"None of them" says little here, as most true authors get it too. If one of the '
            "candidates is sure to be the author, use --closed.",
        ]
    return {
        "author": names[order[0]] if named else None,
        "false_accept_rate": accepted,
        "false_reject_rate": turned_away,
        "same_author_trials": len(targets),
        "measured_on": " and ".join(
            f"{len(trials.ratios)} {trials.source}" for trials in non_targets
        ),
        "candidates": [
            {
                "author": names[row],
                "likelihood_ratio": verdicts.as_ratio(bounded),
                "verbal": verdicts.NOT_GRADED if unlike else verdicts.in_words(bounded),
                "words": words_in(known[names[row]]),
            }
            for row, bounded in zip(order[:listed], llr[order].clip(-bound, bound), strict=False)
        ],
        "warnings": unlike + warnings,
    }


def _probe_words(words: int) -> int:
    """Rounded, so that questioned texts of like length share their trials."""
    return min(LONGEST_PROBE, round(2 ** (round(2 * math.log2(words)) / 2)))


class Candidates:
    """Weighed by the model's own calibration. A ratio is the mean over equal portions of text."""

    def __init__(self, model: Any, calibration: Calibration, known: Mapping[str, Side]) -> None:
        self.model, self.calibration, self.known = model, calibration, known
        self.names, self.texts = list(known), list(known.values())
        self.words = np.array([*map(words_in, self.texts)])
        self.portion_words, self.embedded = portion_words(known), dict[str, Any]()
        self.portions = [in_portions(texts, self.portion_words) for texts in self.texts]
        self._left_out, self._targets = cache(self._score_left_out), cache(self._score_targets)
        a, b = np.triu_indices(min(len(known), PROBES), 1)
        firsts = [portions[0] for portions in self.portions[:PROBES]]
        self.among_them = self._of_pairs(firsts, np.stack([a, b], axis=1))

    def _vectors(self, sides: Sequence[Side]) -> NDArray[np.float32]:
        new = list(dict.fromkeys(t for side in sides for t in side if t not in self.embedded))
        self.embedded |= zip(new, text_vectors(self.model, new) if new else [], strict=True)
        return unit_rows([np.sum([self.embedded[t] for t in side], axis=0) for side in sides])

    def _of_pairs(self, sides: Sequence[Side], pairs: NDArray[np.int64]) -> NDArray[np.float64]:
        vectors, words = self._vectors(sides), np.array([*map(words_in, sides)])
        return self.calibration.of_vectors(vectors, words, pairs) if len(pairs) else np.empty(0)

    @cached_property
    def _all_portions(self) -> tuple[NDArray[np.float32], list[int], NDArray[np.intp]]:
        """Their vectors, their words, and how many each candidate has."""
        sides = [portion for portions in self.portions for portion in portions]
        return self._vectors(sides), [*map(words_in, sides)], np.array([*map(len, self.portions)])

    def _llr(self, sides: list[Side]) -> NDArray[np.float64]:
        """Of each side against each candidate."""
        of_known, known_words, counts = self._all_portions
        vectors = np.vstack([of_known, self._vectors(sides)])
        words = np.array([*known_words, *map(words_in, sides)])
        asked, known = np.indices((len(sides), len(of_known))).reshape(2, -1)
        pairs = np.stack([asked + len(of_known), known], axis=1)
        llr = self.calibration.of_vectors(vectors, words, pairs).reshape(len(sides), -1)
        return np.asarray(np.add.reduceat(llr, counts.cumsum() - counts, axis=1) / counts)

    def _score_targets(self, words: int) -> NDArray[np.float64]:
        """The ratios that so many words of a candidate get from her other texts."""
        random, ratios = Random(0), []
        able = [texts for texts in self.texts if len(texts) > 1]
        for texts in (random.sample(able, len(able)) * PROBES_EACH)[:PROBES]:
            shuffled = random.sample(texts, len(texts))
            probe = first_words_of(shuffled[:-1], words)
            portions = in_portions(shuffled[len(probe) :], self.portion_words)
            pairs = np.array([(0, 1 + n) for n in range(len(portions))])
            ratios.append(self._of_pairs([probe, *portions], pairs).mean())
        return np.array(ratios)

    def _score_left_out(self, words: int) -> NDArray[np.float64]:
        """The ratios that so many words of one candidate get from each of the others."""
        random, able = Random(0), np.flatnonzero(self.words >= words).tolist()
        if not able or len(self.names) < 2:
            return np.empty((0, 1))
        owners = np.resize(random.sample(able, len(able)), min(PROBES, PROBES_EACH * len(able)))
        shuffled = (random.sample(self.texts[row], len(self.texts[row])) for row in owners)
        ratios = self._llr([first_words_of(texts, words) for texts in shuffled])
        others = np.arange(len(self.names)) != owners[:, None]
        return np.reshape(ratios[others], (len(owners), -1))

    def _non_targets(self, words: int) -> list[NonTargets]:
        """With few candidates, the different-author trials of the calibration count as well."""
        ratios, found = self._left_out(_probe_words(words)), []
        if len(ratios):
            found.append(NonTargets(ratios.max(axis=1), 1, "texts of candidates, left out in turn"))
        if len(ratios) < PROBES_EACH * FEWEST_CANDIDATES:
            stored, shorter = self.calibration.strangers, min(words, self.portion_words)
            nearest = np.array(stored[min(stored, key=lambda n: abs(math.log(int(n) / shorter)))])
            if len(ratios):  # texts of another kind can all look alike to the model
                nearest += max(0, np.median(ratios) - np.median(nearest))
            found.append(NonTargets(nearest, len(self.names), "pairs from the model's calibration"))
        return found

    def attribute(self, side: Side, rate: float, listed: int) -> dict[str, Any]:
        calibration, llr = self.calibration, self._llr([side])[0]
        unlike = [
            *verdicts.unfamiliar(side, "The text", calibration),
            *verdicts.population_warnings(self.among_them),
        ]
        best = [side, self.texts[int(llr.argmax())]]
        if (
            not unlike
            and calibration.in_doubt(
                self.model,
                best,
                verdicts.ONE_PAIR,
                *calibration.weigh(self.model, best, verdicts.ONE_PAIR),
            )[0]
        ):
            unlike = [verdicts.IN_DOUBT]
        warnings = [
            *verdicts.too_short(side, "The text", calibration),
            *verdicts.model_warnings(calibration),
        ]
        non_targets = self._non_targets(words_in(side))
        targets = self._targets(_probe_words(words_in(side)))
        answer = open_answer(
            self.known,
            llr,
            calibration.line.bound,
            non_targets,
            targets,
            rate,
            listed,
            unlike,
            warnings,
        )
        return answer | {
            "words": words_in(side),
            "population": verdicts.assumed_population(calibration),
            "validation": None,
        }


class CandidatesOnReference:
    """A candidate's score is the mean over equal portions of her text."""

    def __init__(self, reference: Reference, known: Mapping[str, Side]) -> None:
        self.reference, self.known, population = reference, known, reference.population
        words = portion_words(known)
        self.portions = [in_portions(texts, words) for texts in known.values()]
        namesakes = {
            n
            for n, member in enumerate(population.members)
            if member.name in known and member.same is None
        }
        self.parties = namesakes | population.holding_copies(
            text for texts in known.values() for text in texts
        )

    def attribute(self, side: Side, rate: float, listed: int) -> dict[str, Any]:
        left_out = frozenset(self.parties | self.reference.population.holding_copies(side))
        known = [portions[0] for portions in self.portions]
        scales = [self.reference.for_shapes(texts, side, left_out) for texts in known]
        scores = [
            float(scale.scores(portions, [side] * len(portions), keep=True).mean())
            for scale, portions in zip(scales, self.portions, strict=True)
        ]
        llr = np.array(
            [scale.unbounded(score) for scale, score in zip(scales, scores, strict=True)]
        )
        trials = pd.concat(scale.validated for scale in dict.fromkeys(scales))
        ratios = trials["unbounded"][~trials["same"]].to_numpy()
        non_targets = [NonTargets(ratios, len(known), "different-author trials of the reference")]
        scale, texts = scales[best := int(llr.argmax())], known[best]
        validation, words = scale.validation(scores[best]), [words_in(texts), words_in(side)]
        unlike = [verdicts.FOREIGN] * scale.is_foreign(texts, side)
        warnings = [
            *verdicts.too_short(side, "The text"),
            *verdicts.reference_warnings(scale, validation, words),
        ]
        targets = trials["unbounded"][trials["same"]].to_numpy()
        answer = open_answer(
            self.known, llr, scale.bound, non_targets, targets, rate, listed, unlike, warnings
        )
        return answer | {
            "words": words[1],
            "population": verdicts.given_population(scale),
            "validation": validation,
        }


def without_copies(
    known: Mapping[str, Side], questioned: Sequence[Side]
) -> tuple[dict[str, list[str]], list[list[str]]]:
    """The known texts less the questioned ones, and under whom each of those was filed.

    Such a copy would win for whoever holds it, be that only a folder of disputed texts.
    """
    filed = [(name, text) for name, texts in known.items() for text in texts]
    finder = CopyFinder(text for side in questioned for text in side)
    owners = [number for number, side in enumerate(questioned) for _ in side]
    kept: dict[str, list[str]] = {}
    holders: list[dict[str, None]] = [{} for _ in questioned]
    for name, text in filed:
        for position in (copied := finder.copies_of(text)):
            holders[owners[position]][name] = None
        if not copied:
            kept.setdefault(name, []).append(text)
    if not kept:
        raise IdiolectError("Every known text is one of the questioned ones.")
    return kept, [*map(list, holders)]


def credited(answer: dict[str, Any], holders: list[str]) -> dict[str, Any]:
    """If style names nobody, a text keeps the one author that the known corpus gives it."""
    if not holders:
        return answer | {"filed_under": []}
    warning = (
        f"The text is itself among the known texts, under {', '.join(holders)}. That copy was "
        "left out of the ratios."
    )
    author = answer["author"]
    if author is None and len(holders) == 1:
        author, warning = (
            holders[0],
            f"{warning} The name comes from that label, and not from style.",
        )
    return answer | {
        "author": author,
        "filed_under": holders,
        "warnings": [*answer["warnings"], warning],
    }
