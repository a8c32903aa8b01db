"""The authors and the fingerprints that the experiments of Perifanos et al. (2019) share."""

from __future__ import annotations

from typing import Any, Literal, NamedTuple, TypedDict

from idiolect.config.checks import names, one_of
from idiolect.config.schema import Positive, Several, Text, Texts
from idiolect.experiments.base import (
    CorpusPlan,
    Experiment,
    Job,
    Labels,
    Request,
    Section,
    Step,
    Table,
)
from idiolect.report.claims import Estimate, Headline, Rows, Test, Tests, first_row, was_run
from idiolect.report.findings import Bar, Chart


class Choice(TypedDict):
    methods: Texts
    mapped: Texts
    fused_encoder: Text
    top_k: Positive


class Population(TypedDict):
    min_texts: Several
    max_authors: Several
    reported_authors: Several
    held_out: Literal["test", "dev"]


class AuthorVectors(TypedDict):
    dimension: Several
    epochs: Positive
    window: Positive
    min_count: Positive
    workers: Positive


class Method(NamedTuple):
    function: str
    fitted: bool = False  # to the corpus, with the `author_vectors` settings
    encoder: str | None = None


PACKAGE = "idiolect.fingerprints"
FITTED = {"pv-dm": "paragraph", "pv-dbow": "paragraph", "glove": "glove"}
FOLDER = "fingerprints/{corpus}"
TEXTS, AUTHORS = f"{FOLDER}/texts.parquet", f"{FOLDER}/authors.parquet"
EMBEDDINGS = f"{FOLDER}/embeddings/{{model}}.parquet"
FINGERPRINTS = f"{FOLDER}/{{method}}/fingerprints.parquet"
ROWS = f"{FOLDER}/{{method}}/{{table}}.json"
WILSON = "Intervals are Wilson's, at 95%, over authors."
PUBLISHED = "Published figures are those of Perifanos, Florou & Goutsos (2019), on Greek tweets."


def _methods(corpus: CorpusPlan) -> dict[str, Method]:
    encoders = [*corpus.embedders, *corpus.planner.removed]
    key = f"corpora.{corpus.name}.fingerprints.fused_encoder"
    fused_with = one_of(corpus.settings["fingerprints"]["fused_encoder"], encoders, key)
    return {
        **{
            name: Method(f"{PACKAGE}.fitted.{kind}_fingerprints", fitted=True)
            for name, kind in FITTED.items()
        },
        "tfidf": Method(f"{PACKAGE}.methods.tfidf_fingerprints"),
        "fused": Method(f"{PACKAGE}.methods.fused_fingerprints", encoder=fused_with),
        **{
            f"mean-{name}": Method(f"{PACKAGE}.methods.mean_fingerprints", encoder=name)
            for name in encoders
        },
    }


def _chosen(corpus: CorpusPlan, setting: str, *joining: str) -> list[Labels]:
    """A method whose encoder was removed from the study leaves with it."""
    known, key = _methods(corpus), f"corpora.{corpus.name}.fingerprints.{setting}"
    listed = names([*corpus.settings["fingerprints"][setting], *joining], known, key)
    return [
        {"method": name} for name in listed if known[name].encoder not in corpus.planner.removed
    ]


def measured(corpus: CorpusPlan) -> list[Labels]:
    """The methods of `split_half` and `stability`."""
    joining = (f"mean-{name}" for name in corpus.users_models if name in corpus.embedders)
    return _chosen(corpus, "methods", *joining)


def mapped(corpus: CorpusPlan) -> list[Labels]:
    """The methods of `sociolects` and `influence`."""
    return _chosen(corpus, "mapped")


def fingerprinting(corpus: CorpusPlan, method: str, **arguments: Any) -> Job:
    """A job that makes fingerprints. Its function takes `texts, authors, encoder, method`."""
    function, fitted, model = _methods(corpus)[method]
    settings = corpus.settings["author_vectors"] if fitted else None
    encoder = [corpus.model_folder(model), corpus.file(EMBEDDINGS, model=model)] if model else []
    planned = {
        "function": function,
        "name": method,
        "settings": settings,
        "seed": corpus.seed("fingerprints", method),
        "seeds": corpus.settings["several_seeds"]["seeds"] if method == "pv-dm" else 1,
    }
    return Job(
        {"texts": corpus.file(TEXTS), "authors": corpus.file(AUTHORS), "encoder": encoder},
        {"method": planned, **arguments},
        [function],
        threads=settings["workers"] if settings else 1,
    )


def finds_authors(bound: float, rows: Rows) -> Tests:
    papers = first_row(rows, method="pv-dm")
    fused = [row for row in rows if row["method"] == "fused"][:1]
    for row in [papers, *(row for row in fused if was_run(row))]:
        top_1 = Estimate.of(row, "top_1")
        label = f"share found by {row['method']}, among {row['authors']} authors"
        yield Test(label, top_1, bound, counts=row is papers), row
    yield Headline([Estimate.of(papers, "top_1").value])


def best_fingerprint(rows: Rows) -> tuple[dict[str, str], Estimate]:
    best = max(rows, key=lambda row: float(row["top_1"]))
    return best, Estimate.of(best, "top_1")


def shares_found(bars: list[Bar], best: dict[str, str]) -> Chart:
    return Chart(
        "Share of searches that find the right author", bars, float(best["chance"]), "{:.0%}"
    )


def _selecting(corpus: CorpusPlan) -> Job:
    return Job(
        {"cleaned": corpus.file("corpora/{corpus}/cleaned.parquet"), "splits": corpus.splits},
        {"settings": corpus.settings["population"], "seed": corpus.seed("population")},
        threads=8,
    )


def _embedding(corpus: CorpusPlan, model: str) -> Job:
    inputs = {"folder": corpus.model_folder(model), "texts": corpus.file(TEXTS)}
    return Job(inputs).loading(corpus.planner.models[model])


TABLE = Table(
    "population",
    "Texts and authors left for the fingerprints after each step.",
    rows=f"{FOLDER}/population.json",
)
EXPERIMENT = Experiment(
    [TABLE],
    [
        Step(
            "collect_writing",
            _selecting,
            [TABLE],
            {"texts": TEXTS, "authors": AUTHORS},
            f"{PACKAGE}.selection.collect_writing",
            memory_mb=Request(8000, 300),
            minutes=Request(30, 10),
        ),
        Step(
            "embed_writing",
            _embedding,
            files={"output": EMBEDDINGS},
            function=f"{PACKAGE}.documents.embed_writing",
            memory_mb=Request(12000),
            minutes=Request(30, 120),
        ),
        Step(
            "fingerprint_authors",
            fingerprinting,
            files={"output": FINGERPRINTS},
            function=f"{PACKAGE}.methods.fingerprint_authors",
            memory_mb=Request(8000),
            minutes=Request(60, 600),
        ),
    ],
    sections={
        "fingerprints": Section(Choice),
        "population": Section(Population),
        "author_vectors": Section(AuthorVectors),
    },
    shared=True,
    check=lambda corpus: (measured(corpus), mapped(corpus)),
)
