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
    Rows,
    auc_of,
    first_row,
)
from idiolect.report.findings import (
    AUC,
    BY_WHAT,
    Bar,
    Chart,
    Finding,
    Summary,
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
            in_folds=True,
            several_seeds=True,
        )
    ],
    uses_analysed_model=True,
)


def _findings(rows: Rows) -> Iterator[Finding]:
    model = rows[0]["model"]
    whole, function, content = (
        auc_of(first_row(rows, model=model, words=kept)) for kept in ("all", "function", "content")
    )
    lead = function - content
    verdict = "Neither function words nor content words clearly tell more about the author"
    if lead.low > 0 or lead.high < 0:
        verdict = f"{'Function' if lead.low > 0 else 'Content'} words tell more about the author"
    yield Finding(
        f"{verdict}. The model “{model}” has an AUC of {function.value:.2f} when it reads only "
        f"function words, such as “the”, and {content.value:.2f} when it reads only content words. "
        "It sees the punctuation in both cases.",
        Chart(
            AUC,
            [
                Bar("all words", whole),
                Bar("function words", function),
                Bar("content words", content),
            ],
            0.5,
        ),
        rows[:1],
    )


FINDINGS = [Summary(BY_WHAT, "word_classes", _findings)]
CLAIMS = [
    Claim(
        "Function words and content words each suffice",
        ZHU_JURGENS,
        f"Reading only function words, or only content words, {KEEPS_MOST}.",
        ("word_classes",),
        (),
        partial(keeps_most, "words", ("function", "content")),
        needs="add `word_classes` to `experiments`, with `function_words` in the corpus's language",
        headline="AUC on all words / function words / content words",
        published="0.909 / 0.858 / 0.870",
    ),
]
