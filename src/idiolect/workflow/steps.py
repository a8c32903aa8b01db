"""An experiment's step as a rule sees it, and as its job runs it."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from idiolect.definitions import imported
from idiolect.errors import IdiolectError
from idiolect.files import write_json

if TYPE_CHECKING:
    from idiolect.experiments.base import Step


def flattened(files: Any) -> Iterator[str]:
    """The paths in any nesting of lists and dicts."""
    if isinstance(files, str | Path):
        yield str(files)
    else:
        for inner in files.values() if isinstance(files, Mapping) else files:
            yield from flattened(inner)


def converted(files: Any, convert: Callable[[Any], Any]) -> Any:
    """The same nesting, with each path converted."""
    if isinstance(files, Mapping):
        return {name: converted(inner, convert) for name, inner in files.items()}
    if isinstance(files, str | Path):
        return convert(files)
    return [converted(inner, convert) for inner in files]


def outputs_of(step: Step) -> dict[str, Any]:
    return {"files": step.files, "tables": {table.name: table.rows_file for table in step.tables}}


def blanks_of(step: Step) -> list[str]:
    """The wildcards of its rule, but for the corpus."""
    blanks = re.findall(r"\{(\w+)\}", " ".join(flattened(outputs_of(step))))
    return [name for name in dict.fromkeys(blanks) if name != "corpus"]


def run_step(
    function: str,
    inputs: Mapping[str, Any],
    arguments: Mapping[str, Any],
    outputs: Mapping[str, Any],
    offered: Mapping[str, Any],
) -> None:
    """The function gets those of `offered`, such as the hardware, that it has a parameter for."""
    call = imported(function)
    wanted = {name: offered[name] for name in inspect.signature(call).parameters if name in offered}
    result = call(**converted({**inputs, **outputs["files"]}, Path), **(wanted | dict(arguments)))
    tables = outputs["tables"]
    if len(tables) == 1 and not isinstance(result, Mapping):
        result = dict.fromkeys(tables, result)
    for table, path in tables.items():
        rows = result.get(table) if isinstance(result, Mapping) else None
        if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
            raise IdiolectError(f"{function} should return the rows of '{table}': a list of dicts.")
        rows = rows or [{"note": "not run: the analysis gave no rows"}]
        write_json(Path(path), [{name: _plain(row[name]) for name in row} for row in rows])


def _plain(cell: Any) -> Any:
    """JSON cannot hold NumPy's numbers."""
    return cell.item() if hasattr(cell, "item") else cell
