"""What else a text tells of its author, such as SES: Tables 12 and 13, and Figure 5."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from functools import partial
from itertools import cycle, groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple, TypedDict

import numpy as np
import pandas as pd

from idiolect.config.checks import names, one_of
from idiolect.config.schema import Amount, Number, Positive, Several, Share, Text, Texts
from idiolect.errors import IdiolectError
from idiolect.experiments.base import (
    INTERVALS,
    CorpusPlan,
    Experiment,
    Job,
    Labels,
    Plot,
    Request,
    Section,
    Step,
    Table,
    analysable,
    rows_so_far,
)
from idiolect.methods.base import NETWORK, Growth, Needs
from idiolect.report.claims import (
    ZHU_JURGENS,
    Absent,
    Claim,
    Estimate,
    Lacking,
    Rows,
    Test,
    Tests,
    first_row,
)
from idiolect.report.figures import COLOURS, numbers, say
from idiolect.report.findings import GROUPS as HOW_GROUPS_DIFFER
from idiolect.report.findings import (
    Bar,
    Chart,
    Finding,
    Summary,
    listed,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


class Probed(TypedDict):
    attributes: Texts | None
    extremes: Annotated[float, Number(gt=0, lt=0.5)]
    max_classes: Several
    max_texts: Several | None
    shuffled_ses: bool


class Probes(TypedDict):
    model: Text | None
    families: Texts
    words: Positive
    seeds: Positive
    test_share: Share
    head_epochs: Positive
    epochs: Positive
    learning_rate: Amount
    batch_texts: Positive


class Family(NamedTuple):
    """Classifiers that share a job."""

    function: str  # which makes them
    classifiers: list[str]


PACKAGE = "idiolect.experiments.probes"
FAMILIES = {
    "lexical": Family(f"{PACKAGE}.linear.lexical", ["random", "tfidf"]),
    "stylometric": Family(f"{PACKAGE}.linear.stylometric", ["stylometric"]),
    "finetuned": Family(f"{PACKAGE}.neural.finetuned", ["finetuned"]),
    "frozen": Family(f"{PACKAGE}.neural.frozen", ["frozen", "embedding"]),
}
# The seconds are for one seed. benchmarks/job_sizes.py measures the growth of the first two.
NEEDS = {
    "lexical": Needs(False, False, 4000, Growth(0, 0), Growth(3.8, 0.5)),
    "stylometric": Needs(True, False, 6000, Growth(0, 0), Growth(29.6, 15.8)),
    "finetuned": NETWORK._replace(using=Growth(4, 12)),
    "frozen": NETWORK._replace(using=Growth(25, 3)),
}
SHUFFLED = "ses-shuffled"
FOLDER = "analyses/{corpus}/probes/{attribute}"
TEXTS = f"{FOLDER}/texts.parquet"


def _check(corpus: CorpusPlan) -> None:
    names(corpus.settings["probes"]["families"], FAMILIES, "probes.families")
    if _frozen(corpus) != corpus.analysed:
        one_of(_frozen(corpus), analysable(corpus.planner), "probes.model")
    for attribute in corpus.attributes:
        if not re.fullmatch(r"\w[\w.-]*", attribute):
            raise IdiolectError(
                f"{attribute!r} in 'corpora.{corpus.name}.probed.attributes' should be a name of "
                "letters and digits, with '_' for a space."
            )


def _of_authors(corpus: CorpusPlan) -> list[Labels]:
    return [{"attribute": name} for name in ("ses", *corpus.attributes)]


def _attributes(corpus: CorpusPlan) -> list[Labels]:
    control = [{"attribute": SHUFFLED}] * corpus.settings["probed"]["shuffled_ses"]
    return [*_of_authors(corpus), *control, {"attribute": "domain"}]


def _families(corpus: CorpusPlan) -> list[Labels]:
    return [
        labels | {"family": name} | ({"model": _frozen(corpus)} if name == "frozen" else {})
        for labels in _attributes(corpus)
        for name in corpus.settings["probes"]["families"]
    ]


def _frozen(corpus: CorpusPlan) -> str:
    return corpus.or_analysed(corpus.settings["probes"]["model"])


def _grouping(corpus: CorpusPlan, attribute: str) -> Job:
    side = [corpus.attribute_values(attribute)]
    if attribute in ("ses", SHUFFLED, "domain"):  # the domain is probed on the SES groups
        side = [
            corpus.file("corpora/{corpus}/prices/{part}.parquet", part=part)
            for part in corpus.price_parts
        ]
    settings = corpus.settings["probed"] | {"attributes": None}
    return Job(
        {"corpus": corpus.texts, "splits": corpus.splits, "side": side},
        {"attribute": attribute, "settings": settings, "seed": corpus.seed("groups", attribute)},
    )


def _comparing(corpus: CorpusPlan, attribute: str) -> Job:
    job = _grouping(corpus, attribute)
    return Job({name: job.inputs[name] for name in ("corpus", "side")}, job.arguments)


def _probing(corpus: CorpusPlan, attribute: str, family: str) -> Job:
    folder, encoder = [], None
    if family == "frozen":
        folder = [corpus.model_folder(_frozen(corpus))]
    elif family == "finetuned":
        # Only what fine-tuning takes from the model, so that its other settings rerun no probe.
        pretrained = corpus.planner.encoder_of(corpus.analysed)
        assert pretrained.encoder is not None
        folder, encoder = [Path(pretrained.encoder.path)], pretrained.settings
    groups, settings = corpus.file(GROUPS.rows_file, attribute=attribute), corpus.settings["probes"]
    job = Job(
        {"groups": corpus.file(TEXTS, attribute=attribute), "folder": folder},
        {
            "family": family,
            "settings": settings | {"model": None, "families": []},  # these choose among the jobs
            "encoder": encoder,
            "seed": corpus.seed("probes", attribute),
        },
        [FAMILIES[family].function],
        NEEDS[family],
        lambda: sum(row.get("texts_used", 0) for row in rows_so_far(groups)),
        settings["seeds"],
    )
    return job.loading(corpus.planner.models[_frozen(corpus)]) if family == "frozen" else job


_table = partial(
    Table,
    rows=f"{FOLDER}/{{table}}.json",
    text_columns=["attribute", "group", "group_a", "group_b"],
)
GROUPS = _table("groups", "The test authors and texts in each probed group.", each=_attributes)
DOMAINS = _table("group_domains", each=_of_authors)
READABILITY = _table(
    "readability",
    "Median readability of two groups' texts, with Mann-Whitney tests on authors' means, "
    "Holm-corrected over the six measures (Table 12).",
    each=_of_authors,
)
DIFFERENCES = _table(
    "group_differences",
    "The words, marks and habits that each group uses most above the other authors. The effect is "
    "Cohen's d of the authors' rates. Its 95% intervals hold for all the features at once.",
    each=_of_authors,
    text_columns=["attribute", "group", "uses_more"],
)
PROBES = _table(
    "probes",
    "Macro-F1 in predicting a group from one text (Table 13). The split by author is the "
    "result; by text, an author can be on both sides; shuffled labels are the control. "
    f"{INTERVALS}",
    rows=f"{FOLDER}/{{family}}.json",
    each=_families,
    hidden_labels=["family"],
)
EXPERIMENT = Experiment(
    [GROUPS, PROBES, DIFFERENCES, READABILITY, DOMAINS],
    [
        Step(
            "build_groups",
            _grouping,
            [GROUPS, DOMAINS],
            {"output": TEXTS},
            f"{PACKAGE}.groups.build_groups",
            memory_mb=Request(8000, 4000),
        ),
        Step(
            "compare_groups",
            _comparing,
            [DIFFERENCES],
            function=f"{PACKAGE}.differences.group_differences",
            memory_mb=Request(8000, 4000),
        ),
        Step(
            "measure_readability",
            lambda corpus, attribute: Job({"groups": corpus.file(TEXTS, attribute=attribute)}),
            [READABILITY],
            function=f"{PACKAGE}.readability.readability_rows",
            minutes=Request(60),
        ),
        Step(
            "probe_groups",
            _probing,
            [PROBES],
            function=f"{PACKAGE}.trials.probe_groups",
            choices={"family": FAMILIES},
        ),
    ],
    [Plot("domains", "group_domains", "The domains in which each probed group writes (Figure 5).")],
    sections={"probed": Section(Probed), "probes": Section(Probes)},
    check=_check,
    uses_analysed_model=True,
    fine_tunes=True,
)


MOST_DOMAINS, MOST_GROUPS = 30, 4


def _shares(rows: pd.DataFrame) -> pd.DataFrame:
    """Domains by groups, in per cent of each group's texts, the commonest domain first."""
    counts = numbers(rows, "texts")
    if counts.empty:
        return counts
    table = counts.pivot(index="domain", columns="group", values="texts").fillna(0)
    domains = table.sum(axis=1).nlargest(MOST_DOMAINS).index
    return (100 * table / table.sum()).loc[domains, sorted(table.sum().nlargest(MOST_GROUPS).index)]


