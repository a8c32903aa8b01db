"""One module a source format, named as in a study's `format` setting. `registry` lists them.

Jobs import a format by its name and never import the registry, so that adding or editing one
format reruns no corpus of another.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from importlib import import_module
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    import polars as pl

    from idiolect.corpus.archives import Member


class Format(Protocol):
    """What a format's module defines.

    One whose source describes its authors also has `attributes`, which takes the arguments of
    `read` and the name of the `wanted` attribute, and yields (attribute, author, value). One whose
    source has prices also has `prices`, which takes the arguments of `read`, and yields frames of
    `item`, `domain` and the price as it is `written`.
    """

    # Takes the source's `Members` and the options that the registry names for the format, and
    # yields frames with any of the columns of `records.RECORDS`.
    read: Callable[..., Iterator[pl.DataFrame]]

    def recognise(self, member: Member) -> bool:
        """Whether a file is of this format, by its name and its first bytes."""

    def clean(self, records: pl.DataFrame) -> pl.Series:
        """The texts without the source's markup and without other people's words."""


def load_format(name: str) -> Format:
    return import_module(f"{__name__}.{name}")
