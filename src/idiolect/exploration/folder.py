"""An exploration's files, in a folder that may hold an earlier one and the user's own files."""

from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from matplotlib.figure import Figure

from idiolect.errors import IdiolectError
from idiolect.exploration.analysis import Findings
from idiolect.exploration.page import page_of
from idiolect.exploration.pictures import FIGURES, FORMATS, pictures_of
from idiolect.files import is_writable, keep_permissions, read_json, write_json
from idiolect.report.tables import write_table

SUMMARY, PAGE = "explore.json", "index.html"
TABLES = (
    *("documents", "map", "distances", "consensus", "confusion", "accuracy_by_words"),
    *("markers", "questioned", "rolling", "frequencies", "loadings", "edges", "nodes", "zeta"),
)


def _files(figures: list[str], tables: list[str]) -> list[str]:
    """The summary comes first: it lists the rest, so an interrupted run leaves none unlisted."""
    drawn = [f"figures/{name}.{suffix}" for name in figures for suffix in FORMATS]
    return [SUMMARY, *drawn, *(f"tables/{name}.csv" for name in tables), PAGE]


def earlier_files(folder: Path) -> list[Path]:
    """The files of an earlier exploration. Any other file with one of their names is an error."""
    try:
        listed = {*read_json(folder / SUMMARY)["files"]}
    except (OSError, ValueError, KeyError, TypeError):
        listed = set()
    present = [name for name in _files([*FIGURES], [*TABLES]) if (folder / name).exists()]
    taken = [name for name in present if name not in listed]
    if taken := taken + [name for name in ("figures", "tables") if (folder / name).is_file()]:
        raise IdiolectError(
            f"{folder / taken[0]} is not from an earlier `explore`, and is in the way. "
            "Move it, or name another folder."
        )
    return [folder / name for name in present]


def require_usable(folder: Path) -> None:
    """Fails if the files could not be written there. It does not make the folder."""
    nearest = next(
        path for path in [folder.absolute(), *folder.absolute().parents] if path.exists()
    )
    if not is_writable(nearest):
        raise IdiolectError(f"{nearest} is not a folder that can be written to.")
    earlier_files(folder)


def write_folder(found: Findings, figures: Mapping[str, Figure], folder: Path) -> None:
    """The files of an earlier exploration are removed only once all the new ones are written."""
    files = _files([*figures], [*found.tables])
    pictures = {suffix: pictures_of(figures, suffix) for suffix in FORMATS}
    for part in ("figures", "tables"):
        (folder / part).mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder, prefix=".explore-") as name:
        scratch = Path(name)
        write_json(scratch / SUMMARY, found.summary | {"files": files})
        for suffix, contents in pictures.items():
            for stem, content in contents.items():
                (scratch / f"{stem}.{suffix}").write_bytes(content)
        for stem, table in found.tables.items():
            write_table(table, scratch / f"{stem}.csv")
        (scratch / PAGE).write_text(page_of(found, pictures["svg"], has_files=True), "utf-8")
        for file in files:
            keep_permissions(folder / file, scratch / Path(file).name)
        for path in reversed(earlier_files(folder)):
            path.unlink()
        for file in files:
            (scratch / Path(file).name).replace(folder / file)
