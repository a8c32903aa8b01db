"""The one check that a command writes neither over nor among the files that it reads."""

from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from idiolect.errors import IdiolectError
from idiolect.files import files_under, truth_files
from idiolect.methods.folder import model_files

WRITTEN = ("output", "report", "export")  # every other path among the arguments is read
MODELS = ("model", "method")  # of such a folder, only the model's own files are read


def _read(given: Namespace) -> Iterator[Path]:
    for name, value in vars(given).items():
        if name in MODELS and (name == "method" or isinstance(value, Path)):
            yield from (Path(value, file) for file in model_files(Path(value)))
        elif name not in WRITTEN:
            for path in value if isinstance(value, list) else [value]:
                if isinstance(path, Path):
                    yield from [path, *truth_files(path)] if path.suffix == ".jsonl" else [path]


def require_outputs_apart(given: Namespace) -> None:
    """A new file in a folder of texts would be read as one of them by the next command."""
    if (report := vars(given).get("report")) and report.suffix.lower() not in (".html", ".htm"):
        raise IdiolectError(f"The report is a web page: name {report} *.html.")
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
