"""Content words only: function words are masked."""

from collections.abc import Iterator, Sequence

from idiolect.text.views.masking import mask_words
from idiolect.text.views.reader import Reader


def view(texts: Sequence[str], reader: Reader) -> Iterator[list[int]]:
    return mask_words(texts, reader, keep_function=False)
