"""What a benchmark is: one module that declares `BENCHMARK` and defines `read(folder)`.

The controller imports this, so it needs only the standard library.
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from idiolect.definitions import Registry

KNOWN, QUESTIONED = "known", "questioned"
OUTSIDER = "<UNK>"  # the owner of a questioned text that no candidate wrote
LEFT_OUT = "left out"  # its `subset` gives the reason, and the table of sources counts it


class Text(NamedTuple):
    """One text of a benchmark. `read` yields them from a folder of the source's files."""

    text: str
    role: str
    owner: str = ""  # its author, or the name of its problem
    subset: str = ""  # the texts of one subset are also measured by themselves
    same: bool | None = None  # the answer to a verification problem
    reference: bool = False  # its problem is one of the solved ones


@dataclass(frozen=True)
class Benchmark:
    title: str
    source: str  # the address of a file or an archive
    terms: str
    citation: str
    # A function of `metrics.py`.
    metric: Literal[
        "auc_times_c_at_1",
        "accuracy",
        "leave_one_out",
        "under_disguise",
        "macro_f1",
        "clustering",
        "style_changes",
        "stel",
    ]
    folder: str = ""  # where its files lie, in a source that holds others too
    keeps_typography: bool = False  # the shapes of marks stay, as in `link` and `changes`
    needs_vectors: bool = False  # of the methods without training, only `auto` has them
    needs_embeddings: bool = False  # it has no texts that a method could be fitted to


BENCHMARKS = Registry[Benchmark]("idiolect.experiments.benchmarks.suite", "BENCHMARK")
