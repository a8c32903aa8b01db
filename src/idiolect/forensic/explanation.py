"""A log ratio in parts that add up to it: what each word, mark and construction contributes."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from idiolect.corpus.words import WORD, WORD_OR_MARK, in_pieces
from idiolect.evaluation.sides import Side
from idiolect.forensic.concordance import occurrences, unmasked_words
from idiolect.forensic.evidence import Basis, Case, Weight
from idiolect.forensic.scorers import PIECE_WORDS
from idiolect.methods.terms import IN_NEITHER, UNDIVIDED

SHOWN = {"style": 16, "topic": 6}
TRIED = 150  # words and marks, for a model whose score is no sum
ENGLISH_SHARE = 0.25  # of a text's words are function words, at least
COMMONEST = 100  # words of the population, which stand for function words in another language
INFORMAL = {"u", "ur", "ya", "gonna", "wanna", "gotta", "kinda", "cuz", "coz", "tho", "thru", "lol"}
REST = {
    "style": "all other function words, marks and constructions, used or avoided",
    "topic": "all other words of the topic",
    UNDIVIDED: "what belongs to no single word",
    "caution": "the hedge and the bound, which keep the ratio cautious",
}


class Explanation(NamedTuple):
    """The items' `log10_lr` and the values of `rest` add up to log10 of the ratio."""

    items: list[dict[str, Any]]  # the largest parts: `word`, `kind`, `log10_lr` and `counts`
    rest: dict[str, float]


def is_english(texts: Sequence[str], function_words: Collection[str]) -> bool:
    words = WORD.findall(" ".join(texts).lower())
    return sum(word in function_words for word in words) >= ENGLISH_SHARE * max(1, len(words))


def _evenly(count: int, among: int) -> list[int]:
    return [(2 * turn + 1) * among // (2 * count) for turn in range(count)]


def _with_more(pieces: Side, word: str, more: int) -> list[str]:
    """With so many more uses of a word or mark, or fewer, spread evenly through the side."""
    found = [(n, token) for n, piece in enumerate(pieces) for token in WORD_OR_MARK.finditer(piece)]
    space, changed = " " * bool(WORD.match(word)), [*pieces]
    places = [(n, t) for n, t in found if (t[0] == word if more < 0 else WORD.match(t[0]))] or found
    for number, token in (places[n] for n in reversed(_evenly(abs(more), len(places)))):
        before, after = changed[number][: token.start()], changed[number][token.end() :]
        middle = f"{before}{token[0]}{space}{word}" if more > 0 else before.removesuffix(space)
        changed[number] = middle + after
    return changed


def _against_usual_rates(basis: Basis, case: Case, rates: Mapping[str, float]) -> pd.Series[float]:
    """For a model whose score is no sum: how far the log ratio falls when one side uses a word only
    as often as the population does. Each side's differences would add up to the whole of a cosine,
    so a word's part is the mean of its two."""
    # In pieces already, or one word more would move every later cut.
    sides = [[p for text in side for p in in_pieces(text, PIECE_WORDS)] for side in case[:2]]
    surpluses, standing_out = [], Counter[str]()
    counts = [Counter(WORD_OR_MARK.findall(" ".join(side))) for side in sides]
    for own in counts:
        usual = {word: rates.get(word, 0) * own.total() for word in counts[0] | counts[1]}
        surpluses.append({word: own[word] - count for word, count in usual.items()})
        for word, surplus in surpluses[-1].items():
            standing_out[word] += surplus**2 / (1 + usual[word])  # type: ignore[assignment]
    pairs, changes = [sides], []
    for word, _ in standing_out.most_common(TRIED):
        for end, surplus in enumerate(own[word] for own in surpluses):
            if steps := round(surplus):
                changed = _with_more(sides[end], word, -steps)
                pairs.append([changed, sides[1]] if end == 0 else [sides[0], changed])
                changes.append((word, surplus / steps / 2))
    llr = basis.scores(*zip(*pairs, strict=True))[1]
    parts = pd.Series((llr[0] - llr[1:]) * [share for _, share in changes], dtype=float)
    return parts.groupby([word for word, _ in changes]).sum()


def _grammatical(weight: Weight, basis: Basis, function_words: Collection[str]) -> set[str]:
    if not is_english([*weight.case.a, *weight.case.b], function_words):
        return set(basis.common_words[:COMMONEST])
    return {*function_words, *(word.replace("'", "") for word in function_words), *INFORMAL}


def explained(weight: Weight, function_words: Collection[str]) -> Explanation | None:
    """None where there is no ratio, or nothing is known of how the population writes."""
    if (basis := weight.basis) is None or weight.llr is None:
        return None
    if (parts := basis.terms(case := weight.case.longer_first())) is None:
        if not basis.rates:
            return None
        parts = _against_usual_rates(basis, case, basis.rates)
    parts, grammatical = parts / math.log(10), _grammatical(weight, basis, function_words)
    parts = parts.drop(UNDIVIDED, errors="ignore")
    rest = {UNDIVIDED: weight.if_fitting / math.log(10) - parts.sum()}
    rest["caution"] = (weight.llr - weight.if_fitting) / math.log(10)
    is_style = np.array([{*unmasked_words(name)} <= grammatical for name in parts.index], bool)
    items = []
    for kind, own in {"style": parts[is_style], "topic": parts[~is_style]}.items():
        sizes = own.drop(IN_NEITHER, errors="ignore").abs()
        largest = own[sizes[sizes > 1e-9].nlargest(SHOWN[kind]).index]
        rest[kind] = own.sum() - largest.sum()
        for name, part in largest.items():
            counts = [
                len(occurrences(str(name), side, basis.common_words)) for side in weight.case[:2]
            ]
            items.append({"word": name, "kind": kind, "log10_lr": part, "counts": counts})
    return Explanation(
        items, {REST[key]: float(rest[key]) for key in REST if abs(rest[key]) > 1e-9}
    )
