"""Which statements of a module can bear on the value that one of its names ends with.

They are those that define the name or anything that it uses, and those that may change such a
value: through another name, in a function that they call, or by handing it to other code. In
doubt a statement counts, since leaving it out would give another value than an import does.
"""

import ast
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from idiolect.syntax import SCOPES, Import, Statement, bound_name, statements

ANY_NAME = "globals"  # stands for every way to reach a variable without naming it
# These, like the package's own classes, neither change nor call what they are given.
HARMLESS = {"dict", "frozenset", "len", "list", "set", "str", "tuple"}
FUNCTIONS = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda


def _names_in(*nodes: ast.AST) -> Iterator[str]:
    for node in (inner for outer in nodes for inner in ast.walk(outer)):
        match node:
            case (
                ast.Name("exec" | "eval")
                | ast.Call(ast.Name("vars" | "locals"), [])
                | ast.Attribute(ast.Name("sys"), "modules")
            ):
                yield ANY_NAME
            case ast.Name(name):
                yield name


def _running(node: ast.AST) -> Iterator[ast.AST]:
    """All but the bodies of functions."""
    yield node
    for field, value in ast.iter_fields(node):
        if not (isinstance(node, FUNCTIONS) and field == "body"):
            for child in value if isinstance(value, list) else [value]:
                yield from _running(child) if isinstance(child, ast.AST) else ()


def _is_literal(node: ast.AST) -> bool:
    match node:
        case ast.Assign(_, value) | ast.AnnAssign(_, _, ast.expr() as value):
            parts = ast.Constant | ast.Tuple | ast.Load | ast.UnaryOp | ast.unaryop
            return all(isinstance(part, parts) for part in ast.walk(value))
    return False


def _imports(node: ast.AST) -> Iterator[tuple[str, str]]:
    """Each name that is imported, and its top package; "" stands for the module's own."""
    for found in _running(node):
        for alias in found.names if isinstance(found, Import) else ():
            if isinstance(found, ast.ImportFrom):
                yield bound_name(alias), "" if found.level else str(found.module).split(".")[0]
            else:
                yield bound_name(alias), alias.name.split(".")[0]


def _is_main_guard(node: ast.stmt) -> bool:
    is_plain_if = isinstance(node, ast.If) and not node.orelse
    return is_plain_if and ast.unparse(node).startswith("if __name__ == '__main__':")


class Module:
    def __init__(self, path: Path) -> None:
        self.statements = [s for s in statements(path) if not _is_main_guard(s.node)]
        self.packages = dict(pair for s in self.statements for pair in _imports(s.node))
        self.own = {n for s in self.statements for n in s.defines} - self.packages.keys()
        self.harmless = (HARMLESS - self.own - self.packages.keys()) | {
            name
            for name, package in self.packages.items()
            if package == "idiolect" or (name, package) == ("partial", "functools")
        }
        source = path.read_bytes()
        self.has_class_hook = b"__init_subclass__" in source or b"metaclass" in source
        self.rebound = {s: set[str]() for s in self.statements}
        self.mentions = {s: {used.split(".")[0] for used in s.uses} for s in self.statements}
        for statement in self.statements:
            self._add_unnamed(statement)
        self.acts_on = {s: self._acted_on(s) for s in self.statements}

    def _add_unnamed(self, statement: Statement) -> None:
        for node in ast.walk(statement.node):
            if isinstance(node, ast.Global):
                self.rebound[statement].update(node.names)
        for node in _running(statement.node):
            if isinstance(node, ast.AugAssign):
                self.mentions[statement].update(_names_in(node.target))
        self.mentions[statement] |= self.rebound[statement]
        if self.mentions[statement] & {"exec", "eval", "vars", "locals", "sys"}:
            self.mentions[statement] |= {ANY_NAME}.intersection(_names_in(statement.node))

    def _acted_on(self, statement: Statement) -> set[str]:
        """The names whose values the statement may change or call as the module is imported."""
        names, variables = set[str](), set[str]()
        for node in _running(statement.node):
            match node:
                case ast.Name(name, ast.Store()):
                    variables.add(name)
                case ast.Global(found):  # in the body of a class
                    names.update(found)
                case ast.Attribute(ctx=ast.Store() | ast.Del()) | ast.AugAssign():
                    names.update(_names_in(node))
                case ast.Subscript(ctx=ast.Store() | ast.Del()):
                    names.update(_names_in(node))
                case ast.Call(ast.Name(name)) if name in self.harmless:
                    pass
                case ast.Call():
                    names.update(_names_in(node))
                case ast.ClassDef() if self.has_class_hook:
                    names.update(_names_in(*node.bases, *node.keywords))
            if isinstance(node, SCOPES):
                names.update(decorators := set(_names_in(*node.decorator_list)))
                names.update([node.name] if decorators & self.own else [])
        # A loop's variable may stand for anything that the statement mentions.
        return names | self.mentions[statement] if names & variables else names

    def can_change(self, name: str) -> bool:
        if name in self.packages:
            return self.packages[name] not in sys.stdlib_module_names
        return any(
            name in self.rebound[s] or (name in s.defines and not _is_literal(s.node))
            for s in self.statements
        )

    def changing(self, names: set[str]) -> set[Statement]:
        """The statements that act on these names, or on any from which they can be reached."""
        # What comes from one package may share its state.
        shared = {self.packages[name] for name in names & self.packages.keys()} - {"idiolect"}
        names = names | {name for name, package in self.packages.items() if package in shared}
        while more := {
            name
            for s in self.statements
            if self.mentions[s] & names
            for name in (s.defines | self.rebound[s]) - names
        }:
            names |= more
        return {s for s in self.statements if self.acts_on[s] & names}


_module = cache(Module)


def deciding(path: Path, name: str) -> list[Statement] | None:
    """In their order. None if only running the whole module can tell, as after an `exec`."""
    module = _module(path)
    if module.changing({ANY_NAME}):
        return None
    names, needed = {name, "*"}, set[Statement]()
    while True:
        found = {s for s in module.statements if s.defines & names}
        if found <= needed:
            found = module.changing(set(filter(module.can_change, names)))
        if found <= needed:
            return [s for s in module.statements if s in needed]
        needed |= found
        names.update(*(module.mentions[s] for s in found))
