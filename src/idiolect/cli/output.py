"""Printing a result, as JSON or for people."""

import json
from collections.abc import Iterable, Sequence

from idiolect.errors import printable


def show(result: object, lines: Iterable[str], as_json: bool) -> None:
    if as_json:
        print(json.dumps(result, indent=2, allow_nan=False))
    else:
        print(*map(printable, lines), sep="\n")


def aligned(rows: Sequence[Sequence[object]]) -> list[str]:
    cells = [[*map(str, row)] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]
