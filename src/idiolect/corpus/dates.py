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
ADVICE = ", or leave the times out with --time-column none (`columns.time: null` in a study)"
DATE_ORDERS = {"dmy": "day", "mdy": "month", "ymd": "year"}  # and what each has first
COMPACT = {8: "%Y%m%d", 10: "%Y%m%d%H", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}  # by their digits


def _date(match: re.Match[str], order: str) -> datetime:
    written = match[1], match[3], match[4]
    parts = dict(
        zip("dmy" if order == "ymd" and len(match[4]) == 4 else order, written, strict=True)
    )
    year = parts["y"] if len(parts["y"]) == 4 else datetime.strptime(parts["y"], "%y").year
    return datetime(int(year), int(parts["m"]), int(parts["d"]))


def _has_year_first(matches: list[re.Match[str]], advice: str) -> bool:
    """Of dates like 21-11-07. A day read as a year scatters a column's dates over decades."""
    if not matches or any(len(match[1]) != 2 or len(match[4]) != 2 for match in matches):
        return False
    spans = {}
    for order in DATE_ORDERS:
        with suppress(ValueError):
            dates = {_date(match, order) for match in matches}
            spans[order] = (max(dates) - min(dates)).days
    by_year, otherwise = spans.pop("ymd", None), min(spans.values(), default=None)
    if by_year is None or otherwise is None:
        return by_year is not None
    # With slashes or full stops the year is nearly always last, so it takes more to show otherwise.
    dashes = matches[0][2] == "-"
    if 3 * by_year < otherwise and (dashes or len({match.group(1, 3, 4) for match in matches}) > 4):
        return True
    if dashes and by_year <= 3 * otherwise and any(match[1] != match[4] for match in matches):
        raise IdiolectError(
            f"The date {matches[0][0]} may have its year first or last. Say which with "
            f"--date-order ymd, dmy or mdy (`date_order` in a study){advice}."
        )
    return False


def infer_order(values: Iterable[str], advice: str = ADVICE) -> str:
    """One of `DATE_ORDERS`, from a column's dates that can be read one way only."""
    days = {match.group(1, 2, 3, 4): match for match in map(YEAR_LAST.match, values) if match}
    if _has_year_first([*days.values()], advice):
        return "ymd"
    shown: dict[str, str] = {}
    for match in days.values():
        first, second = int(match[1]), int(match[3])
        # Only countries that put the day first write dates with full stops.
        order = "mdy" if second > 12 else "dmy" if first > 12 or match[2] == "." else None
        if first != second:
            shown.setdefault(order or "either", match[0])
    if "dmy" in shown and "mdy" in shown:
        raise IdiolectError(
            f"The dates mix day first ({shown['dmy']}) and month first ({shown['mdy']}). "
            f"Write them one way{advice}."
        )
    if list(shown) == ["either"]:
        raise IdiolectError(
            f"The date {shown['either']} may have its day or its month first. Say which with "
            f"--date-order dmy or mdy (`date_order` in a study){advice}."
        )
    return "mdy" if "mdy" in shown else "dmy"


def _from_number(written: str) -> datetime:
    whole, _, fraction = written.partition(".")
    digits, is_whole = len(whole), not fraction.strip("0")
    if digits == 4 and is_whole:
        return datetime(int(whole), 1, 1)
    if digits == 5:
        return EXCEL_EPOCH + timedelta(seconds=round(float(written) * 86_400))
    # As Unix time, such a number would lie in 1976 or after 2030.
    if digits in COMPACT and is_whole and (digits in (8, 14) or whole.startswith(("19", "20"))):
        with suppress(ValueError):
            return datetime.strptime(whole, COMPACT[digits])
    if digits not in (9, 10, 12, 13, 16, 19):
        raise ValueError("it is no Unix time")
    return UNIX_EPOCH + timedelta(seconds=float(written) / 1000 ** ((digits - 8) // 3))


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
    if not written.isascii():
        written = re.sub(
            r"(\d{4})[年년] ?(\d\d?)[月월] ?(\d\d?)[日일]", r"\1-\2-\3 ", written
        ).strip()
    if match := YEAR_LAST.match(written):
        date = _date(match, order())
        return _from_words(f"{date.date()} {match[5].lstrip(', T')}") if match[5] else date
    for parse in (datetime.fromisoformat, lambda text: datetime.strptime(text, TWITTER_TIME)):
        with suppress(ValueError):
            return parse(written)
    return _from_words(written)


def parse_time(
    written: str, order: Callable[[], str], where: str, advice: str = ADVICE
) -> datetime | None:
    """In UTC. `order` is asked only for a date that needs it."""
    if written.lower() in MISSING:
        return None
    try:
        time = _parse(written[:100], order)
        return time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time
    except (ValueError, ArithmeticError):
        raise IdiolectError(
            f"{where} has the time {written[:40]!r}, which is no date that can be read. Write it "
            f"as 2021-11-07 14:30{advice}."
        ) from None
