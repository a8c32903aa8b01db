"""Who an author is: one spelling of a name, and one label for each stable id."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable
from functools import lru_cache

import polars as pl

from idiolect.corpus.markup import change_where
from idiolect.corpus.words import CONTROLS
from idiolect.errors import IdiolectError, nearest

# What sites put in place of a name. Many people share it.
NOBODY = re.compile(
    r"\[ ?(deleted|removed|unknown)( by \w+)? ?\]|deleted[ _](user|account)(#0+)?|n/a"
    r"|(facebook|instagram) user",
    re.I,
)
# Folders that divide a corpus into parts, above those of its authors.
FITTED_ON = re.compile(r"(.*[\W_\d])?(train(ing)?|known|primary)([\W_\d].*|set|data)?", re.I)
HELD_OUT = re.compile(
    r"(.*[\W_\d])?(test(ing)?|dev|val(id(ation)?)?|eval|unknown|disputed|questioned|secondary)"
    r"([\W_\d].*|set|data)?",
    re.I,
)
BEFORE_TITLE = [
    re.compile(start)
    for start in (r"(.+?)_[-\u2013\u2014]+_", r"(.+?)__", r"([^_]+?) [-\u2013\u2014]+ ")
]
PARTICLES = "van|von|de|der|den|del|della|des|di|da|dos|du|la|le|ten|ter|al|el|ibn|mac|mc|st"
BEFORE_UNDERSCORE = re.compile(rf"((?:(?:{PARTICLES})_(?=[^\W\d_]))*[^_]+)_", re.I)
# What a transcript calls people in place of their names.
PLACEHOLDER = re.compile(
    r"(?:speaker|spk|sp|sprecher(?:in)?|locuteur|hablante|participant|person|voice|interviewe[er]"
    r"|respondent|informant|moderator|unknown|unidentified|int|narrator|host|guest)"
    r"(?:[ _-]?\d+|[ _-][a-z])?"
    r"|[a-z][ _-]?\d{0,2}|\d{1,2}",
    re.I,
)
INVISIBLE = re.compile(rf"{CONTROLS}|[\u200b\u200e\u200f]")


@lru_cache(1 << 16)
def plain_name(name: str) -> str:
    """In NFC, without control codes, and empty if it stands for nobody."""
    plain = unicodedata.normalize("NFC", " ".join(INVISIBLE.sub("", name).split()))
    return "" if NOBODY.fullmatch(plain) else plain


def plain_names(names: pl.Series) -> pl.Series:
    unusual = r"[^0-9A-Za-z@._+-]|^[Dd]eleted"
    return change_where(names, unusual, lambda found: pl.Series([*map(plain_name, found)]))


def author_labels(ids_and_names: Iterable[tuple[str, str | None]]) -> dict[str, str]:
    """Each id's commonest name, the later of two that tie. Namesakes get their ids in brackets."""
    seen: dict[str, Counter[str]] = {}
    for id_, name in ids_and_names:
        seen.setdefault(id_, Counter()).update([name] if name and name != id_ else [])
    names = {
        id_: max(reversed(counts), key=counts.__getitem__, default=id_)
        for id_, counts in seen.items()
    }
    bearers = Counter(names.values())
    return {id_: f"{name} ({id_})" if bearers[name] > 1 else name for id_, name in names.items()}


def find_author(name: str, labels: Collection[str]) -> str:
    """The label of the author whom a user named."""
    if (name := plain_name(name) or name) in labels:
        return name
    if namesakes := sorted(label for label in labels if label.startswith(f"{name} (")):
        listed = ", ".join(f"'{label}'" for label in namesakes[:10])
        raise IdiolectError(f"Several authors may be meant by '{name}'. Name one of: {listed}.")
    raise IdiolectError(f"No text is by '{name}'. {nearest(name, labels)}")


def _are_splits(names: Collection[str]) -> bool:
    kinds = [{name for name in names if kind.fullmatch(name)} for kind in (FITTED_ON, HELD_OUT)]
    return all(kinds) or len(kinds[0] | kinds[1]) == len(names)


def _authors_by_file_name(paths: Collection[str]) -> dict[str, str | None]:
    """A mark between author and title counts if most names have it. Any other ends at `_`."""
    names = {path: path.rpartition("/")[2] for path in paths}
    usual = [
        start
        for start in BEFORE_TITLE
        if 2 * sum(bool(start.match(name)) for name in names.values()) > len(names)
    ]
    starts = [*usual[:1], BEFORE_UNDERSCORE]
    return {
        path: next((found[1] for start in starts if (found := start.match(name))), None)
        for path, name in names.items()
    }


def speaker(label: str, file: str, is_local: bool = False) -> dict[str, str | None]:
    """The author of a turn. `S1` or `Interviewer` is another person in each file."""
    is_local = is_local or bool(PLACEHOLDER.fullmatch(label))
    return {"author": label, "author_id": f"{file}#{label}" if is_local else None}


def authors_by_path(paths: Collection[str], by_file_name: bool = True) -> dict[str, str | None]:
    """The first folder at which the paths part ways, other than one like `train` and `test`.

    Where the files lie together, it is how their names begin.
    """
    folders = {path: path.split("/")[1:-1] for path in paths}
    level, shared = 0, None
    while names := {parts[level] for parts in folders.values() if len(parts) > level}:
        if not _are_splits(names):
            if len(names) > 1:
                return {
                    path: "".join(parts[level : level + 1]) or None
                    for path, parts in folders.items()
                }
            shared = level
        level += 1
    named = _authors_by_file_name(paths)
    given = [*filter(None, named.values())]
    if by_file_name and 2 * len(given) > len(paths) and (shared is None or len(set(given)) > 1):
        return named
    return {
        path: parts[shared] if shared is not None and len(parts) > shared else None
        for path, parts in folders.items()
    }
