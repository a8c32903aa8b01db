"""The ways in which sources spell a time. What could mean two dates is never guessed."""

import re
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import cache
from typing import cast

from babel.dates import get_month_names
from dateutil import parser

from idiolect.errors import IdiolectError

LANGUAGES = (
    *("ca", "cs", "da", "de", "el", "en", "es", "et", "fi", "fr", "hr", "hu", "id", "is"),
    *("it", "lt", "lv", "nb", "nl", "pl", "pt", "ro", "ru", "sk", "sl", "sv", "tr"),
)


@cache
def month_names() -> dict[str, int]:
    meanings = defaultdict(set)
    for language in LANGUAGES:
        in_dates = get_month_names("wide", "format", language)
        alone = get_month_names("wide", "stand-alone", language)
        for number, name in [*in_dates.items(), *alone.items()]:
            meanings[name.casefold()].add(number)
    # `listopad` is October in Croatian and November in Polish: better no date than a wrong one.
    return {name: min(numbers) for name, numbers in meanings.items() if len(numbers) == 1}


MISSING = {"", "-", "na", "n/a", "nan", "nat", "none", "null", "unknown", "#n/a"}
TWITTER_TIME = "%a %b %d %H:%M:%S %z %Y"
YEAR_LAST = re.compile(r"(\d\d?)([./-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?!\d)(.*)", re.S)
EXCEL_EPOCH, UNIX_EPOCH = datetime(1899, 12, 30), datetime(1970, 1, 1)
ADVICE = "or leave the times out with --time-column none (`columns.time: null` in a study)."


def infer_order(values: Iterable[str]) -> str:
    """`dmy` or `mdy`, from a column's dates that can be read one way only."""
    shown: dict[str, str] = {}
    for match in filter(None, map(YEAR_LAST.match, values)):
        first, second = int(match[1]), int(match[3])
        # Only countries that put the day first write dates with full stops.
        order = "mdy" if second > 12 else "dmy" if first > 12 or match[2] == "." else None
        if first != second:
            shown.setdefault(order or "either", match[0])
    if "dmy" in shown and "mdy" in shown:
        raise IdiolectError(
            f"The dates mix day first ({shown['dmy']}) and month first ({shown['mdy']}). "
            f"Write them one way, {ADVICE}"
        )
    if list(shown) == ["either"]:
        raise IdiolectError(
            f"The date {shown['either']} may have its day or its month first. Say which with "
            f"--date-order dmy or mdy (`date_order` in a study), {ADVICE}"
        )
    return "mdy" if "mdy" in shown else "dmy"


def _from_number(written: str) -> datetime:
    digits, number = len(written.partition(".")[0]), float(written)
    if digits == 4:
        return datetime(int(written), 1, 1)
    if digits == 5:
        return EXCEL_EPOCH + timedelta(seconds=round(number * 86_400))
    if digits in (9, 10, 12, 13):
        return UNIX_EPOCH + timedelta(seconds=number / (1000 if digits > 10 else 1))
    return datetime.strptime(written, "%Y%m%d" if digits == 8 else "%Y%m%d%H%M%S")


def _from_words(written: str) -> datetime:
    def in_english(word: re.Match[str]) -> str:
        month = month_names().get(word[0].casefold())
        return datetime(2000, month, 1).strftime(" %b ") if month else word[0]

    english = re.sub(r"[^\W\d_]{3,}", in_english, written.replace("\u202f", " "))
    with warnings.catch_warnings(action="ignore"):  # an unknown zone's name: a few hours' error
        one, other = (parser.parse(english, default=datetime(year, 1, 1)) for year in (2000, 2004))
    if one != other:
        raise ValueError("it has no year")
    return cast(datetime, one)


def _parse(written: str, order: Callable[[], str]) -> datetime:
    if re.fullmatch(r"\d+(\.\d+)?", written):
        return _from_number(written)
    if match := YEAR_LAST.match(written):
        day, month = (match[1], match[3]) if order() == "dmy" else (match[3], match[1])
        year = match[4] if len(match[4]) == 4 else datetime.strptime(match[4], "%y").year
        date = datetime(int(year), int(month), int(day))
        return _from_words(f"{date.date()} {match[5].lstrip(', T')}") if match[5] else date
    for parse in (datetime.fromisoformat, lambda text: datetime.strptime(text, TWITTER_TIME)):
        with suppress(ValueError):
            return parse(written)
    return _from_words(written)


def parse_time(written: str, order: Callable[[], str], where: str) -> datetime | None:
    """In UTC. `order` is asked only for a date that needs it."""
    if written.lower() in MISSING:
        return None
    try:
        time = _parse(written[:100], order)
        return time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time
    except (ValueError, ArithmeticError):
        raise IdiolectError(
            f"{where} has the time {written[:40]!r}, which is no date that can be read. Write it "
            f"as 2021-11-07 14:30, {ADVICE}"
        ) from None
