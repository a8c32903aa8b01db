"""Mail in mbox files or folders of messages. A mailing list is a domain.

Senders and threads only show across messages, so the headers are read in a pass of their own.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from email.message import Message
from typing import Any

import polars as pl
from scipy.cluster.hierarchy import DisjointSet

from idiolect.corpus import steps
from idiolect.corpus.readers.mail_messages import Headers, read_body, read_headers, split_messages
from idiolect.corpus.readers.members import Members
from idiolect.corpus.readers.records import frames_of

SUBJECT_PREFIXES = re.compile(r"^(\s*((re|fwd?|aw|sv)\s*(\[\d+\])?\s*:|\[[^\]]*\]))*", re.I)


def _messages(members: Members) -> Iterator[Message]:
    for member in members:
        found = False
        for message in split_messages(member.stream, member.path):
            found = True
            yield message
        if not found:
            members.pass_over(member)


def _authors(headers: Sequence[Headers]) -> dict[str, str]:
    """Addresses mostly used under one full name are one author, or she could be in two splits."""
    names: dict[str, Counter[str]] = defaultdict(Counter)
    for header in headers:
        if header.address and header.name:
            names[header.address][header.name.casefold()] += 1
    addresses = defaultdict(list)
    for address, counts in names.items():
        name, count = counts.most_common(1)[0]
        if " " in name and count > counts.total() / 2:
            addresses[name].append(address)
    return {address: min(group) for group in addresses.values() for address in group}


def _threads(headers: Sequence[Headers]) -> list[str]:
    """Messages linked by a reference or by their subject, since many clients set no reference."""
    linked = DisjointSet(range(len(headers)))
    first_with: dict[tuple[str, str], int] = {}
    for number, header in enumerate(headers):
        subject = SUBJECT_PREFIXES.sub("", header.subject).strip().casefold()
        ids = [("id", id_) for id_ in [header.message_id, *header.references] if id_]
        for link in [*ids, ("subject", subject)] if subject else ids:
            linked.merge(first_with.setdefault(link, number), number)
    return [f"thread-{linked[number]}" for number in range(len(headers))]


def _rows(members: Members) -> Iterator[dict[str, Any]]:
    headers = [read_headers(message) for message in _messages(members)]
    authors = _authors(headers)
    for message, header, thread in zip(_messages(members), headers, _threads(headers), strict=True):
        yield {
            "author": authors.get(header.address, header.address),
            "author_name": header.name,
            "domain": header.mailing_list,
            "time": header.time,
            "document": header.message_id,
            "thread": thread,
            "text": read_body(message),
            "dropped": steps.BOTS if header.automatic else None,
        }


def read(members: Members) -> Iterator[pl.DataFrame]:
    return frames_of(_rows(members))
