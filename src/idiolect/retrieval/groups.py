"""ConvoKit files each subreddit under the range of names that brackets it."""

from pathlib import Path

from idiolect.errors import IdiolectError


def group_of(name: str, groups_file: Path) -> str:
    for line in groups_file.read_text("utf-8-sig", errors="replace").split():
        first, separator, last = line.partition("~-~")
        if separator and first <= name <= last:
            return line
    raise IdiolectError(f"No line of {groups_file} brackets '{name}'. Names are case-sensitive.")
