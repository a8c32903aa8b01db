"""Cases with a known answer from a study's corpus, and how good their ratios are."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from idiolect.corpus.words import count_words, first_words
from idiolect.errors import Unsupported
from idiolect.evaluation.calibration import HIGH_LLR, cllr, cllr_min
from idiolect.evaluation.rows import Row
from idiolect.forensic.evidence import Case, Evidence
from idiolect.forensic.population import Document, documents_by_author
from idiolect.frames import read_frame
from idiolect.text.editions import without_edition

if TYPE_CHECKING:
    from idiolect.experiments.transfer import Settings

FEWEST_CASES, DOCUMENTS_READ = 8, 32


class Suspect(NamedTuple):
    known: list[Document]
    questioned: Document


class Writers(NamedTuple):
    """A corpus's test authors, who give cases, and its other authors, who give a reference."""

    tested: list[list[Document]]
    others: pd.DataFrame


def read_writers(corpus: Path, splits: Path, settings: Settings, random: Random) -> Writers:
    """Only if too few authors have all the known texts does an author with fewer take part."""
    authors, found = read_frame(splits), []
    for tested, count in (True, settings["case_authors"]), (False, settings["reference_authors"]):
        names = sorted(authors["author"][(authors["split"] == "test") == tested])
        chosen = random.sample(names, min(len(names), 20 * count))
        by_author = documents_by_author(
            read_frame(corpus, filters=[("author", "in", chosen or [""])])
        )
        written = [
            [d for d in by_author.get(name, []) if count_words(d.text) >= settings["min_words"]]
            for name in chosen
        ]
        able = [own for own in written if len(own) > settings["known_texts"]]
        able = (
            able if len(able) >= min(count, len(names)) / 4 else [w for w in written if len(w) > 1]
        )
        found.append([_shortened(own, settings["max_words"], random) for own in able[:count]])
    rows = [(number, *document[:2]) for number, own in enumerate(found[1]) for document in own]
    return Writers(found[0], pd.DataFrame(rows, columns=["author", "text", "domain"]))


def _shortened(documents: list[Document], words: int, random: Random) -> list[Document]:
    some = random.sample(documents, min(DOCUMENTS_READ, len(documents)))
    return [d._replace(text=without_edition(first_words(d.text, words))) for d in some]


def suspects(writers: Sequence[Sequence[Document]], known_texts: int) -> list[Suspect]:
    if len(writers) < FEWEST_CASES:
        raise Unsupported(
            f"{len(writers)} test authors have the texts for a case, of {FEWEST_CASES} needed"
        )
    return [Suspect([*own[1 : 1 + known_texts]], own[0]) for own in writers]


def weighed(
    evidence: Evidence,
    found: Sequence[Suspect],
    rivals: int,
    on_topic: bool = False,
    genres: tuple[str | None, str | None] = (None, None),
) -> pd.DataFrame:
    """Each questioned text against its author and some others, who write in its domain if
    `on_topic`. A case that gets no ratio has no `llr`."""
    pairs = []
    for own, (_, asked) in enumerate(found):
        others = [n % len(found) for n in range(own + 1, own + len(found))]
        if on_topic:
            others = [n for n in others if asked.domain in {d.domain for d in found[n].known}]
        pairs += [(known, own) for known in [own, *others[:rivals]] if others]
    cases = [
        Case([d.text for d in found[known].known], [found[own].questioned.text], genres)
        for known, own in pairs
    ]
    rows = [
        (known == own, w.llr, w.if_fitting, *(w.fit or [None] * 2), w.basis and w.basis.bound)
        for (known, own), w in zip(pairs, evidence.weigh(cases), strict=True)
    ]
    columns = ["same", "llr", "if_fitting", "misfit", "belonging", "bound"]
    return pd.DataFrame(rows, columns=columns, dtype=float).astype({"same": bool})


def measured(cases: pd.DataFrame) -> Row:
    """No ratio counts as a ratio of 1."""
    same, llr = cases["same"].to_numpy(), cases["llr"].fillna(0).to_numpy()
    return {
        "auc": roc_auc_score(same, llr),
        "cllr": cllr(same, llr),
        "cllr_min": cllr_min(same, llr),
        "misleading": np.mean(llr[~same] > HIGH_LLR + 1e-9),
        "no_ratio": cases["llr"].isna().mean(),
        "case_authors": int(same.sum()),
        "trials": len(cases),
    }
