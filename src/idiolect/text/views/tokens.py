"""The lexical view: tokens in random order."""

from collections.abc import Iterator, Sequence
from random import Random

from idiolect.text.tokens import token_ids
from idiolect.text.views.reader import Reader


def view(texts: Sequence[str], reader: Reader) -> Iterator[list[int]]:
    for ids in token_ids(texts, reader.tokenizer, reader.max_tokens):
        # Seeded by the text, which so looks the same in whatever company it is read.
        yield Random(str(ids)).sample(ids, len(ids))
