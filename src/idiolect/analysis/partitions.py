"""The pairs of Table 6: train on a third of the test authors, test on the development authors."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from idiolect.corpus.pairs import Text, as_table, pairs_wanted, read_text_index, sample_split
from idiolect.corpus.schema import PAIRS
from idiolect.corpus.unsupported import write_unsupported
from idiolect.errors import Unsupported
from idiolect.seeds import derive_seed

if TYPE_CHECKING:
    from idiolect.config.schema import Pairs

FEWEST_AUTHORS = 2  # to train on, and as many to stop on


def third_of(authors: pd.DataFrame, partition: str, seed: int) -> list[str]:
    """`partition` is `random`, or like `consistency-high`. Ties are broken at random."""
    ranked = authors.dropna(subset="consistency").sample(frac=1, random_state=seed % 2**32)
    size = len(ranked) // 3
    if size < 2 * FEWEST_AUTHORS:
        raise Unsupported(f"a third has {size} authors, and needs {2 * FEWEST_AUTHORS}")
    start = 0
    if partition != "random":
        measure, third = partition.split("-")
        if ranked[measure].nunique() == 1:
            raise Unsupported(f"all authors tie in {measure}")
        ranked = ranked.sort_values(measure, kind="stable")
        start = {"low": 0, "moderate": (len(ranked) - size) // 2, "high": len(ranked) - size}[third]
    return sorted(ranked["author"][start : start + size])


def _training_pairs(
    texts: Mapping[str, list[Text]], third: list[str], held_out: float, pairs: Pairs, seed: int
) -> list[pa.Table]:
    random = Random(seed)
    random.shuffle(third)
    most = len(third) - FEWEST_AUTHORS
    # A few authors may give no pair, as when each wrote in one thread: then more are held out.
    for cut in range(min(max(FEWEST_AUTHORS, round(held_out * len(third))), most), most + 1):
        tables = []
        for split, authors in {"train": third[cut:], "dev": third[:cut]}.items():
            own = {author: texts[author] for author in authors}
            tables.append(as_table(sample_split(own, pairs_wanted(pairs, split), random)[0], split))
        if all(map(len, tables)):
            return tables
    raise Unsupported(f"this third's {len(third)} authors give too few pairs to train and stop on")


def write_partitions(
    outputs: Mapping[str, Path],
    authors: pd.DataFrame,
    corpus: Path,
    main_pairs: Path,
    seed: int,
    *,
    held_out: float,
    pairs: Pairs,
) -> None:
    texts: dict[str, list[Text]] = defaultdict(list)
    for text in read_text_index(corpus):
        texts[text.author].append(text)
    dev = pd.read_parquet(main_pairs, filters=[("split", "==", "dev")])
    test = pa.Table.from_pandas(dev.assign(split="test"), PAIRS, preserve_index=False)
    for partition, path in outputs.items():
        try:
            third = third_of(authors, partition, seed)
            tables = _training_pairs(texts, third, held_out, pairs, derive_seed(seed, partition))
            pq.write_table(pa.concat_tables([*tables, test]), path)
        except Unsupported as reason:
            write_unsupported(path, reason, PAIRS)
