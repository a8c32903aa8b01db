"""Table 2: retraining on texts whose tokens or sentences are permuted."""

from __future__ import annotations

from collections.abc import Iterator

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
    Headline,
    Rows,
    Test,
    Tests,
    auc_of,
    first_row,
    has_learnt,
    reading_order,
)
from idiolect.report.findings import (
    AUC,
    BY_WHAT,
    Bar,
    Chart,
    Finding,
    Summary,
    change_in_auc,
)

KEPT_GAIN = 2 / 3  # of the AUC above chance; the paper's `sroberta` keeps 75% or more
KEEPS_MOST = (
    "the model keeps more than two thirds of its lead over guessing. The bound is the AUC that "
    "would keep exactly two thirds"
)


def ablated(corpus: CorpusPlan) -> list[str]:
    models = corpus.planner.models
    valid = [name for name in analysable(corpus.planner) if "view" in models[name].settings]
    return corpus.among_trained(corpus.settings["analysed"]["ablated"], valid, "analysed.ablated")


def _trainings(corpus: CorpusPlan) -> Iterator[ScoreRow]:
    """A bag of tokens says nothing about order, so it is retrained only if no other model is."""
    for base in [*filter(corpus.reads_order, ablated(corpus))] or ablated(corpus):
        labels = {"model": base, "permuted": "nothing", "tested_on": "original"}
        labels |= {"reads_order": str(corpus.reads_order(base))}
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
            in_folds=True,
            several_seeds=True,
        )
    ],
    check=ablated,
    uses_analysed_model=True,
)


def keeps_most(column: str, kinds: tuple[str, ...], rows: Rows) -> Tests:
    whole = rows[0]
    yield has_learnt(whole, f"{whole['model']} on the texts as written")
    bound = auc_of(whole).scaled(KEPT_GAIN, 0.5 * (1 - KEPT_GAIN))
    changed = [first_row(rows, model=whole["model"], **{column: kind}) for kind in kinds]
    for kind, row in zip(kinds, changed, strict=True):
        yield Test(f"AUC with {kind} {column}, minus the bound", auc_of(row) - bound), row
    yield Headline([auc_of(row).value for row in (whole, *changed)])


def _order_matters_little(rows: Rows) -> Tests:
    able = reading_order(rows, "so it cannot show whether order matters")
    return keeps_most("permuted", ("tokens", "sentences"), able)


def _findings(rows: Rows) -> Iterator[Finding]:
    whole, *others = reading_order(rows, "")
    shuffled = first_row(others, permuted="tokens")
    bars = [Bar("as written", auc_of(whole)), Bar("tokens shuffled", auc_of(shuffled))]
    sentence = (
        f"To test word order, “{whole['model']}” was trained again with each text's tokens (its "
        f"words, parts of words and marks) shuffled. {change_in_auc(*(b.estimate for b in bars))}"
    )
    yield Finding(sentence, Chart(AUC, bars, 0.5), [whole])


FINDINGS = [Summary(BY_WHAT, "ordering", _findings)]


CLAIMS = [
    Claim(
        "Order matters little",
        ZHU_JURGENS,
        f"With each text's tokens or sentences shuffled, {KEEPS_MOST}. A model with one layer, or "
        "of short n-grams, sees only a little of the order, and so is a weak test.",
        ("ordering",),
        (),
        _order_matters_little,
        needs="list a model that reads order, such as `tokengram`, under `analysed.ablated`",
        headline="AUC as written / with tokens permuted / with sentences permuted",
        published="0.909 / 0.856 / 0.895",
    ),
]
