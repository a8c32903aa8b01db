"""Words by pattern, for the models and views that have no tokeniser to ask."""

import re
from itertools import islice

WORD = re.compile(r"\w+(?:['\u2019]\w+)*")
WORD_OR_MARK = re.compile(rf"{WORD.pattern}|[^\w\s]")


def first_tokens(text: str, limit: int) -> str:
    """The text up to the end of its `limit`th word or punctuation mark."""
    last = next(islice(WORD_OR_MARK.finditer(text), limit - 1, None), None)
    return text[: last.end()] if last else text
