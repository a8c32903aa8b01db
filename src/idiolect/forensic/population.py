"""A reference population: other writers in a case's register, or solved problems.

It gives pairs of sides that resemble a case, and finds the copies of a case's texts in itself.
"""

from __future__ import annotations

import math
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from random import Random
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from idiolect.corpus.words import WORD, count_words, first_words
from idiolect.evaluation.sides import Side, words_in
from idiolect.files import digest_of
from idiolect.text.normalisation import without_layout

PASSAGE_WORDS = 10
PLACE_VALUES = np.random.default_rng(0).integers(1 << 63, size=PASSAGE_WORDS, dtype=np.uint64) | 1
COPIED_SHARE = 0.5  # of the passages of the shorter of two texts
MOST_MEMBERS = 300
# What is used of one text and of one author. More would cost time and change little.
TEXT_WORDS, AUTHOR_WORDS = 5000, 20_000
SIDE_WORDS, SIDE_TEXTS = 3200, 16


def passages(text: str) -> NDArray[np.uint64]:
    """A number for each distinct run of ten words, whatever their case, layout and punctuation."""
    words = WORD.findall(without_layout(text).lower())
    if len(words) < PASSAGE_WORDS:
        return np.empty(0, np.uint64)
    hashes = np.fromiter(map(zlib.crc32, map(str.encode, words)), np.uint64, len(words))
    return np.unique(sliding_window_view(hashes, PASSAGE_WORDS) @ PLACE_VALUES)


class CopyFinder:
    """Which of many texts are copies of a text, or hold one, or are a part of it."""

    def __init__(self, texts: Iterable[str]) -> None:
        found = [*map(passages, texts)]
        self.sizes = np.array([*map(len, found)], np.int64)
        everything = np.concatenate([np.empty(0, np.uint64), *found])
        order = np.argsort(everything)
        self.passages, self.holders = (
            everything[order],
            np.repeat(np.arange(len(found)), self.sizes)[order],
        )

    def copies_of(self, text: str) -> list[int]:
        found = passages(text)
        starts, ends = self.passages.searchsorted(found), self.passages.searchsorted(found, "right")
        spans = zip(starts[starts < ends], ends[starts < ends], strict=True)
        shared = Counter(
            holder for start, end in spans for holder in self.holders[start:end].tolist()
        )
        return [
            holder
            for holder, count in shared.items()
            if count >= COPIED_SHARE * min(len(found), self.sizes[holder])
        ]


class Shape(NamedTuple):
    """How much text a side has. It is rounded, so that like cases share their trials."""

    words: int
    texts: int

    @staticmethod
    def of(side: Side) -> Shape:
        words = round(2 ** (round(2 * math.log2(max(8, words_in(side)))) / 2))
        texts = len(side) if len(side) <= 4 else 2 ** round(math.log2(len(side)))
        return Shape(min(words, SIDE_WORDS), min(texts, SIDE_TEXTS))


@dataclass(frozen=True)
class Member:
    """An author's texts by thread or document, or the two sides of a solved problem."""

    name: str
    groups: list[list[str]]
    same: bool | None = None  # a solved problem's answer

    @cached_property
    def texts(self) -> list[str]:
        return [text for group in self.groups for text in group]

    @cached_property
    def lengths(self) -> list[list[int]]:
        return [[*map(count_words, group)] for group in self.groups]

    @cached_property
    def seed(self) -> str:
        """From the texts alone, so that neither a name nor another member changes a draw."""
        return digest_of(self.groups)

    def draw(self, longer: Shape, shorter: Shape, number: int) -> tuple[list[str], list[str]]:
        """The texts from which two sides are cut. No thread or document lies on both sides."""
        if self.same is not None:
            first, second = sorted(self.groups, key=words_in, reverse=True)
            return first, second
        order = Random(f"{self.seed}{number}").sample(range(len(self.groups)), len(self.groups))
        # Texts that are long enough come first: several short ones show more of a writer than one.
        enough = 0.7 * shorter.words / shorter.texts
        order.sort(key=lambda group: max(self.lengths[group]) < enough)
        groups, words = (
            [self.groups[group] for group in order],
            [sum(self.lengths[group]) for group in order],
        )
        taken, most = 1, max(1, round(len(groups) * shorter.words / (shorter.words + longer.words)))
        while taken < most and (taken < shorter.texts or sum(words[:taken]) < shorter.words):
            taken += 1
        return _by_turns(groups[taken:]), _by_turns(groups[:taken])


