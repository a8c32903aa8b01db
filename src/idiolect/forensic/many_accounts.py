"""Finding the writers who have many accounts, before any pair is scored.

A search measures a pair against each account's other matches, so such accounts would hide each
other, as those of a popular subject should. They differ from those in one way: their documents are
as alike across the accounts as within one.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import DisjointSet

from idiolect.evaluation.sides import Side
from idiolect.forensic.search import Search
from idiolect.forensic.spaces import MANY

# The mean score that n accounts need among themselves is FLOOR + CHANCE / (n - 1), which lies above
# that of different writers in real forums. ACROSS is a share of the likeness within an account.
FLOOR, CHANCE, ACROSS = 1.9, 6.6, 0.95
WEAKEST = 0.75  # of the group's mean score, for each account's own
DOCUMENTS = 6  # of an account
Rows = NDArray[np.intp]


def _is_as_alike_across(search: Search, rows: Rows, sides: Sequence[Side]) -> bool:
    documents = [(row, text) for row in rows.tolist() for text in sides[row][:DOCUMENTS]]
    owners = np.array([row for row, _ in documents])
    vectors = search.placed([[text] for _, text in documents], owners)
    a, b = np.triu_indices(len(owners), 1)
    scores, within = (vectors @ vectors.T)[a, b], owners[a] == owners[b]
    if within.sum() < len(rows):
        return False
    return bool(scores[~within].mean() > ACROSS * scores[within].mean())


def _close_sets(search: Search, row: int) -> list[Rows]:
    """Of the account with its best matches, the largest first."""
    rows = np.r_[row, search.nearest[row]]
    scores, found = (vectors := search.vectors[rows]) @ vectors.T, []
    np.fill_diagonal(scores, 0)
    for count in range(len(rows), 2, -1):
        each = scores[:count, :count].sum(axis=1) / (count - 1)
        if each.mean() > FLOOR + CHANCE / (count - 1) and each.min() > WEAKEST * each.mean():
            found.append(np.sort(rows[:count]))
    return found


def many_accounts(search: Search, sides: Sequence[Side]) -> list[Rows]:
    """Groups of three accounts or more. Among few accounts, too few would be left outside one."""
    groups, refused = DisjointSet(range(search.count)), set[bytes]()
    for row in range(search.count if search.count >= MANY else 0):
        for rows in _close_sets(search, row):
            if all(groups.connected(row, other) for other in rows.tolist()):
                break
            if rows.tobytes() not in refused and _is_as_alike_across(search, rows, sides):
                for other in rows.tolist():
                    groups.merge(row, other)
                break
            refused.add(rows.tobytes())
    return [np.array(sorted(own)) for own in groups.subsets() if 2 < len(own) <= search.count / 2]
