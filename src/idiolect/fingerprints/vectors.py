"""A set of fingerprints, and the file that holds them."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray
from scipy import sparse

from idiolect.corpus.unsupported import require_supported
from idiolect.errors import IdiolectError

FORMAT_VERSION = 1
AUTHORS_PER_GROUP = 2000


@dataclass(frozen=True)
class Fingerprints:
    """One row a document. Either part may be absent; in each, a row has unit length or none."""

    vectors: NDArray[np.float32] | None = None
    terms: sparse.csr_array | None = None

    @property
    def parts(self) -> list[NDArray[np.float32] | sparse.csr_array]:
        return [part for part in (self.vectors, self.terms) if part is not None]

    def __len__(self) -> int:
        return int(self.parts[0].shape[0])


def write_fingerprints(prints: Fingerprints, authors: list[str], note: str, path: Path) -> None:
    columns = {"author": pa.array(authors, pa.string())}
    if (vectors := prints.vectors) is not None:
        columns["vector"] = pa.FixedSizeListArray.from_arrays(vectors.ravel(), vectors.shape[1])
    if (terms := prints.terms) is not None:
        for name, values in {"terms": terms.indices, "weights": terms.data}.items():
            columns[name] = pa.LargeListArray.from_arrays(terms.indptr.astype(np.int64), values)
    table = pa.table(columns, metadata={"format_version": str(FORMAT_VERSION), "note": note})
    pq.write_table(table, path, AUTHORS_PER_GROUP, use_dictionary=False)


def read_note(path: Path) -> str:
    """What a reader of any table made from these fingerprints must know."""
    return str(pq.read_schema(path).metadata.get(b"note", b""), "utf-8")


def read_fingerprints(path: Path) -> Fingerprints:
    require_supported(path)
    file = pq.ParquetFile(path)
    if (version := int(file.schema_arrow.metadata[b"format_version"])) > FORMAT_VERSION:
        raise IdiolectError(f"{path} has format {version}, which needs a newer idiolect.")

    def column(name: str) -> tuple[NDArray[np.generic], NDArray[np.int64]]:
        """Its values end to end, and each row's number of them."""
        groups = [
            file.read_row_group(group, [name])[name].combine_chunks()
            for group in range(file.num_row_groups)
        ]
        return (
            np.concatenate([group.flatten() for group in groups]),
            np.concatenate([group.value_lengths() for group in groups]),
        )

    vectors = terms = None
    if "vector" in file.schema_arrow.names:
        vectors = column("vector")[0].astype(np.float32).reshape(file.metadata.num_rows, -1)
    if "terms" in file.schema_arrow.names:
        ids, lengths = column("terms")
        starts = np.cumsum([0, *lengths]).astype(sparse.get_index_dtype(maxval=len(ids)))
        terms = sparse.csr_array((column("weights")[0], ids, starts))
    pa.default_memory_pool().release_unused()
    return Fingerprints(vectors, terms)
