"""The answer to whether two sides have one author: in figures, in words, and for PAN."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from idiolect.evaluation.pan import ABSTAINS
from idiolect.evaluation.sides import words_in
from idiolect.forensic.cautions import Caution
from idiolect.forensic.evidence import Weight
from idiolect.forensic.explanation import Explanation
from idiolect.forensic.scorers import AnyMethod
from idiolect.methods.comparing import Untrained

# The upper end of each step, as in the ENFSI guideline of 2015.
SUPPORT = {2: "no", 10: "weak", 100: "moderate", 1000: "moderately strong", 10_000: "strong"}
NO_RATIO = "no ratio can be given"
TOO_CLOSE = 1.5  # a ratio, or its inverse


@dataclass(frozen=True)
class Verdict:
    score: float | None
    likelihood_ratio: float | None  # above 1 speaks for one author; None if the data support none
    log10_lr: float | None
    probability: float | None  # of one author, if that and two were equally likely beforehand
    verbal: str
    words: list[int]
    warnings: list[str]  # with no ratio, the first says why
    cautions: list[Caution]  # the same, each as its kind and its figures
    evidence: list[dict[str, Any]]  # each word, its kind, and what it adds to `log10_lr`
    population: str = ""  # whom "different authors" means
    interval: list[float] | None = None  # of the ratio, with a reference
    validation: dict[str, Any] | None = None  # on the reference
    # What `evidence` does not list. The two together add up to `log10_lr`.
    other_evidence: dict[str, float] = field(default_factory=dict)

    @staticmethod
    def of(weight: Weight, explanation: Explanation | None) -> Verdict:
        llr, basis, ratio = weight.llr, weight.basis, as_ratio(weight.llr)
        ends = basis.interval(weight.case.longer_first()) if basis and ratio else None
        return Verdict(
            weight.score,
            ratio,
            None if llr is None else llr / math.log(10),
            ratio and ratio / (1 + ratio),
            in_words(llr),
            [*map(words_in, weight.case[:2])],
            [*map(str, weight.cautions)],
            weight.cautions,
            explanation.items if explanation else [],
            basis.population if basis else "",
            [min(ratio, math.exp(ends[0])), max(ratio, math.exp(ends[1]))]
            if ends and ratio
            else None,
            basis.validation(llr) if basis else None,
            explanation.rest if explanation else {},
        )


def as_ratio(llr: float | None) -> float | None:
    """Rounded, so that a ratio at the bound of 10 is not above 10."""
    return None if llr is None else float(f"{math.exp(llr):.12g}")


def pan_value(weight: Weight, method: AnyMethod) -> float:
    """The probability of one author, at even odds. Where the ratio says next to nothing, a method
    that needs no training abstains, as PAN's measures intend."""
    llr = weight.llr
    if llr is None or (isinstance(method, Untrained) and abs(llr) < math.log(TOO_CLOSE)):
        return ABSTAINS
    return 1 / (1 + math.exp(-llr))


def in_words(llr: float | None) -> str:
    if llr is None:
        return NO_RATIO
    strength = next(
        (name for end, name in SUPPORT.items() if abs(llr) <= math.log(end) + 1e-9), "very strong"
    )
    claim = "the same author" if llr > 0 else "different authors"
    return "no support either way" if strength == "no" else f"{strength} support for {claim}"


def ratio(value: float) -> str:
    """To two digits: more would claim a precision that the evidence lacks."""
    return f"{float(f'{value:.2g}'):,g}" if value >= 1 else f"1/{ratio(1 / value)}"


def rate_in_words(share: float, trials: int, most: float) -> str:
    """Never a bare percentage, which a few writers' trials could not support."""
    return (
        f"{round(share * trials):,} of {trials:,} trials. Counted by writer, the true rate may be "
        f"up to {math.ceil(100 * most)}% (with 95% confidence)."
    )


def validation_in_words(validation: Mapping[str, Any]) -> str:
    unit = "authors" if "authors" in validation else "problems"
    same, different = validation["same_author_trials"], validation["different_author_trials"]
    text = (
        f"Validated on {validation[unit]} {unit}, in {same:,} same-author and {different:,} "
        f"different-author trials: Cllr is {validation['cllr']:.2f}."
    )
    most = validation.get("misleading_at_most", 1)
    if (share := validation.get("same_author_as_low")) is not None:
        text += f" One author's texts get a ratio this low in {rate_in_words(share, same, most)}"
    elif (share := validation.get("different_authors_reaching")) is not None:
        text += f" Different authors reach this ratio in {rate_in_words(share, different, most)}"
    if weights := validation.get("weights"):
        used = (f"{part} {weight:.0%}" for part, weight in weights.items() if weight >= 0.005)
        text += f" The trials chose these weights: {', '.join(used)}."
    unused = ", ".join(f"{count:,} {why}" for why, count in validation["left_out"].items())
    return f"{text} Left out: {unused}." if unused else text
