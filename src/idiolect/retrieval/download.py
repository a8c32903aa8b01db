"""Resumable downloads over HTTP."""

from __future__ import annotations

import logging
from http import HTTPStatus
from pathlib import Path
from typing import TYPE_CHECKING

import requests
import urllib3
from filelock import FileLock

from idiolect.errors import IdiolectError
from idiolect.progress import progress
from idiolect.retrieval.record import accept
from idiolect.retrieval.retries import TransientError, with_retries

if TYPE_CHECKING:
    from idiolect.config.schema import Retrieval

log = logging.getLogger(__name__)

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
