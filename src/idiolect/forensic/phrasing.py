"""How strange a text's pairs of neighbouring words are to a reference's authors."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import pairwise

from idiolect.corpus.words import WORD_OR_MARK, first_words
from idiolect.evaluation.sides import Side

WORDS_READ = 3000


def _word_pairs(side: Side) -> list[tuple[str, str]]:
    return [*pairwise(WORD_OR_MARK.findall(first_words(" ".join(side), WORDS_READ).lower()))]


class Phrasing:
    def __init__(self, authors: Sequence[Side]) -> None:
        self.used = [set(_word_pairs(texts)) for texts in authors]
        self.users = Counter(pair for pairs in self.used for pair in pairs)

    def rarity(self, side: Side, left_out: Collection[int]) -> float:
        """The mean log of one over the share of authors who use a pair, smoothed by one author."""
        unheard, pairs = [self.used[author] for author in left_out], _word_pairs(side)
        users = [self.users[pair] - sum(pair in own for own in unheard) for pair in pairs]
        authors = len(self.used) - len(unheard)
        return sum(math.log((authors + 1) / (n + 1)) for n in users) / max(1, len(pairs))
