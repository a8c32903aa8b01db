"""Reading verification problems in PAN's layouts: a folder each (2013 to 2015), or JSON Lines."""

import logging
import re
from collections.abc import Iterator
from pathlib import Path

from idiolect.corpus.decoding import decode
from idiolect.corpus.texts import read_texts
from idiolect.errors import IdiolectError
from idiolect.evaluation.pan import read_pairs, read_solved, read_truth
from idiolect.files import read_json, truth_files

log = logging.getLogger(__name__)

Problem = tuple[str, list[str], list[str]]  # its name, and its known and questioned texts
Solved = tuple[str, list[str], list[str], bool]
PAIR_FIELD = re.compile(rb'"pair"\s*:\s*\[')
TRUTH = "truth.txt"


def _pair_file(path: Path) -> Path | None:
    for file in [path / "pairs.jsonl"] if path.is_dir() else [path]:
        if file.is_file() and file.suffix == ".jsonl":
            with file.open("rb") as stream:
                return file if PAIR_FIELD.search(stream.read(4096).replace(b"\0", b"")) else None
    return None


def _files(problem: Path) -> list[list[Path]]:
    files = sorted(problem.glob("*"))
    return [
        [f for f in files if f.name.lower().startswith(start)] for start in ("known", "unknown")
    ]


def _problem(folder: Path, encoding: str | None = None) -> Problem:
    if not all(sides := _files(folder)):
        raise IdiolectError(f"{folder} should be a folder that holds `known` and `unknown` texts.")
    known, unknown = (read_texts(side, encoding) for side in sides)
    return folder.name, known, unknown


def read_folder_problems(folder: Path) -> Iterator[Solved]:
    """A line of truth.txt names a folder, which holds `known*` texts and one `unknown`."""
    for name, same in read_truth(folder / TRUTH).items():
        yield *_problem(folder / Path(name).name), same


def read_solved_problems(path: Path) -> Iterator[Solved] | None:
    """None if it is in neither layout."""
    if pairs := _pair_file(path):
        # With neither, each line has to hold its own answer.
        solved = read_solved(pairs, next(filter(Path.exists, truth_files(pairs)), pairs))
        return ((id_, [a], [b], same) for id_, (a, b), same in solved)
    return read_folder_problems(path) if (path / TRUTH).is_file() else None


def read_solved_changes(folder: Path) -> Iterator[tuple[str, list[str], list[bool]]]:
    """PAN's style-change problems: each one's name, its lines, and where the author changes."""
    for truth in sorted(folder.rglob("truth-problem-*.json")):
        problem = truth.with_name(truth.stem.removeprefix("truth-") + ".txt")
        try:
            lines, changes = decode(problem.read_bytes()).split("\n"), read_json(truth)["changes"]
            yield (
                problem.name,
                [line.strip() for line in lines if line.strip()],
                [*map(bool, changes)],
            )
        except (ValueError, KeyError, TypeError) as error:
            raise IdiolectError(f"{truth} should hold a list of `changes`: {error!r}") from None


def read_problems(path: Path, encoding: str | None) -> Iterator[Problem]:
    """Without their answers, which are not looked at."""
    if not path.is_dir() or _pair_file(path):
        return ((id_, [a], [b]) for id_, (a, b) in read_pairs(_pair_file(path) or path))
    folders = sorted(f for f in path.iterdir() if f.is_dir() and not f.name.startswith((".", "__")))
    problems = [folder for folder in folders if any(_files(folder))]
    if not problems:
        raise IdiolectError(
            f"{path} should hold pairs.jsonl, or a folder for each problem with its `known` and "
            "`unknown` texts."
        )
    if others := [folder.name for folder in folders if folder not in problems]:
        log.warning("Warning: %d folders, such as %r, hold no problem.", len(others), others[0])
    return (_problem(folder, encoding) for folder in problems)
