"""What an ablation shows a model in place of the text.

A model's `view` setting names one of the four functions at the end. Each is looked up by that
name, so that editing one retrains only the models that use it.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

from idiolect.corpus.words import WORD
from idiolect.errors import Unsupported
from idiolect.text.tokens import TEXTS_PER_CALL, sentence_spans, token_ids, truncate


@dataclass(frozen=True)
class Reader:
    """What a perturbation needs to know of the model that will read its output."""

    tokenizer: Any
    max_tokens: int  # a text is cut to this first, so that every perturbation has the same words
    room: int  # the most tokens that the model can take; perturbing a text may add a few
    function_words: Collection[str] = ()


def _gaps(text: str, function_words: set[str], keep_function: bool) -> list[str]:
    """What lies before, between and after the masked words."""
    gaps, position, previous_end = [], 0, None
    for word in WORD.finditer(text):
        if (word[0].lower().replace("\u2019", "'") in function_words) != keep_function:
            # One space between two words goes without saying; any other spacing is style.
            implied = previous_end is not None and text[previous_end : word.start()] == " "
            gaps.append(text[position : word.start() - implied])
            position = word.end()
        previous_end = word.end()
    return [*gaps, text[position:]]


def mask_words(texts: Sequence[str], reader: Reader, keep_function: bool) -> Iterator[list[int]]:
    """Works on ids, because a `<mask>` in a text would swallow the spaces before it."""
    tokenizer, function_words = reader.tokenizer, set(reader.function_words)
    mask = tokenizer.mask_token_id
    if mask is None:
        raise Unsupported("the encoder has no mask token")
    for start in range(0, len(texts), TEXTS_PER_CALL):
        windows = truncate(texts[start : start + TEXTS_PER_CALL], tokenizer, reader.max_tokens)
        split = [_gaps(window, function_words, keep_function) for window in windows]
        distinct = list({gap for gaps in split for gap in gaps})
        ids = dict(zip(distinct, token_ids(distinct, tokenizer, reader.room), strict=True))
        for gaps in split:
            yield [id_ for gap in gaps for id_ in (mask, *ids[gap])][1 : 1 + reader.room]


def permute_sentences(text: str) -> str:
    """The spacing between sentences stays where it was. The text itself seeds the order."""
    spans = sentence_spans(text)
    shuffled = Random(text).sample(spans, len(spans))
    pieces, position = [], 0
    for (start, end), moved in zip(spans, shuffled, strict=True):
        pieces += [text[position:start], text[slice(*moved)]]
        position = end
    return "".join([*pieces, text[position:]])


def tokens(texts: Sequence[str], reader: Reader) -> Iterator[list[int]]:
    """Tokens in random order, which leaves only the lexical information."""
    for ids in token_ids(texts, reader.tokenizer, reader.max_tokens):
        # Seeded by the text, which so looks the same in whatever company it is read.
        yield Random(str(ids)).sample(ids, len(ids))


def sentences(texts: Sequence[str], reader: Reader) -> Iterator[list[int]]:
    """Sentences in random order, which leaves lexical and syntactic information."""
    permuted = list(map(permute_sentences, truncate(texts, reader.tokenizer, reader.max_tokens)))
    return token_ids(permuted, reader.tokenizer, reader.room)


def function(texts: Sequence[str], reader: Reader) -> Iterator[list[int]]:
    """Function words only: every other word is masked."""
    return mask_words(texts, reader, keep_function=True)


def content(texts: Sequence[str], reader: Reader) -> Iterator[list[int]]:
    """Content words only: function words are masked."""
    return mask_words(texts, reader, keep_function=False)
