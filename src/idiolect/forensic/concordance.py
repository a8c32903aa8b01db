"""Finding an expression in the texts of a side, and showing it in its context."""

import re
from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

from idiolect.corpus.words import WORD
from idiolect.evaluation.sides import Side
from idiolect.text.coded import CodedText
from idiolect.text.expressions import MASKS, Expressions

MASK = re.compile("|".join(map(re.escape, MASKS.values())))
CONTEXT = 36  # characters on each side


class Occurrence(NamedTuple):
    text: int  # its number within the side, from 0
    start: int
    end: int


def unmasked_words(expression: str) -> list[str]:
    return WORD.findall(MASK.sub(" ", expression).lower().replace("\u2019", "'"))


@lru_cache(256)
def _tokens(text: str, kept: tuple[str, ...] | None) -> Expressions:
    return Expressions(text, None if kept is None else CodedText.of(" ".join(kept)).words)


def occurrences(expression: str, side: Side, common: Collection[str] = ()) -> list[Occurrence]:
    """A mask such as `[word]` stands for any word of its shape not in `common`."""
    wanted = [
        token
        for part in re.split(f"({MASK.pattern})", expression)
        for token in ([part] if MASK.fullmatch(part) else Expressions(part).written)
    ]
    kept = (*common, *unmasked_words(expression)) if MASK.search(expression) else None
    found = []
    for number, text in enumerate(side):
        tokens = _tokens(text, kept)
        for first, token in enumerate(tokens.written):
            last = first + len(wanted) - 1
            is_there = token == wanted[0] and tokens.written[first : last + 1] == wanted
            if is_there and tokens.name(first, last) == expression:  # with the same spacing
                found.append(Occurrence(number, tokens.starts[first], tokens.ends[last]))
    return found


def in_context(side: Side, found: Occurrence) -> tuple[str, str, str]:
    """A line of a concordance: what comes before, the expression, and what follows."""
    text = side[found.text]
    before, after = text[: found.start][-CONTEXT:], text[found.end :][:CONTEXT]
    before = re.sub(r"^\S*\s", "\u2026 ", before) if found.start > CONTEXT else before
    after = re.sub(r"\s\S*$", " \u2026", after) if found.end + CONTEXT < len(text) else after
    return before, text[found.start : found.end], after


def visible(expression: str) -> str:
    """With a sign for each line break, and for spaces where there are several."""
    spaced = re.sub(r"[^\S\n]{2,}", lambda run: "\u2423" * len(run[0]), expression)
    return spaced.replace("\n", "\u00b6")
