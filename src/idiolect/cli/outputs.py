"""The one check that a command writes neither over nor among the files that it reads."""

from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from idiolect.files import require_apart, require_web_page, truth_files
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
    if report := vars(given).get("report"):
        require_web_page(report)
    for output in filter(None, map(vars(given).get, WRITTEN)):
        require_apart(output, _read(given))
