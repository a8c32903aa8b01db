"""Fetching a source by whichever means its location asks for."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

from idiolect.errors import IdiolectError
from idiolect.retrieval.download import download
from idiolect.retrieval.groups import group_of
from idiolect.retrieval.npm import fetch_package
from idiolect.retrieval.record import mark_missing

if TYPE_CHECKING:
    from idiolect.config.schema import Retrieval

log = logging.getLogger(__name__)


def address_of(location: str, part: str, groups: Sequence[Path]) -> str:
    for groups_file in groups:
        location = location.replace("{group}", quote(group_of(part, groups_file)))
    return location


def retrieve(
    target: Path,
    groups: Sequence[Path],
    settings: Retrieval,
    *,
    location: str,
    part: str,
    sha256: str | None,
    optional: bool,
) -> None:
    fetch = fetch_package if location.startswith("npm:") else download
    try:
        fetch(address_of(location, part, groups), target, sha256, settings)
    except IdiolectError as error:
        if not optional:
            raise
        log.warning("Warning: %s", error)
        mark_missing(target, location, str(error))
