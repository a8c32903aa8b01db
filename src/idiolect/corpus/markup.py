"""Tags, entities and addresses in web text. Only known tags go, so `<3` and `<grin>` stay."""

import html
import html.entities
import re
from collections.abc import Callable

import polars as pl


def change_where(
    texts: pl.Series, sign: str, change: Callable[[pl.Series], pl.Series]
) -> pl.Series:
    """Replacing copies every text, and most need no change. Looking for a sign is far cheaper."""
    rows = texts.str.contains(sign).arg_true()
    return texts if rows.is_empty() else texts.clone().scatter(rows, change(texts.gather(rows)))


def replace(texts: pl.Series, pattern: str, replacement: str) -> pl.Series:
    return change_where(texts, pattern, lambda found: found.str.replace_all(pattern, replacement))


BREAKS = r"(?i)<br\s*/?>|</(?:p|div|li|tr|h[1-6])\s*>"
QUOTED_OR_HIDDEN = (
    r"(?is)<blockquote\b.*?</blockquote\s*>|<script\b.*?</script\s*>|<style\b.*?</style\s*>"
    r"|<!--.*?-->"
)
TAG_NAMES = (
    "a|b|big|blockquote|center|div|em|font|h[1-6]|hr|i|img|input|li|ol|p|pre|small|span|strong"
    "|sub|sup|table|tbody|td|th|tr|u|ul|video"
)
TAGS = rf"(?i)</?(?:{TAG_NAMES})(?:\s+[^<>=]+=[^<>]*)?\s*/?>"
# The semicolon is required: html.unescape alone would turn `this&not that` into `this¬ that`.
ENTITY = r"&(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,31});"
URL = r"<?(?:https?://|ftp://|(?-u:\b)www\.\w+\.)[^\s<>]*[^\s<>.,;:!?)\]'\"]>?"

_entity = re.compile(ENTITY)


def _character(match: re.Match[str]) -> str:
    entity = match[0]
    known = entity.startswith("&#") or entity[1:] in html.entities.html5
    return html.unescape(entity) if known else entity


def unescape(texts: pl.Series) -> pl.Series:
    return change_where(
        texts, ENTITY, lambda found: pl.Series([_entity.sub(_character, text) for text in found])
    )


def strip_html(texts: pl.Series) -> pl.Series:
    return unescape(
        change_where(
            texts,
            "<",
            lambda found: (
                found.str.replace_all(QUOTED_OR_HIDDEN, "")
                .str.replace_all(BREAKS, "\n")
                .str.replace_all(TAGS, "")
            ),
        )
    )


def strip_urls(texts: pl.Series) -> pl.Series:
    alone_or_within = rf"(?m)^[ \t]*{URL}[ \t]*\n|[ \t]?{URL}"
    return change_where(
        texts, r"://|www\.", lambda found: found.str.replace_all(alone_or_within, "")
    )
