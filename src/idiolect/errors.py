"""The exceptions that reach users as a message, with no traceback."""

import re
from collections.abc import Iterable
from difflib import get_close_matches


class IdiolectError(Exception):
    """A problem that the user can fix. The message names the cause."""


class Unsupported(IdiolectError):
    """An experiment that the data cannot support. Its table gives the message as the reason."""


def full_disk(error: BaseException) -> str | None:
    """Each library has an exception of its own for this, but all repeat the system's words."""
    found = re.search("No space left on device|Disk quota exceeded|File too large", str(error))
    return found[0] if found else None


def printable(text: str) -> str:
    """A name or a word from a corpus must not steer the terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def nearest(word: str, valid: Iterable[str]) -> str:
    """A sentence that points from a wrong word to the most similar valid one."""
    matches = get_close_matches(word, sorted(valid), n=1, cutoff=0)
    return f"The nearest valid one is '{matches[0]}'." if matches else ""
