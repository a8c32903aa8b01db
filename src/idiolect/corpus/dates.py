"""The ways in which sources spell a time. What could mean two dates is never guessed."""

import re
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import pairwise, product
from typing import Literal, cast

from babel.dates import get_day_names, get_month_names
from dateutil import parser

from idiolect.errors import IdiolectError, option

LANGUAGES = (
    *("ca", "cs", "da", "de", "el", "en", "es", "et", "fi", "fr", "hr", "hu", "id", "is"),
    *("it", "lt", "lv", "nb", "nl", "pl", "pt", "ro", "ru", "sk", "sl", "sv", "tr"),
)


@cache
def month_names(width: Literal["wide", "abbreviated"] = "wide") -> dict[str, int]:
    meanings = defaultdict(set)
    for language in LANGUAGES:
        in_dates = get_month_names(width, "format", language)
        alone = get_month_names(width, "stand-alone", language)
        for number, name in [*in_dates.items(), *alone.items()]:
            meanings[name.casefold().rstrip(".")].add(number)
    # `listopad` is October in Croatian and November in Polish: better no date than a wrong one.
    return {name: min(numbers) for name, numbers in meanings.items() if len(numbers) == 1}


@cache
def _weekdays() -> dict[str, set[int]]:
    meanings = defaultdict(set)
    for language, width in product(LANGUAGES, ("wide", "abbreviated", "short")):
        for number, name in get_day_names(width, "format", language).items():  # type: ignore[arg-type]
            meanings[name.casefold().rstrip(".")].add(number)
    return meanings


MISSING = {"", "-", "na", "n/a", "nan", "nat", "none", "null", "unknown", "#n/a"}
TWITTER_TIME = "%a %b %d %H:%M:%S %z %Y"
CLOCK = r"(\d\d?)(?:[:.]| ?h ?)(\d\d)(?:[:.](\d\d(?:\.\d+)?))?(?!\d)"
# Words, such as a weekday, and a time of day may come before the date.
YEAR_LAST = re.compile(
    r"(?P<before>\D*(?:\d\d?(?:[:.]| ?h ?)\d\d(?:[:.]\d\d)?(?![./-]?\d)\D+|\d\d? ?[apAP][mM]\D+)??)"
    r"(?P<first>\d\d?)(?P<mark>[./-]) ?(?P<second>\d\d?)(?P=mark) ?(?P<last>\d{4}|\d\d)(?!\d)"
    r"(?P<after>(?!.*\d[./-]\d\d?[./-]\d{4}).*)",
    re.S,
)
PARTS = ("first", "second", "last")
FILLERS = re.compile(
    r"(?i)\b(?:uhr|um|klo?|às?|a las|alle|ore|om|uur|godz|h|de|le)\b\.?|[()\[\]|@·]"
)
# dateutil would take GMT+0100 for an hour behind, as POSIX does and JavaScript does not.
ZONE_BESIDE_OFFSET = r"(?:GMT|UTC)(?=[+-]\d)|(?<=[+-]\d{4}) \([\w ]+\)$"
EXCEL_EPOCH, UNIX_EPOCH = datetime(1899, 12, 30), datetime(1970, 1, 1)
DATE_ORDERS = {"dmy": "day", "mdy": "month", "ymd": "year"}  # and what each has first
COMPACT = {8: "%Y%m%d", 10: "%Y%m%d%H", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}  # by their digits


def _date(match: re.Match[str], order: str) -> datetime:
    order = "dmy" if order == "ymd" and len(match["last"]) == 4 else order
    parts = dict(zip(order, match.group(*PARTS), strict=True))
    year = parts["y"] if len(parts["y"]) == 4 else datetime.strptime(parts["y"], "%y").year
    return datetime(int(year), int(parts["m"]), int(parts["d"]))


def _has_year_first(matches: list[re.Match[str]], advice: str) -> bool:
    """Of dates like 21-11-07. A day read as a year scatters a column's dates over decades."""
    if not matches or any(len(match["first"]) != 2 or len(match["last"]) != 2 for match in matches):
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
    dashes = matches[0]["mark"] == "-"
    if 3 * by_year < otherwise and (dashes or len({match.group(*PARTS) for match in matches}) > 4):
        return True
    if (
        dashes
        and by_year <= 3 * otherwise
        and any(match["first"] != match["last"] for match in matches)
    ):
        raise IdiolectError(
            f"The date {matches[0][0]} may have its year first or last. Say which with "
            f"{option('date_order')} ymd, dmy or mdy{advice}."
        )
    return False


