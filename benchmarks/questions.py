"""How often `link` and `changes` are right on problems made from the authors of real corpora."""

import argparse
from itertools import pairwise
from pathlib import Path
from random import Random

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import average_precision_score

import idiolect
from idiolect.api import Model
from idiolect.corpus.words import count_words, first_words
from idiolect.forensic.population import Document, documents_by_author

WRITERS, SECOND, REFERENCE = 160, 40, 150


def writers_of(path: Path) -> list[list[Document]]:
    """Those with three documents of 50 words."""
    long = (
        [d._replace(text=first_words(d.text, 300)) for d in own if count_words(d.text) >= 50]
        for own in documents_by_author(idiolect.read(path)).values()
    )
    return [own for own in long if len(own) >= 3]


def drawn(writers: list[list[Document]], seed: int) -> list[list[Document]]:
    """In random order, each with up to six documents. Those who have six come first."""
    random = Random(seed)
    own = [random.sample(documents, min(6, len(documents))) for documents in writers]
    return sorted(random.sample(own, len(own)), key=lambda documents: len(documents) < 6)


def plain_scores(texts: list[str]) -> np.ndarray:
    """Cosines of centred word and character n-grams, standardised against each text's others."""
    kinds = [
        {"ngram_range": (1, 2)},
        {"analyzer": "char", "ngram_range": (2, 4), "lowercase": False},
    ]
    rows = (
        TfidfVectorizer(sublinear_tf=True, min_df=2, **k).fit_transform(texts).toarray()
        for k in kinds
    )
    cosines = np.sum([np.corrcoef(vectors - vectors.mean(axis=0)) for vectors in rows], axis=0)
    np.fill_diagonal(cosines, np.nan)
    scores = (cosines - np.nanmean(cosines, axis=0)) / np.nanstd(cosines, axis=0)
    return np.asarray(scores + scores.T)


def forum(model: Model, writers: list[list[Document]]) -> list[float]:
    first = [[d.text for d in own[:3]] for own in writers[:WRITERS]]
    twice = [own for own in writers[: len(first) * SECOND // WRITERS] if len(own) == 6]
    sides = first + [[d.text for d in own[3:]] for own in twice]
    found = model.link(dict(enumerate(sides))).links
    hits = (abs(found["a"].astype(int) - found["b"].astype(int)) == len(first)).to_numpy()
    precision = (hits.cumsum() / np.arange(1, len(hits) + 1))[hits].sum() / len(twice)
    a, b = np.triu_indices(len(sides), 1)
    plain = average_precision_score(
        b - a == len(first), plain_scores([*map(" ".join, sides)])[a, b]
    )
    sure, alone = found["probability"] > 0.9, model.link(dict(enumerate(first))).links
    return [precision, plain, hits[sure].sum(), sure.sum(), (alone["probability"] > 0.9).sum()]


def links(model: Model, writers: list[list[Document]], forums: int) -> str:
    figures = np.array([forum(model, drawn(writers, seed)) for seed in range(forums)])
    precision, plain, true, sure, alone = figures.T
    return (
        f"average precision {precision.mean():.2f}, from {precision.min():.2f} to "
        f"{precision.max():.2f} (plain method {plain.mean():.2f}); above 0.9, {true.sum():.0f} of "
        f"{sure.sum():.0f} are true, and a forum without second accounts has at most "
        f"{alone.max():.0f}"
    )


def changes(model: Model, writers: list[list[Document]]) -> str:
    writers = [own for own in drawn(writers, 0) if len(own) == 6]
    count = min(REFERENCE, len(writers) // 2)
    by_domain = [
        {d.domain: [e.text for e in own if e.domain == d.domain] for d in own}
        for own in writers[:count]
    ]
    finder, tested = model.change_finder(dict(enumerate(by_domain))), writers[count : count + 200]
    openings = [[first_words(d.text, 100) for d in own] for own in tested]
    one = [any(model.changes(own, finder).changes) for own in openings]
    two = [
        model.changes(own[:3] + other[3:], finder).changes[2] for own, other in pairwise(openings)
    ]
    return (
        f"claimed in {np.mean(one):.1%} of one writer's documents; "
        + f"a second writer found in {np.mean(two):.0%}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, nargs="+")
    parser.add_argument("--model", default="auto")
    parser.add_argument("--forums", type=int, default=5, help="drawn from each corpus")
    given = parser.parse_args()
    model = idiolect.load(given.model)
    for path in given.corpora:
        writers = writers_of(path)
        print(f"{path.name}, {len(writers):,} writers")
        print(f"  links: {links(model, writers, given.forums)}")
        print(f"  changes: {changes(model, writers)}", flush=True)


if __name__ == "__main__":
    main()
