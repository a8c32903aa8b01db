"""Comparisons with a known answer, drawn from a population to be like a case."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from random import Random
from typing import NamedTuple

import numpy as np
import pandas as pd

from idiolect.corpus.words import count_words, first_words
from idiolect.evaluation.sides import Side, words_in
from idiolect.forensic.population import SIDES, Document, Member, Population
from idiolect.forensic.scorers import PIECE_WORDS, Effort

SIDE_WORDS, SIDE_TEXTS = 3200, 16  # at most


class Shape(NamedTuple):
    """How much text a side has, and of what genre. Rounded, so that like cases share trials."""

    words: int
    texts: int
    genre: str | None = None

    @staticmethod
    def of(side: Side, step: float, genre: str | None = None) -> Shape:
        words = round(100 * step ** round(math.log(max(8, words_in(side)) / 100, step)))
        texts = len(side) if len(side) <= 3 else 3 * 2 ** round(math.log2(len(side) / 3))
        return Shape(min(words, SIDE_WORDS), min(texts, SIDE_TEXTS), genre)


AS_THEY_ARE = Shape(1 << 30, 1 << 10)
Shapes = tuple[Shape, Shape]  # of the longer side and of the shorter


def _cut(documents: Sequence[Document], shape: Shape) -> list[Document]:
    """The shape's words, evenly from its number of documents, and from more if those run out."""
    lengths = np.array([count_words(document.text) for document in documents])
    needed = max(shape.texts, 1 + int(lengths.cumsum().searchsorted(0.8 * shape.words)))
    side, wanted = [], shape.words
    for turn, row in enumerate(order := np.argsort(lengths[:needed], kind="stable").tolist()):
        share = max(1, round(wanted / (len(order) - turn)))
        if share >= 2 * PIECE_WORDS:  # whole pieces, which other shapes have embedded already
            share = PIECE_WORDS * round(share / PIECE_WORDS)
        side.append(documents[row]._replace(text=first_words(documents[row].text, share)))
        wanted -= min(share, int(lengths[row]))
    return side


def can_give(member: Member, shapes: Shapes) -> bool:
    first, second = (shape.genre for shape in shapes)
    return len(member.in_domain(first)) > (first == second) and bool(member.in_domain(second))


def _draw(member: Member, shapes: Shapes, number: int) -> list[list[Document]]:
    """No document lies on both sides."""
    longer, shorter = shapes
    if member.same is not None:
        pools = [[Document(text) for text in member.in_domain(side)] for side in SIDES]
        pools.sort(key=lambda pool: -words_in([document.text for document in pool]))
    else:
        order = Random(f"{member.seed}{number}").sample(member.documents, len(member.documents))
        pools = [[d for d in order if shape.genre in (None, d.domain)] for shape in shapes]
    if member.same is None and longer.genre == shorter.genre:
        # Texts that are long enough come first: several short ones show more of a writer than one.
        order = sorted(
            pools[0], key=lambda d: count_words(d.text) < 0.7 * shorter.words / shorter.texts
        )
        most = max(1, round(len(order) * shorter.words / (shorter.words + longer.words)))
        taken = min(len(order) - 1, max(min(most, len(_cut(order, shorter))), 1))
        pools = [order[taken:], order[:taken]]
    return [_cut(pool, shape) for pool, shape in zip(pools, shapes, strict=True)]


def draw_sides(
    population: Population, shapes: Shapes, number: int
) -> dict[int, list[list[Document]]]:
    """Two from each member that can give them."""
    members = enumerate(population.members)
    return {n: _draw(member, shapes, number) for n, member in members if can_give(member, shapes)}


def _rivals(
    population: Population, drawn: Mapping[int, list[list[Document]]], asked: int, number: int
) -> list[int]:
    """The members whose longer sides are tried against this one's shorter side, in random order.

    A false suspect writes on the questioned text's subject, so those who do are taken if there are
    any. Two solved problems may share an author, and are never tried against each other.
    """
    folds, subjects = population.folds, {document.domain for document in drawn[asked][1]} - {""}
    others = [n for n in drawn if n != asked and folds[n] == folds[asked]]
    Random(f"{population.members[asked].seed}{number}").shuffle(others)
    near = [n for n in others if any(document.domain in subjects for document in drawn[n][0])]
    return (near or others) if population.unit == "authors" else []


def draw_trials(population: Population, shapes: Shapes, effort: Effort) -> pd.DataFrame:
    """Each has its sides `a` and `b`, their members `first` and `second`, `same`, a `weight` among
    those of its kind, and the `fold` of both members."""
    members, rows = population.members, []
    for number in range(effort.draws if population.unit == "authors" else 1):
        drawn = draw_sides(population, shapes, number)
        texts = {n: [tuple(d.text for d in side) for side in sides] for n, sides in drawn.items()}
        for n, (own, asked) in texts.items():
            rivals, fold = (
                _rivals(population, drawn, n, number)[: effort.rivals],
                population.folds[n],
            )
            rows.append((own, asked, n, n, members[n].same is not False, 1.0, fold))
            rows += [(texts[r][0], asked, r, n, False, 1 / len(rivals), fold) for r in rivals]
    return pd.DataFrame(rows, columns=["a", "b", "first", "second", "same", "weight", "fold"])
