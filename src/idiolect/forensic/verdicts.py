"""Whether two sides have one author: a likelihood ratio, in words too, with its warnings."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from idiolect.evaluation.calibration import Calibration, Values
from idiolect.evaluation.sides import Side, compare, side_vectors, words_in
from idiolect.forensic.explanation import word_effects
from idiolect.forensic.population import PASSAGE_WORDS, passages
from idiolect.forensic.reference import Scale

# The upper end of each step, as in the ENFSI guideline of 2015.
SCALE = {2: "no", 10: "weak", 100: "moderate", 1000: "moderately strong", 10_000: "strong"}
FEWEST_WORDS, FEWEST_AUTHORS = 50, 50
MOST_MISLEADING, UNINFORMATIVE_CLLR = 0.6, 0.95
NOT_GRADED = (
    "not graded, as the population may not fit these texts; give one that does with --reference"
)
IN_DOUBT = (
    "These texts may be unlike the training corpus: the ratio rests on spacing or on words that "
    "are rare there, which different writers of another register would share too. Use --reference."
)
FOREIGN = (
    "These texts are unlike the reference. Give --reference other writers' texts of this kind."
)
SHARED = f"A and B share {PASSAGE_WORDS} words in a row. A copy is not a style."
ONE_PAIR = np.array([[0, 1]])


@dataclass(frozen=True)
class Verdict:
    score: float
    likelihood_ratio: float | None  # above 1 speaks for one author; None without a calibration
    log10_lr: float | None
    probability: float | None  # of one author, if that and two were equally likely beforehand
    verbal: str
    words: list[int]
    warnings: list[str]
    evidence: list[dict[str, Any]]  # each word, its kind, and what it adds to `log10_lr`
    population: str = ""  # whom "different authors" means
    interval: list[float] | None = None  # of the ratio, with a reference
    validation: dict[str, Any] | None = None  # on the reference


def as_ratio(llr: float) -> float:
    """Rounded, so that a ratio at the bound of 10 is not above 10."""
    return float(f"{math.exp(llr):.12g}")


def in_words(llr: float) -> str:
    strength = next(
        (name for end, name in SCALE.items() if abs(llr) <= math.log(end) + 1e-9), "very strong"
    )
    claim = "the same author" if llr > 0 else "different authors"
    return "no support either way" if strength == "no" else f"{strength} support for {claim}"


def ratio(value: float) -> str:
    """To two digits: more would claim a precision that the evidence lacks."""
    return f"{float(f'{value:.2g}'):,g}" if value >= 1 else f"1/{ratio(1 / value)}"


def validation_in_words(validation: Mapping[str, Any]) -> str:
    unit = "authors" if "authors" in validation else "problems"
    trials = validation["different_author_trials"]
    text = (
        f"Validated on {validation[unit]} {unit}, in {validation['same_author_trials']:,} "
        f"same-author and {trials:,} different-author trials: Cllr is {validation['cllr']:.2f}."
    )
    if (share := validation.get("same_author_as_low")) is not None:
        text += f" A ratio this low comes up in {share:.1%} of the same-author trials."
    elif (share := validation.get("different_authors_reaching")) is not None:
        text += f" Different authors reach this ratio in {share:.1%} of their trials."
    if weights := validation.get("weights"):
        used = (f"{part} {weight:.0%}" for part, weight in weights.items() if weight >= 0.005)
        text += f" The trials chose these weights: {', '.join(used)}."
    unused = ", ".join(f"{count:,} {why}" for why, count in validation["left_out"].items())
    return f"{text} Left out: {unused}." if unused else text


def assumed_population(calibration: Calibration) -> str:
    return (
        f"This assumes writers and texts like those of the model's training corpus "
        f"({calibration.authors:,} calibration authors). For any others, use --reference."
    )


def given_population(scale: Scale) -> str:
    unit = "solved problems" if scale.reference.population.unit == "problems" else "authors"
    return (
        f"This assumes writers and texts like those of the reference ({len(scale.members)} {unit})."
    )


def too_short(side: Side, name: str, calibration: Calibration | None = None) -> Iterator[str]:
    fewest = max(FEWEST_WORDS, calibration.line.span[0] if calibration else 0)
    if (words := words_in(side)) < fewest:
        yield f"{name} is too short: it has {words} words, and {fewest} are the least to rely on."


def unfamiliar(side: Side, name: str, calibration: Calibration) -> Iterator[str]:
    if not (familiarity := calibration.familiarity).knows(side):
        yield (
            f"{name} is unlike the training corpus: {familiarity.share(side):.0%} of its words are "
            f"common there, where nearly every text has {familiarity.floor(side):.0%}. The "
            "calibration may not hold for it. Use --reference."
        )


def share_a_passage(a: Side, b: Side) -> bool:
    return bool(np.intersect1d(passages(" ".join(a)), passages(" ".join(b))).size)


def reference_warnings(
    scale: Scale, validation: dict[str, Any], words: Sequence[int]
) -> Iterator[str]:
    unit, count = scale.reference.population.unit, len(scale.members)
    if scale.left_out:
        yield (
            f"{len(scale.left_out)} of the reference's {unit} have a copy of a text of the case or "
            "take part in it, and were left out."
        )
    if count < FEWEST_AUTHORS:
        yield f"The reference has only {count} {unit}, so no ratio beyond {count} can be shown."
    if (cost := validation["cllr"]) > UNINFORMATIVE_CLLR:
        yield f"On this reference the model tells little: Cllr is {cost:.2f}, and guessing has 1."
    wanted = [
        min(count, shape.words)
        for count, shape in zip(sorted(words, reverse=True), scale.shapes, strict=True)
    ]
    if any(had < case / 2 for had, case in zip(validation["words"], wanted, strict=True)):
        yield (
            "The reference's writers have much less text than the case ({:,} and {:,} words a "
            "side), so its trials resemble the case only roughly.".format(*validation["words"])
        )


def model_warnings(calibration: Calibration) -> Iterator[str]:
    if calibration.authors < FEWEST_AUTHORS:
        yield f"The calibration rests on only {calibration.authors} authors."
    if calibration.cllr > UNINFORMATIVE_CLLR:
        yield f"This model tells little: its Cllr is {calibration.cllr:.2f}, and guessing has 1."


def population_warnings(non_targets: Values) -> Iterator[str]:
    """Given the llr between different authors of the user's own texts."""
    if len(non_targets) > 1 and (share := np.mean(non_targets > 0)) > MOST_MISLEADING:
        yield (
            f"The ratios overstate here: {share:.0%} of pairs of different authors get one above "
            "1. The model takes what these texts share for style. Use --reference."
        )


