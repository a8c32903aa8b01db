"""Fetching a source over HTTP or from npm, with retries, resuming where it broke off.

pooch cannot resume, and `curl --continue-at` joins the halves of a file that has changed meanwhile.
"""

from __future__ import annotations

import logging
import shutil
import subprocess
from collections.abc import Callable, Sequence
from http import HTTPStatus
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, TypeVar
from urllib.parse import quote

import requests
import urllib3
from filelock import FileLock
from tenacity import (
    RetryCallState,
    Retrying,
    retry_if_exception_type,
    stop_after_attempt,
    wait_exponential,
)

from idiolect.errors import IdiolectError
from idiolect.progress import progress
from idiolect.workflow.downloads.records import accept, group_of, mark_missing

if TYPE_CHECKING:
    from idiolect.config.schema import Retrieval

log = logging.getLogger(__name__)
Result = TypeVar("Result")

LONGEST_WAIT_SECONDS = 300


class TransientError(Exception):
    """A failure that may pass."""


def _announce(state: RetryCallState) -> None:
    cause = state.outcome and state.outcome.exception()
    log.warning("%s; trying again in %.1f s", cause, state.upcoming_sleep)


def with_retries(action: Callable[[], Result], what: str, settings: Retrieval) -> Result:
    retrying = Retrying(
        retry=retry_if_exception_type(TransientError),
        stop=stop_after_attempt(settings["attempts"]),
        wait=wait_exponential(settings["first_wait_seconds"], max=LONGEST_WAIT_SECONDS),
        before_sleep=_announce,
        reraise=True,
    )
    try:
        return retrying(action)
    except TransientError as error:
        raise IdiolectError(
            f"Could not retrieve {what} in {settings['attempts']} attempts: {error}. "
            "Run again to continue, or name a local copy in the study."
        ) from None


TIMEOUT_SECONDS = 60
CHUNK_BYTES = 1 << 16
MAY_PASS = {HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS}


def _check_status(url: str, reply: requests.Response) -> None:
    answer = f"the server answered {reply.status_code} {reply.reason}"
    if reply.status_code >= HTTPStatus.INTERNAL_SERVER_ERROR or reply.status_code in MAY_PASS:
        raise TransientError(answer)
    if not reply.ok:
        raise IdiolectError(f"Could not retrieve {url}: {answer}.")


def _refuse_a_web_page(start: bytes) -> None:
    if start.lstrip().lower().startswith((b"<!doctype html", b"<html")):
        raise TransientError("the server sent a web page in place of the file")


def try_first_bytes(url: str) -> None:
    """Fails as a download of this address would at its start."""
    try:
        with requests.get(url, stream=True, timeout=TIMEOUT_SECONDS / 4) as reply:
            _check_status(url, reply)
            _refuse_a_web_page(reply.raw.read(256))
    except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
        raise TransientError(f"the connection failed ({error})") from error


class _Transfer:
    """The partial file, and the version of the remote file that its bytes belong to."""

    def __init__(self, url: str, target: Path) -> None:
        self.url = url
        self.partial = target.with_name(f"{target.name}.partial")
        self.version = target.with_name(f"{target.name}.version")

    def size(self) -> int:
        return self.partial.stat().st_size if self.partial.exists() else 0

    def finish(self) -> None:
        """Fetch what is missing. A break after new bytes arrived costs no attempt."""
        while True:
            before = self.size()
            try:
                self._request(before)
            except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
                if self.size() <= before:
                    raise TransientError(f"the connection failed ({error})") from error
                log.warning("The connection broke at byte %d", self.size())
            else:
                return

    def _request(self, offset: int) -> None:
        headers = {"Accept-Encoding": "identity"}
        if offset:
            headers["Range"] = f"bytes={offset}-"
            if self.version.exists() and (version := self.version.read_text()):
                headers["If-Range"] = version
        with requests.get(self.url, headers=headers, stream=True, timeout=TIMEOUT_SECONDS) as reply:
            span = reply.headers.get("Content-Range", "")
            if reply.status_code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
                if span == f"bytes */{offset}":
                    return
                self._start_over("the partial file does not fit the server's")
            _check_status(self.url, reply)
            if reply.status_code != HTTPStatus.PARTIAL_CONTENT:
                offset = 0
                self.version.write_text(_version_of(reply))
            elif not span.startswith(f"bytes {offset}-"):
                self._start_over("the server sent another range than was asked for")
            elif offset:
                log.info("Resuming at byte %d", offset)
            self._save(reply, offset)
        whole = span.rpartition("/")[2]
        if whole.isdigit() and self.size() < int(whole):
            raise requests.ConnectionError("the server sent only part of the rest")

    def _start_over(self, reason: str) -> None:
        self.partial.unlink(missing_ok=True)
        raise TransientError(reason)

    def _save(self, reply: requests.Response, offset: int) -> None:
        length = reply.headers.get("Content-Length", "")
        total = offset + int(length) if length.isdigit() else None
        # Raw bytes: some servers label a .gz file as gzip-encoded, and it must stay as it is.
        chunks = reply.raw.stream(CHUNK_BYTES, decode_content=False)
        first = next(chunks, b"")
        if not offset:
            _refuse_a_web_page(first)
        with (
            self.partial.open("ab" if offset else "wb") as file,
            progress("Downloading", "bytes", total, offset) as counter,
        ):
            counter.update(file.write(first))
            for chunk in chunks:
                counter.update(file.write(chunk))


def _version_of(reply: requests.Response) -> str:
    tag = reply.headers.get("ETag", "")
    return tag if tag.startswith('"') else reply.headers.get("Last-Modified", "")


def download(url: str, target: Path, sha256: str | None, settings: Retrieval) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(target.with_name(f"{target.name}.lock")):
        if target.exists():  # another study fetched it while this one waited
            return
        log.info("Retrieving %s", url)
        transfer = _Transfer(url, target)
        with_retries(transfer.finish, url, settings)
        transfer.version.unlink(missing_ok=True)
        accept(transfer.partial, target, url, sha256)


def fetch_package(location: str, target: Path, sha256: str | None, settings: Retrieval) -> None:
    """Data published as an npm package, from whichever registry npm is set up to use."""
    if shutil.which("npm") is None:
        raise IdiolectError(f"{location} needs npm. Install Node.js, or run with conda (./run).")
    command = ["npm", "pack", "--ignore-scripts", "--loglevel=error", "--fetch-retries=0", "--"]

    def pack(folder: str) -> None:
        package = location.removeprefix("npm:")
        done = subprocess.run([*command, package], cwd=folder, capture_output=True, check=False)
        if done.returncode:
            cause = " ".join(done.stderr.decode(errors="replace").splitlines()[:3])
            if "E404" in cause or "ETARGET" in cause:
                raise IdiolectError(f"Could not retrieve {location}: {cause}")
            raise TransientError(cause)

    log.info("Retrieving %s", location)
    target.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=target.parent) as folder:
        with_retries(lambda: pack(folder), location, settings)
        accept(next(Path(folder).glob("*.tgz")), target, location, sha256)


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
