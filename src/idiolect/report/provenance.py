"""What a case report says of its method, its reference and its files, in plain words."""

from __future__ import annotations

import platform
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

import numpy as np

from idiolect.evaluation.sides import words_in
from idiolect.files import digest_of, files_under, sha256_of
from idiolect.forensic.evidence import Basis
from idiolect.forensic.reference import OnTrials
from idiolect.methods.folder import Description

LIBRARIES = ("idiolect", "numpy", "scikit-learn", "torch", "transformers", "ftfy")
FILES_LISTED = 20  # of one source; more get one checksum together
DOMAINS_LISTED = 6
COUNTING = {
    "auto": (
        "how often they use each word, each run of up to four characters, and each short pattern "
        "of common words and punctuation. Three established methods are added to that with less "
        "weight when a ratio is given: Delta, impostors and LambdaG"
    ),
    "delta": "how often they use the commonest words (the method called Delta)",
    "svm": "how often they use each word and each run of up to four characters",
    "impostors": (
        "whether they stay closer to each other than to other writers' texts, over many random "
        "selections of their runs of characters (the impostors method)"
    ),
    "lambdag": (
        "how well the order of common words and punctuation in one predicts that in the other "
        "(the method called LambdaG)"
    ),
}
MASKS = {
    "posnoise": "Each content word was first replaced by a sign for its part of speech.",
    "frequent": "All but the 300 most widespread words were first hidden.",
}


@dataclass(frozen=True)
class Provenance:
    model: Description
    mask: str | None
    sources: Mapping[str, Sequence[Path]]  # the files that were read, by their role in the case

    def method(self) -> Iterator[str]:
        recipe, facts = self.model.recipe, self.model.facts
        if recipe in COUNTING:
            yield f"The texts were compared by {COUNTING[recipe]}."
        else:
            authors = f"{facts['train_authors']:,} " if "train_authors" in facts else ""
            yield (
                f"The texts were compared by a model that learnt from the texts of {authors}other "
                "writers how to tell one writer from two."
            )
        yield f'In idiolect, the program that was used, this method is named "{recipe}".'
        if "shrunken" in facts:
            yield f"The model is truncated to {facts['shrunken']}."
        if self.model.settings.get("layout") == "ignored":
            yield "Line wrapping and typography, such as the shape of quotation marks, are ignored."
        else:
            yield (
                "This model takes line wrapping and typography for style, so software that the two "
                "sides share can raise the ratio."
            )
        yield from [MASKS[self.mask]] if self.mask else []

    def reference(self, basis: Basis | None) -> Iterator[str]:
        if not isinstance(basis, OnTrials):
            return
        members = [basis.reference.unmasked.members[number] for number in basis.members]
        texts = [text for member in members for text in member.texts]
        files = "".join(f" ({path.name})" for path in self.sources.get("Reference", []))
        whose = "problems whose answers are known" if basis.unit == "problems" else "other writers"
        yield (
            f"The reference{files} shows what is usual. It gave {len(texts):,} texts of "
            f"{len(members):,} {whose}, and its middle text has "
            f"{np.median([words_in([text]) for text in texts]):,.0f} words."
        )
        if basis.unit == "problems":
            return
        domains = Counter(name for m in members for name in sorted({d.domain for d in m.documents}))
        del domains[""]
        listed = ", ".join(f"{name} ({n:,})" for name, n in domains.most_common(DOMAINS_LISTED))
        more = len(domains) - DOMAINS_LISTED
        if not domains:
            yield "It does not say of what genre its texts are."
        else:
            others = f", and {more:,} more" * (more > 0)
            yield f"Its genres or subjects, with the writers in each, are {listed}{others}."
        if all(genres := [shape.genre for shape in basis.shapes]):
            yield f"Each trial set a text of {genres[0]} against one of {genres[1]}."

    def checksums(self) -> Iterator[list[str]]:
        for role, paths in self.sources.items():
            for path in paths:
                if len(files := files_under(path)) > FILES_LISTED:
                    together = f"{digest_of([*map(sha256_of, files)])} (of their checksums)"
                    yield [role, f"{path.name} ({len(files):,} files)", together]
                else:
                    yield from (
                        [role, str(f.relative_to(path.parent)), sha256_of(f)] for f in files
                    )


def versions() -> Iterator[str]:
    yield f"Python {platform.python_version()}"
    for name in LIBRARIES:
        with suppress(PackageNotFoundError):  # a checkout is not installed
            yield f"{name} {version(name)}"
