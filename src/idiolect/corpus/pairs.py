"""Author-disjoint splits and domain-balanced pairs, in time linear in the number of texts.

Each same-author pair has a matched negative: a different-author pair that shares one of its texts
and is of the same kind (within a domain or across), so the domain says nothing about the label.
"""

from __future__ import annotations

import gc
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate, islice
from operator import attrgetter, sub
from pathlib import Path
from random import Random
from sys import intern
from typing import TYPE_CHECKING, Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from idiolect.corpus.schema import CELLS, PAIRS, SPLITS
from idiolect.errors import IdiolectError
from idiolect.progress import progress
from idiolect.seeds import derive_seed

if TYPE_CHECKING:
    from idiolect.config.schema import Pairs, Splits


def split_authors(authors: Iterable[str], shares: Splits, seed: int) -> dict[str, str]:
    """Each author's place comes from the name alone, so a few new authors move few others."""
    order = sorted(set(authors), key=lambda author: (derive_seed(seed, author), author))
    train = round(len(order) * shares["train"])
    dev = round(len(order) * (shares["train"] + shares["dev"])) - train
    sizes = dict(zip(SPLITS, (train, dev, len(order) - train - dev), strict=True))
    for split, size in sizes.items():
        if size < 2:
            raise IdiolectError(
                f"The {split} split would hold {size} of {len(order)} authors, and pairs need 2. "
                f"Raise `splits.{split}` or relax `filters`."
            )
    labels = [split for split, size in sizes.items() for _ in range(size)]
    return dict(zip(order, labels, strict=True))


BLIND_DRAWS = 30


class Text(NamedTuple):
    id: int
    author: str
    domain: str
    context: Hashable  # its thread or document: texts that share one never make a same-author pair


@contextmanager
def _uncollected() -> Iterator[None]:
    """Millions of small tuples keep the garbage collector busy, and none is in a cycle."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


@_uncollected()
def read_text_index(corpus: Path) -> list[Text]:
    columns = ["text_id", "author", "domain", "thread", "document"]
    batches = pq.ParquetFile(corpus).iter_batches(columns=columns)
    return [
        Text(id_, intern(author), intern(domain or ""), thread or document or id_)
        for batch in batches
        for id_, author, domain, thread, document in zip(*batch.to_pydict().values(), strict=True)
    ]


def _partner_counts(texts: Sequence[Text]) -> dict[bool, list[int]]:
    """With how many of an author's texts each can be paired, within its domain and across."""
    _, _, domains, contexts = zip(*texts, strict=True)
    in_domain = Counter(domains)
    if len(set(contexts)) == len(texts):  # the usual case, and the quick one
        within, anywhere = [in_domain[name] - 1 for name in domains], [len(texts) - 1] * len(texts)
    else:
        in_context, both = Counter(contexts), list(zip(domains, contexts, strict=True))
        in_both = Counter(both)
        within = [in_domain[cell[0]] - in_both[cell] for cell in both]
        anywhere = [len(texts) - in_context[context] for context in contexts]
    return {True: within, False: list(map(sub, anywhere, within))}


def _same_author_pairs(
    texts: Sequence[Text], same_domain: bool, partner_counts: list[int], wanted: int, random: Random
) -> Iterator[tuple[Text, Text]]:
    """Up to `wanted` distinct pairs of one kind, uniformly, without listing them all."""
    starts = [0, *accumulate(partner_counts)]
    seen: set[frozenset[int]] = set()
    # A pair has two numbers, one from either side, so twice as many draws are always enough.
    for number in random.sample(range(starts[-1]), min(starts[-1], 2 * wanted)):
        position = bisect_right(starts, number) - 1
        a = texts[position]
        _, _, domain, context = a
        partners = [
            b for b in texts if (b.domain == domain) is same_domain and b.context != context
        ]
        b = partners[number - starts[position]]
        if (pair := frozenset((a.id, b.id))) not in seen:
            seen.add(pair)
            yield a, b


