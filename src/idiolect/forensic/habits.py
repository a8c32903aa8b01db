"""What two accounts both write, and few of the others do."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from idiolect.corpus.words import WORD, WORD_OR_MARK, first_words, without_name
from idiolect.evaluation.sides import Side

SAMPLED, WORDS_READ, COMMON, LONGEST = 2000, 3000, 300, 3
RARE_SHARE, SHOWN = 0.1, 6


class Habit(NamedTuple):
    written: str
    uses: tuple[int, int]  # by each of the two
    others: float  # the share of the other accounts that have it


class Habits:
    """A habit is a run of up to three marks and common words, so no name or subject is one."""

    def __init__(self, accounts: Mapping[str, Side]) -> None:
        self.accounts, self.sample = accounts, {*[*accounts][:: 1 + len(accounts) // SAMPLED]}
        using = Counter(
            w for name in self.sample for w in {*WORD.findall(self._text(name).lower())}
        )
        self.common = {word for word, _ in using.most_common(COMMON)}
        self.having = Counter(habit for name in self.sample for habit in self._of(name))

    def _text(self, name: str) -> str:
        return without_name(first_words("\n".join(self.accounts[name]), WORDS_READ), name, "\n")

    def _of(self, name: str) -> Counter[str]:
        text, found, run = self._text(name), Counter[str](), list[int]()
        for token in WORD_OR_MARK.finditer(text):
            is_plain = token[0].lower() in self.common or not WORD.match(token[0])
            run = [*run[1 - LONGEST :], token.start()] if is_plain else []
            found.update(
                text[start : token.end()] for start in run if "\n" not in text[start : token.end()]
            )
        return found

    def shared(self, a: str, b: str) -> list[Habit]:
        """The rarest and the most used first."""
        first, second, own = self._of(a), self._of(b), len({a, b} & self.sample)
        habits = [
            Habit(w, (first[w], second[w]), max(0, self.having[w] - own) / (len(self.sample) - own))
            for w in first.keys() & second.keys()
        ]
        habits.sort(
            key=lambda h: ((h.others + 0.01) / (h.uses[0] * h.uses[1]), -len(h.written), h.written)
        )
        kept: list[Habit] = []
        for habit in (habit for habit in habits if habit.others <= RARE_SHARE):
            if not any(habit.written in k.written or k.written in habit.written for k in kept):
                kept.append(habit)
        return kept[:SHOWN]
