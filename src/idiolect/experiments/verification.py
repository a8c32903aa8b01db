"""Tables 1 and 10: how well each model verifies the test authors."""

from __future__ import annotations

from collections.abc import Iterator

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
    Headline,
    Lacking,
    Rows,
    Test,
    Tests,
    auc_of,
    first_row,
    was_run,
)
from idiolect.report.findings import (
    AUC,
    HOW_WELL,
    LEAKS,
    Bar,
    Chart,
    Finding,
    Summary,
)

TRANSFORMERS = ("sbert", "roberta-concat", "bert-concat")  # which the paper has on both corpora
CONTROLS = ("random", "domain", "untrained", "topic")
OTHER_BASELINES = ("glad", "fvd", "adhominem")


def _models(corpus: CorpusPlan) -> list[ScoreRow]:
    return [ScoreRow(name, {"model": name}) for name in corpus.models]


def _quick_models(corpus: CorpusPlan) -> list[ScoreRow]:
    """Those that train in seconds, if Table 1 also has to wait for a network."""
    methods = {name: corpus.planner.models[name].method for name in corpus.models}
    waits = any(method.needs.gpu for method in methods.values())
    return [row for row in _models(corpus) if waits and methods[row.run].full_size_on_cpu]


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
        # A run prints these rows of Table 1 as soon as it has them. The report has no need of them.
        ScoreTable("first_findings", trainings=_quick_models),
    ],
    always=True,
)


def _verifies_best(rows: Rows) -> Tests:
    siamese = first_row(rows, model="sroberta")
    rivals = {row["model"]: row for row in rows if was_run(row) and row is not siamese}
    for name, row in rivals.items():
        if name not in ("random", "domain"):
            gap, counts = auc_of(siamese) - auc_of(row), name in (*TRANSFORMERS, *OTHER_BASELINES)
            yield Test(f"AUC of sroberta minus that of {name}", gap, counts=counts), siamese, row
    if papers := [rivals[name] for name in (*TRANSFORMERS, *OTHER_BASELINES) if name in rivals]:
        yield Headline([auc_of(siamese).value, max(auc_of(row).value for row in papers)])
    yield from (Lacking(name) for name in TRANSFORMERS if name not in rivals)


def _how_well(rows: Rows) -> Iterator[Finding]:
    models = [row for row in rows if row["model"] not in CONTROLS] or rows
    best, *others = sorted(models, key=lambda row: -auc_of(row).value)
    shown = [best, *others[:3], *(row for row in others[3:] if row["model"] == "sroberta")]
    shown += [row for row in rows if row["model"] in CONTROLS[-2:] and row not in shown]
    auc, authors = auc_of(best), f"{int(best['test_authors']):,} unseen authors"
    sentence = (
        f"The best model on {authors} is “{best['model']}”. It scores two texts by one author "
        f"above two by different authors {auc.value:.0%} of the time (95% interval {auc.low:.0%} "
        f"to {auc.high:.0%}). That figure is called the AUC, and guessing gives 50%."
    )
    if auc.low <= 0.5:
        sentence = f"No model tells {authors} apart clearly better than guessing."
    bars = [Bar(row["model"], auc_of(row), faint=row["model"] in CONTROLS) for row in shown]
    chart = Chart(AUC, bars, 0.5, faint_means="a control, which has learnt nothing about authors")
    yield Finding(sentence, chart, [best], [row for row in shown if row is not best])


def _topic(rows: Rows) -> Iterator[Finding]:
    topic = first_row(rows, model="topic")
    auc, conclusion = auc_of(topic), "That is not clearly better than guessing."
    if auc.low > 0.5:
        conclusion = "So the topic may be helping the other models too."
    yield Finding(
        f"Authors also differ in what they write about. The model “topic” compares only the "
        f"texts' meaning, and has an AUC of {auc.value:.2f}. {conclusion}",
        Chart(AUC, [Bar("topic", auc)], 0.5),
        [topic],
    )


FINDINGS = [Summary(HOW_WELL, "verification", _how_well), Summary(LEAKS, "verification", _topic)]
CLAIMS = [
    Claim(
        "A Siamese encoder verifies authors best",
        ZHU_JURGENS,
        "The AUC of sroberta, the paper's Siamese encoder, is above that of each of the paper's "
        "other models. The study has to include at least sbert, bert-concat and roberta-concat. "
        "Models that are not the paper's are shown for comparison.",
        ("verification", "errors"),
        (),
        _verifies_best,
        needs="list sroberta and its rivals under `models`",
        headline="AUC of sroberta / of its best rival from the paper",
        published="0.909 / 0.850",
    ),
]
