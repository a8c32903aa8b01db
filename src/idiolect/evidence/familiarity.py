"""Whether a text is like those on which a model was calibrated, by its share of common words."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from idiolect.corpus.words import WORD
from idiolect.evidence.comparing import Side, words_in

COMMON_WORDS, RAREST_SHARE = 200, 0.005


def _words(side: Side) -> list[str]:
    return WORD.findall(" ".join(side).lower())


@dataclass(frozen=True)
class Familiarity:
    common: list[str]
    amounts: list[int]
    floors: list[float]  # for each amount, the share that nearly all of the corpus's sides reach

    @classmethod
    def fit(cls, sides: Sequence[Side]) -> Familiarity:
        having = Counter(word for side in sides for word in dict.fromkeys(_words(side)))
        common = [word for word, _ in having.most_common(COMMON_WORDS)]
        unfitted, shares = cls(common, [], []), defaultdict(list)
        for side in sides:
            shares[words_in(side)].append(unfitted.share(side))
        floors = [float(np.quantile(shares[amount], RAREST_SHARE)) for amount in sorted(shares)]
        return cls(common, sorted(shares), floors)

    def share(self, side: Side) -> float:
        words, common = _words(side), set(self.common)
        return sum(word in common for word in words) / max(1, len(words))

    def floor(self, side: Side) -> float:
        return float(np.interp(words_in(side), self.amounts, self.floors))
