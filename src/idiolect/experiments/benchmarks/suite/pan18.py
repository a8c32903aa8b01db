"""Closed-set attribution of fan fiction in five languages, where the questioned texts are of a
fandom that no known text is."""

from collections.abc import Iterator
from pathlib import Path

from idiolect.experiments.benchmarks.declaration import Benchmark, Text
from idiolect.experiments.benchmarks.reading import attribution_problems

BENCHMARK = Benchmark(
    title="PAN 2018",
    source="https://github.com/UGURGULAYDIN/Author-Detection-with-Machine-Learning/archive/400e99d.tar.gz",
    folder="pan18-cross-domain-authorship-attribution-test-dataset2-2018-04-20",
    terms="PAN's",
    citation="Kestemont et al. (2018)",
    metric="macro_f1",
)


def read(folder: Path) -> Iterator[Text]:
    return attribution_problems(folder)
