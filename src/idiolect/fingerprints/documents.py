"""Documents: groups of texts that get one fingerprint each. Texts and embeddings stay on disk."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from idiolect.corpus.unsupported import write_unsupported
from idiolect.corpus.words import count_words
from idiolect.errors import Unsupported
from idiolect.frames import read_frame
from idiolect.methods.base import Hardware
from idiolect.methods.models import load_model
from idiolect.progress import progress

FEWEST_AUTHORS = 4
TEXTS_PER_BATCH = 4096


@dataclass(frozen=True)
class Documents:
    texts: Path
    column: str  # `text`, or `nameless`
    tags: NDArray[np.int64]  # for each text in the file, its document or -1
    keys: pd.DataFrame  # for each document, its author and what else defines it

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def words(self) -> NDArray[np.int64]:
        """In each document."""
        counts = np.zeros(len(self), np.int64)
        for tags, texts in self.batches():
            np.add.at(counts, tags, [count_words(text or "") for text in texts.to_pylist()])
        return counts

    def batches(self, file: Path | None = None) -> Iterator[tuple[NDArray[np.int64], pa.Array]]:
        """Tags and texts, or else what `file` holds in the same column for the same rows."""
        start = 0
        source = pq.ParquetFile(file or self.texts)
        for batch in source.iter_batches(TEXTS_PER_BATCH, columns=[self.column]):
            tags = self.tags[start : start + len(batch)]
            start += len(batch)
            if (wanted := tags >= 0).any():
                yield tags[wanted], batch[self.column].filter(wanted)


class Writing:
    """Authors are numbered with the held-out ones first, and their texts lie in random order."""

    def __init__(self, texts: Path, authors: Path) -> None:
        self.texts = texts
        self.authors = read_frame(authors)
        self.held_out = int(self.authors["held_out"].sum())
        self.index = read_frame(texts, columns=["text_id", "author", "time"])

    def by_first(self, authors: int) -> pd.DataFrame:
        return self.index[self.index["author"] < authors]

    def documents(self, texts: pd.DataFrame, *keys: str, column: str = "text") -> Documents:
        """One document for each author and each value of `keys`, in that order."""
        if (authors := texts["author"].nunique()) < FEWEST_AUTHORS:
            raise Unsupported(
                f"{authors} authors have the texts for it, of {FEWEST_AUTHORS} needed"
            )
        groups = texts.groupby(["author", *keys])
        tags = np.full(len(self.index), -1)
        tags[texts.index] = groups.ngroup()
        return Documents(self.texts, column, tags, groups.size().reset_index(name="texts"))

    def whole(self) -> Documents:
        return self.documents(self.index)


COLUMNS = ["text", "nameless"]
VECTOR = pa.list_(pa.float16())


def embed_writing(folder: Path, texts: Path, output: Path, hardware: Hardware) -> None:
    """A text's vector is the sum of its windows' unit vectors. Rows match those of `texts`."""
    try:
        model, source = load_model(folder, hardware), pq.ParquetFile(texts)
    except Unsupported as reason:
        write_unsupported(output, reason)
        return

    def embedded(column: pa.Array) -> pa.Array:
        present = column.is_valid().to_numpy(zero_copy_only=False)
        if not present.any():
            return pa.nulls(len(column), VECTOR)
        vectors = model.embed_whole(column.drop_null().to_pylist()).astype(np.float16)
        starts = np.cumsum([0, *present * vectors.shape[1]], dtype=np.int32)
        return pa.ListArray.from_arrays(starts, vectors.ravel(), VECTOR, mask=pa.array(~present))

    schema = pa.schema(dict.fromkeys(COLUMNS, VECTOR))
    with (
        pq.ParquetWriter(output, schema, use_dictionary=False) as writer,
        progress("Embedding", "texts", source.metadata.num_rows) as counter,
    ):
        for batch in source.iter_batches(TEXTS_PER_BATCH, columns=COLUMNS):
            writer.write_table(pa.table([embedded(batch[name]) for name in COLUMNS], schema=schema))
            counter.update(len(batch))
