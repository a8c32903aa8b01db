"""A way to make fingerprints, as a job is given it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from idiolect.corpus.unsupported import write_unsupported
from idiolect.errors import Unsupported
from idiolect.evaluation.rows import notes
from idiolect.fingerprints.documents import Documents, Writing
from idiolect.fingerprints.vectors import Fingerprints, write_fingerprints
from idiolect.models.folder import read_description

if TYPE_CHECKING:
    from idiolect.config.schema import AuthorVectors


@dataclass(frozen=True)
class Method:
    module: str  # of `fingerprints.methods`
    seed: int
    settings: AuthorVectors | None = None  # of a method that fits its vectors to the corpus
    variant: str | None = None
    embeddings: Path | None = None  # of each text, for a method that uses an encoder
    note: str = ""

    def __call__(self, documents: Documents) -> Fingerprints:
        module = import_module(f"idiolect.fingerprints.methods.{self.module}")
        prints: Fingerprints = module.fingerprint(documents, self)
        return prints

    @property
    def dimension(self) -> int | None:
        return self.settings["dimension"] if self.settings else None

    def with_dimension(self, dimension: int | None) -> Method:
        if not self.settings or not dimension:
            return self
        return replace(self, settings=self.settings | {"dimension": dimension})


def given_method(planned: dict[str, Any], encoder: Sequence[str]) -> Method:
    """`encoder` is empty, or a model's folder and its embeddings of the texts."""
    if not encoder:
        several = planned["settings"] and planned["settings"]["workers"] > 1
        return Method(**planned, note="several workers: not repeatable" if several else "")
    folder, embeddings = map(Path, encoder)
    shrunken = read_description(folder).facts.get("shrunken")
    note = notes(f"encoder: {folder.name}", shrunken and f"shrunken: {shrunken}")
    return Method(**planned, embeddings=embeddings, note=note)


def fingerprint_authors(writing: Writing, method: Method, output: Path) -> None:
    try:
        prints = method(writing.whole())
    except Unsupported as reason:
        write_unsupported(output, reason)
    else:
        write_fingerprints(prints, writing.authors["author"].tolist(), method.note, output)
