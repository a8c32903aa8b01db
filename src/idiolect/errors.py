"""The exceptions that reach users as a message, with no traceback."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

_COMMANDS_RUNNING: list[bool] = []


class IdiolectError(Exception):
    """A problem that the user can fix. The message names the cause."""


class Unsupported(IdiolectError):
    """An experiment that the data cannot support. Its table gives the message as the reason."""


@contextmanager
def options_as_flags() -> Iterator[None]:
    """While a command runs."""
    _COMMANDS_RUNNING.append(True)
    try:
        yield
    finally:
        _COMMANDS_RUNNING.pop()


def option(name: str) -> str:
    """For a message: a command's flag, or else the parameter of Python or the key of a study."""
    return f"--{name.replace('_', '-')}" if _COMMANDS_RUNNING else f"`{name}`"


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
