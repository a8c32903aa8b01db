"""How good the ratios are with a reference that fits a case, and with one that does not.

Each of the study's corpora is a register. The hedge against a misfit is fitted here, and each row
is judged with a hedge that has seen neither its reference's register nor its cases'.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import permutations
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import pandas as pd
import scipy

from idiolect.errors import Unsupported
from idiolect.evaluation.register import HEDGE, Hedge, is_plain_misfit
from idiolect.evaluation.rows import Row, not_run, training_behind
from idiolect.experiments.base import (
    CALIBRATED,
    CorpusPlan,
    Experiment,
    Job,
    Labels,
    Request,
    Step,
    Table,
)
from idiolect.experiments.cases import (
    FEWEST_CASES,
    Suspect,
    Writers,
    measured,
    read_writers,
    suspects,
    weighed,
)
from idiolect.experiments.transfer import Settings
from idiolect.forensic.evidence import Evidence
from idiolect.forensic.population import Population
from idiolect.forensic.reference import Reference
from idiolect.forensic.scorers import AnyMethod, TooSmall
from idiolect.methods.base import Hardware
from idiolect.methods.folder import read_description
from idiolect.methods.models import load_model, untrained_method

FITTING, ON_TOPIC, GENRES, FOREIGN = "fitting", "same topic", "two genres", "another register"
RIVALS, FOREIGN_AUTHORS = 3, 25
FOREIGN_SHARE = 0.4  # of the cases that the hedge is fitted to
DOUBT_WEIGHT = 0.3  # of also telling the foreign cases, so that its doubt is a probability


def _models(corpus: CorpusPlan) -> list[Labels]:
    return [{"model": name} for name in ("auto", corpus.casework) if name]


def _job(corpus: CorpusPlan, model: str) -> Job:
    corpora, planned = corpus.corpora, corpus.planner.models[model]
    inputs: dict[str, Any] = {
        "corpora": {name: other.texts for name, other in corpora.items()},
        "splits": {name: other.splits for name, other in corpora.items()},
    }
    arguments = {
        "simulated": any(other.simulated for other in corpora.values()),
        "settings": corpus.settings["transfer"],
        "seed": corpus.seed("registers"),
    }
    if not planned.method.needs_training:
        return Job(inputs, arguments, code=[*planned.code("comparer")], needs=planned.needs)
    return Job(inputs | {"folder": corpus.file(CALIBRATED, model=model)}, arguments).loading(
        planned
    )


_table = partial(Table, rows="analyses/{corpus}/{table}/{model}.json", each=_models)
TABLES = [
    _table(
        "registers",
        "Likelihood ratios with each corpus as the reference. Cllr is 1 for ratios that tell "
        "nothing, and a case with no ratio counts as a ratio of 1. The misleading trials are those "
        "of different authors with a ratio above 10.",
        text_columns=["reference"],
    ),
    _table("hedge", "The hedge against a misfit: as fitted to all these corpora, and as in use."),
]
EXPERIMENT = Experiment(
    TABLES,
    [Step("compare_registers", _job, TABLES, memory_mb=Request(8000), minutes=Request(120))],
    builds_on=["transfer"],
)


def _across_genres(writers: Writers, known_texts: int) -> Iterator[tuple[list[Suspect], Any]]:
    """For each two domains in which nearly all of the authors have enough texts."""
    counts = [Counter(document.domain for document in own) for own in writers.tested]
    able = Counter(name for own in counts for name in own if name and own[name] >= known_texts)
    for genres in permutations(sorted(name for name in able if able[name] > 0.8 * len(counts)), 2):
        both = [[[d for d in own if d.domain == g] for g in genres] for own in writers.tested]
        yield [Suspect(a[:known_texts], b[0]) for a, b in both if a and b], genres


def _cases(
    method: AnyMethod, registers: Mapping[str, Writers], known_texts: int
) -> Iterator[pd.DataFrame]:
    for name, writers in registers.items():
        with suppress(Unsupported, TooSmall):
            own, about = suspects(writers.tested, known_texts), {"reference": name, "cases": name}
            evidence = Evidence(Reference(method, Population.of_corpus(writers.others)))
            yield weighed(evidence, own, RIVALS).assign(kind=FITTING, **about)
            for found, genres in (across := [*_across_genres(writers, known_texts)]):
                yield weighed(evidence, found, RIVALS, genres=genres).assign(kind=GENRES, **about)
            if not across and writers.others["domain"].nunique() > 1:
                near = weighed(evidence, own, RIVALS, on_topic=True).assign(kind=ON_TOPIC, **about)
                yield from [near] * int(near["same"].sum() >= FEWEST_CASES)
            for other, theirs in registers.items():
                if other != name and len(theirs.tested) >= FEWEST_CASES:
                    foreign = suspects(theirs.tested[:FOREIGN_AUTHORS], known_texts)
                    yield weighed(evidence, foreign, 2).assign(
                        kind=FOREIGN, reference=name, cases=other
                    )


def fit_hedge(cases: pd.DataFrame) -> Hedge:
    """Every reference weighs the same, and so do its same- and different-author cases."""
    cases = cases[cases["kind"].isin([FITTING, FOREIGN])].dropna(subset="misfit")
    foreign, signs = (cases["kind"] == FOREIGN).to_numpy(), np.where(cases["same"], 1, -1)
    if len(set(foreign)) < 2:
        raise Unsupported("a hedge needs cases of two registers besides those that it is judged on")
    sizes = cases.groupby(["reference", "kind", "same"])["same"].transform("size").to_numpy()
    weights = np.where(foreign, FOREIGN_SHARE, 1 - FOREIGN_SHARE) / sizes
    llr, misfit, belonging = cases[["if_fitting", "misfit", "belonging"]].to_numpy().T

    def cost(values: Any) -> float:
        hedge = Hedge(*values)
        odds = np.where(foreign, 1, -1) * (hedge.misfit_slope * misfit + hedge.misfit_offset)
        costs = np.logaddexp(0, -signs * hedge(llr, misfit, belonging))
        return float(np.average(costs + DOUBT_WEIGHT * np.logaddexp(0, -odds), weights=weights))

    return Hedge(*scipy.optimize.minimize(cost, [1, -1, 1, 0], method="L-BFGS-B").x.tolist())


def held_out(cases: pd.DataFrame) -> pd.DataFrame:
    """With the ratios of a hedge that was fitted to the other registers alone."""
    parts = []
    for names, some in cases.groupby(["reference", "cases"], sort=False):
        hedge = fit_hedge(cases[~cases[["reference", "cases"]].isin(names).any(axis=1)])
        fit = some["misfit"].to_numpy(), some["belonging"].to_numpy()
        llr = np.clip(hedge(some["if_fitting"], *fit), -some["bound"], some["bound"])
        parts.append(
            some.assign(llr=np.where(some["llr"].isna() | is_plain_misfit(*fit), np.nan, llr))
        )
    return pd.concat(parts)


def _rows(cases: pd.DataFrame) -> Iterator[Row]:
    for kind, of_kind in cases.groupby("kind", sort=False):
        each = {name: measured(some) for name, some in of_kind.groupby("reference", sort=False)}
        table = pd.DataFrame(each.values())
        mean = table.mean().to_dict() | table[["case_authors", "trials"]].sum().to_dict()
        yield from (
            {"kind": kind, "reference": n} | row for n, row in {"mean": mean, **each}.items()
        )


def compare_registers(
    corpora: Mapping[str, Path],
    splits: Mapping[str, Path],
    simulated: bool,
    settings: Settings,
    seed: int,
    hardware: Hardware,
    folder: Path | None = None,
) -> dict[str, list[Row]]:
    remark = "simulated cases" if simulated else None
    about = training_behind(read_description(folder), remark) if folder else {"note": remark}
    try:
        method = load_model(folder, hardware) if folder else untrained_method("auto")
        registers = {
            name: read_writers(corpus, splits[name], settings, Random(f"{seed}{name}"))
            for name, corpus in corpora.items()
        }
        if not (found := [*_cases(method, registers, settings["known_texts"])]):
            raise Unsupported("no corpus has the authors for a reference and for cases")
        cases = pd.concat(found, ignore_index=True)
        hedges = {"fitted": fit_hedge(cases), "in use": HEDGE}
        return {
            "registers": [row | about for row in _rows(held_out(cases))],
            "hedge": [{"hedge": name} | hedge._asdict() | about for name, hedge in hedges.items()],
        }
    except Unsupported as reason:
        return {table.name: [{"note": not_run(reason)}] for table in TABLES}
