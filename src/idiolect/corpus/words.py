"""Words by pattern, for the models and views that have no tokeniser to ask."""

import re
from itertools import islice, pairwise

WORD = re.compile(r"\w+(?:['\u2019]\w+)*")
SPACED = re.compile(r"\S+")
WORD_OR_MARK = re.compile(rf"{WORD.pattern}|[^\w\s]")


def first_tokens(text: str, limit: int) -> str:
    """The text up to the end of its `limit`th word or punctuation mark."""
    last = next(islice(WORD_OR_MARK.finditer(text), limit - 1, None), None)
    return text[: last.end()] if last else text


def first_words(text: str, limit: int) -> str:
    """The text up to the end of its `limit`th run of characters between spaces."""
    last = next(islice(SPACED.finditer(text), limit - 1, None), None)
    return text[: last.end()] if last else text


def in_windows(text: str, words: int) -> list[str]:
    """All of the text, in as many equal parts as can have `words` words each."""
    starts = [word.start() for word in SPACED.finditer(text)]
    count = max(1, len(starts) // words)
    edges = [0, *(starts[len(starts) * number // count] for number in range(1, count)), len(text)]
    return [text[start:end].strip() for start, end in pairwise(edges)]
