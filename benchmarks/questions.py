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


def writers_of(path: Path, seed: int) -> list[list[Document]]:
    """Those with six documents of 50 words, in random order."""
    random, found = Random(seed), []
    for own in documents_by_author(idiolect.read(path)).values():
        if len(long := [d for d in own if count_words(d.text) >= 50]) >= 6:
            found.append(
                [d._replace(text=first_words(d.text, 300)) for d in random.sample(long, 6)]
            )
    return random.sample(found, len(found))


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


def links(model: Model, writers: list[list[Document]]) -> str:
    first = [[d.text for d in own[:3]] for own in writers[:WRITERS]]
    sides = first + [[d.text for d in own[3:]] for own in writers[:SECOND]]
    found = model.link(dict(enumerate(sides))).links
    hits = (abs(found["a"].astype(int) - found["b"].astype(int)) == len(first)).to_numpy()
    precision = (hits.cumsum() / np.arange(1, len(hits) + 1))[hits].sum() / SECOND
    a, b = np.triu_indices(len(sides), 1)
    plain = average_precision_score(
        b - a == len(first), plain_scores([*map(" ".join, sides)])[a, b]
    )
    sure, alone = found["probability"] > 0.9, model.link(dict(enumerate(first))).links
    return (
        f"average precision {precision:.2f} (plain method {plain:.2f}); above 0.9, "
        f"{hits[sure].sum()} of {sure.sum()} are true, and without second accounts there are "
        f"{(alone['probability'] > 0.9).sum()}"
    )


def changes(model: Model, writers: list[list[Document]]) -> str:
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
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    model = idiolect.load(given.model)
    for path in given.corpora:
        writers = writers_of(path, given.seed)
        print(f"{path.name}, {len(writers):,} writers\n  links: {links(model, writers)}")
        print(f"  changes: {changes(model, writers)}", flush=True)


if __name__ == "__main__":
    main()
