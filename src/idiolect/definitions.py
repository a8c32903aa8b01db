"""The top-level definitions of a module, read from its source, and what each of them uses.

A job's code digest covers the definitions that it uses and no others. The controller, which has no
torch, runs only the definitions that declare a method or an experiment.
"""

from __future__ import annotations
import __future__

import ast
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.machinery import PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any, Generic, TypeVar

from idiolect.errors import IdiolectError, nearest

SOURCE_ROOT = Path(__file__).parents[1]
Declaration = TypeVar("Declaration")
Import = ast.Import | ast.ImportFrom
SCOPES = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
INNER_SCOPES = ast.Lambda | ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


@dataclass(frozen=True)
class Statement:
    node: ast.stmt
    defines: frozenset[str]
    uses: frozenset[str]  # with their attributes, as in `np.linalg.norm`


def _dotted(node: ast.AST) -> str | None:
    if isinstance(node, ast.Attribute) and (owner := _dotted(node.value)):
        return f"{owner}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else None


def _assigned(node: ast.AST) -> Iterator[str]:
    """The variables that are set here, and not in a scope within."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.arg):
            yield child.arg
        elif isinstance(child, ast.Name) and isinstance(child.ctx, ast.Store):
            yield child.id
        elif not isinstance(child, SCOPES | INNER_SCOPES):
            yield from _assigned(child)


def _used(node: ast.AST, variables: frozenset[str] = frozenset()) -> Iterator[str]:
    """The module's names that are read. `variables` are the local ones, which hide them."""
    if name := _dotted(node):
        is_set = isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
        yield from [] if is_set or name.partition(".")[0] in variables else [name]
        return
    inner, outer = variables, list[ast.AST]()
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | INNER_SCOPES):
        shared = (
            {
                name
                for s in getattr(node, "body", ())
                if isinstance(s, ast.Global)
                for name in s.names
            }
            if isinstance(node, SCOPES)
            else set()
        )
        inner = variables | set(_assigned(node)) - shared
        # Defaults, decorators and a comprehension's first source are read outside the scope.
        outer = [
            *getattr(node, "decorator_list", ()),
            *([node.args] if hasattr(node, "args") else []),
        ]
        for first in getattr(node, "generators", ())[:1]:
            yield from _used(first.iter, variables)
    for child in ast.iter_child_nodes(node):
        # A function's annotations do not run.
        if not isinstance(child, ast.arg) and child is not getattr(node, "returns", None):
            yield from _used(child, variables if child in outer else inner)


def bound_name(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def _defined(node: ast.AST) -> Iterator[str]:
    """To change a value, as in `TABLE[key] = 1` or `NAMES.append(name)`, is to define it too."""
    if isinstance(node, SCOPES):
        yield node.name
    elif isinstance(node, Import):
        yield from map(bound_name, node.names)
    elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        yield node.id
    elif isinstance(node, ast.Attribute | ast.Subscript) and isinstance(node.ctx, ast.Store):
        yield from (name.partition(".")[0] for name in _used(node.value))
    elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        yield from (name.partition(".")[0] for name in _used(node.value.func))
    elif not isinstance(node, ast.comprehension):
        for child in ast.iter_child_nodes(node):
            yield from _defined(child)


@cache
def statements(path: Path) -> list[Statement]:
    return [
        Statement(node, frozenset(_defined(node)), frozenset(_used(node)))
        for node in ast.parse(path.read_bytes(), filename=path).body
    ]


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
    """Like `imported`, but it runs only the statements of the module that the definition uses."""
    module, _, name = address.rpartition(".")
    if not (path := source_of(module)):
        raise IdiolectError(f"There is no module {module} in {Path.cwd()} or on Python's path.")
    _see_working_folder(module)
    try:
        return _run_definition(module, path, name)
    except (ImportError, SyntaxError) as error:
        raise IdiolectError(f"Cannot read {name} from {path}: {error}") from None


@cache
def _run_definition(module: str, path: Path, name: str) -> Any:
    require_definition(module, name)
    names, needed = {name}, list[Statement]()
    while needed != (found := [s for s in statements(path) if s.defines & names]):
        needed = found
        names |= {used.partition(".")[0] for statement in needed for used in statement.uses}
    part = sys.modules[f"{module}.{name}"] = ModuleType(f"{module}.{name}")
    part.__file__, part.__package__ = str(path), package_of(module, path)
    tree = ast.Module([statement.node for statement in needed], [])
    exec(compile(tree, path, "exec", __future__.annotations.compiler_flag), vars(part))
    return getattr(part, name)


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
