"""Writers who hide their style, or imitate a novelist's. Each has a folder, with ordinary texts."""

import re
from collections.abc import Iterator
from pathlib import Path

from idiolect.experiments.benchmarks.declaration import (
    KNOWN,
    LEFT_OUT,
    QUESTIONED,
    Benchmark,
    Text,
)
from idiolect.experiments.benchmarks.reading import text_of

BENCHMARK = Benchmark(
    title="Disguise",
    source="https://github.com/psal/jstylo/archive/bdc5a9e.tar.gz",
    folder="jsan_resources/corpora/amt",
    terms="distributed with JStylo, under its licence",
    citation="Brennan, Afroz & Greenstadt (2012)",
    metric="under_disguise",
)
KIND = re.compile(r"[^_]+_(\d+|[a-z]+)")  # as in `aa_01_1` and `aa_imitation_01`
DISGUISES = {"obfuscation": "hidden style", "imitation": "imitated style"}


def read(folder: Path) -> Iterator[Text]:
    for file in sorted(folder.rglob("*/*.txt")):
        kind = named[1] if (named := KIND.match(file.stem)) else "other"
        if kind.isdecimal():
            yield Text(text_of(file), KNOWN, file.parent.name)
        elif kind in DISGUISES:
            yield Text(text_of(file), QUESTIONED, file.parent.name, DISGUISES[kind])
        else:
            yield Text("", LEFT_OUT, subset=f"{kind} files")
