"""A digest of the code that a job runs, so that an edit reruns the jobs it can affect.

It covers the syntax trees (no comments, docstrings or layout) of a script and of every definition
that the script uses, in the package or in a user's own modules, and the versions of the libraries
that those use.
"""

from __future__ import annotations

import ast
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib import metadata
from importlib.util import resolve_name
from pathlib import Path

import yaml

from idiolect.definitions import SOURCE_ROOT, defining, package_of, source_of
from idiolect.files import digest_of
from idiolect.syntax import SCOPES, Import, Statement, bound_name, statements

# These report on a job or find its code, and cannot change what it writes.
INERT = {f"idiolect.{name}" for name in ("definitions", "errors", "jobs", "progress")}
DEFINITIONS = SCOPES | Import | ast.Assign | ast.AnnAssign
INSTALLED = {Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib", "platlib")}
CONDA_NAMES = {
    "dateutil": "python-dateutil",
    "duckdb": "python-duckdb",
    "en_core_web_sm": "spacy-model-en_core_web_sm",
    "isal": "python-isal",
    "matplotlib": "matplotlib-base",
    "sklearn": "scikit-learn",
    "torch": "pytorch",
}
PIP_NAMES = {"dateutil": "python-dateutil", "sklearn": "scikit-learn"}


def _canonical(node: object) -> object:
    """The tree as nested lists. Unlike `ast.dump`, it is the same in every Python version."""
    if isinstance(node, list):
        return [_canonical(child) for child in node if not _is_prose(child)]
    if not isinstance(node, ast.AST):
        return repr(node)
    fields = [
        [name, _canonical(value)]
        for name, value in ast.iter_fields(node)
        if value is not None and value != []
    ]
    return [type(node).__name__, fields]


def _is_prose(node: object) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _never_runs(node: ast.stmt) -> bool:
    guards = ("TYPE_CHECKING", "__name__ == '__main__'")
    return _is_prose(node) or (isinstance(node, ast.If) and ast.unparse(node.test) in guards)


@cache
def _digest(node: ast.stmt) -> str:
    return digest_of(_canonical(node))


@cache
def imports_in(node: ast.AST, package: str) -> list[tuple[str, str]]:
    """Each name that an import binds, with the address of what it stands for."""
    found = []
    for child in ast.walk(node):
        if isinstance(child, ast.ImportFrom):
            module = resolve_name("." * child.level + (child.module or ""), package)
            found += [(bound_name(alias), f"{module}.{alias.name}") for alias in child.names]
        elif isinstance(child, ast.Import):
            found += [(bound_name(a), a.name if a.asname else bound_name(a)) for a in child.names]
            found += [("", alias.name) for alias in child.names if "." in alias.name]
    return found


@cache
def _source(module: str) -> Path | None:
    return source_of(module)


@cache
def _installed_in(folder: Path) -> set[str]:
    """The packages and modules that pip put there, as in a cluster's module or with `--user`."""
    records = [path.read_text("utf-8", "replace") for path in folder.glob("*.dist-info/RECORD")]
    return {name for record in records for name in re.findall(r"^\w+", record, re.MULTILINE)}


@cache
def _needed(path: Path, name: str | None) -> list[Statement]:
    return [
        statement
        for statement in statements(path)
        if (
            name is None
            or statement.defines & {name, "*"}
            or not isinstance(statement.node, DEFINITIONS)
        )
        and not _never_runs(statement.node)
    ]


@dataclass
class Reach:
    """What a script uses, followed from definition to definition."""

    packages: set[str]  # those that are followed even where they are installed
    trees: set[tuple[str, str]] = field(default_factory=set)  # a module, and a digest
    libraries: set[str] = field(default_factory=set)
    modules: dict[str, Path] = field(default_factory=dict)
    seen: set[str] = field(default_factory=set)
    # A chain of definitions can be longer than Python lets a function recurse.
    waiting: list[tuple[str, Path, str | None]] = field(default_factory=list)

    def _is_library(self, package: str) -> bool:
        if package in self.packages:
            return False
        path = _source(package)
        if path is None:  # it may be a folder of modules with no __init__.py
            return not any(Path(package).glob("*.py"))
        folder = path.parents[path.stem == "__init__"]
        return any(map(path.is_relative_to, INSTALLED)) or package in _installed_in(folder)

    def follow(self, address: str) -> None:
        """A definition, or a whole module. Importing a module runs its packages too."""
        if address in self.seen:
            return
        self.seen.add(address)
        names = address.split(".")
        if self._is_library(names[0]):
            self.libraries.add(names[0])
            return
        for depth in range(1, len(names) + 1):
            if (module := ".".join(names[:depth])) in INERT:
                return
            if path := _source(module):
                self.modules[module] = path
                rest = names[depth:]
                name = ".".join(rest) if rest not in ([], ["*"]) else None
                self.waiting.append((module, path, name))

    def take(self, module: str, path: Path, name: str | None) -> None:
        """The statements that define the name, and those that run for their effect."""
        for statement in _needed(path, name and name.partition(".")[0]):
            for address in self._behind(module, path, statement, name):
                self.follow(address)

    def _behind(self, module: str, path: Path, found: Statement, name: str | None) -> Iterator[str]:
        imports = imports_in(found.node, package_of(module, path))
        if isinstance(found.node, Import):
            for bound, address in imports:
                if name is None or bound in (name.partition(".")[0], "*"):
                    self.trees.add((module, f"{bound} = {address}"))
                    yield address + (name.removeprefix(bound) if name and bound != "*" else "")
        elif (tree := (module, _digest(found.node))) not in self.trees:
            self.trees.add(tree)
            yield from (address for _, address in imports)
            for used in found.uses:
                if defining(path).keys() & {used.partition(".")[0], "*"}:
                    self._use(module, path, used)

    def _use(self, module: str, path: Path, name: str) -> None:
        if (mark := f"{module}:{name}") not in self.seen:
            self.seen.add(mark)
            self.waiting.append((module, path, name))


def reach(script: Path, addresses: Iterable[str] = ()) -> Reach:
    """`addresses` are the definitions that the script looks up by name as it runs."""
    addresses = list(addresses)
    found = Reach({"idiolect", *(address.partition(".")[0] for address in addresses)})
    found.take("script", script, None)
    for address in addresses:
        found.follow(address)
    while found.waiting:
        found.take(*found.waiting.pop())
    return found


def pins_of(environment: Path) -> list[str]:
    """Conda's and pip's alike, each as `name=version` and perhaps a build."""
    entries = yaml.safe_load(environment.read_text())["dependencies"]
    pins = [
        pin for entry in entries for pin in (entry["pip"] if isinstance(entry, dict) else [entry])
    ]
    return [pin.replace("==", "=") for pin in pins if pin != "pip"]


@cache
def pinned_versions(environment: Path) -> dict[str, str]:
    """Versions without builds: the CPU and CUDA builds of torch count as the same."""
    return dict(pin.split("=")[:2] for pin in pins_of(environment))


@cache
def _distributions() -> Mapping[str, list[str]]:
    return metadata.packages_distributions()


@cache
def installed_version(library: str) -> str | None:
    """Without its build, which pip writes as in `2.10.0+cu128`."""
    if library in sys.stdlib_module_names:
        return None
    try:
        versions = [metadata.version(PIP_NAMES.get(library, library))]
    except metadata.PackageNotFoundError:  # the slow way, which reads every package's files
        versions = [metadata.version(name) for name in _distributions().get(library, [])]
    return " ".join(sorted({version.partition("+")[0] for version in versions})) or None


def code_digest(
    script: Path, environment: Path, addresses: Iterable[str] = (), in_conda: bool = True
) -> str:
    """Jobs get the versions of `environment` only `in_conda`. There, a library that it does not
    pin comes from this installation."""
    found, pins = reach(script, addresses), pinned_versions(environment)
    versions = {}
    for name in found.libraries:
        pinned = pins.get(CONDA_NAMES.get(name, name))
        versions[name] = pinned if in_conda and pinned else installed_version(name) or pinned
    return digest_of([sorted(found.trees), versions])


def package_digest() -> str:
    paths = sorted(SOURCE_ROOT.glob("idiolect/**/*.py"))
    return digest_of([path.read_text("utf-8") for path in paths])


def code_version(checkout: Path) -> str:
    """The commit, if this is a checkout, and in any case a digest of the package."""
    digest = f"package digest {package_digest()}"
    if not (checkout / ".git").exists() or not shutil.which("git"):
        return digest
    command = ["git", "-C", str(checkout), "describe", "--always", "--dirty", "--abbrev=12"]
    described = subprocess.run(command, capture_output=True, text=True, check=False).stdout.strip()
    return f"commit {described or 'unknown'}, {digest}"
