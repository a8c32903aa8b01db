"""The constructions and spellings that two sides share and few other writers use, and those in
which the sides differ: what a linguist would cite. None of this enters a ratio."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import scipy

from idiolect.corpus.words import WORD, WORD_OR_MARK, count_words, first_words
from idiolect.evaluation.sides import Side

# Of all the population's writers together, and of each at least.
WORDS_READ, WORDS_EACH = 600_000, 3000
COMMON, LONGEST = 300, 3  # words that a construction may have, and its tokens
RARE_SHARE, CHANCE = 0.1, 0.05  # of the writers have a rare habit; of a difference, to list it
USUAL_TIMES = 3  # as many writers use a word's usual spelling as a variant of it
CONSTRUCTION, SPELLING, RARE_WORD = "construction", "spelling", "rare word"
SHOWN = {CONSTRUCTION: 8, SPELLING: 5, RARE_WORD: 4}


class Habit(NamedTuple):
    written: str
    kind: str
    uses: tuple[int, int]  # by each side
    rates: tuple[float, float, float]  # per thousand words: of each side, and of the other writers
    others: float  # the share of the other writers who have it
    usual_spelling: str


def _letters(word: str) -> str:
    """What is left of a word without case, accents, apostrophes and doubled letters."""
    bare = "".join(c for c in unicodedata.normalize("NFD", word.casefold()) if c.isalnum())
    return re.sub(r"(.)\1+", r"\1", bare)


def _without_overlaps(habits: Iterable[Habit]) -> list[Habit]:
    """The first few of each kind. One that is part of an earlier one, or holds it, adds nothing."""
    kept, tokens = list[Habit](), list[str]()
    for habit in habits:
        own = f" {' '.join(WORD_OR_MARK.findall(habit.written))} "
        has_room = sum(other.kind == habit.kind for other in kept) < SHOWN[habit.kind]
        if has_room and not any(own in other or other in own for other in tokens):
            kept.append(habit)
            tokens.append(own)
    return kept


class Habits:
    """A construction is a run of up to three marks and common words, so no name is one."""

    def __init__(self, writers: Sequence[Side]) -> None:
        self.words_each = max(WORDS_EACH, WORDS_READ // len(writers))
        texts = [first_words("\n".join(own), self.words_each) for own in writers]
        self.writers, self.words = len(texts), [*map(count_words, texts)]
        using = Counter(word for text in texts for word in sorted({*WORD.findall(text.lower())}))
        often = Counter(word for text in texts for word in WORD.findall(text.lower()))
        # In a small corpus, a name that two writers share could be among the commonest words.
        spread = [word for word, count in using.items() if count >= min(3, len(texts))]
        self.common = {*sorted(spread, key=lambda word: (-using[word], -often[word]))[:COMMON]}
        self.having, self.uses = Counter[str](), Counter[str]()
        for own in map(self._counted, texts):
            self.having.update(own.keys())
            self.uses.update(own)
        words = (word for word, _ in reversed(self.having.most_common()) if WORD.fullmatch(word))
        self.usual = {_letters(word): word for word in words}

    def _counted(self, text: str) -> Counter[str]:
        found, run = Counter[str](), list[int]()
        for token in WORD_OR_MARK.finditer(text):
            if token[0].lower() in self.common or not WORD.match(token[0]):
                run = [*run[1 - LONGEST :], token.start()]
                found.update(w for start in run if "\n" not in (w := text[start : token.end()]))
            else:
                run = []
                found[token[0]] += 1
        return found

    def _kind(self, written: str) -> tuple[str | None, str]:
        """With its usual spelling. It has no kind if it may be a name or is a number."""
        if not WORD.fullmatch(written):
            return CONSTRUCTION, ""
        usual = self.usual.get(_letters(written), written)
        is_variant = self.having[usual] >= USUAL_TIMES * max(1, self.having[written])
        if is_variant and not written.isdigit() and written != usual.capitalize():
            return SPELLING, usual
        if written.lower() in self.common:
            return CONSTRUCTION, ""
        return RARE_WORD if written.islower() and len(written) > 1 else None, ""

    def is_plain(self, habit: Habit) -> bool:
        """Whether it has only common words, however they are spelt."""
        return habit.kind == CONSTRUCTION or habit.usual_spelling.lower() in self.common

    def _habits(self, a: Side, b: Side, shared: bool, are_writers: bool) -> list[Habit]:
        """Those of both sides, or else of either. `are_writers` takes the two out of the others."""
        first, second = (self._counted("\n".join(side)) for side in (a, b))
        words = [max(1, count_words("\n".join(side))) for side in (a, b)]
        others, found = max(1, self.writers - 2 * are_writers), []
        for written in sorted(first.keys() & second.keys() if shared else first | second):
            uses, (kind, usual) = (first[written], second[written]), self._kind(written)
            having = max(0, self.having[written] - are_writers * sum(map(bool, uses)))
            elsewhere = max(having, self.uses[written] - are_writers * sum(uses)) * bool(having)
            rates = 1000 * np.array([*uses, elsewhere]) / [*words, max(1, sum(self.words))]
            if kind:
                found.append(Habit(written, kind, uses, (*rates.tolist(),), having / others, usual))
        return found

    def rare_in_both(self, a: Side, b: Side, are_writers: bool = False) -> list[Habit]:
        """The least likely to be chance come first."""

        def surprise(habit: Habit) -> float:
            """Of the side in which it is less so. The half keeps a rate of nothing above zero."""
            times = np.array(habit.rates[:2]) / (habit.rates[2] + 500 / max(1, sum(self.words)))
            return float(
                np.min(np.array(habit.uses) * (np.log(times) - 1 + 1 / times) * (times > 1))
            )

        rare = [h for h in self._habits(a, b, True, are_writers) if h.others <= RARE_SHARE]
        ranked = sorted((-surprise(h), -sum(h.uses), -len(h.written), h) for h in rare)
        return [habit for least, *_, habit in ranked if least < 0]

    def shared(self, a: Side, b: Side, are_writers: bool = False) -> list[Habit]:
        return _without_overlaps(self.rare_in_both(a, b, are_writers))

    def differing(self, a: Side, b: Side) -> list[Habit]:
        """By a binomial test of whether its uses are divided as the two sides' words are."""
        habits = [h for h in self._habits(a, b, False, False) if h.kind != RARE_WORD]
        first, second = np.array([habit.uses for habit in habits]).reshape(-1, 2).T
        words = [max(1, count_words("\n".join(side))) for side in (a, b)]
        division = scipy.stats.binom(first + second, words[0] / sum(words))
        chances = 2 * np.minimum(division.cdf(first), division.sf(first - 1))
        order = np.argsort(chances, kind="stable")
        return _without_overlaps(habits[row] for row in order if chances[row] < CHANCE)
