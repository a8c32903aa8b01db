"""Which tables and figures a study has, and which jobs' files they are made from."""

import csv
from collections.abc import Iterable, Iterator
from itertools import chain, product
from pathlib import Path
from typing import Any

from idiolect.report.captions import CAPTIONS
from idiolect.workflow.plan import Corpus, Study
from idiolect.workflow.requests import FAMILIES

SCORE_TABLES = (
    *("verification", "ordering", "word_classes", "tokenizers"),
    *("partitions", "hyperparameters", "errors"),
)
# The table that holds each figure's points.
FIGURE_SOURCES = {
    "compositionality": "shift_points",
    "joint": "author_scores",
    "joint_by_model": "author_scores",
    "distributions": "author_scores",
    "domains": "group_domains",
    "split_half": "split_half",
    "stability": "stability",
    "sociolects": "sociolect_points",
    "tippett": "calibration_points",
    "reliability": "calibration_points",
}
# Too long to read, so they come as CSV alone.
DATA_TABLES = (
    "shift_points",
    "author_scores",
    "group_domains",
    "sociolect_points",
    "neighbours",
    "calibration_points",
)
CALIBRATION_TABLES = ("calibration", "calibration_points")
SOCIOLECT_TABLES = ("sociolects", "sociolect_agreement", "sociolect_points")
INFLUENCE_TABLES = ("influence", "doppelgangers", "neighbours")
IDIOLECT_TABLES = (
    *("idiolects", "distinctive_texts", "model_agreement", "consistent_authors"),
    "author_scores",
)
ANALOGY_TABLES = ("style_shifts", "graded_shifts", "shift_points")
TABLE_FORMS, FIGURE_FORMS = ("csv", "md", "tex"), ("png", "pdf")
Labels = dict[str, str]


def _fingerprint_files(name: str, corpus: Corpus) -> Iterator[tuple[str, Labels, str]]:
    measured, mapped = corpus.methods.measured, corpus.methods.mapped
    experiments = {
        "split_half": (measured, ["split_half"]),
        "stability": (measured, ["stability"]),
        "sociolects": (mapped, SOCIOLECT_TABLES),
        "influence": (mapped, INFLUENCE_TABLES),
    }
    chosen = [own for key, own in experiments.items() if key in corpus.experiments.names]
    if chosen:
        yield "population", {}, f"fingerprints/{name}/population"
    for methods, tables in chosen:
        for method, table in product(methods, tables):
            yield table, {"method": method}, f"fingerprints/{name}/{method}/{table}"


def _files(name: str, corpus: Corpus) -> Iterator[tuple[str, Labels, str]]:
    for table in ("funnel", "pairs", "audit"):
        yield table, {}, f"corpora/{name}/{table}"
    for part in corpus.prices:
        yield "prices", {}, f"corpora/{name}/prices/{part}"
    experiments, folder = corpus.experiments, f"analyses/{name}"
    for table in IDIOLECT_TABLES if "idiolects" in experiments.names else ():
        yield table, {}, f"{folder}/{table}"
    for table in ANALOGY_TABLES if "analogies" in experiments.names else ():
        yield table, {"model": experiments.model}, f"{folder}/{table}"
    for model in experiments.calibrated if "calibration" in experiments.names else ():
        yield from (
            (own, {"model": model}, f"{folder}/{own}/{model}") for own in CALIBRATION_TABLES
        )
    for attribute in corpus.attributes if "probes" in experiments.names else ():
        labels, own = {"attribute": attribute}, f"{folder}/probes/{attribute}"
        yield "groups", labels, f"{own}/groups"
        yield from (("probes", labels, f"{own}/{family}") for family in FAMILIES)
        if attribute != "domain":
            yield "readability", labels, f"{own}/readability"
            yield "group_domains", labels, f"{own}/group_domains"


def row_files(study: Study) -> dict[str, list[tuple[Labels, str]]]:
    """For each table that gathers rows: the files that hold them, and the labels they lack."""
    files: dict[str, list[tuple[Labels, str]]] = {}
    for name, corpus in study.corpora.items():
        for table, labels, stem in chain(_files(name, corpus), _fingerprint_files(name, corpus)):
            files.setdefault(table, []).append(({"corpus": name} | labels, f"{stem}.json"))
    return files


def remove_leftovers(results: Path, current: Iterable[str]) -> list[Path]:
    """Deletes the tables and figures that the study no longer has. Other files stay."""
    made = [
        *(f"tables/{name}.{form}" for name in (*CAPTIONS, *DATA_TABLES) for form in TABLE_FORMS),
        *(f"figures/*/{name}.{form}" for name in FIGURE_SOURCES for form in FIGURE_FORMS),
    ]
    found = {path for pattern in made for path in results.glob(pattern)}
    leftovers = sorted(found - set(map(Path, current)))
    for path in leftovers:
        path.unlink()
        if not any(path.parent.iterdir()):
            path.parent.rmdir()
    return leftovers


def read_published(path: Path) -> dict[str, list[Labels]]:
    """The lines of published.csv by table, so that editing one redraws only its own."""
    by_table: dict[str, list[Labels]] = {}
    with path.open(encoding="utf-8-sig", newline="") as file:
        for line in csv.DictReader(file):
            by_table.setdefault(line["table"], []).append(line)
    return by_table


def corpus_labels(study: Study, names: list[str]) -> dict[str, dict[str, Any]]:
    """Whether each corpus is simulated, which of the paper's is nearest, and if it is that one."""
    labels = {}
    for name in names:
        corpus = study.corpora[name]
        nearest = "reddit" if corpus.markup == "reddit" else "amazon"
        same = study.name == "paper" and name == nearest and not corpus.simulated
        labels[name] = {"simulated": corpus.simulated, "nearest": nearest, "same": same}
    return labels
