"""Changes of author between paragraphs, at three levels: the harder, the less the topic changes.

The training documents are the reference. Without the validation documents, every fifth is tested.
"""

from collections.abc import Iterator
from pathlib import Path

from idiolect.evaluation.problems import read_solved_changes
from idiolect.experiments.benchmarks.declaration import KNOWN, LEFT_OUT, QUESTIONED, Benchmark, Text

BENCHMARK = Benchmark(
    title="PAN 2024",
    source="https://github.com/reascr/Multi-Author-Writing-Style-Analysis-2024/archive/4aff2ad.tar.gz",
    terms="PAN's",
    citation="Zangerle et al. (2024)",
    metric="style_changes",
    needs_vectors=True,
    keeps_typography=True,
)


def read(folder: Path) -> Iterator[Text]:
    for level in ("easy", "medium", "hard"):
        for train in sorted(folder.rglob(f"{level}/train"))[:1]:
            known, tested = (
                [*read_solved_changes(train.with_name(n))] for n in ("train", "validation")
            )
            if not tested:
                known, tested = [d for n, d in enumerate(known) if n % 5], known[::5]
            for role, documents in {KNOWN: known, QUESTIONED: tested}.items():
                for name, paragraphs, changes in documents:
                    if len(paragraphs) != len(changes) + 1:
                        yield Text("", LEFT_OUT, name, "documents that do not fit their truth")
                        continue
                    for text, change in zip(paragraphs, [True, *changes], strict=True):
                        yield Text(text, role, name, level, not change)
