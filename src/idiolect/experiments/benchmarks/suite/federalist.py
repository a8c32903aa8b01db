"""The twelve disputed Federalist papers, against those of Hamilton, Madison and Jay.

The source is Project Gutenberg's book. A copy may instead have each paper's body as `NUMBER.txt`.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from idiolect.errors import IdiolectError
from idiolect.experiments.benchmarks.declaration import (
    KNOWN,
    LEFT_OUT,
    QUESTIONED,
    Benchmark,
    Text,
)
from idiolect.experiments.benchmarks.reading import text_of

BENCHMARK = Benchmark(
    title="Federalist",
    source="https://www.gutenberg.org/cache/epub/18/pg18.txt",
    terms="public domain",
    citation="Mosteller & Wallace (1964)",
    metric="accuracy",
)
# By number, as editions differ in whom their headings name for the disputed papers.
PAPERS = range(1, 86)
DISPUTED, JOINT = {*range(49, 59), 62, 63}, {18, 19, 20}
AUTHORS = dict.fromkeys([2, 3, 4, 5, 64], "Jay") | dict.fromkeys(
    [10, 14, *range(37, 49), *DISPUTED], "Madison"
)

HEADING = re.compile(r"^[ \t]*(?:THE )?FEDERALIST\.?\s+No\. ?(\d+|[IVXL]+)\.?[ \t\r]*$", re.M)
# The author's name stands before the salutation, and footnotes after the signature, if any.
BODY = re.compile(
    r"^[ \t]*To the People of the State of New York[:.,]?(.*?)(?:\bPUBLIUS\b|\Z)", re.M | re.S
)
NUMERALS = {"I": 1, "V": 5, "X": 10, "L": 50}


def _number(written: str) -> int:
    if written.isdecimal():
        return int(written)
    values = [NUMERALS[letter] for letter in written]
    return sum(-a if a < b else a for a, b in zip(values, [*values[1:], 0], strict=True))


def _papers_in(file: Path) -> Iterator[tuple[int, str]]:
    if file.stem.isdecimal() and int(file.stem) in PAPERS:
        yield int(file.stem), text_of(file)
        return
    _, *pieces = HEADING.split(text_of(file))
    for number, paper in zip(pieces[::2], pieces[1::2], strict=True):
        if body := BODY.search(paper):  # a line of the table of contents has none
            yield _number(number), body[1].strip()


def read(folder: Path) -> Iterator[Text]:
    seen = set()
    for file in sorted(folder.rglob("*.txt")):
        for number, body in _papers_in(file):
            if number in seen:  # the book has two versions of No. 70
                yield Text(body, LEFT_OUT, subset="second versions of a paper")
            elif number in JOINT:
                yield Text(body, LEFT_OUT, subset="joint papers")
            else:
                role = QUESTIONED if number in DISPUTED else KNOWN
                yield Text(body, role, AUTHORS.get(number, "Hamilton"))
            seen.add(number)
    if missing := sorted({*PAPERS} - seen):
        raise IdiolectError(f"it lacks {len(missing)} of the 85 papers, such as No. {missing[0]}.")
