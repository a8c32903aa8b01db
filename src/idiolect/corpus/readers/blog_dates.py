"""The Blog corpus's dates: `23,July,2003`, with the month in the blogger's language."""

from collections import defaultdict
from datetime import datetime
from functools import cache

from babel.dates import get_month_names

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


def parse_date(written: str) -> datetime | None:
    try:
        day, month, year = written.split(",")
        return datetime(int(year), month_names()[month.strip().casefold()], int(day))
    except (KeyError, ValueError, OverflowError):
        return None
