"""Where a corpus's files come from, and which of them one reading job takes."""

from __future__ import annotations

import hashlib
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal
from urllib.parse import unquote, urlsplit

from idiolect.config.checks import existing, known_keys, plain
from idiolect.config.schema import Columns, Origin
from idiolect.corpus.formats.registry import FORMATS
from idiolect.errors import IdiolectError
from idiolect.files import digest_of, files_under
from idiolect.workflow.downloads.records import group_of

DOWNLOADS = Path("resources/downloads")
SIMULATED = Path("resources/simulated")
SAMPLE_BYTES = 1 << 16
Kind = Literal["local", "url", "npm", "simulated"]


def kind_of(location: str) -> Kind:
    if location.startswith(("http://", "https://")):
        return "url"
    if location.startswith("simulated:"):
        return "simulated"
    return "npm" if location.startswith("npm:") else "local"


@dataclass(frozen=True)
class Source:
    location: str
    sha256: str | None = None
    # The file of `lo~-~hi` lines that fills {group} in the location.
    groups: Source | None = None
    part: str = ""
    optional: bool = False  # the study may go on without it

    @property
    def kind(self) -> Kind:
        return kind_of(self.location)

    @property
    def name(self) -> str:
        if self.kind == "npm":
            return plain(self.location.removeprefix("npm:").replace("/", "-")) + ".tgz"
        if self.kind == "simulated":
            kind, _, authors = self.location.removeprefix("simulated:").rpartition(":")
            return f"{kind or 'reviews'}-{authors}.zip"
        if self.kind == "url":
            return plain(unquote(urlsplit(self.location).path.rsplit("/", 1)[-1]))
        return Path(self.location).absolute().name

    @property
    def key(self) -> str:
        """Downloads are named by their address, so studies that share one fetch it once."""
        return f"{digest_of(self.location)[:10]}/{self.name}"

    @property
    def path(self) -> str:
        if self.kind == "simulated":
            return str(SIMULATED / self.name)
        return self.location if self.kind == "local" else str(DOWNLOADS / self.key)

    def request(self) -> dict[str, str | bool | None]:
        return {name: getattr(self, name) for name in ("location", "part", "sha256", "optional")}


def plan_source(location: str, key: str) -> Source:
    """One that belongs to no corpus. `key` is its setting, for the message."""
    return Source(str(existing(location, key)) if kind_of(location) == "local" else location)


def path_of(location: str) -> Path:
    return Path(Source(location).path).expanduser()


def _ends(file: Path) -> str:
    with file.open("rb") as stream:
        start = stream.read(SAMPLE_BYTES)
        stream.seek(max(0, file.stat().st_size - SAMPLE_BYTES))
        return hashlib.sha256(start + stream.read()).hexdigest()


def listing_digest(paths: list[str]) -> str:
    """Snakemake misses a change deep inside a folder, and a file replaced by an older one.

    A single file's two ends count too, as some archives give all their files one time.
    """
    return digest_of(
        [
            [str(file.relative_to(path)), file.stat().st_size, int(file.stat().st_mtime * 1000)]
            + ([_ends(file)] if file == path else [])
            for path in map(Path, paths)
            for file in files_under(path)
        ]
    )


def _locate(origin: Origin, pattern: str) -> str:
    if origin["base"] is None or kind_of(pattern) != "local" or pattern.startswith(("/", "~")):
        return pattern
    return f"{origin['base'].rstrip('/')}/{pattern}"


def _has_blank(location: str, blank: str) -> bool:
    """A file may really have such a name."""
    return blank in location and not os.path.exists(location)  # noqa: PTH110