def _bars(axes: Axes, shares: pd.DataFrame) -> None:
    places, height = np.arange(len(shares)), 0.8 / shares.shape[1]
    for number, (group, hatch) in enumerate(zip(shares, cycle(["", "////", "....", "xxxx"]))):
        offsets = places - 0.4 + height * (number + 0.5)
        style = {"color": COLOURS[number], "hatch": hatch, "edgecolor": "white", "linewidth": 0}
        axes.barh(offsets, shares[group], height, label=group, **style)  # type: ignore[arg-type]
    axes.set_yticks(places, [domain.replace("_", " ") for domain in shares.index])
    axes.set(xlabel="Share of the group's texts (%)", ylim=(len(shares) - 0.5, -0.5))
    axes.legend(title="Group", loc="upper left", bbox_to_anchor=(1, 1))


def draw_domains(figure: Figure, rows: pd.DataFrame) -> None:
    attributes = [
        (name, counts, _shares(counts)) for name, counts in rows.groupby("attribute", sort=False)
    ]
    heights = [0.8 + (0.6 + 0.2 * len(shares) if len(shares) else 0) for *_, shares in attributes]
    figure.set_size_inches(5.5, sum(heights) + 0.3)
    panels = figure.subplots(len(heights), squeeze=False, height_ratios=heights).flat
    for axes, (name, counts, shares) in zip(panels, attributes, strict=True):
        axes.set_title(f"Domains by {'SES' if name == 'ses' else name}")
        if shares.empty:
            say(axes, counts["note"].iloc[0].rpartition("; ")[2])
        else:
            _bars(axes, shares)


