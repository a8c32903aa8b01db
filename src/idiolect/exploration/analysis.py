"""Everything that is measured for the page, as tables."""

import operator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from idiolect.exploration import trees
from idiolect.exploration.accuracy import WORD_COUNTS, accuracy_by_words, confusion
from idiolect.exploration.collection import Collection
from idiolect.exploration.distances import distances
from idiolect.exploration.documents import evenly, selection
from idiolect.exploration.features import Frequencies, frequencies_of
from idiolect.exploration.markers import marker_words
from idiolect.exploration.network import network, votes
from idiolect.exploration.projection import projected
from idiolect.exploration.rolling import attributions
from idiolect.exploration.samples import Samples
from idiolect.exploration.settings import Settings, consensus_words
from idiolect.forensic.attribution import Candidates

LEAVES_PER_QUESTIONED = 5  # questioned texts take at most a fifth of a tree


@dataclass(frozen=True)
class Findings:
    summary: dict[str, Any]
    tables: dict[str, pd.DataFrame]
    points: pd.DataFrame  # the known samples and then the questioned, which have no author
    tree: NDArray[np.float64]  # this and the next number the points that are `in_trees`
    consensus: dict[trees.Cluster, float]


def table_of_frequencies(
    collection: Collection, samples: Samples, settings: Settings
) -> Frequencies:
    """With enough features for every figure."""
    most = max(2 * settings["words"], settings["consensus_to"] or 0, *WORD_COUNTS)
    return frequencies_of(samples, collection.vocabulary, settings, most)


def _validated(
    documents: pd.DataFrame, candidates: Candidates
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """The documents, each with the author that it gets when it is left out, and the totals."""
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


def _leaves(samples: Samples, whole: pd.DataFrame, most: int) -> NDArray[np.int64]:
    """The points that the trees show. The likeliest authors of the questioned texts come first."""
    known, asked = samples.points[: samples.known], samples.points[samples.known :]
    room = most // LEAVES_PER_QUESTIONED
    texts = [*asked.groupby("document").indices.values()][:room]
    shown = [samples.known + rows[evenly(len(rows), room // len(texts))] for rows in texts]
    suspects = whole.head(room).reindex(columns=["author", "runner_up"]).unstack().dropna()
    first = suspects[suspects.isin(known["author"])].tolist()
    return np.concatenate([selection(known["author"], most - sum(map(len, shown)), first), *shown])


def _tree_tables(
    leaves: pd.DataFrame, apart: NDArray[np.float64], consensus: dict[trees.Cluster, float]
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
        "distances": pd.concat(sides, axis=1).assign(delta=apart[a, b]),
        "consensus": pd.DataFrame(members, columns=["cluster", "support", *named.columns]),
    }


def _bootstrap(
    table: Frequencies, steps: list[int], leaves: NDArray[np.int64], settings: Settings
) -> tuple[dict[trees.Cluster, float], NDArray[np.int32]]:
    """The consensus tree and the network's votes, over several numbers of words."""
    dendrograms, given = [], np.zeros((len(table.relative),) * 2, np.int32)
    for words in steps:
        apart = distances(table.first(words), settings["distance"])
        dendrograms.append(trees.clustered(apart[np.ix_(leaves, leaves)], settings["linkage"]))
        given += votes(apart)
    return trees.consensus(dendrograms), given


def analyse(
    collection: Collection,
    samples: Samples,
    table: Frequencies,
    candidates: Candidates,
    settings: Settings,
) -> Findings:
    documents, leave_one_out = _validated(collection.documents, candidates)
    whole, rolling, cautions = attributions(candidates, collection.questioned)
    leaves, used = _leaves(samples, whole, settings["leaves"]), table.first(settings["words"])
    steps = consensus_words(settings, len(table.features))
    consensus, given = _bootstrap(table, steps, leaves, settings)
    apart = distances(used, settings["distance"])
    projection, among_leaves = (
        projected(used, apart, settings["map"]),
        apart[np.ix_(leaves, leaves)],
    )
    (x, y), (on_x, on_y) = projection.places.T, projection.loadings.T
    points = samples.points.assign(in_trees=samples.points.index.isin(leaves), x=x, y=y)
    drawn, words = points.iloc[leaves], pd.DataFrame({"word": used.features})
    tables = {
        "documents": documents,
        "map": points[["author", "title", "in_trees", "x", "y", "label", "group"]],
        "loadings": words.assign(x=on_x, y=on_y),
        "frequencies": words.join(pd.DataFrame(100 * used.relative.T, columns=points["label"])),
        **_tree_tables(drawn, among_leaves, consensus),
        **network(points, given),
        "confusion": confusion(documents),
        "accuracy_by_words": accuracy_by_words(
            table, points[: samples.known], settings["distance"]
        ),
        "markers": marker_words(
            collection.frequencies, collection.words, collection.names, documents["author"]
        ),
        "questioned": whole,
        "rolling": rolling,
    }
    summary = {
        "choice": candidates.closed.choice,
        "leave_one_out": leave_one_out,
        "corpus": collection.account | {"documents_overlapping": len(candidates.overlapping)},
        "settings": dict(settings),
        "samples": samples.account,
        "trees": {
            "documents": int(drawn["author"].count()),
            "authors": drawn["author"].nunique(),
            "questioned": drawn["document"][drawn["author"].isna()].nunique(),
            "words": len(used.features),
            "consensus_words": steps,
        },
        "map": {"explained": projection.explained},
        "accuracy_by_words": tables["accuracy_by_words"].to_dict("records"),
        "questioned": [*map(operator.or_, whole.to_dict("records"), cautions)],
    }
    tree = trees.clustered(among_leaves, settings["linkage"])
    return Findings(summary, tables, points, tree, consensus)
