"""The top-level statements of a module's source: what each defines, and what it uses."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

Import = ast.Import | ast.ImportFrom
SCOPES = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
INNER_SCOPES = ast.Lambda | ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


@dataclass(frozen=True)
class Statement:
    node: ast.stmt

    @cached_property
    def defines(self) -> frozenset[str]:
        return frozenset(_defined(self.node))

    @cached_property
    def uses(self) -> frozenset[str]:
        """With their attributes, as in `np.linalg.norm`."""
        return frozenset(_used(self.node))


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
    elif isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
        yield node.id
    elif isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load):
        yield from (name.partition(".")[0] for name in _used(node.value))
    elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        yield from (name.partition(".")[0] for name in _used(node.value.func))
        yield from _defined(node.value)
    else:
        if isinstance(node, ast.ExceptHandler | ast.MatchAs | ast.MatchStar) and node.name:
            yield node.name
        if isinstance(node, ast.MatchMapping) and node.rest:
            yield node.rest
        for child in ast.iter_child_nodes(node):
            if not (isinstance(node, ast.comprehension) and child is node.target):
                yield from _defined(child)


@cache
def statements(path: Path) -> list[Statement]:
    return [Statement(node) for node in ast.parse(path.read_bytes(), filename=path).body]
