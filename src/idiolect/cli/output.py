"""Printing a result, as JSON or for people."""

import json
from collections.abc import Iterable, Sequence


def printable(text: str) -> str:
    """A name or a word from a corpus must not steer the terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def show(result: object, lines: Iterable[str], as_json: bool) -> None:
    if as_json:
        print(json.dumps(result, indent=2, allow_nan=False))
    else:
        print(*map(printable, lines), sep="\n")


def aligned(rows: Sequence[Sequence[object]]) -> list[str]:
    cells = [[*map(str, row)] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]


def ratio(value: float) -> str:
    """To two digits: more would claim a precision that the evidence lacks."""
    return f"{float(f'{value:.2g}'):,g}" if value >= 1 else f"1/{ratio(1 / value)}"