def _probed(rows: Rows, classifier: str, split: str = "by author") -> Estimate:
    return Estimate.of(first_row(rows, classifier=classifier, split=split), "f1")


def _above_chance(rows: Rows, classifier: str) -> Estimate:
    """Chance is the better of shuffled labels and a guess. Macro-F1 is far below a guess for a
    probe that predicts one group throughout, as one with shuffled labels often does."""
    controls = _probed(rows, classifier, "shuffled"), _probed(rows, "random")
    return _probed(rows, classifier) - max(controls, key=lambda control: control.value)


def _ses(rows: Rows) -> Tests:
    gain = _above_chance(rows, "frozen")
    yield Test("F1 of the frozen model, less chance", gain), first_row(rows, classifier="frozen")


def _domain(rows: Rows) -> Tests:
    words, row = _probed(rows, "tfidf"), first_row(rows, classifier="frozen")
    yield Test("F1 of TF-IDF, less chance", _above_chance(rows, "tfidf")).required(), row
    yield Test("F1 of tfidf, less the frozen model's", words - _probed(rows, "frozen")), row
    for rival in ("stylometric", "finetuned"):
        try:
            gap = _probed(rows, rival) - _probed(rows, "frozen")
            learnt = _above_chance(rows, rival)
        except Absent:
            yield Lacking(f"the {rival} probe")
        else:
            # Losing to the frozen model says nothing if the rival is no better than chance.
            counts = learnt.low > 0
            yield Test(f"F1 of {rival}, less the frozen model's", gap, counts=counts), row
            yield from [] if counts else [Lacking(f"a {rival} probe that has learnt")]


def _differences(rows: Rows) -> Iterator[Finding]:
    for attribute, of_attribute in groupby(rows, lambda row: row["attribute"]):
        found, name = [*of_attribute], "socioeconomic status" if attribute == "ses" else attribute
        clear = [row for row in found if float(row["effect_low"]) > 0]
        parts = [
            f"“{group}” authors use more of {listed([*map(_feature, [*theirs][:3])])}"
            for group, theirs in groupby(clear, lambda row: row["group"])
        ]
        sentence = f"By {name}: {'; '.join(parts)}."
        if not clear:
            sentence = f"By {name}, no word, mark or habit differs by more than chance allows."
        bars = [
            Bar(
                f"{row['group']}: {_feature(row)}",
                Estimate.of(row, "effect"),
                faint=row not in clear,
            )
            for row in found
        ]
        measure = "How much more than the other authors, in standard deviations between authors"
        yield Finding(sentence, Chart(measure, bars, 0, "{:.1f}"), found[:1])


def _feature(row: dict[str, str]) -> str:
    feature = row["uses_more"]
    if row["kind"] == "mark" and (name := unicodedata.name(feature[-1], "")):
        return name.lower()  # a mark between quotation marks is hard to read
    return feature if row["kind"] == "habit" else f"“{feature}”"


FINDINGS = [Summary(HOW_GROUPS_DIFFER, "group_differences", _differences)]
CLAIMS = [
    Claim(
        "Socioeconomic status survives in the style model",
        ZHU_JURGENS,
        "On unseen authors, the frozen model predicts it better than it does shuffled labels, and "
        "better than a guess.",
        ("probes", "readability", "groups"),
        ("domains",),
        _ses,
        "ses",
        "add `probes` to `experiments`, on reviews whose products have `prices`",
        SHUFFLED,
    ),
    Claim(
        "The domain fades from the style model",
        ZHU_JURGENS,
        "The frozen model predicts the domain worse than the words, the stylometric features and "
        "the fine-tuned encoder do. So would a model that has learnt little, so read this beside "
        "the first claim.",
        ("probes",),
        (),
        _domain,
        "domain",
        "add `probes` to `experiments`, on a corpus with domains, such as forums",
    ),
]
