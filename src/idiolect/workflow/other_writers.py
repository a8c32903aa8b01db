"""Reading a reference population from a corpus, or from solved problems in PAN's layouts."""

import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from idiolect.config.checks import existing
from idiolect.corpus.decoding import decode
from idiolect.errors import IdiolectError
from idiolect.evaluation.pan import read_solved
from idiolect.forensic.population import Population
from idiolect.workflow.opening import opened, read_texts

Problem = tuple[str, list[str], list[str], bool]
PAIR_FIELD = re.compile(rb'"pair"\s*:\s*\[')


def _pair_file(path: Path) -> Path | None:
    for file in [path / "pairs.jsonl"] if path.is_dir() else [path]:
        if file.is_file() and file.suffix == ".jsonl":
            with file.open("rb") as stream:
                return file if PAIR_FIELD.search(stream.read(4096).replace(b"\0", b"")) else None
    return None


def _paired_problems(pairs: Path) -> Iterator[Problem]:
    names = pairs.with_stem(f"{pairs.stem}-truth"), pairs.with_name("truth.jsonl")
    # With neither, each line has to hold its own answer.
    for id_, (a, b), same in read_solved(pairs, next(filter(Path.exists, names), pairs)):
        yield id_, [a], [b], same


def _folder_problems(folder: Path) -> Iterator[Problem]:
    """A line of truth.txt names a folder, which holds `known*` texts and one `unknown`."""
    for line in filter(str.strip, decode((folder / "truth.txt").read_bytes()).splitlines()):
        name, _, answer = " ".join(line.split()).partition(" ")
        files = sorted((folder / Path(name).name).glob("*"))
        sides = [
            [f for f in files if f.name.lower().startswith(start)] for start in ("known", "unknown")
        ]
        if answer.upper() not in ("Y", "N") or not all(sides):
            raise IdiolectError(
                f"The line {line!r} of {folder / 'truth.txt'} should give Y or N for a folder "
                "that holds `known` and `unknown` texts."
            )
        known, unknown = (read_texts(side, None) for side in sides)
        yield name, known, unknown, answer.upper() == "Y"


def read_population(
    location: Path, options: Mapping[str, Any], prepare: Callable[[list[str]], list[str]]
) -> Population:
    """`options` say how to read a corpus, and `prepare` treats its texts as the case's are."""
    path = existing(str(location), "--reference")
    if pairs := _pair_file(path):
        problems = _paired_problems(pairs)
    elif (path / "truth.txt").is_file():
        problems = _folder_problems(path)
    else:
        with opened(path, options) as corpus:
            texts = pd.read_parquet(
                corpus.cleaned, columns=["author", "thread", "document", "text"]
            )
        return Population.of_corpus(texts).prepared(prepare)
    return Population.of_problems(problems).prepared(prepare)
