"""Style shifts: rewriting a text in one respect."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

APOSTROPHE = "['\u2019]"
INSIDE_A_WORD = re.compile(rf"(?<=\w){APOSTROPHE}?\w|(?<=\w{APOSTROPHE})\w")
SENTENCE_START = re.compile(r"(?:\A|[.!?\n])[\s\"(]*\Z")


@dataclass(frozen=True)
class Shift:
    pattern: str | None = None
    replacement: str | None = None
    case: Literal["lower", "upper"] | None = None
    graded: bool = False

    @cached_property
    def _marker(self) -> re.Pattern[str]:
        return re.compile(self.pattern or r"(?s).+")

    def markers(self, text: str, end: int | None = None) -> list[re.Match[str]]:
        """The matches that lie before `end`, and neither start nor stop inside a word."""
        return [
            match
            for match in self._marker.finditer(text)
            if (self.case or end is None or match.end() <= end)
            and not any(INSIDE_A_WORD.match(text, edge) for edge in match.span())
        ]

    def apply(self, text: str, markers: Sequence[re.Match[str]]) -> str:
        if self.case:
            return text.lower() if self.case == "lower" else text.upper()
        for match in reversed(markers):
            before, after = text[: match.start()], text[match.end() :]
            new = match.expand(self.replacement or "")
            # "I recommend it" becomes "Recommend it": the shift is the deletion, not the case.
            if not new and match[0][:1].isupper() and SENTENCE_START.search(before):
                after = after[:1].upper() + after[1:]
            text = before + new + after
        return text
