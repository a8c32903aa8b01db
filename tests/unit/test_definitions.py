"""Code digests cover what a job uses, and a declaration is read without its module's imports."""

import sys
from dataclasses import fields, is_dataclass
from functools import partial
from uuid import uuid4

import pytest

from idiolect.definitions import Registry, declared, imported
from idiolect.errors import IdiolectError
from idiolect.experiments.base import EXPERIMENTS
from idiolect.methods.base import METHODS
from idiolect.workflow import digests
from idiolect.workflow.digests import reach

# An edit to a line that ends in `# used` must change the digest, and to any other must not.
PACKAGE = {
    "script.py": "from PKG.a.job import work\nwork(1)  # used",
    "PKG/__init__.py": "",
    "PKG/a/__init__.py": "print(1)  # used\nIDLE = 1",
    "PKG/a/job.py": """
from typing import TYPE_CHECKING
import scipy
import PKG.c as deep
from . import sibling
from ..b import again as renamed
from ..starred import *
if TYPE_CHECKING:
    Hint = 1
TABLE = {}
TABLE["key"] = 1  # used
OTHER = 1
HIDDEN = 1
DEFAULT = 1  # used
SOURCE = [1]  # used
SHARED = 1  # used
def work(given: Hint, DEFAULT=DEFAULT):
    "A docstring with 1 in it."
    from ..late import LATE
    global SHARED
    SHARED = HIDDEN = SHARED + sum(SOURCE + HIDDEN for SOURCE in SOURCE)
    return sibling.helper(TABLE), renamed, LATE, Model(), STARRED, deep.DEEP, 1  # used
class Model:
    def method(self):
        return 1  # used
def idle():
    return scipy.version, OTHER, 1
if __name__ == "__main__":
    idle(1)
""",
    "PKG/a/sibling.py": "import numpy.linalg\nhelper = numpy.linalg.norm, 1  # used\nidle = 1",
    "PKG/b/__init__.py": "from .inner import again",
    "PKG/b/inner.py": "again = 1  # used\nidle = 1",
    "PKG/c.py": "DEEP = 1  # used\nidle = 1",
    "PKG/late.py": "LATE = 1  # used\nidle = 1",
    "PKG/starred.py": "STARRED = 1  # used",
    "PKG/by_name.py": "found = 1  # used\nidle = 1",
    "PKG/unused.py": "print(1)",
}
EDITS = [(name, line) for name, code in PACKAGE.items() for line in code.split("\n") if "1" in line]