def _by_turns(groups: list[list[str]]) -> list[str]:
    """Each group's first text, then each one's second, and so on."""
    turns = range(max(map(len, groups)))
    return [group[turn] for turn in turns for group in groups if turn < len(group)]


def _shortened(groups: Iterable[Sequence[str]]) -> list[list[str]]:
    kept: list[list[str]] = []
    words = 0
    for group in groups:
        if words >= AUTHOR_WORDS and len(kept) >= 2:
            break
        texts = [first_words(text, TEXT_WORDS) for text in group[:SIDE_TEXTS]]
        kept.append(texts)
        words += words_in(texts)
    return kept


def documents_by_author(texts: pd.DataFrame) -> dict[str, list[list[str]]]:
    """It takes the columns `author` and `text`, and `thread` and `document` if there are."""
    table = texts.reset_index(drop=True).reindex(columns=["author", "text", "thread", "document"])
    alone = pd.Series(table.index.map("\0{}".format), dtype=object)
    contexts = table["thread"].astype(object).fillna(table["document"].astype(object)).fillna(alone)
    by_author: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for author, context, text in zip(table["author"], contexts, table["text"], strict=True):
        by_author[str(author)][context].append(text)
    return {author: [*groups.values()] for author, groups in by_author.items()}


@dataclass(frozen=True)
class Population:
    members: list[Member]
    unit: str  # `authors` or `problems`
    unused: Mapping[str, int]  # how many were left out, by the reason

    @staticmethod
    def of_corpus(texts: pd.DataFrame) -> Population:
        by_author = documents_by_author(texts)
        able = {name: groups for name, groups in by_author.items() if len(groups) > 1}
        # By their texts, so that the order of a file's rows changes nothing.
        ordered = {
            name: sorted(map(sorted, groups), key=digest_of) for name, groups in able.items()
        }
        chosen = sorted(ordered, key=lambda name: digest_of(ordered[name][0]))[:MOST_MEMBERS]
        unused = {
            "with only one text, thread or document": len(by_author) - len(able),
            f"beyond the {MOST_MEMBERS} that are used": len(able) - len(chosen),
        }
        return Population(
            [Member(name, _shortened(ordered[name])) for name in chosen], "authors", unused
        )

    @staticmethod
    def of_problems(problems: Iterable[tuple[str, Side, Side, bool]]) -> Population:
        """Each is its name, its two sides, and whether they have one author."""
        given = list(problems)
        members = [
            Member(name, _shortened([a, b]), same)
            for name, a, b, same in given
            if words_in(a) and words_in(b)
        ]
        chosen = sorted(members, key=lambda member: member.seed)[: 4 * MOST_MEMBERS]
        unused = {
            "with an empty side": len(given) - len(members),
            f"beyond the {4 * MOST_MEMBERS:,} that are used": len(members) - len(chosen),
        }
        return Population(chosen, "problems", unused)

    def prepared(self, prepare: Callable[[list[str]], list[str]]) -> Population:
        """With every text treated as a case's are."""
        texts = iter(prepare([text for member in self.members for text in member.texts]))
        members = [
            replace(member, groups=[[next(texts) for _ in group] for group in member.groups])
            for member in self.members
        ]
        return replace(self, members=members)

    @cached_property
    def _finder(self) -> tuple[CopyFinder, list[int]]:
        owners = [number for number, member in enumerate(self.members) for _ in member.texts]
        return CopyFinder(text for member in self.members for text in member.texts), owners

    def holding_copies(self, texts: Iterable[str]) -> frozenset[int]:
        """The members that have a copy of one of these texts."""
        finder, owners = self._finder
        return frozenset(owners[position] for text in texts for position in finder.copies_of(text))
