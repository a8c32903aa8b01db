"""The source formats, and what a study has to know of each before any file is read.

The workflow's controller imports this module, so it imports none of the formats.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Entry:
    options: tuple[str, ...] = ()  # the settings of a corpus that its `read` takes
    attributes: tuple[str, ...] = ()  # those of its authors that are probed unless a study chooses
    other_attributes: tuple[str, ...] | None = ()  # that a study may choose; None allows any
    whole: bool = False  # its files refer to each other, so that one job has to read them all
    prices: bool = False  # it has files of them, beside those of its texts
    domains: bool = True  # its texts can have one
    reddit: bool = False  # its results stand beside the published ones for Reddit
    generic: bool = False  # its files also lie about in sources of other formats
    single_texts: bool = False  # one of its files may also be one text in an author's folder


# A file belongs to the first format that recognises it.
FORMATS = {
    "convokit": Entry(reddit=True),
    "amazon": Entry(prices=True),
    "pushshift": Entry(reddit=True),
    "blogs": Entry(
        options=("encoding",),
        attributes=("gender", "age"),
        other_attributes=("industry", "sign"),
        domains=False,
    ),
    "twitter": Entry(options=("encoding",)),
    "mastodon": Entry(options=("encoding",)),
    "discord": Entry(options=("encoding",)),
    "telegram": Entry(options=("encoding",)),
    "messenger": Entry(options=("encoding",)),
    "slack": Entry(options=("encoding",), whole=True),
    "stackexchange": Entry(whole=True),
    "tei": Entry(single_texts=True),
    "whatsapp": Entry(options=("encoding", "date_order"), single_texts=True),
    "mail": Entry(options=("encoding",), whole=True, generic=True),
    "table": Entry(
        options=("encoding", "columns", "date_order"), other_attributes=None, generic=True
    ),
    "folders": Entry(options=("encoding",), generic=True),
}