@pytest.fixture
def package(tmp_path, monkeypatch):
    """Writes modules into the working folder, under a new name, as what was read is cached."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])

    def write(files):
        name = f"p{uuid4().hex}"
        for path, code in files.items():
            file = tmp_path / path.replace("PKG", name).replace("script", f"script_{name}")
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(code.replace("PKG", name))
        return name

    return write


@pytest.mark.parametrize(("file", "line"), EDITS)
def test_an_edit_changes_the_digest_if_and_only_if_the_job_uses_that_line(
    package, tmp_path, file, line
):
    trees = []
    for files in (PACKAGE, PACKAGE | {file: PACKAGE[file].replace(line, line.replace("1", "2"))}):
        name = package(files)
        found = reach(tmp_path / f"script_{name}.py", [f"{name}.by_name.found"])
        assert found.libraries == {"numpy"}
        trees.append({(m.replace(name, ""), tree.replace(name, "")) for m, tree in found.trees})
    assert (trees[0] != trees[1]) == line.endswith("# used")


@pytest.mark.parametrize("file", ["PKG.py", "PKG/__init__.py"])
def test_what_pip_installed_on_the_path_is_a_library_and_its_neighbour_is_not(
    package, tmp_path, file
):
    own = package({"site/PKG.py": "value = 1"})
    script = f"import PKG, {own}\nprint(PKG.value, {own}.value)"
    record = f"{file},sha256=,9\nPKG-1.dist-info/RECORD,,"
    files = {"script.py": script, f"site/{file}": "value = 1"}
    name = package(files | {"site/PKG-1.dist-info/RECORD": record})
    sys.path.append(str(tmp_path / "site"))
    found = reach(tmp_path / f"script_{name}.py")
    assert (found.libraries, set(found.modules)) == ({name}, {own})


def test_a_long_chain_of_definitions_is_followed_to_its_end(package, tmp_path):
    chain = "\n".join(f"def f{n}(): return f{n + 1}()" for n in range(1000))
    name = package({"script.py": "from PKG import f0", "PKG.py": chain})
    found = reach(tmp_path / f"script_{name}.py")
    assert sum(module == name for module, _ in found.trees) == 1000


DECLARING = """
import no_such_library
from math import sqrt
SIZES = [sqrt(4)]
SIZES.append(3)
def twice(x: no_such_library.Array): return 2 * x
METHOD = twice(SIZES)
def fit(): return no_such_library.fit()
"""


def test_a_declaration_is_read_without_the_imports_that_it_does_not_use(package):
    name = package({"PKG.py": DECLARING})
    assert declared(f"{name}.METHOD") == [2, 3, 2, 3]
    assert Registry("idiolect.methods", "METHOD")[name] == [2, 3, 2, 3]
    with pytest.raises(ImportError):
        imported(f"{name}.METHOD")
    with pytest.raises(IdiolectError, match="No module named 'no_such_library'"):
        declared(f"{name}.fit")


def test_a_module_that_declares_nothing_is_refused_and_never_run(package, tmp_path):
    name = package({"PKG/inner.py": "open('ran', 'w')"})
    with pytest.raises(IdiolectError, match="does not define METHOD"):
        Registry("idiolect.methods", "METHOD")[f"{name}.inner"]
    with pytest.raises(IdiolectError, match="import path of a module of yours"):
        Registry("idiolect.methods", "METHOD")[f"{name}.missing"]
    assert not (tmp_path / "ran").exists()


# Each changes METHOD in another way. None may cost the import of the library.
BEFORE = """
import no_such_library
import PKG.shared
from PKG.shared import SHARED, widen
WIDTH = 1
SIZES = {"a": [1], "b": [2]}
def fit(): return no_such_library.fit(SIZES, WIDTH)
"""
DECLARATION = "METHOD = {'width': WIDTH, 'sizes': SIZES, 'shared': SHARED}"
CHANGES = [
    "WIDTH = 2",
    "WIDTH += 1",
    "WIDTH, other = 2, 3",
    "if SIZES: WIDTH = 2",
    "for WIDTH in range(5): pass",
    "[0 for n in range(5) if (WIDTH := n)]",
    "print(WIDTH := 2)",
    "match 7:\n case WIDTH: pass",
    "match {'k': 7}:\n case {**WIDTH}: pass",
    "try: 1 / 0\nexcept Exception: WIDTH = 2",
    "from math import pi as WIDTH",
    "from PKG.shared import *",
    "WIDTH = __name__",
    "def bump():\n if True:\n  global WIDTH\n  WIDTH = 2\nbump()",
    "class Odd:\n global WIDTH\n WIDTH = 2",
    "SIZES['a'] = 2",
    "SIZES |= {'c': 2}",
    "del SIZES['a']",
    "SIZES['a'].append(2)",
    "gone = SIZES.pop('a')",
    "assert SIZES.pop('a')",
    "alias = SIZES\nalias['a'] = 2",
    "alias = SIZES['a']\nalias += [2]",
    "box = [SIZES]\nouter = dict(box=box)\nouter['box'][0].clear()",
    "for sizes in SIZES.values(): sizes.append(2)",
    "[sizes.clear() for sizes in [SIZES]]",
    "dict.update(SIZES, c=2)",
    "def tune(sizes): sizes['a'] = 2\ntune(SIZES)",
    "def tune(): SIZES['a'] = 2\ndef setup(): tune()\ndone = setup()",
    "def tune(sizes=SIZES): sizes['a'] = 2\ntune()",
    "list(map(lambda key: SIZES.pop(key), 'a'))",
    "from functools import partial\ndrop = partial(SIZES.pop, 'a')\ndrop()",
    "def register(f): SIZES[f.__name__] = 2\n@register\ndef c(): pass",
    "def now(f): f()\n@now\ndef tune(): SIZES.clear()",
    "class Odd: SIZES['a'] = 2",
    "class A:\n def __init_subclass__(cls): SIZES.clear()\nclass B(A): pass",
    "class A:\n def __init__(self): SIZES.clear()\na = A()",
    "widen()",
    "PKG.shared.SHARED.append(2)",
    *("METHOD = 2", "METHOD['width'] = 2", "del METHOD['sizes']", "taken = METHOD.popitem()"),
]
UNNAMED = ["globals()['WIDTH'] = 2", "exec('WIDTH = 2')", "vars().update(WIDTH=2)"]
UNNAMED += ["import sys\nsetattr(sys.modules[__name__], 'WIDTH', 2)"]


def changed(package, change, library):
    order = [DECLARATION, change] if "METHOD" in change else [change, DECLARATION]
    code = "\n".join([BEFORE, *order]).replace("no_such_library", library)
    shared = "SHARED = [1]\nWIDTH = 2\ndef widen(): SHARED.append(2)"
    return package({"PKG/method.py": code, "PKG/shared.py": shared}) + ".method"


@pytest.mark.parametrize("change", CHANGES + UNNAMED)
def test_a_declaration_is_what_an_import_gives(package, change):
    def read(reader, change, library):
        module = changed(package, change, library)
        return repr(reader(f"{module}.METHOD")).replace(module, "")

    found = read(declared, change, "math" if change in UNNAMED else "no_such_library")
    assert found == read(imported, change, "math") != read(imported, "", "math")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("if no_such_library.FAST: WIDTH = 2", "line 2: No module named .* could change METHOD"),
        ("no_such_library.tune(SIZES)", "No module named 'no_such_library'"),
        ("exec('WIDTH = 2')", "No module named 'no_such_library'"),
        ("del METHOD", "does not define METHOD once it has run"),
        ("del WIDTH", "line 10: name 'WIDTH' is not defined"),
    ],
)
def test_a_declaration_that_cannot_be_told_is_refused(package, change, message):
    with pytest.raises(IdiolectError, match=message):
        declared(f"{changed(package, change, 'no_such_library')}.METHOD")


@pytest.mark.parametrize(
    "statement",
    [
        "GRID = no_such_library.zeros(WIDTH)",
        "STAGES = {'fit': fit, 'count': len(SIZES)}",
        "@no_such_library.no_grad()\ndef load(): return SIZES",
        "class Model(no_such_library.Module):\n def sizes(self): return SIZES",
        "if __name__ == '__main__': fit()",
    ],
)
def test_a_statement_that_cannot_change_a_declaration_is_not_run(package, statement):
    assert declared(f"{changed(package, statement, 'no_such_library')}.METHOD")["width"] == 1


def described(value):
    """Functions and classes by their names, as each reading makes its own."""
    if is_dataclass(value) and not isinstance(value, type):
        value = {field.name: getattr(value, field.name) for field in fields(value)}
    if isinstance(value, partial):
        value = [value.func, value.args, value.keywords]
    if isinstance(value, dict):
        value = list(value.items())
    if isinstance(value, list | tuple):
        return [described(part) for part in value]
    return getattr(value, "__qualname__", value)


@pytest.mark.parametrize("registry", [METHODS, EXPERIMENTS], ids=["methods", "experiments"])
def test_every_built_in_declaration_is_what_an_import_gives(registry):
    for name in registry.built_in():
        whole = imported(f"{registry.module(name)}.{registry.declaration}")
        assert described(registry[name]) == described(whole), name


def test_a_digest_follows_the_version_that_the_job_gets(package, tmp_path, monkeypatch):
    name = package({"script.py": "import PKG, json\nprint(PKG, json)", "site/PKG.py": ""})
    monkeypatch.syspath_prepend(tmp_path / "site")
    (record := tmp_path / "site" / "another_name-0.dist-info").mkdir()
    (record / "RECORD").write_text(f"{name}.py,,")

    def digest(installed, pinned, in_conda):
        (record / "METADATA").write_text(f"Name: another_name\nVersion: {installed}")
        environment = tmp_path / f"{pinned}.yaml"
        environment.write_text(f"dependencies: [{f'{name}={pinned}' if pinned else ''}]")
        digests.installed_version.cache_clear(), digests._distributions.cache_clear()
        return digests.code_digest(tmp_path / f"script_{name}.py", environment, [], in_conda)

    first = digest("1.0", "1.0", in_conda=True)
    assert digest("2.0", "1.0=cuda", in_conda=True) == first != digest("1.0", "2.0", in_conda=True)
    assert digest("1.0+cpu", "2.0", in_conda=False) == first != digest("2.0", "1.0", in_conda=False)
    assert digest("1.0", None, in_conda=True) == first != digest("2.0", None, in_conda=True)
