"""Whether two sides have one author: a likelihood ratio, in words too, with its warnings."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from idiolect.corpus.words import WORD_OR_MARK
from idiolect.evaluation.calibration import Calibration
from idiolect.evaluation.sides import Side, compare, words_in

# The upper end of each step, as in the ENFSI guideline of 2015.
SCALE = {2: "no", 10: "weak", 100: "moderate", 1000: "moderately strong", 10_000: "strong"}
FEWEST_WORDS, FEWEST_AUTHORS, PASSAGE_WORDS = 50, 50, 10
MOST_MISLEADING = 0.6
WORDS_TRIED, WORDS_SHOWN = 120, 8


@dataclass(frozen=True)
class Verdict:
    score: float
    likelihood_ratio: float | None  # above 1 speaks for one author; None without a calibration
    log10_lr: float | None
    probability: float | None  # of one author, if that and two were equally likely beforehand
    verbal: str
    words: list[int]
    warnings: list[str]
    evidence: list[dict[str, Any]]  # each word, and what it adds to `log10_lr`


def in_words(llr: float) -> str:
    strength = next(
        (name for end, name in SCALE.items() if abs(llr) < math.log(end)), "very strong"
    )
    claim = "the same author" if llr > 0 else "different authors"
    return "no support either way" if strength == "no" else f"{strength} support for {claim}"


def side_warnings(side: Side, name: str, calibration: Calibration | None) -> Iterator[str]:
    fewest = max(FEWEST_WORDS, calibration.line.span[0] if calibration else 0)
    if (words := words_in(side)) < fewest:
        yield f"{name} is too short: it has {words} words, and {fewest} are the least to rely on."
    if calibration is None:
        return
    share, floor = calibration.familiarity.share(side), calibration.familiarity.floor(side)
    if share < floor or not share:
        yield (
            f"{name} is unlike the training corpus: {share:.0%} of its words are common there, "
            f"where nearly every text has {floor:.0%}. The calibration may not hold for it."
        )


def model_warnings(calibration: Calibration) -> Iterator[str]:
    if calibration.authors < FEWEST_AUTHORS:
        yield f"The calibration rests on only {calibration.authors} authors."
    if calibration.cllr > 0.95:
        yield f"This model tells little: its Cllr is {calibration.cllr:.2f}, and guessing has 1."


def population_warnings(non_targets: NDArray[np.float64]) -> Iterator[str]:
    """Given the llr between different authors of the user's own texts."""
    if len(non_targets) > 1 and (share := np.mean(non_targets > 0)) > MOST_MISLEADING:
        yield (
            f"The ratios overstate here: {share:.0%} of pairs of different authors get one above "
            "1. The model takes what these texts share for style. Train it on texts of this kind."
        )


def _passages(side: Side) -> set[tuple[str, ...]]:
    words = " ".join(side).lower().split()
    return set(zip(*(words[start:] for start in range(PASSAGE_WORDS)), strict=False))


def _without(side: Side, word: str) -> list[str]:
    def kept(text: str) -> Iterator[str]:
        position = 0
        for found in WORD_OR_MARK.finditer(text):
            if found[0] == word:
                before = text[position : found.start()]
                yield before.removesuffix(" ") if word[0].isalnum() else before
                position = found.end()
        yield text[position:]

    return ["".join(kept(text)) for text in side]


def _evidence(model: Any, calibration: Calibration, a: Side, b: Side) -> list[dict[str, Any]]:
    """How far the ratio moves when one of the commonest words or marks is taken from both sides."""
    counts = [Counter(WORD_OR_MARK.findall(" ".join(side))) for side in (a, b)]
    tried = [word for word, _ in (counts[0] + counts[1]).most_common(WORDS_TRIED)]
    sides = [a, b, *(_without(side, word) for word in tried for side in (a, b))]
    scores = compare(model, sides, np.arange(len(sides)).reshape(-1, 2))
    whole, *lesser = calibration.line.unbounded(scores, words_in(a), words_in(b)) / math.log(10)
    found = [
        {
            "word": word,
            "log10_lr": float(whole - without),
            "counts": [side[word] for side in counts],
        }
        for word, without in zip(tried, lesser, strict=True)
    ]
    return sorted(found, key=lambda effect: -abs(effect["log10_lr"]))[: 2 * WORDS_SHOWN]


def judge(model: Any, calibration: Calibration | None, a: Side, b: Side, explain: bool) -> Verdict:
    score, words = float(compare(model, [a, b], np.array([[0, 1]]))[0]), [words_in(a), words_in(b)]
    warnings = [*side_warnings(a, "A", calibration), *side_warnings(b, "B", calibration)]
    if _passages(a) & _passages(b):
        warnings.append(f"A and B share {PASSAGE_WORDS} words in a row. A copy is not a style.")
    if calibration is None:
        warnings.append("This model has no calibration, so its score has no weight as evidence.")
        return Verdict(score, None, None, None, "not calibrated", words, warnings, [])
    llr = float(calibration.line.bounded(calibration.line.unbounded(score, *words)))
    ratio = math.exp(llr)
    return Verdict(
        score,
        ratio,
        llr / math.log(10),
        ratio / (1 + ratio),
        in_words(llr),
        words,
        [*warnings, *model_warnings(calibration)],
        _evidence(model, calibration, a, b) if explain else [],
    )
