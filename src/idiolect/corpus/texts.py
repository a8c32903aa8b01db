"""The texts in the files that a user names, where no author goes with them."""

import logging
from collections.abc import Sequence
from pathlib import Path

from idiolect.config.checks import existing
from idiolect.corpus.archives import X_ARCHIVE, Members
from idiolect.corpus.formats import folders
from idiolect.corpus.reading import frames_from
from idiolect.corpus.records import frames_of
from idiolect.errors import IdiolectError, printable

log = logging.getLogger(__name__)


def read_documents(paths: Sequence[Path], encoding: str | None) -> list[tuple[str, str]]:
    """Text files, documents, mail, or folders of either. Each text follows the name of its file.

    Of mail, only what its sender wrote.
    """
    members = Members([existing(str(path), "the text") for path in paths])
    rows = (
        row | {"document": printable(str(members.location))}
        for row in folders.rows_of(members, encoding)
    )
    texts = [
        (name, text)
        for frame in frames_from(members, lambda _: frames_of(rows))
        for name, text in zip(frame["document"], folders.clean(frame), strict=True)
        if text
    ]
    if part := next((path for path, kind in members.passed_over.items() if kind == X_ARCHIVE), ""):
        raise IdiolectError(
            f"{part} is {X_ARCHIVE}, which is a corpus and not a text. Write out its tweets with "
            "`idiolect inspect --export`, and save those that you need as a .txt file."
        )
    if members.passed_over and not texts:
        raise IdiolectError(
            f"{members.first_passed_over()}, is not plain text or a document that can be read. "
            "Save it as a .txt or .docx file."
        )
    for remark in members.remarks:
        log.warning("Warning: %s", printable(remark))
    return texts


def read_texts(paths: Sequence[Path], encoding: str | None) -> list[str]:
    return [text for _, text in read_documents(paths, encoding)]
