"""Grouping unsigned paragraphs by author, in English, Dutch and Greek."""

from collections.abc import Iterator
from pathlib import Path

from idiolect.experiments.benchmarks.declaration import QUESTIONED, Benchmark, Text
from idiolect.experiments.benchmarks.reading import text_of
from idiolect.files import read_json

BENCHMARK = Benchmark(
    title="PAN 2017",
    source="https://github.com/luckyagarwal/author-clustering/archive/0976a72.tar.gz",
    terms="PAN's",
    citation="Tschuggnall et al. (2017)",
    metric="clustering",
    folder="quick_run_data/pan17-author-clustering-test-dataset-2017-03-14",
    needs_vectors=True,
    keeps_typography=True,
)


def read(folder: Path) -> Iterator[Text]:
    for truth in sorted(folder.rglob("truth/*/clustering.json")):
        problem, groups = truth.parents[2] / truth.parent.name, enumerate(read_json(truth))
        authors = {Path(entry["document"]).name: n for n, group in groups for entry in group}
        for name in sorted(authors):
            yield Text(text_of(problem / name), QUESTIONED, str(authors[name]), problem.name)