def _fits_its_weekday(match: re.Match[str], order: str) -> bool:
    words = re.findall(r"[^\W\d]+(?:-feira)?", f"{match['before']} {match['after']}".casefold())
    named = {day for word in words for day in _weekdays().get(word, ())}
    with suppress(ValueError):
        return _date(match, order).weekday() in named
    return False


def is_index(values: Iterable[str]) -> bool:
    """Whether a column holds only clock readings, or only numbers that cannot all be years or that
    count up from a round one, such as 1001."""
    given = [value for value in values if value.lower() not in MISSING]
    if given and all(re.fullmatch(r"\d+(:\d\d){1,2}([.,]\d+)?", value) for value in given):
        return True
    numbers = [float(value) for value in given if re.fullmatch(r"-?\d+(\.\d+)?", value)]
    is_no_year = any(number < 1000 or 2100 < number < 10_000 for number in numbers)
    steps = {after - before for before, after in pairwise(numbers)}
    counts_up = steps == {1} and numbers[0] % 1000 < 2 and not 2000 <= numbers[0] <= 2001
    return len(numbers) == len(given) and (is_no_year or counts_up) and max(numbers) < 1e7


def infer_order(values: Iterable[str], advice: str = "") -> str:
    """One of `DATE_ORDERS`, from a column's dates that can be read one way only."""
    days = {match.group("mark", *PARTS): match for match in map(YEAR_LAST.match, values) if match}
    if _has_year_first([*days.values()], advice):
        return "ymd"
    shown: dict[str, str] = {}
    for match in days.values():
        first, second = int(match["first"]), int(match["second"])
        # Only countries that put the day first write dates with full stops.
        order = "mdy" if second > 12 else "dmy" if first > 12 or match["mark"] == "." else None
        if first != second:
            shown.setdefault(order or "either", match[0])
    if "dmy" in shown and "mdy" in shown:
        raise IdiolectError(
            f"The dates mix day first ({shown['dmy']}) and month first ({shown['mdy']}). "
            f"Write them one way{advice}."
        )
    if list(shown) == ["either"]:
        fitting = [
            order
            for order in ("dmy", "mdy")
            if all(_fits_its_weekday(match, order) for match in days.values())
        ]
        if len(fitting) == 1:
            return fitting[0]
        raise IdiolectError(
            f"The date {shown['either']} may have its day or its month first. Say which with "
            f"{option('date_order')} dmy or mdy{advice}."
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
        name = word[1].casefold()
        if month := month_names().get(name) or month_names("abbreviated").get(name):
            return datetime(2000, month, 1).strftime(" %b ")
        return " " if name in _weekdays() and word.start() == 0 else word[0]

    written = re.sub(ZONE_BESIDE_OFFSET, "", written.replace("\u202f", " "))
    english = re.sub(r"([^\W\d_]{2,}(?:-feira)?)\.?,?", in_english, written)
    english = re.sub(rf"^{CLOCK}(?=\W+\d{{4}}\W\d\d?\W\d)", _with_colons, english)
    english = FILLERS.sub(" ", english)
    with warnings.catch_warnings(action="ignore"):  # an unknown zone's name: a few hours' error
        one = parser.parse(english, default=datetime(2000, 1, 1))
        year_first = re.search(r"\d{4}\W+\d\d?\W+\d\d?(?![\d:])|\d{8}", english)
        other = parser.parse(english, default=datetime(2004, 1, 1), dayfirst=not year_first)
    if one != other:
        raise ValueError("it has no year, or does not show which number is the month")
    return cast(datetime, one)


def _with_colons(clock: re.Match[str]) -> str:
    return ":".join(filter(None, clock.groups()))


def _parse(written: str, order: Callable[[], str]) -> datetime:
    if re.fullmatch(r"\d+(\.\d+)?", written):
        return _from_number(written)
    if not written.isascii():
        written = re.sub(
            r"(\d{4})[年년] ?(\d\d?)[月월] ?(\d\d?)[日일]", r"\1-\2-\3 ", written
        ).strip()
    if match := YEAR_LAST.match(written):
        date = _date(match, order())
        before = re.search(r"(?i)\d[\d:. h]*(?:[ap]\.? ?m\b\.?)?", match["before"])
        rest = f"{before[0] if before else ''} {re.sub(r'^[, T-]+(?=.?[0-9])', '', match['after'])}"
        if not re.search(r"\d", rest):  # a weekday at most
            return date
        clock = re.sub(CLOCK, _with_colons, rest, count=1)
        return _from_words(f"{date.date()} {clock}")
    for parse in (datetime.fromisoformat, lambda text: datetime.strptime(text, TWITTER_TIME)):
        with suppress(ValueError):
            return parse(written)
    return _from_words(written)


def parse_time(
    written: str, order: Callable[[], str], where: str, advice: str = ""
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
