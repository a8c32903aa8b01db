"""Table 3: retraining on function words alone, and on content words alone."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from idiolect.experiments.base import (
    INTERVALS,
    CorpusPlan,
    Experiment,
    ScoreRow,
    ScoreTable,
)
from idiolect.experiments.ordering import KEEPS_MOST, ablated, keeps_most
from idiolect.report.claims import (
    ZHU_JURGENS,
    Claim,
)


def _trainings(corpus: CorpusPlan) -> Iterator[ScoreRow]:
    for base in ablated(corpus):
        yield ScoreRow(corpus.reference(base), {"model": base, "words": "all"})
        for kept in ("function", "content"):
            run = corpus.retrained(base, kept, {"view": kept})
            yield ScoreRow(run, {"model": base, "words": kept})


EXPERIMENT = Experiment(
    [
        ScoreTable(
            "word_classes",
            f"Retraining on function or content words alone (Table 3). {INTERVALS}",
            trainings=_trainings,
        )
    ],
    uses_analysed_model=True,
)


CLAIMS = [
    Claim(
        "Function words and content words each suffice",
        ZHU_JURGENS,
        f"With either class alone, {KEEPS_MOST}.",
        ("word_classes",),
        (),
        partial(keeps_most, "words", ("function", "content")),
    ),
]
