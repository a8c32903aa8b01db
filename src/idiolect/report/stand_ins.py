"""Why a result comes from a stand-in for a paper's experiment, and not from the experiment itself.

A smaller model or corpus can fail where the paper's would not, and the reverse, so a stand-in
neither supports nor contradicts a paper.
"""

from collections.abc import Collection, Iterator, Mapping
from pathlib import PurePath
from typing import Any

from idiolect.evaluation.rows import in_plain_words
from idiolect.report.claims import PERIFANOS, ZHU_JURGENS, Rows
from idiolect.report.findings import listed

PAPERS_ENCODERS = ("roberta-base", "bert-base-uncased")
FEWEST_PAIRS = 40_000  # a tenth of those on Reddit, the smaller of Zhu & Jurgens's two corpora
# Perifanos et al. ask for 500 tweets an author, which in their corpus is 3,000 words a half.
FEWEST_WORDS, FEWEST_AUTHORS = 3000, 100


def is_papers_model(recipe: str, settings: Mapping[str, Any]) -> bool:
    """Of those that a claim of Zhu & Jurgens is about. An encoder's folder counts by its name."""
    encoder = PurePath(settings.get("encoder", "")).name.rpartition("--")[2]
    return recipe == "lstm" or (recipe == "siamese" and encoder in PAPERS_ENCODERS)


def _of_style_models(rows: Rows, other_models: Collection[str]) -> Iterator[str]:
    model, pairs = rows[0].get("model"), rows[0].get("train_pairs")
    if model in other_models:
        yield f"{model} is not the paper's model"
    models_by_cut: dict[str, dict[str, None]] = {}
    for row in rows:
        name = row.get("model") or row.get("classifier", "the model")
        for cut in (note for note in row["note"].split("; ") if note.startswith("shrunken")):
            models_by_cut.setdefault(cut, {})[name] = None
    for cut, names in models_by_cut.items():
        yield f"{listed([*names])} {'are' if len(names) > 1 else 'is'} {in_plain_words(cut)}"
    if pairs and int(pairs) < FEWEST_PAIRS and model not in other_models:
        trained = f"{model or 'the model'} trained on {int(pairs):,} pairs"
        yield f"{trained}, and the paper's model on hundreds of thousands"


def _of_fingerprints(row: Mapping[str, str]) -> Iterator[str]:
    if (words := int(row.get("median_words") or FEWEST_WORDS)) < FEWEST_WORDS:
        yield f"a fingerprint has about {words:,} words, and the paper asks for {FEWEST_WORDS:,}"
    if (authors := int(row.get("authors") or FEWEST_AUTHORS)) < FEWEST_AUTHORS:
        yield f"there are {authors} authors to tell apart, and the paper has thousands"


def why_stand_in(paper: str, rows: Rows, other_models: Collection[str] = ()) -> list[str]:
    """`rows` are those behind a verdict, with that of the claim's own model first."""
    reasons = ["the data are simulated" for row in rows if "simulated data" in row["note"]]
    if paper == ZHU_JURGENS:
        reasons += _of_style_models(rows, other_models)
    elif paper == PERIFANOS:
        reasons += _of_fingerprints(rows[0])
    return list(dict.fromkeys(reasons))
