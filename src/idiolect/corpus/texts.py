"""The texts in the files that a user names, where no author goes with them."""

import logging
from collections.abc import Sequence
from pathlib import Path

from idiolect.config.checks import existing
from idiolect.corpus.archives import X_ARCHIVE, Members
from idiolect.corpus.formats import folders
from idiolect.corpus.reading import frames_from
from idiolect.corpus.records import conform
from idiolect.errors import IdiolectError, printable

log = logging.getLogger(__name__)


def read_texts(paths: Sequence[Path], encoding: str | None) -> list[str]:
    """Text files, documents, mail, or folders of either. Of mail, only what its sender wrote."""
    members = Members([existing(str(path), "the text") for path in paths])
    frames = frames_from(members, lambda files: folders.read(files, encoding))
    texts = [text for frame in frames for text in folders.clean(conform(frame)) if text]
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
