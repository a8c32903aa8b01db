"""What a view needs to know of the model that will read its output."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Reader:
    tokenizer: Any
    max_tokens: int  # a view truncates to this first, so that every view sees the same words
    room: int  # the most tokens that the model can take; perturbing a text may add a few
    function_words: Collection[str] = ()
