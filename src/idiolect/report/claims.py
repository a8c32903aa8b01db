"""The claims of the two papers, each with the rule by which a corpus's tables decide it."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from idiolect.report.margins import Estimate, Test

Rows = list[dict[str, str]]
Tests = Iterator[tuple[Test, dict[str, str]]]  # each with the row behind it
FIRST, SECOND = "Zhu & Jurgens (2021)", "Perifanos, Florou & Goutsos (2019)"


@dataclass(frozen=True)
class Claim:
    title: str
    paper: str
    rule: str
    tables: tuple[str, ...]  # the first decides
    figures: tuple[str, ...]
    tests: Callable[[Rows], Tests]
    about: str = ""  # the attribute whose rows count, in a table that has several


def _first(rows: Rows, **wanted: str) -> dict[str, str]:
    for row in rows:
        if wanted.items() <= row.items():
            return row
    raise LookupError(wanted)


def _learnt(row: dict[str, str], name: str) -> tuple[Test, dict[str, str]]:
    return Test(f"AUC of {name}", Estimate.of(row, "auc"), 0.5).required(), row


def _beats_features(rows: Rows) -> Tests:
    own, glad = (_first(rows, model=name) for name in ("sroberta", "glad"))
    yield (
        Test("AUC of sroberta less GLAD's", Estimate.of(own, "auc") - Estimate.of(glad, "auc")),
        own,
    )


def _keeps_half(column: str, views: tuple[str, ...], rows: Rows) -> Tests:
    whole = rows[0]
    yield _learnt(whole, f"{whole['model']} on the texts as written")
    halfway = Estimate.of(whole, "auc").scaled(0.5, 0.25)
    for view in views:
        row = _first(rows, **{column: view})
        yield (
            Test(f"AUC with {view} {column}, less halfway", Estimate.of(row, "auc") - halfway),
            row,
        )


def _tokeniser(rows: Rows) -> Tests:
    worst, *_, best = sorted(rows, key=lambda row: Estimate.of(row, "auc").value)
    yield _learnt(best, best["tokenizer"])
    gap = Estimate.of(best, "auc") - Estimate.of(worst, "auc")
    yield Test(f"AUC of {best['tokenizer']} less {worst['tokenizer']}'s", gap, 0.02), best


def _measure(column: str, label: str, rows: Rows, above: float, below: float = math.inf) -> Tests:
    row = rows[0]
    yield Test(f"{label}, under {row['model']}", Estimate.of(row, column), above, below), row


def _shifts(rows: Rows) -> Tests:
    random = Estimate.of(_first(rows, shift="random"), "cosine")
    for row in rows:
        if row["shift"] != "random" and row["cosine_low"]:
            yield Test(f"{row['shift']}, less random", Estimate.of(row, "cosine") - random), row


def _probed(rows: Rows, classifier: str, split: str = "by author") -> Estimate:
    return Estimate.of(_first(rows, classifier=classifier, split=split), "f1")


def _ses(rows: Rows) -> Tests:
    gain = _probed(rows, "frozen") - _probed(rows, "frozen", "shuffled")
    yield Test("F1 of the frozen model, less shuffled", gain), _first(rows, classifier="frozen")


def _domain(rows: Rows) -> Tests:
    words, row = _probed(rows, "tfidf"), _first(rows, classifier="frozen")
    shuffled = _probed(rows, "tfidf", "shuffled")
    yield Test("F1 of TF-IDF, less shuffled", words - shuffled).required(), row
    yield Test("F1 of TF-IDF, less the frozen model's", words - _probed(rows, "frozen")), row


def _retrieval(bound: float, rows: Rows) -> Tests:
    own = _first(rows, method="pv-dm")
    fused = [row for row in rows if row["method"] == "fused"][:1]
    for row in [own, *(row for row in fused if row["top_1"])]:
        label = f"top-1 of {row['method']}, {row['authors']} authors"
        yield Test(label, Estimate.of(row, "top_1"), bound, counts=row is own), row


HALFWAY = "lies above halfway from chance to the AUC on the texts as written"
CLAIMS = [
    Claim(
        "A Siamese encoder verifies authors best",
        FIRST,
        "Its AUC is above that of GLAD's hand-made features.",
        ("verification", "errors"),
        (),
        _beats_features,
    ),
    Claim(
        "Order matters little",
        FIRST,
        f"With tokens or sentences permuted, AUC {HALFWAY}. This is a weak test of a model with "
        "one layer or none, which sees little order anyway.",
        ("ordering",),
        (),
        partial(_keeps_half, "permuted", ("tokens", "sentences")),
    ),
    Claim(
        "Function words and content words each suffice",
        FIRST,
        f"With either class alone, AUC {HALFWAY}.",
        ("word_classes",),
        (),
        partial(_keeps_half, "words", ("function", "content")),
    ),
    Claim(
        "The tokeniser matters",
        FIRST,
        "The best tokeniser's AUC is more than 0.02 above the worst's.",
        ("tokenizers",),
        (),
        _tokeniser,
    ),
    Claim(
        "Authors are distinctive",
        FIRST,
        "On average, an author's text is told from more than half of the other authors'.",
        ("idiolects", "distinctive_texts"),
        ("distributions",),
        partial(_measure, "distinctiveness", "distinctiveness", above=0.5),
    ),
    Claim(
        "Authors are consistent",
        FIRST,
        "An author's texts lie closer together than as many texts drawn at random.",
        ("idiolects", "consistent_authors"),
        (),
        partial(_measure, "excess", "consistency less that of random groups", above=0),
    ),
    Claim(
        "Distinctiveness and consistency are independent",
        FIRST,
        "Their rank correlation lies within 0.3 of zero.",
        ("idiolects", "model_agreement", "partitions"),
        ("joint", "joint_by_model"),
        partial(_measure, "spearman", "Spearman's correlation", above=-0.3, below=0.3),
    ),
    Claim(
        "Style shifts compose",
        FIRST,
        "Each shift moves different texts in more nearly one direction than random edits do.",
        ("style_shifts", "graded_shifts"),
        ("compositionality",),
        _shifts,
    ),
    Claim(
        "Socioeconomic status survives in the style model",
        FIRST,
        "On unseen authors, the frozen model predicts it better than it does shuffled labels.",
        ("probes", "readability", "groups"),
        ("domains",),
        _ses,
        "ses",
    ),
    Claim(
        "The domain fades from the style model",
        FIRST,
        "The frozen model predicts the domain worse than the words do. So would a model that has "
        "learnt little, so read this beside the first claim.",
        ("probes",),
        (),
        _domain,
        "domain",
    ),
    Claim(
        "PV-DM matches the halves of an author's writing",
        SECOND,
        "With the paper's PV-DM, the other half is nearest for more than 85% of the authors. "
        "The paper finds that with 500 tweets an author or more, and less with fewer.",
        ("split_half", "population"),
        ("split_half",),
        partial(_retrieval, 0.85),
    ),
    Claim(
        "PV-DM finds style stable over the years",
        SECOND,
        "With PV-DM, the nearest earlier year is the author's own in more than 70% of cases; the "
        "paper has nearly 80%.",
        ("stability",),
        ("stability",),
        partial(_retrieval, 0.7),
    ),
]
