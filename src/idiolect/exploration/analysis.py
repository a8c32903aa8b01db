"""Everything that is measured for the page, as tables."""

import operator
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from idiolect.exploration import trees
from idiolect.exploration.accuracy import accuracy_by_words, confusion
from idiolect.exploration.collection import Collection
from idiolect.exploration.documents import selection
from idiolect.exploration.markers import marker_words
from idiolect.exploration.rolling import attributions
from idiolect.forensic.attribution import Candidates
from idiolect.methods.delta import distances, z_scores

FIGURE_WORDS = 500
CONSENSUS_FROM, CONSENSUS_TO, CONSENSUS_TREES = 100, 1000, 10
MOST_LEAVES, MOST_QUESTIONED = 100, 20  # more labels could not be read


@dataclass(frozen=True)
class Exploration:
    summary: dict[str, Any]
    tables: dict[str, pd.DataFrame]
    points: pd.DataFrame  # the documents and then the questioned texts, which have no author
    tree: NDArray[np.float64]  # this and the next number the points that are `in_trees`
    consensus: dict[trees.Cluster, float]
    explained: list[float]  # the share of the variance on each axis of the map


def principal_components(z: NDArray[np.float64]) -> tuple[NDArray[np.float64], list[float]]:
    """Of unit vectors, so that the map shows cosine Delta.

    Questioned texts set the axes too: projected afterwards, they would shrink to the centre.
    """
    unit = normalize(z)
    centred = np.pad(unit - unit.mean(axis=0), [(0, 0), (0, 1)])  # two axes, even for one word
    _, spread, axes = randomized_svd(centred, 2, n_iter=20, random_state=0)
    return centred @ axes.T, (spread**2 / (np.sum(centred**2) or 1)).tolist()


def _validated(
    documents: pd.DataFrame, candidates: Candidates
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """The documents with what each is taken for when it is left out, and the totals."""
    found = candidates.closed.validation
    rows = [] if found is None else found.table[["author", "document", "predicted"]].to_numpy()
    predicted = {(author, position): name for author, position, name in rows}
    keys = [*zip(documents["author"], documents.groupby("author").cumcount(), strict=True)]
    documents = documents.assign(overlaps=[key in candidates.overlapping for key in keys])
    correct, total = (0, 0) if found is None else (int(found.correct), int(found.total))
    return documents.assign(predicted=[*map(predicted.get, keys)]), {
        "correct": correct,
        "total": total,
        "accuracy": correct / total if total else None,
        "scheme": None if found is None else found.scheme,
        "documents_not_tested": len(documents) - total,
        "authors_with_one_document": int(np.sum(documents["author"].value_counts() == 1)),
    }


def _points(documents: pd.DataFrame, whole: pd.DataFrame) -> pd.DataFrame:
    """The trees get the authors who rank highest for a questioned text before any other."""
    shown = whole.head(MOST_QUESTIONED).reindex(columns=["author", "runner_up"])
    suspects = shown.unstack().dropna().tolist()
    leaves = selection(documents["author"], MOST_LEAVES - len(shown), suspects)
    known = documents[["author", "title"]].assign(in_trees=documents.index.isin(leaves))
    if whole.empty:
        return known
    names = whole["questioned"].map(lambda path: PurePath(path).name)
    titles = names if names.is_unique else whole["questioned"]
    asked = pd.DataFrame({"title": titles, "in_trees": whole.index < MOST_QUESTIONED})
    return pd.concat([known, asked], ignore_index=True)


def _tree_tables(
    leaves: pd.DataFrame, z: NDArray[np.float64], consensus: dict[trees.Cluster, float]
) -> dict[str, pd.DataFrame]:
    named, (a, b) = leaves[["author", "title"]], np.triu_indices(len(leaves), 1)
    sides = [
        named.iloc[rows].add_suffix(suffix).reset_index(drop=True)
        for rows, suffix in ((a, "_a"), (b, "_b"))
    ]
    members = [
        (number, support, *named.iloc[leaf])
        for number, (cluster, support) in enumerate(consensus.items())
        for leaf in sorted(cluster)
    ]
    return {
        "distances": pd.concat(sides, axis=1).assign(delta=distances(z, z, "cosine")[a, b]),
        "consensus": pd.DataFrame(members, columns=["cluster", "support", *named.columns]),
    }


def explore(collection: Collection, candidates: Candidates) -> Exploration:
    documents, leave_one_out = _validated(collection.documents, candidates)
    whole, rolling, cautions = attributions(candidates, collection.questioned)
    known, points = len(documents), _points(documents, whole)
    frequencies = collection.frequencies[:known]
    z = z_scores(collection.frequencies, frequencies)

    places, explained = principal_components(z[:, :FIGURE_WORDS])
    points = points.assign(x=places[:, 0], y=places[:, 1])
    leaves, widest = z[points["in_trees"].to_numpy()], min(CONSENSUS_TO, z.shape[1])
    fewest = min(CONSENSUS_FROM, widest / 2)
    steps = np.unique(np.ceil(np.linspace(fewest, widest, CONSENSUS_TREES)))
    consensus = trees.consensus([trees.ward(leaves[:, : int(words)]) for words in steps])
    tables = {
        "documents": documents,
        "map": points,
        **_tree_tables(points[points["in_trees"]], leaves[:, :FIGURE_WORDS], consensus),
        "confusion": confusion(documents),
        "accuracy_by_words": accuracy_by_words(z[:known], documents["author"]),
        "markers": marker_words(
            frequencies, collection.words, collection.names, documents["author"]
        ),
        "questioned": whole,
        "rolling": rolling,
    }
    drawn = points[points["in_trees"]]
    summary = {
        "choice": candidates.closed.choice,
        "leave_one_out": leave_one_out,
        "corpus": collection.account | {"documents_overlapping": len(candidates.overlapping)},
        "trees": {
            "documents": int(drawn["author"].count()),
            "authors": drawn["author"].nunique(),
            "questioned": int(drawn["author"].isna().sum()),
            "words": min(FIGURE_WORDS, z.shape[1]),
            "consensus_words": steps.astype(int).tolist(),
        },
        "accuracy_by_words": tables["accuracy_by_words"].to_dict("records"),
        "questioned": [*map(operator.or_, whole.to_dict("records"), cautions)],
    }
    filled = {name: table for name, table in tables.items() if len(table)}
    tree = trees.ward(leaves[:, :FIGURE_WORDS])
    return Exploration(summary, filled, points, tree, consensus, explained)
