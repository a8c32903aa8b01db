"""Table 2: retraining on texts whose tokens or sentences are permuted."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from idiolect.experiments.base import (
    INTERVALS,
    CorpusPlan,
    Experiment,
    ScoreRow,
    ScoreTable,
    analysable,
)
from idiolect.report.claims import (
    ZHU_JURGENS,
    Claim,
    Rows,
    Test,
    Tests,
    auc_of,
    first_row,
    has_learnt,
)

KEPT_GAIN = 2 / 3  # of the AUC above chance; the paper's `sroberta` keeps 75% or more
KEEPS_MOST = "the model keeps more than two thirds of its AUC above chance"


def ablated(corpus: CorpusPlan) -> list[str]:
    models = corpus.planner.models
    valid = [name for name in analysable(corpus.planner) if "view" in models[name].settings]
    return corpus.among_trained(corpus.settings["analysed"]["ablated"], valid, "analysed.ablated")


def _trainings(corpus: CorpusPlan) -> Iterator[ScoreRow]:
    for base in ablated(corpus):
        labels = {"model": base, "permuted": "nothing", "tested_on": "original"}
        yield ScoreRow(corpus.reference(base), labels)
        for permuted in ("tokens", "sentences"):
            run = corpus.retrained(base, permuted, {"view": permuted})
            yield ScoreRow(run, labels | {"permuted": permuted, "tested_on": "permuted"})
            yield ScoreRow(run, labels | {"permuted": permuted}, "score_original")


EXPERIMENT = Experiment(
    [
        ScoreTable(
            "ordering",
            f"Retraining with tokens or sentences permuted (Table 2). {INTERVALS}",
            trainings=_trainings,
        )
    ],
    check=ablated,
    uses_analysed_model=True,
)


def keeps_most(column: str, kinds: tuple[str, ...], rows: Rows) -> Tests:
    whole = rows[0]
    yield has_learnt(whole, f"{whole['model']} on the texts as written")
    bound = auc_of(whole).scaled(KEPT_GAIN, 0.5 * (1 - KEPT_GAIN))
    for kind in kinds:
        row = first_row(rows, model=whole["model"], **{column: kind})
        yield Test(f"AUC with {kind} {column}, less the bound", auc_of(row) - bound), row


CLAIMS = [
    Claim(
        "Order matters little",
        ZHU_JURGENS,
        f"With tokens or sentences permuted, {KEEPS_MOST}. This is a weak test of a model with "
        "one layer or none, which sees little order anyway.",
        ("ordering",),
        (),
        partial(keeps_most, "permuted", ("tokens", "sentences")),
    ),
]
