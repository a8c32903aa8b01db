"""The one check that a command writes neither over nor among the files that it reads."""

from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from idiolect.errors import IdiolectError
from idiolect.evaluation.problems import truth_files
from idiolect.files import files_under

WRITTEN = ("output", "report", "export")  # every other path among the arguments is read


def _read(given: Namespace) -> Iterator[Path]:
    for name, value in vars(given).items():
        named = value if isinstance(value, list) else [Path(value) if name == "method" else value]
        for path in named if name not in WRITTEN else ():
            if isinstance(path, Path):
                yield path
                yield from truth_files(path) if path.suffix == ".jsonl" else ()


def require_outputs_apart(given: Namespace) -> None:
    """A new file in a folder of texts would be read as one of them by the next command."""
    for output in filter(None, map(vars(given).get, WRITTEN)):
        for source in filter(Path.exists, _read(given)):
            # A file may have other names, through links.
            if output.is_file() and any(
                file.exists() and file.samefile(output) for file in files_under(source)
            ):
                raise IdiolectError(f"{output} is read by this command. Choose another file.")
            if output.resolve().is_relative_to(source.resolve()):
                raise IdiolectError(
                    f"{output} lies in {source}, which this command reads. Write outside it."
                )
