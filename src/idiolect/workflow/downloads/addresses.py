"""Whether each download of a study would start, without making it."""

from __future__ import annotations

import logging
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from huggingface_hub import HfApi

from idiolect.errors import IdiolectError
from idiolect.files import digest_of
from idiolect.workflow.downloads.encoders import hub_faults
from idiolect.workflow.downloads.fetch import address_of, download, try_first_bytes, with_retries

if TYPE_CHECKING:
    from idiolect.config.schema import Retrieval

log = logging.getLogger(__name__)

AT_ONCE, FAILURES_OF_A_DEAD_HOST = 4, 12


def _fault(action: Callable[[], object], what: str, settings: Retrieval) -> str | None:
    try:
        with_retries(action, what, settings)
    except IdiolectError as error:
        return str(error)
    return None


def _ask_hub(name: str, revision: str | None) -> None:
    with hub_faults(name, revision):
        HfApi().model_info(name, revision=revision)


def _file_faults(addresses: Sequence[Mapping[str, Any]], settings: Retrieval) -> list[str | None]:
    outcomes: dict[str, list[bool]] = {}  # by host

    def check(folder: str, source: Mapping[str, Any]) -> str | None:
        host, groups = urlsplit(source["location"]).netloc, []
        worked = outcomes.setdefault(host, [])
        if len(worked) >= FAILURES_OF_A_DEAD_HOST and not any(worked):
            return f"Not tried, as every other address of {host} failed."
        try:
            if listing := source["groups"]:
                download(listing, path := Path(folder, digest_of(listing)), None, settings)
                groups.append(path)
            address = address_of(source["location"], source["part"], groups)
            fault = _fault(partial(try_first_bytes, address), address, settings)
        except IdiolectError as error:
            fault = str(error)
        worked.append(not fault)
        return fault

    with TemporaryDirectory() as folder, ThreadPoolExecutor(AT_ONCE) as pool:
        return list(pool.map(partial(check, folder), addresses))


def check_addresses(
    addresses: Sequence[Mapping[str, Any]],
    encoders: Sequence[tuple[str, str | None]],
    settings: Retrieval,
) -> str:
    """Returns what was found, or raises it if the study could not go on."""
    faults = _file_faults(addresses, settings)
    failed = [source for source, fault in zip(addresses, faults, strict=True) if fault]
    of_hub = [_fault(partial(_ask_hub, *encoder), encoder[0], settings) for encoder in encoders]
    found = "\n".join(
        [
            f"{len(addresses) - len(failed)} of {len(addresses)} download addresses and "
            f"{of_hub.count(None)} of {len(encoders)} encoders of the paper study answer.",
            *dict.fromkeys(filter(None, [*faults, *of_hub])),
        ]
    )
    if any(of_hub) or any(not _is_dispensable(source, failed) for source in failed):
        raise IdiolectError(found)
    log.info(found)
    return found


def _is_dispensable(source: Mapping[str, Any], failed: Sequence[Mapping[str, Any]]) -> bool:
    """Whether its corpus can do without all of its parts that failed."""
    lost = sum(other["corpus"] == source["corpus"] and other["optional"] for other in failed)
    return bool(source["optional"] and lost <= source["spare_parts"])
