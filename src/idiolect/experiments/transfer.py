"""Whether the casework model's ratios hold on the study's other corpora, with a reference and
without."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Any, TypedDict

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from idiolect.config.schema import Positive, Several
from idiolect.corpus.words import count_words
from idiolect.errors import Unsupported
from idiolect.evaluation.calibration import (
    HIGH_LLR,
    Calibration,
    Pairs,
    Truth,
    Values,
    cllr,
    cllr_min,
    read_calibration,
)
from idiolect.evaluation.rows import Row, not_run, training_behind
from idiolect.evaluation.sides import Side
from idiolect.experiments.base import (
    CALIBRATED,
    CorpusPlan,
    Experiment,
    Job,
    Labels,
    Plot,
    Request,
    Section,
    Step,
    Table,
)
from idiolect.forensic.population import Population
from idiolect.forensic.reference import Reference, TooSmall
from idiolect.frames import read_frame
from idiolect.methods.base import Hardware
from idiolect.methods.folder import read_description
from idiolect.methods.models import load_model
from idiolect.report.figures import COLOURS, numbers, say
from idiolect.text.normalisation import without_layout

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Settings(TypedDict):
    reference_authors: Several
    case_authors: Several
    known_texts: Positive
    min_words: Positive
    max_words: Positive


def _models(corpus: CorpusPlan) -> list[Labels]:
    return [{"model": model}] if (model := corpus.casework) else []


def _job(corpus: CorpusPlan, model: str) -> Job:
    others = {name: other for name, other in corpus.corpora.items() if name != corpus.name}
    simulated = [name for name, other in others.items() if other.simulated]
    return Job(
        {
            "folder": corpus.file(CALIBRATED, model=model),
            "corpora": {name: other.texts for name, other in others.items()},
            "splits": {name: other.splits for name, other in others.items()},
        },
        {
            "simulated": simulated,
            "settings": corpus.settings["transfer"],
            "seed": corpus.seed("transfer"),
        },
    ).loading(corpus.planner.models[model])


TABLE = Table(
    "transfer",
    "Likelihood ratios on the test authors of another corpus, by the model's own calibration and "
    "on a reference of that corpus's other authors. Cllr is 1 for ratios that tell nothing. The "
    "misleading trials are those of different authors with a ratio above 10.",
    rows="analyses/{corpus}/transfer/{model}.json",
    each=_models,
    text_columns=["tested_on"],
)
EXPERIMENT = Experiment(
    [TABLE],
    [Step("transfer_model", _job, [TABLE], memory_mb=Request(8000), minutes=Request(60))],
    [Plot("transfer", "transfer", "Cllr on other corpora, without a reference and with one.")],
    sections={"transfer": Section(Settings)},
    builds_on=["calibration"],
)
OTHERS_A_CASE, FEWEST_CASES = 10, 10
AUTHORS_READ = 20  # times those needed, of whom enough have the texts for a case


def _sample(corpus: Path, authors: pd.Series, count: int, random: Random) -> pd.DataFrame:
    """The texts of so many of these authors, who come in random order."""
    chosen = random.sample(sorted(authors), min(count, len(authors)))
    texts = read_frame(corpus, filters=[("author", "in", chosen or [""])])
    texts["text"] = texts["text"].map(without_layout)
    turns = {author: turn for turn, author in enumerate(chosen)}
    return texts.sort_values("author", key=lambda names: names.map(turns), kind="stable")


def draw_cases(texts: pd.DataFrame, settings: Settings, random: Random) -> tuple[list[Side], Pairs]:
    """Each author's known and questioned side, and the pairs: her own first, then with others'.

    Only if too few authors have all the known texts does an author with fewer take part.
    """
    fitting = texts[
        texts["text"].map(count_words).between(settings["min_words"], settings["max_words"])
    ]
    contexts = fitting["thread"].fillna(fitting["document"]).fillna(fitting["text_id"].astype(str))
    apart = fitting.assign(context=contexts).drop_duplicates(["author", "context"])
    written = [list(group) for _, group in apart.groupby("author", sort=False)["text"]]
    wanted = 1 + settings["known_texts"]
    able = [found for found in written if len(found) >= wanted]
    if len(able) < settings["case_authors"] / 3:
        able = [found for found in written if len(found) > 1]
    if len(able) < FEWEST_CASES:
        raise Unsupported(
            f"{len(able)} test authors have the texts for a case, of {FEWEST_CASES} needed"
        )
    drawn = [
        random.sample(found, min(wanted, len(found))) for found in able[: settings["case_authors"]]
    ]
    authors, steps = np.arange(len(drawn)), range(min(len(drawn), 1 + OTHERS_A_CASE))
    pairs = np.vstack([np.stack([2 * authors, 2 * np.roll(authors, n) + 1], axis=1) for n in steps])
    return [side for found in drawn for side in (found[1:], found[:1])], pairs


def _by_calibration(
    model: Any, calibration: Calibration, sides: list[Side], pairs: Pairs
) -> tuple[Values, Truth]:
    scores, llr = calibration.weigh(model, sides, pairs)
    unlike = ~np.array([*map(calibration.familiarity.knows, sides)])[pairs].all(axis=1)
    return calibration.line.bounded(llr), unlike | calibration.in_doubt(
        model, sides, pairs, scores, llr
    )


def _on_reference(reference: Reference, sides: list[Side], pairs: Pairs) -> tuple[Values, Truth]:
    copies, llr, unlike = [*map(reference.population.holding_copies, sides)], [], []
    for a, b in pairs:
        scale = reference.for_shapes(sides[a], sides[b], copies[a] | copies[b])
        llr.append(
            scale.bounded(scale.unbounded(scale.scores([sides[a]], [sides[b]], keep=True)[0]))
        )
        unlike.append(scale.is_foreign(sides[a], sides[b]))
    return np.array(llr), np.array(unlike)


def _measured(pairs: Pairs, llr: Values, unlike: Truth) -> Row:
    same, high = pairs[:, 0] + 1 == pairs[:, 1], llr > HIGH_LLR
    return {
        "auc": roc_auc_score(same, llr),
        "cllr": cllr(same, llr),
        "cllr_min": cllr_min(same, llr),
        "misleading": high[~same].mean(),
        "misleading_unwarned": (high & ~unlike)[~same].mean(),
        "not_graded": unlike.mean(),
        "case_authors": int(same.sum()),
        "trials": len(pairs),
    }


def _rows(
    model: Any,
    calibration: Calibration,
    corpus: Path,
    splits: Path,
    settings: Settings,
    random: Random,
) -> Iterator[Row]:
    authors = read_frame(splits)
    tested, others = (
        authors["author"][(authors["split"] == "test") == held] for held in (True, False)
    )
    sides, pairs = draw_cases(
        _sample(corpus, tested, AUTHORS_READ * settings["case_authors"], random), settings, random
    )
    yield {"reference_authors": 0} | _measured(
        pairs, *_by_calibration(model, calibration, sides, pairs)
    )
    population = Population.of_corpus(
        _sample(corpus, others, settings["reference_authors"], random)
    )
    weighed = _on_reference(Reference(model, population), sides, pairs)
    yield {"reference_authors": len(population.members)} | _measured(pairs, *weighed)


def transfer_model(
    folder: Path,
    corpora: Mapping[str, Path],
    splits: Mapping[str, Path],
    simulated: list[str],
    settings: Settings,
    seed: int,
    hardware: Hardware,
) -> list[Row]:
    description, calibration, rows = read_description(folder), read_calibration(folder), []
    if not calibration or not corpora:
        reason = description.facts.get("uncalibrated", "the study has no other corpus")
        return [training_behind(description, not_run(reason))]
    model = load_model(folder, hardware)
    for name, corpus in corpora.items():
        remark = "simulated cases" if name in simulated else None
        try:
            for row in _rows(
                model, calibration, corpus, splits[name], settings, Random(f"{seed}{name}")
            ):
                rows.append({"tested_on": name} | row | training_behind(description, remark))
        except (Unsupported, TooSmall) as reason:
            rows.append({"tested_on": name} | training_behind(description, remark, not_run(reason)))
    return rows


def draw_transfer(figure: Figure, rows: pd.DataFrame) -> None:
    figure.set_size_inches(5.5, 3.6)
    axes, measured = figure.subplots(), numbers(rows, "cllr", "cllr_min", "reference_authors")
    if measured.empty:
        say(axes, rows["note"].iloc[0].rpartition("; ")[2])
        return
    corpora = list(measured["tested_on"].unique())
    for referenced, bars in measured.groupby(measured["reference_authors"] > 0):
        places = bars["tested_on"].map(corpora.index) + (0.2 if referenced else -0.2)
        label, hatch = ("with a reference", "") if referenced else ("without", "////")
        axes.bar(
            places,
            bars["cllr"],
            0.38,
            color=COLOURS[not referenced],
            hatch=hatch,
            edgecolor="white",
            label=label,
        )
    axes.axhline(1, color="0.4", linestyle=":", label="telling nothing")
    simulated = set(measured["tested_on"][measured["note"].str.contains("simulated cases")])
    labels = [f"{name}\n(SIMULATED DATA)" if name in simulated else name for name in corpora]
    axes.set_xticks(range(len(corpora)), labels)
    axes.set(xlabel="Tested on", ylabel="Cllr (lower is better)", xlim=(-0.8, len(corpora) - 0.2))
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
