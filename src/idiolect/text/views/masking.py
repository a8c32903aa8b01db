"""Replacing one class of words by the mask token, with punctuation and spacing kept."""

from collections.abc import Iterator, Sequence

from idiolect.corpus.words import WORD
from idiolect.errors import Unsupported
from idiolect.text.tokens import TEXTS_PER_CALL, token_ids, truncate
from idiolect.text.views.reader import Reader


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
