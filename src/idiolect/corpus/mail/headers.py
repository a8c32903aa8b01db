"""What a message's headers say: who sent it, when, to which list and in answer to what."""

import email.errors
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from email.header import decode_header
from email.message import Message
from email.utils import getaddresses, parseaddr, parsedate_to_datetime

from idiolect.corpus.decoding import decode

LONGEST_SENDER = 1000
VIA_LIST = re.compile(r"(.+?)[\"']? \(?via \S.*", re.I)
# Where lists that rewrite `From` keep the sender's address, the surest first.
ORIGINAL_SENDERS = ("x-original-from", "x-original-sender", "x-mailfrom", "reply-to")
LIST_SERVER = re.compile(r"(listserv|majordomo|sympa|mailman-owner|.+-(bounces|request))[@+]")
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


def _mailbox(written: str) -> tuple[str, str]:
    """The name and the address."""
    # Mailman's archives write `jo at example.org (Jo)`.
    name, address = parseaddr(re.sub(r"^(\S+) at (\S+\.\S+)", r"\1@\2", written))
    if "@" not in address and (found := re.search(r"[^\s<>]+@[^\s<>]+", written)):
        name, address = written[: found.start()].strip(' <"'), found[0]
    return _decode_words(name).strip("\"' "), address.lower()


def _sender(message: Message) -> tuple[str, str]:
    """A list may put its own address in `From`, so that the message passes DMARC's check."""
    name, address = _mailbox(_header(message, "from")[:LONGEST_SENDER])
    if munged := re.fullmatch(
        r"(.+@.+)\.invalid|(.+)=(?:40)?([\w.-]+\.\w+)@(?:dmarc\..+|groups\.io)", address
    ):
        via = VIA_LIST.fullmatch(name)
        return via[1] if via else name, munged[1] or f"{munged[2]}@{munged[3]}"
    of_list = " ".join(_header(message, key) for key in ("list-post", "x-beenthere")).lower()
    is_lists = address in re.split(r"[\s<>:,]", of_list) or address.replace(
        "@", "."
    ) == _mailing_list(message)
    via = VIA_LIST.fullmatch(name)
    if not address or not (via or is_lists):
        return name, address
    name = via[1].strip("\"' ") if via else name
    for key in (*ORIGINAL_SENDERS, "cc"):
        others = [
            (_decode_words(other).strip("\"' "), mailbox.lower())
            for other, mailbox in getaddresses([_header(message, key)])
            if "@" in mailbox and mailbox.lower() != address and mailbox.lower() not in of_list
        ]
        namesakes = [other for other in others if other[0].casefold() == name.casefold()]
        if found := namesakes or ([] if key == "cc" else others):
            return name if via else found[0][0], found[0][1]
    if within := re.search(r"[^\s<>()]+@[^\s<>()]+", name):  # Yahoo's groups put it into the name
        return name[: within.start()].strip(" (<"), within[0].lower()
    return name, name.casefold() if via else ""


def read_headers(message: Message) -> Headers:
    name, address = _sender(message)
    return Headers(
        # Tagged and expiring addresses reach one person.
        address=re.sub(r"(\+|-dated-)[^@]*@", "@", address),
        name=name,
        mailing_list=_mailing_list(message),
        time=_time(_header(message, "date")),
        message_id=next(iter(MESSAGE_ID.findall(_header(message, "message-id"))), None),
        references=MESSAGE_ID.findall(
            _header(message, "references") + _header(message, "in-reply-to")
        ),
        subject=_decode_words(_header(message, "subject")),
        automatic=_header(message, "auto-submitted").lower().startswith("auto-")
        or message.get_content_type() == "multipart/report"
        or _header(message, "x-list-administrivia").lower() == "yes"
        or bool(LIST_SERVER.match(address)),
    )
