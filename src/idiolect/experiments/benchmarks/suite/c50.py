"""Attribution among 50 journalists. `C50train` and `C50test` have a folder for each."""

from collections.abc import Iterator
from pathlib import Path

from idiolect.errors import IdiolectError
from idiolect.experiments.benchmarks.declaration import KNOWN, QUESTIONED, Benchmark, Text
from idiolect.experiments.benchmarks.reading import text_of

BENCHMARK = Benchmark(
    title="Reuters C50",
    source="https://github.com/jgscott/STA380/archive/691d1b0.tar.gz",
    folder="data/ReutersC50",
    terms="those of UCI data set 217; the articles are Reuters'",
    citation="Liu (2011)",
    metric="accuracy",
)


def read(folder: Path) -> Iterator[Text]:
    for part, role in {"C50train": KNOWN, "C50test": QUESTIONED}.items():
        files = sorted(folder.rglob(f"{part}/*/*.txt"))
        if (homes := len({file.parents[1] for file in files})) > 1:
            raise IdiolectError(f"it has {homes} folders named {part}.")
        for file in files:
            yield Text(text_of(file), role, file.parent.name)
