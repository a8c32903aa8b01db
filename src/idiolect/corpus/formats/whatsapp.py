"""WhatsApp's exported chats, from Android and from an iPhone. A chat is a domain."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from functools import cache
from pathlib import PurePosixPath
from typing import Any

import polars as pl

from idiolect.corpus.archives import Member, Members
from idiolect.corpus.dates import infer_order, parse_time
from idiolect.corpus.decoding import TextLines
from idiolect.corpus.funnel import NOTICES
from idiolect.corpus.limits import LONGEST_RECORD, too_long
from idiolect.corpus.markup import strip_chat_markdown
from idiolect.corpus.records import frames_of
from idiolect.errors import IdiolectError

MARKS = "\u200e\u200f\ufeff"  # an iPhone puts the first before whatever it wrote itself
STAMP = (
    rf"(?P<date>\d{{1,4}}[{MARKS}]?[./-] ?\d\d?[{MARKS}]?[./-] ?\d{{1,4}})\.?[,\u060c]?\s"
    r"(?P<before>[^\d\s]{1,12}\s?)?(?P<hour>\d\d?)[:.](?P<minute>\d\d)"
)
AFTER = r"(?P<after>\s?[^\W\d][^\d\]:-]{0,12}?)?"
IPHONE = re.compile(rf"[{MARKS}]*\[{STAMP}(?:[:.](?P<second>\d\d))?{AFTER}\]\s")
ANDROID = re.compile(rf"[{MARKS}]*{STAMP}{AFTER}\s[-\u2013]\s")
MORNING = {"am", "vorm", "morgens", "上午", "凌晨", "清晨", "早上", "午前", "오전", "ص", "öö"}
AFTERNOON = {"pm", "nachm", "abends", "下午", "中午", "傍晚", "晚上", "午後", "오후", "م", "ös"}
# A notice can hold a colon too, but only after a quotation mark.
SENDER = re.compile(r'([^:\n"\u201c\u201e\u00ab]{1,80}):(?:\s|$)')
NOTICE = re.compile(
    r"\u200e.*|null|(live )?location(: \S+| shared)|POLL:\n.*|Missed (group )?(voice|video) call"
    r"|(This message was deleted|You deleted this message|Waiting for this message"
    r"|Diese Nachricht wurde gelöscht|Du hast diese Nachricht gelöscht|Ce message a été supprimé"
    r"|Vous avez supprimé ce message|Se eliminó este mensaje|Eliminaste este mensaje"
    r"|Mensagem apagada|Questo messaggio è stato eliminato|Dit bericht is verwijderd"
    r"|(image|video|audio|sticker|GIF|document|Contact card) omitted)\.?",
    re.S,
)
# Before a caption, `<Media omitted>` or `a.jpg (file attached)`; after it, `<... was edited>`.
ADDED = (
    r"\A(?:<[^<>\n]+ [^<>\n]+>|<[^\x00-\x7f]+>|\u200e?[^\n]+\.\w{2,4} \([^()\n]+\))(?:\n|\z)"
    r"|\s*\u200e(?:<[^<>\n]+>|[^\u200e\n]+ omitted)\s*\z"
    r"|\s*<[^<>\n]*(?:edited|bearbeitet|modifi|edit[óa]|bewerkt)[^<>\n]*>\s*\z"
)


def _layout(member: Member) -> re.Pattern[str] | None:
    start = member.opening.lstrip()
    return next((layout for layout in (IPHONE, ANDROID) if layout.match(start)), None)


def recognise(member: Member) -> bool:
    layout = _layout(member)
    stamps = (layout.match(line) for line in member.opening.splitlines()) if layout else ()
    return any(stamp and SENDER.match(stamp.string, stamp.end()) for stamp in stamps)


def _messages(lines: TextLines, layout: re.Pattern[str]) -> Iterator[tuple[re.Match[str], str]]:
    stamp, parts, size = None, list[str](), 0
    for line in lines:
        if found := layout.match(line):
            if stamp:
                yield stamp, "".join(parts)
            stamp, parts, size, line = found, [], 0, line[found.end() :]
        parts.append(line.rstrip("\r\n") + "\n")
        if (size := size + len(line)) > LONGEST_RECORD:
            raise too_long(lines.where)
    if stamp:
        yield stamp, "".join(parts)


def _date(stamp: re.Match[str]) -> str:
    return re.sub(f"[{MARKS} ]", "", stamp["date"])


def _at_its_hour(day: datetime | None, stamp: re.Match[str]) -> datetime | None:
    half = re.sub(r"\W", "", (stamp["before"] or "") + (stamp["after"] or "")).lower()
    hour, second = int(stamp["hour"]), int(stamp.groupdict().get("second") or 0)
    if half in MORNING or half in AFTERNOON:
        hour = hour % 12 + 12 * (half in AFTERNOON)
    with suppress(ValueError):
        return day and day.replace(hour=hour, minute=int(stamp["minute"]), second=second)
    return day


def _date_orders(members: Members, encoding: str | None) -> dict[str, str]:
    """Each phone has its own. A chat that is too short to show it takes that of all the chats."""
    dates = {
        member.path: list(
            dict.fromkeys(_date(stamp) for stamp, _ in _messages(member.lines(encoding), layout))
        )
        for member in members
        if (layout := _layout(member))
    }

    @cache
    def of_all() -> str:
        return infer_order((date for listed in dates.values() for date in listed), advice="")

    orders = {}
    for path, listed in dates.items():
        try:
            orders[path] = infer_order(listed)
        except IdiolectError:
            orders[path] = of_all()
    return orders


def _rows(members: Members, encoding: str | None, order: str | None) -> Iterator[dict[str, Any]]:
    orders = {} if order else _date_orders(members, encoding)

    @cache
    def day(date: str, path: str) -> datetime | None:
        return parse_time(date, lambda: order or orders[path], path, advice="")

    for member in members:
        if not (layout := _layout(member)):
            members.pass_over(member)
            continue
        path, lines = PurePosixPath(member.path), member.lines(encoding)
        chat = (path.parent if path.name == "_chat.txt" else path).stem
        for stamp, message in _messages(lines, layout):
            sender = SENDER.match(message)
            text = message[sender.end() :].strip() if sender else ""
            captioned = layout is ANDROID and text.startswith("\u200e") and "\n" in text
            if not sender or (NOTICE.fullmatch(text) and not captioned):
                yield {"dropped": NOTICES}
                continue
            yield {
                "author": sender[1].lstrip(f"{MARKS}~"),  # a tilde marks who is not a contact
                "domain": chat or None,
                "time": _at_its_hour(day(_date(stamp), member.path), stamp),
                "text": text,
            }
        members.remark_encoding(lines.encoding)


def read(
    members: Members, encoding: str | None = None, date_order: str | None = None
) -> Iterator[pl.DataFrame]:
    return frames_of(_rows(members, encoding, date_order))


def clean(records: pl.DataFrame) -> pl.Series:
    return strip_chat_markdown(records["text"].str.replace_all(ADDED, ""))