def _verdict(
    score: float, llr: float, a: Side, b: Side, unlike: list[str], others: list[str]
) -> Verdict:
    """`unlike` are the warnings that the population does not fit, which come first."""
    ratio = as_ratio(llr)
    verbal = NOT_GRADED if unlike else in_words(llr)
    words = [words_in(a), words_in(b)]
    return Verdict(
        score, ratio, llr / math.log(10), ratio / (1 + ratio), verbal, words, unlike + others, []
    )


def _text_warnings(a: Side, b: Side, calibration: Calibration | None) -> list[str]:
    short = [*too_short(a, "A", calibration), *too_short(b, "B", calibration)]
    return short + [SHARED] * share_a_passage(a, b)


def judge(model: Any, calibration: Calibration | None, a: Side, b: Side) -> Verdict:
    """By the model's own calibration."""
    warnings = _text_warnings(a, b, calibration)
    if calibration is None:
        score, words = float(compare(model, [a, b], ONE_PAIR)[0]), [words_in(a), words_in(b)]
        warnings.append(
            "This model has no calibration, so its score is no evidence. Use --reference."
        )
        return Verdict(score, None, None, None, "not calibrated", words, warnings, [])
    scores, llr = calibration.weigh(model, [a, b], ONE_PAIR)
    unlike = [*unfamiliar(a, "A", calibration), *unfamiliar(b, "B", calibration)]
    # A copied passage explains a high ratio better than a register does.
    if not unlike and SHARED not in warnings:
        unlike = [IN_DOUBT] * int(calibration.in_doubt(model, [a, b], ONE_PAIR, scores, llr)[0])
    bounded, warnings = (
        float(calibration.line.bounded(llr[0])),
        [*warnings, *model_warnings(calibration)],
    )
    verdict = _verdict(float(scores[0]), bounded, a, b, unlike, warnings)
    return replace(verdict, population=assumed_population(calibration))


def judge_on_reference(scale: Scale, a: Side, b: Side) -> Verdict:
    score = float(scale.scores([a], [b])[0])
    validation = scale.validation(score)
    warnings = [
        *_text_warnings(a, b, None),
        *reference_warnings(scale, validation, [words_in(a), words_in(b)]),
    ]
    llr = float(scale.bounded(scale.unbounded(score)))
    return replace(
        _verdict(score, llr, a, b, [FOREIGN] * scale.is_foreign(a, b), warnings),
        population=given_population(scale),
        interval=[*map(as_ratio, scale.interval(score))],
        validation=validation,
    )


def explained(
    model: Any, calibration: Calibration, a: Side, b: Side, function_words: Collection[str]
) -> list[dict[str, Any]]:
    words = np.array([words_in(a), words_in(b)])

    def llr(first: Sequence[Side], second: Sequence[Side]) -> Values:
        """At the case's own length, so that only the missing word moves the ratio."""
        sides, pairs = [*first, *second], np.arange(2 * len(first)).reshape(2, -1).T
        if calibration.neighbours:
            return calibration.of_vectors(
                side_vectors(model, sides), words.repeat(len(first)), pairs
            )
        return np.asarray(calibration.line.unbounded(compare(model, sides, pairs), *words))

    return word_effects(a, b, llr, function_words, calibration.familiarity.common)


def explained_on_reference(
    scale: Scale, a: Side, b: Side, function_words: Collection[str]
) -> list[dict[str, Any]]:
    def llr(first: Sequence[Side], second: Sequence[Side]) -> Values:
        return np.asarray(scale.unbounded(scale.scores(first, second)))

    # In pieces already, or taking a word out would move every later cut.
    pieces = scale.in_pieces(a), scale.in_pieces(b)
    unrelated = [pair if scale.longer_first(*pieces) else pair[::-1] for pair in scale.unrelated()]
    return word_effects(*pieces, llr, function_words, scale.reference.familiarity.common, unrelated)
