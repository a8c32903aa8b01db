"""One mail message: finding it in a file, and reading its headers and its body."""

import email
import email.errors
import html
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from email.header import decode_header
from email.message import Message
from email.utils import parseaddr, parsedate_to_datetime
from typing import IO

from idiolect.corpus.readers.decoding import decode
from idiolect.corpus.readers.limits import bounded_lines, read_at_most, too_long

LONGEST_MESSAGE = 1 << 27  # with its attachments
HEADER = re.compile(rb"[!-9;-~]+:")
ENVELOPE = re.compile(rb"From \S.*\d\d?:\d\d")
ESCAPED_FROM = re.compile(rb">+From ")
MESSAGE_ID = re.compile(r"<([^<>\s]+)>")


@dataclass(frozen=True)
class Headers:
    address: str
    name: str
    mailing_list: str | None
    time: datetime | None
    message_id: str | None
    references: list[str]
    subject: str
    automatic: bool


def is_mail(head: bytes) -> bool:
    """A text may well open with `From:` or `Title:`, so it takes a sender and one more header."""
    block = re.split(rb"\r?\n\r?\n", head.removeprefix(b"\xef\xbb\xbf").lstrip(), maxsplit=1)[0]
    names = {name.lower() for name in re.findall(rb"(?m)^([\w-]+):", block)}
    known = names & {b"date", b"subject", b"message-id", b"to"} and b"from" in names
    return bool(
        (HEADER.match(block) or block.startswith(b"From ")) and (known or b"received" in names)
    )


def split_messages(stream: IO[bytes], where: str) -> Iterator[Message]:
    """The messages of an mbox, or the one of a message file; none if the file is not mail."""
    first = stream.readline(LONGEST_MESSAGE).removeprefix(b"\xef\xbb\xbf")
    while first.isspace():
        first = stream.readline(LONGEST_MESSAGE)
    if not first.startswith(b"From "):
        if HEADER.match(first):
            yield email.message_from_bytes(first + read_at_most(stream, where, LONGEST_MESSAGE))
        return
    lines: list[bytes] = []
    size = 0
    for line in bounded_lines(stream, where):
        if (size := size + len(line)) > LONGEST_MESSAGE:
            raise too_long(where, LONGEST_MESSAGE)
        # Some programs leave a body's "From " unescaped, so an envelope needs its time too.
        if ENVELOPE.match(line) and lines and lines[-1].isspace():
            yield email.message_from_bytes(b"".join(lines))
            lines, size = [], 0
        else:
            lines.append(line[1:] if ESCAPED_FROM.match(line) else line)
    yield email.message_from_bytes(b"".join(lines))


def _header(message: Message, name: str) -> str:
    for key, value in message.raw_items():
        if key.lower() == name:
            return " ".join(decode(value.encode("ascii", "surrogateescape")).split())
    return ""


def _decode_words(value: str) -> str:
    with suppress(email.errors.HeaderParseError, UnicodeError):
        return "".join(
            decode(chunk, charset) if isinstance(chunk, bytes) else chunk
            for chunk, charset in decode_header(value)
        )
    return value


def _time(value: str) -> datetime | None:
    with suppress(ValueError, OverflowError):
        time = parsedate_to_datetime(value)
        return time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time
    return None


def _mailing_list(message: Message) -> str | None:
    if list_id := _header(message, "list-id"):
        bracketed = MESSAGE_ID.search(list_id)
        return (bracketed[1] if bracketed else list_id).lower()
    older = re.search(r"([\w.+-]+?)(?:-help)?@([\w.-]+)", _header(message, "mailing-list"))
    return f"{older[1]}.{older[2]}".lower() if older else None


def read_headers(message: Message) -> Headers:
    sender = _header(message, "from")
    # Mailman's archives write `jo at example.org (Jo)`.
    name, address = parseaddr(re.sub(r"^(\S+) at (\S+\.\S+)", r"\1@\2", sender))
    if "@" not in address and (found := re.search(r"[^\s<>]+@[^\s<>]+", sender)):
        name, address = sender[: found.start()].strip(' <"'), found[0]
    return Headers(
        # Tagged and expiring addresses reach one person.
        address=re.sub(r"(\+|-dated-)[^@]*@", "@", address.lower()),
        name=_decode_words(name).strip("\"' "),
        mailing_list=_mailing_list(message),
        time=_time(_header(message, "date")),
        message_id=next(iter(MESSAGE_ID.findall(_header(message, "message-id"))), None),
        references=MESSAGE_ID.findall(
            _header(message, "references") + _header(message, "in-reply-to")
        ),
        subject=_decode_words(_header(message, "subject")),
        automatic=_header(message, "auto-submitted").lower().startswith("auto-")
        or message.get_content_type() == "multipart/report",
    )


def _own_parts(part: Message) -> Iterator[Message]:
    """Leaf parts, less attachments and enclosed messages, which others may have written."""
    if part.get_content_disposition() == "attachment":
        return
    if part.get_content_maintype() == "text":
        yield part
    elif part.get_content_maintype() == "multipart" and part.is_multipart():
        for inner in part.get_payload():
            if isinstance(inner, Message):
                yield from _own_parts(inner)


def _html_as_text(page: str) -> str:
    page = re.sub(r"(?is)<(head|style|script)\b.*?</\1\s*>|<!--.*?-->", "", page)
    page = re.sub(r"(?is)<blockquote\b.*</blockquote\s*>", "<br>> <br>", page)
    page = re.sub(r"(?i) ?<(br|/p|/div|/li|/tr)\b[^>]*> ?", "\n", re.sub(r"\s+", " ", page))
    return html.unescape(re.sub(r"<[^>]*>", "", page))


def read_body(message: Message) -> str | None:
    parts = list(_own_parts(message))
    for kind in ("plain", "html"):
        for part in parts:
            payload = part.get_payload(decode=True)
            if part.get_content_subtype() == kind and isinstance(payload, bytes):
                text = decode(payload, part.get_content_charset())
                return text if kind == "plain" else _html_as_text(text)
    return None
