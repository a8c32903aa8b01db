"""Which accounts are one writer's."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy
from numpy.typing import NDArray
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse.csgraph import connected_components
from scipy.special import expit, logit

from idiolect.errors import IdiolectError
from idiolect.evaluation.calibration import Values
from idiolect.evaluation.sides import Side, words_in
from idiolect.forensic.accounts import usable, without_copies
from idiolect.forensic.cautions import Caution, caution
from idiolect.forensic.many_accounts import many_accounts
from idiolect.forensic.population import Document, Population
from idiolect.forensic.scorers import AnyMethod
from idiolect.forensic.search import FEW, Pairs, Search, SearchLine
from idiolect.forensic.trials import Shape

FEWEST_ACCOUNTS, FEWEST_WRITERS, MOST_WRITERS = 4, 20, 1500  # the last two to calibrate on
SHARED_NEIGHBOURS = 0.5
CHANCE_NEIGHBOURS, SMALL_SET = 7.5, 20


@dataclass(frozen=True)
class Links:
    links: pd.DataFrame  # `a`, `b`, `score`, `likelihood_ratio` and `probability`, the best first
    groups: list[list[str]]  # of two accounts or more
    copies: pd.DataFrame  # `a`, `b`, and about how many `words` they have in common
    texts: dict[str, list[str]]  # of each account that was compared, without those copies
    left_out: dict[str, list[str]]  # the other accounts, by the reason
    pairs_searched: int
    share: float | None  # of those pairs that are one writer's, as estimated or given
    cautions: list[Caution]

    @property
    def warnings(self) -> list[str]:
        return [*map(str, self.cautions)]


def estimated_share(llr: Values, pairs: int) -> float:
    """By expectation maximisation. The pairs that are not among these count as two writers'."""
    share = 1 / pairs
    for _ in range(200):
        share = (0.5 + expit(llr + logit(share)).sum()) / (pairs + 1)
    return float(share)


def _members(labels: NDArray[np.integer]) -> list[NDArray[np.intp]]:
    return [rows for rows in pd.Series(labels).groupby(labels).indices.values() if len(rows) > 1]


def _groups(count: int, pairs: Pairs, scores: Values, least: float) -> list[NDArray[np.intp]]:
    """By average linkage, so that one link does not chain two groups. An unlisted pair scores 0."""
    every = scipy.sparse.csr_array((scores, pairs.T), (count, count))
    groups = []
    for rows in _members(connected_components(every > least, directed=False)[1]):
        among = every[rows][:, rows].toarray()[np.triu_indices(len(rows), 1)]
        tree = linkage(among.max() - among, "average")
        groups += [rows[own] for own in _members(fcluster(tree, among.max() - least, "distance"))]
    return sorted(groups, key=lambda rows: (-len(rows), rows[0]))


def _with_shared_neighbours(among: Values, pairs: Pairs, scores: Values) -> Values:
    """Unsigned texts are many to a writer, so two of hers resemble the same others."""
    np.fill_diagonal(among, -np.inf)
    np.fill_diagonal(among, among.max(axis=1))
    alike = np.corrcoef(among)[*pairs.T]
    return np.asarray(scores + SHARED_NEIGHBOURS * (alike - alike.mean()) / (alike.std() + 1e-9))


def _outside_shared_threads(
    search: Search, accounts: Sequence[Sequence[Document]], pairs: Pairs, scores: Values
) -> Values:
    """Two people in one thread use its words. With nothing else of one of them, a pair scores 0."""
    threads, found = [{d.thread for d in own} - {""} for own in accounts], scores.copy()
    for row, (a, b) in enumerate(pairs.tolist()):
        if scores[row] > 0 and (shared := threads[a] & threads[b]):
            sides = [[d.text for d in accounts[n] if d.thread not in shared] for n in (a, b)]
            found[row] = 0
            if all(sides):
                first, second = search.placed(sides, pairs[row])
                found[row] = min(scores[row], first @ second - search.usual[pairs[row]].sum())
    return found


def _searched(
    method: AnyMethod, accounts: Sequence[Sequence[Document]], sides: Sequence[Side]
) -> tuple[Pairs, Values, NDArray[np.intp], Values | None]:
    """The best pairs, their scores, the first account of each one's group of many, and among a few
    accounts every score. The search is not kept, as its vectors are most of the memory."""
    search = Search(method, sides)
    search.set_apart(many_accounts(search, sides), sides)
    pairs, scores = search.best_pairs()
    among = search.among(np.arange(search.count)) if search.count <= FEW else None
    return pairs, _outside_shared_threads(search, accounts, pairs, scores), search.writers, among


def _line(method: AnyMethod, population: Population, sides: Sequence[Side]) -> SearchLine | None:
    if population.unit != "authors" or len(population.members) < FEWEST_WRITERS:
        return None
    usual = sorted(sides, key=words_in)[len(sides) // 2]
    return SearchLine.fit(method, population, Shape.of(usual, 2**0.25))


def link(
    method: AnyMethod,
    accounts: Mapping[str, Sequence[Document]],
    reference: Population | None = None,
    share: float | None = None,
) -> Links:
    """Without a `reference` the accounts calibrate themselves, if enough have two documents."""
    cleaned, copies = without_copies(accounts)
    kept, left_out, cautions = usable(cleaned)
    if len(kept) < FEWEST_ACCOUNTS:
        raise IdiolectError(
            f"{len(kept)} of the {len(accounts)} accounts can be compared, and a search needs "
            f"{FEWEST_ACCOUNTS}. For two, use `verify`."
        )
    names, sides = np.array([*kept], object), [[d.text for d in own] for own in kept.values()]
    searched = len(names) * (len(names) - 1) // 2
    pairs, scores, writers, among = _searched(method, [*kept.values()], sides)
    # One account stands for each group of many, or its pairs would pass for two writers'.
    apart = {name: kept[name] for name in names[np.unique(writers)]}
    line = _line(method, reference or Population.of_authors(apart, most=MOST_WRITERS), sides)
    ranking = scores
    if line is None and among is not None:
        scores = (scores - scores.mean()) / (scores.std() + 1e-9)
        ranking = _with_shared_neighbours(among, pairs, scores)
    table = pd.DataFrame({"a": names[pairs[:, 0]], "b": names[pairs[:, 1]], "score": ranking})
    if line is None or line.slope < 1e-3:
        table = table.assign(likelihood_ratio=np.nan, probability=np.nan)
        share, cautions = None, [caution("links_uncalibrated", fewest=FEWEST_WRITERS), *cautions]
        # Chance gives more high scores among more accounts.
        passing = CHANCE_NEIGHBOURS / SMALL_SET * min(1, SMALL_SET / len(names)) ** 2
        least = float(scipy.stats.norm.isf(passing))
    else:
        llr = line.llr(scores)
        # A group's pairs follow from those with its first account, and say no more about others.
        firsts = writers[pairs]
        implied = (firsts[:, 0] == firsts[:, 1]) & (firsts != pairs).all(axis=1)
        share = share or estimated_share(llr[~implied], searched - int(implied.sum()))
        table = table.assign(likelihood_ratio=np.exp(llr), probability=expit(llr + logit(share)))
        likely = scores[table["probability"] > 0.5]
        least = max(0, likely.min() - 1e-6) if len(likely) else np.inf
    return Links(
        table.sort_values("score", ascending=False, kind="stable", ignore_index=True),
        [names[rows].tolist() for rows in _groups(len(names), pairs, scores, least)],
        copies,
        dict(zip(kept, sides, strict=True)),
        left_out,
        searched,
        share,
        cautions,
    )
