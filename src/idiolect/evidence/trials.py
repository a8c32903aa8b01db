"""Comparisons with a known answer, for many amounts of text, by authors that no model saw."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from random import Random

import pandas as pd

from idiolect.corpus.words import first_words
from idiolect.errors import Unsupported
from idiolect.evidence.comparing import Side, words_in

AMOUNTS = (25, 50, 100, 200, 400, 800, 1600)  # words a side
FOLDS, FEWEST_AUTHORS = 2, 8


@dataclass(frozen=True)
class _Half:
    author: str
    domain: object  # of its first text
    sides: dict[int, int]  # for each amount that it reaches, a position in the list of sides


def first_words_of(texts: Iterable[str], words: int) -> list[str]:
    side: list[str] = []
    for text in texts:
        if words <= 0:
            break
        side.append(first_words(text, words))
        words -= len(text.split())
    return side


def _halves(texts: pd.DataFrame, sides: list[Side], random: Random) -> list[_Half]:
    """A thread or a document lies on one side only, or the trials would match topics."""
    contexts = texts["thread"].fillna(texts["document"]).fillna(texts["text_id"].astype(str))
    order = random.sample(distinct := sorted(set(contexts)), len(distinct))
    turns = contexts.map({context: turn for turn, context in enumerate(order)})
    halves = []
    for _, own in texts.assign(turn=turns).sort_values(["turn", "text_id"]).groupby(turns % 2):
        words, places = words_in(own["text"].tolist()), {}
        for amount in (amount for amount in AMOUNTS if amount <= words):
            places[amount] = len(sides)
            sides.append(first_words_of(own["text"], amount))
        halves.append(_Half(own["author"].iloc[0], own["domain"].fillna("").iloc[0], places))
    return [half for half in halves if half.sides]


def _trials(
    authors: list[list[_Half]], random: Random
) -> Iterator[tuple[int, int, int, int, bool]]:
    """Each has a twin with a stranger's side of the same amount, from the same domain if any is."""
    pools: dict[tuple[int, object], list[_Half]] = defaultdict(list)
    for half in (half for halves in authors for half in halves):
        for amount in half.sides:
            pools[amount, half.domain].append(half)
            pools[amount, None].append(half)
    for first, second in authors:
        for a in first.sides:
            for b in sorted({a, random.choice(list(second.sides))} & set(second.sides)):
                near = pools[b, second.domain][:500], pools[b, None][:500]
                others = ([half for half in pool if half.author != first.author] for pool in near)
                if strangers := next(filter(None, others), None):
                    yield first.sides[a], second.sides[b], a, b, True
                    yield first.sides[a], random.choice(strangers).sides[b], a, b, False


def draw_trials(
    texts: pd.DataFrame, max_authors: int, seed: int
) -> tuple[list[Side], pd.DataFrame, int]:
    """The sides, the trials and the number of authors. No trial joins two folds."""
    random, sides, authors = Random(seed), list[Side](), list[list[_Half]]()
    rows_of = texts.groupby("author").indices
    for author in random.sample(sorted(rows_of), len(rows_of)):
        if len(authors) < max_authors:
            halves = _halves(texts.iloc[rows_of[author]], sides, random)
            authors += [halves] * (len(halves) == 2)
    if len(authors) < FEWEST_AUTHORS:
        raise Unsupported(
            f"{len(authors)} test authors have {AMOUNTS[0]} words in each of two threads or "
            f"documents, of {FEWEST_AUTHORS} needed"
        )
    rows = [(*own, fold) for fold in range(FOLDS) for own in _trials(authors[fold::FOLDS], random)]
    columns = ["a", "b", "words_a", "words_b", "same", "fold"]
    return sides, pd.DataFrame(rows, columns=columns), len(authors)
