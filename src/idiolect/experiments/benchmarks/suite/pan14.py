"""Verification in four languages. Each set has a `train` and a `test` folder of problems."""

from collections.abc import Iterator
from pathlib import Path

from idiolect.errors import IdiolectError
from idiolect.evaluation.problems import read_folder_problems
from idiolect.experiments.benchmarks.declaration import KNOWN, QUESTIONED, Benchmark, Text

BENCHMARK = Benchmark(
    title="PAN 2014",
    source="https://github.com/mikekestemont/ruzicka/archive/69871e2.tar.gz",
    folder="data/2014",
    terms="PAN's (zenodo.org/records/3716033)",
    citation="Stamatatos et al. (2014)",
    metric="auc_times_c_at_1",
)


def read(folder: Path) -> Iterator[Text]:
    for home in sorted({truth.parents[1] for truth in folder.rglob("*/*/truth.txt")}):
        for part in ("train", "test"):
            if not (home / part / "truth.txt").is_file():
                raise IdiolectError(f"the set {home.name} has no {part}/truth.txt.")
            for name, known, questioned, same in read_folder_problems(home / part):
                for role, side in {KNOWN: known, QUESTIONED: questioned}.items():
                    for text in side or [""]:
                        yield Text(text, role, name, home.name, same, reference=part == "train")