def _positives(texts: Sequence[Text], wanted: int, random: Random) -> list[tuple[Text, Text]]:
    """Half of each kind; a kind that runs out is made up from the other."""
    kinds = [
        _same_author_pairs(texts, *kind, wanted, random) for kind in _partner_counts(texts).items()
    ]
    random.shuffle(kinds)  # an odd pair favours neither kind
    pairs = list(islice(kinds[0], wanted // 2))
    for kind in reversed(kinds):
        pairs += islice(kind, wanted - len(pairs))
    return pairs


class _Negatives:
    """Draws other authors' texts from one split, never making a pair twice."""

    def __init__(self, texts: Sequence[Text], random: Random) -> None:
        self.texts = sorted(sorted(texts, key=attrgetter("id")), key=attrgetter("domain"))
        self.random = random
        self.used: set[tuple[int, int]] = set()
        self.spans: dict[str, range] = {}
        for domain, size in Counter(text.domain for text in self.texts).items():
            start = next(reversed(self.spans.values()), range(0)).stop
            self.spans[domain] = range(start, start + size)

    def _candidates(self, domain: str, same_domain: bool) -> Iterator[Text]:
        span = self.spans[domain]
        size = len(span) if same_domain else len(self.texts) - len(span)
        for number in self._numbers_below(size):
            if same_domain:
                yield self.texts[span[number]]
            else:
                yield self.texts[number if number < span.start else number + len(span)]

    def _numbers_below(self, size: int) -> Iterator[int]:
        if size > BLIND_DRAWS:
            yield from (self.random.randrange(size) for _ in range(BLIND_DRAWS))
        # Blind draws fail only where most candidates are the author's own, so this list is short.
        yield from self.random.sample(range(size), size)

    def pair_with(self, anchors: Sequence[Text], same_domain: bool) -> tuple[Text, Text] | None:
        for a in anchors:
            for b in self._candidates(a.domain, same_domain):
                pair = min(a.id, b.id), max(a.id, b.id)
                if b.author != a.author and pair not in self.used:
                    self.used.add(pair)
                    return a, b
        return None


def sample_split(
    authors: dict[str, list[Text]], wanted: int, random: Random
) -> tuple[list[tuple[Text, Text]], int]:
    """The pairs, and how many same-author pairs were dropped for want of a matched negative."""
    negatives = _Negatives([text for texts in authors.values() for text in texts], random)
    pairs: list[tuple[Text, Text]] = []
    dropped = 0
    with progress("Pairing", "authors", len(authors)) as counter:
        for author in sorted(authors):
            for a, b in _positives(authors[author], wanted, random):
                if negative := negatives.pair_with((a, b), a.domain == b.domain):
                    pairs += [(a, b), negative]
                else:
                    dropped += 1
            counter.update()
    return pairs, dropped


def as_table(pairs: Sequence[tuple[Text, Text]], split: str) -> pa.Table:
    columns = {
        "a": [a.id for a, _ in pairs],
        "b": [b.id for _, b in pairs],
        "same_author": [a.author == b.author for a, b in pairs],
        "same_domain": [a.domain == b.domain for a, b in pairs],
        "split": [split] * len(pairs),
        "author_a": [a.author for a, _ in pairs],
        "author_b": [b.author for _, b in pairs],
    }
    return pa.table(columns, schema=PAIRS)


def pairs_wanted(settings: Pairs, split: str) -> int:
    return (split == "train" and settings["per_training_author"]) or settings["per_author"]


@_uncollected()
def sample_pairs(
    texts: Sequence[Text], split_of: dict[str, str], settings: Pairs, seed: int
) -> tuple[pa.Table, list[dict[str, Any]]]:
    """The pair table, and the counts reached in each split."""
    by_split: dict[str, dict[str, list[Text]]] = {split: defaultdict(list) for split in SPLITS}
    for text in sorted(texts, key=attrgetter("id")):
        by_split[split_of[text.author]][text.author].append(text)

    tables, counts = [], []
    for split, authors in by_split.items():
        wanted = pairs_wanted(settings, split)
        pairs, dropped = sample_split(authors, wanted, Random(derive_seed(seed, split)))
        if not pairs:
            raise IdiolectError(
                f"No pair could be drawn from the {len(authors)} authors of the {split} split. "
                "An author needs two texts from different threads or documents, and another "
                "author to compare with. Raise `filters.min_texts`, or add texts."
            )
        cells = Counter((a.author == b.author, a.domain == b.domain) for a, b in pairs)
        tables.append(as_table(pairs, split))
        counts.append(
            {
                "split": split,
                "authors": len(authors),
                "texts": sum(map(len, authors.values())),
                "pairs_wanted": 2 * wanted * len(authors),
                "pairs": len(pairs),
                **{name: cells[cell] for name, cell in CELLS.items()},
                "dropped_without_negative": dropped,
            }
        )
    return pa.concat_tables(tables), counts


def write_pairs(
    corpus: Path, splits: Path, pairs: Path, shares: Splits, settings: Pairs, seed: int
) -> list[dict[str, Any]]:
    texts = read_text_index(corpus)
    split_of = split_authors((text.author for text in texts), shares, seed)
    table, counts = sample_pairs(texts, split_of, settings, seed)
    pq.write_table(pa.table({"author": [*split_of], "split": [*split_of.values()]}), splits)
    pq.write_table(table, pairs)
    return counts
