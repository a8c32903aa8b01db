"""Reddit's Markdown. Emphasis and lists stay: the author typed them, and they are style."""

import polars as pl

from idiolect.corpus.cleaning.html import unescape

SPOILER = r">!(.*?)!<"
# As Reddit shows it, a quotation runs to the next blank line.
QUOTATION = r"(?m)^ {0,3}>.*(?:\n[ \t]*\S.*)*(?:\n[ \t]*$)*\n?"
CODE_BLOCK = r"(?s)```.*?```"
LINK = r"!?\[([^\[\]]*)\] ?\((?:https?://|www\.|/|#|giphy\||emote\|)(?:\\.|\([^()]*\)|[^()\n])*\)"
ESCAPED = r"\\([*_#\[\]()>~^.+!-])"


def clean(records: pl.DataFrame) -> pl.Series:
    # The dumps escape the Markdown source once, and that source can hold entities of its own.
    return unescape(
        unescape(records["text"])
        .str.replace_all(SPOILER, "${1}")
        .str.replace_all(CODE_BLOCK, "")
        .str.replace_all(QUOTATION, "")
        .str.replace_all(LINK, "${1}")
        .str.replace_all(ESCAPED, "${1}")
    )
