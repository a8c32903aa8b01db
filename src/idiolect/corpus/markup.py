"""The markup that several sources share, and the marks of other people's words in it."""

import html
import html.entities
import re
from collections.abc import Callable

import polars as pl

from idiolect.corpus.words import HAN_AND_KANA, THAI_AND_KIN, WIDE_PUNCTUATION


def change_where(
    texts: pl.Series, sign: str | pl.Series, change: Callable[[pl.Series], pl.Series]
) -> pl.Series:
    """Replacing copies every text, and most need no change. Looking for a sign is far cheaper."""
    rows = (texts.str.contains(sign) if isinstance(sign, str) else sign).arg_true()
    return texts if rows.is_empty() else texts.clone().scatter(rows, change(texts.gather(rows)))


def replace(texts: pl.Series, pattern: str, replacement: str) -> pl.Series:
    return change_where(texts, pattern, lambda found: found.str.replace_all(pattern, replacement))


BREAKS = r"(?i)<br\s*/?>|</(?:p|div|li|tr|h[1-6])\s*>"
QUOTED_OR_HIDDEN = (
    r"(?is)<blockquote\b.*?</blockquote\s*>|<script\b.*?</script\s*>|<style\b.*?</style\s*>"
    r"|<!--.*?-->"
)
# Only known tags go, so `<3` and `<grin>` stay.
TAG_NAMES = (
    "a|b|big|blockquote|center|div|em|font|h[1-6]|hr|i|img|input|li|ol|p|pre|small|span|strong"
    "|sub|sup|table|tbody|td|th|tr|u|ul|video"
)
TAGS = rf"(?i)</?(?:{TAG_NAMES})(?:\s+[^<>=]+=[^<>]*)?\s*/?>"
# The semicolon is required: html.unescape alone would turn `this&not that` into `this¬ that`.
ENTITY = r"&(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,31});"
# An address ends at a space, or where a script without spaces resumes.
ENDS_URL = rf"\s<>{HAN_AND_KANA}{THAI_AND_KIN}{WIDE_PUNCTUATION}"
URL = (
    rf"<?(?:https?://|ftp://|(?-u:\b)www\.[^\W{HAN_AND_KANA}]+\.)"
    rf"[^{ENDS_URL}]*[^{ENDS_URL}.,;:!?)\]'\"]>?"
)
# Unicode keeps these two for a program's own use. A reader puts them around a note or a
# quotation, so that cleaning can count it and `inspect` can show it.
OPEN_ASIDE, CLOSE_ASIDE = "\ufdd0", "\ufdd1"
ASIDE_TEXT = f"{OPEN_ASIDE}[^{CLOSE_ASIDE}]*{CLOSE_ASIDE}"
FENCED_CODE = r"(?s)```.*?```"
INLINE_CODE = r"(?m)(?:^| |([^\w`]))`[^`\n]+`\B"  # some people write don`t
MARKDOWN_LINK = (
    r"!?\[([^\[\]]*)\] ?\(<?(?:https?://|www\.|/|#|giphy\||emote\|)"
    r"(?:\\.|\([^()]*\)|[^()\n])*\)"
)
GUTENBERG = (
    r"(?is)\A.*?\*{3} ?start of (?:the|this) project gutenberg.*?\*{3}",
    r"(?is)\A.*\*end\*? ?the small print[^\n]*",
    r"(?ism)(?:\*{3} ?|^\W*)end of (?:the |this )?project gutenberg.*",
    r"(?i)\A(?:\s*(?:produced|transcribed|(?:this )?e-?(?:text|book) (?:was )?"
    r"(?:prepared|produced)) (?:by|from)\b(?:[^\n]+\n)+)+",
)
# A blog's settings, in YAML or TOML. Prose between two rules does not begin with a key.
KEY = r"""(?:\s*#.*\n)*\s*["']?[\w.:-]+["']?[ \t]*"""
FRONT_MATTER = (
    r"\A\s*(?:---\n---|\+\+\+\n\+\+\+"
    rf"|---(?:ya?ml|toml)?[ \t]*\n(?:{KEY}[:=]\s|(?:[\w -]{{1,30}}:.*\n)+{KEY}:\s)"
    r"(?s:.*?)(?m:^)(?:---|\.\.\.)"
    rf"|\+\+\+[ \t]*\n(?:{KEY}=|(?:\s*#.*\n)*\s*\[)(?s:.*?)\n\+\+\+)[ \t]*(?:\n|\z)"
)
PRINTED_PAGE = r"\[[Pp]g\.? ?(?:\d{1,4}|[ivxlc]{1,8})\]"
# The word boundary is ASCII's: Unicode's makes the search of a book fifty times slower.
EDITORS_NOTE = (
    r"(?i) ?\[(?:(?:transcriber|editor|translator)\W{0,2}s?\W? notes?(?-u:\b)|illustration:|"
    r"footnote(?: \w+)?:|sidenote:)(?:[^\[\]]|\[[^\[\]]*\])*\]| ?\[illustration\]"
)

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
                .str.replace_all(r"(?i)([^\s>])<p>", "${1}\n")  # HTML need not close a paragraph
                .str.replace_all(TAGS, "")
            ),
        )
    )


def strip_urls(texts: pl.Series) -> pl.Series:
    alone_or_within = rf"(?m)^[ \t]*{URL}[ \t]*\n|[ \t]?{URL}"
    return change_where(
        texts, r"://|www\.", lambda found: found.str.replace_all(alone_or_within, "")
    )


def strip_retweets(texts: pl.Series) -> pl.Series:
    return texts.str.replace(r"(?s)(?:^|\s)RT @\w+:.*", "")


def strip_code(texts: pl.Series) -> pl.Series:
    """Markdown's, in blocks and within a line."""
    return change_where(
        texts,
        "`",
        lambda found: found.str.replace_all(FENCED_CODE, "").str.replace_all(INLINE_CODE, "${1}"),
    )


def strip_chat_markdown(texts: pl.Series) -> pl.Series:
    """In a chat, `> ` quotes one line, and `>>> ` all that follows."""
    unquoted = replace(strip_code(texts), r"(?ms)^>>> .*|^> [^\n]*\n?", "")
    return replace(unquoted, MARKDOWN_LINK, "${1}")


def set_aside(text: str) -> str:
    return f"{OPEN_ASIDE}{text}{CLOSE_ASIDE}"


def strip_asides(texts: pl.Series) -> pl.Series:
    """They leave no second space or empty line behind."""
    return change_where(
        texts,
        OPEN_ASIDE,
        lambda found: (
            found.str.replace_all(f"(?m)^(?:{ASIDE_TEXT}\n)+", "")
            .str.replace_all(rf"(?: ?{ASIDE_TEXT})+([\s.,;:!?]|$)", "${1}")
            .str.replace_all(ASIDE_TEXT, "")
        ),
    )


def strip_publishers_matter(texts: pl.Series) -> pl.Series:
    """What Project Gutenberg puts around a book, a blog's settings, and an editor's notes."""

    def strip(books: pl.Series) -> pl.Series:
        for matter in GUTENBERG:
            books = books.str.replace(matter, "")
        return books

    # A note that is a paragraph takes its empty lines with it.
    notes = rf"(?m)^[ \t]*(?:{EDITORS_NOTE})[ \t]*\n+|{EDITORS_NOTE}"
    texts = strip_asides(replace(replace(texts, FRONT_MATTER, ""), PRINTED_PAGE, set_aside("")))
    return replace(change_where(texts, "(?i)project gutenberg", strip), notes, "")
