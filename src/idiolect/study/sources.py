"""Where a corpus's files come from, and which of them one reading job takes."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal
from urllib.parse import unquote, urlsplit

from idiolect.errors import IdiolectError, nearest
from idiolect.files import digest_of, files_under
from idiolect.retrieval.groups import group_of
from idiolect.settings import Origin
from idiolect.study.checks import known_keys

DOWNLOADS = Path("resources/downloads")
SIMULATED = Path("resources/simulated")
Kind = Literal["local", "url", "npm", "simulated"]


def kind_of(location: str) -> Kind:
    if location.startswith(("http://", "https://")):
        return "url"
    if location.startswith("simulated:"):
        return "simulated"
    return "npm" if location.startswith("npm:") else "local"


def plain(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_.-]+", "-", name).strip("-.") or "file"


@dataclass(frozen=True)
class Source:
    location: str
    sha256: str | None = None
    # The file of `lo~-~hi` lines that fills {group} in the location.
    groups: Source | None = None
    part: str = ""

    @property
    def kind(self) -> Kind:
        return kind_of(self.location)

    @property
    def name(self) -> str:
        if self.kind == "npm":
            return plain(self.location.removeprefix("npm:").replace("/", "-")) + ".tgz"
        if self.kind == "simulated":
            return f"reviews-{self.location.removeprefix('simulated:')}.zip"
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

    def request(self) -> dict[str, str | None]:
        return {"location": self.location, "part": self.part, "sha256": self.sha256}


def existing(location: str, key: str) -> Path:
    path = Path(location).expanduser()
    if not path.exists():
        siblings = [entry.name for entry in path.parent.glob("*")]
        raise IdiolectError(
            f"'{key}' names {path}, which does not exist (from {Path.cwd()}). "
            f"{nearest(path.name, siblings)}"
        )
    return path


def listing_digest(paths: list[str]) -> str:
    """Snakemake sees a change in a file, but not one deep inside a folder."""
    return digest_of(
        [
            [str(file.relative_to(path)), file.stat().st_size, int(file.stat().st_mtime * 1000)]
            for path in map(Path, paths)
            if path.is_dir()
            for file in files_under(path)
        ]
    )


def _locate(origin: Origin, pattern: str) -> str:
    if origin["base"] is None or kind_of(pattern) != "local" or pattern.startswith(("/", "~")):
        return pattern
    return f"{origin['base'].rstrip('/')}/{pattern}"


def _source(origin: Origin, location: str, part: str, key: str) -> Source:
    if kind_of(location) == "simulated" and not re.fullmatch(r"simulated:[1-9]\d*", location):
        raise IdiolectError(f"'{key}' should give a number of authors, as in simulated:200.")
    groups = None
    if "{group}" in location:
        if origin["groups"] is None or not part:
            raise IdiolectError(f"'{key}' uses {{group}}, which needs `groups` and {{part}}.")
        groups = _source(origin, _locate(origin, origin["groups"]), "", key)
        if groups.kind == "local":
            location = location.replace("{group}", group_of(part, Path(groups.path)))
            groups = None
        elif kind_of(location) == "local":
            raise IdiolectError(f"'{key}' is local, so `groups` has to be a local file too.")
    if kind_of(location) == "local":
        location = str(existing(location, key))
    sha256 = origin["checksums"].get(Source(location).name)
    if sha256 and Path(location).is_dir():
        raise IdiolectError(f"'{key}' is a folder, which cannot have a checksum.")
    return Source(location, sha256 and sha256.lower(), groups, part)


def _expand(origin: Origin, patterns: list[str], key: str) -> list[Source]:
    sources = []
    for pattern in patterns:
        if "{part}" in pattern and not origin["parts"]:
            raise IdiolectError(f"'{key}' uses {{part}}, but the corpus lists no `parts`.")
        for part in origin["parts"] if "{part}" in pattern else [""]:
            location = _locate(origin, pattern).replace("{part}", part)
            sources.append(_source(origin, location, part, key))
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


def plan_sources(
    origin: Origin, key: str
) -> tuple[dict[str, list[Source]], dict[str, list[Source]]]:
    """The sources of each job that reads texts, and of each that reads prices."""
    if origin["prices"] and origin["format"] != "amazon":
        raise IdiolectError(f"'{key}.prices' is set, but only the amazon format has prices.")
    texts = _expand(origin, origin["source"], f"{key}.source")
    prices = _expand(origin, origin["prices"], f"{key}.prices")
    known_keys(origin["checksums"], [source.name for source in texts + prices], f"{key}.checksums")
    # Mail threads and senders span files, so one job has to see them all.
    return {"mail": texts} if origin["format"] == "mail" else _by_job(texts), _by_job(prices)
