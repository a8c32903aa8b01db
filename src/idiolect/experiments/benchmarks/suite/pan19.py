"""Open-set attribution of fan fiction across fandoms: some questioned texts are by no candidate."""

from collections.abc import Iterator
from pathlib import Path

from idiolect.experiments.benchmarks.declaration import Benchmark, Text
from idiolect.experiments.benchmarks.reading import attribution_problems

BENCHMARK = Benchmark(
    title="PAN 2019",
    source="https://github.com/UGURGULAYDIN/Author-Detection-with-Machine-Learning/archive/400e99d.tar.gz",
    folder="pan19-cross-domain-authorship-attribution-training-dataset-2019-01-23",
    terms="PAN's",
    citation="Kestemont et al. (2019)",
    metric="macro_f1",
)


def read(folder: Path) -> Iterator[Text]:
    return attribution_problems(folder)
