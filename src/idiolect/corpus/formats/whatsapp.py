"""WhatsApp's exported chats, from Android and from an iPhone. A chat is a domain."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from functools import cache
from pathlib import PurePosixPath
from typing import Any

import polars as pl
from babel import Locale

from idiolect.corpus.archives import Member, Members
from idiolect.corpus.dates import LANGUAGES, infer_order, parse_time
from idiolect.corpus.decoding import TextLines
from idiolect.corpus.funnel import NOTICES
from idiolect.corpus.limits import LONGEST_RECORD, too_long
from idiolect.corpus.markup import strip_chat_markdown
from idiolect.corpus.records import frames_of
from idiolect.errors import IdiolectError

MARKS = "\u200e\u200f\ufeff"  # an iPhone puts the first before whatever it wrote itself
GAP = rf"[\s{MARKS}]"
DATE = (
    rf"(?P<date>\d{{1,4}}[{MARKS}]?[./年년-] ?\d\d?[{MARKS}]?[./月월-] ?\d{{1,4}}[日일]?"
    r"|\d\d?\.?[ -](?:de )?[^\W\d]{3,10}\.?,?[ -](?:de )?\d{4}|[^\W\d]{3,10}\.? \d\d?, \d{4})\.?"
)
# Words may come before the time, as in `klo 21.25` and `下午9:25`, and after it.
CLOCK = (
    r"(?P<before>(?:a las?|\u0433\. \u0432|[^\d\s\[\]]{1,12})\s?)??"
    r"(?P<hour>\d\d?)(?:[:.h]|\sh\s)(?P<minute>\d\d)(?:(?:[:.]|\smin\s)(?P<second>\d\d))?"
    r"(?P<after>\s?[^\W\d][^\d\]:,-]{0,20}?)?"
)
STAMPS = (rf"{DATE}[,\u060c]?{GAP}+{CLOCK}", rf"{CLOCK}[,\u060c]?{GAP}+{DATE}")
# An iPhone's and WhatsApp Web's, Android's, and an old iPhone's.
FRAMES = (r"\[{}\]\s", r"{}\s[-\u2013]\s", r"{}:\s")
LAYOUTS = [re.compile(f"[{MARKS}]*{frame.format(stamp)}") for frame in FRAMES for stamp in STAMPS]
MORE_LANGUAGES = ("ar", "fa", "he", "hi", "ja", "ko", "ms", "th", "vi", "zh", "zh_Hant")
BUDDHIST_ERA = 543  # Thai phones count the years so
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
    return next((layout for layout in LAYOUTS if layout.match(start)), None)


def recognise(member: Member) -> bool:
    layout = _layout(member)
    stamps = (layout.match(line) for line in member.opening.splitlines()) if layout else ()
    return any(stamp and SENDER.match(stamp.string, stamp.end()) for stamp in stamps)


def _messages(member: Member, lines: TextLines) -> Iterator[tuple[re.Match[str], str]]:
    layout, stamp, parts, size = _layout(member), None, list[str](), 0
    for line in lines:
        if layout and (found := layout.match(line)):
            if stamp:
                yield stamp, "".join(parts)
            stamp, parts, size, line = found, [], 0, line[found.end() :]
        parts.append(line.rstrip("\r\n") + "\n")
        if (size := size + len(line)) > LONGEST_RECORD:
            raise too_long(lines.where)
    if stamp:
        yield stamp, "".join(parts)


def _date(stamp: re.Match[str]) -> str:
    date = re.sub(r"\d", lambda digit: str(int(digit[0])), stamp["date"])  # from any script
    date = re.sub(r"25[5-9]\d", lambda year: str(int(year[0]) - BUDDHIST_ERA), date)
    return re.sub(rf"[{MARKS}]|(?<=[./-]) (?=\d+(?:[./-]|$))", "", date)


def _letters(words: str) -> str:
    return re.sub(r"\W", "", words).lower()


@cache
def _day_periods() -> dict[str, str]:
    """What each word beside a time means: `am`, `pm`, `morning1`, `night1` and the like."""
    return {
        _letters(name): period
        for language in reversed([*LANGUAGES, *MORE_LANGUAGES])
        for names in Locale.parse(language).day_periods["format"].values()
        for period, name in names.items()
        if len(_letters(name)) > 1 or not name.isascii()
    } | {"am": "am", "pm": "pm", "vorm": "am", "nachm": "pm"}


def _hour(stamp: re.Match[str]) -> int:
    hour = int(stamp["hour"])
    words = (_letters(stamp[side]) for side in ("after", "before") if stamp[side])
    period = next(filter(None, (_day_periods().get(word) for word in words)), None)
    if not period or hour > 12:
        return hour
    if period.startswith("night"):
        return hour % 12 + 12 * (6 <= hour < 12)
    if period.startswith(("noon", "afternoon")) and hour == 11:  # midday begins early in some
        return hour
    return hour % 12 + 12 * period.startswith(("pm", "noon", "afternoon", "evening"))


def _at_its_hour(day: datetime | None, stamp: re.Match[str]) -> datetime | None:
    hour, second = _hour(stamp), int(stamp["second"] or 0)
    with suppress(ValueError):
        return day and day.replace(hour=hour, minute=int(stamp["minute"]), second=second)
    return day


def _date_orders(members: Members, encoding: str | None) -> dict[str, str]:
    """Each phone has its own. A chat that is too short to show it takes that of all the chats."""
    dates = {
        member.path: {_date(stamp): None for stamp, _ in _messages(member, member.lines(encoding))}
        for member in members
        if _layout(member)
    }
    of_all = cache(lambda: infer_order(date for listed in dates.values() for date in listed))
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
        if re.search(r"1[34]\d\d", date):
            members.remark("dates in the Persian or the Islamic calendar are not used", path)
            return None
        return parse_time(date, lambda: order or orders[path], path)

    for member in members.where(_layout):
        path, lines = PurePosixPath(member.path), member.lines(encoding)
        chat = (path.parent if path.name == "_chat.txt" else path).stem
        for stamp, message in _messages(member, lines):
            sender = SENDER.match(message)
            text = message[sender.end() :].strip() if sender else ""
            captioned = (
                not stamp[0].rstrip().endswith("]") and text.startswith("\u200e") and "\n" in text
            )
            if not sender or (NOTICE.fullmatch(text) and not captioned):
                yield {"dropped": NOTICES}
                continue
            yield {
                "author": sender[1].lstrip(f"{MARKS}~"),  # a tilde marks who is not a contact
                "domain": chat or None,
                "time": _at_its_hour(day(_date(stamp), member.path), stamp),
                "text": text,
            }
        members.remark_encoding(lines)


def read(
    members: Members, encoding: str | None = None, date_order: str | None = None
) -> Iterator[pl.DataFrame]:
    return frames_of(_rows(members, encoding, date_order))


def clean(records: pl.DataFrame) -> pl.Series:
    return strip_chat_markdown(records["text"].str.replace_all(ADDED, ""))
