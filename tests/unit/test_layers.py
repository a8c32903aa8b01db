"""Imports point one way."""

import ast

import pytest

from idiolect.definitions import SOURCE_ROOT
from idiolect.workflow.digests import imports_in

# Each may import from those before it.
LAYERS = (
    *("errors", "files", "seeds", "progress", "jobs", "machine", "definitions", "config"),
    *("corpus", "text", "nn", "methods", "evaluation"),
    *("fingerprints", "forensic", "report", "experiments", "workflow"),
    *("api", "cli", "__main__", "__init__"),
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
