"""Three novels by each of 25 authors, as `author_title.txt`."""

from collections.abc import Iterator
from pathlib import Path

from idiolect.corpus.words import first_words
from idiolect.experiments.benchmarks.declaration import KNOWN, Benchmark, Text
from idiolect.experiments.benchmarks.reading import text_of

BENCHMARK = Benchmark(
    title="English novels",
    source="https://github.com/cophi-wue/refcor/archive/511aec2.tar.gz",
    folder="English",
    terms="public domain in the United States",
    citation="Evert et al. (2017)",
    metric="leave_one_out",
)
TITLE_PAGE_WORDS = 200  # nearly every file names its author at its start


def read(folder: Path) -> Iterator[Text]:
    for file in sorted(folder.rglob("*_*.txt")):
        novel = text_of(file)
        body = novel.removeprefix(first_words(novel, TITLE_PAGE_WORDS))
        yield Text(body, KNOWN, file.name.partition("_")[0])
