"""A forum's BBCode. Only tags that are closed count, so that `a[i]` and `[s]he` stay.

The `bbcode` library cuts both of those, and misses `[quote=O'Brien]` and phpBB's `[/quote:1a]`.
"""

import re
from collections import defaultdict

import polars as pl

from idiolect.corpus.markup import change_where, set_aside, strip_asides

# What these enclose is someone else's words, code or an address.
NOT_OWN = (
    "quote|q|zitat|cita|citation|code|php|html|icode|img|attach|attachment|media|video|youtube"
    "|embed|audio|flash|tweet"
)
STYLES = (
    "b|i|u|s|strike|sub|sup|tt|pre|color|colour|size|font|highlight|center|left|right|justify|align"
    "|indent|url|email|user|mention|list|ul|ol|li|table|tr|td|th|h[1-6]|heading|i?spoiler|noparse"
    "|p|bold|big|small|glow|shadow|move|iurl|link|hide|bgcolor|plain|nobbc|abbr|acronym"
)
SUFFIX = r"(?::\w+)*"  # phpBB stores the post's own code in each tag
SURE_TAG = rf"(?im)\[(?:/(?:{NOT_OWN}|{STYLES})|br ?/?){SUFFIX}\]|^\[hr\]$"
STORED = r"(?s)\A<[rt]>.*</[rt]>\z"  # phpBB 3.2 puts elements around all that was typed
TAG = re.compile(
    rf"""\[(/?)({NOT_OWN}|{STYLES}){SUFFIX}(?:[= ](?:"[^"\n]{{0,200}}"|[^\[\]\n])*+)?\]""", re.I
)
LONE_TAG = re.compile(rf"\[(?:/?\*|/?hr){SUFFIX}\] ?", re.I)


def _without_tags(post: str) -> str:
    pieces: list[str] = []
    opened: dict[str, list[int]] = defaultdict(list)  # by name, the open tags' places in `pieces`
    end = 0
    for tag in TAG.finditer(post):
        pieces.append(post[end : tag.start()])
        name, end = tag[2].lower(), tag.end()
        if not tag[1]:
            opened[name].append(len(pieces))
            pieces.append(tag[0])
        elif opened[name] and name in NOT_OWN.split("|"):
            start = opened[name].pop()
            pieces[start:] = [set_aside("")]
            for places in opened.values():
                while places and places[-1] > start:
                    places.pop()
        elif opened[name]:
            pieces[opened[name].pop()] = ""
            pieces.append(" " if name in ("td", "th", "li") else "")
    return re.sub(r"(?i)\[br ?/?\]", "\n", LONE_TAG.sub("", "".join([*pieces, post[end:]])))


def strip_bbcode(texts: pl.Series) -> pl.Series:
    texts = change_where(texts, STORED, lambda posts: posts.str.replace_all("<[^<>]*>", ""))
    return change_where(
        texts, SURE_TAG, lambda posts: strip_asides(pl.Series([*map(_without_tags, posts)]))
    )