def _source(origin: Origin, location: str, part: str, key: str, optional: bool = False) -> Source:
    if kind_of(location) == "simulated":
        if not re.fullmatch(r"simulated:[1-9]\d*", location):
            raise IdiolectError(f"'{key}' should give a number of authors, as in simulated:200.")
        location = location.replace(":", ":blogs:") if origin["format"] == "blogs" else location
    groups = None
    if _has_blank(location, "{group}"):
        if origin["groups"] is None or not part:
            raise IdiolectError(f"'{key}' uses {{group}}, which needs `groups` and {{part}}.")
        groups = _source(origin, _locate(origin, origin["groups"]), "", key)
        if groups.kind == "local":
            location = location.replace("{group}", group_of(part, Path(groups.path)))
            groups = None
        elif kind_of(location) == "local":
            raise IdiolectError(f"'{key}' is local, so `groups` has to be a local file too.")
    if kind_of(location) == "local":
        location = str(Path(location).expanduser() if optional else existing(location, key))
    sha256 = origin["checksums"].get(Source(location).name)
    if sha256 and Path(location).is_dir():
        raise IdiolectError(f"'{key}' is a folder, which cannot have a checksum.")
    return Source(location, sha256 and sha256.lower(), groups, part, optional)


def _expand(origin: Origin, patterns: list[str], key: str, optional: bool = False) -> list[Source]:
    sources = []
    for pattern in patterns:
        located = _locate(origin, pattern)
        in_parts = "{part}" in pattern and _has_blank(located, "{part}")
        if in_parts and not origin["parts"]:
            raise IdiolectError(f"'{key}' uses {{part}}, but the corpus lists no `parts`.")
        for part in origin["parts"] if in_parts else [""]:
            location = located.replace("{part}", part) if in_parts else located
            sources.append(_source(origin, location, part, key, optional and in_parts))
    locations = [source.location for source in sources]
    if repeated := [location for location in locations if locations.count(location) > 1]:
        raise IdiolectError(f"'{key}' names {repeated[0]} twice.")
    return sources


def _by_job(sources: list[Source]) -> dict[str, list[Source]]:
    jobs: dict[str, list[Source]] = {}
    for source in sources:
        name = plain(source.name)
        jobs[f"{name}-{len(jobs)}" if name in jobs else name] = [source]
    return jobs


def _check_prices(origin: Origin, columns: Columns, key: str) -> None:
    entry = FORMATS[origin["format"]]
    if origin["prices"] and not entry.prices:
        raise IdiolectError(
            f"'{key}.prices' is set, but only the amazon format has files of prices. A table's "
            "prices are in the column that `columns.price` names."
        )
    if "columns" in entry.options and columns["price"] and not columns["item"]:
        raise IdiolectError(
            "A price column needs an item column, which says what each text reviews: SES ranks "
            "the items by price. Name it with --item-column, or `columns.item` in a study."
        )


def plan_sources(
    origin: Origin, columns: Columns, key: str
) -> tuple[dict[str, list[Source]], dict[str, list[Source]], dict[str, str]]:
    """The sources of each job that reads texts and of each that reads prices, and the local parts
    that are absent."""
    name = origin["format"]
    _check_prices(origin, columns, key)
    tolerant = origin["max_missing_share"] > 0
    if tolerant and origin["parts"] and FORMATS[name].whole:
        raise IdiolectError(f"'{key}.max_missing_share' should be 0: {name} is read as one whole.")
    texts = _expand(origin, origin["source"], f"{key}.source", tolerant)
    prices = _expand(origin, origin["prices"], f"{key}.prices")
    known_keys(origin["checksums"], [source.name for source in texts + prices], f"{key}.checksums")
    absent = [
        source for source in texts if source.kind == "local" and not Path(source.path).exists()
    ]
    if len({source.part for source in absent}) > origin["max_missing_share"] * len(origin["parts"]):
        existing(absent[0].location, f"{key}.source")
    texts = [source for source in texts if source not in absent]
    jobs = {name: texts} if FORMATS[name].whole else _by_job(texts)
    reasons = {source.part: f"{source.location} does not exist." for source in absent}
    in_columns = "columns" in FORMATS[name].options and columns["price"]
    return jobs, {name: texts} if in_columns else _by_job(prices), reasons
