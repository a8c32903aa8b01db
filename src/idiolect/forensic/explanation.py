"""Which words and marks move a ratio, and which of those are style and not topic."""

import math
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from typing import Any

from idiolect.corpus.words import WORD, WORD_OR_MARK, in_pieces
from idiolect.evaluation.sides import Side
from idiolect.forensic.evidence import Weight
from idiolect.forensic.scorers import PIECE_WORDS

TRIED, SHOWN = {"style": 90, "topic": 30}, {"style": 16, "topic": 6}
ENGLISH_SHARE = 0.25  # of a text's words are function words, at least
COMMONEST = (
    100  # in another language, so many of the population's words count as its function words
)
UNRELATED = 4  # pairs of different authors
INFORMAL = {"u", "ur", "ya", "gonna", "wanna", "gotta", "kinda", "cuz", "coz", "tho", "thru", "lol"}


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


def is_english(texts: Sequence[str], function_words: Collection[str]) -> bool:
    words = WORD.findall(" ".join(texts).lower())
    return sum(word in function_words for word in words) >= ENGLISH_SHARE * max(1, len(words))


def word_effects(weight: Weight, function_words: Collection[str]) -> list[dict[str, Any]]:
    """How far the ratio moves when a word or a mark is taken from both sides. Style comes first.

    Two sides that both lack a common word look alike, whoever wrote them. So what the same removal
    does to a reference's different-author trials is subtracted.
    """
    if (basis := weight.basis) is None or weight.llr is None:
        return []
    a, b, _ = weight.case
    grammatical = set(basis.common_words[:COMMONEST])
    if is_english([*a, *b], function_words):
        grammatical = {
            *function_words,
            *(word.replace("'", "") for word in function_words),
            *INFORMAL,
        }
    counts = [Counter(WORD_OR_MARK.findall(" ".join(side))) for side in (a, b)]
    tried: dict[str, list[str]] = {kind: [] for kind in TRIED}
    for word, _ in (counts[0] + counts[1]).most_common():
        is_style = word.lower().replace("\u2019", "'") in grammatical or not WORD.match(word)
        if len(tried[kind := "style" if is_style else "topic"]) < TRIED[kind]:
            tried[kind].append(word)
    words = [word for kind in tried for word in tried[kind]]

    @cache
    def versions(*texts: str) -> list[Side]:
        # In pieces already, or taking a word out would move every later cut.
        side = [piece for text in texts for piece in in_pieces(text, PIECE_WORDS)]
        return [side, *(_without(side, word) for word in words)]

    cases = [weight.case.longer_first()[:2]]
    if (trials := basis.trials) is not None:
        others = trials[~trials["same"]].drop_duplicates("second")[:UNRELATED]
        cases += zip(others["a"], others["b"], strict=True)
    first, second = ([side for case in cases for side in versions(*case[end])] for end in (0, 1))
    ratios = basis.scores(first, second)[1].reshape(len(cases), -1) / math.log(10)
    moved, *usual = ratios[:, :1] - ratios[:, 1:]
    effects = dict(zip(words, (moved - sum(usual) / max(1, len(usual))).tolist(), strict=True))
    return [
        {
            "word": word,
            "kind": kind,
            "log10_lr": effects[word],
            "counts": [side[word] for side in counts],
        }
        for kind, found in tried.items()
        for word in sorted(found, key=lambda word: -abs(effects[word]))[: SHOWN[kind]]
    ]
