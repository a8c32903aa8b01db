"""The lexico-syntactic view: sentences in random order."""

from collections.abc import Iterator, Sequence
from random import Random

from idiolect.text.sentences import sentence_spans
from idiolect.text.tokens import token_ids, truncate
from idiolect.text.views.reader import Reader


def permute_sentences(text: str) -> str:
    """The spacing between sentences stays where it was. The text itself seeds the order."""
    spans = sentence_spans(text)
    shuffled = Random(text).sample(spans, len(spans))
    pieces, position = [], 0
    for (start, end), moved in zip(spans, shuffled, strict=True):
        pieces += [text[position:start], text[slice(*moved)]]
        position = end
    return "".join([*pieces, text[position:]])


def view(texts: Sequence[str], reader: Reader) -> Iterator[list[int]]:
    permuted = list(map(permute_sentences, truncate(texts, reader.tokenizer, reader.max_tokens)))
    return token_ids(permuted, reader.tokenizer, reader.room)
