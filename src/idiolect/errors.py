"""The exceptions that reach users as a message, with no traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class IdiolectError(Exception):
    """A problem that the user can fix. The message names the cause."""


class Unsupported(IdiolectError):
    """An experiment that the data cannot support. Its table gives the message as the reason."""


def nearest(word: str, valid: Iterable[str]) -> str:
    """A sentence that points from a wrong word to the most similar valid one."""
    matches = get_close_matches(word, sorted(valid), n=1, cutoff=0)
    return f"The nearest valid one is '{matches[0]}'." if matches else ""
