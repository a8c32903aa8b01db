"""Finding a module's definitions without importing it.

The controller, which has no torch, runs only the statements that declare a method or an experiment.
"""

from __future__ import annotations
import __future__

import ast
import sys
from copy import deepcopy
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.machinery import PathFinder
from pathlib import Path
from traceback import extract_tb
from types import ModuleType
from typing import Any, Generic, TypeVar

from idiolect.effects import deciding
from idiolect.errors import IdiolectError, nearest
from idiolect.syntax import Statement, statements

SOURCE_ROOT = Path(__file__).parents[1]
Declaration = TypeVar("Declaration")
IMPORT_ADVICE = (
    ". Every top-level statement that could change {} is run to plan a study, with the imports "
    "that it uses. Move one that needs a job's libraries into the function that uses it."
)


def source_of(module: str) -> Path | None:
    """Found without importing it. A user's module may also lie in the working folder."""
    if module.partition(".")[0] == "idiolect":
        return _in_this_package(module)
    return _found_in([*sys.path, str(Path.cwd())], module)


@cache
def _in_this_package(module: str) -> Path | None:
    return _found_in([str(SOURCE_ROOT)], module)


def _found_in(folders: list[str], module: str) -> Path | None:
    spec = None
    for name in module.split("."):
        if not name.isidentifier() or not (spec := PathFinder.find_spec(name, folders)):
            return None
        folders = [str(Path(folder, name)) for folder in folders if Path(folder, name).is_dir()]
    return Path(spec.origin) if spec and spec.origin and spec.origin.endswith(".py") else None


@cache
def defining(path: Path) -> dict[str, list[Statement]]:
    """The statements of a module, by each name that they define."""
    by_name: dict[str, list[Statement]] = {}
    for statement in statements(path):
        for name in statement.defines:
            by_name.setdefault(name, []).append(statement)
    return by_name


def defines(module: str, name: str) -> bool:
    path = source_of(module)
    return bool(path and name in defining(path))


def require_definition(module: str, name: str) -> None:
    if not defines(module, name):
        raise IdiolectError(f"{source_of(module)} does not define {name}.")


def package_of(module: str, path: Path) -> str:
    return module if path.name == "__init__.py" else module.rpartition(".")[0]


def _see_working_folder(module: str) -> None:
    """Last on the path, so that a stray file there cannot stand in for a library."""
    if not module.startswith("idiolect.") and str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))


def imported(address: str) -> Any:
    """The definition at an address such as `idiolect.methods.glad.fit`."""
    module, _, name = address.rpartition(".")
    _see_working_folder(module)
    return getattr(import_module(module), name)


def declared(address: str) -> Any:
    """Like `imported`, but it runs only the statements that can bear on the definition."""
    module, _, name = address.rpartition(".")
    if not (path := source_of(module)):
        raise IdiolectError(f"There is no module {module} in {Path.cwd()} or on Python's path.")
    _see_working_folder(module)
    try:
        return _run_definition(module, path, name)
    except IdiolectError:
        raise
    except Exception as error:
        lines = [at.lineno for at in extract_tb(error.__traceback__) if at.filename == str(path)]
        place = f"{path}, line {lines[0]}" if lines else path
        advice = IMPORT_ADVICE.format(name) if isinstance(error, ImportError) else ""
        raise IdiolectError(f"Cannot read {name} from {place}: {error}{advice}") from None


class _Named(ast.NodeTransformer):
    """The part that is run is a module of its own, but has to see the whole one's `__name__`."""

    def __init__(self, module: str) -> None:
        self.module = module

    def visit_Name(self, node: ast.Name) -> ast.expr:
        is_read = node.id == "__name__" and isinstance(node.ctx, ast.Load)
        return ast.copy_location(ast.Constant(self.module), node) if is_read else node


@cache
def _run_definition(module: str, path: Path, name: str) -> Any:
    require_definition(module, name)
    if (needed := deciding(path, name)) is None:
        return imported(f"{module}.{name}")
    part = sys.modules[f"{module}.{name}"] = ModuleType(f"{module}.{name}")
    part.__file__, part.__package__ = str(path), package_of(module, path)
    nodes = [_Named(module).visit(deepcopy(s.node)) if _is_named(s) else s.node for s in needed]
    code = compile(ast.Module(nodes, []), path, "exec", __future__.annotations.compiler_flag)
    exec(code, vars(part))
    if name not in vars(part):
        raise IdiolectError(f"{path} does not define {name} once it has run.")
    return getattr(part, name)


def _is_named(statement: Statement) -> bool:
    return any(used.partition(".")[0] == "__name__" for used in statement.uses)


@dataclass(frozen=True)
class Registry(Generic[Declaration]):
    """Finds a module of `package` by its name, and a user's own by its import path."""

    package: str
    declaration: str  # the name that such a module defines

    @cache  # noqa: B019  (a registry lives as long as the process)
    def built_in(self) -> list[str]:
        folder = SOURCE_ROOT.joinpath(*self.package.split("."))
        names = sorted({path.stem for path in folder.iterdir()})
        return [name for name in names if defines(f"{self.package}.{name}", self.declaration)]

    def module(self, name: object, key: str = "") -> str:
        """`key` is the setting that gave the name, for the message."""
        # Listing the built-in ones parses them all, which a command need not wait for.
        if "." not in str(name) and defines(f"{self.package}.{name}", self.declaration):
            return f"{self.package}.{name}"
        if isinstance(name, str) and source_of(name):
            declared(f"{name}.{self.declaration}")
            return name
        raise IdiolectError(
            f"{f'{key!r} is' if key else 'The name is'} {name!r}, but should be one of: "
            f"{', '.join(self.built_in())}; or the import path of a module of yours. "
            f"{nearest(str(name), self.built_in())}"
        )

    def __getitem__(self, name: str) -> Declaration:
        found: Declaration = declared(f"{self.module(name)}.{self.declaration}")
        return found
