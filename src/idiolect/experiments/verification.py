"""Tables 1 and 10: how well each model verifies the test authors."""

from __future__ import annotations

from idiolect.experiments.base import (
    INTERVALS,
    CorpusPlan,
    Experiment,
    ScoreRow,
    ScoreTable,
)
from idiolect.report.claims import (
    ZHU_JURGENS,
    Claim,
    Lacking,
    Rows,
    Test,
    Tests,
    auc_of,
    first_row,
    was_run,
)

TRANSFORMERS = ("sbert", "roberta-concat", "bert-concat")  # which the paper has on both corpora
OTHER_BASELINES = ("glad", "fvd", "adhominem")


def _models(corpus: CorpusPlan) -> list[ScoreRow]:
    return [ScoreRow(name, {"model": name}) for name in corpus.models]


EXPERIMENT = Experiment(
    [
        ScoreTable(
            "verification",
            f"Authorship verification on test authors (Table 1). {INTERVALS}",
            trainings=_models,
            fact="encoder",
            text_columns=["encoder"],
        ),
        ScoreTable(
            "errors",
            "Accuracy on test pairs, by author and domain (Table 10).",
            trainings=_models,
            by_cell=True,
        ),
    ],
    always=True,
)


def _verifies_best(rows: Rows) -> Tests:
    siamese = first_row(rows, model="sroberta")
    rivals = {row["model"]: row for row in rows if was_run(row) and row is not siamese}
    for name, row in rivals.items():
        if name not in ("random", "domain"):
            gap, counts = auc_of(siamese) - auc_of(row), name in (*TRANSFORMERS, *OTHER_BASELINES)
            yield Test(f"AUC of sroberta less {name}'s", gap, counts=counts), siamese
    yield from (Lacking(name) for name in TRANSFORMERS if name not in rivals)


CLAIMS = [
    Claim(
        "A Siamese encoder verifies authors best",
        ZHU_JURGENS,
        "The AUC of sroberta is above that of each of the paper's other models, of which the study "
        "needs at least sbert and both concat models. Models that are not the paper's are shown "
        "for comparison.",
        ("verification", "errors"),
        (),
        _verifies_best,
    ),
]
