"""Which texts repeat one another, by the passages of `CopyFinder` but for a whole corpus."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy.sparse import csr_array

from idiolect.exploration.vocabulary import Numbered
from idiolect.forensic.population import COPIED_SHARE, PASSAGE_WORDS, PLACE_VALUES

BUCKETS = 1 << 24
PARTS = 256  # all passages at once would take ten times the corpus's memory


def _repeated(hashes: NDArray[np.uint64]) -> NDArray[np.int64]:
    """The positions of all values that recur, and of a few others. A search would be slower."""
    ordered, seen = np.sort(hashes), np.zeros(BUCKETS, bool)
    seen[ordered[1:][ordered[1:] == ordered[:-1]] % BUCKETS] = True
    return np.flatnonzero(seen[hashes % BUCKETS])


def copies(
    texts: Numbered, groups: NDArray[np.integer], asked: NDArray[np.integer], one_in: int = 1
) -> set[tuple[int, int]]:
    """Each of the `asked` groups of texts, with each group that it is in, or that is in it.

    With `one_in` it samples the passages, by their first two words so that copies sample alike.
    """
    if len(texts.words) < PASSAGE_WORDS:
        return set()
    owners = np.repeat(groups.astype(np.int32), np.diff(texts.starts))
    windows = sliding_window_view(texts.words.view(np.uint32), PASSAGE_WORDS)
    used = owners[: len(windows)] == owners[PASSAGE_WORDS - 1 :]
    used &= (windows[:, 0] + windows[:, 1]) % one_in == 0
    parts = zip(np.array_split(windows, PARTS), np.array_split(used, PARTS), strict=True)
    hashes = np.concatenate([part[taken] @ PLACE_VALUES for part, taken in parts])
    owners = owners[: len(used)][used]
    sizes, rows = np.bincount(owners, minlength=groups.max() + 1), _repeated(hashes)
    distinct, columns = np.unique(hashes[rows], return_inverse=True)
    held = csr_array((np.ones(len(rows)), (owners[rows], columns)), (len(sizes), len(distinct)))
    theirs, hers = (held[asked].sign() @ held.T).tocoo(), (held[asked] @ held.sign().T).tocoo()
    found: set[tuple[int, int]] = set()
    for shared, size in (theirs, sizes[theirs.col]), (hers, sizes[asked[hers.row]]):
        copied = (shared.data >= COPIED_SHARE * size) & (asked[shared.row] != shared.col)
        found |= {
            *zip(asked[shared.row[copied]].tolist(), shared.col[copied].tolist(), strict=True)
        }
    return found
