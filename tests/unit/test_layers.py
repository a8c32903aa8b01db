"""Imports point one way."""

import ast
import subprocess
import sys

import pytest

from idiolect.definitions import SOURCE_ROOT
from idiolect.workflow.digests import imports_in

# Each may import from those before it.
LAYERS = (
    *("errors", "files", "frames", "seeds", "progress", "jobs", "machine", "notebook"),
    *("syntax", "effects", "definitions"),
    *("config", "corpus", "text", "nn", "methods", "evaluation"),
    *("fingerprints", "forensic", "report", "experiments", "workflow"),
    *("inputs", "results", "api", "exploration", "adapter", "cli", "__main__", "__init__"),
)
PACKAGE = SOURCE_ROOT / "idiolect"


@pytest.mark.parametrize(
    "part",
    sorted(path.name for path in PACKAGE.glob("*") if path.stem not in ("__pycache__", "py")),
)
def test_a_part_imports_only_from_below_and_the_science_knows_nothing_of_snakemake(part):
    files = [*PACKAGE.glob(f"{part}/**/*.py"), *PACKAGE.glob(part if "." in part else "none")]
    trees = [ast.parse(file.read_bytes()) for file in files]
    modules = {address for tree in trees for _, address in imports_in(tree, "")}
    used = {module.split(".")[1] for module in modules if module.startswith("idiolect.")}
    assert used <= set(LAYERS[: LAYERS.index(part.removesuffix(".py")) + 1])
    assert part == "cli" or "snakemake" not in {module.split(".")[0] for module in modules}


def test_planning_every_study_and_its_jobs_needs_no_library_of_the_jobs():
    script = """
import sys
sys.modules.update(dict.fromkeys(["numpy", "pandas", "polars", "pyarrow", "sklearn", "torch"]))
from idiolect.workflow import preflight, steps, upgrade
from idiolect.workflow.installation import planned
from idiolect.workflow.tables import Exhibits
for name in ("demo", "paper", "preflight", "benchmarks"):
    assert Exhibits(planned({"study": name})).table_files()
"""
    subprocess.run([sys.executable, "-c", script], cwd=SOURCE_ROOT, check=True)
