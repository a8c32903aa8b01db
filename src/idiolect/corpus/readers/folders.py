"""A folder for each author, with her text files or her mail in it."""

import os
import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

import polars as pl

from idiolect.corpus import steps
from idiolect.corpus.readers.decoding import TextLines, unicode_of
from idiolect.corpus.readers.limits import LONGEST_RECORD, too_long
from idiolect.corpus.readers.mail_messages import is_mail, read_body, read_headers, split_messages
from idiolect.corpus.readers.members import Member, Members
from idiolect.corpus.readers.records import frames_of

TEXT_NAME = re.compile(r"[^.]+|.+\.(txt|text|md|\d+)", re.I)


def is_text(member: Member) -> bool:
    binary = b"\0" in member.head and not unicode_of(member.head)
    chosen = "/" not in member.path and not member.head.startswith((b"%PDF", b"{\\rtf"))
    return bool(chosen or TEXT_NAME.fullmatch(member.name)) and not binary


def read_text(member: Member, encoding: str | None) -> str:
    lines, size = [], 0
    for line in TextLines(member.stream, member.head, member.path, encoding):
        lines.append(line)
        if (size := size + len(line)) > LONGEST_RECORD:
            raise too_long(member.path)
    return "".join(lines)


def author_depth(paths: list[str]) -> int:
    """Which part of a path names the author: the first at which the files' folders part ways."""
    folders = {PurePosixPath(path).parts[:-1] for path in paths}
    deepest = max(map(len, folders), default=0)
    shared = len(os.path.commonprefix([own for own in folders if len(own) > 1] or [()]))
    return max(1, min(shared, deepest - 1))


def _rows(members: Members, encoding: str | None) -> Iterator[dict[str, Any]]:
    depth = author_depth([own.path for own in members if is_mail(own.head) or is_text(own)])
    for member in members:
        author = "".join(PurePosixPath(member.path).parts[:-1][depth : depth + 1]) or None
        if is_mail(member.head):
            for number, message in enumerate(split_messages(member.stream, member.path)):
                header = read_headers(message)
                yield {
                    "author": author,
                    "author_name": header.name,
                    "domain": header.mailing_list,
                    "time": header.time,
                    "document": f"{member.path}#{number}",
                    "thread": next(iter(header.references), header.message_id),
                    "item": "mail",
                    "text": read_body(message),
                    "dropped": steps.BOTS if header.automatic else None,
                }
        elif is_text(member):
            yield {"author": author, "document": member.path, "text": read_text(member, encoding)}
        else:
            members.pass_over(member)


def read(members: Members, encoding: str | None = None) -> Iterator[pl.DataFrame]:
    return frames_of(_rows(members, encoding))
