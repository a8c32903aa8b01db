"""Splitting texts into terms, and counting those by document."""

from collections.abc import Callable

import numpy as np
import polars as pl
import pyarrow as pa
from scipy import sparse

from idiolect.errors import Unsupported
from idiolect.fingerprints.documents import Documents

# These scripts put no space between words, so each of their characters is taken for one.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
LETTERS = rf"[\w&&[^{UNSPACED}]]+"
WORD = rf"[{UNSPACED}]|{LETTERS}(?:['\u2019]{LETTERS})*"
Splitter = Callable[[pa.Array], pl.Series]


def paper_tokens(texts: pa.Array) -> pl.Series:
    """Lower-cased and split at white space, so that punctuation stays on its word."""
    return pl.Series(texts).str.to_lowercase().str.extract_all(rf"[{UNSPACED}]|[^\s{UNSPACED}]+")


def words(texts: pa.Array) -> pl.Series:
    return pl.Series(texts).str.to_lowercase().str.extract_all(WORD)


def words_as_typed(texts: pa.Array) -> pl.Series:
    """Words in their own case, runs of punctuation, and runs of more than one space."""
    return pl.Series(texts).str.extract_all(rf"{WORD}|[^\w\s]+|\s\s+")


def count_terms(documents: Documents, split: Splitter) -> tuple[sparse.csr_array, list[str]]:
    """Documents by terms, for the terms that two documents have: no other can match any."""
    ids: dict[str, int] = {}
    counts = sparse.csr_array((len(documents), 0), dtype=np.float32)
    for tags, texts in documents.batches():
        found = pl.DataFrame({"tag": tags, "term": split(texts)}).explode(
            "term", empty_as_null=False
        )
        encoded = found["term"].to_arrow().dictionary_encode()
        distinct = [ids.setdefault(term, len(ids)) for term in encoded.dictionary.to_pylist()]
        columns = np.array(distinct, np.int32)[encoded.indices.to_numpy()]
        places = found["tag"].to_numpy().astype(np.int32), columns
        counts.resize(len(documents), len(ids))
        counts += sparse.csr_array((np.ones(len(columns), np.float32), places), counts.shape)
    shared = np.bincount(counts.indices, minlength=len(ids)) > 1
    if not shared.any():
        raise Unsupported("no two documents share a word")
    return counts[:, shared], [term for term, kept in zip(ids, shared, strict=True) if kept]
