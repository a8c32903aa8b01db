"""Texts cut into NLTK's sentences and words, or into a tokeniser's ids and padded batches."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from idiolect.errors import IdiolectError
from idiolect.progress import progress

ABBREVIATIONS = {"mr", "mrs", "ms", "dr", "prof", "st", "vs", "e.g", "i.e", "cf", "u.s"}
TEXTS_PER_CALL, TEXTS_PER_SAMPLE = 4096, 512


@cache
def _splitters() -> tuple[Any, Any]:
    """Punkt runs on a short list of abbreviations, and so needs no downloaded data."""
    # Imported here, so that a network which splits no words runs on a machine without NLTK.
    from nltk.tokenize import NLTKWordTokenizer
    from nltk.tokenize.punkt import PunktParameters, PunktSentenceTokenizer

    parameters = PunktParameters()
    parameters.abbrev_types = ABBREVIATIONS
    return PunktSentenceTokenizer(parameters), NLTKWordTokenizer()


def sentence_spans(text: str) -> list[tuple[int, int]]:
    sentences, _ = _splitters()
    return list(sentences.span_tokenize(text))


def sentence_words(text: str) -> list[list[str]]:
    """What `nltk.word_tokenize` gives, sentence by sentence."""
    _, words = _splitters()
    return [words.tokenize(text[start:end]) for start, end in sentence_spans(text)]


@dataclass(frozen=True)
class Batch:
    ids: NDArray[np.int64]  # padded on the right
    lengths: NDArray[np.int64]  # with the special tokens

    @property
    def real(self) -> NDArray[np.bool_]:
        return np.arange(self.ids.shape[1]) < self.lengths[:, None]

    def take(self, rows: NDArray[np.int64]) -> "Batch":
        lengths = self.lengths[rows]
        return Batch(self.ids[rows, : lengths.max()], lengths)


def special_tokens(tokenizer: Any) -> tuple[list[int], list[int]]:
    """The ids that the tokeniser puts before and after a text."""
    probe = tokenizer("a", return_special_tokens_mask=True)
    ids, special = probe["input_ids"], probe["special_tokens_mask"]
    return ids[: special.index(0)], ids[len(ids) - special[::-1].index(0) :]


def _tokenise(texts: Sequence[str], tokenizer: Any, limit: int | None, field: str) -> Iterator[Any]:
    with progress("Tokenising", "texts", len(texts)) as counter:
        for start in range(0, len(texts), TEXTS_PER_CALL):
            encoded = tokenizer(
                list(texts[start : start + TEXTS_PER_CALL]),
                add_special_tokens=False,
                split_special_tokens=True,  # a `<mask>` that an author typed is text
                truncation=limit is not None,
                verbose=False,
                max_length=limit,
                return_attention_mask=False,
                return_offsets_mapping=field == "offset_mapping",
            )[field]
            yield from encoded
            counter.update(len(encoded))


def token_ids(texts: Sequence[str], tokenizer: Any, limit: int | None) -> Iterator[list[int]]:
    """Each text's first `limit` tokens, or all of them."""
    return _tokenise(texts, tokenizer, limit, "input_ids")


def truncate(texts: Sequence[str], tokenizer: Any, limit: int) -> list[str]:
    """The part of each text that its first `limit` tokens cover."""
    spans = _tokenise(texts, tokenizer, limit, "offset_mapping")
    return [text[: found[-1][1] if found else 0] for text, found in zip(texts, spans, strict=True)]


class Tokens:
    """Holds the texts' ids in one flat array. A batch takes at most `max_tokens` of each text."""

    def __init__(self, texts: Iterable[Sequence[int]], tokenizer: Any, max_tokens: int) -> None:
        self.max_tokens = max_tokens
        self.prefix, self.suffix = special_tokens(tokenizer)
        self.pad_id = tokenizer.pad_token_id or 0
        self.mask_id = tokenizer.mask_token_id
        flat, lengths = array("i"), []
        for ids in texts:
            flat.extend(ids)
            lengths.append(len(ids))
        flat.append(0)  # gives an empty text's padding something to index
        self.flat = np.asarray(flat)
        self.lengths = np.array(lengths, np.int64)
        self.starts = np.cumsum(self.lengths) - self.lengths

    def __getitem__(self, row: int) -> list[int]:
        ids: list[int] = self.flat[self.starts[row] :][: self.lengths[row]].tolist()
        return ids

    def __iter__(self) -> Iterator[list[int]]:
        return (self[row] for row in range(len(self.lengths)))

    def in_windows(self) -> tuple["Tokens", NDArray[np.int64]]:
        """Each text cut into as few equal windows as will hold it, and each window's text."""
        counts = np.maximum(1, -(-self.lengths // self.max_tokens))
        owners = np.repeat(np.arange(len(counts)), counts)
        number = np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]
        starts, ends = ((number + end) * self.lengths[owners] // counts[owners] for end in (0, 1))
        windows = copy(self)
        windows.starts, windows.lengths = self.starts[owners] + starts, ends - starts
        return windows, owners

    def shuffled_batches(self, seed: int) -> Iterator[Batch]:
        order = np.random.default_rng(seed).permutation(len(self.lengths))
        for start in range(0, len(order), TEXTS_PER_SAMPLE):
            yield self.batch(order[start : start + TEXTS_PER_SAMPLE])

    def batch(
        self,
        rows: NDArray[np.int64],
        random: np.random.Generator | None = None,
        mask_rate: float | NDArray[np.float64] = 0,  # or one for each id
    ) -> Batch:
        """The start of each text or, given `random`, a random stretch of it with tokens masked."""
        lengths = np.minimum(self.lengths[rows], self.max_tokens)
        starts = self.starts[rows]
        if random:
            starts = starts + random.integers(self.lengths[rows] - lengths + 1)
        columns = np.arange(lengths.max())
        real = columns < lengths[:, None]
        body = np.where(real, self.flat.take(starts[:, None] + columns, mode="clip"), self.pad_id)
        if random and np.any(mask_rate):
            if self.mask_id is None:
                raise IdiolectError("This encoder has no mask token: set `mask_rate: 0`.")
            rates = mask_rate[body] if isinstance(mask_rate, np.ndarray) else mask_rate
            body[real & (random.random(body.shape) < rates)] = self.mask_id

        before, after = len(self.prefix), len(self.suffix)
        ids = np.full((len(rows), before + len(columns) + after), self.pad_id, np.int64)
        ids[:, :before] = self.prefix
        ids[:, before : before + len(columns)] = body
        ids[np.arange(len(rows))[:, None], before + lengths[:, None] + np.arange(after)] = (
            self.suffix
        )
        return Batch(ids, before + lengths + after)
