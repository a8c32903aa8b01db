"""Code digests cover what a job uses, and a declaration is read without its module's imports."""

import sys
from uuid import uuid4

import pytest

from idiolect.definitions import Registry, declared, imported
from idiolect.errors import IdiolectError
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
