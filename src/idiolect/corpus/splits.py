"""Author-disjoint splits."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from idiolect.corpus.schema import SPLITS
from idiolect.errors import IdiolectError
from idiolect.seeds import derive_seed

if TYPE_CHECKING:
    from idiolect.config.schema import Splits


def split_authors(authors: Iterable[str], shares: Splits, seed: int) -> dict[str, str]:
    """Each author's place comes from her own name, so a few new authors move few others."""
    order = sorted(set(authors), key=lambda author: (derive_seed(seed, author), author))
    train = round(len(order) * shares["train"])
    dev = round(len(order) * (shares["train"] + shares["dev"])) - train
    sizes = dict(zip(SPLITS, (train, dev, len(order) - train - dev), strict=True))
    for split, size in sizes.items():
        if size < 2:
            raise IdiolectError(
                f"The {split} split would hold {size} of {len(order)} authors, and pairs need 2. "
                f"Raise `splits.{split}` or relax `filters`."
            )
    labels = [split for split, size in sizes.items() for _ in range(size)]
    return dict(zip(order, labels, strict=True))
