"""What a model's or a probe's job asks of a cluster, from the number of texts that it reads."""

from pathlib import Path
from typing import NamedTuple

from idiolect.files import read_json

FIRST_MINUTES = 15
MEMORY_MARGIN, TIME_MARGIN = 1.5, 2
ACTIVATIONS_MB, CPU_SLOWDOWN = 4000, 40  # for a network that is left to 8 cores


class Growth(NamedTuple):
    """What each thousand texts add to a job. A pair counts as two texts."""

    mb: float
    seconds: float


class Needs(NamedTuple):
    torch: bool
    gpu: bool
    base_mb: int
    training: Growth  # on a GPU, the seconds are for one epoch
    using: Growth

    def request(self, stage: str, texts: int, repeats: int, has_gpu: bool) -> dict[str, int]:
        """`stage` is `training` or `using`."""
        mb, seconds = (amount * texts / 1000 for amount in getattr(self, stage))
        if self.gpu and not has_gpu:
            mb, seconds = mb + ACTIVATIONS_MB, seconds * CPU_SLOWDOWN
        return {
            "mem_mb": self.base_mb + round(MEMORY_MARGIN * mb),
            "runtime": FIRST_MINUTES + round(TIME_MARGIN * seconds * repeats / 60),
        }


# Arithmetic: a text, its tokens and its vector, at 300 training pairs a second.
NETWORK = Needs(True, True, 12000, Growth(4, 1.7), Growth(7, 0.7))
TRIVIAL = Needs(False, False, 2000, Growth(0, 0), Growth(0.3, 0.01))
# The growth of the others is what benchmarks/job_sizes.py measures between two sizes.
NEEDS = {
    "random": TRIVIAL,
    "domain": TRIVIAL,
    "glad": Needs(False, False, 4000, Growth(10, 2.7), Growth(9.8, 2.3)),
    "fvd": Needs(True, False, 6000, Growth(16.9, 15.5), Growth(21.9, 7.6)),
    "ngram": Needs(True, False, 4000, Growth(7.8, 2.3), Growth(9.1, 2.6)),
    "static": Needs(True, False, 4000, Growth(7.5, 2.2), Growth(8.5, 2)),
}
# The classifiers of a probe, by the job that they share. The seconds are for one seed.
FAMILIES = {
    "lexical": Needs(False, False, 4000, Growth(0, 0), Growth(3.8, 0.5)),
    "stylometric": Needs(True, False, 6000, Growth(0, 0), Growth(29.6, 15.8)),
    "finetuned": NETWORK._replace(using=Growth(4, 12)),
    "frozen": NETWORK._replace(using=Growth(25, 3)),
}


def counted(rows: Path, column: str, splits: tuple[str, ...] = ()) -> int:
    """The sum of a column in an earlier job's counts, or 0 while a dry run has none."""
    found = read_json(rows) if rows.exists() else []
    return sum(row.get(column, 0) for row in found if not splits or row["split"] in splits)
