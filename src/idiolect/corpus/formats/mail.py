"""Mail in mbox files or folders of messages. A mailing list is a domain."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from email.message import Message
from typing import Any

import polars as pl
import scipy

from idiolect.corpus.archives import Member, Members
from idiolect.corpus.authors import plain_name
from idiolect.corpus.funnel import BOTS
from idiolect.corpus.mail.headers import Headers, read_headers
from idiolect.corpus.mail.messages import HEADER, read_body, split_messages
from idiolect.corpus.mail.replies import senders_words
from idiolect.corpus.records import frames_of

SUBJECT_PREFIXES = re.compile(r"^(\s*((re|fwd?|aw|sv)\s*(\[\d+\])?\s*:|\[[^\]]*\]))*", re.I)


def recognise(member: Member) -> bool:
    """A text may well open with `From:` or `Title:`, so it takes a sender and one more header."""
    head = member.head.removeprefix(b"\xef\xbb\xbf").lstrip()
    block = re.split(rb"\r?\n\r?\n", head, maxsplit=1)[0]
    names = {name.lower() for name in re.findall(rb"(?m)^([\w-]+):", block)}
    known = names & {b"date", b"subject", b"message-id", b"to"} and b"from" in names
    return bool(
        (HEADER.match(block) or block.startswith(b"From ")) and (known or b"received" in names)
    )


def first_sender(member: Member) -> str | None:
    message = next(split_messages(member.stream, member.path), None)
    return None if message is None else read_headers(message).address


def _messages(members: Members) -> Iterator[tuple[str, Message]]:
    for member in members:
        found = False
        for message in split_messages(member.stream, member.path):
            found = True
            yield member.path, message
        if not found:
            members.pass_over(member)


def _authors(headers: Sequence[Headers]) -> dict[str, str]:
    """Addresses mostly used under one full name are one author, so that nobody is in two splits."""
    names: dict[str, Counter[str]] = defaultdict(Counter)
    for header in headers:
        if header.address and header.name:
            names[header.address][plain_name(header.name).casefold()] += 1
    addresses = defaultdict(list)
    for address, counts in names.items():
        name, count = counts.most_common(1)[0]
        if " " in name and count > counts.total() / 2:
            addresses[name].append(address)
    return {address: min(group) for group in addresses.values() for address in group}


def _threads(headers: Sequence[Headers]) -> list[str]:
    """Messages linked by a reference or by their subject, since many clients set no reference."""
    linked = scipy.cluster.hierarchy.DisjointSet(range(len(headers)))
    first_with: dict[tuple[str, str], int] = {}
    for number, header in enumerate(headers):
        subject = SUBJECT_PREFIXES.sub("", header.subject).strip().casefold()
        ids = [("id", id_) for id_ in [header.message_id, *header.references] if id_]
        for link in [*ids, ("subject", subject)] if subject else ids:
            linked.merge(first_with.setdefault(link, number), number)
    return [f"thread-{linked[number]}" for number in range(len(headers))]


def row_of(message: Message, header: Headers, where: str, encoding: str | None) -> dict[str, Any]:
    return {
        "author_name": header.name,
        "domain": header.mailing_list,
        "time": header.time,
        "document": header.message_id,
        "text": read_body(message, where, encoding),
        "dropped": BOTS if header.automatic else None,
    }


def _rows(members: Members, encoding: str | None) -> Iterator[dict[str, Any]]:
    """Senders and threads only show across messages, so the headers get a pass of their own."""
    headers = [read_headers(message) for _, message in _messages(members)]
    authors = _authors(headers)
    for (path, message), header, thread in zip(
        _messages(members), headers, _threads(headers), strict=True
    ):
        author = authors.get(header.address, header.address)
        yield row_of(message, header, path, encoding) | {"author": author, "thread": thread}


def read(members: Members, encoding: str | None = None) -> Iterator[pl.DataFrame]:
    return frames_of(_rows(members, encoding))


def clean(records: pl.DataFrame) -> pl.Series:
    rows = records.select("text", "author_name", "author").iter_rows()
    texts = [
        body and senders_words(body, name or "", address or "") for body, name, address in rows
    ]
    return pl.Series("text", texts, pl.String)
