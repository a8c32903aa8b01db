"""What else a text tells of its author, such as SES: Tables 12 and 13, and Figure 5."""

from __future__ import annotations

import re
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple, TypedDict

import numpy as np
import pandas as pd

from idiolect.config.checks import names, one_of
from idiolect.config.schema import Amount, Number, Positive, Several, Share, Text, Texts
from idiolect.corpus.columns import column_key
from idiolect.corpus.formats.registry import FORMATS
from idiolect.errors import IdiolectError
from idiolect.experiments.base import (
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
from idiolect.experiments.probes.conclusions import CLAIMS as CLAIMS
from idiolect.experiments.probes.conclusions import FINDINGS as FINDINGS
from idiolect.methods.base import NETWORK, Growth, Needs
from idiolect.report.figures import COLOURS, numbers, say
from idiolect.report.findings import listed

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
    controlled: str | None = None  # the one that also reads each text without its content words
    slow: bool = False  # so that it gets no more splits than `probes.seeds`


PACKAGE = "idiolect.experiments.probes"
FAMILIES = {
    "lexical": Family(f"{PACKAGE}.linear.lexical", ["random", "tfidf"], "tfidf"),
    "stylometric": Family(f"{PACKAGE}.linear.stylometric", ["stylometric"]),
    "finetuned": Family(f"{PACKAGE}.neural.finetuned", ["finetuned"], slow=True),
    "frozen": Family(f"{PACKAGE}.neural.frozen", ["frozen", "embedding"], "frozen"),
}
# The seconds are for one seed. benchmarks/job_sizes.py measures the growth of the first two.
NEEDS = {
    "lexical": Needs(False, False, 4000, Growth(0, 0), Growth(3.8, 0.5)),
    "stylometric": Needs(True, False, 6000, Growth(0, 0), Growth(29.6, 15.8)),
    "finetuned": NETWORK._replace(using=Growth(4, 12)),
    "frozen": NETWORK._replace(using=Growth(25, 3)),
}
SHUFFLED = "ses-shuffled"
NO_PRICES = (
    "the corpus has no prices. For a table, name its columns with --item-column and "
    "--price-column, or `columns.item` and `columns.price` in a study"
)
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
    if "probes" in corpus.experiments:
        _require_source(corpus)
        if "frozen" in corpus.settings["probes"]["families"]:
            corpus.with_seeds(_frozen(corpus))  # the rules know only the models planned by now


def _require_source(corpus: CorpusPlan) -> None:
    """Of what the study names to probe."""
    key, settings = f"corpora.{corpus.name}.probed", corpus.settings["probed"]
    named = {*(settings["attributes"] or ()), *([SHUFFLED] if settings["shuffled_ses"] else ())}
    if named & {"ses", SHUFFLED} and not corpus.price_parts:
        raise IdiolectError(f"'{key}' asks for SES, but {NO_PRICES}.")
    if "domain" in named and not _has_domains(corpus):
        raise IdiolectError(f"'{key}' asks for the domain, but the corpus has none.")
    entry = FORMATS[corpus.source_format]
    if entry.other_attributes is not None:
        known = [*entry.attributes, *entry.other_attributes]
        if unknown := [name for name in corpus.attributes if column_key(name) not in known]:
            raise IdiolectError(
                f"'{key}.attributes' names '{unknown[0]}', but the {corpus.source_format} format "
                f"gives {'only ' + listed(known) if known else 'no attribute'} of its authors."
            )


def _has_domains(corpus: CorpusPlan) -> bool:
    entry = FORMATS[corpus.source_format]
    unread = "columns" in entry.options and not corpus.settings["columns"]["domain"]
    return entry.domains and not unread


def _skipped(corpus: CorpusPlan) -> dict[str, str]:
    has_columns = "columns" in FORMATS[corpus.source_format].options
    why = NO_PRICES if has_columns else "the corpus has no prices, from which to estimate status"
    skipped = {} if corpus.price_parts else {"probing ses": why}
    return skipped | ({} if _has_domains(corpus) else {"probing domain": "the corpus has none"})


def _of_authors(corpus: CorpusPlan) -> list[Labels]:
    ses = ["ses"] if corpus.price_parts else []
    return [{"attribute": name} for name in (*ses, *corpus.attributes)]


def probed(corpus: CorpusPlan) -> list[Labels]:
    control = [{"attribute": SHUFFLED}] * corpus.settings["probed"]["shuffled_ses"]
    return [*_of_authors(corpus), *control, *[{"attribute": "domain"}] * _has_domains(corpus)]


def _families(corpus: CorpusPlan) -> list[Labels]:
    return [
        labels | {"family": name} | ({"model": _frozen(corpus)} if name == "frozen" else {})
        for labels in probed(corpus)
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
        folder = [*map(corpus.model_folder, corpus.with_seeds(_frozen(corpus)))]
    elif family == "finetuned":
        # Only what fine-tuning takes from the model, so that its other settings rerun no probe.
        pretrained = corpus.planner.encoder_of(corpus.analysed)
        assert pretrained.encoder is not None
        folder, encoder = [Path(pretrained.encoder.path)], pretrained.settings
    groups, settings = corpus.file(GROUPS.rows_file, attribute=attribute), corpus.settings["probes"]
    controlled = attribute != "domain" and FAMILIES[family].controlled  # a domain is a topic
    job = Job(
        {"groups": corpus.file(TEXTS, attribute=attribute), "folder": folder},
        {
            "family": family,
            "settings": settings | {"model": None, "families": []},  # these choose among the jobs
            "encoder": encoder,
            "function_words": corpus.planner.function_words if controlled else [],
            "seed": corpus.seed("probes", attribute),
        },
        [FAMILIES[family].function],
        NEEDS[family],
        lambda: sum(row.get("texts_used", 0) for row in rows_so_far(groups)),
        settings["seeds"] * (3 if controlled else 1),
    )
    return job.loading(corpus.planner.models[_frozen(corpus)]) if family == "frozen" else job


_table = partial(
    Table,
    rows=f"{FOLDER}/{{table}}.json",
    text_columns=["attribute", "group", "group_a", "group_b"],
)
GROUPS = _table("groups", "The test authors and texts in each probed group.", each=probed)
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
    "result; by author and item, no reviewed item is on both sides either; by text, an author can "
    "be on both sides; shuffled labels are the control. A classifier that ends in -function reads "
    "the function words alone, and one that ends in -masked reads the text with its content words "
    "masked. Intervals are 95%, over authors and splits.",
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
    skipped=_skipped,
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
