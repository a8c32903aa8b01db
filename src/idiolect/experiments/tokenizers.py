"""Table 4: a Siamese BiLSTM, or a quicker model, under each of several tokenisers."""

from __future__ import annotations

from idiolect.config.checks import entries
from idiolect.experiments.base import (
    INTERVALS,
    CorpusPlan,
    Experiment,
    ScoreRow,
    ScoreTable,
)
from idiolect.methods.base import METHODS
from idiolect.methods.planning import ModelPlanner
from idiolect.report.claims import (
    ZHU_JURGENS,
    Claim,
    Headline,
    Lacking,
    Rows,
    Test,
    Tests,
    auc_of,
    first_row,
    has_learnt,
    was_run,
)


def _plan_models(given: dict[str, object], planner: ModelPlanner) -> dict[str, str]:
    """The name of each tokeniser's model."""
    runs = {}
    for name, entry in entries({"tokenizers": given}, "tokenizers").items():
        recipe, key = entry.pop("recipe", "lstm"), f"tokenizers.{name}"
        METHODS.module(recipe, f"{key}.recipe")
        runs[name] = planner.add(f"{recipe}-{name}", planner.build(recipe, entry, recipe, key))
    planner.removed |= {f"lstm-{name}" for name in given} - set(planner.models)
    return runs


def _trainings(corpus: CorpusPlan) -> list[ScoreRow]:
    runs = corpus.settings["tokenizers"]
    return [
        ScoreRow(run, {"tokenizer": name, "model": corpus.planner.models[run].recipe})
        for name, run in runs.items()
    ]


EXPERIMENT = Experiment(
    [
        ScoreTable(
            "tokenizers",
            f"One model under each tokeniser (Table 4). {INTERVALS}",
            trainings=_trainings,
            in_folds=True,
            several_seeds=True,
            fact="vocabulary",
            text_columns=["tokenizer"],
        )
    ],
    study_settings={"tokenizers": _plan_models},
    adds_models=lambda settings: settings["tokenizers"].values(),
)


def _tokeniser(rows: Rows) -> Tests:
    roberta = first_row(rows, tokenizer="roberta")
    others = [row for row in rows if was_run(row) and row is not roberta]
    best = max([roberta, *others], key=lambda row: auc_of(row).value)
    yield has_learnt(best, f"the model with its best tokeniser, {best['tokenizer']}")
    for row in others:
        label = f"AUC with the roberta tokeniser minus that with {row['tokenizer']}"
        yield Test(label, auc_of(roberta) - auc_of(row)), roberta
    if others:
        yield Headline([auc_of(roberta).value, max(auc_of(row).value for row in others)])
    for kind in ("word", "bert"):
        if not any(row["tokenizer"].startswith(kind) for row in others):
            yield Lacking(f"a {kind} tokeniser")


CLAIMS = [
    Claim(
        "RoBERTa's tokeniser captures the most style",
        ZHU_JURGENS,
        "A model has a higher AUC when RoBERTa's tokeniser cuts up its texts than with any other: "
        "BERT's, or one of whole words.",
        ("tokenizers",),
        (),
        _tokeniser,
        needs="add `tokenizers` to `experiments`, with an entry named `roberta`",
        headline="AUC with RoBERTa's tokeniser / with the best other",
        published="0.804 / 0.745",
    ),
]
